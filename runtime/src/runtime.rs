//! What a game holds: its nodes, the compiled project, and the world blackboard.

use std::path::Path;
use std::sync::Arc;

use regraft_formats::{Problem, SourceFile, Sources, Status};

use crate::agent::wrong_type;
use crate::engine::quick::{self, Quick};
use crate::engine::{EVENTS, Firing, Flow, MainFrame, Mind, Run, TAGS, Wanted};
use crate::game::{GameHost, Handler};
use crate::key::hash;
use crate::library::{Library, Link};
use crate::swaps::SwapQueue;
use crate::world::{self, Stamps};
use crate::{Agent, Context, Error, ErrorKind, Event, Key, KeyValue, Listen, Nodes, Reload, Swapper, Value};

/// Runs a project's trees for one level.
///
/// Ticking takes `&self`, so any number of threads can tick their own agents at once.
pub struct Runtime<C: Context> {
    pub(crate) handlers: Box<[Handler<C>]>,
    pub(crate) library: Arc<Library>,
    pub(crate) world: Vec<Value>,
    pub(crate) stamps: Stamps,
    pub(crate) queue: SwapQueue,
    /// The newest version of every file, including those that are held back.
    pub(crate) newest: Sources,
    #[cfg(feature = "live")]
    pub(crate) live: crate::live::Live,
}

impl<C: Context> Runtime<C> {
    /// Loads the project in `folder`. A tree with errors doesn't stop the others: see [`Self::problems`].
    ///
    /// # Errors
    /// If the folder can't be read.
    pub fn load(folder: impl AsRef<Path>, nodes: Nodes<C>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let sources = Sources::read(folder);
        let sources =
            sources.map_err(|error| Error::new(ErrorKind::Io, format!("can't read {}: {error}", folder.display())))?;
        Ok(Self::from_sources(sources, nodes).prepared())
    }

    /// Loads a project from memory: each file's project-relative path, and its bytes.
    pub fn from_files(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>, nodes: Nodes<C>) -> Self {
        Self::from_sources(parse(files).collect(), nodes).prepared()
    }

    fn prepared(self) -> Self {
        self.library.prepare();
        self
    }

    /// Takes files that are parsed already. Unlike the other ways to load, it compiles each tree only when that is
    /// first needed, which suits a tool that runs one. [`Self::problems`] compiles them all.
    pub fn from_sources(sources: Sources, nodes: Nodes<C>) -> Self {
        let library = Arc::new(Library::new(sources.clone(), Some(nodes.natives.into())));
        let (mut world, mut stamps) = Default::default();
        world::follow(&mut world, &mut stamps, None, &library.declarations);
        Self {
            handlers: nodes.handlers.into(),
            library,
            world,
            stamps,
            queue: SwapQueue::new(),
            newest: sources,
            #[cfg(feature = "live")]
            live: Default::default(),
        }
    }

    /// Everything that is wrong with the loaded files.
    pub fn problems(&self) -> Vec<Problem> {
        self.library.problems()
    }

    /// The files that agents run.
    pub fn sources(&self) -> &Sources {
        &self.library.sources
    }

