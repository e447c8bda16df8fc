//! Composites that choose the order of their children: by dice, by weight or by score.

use regraft_formats::{ParamType, Role, Type};

use super::kind::or_default;
use super::{Behavior, Kind, Op};
use crate::Value;
use crate::compile::{Builder, Rank};
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes, Word};
use crate::value::ValueType;

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("random_sequence", Role::Composite, "shuffle-angular", |builder| compile(builder, None, true))
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::Picked)
            .help("A sequence that runs its children in a new random order each time."),
        Kind::new("random_selector", Role::Composite, "shuffle", |builder| compile(builder, None, false))
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::Picked)
            .help("A selector that tries its children in a new random order each time."),
        Kind::new("weighted_selector", Role::Composite, "scales", |builder| compile(builder, Some("weight"), false))
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::Picked)
            .help("Picks a child at random, in proportion to its weight. If that fails, picks among the rest.")
            .branch_param(
                "weight",
                or_default(ParamType::Expression, 1),
                "How likely this child is. At 0 it is never picked.",
            ),
        Kind::new("utility_selector", Role::Composite, "chart-bar", |builder| compile(builder, Some("score"), false))
            .traits(|traits| traits.child_order = regraft_formats::ChildOrder::Picked)
            .help("Runs the child with the highest score, the earliest on a tie. If that fails, scores the rest again.")
            .branch_param(
                "score",
                or_default(ParamType::Expression, 1),
                "How good this child is now. At 0 it is never picked.",
            ),
    ]
}

fn compile(builder: &mut Builder, param: Option<&str>, goes_on: bool) -> Op {
    let children = builder.children(Rank::None);
    let can_stop = children.iter().any(|child| child.outcomes.allows(!goes_on));
    let can_go_on = param.is_some() || children.iter().all(|child| child.outcomes.allows(goes_on));
    builder.outcomes = if goes_on {
        Outcomes { success: can_go_on, failure: can_stop }
    } else {
        Outcomes { success: can_stop, failure: can_go_on }
    };
    let float = ValueType::plain(Type::Float);
    let mut rate = |child| param.and_then(|param| builder.branch_expression(child, param, Some(&float)));
    let children: Box<[_]> =
        children.iter().map(|it| (it.index, rate(it).unwrap_or(Expr::Const(Value::Float(1.0))))).collect();
    let tried = builder.words(children.len().div_ceil(64));
    Ordered { children, tried, goes_on, takes_best: param == Some("score") }.into()
}

pub(crate) struct Ordered {
    /// Each child, with its weight or score.
    children: Box<[(NodeIndex, Expr)]>,
    /// A bit for each child that has had its turn.
    tried: Word,
    goes_on: bool,
    takes_best: bool,
}

impl Behavior for Ordered {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let goes_on = Flow::from(self.goes_on);
        let mut flow = goes_on;
        if at.is_idle() {
            (0..self.children.len().div_ceil(64) as Word).for_each(|word| view.set_word(self.tried + word, 0));
        } else {
            flow = run.tick(view, view.current_child(node, at), at);
        }
        while flow == goes_on {
            let Some(child) = self.pick(run, view) else { break };
            // Each pick looks at every child, so a very wide node spreads its picks over several ticks.
            flow = if run.spend(self.children.len() as u32) {
                run.tick(view, child, Cursor::IDLE)
            } else {
                Flow::Running(Cursor::parked(child))
            };
        }
        flow
    }
}

impl Ordered {
    fn pick<H: Host>(&self, run: &mut Run<H>, view: &View) -> Option<NodeIndex> {
        let bit = |position: usize| (self.tried + (position / 64) as Word, 1 << (position % 64));
        let (mut chosen, mut best, mut total) = (None, 0.0, 0.0);
        for (position, (_, rating)) in self.children.iter().enumerate() {
            let (word, mask) = bit(position);
            let rating = if view.word(word) & mask == 0 { run.eval(view, rating).number() } else { 0.0 };
            if rating <= 0.0 {
                continue;
            }
            // Replacing the choice with each child's share of the total so far picks in proportion, in one pass.
            total = f64::min(total + rating, f64::MAX);
            if if self.takes_best { rating > best } else { run.mind.random.fraction() * total < rating } {
                (chosen, best) = (Some(position), rating);
            }
        }
        let (word, mask) = bit(chosen?);
        view.set_word(word, view.word(word) | mask);
        Some(self.children[chosen?].0)
    }
}
