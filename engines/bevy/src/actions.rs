//! Keeps the entities of actions in step with the trees that started them.

use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use regraft::{Crowd, Event, Status, TaskId};

use crate::members::{Member, Members};
use crate::nodes::Registered;
use crate::seat::Seat;
use crate::task::RunningTask;
use crate::{Aborted, Args, BrainMessage, Task};

/// The actions that have lost their [`Task`] since the last tick.
#[derive(Resource, Default)]
pub(crate) struct Removed(Vec<(Arc<Seat>, TaskId)>);

pub(crate) fn note_removed(
    event: On<Remove<Task>>,
    tasks: Query<&Task, Allow<Disabled>>,
    mut removed: ResMut<Removed>,
) {
    if let Ok(task) = tasks.get(event.entity) {
        removed.0.push((task.seat.clone(), task.id));
    }
}

/// Tells agents how their actions stand. Those that have ended are despawned before the tick, so that the next can take
/// their place at once.
pub(crate) fn collect_reports(
    mut tasks: Query<&mut Task, (Changed<Task>, Allow<Disabled>)>,
    mut removed: ResMut<Removed>,
    mut members: ResMut<Members>,
    mut commands: Commands,
) {
    let shared = members.shared.clone();
    let crowd = &mut *shared.write();
    for mut task in &mut tasks {
        let task = task.bypass_change_detection();
        if task.has_news()
            && let Some(agent) = task.seat.index().and_then(|index| crowd.agent_mut(index))
        {
            task.report(agent);
            if !task.is_running() {
                end(&task.seat, task.id, &mut members, &mut commands);
            }
        }
    }
    for (seat, id) in removed.0.drain(..) {
        fail_if_running(&seat, id, crowd, &mut members, &mut commands);
    }
}

/// If its tree still waits for it, then the game has despawned it, or removed its `Task`.
fn fail_if_running(seat: &Seat, id: TaskId, crowd: &mut Crowd, members: &mut Members, commands: &mut Commands) {
    if end(seat, id, members, commands)
        && let Some(agent) = seat.index().and_then(|index| crowd.agent_mut(index))
    {
        agent.report(id, Status::Failure, true);
    }
}

/// Despawns an action, and says whether it was running.
fn end(seat: &Seat, id: TaskId, members: &mut Members, commands: &mut Commands) -> bool {
    let entity = seat.index().and_then(|index| members.list[index].take_task(id));
    if let Some(entity) = entity {
        commands.entity(entity).try_despawn();
    }
    entity.is_some()
}

impl Member {
    fn take_task(&mut self, id: TaskId) -> Option<Entity> {
        let place = self.tasks.iter().position(|task| task.id == id)?;
        Some(self.tasks.remove(place).entity)
    }
}

/// Starts or stops an action as an agent has asked. Any other event is passed on as a message.
pub(crate) fn apply(event: Event, member: &mut Member, world: &mut World) {
    let npc = member.seat.npc;
    match event {
        Event::TaskStarted { task: id, kind, args } => {
            if let Some(start) = world.resource::<Registered>().starters.get(&*kind).cloned() {
                let entity = start(world, Task::new(member.seat.clone(), id), &Args { npc, values: args });
                member.tasks.push(RunningTask { id, entity });
            }
        }
        Event::TaskYield { task: id, requested } => {
            let running = member.tasks.iter().find(|task| task.id == id);
            if let Some(mut task) = running.and_then(|running| world.get_mut::<Task>(running.entity)) {
                task.yield_requested = requested;
            }
        }
        Event::TaskAborted { task: id } => {
            let Some(entity) = member.take_task(id) else { return };
            if world.get::<Task>(entity).is_some_and(Task::is_running) {
                world.trigger(Aborted { entity, npc });
                world.flush();
            }
            world.try_despawn(entity).ok();
        }
        event => {
            world.write_message(BrainMessage { npc, event });
        }
    }
}
