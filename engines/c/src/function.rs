//! The game's functions, which expressions call.

use std::ffi::{c_char, c_void};

use regraft::formats::Role;
use regraft::{Arguments, Value};

use crate::nodes::{Code, add_node, read_description};
use crate::{AnswerStorage, Caller, Failure, RegraftNodes, RegraftResult, RegraftValue, UserData, guarded, text};

/// A function's code. `arguments` are in the order of its parameters, and valid until it returns. It must change
/// nothing in the game. Text or a list in its answer must outlive the call, and is then copied at once. An answer
/// whose `kind` is 0 stands for the type's empty value.
pub type RegraftFunction = Option<
    unsafe extern "C" fn(
        arguments: *const RegraftValue,
        count: usize,
        user_data: *mut c_void,
        agent_data: *mut c_void,
        answer: *mut RegraftValue,
    ),
>;

/// A function as the game added it.
#[derive(Clone, Copy)]
pub(crate) struct Function {
    code: RegraftFunction,
    user_data: UserData,
}

impl Function {
    pub fn call(self, caller: Caller, arguments: &Arguments) -> Option<Value> {
        let mut storage = AnswerStorage::default();
        let values: Vec<_> = arguments.values().iter().map(|value| RegraftValue::of(value, &mut storage)).collect();
        let mut answer = RegraftValue::blank(0);
        // SAFETY: the game gave this function with this pointer, and `storage` keeps what `values` point to alive.
        // The answer's pointers are valid by the contract of `RegraftFunction`.
        caller.call_function(arguments, || unsafe {
            self.code?(values.as_ptr(), values.len(), self.user_data.pointer(), caller.data.pointer(), &raw mut answer);
            RegraftValue::read(Some(&answer)).ok()
        })?
    }
}

/// Adds a function that expressions can call, such as `can_see(target)`. `description` is its entry of a
/// `*.nodes.json` file: `{"role": "function", "params": {"target": {"type": "entity"}}, "returns": "bool"}`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_nodes_add_function(
    nodes: RegraftNodes,
    name: *const c_char,
    description: *const c_char,
    function: RegraftFunction,
    user_data: *mut c_void,
) -> RegraftResult {
    guarded(|| {
        let name = unsafe { text(name) }?;
        let description = read_description(name, unsafe { text(description) }?)?;
        let refuse = |cause| Failure::argument(format!("the function `{name}`: {cause}"));
        let returns = description.returns.clone().filter(|_| description.role == Role::Function);
        let returns = returns.ok_or_else(|| refuse("it needs the role `function`, and the type that it `returns`"))?;
        if function.is_none() {
            return Err(refuse("its code is null"));
        }
        let function = Function { code: function, user_data: UserData::new(user_data) };
        add_node(nodes, name, description, Code::Function(function, returns))
    })
}
