//! Gates: nodes that let a branch run only while it is relevant. Guards, impulses, stimuli and tags are all gates.

use regraft_formats::{self as formats, Category, Direction, ParamType, Preemption, Role, Type, did_you_mean};

use super::Kind;
use super::kind::{one_of, or_default, required};
use crate::compile::Builder;
use crate::program::ops::{Gate, GateTest, Stimulus, TagTest};
use crate::program::{Lasting, Op, Outcome, Outcomes};

const ABORTS: &str = "`self`: turning false aborts this branch. `lower_priority`: turning true pre-empts a later \
                      branch of the selector above. At the top of a priority list's child it is always `both`.";

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("guard", Role::Decorator, "shield-check", guard)
            .preemption(Preemption::PassesThrough)
            .gate(formats::GateTest::Condition)
            .category(Category::Condition)
            .label("{when}")
            .help("Runs its child only if the condition is true, and can go on watching it.")
            .param("when", required(ParamType::Condition), "What must be true.")
            .param("aborts", one_of(&["none", "self", "lower_priority", "both"]), ABORTS)
            .polls(),
        Kind::new("impulse", Role::Condition, "arrow-bend-up-right", impulse)
            .gate(formats::GateTest::Condition)
            .label("{when} → {target}")
            .help(
                "A guard that borrows its branch from elsewhere in the tree, to give that behaviour a higher \
                 priority under one condition. The two places share cooldowns and use limits.",
            )
            .param("when", required(ParamType::Condition), "What must be true.")
            .param("target", required(ParamType::Node), "The behaviour to jump to.")
            .param("aborts", one_of(&["lower_priority", "none", "self", "both"]), ABORTS)
            .polls(),
        Kind::new("stimulus", Role::Decorator, "bell-ringing", stimulus)
            .preemption(Preemption::PassesThrough)
            .gate(formats::GateTest::Event)
            .event_values(Direction::Out)
            .category(Category::Condition)
            .label("{event} within {seconds} s")
            .help(
                "Off until its event fires, and then on for a short time: it pre-empts later branches of \
                 the selector above, and runs its child once for each firing. Its `values` name the keys that take the \
                 event's.",
            )
            .param("event", required(ParamType::Event), "The event that switches it on.")
            .param("seconds", or_default(Type::Float, 1.0), "How long it stays on, waiting for its turn.")
            .param(
                "restart",
                or_default(ParamType::Flag, false),
                "A firing that comes while its child runs starts the child again, instead of waiting.",
            ),
    ]
}

/// What a gate's file asks it to interrupt. A priority list above it asks for more.
#[derive(Clone, Copy, Default)]
struct Aborts {
    own_branch: bool,
    later_branches: bool,
}

fn guard(builder: &mut Builder) -> Op {
    let gate = condition_gate(builder);
    builder.outcomes = builder.child().or(Outcome::Failure);
    if let Op::Gate(gate) = &gate {
        builder.warn_if_branch_clears(gate);
    }
    gate
}

fn impulse(builder: &mut Builder) -> Op {
    let gate = condition_gate(builder);
    let target = builder.node_id("target");
    let outcomes = target.map_or(Outcomes::ANY, |target| builder.borrowed_child("target", target));
    builder.outcomes = outcomes.or(Outcome::Failure);
    gate
}

fn condition_gate(builder: &mut Builder) -> Op {
    let poll = builder.poll();
    let condition = builder.watched_condition("when", &poll);
    builder.set_detail(condition.text.clone());
    let choice = builder.choice("aborts");
    let aborts = Aborts {
        own_branch: matches!(choice, "self" | "both"),
        later_branches: matches!(choice, "lower_priority" | "both"),
    };
    let has_no_selector = match builder.preemption_above {
        Preemption::PassesThrough => builder.compiler.doc.is_main(),
        above => above == Preemption::Blocks,
    };
    if aborts.later_branches && has_no_selector {
        let fix = "put it directly under a Selector or a Priority list, or abort only `self`";
        builder.warn(builder.doc, &["args", "aborts"], "there is no lower priority here for it to pre-empt", fix);
    }
    gate(builder, GateTest::Condition(condition), aborts)
}

fn stimulus(builder: &mut Builder) -> Op {
    let listener = builder.listener("event").unwrap_or_default();
    let answering = builder.word("answering");
    let seconds = *builder.amount("seconds");
    builder.forbid_dice(&["args", "seconds"], &seconds);
    let stimulus = Stimulus {
        has_written: (!listener.outputs.is_empty()).then(|| builder.word("has_written")),
        listener,
        reads: seconds.keys().into(),
        seconds,
        answered: builder.lasting_word(Lasting::Answered),
        answering: builder.newer_word(answering),
        restarts: builder.newer_param("restart", Builder::flag),
    };
    if stimulus.restarts {
        builder.watches_keys();
    }
    let aborts = Aborts { own_branch: false, later_branches: true };
    let writes_values = stimulus.has_written.is_some();
    let gate = gate(builder, GateTest::Stimulus(Box::new(stimulus)), aborts);
    builder.outcomes = builder.child().or(Outcome::Failure);
    if writes_values {
        // The gates below may read those values, so a selector can't test them without it.
        builder.top.gates.retain(|&gate| gate == builder.index);
        builder.top.site = None;
    }
    gate
}

/// The gate that the compiler puts above a node that has tags.
pub(in crate::compile) fn tag_gate(builder: &mut Builder) -> Op {
    let tags = &builder.doc.tags;
    builder.set_detail(format!("+{} -{}", tags.require.join(" "), tags.forbid.join(" ")).into());
    let required = tag_bits(builder, "require", &tags.require);
    let forbidden = tag_bits(builder, "forbid", &tags.forbid);
    if let Some(tag) = builder.declarations().layout.tag_names(required & forbidden).next() {
        let message = format!("this never runs: it both requires and forbids `{tag}`");
        builder.warn(builder.doc, &["tags"], message, "take the tag out of one list");
    }
    gate(builder, GateTest::Tags(Box::new(TagTest { required, forbidden })), Aborts::default())
}

fn tag_bits(builder: &mut Builder, field: &str, names: &[String]) -> u64 {
    builder.add_to_shape(names.join(" "));
    let layout = &builder.declarations().layout;
    let mut bits = 0;
    for name in names {
        let Some(bit) = layout.tag_bit(name) else {
            let fix = did_you_mean(name, layout.declared_tags(), "add it to `tags` in regraft.json");
            builder.error(&["tags", field], format!("there is no tag `{name}`"), fix);
            return 0;
        };
        bits |= bit;
    }
    bits
}

fn gate(builder: &mut Builder, opens_on: GateTest, aborts: Aborts) -> Op {
    let is_in_priority_list = builder.preemption_above == Preemption::Always;
    let is_in_selector = builder.preemption_above == Preemption::OnRequest;
    let is_at_top_of_file = builder.preemption_above == Preemption::PassesThrough;
    if is_in_priority_list || is_at_top_of_file || (is_in_selector && aborts.later_branches) {
        builder.top.gates.push(builder.index);
    }
    // A stimulus shuts as soon as it has been answered, which mustn't abort the answer.
    let is_stimulus = matches!(opens_on, GateTest::Stimulus(_));
    let aborts_self = aborts.own_branch || (is_in_priority_list && !is_stimulus);
    let aborts_self_in_list = is_at_top_of_file && !is_stimulus;
    if aborts_self || aborts_self_in_list {
        builder.watches_keys();
    }
    Op::Gate(Gate { opens_on, aborts_self, aborts_self_in_list, preempts: aborts.later_branches })
}
