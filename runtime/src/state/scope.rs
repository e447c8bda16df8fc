//! Reads and writes keys in place, through the chain of tree instances around a node.

use std::cell::Cell;
use std::sync::Arc;

use super::{AgentCore, KeyEdit, WorldValues};
use crate::base::changes::Changes;
use crate::base::{Event, Listen, NodeRef, Value, float, hash};
use crate::bind::{Address, BoundTree};
use crate::program::{Encoding, KeyIndex, KeySource, NodeIndex, as_narrow, decode, encode, written_bit};

/// Up to this many items, the event stream shows a list as it was after each change.
const LONG_LIST: usize = 32;

/// The keys that one instance can reach. `Cell`s let an inner instance write to outer ones while they are borrowed.
pub(crate) struct Scope<'a> {
    pub bound: &'a BoundTree,
    pub words: &'a [Cell<u64>],
    pub objects: &'a [Cell<Value>],
    pub outer: OuterScope<'a>,
}

/// The keys outside an instance.
#[derive(Clone, Copy)]
pub(crate) struct OuterScope<'a> {
    world: &'a WorldValues,
    /// The instance that it is mounted in. A main tree has none.
    instance: Option<&'a Scope<'a>>,
}

impl<'a> OuterScope<'a> {
    /// What is outside a main tree.
    #[inline]
    pub fn world(world: &'a WorldValues) -> Self {
        Self { world, instance: None }
    }

    pub fn shared(&self) -> &'a WorldValues {
        self.world
    }

    /// The instance that this is the inside of. A main tree has none.
    #[inline]
    pub fn instance(&self) -> Option<&'a Scope<'a>> {
        self.instance
    }
}

