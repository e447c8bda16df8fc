//! Many agents, of which only those that have something to do are ticked.

mod block;
mod chunk;
mod keys;
mod sleep;

use block::{BLOCK, Block};
pub use chunk::{Chunk, Turn};
pub use keys::Keys;
pub use sleep::Sleep;

use super::{Context, Runtime};
use crate::base::{Entity, Error, Key, KeyValue, Value};
use crate::state::Agent;

/// Owns many agents of one runtime, and doesn't touch one that is asleep: in a wait, on an external action, or in an
/// action that [asked to sleep](crate::Call::sleep_until). They run exactly as they would if each were ticked in
/// every frame.
///
/// Agents are numbered as in a `Vec`, so a game can keep its own data for each under the same index.
#[derive(Clone, Default)]
pub struct Crowd {
    agents: Vec<Agent>,
    /// One for each [`BLOCK`] agents.
    blocks: Vec<Block>,
}

impl Crowd {
    /// How many agents each of [`Self::chunks`] has, apart from the last.
    const CHUNK: usize = 16 * BLOCK;

    /// An empty crowd.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many agents it has.
    pub fn len(&self) -> usize {
        self.agents.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.agents.is_empty()
    }

    /// How many of its agents are asleep.
    pub fn asleep(&self) -> usize {
        self.blocks.iter().map(|block| block.asleep.count_ones() as usize).sum()
    }

    /// Adds an agent, and gives its index.
    pub fn push(&mut self, agent: Agent) -> usize {
        self.agents.push(agent);
        self.blocks.resize(self.agents.len().div_ceil(BLOCK), Block::AWAKE);
        self.agents.len() - 1
    }

    /// Takes an agent out, and moves the last one to its index. To end its actions, [abort](Runtime::abort) it.
    pub fn swap_remove(&mut self, index: usize) -> Option<Agent> {
        self.agent_mut(index)?;
        self.agent_mut(self.len() - 1);
        let agent = self.agents.swap_remove(index);
        self.blocks.truncate(self.agents.len().div_ceil(BLOCK));
        Some(agent)
    }

    /// An agent, to look at or to save. It sleeps on. This takes `&mut self` to bring its clock up to date.
    pub fn agent(&mut self, index: usize) -> Option<&Agent> {
        let agent = self.agents.get_mut(index)?;
        self.blocks[index / BLOCK].bring_clock_up(index % BLOCK, agent);
        Some(agent)
    }

    /// An agent, to fire an event at, to swap, or to change in any other way. It is ticked in the next frame.
    #[inline]
    pub fn agent_mut(&mut self, index: usize) -> Option<&mut Agent> {
        let agent = self.agents.get_mut(index)?;
        self.blocks[index / BLOCK].wake(index % BLOCK, agent);
        Some(agent)
    }

