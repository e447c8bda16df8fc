//! The game's own nodes.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard};

use regraft::formats::{NodeDescription, Role};
use regraft::{Call, Next, Nodes, Registration, Status, Type};

use crate::handle::HandleTable;
use crate::level::locked;
use crate::{
    CallResult, Caller, Failure, Function, Parameters, RegraftCall, RegraftDirectCallback, RegraftResult, guarded,
    guarded_with_answer, text, text_answer,
};

/// The nodes that a game implements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftNodes {
    /// Zero is no handle.
    pub id: u64,
}

/// What a node answers.
pub type RegraftStatus = i32;
/// Not done yet.
pub const REGRAFT_RUNNING: RegraftStatus = 0;
/// Done, and it worked.
pub const REGRAFT_SUCCESS: RegraftStatus = 1;
/// Done, and it didn't work. Any number that is no status counts as this.
pub const REGRAFT_FAILURE: RegraftStatus = 2;
/// From a decorator or a composite: add a child's index to this, to run that child until it finishes.
pub const REGRAFT_RUN_CHILD: RegraftStatus = 256;

pub(crate) fn status_from_c(status: RegraftStatus) -> Status {
    if status == REGRAFT_RUNNING { Status::Running } else { (status == REGRAFT_SUCCESS).into() }
}

pub(crate) fn status_to_c(status: Status) -> RegraftStatus {
    match status {
        Status::Running => REGRAFT_RUNNING,
        Status::Success => REGRAFT_SUCCESS,
        Status::Failure => REGRAFT_FAILURE,
    }
}

/// A node's code. `user_data` is its registration's, and `agent_data` its agent's. `state` is its memory: zeroed
/// when it starts, aligned to 8, and saved with the agent, so keep no pointer in it.
pub type RegraftCallback = Option<
    unsafe extern "C" fn(
        call: RegraftCall,
        user_data: *mut c_void,
        agent_data: *mut c_void,
        state: *mut c_void,
    ) -> RegraftStatus,
>;

/// A pointer that we only hand back. It is kept as a number, so that the tables that hold it can be shared.
#[derive(Clone, Copy)]
pub(crate) struct UserData(pub usize);

impl UserData {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn pointer(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

type GameNodes = Nodes<Caller<'static>>;

/// A node as the game added it.
struct GameNode {
    name: String,
    description: NodeDescription,
    code: Code,
}

pub(crate) enum Code {
    Node(Callbacks),
    /// With the type that it returns.
    Function(Function, Type),
}

#[derive(Clone)]
enum Callback {
    Plain(RegraftCallback),
    Direct(RegraftDirectCallback, Arc<Parameters>),
}

impl Callback {
    fn is_null(&self) -> bool {
        matches!(self, Self::Plain(None) | Self::Direct(None, _))
    }
}

#[derive(Clone)]
pub(crate) struct Callbacks {
    tick: Callback,
    abort: Callback,
    user_data: UserData,
    /// The size of the node's state, in words of 8 bytes.
    state_words: usize,
}

const MAX_STATE_BYTES: usize = 1 << 16;
/// A state of up to this many words lies in the agent itself.
const INLINE_STATE_WORDS: usize = 2;

fn node_sets() -> MutexGuard<'static, HandleTable<Vec<GameNode>>> {
    static NODE_SETS: Mutex<HandleTable<Vec<GameNode>>> = Mutex::new(HandleTable::new("set of nodes"));
    locked(&NODE_SETS)
}

/// The bytes of a node's state, in a type that the runtime can save.
trait StateWords: regraft::State {
    /// At least `count` words.
    fn words(&mut self, count: usize) -> &mut [u64];
}

impl StateWords for [u64; INLINE_STATE_WORDS] {
    fn words(&mut self, count: usize) -> &mut [u64] {
        debug_assert!(count <= INLINE_STATE_WORDS, "a larger state is kept in a Vec");
        self
    }
}

impl StateWords for Vec<u64> {
    fn words(&mut self, count: usize) -> &mut [u64] {
        self.resize(count, 0);
        self
    }
}

impl Callbacks {
    #[inline]
    fn run(&self, callback: &Callback, state: &mut [u64], caller: Caller, call: &mut Call) -> RegraftStatus {
        let state = if self.state_words == 0 { std::ptr::null_mut() } else { state.as_mut_ptr().cast() };
        // SAFETY: the game gave this function with this pointer, and `state` has the size that it asked for.
        match *callback {
            Callback::Plain(None) => REGRAFT_FAILURE,
            Callback::Plain(Some(code)) => caller
                .call_node(call, |call| unsafe { code(call, self.user_data.pointer(), caller.data.pointer(), state) })
                .unwrap_or(REGRAFT_FAILURE),
            Callback::Direct(code, ref parameters) => unsafe {
                parameters.call(code, (self.user_data, state), caller, call)
            },
        }
    }

    fn register<'n>(self, nodes: &'n mut GameNodes, name: &str, role: Role) -> Registration<'n, Caller<'static>> {
        match role {
            Role::Action if self.tick.is_null() => nodes.external_action(name),
            Role::Condition => nodes
                .condition(name, move |caller, call| self.run(&self.tick, &mut [], *caller, call) == REGRAFT_SUCCESS),
            Role::Service => nodes.service(name, move |caller, call| {
                self.run(&self.tick, &mut [], *caller, call);
            }),
            _ if self.state_words <= INLINE_STATE_WORDS => {
                self.register_with_state::<[u64; INLINE_STATE_WORDS]>(nodes, name, role)
            }
            _ => self.register_with_state::<Vec<u64>>(nodes, name, role),
        }
    }