    /// Takes new versions of some files, as [`Self::from_files`] takes them. Agents move to them at safe points.
    pub fn reload(&mut self, files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Reload {
        self.reload_sources(parse(files).map(Arc::new))
    }

    /// As [`Self::reload`], for files that are parsed already.
    pub fn reload_sources(&mut self, files: impl IntoIterator<Item = Arc<SourceFile>>) -> Reload {
        files.into_iter().for_each(|file| self.newest.insert(file));
        let (library, report) = self.library.reloaded(&self.newest);
        library.into_iter().for_each(|library| self.install(Arc::new(library)));
        #[cfg(feature = "live")]
        self.rebase(&report);
        report
    }

    pub(crate) fn install(&mut self, library: Arc<Library>) {
        world::follow(&mut self.world, &mut self.stamps, Some(&self.library.declarations), &library.declarations);
        self.library = library;
        self.stamps.library = self.stamps.next();
    }

    /// Takes in what other threads have sent: swap requests and, when watching, saved files. Call it once a frame.
    pub fn update(&mut self) -> Vec<Reload> {
        if self.queue.sort() {
            self.stamps.mail = self.stamps.next();
        }
        #[cfg(feature = "live")]
        return self.take_saves();
        #[cfg(not(feature = "live"))]
        Vec::new()
    }

    /// A new agent of a tree or an archetype. The same `seed` and inputs always give the same run.
    ///
    /// # Errors
    /// If nothing has that name, or the tree has errors.
    pub fn spawn(&self, name: &str, seed: u64) -> Result<Agent, Error> {
        let mut mind = Mind::new(seed, self.stamps.now);
        let frame = match self.library.declarations.project.archetypes.get(name) {
            Some(archetype) => self.library.dress(archetype, &mut mind)?,
            None => MainFrame::new(self.library.main(name)?.clone()),
        };
        Ok(Agent { frame, mind, state: None })
    }

    /// Moves an agent on by `dt` seconds, and gives its root's status. A root that has finished starts over on the
    /// next tick. A `dt` that is negative or not finite counts as 0.
    #[inline(always)]
    pub fn tick(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        let dt = if (0.0..f32::INFINITY).contains(&dt) { dt } else { refuse_dt(agent, dt) };
        if agent.mind.stamp != self.stamps.now
            && let Some(link) = self.take_changes(agent)
        {
            return self.tick_reloading(agent, game, dt, link);
        }
        if !agent.mind.is_undisturbed() {
            return self.tick_disturbed(agent, game, dt);
        }
        let (Agent { frame, mind, state }, mut host) =
            (&mut *agent, GameHost::<C, false> { handlers: &self.handlers, game });
        mind.clock += f64::from(dt);
        match quick::continue_action(&mut host, mind, (frame, state), (&self.world, None), dt) {
            Some(Flow::Running(_)) => Status::Running,
            called => self.finish_tick(agent, game, dt, called),
        }
    }

    #[inline(never)]
    fn finish_tick(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32, called: Option<Flow>) -> Status {
        let mut host = GameHost::<C, false> { handlers: &self.handlers, game };
        match quick::finish(
            &mut host,
            &mut agent.mind,
            (&mut agent.frame, &mut agent.state),
            (&self.world, None),
            dt,
            called,
        ) {
            Quick::Answered(status) => status,
            Quick::Declined => self.run_untraced(agent, game, dt, false),
            Quick::Begun => self.run_untraced(agent, game, dt, true),
        }
    }

    #[inline(never)]
    fn tick_disturbed(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        if agent.mind.listens(Listen::Everything) {
            return self.tick_traced(agent, game, dt);
        }
        agent.mind.clock += f64::from(dt);
        self.run_untraced(agent, game, dt, false)
    }

    #[inline(never)]
    fn run_untraced(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32, is_begun: bool) -> Status {
        let mut run = self.run::<false>(&mut agent.mind, game, dt);
        if is_begun {
            run.take_over();
        }
        run.tick_main(&mut agent.frame, &mut agent.state).status()
    }

    #[inline(never)]
    fn tick_reloading(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32, link: &Arc<Link>) -> Status {
        let Agent { frame, mind, state } = agent;
        mind.clock += f64::from(dt);
        let mut run = self.run::<false>(mind, game, dt);
        run.tick_reloading(frame, state, Wanted::reload(link.clone())).status()
    }
    fn tick_traced(&self, agent: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        #[cfg(feature = "live")]
        if agent.probe().is_some() {
            return self.tick_probed(agent, game, dt);
        }
        self.run_traced(agent, game, dt)
    }

    pub(crate) fn run_traced(&self, Agent { frame, mind, state }: &mut Agent, game: &mut C::Of<'_>, dt: f32) -> Status {
        mind.clock += f64::from(dt);
        let (host, trial) = (GameHost::<C, true> { handlers: &self.handlers, game }, mind.trial());
        Run::new(host, mind, trial.as_ref().unwrap_or(&self.library), &self.world, dt).tick_main(frame, state).status()
    }

    /// Aborts whatever an agent is doing, safe point or not, as for a death. Its next tick starts from the root.
    pub fn abort(&self, agent: &mut Agent, game: &mut C::Of<'_>) {
        let at = std::mem::take(&mut agent.frame.cursor);
        let mut view = agent.frame.view((&self.world, None), &mut agent.state);
        self.run::<true>(&mut agent.mind, game, 0.0).abort(&mut view, crate::tree::ROOT, at, None);
    }

    #[inline]
    fn run<'r, 'a, const TRACED: bool>(
        &'r self,
        mind: &'r mut Mind,
        game: &'r mut C::Of<'a>,
        dt: f32,
    ) -> Run<'r, GameHost<'r, 'a, C, TRACED>> {
        Run::new(GameHost { handlers: &self.handlers, game }, mind, &self.library, &self.world, dt)
    }

