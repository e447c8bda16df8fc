//! One key or several, whose values a crowd takes in one pass over its agents.

use crate::base::changes::Changes;
use crate::base::{Error, Key, KeyValue};
use crate::bind::KeyPlace;
use crate::state::Agent;

/// A [`Key`], or a tuple of two to six keys. Several keys are quicker to set together than one after another.
pub trait Keys: Copy + sealed::Sealed {
    /// A value for each.
    type Values;

    #[doc(hidden)]
    type Places: Default;

    /// Where they are in this agent, and in each other of the same tree.
    #[doc(hidden)]
    fn places(self, agent: &Agent) -> Self::Places;

    #[doc(hidden)]
    fn set(self, agent: &mut Agent, places: &Self::Places, values: Self::Values) -> Result<(), Error>;
}

mod sealed {
    pub trait Sealed {}
}

/// It is public only so that [`Keys`] can name it.
pub struct Places<const N: usize> {
    each: [KeyPlace; N],
    change_bits: Changes,
}

impl<const N: usize> Default for Places<N> {
    fn default() -> Self {
        Self { each: [KeyPlace::NOWHERE; N], change_bits: 0 }
    }
}

impl<T: KeyValue> sealed::Sealed for Key<T> {}

impl<T: KeyValue> Keys for Key<T> {
    type Values = T;
    type Places = Places<1>;

    #[inline(always)]
    fn places(self, agent: &Agent) -> Self::Places {
        (self,).places(agent)
    }

    #[inline(always)]
    fn set(self, agent: &mut Agent, places: &Self::Places, value: T) -> Result<(), Error> {
        (self,).set(agent, places, (value,))
    }
}

macro_rules! tuple_of_keys {
    ($($ty:ident $at:tt),*) => {
        impl<$($ty: KeyValue),*> sealed::Sealed for ($(Key<$ty>,)*) {}

        impl<$($ty: KeyValue),*> Keys for ($(Key<$ty>,)*) {
            type Values = ($($ty,)*);
            type Places = Places<{ [$($at),*].len() }>;

            #[inline(always)]
            fn places(self, agent: &Agent) -> Self::Places {
                let each = [$(agent.place_of(self.$at.hash)),*];
                Places { each, change_bits: $(each[$at].change_bit)|* }
            }

            #[inline(always)]
            fn set(self, agent: &mut Agent, places: &Self::Places, values: Self::Values) -> Result<(), Error> {
                if let Some(mut writer) = agent.quiet_writer(places.change_bits)
                    && $(writer.try_write(&places.each[$at], &values.$at))&&*
                {
                    return Ok(());
                }
                std::hint::cold_path();
                // Writing one again does no harm.
                [$(agent.set_with_care(self.$at, values.$at)),*].into_iter().collect()
            }
        }
    };
}

tuple_of_keys!(A 0);
tuple_of_keys!(A 0, B 1);
tuple_of_keys!(A 0, B 1, C 2);
tuple_of_keys!(A 0, B 1, C 2, D 3);
tuple_of_keys!(A 0, B 1, C 2, D 3, E 4);
tuple_of_keys!(A 0, B 1, C 2, D 3, E 4, F 5);
