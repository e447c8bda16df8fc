//! How things look. Nothing here knows what is open or selected.

pub mod fonts;
pub mod node_card;
pub mod stage;
pub mod theme;
