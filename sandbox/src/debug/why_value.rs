//! Answers where a key that a node read got its value.

use std::sync::Arc;

use regraft::{Event, NodeRef, Value};
use regraft_formats::{Arg, Mounting};

use super::Part;
use super::answer::{Answer, code, link};
use super::ticks::Test;

/// What a key's name means inside a mounted tree.
enum Binding {
    Key(StoredKey),
    /// A literal that `site`, a slot or a subtree call, remaps it to.
    Literal {
        site: NodeRef,
    },
}

/// A key as it is known where it is stored. The events that change it use that name.
struct StoredKey {
    name: Arc<str>,
    /// For a local: which mounted copy of a tree has it.
    mount: Option<Arc<str>>,
    /// For a local of a subtree call: the call, whose every start resets it.
    call: Option<NodeRef>,
}

/// How a key got its value.
enum Origin {
    SetByNode {
        node: NodeRef,
        tick: usize,
    },
    SetByGame {
        tick: usize,
    },
    /// Nothing has changed it.
    StartingValue,
    /// Nothing has changed it in the ticks that are remembered.
    Forgotten,
}

impl Answer<'_> {
    /// Says where each key that `test` read got its value, in the order of its expression.
    pub(super) fn explain_values(&mut self, test: &Test) {
        let mut reads: Vec<_> = test.reads.iter().collect();
        reads.sort_by_key(|(name, _)| test.expression.find(&**name));
        for (name, value) in reads {
            self.explain_value(test, name, value);
        }
    }

    fn explain_value(&mut self, test: &Test, name: &Arc<str>, value: &Value) {
        let shown = Part::Value(value.clone());
        let stored = match self.binding(test, name) {
            Binding::Key(stored) => stored,
            Binding::Literal { site } => {
                self.say("{0} was {1}, as {2} remaps it.", [code(name), shown, link(&site)]);
                return;
            }
        };
        if stored.name != *name {
            self.say("{0} stands for {1} here.", [code(name), code(&stored.name)]);
        }
        let key = code(&stored.name);
        match self.origin(test, &stored, value) {
            Origin::SetByNode { node, tick } => {
                self.say("{0} was {1}, set by {2} at {3}.", [key, shown, link(&node), self.tick_link(tick)]);
            }
            Origin::SetByGame { tick } if self.is_group_key(&stored, tick) => {
                self.say("{0} was {1}, which came from its group at {2}.", [key, shown, self.tick_link(tick)]);
            }
            Origin::SetByGame { tick } => {
                self.say("{0} was {1}, set by the game at {2}.", [key, shown, self.tick_link(tick)]);
            }
            Origin::StartingValue => self.say("{0} was {1}, its starting value.", [key, shown]),
            Origin::Forgotten => self.say("{0} was {1}, since before {2}.", [key, shown, self.tick_link(0)]),
        }
    }

    /// Follows a name that `test` read outwards, through the contracts and remaps of the trees around it.
    fn binding(&self, test: &Test, name: &Arc<str>) -> Binding {
        let mut node = test.node.clone();
        let mut name = name.clone();
        loop {
            let site = self.ticks.mount_site(&node, test.tick);
            if self.trees.tree(&node.tree).is_some_and(|tree| tree.locals.contains_key(&*name)) {
                let call = site.filter(|site| self.trees.traits(site).mounts == Some(Mounting::Call));
                return Binding::Key(StoredKey { name, mount: Some(node.mount), call });
            }
            let Some(site) = site else { return Binding::Key(StoredKey { name, mount: None, call: None }) };
            match self.trees.doc(&site).and_then(|doc| doc.remap.get(&*name)) {
                Some(Arg::Key(outer_name)) => name = outer_name.as_str().into(),
                Some(Arg::Literal(_) | Arg::Expr(_)) => return Binding::Literal { site },
                None => {}
            }
            node = site;
        }
    }

    fn is_group_key(&self, key: &StoredKey, tick: usize) -> bool {
        key.mount.is_none() && self.ticks.get(tick).view.group_keys().iter().any(|(name, _)| *name == key.name)
    }

    /// Looks back from `test` for what gave `key` this `value`.
    fn origin(&self, test: &Test, key: &StoredKey, value: &Value) -> Origin {
        let actor_keys = &self.ticks.get(test.tick).view.actor;
        let is_world_key = key.mount.is_none()
            && actor_keys.iter().all(|(name, _)| *name != key.name)
            && !self.is_group_key(key, test.tick);
        if is_world_key {
            // World keys change outside any one agent, so no event tells of them.
            let had_value = |tick: usize| self.ticks.get(tick).key(&key.name) == Some(value);
            if let Some(tick) = (1..=test.tick).rfind(|&tick| had_value(tick) && !had_value(tick - 1)) {
                return Origin::SetByGame { tick };
            }
        }
        for tick in (0..=test.tick).rev() {
            let events = self.ticks.events(tick);
            let events_before_test = if tick == test.tick { &events[..test.event_index] } else { events };
            for event in events_before_test.iter().rev() {
                match event {
                    Event::KeyChanged { key: name, mount, value: written, by }
                        if *name == key.name && *mount == key.mount =>
                    {
                        return match by {
                            // A swap or a reload has reset this local since, which makes no event.
                            _ if written != value => Origin::StartingValue,
                            Some(node) => Origin::SetByNode { node: node.clone(), tick },
                            None => Origin::SetByGame { tick },
                        };
                    }
                    Event::Entered { node } if key.call.as_ref() == Some(node) => return Origin::StartingValue,
                    _ => {}
                }
            }
        }
        let remembers_whole_run = self.ticks.get(0).number <= 1;
        if remembers_whole_run { Origin::StartingValue } else { Origin::Forgotten }
    }
}
