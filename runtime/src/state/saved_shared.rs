//! What a saved game holds besides its agents. The field names here, and their order, are those of the format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{KeyEdit, Letter, Topic};
use crate::base::{Blackboard, Entity};

/// The world's keys, every group's, and the events and writes that are on their way, as data for any serde format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedShared {
    pub(super) format: u32,
    /// Only the keys that have been written. The others follow their defaults.
    pub(super) world: Blackboard,
    pub(super) frame: u64,
    pub(super) groups: Vec<(Arc<str>, Blackboard)>,
    pub(super) letters: Vec<Letter>,
}

impl SavedShared {
    pub(super) const FORMAT: u32 = 1;

    /// As [`Snapshot::map_entities`](crate::Snapshot::map_entities).
    pub fn map_entities(&mut self, mut replace: impl FnMut(Entity) -> Entity) {
        let in_groups = self.groups.iter_mut().flat_map(|(_, keys)| keys);
        let mut values: Vec<_> = self.world.iter_mut().chain(in_groups).map(|(_, value)| value).collect();
        for letter in &mut self.letters {
            if let Topic::ToEntity(entity, _) = &mut letter.topic {
                *entity = replace(*entity);
            }
            match &mut letter.topic {
                Topic::Write { value, .. } => values.push(value),
                Topic::Edit { edits, .. } => values.extend(edits.iter_mut().filter_map(KeyEdit::item_mut)),
                Topic::ToGroup(_, message) | Topic::ToEntity(_, message) => {
                    values.extend(message.values.iter_mut().map(|(_, value)| value));
                }
            }
        }
        for value in values {
            value.map_entities(&mut replace);
        }
    }

    pub(crate) fn is_newer(&self) -> bool {
        self.format > Self::FORMAT
    }
}
