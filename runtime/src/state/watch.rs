//! What a selector notes about a child that it has gone past, and how that fits in one word.

use super::{Dependencies, Storage, TreeInstance};
use crate::base::changes::{Changes, USED_BITS};

#[derive(Clone, Copy)]
pub(crate) enum Watch {
    /// A gate was shut, or nothing has been noted. It is searched when its gates are all open.
    BehindGates,
    /// It is searched again when something that its conditions read has changed.
    FailedOnConditions(Dependencies),
    /// The same, but it rolled the dice. Each search rolls the same numbers, from this position of the dice.
    FailedAfterRolling { dice: u32, changes: Changes },
    /// It lost a roll under a cooldown, and is searched again at its retry time.
    WaitingToRoll,
    /// It is searched again when it could come to a step that it couldn't before, or at its retry time if it has one.
    FailedAfterActing(Reach),
    /// The same from a snapshot of format 1, which doesn't say how far it could get.
    ActedInFormat1,
}

/// How far a branch could get, in brief, with the trees that were in the branch's slots.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    step_count: u8,
    can_succeed: bool,
    /// 23 bits of a hash.
    steps: u32,
    /// 30 bits of a hash, which is odd, or else [`UNKNOWN`].
    trees: u32,
}

/// The hashes go by files, so they say nothing after a branch has been extracted or inlined.
const UNKNOWN: u32 = 2;

impl Reach {
    pub fn new(step_count: u32, can_succeed: bool, steps: u64, trees: u64) -> Self {
        Self {
            step_count: step_count.try_into().unwrap_or(u8::MAX),
            can_succeed,
            steps: (steps >> 41) as u32,
            trees: (trees >> 34) as u32 | 1,
        }
    }

    pub fn has_more_than(self, earlier: Self) -> bool {
        let can_succeed_now = self.can_succeed && !earlier.can_succeed;
        if earlier.trees == UNKNOWN {
            return can_succeed_now || self.step_count > earlier.step_count;
        }
        // Other steps that are no fewer must include a new one.
        let has_new_step = self.steps != earlier.steps && self.step_count >= earlier.step_count;
        has_new_step || can_succeed_now || self.trees != earlier.trees
    }
}

impl<S: Storage> TreeInstance<S> {
    /// Keeps a branch that has failed from being tried again only because it is now in other files.
    pub(super) fn forget_files_of_failed_branches(&mut self) {
        let parts = self.storage.parts_mut();
        for &word in &self.bound.tree.watch_words {
            let word = &mut parts.words[word as usize];
            if let Watch::FailedAfterActing(reach) = Watch::from_word(*word) {
                *word = Watch::FailedAfterActing(Reach { trees: UNKNOWN, ..reach }).to_word();
            }
        }
        for inner in parts.mounts.iter_mut().filter_map(|mount| mount.instance.as_mut()) {
            inner.forget_files_of_failed_branches();
        }
    }
}

// Snapshots store the word as it is.
//
//                       bits 63 .......................... 32 | 31 30 | 29 ..... 0
//   BehindGates                                             0 |  0  0 |          0
//   WaitingToRoll                                           0 |  0  0 |          1
//   FailedAfterActing    `steps`, `can_succeed`, `step_count` |  0  1 |    `trees`
//   ActedInFormat1                                          0 |  0  1 |          0
//   FailedOnConditions                        `until`, an f32 |  1  0 |  `changes`
//   FailedAfterRolling                                 `dice` |  1  1 |  `changes`
const WAITING: u32 = 0;
const ACTED: u32 = 1;
const TESTED: u32 = 2;
const ROLLED: u32 = 3;

impl Watch {
    #[inline]
    pub fn to_word(self) -> u64 {
        let (high, variant, low) = match self {
            Self::BehindGates => return 0,
            Self::WaitingToRoll => (0, WAITING, 1),
            Self::FailedAfterActing(Reach { step_count, can_succeed, steps, trees }) => {
                (steps << 9 | u32::from(can_succeed) << 8 | u32::from(step_count), ACTED, trees)
            }
            Self::ActedInFormat1 => (0, ACTED, 0),
            Self::FailedOnConditions(on) => (on.until.to_bits(), TESTED, on.changes),
            Self::FailedAfterRolling { dice, changes } => (dice, ROLLED, changes),
        };
        u64::from(high) << 32 | u64::from(variant << USED_BITS | low)
    }

    #[inline]
    pub fn from_word(word: u64) -> Self {
        let high = (word >> 32) as u32;
        let low = word as u32 % (1 << USED_BITS);
        match word as u32 >> USED_BITS {
            _ if word == 0 => Self::BehindGates,
            WAITING => Self::WaitingToRoll,
            ACTED if low == 0 => Self::ActedInFormat1,
            ACTED => Self::FailedAfterActing(Reach {
                step_count: high as u8,
                can_succeed: high >> 8 & 1 == 1,
                steps: high >> 9,
                trees: low,
            }),
            TESTED => {
                Self::FailedOnConditions(Dependencies { changes: low, until: f32::from_bits(high), list_work: 0 })
            }
            _ => Self::FailedAfterRolling { dice: high, changes: low },
        }
    }
}