    #[inline]
    pub(crate) fn catch_up(&self, agent: &mut Agent) {
        if agent.mind.stamp != self.stamps.now && self.take_changes(agent).is_some() {
            self.take_library(agent);
        }
    }

    /// Leaves one thing to the caller, whose tick can usually do it at once: new logic for the running main tree of an
    /// agent that nobody listens to.
    #[cold]
    #[inline(never)]
    fn take_changes(&self, agent: &mut Agent) -> Option<&Arc<Link>> {
        let seen = std::mem::replace(&mut agent.mind.stamp, self.stamps.now);
        agent.mind.changed |= self.stamps.world_changes(seen);
        if self.stamps.is_new(self.stamps.library, seen) {
            let (frame, is_plain) = (&agent.frame, agent.mind.extra.is_none() && !agent.frame.cursor.is_idle());
            match self.library.newest(&frame.link) {
                Some(link) if is_plain && link.tree.shape != frame.link.tree.shape => return Some(link),
                _ => self.take_library(agent),
            }
        }
        if self.stamps.is_new(self.stamps.mail, seen) {
            self.take_mail(agent);
        }
        None
    }

    /// Moves an agent to the newest files, which ends any trial of unsaved ones.
    #[inline(never)]
    pub(crate) fn take_library(&self, agent: &mut Agent) {
        #[cfg(feature = "live")]
        agent.probe().into_iter().for_each(|probe| probe.trial = None);
        let Agent { frame, mind, .. } = agent;
        if let Some(link) = self.library.newest(&frame.link) {
            frame.refresh(link.clone(), mind, &self.library);
        }
    }

    #[inline(never)]
    fn take_mail(&self, Agent { frame, mind, .. }: &mut Agent) {
        let Some(token) = mind.extra.as_ref().and_then(|extra| extra.token.as_ref()) else { return };
        for (slot, tree) in self.queue.take(token) {
            // The event stream is where a request from another thread hears of a rejection.
            self.request_swap(frame, mind, slot, tree.as_deref()).ok();
        }
    }

    fn request_swap(
        &self,
        frame: &mut MainFrame,
        mind: &mut Mind,
        slot: &str,
        tree: Option<&str>,
    ) -> Result<(), Error> {
        // A tree that was never saved would stay mounted after its trial.
        let trial = mind.trial().filter(|_| tree.is_none_or(|tree| self.library.sources.tree(tree).is_some()));
        frame.swap(slot, tree, mind, trial.as_ref().unwrap_or(&self.library))
    }

    /// Asks for `tree` to be mounted in a slot, or with none, for the slot to be emptied. A slot that isn't running
    /// swaps now, and one that is, at its next safe point. The latest request wins.
    ///
    /// # Errors
    /// If the agent has no such slot, or the tree's contract isn't met there. The old tree runs on.
    pub fn swap(&self, agent: &mut Agent, slot: &str, tree: Option<&str>) -> Result<(), Error> {
        self.catch_up(agent);
        self.request_swap(&mut agent.frame, &mut agent.mind, slot, tree)
    }

    /// A handle that requests swaps for this agent from any thread.
    pub fn swapper(&self, agent: &mut Agent) -> Swapper {
        self.queue.swapper(agent.mind.extra().token.get_or_insert_default())
    }

