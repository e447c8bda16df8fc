//! What a selector notes about a child that it has gone past, and how that fits in one word.

use crate::base::changes::{Changes, USED_BITS};
use crate::exec::outlook::Outlook;
use crate::state::Dependencies;

#[derive(Clone, Copy)]
pub(super) enum Watch {
    /// A gate was shut. It is searched when they are all open.
    Shut,
    /// It failed on its conditions. It is searched again when one of those changes.
    Blocked(Dependencies),
    /// As `Blocked`, but it rolled the dice. Each search rolls the same numbers, from this position of the dice.
    Rolled { dice: u32, changes: Changes },
    /// An action failed under a priority list. It is searched again at this time.
    Resting { until: f32 },
    /// It acted, and then failed. It is searched again when it could come to a step that it couldn't then.
    Stopped(Reach),
    /// As `Stopped`, from a snapshot of format 1, which doesn't say how far it could get.
    Spent,
}

/// An [`Outlook`] in brief, with the trees that were in the branch's slots.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    step_count: u8,
    /// 24 bits of a hash.
    steps: u32,
    /// 30 bits of a hash. It is never 0.
    trees: u32,
}

impl Reach {
    pub fn new(outlook: &Outlook, trees: u64) -> Self {
        Self {
            step_count: outlook.step_count.try_into().unwrap_or(u8::MAX),
            steps: (outlook.steps >> 40) as u32,
            trees: (trees >> 34) as u32 | 1,
        }
    }

    /// Other steps that are no fewer must include a new one.
    pub fn has_more_than(self, earlier: Self) -> bool {
        self.trees != earlier.trees || (self.steps != earlier.steps && self.step_count >= earlier.step_count)
    }
}

// Snapshots store the word as it is.
//
//              bits 63 ............. 32 | 31 30 | 29 ..... 0
//   Shut                              0 |  0  0 |          0
//   Resting             `until`, an f32 |  0  0 |          1
//   Stopped      `steps`, `step_count`  |  0  1 |    `trees`
//   Spent                             0 |  0  1 |          0
//   Blocked             `until`, an f32 |  1  0 |  `changes`
//   Rolled                       `dice` |  1  1 |  `changes`
const RESTING: u32 = 0;
const STOPPED: u32 = 1;
const BLOCKED: u32 = 2;
const ROLLED: u32 = 3;

impl Watch {
    #[inline]
    pub fn to_word(self) -> u64 {
        let (high, variant, low) = match self {
            Self::Shut => return 0,
            Self::Resting { until } => (until.to_bits(), RESTING, 1),
            Self::Stopped(reach) => (reach.steps << 8 | u32::from(reach.step_count), STOPPED, reach.trees),
            Self::Spent => (0, STOPPED, 0),
            Self::Blocked(on) => (on.until.to_bits(), BLOCKED, on.changes),
            Self::Rolled { dice, changes } => (dice, ROLLED, changes),
        };
        u64::from(high) << 32 | u64::from(variant << USED_BITS | low)
    }

    #[inline]
    pub fn from_word(word: u64) -> Self {
        let high = (word >> 32) as u32;
        let low = word as u32 % (1 << USED_BITS);
        match word as u32 >> USED_BITS {
            _ if word == 0 => Self::Shut,
            RESTING => Self::Resting { until: f32::from_bits(high) },
            STOPPED if low == 0 => Self::Spent,
            STOPPED => Self::Stopped(Reach { step_count: high as u8, steps: high >> 8, trees: low }),
            BLOCKED => Self::Blocked(Dependencies { changes: low, until: f32::from_bits(high), list_work: 0 }),
            _ => Self::Rolled { dice: high, changes: low },
        }
    }
}
