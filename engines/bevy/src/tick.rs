//! Ticks the brains that have something to do.

use bevy_ecs::prelude::*;
use bevy_tasks::ComputeTaskPool;
use bevy_time::Time;
use regraft::{Agent, Chunk, Event, Runtime};

use crate::members::{Member, Members, abort_discarded};
use crate::nodes::Registered;
use crate::{Brain, Regraft, Turn, WorldBlackboard, actions};

/// What is kept between frames only to save making it again.
#[derive(Default)]
pub(crate) struct Spares {
    /// It holds an agent's place in the crowd during that agent's tick.
    stand_in: Option<Agent>,
    /// One for each chunk. See [`Turn::beside_others`].
    empty_worlds: Vec<World>,
}

pub(crate) fn tick_all(world: &mut World, mut spares: Local<Spares>) {
    let dt = world.get_resource::<Time>().map_or(0.0, Time::delta_secs);
    world.try_resource_scope(|world, mut regraft: Mut<Regraft>| {
        world.resource_scope(|world, mut members: Mut<Members>| {
            let runtime = &mut regraft.0;
            #[cfg(feature = "live")]
            serve_editor(world, runtime, &members);
            WorldBlackboard::exchange(world.resource_mut(), runtime);
            if world.resource::<Registered>().may_tick_in_parallel {
                tick_in_parallel(world, runtime, &mut members, &mut spares, dt);
            } else {
                tick_in_turn(world, runtime, &mut members, &mut spares, dt);
            }
            for npc in members.shared.copied().drain(..) {
                if let Some(mut brain) = world.get_mut::<Brain>(npc) {
                    brain.bypass_change_detection().forget_copy();
                }
            }
        });
    });
    abort_discarded(world);
}

#[cfg(feature = "live")]
fn serve_editor(world: &World, runtime: &mut Runtime<Turn<'static>>, members: &Members) {
    use std::borrow::Cow;
    let mut crowd = members.shared.write();
    let enabled = members.list.iter().zip(crowd.iter_mut()).filter(|(member, _)| !member.is_frozen);
    runtime.serve(enabled.map(|(member, agent)| {
        let npc = member.seat.npc;
        let name = world.get::<Name>(npc).map_or_else(|| npc.to_string().into(), |name| Cow::from(name.as_str()));
        (npc.to_bits(), name, agent)
    }));
}

/// Nothing changes the world until all have ticked. Their actions then start in the crowd's order, so the number of
/// threads makes no difference.
fn tick_in_parallel(
    world: &mut World,
    runtime: &Runtime<Turn<'static>>,
    members: &mut Members,
    spares: &mut Spares,
    dt: f32,
) {
    let events_by_chunk = {
        let mut crowd = members.shared.write();
        let chunks = crowd.chunks();
        spares.empty_worlds.resize_with(chunks.len(), World::new);
        let jobs = chunks.zip(&mut spares.empty_worlds);
        let tick = |(chunk, empty_world)| tick_chunk(chunk, runtime, &members.list, world, empty_world, dt);
        match ComputeTaskPool::try_get().filter(|_| jobs.len() > 1) {
            Some(threads) => threads.scope(|scope| {
                for job in jobs {
                    scope.spawn(async move { tick(job) });
                }
            }),
            None => jobs.map(tick).collect(),
        }
    };
    for (index, event) in events_by_chunk.into_iter().flatten() {
        // The start or the abort of an earlier action may have despawned this NPC.
        let is_gone = world.get_entity(members.list[index].seat.npc).is_err();
        if !(is_gone && matches!(event, Event::TaskStarted { .. })) {
            actions::apply(event, &mut members.list[index], world);
        }
    }
}

/// Gives the events of its agents, each with that agent's index.
fn tick_chunk(
    mut chunk: Chunk,
    runtime: &Runtime<Turn<'static>>,
    members: &[Member],
    world: &World,
    empty_world: &mut World,
    dt: f32,
) -> Vec<(usize, Event)> {
    let mut events = Vec::new();
    chunk.tick(runtime, dt, |index, turn| {
        let member = &members[index];
        if !member.is_frozen {
            turn.tick(&mut Turn::beside_others(world, empty_world, member.seat.npc));
            events.extend(turn.events().map(|event| (index, event)));
        }
    });
    events
}

/// Each agent is out of the crowd for its tick, so that its nodes can have the whole world, other brains included.
fn tick_in_turn(
    world: &mut World,
    runtime: &Runtime<Turn<'static>>,
    members: &mut Members,
    spares: &mut Spares,
    dt: f32,
) {
    let mut awake = Vec::new();
    members.shared.write().tick(runtime, dt, |index, _| awake.push(index));
    for index in awake {
        let member = &mut members.list[index];
        let npc = member.seat.npc;
        // An earlier tick may have removed or replaced the brain.
        if member.is_frozen || world.get::<Brain>(npc).is_none_or(|brain| brain.index() != Some(index)) {
            continue;
        }
        let Some(mut agent) = members.shared.write().lend(index, spares.stand_in.take()) else { continue };
        member.seat.move_to(None);
        runtime.tick(&mut agent, &mut Turn::alone(world, npc), dt);
        let events: Vec<Event> = agent.events().collect();
        member.seat.move_to(Some(index));
        spares.stand_in = members.shared.write().take_back(index, agent);

        // The agent is back in its place, so that observers can read its brain.
        for event in events {
            actions::apply(event, member, world);
        }
    }
}
