//! Agents: spawning, ticking, keys and slots.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use regraft::{Agent, Listen, Runtime, TaskId};

use crate::{
    CallResult, Failure, REGRAFT_NOT_FOUND, RegraftResult, RegraftRuntime, RegraftStatus, RegraftValue, RuntimeEntry,
    UserData, guarded, guarded_with_answer, guarded_with_optional_answer, optional_text, slice, status_from_c,
    status_to_c, text, text_answer, value_answer,
};

/// One NPC of one runtime.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftAgent {
    /// Zero is no handle.
    pub id: u64,
}

pub(crate) struct Npc {
    pub agent: Agent,
    #[cfg_attr(not(feature = "live"), expect(dead_code, reason = "only the editor shows it"))]
    pub name: String,
    pub data: UserData,
}

impl RuntimeEntry {
    /// Does something to an agent, and collects what that made it report.
    fn with_npc<T>(
        &mut self,
        handle: RegraftAgent,
        work: impl FnOnce(&Runtime<UserData>, &mut Npc) -> CallResult<T>,
    ) -> CallResult<T> {
        let npc = self.npcs.get(handle.id)?;
        let answer = work(&self.runtime, npc);
        for event in npc.agent.events() {
            self.events.add(handle, event);
        }
        answer
    }

    pub(crate) fn add_npc(&mut self, agent: Agent, name: Option<&str>, data: *mut c_void) -> CallResult<RegraftAgent> {
        let name = name.unwrap_or(agent.tree()).to_owned();
        self.npcs.insert(Npc { agent, name, data: UserData::new(data) }).map(|id| RegraftAgent { id })
    }
}

pub(crate) fn with_agent<T>(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    work: impl FnOnce(&Runtime<UserData>, &mut Agent) -> CallResult<T>,
) -> CallResult<T> {
    runtime.with(|level| level.with_npc(agent, |runtime, npc| work(runtime, &mut npc.agent)))
}

/// The body of a C function that changes an agent, and can't fail once its handles are good.
pub(crate) fn change_agent(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    change: impl FnOnce(&mut Agent),
) -> RegraftResult {
    guarded(|| {
        with_agent(runtime, agent, |_, agent| {
            change(agent);
            Ok(())
        })
    })
}

fn tick(level: &mut RuntimeEntry, agent: RegraftAgent, dt: f32) -> CallResult<RegraftStatus> {
    level.with_npc(agent, |runtime, npc| Ok(status_to_c(runtime.tick(&mut npc.agent, &mut npc.data, dt))))
}

fn abort(level: &mut RuntimeEntry, agent: RegraftAgent) -> CallResult {
    level.with_npc(agent, |runtime, npc| {
        runtime.abort(&mut npc.agent, &mut npc.data);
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
        runtime.with(|level| {
            let agent = level.runtime.spawn(unsafe { text(tree) }?, seed)?;
            level.add_npc(agent, unsafe { optional_text(name) }?, agent_data)
        })
    })
}

/// Aborts what an agent is doing, and frees it.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_despawn(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            abort(level, agent)?;
            level.npcs.remove(agent.id)
        })
    })
}

/// Aborts what an agent is doing, safe point or not. Its next tick starts from the root.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_abort(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| runtime.with(|level| abort(level, agent)))
}

/// Moves an agent on by `dt` seconds. `status` may be null, and gets its root's.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_tick(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    dt: f32,
    status: Option<&mut MaybeUninit<RegraftStatus>>,
) -> RegraftResult {
    guarded_with_optional_answer(status, || runtime.with(|level| tick(level, agent, dt)))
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
            for agent in unsafe { slice(agents, count) }? {
                level.npcs.get(agent.id)?;
            }
            // A callback may write to these arrays, so no reference to them is held across one.
            for index in 0..count {
                let status = tick(level, unsafe { agents.add(index).read() }, dt)?;
                if !statuses.is_null() {
                    unsafe { statuses.add(index).write(status) };
                }
            }
            Ok(())
        })
    })
}

/// Gives an actor key's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_get(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    key: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || {
        let key = unsafe { text(key) }?;
        let missing = || Failure::new(REGRAFT_NOT_FOUND, format!("there is no actor key `{key}`"));
        let value = with_agent(runtime, agent, |_, agent| agent.value(key).ok_or_else(missing))?;
        Ok(value_answer(&value))
    })
}

/// Sets an actor key. Guards that read it look again on the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_set(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    key: *const c_char,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| {
        with_agent(runtime, agent, |_, agent| Ok(unsafe { agent.set_value(text(key)?, &RegraftValue::read(value)?) }?))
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
        with_agent(runtime, agent, |runtime, agent| Ok(runtime.set_tag(agent, unsafe { text(tag) }?, has_it != 0)?))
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
        with_agent(runtime, agent, |runtime, agent| {
            Ok(unsafe { runtime.fire(agent, text(event)?, optional_text(detail)?) }?)
        })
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
        with_agent(runtime, agent, |runtime, agent| {
            Ok(unsafe { runtime.swap(agent, text(slot)?, optional_text(tree)?) }?)
        })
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
        let name = with_agent(runtime, agent, |_, agent| Ok(agent.mounted(unsafe { text(slot) }?)))?;
        Ok(text_answer(&name.unwrap_or_default()))
    })
}

/// Chooses whether an agent reports its swaps, reloads, losses, `log` nodes, long waits and faults. At first it doesn't.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_listen(runtime: RegraftRuntime, agent: RegraftAgent, reports: i32) -> RegraftResult {
    change_agent(runtime, agent, |agent| agent.listen(if reports == 0 { Listen::Off } else { Listen::Notices }))
}

/// Says whether the editor has paused an agent, so that the game can hold its body still too.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_is_paused(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    is_paused: Option<&mut MaybeUninit<i32>>,
) -> RegraftResult {
    guarded_with_answer(is_paused, || with_agent(runtime, agent, |_, agent| Ok(agent.is_paused().into())))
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
    change_agent(runtime, agent, |agent| agent.report(TaskId(task), status_from_c(status), is_safe != 0))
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
        with_agent(runtime, agent, |_, agent| {
            let param = unsafe { text(param) }?;
            agent.report_output(TaskId(task), param, unsafe { RegraftValue::read(value) }?);
            Ok(())
        })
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
        with_agent(runtime, agent, |_, agent| {
            agent.report_reason(TaskId(task), unsafe { text(reason) }?);
            Ok(())
        })
    })
}

/// Starts an agent from its root, once what it is doing has ended at a safe point. It keeps its actor keys, tags and
/// mounts, and unless you call regraft_reset_limits next, its cooldowns and use limits.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_restart(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| {
        with_agent(runtime, agent, |runtime, agent| {
            runtime.restart(agent);
            Ok(())
        })
    })
}

/// Makes all of an agent's cooldowns and use limits as new.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_reset_limits(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    change_agent(runtime, agent, Agent::reset_limits)
}
