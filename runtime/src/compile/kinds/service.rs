//! Work that is done at an interval while a branch runs.

use regraft_formats::{NodeDescription, Param, Preemption, Role, Type};

use super::Kind;
use super::kind::or_default;
use super::set::{assignment, with_assignment_params};
use super::wait::{JITTER, timer};
use crate::compile::Builder;
use crate::program::Op;
use crate::program::ops::{Service, ServiceJob, ServiceWork};

pub(super) fn kinds() -> Vec<Kind> {
    let mut kind = with_assignment_params(Kind::new("keep_set", Role::Service, "pulse", keep_set))
        .title("Keep set")
        .label("{key} = {value} every {interval} s")
        .help("Writes a value to a key when its child starts, and again at each interval while the child runs.");
    describe_as_service(&mut kind.description);
    vec![kind]
}

/// Adds what every service has. A game's service may declare the parameters itself, to give them other defaults.
pub(in crate::compile) fn describe_as_service(description: &mut NodeDescription) {
    description.traits.preemption = Preemption::PassesThrough;
    let params = [("interval", 0.5, "Seconds between two runs. At 0 it runs on every tick."), ("jitter", 0.0, JITTER)];
    for (name, default, help) in params {
        let param = Param { help: help.to_owned(), ..or_default(Type::Float, default) };
        description.params.entry(name.to_owned()).or_insert(param);
    }
}

fn keep_set(builder: &mut Builder) -> Op {
    let set = assignment(builder);
    service(builder, ServiceWork::Set(set))
}

pub(super) fn service(builder: &mut Builder, work: ServiceWork) -> Op {
    builder.has_effect();
    builder.outcomes = builder.child();
    let job = ServiceJob { work, interval: timer(builder, "interval") };
    Op::Service(Service { job: Box::new(job), lane: builder.lanes(1) })
}