    /// Fires one of the project's events at an agent, `with` a detail such as `sword`. It switches on the event's
    /// stimuli, and requests the swaps that the project maps it to, for the slots that this agent has.
    ///
    /// # Errors
    /// If the project has no such event. A rejected swap is reported in the event stream.
    pub fn fire(&self, agent: &mut Agent, event: &str, with: Option<&str>) -> Result<(), Error> {
        let events = &self.library.declarations.project.events;
        let swaps =
            events.get(event).ok_or_else(|| Error::not_found("event", event, events.keys().map(String::as_str)))?;
        self.catch_up(agent);
        let Agent { frame, mind, .. } = agent;
        mind.report(Listen::Everything, || Event::Fired { event: event.into(), with: with.map(Arc::from) });
        let firing = Firing { event: hash(event), at: None, serial: mind.next_serial() };
        mind.extra().firings.retain(|earlier| earlier.event != firing.event);
        mind.extra().firings.push(firing);
        mind.changed |= EVENTS;
        for swap in swaps.iter().filter(|swap| swap.with.is_none() || swap.with.as_deref() == with) {
            if frame.has_slot(&swap.slot) {
                self.request_swap(frame, mind, &swap.slot, swap.tree.as_deref()).ok();
            }
        }
        Ok(())
    }

    /// Replaces all of an agent's tags.
    ///
    /// # Errors
    /// If the project doesn't declare one of them.
    pub fn set_tags<'t>(&self, agent: &mut Agent, tags: impl IntoIterator<Item = &'t str>) -> Result<(), Error> {
        retag(&mut agent.mind, self.library.tag_bits(tags)?);
        Ok(())
    }

    /// Gives an agent one tag, or takes it away.
    ///
    /// # Errors
    /// If the project doesn't declare it.
    pub fn set_tag(&self, agent: &mut Agent, tag: &str, has_it: bool) -> Result<(), Error> {
        let (tags, bit) = (agent.mind.tags, self.library.tag_bits([tag])?);
        retag(&mut agent.mind, if has_it { tags | bit } else { tags & !bit });
        Ok(())
    }

    /// A world key's value. None if there is no such key, or it has another type.
    pub fn world<T: KeyValue>(&self, key: Key<T>) -> Option<T> {
        T::from_value(self.world[self.world_index(key.hash)?].clone())
    }

    /// Sets a world key. Each agent's guards that read it look again on its next tick.
    ///
    /// # Errors
    /// If there is no such key, or it has another type.
    pub fn set_world<T: KeyValue>(&mut self, key: Key<T>, value: T) -> Result<(), Error> {
        self.write_world(key.hash, key.name(), &value.into_value())
    }

    /// Every world key, with its value. Save these with a game's agents.
    pub fn world_values(&self) -> impl Iterator<Item = (&Arc<str>, &Value)> {
        let keys = self.library.declarations.world.iter().zip(&self.world);
        keys.filter(|(key, _)| key.is_current).map(|(key, value)| (&key.name, value))
    }

    /// As [`Self::set_world`], for a key that is only known at run time.
    ///
    /// # Errors
    /// If there is no such key, or the value doesn't fit it.
    pub fn set_world_value(&mut self, key: &str, value: &Value) -> Result<(), Error> {
        self.write_world(hash(key), key, value)
    }

    fn world_index(&self, hash: u64) -> Option<usize> {
        self.library.declarations.world.iter().position(|key| key.hash == hash && key.is_current)
    }

    fn write_world(&mut self, hash: u64, name: &str, value: &Value) -> Result<(), Error> {
        let not_found = || Error::not_found("world key", name, self.world_values().map(|(name, _)| &**name));
        let index = self.world_index(hash).ok_or_else(not_found)?;
        let ty = &self.library.declarations.world[index].ty;
        let value = ty.admit(value).ok_or_else(|| wrong_type(name, &ty.ty, value))?;
        if self.world[index] != value {
            self.world[index] = value;
            self.stamps.world_changed(index);
        }
        Ok(())
    }
}

fn parse(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> impl Iterator<Item = SourceFile> {
    files.into_iter().map(|(path, bytes)| SourceFile::parse(path.as_ref(), bytes.as_ref()))
}

fn retag(mind: &mut Mind, tags: u64) {
    if std::mem::replace(&mut mind.tags, tags) != tags {
        mind.changed |= TAGS;
    }
}

#[cold]
fn refuse_dt(agent: &mut Agent, dt: f32) -> f32 {
    agent.mind.report(Listen::Notices, || Event::Fault { node: None, message: format!("a dt of {dt} was taken as 0") });
    0.0
}
