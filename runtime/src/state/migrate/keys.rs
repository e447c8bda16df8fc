//! Moves an instance's keys. One that nothing has written is left at its new first value.

use super::extraction::Share;
use super::gliding::follow_first_values;
use super::{Migrator, Past, PastKey, Reason};
use crate::base::{Loss, LossCause, LossKind};
use crate::bind::BoundTree;
use crate::program::Migration;
use crate::state::{Storage, TreeInstance};

impl Migrator<'_> {
    #[inline(never)]
    pub(super) fn carry_keys<S: Storage>(
        &mut self,
        past: &impl Past,
        migration: &Migration,
        new: &mut TreeInstance<S>,
        is_running: bool,
        share: Share,
    ) {
        let is_main = new.bound.mount().is_empty();
        let version = past.version();
        if migration.keeps_keys
            && share.top.is_none()
            && version.wiring == new.bound.version.wiring
            && self.reason != Reason::Restart
            && !self.adopts_archetype
        {
            let parts = new.storage.parts_mut();
            past.copy_keys(parts.words, parts.cold.map_or(&mut [], |cold| &mut cold.objects));
            if version.first_values != new.bound.version.first_values {
                follow_first_values(new);
            }
            return;
        }
        past.visit_keys(is_main && self.adopts_archetype, &mut |PastKey { index, value, is_written, is_local }| {
            let is_actor_key = is_main && !is_local;
            if self.reason == Reason::Restart && !is_actor_key {
                return;
            }
            let to = migration.keys[index as usize].filter(|&to| new.bound.addresses[to as usize].is_own());
            if let Some((to, value)) = to.and_then(|to| Some((to, new.bound.key(to).ty.fit(&value)?))) {
                if is_written || new.value(new.bound.key(to)) != value {
                    new.write_key(to, value);
                }
                return;
            }
            let name = &past.layout().keys[index as usize];
            let has_as_local = |inner: &BoundTree| inner.own_key(name).is_some();
            // An extracted branch takes its locals along, and leaves the other keys to the tree around it.
            if share.top.is_some() || share.extractions.iter().any(|extraction| has_as_local(&extraction.bound)) {
                return;
            }
            if is_written && (is_main || is_running) {
                let cause = if to.is_some() { LossCause::Misfit } else { LossCause::Removed };
                self.lose(|| Loss::new(LossKind::Key, past.tree_name(), name, &value, cause));
            }
            if is_written && is_actor_key {
                self.core.extras().shelf.put_key(name, value);
            }
        });
    }
}
