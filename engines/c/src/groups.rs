//! Groups, and the game's entities.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use regraft::{Entity, SavedGroups};

use crate::agent::with_agent;
use crate::{
    Failure, REGRAFT_NOT_FOUND, RegraftAgent, RegraftResult, RegraftRuntime, RegraftValue, guarded,
    guarded_with_answer, optional_text, text, text_answer, value_answer,
};

/// Says which entity an agent stands for. Events can then be sent to it, and `me()` gives it.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_set_entity(runtime: RegraftRuntime, agent: RegraftAgent, entity: u64) -> RegraftResult {
    guarded(|| {
        with_agent(runtime, agent, |runtime, agent| {
            runtime.set_entity(agent, Entity(entity));
            Ok(())
        })
    })
}

/// Gives an entity the name that the editor shows for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_name_entity(
    runtime: RegraftRuntime,
    entity: u64,
    name: *const c_char,
) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            level.runtime.name_entity(Entity(entity), unsafe { text(name) }?);
            Ok(())
        })
    })
}

/// Says that an entity is gone. Each key that holds it becomes none, and each list loses it.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_forget_entity(runtime: RegraftRuntime, entity: u64) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            level.runtime.forget_entity(Entity(entity), level.npcs.iter_mut().map(|(_, npc)| &mut npc.agent));
            Ok(())
        })
    })
}

/// Puts an agent in the group of this name, or with a null `group`, takes it out of its group. Members' writes,
/// events and tokens pass between them in regraft_update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_set_group(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    group: *const c_char,
) -> RegraftResult {
    guarded(|| {
        with_agent(runtime, agent, |runtime, agent| {
            runtime.set_group(agent, unsafe { optional_text(group) }?);
            Ok(())
        })
    })
}

/// Gives the value of one of a group's keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_group_get(
    runtime: RegraftRuntime,
    group: *const c_char,
    key: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || {
        let group = unsafe { text(group) }?;
        let key = unsafe { text(key) }?;
        runtime.with(|level| match level.runtime.group_value(group, key) {
            Some(value) => Ok(value_answer(&value)),
            None => Err(Failure::new(REGRAFT_NOT_FOUND, format!("there is no group key `{key}`"))),
        })
    })
}

/// Sets one of a group's keys. Its members see that in their next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_group_set(
    runtime: RegraftRuntime,
    group: *const c_char,
    key: *const c_char,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| {
        let value = unsafe { RegraftValue::read(value) }?;
        runtime.with(|level| Ok(unsafe { level.runtime.set_group_value(text(group)?, text(key)?, &value) }?))
    })
}

/// Puts a group's keys back to their defaults, and frees its memory. A group outlives its members until then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_group_clear(runtime: RegraftRuntime, group: *const c_char) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            level.runtime.clear_group(unsafe { text(group) }?);
            Ok(())
        })
    })
}

/// Gives every group's keys, and the events that are on their way, as text for a saved game.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_groups_save(
    runtime: RegraftRuntime,
    saved: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(saved, || {
        let groups = runtime.with(|level| Ok(level.runtime.save_groups()))?;
        Ok(text_answer(&serde_json::to_string(&groups).map_err(Failure::argument)?))
    })
}

/// Puts back what regraft_groups_save gave. Do it before agents, each of which has its own group and tokens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_groups_restore(runtime: RegraftRuntime, saved: *const c_char) -> RegraftResult {
    guarded(|| {
        let groups: SavedGroups = serde_json::from_str(unsafe { text(saved) }?)
            .map_err(|error| Failure::argument(format!("these aren't saved groups: {error}")))?;
        runtime.with(|level| Ok(level.runtime.restore_groups(&groups)?))
    })
}
