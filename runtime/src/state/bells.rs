//! Tells whether a group or an entity has news, without a look at its agents.

use crate::base::{Entity, hash};

/// Hashes of an agent's group and entity. Two that share a bell only wake each other for nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Doorplate {
    group: u32,
    entity: u32,
}

impl Doorplate {
    pub fn new(group: Option<&str>, entity: Entity) -> Self {
        Self { group: group.map_or(0, group_bell), entity: entity_bell(entity) }
    }
}

pub(super) fn group_bell(name: &str) -> u32 {
    let hash = hash(name);
    (hash ^ hash >> 32) as u32
}

/// Neighbouring numbers get neighbouring bells, so that a crowd reads them in order. Pointers are spread too.
pub(super) fn entity_bell(Entity(number): Entity) -> u32 {
    (number ^ number >> 10 ^ number >> 32) as u32
}

/// For each bell, the version of the exchange in which it last rang. Their number is a power of two.
#[derive(Clone)]
pub(super) struct Bells(Vec<u64>);

impl Default for Bells {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl Bells {
    #[inline]
    fn place(&self, bell: u32) -> usize {
        bell as usize & (self.0.len() - 1)
    }

    pub fn ring(&mut self, bell: u32, version: u64) {
        let place = self.place(bell);
        self.0[place] = version;
    }

    pub fn ring_all(&mut self, version: u64) {
        self.0.fill(version);
    }

    /// Makes sure that few of so many groups and entities share a bell.
    pub fn make_room(&mut self, count: usize) {
        while self.0.len() < 2 * count {
            self.0.extend_from_within(..);
        }
    }

    #[inline]
    pub fn have_rung(&self, plate: Doorplate, since: u64) -> bool {
        self.0[self.place(plate.group)].max(self.0[self.place(plate.entity)]) > since
    }
}
