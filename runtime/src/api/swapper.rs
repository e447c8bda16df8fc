//! Swap requests from other threads: one shared queue, with no lock on the way in.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Requests swaps for one agent from any thread, without holding the agent or the runtime.
///
/// The agent takes them on its first tick after the next [`Runtime::update`](crate::Runtime::update). What becomes of
/// each is in its event stream.
#[derive(Clone, Debug)]
pub struct Swapper {
    agent: Weak<()>,
    queue: Sender<(Weak<()>, QueuedSwap)>,
    sent_count: Arc<AtomicUsize>,
}

#[derive(Clone, Debug)]
pub(super) struct QueuedSwap {
    pub slot: String,
    /// None empties the slot.
    pub tree: Option<String>,
}

impl Swapper {
    /// Asks for `tree` to be mounted in `slot`, or with none, for the slot to be emptied.
    pub fn swap(&self, slot: &str, tree: Option<&str>) {
        let swap = QueuedSwap { slot: slot.to_owned(), tree: tree.map(str::to_owned) };
        // With the runtime gone there is no one left to swap for.
        self.queue.send((self.agent.clone(), swap)).ok();
        self.sent_count.fetch_add(1, Ordering::Release);
    }
}

pub(super) struct SwapQueue {
    sender: Sender<(Weak<()>, QueuedSwap)>,
    /// Only a save locks it.
    arrivals: Mutex<Arrivals>,
    /// How many requests have been sent since they were last sorted.
    sent_count: Arc<AtomicUsize>,
    /// Sorted requests, by the address of their agent's mailbox. The `Weak` keeps that address from being reused.
    waiting: HashMap<usize, Waiting>,
}

struct Arrivals {
    receiver: Receiver<(Weak<()>, QueuedSwap)>,
    /// Those that have been received since the last update, keyed as the waiting ones are.
    received: HashMap<usize, Vec<(Weak<()>, QueuedSwap)>>,
}

impl Arrivals {
    fn receive(&mut self, sent_count: &AtomicUsize) {
        // Only what is there now, so that a thread that never stops sending can't hold the frame up.
        let count = sent_count.swap(0, Ordering::Acquire);
        // Each of these has been sent, so it waits at most for another thread to finish writing one before it.
        for (agent, request) in self.receiver.iter().take(count) {
            self.received.entry(agent.as_ptr().addr()).or_default().push((agent, request));
        }
    }
}

struct Waiting {
    agent: Weak<()>,
    requests: Vec<QueuedSwap>,
    /// Set by the agent's tick, which shares the runtime and so can't remove them.
    taken: AtomicBool,
}

impl SwapQueue {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        let arrivals = Mutex::new(Arrivals { receiver, received: HashMap::new() });
        Self { sender, arrivals, sent_count: Arc::default(), waiting: HashMap::new() }
    }

    pub fn swapper(&self, mailbox: &Arc<()>) -> Swapper {
        Swapper { agent: Arc::downgrade(mailbox), queue: self.sender.clone(), sent_count: self.sent_count.clone() }
    }

    /// Sorts what has arrived by agent, and says whether anything had.
    pub fn sort_arrivals(&mut self) -> bool {
        self.waiting.retain(|_, waiting| !*waiting.taken.get_mut() && waiting.agent.strong_count() > 0);
        let arrivals = self.arrivals.get_mut().unwrap_or_else(PoisonError::into_inner);
        arrivals.receive(&self.sent_count);
        let has_any = !arrivals.received.is_empty();
        for (agent, request) in arrivals.received.drain().flat_map(|(_, requests)| requests) {
            let fresh = Waiting { agent, requests: Vec::new(), taken: AtomicBool::new(false) };
            let requests = &mut self.waiting.entry(fresh.agent.as_ptr().addr()).or_insert(fresh).requests;
            requests.retain(|earlier| earlier.slot != request.slot);
            requests.push(request);
        }
        has_any
    }

    /// The requests that wait for the agent with this mailbox.
    fn peek(&self, mailbox: &Arc<()>) -> &[QueuedSwap] {
        let waiting = self.waiting.get(&Arc::as_ptr(mailbox).addr());
        waiting.filter(|waiting| !waiting.taken.load(Ordering::Relaxed)).map_or(&[], |waiting| &waiting.requests)
    }

    /// As [`Self::peek`], and then those that the next update would add.
    pub fn all_for(&self, mailbox: &Arc<()>) -> Vec<QueuedSwap> {
        let mut arrivals = self.arrivals.lock().unwrap_or_else(PoisonError::into_inner);
        arrivals.receive(&self.sent_count);
        let later = arrivals.received.get(&Arc::as_ptr(mailbox).addr()).into_iter().flatten().map(|(_, swap)| swap);
        self.peek(mailbox).iter().chain(later).cloned().collect()
    }

    /// As [`Self::peek`], but only once.
    pub fn take(&self, mailbox: &Arc<()>) -> &[QueuedSwap] {
        let requests = self.peek(mailbox);
        if let Some(waiting) = self.waiting.get(&Arc::as_ptr(mailbox).addr()) {
            waiting.taken.store(true, Ordering::Relaxed);
        }
        requests
    }
}
