//! Pieces that several views draw. Unlike a widget, a part may read the state and hand back actions.

pub mod buttons;
pub mod conflicts;
pub mod events;
pub mod findings;
pub mod names;
pub mod problems;
pub mod sentence;

/// Something that is being dragged out of a panel.
pub enum Dragged {
    Kind(String),
    /// The file at this path. A tree lands on the canvas as a subtree call.
    File(String),
}
