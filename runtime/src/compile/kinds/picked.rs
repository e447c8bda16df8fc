//! Composites that choose the order of their children: by dice, by weight or by score.

use regraft_formats::{ChildOrder, ParamType, Role, Type};

use super::Kind;
use super::kind::or_default;
use crate::base::{Value, ValueType};
use crate::compile::Builder;
use crate::compile::wakes::add_wakes;
use crate::program::ops::{Picked, Reconsidering};
use crate::program::{Expr, Lifetime, Op, Outcome, Outcomes, Packing, opposite};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("random_sequence", Role::Composite, "shuffle-angular", |builder| {
            Op::Picked(compile(builder, None, Outcome::Success))
        })
        .child_order(ChildOrder::Picked)
        .help("A sequence that runs its children in a new random order each time."),
        Kind::new("random_selector", Role::Composite, "shuffle", |builder| {
            Op::Picked(compile(builder, None, Outcome::Failure))
        })
        .child_order(ChildOrder::Picked)
        .help("A selector that tries its children in a new random order each time."),
        Kind::new("weighted_selector", Role::Composite, "scales", |builder| {
            Op::Picked(compile(builder, Some("weight"), Outcome::Failure))
        })
        .child_order(ChildOrder::Picked)
        .help("Picks a child at random, in proportion to its weight. If that fails, picks among the rest.")
        .branch_param(
            "weight",
            or_default(ParamType::Expression, 1),
            "How likely this child is. At 0 it is never picked.",
        ),
        Kind::new("utility_selector", Role::Composite, "chart-bar", utility_selector)
            .child_order(ChildOrder::Picked)
            .help("Runs the child with the highest score, the earliest on a tie. If that fails, scores the rest again.")
            .param(
                "recheck",
                or_default(ParamType::Flag, false),
                "Scores again while a child runs, and changes to a better one that can start.",
            )
            .param("margin", or_default(Type::Float, 0.1), "By how much another child must outscore the running one.")
            .polls()
            .branch_param(
                "score",
                or_default(ParamType::Expression, 1),
                "How good this child is now. At 0 it is never picked.",
            ),
    ]
}

fn utility_selector(builder: &mut Builder) -> Op {
    let mut picked = compile(builder, Some("score"), Outcome::Failure);
    let margin = builder.newer_param("margin", Builder::amount);
    let poll = builder.poll();
    if !builder.newer_param("recheck", Builder::flag) {
        return Op::Picked(picked);
    }
    builder.watches_keys();
    builder.forbid_dice(&["args", "margin"], &margin);
    for (_, score) in &mut picked.children {
        builder.forbid_dice(&["args", "recheck"], score);
        add_wakes(score, &poll);
    }
    Op::Reconsidering(Reconsidering { picked: Box::new(picked), margin })
}

/// `rated_by` is the branch parameter that rates each child. Without one, all are equally likely.
fn compile(builder: &mut Builder, rated_by: Option<&str>, continues_on: Outcome) -> Picked {
    let children = builder.children();
    let stops_on = opposite(continues_on);
    builder.outcomes = Outcomes::NEVER;
    if children.iter().any(|child| child.outcomes.allows(stops_on)) {
        builder.outcomes = builder.outcomes.or(stops_on);
    }
    // A child that is rated 0 is skipped, so a node with ratings can always run out of children.
    if rated_by.is_some() || children.iter().all(|child| child.outcomes.allows(continues_on)) {
        builder.outcomes = builder.outcomes.or(continues_on);
    }
    let float = ValueType::plain(Type::Float);
    let mut rated = Vec::with_capacity(children.len());
    for child in &children {
        let rating = rated_by.and_then(|param| builder.branch_expression(child, param, Some(&float)));
        rated.push((child.index, rating.unwrap_or(Expr::Const(Value::Float(1.0)))));
    }
    let tried = builder.unnamed_words(children.len().div_ceil(64));
    for (position, child) in (0..).zip(&children) {
        builder.add_field(
            "tried",
            Some(child.index),
            Lifetime::Run,
            tried + position / 64,
            Packing::Bit(position % 64),
        );
    }
    Picked { children: rated.into(), tried, continues_on, takes_best: rated_by == Some("score") }
}
