//! Notices a resource pack that brings an exported game other trees, and moves its NPCs to those.

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use godot::prelude::*;
use regraft::{Nodes, Runtime};

use crate::level::Level;
use crate::{report, saving};

/// The start of a bundle has its length and its checksum.
const HEAD_BYTES: i64 = 32;

/// Godot gives no word of a pack. So this looks when a brain enters the scene tree, and at the next frame after that.
pub struct PatchWatch {
    path: String,
    head: PackedByteArray,
    has_newcomers: Cell<bool>,
}

fn head_of(path: &str) -> PackedByteArray {
    FileAccess::open(path, ModeFlags::READ).map(|mut file| file.get_buffer(HEAD_BYTES)).unwrap_or_default()
}

impl PatchWatch {
    pub fn new(path: String) -> Self {
        Self { head: head_of(&path), path, has_newcomers: Cell::new(false) }
    }
}

pub fn before_a_brain_enters() {
    if Level::get().is_some_and(|level| level.patch_watch.as_ref().is_some_and(|watch| !watch.has_newcomers.get())) {
        take();
    }
    if let Some(watch) = Level::get().as_ref().and_then(|level| level.patch_watch.as_ref()) {
        watch.has_newcomers.set(true);
    }
}

pub fn before_a_frame() {
    if Level::get().is_some_and(|level| level.patch_watch.as_ref().is_some_and(|watch| watch.has_newcomers.take())) {
        take();
    }
}

/// If the bundle has changed, starts a new level on it with all that the old one had.
pub fn take() {
    let has_changed =
        |level: &Rc<Level>| level.patch_watch.as_ref().is_some_and(|watch| watch.head != head_of(&watch.path));
    // A third holder would be a call further up the stack, which goes on with the old level.
    let Some(old) = Level::get().filter(|level| Rc::strong_count(level) == 2).filter(has_changed) else { return };
    let bytes = old.patch_watch.as_ref().map(|watch| FileAccess::get_file_as_bytes(&watch.path)).unwrap_or_default();
    if let Err(error) = Runtime::<()>::from_bundle(bytes.as_slice(), Nodes::new()) {
        return report::error(format_args!("a pack's trees are passed over: {error}"));
    }
    old.update();
    let new = old.hand_over();
    let runtime = old.runtime.borrow();
    report::checked(saving::load_shared(&new, &runtime.save_shared()));
    for npc in new.npcs() {
        if let Some(mut place) = npc.agent() {
            let restored =
                place.take().and_then(|agent| report::checked(new.runtime.borrow().restore(&runtime.save(&agent))));
            for loss in restored.iter().flat_map(|restored| &restored.lost) {
                report::warning(loss);
            }
            *place = restored.map(|restored| restored.agent);
        }
        if npc.agent().is_some_and(|agent| agent.is_none()) {
            npc.end_runs(&new);
            npc.spawn(&new);
        }
    }
}
