//! What a callback can ask and do.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use regraft::Call;

use crate::callback::with_call;
use crate::{
    Failure, REGRAFT_NOT_FOUND, REGRAFT_RUNNING, RegraftMessage, RegraftRecipient, RegraftResult, RegraftStatus,
    RegraftValue, guarded, guarded_with_answer, status_to_c, text, value_answer,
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

impl RegraftCallInfo {
    #[inline]
    pub(crate) fn of(call: &Call) -> Self {
        let (finished_child, child_status) =
            call.finished_child().map_or((-1, REGRAFT_RUNNING), |(child, status)| (child as i32, status_to_c(status)));
        Self {
            now: call.now(),
            dt: call.dt(),
            is_first: call.is_first().into(),
            yield_requested: call.yield_requested().into(),
            child_count: call.child_count() as i32,
            finished_child,
            child_status,
        }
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
    guarded_with_answer(info, || with_call(call, |call| Ok(RegraftCallInfo::of(call))))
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
