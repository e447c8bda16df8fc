//! The game loop's end of the link to the editor.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use super::announcement::Posted;
use super::listener::{self, BACKLOG, Door, Peer, Work};
use super::protocol::{Following, Listed, SaveReport, ToEditor, ToGame, Welcome};
use super::{Announcement, Probe};
use crate::debug::Breakpoint;
use crate::{Agent, Context, Error, ErrorKind, Reload, Runtime};

/// How often the agents are listed, and a save's progress counted.
const CENSUS: Duration = Duration::from_millis(200);
const MAX_LISTED: usize = 500;
/// A refusal may quote its request, and many can wait to be sent.
const MAX_REASON: usize = 1000;

/// How a game shows itself to the editor.
#[derive(Clone, Debug)]
pub struct LinkOptions {
    game: String,
    project: Option<PathBuf>,
    address: SocketAddr,
}

impl LinkOptions {
    /// For a game of this name, listening on any free port of loopback.
    pub fn new(game: &str) -> Self {
        Self { game: game.to_owned(), project: None, address: (Ipv4Addr::LOCALHOST, 0).into() }
    }

    /// Lets an editor that has the project in `folder` open find the game by itself.
    pub fn project(self, folder: impl Into<PathBuf>) -> Self {
        Self { project: Some(folder.into()), ..self }
    }

    /// Listens elsewhere, for a game on another device. The link isn't encrypted: keep to a network that you trust.
    pub fn address(self, address: SocketAddr) -> Self {
        Self { address, ..self }
    }
}

pub(super) struct Link {
    door: Arc<Door>,
    peers: Receiver<Peer>,
    session: Option<Session>,
    _posted: Option<Posted>,
}

/// One editor's visit.
struct Session {
    peer: Peer,
    filter: String,
    followed: Option<u64>,
    breakpoints: Arc<[Breakpoint]>,
    stops_anyone: bool,
    is_ready: bool,
    /// The latest save, while some agent may still be waiting.
    save: Option<Reload>,
    census_due: Instant,
    told: Told,
}

/// What the editor last heard, so that it hears only of changes. None means that it is owed a word.
#[derive(Default)]
struct Told {
    agents: Option<ToEditor>,
    following: Option<Option<Following>>,
    save: Option<SaveReport>,
}

impl Link {
    pub fn note_watching(&self) {
        self.door.watches_files.store(true, Ordering::Relaxed);
    }

    pub fn note_reload(&mut self, report: &Reload) {
        if let Some(session) = self.session.as_mut().filter(|_| *report != Reload::default()) {
            let mut report = report.clone();
            match session.save.take() {
                // Saves that overlap are counted as one.
                Some(earlier) => {
                    report.applied.extend(earlier.applied);
                    report.applied.sort();
                    report.applied.dedup();
                }
                // Agents take a save in their next tick, so it is too early to count them.
                None => session.census_due = Instant::now() + CENSUS / 2,
            }
            (session.save, session.told.save) = (Some(report), None);
        }
    }
}

impl Session {
    fn new(peer: Peer) -> Self {
        let (filter, followed, breakpoints, stops_anyone, is_ready, save, told) = Default::default();
        Self { peer, filter, followed, breakpoints, stops_anyone, is_ready, save, census_due: Instant::now(), told }
    }

    fn tell_following(&mut self, following: Option<Following>) {
        if self.told.following.replace(following.clone()).as_ref() != Some(&following) {
            // The editor waits for a fresh list before it looks for a lost agent again.
            self.told.agents.take_if(|_| following.is_none());
            self.peer.wire.send(ToEditor::Following(following));
        }
    }

    fn refuse(&self, reason: &str) {
        self.peer.wire.send(ToEditor::Refused(reason.chars().take(MAX_REASON).collect()));
    }
}

impl<C: Context> Runtime<C> {
    /// Starts listening for an editor, which [`Self::serve`] then answers. Gives the address and this run's token.
    ///
    /// # Errors
    /// If the address is taken, or the project's folder can't be written to.
    pub fn open_link(&mut self, options: LinkOptions) -> Result<Announcement, Error> {
        self.live.link = None;
        let mut open = || -> Result<_, Box<dyn std::error::Error>> {
            let (socket, mut random) = (TcpListener::bind(options.address)?, [0; 16]);
            getrandom::fill(&mut random).map_err(|error| error.to_string())?;
            let token = format!("{:032x}", u128::from_le_bytes(random));
            let announcement = Announcement::new(&options.game, socket.local_addr()?, &token);
            let (sender, peers) = crossbeam_channel::bounded(1);
            let door = Arc::new(Door {
                token,
                welcome: Welcome { game: options.game.clone(), nodes: self.library.export(), watches_files: false },
                watches_files: self.live.watcher.is_some().into(),
                compiler: self.compiler(),
                peers: sender,
                is_taken: Arc::default(),
            });
            listener::listen(socket, Arc::downgrade(&door))?;
            let _posted = options.project.as_ref().map(|folder| announcement.post(folder)).transpose()?;
            self.live.link = Some(Link { door, peers, session: None, _posted });
            Ok(announcement)
        };
        open().map_err(|error| Error::new(ErrorKind::Io, format!("can't open the link to the editor: {error}")))
    }

    /// Whether an editor has connected and sent its breakpoints. A game that waits for this, calling
    /// [`Self::serve`] meanwhile, can be stopped at its very first tick.
    pub fn has_editor(&self) -> bool {
        self.live.link.as_ref().and_then(|link| link.session.as_ref()).is_some_and(|it| it.is_ready)
    }

