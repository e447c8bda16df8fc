//! Actions that run somewhere else, such as in an ECS system. The tree only waits for their reports.

use regraft_terms::Status;

use super::Call;
use crate::base::{Event, Listen, TaskId};
use crate::state::{ExternalTask, Task};

pub(crate) fn tick(node: &mut ExternalTask, call: &mut Call) -> Status {
    if call.is_first() {
        start(node, call);
    }
    let requested = call.yield_requested();
    let Some(task) = call.core.task(node.0) else { return Status::Failure };
    let status = task.status;
    let outputs = std::mem::take(&mut task.outputs);
    if let Some(reason) = task.reason.take_if(|_| status == Status::Failure) {
        call.fail_because(reason);
        forget(node, call);
    } else if status != Status::Running {
        forget(node, call);
    } else if task.asked_to_yield != requested {
        task.asked_to_yield = requested;
        call.core.report(Listen::Off, || Event::TaskYield { task: node.0, requested });
    }
    for (param, value) in &outputs {
        call.set_value(param, value);
    }
    status
}

pub(crate) fn abort(node: &mut ExternalTask, call: &mut Call) {
    if call.core.task(node.0).is_some_and(|task| task.status == Status::Running) {
        call.core.report(Listen::Off, || Event::TaskAborted { task: node.0 });
    }
    forget(node, call);
}

fn start(node: &mut ExternalTask, call: &mut Call) {
    node.0 = TaskId(call.core.next_serial());
    let args = call.args().map(|(name, value)| (name.clone(), value)).collect();
    let task = Task::new(node.0, call.site.kind.clone(), args);
    call.core.report(Listen::Off, || task.announcement());
    call.core.extras().tasks.push(task);
}

fn forget(node: &ExternalTask, call: &mut Call) {
    call.core.extras().tasks.retain(|task| task.id != node.0);
}
