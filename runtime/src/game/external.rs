//! Actions that run somewhere else, such as in an ECS system. The tree only waits for their reports.

use regraft_formats::Status;
use serde::{Deserialize, Serialize};

use super::{Action, Call, Context};
use crate::engine::Task;
use crate::{Event, Listen};

/// One run of an external action on one agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TaskId(pub u64);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct External(pub TaskId);

impl External {
    fn forget(&self, call: &mut Call) {
        call.mind.extra().tasks.retain(|task| task.id != self.0);
    }
}

impl<C: Context> Action<C> for External {
    fn tick(&mut self, _game: &mut C::Of<'_>, call: &mut Call) -> Status {
        if call.is_first() {
            let task = TaskId(call.mind.next_serial());
            let (kind, args): (_, Vec<_>) =
                (call.site.kind.clone(), call.args().map(|(name, value)| (name.clone(), value)).collect());
            let started = Task {
                id: task,
                kind: kind.clone(),
                args: args.clone(),
                status: Status::Running,
                safe: true,
                asked_to_yield: false,
                outputs: Vec::new(),
            };
            call.mind.extra().tasks.push(started);
            call.mind.report(Listen::Off, || Event::TaskStarted { task, kind, args });
            self.0 = task;
        }
        let requested = call.yield_requested();
        let Some(task) = call.mind.task(self.0) else { return Status::Failure };
        let (status, outputs) = (task.status, std::mem::take(&mut task.outputs));
        if status != Status::Running {
            self.forget(call);
        } else if std::mem::replace(&mut task.asked_to_yield, requested) != requested {
            call.mind.report(Listen::Off, || Event::TaskYield { task: self.0, requested });
        }
        outputs.iter().for_each(|(param, value)| call.set_value(param, value));
        status
    }

    fn abort(&mut self, _game: &mut C::Of<'_>, call: &mut Call) {
        if call.mind.task(self.0).is_some_and(|task| task.status == Status::Running) {
            call.mind.report(Listen::Off, || Event::TaskAborted { task: self.0 });
        }
        self.forget(call);
    }
}
