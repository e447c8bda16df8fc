//! Actions that run somewhere else, such as in an ECS system. The tree only waits for their reports.

use regraft_formats::Status;

use super::Call;
use crate::base::{Event, Listen, TaskId};
use crate::state::{ExternalTask, Task};

impl ExternalTask {
    pub fn tick(&mut self, call: &mut Call) -> Status {
        if call.is_first() {
            self.start(call);
        }
        let requested = call.yield_requested();
        let Some(task) = call.core.task(self.0) else { return Status::Failure };
        let status = task.status;
        let outputs = std::mem::take(&mut task.outputs);
        if status != Status::Running {
            self.forget(call);
        } else if task.asked_to_yield != requested {
            task.asked_to_yield = requested;
            call.core.report(Listen::Off, || Event::TaskYield { task: self.0, requested });
        }
        for (param, value) in &outputs {
            call.set_value(param, value);
        }
        status
    }

    pub fn abort(&mut self, call: &mut Call) {
        if call.core.task(self.0).is_some_and(|task| task.status == Status::Running) {
            call.core.report(Listen::Off, || Event::TaskAborted { task: self.0 });
        }
        self.forget(call);
    }

    fn start(&mut self, call: &mut Call) {
        self.0 = TaskId(call.core.next_serial());
        let args = call.args().map(|(name, value)| (name.clone(), value)).collect();
        let task = Task::new(self.0, call.site.kind.clone(), args);
        call.core.report(Listen::Off, || task.announcement());
        call.core.extras().tasks.push(task);
    }

    fn forget(&self, call: &mut Call) {
        call.core.extras().tasks.retain(|task| task.id != self.0);
    }
}
