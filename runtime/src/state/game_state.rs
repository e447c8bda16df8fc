//! A game node's state, kept in the agent as data that can be copied and saved.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallbox::{SmallBox, smallbox, space};

use super::state_text::{self, StateText};

/// What a game node can keep as its state. Every type with these traits has it.
pub trait State: Default + Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Default + Clone + Serialize + DeserializeOwned + Send + Sync + 'static> State for T {}

/// Holds the state of one running game node. It keeps a stale one between runs, so that the next needs no allocation.
pub(crate) type StateCell = Option<StoredState>;

/// A state of any type. Up to 16 bytes are stored in place.
pub(crate) struct StoredState(SmallBox<dyn AnyState, space::S2>);

/// A state that has come from a snapshot.
pub(crate) struct ReadState {
    pub cell: StateCell,
    /// If not, it is only good for an abort: it has what could be read, and defaults for the rest.
    pub is_whole: bool,
}

trait AnyState: Any + Send + Sync {
    fn duplicate(&self) -> StoredState;
    fn to_text(&self) -> StateText;
}

impl<T: State> AnyState for T {
    fn duplicate(&self) -> StoredState {
        StoredState::new(self.clone())
    }

    fn to_text(&self) -> StateText {
        state_text::write(self)
    }
}

impl StoredState {
    #[inline]
    pub fn new<T: State>(state: T) -> Self {
        Self(smallbox!(state))
    }

    pub fn from_text<T: State>(text: &StateText) -> ReadState {
        if size_of::<T>() == 0 {
            return ReadState { cell: None, is_whole: true };
        }
        let whole = state_text::read::<T>(text);
        ReadState {
            is_whole: whole.is_some(),
            cell: Some(Self::new(whole.unwrap_or_else(|| state_text::salvage(text)))),
        }
    }

    pub fn to_text(&self) -> StateText {
        self.0.to_text()
    }

    pub fn get<T: State>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Gives `work` the state in `cell`: a fresh one if the node `starts`. A type with no data needs no cell.
    #[inline(always)]
    pub fn with<T: State, R>(cell: &mut StateCell, starts: bool, work: impl FnOnce(&mut T) -> R) -> R {
        if size_of::<T>() == 0 {
            return work(&mut T::default());
        }
        // For any other type `work` stands once, so that it is inlined.
        let state = match cell.as_mut().and_then(Self::get_mut) {
            Some(state) if starts => {
                *state = T::default();
                Some(state)
            }
            Some(state) => Some(state),
            None => Self::renew(cell),
        };
        let mut spare = None;
        work(state.unwrap_or_else(|| spare.insert(T::default())))
    }

    #[inline(always)]
    fn get_mut<T: State>(&mut self) -> Option<&mut T> {
        (&mut *self.0 as &mut dyn Any).downcast_mut()
    }

    #[cold]
    fn renew<T: State>(cell: &mut StateCell) -> Option<&mut T> {
        cell.insert(Self::new(T::default())).get_mut()
    }
}

impl Clone for StoredState {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}
