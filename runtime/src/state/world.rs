//! The world's keys, and a record of when the runtime last changed.

use std::sync::Arc;

use super::outbox::Mail;
use super::{Exchange, Letter, Outbox, SavedShared};
use crate::base::changes::{Changes, WORLD_BITS, world_key_bit};
use crate::base::{Blackboard, Error, ErrorKind, Gone, Loss, LossCause, LossKind, Value, log_fault};
use crate::bind::Library;
use crate::program::{ProjectLayout, WorldKey};

/// What a tick needs of the world. Every call to a game node is handed one pointer to it.
#[derive(Clone)]
pub(crate) struct WorldValues {
    /// One for each of the layout's world keys.
    pub keys: Vec<Value>,
    /// Same as the world's. Only [`Self::NONE`] has none.
    outbox: Option<Arc<Outbox>>,
}

impl WorldValues {
    pub const NONE: Self = Self { keys: Vec::new(), outbox: None };

    pub fn post(&self, letter: Letter) {
        if let Some(outbox) = &self.outbox {
            outbox.lock().letters.push(letter);
        }
    }
}

/// What all of a runtime's agents share, and must catch up with when it changes.
#[derive(Clone)]
pub(crate) struct World {
    pub values: WorldValues,
    /// One for each value.
    is_written: Vec<bool>,
    pub stamps: Stamps,
    pub exchange: Exchange,
    pub outbox: Arc<Outbox>,
}

impl Default for World {
    fn default() -> Self {
        let outbox = Arc::<Outbox>::default();
        Self {
            values: WorldValues { keys: Vec::new(), outbox: Some(outbox.clone()) },
            is_written: Vec::new(),
            stamps: Stamps::default(),
            exchange: Exchange::default(),
            outbox,
        }
    }
}

/// Counts the changes to a runtime. An agent keeps the count that it last saw, so a change costs the same however
/// many agents there are, and a frame without one costs each agent one comparison.
#[derive(Clone, Default)]
pub(crate) struct Stamps {
    pub now: u32,
    /// When the library last changed.
    library: u32,
    /// When swap requests from other threads last arrived.
    mail: u32,
    /// When a world key with each change bit was last written.
    keys: [u32; WORLD_BITS],
    /// The change bit of the world key that was written at `now`, if one was.
    latest_key: Changes,
}

impl Stamps {
    fn advance(&mut self) -> u32 {
        self.now = self.now.wrapping_add(1);
        self.latest_key = 0;
        self.now
    }

    /// Whether `stamp` is later than `seen`. After the count wraps it may say so wrongly, which costs one look.
    #[inline]
    fn is_after(&self, stamp: u32, seen: u32) -> bool {
        self.now.wrapping_sub(stamp) < self.now.wrapping_sub(seen)
    }

    pub fn note_new_library(&mut self) {
        self.library = self.advance();
    }

    pub fn note_mail(&mut self) {
        self.mail = self.advance();
    }

    fn note_write(&mut self, key: usize) {
        self.keys[key % WORLD_BITS] = self.advance();
        self.latest_key = world_key_bit(key);
    }

    #[inline]
    pub fn has_new_library(&self, seen: u32) -> bool {
        self.is_after(self.library, seen)
    }

    #[inline]
    pub fn has_mail(&self, seen: u32) -> bool {
        self.is_after(self.mail, seen)
    }

    /// The change bits of the world keys that were written after `seen`.
    #[inline]
    pub fn keys_written(&self, seen: u32) -> Changes {
        if self.now.wrapping_sub(seen) == 1 {
            return self.latest_key;
        }
        let bit_if_written = |key: usize| world_key_bit(key) * u32::from(self.is_after(self.keys[key], seen));
        (0..WORLD_BITS).fold(0, |bits, key| bits | bit_if_written(key))
    }
}

/// The world blackboard and the groups at one moment. With clones of the agents from that moment, it rewinds a run exactly.
#[derive(Clone)]
pub struct WorldMark {
    world: World,
    mail: Mail,
    /// That of the library at the time.
    generation: u64,
}

impl World {
    /// Gives every world key of the `new` layout a value. One that nothing has written follows its default. Gives the
    /// values that were written under the `old` layout, and have no key any more.
    pub fn follow(&mut self, old: Option<&ProjectLayout>, new: &ProjectLayout) -> Vec<Loss> {
        self.values.keys.resize(new.world.len(), Value::default());
        self.is_written.resize(new.world.len(), false);
        for group in self.exchange.groups.values_mut() {
            group.has_new_claims = true;
        }
        let mut lost = Vec::new();
        let declared_before =
            old.iter().flat_map(|old| old.world.iter().enumerate()).filter(|(_, key)| key.is_declared);
        for (index, key) in declared_before.filter(|&(index, _)| self.is_written[index]).collect::<Vec<_>>() {
            // A key that changes its type takes another place.
            let place = Some(index).filter(|&index| new.world[index].is_declared).or_else(|| position(key.hash, new));
            match place.and_then(|place| Some((place, new.world[place].ty.fit(&self.values.keys[index])?))) {
                Some((place, value)) => self.store(place, value, true),
                None => {
                    let cause = if place.is_some() { LossCause::Misfit } else { LossCause::Removed };
                    lost.push(Loss::new(LossKind::Key, "", &key.name, &self.values.keys[index], cause));
                }
            }
        }
        for (index, key) in new.world.iter().enumerate() {
            if !self.is_written[index] || key.ty.fit(&self.values.keys[index]).is_none() {
                self.store(index, key.default.clone(), false);
            }
        }
        lost
    }

