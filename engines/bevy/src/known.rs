//! Entities that trees hold in keys.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use crate::{Brain, Regraft, Target};

/// Marks an entity that trees may hold in keys, such as the player. The editor shows it by its `Name`. Once it is
/// despawned, or loses this mark, each key that holds it is cleared before the next tick.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Known;

/// Entities that have lost their mark since the last tick. A fixed schedule could miss `RemovedComponents`.
#[derive(Resource, Default)]
pub(crate) struct Gone(Vec<Entity>);

pub(crate) fn note_gone(event: On<Remove<Known>>, mut gone: ResMut<Gone>) {
    gone.0.push(event.entity);
}

pub(crate) fn forget_gone(
    mut regraft: If<ResMut<Regraft>>,
    mut gone: ResMut<Gone>,
    mut brains: Query<(Entity, &mut Brain), Allow<Disabled>>,
) {
    if gone.0.is_empty() {
        return;
    }
    let runtime = &mut regraft.0.0;
    // What the game has asked of a brain may name one of them.
    let mut agents: Vec<_> =
        brains.iter_mut().filter_map(|(npc, brain)| brain.into_inner().do_requests(runtime, npc)).collect();
    for entity in gone.0.drain(..) {
        runtime.forget_entity(Target(Some(entity)).into(), agents.iter_mut().map(|agent| &mut **agent));
    }
}

/// A known entity that the runtime hasn't been given the present name of.
type NewlyNamed = (With<Known>, Or<(Changed<Name>, Added<Known>)>);

pub(crate) fn give_names(mut regraft: If<ResMut<Regraft>>, names: Query<(Entity, &Name), NewlyNamed>) {
    for (entity, name) in &names {
        regraft.0.0.name_entity(Target(Some(entity)).into(), name);
    }
}