impl Scope<'_> {
    /// What is outside an instance that is mounted in this one.
    #[inline]
    pub fn as_outer(&self) -> OuterScope<'_> {
        OuterScope { world: self.outer.world, instance: Some(self) }
    }

    #[inline]
    fn address(&self, key: KeyIndex) -> &Address {
        &self.bound.addresses[key as usize]
    }

    /// The instance that stores the key at `address`.
    #[inline]
    fn owner(&self, address: &Address) -> &Self {
        (0..address.levels_out).fold(self, |scope, _| scope.outer.instance.unwrap_or(scope))
    }

    #[inline]
    pub fn change_bit(&self, key: KeyIndex) -> Changes {
        self.address(key).change_bit
    }

    /// A key's value. Its change bit is added to `read`.
    #[inline]
    pub fn read(&self, key: KeyIndex, read: &mut Changes) -> Value {
        let address = self.address(key);
        *read |= address.change_bit;
        let offset = address.offset as usize;
        if address.is_world() {
            return self.outer.world.keys.get(offset).cloned().unwrap_or_default();
        }
        let owner = self.owner(address);
        if address.encoding != Encoding::Object {
            return decode(address.encoding, |index| owner.words[offset + index].get());
        }
        // A `Cell` lends nothing out, so the value is taken, cloned and put back.
        let value = owner.objects[offset].take();
        owner.objects[offset].set(value.clone());
        value
    }

    /// The value of the main tree's actor or group key of this name.
    pub fn actor_value(&self, name: &str) -> Option<Value> {
        match self.outer.instance {
            Some(outer) => outer.actor_value(name),
            None => Some(self.read(self.bound.host_keys.find(hash(name))?.index, &mut 0)),
        }
    }

    /// As [`Self::read`], for a bool, an int or an entity.
    #[inline]
    pub fn read_word(&self, key: KeyIndex, read: &mut Changes) -> u64 {
        let address = self.address(key);
        *read |= address.change_bit;
        if address.is_world() {
            return self.outer.world.keys.get(address.offset as usize).map_or(0, |value| encode(value)[0]);
        }
        self.owner(address).words[address.offset as usize].get()
    }

    /// A key's word with its encoding, if it is an agent's key that is stored in words.
    #[inline(always)]
    pub fn first_word(&self, key: KeyIndex) -> Option<(Encoding, u64)> {
        let address = self.bound.addresses.get(key as usize)?;
        let owner = match address.levels_out {
            0 => self,
            1 => self.outer.instance?,
            _ if address.is_world() => return None,
            _ => self.owner(address),
        };
        Some((address.encoding, owner.words.get(address.offset as usize)?.get()))
    }

    /// Stores a value of the key's type. If that changes it, guards and listeners hear of it.
    #[inline]
    pub fn write(&self, key: KeyIndex, value: Value, core: &mut AgentCore, by: Option<NodeIndex>) {
        let address = self.address(key);
        let owner = self.owner(address);
        owner.mark_written(address.key);
        if owner.store_own(address, value) {
            self.announce_change(key, core, by);
        }
    }

    /// Stores a value and tells nobody.
    pub fn store(&self, key: KeyIndex, value: Value) {
        let address = self.address(key);
        self.owner(address).store_own(address, value);
    }

    /// For the instance that stores the key at `address`. Says whether the value has changed.
    #[inline]
    fn store_own(&self, address: &Address, value: Value) -> bool {
        debug_assert!(!address.is_world(), "the compiler and the binder let no tree write a world key");
        let offset = address.offset as usize;
        if address.encoding == Encoding::Object {
            self.objects[offset].replace(value.clone()) != value
        } else if address.encoding == Encoding::Float {
            let new = encode(&value)[0];
            let old = self.words[offset].replace(new);
            old != new && as_narrow(old).is_none_or(|old| float::widen(old).to_bits() != new)
        } else {
            let words = self.words[offset..].iter().zip(encode(&value)).take(address.encoding.words() as usize);
            words.fold(false, |has_changed, (word, new)| has_changed | (word.replace(new) != new))
        }
    }

    /// Changes a list where it is, so that a stack that has grown once allocates no more. `edit` gives none if it
    /// has changed nothing.
    pub fn edit_list<T>(
        &self,
        key: KeyIndex,
        core: &mut AgentCore,
        by: NodeIndex,
        edit: impl FnOnce(&mut Vec<Value>) -> Option<T>,
    ) -> Option<T> {
        let address = self.address(key);
        let stored = self.owner(address).objects.get(address.offset as usize)?;
        let mut list = stored.take();
        if let Value::List(items) = &list
            && items.len() > LONG_LIST
            && Arc::strong_count(items) > 1
            && core.listens(Listen::Everything)
        {
            core.release_list(&self.owner(address).bound.key(address.key).name, items);
        }
        let edited = if let Value::List(items) = &mut list { edit(Arc::make_mut(items)) } else { None };
        stored.set(list);
        if edited.is_some() {
            self.owner(address).mark_written(address.key);
            self.announce_change(key, core, Some(by));
        }
        edited
    }

    /// If `key` is a group key, lets the group hear how it has changed.
    #[inline]
    pub fn note_edit(&self, key: KeyIndex, core: &mut AgentCore, edit: impl FnOnce() -> KeyEdit) {
        if let Some(membership) = core.in_group()
            && let Some(name) = self.group_key(key)
        {
            membership.edits.push((name.clone(), edit()));
        }
    }

    /// The name of the group key that `key` is, if it is one.
    pub fn group_key(&self, key: KeyIndex) -> Option<&Arc<str>> {
        let address = self.address(key);
        let owner = self.owner(address);
        let is_shared = owner.outer.instance.is_none() && owner.bound.tree.group_keys.contains(&address.key);
        is_shared.then(|| &owner.bound.key(address.key).name)
    }

    /// Whether anything has written one of the instance's own keys. Until then, it follows its default.
    #[inline]
    pub fn is_written(&self, key: KeyIndex) -> bool {
        let (word, bit) = written_bit(key);
        self.words[word].get() & bit != 0
    }

    #[inline]
    fn mark_written(&self, key: KeyIndex) {
        let (word, bit) = written_bit(key);
        self.words[word].update(|bits| bits | bit);
    }

    #[inline]
    fn announce_change(&self, key: KeyIndex, core: &mut AgentCore, by: Option<NodeIndex>) {
        let address = self.address(key);
        core.changed |= address.change_bit;
        core.report(Listen::Everything, || {
            let owner = self.owner(address);
            let info = owner.bound.key(address.key);
            let is_actor_key = owner.outer.instance.is_none() && info.source != KeySource::Local;
            Event::KeyChanged {
                key: info.name.clone(),
                mount: (!is_actor_key).then(|| owner.bound.mount().clone()),
                value: self.read(key, &mut 0),
                by: by.map(|node| self.node_ref(node)),
            }
        });
    }

    pub fn node_ref(&self, node: NodeIndex) -> NodeRef {
        self.bound.node_ref(node)
    }
}
