//! Selectors, whose earlier branches can pre-empt the running one.

use regraft_formats::{Preemption, Role, Type};

use super::Kind;
use super::kind::or_default;
use super::sequence::outcomes_in_order;
use crate::compile::{Builder, Child};
use crate::program::ops::{InOrder, Retry, Selector, Watcher};
use crate::program::{Expr, Lifetime, NodeIndex, Op, Outcome, Packing, Top};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("selector", Role::Composite, "git-fork", compile)
            .preemption(Preemption::OnRequest)
            .help("Tries its children in order. Succeeds as soon as one succeeds, and fails when all have failed."),
        Kind::new("priority_list", Role::Composite, "list-numbers", compile)
            .preemption(Preemption::Always)
            .help(
                "A selector that always runs its first child that can run. A child's guards and tags abort it when \
                 they turn false, and it pre-empts later children as soon as it can start.",
            )
            .param(
                "retry",
                or_default(Type::Float, 1.0),
                "Seconds until a child whose action failed is tried again, if no cooldown says when.",
            ),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    let mut children = builder.children();
    builder.outcomes = outcomes_in_order(builder, &children, Outcome::Failure);
    let is_list = builder.description.traits.preemption == Preemption::Always;
    let retry = is_list.then(|| *builder.newer_param("retry", Builder::amount));
    // The last child has nothing to pre-empt.
    children.pop();
    children.retain(|child| is_list || !child.top.gates.is_empty() || child.top.site.is_some());
    if children.is_empty() {
        return Op::InOrder(InOrder { continues_on: Outcome::Failure });
    }
    builder.watches_keys();
    let watchers = children.into_iter().map(|child| watcher(builder, child, retry.clone()));
    Op::Selector(Selector { watchers: watchers.collect() })
}

fn watcher(builder: &mut Builder, child: Child, retry: Option<Expr>) -> Watcher {
    let Top { gates, site } = child.top;
    let below_gates = child.index + gates.len() as NodeIndex;
    let gates_are_on_top = !gates.is_empty() && gates.iter().copied().eq(child.index..below_gates);
    let only_tests = |&gate: &NodeIndex| matches!(builder.op_at(gate), Op::Gate(gate) if gate.only_tests());
    let can_skip_gates = gates_are_on_top && gates.iter().all(only_tests);
    let sole_test = match gates[..] {
        [gate] if let Op::Gate(gate) = builder.op_at(gate) => gate.key_test(),
        _ => None,
    };
    let watch = builder.unnamed_words(1);
    builder.add_field("watch", Some(child.index), Lifetime::Run, watch, Packing::Whole);
    if gates.is_empty() {
        builder.newer_word(watch);
    }
    let retry = retry.map(|seconds| {
        let at = builder.unnamed_words(1);
        builder.add_field("retry_at", Some(child.index), Lifetime::Run, at, Packing::Whole);
        Retry { seconds, at: builder.newer_word(at) }
    });
    Watcher {
        child: child.index,
        gates: gates.into(),
        site,
        sole_test,
        below_gates: can_skip_gates.then_some(below_gates),
        retry,
        watch,
    }
}
