//! Gates: nodes that let a branch run only while it is relevant. Guards, impulses, stimuli and tags are all gates.

use std::sync::Arc;

use regraft_formats::{Category, ParamType, Role, Type, did_you_mean};

use super::kind::{one_of, or_default, required};
use super::{After, Behavior, Kind, Op};
use crate::compile::{Builder, Condition, Rank};
use crate::engine::{Cursor, EVENTS, Flow, Host, RECHECK, Run, Seen, TAGS, View, WindDown, after};
use crate::expr::{Expr, KeyTest};
use crate::key::hash;
use crate::tree::{NodeIndex, Outcomes, Word};
use crate::{Event, Listen, Refusal};

const ABORTS: &str = "`self`: turning false aborts this branch. `lower_priority`: turning true pre-empts a later \
                      branch of the selector above. In a priority list it is always `both`.";

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("guard", Role::Decorator, "shield-check", |builder| guard(builder, Builder::ranked_child))
            .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough)
            .traits(|traits| traits.gate = Some(regraft_formats::GateTest::Condition))
            .category(Category::Condition)
            .label("{when}")
            .help("Runs its child only if the condition is true, and can go on watching it.")
            .param("when", required(ParamType::Condition), "What must be true.")
            .param("aborts", one_of(&["none", "self", "lower_priority", "both"]), ABORTS),
        Kind::new("impulse", Role::Condition, "arrow-bend-up-right", |builder| guard(builder, jump))
            .traits(|traits| traits.gate = Some(regraft_formats::GateTest::Condition))
            .label("{when} → {target}")
            .help(
                "A guard that borrows its branch from elsewhere in the tree, to give that behaviour a higher \
                 priority under one condition. The two places share cooldowns and use limits.",
            )
            .param("when", required(ParamType::Condition), "What must be true.")
            .param("target", required(ParamType::Node), "The behaviour to jump to.")
            .param("aborts", one_of(&["lower_priority", "none", "self", "both"]), ABORTS),
        Kind::new("stimulus", Role::Decorator, "bell-ringing", stimulus)
            .traits(|traits| traits.preemption = regraft_formats::Preemption::PassesThrough)
            .traits(|traits| traits.gate = Some(regraft_formats::GateTest::Event))
            .category(Category::Condition)
            .label("{event} within {seconds} s")
            .help(
                "Off until the game fires its event, and then on for a short time: it pre-empts later branches of \
                 the selector above, and runs its child once.",
            )
            .param("event", required(ParamType::Event), "The event that switches it on.")
            .param("seconds", or_default(Type::Float, 1.0), "How long it stays on, waiting for its turn."),
    ]
}

fn jump(builder: &mut Builder) -> Outcomes {
    builder.node_id("target").map_or(Outcomes::ANY, |target| builder.borrowed_child("target", target))
}

fn guard<'c, 'a>(builder: &mut Builder<'c, 'a>, child: fn(&mut Builder<'c, 'a>) -> Outcomes) -> Op {
    let when = builder.condition("when");
    let aborts = builder.choice("aborts");
    let preempts = matches!(aborts, "lower_priority" | "both");
    if preempts && builder.rank == Rank::None {
        let fix = "put it directly under a Selector or a Priority list, or abort only `self`";
        builder.warn(builder.doc, &["args", "aborts"], "there is no lower priority here for it to pre-empt", fix);
    }
    let gate = Gate::new(builder, Test::When(when), matches!(aborts, "self" | "both"), preempts);
    builder.outcomes = child(builder).or(Outcomes::only(false));
    gate
}

fn stimulus(builder: &mut Builder) -> Op {
    let name = builder.text("event");
    let events = &builder.declarations().project.events;
    if let Some(name) = name.filter(|name| !events.contains_key(*name)) {
        let fix = did_you_mean(name, events.keys().map(String::as_str), "add it to `events` in regraft.json");
        builder.error(&["args", "event"], format!("there is no event `{name}`"), fix);
    }
    let (seconds, answered) = (builder.amount("seconds"), builder.lasting_word());
    let test = Test::Stimulus(Box::new(Stimulus { event: hash(name.unwrap_or_default()), seconds, answered }));
    let gate = Gate::new(builder, test, false, true);
    builder.outcomes = builder.ranked_child().or(Outcomes::only(false));
    gate
}

