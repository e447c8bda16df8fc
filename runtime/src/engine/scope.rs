//! Reads and writes keys in place, through the chain of frames that enclose a node.

use std::cell::Cell;

use super::{Around, Mind};
use crate::library::{Address, Link};
use crate::tree::{KeyIndex, KeySource, NodeIndex, Storage};
use crate::world::World;
use crate::{Entity, Event, Listen, NodeRef, Value};

/// The keys that one frame can reach. Cells let an inner frame write to outer ones while they are borrowed.
pub(crate) struct Scope<'a> {
    pub link: &'a Link,
    pub words: &'a [Cell<u64>],
    pub objects: &'a [Cell<Value>],
    pub world: &'a World,
    pub outer: Option<&'a Scope<'a>>,
}

impl Scope<'_> {
    /// What surrounds a frame that is mounted in this one.
    #[inline]
    pub fn around_inner(&self) -> Around<'_> {
        (self.world, Some(self))
    }
    #[inline]
    fn owner(&self, address: &Address) -> &Self {
        (0..address.up).fold(self, |scope, _| scope.outer.unwrap_or(scope))
    }

    /// A key's value. Its change bit is added to `seen`.
    #[inline]
    pub fn read(&self, key: KeyIndex, seen: &mut u32) -> Value {
        let address = &self.link.keys[key as usize];
        *seen |= address.bit;
        let offset = address.offset as usize;
        if address.is_world() {
            return self.world.get(offset).cloned().unwrap_or_default();
        }
        let owner = self.owner(address);
        if address.storage != Storage::Object {
            return decode(address.storage, |index| owner.words[offset + index].get());
        }
        let value = owner.objects[offset].take();
        owner.objects[offset].set(value.clone());
        value
    }

    /// As [`Self::read`], for a bool or an int.
    #[inline]
    pub fn read_word(&self, key: KeyIndex, seen: &mut u32) -> u64 {
        let address = &self.link.keys[key as usize];
        *seen |= address.bit;
        if address.is_world() {
            return self.world.get(address.offset as usize).map_or(0, |value| encode(value)[0]);
        }
        self.owner(address).words[address.offset as usize].get()
    }

    /// Stores a value of the key's type. If that changes it, guards and listeners hear of it.
    #[inline]
    pub fn write(&self, key: KeyIndex, value: Value, mind: &mut Mind, by: Option<NodeIndex>) {
        let address = &self.link.keys[key as usize];
        if address.is_world() {
            return;
        }
        let (owner, offset) = (self.owner(address), address.offset as usize);
        let changed = if address.storage == Storage::Object {
            owner.objects[offset].replace(value.clone()) != value
        } else {
            let words = owner.words[offset..].iter().zip(encode(&value)).take(address.storage.words() as usize);
            words.fold(false, |changed, (word, new)| changed | (word.replace(new) != new))
        };
        if changed {
            self.changed(key, mind, by);
        }
    }

    /// Changes a list where it is, so that a stack that has grown once allocates no more.
    pub fn edit_list<T>(
        &self,
        key: KeyIndex,
        mind: &mut Mind,
        by: NodeIndex,
        edit: impl FnOnce(&mut Vec<Value>) -> Option<T>,
    ) -> Option<T> {
        let address = &self.link.keys[key as usize];
        let cell = self.owner(address).objects.get(address.offset as usize)?;
        let mut list = cell.take();
        let edited = if let Value::List(items) = &mut list { edit(std::sync::Arc::make_mut(items)) } else { None };
        cell.set(list);
        edited.inspect(|_| self.changed(key, mind, Some(by)))
    }

    #[inline]
    fn changed(&self, key: KeyIndex, mind: &mut Mind, by: Option<NodeIndex>) {
        let address = &self.link.keys[key as usize];
        mind.changed |= address.bit;
        mind.report(Listen::Everything, || {
            let owner = self.owner(address);
            let info = &owner.link.tree.keys[address.key as usize];
            let is_actor = owner.outer.is_none() && info.source != KeySource::Local;
            Event::KeyChanged {
                key: info.name.clone(),
                mount: (!is_actor).then(|| owner.link.mount().clone()),
                value: self.read(key, &mut 0),
                by: by.map(|node| self.name(node)),
            }
        });
    }

    pub fn name(&self, node: NodeIndex) -> NodeRef {
        self.link.name(node)
    }
}

/// The words that hold a plain value.
#[inline]
pub(crate) fn encode(value: &Value) -> [u64; 2] {
    let pack = |x: f32, y: f32| u64::from(x.to_bits()) | u64::from(y.to_bits()) << 32;
    match *value {
        Value::Bool(value) => [value.into(), 0],
        Value::Int(value) => [value as u64, 0],
        Value::Float(value) => [value.to_bits(), 0],
        Value::Entity(entity) => [entity.0, 0],
        Value::Vec2([x, y]) => [pack(x, y), 0],
        Value::Vec3([x, y, z]) => [pack(x, y), pack(z, 0.0)],
        Value::String(_) | Value::List(_) => [0, 0],
    }
}

#[inline]
pub(crate) fn decode(storage: Storage, word: impl Fn(usize) -> u64) -> Value {
    let part = |index: usize| f32::from_bits((word(index / 2) >> (index % 2 * 32)) as u32);
    match storage {
        Storage::Bool => Value::Bool(word(0) != 0),
        Storage::Int => Value::Int(word(0) as i64),
        Storage::Float => Value::Float(f64::from_bits(word(0))),
        Storage::Entity => Value::Entity(Entity(word(0))),
        Storage::Vec2 => Value::Vec2(std::array::from_fn(part)),
        Storage::Vec3 => Value::Vec3(std::array::from_fn(part)),
        Storage::Object => Value::default(),
    }
}
