//! Ticks every brain, and keeps its actions' entities in step with its tree.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::Time;
use regraft::{Agent, Event, Runtime, Status, TaskId};

use crate::nodes::Registered;
use crate::task::RunningTask;
use crate::{Aborted, Args, Brain, BrainMessage, Regraft, Task, Turn, WorldBlackboard};

/// An agent that is out of its brain, so that the game's code can have the whole world meanwhile.
struct DetachedAgent {
    npc: Entity,
    agent: Agent,
    tasks: Vec<RunningTask>,
}

/// Agents whose brains are gone, until the runtime is free to abort them.
#[derive(Resource, Default)]
struct Discarded(Vec<DetachedAgent>);

pub(crate) fn tick_all(world: &mut World, brains: &mut QueryState<Entity, With<Brain>>, mut npcs: Local<Vec<Entity>>) {
    let dt = world.get_resource::<Time>().map_or(0.0, Time::delta_secs);
    npcs.extend(brains.iter(world));
    world.try_resource_scope(|world, mut regraft: Mut<Regraft>| {
        let runtime = &mut regraft.0;
        #[cfg(feature = "live")]
        serve_editor(world, runtime);
        WorldBlackboard::exchange(world.resource_mut(), runtime);
        for &npc in npcs.iter() {
            tick(world, runtime, npc, dt);
        }
    });
    npcs.clear();
    abort_discarded(world);
}

#[cfg(feature = "live")]
fn serve_editor(world: &mut World, runtime: &mut Runtime<Turn<'static>>) {
    let mut brains = world.query::<(Entity, Option<&Name>, &mut Brain)>();
    runtime.serve(brains.iter_mut(world).filter_map(|(npc, name, brain)| {
        let name = name.map_or_else(|| npc.to_string().into(), |name| std::borrow::Cow::Borrowed(name.as_str()));
        Some((npc.to_bits(), name, brain.into_inner().agent.as_mut()?))
    }));
}

fn tick(world: &mut World, runtime: &Runtime<Turn<'static>>, npc: Entity, dt: f32) {
    let Some(mut brain) = world.get_mut::<Brain>(npc) else { return };
    let Some(agent) = brain.take_agent(runtime, npc) else { return };
    let mut detached = DetachedAgent { npc, agent, tasks: std::mem::take(&mut brain.tasks) };
    brain.is_ticking = true;
    detached.collect_reports(world);
    runtime.tick(&mut detached.agent, &mut Turn { world, npc }, dt);
    detached.apply_events(world);
    match world.get_mut::<Brain>(npc) {
        Some(mut brain) if brain.is_ticking => {
            brain.agent = Some(detached.agent);
            brain.tasks = detached.tasks;
            brain.is_ticking = false;
        }
        // The brain was removed or replaced during its own tick.
        _ => world.get_resource_or_init::<Discarded>().0.push(detached),
    }
}

impl DetachedAgent {
    /// Tells the agent how its actions stand. Those that have ended are despawned before the tick, so that the next
    /// can take their place at once.
    fn collect_reports(&mut self, world: &mut World) {
        self.tasks.retain(|&RunningTask { id, entity }| {
            let is_running = if let Some(mut task) = world.get_mut::<Task>(entity) {
                task.bypass_change_detection().report(id, &mut self.agent);
                task.is_running()
            } else {
                // The game has despawned the action, or removed its `Task`.
                self.agent.report(id, Status::Failure, true);
                false
            };
            if !is_running {
                world.try_despawn(entity).ok();
            }
            is_running
        });
    }

    /// Starts and stops actions as the agent has asked, and passes its other events on as messages.
    fn apply_events(&mut self, world: &mut World) {
        let npc = self.npc;
        for event in self.agent.events() {
            let index_of = |id: TaskId| self.tasks.iter().position(|task| task.id == id);
            match event {
                Event::TaskStarted { task, kind, args } => {
                    if let Some(start) = world.resource::<Registered>().starters.get(&*kind).cloned() {
                        let entity = start(world, &Args { npc, values: args });
                        self.tasks.push(RunningTask { id: task, entity });
                    }
                }
                Event::TaskYield { task, requested } => {
                    if let Some(index) = index_of(task)
                        && let Some(mut task) = world.get_mut::<Task>(self.tasks[index].entity)
                    {
                        task.yield_requested = requested;
                    }
                }
                Event::TaskAborted { task } => {
                    let Some(index) = index_of(task) else { continue };
                    let entity = self.tasks.remove(index).entity;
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
    }
}

/// Aborts the actions of a brain that is being removed or replaced.
pub(crate) fn discard_brain(
    event: On<Discard<Brain>>,
    mut brains: Query<&mut Brain, Allow<Disabled>>,
    mut commands: Commands,
) {
    let Ok(mut brain) = brains.get_mut(event.entity) else { return };
    let Some(agent) = brain.agent.take() else { return };
    let detached = DetachedAgent { npc: event.entity, agent, tasks: std::mem::take(&mut brain.tasks) };
    commands.queue(|world: &mut World| {
        world.get_resource_or_init::<Discarded>().0.push(detached);
        abort_discarded(world);
    });
}

/// During a tick the runtime is out of the world, so this does nothing until that has ended.
fn abort_discarded(world: &mut World) {
    world.try_resource_scope(|world, regraft: Mut<Regraft>| {
        while let Some(mut detached) = world.get_resource_mut::<Discarded>().and_then(|mut discarded| discarded.0.pop())
        {
            regraft.0.abort(&mut detached.agent, &mut Turn { world, npc: detached.npc });
            detached.apply_events(world);
        }
    });
}