    fn register_with_state<'n, S: StateWords>(
        self,
        nodes: &'n mut GameNodes,
        name: &str,
        role: Role,
    ) -> Registration<'n, Caller<'static>> {
        let copy = self.clone();
        let next = move |state: &mut S, caller: &mut Caller, call: &mut Call| {
            let answer = self.run(&self.tick, state.words(self.state_words), *caller, call);
            if answer >= REGRAFT_RUN_CHILD && role != Role::Action {
                Next::Child((answer - REGRAFT_RUN_CHILD).unsigned_abs())
            } else {
                status_from_c(answer).into()
            }
        };
        let abort = move |state: &mut S, caller: &mut Caller, call: &mut Call| {
            copy.run(&copy.abort, state.words(copy.state_words), *caller, call);
        };
        nodes.with_state(name, role, next, abort)
    }
}

/// The game's nodes, as the runtime takes them.
pub(crate) fn build_nodes(handle: RegraftNodes) -> CallResult<GameNodes> {
    let mut nodes = GameNodes::new();
    for GameNode { name, description, code } in node_sets().get(handle.id)?.iter() {
        let registration = match code {
            Code::Node(callbacks) => callbacks.clone().register(&mut nodes, name, description.role),
            &Code::Function(function, ref returns) => {
                nodes
                    .function_of_type(name, returns.clone(), move |caller, arguments| function.call(*caller, arguments))
            }
        };
        registration.describe(|own| own.clone_from(description));
    }
    Ok(nodes)
}

pub(crate) fn read_description(name: &str, json: &str) -> CallResult<NodeDescription> {
    serde_json::from_str(json).map_err(|error| Failure::argument(format!("the node `{name}`: {error}")))
}

pub(crate) fn add_node(nodes: RegraftNodes, name: &str, description: NodeDescription, code: Code) -> CallResult {
    node_sets().get(nodes.id)?.push(GameNode { name: name.to_owned(), description, code });
    Ok(())
}

/// Makes an empty set of nodes.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_nodes_create(nodes: Option<&mut MaybeUninit<RegraftNodes>>) -> RegraftResult {
    guarded_with_answer(nodes, || node_sets().insert(Vec::new()).map(|id| RegraftNodes { id }))
}

/// Frees a set of nodes. Runtimes that were loaded with it go on.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_nodes_destroy(nodes: RegraftNodes) -> RegraftResult {
    guarded(|| node_sets().remove(nodes.id))
}

/// Adds a node. `description` is its entry of a `*.nodes.json` file, such as
/// `{"role": "action", "params": {"speed": {"type": "float"}}}`.
///
/// `abort` is called if the node is interrupted, and may be null. Its answer is ignored, as a service's is. An action
/// with a null `tick` runs elsewhere, and gets no callbacks: see REGRAFT_EVENT_TASK_STARTED.
///
/// Conditions and services have no state, and others up to 65,536 bytes, of which 16 need no allocation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_nodes_add(
    nodes: RegraftNodes,
    name: *const c_char,
    description: *const c_char,
    state_size: usize,
    tick: RegraftCallback,
    abort: RegraftCallback,
    user_data: *mut c_void,
) -> RegraftResult {
    let callbacks = |_: &NodeDescription| [tick, abort].map(Callback::Plain);
    guarded(|| unsafe { add_callbacks(nodes, text(name)?, text(description)?, state_size, user_data, callbacks) })
}

/// As regraft_nodes_add, for callbacks that get their time and their arguments with the call. That is quicker, above
/// all from another language.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_nodes_add_direct(
    nodes: RegraftNodes,
    name: *const c_char,
    description: *const c_char,
    state_size: usize,
    tick: RegraftDirectCallback,
    abort: RegraftDirectCallback,
    user_data: *mut c_void,
) -> RegraftResult {
    let callbacks = |node: &NodeDescription| [tick, abort].map(|code| Callback::Direct(code, Parameters::of(node)));
    guarded(|| unsafe { add_callbacks(nodes, text(name)?, text(description)?, state_size, user_data, callbacks) })
}

fn add_callbacks(
    nodes: RegraftNodes,
    name: &str,
    description: &str,
    state_size: usize,
    user_data: *mut c_void,
    callbacks: impl FnOnce(&NodeDescription) -> [Callback; 2],
) -> CallResult {
    let description = read_description(name, description)?;
    let [tick, abort] = callbacks(&description);
    let refuse = |cause: &str| Failure::argument(format!("the node `{name}`: {cause}"));
    if description.role == Role::Function {
        return Err(refuse("a function is added with regraft_nodes_add_function"));
    }
    let room = if matches!(description.role, Role::Condition | Role::Service) { 0 } else { MAX_STATE_BYTES };
    if state_size > room {
        return Err(refuse(&format!("it can have {room} bytes of state at most")));
    }
    if tick.is_null() && description.role != Role::Action {
        return Err(refuse("only an action can do without `tick`"));
    }
    let callbacks = Callbacks { tick, abort, user_data: UserData::new(user_data), state_words: state_size.div_ceil(8) };
    add_node(nodes, name, description, Code::Node(callbacks))
}

/// Gives the text of a `*.nodes.json` file that declares these nodes to the editor.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_nodes_export(
    nodes: RegraftNodes,
    json: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(json, || Ok(text_answer(&build_nodes(nodes)?.export())))
}
