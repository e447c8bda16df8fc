//! Every kind that the interpreter knows. To add one, add a line to [`KINDS`] and the function that it names.

use std::sync::LazyLock;

use regraft::Checker;
use regraft::Status::{self, Failure, Running, Success};
use serde_json::Value as Json;

use super::node::{Mode, Node};
use super::npc::Npc;
use super::{
    composites, decorators, events, game_nodes, gates, leaves, loops, parallels, reactive, selectors, slots,
    state_machine,
};

static KINDS: &[Kind] = &[
    Kind::new("sequence", composites::sequence).on_abort(composites::abort_sequence),
    Kind::new("selector", selectors::selector),
    Kind::new("priority_list", selectors::selector),
    Kind::new("reactive_sequence", reactive::sequence).works_on_every_tick(),
    Kind::new("reactive_selector", reactive::selector).works_on_every_tick(),
    Kind::new("random_sequence", composites::random_sequence),
    Kind::new("random_selector", composites::weighted_selector),
    Kind::new("weighted_selector", composites::weighted_selector),
    Kind::new("utility_selector", composites::utility_selector),
    Kind::new("parallel", parallels::parallel).works_on_every_tick(),
    Kind::new("main_and_background", parallels::main_and_background).works_on_every_tick().has_fixed_places(),
    Kind::new("if_else", composites::if_else).has_fixed_places(),
    Kind::new("reactive_if_else", reactive::if_else).works_on_every_tick().has_fixed_places(),
    Kind::new("switch", composites::switch),
    Kind::new("state_machine", state_machine::state_machine).has_side_effects(),
    Kind::new("transition", |_, _, _| Failure),
    // An NPC that has no group needs no token.
    Kind::new("claim", |node, npc, mode| node.only_child().tick(npc, mode)).passes_gates_up(),
    Kind::new("send", events::send).has_side_effects(),
    Kind::new("reset", leaves::reset).has_side_effects(),
    Kind::new("wait", leaves::wait).has_side_effects(),
    Kind::new("wait_until", leaves::wait_until).has_side_effects(),
    Kind::new("succeed", |_, _, _| Success),
    Kind::new("fail", |_, _, _| Failure),
    Kind::new("run_forever", |_, _, _| Running).has_side_effects(),
    Kind::new("log", leaves::log).has_side_effects(),
    Kind::new("guard", gates::guard).passes_gates_up(),
    Kind::new("impulse", gates::guard),
    Kind::new("stimulus", gates::stimulus).passes_gates_up().on_abort(gates::answer_firing),
    Kind::new("condition", leaves::condition),
    Kind::new("is_empty", leaves::is_empty),
    Kind::new("chance", decorators::chance).passes_gates_up(),
    Kind::new("invert", decorators::invert),
    Kind::new("force_success", decorators::force_success),
    Kind::new("force_failure", decorators::force_failure),
    Kind::new("repeat", loops::repeat),
    Kind::new("retry", loops::retry),
    Kind::new("repeat_until_failure", loops::repeat_until_failure),
    Kind::new("repeat_until_success", loops::repeat_until_success),
    Kind::new("repeat_forever", loops::repeat_forever),
    Kind::new("every", loops::every).has_side_effects(),
    Kind::new("timeout", decorators::timeout).passes_gates_up().works_on_every_tick(),
    Kind::new("delay", decorators::delay).passes_gates_up().has_side_effects(),
    Kind::new("cooldown", decorators::cooldown).passes_gates_up().on_abort(decorators::start_cooling),
    Kind::new("use_limit", decorators::use_limit).passes_gates_up().on_abort(decorators::count_use),
    Kind::new("uninterruptible", decorators::uninterruptible).passes_gates_up().works_on_every_tick(),
    Kind::new("set", leaves::set).has_side_effects(),
    Kind::new("push", leaves::push).has_side_effects(),
    Kind::new("pop", leaves::pop).has_side_effects(),
    Kind::new("try_each", loops::try_each).has_side_effects().on_abort(loops::abort_over_items),
    Kind::new("for_each", loops::for_each).has_side_effects().on_abort(loops::abort_over_items),
    Kind::service("keep_set", decorators::keep_set),
    Kind::new("subtree", slots::subtree).passes_gates_up().set_up(slots::set_up_subtree),
    Kind::new("slot", slots::slot).passes_gates_up().set_up(slots::set_up_slot).on_abort(slots::abort_slot),
    Kind::new("swap", slots::swap).has_side_effects(),
    // The gate that stands for a node's tags.
    Kind::new("tags", gates::guard).passes_gates_up(),
    // The test game's.
    Kind::new("act", game_nodes::action).has_side_effects().on_abort(game_nodes::abort_scripted),
    Kind::new("decorate", game_nodes::control).has_side_effects().on_abort(game_nodes::abort_scripted),
    Kind::new("choose", game_nodes::control).has_side_effects().on_abort(game_nodes::abort_scripted),
    Kind::new("fact", game_nodes::condition),
    Kind::service("sense", game_nodes::service).on_abort(game_nodes::abort_service),
];

