//! Groups, and the game's entities.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use regraft::{Entity, SavedShared, Sleep};

use crate::agent::change;
use crate::level::Chore;
use crate::{
    Failure, REGRAFT_NOT_FOUND, RegraftAgent, RegraftResult, RegraftRuntime, RegraftValue, guarded,
    guarded_with_answer, optional_text, slice, text, text_answer, value_answer,
};

/// Says which entity an agent stands for. Events can then be sent to it, and `me()` gives it.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_set_entity(runtime: RegraftRuntime, agent: RegraftAgent, entity: u64) -> RegraftResult {
    guarded(|| change(runtime, agent, move |runtime, agent| runtime.set_entity(agent, Entity(entity))))
}

/// Gives an entity the name that the editor shows for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_name_entity(
    runtime: RegraftRuntime,
    entity: u64,
    name: *const c_char,
) -> RegraftResult {
    guarded(|| {
        let name = unsafe { text(name) }?.to_owned();
        runtime.change(Chore::Other(Box::new(move |level| level.runtime.name_entity(Entity(entity), &name))))
    })
}

/// Says that `count` entities are gone. Each key that holds one becomes none, and each list loses them. It visits every
/// agent, so pass a frame's worth at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_forget_entities(
    runtime: RegraftRuntime,
    entities: *const u64,
    count: usize,
) -> RegraftResult {
    guarded(|| {
        let entities: Vec<_> = unsafe { slice(entities, count) }?.iter().copied().map(Entity).collect();
        runtime.change(Chore::Other(Box::new(move |level| {
            level.runtime.forget_entities(entities, level.npcs.iter_mut().map(|npc| &mut npc.agent));
            for npc in level.npcs.iter_mut().filter(|npc| Sleep::must_end(&npc.agent)) {
                npc.wake();
            }
        })))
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
        let group = unsafe { optional_text(group) }?.map(str::to_owned);
        change(runtime, agent, move |runtime, agent| runtime.set_group(agent, group.as_deref()))
    })
}

/// Gives the value of one of a group's keys.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_group_key_get(
    runtime: RegraftRuntime,
    group: *const c_char,
    key: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || {
        let group = unsafe { text(group) }?;
        let key = unsafe { text(key) }?;
        runtime.with(|level| {
            match level.queued_value(Some(group), key).or_else(|| level.runtime.group_value(group, key)) {
                Some(value) => Ok(value_answer(&value)),
                None => Err(Failure::new(REGRAFT_NOT_FOUND, format!("there is no group key `{key}`"))),
            }
        })
    })
}

/// Sets one of a group's keys. Its members see that in their next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_group_key_set(
    runtime: RegraftRuntime,
    group: *const c_char,
    key: *const c_char,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| {
        let value = unsafe { RegraftValue::read(value) }?;
        let group = Some(unsafe { text(group) }?.to_owned());
        runtime.change(Chore::Set { group, key: unsafe { text(key) }?.to_owned(), value })
    })
}

/// Puts a group's keys back to their defaults, and frees its memory. A group outlives its members until then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_group_clear(runtime: RegraftRuntime, group: *const c_char) -> RegraftResult {
    guarded(|| {
        let group = unsafe { text(group) }?.to_owned();
        runtime.change(Chore::Other(Box::new(move |level| level.runtime.clear_group(&group))))
    })
}

/// Gives the world's keys, the groups', and the events that are on their way, as text for a saved game.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_shared_save(
    runtime: RegraftRuntime,
    saved: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(saved, || {
        let shared = runtime.alone(|level| Ok(level.runtime.save_shared()))?;
        Ok(text_answer(&serde_json::to_string(&shared).map_err(Failure::argument)?))
    })
}

/// Puts back what regraft_shared_save gave. Do it before agents. A value that a patch has left no key for is logged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_shared_restore(runtime: RegraftRuntime, saved: *const c_char) -> RegraftResult {
    guarded(|| {
        let shared: SavedShared = serde_json::from_str(unsafe { text(saved) }?)
            .map_err(|error| Failure::argument(format!("this isn't what regraft_shared_save gives: {error}")))?;
        for loss in runtime.alone(|level| Ok(level.runtime.restore_shared(&shared)?))? {
            regraft::log_fault(None, &loss.to_string());
        }
        Ok(())
    })
}
