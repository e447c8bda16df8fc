//! Answers why a node ran, didn't run or was aborted.

use std::sync::Arc;

use regraft::{Event, NodeRef, NodeStatus, Refusal, Stage, Value};
use regraft_formats::{Node, Sources};

use super::Statuses;
use crate::AgentTick;

/// How many "because"s an answer follows.
const MAX_SENTENCES: usize = 12;

/// One sentence of an answer. Its text is fixed, so that it can be translated.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    /// English, with `{0}`, `{1}`… for its parts.
    pub text: &'static str,
    /// What goes in those places.
    pub parts: Vec<Part>,
}

/// Something that a sentence mentions.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// A node, to show by its name and link to.
    Node(NodeRef),
    /// A tick, to link to.
    Tick(u64),
    /// A key, an expression or a tree's name.
    Code(String),
    /// A key's value.
    Value(Value),
    /// Anything else.
    Text(String),
}

impl Sentence {
    /// Splits `text`, which is this sentence's own or a translation of it, into its words and its parts.
    pub fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Result<&'a Part, &'a str>> {
        let piece = |(index, piece): (usize, &'a str)| {
            piece.parse().ok().filter(|_| index % 2 == 1).and_then(|part: usize| self.parts.get(part)).ok_or(piece)
        };
        text.split(['{', '}']).enumerate().map(piece).filter(|piece| *piece != Err(""))
    }

    /// The sentence as plain English, with each part as `show` gives it.
    pub fn to_text(&self, show: impl Fn(&Part) -> String) -> String {
        self.pieces(self.text).map(|piece| piece.map_or_else(str::to_owned, &show)).collect()
    }
}

/// Why `node` did what it did in the last tick of `past`.
pub fn why(past: &[&AgentTick], sources: &Sources, node: &NodeRef) -> Vec<Sentence> {
    let mut answer = Answer { past, sources, sentences: Vec::new() };
    match past.len().checked_sub(1).filter(|&now| past[now].status.is_some()) {
        Some(now) => answer.explain(node, now),
        None => answer.say("Nothing has run yet.", []),
    }
    answer.sentences
}

struct Answer<'a> {
    past: &'a [&'a AgentTick],
    sources: &'a Sources,
    sentences: Vec<Sentence>,
}

fn link(node: &NodeRef) -> Part {
    Part::Node(node.clone())
}

fn beside(node: &NodeRef, other: &Node) -> NodeRef {
    NodeRef { id: other.id.as_str().into(), ..node.clone() }
}

/// The nodes from the root down to the one with this `id`.
fn path_to<'a>(root: &'a Node, id: &str) -> Option<Vec<&'a Node>> {
    let mut path =
        if root.id == id { Vec::new() } else { root.children.iter().find_map(|child| path_to(child, id))? };
    path.insert(0, root);
    Some(path)
}

impl<'a> Answer<'a> {
    fn say<const N: usize>(&mut self, text: &'static str, parts: [Part; N]) {
        self.sentences.push(Sentence { text, parts: parts.into() });
    }

    fn tick(&self, at: usize) -> Part {
        Part::Tick(self.past[at].number)
    }

    fn status(&self, node: &NodeRef, at: usize) -> NodeStatus {
        Statuses::new(None, self.past[at], None).of(node)
    }