type Tick = fn(&mut Node, &mut Npc, Mode) -> Status;
pub type Abort = fn(&mut Node, &mut Npc, Mode);

pub struct Kind {
    pub name: &'static str,
    pub tick: Tick,
    /// What it does when it is aborted, after its children have been.
    pub abort: Abort,
    /// What it does when its tree is built.
    pub set_up: fn(&mut Node),
    /// Starting it does something or takes time, so a search stops before it.
    pub has_side_effects: bool,
    /// A gate below it can still pre-empt in the selector above it.
    pub passes_gates_up: bool,
    /// It has work of its own while its child runs, so it can't be ticked twice in one tick.
    pub works_on_every_tick: bool,
    /// Each child has its own job, so one that is disabled succeeds in its place.
    pub has_fixed_places: bool,
}

pub fn has_kind(name: &str) -> bool {
    KINDS.iter().any(|kind| kind.name == name)
}

pub fn find(name: &str) -> &'static Kind {
    KINDS.iter().find(|kind| kind.name == name).unwrap_or_else(|| panic!("add `{name}` to reference/kinds.rs"))
}

impl Kind {
    const fn new(name: &'static str, tick: Tick) -> Self {
        Self {
            name,
            tick,
            abort: |_, _, _| {},
            set_up: |_| {},
            has_side_effects: false,
            passes_gates_up: false,
            works_on_every_tick: false,
            has_fixed_places: false,
        }
    }

    const fn service(name: &'static str, tick: Tick) -> Self {
        Self::new(name, tick).has_side_effects().passes_gates_up().works_on_every_tick()
    }

    const fn on_abort(self, abort: Abort) -> Self {
        Self { abort, ..self }
    }

    const fn set_up(self, set_up: fn(&mut Node)) -> Self {
        Self { set_up, ..self }
    }

    const fn has_side_effects(self) -> Self {
        Self { has_side_effects: true, ..self }
    }

    const fn passes_gates_up(self) -> Self {
        Self { passes_gates_up: true, ..self }
    }

    const fn works_on_every_tick(self) -> Self {
        Self { works_on_every_tick: true, ..self }
    }

    const fn has_fixed_places(self) -> Self {
        Self { has_fixed_places: true, ..self }
    }

    /// Whether it mustn't start under a guard that has turned false.
    pub fn waits_for_guards(&self) -> bool {
        match self.name {
            "set" | "push" | "pop" | "log" | "swap" | "send" | "reset" => false,
            "cooldown" | "use_limit" | "uninterruptible" | "stimulus" | "claim" => true,
            _ => self.has_side_effects,
        }
    }

    /// Adds the defaults that `docs/nodes.md` lists to a node's arguments.
    pub fn fill_in_defaults(&self, arguments: &mut Json) {
        for (param, default) in DEFAULTS[self.name].as_object().into_iter().flatten() {
            if arguments.get(param).is_none() {
                arguments[param] = default.clone();
            }
        }
    }
}

/// The default of each parameter that has one, by kind.
static DEFAULTS: LazyLock<Json> = LazyLock::new(|| {
    let mut defaults = Json::Null;
    for kind in Checker::new(Default::default()).kinds() {
        for (name, param) in &kind.description.params {
            if let Some(default) = &param.default {
                defaults[kind.name][name] = default.clone();
            }
        }
    }
    defaults
});
