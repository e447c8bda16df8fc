//! A short way to write a built-in kind's description.

use regraft_formats::{Category, ChildCount, Json, NodeDescription, Param, ParamType, Role};

use super::Op;
use crate::compile::Builder;

pub(crate) struct Kind {
    pub name: &'static str,
    pub description: NodeDescription,
    pub compile: fn(&mut Builder) -> Op,
}

impl Kind {
    /// `icon` is a Phosphor icon's name.
    pub fn new(name: &'static str, role: Role, icon: &str, compile: fn(&mut Builder) -> Op) -> Self {
        Self { name, description: NodeDescription { icon: icon.to_owned(), ..NodeDescription::new(role) }, compile }
    }

    pub fn title(mut self, title: &str) -> Self {
        title.clone_into(&mut self.description.title);
        self
    }

    pub fn label(mut self, label: &str) -> Self {
        label.clone_into(&mut self.description.label);
        self
    }

    pub fn help(mut self, help: &str) -> Self {
        help.clone_into(&mut self.description.help);
        self
    }

    pub fn category(mut self, category: Category) -> Self {
        self.description.category = Some(category);
        self
    }

    pub fn traits(mut self, change: impl FnOnce(&mut regraft_formats::Traits)) -> Self {
        change(&mut self.description.traits);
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

    pub fn branch_param(mut self, name: &str, param: Param, help: &str) -> Self {
        self.description.branch_params.insert(name.to_owned(), Param { help: help.to_owned(), ..param });
        self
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
