//! A game node's state as text, so that a snapshot fits any serde format whatever the state's type needs.

use serde::{Deserialize, Serialize};

use super::State;
use super::notation::{Data, to_text};

/// Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StateText {
    /// The node keeps no state.
    Nothing,
    /// In the [notation](super::notation).
    Text(String),
    /// The type refused to be written, or to be read back, for this reason.
    Unsaved(String),
}

impl StateText {
    fn data(&self) -> Option<Data> {
        if let Self::Text(text) = self { Data::parse(text).ok() } else { None }
    }
}

pub(super) fn write<T: State>(state: &T) -> StateText {
    let readable = |text: String| T::deserialize(&Data::parse(&text)?).map(|_| text);
    match to_text(state).and_then(readable) {
        Ok(text) => StateText::Text(text),
        Err(error) => StateText::Unsaved(error.0),
    }
}

pub(super) fn read<T: State>(text: &StateText) -> Option<T> {
    T::deserialize(&text.data()?).ok()
}

/// The default state, with each saved field that it can still take. An abort can then give back what the node held.
pub(super) fn salvage<T: State>(text: &StateText) -> T {
    let mut salvaged = T::default();
    let (Some(Data::Map(saved)), Some(Data::Map(mut fields))) = (text.data(), write(&salvaged).data()) else {
        return salvaged;
    };
    for (name, value) in saved {
        let mut tried = fields.clone();
        tried.retain(|(other, _)| *other != name);
        tried.push((name, value));
        if let Ok(state) = T::deserialize(&Data::Map(tried.clone())) {
            salvaged = state;
            fields = tried;
        }
    }
    salvaged
}
