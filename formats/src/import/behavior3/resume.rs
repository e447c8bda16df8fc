//! Nodes that go on where they were after an interruption.
//!
//! When a child of a `Sequence` or a `Priority` starts running in place of a later one, behavior3js closes all that is
//! below the later one, but leaves that node itself open. So it resumes. Interrupted in any other way, it starts over.

use crate::import::Draft;
use crate::import::draft::text;
use crate::import::idioms::{Afterwards, takes_time};
use crate::{Json, Node};

/// Follows the children of one node as they are read.
pub(super) struct Resumption {
    is_reactive: bool,
    is_in_loop: bool,
    /// Whether each child so far can answer Running.
    takes_time: Vec<bool>,
    /// The places of the children that resume, each with the key that holds its progress.
    resuming: Vec<(usize, String)>,
    /// The key that holds the place of the child that was running last.
    running: String,
}

impl Resumption {
    /// `name` is the parent's kind.
    pub fn under(name: &str, is_in_loop: bool) -> Self {
        let is_reactive = matches!(name, "Sequence" | "Priority");
        Self { is_reactive, is_in_loop, takes_time: Vec::new(), resuming: Vec::new(), running: String::new() }
    }

    fn can_displace_next(&self) -> bool {
        self.is_reactive && self.takes_time.contains(&true)
    }

    /// A key for the next child's progress, if it may have to resume.
    pub fn key_for(&self, child: &Json, draft: &mut Draft) -> Option<String> {
        let has_progress = text(child, "name").starts_with("Mem") || text(child, "name").starts_with("Repeat");
        (has_progress && self.can_displace_next()).then(|| draft.private_key("progress"))
    }

    /// Notes the next child, which was read from `json`, and marks it if it won't resume as it did.
    pub fn add(&mut self, mut child: Node, json: &Json, progress: Option<String>, draft: &Draft) -> Node {
        if !self.is_reactive {
            return child;
        }
        let place = self.takes_time.len();
        let can_run = takes_time(&child, draft);
        if text(json, "name") == "Wait" && self.can_displace_next() {
            child = child
                .warned("after an earlier child has run instead, this starts over; in behavior3js its time runs on");
        }
        let has_state =
            |node: &Node| matches!(node.kind.as_str(), "sequence" | "selector" | "wait" | "repeat" | "retry");
        if self.is_in_loop && place > 0 && can_run && child.descendants().any(has_state) {
            child = child.warned(
                "if the loop above comes back to this in the tick that interrupted it, it starts over; in behavior3js \
                 it goes on",
            );
        }
        let is_used = |key: &String| child.descendants().any(|node| node.text_arg("key") == Some(key));
        self.resuming.extend(progress.filter(is_used).map(|key| (place, key)));
        self.takes_time.push(can_run);
        child
    }

    /// Has each child that matters note its place in every tick that it ends as running.
    pub fn marking_the_running(&mut self, children: Vec<Node>, draft: &mut Draft) -> Vec<Node> {
        let Some(&(last, _)) = self.resuming.last() else { return children };
        self.running = draft.private_key("running");
        let mark = |(place, child): (usize, Node)| {
            if place > last || !self.takes_time[place] {
                return child;
            }
            let note = draft.set(&self.running, &place.to_string());
            draft.node("main_and_background", [child, note])
        };
        children.into_iter().enumerate().map(mark).collect()
    }

    /// A child that was still the running one when `parent` ended was closed, so its progress is dropped.
    pub fn finish(self, parent: Node, draft: &mut Draft) -> Node {
        let drop_progress =
            |(place, key): &(usize, String)| draft.set(key, &format!("{} == {place} ? 0 : {key}", self.running));
        let mut steps: Vec<Node> = self.resuming.iter().map(drop_progress).collect();
        steps.push(parent);
        draft.in_turn(steps)
    }
}

/// A `sequence` or a `selector`. With a `progress` key, it passes over as many children as that says are done.
pub(super) fn resuming_in_order(draft: &mut Draft, kind: &str, children: Vec<Node>, progress: Option<&str>) -> Node {
    let last_to_run = children.iter().rposition(|child| takes_time(child, draft));
    let (Some(progress), Some(last_to_run @ 1..)) = (progress, last_to_run) else { return draft.node(kind, children) };
    let goes_on_after = kind == "sequence";
    let mut steps = Vec::new();
    for (place, mut child) in children.into_iter().enumerate() {
        if place < last_to_run {
            let note = format!("{progress} := {}", place + 1);
            let (success, failure) = if goes_on_after { (note.as_str(), "") } else { ("", note.as_str()) };
            child = draft.followed_by(child, &Afterwards { success, failure, either: "" });
            child = draft.unless(&format!("{progress} > {place}"), goes_on_after, child);
        }
        steps.push(child);
    }
    let node = draft.node(kind, steps);
    starting_over_afterwards(draft, progress, node)
}

/// Clears `progress` when `node` finishes.
pub(super) fn starting_over_afterwards(draft: &mut Draft, progress: &str, node: Node) -> Node {
    draft.followed_by(node, &Afterwards { either: &format!("{progress} := 0"), ..Afterwards::default() })
}
