//! The callbacks that are running on this thread. Each stands in for its agent, which its tick has locked.

use std::cell::Cell;
use std::sync::Mutex;

use regraft::{Arguments, Call, Value};

use crate::handle::{generation, index};
use crate::level::locked;
use crate::npcs::{Npc, Slot};
use crate::{CallResult, Failure, REGRAFT_BAD_HANDLE, RegraftAgent, RegraftCall, UserData};

/// The agent that a node is called for.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    slot: &'a Slot,
    pub agent: RegraftAgent,
    pub data: UserData,
}

impl regraft::Context for Caller<'static> {
    type Of<'a> = Caller<'a>;
}

/// A callback that is running. Its pointers outlive it, and a static can't name their lifetimes.
struct Running {
    /// That of its [`RegraftCall`].
    id: u64,
    slot: *const Slot,
    agent: RegraftAgent,
    occasion: Occasion,
    outer: *const Running,
}

#[derive(Clone, Copy)]
enum Occasion {
    Node(*mut Call<'static>),
    Function(*const Arguments<'static>),
}

thread_local! {
    static INNERMOST: Cell<*const Running> = const { Cell::new(std::ptr::null()) };
    static LAST_ID: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// The address of each waiting thread's innermost callback.
static WAITING: Mutex<Vec<usize>> = Mutex::new(Vec::new());

/// A number that no call has had. Each thread takes them in batches, so that threads don't meet at one counter.
#[inline]
fn next_id() -> u64 {
    const BATCH_BITS: u32 = 20;
    let mut id = LAST_ID.get().wrapping_add(1);
    if id.trailing_zeros() >= BATCH_BITS {
        // The top bit keeps it apart from the handles of tables.
        id = 1 << 63 | generation() << BATCH_BITS;
    }
    LAST_ID.set(id);
    id
}

impl<'a> Caller<'a> {
    #[inline]
    pub fn new(slot: &'a Slot, npc: &Npc) -> Self {
        Self { slot, agent: npc.handle, data: npc.data }
    }

    /// Runs a node's `callback`, with a handle to `call` that is valid until it returns. None if the agent has been
    /// discarded.
    #[inline]
    pub fn call_node<T>(self, call: &mut Call, callback: impl FnOnce(RegraftCall) -> T) -> Option<T> {
        self.run(Occasion::Node(std::ptr::from_mut(call).cast()), callback)
    }

    pub fn call_function<T>(self, arguments: &Arguments, callback: impl FnOnce() -> T) -> Option<T> {
        self.run(Occasion::Function(std::ptr::from_ref(arguments).cast()), |_| callback())
    }

    /// `callback` is the game's, and can't unwind.
    #[inline]
    fn run<T>(self, occasion: Occasion, callback: impl FnOnce(RegraftCall) -> T) -> Option<T> {
        if !self.slot.holds(self.agent) {
            return None;
        }
        let running = Running { id: next_id(), slot: self.slot, agent: self.agent, occasion, outer: INNERMOST.get() };
        INNERMOST.set(&raw const running);
        let answer = callback(RegraftCall { id: running.id });
        INNERMOST.set(running.outer);
        Some(answer)
    }
}

/// # Safety
/// `innermost` is null, or is running for as long as the result is used.
unsafe fn from<'a>(innermost: *const Running) -> impl Iterator<Item = &'a Running> {
    std::iter::successors(unsafe { innermost.as_ref() }, |running| unsafe { running.outer.as_ref() })
}

fn own<'a>() -> impl Iterator<Item = &'a Running> {
    // SAFETY: they are further up this thread's stack.
    unsafe { from(INNERMOST.get()) }
}

impl Running {
    /// # Safety
    /// Its thread is inside this library, and not in [`with_call`].
    unsafe fn key(&self, key: &str) -> Option<Value> {
        match self.occasion {
            Occasion::Node(call) => unsafe { &*call }.actor_value(key),
            Occasion::Function(arguments) => unsafe { &*arguments }.actor_value(key),
        }
    }
}

#[inline]
pub(crate) fn is_running() -> bool {
    !INNERMOST.get().is_null()
}

/// Whether one of this thread's callbacks is for the agent in this slot.
pub(crate) fn is_for(slot: &Slot) -> bool {
    own().any(|running| std::ptr::eq(running.slot, slot))
}

/// Of the outermost callback's agent.
pub(crate) fn place_of_agent() -> usize {
    own().last().map_or(0, |running| index(running.agent.id))
}

/// None unless [`is_for`] holds.
pub(crate) fn read_own_key(slot: &Slot, key: &str) -> Option<Option<Value>> {
    // SAFETY: this is its thread.
    own().find(|running| std::ptr::eq(running.slot, slot)).map(|running| unsafe { running.key(key) })
}

/// Lets other threads read the keys of the agents that this one has locked, while it waits for one of theirs.
pub(crate) fn while_waiting<T>(wait: impl FnOnce() -> T) -> T {
    struct Listed(usize);
    impl Drop for Listed {
        fn drop(&mut self) {
            locked(&WAITING).retain(|other| *other != self.0);
        }
    }
    if !is_running() {
        return wait();
    }
    let listed = Listed(INNERMOST.get().expose_provenance());
    locked(&WAITING).push(listed.0);
    wait()
}

/// None unless a thread that is waiting has locked this slot.
pub(crate) fn read_waiting_key(slot: &Slot, key: &str) -> Option<Option<Value>> {
    let waiting = locked(&WAITING);
    // SAFETY: a listed thread touches none of its callbacks, and needs this lock to get off the list.
    let mut all = waiting.iter().flat_map(|&address| unsafe { from(std::ptr::with_exposed_provenance(address)) });
    all.find(|running| std::ptr::eq(running.slot, slot)).map(|running| unsafe { running.key(key) })
}

pub(crate) fn with_call<T>(handle: RegraftCall, work: impl FnOnce(&mut Call) -> CallResult<T>) -> CallResult<T> {
    match own().next() {
        // SAFETY: `call_node` holds the only other borrow of the call, and doesn't use it. `work` runs no node.
        Some(&Running { id, occasion: Occasion::Node(call), .. }) if id == handle.id => work(unsafe { &mut *call }),
        _ => Err(Failure::new(REGRAFT_BAD_HANDLE, "this call isn't the one that is going on, on this thread")),
    }
}
