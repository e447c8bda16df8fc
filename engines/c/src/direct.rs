//! Callbacks that are handed all that they need, so that they needn't call back for it.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use regraft::formats::NodeDescription;
use regraft::{Call, Value};

use crate::{
    AnswerStorage, Caller, REGRAFT_FAILURE, REGRAFT_RUNNING, RegraftAgent, RegraftCall, RegraftCallInfo, RegraftStatus,
    RegraftValue, UserData, c_text,
};

/// One call of a RegraftDirectCallback. All of it is valid until that returns.
#[repr(C)]
pub struct RegraftCallData {
    /// For the `regraft_call_` functions.
    pub call: RegraftCall,
    /// The agent that it is for.
    pub agent: RegraftAgent,
    /// As for a RegraftCallback.
    pub user_data: *mut c_void,
    /// As for a RegraftCallback.
    pub agent_data: *mut c_void,
    /// As for a RegraftCallback.
    pub state: *mut c_void,
    /// What regraft_call_info would give.
    pub info: RegraftCallInfo,
    /// What regraft_call_get would give for each parameter, in the order of the node's description. An output
    /// that the tree has bound to no key has the `kind` 0.
    pub arguments: *const RegraftValue,
    /// The parameters' names.
    pub names: *const *const c_char,
    /// How many there are.
    pub count: usize,
    /// It starts as 0. Setting it to a time on the clock `info.now` promises that calls would do nothing until then,
    /// or until an argument changes. They may then be left out, so go by `now`, and don't add up `dt`.
    pub sleep_until: f64,
    /// It starts as 1. Setting it to 0 is as regraft_call_set_safe with 0.
    pub is_safe: i32,
}

/// A node's code, which gets its time and its arguments with the call.
pub type RegraftDirectCallback = Option<unsafe extern "C" fn(data: *mut RegraftCallData) -> RegraftStatus>;

const ARGUMENTS_ON_STACK: usize = 8;

/// A node's parameters, in the order of its description.
pub(crate) struct Parameters {
    hashes: Vec<u64>,
    _c_names: Vec<CString>,
    /// The addresses of those, laid out as pointers are.
    addresses: Vec<usize>,
}

impl Parameters {
    pub fn of(description: &NodeDescription) -> Arc<Self> {
        let hashes = description.params.keys().map(|name| regraft::name_hash(name)).collect();
        let c_names: Vec<_> = description.params.keys().map(|name| c_text(name)).collect();
        let addresses = c_names.iter().map(|name| name.as_ptr().expose_provenance()).collect();
        Arc::new(Self { hashes, _c_names: c_names, addresses })
    }

    /// # Safety
    /// The game gave `callback` with `user_data`, and `state` has the size that it asked for.
    #[inline]
    pub unsafe fn call(
        &self,
        callback: RegraftDirectCallback,
        (user_data, state): (UserData, *mut c_void),
        caller: Caller,
        call: &mut Call,
    ) -> RegraftStatus {
        let Some(callback) = callback else { return REGRAFT_FAILURE };
        let count = self.hashes.len();
        let mut on_stack = [const { MaybeUninit::<RegraftValue>::uninit() }; ARGUMENTS_ON_STACK];
        let mut on_heap;
        let arguments = if count <= ARGUMENTS_ON_STACK {
            &mut on_stack[..]
        } else {
            on_heap = Box::new_uninit_slice(count);
            &mut on_heap[..]
        };
        // Numbers need none, and making an empty one shows in the time of a call.
        let mut storage = None::<AnswerStorage>;
        for (position, (&hash, argument)) in self.hashes.iter().zip(&mut *arguments).enumerate() {
            call.with_argument(position, hash, |value| {
                argument.write(match value {
                    Some(value @ (Value::String(_) | Value::List(_))) => {
                        RegraftValue::of(value, storage.get_or_insert_default())
                    }
                    Some(value) => RegraftValue::of_plain(value),
                    None => RegraftValue::blank(0),
                });
            });
        }
        let mut data = RegraftCallData {
            call: RegraftCall { id: 0 },
            agent: caller.agent,
            user_data: user_data.pointer(),
            agent_data: caller.data.pointer(),
            state,
            info: RegraftCallInfo::of(call),
            arguments: arguments.as_ptr().cast(),
            names: self.addresses.as_ptr().cast(),
            count,
            sleep_until: 0.0,
            is_safe: 1,
        };
        let status = caller.call_node(call, |handle| {
            data.call = handle;
            unsafe { callback(&raw mut data) }
        });
        if data.is_safe == 0 {
            call.set_safe(false);
        }
        if status == Some(REGRAFT_RUNNING) && data.sleep_until > 0.0 {
            let _running = call.sleep_until(data.sleep_until);
        }
        status.unwrap_or(REGRAFT_FAILURE)
    }
}
