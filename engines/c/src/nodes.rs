//! The game's own nodes.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use regraft::formats::{NodeDescription, Role};
use regraft::{Call, Next, Nodes, Status};

use crate::handle::Table;
use crate::{Failure, Outcome, RegraftCall, RegraftResult, answering, guarded, lend_call, lending, text};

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

pub(crate) fn status_in(status: RegraftStatus) -> Status {
    if status == REGRAFT_RUNNING { Status::Running } else { (status == REGRAFT_SUCCESS).into() }
}

pub(crate) fn status_out(status: Status) -> RegraftStatus {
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
pub(crate) struct UserData(usize);

impl UserData {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn pointer(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

impl regraft::Context for UserData {
    type Of<'a> = Self;
}

#[derive(Clone, Copy)]
struct Code {
    tick: RegraftCallback,
    abort: RegraftCallback,
    user_data: UserData,
    words: usize,
}

const MAX_STATE_BYTES: usize = 1 << 16;

static TABLE: Mutex<Table<Vec<(String, NodeDescription, Code)>>> = Mutex::new(Table::new("set of nodes"));

fn table() -> MutexGuard<'static, Table<Vec<(String, NodeDescription, Code)>>> {
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Code {
    fn run(self, callback: RegraftCallback, state: &mut [u64], agent: UserData, call: &mut Call) -> RegraftStatus {
        let state = if self.words == 0 { std::ptr::null_mut() } else { state.as_mut_ptr().cast() };
        // SAFETY: the game gave this function with this pointer, and `state` has the size that it asked for.
        let run = |callback: unsafe extern "C" fn(_, _, _, _) -> _| {
            lend_call(call, |call| unsafe { callback(call, self.user_data.pointer(), agent.pointer(), state) })
        };
        callback.map_or(REGRAFT_FAILURE, run)
    }

    /// `words` gives an `S` as that many words.
    fn register<'n, S: regraft::State>(
        self,
        nodes: &'n mut Nodes<UserData>,
        name: &str,
        role: Role,
        words: fn(&mut S, usize) -> &mut [u64],
    ) -> regraft::Registration<'n, UserData> {
        let next = move |state: &mut S, agent: &mut UserData, call: &mut Call| match self.run(
            self.tick,
            words(state, self.words),
            *agent,
            call,
        ) {
            child @ REGRAFT_RUN_CHILD.. if role != Role::Action => {
                Next::Child((child - REGRAFT_RUN_CHILD).unsigned_abs())
            }
            status => status_in(status).into(),
        };
        nodes.with_state(name, role, next, move |state, agent, call| {
            _ = self.run(self.abort, words(state, self.words), *agent, call)
        })
    }
}

pub(crate) fn registered(handle: RegraftNodes) -> Outcome<Nodes<UserData>> {
    let mut nodes = Nodes::<UserData>::new();
    for &(ref name, ref description, code) in table().get(handle.id)?.iter() {
        let registration = match description.role {
            Role::Action if code.tick.is_none() => nodes.external_action(name),
            Role::Condition => {
                nodes.condition(name, move |agent, call| code.run(code.tick, &mut [], *agent, call) == REGRAFT_SUCCESS)
            }
            Role::Service => nodes.service(name, move |agent, call| _ = code.run(code.tick, &mut [], *agent, call)),
            // Two words lie in the agent itself.
            role if code.words <= 2 => code.register::<[u64; 2]>(&mut nodes, name, role, |state, _| state),
            role => code.register::<Vec<u64>>(&mut nodes, name, role, |state, words| {
                (state.resize(words, 0), state.as_mut_slice()).1
            }),
        };
        registration.describe(|own| own.clone_from(description));
    }
    Ok(nodes)
}

/// Makes an empty set of nodes.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_nodes_create(nodes: Option<&mut MaybeUninit<RegraftNodes>>) -> RegraftResult {
    answering(nodes, || table().insert(Vec::new()).map(|id| RegraftNodes { id }))
}

/// Frees a set of nodes. Runtimes that were loaded with it go on.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_nodes_destroy(nodes: RegraftNodes) -> RegraftResult {
    guarded(|| table().remove(nodes.id))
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
    guarded(|| {
        let (name, description) = unsafe { (text(name)?, text(description)?) };
        let refuse = |cause: &dyn std::fmt::Display| Failure::argument(format!("the node `{name}`: {cause}"));
        let description: NodeDescription = serde_json::from_str(description).map_err(|error| refuse(&error))?;
        let room = if matches!(description.role, Role::Condition | Role::Service) { 0 } else { MAX_STATE_BYTES };
        if state_size > room {
            return Err(refuse(&format!("it can have {room} bytes of state at most")));
        }
        if tick.is_none() && description.role != Role::Action {
            return Err(refuse(&"only an action can do without `tick`"));
        }
        let code = Code { tick, abort, user_data: UserData::new(user_data), words: state_size.div_ceil(8) };
        table().get(nodes.id).map(|nodes| nodes.push((name.to_owned(), description, code)))
    })
}

/// Gives the text of a `*.nodes.json` file that declares these nodes to the editor.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_nodes_export(
    nodes: RegraftNodes,
    json: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    answering(json, || registered(nodes).map(|nodes| lending(|lent| lent.text(&nodes.export()))))
}