    /// Every agent, as [`Self::agent_mut`] gives it. Only those that are taken from the iterator are woken.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Agent> {
        let blocks = &mut self.blocks;
        self.agents.iter_mut().enumerate().map(|(index, agent)| {
            blocks[index / BLOCK].wake(index % BLOCK, agent);
            agent
        })
    }

    /// As [`Agent::get`], for the agent at `index`.
    #[inline]
    pub fn get<T: KeyValue>(&self, index: usize, key: Key<T>) -> Option<T> {
        self.agents.get(index)?.get(key)
    }

    /// As [`Agent::set`], for the agent at `index`. It wakes only if that may change a test's answer.
    ///
    /// # Errors
    /// If there is no such agent or key, or the key has another type.
    #[inline]
    pub fn set<T: KeyValue>(&mut self, index: usize, key: Key<T>, value: T) -> Result<(), Error> {
        self.set_some(key, [(index, value)])
    }

    /// As [`Self::set`], for a key that is only known at run time.
    ///
    /// # Errors
    /// If there is no such agent or key, or the value doesn't fit it.
    pub fn set_value(&mut self, index: usize, key: &str, value: &Value) -> Result<(), Error> {
        let agent = self.agents.get_mut(index).ok_or_else(|| chunk::no_such_agent(index))?;
        let result = agent.set_value(key, value);
        if agent.core.is_roused() {
            self.blocks[index / BLOCK].wake(index % BLOCK, agent);
        }
        result
    }

    /// Sets a key, or a tuple of keys, of each agent in turn, for as long as there are `values`.
    ///
    /// # Errors
    /// The first that [`Self::set`] would give. The other agents are set.
    #[inline(always)]
    pub fn set_all<K: Keys>(&mut self, keys: K, values: impl IntoIterator<Item = K::Values>) -> Result<(), Error> {
        self.whole().set_all(keys, values)
    }

    /// As [`Self::set_all`], for the agents at the indices that come with the values. It stops at an index that is
    /// too large.
    ///
    /// # Errors
    /// The first that [`Self::set`] would give.
    #[inline(always)]
    pub fn set_some<K: Keys>(
        &mut self,
        keys: K,
        values: impl IntoIterator<Item = (usize, K::Values)>,
    ) -> Result<(), Error> {
        self.whole().set_some(keys, values)
    }

    /// As [`Runtime::forget_entities`]. It wakes only the agents that held one.
    pub fn forget_entities<C: Context>(&mut self, runtime: &mut Runtime<C>, entities: &[Entity]) {
        if entities.is_empty() {
            return;
        }
        runtime.forget_entities(entities.iter().copied(), &mut self.agents);
        for (index, agent) in self.agents.iter_mut().enumerate().filter(|(_, agent)| agent.core.is_roused()) {
            self.blocks[index / BLOCK].wake(index % BLOCK, agent);
        }
    }

    /// Moves every agent on by `dt` seconds. `each` gets the index and the [`Turn`] of those that are awake, in order,
    /// and ticks them. The status of the others is Running.
    ///
    /// A sleeper gets no turn, so write keys before this, and not in `each`. To freeze an agent, take it out with
    /// [`Self::swap_remove`], or wake it with [`Self::agent_mut`] and then leave its turns unused.
    #[inline(always)]
    pub fn tick<C: Context>(&mut self, runtime: &Runtime<C>, dt: f32, each: impl FnMut(usize, &mut Turn<C>)) {
        self.whole().tick(runtime, dt, each);
    }

    /// For a binding whose nodes may look at the crowd: takes out an agent that has left its turn unused, to be ticked
    /// with [`Runtime::tick`]. The `stand_in`, or else a copy, holds its place until [`Self::take_back`].
    #[doc(hidden)]
    pub fn lend(&mut self, index: usize, stand_in: Option<Agent>) -> Option<Agent> {
        let agent = self.agent_mut(index)?;
        agent.forget_naps();
        let stand_in = stand_in.unwrap_or_else(|| agent.clone());
        Some(std::mem::replace(agent, stand_in))
    }

    /// Takes back an agent that has just been ticked, and gives its stand-in.
    #[doc(hidden)]
    pub fn take_back(&mut self, index: usize, agent: Agent) -> Option<Agent> {
        let stand_in = std::mem::replace(self.agents.get_mut(index)?, agent);
        self.blocks[index / BLOCK].put_to_sleep_if_idle(index % BLOCK, &self.agents[index]);
        Some(stand_in)
    }

    /// Splits it for the game's own threads. A frame ticks each chunk once.
    pub fn chunks(&mut self) -> impl ExactSizeIterator<Item = Chunk<'_>> {
        self.agents.chunks_mut(Self::CHUNK).zip(self.blocks.chunks_mut(Self::CHUNK / BLOCK)).enumerate().map(chunk)
    }

    /// As [`Self::chunks`], for rayon's threads.
    #[cfg(feature = "rayon")]
    pub fn par_chunks(&mut self) -> impl rayon::iter::IndexedParallelIterator<Item = Chunk<'_>> {
        use rayon::prelude::*;
        let blocks = self.blocks.par_chunks_mut(Self::CHUNK / BLOCK);
        self.agents.par_chunks_mut(Self::CHUNK).zip(blocks).enumerate().map(chunk)
    }

    #[inline(always)]
    fn whole(&mut self) -> Chunk<'_> {
        Chunk { start: 0, agents: &mut self.agents, blocks: &mut self.blocks }
    }
}

fn chunk<'a>((number, (agents, blocks)): (usize, (&'a mut [Agent], &'a mut [Block]))) -> Chunk<'a> {
    Chunk { start: number * Crowd::CHUNK, agents, blocks }
}

impl FromIterator<Agent> for Crowd {
    fn from_iter<I: IntoIterator<Item = Agent>>(agents: I) -> Self {
        let agents: Vec<_> = agents.into_iter().collect();
        Self { blocks: vec![Block::AWAKE; agents.len().div_ceil(BLOCK)], agents }
    }
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Crowd").field("len", &self.len()).field("asleep", &self.asleep()).finish()
    }
}
