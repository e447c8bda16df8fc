//! Node ids that follow from other names, so that the editor and a game come to the same ones.

use crate::Dice;

const ID_LENGTH: usize = 8;
/// Ids are made of digits and lower-case letters.
const ID_BASE: u32 = 36;

/// The next id that these dice give.
pub fn roll_id(dice: &mut Dice) -> String {
    (0..ID_LENGTH).filter_map(|_| char::from_digit(dice.below(ID_BASE), ID_BASE)).collect()
}

/// A seed for [`roll_id`]. Recordings, scenarios and saved games rely on the ids from it, so it can never change.
pub fn id_seed(texts: &[&str]) -> u64 {
    let mut seed: u64 = 0;
    for text in texts {
        for byte in text.bytes().chain([0]) {
            seed = seed.wrapping_mul(257).wrapping_add(byte.into());
        }
    }
    seed
}

/// The id that a subtree's `node` gets when its `call` is inlined, if the subtree's own ids are taken there.
pub fn inlined_id(call: &str, node: &str) -> String {
    roll_id(&mut Dice::new(id_seed(&[call, node])))
}

/// The old name that a subtree's `local` records when its `call` is inlined, if its own name is taken there.
pub fn inlined_local(call: &str, local: &str) -> String {
    format!("{call}/{local}")
}
