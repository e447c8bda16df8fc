//! The panels around the canvas. Each is a `show` function, on a struct if it remembers something between frames.

pub mod archetypes;
mod argument_fields;
mod arguments;
pub mod blackboards;
mod board_columns;
pub mod changes;
pub mod definitions;
mod event_menu;
pub mod explore;
pub mod game;
pub mod game_nodes;
pub mod inspector;
mod key_list;
pub mod keys;
pub mod outline;
pub mod palette;
pub mod problems;
pub mod project;
pub mod replay;
pub mod scenario;
pub mod scene;
pub mod search;
pub mod stubs;
pub mod tests;
pub mod timeline;
pub mod why;

/// Sets an entry of a map, or with none removes it. The other entries keep their order.
fn set_entry<V>(map: &mut indexmap::IndexMap<String, V>, name: &str, value: Option<V>) {
    match value {
        Some(value) => map.insert(name.to_owned(), value),
        None => map.shift_remove(name),
    };
}
