//! A node, and what all kinds share: how one starts, goes on, finishes and is aborted.

use std::rc::Rc;

use regraft::Status::{self, Running};
use regraft::Value;
use serde_json::Value as Json;

use super::expression;
use super::kinds::Kind;
use super::loops::KeptItem;
use super::npc::{Npc, Stopper};
use super::selectors::Standing;
use super::slots::Slot;
use super::tree::Tree;
use crate::game::Scripted;

pub struct Node {
    pub kind: &'static Kind,
    /// The node as its file has it, with every default filled in and without its children.
    pub json: Json,
    pub tree: Rc<Tree>,
    /// For a slot or a subtree call, the root of the tree in it.
    pub children: Vec<Node>,
    pub phase: Phase,
    pub run: Run,
    /// The kind of the selector that it would speak to as a gate: one above it, with nothing in the way.
    pub selector_above: Option<&'static str>,
    /// For a selector's child, how it stood when the selector went past it.
    pub standing: Standing,
    pub slot: Slot,
    /// For a loop over a list, where it goes on in its next run.
    pub kept_item: Option<KeptItem>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Idle,
    /// Its turn has come, but it wasn't allowed to start.
    Next,
    Running,
    /// It has finished, and its parent has yet to take the result.
    Finished(Status),
}

/// What a node remembers during one run. Each kind uses the fields that it needs.
#[derive(Default)]
pub struct Run {
    /// The child or list item that it has come to.
    pub position: usize,
    /// For a sequence that keeps its progress, what that was at the end of its last tick.
    pub last_kept_position: usize,
    pub rounds_left: i64,
    /// The serial number of the firing that a stimulus runs for, or that a state machine has last seen.
    pub firing: u64,
    /// What that was when a state machine came to its state.
    pub firing_before_state: u64,
    /// Whether a stimulus has yet to write the value of that firing.
    pub owes_value: bool,
    pub deadline: f64,
    pub last_beat: f64,
    /// The children that have had their turn, where the order isn't fixed.
    pub tried: Vec<usize>,
    /// A parallel's result, once that is certain.
    pub verdict: Option<Status>,
    /// Whether it is itself letting time pass, with no child running.
    pub is_waiting: bool,
    pub is_unsafe: bool,
    pub is_between_items: bool,
    pub script: Scripted,
}

/// The circumstances in which a branch is ticked.
#[derive(Clone, Copy, Default)]
pub struct Mode {
    /// Only conditions run: the branch stops before its first side effect, and answers `Running` there.
    pub is_search: bool,
    /// An interruption is pending, so nothing starts.
    pub is_winding_down: bool,
    /// What actions are told. Under `uninterruptible` it is true while the branch isn't winding down.
    pub asked_to_yield: bool,
    /// The branch's guards have had their look in this tick, and it only goes on.
    pub has_looked: bool,
    /// The last firing that a state machine above has taken in this tick.
    pub taken_firing: u64,
}

impl Node {
    pub fn tick(&mut self, npc: &mut Npc, mode: Mode) -> Status {
        match self.phase {
            Phase::Finished(result) => {
                self.phase = Phase::Idle;
                if matches!(self.kind.name, "act" | "fact") {
                    npc.note_answer(self.kind.name == "act" && result == Status::Failure);
                }
                return result;
            }
            Phase::Idle | Phase::Next => {
                if mode.is_winding_down
                    || (mode.is_search && self.kind.has_side_effects)
                    || (self.kind.waits_for_guards() && npc.stalls(mode))
                {
                    self.phase = Phase::Next;
                    return Running;
                }
                npc.stopper = Stopper::Other;
                self.run = Run::default();
                npc.effects += u32::from(self.kind.has_side_effects);
            }
            Phase::Running => {}
        }
        let status = (self.kind.tick)(self, npc, mode);
        if status != Running {
            self.phase = Phase::Idle;
        } else if self.result().is_none() {
            self.phase = Phase::Running;
        }
        status
    }

    /// Starts another round of a loop, unless a guard above has turned false.
    pub fn go_round(&mut self, npc: &mut Npc, mode: Mode) -> Status {
        if npc.stalls(mode) {
            self.phase = Phase::Next;
            return Running;
        }
        self.tick(npc, mode)
    }

    /// This node, and all below it, in other trees too.
    pub fn descendants(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::descendants)).collect()
    }

    /// During its own tick: whether this tick starts it.
    pub fn is_starting(&self) -> bool {
        self.phase != Phase::Running
    }

    /// Keeps a result that its parent can't take yet, and gives it again at the next tick.
    pub fn keep_result(&mut self, status: Status) {
        if status != Running {
            self.phase = Phase::Finished(status);
        }
    }

    /// The result that it keeps for its parent.
    pub fn result(&self) -> Option<Status> {
        match self.phase {
            Phase::Finished(result) => Some(result),
            _ => None,
        }
    }

    /// An abort reaches every running descendant, innermost first, and nothing else.
    pub fn abort(&mut self, npc: &mut Npc, mode: Mode) {
        if std::mem::replace(&mut self.phase, Phase::Idle) == Phase::Running {
            for child in &mut self.children {
                child.abort(npc, mode);
            }
            (self.kind.abort)(self, npc, mode);
        }
    }

    pub fn only_child(&mut self) -> &mut Self {
        &mut self.children[0]
    }

    pub fn current_child(&mut self) -> &mut Self {
        &mut self.children[self.run.position]
    }

    /// An argument that is fixed in the file, such as a key's name or a choice.
    pub fn text(&self, param: &str) -> &str {
        self.optional_text(param).unwrap_or_else(|| panic!("`{}` has no text for `{param}`", self.kind.name))
    }

    pub fn optional_text(&self, param: &str) -> Option<&str> {
        self.json["args"][param].as_str()
    }

    pub fn flag(&self, param: &str) -> bool {
        self.json["args"][param] == true
    }

    /// What an argument comes to now: an expression, a `{"key": …}` or a literal.
    pub fn value(&self, param: &str) -> Value {
        expression::evaluate(&self.json["args"][param], &self.tree)
    }

    pub fn number(&self, param: &str) -> f64 {
        expression::as_number(&self.value(param))
    }

    pub fn is_true(&self, param: &str) -> bool {
        self.value(param) == Value::Bool(true)
    }

    /// What one of the arguments that its parent asks of each child comes to now.
    pub fn branch_value(&self, param: &str) -> Option<Value> {
        self.json["branch"].get(param).map(|argument| expression::evaluate(argument, &self.tree))
    }

    /// The one number that outlasts its runs, such as the end of a cooldown. It starts at 0.
    pub fn memory(&self) -> f64 {
        self.tree.memory.borrow().get(&self.place_and_id()).copied().unwrap_or(0.0)
    }

    pub fn remember(&self, number: f64) {
        self.tree.memory.borrow_mut().insert(self.place_and_id(), number);
    }

    pub fn kept_position(&self) -> usize {
        self.tree.progress.borrow().get(self.json["id"].as_str().unwrap_or_default()).copied().unwrap_or(0)
    }

    pub fn keep_position(&self, position: usize) {
        self.tree.progress.borrow_mut().insert(self.id().to_owned(), position);
    }

    fn place_and_id(&self) -> (String, String) {
        (self.tree.place.clone(), self.id().to_owned())
    }

    pub fn id(&self) -> &str {
        self.json["id"].as_str().unwrap()
    }
}
