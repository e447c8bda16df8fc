//! Ticks every brain, and keeps its actions' entities in step with its tree.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::Time;
use regraft::{Agent, Event, Runtime, TaskId};

use crate::nodes::Registered;
use crate::{Aborted, Args, Brain, BrainMessage, Regraft, Task, Turn, WorldBlackboard};

/// An agent that is out of its brain, so that the game's code can have the whole world meanwhile.
struct Mind {
    npc: Entity,
    agent: Agent,
    tasks: Vec<(TaskId, Entity)>,
}

/// Minds whose brains are gone, until the runtime is free to abort them.
#[derive(Resource, Default)]
struct Discarded(Vec<Mind>);

pub(crate) fn tick_all(world: &mut World, brains: &mut QueryState<Entity, With<Brain>>, mut npcs: Local<Vec<Entity>>) {
    let dt = world.get_resource::<Time>().map_or(0.0, Time::delta_secs);
    npcs.extend(brains.iter(world));
    world.try_resource_scope(|world, mut regraft: Mut<Regraft>| {
        let runtime = &mut regraft.0;
        #[cfg(feature = "live")]
        serve(world, runtime);
        WorldBlackboard::exchange(world.resource_mut(), runtime);
        npcs.iter().for_each(|&npc| tick(world, runtime, npc, dt));
    });
    npcs.clear();
    stop_all(world);
}

#[cfg(feature = "live")]
fn serve(world: &mut World, runtime: &mut Runtime<Turn<'static>>) {
    let mut brains = world.query::<(Entity, Option<&Name>, &mut Brain)>();
    runtime.serve(brains.iter_mut(world).filter_map(|(npc, name, brain)| {
        let name = name.map_or_else(|| npc.to_string().into(), |name| std::borrow::Cow::Borrowed(name.as_str()));
        Some((npc.to_bits(), name, brain.into_inner().agent.as_mut()?))
    }));
}

fn tick(world: &mut World, runtime: &Runtime<Turn<'static>>, npc: Entity, dt: f32) {
    let Some(mut brain) = world.get_mut::<Brain>(npc) else { return };
    let Some(agent) = brain.take_agent(runtime, npc) else { return };
    let mut mind = Mind { npc, agent, tasks: std::mem::take(&mut brain.tasks) };
    brain.is_thinking = true;
    // An action that has finished is done with before the tick, so that the next can take its place at once.
    mind.tasks.retain(|&(id, entity)| {
        let task = world
            .get_mut::<Task>(entity)
            .map(|mut task| (task.bypass_change_detection().report(id, &mut mind.agent), task.is_running()).1);
        if task.is_none() {
            mind.agent.report(id, regraft::Status::Failure, true);
        }
        task == Some(true) || (world.try_despawn(entity).ok(), false).1
    });
    runtime.tick(&mut mind.agent, &mut Turn { world, npc }, dt);
    mind.follow_events(world);
    match world.get_mut::<Brain>(npc).filter(|brain| brain.is_thinking) {
        Some(mut brain) => (brain.agent, brain.tasks, brain.is_thinking) = (Some(mind.agent), mind.tasks, false),
        None => world.get_resource_or_init::<Discarded>().0.push(mind),
    }
}

impl Mind {
    fn follow_events(&mut self, world: &mut World) {
        let npc = self.npc;
        for event in self.agent.events() {
            let place = |task| self.tasks.iter().position(|&(id, _)| id == task);
            match event {
                Event::TaskStarted { task, kind, args } => {
                    let starter = world.resource::<Registered>().starters.get(&*kind).cloned();
                    self.tasks.extend(starter.map(|start| (task, start(world, &Args { npc, values: args }))));
                }
                Event::TaskYield { task, requested } => {
                    let task = place(task).and_then(|place| world.get_mut::<Task>(self.tasks[place].1));
                    task.into_iter().for_each(|mut task| task.yield_requested = requested);
                }
                Event::TaskAborted { task } => {
                    let Some((_, entity)) = place(task).map(|place| self.tasks.remove(place)) else { continue };
                    if world.get::<Task>(entity).is_some_and(Task::is_running) {
                        world.trigger(Aborted { entity, npc });
                        world.flush();
                    }
                    world.try_despawn(entity).ok();
                }
                event => drop(world.write_message(BrainMessage { npc, event })),
            }
        }
    }
}

pub(crate) fn stop_discarded(
    event: On<Discard<Brain>>,
    mut brains: Query<&mut Brain, Allow<Disabled>>,
    mut commands: Commands,
) {
    let Ok(mut brain) = brains.get_mut(event.entity) else { return };
    let Some(agent) = brain.agent.take() else { return };
    let mind = Mind { npc: event.entity, agent, tasks: std::mem::take(&mut brain.tasks) };
    commands.queue(|world: &mut World| {
        world.get_resource_or_init::<Discarded>().0.push(mind);
        stop_all(world);
    });
}

/// During a tick the runtime is out of the world, so this does nothing until that has ended.
fn stop_all(world: &mut World) {
    world.try_resource_scope(|world, regraft: Mut<Regraft>| {
        while let Some(mut mind) = world.get_resource_mut::<Discarded>().and_then(|mut minds| minds.0.pop()) {
            regraft.0.abort(&mut mind.agent, &mut Turn { world, npc: mind.npc });
            mind.follow_events(world);
        }
    });
}
