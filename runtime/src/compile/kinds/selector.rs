//! Selectors, whose earlier branches can pre-empt the running one.

use regraft_formats::{Preemption, Role};

use super::Kind;
use super::sequence::outcomes_in_order;
use crate::compile::{Builder, Child};
use crate::program::ops::{InOrder, Selector, Watcher};
use crate::program::{Lifetime, NodeIndex, Op, Outcome, Packing};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("selector", Role::Composite, "git-fork", compile)
            .preemption(Preemption::OnRequest)
            .help("Tries its children in order. Succeeds as soon as one succeeds, and fails when all have failed."),
        Kind::new("priority_list", Role::Composite, "list-numbers", compile).preemption(Preemption::Always).help(
            "A selector that always runs its first relevant child. A child's guards and tags abort it when they turn \
                 false, and pre-empt later children when they turn true.",
        ),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    let mut children = builder.children();
    builder.outcomes = outcomes_in_order(builder, &children, Outcome::Failure);
    // The last child has nothing to pre-empt.
    children.pop();
    children.retain(|child| !child.gates.is_empty());
    if children.is_empty() {
        return Op::InOrder(InOrder { continues_on: Outcome::Failure });
    }
    builder.watches_keys();
    Op::Selector(Selector { watchers: children.into_iter().map(|child| watcher(builder, child)).collect() })
}

fn watcher(builder: &mut Builder, child: Child) -> Watcher {
    let below_gates = child.index + child.gates.len() as NodeIndex;
    let gates_are_on_top = child.gates.iter().copied().eq(child.index..below_gates);
    let only_tests = |&gate: &NodeIndex| matches!(builder.op_at(gate), Op::Gate(gate) if gate.only_tests());
    let can_skip_gates = gates_are_on_top && child.gates.iter().all(only_tests);
    let sole_test = match child.gates[..] {
        [gate] if let Op::Gate(gate) = builder.op_at(gate) => gate.key_test(),
        _ => None,
    };
    let watch = builder.unnamed_words(1);
    builder.add_field("watch", Some(child.index), Lifetime::Passed, watch, Packing::Whole);
    Watcher {
        child: child.index,
        gates: child.gates.into(),
        sole_test,
        below_gates: can_skip_gates.then_some(below_gates),
        watch,
    }
}
