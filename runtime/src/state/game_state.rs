//! A game node's state, kept in the agent as data that can be copied and saved.

use std::any::Any;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallbox::{SmallBox, smallbox, space};

/// What a game node can keep as its state. Every type with these traits has it.
pub trait State: Default + Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Default + Clone + Serialize + DeserializeOwned + Send + Sync + 'static> State for T {}

/// Holds the state of one running game node. It keeps a stale one between runs, so that the next needs no allocation.
pub(crate) type StateCell = Option<StoredState>;

/// A state of any type. Up to 16 bytes are stored in place.
pub(crate) struct StoredState(SmallBox<dyn AnyState, space::S2>);

trait AnyState: Any + Send + Sync {
    fn duplicate(&self) -> StoredState;
    fn to_json(&self) -> Option<String>;
}

impl<T: State> AnyState for T {
    fn duplicate(&self) -> StoredState {
        StoredState::new(self.clone())
    }

    fn to_json(&self) -> Option<String> {
        serde_json::to_string(self).ok()
    }
}

impl StoredState {
    #[inline]
    pub fn new<T: State>(state: T) -> Self {
        Self(smallbox!(state))
    }

    pub fn from_json<T: State>(json: &str) -> Option<Self> {
        serde_json::from_str::<T>(json).ok().map(Self::new)
    }

    pub fn to_json(&self) -> Option<String> {
        self.0.to_json()
    }

    pub fn get<T: State>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Gives `work` the state in `cell`: a fresh one if the node `starts`. A type with no data needs no cell.
    #[inline]
    pub fn with<T: State, R>(cell: &mut StateCell, starts: bool, work: impl FnOnce(&mut T) -> R) -> R {
        if size_of::<T>() == 0 {
            return work(&mut T::default());
        }
        if let Some(state) = cell.as_mut().and_then(|stored| (&mut *stored.0 as &mut dyn Any).downcast_mut::<T>()) {
            if starts {
                *state = T::default();
            }
            return work(state);
        }
        let mut state = T::default();
        let result = work(&mut state);
        *cell = Some(Self::new(state));
        result
    }
}

impl Clone for StoredState {
    fn clone(&self) -> Self {
        self.0.duplicate()
    }
}
