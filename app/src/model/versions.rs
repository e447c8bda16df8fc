//! The files as a run has had them, so that a past tick is shown by the trees that it ran.

use std::collections::VecDeque;

use regraft_formats::Sources;

const MAX_VERSIONS: usize = 32;

/// Newest first, each with the number of the first tick that ran it.
#[derive(Default)]
pub struct Versions(VecDeque<(u64, Sources)>);

impl Versions {
    pub fn starting_with(sources: Sources) -> Self {
        Self([(0, sources)].into())
    }

    pub fn add(&mut self, first_tick: u64, sources: Sources) {
        self.0.push_front((first_tick, sources));
        self.0.truncate(MAX_VERSIONS);
    }

    /// The ticks after `last_tick` have been dropped. A run keeps its newest files, so those run from there on.
    pub fn cut_after(&mut self, last_tick: u64) {
        for (first_tick, _) in &mut self.0 {
            *first_tick = (last_tick + 1).min(*first_tick);
        }
    }

    /// The first tick of the newest version.
    pub fn last_change(&self) -> u64 {
        self.0.front().map_or(0, |&(first_tick, _)| first_tick)
    }

    /// All of them, starting with the one that ran in `tick`, and those before it.
    pub fn nearest_to(&self, tick: u64) -> impl Iterator<Item = &Sources> {
        let then = self.0.iter().position(|&(first_tick, _)| first_tick <= tick).unwrap_or(self.0.len());
        self.0.range(then..).chain(self.0.range(..then).rev()).map(|(_, sources)| sources)
    }
}
