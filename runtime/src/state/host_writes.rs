//! The game's writes to an agent's keys. Most change no test's answer, and so cause no look at the guards.

use std::sync::Arc;

use super::{Agent, AgentCore, AnyInstance, Storage};
use crate::base::changes::{Changes, POLL};
use crate::base::{Error, Key, KeyValue, Listen, Plain, Value, hash};
use crate::bind::{HostKey, KeyPlace};
use crate::program::{Encoding, KeyIndex, KeySource, as_narrow, encode, narrow_word, rough, stays_clear};

/// An agent's keys, open for the commonest writes of all: those that nothing needs to hear of.
pub(crate) struct QuietWriter<'a> {
    words: &'a mut [u64],
}

/// A bool, an int, an entity or a finite float, as it is stored.
#[derive(Clone, Copy)]
struct Scalar {
    encoding: Encoding,
    word: u64,
}

impl Scalar {
    #[inline(always)]
    fn of(plain: Plain) -> Option<Self> {
        let (encoding, word) = match plain {
            Plain::Bool(flag) => (Encoding::Bool, flag.into()),
            Plain::Int(number) => (Encoding::Int, number as u64),
            Plain::Float(number) if number.is_finite() => (Encoding::Float, number.to_bits()),
            Plain::Narrow(number) if number.is_finite() => (Encoding::Float, narrow_word(number)),
            Plain::Entity(entity) => (Encoding::Entity, entity.0),
            Plain::Float(_) | Plain::Narrow(_) => return None,
        };
        Some(Self { encoding, word })
    }
}

impl QuietWriter<'_> {
    /// If this isn't such a write, it does nothing and gives false.
    #[inline(always)]
    pub fn try_write(&mut self, place: &KeyPlace, value: &impl KeyValue) -> bool {
        let Some(Scalar { encoding, word }) = value.to_plain().and_then(Scalar::of) else { return false };
        if let Some(Plain::Narrow(new)) = value.to_plain() {
            let Some(stored) = self.words.get_mut(place.float_offset as usize) else { return false };
            // Only the game stores an `f32`, so the key counts as written already.
            if !as_narrow(*stored).is_some_and(|old| place.surely_changes_no_test(old, new)) {
                std::hint::cold_path();
                return *stored == word;
            }
            *stored = word;
            return true;
        }
        let stored = self.words.get_mut(place.offset as usize);
        let Some(stored) = stored.filter(|_| place.encoding == Some(encoding)) else { return false };
        if *stored != word {
            if !place.surely_changes_no_test(rough(encoding, *stored), rough(encoding, word)) {
                return false;
            }
            *stored = word;
        }
        place.mark_written(self.words);
        true
    }
}

impl Agent {
    /// Sets an actor key. Guards whose answer it may change look again on the next tick. A group key is set as its
    /// tree would.
    ///
    /// # Errors
    /// If there is no such key, or it has another type.
    #[inline(always)]
    pub fn set<T: KeyValue>(&mut self, key: Key<T>, value: T) -> Result<(), Error> {
        if let Some(place) = self.main.bound.host_keys.find_at_once(key.hash)
            && self.core.closely_watched() & place.change_bit == 0
            && (QuietWriter { words: self.main.storage.parts_mut().words }).try_write(place, &value)
        {
            return Ok(());
        }
        self.set_with_care(key, value)
    }

    /// As [`Self::set`], for a write that may matter to a test.
    #[inline(never)]
    pub(crate) fn set_with_care<T: KeyValue>(&mut self, key: Key<T>, value: T) -> Result<(), Error> {
        if self.write_plain(key.hash, value.to_plain()) {
            return Ok(());
        }
        self.write(key.hash, key.name(), &value.into_value())
    }

    /// As [`Self::set`], for a key that is only known at run time.
    ///
    /// # Errors
    /// If there is no such key, or the value doesn't fit it.
    pub fn set_value(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        self.write(hash(key), key, value)
    }

