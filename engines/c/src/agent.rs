//! Agents: spawning, ticking, tags, events and slots.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use regraft::{Agent, Listen, Status, TaskId};

use crate::level::GameRuntime;
use crate::visit::Errand;
use crate::{
    CallResult, Failure, RegraftResult, RegraftRuntime, RegraftStatus, RegraftValue, UserData, guarded,
    guarded_with_answer, guarded_with_optional_answer, optional_text, slice, status_from_c, status_to_c, text,
    text_answer,
};

/// One NPC of one runtime.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct RegraftAgent {
    /// Zero is no handle.
    pub id: u64,
}

pub(crate) fn read_agent<T>(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    read: impl FnOnce(&GameRuntime, &Agent) -> T,
) -> CallResult<T> {
    runtime.with(|level| level.visit(agent, |_, npc| Ok(read(&level.runtime, npc.wake()))))
}

/// A callback's change may have to wait until the agent's tick has ended.
pub(crate) fn try_to_change(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    change: impl FnOnce(&GameRuntime, &mut Agent) -> Result<(), regraft::Error> + Send + 'static,
) -> CallResult {
    runtime.with(|level| level.ask(agent, Errand::Change(Box::new(|runtime, agent| Ok(change(runtime, agent)?)))))
}

/// As [`try_to_change`], for a change that can't fail.
pub(crate) fn change(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    change: impl FnOnce(&GameRuntime, &mut Agent) + Send + 'static,
) -> CallResult {
    try_to_change(runtime, agent, |runtime, agent| {
        change(runtime, agent);
        Ok(())
    })
}

/// Makes an agent of a tree or an archetype. `name` is what the editor calls it, and may be null. Callbacks get
/// `agent_data`. The same `seed` and inputs always give the same run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_spawn(
    runtime: RegraftRuntime,
    tree: *const c_char,
    name: *const c_char,
    seed: u64,
    agent_data: *mut c_void,
    agent: Option<&mut MaybeUninit<RegraftAgent>>,
) -> RegraftResult {
    guarded_with_answer(agent, || {
        let tree = unsafe { text(tree) }?;
        let name = unsafe { optional_text(name) }?;
        runtime.with(|level| level.npcs.add(level.runtime.spawn(tree, seed)?, name, UserData::new(agent_data)))
    })
}

/// Aborts what an agent is doing, and frees it. A callback can't: see regraft_discard_agent.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_despawn(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| runtime.outside_callbacks(|level| level.despawn(agent)))
}

/// Frees an agent, and starts no more of its callbacks, not even `abort`. It never waits, and a callback can call it.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_discard_agent(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| runtime.with(|level| level.discard(agent)))
}

/// Aborts what an agent is doing, safe point or not. Its next tick starts from the root.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_abort(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| runtime.with(|level| level.ask(agent, Errand::Abort)))
}

/// Moves an agent on by `dt` seconds. `status` may be null, and gets its root's.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_tick(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    dt: f32,
    status: Option<&mut MaybeUninit<RegraftStatus>>,
) -> RegraftResult {
    guarded_with_optional_answer(status, || runtime.with(|level| level.tick(agent, dt).map(status_to_c)))
}

/// Ticks `count` agents in order, or none if a handle is bad. `statuses` is null, or has room for as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_tick_many(
    runtime: RegraftRuntime,
    agents: *const RegraftAgent,
    count: usize,
    dt: f32,
    statuses: *mut RegraftStatus,
) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            for &agent in unsafe { slice(agents, count) }? {
                level.npcs.slot(agent)?;
            }
            // A callback may write to these arrays, so no reference to them is held across one.
            for index in 0..count {
                let agent = unsafe { agents.add(index).read() };
                let status = match level.npcs.slot(agent) {
                    Ok(slot) => level.tick_if_there(slot, agent, dt)?,
                    Err(_despawned) => None,
                };
                if !statuses.is_null() {
                    unsafe { statuses.add(index).write(status_to_c(status.unwrap_or(Status::Failure))) };
                }
            }
            Ok(())
        })
    })
}