/// The gate that the compiler puts above a node that has tags.
pub(crate) fn tag_gate(builder: &mut Builder) -> Op {
    let (declarations, tags) = (builder.declarations(), &builder.doc.tags);
    let [require, forbid] = [("require", &tags.require), ("forbid", &tags.forbid)].map(|(field, names)| {
        builder.logic(names.join(" "));
        declarations.tag_bits(names.iter().map(String::as_str)).unwrap_or_else(|unknown| {
            let (message, fix) = declarations.unknown_tag(unknown);
            builder.error(&["tags", field], message, fix);
            0
        })
    });
    if let Some(tag) = declarations.tag_names(require & forbid).next() {
        let message = format!("this never runs: it both requires and forbids `{tag}`");
        builder.warn(builder.doc, &["tags"], message, "take the tag out of one list");
    }
    Gate::new(builder, Test::Tags(Box::new([require, forbid])), false, false)
}

pub(crate) struct Gate {
    test: Test,
    aborts_self: bool,
}

enum Test {
    When(Box<Condition>),
    /// The required bits, and the forbidden ones.
    Tags(Box<[u64; 2]>),
    Stimulus(Box<Stimulus>),
}

struct Stimulus {
    event: u64,
    seconds: Box<Expr>,
    /// The serial number of the last firing that its branch ran for.
    answered: Word,
}

impl Stimulus {
    fn firing<H: Host>(&self, run: &Run<H>) -> Option<(f64, u64)> {
        let firing = run.mind.extra.as_ref()?.firings.iter().find(|firing| firing.event == self.event)?;
        Some((firing.at?, firing.serial))
    }

    /// A firing counts from the tick that first sees it, however long that tick is.
    fn is_on<H: Host>(&self, run: &mut Run<H>, view: &View) -> bool {
        run.seen.changes |= EVENTS;
        self.firing(run).filter(|&(_, serial)| serial != view.word(self.answered)).is_some_and(|(at, _)| {
            let seconds = run.eval(view, &self.seconds).number();
            run.mind.clock == at || !run.has_reached(after(at, seconds))
        })
    }

    fn answer<H: Host>(&self, run: &Run<H>, view: &View) {
        self.firing(run).into_iter().for_each(|(_, serial)| view.set_word(self.answered, serial));
    }
}

impl Gate {
    #[expect(clippy::new_ret_no_self, reason = "it is only ever wanted as an op")]
    fn new(builder: &mut Builder, test: Test, aborts_self: bool, preempts: bool) -> Op {
        let is_listed = builder.rank == Rank::PriorityList;
        if is_listed || (preempts && builder.rank == Rank::Selector) {
            builder.gates.push(builder.index);
        }
        let aborts_self = aborts_self || (is_listed && !matches!(test, Test::Stimulus(_)));
        if aborts_self {
            builder.observes();
        }
        Self { test, aborts_self }.into()
    }

    /// Whether, once it is open, it does nothing but run its child.
    pub(super) fn only_tests(&self) -> bool {
        !matches!(self.test, Test::Stimulus(_))
    }

    /// Its condition, if that is the simplest kind.
    pub(super) fn key_test(&self) -> Option<KeyTest> {
        let Test::When(when) = &self.test else { return None };
        if let Expr::KeyTest(test) = when.expr { Some(test) } else { None }
    }

    #[inline(always)]
    pub(super) fn is_open<H: Host>(&self, run: &mut Run<H>, view: &View, node: NodeIndex) -> bool {
        if let Some(forced) = run.forced(view, node) {
            return forced;
        }
        match &self.test {
            Test::When(when) => when.expr.test(&view.scope, &mut run.seen),
            Test::Tags(masks) => {
                run.seen.changes |= TAGS;
                run.mind.tags & masks[0] == masks[0] && run.mind.tags & masks[1] == 0
            }
            Test::Stimulus(stimulus) => stimulus.is_on(run, view),
        }
    }

    /// Whether something that it reads has changed.
    #[inline(always)]
    pub(super) fn is_touched<H: Host>(&self, run: &Run<H>, view: &View) -> bool {
        let reads = match &self.test {
            Test::When(when) => when.change_bits(view),
            Test::Tags(_) => TAGS,
            Test::Stimulus(_) => EVENTS,
        };
        run.changed() & (reads | RECHECK) != 0
    }

