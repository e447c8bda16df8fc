//! The words that go into a tree's shape hash.
//!
//! Saved agents hold that hash, so these words are part of the snapshot format. They are spelled out here, so that
//! renaming a Rust type can't change them.

use std::fmt::{self, Display};
use std::sync::Arc;

use regraft_formats::{Direction, Role};

use crate::program::KeySource;

pub(super) fn key_source(source: KeySource) -> &'static str {
    match source {
        KeySource::World => "World",
        KeySource::Group => "Group",
        KeySource::Actor => "Actor",
        KeySource::Required => "Required",
        KeySource::Output => "Output",
        KeySource::Local => "Local",
    }
}

pub(super) fn direction(direction: Direction) -> &'static str {
    match direction {
        Direction::Out => "Out",
        Direction::InOut => "InOut",
        _ => "In",
    }
}

pub(super) fn role(role: Role) -> &'static str {
    match role {
        Role::Condition => "Condition",
        Role::Decorator => "Decorator",
        Role::Composite => "Composite",
        Role::Service => "Service",
        _ => "Action",
    }
}

/// An enum's values, as `["calm", "alert"]`.
pub(super) fn variants(variants: &[Arc<str>]) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_str("[")?;
        for (position, variant) in variants.iter().enumerate() {
            f.write_str(if position == 0 { "\"" } else { ", \"" })?;
            for character in variant.chars() {
                match character {
                    '\'' => f.write_str("'")?,
                    _ => write!(f, "{}", character.escape_debug())?,
                }
            }
            f.write_str("\"")?;
        }
        f.write_str("]")
    })
}