/// Ticks all of a runtime's agents, or one of several shares of them. With one thread, pass 0 and 1. With four, each
/// passes its own `share`, from 0 to 3, and 4. An agent that a callback spawns may get its first tick in this frame.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_tick_crowd(runtime: RegraftRuntime, dt: f32, share: usize, shares: usize) -> RegraftResult {
    /// Shares take turns at this many neighbours, so that spawns can't move an agent from one share to another.
    const STRIPE: usize = 64;
    guarded(|| {
        if share >= shares {
            return Err(Failure::argument(format!("there is no share {share} of {shares}: they count from 0")));
        }
        runtime.outside_callbacks(|level| {
            let end = level.npcs.places();
            for stripe in (share..end.div_ceil(STRIPE)).step_by(shares) {
                for place in stripe * STRIPE..end.min((stripe + 1) * STRIPE) {
                    if let Some(slot) = level.npcs.at(place)
                        && let Some(agent) = slot.agent()
                    {
                        level.tick_if_there(slot, agent, dt)?;
                    }
                }
            }
            Ok(())
        })
    })
}

/// Gives an agent one of the project's tags, or takes it away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_set_tag(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    tag: *const c_char,
    has_it: i32,
) -> RegraftResult {
    guarded(|| {
        let tag = unsafe { text(tag) }?.to_owned();
        try_to_change(runtime, agent, move |runtime, agent| runtime.set_tag(agent, &tag, has_it != 0))
    })
}

/// Fires one of the project's events at an agent. `detail`, such as `sword`, may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_fire(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    event: *const c_char,
    detail: *const c_char,
) -> RegraftResult {
    guarded(|| {
        let event = unsafe { text(event) }?.to_owned();
        let detail = unsafe { optional_text(detail) }?.map(str::to_owned);
        try_to_change(runtime, agent, move |runtime, agent| runtime.fire(agent, &event, detail.as_deref()))
    })
}

/// Asks for `tree` to be mounted in a slot at its next safe point. Null empties the slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_swap(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    slot: *const c_char,
    tree: *const c_char,
) -> RegraftResult {
    guarded(|| {
        let slot = unsafe { text(slot) }?.to_owned();
        let tree = unsafe { optional_text(tree) }?.map(str::to_owned);
        try_to_change(runtime, agent, move |runtime, agent| runtime.swap(agent, &slot, tree.as_deref()))
    })
}

/// Gives the name of the tree that is mounted in a slot now. It is empty if none is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_mounted(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    slot: *const c_char,
    tree: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(tree, || {
        let slot = unsafe { text(slot) }?;
        Ok(text_answer(&read_agent(runtime, agent, |_, agent| agent.mounted(slot))?.unwrap_or_default()))
    })
}

/// Chooses whether an agent reports its swaps, reloads, losses, `log` nodes, long waits and faults. At first it doesn't.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_listen(runtime: RegraftRuntime, agent: RegraftAgent, reports: i32) -> RegraftResult {
    let level = if reports == 0 { Listen::Off } else { Listen::Notices };
    guarded(|| change(runtime, agent, move |_, agent| agent.listen(level)))
}

/// Says whether the editor has paused an agent, so that the game can hold its body still too.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_is_paused(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    is_paused: Option<&mut MaybeUninit<i32>>,
) -> RegraftResult {
    guarded_with_answer(is_paused, || {
        runtime.with(|level| level.visit(agent, |_, npc| Ok(npc.agent.is_paused().into())))
    })
}

/// Says how an action that runs elsewhere stands, for the next tick. A report for a task that has ended is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_report(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    task: u64,
    status: RegraftStatus,
    is_safe: i32,
) -> RegraftResult {
    guarded(|| change(runtime, agent, move |_, agent| agent.report(TaskId(task), status_from_c(status), is_safe != 0)))
}

/// Gives such an action's output a value, which the next tick writes to its key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_report_output(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    task: u64,
    param: *const c_char,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| {
        let param = unsafe { text(param) }?.to_owned();
        let value = unsafe { RegraftValue::read(value) }?;
        change(runtime, agent, move |_, agent| agent.report_output(TaskId(task), &param, value))
    })
}

/// Tells "Why?" the reason for which a task fails. Call it before regraft_report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_report_reason(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    task: u64,
    reason: *const c_char,
) -> RegraftResult {
    guarded(|| {
        let reason = unsafe { text(reason) }?.to_owned();
        change(runtime, agent, move |_, agent| agent.report_reason(TaskId(task), reason))
    })
}

/// Starts an agent from its root, once what it is doing has ended at a safe point. It keeps its actor keys, tags and
/// mounts, and unless you call regraft_reset_limits next, its cooldowns and use limits.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_restart(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| change(runtime, agent, GameRuntime::restart))
}

/// Makes all of an agent's cooldowns and use limits as new.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_reset_limits(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| change(runtime, agent, |_, agent| agent.reset_limits()))
}
