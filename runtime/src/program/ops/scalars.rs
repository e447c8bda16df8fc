//! A game node's commonest arguments, laid out so that reading one takes no search.

use super::Argument;
use crate::base::{Entity, Value};
use crate::program::{Encoding, Expr, KeyIndex, KeyInfo, KeySource, Word};

const PLACES: usize = 8;

/// A small hash table of the arguments that are a key, or a literal of one word. One that finds no place is left out.
#[derive(Clone)]
pub(crate) struct Scalars {
    /// Which bits of a name's hash give its place.
    shift: u32,
    table: [(u64, Scalar); PLACES],
}

// Tags that lie far apart are matched by comparing, which is quicker here than a jump through a table.
#[derive(Clone, Copy)]
#[repr(u16)]
pub(crate) enum Scalar {
    /// An actor key, and where the tree stores it when it runs as the main tree.
    ActorKey(Encoding, Word) = 1,
    Key(KeyIndex) = 1000,
    /// A float, as a game that asks for an `f32` gets it.
    Narrow(f32) = 2000,
    /// A small literal, or with [`Encoding::Object`], anything else.
    Other(Encoding, i32) = 3000,
}

#[inline(always)]
fn place(hash: u64, shift: u32) -> usize {
    hash.wrapping_shr(shift) as usize % PLACES
}

impl Scalars {
    pub const NONE: Self = Self { shift: 0, table: [(0, Scalar::NONE); PLACES] };

    /// `keys` are the tree's. Without them, reading a key takes a little longer.
    pub fn of(arguments: &[Argument], keys: &[KeyInfo]) -> Self {
        let places_used =
            |shift| arguments.iter().fold(0u8, |used, next| used | 1 << place(next.hash, shift)).count_ones();
        let has_no_clash = |&shift: &u32| places_used(shift) as usize == arguments.len();
        let shift = (0..60).find(has_no_clash).or_else(|| (0..60).max_by_key(|&shift| places_used(shift))).unwrap_or(0);
        let mut table = Self::NONE.table;
        for argument in arguments {
            table[place(argument.hash, shift)] = (argument.hash, Scalar::of(&argument.input, keys));
        }
        Self { shift, table }
    }

    #[inline(always)]
    pub fn get(&self, hash: u64) -> Option<&Scalar> {
        let (found, scalar) = &self.table[place(hash, self.shift)];
        (*found == hash).then_some(scalar)
    }
}

impl Scalar {
    const NONE: Self = Self::Other(Encoding::Object, 0);

    fn of(input: &Expr, keys: &[KeyInfo]) -> Self {
        match *input {
            Expr::Key(index) => match keys.get(index as usize) {
                Some(key @ KeyInfo { source: KeySource::Actor | KeySource::Group, .. }) => {
                    Self::ActorKey(key.encoding, key.offset)
                }
                _ => Self::Key(index),
            },
            Expr::Const(Value::Float(number)) if number.abs() <= f32::MAX.into() => Self::Narrow(number as f32),
            Expr::Const(Value::Int(number)) if let Ok(small) = number.try_into() => Self::Other(Encoding::Int, small),
            Expr::Const(Value::Bool(flag)) => Self::Other(Encoding::Bool, flag.into()),
            Expr::Const(Value::Entity(Entity::NONE)) => Self::Other(Encoding::Entity, -1),
            _ => Self::NONE,
        }
    }
}