    fn path(&self, node: &NodeRef) -> Vec<&'a Node> {
        let root = self.sources.tree(&node.tree).and_then(|tree| tree.root.as_deref());
        root.and_then(|root| path_to(root, &node.id)).unwrap_or_default()
    }

    /// The last tick up to `at` in which `node` started or was turned away.
    fn last_tried(&self, node: &NodeRef, at: usize) -> Option<usize> {
        let is_try = |event: &Event| matches!(event, Event::Entered { node: it } | Event::Refused { node: it, .. } if it == node);
        (0..=at).rev().find(|&at| self.past[at].events.iter().any(is_try))
    }

    fn explain(&mut self, node: &NodeRef, at: usize) {
        if self.sentences.len() >= MAX_SENTENCES {
            return;
        }
        match self.status(node, at) {
            NodeStatus::Aborted => self.aborted(node, at),
            NodeStatus::Failure => self.failed(node, at),
            NodeStatus::Ready => self.not_run(node, at),
            NodeStatus::Success => {
                if !self.own_reason(node, None, at) {
                    self.say("{0} ran, and succeeded.", [link(node)]);
                }
                self.chosen(node, at);
            }
            NodeStatus::Running => {
                match self.last_tried(node, at) {
                    Some(start) => self.say("{0} has been running since {1}.", [link(node), self.tick(start)]),
                    None => self.say("{0} is running.", [link(node)]),
                }
                self.holds_up(node, at);
                self.chosen(node, at);
            }
        }
    }

    fn holds_up(&mut self, node: &NodeRef, at: usize) {
        let waiting = self.past[at].events.iter().find_map(|event| match event {
            Event::Waiting { action, by } if action == node => Some(by),
            _ => None,
        });
        match waiting {
            Some(Some(by)) => self.say("It isn't at a safe point, so {0} is waiting to interrupt it.", [link(by)]),
            Some(None) => self.say("It isn't at a safe point, so an interruption is waiting for it.", []),
            None => {}
        }
    }

    /// The nearest decision above `node` that led to it.
    fn chosen(&mut self, node: &NodeRef, now: usize) {
        for pair in self.path(node).windows(2).rev() {
            let (parent, child) = (beside(node, pair[0]), beside(node, pair[1]));
            let Some(at) = self.last_tried(&child, now) else { return };
            if let Some((index, Event::Tested { expression, passed: true, reads, .. })) = self.last_word(&parent, at) {
                self.say("Its guard {0} was true at {1}.", [Part::Code(expression.to_string()), self.tick(at)]);
                return self.origins(&parent, reads, at, index);
            }
            let earlier = pair[0].children.iter().take_while(|it| it.id != pair[1].id).map(|it| beside(node, it));
            let Some(previous) = earlier.filter(|it| self.status(it, at) != NodeStatus::Ready).last() else { continue };
            return match self.status(&previous, at) {
                NodeStatus::Failure => {
                    self.say("It got its turn at {1}, because {0} failed.", [link(&previous), self.tick(at)]);
                    self.failed(&previous, at);
                }
                NodeStatus::Success => {
                    self.say("It got its turn at {1}, after {0} succeeded.", [link(&previous), self.tick(at)])
                }
                _ => {}
            };
        }
    }

    /// The last thing that `node` itself had to say in a tick, with its place among the events.
    fn last_word(&self, node: &NodeRef, at: usize) -> Option<(usize, &'a Event)> {
        self.past[at].events.iter().enumerate().rfind(|(_, event)| {
            matches!(event, Event::Tested { node: it, .. } | Event::Refused { node: it, .. } | Event::Forced { node: it } if it == node)
        })
    }

    /// Gives the test or refusal that decided `node`, as the reason that `untried` below it didn't run, if any.
    fn own_reason(&mut self, node: &NodeRef, untried: Option<&NodeRef>, at: usize) -> bool {
        let has_failed = self.status(node, at) == NodeStatus::Failure;
        match (self.last_word(node, at), untried) {
            (Some((_, Event::Forced { .. })), _) => self.say("{0} was forced to give its result.", [link(node)]),
            (Some((index, Event::Tested { expression, passed, reads, .. })), _) if *passed != has_failed => {
                let expression = Part::Code(expression.to_string());
                let is_switch = self.path(node).last().is_some_and(|node| node.kind == "switch");
                match untried {
                    _ if is_switch && *passed => self.say("{0} chose by {1}.", [link(node), expression]),
                    _ if is_switch => self.say("{0} has no case for {1}.", [link(node), expression]),
                    _ if *passed => self.say("{0} succeeded: {1} was true.", [link(node), expression]),
                    Some(untried) => {
                        self.say("{0} wasn't tried: its guard {1} was false.", [link(untried), expression])
                    }
                    None => self.say("{0} failed: {1} was false.", [link(node), expression]),
                }
                self.origins(node, reads, at, index);
            }
            (Some((_, Event::Refused { reason, .. })), _) if has_failed => {
                untried.into_iter().for_each(|untried| self.say("{0} wasn't tried.", [link(untried)]));
                self.refused(node, reason);
            }
            _ => return false,
        }
        true
    }

    fn refused(&mut self, node: &NodeRef, reason: &Refusal) {
        let node = link(node);
        match reason {
            Refusal::MissingTag(tag) => {
                self.say("{0} needs the tag {1}, which the NPC lacks.", [node, Part::Code(tag.clone())])
            }
            Refusal::ForbiddenTag(tag) => {
                self.say("{0} forbids the tag {1}, which the NPC has.", [node, Part::Code(tag.clone())])
            }
            Refusal::CoolingDown(left) => {
                self.say("{0} has {1} s left to wait.", [node, Part::Value(Value::Float(*left))])
            }
            Refusal::UsedUp => self.say("{0} has been used up.", [node]),
            Refusal::Chance => self.say("{0} rolled the dice, and lost.", [node]),
            Refusal::NoStimulus => self.say("{0} is off: its event hasn't fired lately.", [node]),
            _ => self.say("{0} failed: its list was empty, or full.", [node]),
        }
    }

    /// Where each key that `reader` read, at event `index` of a tick, got its value.
    fn origins(&mut self, reader: &NodeRef, reads: &[(Arc<str>, Value)], now: usize, index: usize) {
        for (key, value) in reads {
            let write = (0..=now).rev().find_map(|at| {
                let events = &self.past[at].events[..if at == now { index } else { self.past[at].events.len() }];
                let by_event = events.iter().rev().find_map(|event| match event {
                    // A remapped key was written under another name, and then this finds nothing.
                    Event::KeyChanged { key: it, mount, value: new, by } if it == key && new == value => {
                        mount.as_ref().is_none_or(|mount| reader.mount.starts_with(&**mount)).then_some(by.clone())
                    }
                    _ => None,
                });
                let world =
                    |at: usize| self.past[at].view.world.iter().find(|(name, _)| name == key).map(|(_, held)| held);
                by_event
                    .or((at > 0 && world(at) == Some(value) && world(at - 1) != Some(value)).then_some(None))
                    .map(|by| (at, by))
            });
            let (key, value) = (Part::Code(key.to_string()), Part::Value(value.clone()));
            match write {
                Some((at, Some(by))) => {
                    self.say("{0} was {1}, set by {2} at {3}.", [key, value, link(&by), self.tick(at)])
                }
                Some((at, None)) => self.say("{0} was {1}, set by the game at {2}.", [key, value, self.tick(at)]),
                None => self.say("{0} was {1}.", [key, value]),
            }
        }
    }

    fn failed(&mut self, node: &NodeRef, at: usize) {
        if self.sentences.len() >= MAX_SENTENCES || self.own_reason(node, None, at) {
            return;
        }
        let children = self.path(node).last().map_or(&[][..], |doc| &doc.children);
        let is_inside = |other: &NodeRef| {
            let is_child = other.mount == node.mount && children.iter().any(|child| *child.id == *other.id);
            is_child || (other.mount.rsplit('/').next() == Some(&node.id) && self.path(other).len() == 1)
        };
        let last_inside = self.past[at].events.iter().rev().find_map(|event| match event {
            Event::Exited { node: other, .. } | Event::Refused { node: other, .. } if is_inside(other) => Some(other),
            _ => None,
        });
        let failures =
            children.iter().filter(|child| self.status(&beside(node, child), at) == NodeStatus::Failure).count();
        match last_inside.map(|inside| (inside, self.status(inside, at))) {
            Some((_, NodeStatus::Failure)) if failures > 1 && failures == children.len() => {
                self.say("{0} failed, because every one of its children did.", [link(node)]);
                children.iter().for_each(|child| self.failed(&beside(node, child), at));
            }
            Some((inside, NodeStatus::Failure)) => {
                self.say("{0} failed, because {1} did.", [link(node), link(inside)]);
                if self.last_word(inside, at).is_some()
                    || self.path(inside).last().is_some_and(|doc| !doc.children.is_empty())
                {
                    self.failed(inside, at);
                }
            }
            Some((inside, NodeStatus::Aborted)) => self.aborted(inside, at),
            Some((inside, _)) => self.say("{0} failed after {1} succeeded.", [link(node), link(inside)]),
            None => self.say("{0} ran, and failed.", [link(node)]),
        }
    }

    fn aborted(&mut self, node: &NodeRef, at: usize) {
        let events = &self.past[at].events;
        let end = events
            .iter()
            .rposition(|it| matches!(it, Event::Exited { node: it, status: NodeStatus::Aborted } if it == node));
        let (before, after) = events.split_at(end.unwrap_or(0));
        let by = before
            .iter()
            .rev()
            .find_map(|it| if let Event::Interrupted { by, .. } = it { Some(by.as_ref()) } else { None });
        let commit = after.iter().find(|it| {
            matches!(it, Event::Swap { stage: Stage::Committed, .. } | Event::Reload { stage: Stage::Committed, .. })
        });
        let kind = by.flatten().and_then(|by| self.path(by).last().map(|doc| doc.kind.as_str()));
        match (by.flatten(), kind, commit) {
            (_, Some("slot"), Some(Event::Swap { slot, tree, .. })) => {
                let (slot, tree) =
                    (Part::Code(slot.to_string()), Part::Code(tree.as_deref().unwrap_or("empty").to_owned()));
                self.say("{0} was aborted, because the slot {1} was swapped to {2}.", [link(node), slot, tree]);
            }
            (_, None | Some("slot" | "subtree"), Some(Event::Reload { tree, .. })) => {
                self.say(
                    "{0} was aborted, because {1} was saved with new logic.",
                    [link(node), Part::Code(tree.to_string())],
                );
            }
            (None, ..) => self.say("{0} was aborted from outside the tree.", [link(node)]),
            (Some(by), Some("timeout"), _) => self.say("{0} was aborted, because {1} ran out.", [link(node), link(by)]),
            (Some(by), Some("parallel" | "main_and_background"), _) => {
                self.say("{0} was aborted, because {1} had its result.", [link(node), link(by)]);
            }
            (Some(by), ..) => self.displaced(node, by, at),
        }
        let is_wait = |event: &Event| matches!(event, Event::Waiting { .. });
        if let Some(since) = (0..at).rev().take_while(|&earlier| self.past[earlier].events.iter().any(is_wait)).last() {
            self.say("The abort had waited for a safe point since {0}.", [self.tick(since)]);
        }
    }

    /// `node` was aborted `by` a gate above it that shut, or by an earlier branch.
    fn displaced(&mut self, node: &NodeRef, by: &NodeRef, at: usize) {
        match self.last_word(by, at) {
            Some((index, Event::Tested { expression, passed, reads, .. })) => {
                let parts = [link(node), link(by), Part::Code(expression.to_string())];
                let is_switch = self.path(by).last().is_some_and(|node| node.kind == "switch");
                match passed {
                    _ if is_switch => self.say("{0} was aborted by {1}, because {2} changed.", parts),
                    true => self.say("{0} was aborted by {1}, because {2} turned true.", parts),
                    false => self.say("{0} was aborted by {1}, because {2} turned false.", parts),
                }
                self.origins(by, reads, at, index);
            }
            Some((_, Event::Refused { reason, .. })) => {
                self.say("{0} was aborted.", [link(node)]);
                self.refused(by, reason);
            }
            _ => {
                self.say("{0} was aborted by {1}, which comes before it.", [link(node), link(by)]);
                if self.status(by, at) == NodeStatus::Failure {
                    self.failed(by, at);
                }
            }
        }
    }

    fn not_run(&mut self, node: &NodeRef, at: usize) {
        let path = self.path(node);
        let waited_for = self.past[at]
            .events
            .iter()
            .find_map(|it| if let Event::Waiting { action, .. } = it { Some(action) } else { None });
        if path.is_empty() {
            return self.say("{0} isn't wired into the tree that is running.", [link(node)]);
        }
        if let Some(disabled) = path.iter().find(|above| above.disabled) {
            return self.say("{0} is disabled.", [link(&beside(node, disabled))]);
        }
        let was_searched = |above: &&Node| {
            let above = beside(node, above);
            self.past[at]
                .events
                .iter()
                .any(|it| matches!(it, Event::Exited { node: it, status: NodeStatus::Ready } if *it == above))
        };
        if let Some(action) = waited_for.filter(|_| path.iter().any(was_searched)) {
            return self.say("{0} is next, but must wait until {1} reaches a safe point.", [link(node), link(action)]);
        }
        let Some(depth) = path.iter().rposition(|above| self.status(&beside(node, above), at) != NodeStatus::Ready)
        else {
            return self.tree_not_run(node, at);
        };
        let (above, branch) = (beside(node, path[depth]), beside(node, path[depth + 1]));
        if self.own_reason(&above, Some(node), at) {
            return;
        }
        let position = |id: &str| path[depth].children.iter().position(|child| child.id == id);
        let siblings = path[depth].children.iter().map(|child| beside(node, child));
        let Some(active) = siblings.rev().find(|sibling| self.status(sibling, at) != NodeStatus::Ready) else {
            return self.say("{0} wasn't reached: {1} didn't start a child in this tick.", [link(node), link(&above)]);
        };
        let passed_at = self.last_tried(&branch, at).filter(|&tried| Some(tried) >= self.last_tried(&above, at));
        let parts = [link(node), link(&active)];
        match (passed_at, self.status(&active, at)) {
            (Some(tried), _) => {
                let ended =
                    (tried..at).rev().find(|&at| self.status(&branch, at) != NodeStatus::Ready).unwrap_or(tried);
                if ended < at {
                    self.say(
                        "{0} had its chance at {2}, and {1} has the turn now.",
                        [link(&branch), link(&active), self.tick(ended)],
                    );
                    self.explain(node, ended);
                }
                self.deaf_guard(path[depth], path[depth + 1], &branch);
            }
            _ if position(&active.id) > position(&branch.id) => self.say("{0} wasn't chosen: {1} was.", parts),
            (None, NodeStatus::Running) => {
                self.say("{0} wasn't reached: {1} comes first, and is still running.", parts)
            }
            (None, NodeStatus::Success) => self.say("{0} wasn't needed: {1} succeeded first.", parts),
            (None, _) => {
                self.say("{0} wasn't reached: {1} ended the branch first.", parts);
                self.explain(&active, at);
            }
        }
    }

    /// The commonest surprise of all: a guard that has turned true, and that nothing looks at again.
    fn deaf_guard(&mut self, parent: &Node, guard: &Node, branch: &NodeRef) {
        let preempts = matches!(guard.text_arg("aborts"), Some("lower_priority" | "both"));
        if parent.kind == "selector" && guard.kind == "guard" && !preempts {
            self.say(
                "{0} isn't checked again while a later branch runs. Set its {1} to pre-empt.",
                [link(branch), Part::Code("aborts".into())],
            );
        }
    }

    fn tree_not_run(&mut self, node: &NodeRef, at: usize) {
        let (outer, site) = node.mount.rsplit_once('/').unwrap_or(("", &node.mount));
        let trees = &self.past[at].view.trees;
        let is_in_place = trees.iter().any(|tree| tree.tree == node.tree && tree.mount == node.mount);
        match trees.iter().find(|tree| *tree.mount == *outer).filter(|_| is_in_place && !site.is_empty()) {
            Some(outer) => {
                let site = NodeRef { tree: outer.tree.clone(), mount: outer.mount.clone(), id: site.into() };
                self.say("{0} runs inside {1}.", [link(node), link(&site)]);
                self.explain(&site, at);
            }
            None => self
                .say("{0} didn't run: {1} isn't mounted in this NPC.", [link(node), Part::Code(node.tree.to_string())]),
        }
    }
}