    #[inline]
    fn store(&mut self, index: usize, value: Value, is_written: bool) {
        self.is_written[index] = is_written;
        if self.values.keys[index] != value {
            self.values.keys[index] = value;
            self.stamps.note_write(index);
        }
    }

    /// Each key that the project declares, with its value.
    pub fn declared<'a>(&'a self, layout: &'a ProjectLayout) -> impl Iterator<Item = (&'a Arc<str>, &'a Value)> {
        let keys = layout.world.iter().zip(&self.values.keys);
        keys.filter(|(key, _)| key.is_declared).map(|(key, value)| (&key.name, value))
    }

    /// Each key that the game has written, with its value.
    pub fn written(&self, layout: &ProjectLayout) -> Blackboard {
        let keys = layout.world.iter().zip(&self.values.keys).zip(&self.is_written);
        let written = keys.filter(|&((key, _), &is_written)| key.is_declared && is_written);
        written.map(|((key, value), _)| (key.name.clone(), value.clone())).collect()
    }

    /// The value of the key whose name has this hash.
    pub fn get(&self, hash: u64, layout: &ProjectLayout) -> Option<&Value> {
        self.values.keys.get(position(hash, layout)?)
    }

    /// `hash` is that of `name`.
    pub fn set(&mut self, hash: u64, name: &str, value: &Value, layout: &Arc<ProjectLayout>) -> Result<(), Error> {
        let Some(index) = position(hash, layout) else {
            return Err(Error::not_found_in("world key", name, layout.clone(), |layout| {
                layout.world.iter().filter(|key| key.is_declared).map(|key| &*key.name).collect()
            }));
        };
        let ty = &layout.world[index].ty;
        let value = ty.fit(value).ok_or_else(|| Error::wrong_type(name, &ty.ty, value))?;
        if value.has_nan() {
            log_fault(None, &format!("the world key `{name}` was set to a NaN"));
        }
        self.store(index, value, true);
        Ok(())
    }

    /// Takes an entity out of the world's keys, and out of all that groups hold.
    pub fn forget_entities(&mut self, gone: Gone) {
        for index in 0..self.values.keys.len() {
            if let Some(value) = self.values.keys[index].without(gone) {
                self.store(index, value, true);
            }
        }
        self.exchange.forget_entities(gone, &mut self.outbox.lock());
    }

    pub fn save(&self, layout: &ProjectLayout) -> SavedShared {
        self.exchange.save(self.written(layout), &self.outbox.lock())
    }

    /// Gives the world's values that have no key any more.
    pub fn restore(&mut self, saved: &SavedShared, layout: &Arc<ProjectLayout>) -> Vec<Loss> {
        self.exchange.restore(saved, &mut self.outbox.lock());
        for (index, key) in layout.world.iter().enumerate() {
            self.store(index, key.default.clone(), false);
        }
        let mut lost = Vec::new();
        for (name, value) in &saved.world {
            if let Err(error) = self.set(crate::base::hash(name), name, value, layout) {
                let cause = if error.kind() == ErrorKind::WrongType { LossCause::Misfit } else { LossCause::Removed };
                lost.push(Loss::new(LossKind::Key, "", name, value, cause));
            }
        }
        lost
    }

    pub fn mark(&self, library: &Library) -> WorldMark {
        WorldMark { world: self.clone(), mail: self.outbox.lock().clone(), generation: library.generation }
    }

    pub fn rewind(&mut self, mark: &WorldMark, library: &Library) {
        // Senders on other threads go on using this runtime's outbox.
        let outbox = self.outbox.clone();
        *outbox.lock() = mark.mail.clone();
        *self = mark.world.clone();
        self.values.outbox = Some(outbox.clone());
        self.outbox = outbox;
        if mark.generation != library.generation {
            self.follow(None, &library.layout);
            self.stamps.note_new_library();
        }
    }
}

/// The place of the key whose name, or else whose old name, has this hash.
fn position(hash: u64, layout: &ProjectLayout) -> Option<usize> {
    let was_called_so =
        |key: &WorldKey| key.is_declared && key.old_names.iter().any(|old| crate::base::hash(old) == hash);
    let called_so = layout.world.iter().position(|key| key.hash == hash && key.is_declared);
    called_so.or_else(|| layout.world.iter().position(was_called_so))
}
