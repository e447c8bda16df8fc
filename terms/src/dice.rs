//! Seeded random numbers whose sequences never change.
//!
//! Saved agents hold their dice's state, and a file without node ids gets them from these dice. So the sequences are
//! part of the file formats, and can't be left to a crate whose output may differ between its versions.

/// What each roll adds to the state.
const STEP: u64 = 0x2d35_8dcc_aa6c_78a5;
/// Multiplying by it undoes multiplying by `STEP`, in 32 bits.
const INVERSE_STEP: u32 = 0xd2be_af2d;

/// The wyrand generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dice {
    state: u64,
}

impl Dice {
    /// Dice that start from `seed`, or go on from a saved [`Self::state`].
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// All that it takes to go on with the same sequence.
    pub fn state(self) -> u64 {
        self.state
    }

    /// A count that goes up by one with each roll, and wraps around.
    #[inline]
    pub fn position(self) -> u32 {
        (self.state as u32).wrapping_mul(INVERSE_STEP)
    }

    /// These dice as they were at an earlier [`Self::position`].
    pub fn rewound_to(self, position: u32) -> Self {
        let rolls = self.position().wrapping_sub(position);
        Self { state: self.state.wrapping_sub(STEP.wrapping_mul(rolls.into())) }
    }

    /// A number in `0.0..1.0`.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        const TWO_TO_THE_63: f64 = 9_223_372_036_854_775_808.0;
        loop {
            let fraction = (self.next_word() >> 1) as f64 / TWO_TO_THE_63;
            // The very largest words round up to 1.
            if fraction < 1.0 {
                return fraction;
            }
        }
    }

    /// A number in `0..count`, each as likely as any other. `count` must not be 0.
    pub fn below(&mut self, count: u32) -> u32 {
        debug_assert!(count > 0, "there is no number below 0");
        // Scaling 32 bits down to `count` would favour some results by one case each, so those cases are rolled again.
        let surplus = (1 << 32) % u64::from(count);
        loop {
            let scaled = u64::from(self.next_word() as u32) * u64::from(count);
            if scaled % (1 << 32) >= surplus {
                return (scaled >> 32) as u32;
            }
        }
    }

    #[inline]
    fn next_word(&mut self) -> u64 {
        const MIX: u64 = 0x8bb8_4b93_962e_acc9;
        self.state = self.state.wrapping_add(STEP);
        let product = u128::from(self.state) * u128::from(self.state ^ MIX);
        (product >> 64) as u64 ^ product as u64
    }
}
