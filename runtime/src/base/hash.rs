//! FNV-1a over text. Snapshots store these hashes, so they can never change.

use std::fmt;

/// The hash of a name. It is a `const fn`, so that a game's keys are hashed when the game is compiled.
pub const fn hash(text: &str) -> u64 {
    extend(0xcbf2_9ce4_8422_2325, text)
}

const fn extend(mut hash: u64, text: &str) -> u64 {
    let mut index = 0;
    while index < text.len() {
        hash = (hash ^ text.as_bytes()[index] as u64).wrapping_mul(0x100_0000_01b3);
        index += 1;
    }
    hash
}

/// A hash that is fed piece by piece, without building the whole text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TextHash(pub u64);

impl TextHash {
    /// Takes in a number, more quickly than as text.
    pub fn with_number(self, number: u64) -> Self {
        Self((self.0.rotate_left(29) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub fn feed(&mut self, text: impl fmt::Display) {
        // Only the writer can fail, and this one doesn't.
        fmt::write(self, format_args!("{text}")).ok();
    }
}

impl fmt::Write for TextHash {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = extend(self.0, text);
        Ok(())
    }
}
