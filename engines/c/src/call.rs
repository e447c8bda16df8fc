//! What a callback can ask and do.

use std::cell::Cell;
use std::ffi::c_char;
use std::mem::MaybeUninit;

use regraft::Call;

use crate::{
    CallResult, Failure, REGRAFT_BAD_HANDLE, REGRAFT_NOT_FOUND, REGRAFT_RUNNING, RegraftMessage, RegraftRecipient,
    RegraftResult, RegraftStatus, RegraftValue, guarded, guarded_with_answer, status_to_c, text, value_answer,
};

/// One call of a callback. It is valid on that thread until the callback returns.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftCall {
    /// Zero is no handle.
    pub id: u64,
}

/// How a call stands.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftCallInfo {
    /// Seconds of game time since the agent was spawned.
    pub now: f64,
    /// The seconds that this call should account for. It is 0 if another action has used this tick.
    pub dt: f32,
    /// Whether the node starts with this call.
    pub is_first: i32,
    /// Whether an interruption waits for this action to reach a safe point.
    pub yield_requested: i32,
    /// How many children a decorator or a composite has.
    pub child_count: i32,
    /// The index of the child that has just finished, or -1.
    pub finished_child: i32,
    /// That child's result.
    pub child_status: RegraftStatus,
}

/// The innermost callback that is running on this thread.
#[derive(Clone, Copy)]
struct CurrentCall {
    id: u64,
    /// Points to its [`Call`], whose lifetime a static can't name.
    call: *mut (),
}

thread_local! {
    static CURRENT: Cell<CurrentCall> = const { Cell::new(CurrentCall { id: 0, call: std::ptr::null_mut() }) };
}

/// Runs `callback` with a handle to `call`, which is valid until it returns.
pub(crate) fn with_call_handle<T>(call: &mut Call, callback: impl FnOnce(RegraftCall) -> T) -> T {
    // The top bit keeps it apart from the handles of tables.
    let id = crate::handle::generation() | 1 << 63;
    let outer = CURRENT.replace(CurrentCall { id, call: std::ptr::from_mut(call).cast() });
    let answer = callback(RegraftCall { id });
    CURRENT.set(outer);
    answer
}

fn with_call<T>(handle: RegraftCall, work: impl FnOnce(&mut Call) -> CallResult<T>) -> CallResult<T> {
    let CurrentCall { id, call } = CURRENT.get();
    // SAFETY: while `CURRENT` has this id, `with_call_handle` holds the only other borrow of the call and doesn't use
    // it. `work` never runs a callback, so no second reference is made meanwhile.
    match unsafe { call.cast::<Call>().as_mut() }.filter(|_| id == handle.id) {
        Some(call) => work(call),
        None => Err(Failure::new(REGRAFT_BAD_HANDLE, "this call isn't the one that is going on, on this thread")),
    }
}

fn no_parameter(name: &str) -> Failure {
    Failure::new(REGRAFT_NOT_FOUND, format!("this node has no parameter `{name}`"))
}

/// Says how a call stands.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_call_info(
    call: RegraftCall,
    info: Option<&mut MaybeUninit<RegraftCallInfo>>,
) -> RegraftResult {
    let describe = |call: &mut Call| {
        let (finished_child, child_status) =
            call.finished_child().map_or((-1, REGRAFT_RUNNING), |(child, status)| (child as i32, status_to_c(status)));
        Ok(RegraftCallInfo {
            now: call.now(),
            dt: call.dt(),
            is_first: call.is_first().into(),
            yield_requested: call.yield_requested().into(),
            child_count: call.child_count() as i32,
            finished_child,
            child_status,
        })
    };
    guarded_with_answer(info, || with_call(call, describe))
}

/// Gives a parameter's argument: its literal, or what its key holds now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_call_get(
    call: RegraftCall,
    param: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || {
        let param = unsafe { text(param) }?;
        let value = with_call(call, |call| call.value(param).ok_or_else(|| no_parameter(param)))?;
        Ok(value_answer(&value))
    })
}

/// Writes to the key that the tree bound to an output. A value that doesn't fit is ignored, and after
/// regraft_listen raises REGRAFT_EVENT_FAULT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_call_set(
    call: RegraftCall,
    param: *const c_char,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| {
        let param = unsafe { text(param) }?;
        let value = unsafe { RegraftValue::read(value) }?;
        with_call(call, |call| {
            if call.value(param).is_none() {
                return Err(no_parameter(param));
            }
            call.set_value(param, &value);
            Ok(())
        })
    })
}

/// Says whether the action may be interrupted before its next call. It may, unless it says otherwise in each call.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_call_set_safe(call: RegraftCall, is_safe: i32) -> RegraftResult {
    guarded(|| {
        with_call(call, |call| {
            call.set_safe(is_safe != 0);
            Ok(())
        })
    })
}

/// Gives a number from 0 up to 1, from the agent's own dice, which are saved with it.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_call_random(call: RegraftCall, number: Option<&mut MaybeUninit<f64>>) -> RegraftResult {
    guarded_with_answer(number, || with_call(call, |call| Ok(call.random())))
}

/// Tells "Why?" the reason for which this call is about to answer REGRAFT_FAILURE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_call_fail_because(call: RegraftCall, reason: *const c_char) -> RegraftResult {
    guarded(|| {
        let reason = unsafe { text(reason) }?;
        with_call(call, |call| {
            call.fail_because(reason);
            Ok(())
        })
    })
}

/// Sends an event, as a `send` node does. A condition can't.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_call_send(
    call: RegraftCall,
    to: RegraftRecipient,
    message: Option<&RegraftMessage>,
) -> RegraftResult {
    guarded(|| {
        let to = unsafe { to.read() }?;
        let message = unsafe { RegraftMessage::read(message) }?;
        with_call(call, |call| {
            call.send(to, message);
            Ok(())
        })
    })
}