    /// Tells the debugger that a watched condition was tested again, and is still false.
    pub(super) fn explain_if_shut<H: Host>(&self, run: &mut Run<H>, view: &View, node: NodeIndex) {
        if let Test::When(when) = &self.test
            && self.is_touched(run, view)
            && run.forced(view, node).is_none()
            && !when.expr.test(&view.scope, &mut Seen::default())
        {
            when.report(run, view, node, false);
        }
    }

    /// Tells the debugger why the gate is open or shut.
    fn explain<H: Host>(&self, run: &mut Run<H>, view: &View, node: NodeIndex, is_open: bool) {
        match &self.test {
            _ if run.forced(view, node).is_some() => run.trace(view, node, |node| Event::Forced { node }),
            Test::When(when) => when.report(run, view, node, is_open),
            Test::Stimulus(_) if !is_open => drop(run.refuse(view, node, Refusal::NoStimulus)),
            Test::Tags(masks) if !is_open => {
                let first = |bits| run.library.declarations.tag_names(bits).next().map(str::to_owned);
                let missing = first(masks[0] & !run.mind.tags).map(Refusal::MissingTag);
                let reason = missing.or(first(masks[1] & run.mind.tags).map(Refusal::ForbiddenTag));
                // This gate is hidden, so it speaks for the node that has the tags.
                let node = view.scope.name(node);
                reason.into_iter().for_each(|reason| {
                    run.mind.report(Listen::Everything, || Event::Refused { node: node.clone(), reason })
                });
            }
            _ => {}
        }
    }
}

impl Behavior for Gate {
    fn after_child(&self, _success: bool) -> After {
        if self.only_tests() { After::SameResult } else { After::Tick }
    }
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let child = node + 1;
        if at.is_idle() || (self.aborts_self && run.may_review(child, at) && self.is_touched(run, view)) {
            let is_open = self.is_open(run, view, node);
            if H::TRACED && (at.is_idle() || !is_open) {
                self.explain(run, view, node, is_open);
            }
            if !is_open {
                return if at.is_idle() { Flow::Failure } else { self.shut(run, view, node, at) };
            }
        }
        let Test::Stimulus(stimulus) = &self.test else { return run.resume(view, child, at) };
        let (flow, was_used) = run.tick_use(view, child, at);
        if was_used {
            stimulus.answer(run, view);
        }
        flow
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, _node: NodeIndex) {
        if let (Test::Stimulus(stimulus), false) = (&self.test, run.is_searching()) {
            stimulus.answer(run, view);
        }
    }
}

impl Gate {
    fn shut<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let by = run.named(&view.scope, node);
        match run.wind_down(view, node + 1, at, by.clone()) {
            WindDown::Pending(at) => Flow::Running(at),
            // The action's last call may itself have removed the cause.
            WindDown::Safe(at) if self.is_open(run, view, node) => run.carry_on(view, node + 1, at),
            WindDown::Safe(at) => {
                run.abort(view, node + 1, at, by);
                Flow::Failure
            }
        }
    }
}

impl Condition {
    #[inline]
    pub(super) fn change_bits(&self, view: &View) -> u32 {
        match &self.expr {
            Expr::KeyTest(test) => test.change_bit(&view.scope),
            _ => self.reads.iter().fold(0, |bits, &key| bits | view.scope.link.keys[key as usize].bit),
        }
    }

    /// Evaluates it, and tells the debugger.
    #[inline]
    pub(super) fn test<H: Host>(&self, run: &mut Run<H>, view: &View, node: NodeIndex) -> bool {
        let passed = self.expr.test(&view.scope, &mut run.seen);
        self.report(run, view, node, passed);
        passed
    }

    #[inline]
    pub(super) fn report<H: Host>(&self, run: &mut Run<H>, view: &View, node: NodeIndex, passed: bool) {
        let name = |key: u32| Arc::clone(&view.scope.link.tree.keys[key as usize].name);
        run.trace(view, node, |node| {
            let reads = self.reads.iter().map(|&key| (name(key), view.scope.read(key, &mut 0))).collect();
            Event::Tested { node, expression: self.text.clone(), passed, reads }
        });
    }
}
