//! Swap requests from other threads: one shared queue, with no lock on the way in.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use crossbeam_channel::{Receiver, Sender};

/// Requests swaps for one agent from any thread, without holding the agent or the runtime.
///
/// The agent takes them on its first tick after the next [`Runtime::update`](crate::Runtime::update). What becomes of
/// each is in its event stream.
#[derive(Clone, Debug)]
pub struct Swapper {
    agent: Weak<()>,
    queue: Sender<(Weak<()>, SwapRequest)>,
}

/// A slot, and the tree to mount in it.
type SwapRequest = (String, Option<String>);

impl Swapper {
    /// Asks for `tree` to be mounted in `slot`, or with none, for the slot to be emptied.
    pub fn swap(&self, slot: &str, tree: Option<&str>) {
        // With the runtime gone there is no one left to swap for.
        self.queue.send((self.agent.clone(), (slot.to_owned(), tree.map(str::to_owned)))).ok();
    }
}

pub(crate) struct SwapQueue {
    sender: Sender<(Weak<()>, SwapRequest)>,
    receiver: Receiver<(Weak<()>, SwapRequest)>,
    /// Sorted requests, by the address of their agent's token. The `Weak` keeps that address from being reused.
    waiting: HashMap<usize, Waiting>,
}

struct Waiting {
    agent: Weak<()>,
    requests: Vec<SwapRequest>,
    /// Set by the agent's tick, which shares the runtime and so can't remove them.
    taken: AtomicBool,
}

impl SwapQueue {
    pub fn new() -> Self {
        let (sender, receiver) = crossbeam_channel::unbounded();
        Self { sender, receiver, waiting: HashMap::new() }
    }

    pub fn swapper(&self, token: &Arc<()>) -> Swapper {
        Swapper { agent: Arc::downgrade(token), queue: self.sender.clone() }
    }

    /// Sorts what has arrived by agent, and says whether anything had.
    pub fn sort(&mut self) -> bool {
        self.waiting.retain(|_, waiting| !*waiting.taken.get_mut() && waiting.agent.strong_count() > 0);
        // Only what is there now, so that a thread that never stops sending can't hold the frame up.
        let count = self.receiver.len();
        for (agent, request) in self.receiver.try_iter().take(count) {
            let fresh = Waiting { agent, requests: Vec::new(), taken: AtomicBool::new(false) };
            let requests = &mut self.waiting.entry(fresh.agent.as_ptr().addr()).or_insert(fresh).requests;
            requests.retain(|(slot, _)| *slot != request.0);
            requests.push(request);
        }
        count > 0
    }

    /// The requests that wait for the agent with this token.
    pub fn peek(&self, token: &Arc<()>) -> &[SwapRequest] {
        let waiting = self.waiting.get(&Arc::as_ptr(token).addr());
        waiting.filter(|waiting| !waiting.taken.load(Ordering::Relaxed)).map_or(&[], |waiting| &waiting.requests)
    }

    pub fn take(&self, token: &Arc<()>) -> &[SwapRequest] {
        let requests = self.peek(token);
        self.waiting.get(&Arc::as_ptr(token).addr()).inspect(|waiting| waiting.taken.store(true, Ordering::Relaxed));
        requests
    }
}
