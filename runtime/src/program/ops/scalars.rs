//! A game node's commonest arguments, laid out so that reading one takes no search.

use super::Argument;
use crate::base::{Entity, Value};
use crate::program::{Encoding, Expr, KeyInfo, KeySource};

const PLACES: usize = 8;

/// A small hash table of the arguments that are a key, or a literal of one word. Each name has two places where it may
/// be, which are known when the game is compiled. One that finds neither free is left out.
#[derive(Clone)]
pub(crate) struct Scalars([Scalar; PLACES]);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Scalar {
    /// The hash of its name, with its sort mixed in, so that one comparison tests both.
    label: u64,
    pub data: u32,
}

/// What a [`Scalar`]'s data is.
#[derive(Clone, Copy)]
pub(crate) enum ScalarSort {
    /// The bits of a float, as a game that asks for an `f32` gets it.
    Narrow,
    /// A small literal, as an `i32`.
    Small(Encoding),
    /// The word in which the tree stores an actor key, when it runs as the main tree.
    ActorKey(Encoding),
    /// The index of any other key.
    Key,
}

impl ScalarSort {
    #[inline(always)]
    fn label(self, hash: u64) -> u64 {
        let number = match self {
            Self::Narrow => 0,
            Self::Key => 1,
            Self::Small(encoding) => 8 + encoding as u64,
            Self::ActorKey(encoding) => 16 + encoding as u64,
        };
        hash ^ number
    }
}

#[inline(always)]
fn places(hash: u64) -> [usize; 2] {
    let first = hash as usize % PLACES;
    let step = 1 + (hash >> 40) as usize % (PLACES - 1);
    [first, (first + step) % PLACES]
}

impl Scalars {
    pub const NONE: Self = Self([Scalar::NONE; PLACES]);

    /// `keys` are the tree's. Without them, reading a key takes a little longer.
    pub fn of(arguments: &[Argument], keys: &[KeyInfo]) -> Self {
        let mut table = Self::NONE.0;
        let mut hashes = [0; PLACES];
        for argument in arguments {
            let Some((sort, data)) = sort_of(&argument.input, keys) else { continue };
            let mut hash = argument.hash;
            let mut scalar = Scalar { label: sort.label(hash), data };
            let mut place = places(hash)[0];
            // It takes the place, and whichever was there moves to its own other one.
            for _ in 0..PLACES {
                std::mem::swap(&mut table[place], &mut scalar);
                std::mem::swap(&mut hashes[place], &mut hash);
                if scalar == Scalar::NONE {
                    break;
                }
                let [first, second] = places(hash);
                place = if place == first { second } else { first };
            }
        }
        Self(table)
    }

    /// Where the argument of this name is, if anywhere.
    #[inline(always)]
    pub fn candidates(&self, hash: u64) -> [&Scalar; 2] {
        let [first, second] = places(hash);
        [&self.0[first], &self.0[second]]
    }
}

impl Scalar {
    const NONE: Self = Self { label: 0, data: 0 };

    /// Whether it is the argument whose name has this `hash`, and of this sort.
    #[inline(always)]
    pub fn is(&self, hash: u64, sort: ScalarSort) -> bool {
        self.label == sort.label(hash)
    }
}

fn sort_of(input: &Expr, keys: &[KeyInfo]) -> Option<(ScalarSort, u32)> {
    let small = |encoding, number: i32| (ScalarSort::Small(encoding), number.cast_unsigned());
    Some(match *input {
        Expr::Key(index) => match keys.get(index as usize) {
            Some(key @ KeyInfo { source: KeySource::Actor | KeySource::Group, .. }) => {
                (ScalarSort::ActorKey(key.encoding), key.offset)
            }
            _ => (ScalarSort::Key, index),
        },
        Expr::Const(Value::Float(number)) if number.abs() <= f32::MAX.into() => {
            (ScalarSort::Narrow, (number as f32).to_bits())
        }
        Expr::Const(Value::Int(number)) => small(Encoding::Int, number.try_into().ok()?),
        Expr::Const(Value::Bool(flag)) => small(Encoding::Bool, flag.into()),
        Expr::Const(Value::Entity(Entity::NONE)) => small(Encoding::Entity, -1),
        _ => return None,
    })
}
