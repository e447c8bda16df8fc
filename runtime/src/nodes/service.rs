//! Work that is done at an interval while a branch runs.

use regraft_formats::{NodeDescription, Param, Role, Type};

use super::game::GameNode;
use super::kind::or_default;
use super::set::{Set, assignment_params};
use super::wait::{JITTER, Timer};
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::tree::{NodeIndex, Word};

pub(super) fn kinds() -> Vec<Kind> {
    let compile = |builder: &mut Builder| {
        let set = Set::compile(builder);
        service(builder, Work::Set(set))
    };
    let mut kind = assignment_params(Kind::new("keep_set", Role::Service, "pulse", compile))
        .title("Keep set")
        .label("{key} = {value} every {interval} s")
        .help("Writes a value to a key when its child starts, and again at each interval while the child runs.");
    add_interval_params(&mut kind.description);
    vec![kind]
}

/// The parameters that every service has. A game's service may declare them itself, to give them other defaults.
pub(crate) fn add_interval_params(description: &mut NodeDescription) {
    description.traits.preemption = regraft_formats::Preemption::PassesThrough;
    for (name, default, help) in
        [("interval", 0.5, "Seconds between two runs. At 0 it runs on every tick."), ("jitter", 0.0, JITTER)]
    {
        let param = Param { help: help.to_owned(), ..or_default(Type::Float, default) };
        description.params.entry(name.to_owned()).or_insert(param);
    }
}

pub(super) fn service(builder: &mut Builder, work: Work) -> Op {
    builder.acts();
    builder.outcomes = builder.ranked_child();
    Service { job: Box::new((work, Timer::compile(builder, "interval"))), lane: builder.lanes(1) }.into()
}

pub(super) enum Work {
    Set(Set),
    Game(GameNode),
}

pub(crate) struct Service {
    job: Box<(Work, Timer)>,
    lane: Word,
}

impl Behavior for Service {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let (work, timer) = &*self.job;
        if at.is_idle() || timer.is_up(run, view) {
            timer.start(run, view);
            match work {
                Work::Set(set) => drop(set.tick(run, view, node, Cursor::IDLE)),
                Work::Game(game) => drop(game.call(run, view, node, at.is_idle(), None)),
            }
        }
        let flow = run.resume(view, node + 1, view.lane(self.lane));
        view.hold(node, self.lane, flow)
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex) {
        if let Work::Game(game) = &self.job.0 {
            game.abort(run, view, node);
        }
    }
}