    /// Answers the editor. Call it once a frame with every agent, its name, and an id that stays its own.
    /// It never waits, and with no editor it doesn't look at the agents.
    pub fn serve<'a, Name: AsRef<str>>(&mut self, agents: impl IntoIterator<Item = (u64, Name, &'a mut Agent)>) {
        let Some(link) = &mut self.live.link else { return };
        link.session.take_if(|it| it.peer.is_lost.load(Ordering::Acquire) && it.peer.work.is_empty());
        if link.session.is_none() {
            link.session = link.peers.try_recv().ok().map(Session::new);
        }
        let orders = self.take_work();
        let Some(mut session) = self.live.link.as_mut().and_then(|link| link.session.take()) else { return };
        self.visit(&mut session, agents, orders);
        if let Some(link) = &mut self.live.link {
            link.session = Some(session);
        }
    }

    /// Does what concerns the whole game, and gives what is for the followed agent.
    fn take_work(&mut self) -> Vec<Work> {
        let mut orders = Vec::new();
        for _ in 0..BACKLOG {
            let Some(session) = self.live.link.as_mut().and_then(|link| link.session.as_mut()) else { break };
            let Ok(work) = session.peer.work.try_recv() else { break };
            match work {
                Work::Refuse(reason) => session.refuse(&reason),
                Work::Request(ToGame::Filter(filter)) => {
                    (session.filter, session.census_due) = (filter.to_lowercase(), Instant::now());
                }
                Work::Request(ToGame::Follow(id)) => {
                    (session.followed, session.told.following) = (id, None);
                    orders.clear();
                }
                Work::Request(ToGame::Breakpoints { list, anyone }) => {
                    (session.stops_anyone, session.breakpoints) = (anyone && !list.is_empty(), list.into());
                    session.is_ready = true;
                }
                Work::Save(compiled) => {
                    let report = self.take_compiled(compiled);
                    self.live.pushed.drain(..self.live.pushed.len().saturating_sub(BACKLOG));
                    self.live.pushed.push(report);
                }
                order => orders.push(order),
            }
        }
        orders
    }

    fn visit<'a, Name: AsRef<str>>(
        &mut self,
        session: &mut Session,
        agents: impl IntoIterator<Item = (u64, Name, &'a mut Agent)>,
        mut orders: Vec<Work>,
    ) {
        let is_census = Instant::now() >= session.census_due;
        let mut save = session.save.take_if(|_| is_census).map(|reload| SaveReport { reload, ..Default::default() });
        let (mut listed, mut matching, mut total, mut is_found) = (Vec::new(), 0, 0, false);
        for (id, name, agent) in agents {
            let name = name.as_ref();
            self.fit_probe(session, id, agent);
            if session.followed == Some(id) && !std::mem::replace(&mut is_found, true) {
                self.attend(session, listing(id, name, agent), agent, std::mem::take(&mut orders));
            }
            if !is_census {
                continue;
            }
            total += 1;
            let holds = |text: &str| text.to_lowercase().contains(&session.filter);
            if session.filter.is_empty() || holds(name) || holds(agent.tree()) {
                matching += 1;
                listed.extend((matching <= MAX_LISTED).then(|| listing(id, name, agent)));
            }
            if let Some(save) = &mut save {
                self.catch_up(agent);
                save.count(agent, &self.library);
            }
        }
        if !is_found {
            session.followed = None;
            session.tell_following(None);
        }
        if !orders.is_empty() {
            session.refuse("no agent is being followed");
        }
        if is_census {
            session.census_due = Instant::now() + CENSUS;
            let agents = ToEditor::Agents { listed, matching, total };
            if session.told.agents.replace(agents.clone()).as_ref() != Some(&agents) {
                session.peer.wire.send(agents);
            }
        }
        if let Some(save) = save {
            session.save = (!save.waiting.is_empty()).then(|| save.reload.clone());
            if session.told.save.replace(save.clone()).as_ref() != Some(&save) {
                session.peer.wire.send(ToEditor::Saved(save));
            }
        }
    }

    /// Gives an agent a probe if the editor has a use for one, and otherwise takes it away.
    fn fit_probe(&self, session: &mut Session, id: u64, agent: &mut Agent) {
        let is_own = |probe: &Probe| probe.id == id && Arc::ptr_eq(&probe.is_lost, &session.peer.is_lost);
        if agent.probe().is_some_and(|it| !is_own(it) || (it.is_followed && session.followed != Some(id))) {
            self.release(agent);
        }
        if session.followed.is_none() && session.stops_anyone && agent.probe().is_some_and(|it| it.hit.is_some()) {
            session.followed = Some(id);
        }
        if !session.followed.map_or(session.stops_anyone, |followed| followed == id) {
            return self.release(agent);
        }
        let fresh = || Box::new(Probe::new(id, session.peer.is_lost.clone(), session.breakpoints.clone()));
        let probe = agent.mind.extra().probe.get_or_insert_with(fresh);
        (probe.is_followed, probe.breakpoints) = (session.followed.is_some(), session.breakpoints.clone());
    }

    fn attend(&mut self, session: &mut Session, listed: Listed, agent: &mut Agent, orders: Vec<Work>) {
        for reason in orders.into_iter().filter_map(|order| self.obey(agent, order).err()) {
            session.refuse(&reason);
        }
        let Some(probe) = agent.probe() else { return };
        let (is_paused, hit, is_trying) = (probe.is_paused, probe.hit.clone(), probe.trial.is_some());
        session.tell_following(Some(Following { agent: listed, is_paused, hit, is_trying }));
        probe.ticks.drain(..).for_each(|tick| session.peer.wire.send(ToEditor::Tick(Box::new(tick))));
    }
}

fn listing(id: u64, name: &str, agent: &Agent) -> Listed {
    Listed { id, name: name.to_owned(), tree: agent.tree().to_owned() }
}
