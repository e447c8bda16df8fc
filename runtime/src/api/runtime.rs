//! What a game holds: its nodes, the compiled project, and the world blackboard.

use std::path::Path;
use std::sync::Arc;

use regraft_formats::{Problem, SourceFile, Sources, Type};

use super::handlers::Handlers;
use super::swapper::SwapQueue;
use super::{Context, Nodes};
use crate::base::{AgentView, Error, ErrorKind, Value};
use crate::bind::{BoundTree, Library};
use crate::compile::{Project, resolve_type};
use crate::project::Versions;
use crate::state::{Agent, AgentCore, World};

/// Runs a project's trees for one level.
///
/// Ticking takes `&self`, so any number of threads can tick their own agents at once.
pub struct Runtime<C: Context> {
    pub(super) handlers: Handlers<C>,
    pub(crate) versions: Versions,
    pub(crate) world: World,
    pub(super) swap_queue: SwapQueue,
    #[cfg(feature = "live")]
    pub(crate) feed: Option<Box<dyn super::SaveFeed>>,
}

impl<C: Context> Runtime<C> {
    /// Loads the project in `folder`. A tree with errors doesn't stop the others: see [`Self::problems`].
    ///
    /// # Errors
    /// If the folder can't be read.
    pub fn load(folder: impl AsRef<Path>, nodes: Nodes<C>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let unreadable = |error| Error::new(ErrorKind::Io, format!("can't read {}: {error}", folder.display()));
        Ok(Self::from_sources(Sources::read(folder).map_err(unreadable)?, nodes).prepared())
    }

    /// Loads a project from memory: each file's project-relative path, and its bytes.
    pub fn from_files(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>, nodes: Nodes<C>) -> Self {
        Self::from_sources(parse(files).collect(), nodes).prepared()
    }

    fn prepared(self) -> Self {
        self.library().prepare();
        self
    }

    /// Takes files that are parsed already. Unlike the other ways to load, it compiles each tree only when that is
    /// first needed, which suits a tool that runs one. [`Self::problems`] compiles them all.
    pub fn from_sources(sources: Sources, nodes: Nodes<C>) -> Self {
        let handlers = Handlers::new(&nodes.registered, nodes.handlers);
        Self::new(handlers, Project::for_game(sources, nodes.registered.into()))
    }

    /// A fresh runtime that shares this one's compiled trees. `nodes` must be registered as this one's were.
    #[doc(hidden)]
    pub fn with_same_trees(&self, nodes: Nodes<C>) -> Self {
        Self::new(Handlers::new(&nodes.registered, nodes.handlers), self.versions.running.clone())
    }

    fn new(mut handlers: Handlers<C>, project: Project) -> Self {
        handlers.follow(&project.library.layout);
        let mut world = World::default();
        world.follow(None, &project.library.layout);
        Self {
            handlers,
            versions: Versions::new(project),
            world,
            swap_queue: SwapQueue::new(),
            #[cfg(feature = "live")]
            feed: None,
        }
    }

    #[inline]
    pub(crate) fn library(&self) -> &Arc<Library> {
        &self.versions.running.library
    }

    /// Everything that is wrong with the loaded files.
    pub fn problems(&self) -> Vec<Problem> {
        self.versions.running.problems()
    }

    /// The files that agents run.
    pub fn sources(&self) -> &Sources {
        self.versions.running.sources()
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

    /// `value` as a key of type `ty` would hold it, if it fits.
    #[doc(hidden)]
    pub fn fit(&self, value: &Value, ty: &Type) -> Option<Value> {
        resolve_type(ty, &self.sources().project().cloned().unwrap_or_default()).ok()?.fit(value)
    }

    /// Looks at everything in an agent. It allocates, so it is for tools, not for every agent on every frame.
    pub fn inspect(&self, agent: &Agent) -> AgentView {
        agent.inspect(&self.world, &self.library().layout)
    }
}

pub(super) fn parse(
    files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
) -> impl Iterator<Item = SourceFile> {
    files.into_iter().map(|(path, bytes)| SourceFile::parse(path.as_ref(), bytes.as_ref()))
}
