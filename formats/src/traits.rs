//! How a kind of node runs, as far as tools need to know. The compiler follows the same traits, so they are true.

use crate::{Arg, Direction, Node, NodeDescription, ParamType, Preemption};

/// What tools ask of a kind, instead of knowing it by name. A game's kinds have the defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// Which of its children runs when.
    pub child_order: ChildOrder,
    /// Whether it goes back to its first child on every tick, while a later one is running.
    pub is_reactive: bool,
    /// What it does with a gate below it that wants to pre-empt.
    pub preemption: Preemption,
    /// Set if it is a gate: a node that lets its branch run only while that is relevant.
    pub gate: Option<GateTest>,
    /// Set if it runs another tree: the one that its [`ParamType::Tree`] parameter names.
    pub mounts: Option<Mounting>,
    /// Whether it aborts its child when a time runs out.
    pub has_deadline: bool,
    /// Whether it leads from the state in its parameter `from` to that in `to`.
    pub is_transition: bool,
    /// Whether its parameter `poll` says how often it looks at an expression that calls the game.
    pub polls: bool,
    /// Set if it has `values` for its [`ParamType::Event`] parameter: `In` if it sends them, `Out` if it writes them.
    pub event_values: Option<Direction>,
    /// A parameter that is there so that trees from other tools run as they did. The editor tucks it away.
    pub import_param: Option<&'static str>,
}

/// Which of a node's children runs when.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChildOrder {
    /// One at a time, first to last, as in a sequence.
    #[default]
    InTurn,
    /// All at once, as in a parallel.
    Together,
    /// One at a time, in an order that dice or scores decide.
    Picked,
    /// The one whose case equals a value, as in a switch.
    ByValue,
    /// The first as a test, and then the one for its answer, as in an if / else.
    ByFirstChild,
    /// One at a time, as the children that are transitions lead from one to another.
    ByTransition,
}

/// What opens a gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GateTest {
    /// Its [`ParamType::Condition`] parameter. Its `aborts` argument says whether it pre-empts.
    Condition,
    /// A firing of its [`ParamType::Event`] parameter. It always pre-empts.
    Event,
}

/// How a node runs another tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mounting {
    /// It calls one fixed tree.
    Call,
    /// It starts with a default tree, which swaps replace. Its [`ParamType::Text`] parameter is the slot's name.
    Slot,
}

/// What tools ask of one node, given its kind's description.
#[doc(hidden)]
impl NodeDescription {
    /// The name of its first parameter of this type.
    pub fn param_of_type(&self, ty: &ParamType) -> Option<&str> {
        self.params.iter().find(|(_, param)| param.ty == *ty).map(|(name, _)| name.as_str())
    }

    /// The text that `node` gives for its first parameter of this type, such as the tree or the event that it names.
    pub fn text_of_type<'a>(&self, node: &'a Node, ty: &ParamType) -> Option<&'a str> {
        node.text_arg(self.param_of_type(ty)?)
    }

    /// The tree that `node` runs, or that it starts with if it is a slot.
    pub fn mounted_tree<'a>(&self, node: &'a Node) -> Option<&'a str> {
        self.traits.mounts?;
        self.text_of_type(node, &ParamType::Tree)
    }

    /// The name of `node`, if it is a slot.
    pub fn slot_name<'a>(&self, node: &'a Node) -> Option<&'a str> {
        if self.traits.mounts != Some(Mounting::Slot) {
            return None;
        }
        self.text_of_type(node, &ParamType::Text)
    }

    /// The id of the node whose branch `node` borrows, as an impulse does.
    pub fn jump_target<'a>(&self, node: &'a Node) -> Option<&'a str> {
        self.traits.gate?;
        self.text_of_type(node, &ParamType::Node)
    }

    /// If `node` is a transition, the ids that it leads from and to. None stands for any state, and for the end.
    pub fn route<'a>(&self, node: &'a Node) -> Option<[Option<&'a str>; 2]> {
        let end = |param| node.text_arg(param).filter(|id| !id.is_empty());
        self.traits.is_transition.then(|| [end("from"), end("to")])
    }

    /// Whether `node` is a gate that starts its branch again when its event fires.
    pub fn restarts(&self, node: &Node) -> bool {
        let flag = self.param_of_type(&ParamType::Flag).and_then(|name| node.args.get(name));
        self.traits.gate == Some(GateTest::Event) && flag == Some(&Arg::Literal(true.into()))
    }

    /// Whether `node` is a gate that is set to pre-empt. Under [`Preemption::Always`], every gate does anyway.
    pub fn asks_to_preempt(&self, node: &Node) -> bool {
        match self.traits.gate {
            None => false,
            Some(GateTest::Event) => true,
            Some(GateTest::Condition) => {
                let default = self.params.get("aborts").and_then(|param| param.default.as_ref()?.as_str());
                matches!(node.text_arg("aborts").or(default), Some("lower_priority" | "both"))
            }
        }
    }
}
