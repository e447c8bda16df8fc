//! Starts a run of large trees again on another thread, since compiling them would hold up a frame after every edit.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use regraft::Problem;
use regraft_formats::{ScenarioDoc, SourceFile, Sources, TreeDoc};
use regraft_sandbox::{Simulation, Simulator};

use crate::model::kinds::Kinds;
use crate::model::references::trees_of;
use crate::model::{STACK_BYTES, Wake};

/// Fewer nodes than this compile in a fraction of a frame.
const LARGE_NODE_COUNT: usize = 2_000;

pub(super) type Started = Result<Simulation, Vec<Problem>>;

pub(super) fn is_slow_to_start(sources: &Sources, kinds: &Kinds, scenario: &ScenarioDoc) -> bool {
    let is_large = |names: &mut dyn Iterator<Item = &String>| {
        names.filter_map(|name| sources.tree(name)).flat_map(TreeDoc::nodes).nth(LARGE_NODE_COUNT).is_some()
    };
    // The main tree comes first, since finding the others takes a walk through all of it.
    is_large(&mut [&scenario.tree].into_iter()) || is_large(&mut trees_of(sources, kinds, scenario).iter())
}

/// A run that is being set up on another thread.
pub(super) struct Restart {
    pub sources: Sources,
    file: Arc<SourceFile>,
    seed: Option<u64>,
    result: Receiver<Started>,
    /// Whether the thread has older files than `sources`. It is left to end first, so that threads don't pile up.
    is_outdated: bool,
}

impl Restart {
    pub fn begin(sources: Sources, file: Arc<SourceFile>, seed: Option<u64>, wake: &Wake) -> Self {
        let (sender, result) = channel();
        let work = {
            let sources = sources.clone();
            let file = file.clone();
            let wake = wake.clone();
            move || {
                sender.send(Simulator::new(sources).start_with_seed(&file, seed)).ok();
                wake();
            }
        };
        // If the thread can't start, the channel closes, and `wait` does the work itself.
        std::thread::Builder::new().name("regraft preview".into()).stack_size(STACK_BYTES).spawn(work).ok();
        Self { sources, file, seed, result, is_outdated: false }
    }

    /// Asks for a run of newer files instead.
    pub fn renew(&mut self, sources: Sources) {
        self.sources = sources;
        self.is_outdated = true;
    }

    /// The run, if it is ready.
    pub fn poll(&mut self, wake: &Wake) -> Option<Started> {
        match self.result.try_recv() {
            Ok(_) if self.is_outdated => {
                *self = Self::begin(self.sources.clone(), self.file.clone(), self.seed, wake);
                None
            }
            Ok(started) => Some(started),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(self.wait()),
        }
    }

    /// The run, from the thread if that has the newest files, and otherwise set up here.
    pub fn wait(&self) -> Started {
        let result = if self.is_outdated { None } else { self.result.recv().ok() };
        result.unwrap_or_else(|| Simulator::new(self.sources.clone()).start_with_seed(&self.file, self.seed))
    }
}