    /// None if a key with one of these change bits needs a closer look.
    #[inline(always)]
    pub(crate) fn quiet_writer(&mut self, change_bits: Changes) -> Option<QuietWriter<'_>> {
        let is_free = self.core.closely_watched() & change_bits == 0;
        is_free.then(|| QuietWriter { words: self.main.storage.parts_mut().words })
    }

    /// Where the actor key is whose name has this hash.
    #[inline]
    pub(crate) fn place_of(&self, hash: u64) -> KeyPlace {
        self.main.bound.host_keys.find(hash).map_or(KeyPlace::NOWHERE, |key| key.place)
    }

    /// A shortcut for a value that is one word, and of the key's own type. Says whether it has made the write.
    #[inline]
    fn write_plain(&mut self, hash: u64, plain: Option<Plain>) -> bool {
        let Some(Scalar { encoding, word }) = plain.and_then(Scalar::of) else { return false };
        let Some(key) = self.main.bound.host_keys.find(hash) else { return false };
        if key.place.encoding != Some(encoding) || self.core.closely_watched() & key.place.change_bit != 0 {
            return false;
        }
        let words = self.main.storage.parts_mut().words;
        let offset = key.place.offset as usize;
        let old = rough(encoding, words[offset]);
        let new = rough(encoding, word);
        if words[offset] != word && !key.changes_no_test(old, new, words) {
            // Two words may hold one value.
            if old == new {
                return false;
            }
            self.core.changed |= key.place.change_bit;
        }
        words[offset] = word;
        key.place.mark_written(words);
        true
    }

    /// `hash` is that of `name`.
    fn write(&mut self, hash: u64, name: &str, given: &Value) -> Result<(), Error> {
        let plain = match *given {
            Value::Bool(flag) => Some(Plain::Bool(flag)),
            Value::Int(number) => Some(Plain::Int(number)),
            Value::Float(number) => Some(Plain::Float(number)),
            Value::Entity(entity) => Some(Plain::Entity(entity)),
            _ => None,
        };
        if self.write_plain(hash, plain) {
            return Ok(());
        }
        let Some(key) = self.main.bound.host_keys.find(hash) else {
            return Err(self.no_such_key(name));
        };
        let index = key.index;
        let ty = &self.main.bound.key(index).ty;
        let value = ty.fit(given).ok_or_else(|| Error::wrong_type(name, &ty.ty, given))?;
        let is_quiet = !self.explains_every_change() && self.changes_no_test(key, &value);
        if value.has_nan() {
            self.core.fault(None, format!("the actor key `{name}` was set to a NaN"));
        }
        let changed_before = std::mem::take(&mut self.core.changed);
        self.main.view_alone(&mut self.first_cell).scope.write(index, value, &mut self.core, None);
        if is_quiet {
            let change_bit = std::mem::take(&mut self.core.changed);
            self.core.end_naps_that_read(change_bit);
        }
        self.core.changed |= changed_before;
        Ok(())
    }

    /// A debugger wants to see each guard tested on the new value, as long as that can't change the run.
    fn explains_every_change(&self) -> bool {
        self.core.listens(Listen::Everything)
            && (self.main.bound.tested_outside | self.core.tested_in_swaps()) & POLL == 0
    }

    fn changes_no_test(&self, key: &HostKey, value: &Value) -> bool {
        // Other values have no thresholds, so any two numbers will do.
        let change = key.place.encoding.filter(|encoding| encoding.is_scalar()).map_or((0.0, 0.0), |encoding| {
            (rough(encoding, self.main.words()[key.place.offset as usize]), rough(encoding, encode(value)[0]))
        });
        key.changes_no_test(change.0, change.1, self.main.words())
            && (self.core.tested_in_swaps() & key.place.change_bit == 0
                || self.stays_clear_in(&self.main, 0, key.index, change))
    }

    /// Whether a change of the main tree's `key` leaves the tests as they were in an `instance` that is `depth` levels
    /// in, and in those that are mounted in it.
    fn stays_clear_in(&self, instance: &AnyInstance, depth: u16, key: KeyIndex, (old, new): (f32, f32)) -> bool {
        let bound = &instance.bound;
        let in_main = |key: KeyIndex| bound.address_in_main(key, depth);
        let is_clear_of_key = |&other: &KeyIndex| {
            in_main(other)
                .is_some_and(|at| stays_clear(old, new, rough(at.encoding, self.main.words()[at.offset as usize])))
        };
        let mut uses = bound.tree.tested.keys.iter().filter(|(own, _)| in_main(*own).is_some_and(|at| at.key == key));
        let mut inner = instance.mounts().iter().filter_map(|mount| mount.any_instance());
        uses.all(|(_, thresholds)| {
            !thresholds.is_any_change
                && thresholds.numbers.iter().all(|&number| stays_clear(old, new, number))
                && thresholds.keys.iter().all(is_clear_of_key)
        }) && inner.all(|inner| self.stays_clear_in(inner, depth + 1, key, (old, new)))
    }

    #[cold]
    fn no_such_key(&self, name: &str) -> Error {
        Error::not_found_in("actor key", name, self.main.bound.tree.interface.keys.clone(), |keys| {
            let actor_keys = keys.iter().filter(|key| !matches!(key.source, KeySource::Local | KeySource::World));
            actor_keys.map(|key| &*key.name).collect()
        })
    }
}

impl AgentCore {
    /// The change bits of the keys whose writes matter to more than the main tree and its defaults.
    #[inline(always)]
    fn closely_watched(&self) -> Changes {
        let Some(extras) = &self.extras else { return 0 };
        std::hint::cold_path();
        if self.listens(Listen::Everything) { Changes::MAX } else { extras.tested_in_swaps | self.read_by_naps() }
    }

    /// See [`AgentExtras::tested_in_swaps`](super::agent_core::AgentExtras::tested_in_swaps).
    #[inline]
    pub(crate) fn tested_in_swaps(&self) -> Changes {
        self.extras.as_ref().map_or(0, |extras| extras.tested_in_swaps)
    }

    /// Notes a tree that has been mounted, and may not be its site's default.
    #[inline]
    pub(super) fn note_swapped_in(&mut self, instance: &AnyInstance) {
        if instance.bound.tested_outside != 0 {
            self.extras().tested_in_swaps |= instance.bound.tested_outside;
        }
    }

    /// Notes each tree in an `instance` that isn't its site's default.
    pub(super) fn note_swaps_in(&mut self, instance: &AnyInstance) {
        for (mount, site) in instance.mounts().iter().zip(&instance.bound.sites) {
            let Some(inner) = &mount.instance else { continue };
            if inner.bound.tested_outside != 0
                && !site.default.as_ref().is_some_and(|default| Arc::ptr_eq(default, &inner.bound))
            {
                self.note_swapped_in(inner);
            }
            if !inner.mounts().is_empty() {
                self.note_swaps_in(inner);
            }
        }
    }
}
