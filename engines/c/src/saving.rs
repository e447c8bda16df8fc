//! Saved agents, as text.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use regraft::{Event, Snapshot};

use crate::agent::{change, read_agent};
use crate::{
    CallResult, Failure, REGRAFT_NOT_FOUND, RegraftAgent, RegraftResult, RegraftRuntime, RegraftValue, UserData,
    guarded, guarded_with_answer, optional_text, text, text_answer, value_answer,
};

unsafe fn read_snapshot(saved: *const c_char) -> CallResult<Snapshot> {
    let saved = unsafe { text(saved) }?;
    serde_json::from_str(saved).map_err(|error| Failure::argument(format!("this isn't a saved agent: {error}")))
}

fn snapshot_answer(snapshot: &Snapshot) -> CallResult<*const c_char> {
    Ok(text_answer(&serde_json::to_string(snapshot).map_err(Failure::argument)?))
}

/// Gives an agent as text, for a saved game. It holds even a half-finished action, and a pending swap.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_save(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    saved: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(saved, || {
        let snapshot = read_agent(runtime, agent, |runtime, agent| runtime.save(agent))?;
        snapshot_answer(&snapshot)
    })
}

/// Keeps an agent's last `seconds` from now on, for regraft_recording. That takes 8 MB at most. With 0 it stops.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_record(runtime: RegraftRuntime, agent: RegraftAgent, seconds: f64) -> RegraftResult {
    guarded(|| change(runtime, agent, move |_, agent| agent.record(seconds)))
}

/// Gives what an agent has kept, as the text of a `*.recording.json` file that the editor can replay.
/// REGRAFT_NOT_FOUND if it hasn't been ticked since regraft_record.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_recording(
    runtime: RegraftRuntime,
    agent: RegraftAgent,
    text: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(text, || {
        let recording = read_agent(runtime, agent, |runtime, agent| runtime.recording(agent))?;
        let recording =
            recording.ok_or_else(|| Failure::new(REGRAFT_NOT_FOUND, "nothing of this agent has been recorded"))?;
        Ok(text_answer(&recording.to_json()))
    })
}

/// Raises REGRAFT_EVENT_TASK_STARTED again for each task that an agent waits for. Call it after regraft_restore,
/// unless the game has restored its own side of those tasks.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_restart_tasks(runtime: RegraftRuntime, agent: RegraftAgent) -> RegraftResult {
    guarded(|| change(runtime, agent, |_, agent| agent.restart_tasks()))
}

/// Makes an agent from what regraft_save gave. REGRAFT_EVENT_LOST names each thing that it can't take to the trees as
/// they are now, and if an action is among them, REGRAFT_EVENT_RESTARTED comes first. `name` and `agent_data` are as
/// for regraft_spawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_restore(
    runtime: RegraftRuntime,
    saved: *const c_char,
    name: *const c_char,
    agent_data: *mut c_void,
    agent: Option<&mut MaybeUninit<RegraftAgent>>,
) -> RegraftResult {
    guarded_with_answer(agent, || {
        let snapshot = unsafe { read_snapshot(saved) }?;
        let name = unsafe { optional_text(name) }?;
        runtime.with(|level| {
            let restored = level.runtime.restore(&snapshot)?;
            let agent = level.npcs.add(restored.agent, name, UserData::new(agent_data))?;
            if let Some(reason) = restored.restarted {
                level.events().add_restart(agent, reason);
            }
            for loss in restored.lost {
                level.events().add(agent, Event::Lost { loss });
            }
            Ok(agent)
        })
    })
}

/// Gives an actor key's value in a saved agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_saved_get(
    saved: *const c_char,
    key: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || {
        let key = unsafe { text(key) }?;
        let missing = || Failure::new(REGRAFT_NOT_FOUND, format!("the saved agent has no actor key `{key}`"));
        Ok(value_answer(unsafe { read_snapshot(saved) }?.value(key).ok_or_else(missing)?))
    })
}

/// Gives a saved agent again, with an actor key set or added. With a null `value`, the key is taken out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_saved_set(
    saved: *const c_char,
    key: *const c_char,
    value: Option<&RegraftValue>,
    changed: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(changed, || {
        let mut snapshot = unsafe { read_snapshot(saved) }?;
        let key = unsafe { text(key) }?;
        snapshot.remove_key(key);
        if value.is_some() {
            snapshot.set_value(key, unsafe { RegraftValue::read(value) }?);
        }
        snapshot_answer(&snapshot)
    })
}

/// Gives the kinds of the actions and waits that a saved agent was running, a line each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_saved_running(
    saved: *const c_char,
    kinds: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(kinds, || {
        let running = unsafe { read_snapshot(saved) }?.running();
        Ok(text_answer(&running.iter().map(|(_, kind)| format!("{kind}\n")).collect::<String>()))
    })
}
