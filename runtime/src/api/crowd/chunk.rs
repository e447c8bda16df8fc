//! A run of a crowd's agents, which one thread works on.

use std::sync::Arc;

use regraft_terms::Status;

use super::Keys;
use super::block::{BLOCK, Block, places};
use crate::api::{Context, Runtime};
use crate::base::{Error, ErrorKind, Event};
use crate::state::Agent;

/// Some neighbouring agents of a [`Crowd`](crate::Crowd), under their indices in it. It can be sent to any thread.
pub struct Chunk<'a> {
    /// The crowd's index of its first agent.
    pub(super) start: usize,
    pub(super) agents: &'a mut [Agent],
    pub(super) blocks: &'a mut [Block],
}

/// One agent's turn in a crowd's frame.
pub struct Turn<'a, C: Context> {
    runtime: &'a Runtime<C>,
    agent: &'a mut Agent,
    dt: f32,
    /// Whether the agent has been ticked and not touched since, and may have nothing to do.
    may_sleep: bool,
}

impl<C: Context> Turn<'_, C> {
    /// Ticks the agent, as [`Runtime::tick`] does.
    #[inline(always)]
    pub fn tick(&mut self, game: &mut C::Of<'_>) -> Status {
        let (status, is_acting) = self.runtime.tick_in_crowd(self.agent, game, self.dt);
        self.may_sleep = !is_acting;
        status
    }

    /// Takes the agent's events, as [`Agent::events`] does.
    #[inline]
    pub fn events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.agent.events()
    }

    /// The agent, to read or to change. Asking for it after the tick keeps it awake for the next frame.
    #[inline]
    pub fn agent(&mut self) -> &mut Agent {
        self.may_sleep = false;
        self.agent
    }
}

impl Chunk<'_> {
    /// The indices that its agents have in the crowd.
    pub fn indices(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.agents.len()
    }

    /// As [`Crowd::set_all`](crate::Crowd::set_all), with a value for each agent of this chunk.
    ///
    /// # Errors
    /// As for that.
    #[inline(always)]
    pub fn set_all<K: Keys>(&mut self, keys: K, values: impl IntoIterator<Item = K::Values>) -> Result<(), Error> {
        self.set_some(keys, self.indices().zip(values))
    }

    /// As [`Crowd::set_some`](crate::Crowd::set_some), for agents of this chunk.
    ///
    /// # Errors
    /// As for that.
    #[inline(always)]
    pub fn set_some<K: Keys>(
        &mut self,
        keys: K,
        values: impl IntoIterator<Item = (usize, K::Values)>,
    ) -> Result<(), Error> {
        let mut result = Ok(());
        // The keys are looked up again only for an agent of another tree. The address is only compared.
        let mut tree = std::ptr::null();
        let mut places = K::Places::default();
        for (index, values) in values {
            let place = index.wrapping_sub(self.start);
            let Some(agent) = self.agents.get_mut(place) else {
                return result.and(Err(no_such_agent(index)));
            };
            if tree != Arc::as_ptr(&agent.main.bound) {
                std::hint::cold_path();
                tree = Arc::as_ptr(&agent.main.bound);
                places = keys.places(agent);
            }
            if let Err(error) = keys.set(agent, &places, values) {
                std::hint::cold_path();
                result = result.and(Err(error));
            }
            agent.warm_up();
            if agent.core.is_roused() {
                std::hint::cold_path();
                self.blocks[place / BLOCK].wake(place % BLOCK, agent);
            }
        }
        result
    }

    /// As [`Crowd::tick`](crate::Crowd::tick), for the agents of this chunk.
    #[inline(always)]
    pub fn tick<C: Context>(&mut self, runtime: &Runtime<C>, dt: f32, mut each: impl FnMut(usize, &mut Turn<C>)) {
        for (number, (block, agents)) in self.blocks.iter_mut().zip(self.agents.chunks_mut(BLOCK)).enumerate() {
            block.start_frame(agents, &runtime.world, dt);
            for place in places(!block.asleep) {
                let Some(agent) = agents.get_mut(place) else { break };
                let mut turn = Turn { runtime, agent, dt, may_sleep: false };
                each(self.start + number * BLOCK + place, &mut turn);
                if turn.may_sleep {
                    block.put_to_sleep_if_idle(place, agent);
                }
            }
        }
    }
}

#[cold]
pub(super) fn no_such_agent(index: usize) -> Error {
    Error::new(ErrorKind::NotFound, format!("there is no agent {index} here"))
}
