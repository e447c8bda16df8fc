//! Answers where a key that a node read got its value.

use std::sync::Arc;

use regraft::{Event, NodeRef, Value};
use regraft_formats::Arg;

use super::Part;
use super::answer::{Answer, code, link};

/// A key, under the name that it has where it lives. That is the name in the events that change it.
struct Home {
    name: Arc<str>,
    /// For a local: which copy of a tree has it.
    mount: Option<Arc<str>>,
    /// For a local of a subtree call: the call, whose every start resets it.
    call: Option<NodeRef>,
}

/// How a key came by its value.
enum Origin {
    /// A node set it in this tick, or else the game did.
    Set(usize, Option<NodeRef>),
    /// Nothing has changed it.
    Start,
    /// Nothing has changed it in the ticks that are remembered.
    Forgotten,
}

impl Answer<'_> {
    /// Where each key that `reader` read, at event `index` of a tick, got its value.
    pub(super) fn origins(&mut self, reader: &NodeRef, reads: &[(Arc<str>, Value)], now: usize, index: usize) {
        let mut reads: Vec<_> = reads.iter().collect();
        if let Event::Tested { expression, .. } = &self.past[now].events[index] {
            reads.sort_by_key(|(key, _)| expression.find(&**key));
        }
        for (key, value) in reads {
            let shown = Part::Value(value.clone());
            let home = match self.home(reader, key, now) {
                Ok(home) => home,
                Err(site) => {
                    self.say("{0} was {1}, as {2} remaps it.", [code(key), shown, link(&site)]);
                    continue;
                }
            };
            if home.name != *key {
                self.say("{0} stands for {1} here.", [code(key), code(&home.name)]);
            }
            let key = code(&home.name);
            match self.origin(&home, value, now, index) {
                Origin::Set(at, Some(by)) => {
                    self.say("{0} was {1}, set by {2} at {3}.", [key, shown, link(&by), self.tick(at)]);
                }
                Origin::Set(at, None) => self.say("{0} was {1}, set by the game at {2}.", [key, shown, self.tick(at)]),
                Origin::Start => self.say("{0} was {1}, its starting value.", [key, shown]),
                Origin::Forgotten => self.say("{0} was {1}, since before {2}.", [key, shown, self.tick(0)]),
            }
        }
    }

    /// Follows `key` outwards through contracts and remaps. The error is the site that remaps it to a literal.
    fn home(&self, reader: &NodeRef, key: &Arc<str>, at: usize) -> Result<Home, NodeRef> {
        let (mut inside, mut name) = (reader.clone(), key.clone());
        loop {
            let site = self.site(&inside, at);
            if self.sources.tree(&inside.tree).is_some_and(|tree| tree.locals.contains_key(&*name)) {
                let call = site.filter(|site| self.kind(site) == "subtree");
                return Ok(Home { name, mount: Some(inside.mount), call });
            }
            let Some(site) = site else { return Ok(Home { name, mount: None, call: None }) };
            match self.doc(&site).and_then(|doc| doc.remap.get(&*name)) {
                Some(Arg::Key(outer)) => name = outer.as_str().into(),
                Some(Arg::Literal(_)) => return Err(site),
                None => {}
            }
            inside = site;
        }
    }

    fn origin(&self, home: &Home, value: &Value, now: usize, index: usize) -> Origin {
        let is_world = home.mount.is_none() && self.past[now].view.actor.iter().all(|(name, _)| *name != home.name);
        if is_world {
            // World keys change outside any one agent, so no event tells of them.
            let held = |at: usize| self.past[at].key(&home.name) == Some(value);
            if let Some(at) = (1..=now).rfind(|&at| held(at) && !held(at - 1)) {
                return Origin::Set(at, None);
            }
        }
        for at in (0..=now).rev() {
            let events = &self.past[at].events;
            for event in events[..if at == now { index } else { events.len() }].iter().rev() {
                match event {
                    Event::KeyChanged { key, mount, value: new, by } if *key == home.name && *mount == home.mount => {
                        // A swap or a reload resets locals without a word.
                        return if new == value { Origin::Set(at, by.clone()) } else { Origin::Start };
                    }
                    Event::Entered { node } if home.call.as_ref() == Some(node) => return Origin::Start,
                    _ => {}
                }
            }
        }
        if self.past[0].number <= 1 { Origin::Start } else { Origin::Forgotten }
    }
}
