//! A shortcut: moves an instance in place, when the path that it is on is as it was.
//!
//! It must leave the same run as the general path, which a property test holds it to.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Migrator, Reason};
use crate::base::changes::RECHECK;
use crate::base::{Listen, Stage};
use crate::bind::BoundTree;
use crate::program::{Cursor, Glide, Lifetime, Migration, NodeIndex, Tree, Word, written_bit};
use crate::state::{Storage, TreeInstance};

/// What the cursors of one instance come to.
#[derive(Default)]
struct Flight {
    /// Each lane of the new version that holds a cursor.
    lanes: SmallVec<[(Word, Cursor); 4]>,
    /// The running leaves whose literals have changed.
    tuned: SmallVec<[NodeIndex; 4]>,
    needs_look: bool,
}

impl Migrator<'_> {
    /// Moves an instance to `bound`, apart from what is mounted in it, or does nothing. Says which.
    #[inline(always)]
    pub(super) fn glide<S: Storage>(&mut self, instance: &mut TreeInstance<S>, bound: &Arc<BoundTree>) -> bool {
        let version = instance.bound.version;
        if self.reason != Reason::Reload || version.wiring != bound.version.wiring {
            return false;
        }
        if !Arc::ptr_eq(&instance.bound.tree, &bound.tree) && !self.glide_to_tree(instance, &bound.tree) {
            return false;
        }
        instance.bound = bound.clone();
        if version != bound.version {
            self.has_glided = true;
            if version.first_values != bound.version.first_values {
                follow_first_values(instance);
                self.core.changed |= RECHECK;
            }
            if self.core.listens(Listen::Notices) {
                bound.report_reload(self.core, Stage::Tuned);
            }
        }
        true
    }

    #[inline(never)]
    fn glide_to_tree<S: Storage>(&mut self, instance: &mut TreeInstance<S>, new: &Tree) -> bool {
        let Some(migration) = new.prepared_migration_from(&instance.bound.tree) else { return false };
        let Some(glide) = &migration.glide else { return false };
        let parts = instance.storage.parts();
        let has_notes =
            parts.cold.is_some_and(|cold| !(cold.game.duties.is_empty() && cold.game.started_with.is_empty()));
        if has_notes || self.core.listens(Listen::Everything) {
            return false;
        }
        self.has_glided |= !migration.moves_nothing;
        if instance.cursor.is_idle() && glide.keeps_words {
            return true;
        }
        let mut flight = Flight::default();
        let Some(cursor) = flight.land(instance.cursor, glide, &instance.bound.tree, new, parts.words) else {
            return false;
        };
        if !glide.keeps_words && !move_fields(instance, migration, new) {
            return false;
        }
        instance.cursor = cursor;
        for &(lane, at) in &flight.lanes {
            instance.storage.parts_mut().words[lane as usize] = at.0.into();
        }
        for site in flight.tuned.iter().filter_map(|&node| migration.tuned_call(node)) {
            instance.storage.make_cold().game.started_with.push(site.clone());
        }
        if flight.needs_look {
            self.core.changed |= RECHECK;
        }
        true
    }
}

impl Flight {
    /// The cursor `at` in the `new` version.
    #[inline]
    fn land(&mut self, at: Cursor, glide: &Glide, old: &Tree, new: &Tree, words: &[u64]) -> Option<Cursor> {
        if at.is_idle() {
            return Some(at);
        }
        let landing = glide.landings[at.node() as usize]?;
        self.needs_look |= landing.needs_look;
        if at.is_running() {
            if landing.is_tuned {
                self.tuned.push(at.node());
            }
            let old_lanes = old.nodes[at.node() as usize].lanes.clone();
            for (old_lane, lane) in old_lanes.zip(new.nodes[landing.node as usize].lanes.clone()) {
                let inner = self.land(Cursor(words[old_lane as usize] as u32), glide, old, new, words)?;
                self.lanes.push((lane, inner));
            }
        } else if landing.is_wrapped {
            return None;
        }
        Some(at.moved_to(landing.node))
    }
}

/// Lays the nodes' words out for the `new` version, unless that has no place for something of the agent's.
#[inline(never)]
fn move_fields<S: Storage>(instance: &mut TreeInstance<S>, migration: &Migration, new: &Tree) -> bool {
    let words = instance.words();
    let mut values: SmallVec<[(usize, u64); 8]> = SmallVec::new();
    for (field, to) in migration.from.fields.iter().zip(&migration.fields) {
        match (field.unpack(words[field.word as usize]), to) {
            (0, _) => {}
            (value, &Some(to)) => values.push((to, value)),
            (_, None) if matches!(field.lifetime, Lifetime::Agent(_)) => return false,
            (_, None) => {}
        }
    }
    let words = instance.storage.resize_words(new.word_count as usize);
    words[new.key_words as usize..].fill(0);
    for (to, value) in values {
        new.layout.fields[to].pack(value, words);
    }
    true
}

/// Gives each key that nothing has written its first value.
pub(super) fn follow_first_values<S: Storage>(instance: &mut TreeInstance<S>) {
    let bound = &instance.bound;
    let parts = instance.storage.parts_mut();
    let objects = parts.cold.map_or(&mut [][..], |cold| &mut cold.objects);
    for (index, address) in (0..).zip(bound.addresses.iter()).filter(|(_, address)| address.is_own()) {
        let (word, bit) = written_bit(index);
        if parts.words[word] & bit != 0 {
            continue;
        }
        let offset = address.offset as usize;
        match address.encoding.words() as usize {
            0 => objects[offset] = bound.first_objects[offset].clone(),
            count => parts.words[offset..][..count].copy_from_slice(&bound.first_words[offset..][..count]),
        }
    }
}

impl<S: Storage> TreeInstance<S> {
    /// Whether a running selector, here or further in, may be waiting for a branch to get past what blocked it.
    pub(super) fn may_watch_blocked_branch(&self) -> bool {
        let words = self.words();
        self.bound.tree.watches_mounts
            || self.bound.tree.watch_words.iter().any(|&word| words[word as usize] != 0)
            || self
                .mounts()
                .iter()
                .filter_map(|mount| mount.instance.as_ref())
                .any(|inner| !inner.cursor.is_idle() && inner.may_watch_blocked_branch())
    }
}
