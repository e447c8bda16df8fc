//! A short way to write a built-in kind's description.

use regraft_formats::{
    Category, ChildCount, ChildOrder, Direction, GateTest, Json, Mounting, NodeDescription, Param, ParamType,
    Preemption, Role, Type,
};

use crate::compile::Builder;
use crate::program::Op;

pub(in crate::compile) struct Kind {
    pub name: &'static str,
    pub description: NodeDescription,
    pub compile: fn(&mut Builder) -> Op,
}

impl Kind {
    /// `icon` is a Phosphor icon's name.
    pub fn new(name: &'static str, role: Role, icon: &str, compile: fn(&mut Builder) -> Op) -> Self {
        Self { name, description: NodeDescription { icon: icon.to_owned(), ..NodeDescription::new(role) }, compile }
    }

    /// What the editor calls it, where its name with spaces for `_` won't do.
    pub fn title(mut self, title: &str) -> Self {
        title.clone_into(&mut self.description.title);
        self
    }

    /// What a node shows after its title. `{name}` stands for an argument.
    pub fn label(mut self, label: &str) -> Self {
        label.clone_into(&mut self.description.label);
        self
    }

    pub fn help(mut self, help: &str) -> Self {
        help.clone_into(&mut self.description.help);
        self
    }

    /// Its group in the palette, where its role's won't do.
    pub fn category(mut self, category: Category) -> Self {
        self.description.category = Some(category);
        self
    }

    pub fn child_order(mut self, order: ChildOrder) -> Self {
        self.description.traits.child_order = order;
        self
    }

    pub fn reactive(mut self) -> Self {
        self.description.traits.is_reactive = true;
        self
    }

    pub fn preemption(mut self, preemption: Preemption) -> Self {
        self.description.traits.preemption = preemption;
        self
    }

    pub fn gate(mut self, test: GateTest) -> Self {
        self.description.traits.gate = Some(test);
        self
    }

    pub fn mounts(mut self, mounting: Mounting) -> Self {
        self.description.traits.mounts = Some(mounting);
        self
    }

    /// Says that it aborts its child when its time is up, so that "Why?" can give that as the cause.
    pub fn aborts_child_on_deadline(mut self) -> Self {
        self.description.traits.has_deadline = true;
        self
    }

    /// Adds the parameter `poll`, which [`Builder::poll`] reads.
    pub fn polls(mut self) -> Self {
        self.description.traits.polls = true;
        self.param(
            "poll",
            or_default(Type::Float, 0.2),
            "Seconds between looks, if it calls one of the game's functions.",
        )
    }

    pub fn transition(mut self) -> Self {
        self.description.traits.is_transition = true;
        self
    }

    /// Says that a node has `values`, which go into its event or come out of it.
    pub fn event_values(mut self, direction: Direction) -> Self {
        self.description.traits.event_values = Some(direction);
        self
    }

    pub fn children(mut self, min: usize, max: usize) -> Self {
        self.description.children = Some(ChildCount { min, max: Some(max) });
        self
    }

    pub fn param(mut self, name: &str, param: Param, help: &str) -> Self {
        self.description.params.insert(name.to_owned(), Param { help: help.to_owned(), ..param });
        self
    }

    /// A parameter that each of its children has a value for.
    pub fn branch_param(mut self, name: &str, param: Param, help: &str) -> Self {
        self.description.branch_params.insert(name.to_owned(), Param { help: help.to_owned(), ..param });
        self
    }

    /// Adds a parameter that only trees from other tools need.
    pub fn import_param(mut self, name: &'static str, param: Param, help: &str) -> Self {
        self.description.traits.import_param = Some(name);
        self.param(name, param, help)
    }
}

pub(super) fn required(ty: impl Into<ParamType>) -> Param {
    Param::new(ty)
}

pub(super) fn optional(ty: impl Into<ParamType>) -> Param {
    Param { optional: true, ..Param::new(ty) }
}

pub(super) fn or_default(ty: impl Into<ParamType>, default: impl Into<Json>) -> Param {
    Param { default: Some(default.into()), ..Param::new(ty) }
}

/// The first choice is the default.
pub(super) fn one_of(choices: &[&str]) -> Param {
    let default = choices.first().copied().unwrap_or_default();
    Param {
        choices: choices.iter().map(|&choice| choice.to_owned()).collect(),
        ..or_default(ParamType::Choice, default)
    }
}
