//! Entities that trees hold in keys.

use bevy_ecs::prelude::*;

use crate::members::Members;
use crate::{Regraft, Target};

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

/// What the game has asked of a brain may name one of them, so that is done first.
pub(crate) fn forget_gone(mut regraft: If<ResMut<Regraft>>, mut gone: ResMut<Gone>, members: Res<Members>) {
    if !gone.0.is_empty() {
        let entities: Vec<_> = gone.0.drain(..).map(|entity| Target(Some(entity)).into()).collect();
        members.shared.write().forget_entities(&mut regraft.0.0, &entities);
    }
}

/// A known entity that the runtime hasn't been given the present name of.
type NewlyNamed = (With<Known>, Or<(Changed<Name>, Added<Known>)>);

pub(crate) fn give_names(mut regraft: If<ResMut<Regraft>>, names: Query<(Entity, &Name), NewlyNamed>) {
    for (entity, name) in &names {
        regraft.0.0.name_entity(Target(Some(entity)).into(), name);
    }
}
