//! The world blackboard's values, and a record of when the runtime last changed.

use crate::engine::{WORLD_BITS, world_bit};
use crate::library::Declarations;
use crate::{Context, Runtime, Value};

/// The world keys' values. Every call to a game node is handed it, and a reference to a `Vec` is half the size of a slice.
pub(crate) type World = Vec<Value>;

/// Counts every change to the runtime that agents must catch up with. An agent keeps the count that it last saw, so
/// a change costs the same however many agents there are, and an idle frame costs each one comparison.
#[derive(Clone, Default)]
pub(crate) struct Stamps {
    pub now: u32,
    pub library: u32,
    pub mail: u32,
    world: [u32; WORLD_BITS],
    /// The change bit of the world key that was written at `now`, if one was.
    latest: u32,
}

impl Stamps {
    pub fn next(&mut self) -> u32 {
        (self.now, self.latest) = (self.now.wrapping_add(1), 0);
        self.now
    }

    /// Whether `stamp` is later than `seen`. After the count wraps it may say so wrongly, which costs one look.
    #[inline]
    pub fn is_new(&self, stamp: u32, seen: u32) -> bool {
        self.now.wrapping_sub(stamp) < self.now.wrapping_sub(seen)
    }

    pub fn world_changed(&mut self, key: usize) {
        self.world[key % WORLD_BITS] = self.next();
        self.latest = world_bit(key);
    }

    /// The change bits of the world keys that were written after `seen`.
    #[inline]
    pub fn world_changes(&self, seen: u32) -> u32 {
        if self.now.wrapping_sub(seen) == 1 {
            return self.latest;
        }
        (0..WORLD_BITS).fold(0, |bits, key| bits | (world_bit(key) * u32::from(self.is_new(self.world[key], seen))))
    }
}

/// Gives `values` a place for every world key. A key whose value the game hasn't moved follows its default.
pub(crate) fn follow(values: &mut Vec<Value>, stamps: &mut Stamps, old: Option<&Declarations>, new: &Declarations) {
    for (index, key) in new.world.iter().enumerate() {
        let Some(value) = values.get_mut(index) else {
            values.push(key.default.clone());
            continue;
        };
        let is_untouched = old.and_then(|old| old.world.get(index)).is_some_and(|old| old.default == *value);
        if *value != key.default && (is_untouched || key.ty.admit(value).is_none()) {
            *value = key.default.clone();
            stamps.world_changed(index);
        }
    }
}

/// The world blackboard at one moment. With clones of the agents from that moment, it rewinds a run exactly.
#[derive(Clone)]
pub struct WorldMark {
    values: Vec<Value>,
    stamps: Stamps,
    generation: u64,
}

impl<C: Context> Runtime<C> {
    /// Marks how the world's keys stand now.
    pub fn mark_world(&self) -> WorldMark {
        WorldMark { values: self.world.clone(), stamps: self.stamps.clone(), generation: self.library.generation }
    }

    /// Puts the world's keys back as they were marked, without counting that as a change. From then on, tick only
    /// agents that were cloned at the mark. Files that have been reloaded since stay as they are.
    pub fn rewind_world(&mut self, mark: &WorldMark) {
        (self.world, self.stamps) = (mark.values.clone(), mark.stamps.clone());
        if mark.generation != self.library.generation {
            follow(&mut self.world, &mut self.stamps, None, &self.library.declarations);
            self.stamps.library = self.stamps.next();
        }
    }
}
