//! What a game holds: its nodes, the compiled project, and the world blackboard.

use std::sync::Arc;

use regraft_terms::Problem;

use super::handlers::Handlers;
use super::swapper::SwapQueue;
use super::{Context, Nodes};
use crate::base::{AgentView, Error, Reload};
use crate::bind::{BoundTree, Library};
use crate::bundle;
use crate::state::{Agent, AgentCore, World};

/// Runs a project's trees for one level.
///
/// Ticking takes `&self`, so any number of threads can tick their own agents at once.
pub struct Runtime<C: Context> {
    pub(super) handlers: Handlers<C>,
    /// The trees that agents run.
    pub(super) library: Arc<Library>,
    /// The files that those come from. A bundle has none.
    #[cfg(feature = "files")]
    pub(crate) versions: Option<crate::project::Versions>,
    pub(crate) world: World,
    pub(super) swap_queue: SwapQueue,
    #[cfg(feature = "live")]
    pub(crate) feed: Option<Box<dyn super::SaveFeed>>,
}

impl<C: Context> Runtime<C> {
    /// Loads a project that `regraft pack` has made into a bundle. A tree that has a node which this game lacks, or
    /// registers with other parameters, doesn't stop the others: see [`Self::problems`].
    ///
    /// Each tree is unpacked when it is first used. [`Self::problems`] unpacks them all.
    ///
    /// # Errors
    /// If the bytes aren't a bundle, or it is damaged, or another version of Regraft has packed it.
    pub fn from_bundle(bytes: &[u8], nodes: Nodes<C>) -> Result<Self, Error> {
        let library = bundle::open(bytes, &nodes.registered)?;
        Ok(Self::new(Handlers::new(&nodes.registered, nodes.handlers), Arc::new(library)))
    }

    pub(super) fn new(mut handlers: Handlers<C>, library: Arc<Library>) -> Self {
        handlers.follow(&library.layout);
        let mut world = World::default();
        world.follow(None, &library.layout);
        Self {
            handlers,
            library,
            #[cfg(feature = "files")]
            versions: None,
            world,
            swap_queue: SwapQueue::new(),
            #[cfg(feature = "live")]
            feed: None,
        }
    }

    #[inline]
    pub(crate) fn library(&self) -> &Arc<Library> {
        &self.library
    }

    /// Everything that is wrong with the loaded files, or that keeps a bundle's tree from running in this game.
    pub fn problems(&self) -> Vec<Problem> {
        #[cfg(feature = "files")]
        if let Some(versions) = &self.versions {
            return versions.running.problems();
        }
        self.library.errors_in_trees()
    }

    /// Takes in what agents and other threads have sent: group writes, claims, events, swap requests and, when
    /// watching, saved files. Call it once a frame.
    pub fn update(&mut self) -> Vec<Reload> {
        self.update_groups();
        if self.swap_queue.sort_arrivals() {
            self.world.stamps.note_mail();
        }
        #[cfg(feature = "live")]
        return self.take_saves();
        #[cfg(not(feature = "live"))]
        Vec::new()
    }

    /// The part of [`Self::update`] that is about groups and events, for a tool that takes saves at other times.
    #[doc(hidden)]
    pub fn update_groups(&mut self) {
        self.world.exchange.update(&mut self.world.outbox.lock(), &self.library.layout);
    }

    /// A new agent of a tree or an archetype. The same `seed` and inputs always give the same run.
    ///
    /// # Errors
    /// If nothing has that name, or the tree has errors.
    pub fn spawn(&self, name: &str, seed: u64) -> Result<Agent, Error> {
        let bound = self.library().archetype(name).unwrap_or_else(|| self.library().main(name))?;
        if bound.archetype.as_ref().is_some_and(|archetype| archetype.group.is_some()) {
            return Ok(self.spawn_in_group(bound, seed));
        }
        Ok(Agent::new(bound, AgentCore::new(seed, self.world.stamps.now)))
    }

    /// It stands apart, so that any other agent is built where the caller wants it, and not copied there.
    #[inline(never)]
    fn spawn_in_group(&self, bound: &Arc<BoundTree>, seed: u64) -> Agent {
        let mut agent = Agent::new(bound, AgentCore::new(seed, self.world.stamps.now));
        self.set_group(&mut agent, bound.archetype.as_ref().and_then(|archetype| archetype.group.as_deref()));
        agent
    }

    /// Looks at everything in an agent. It allocates, so it is for tools, not for every agent on every frame.
    pub fn inspect(&self, agent: &Agent) -> AgentView {
        agent.inspect(&self.world, &self.library().layout)
    }
}
