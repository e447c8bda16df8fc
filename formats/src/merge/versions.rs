//! The three versions that go into a merge.

use crate::Side;

/// Something as the common ancestor has it, and as each side has it.
#[derive(Clone, Copy)]
pub(super) struct Versions<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

impl<T> Versions<T> {
    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Versions<U> {
        Versions { base: convert(self.base), ours: convert(self.ours), theirs: convert(self.theirs) }
    }

    pub fn as_ref(&self) -> Versions<&T> {
        Versions { base: &self.base, ours: &self.ours, theirs: &self.theirs }
    }
}

impl<T> Versions<Vec<T>> {
    pub fn as_slices(&self) -> Versions<&[T]> {
        self.as_ref().map(Vec::as_slice)
    }
}

/// Something as each side has it.
#[derive(Default)]
pub(super) struct Sides<T> {
    pub ours: T,
    pub theirs: T,
}

impl Side {
    pub(super) fn other(self) -> Self {
        self.pick(Self::Theirs, Self::Ours)
    }
}
