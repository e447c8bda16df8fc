//! Keeps the crowd in step with the brains: who is in it, what the game has asked of them, and who is disabled.

use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use regraft::{Agent, Crowd, Runtime};

use crate::seat::{Seat, SharedCrowd};
use crate::task::RunningTask;
use crate::{Brain, Regraft, Turn, actions};

/// Every brain that has an agent.
#[derive(Resource, Default)]
pub(crate) struct Members {
    pub shared: Arc<SharedCrowd>,
    /// One for each of the crowd's agents.
    pub list: Vec<Member>,
    has_frozen: bool,
}

pub(crate) struct Member {
    pub seat: Arc<Seat>,
    pub tasks: Vec<RunningTask>,
    /// Whether its entity is disabled, so that its time stands still.
    pub is_frozen: bool,
}

/// The seats of brains that are gone, until the runtime is free to abort their agents.
#[derive(Resource, Default)]
pub(crate) struct Discarded(Vec<Arc<Seat>>);

impl Members {
    /// Gives the brain an agent if it has none, and does what the game has asked of it.
    fn serve(&mut self, npc: Entity, brain: &mut Brain, crowd: &mut Crowd, runtime: &Runtime<Turn<'static>>) {
        if brain.seat.is_none() {
            let Some(agent) = brain.first_agent(runtime, npc) else { return };
            let seat = Seat::new(npc, self.shared.clone(), crowd.push(agent));
            self.list.push(Member { seat: seat.clone(), tasks: Vec::new(), is_frozen: false });
            brain.seat = Some(seat);
        }
        brain.do_requests(crowd, runtime);
    }

    fn remove(&mut self, index: usize) -> Option<(Agent, Member)> {
        let agent = self.shared.write().swap_remove(index)?;
        let member = self.list.swap_remove(index);
        member.seat.move_to(None);
        if let Some(moved) = self.list.get(index) {
            moved.seat.move_to(Some(index));
        }
        Some((agent, member))
    }
}

type Touched<'w, 's> = Query<'w, 's, (Entity, &'static mut Brain), (Changed<Brain>, Allow<Disabled>)>;
type Enabled<'w, 's> = Query<'w, 's, (Entity, &'static mut Brain)>;
type All<'w, 's> = Query<'w, 's, &'static Brain, Allow<Disabled>>;

/// Looks only at the brains that the game has touched, unless some are disabled or have trees that can't run yet.
pub(crate) fn take_requests(
    regraft: If<Res<Regraft>>,
    mut members: ResMut<Members>,
    mut brains: ParamSet<(Touched, Enabled, All)>,
    mut discarded: ResMut<Discarded>,
    mut commands: Commands,
) {
    let runtime = &regraft.0.0;
    let shared = members.shared.clone();
    let crowd = &mut *shared.write();
    let mut may_be_overwritten = false;
    for (npc, mut brain) in &mut brains.p0() {
        may_be_overwritten |= brain.seat.is_none() && !brain.is_added();
        members.serve(npc, brain.bypass_change_detection(), crowd, runtime);
    }
    // Assigning to a brain in place triggers no observer.
    if may_be_overwritten {
        let all = brains.p2();
        let is_left = |seat: &&Arc<Seat>| all.get(seat.npc).is_ok_and(|brain| brain.index() != seat.index());
        discarded.0.extend(members.list.iter().map(|member| &member.seat).filter(is_left).cloned());
        commands.queue(abort_discarded);
    }
    let count = brains.p2().count();
    let mut enabled = brains.p1();
    if !members.has_frozen && enabled.count() == members.list.len() && count == members.list.len() {
        return;
    }
    for member in &mut members.list {
        member.is_frozen = true;
    }
    for (npc, mut brain) in &mut enabled {
        members.serve(npc, brain.bypass_change_detection(), crowd, runtime);
        if let Some(index) = brain.index() {
            members.list[index].is_frozen = false;
        }
    }
    members.has_frozen = false;
    for index in 0..members.list.len() {
        if members.list[index].is_frozen {
            members.has_frozen = true;
            // A sleeper's clock would go on.
            crowd.agent_mut(index);
        }
    }
}

/// Aborts the actions of a brain that is being removed or replaced.
pub(crate) fn discard_brain(
    event: On<Discard<Brain>>,
    mut brains: Query<&mut Brain, Allow<Disabled>>,
    mut discarded: ResMut<Discarded>,
    mut commands: Commands,
) {
    if let Some(seat) = brains.get_mut(event.entity).ok().and_then(|mut brain| brain.leave_seat()) {
        discarded.0.push(seat);
        commands.queue(abort_discarded);
    }
}

/// During a tick the runtime is out of the world, so this does nothing until that has ended.
pub(crate) fn abort_discarded(world: &mut World) {
    world.try_resource_scope(|world, regraft: Mut<Regraft>| {
        while let Some(seat) = world.resource_mut::<Discarded>().0.pop() {
            let removed = seat.index().and_then(|index| world.resource_mut::<Members>().remove(index));
            let Some((mut agent, mut member)) = removed else { continue };
            regraft.0.abort(&mut agent, &mut Turn::alone(world, seat.npc));
            for event in agent.events() {
                actions::apply(event, &mut member, world);
            }
        }
    });
}
