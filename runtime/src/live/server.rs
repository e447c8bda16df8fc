//! The game loop's end of the link to the editor.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use crossbeam_channel::Receiver;

use super::Announcement;
use super::announcement::Posted;
use super::census::{AgentList, listing};
use super::feed::LiveFeed;
use super::listener::{self, Admission, BACKLOG, Peer, Work};
use super::protocol::{Following, Listed, SaveReport, ToEditor, ToGame, Welcome};
use super::session::Session;
use super::thread::Thread;
use crate::api::{Context, Runtime, export};
use crate::base::{Error, ErrorKind};
use crate::state::{Agent, Probe};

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

pub(super) struct EditorServer {
    admission: Arc<Admission>,
    /// The editors that have been let in.
    peers: Receiver<Peer>,
    pub session: Option<Session>,
    _posted: Option<Posted>,
    _listener: Thread,
}

impl EditorServer {
    /// `nodes` is what the game has registered, as a `*.nodes.json`.
    fn open(options: &LinkOptions, nodes: String, feed: &LiveFeed) -> std::io::Result<(Self, Announcement)> {
        let socket = TcpListener::bind(options.address)?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| std::io::Error::other(error.to_string()))?;
        let token = format!("{:032x}", u128::from_le_bytes(random));
        let announcement = Announcement::new(&options.game, socket.local_addr()?, &token);
        let (sender, peers) = crossbeam_channel::bounded(1);
        let admission = Arc::new(Admission {
            token,
            welcome: Welcome { game: options.game.clone(), nodes, watches_files: false },
            watches_files: feed.watcher.is_some().into(),
            reloader: feed.reloader.clone(),
            peers: sender,
            has_editor: Arc::default(),
        });
        let posted = options.project.as_ref().map(|folder| announcement.post(folder)).transpose()?;
        let listener = listener::listen(socket, Arc::downgrade(&admission))?;
        Ok((Self { admission, peers, session: None, _posted: posted, _listener: listener }, announcement))
    }

    pub fn has_editor(&self) -> bool {
        self.admission.has_editor.load(Ordering::Relaxed)
    }

    pub fn note_watching(&self) {
        self.admission.watches_files.store(true, Ordering::Relaxed);
    }
}

impl<C: Context> Runtime<C> {
    /// Starts listening for an editor, which [`Self::serve`] then answers. Gives the address and this run's token.
    ///
    /// # Errors
    /// If the address is taken, or the project's folder can't be written to, or the game runs a bundle.
    pub fn open_link(&mut self, options: LinkOptions) -> Result<Announcement, Error> {
        let nodes = export(self.files()?.running.registered());
        self.change_feed(|feed| {
            feed.server = None;
            let failed = |error| Error::new(ErrorKind::Io, format!("can't open the link to the editor: {error}"));
            let (server, announcement) = EditorServer::open(&options, nodes, feed).map_err(failed)?;
            feed.server = Some(server);
            Ok(announcement)
        })
    }

    /// Whether an editor has connected and sent its breakpoints. A game that waits for this, calling
    /// [`Self::serve`] meanwhile, can be stopped at its very first tick.
    pub fn has_editor(&self) -> bool {
        let server = self.live_feed().and_then(|feed| feed.server.as_ref());
        server.and_then(|server| server.session.as_ref()).is_some_and(|session| session.is_ready)
    }

    /// Answers the editor. Call it once a frame with every agent, its name, and an id that stays its own.
    /// It never waits, and with no editor it doesn't look at the agents.
    pub fn serve<'a, Name: AsRef<str>>(&mut self, agents: impl IntoIterator<Item = (u64, Name, &'a mut Agent)>) {
        let Some(server) = self.server() else { return };
        server.session.take_if(|session| session.is_over());
        if server.session.is_none() {
            server.session = server.peers.try_recv().ok().map(Session::new);
        }
        let commands = self.take_work();
        // The session is taken out, so that commands can change the runtime.
        let Some(mut session) = self.server().and_then(|server| server.session.take()) else { return };
        self.visit_agents(&mut session, agents, commands);
        if let Some(server) = self.server() {
            server.session = Some(session);
        }
    }

    fn server(&mut self) -> Option<&mut EditorServer> {
        self.live_feed_mut()?.server.as_mut()
    }

    /// Does what concerns the whole game, and gives the commands for the followed agent.
    fn take_work(&mut self) -> Vec<Work> {
        let mut commands = Vec::new();
        for _ in 0..BACKLOG {
            let Some(session) = self.server().and_then(|server| server.session.as_mut()) else { break };
            let Ok(work) = session.peer.work.try_recv() else { break };
            match work {
                Work::Refuse(reason) => session.refuse(&reason),
                Work::Request(ToGame::Filter(filter)) => {
                    session.filter = filter.to_lowercase();
                    session.census_due = Instant::now();
                }
                Work::Request(ToGame::Follow(id)) => {
                    session.follow(id);
                    commands.clear();
                }
                Work::Request(ToGame::Breakpoints { list, anyone }) => {
                    session.stops_anyone = anyone && !list.is_empty();
                    session.breakpoints = list.into();
                    session.is_ready = true;
                }
                Work::Request(ToGame::Restart { all: true }) => session.restarts_all = true,
                Work::Save(prepared) => {
                    let report = self.take_save(prepared);
                    if let Some(feed) = self.live_feed_mut() {
                        feed.keep_for_update(report);
                    }
                }
                command => commands.push(command),
            }
        }
        commands
    }

    fn visit_agents<'a, Name: AsRef<str>>(
        &mut self,
        session: &mut Session,
        agents: impl IntoIterator<Item = (u64, Name, &'a mut Agent)>,
        mut commands: Vec<Work>,
    ) {
        let is_census = Instant::now() >= session.census_due;
        let mut save = session.save.take_if(|_| is_census).map(|reload| SaveReport { reload, ..SaveReport::default() });
        let mut list = AgentList::default();
        let mut has_found_followed = false;
        let restarts_all = std::mem::take(&mut session.restarts_all);
        for (id, name, agent) in agents {
            let name = name.as_ref();
            self.fit_probe(session, id, agent);
            if restarts_all {
                self.restart_as_new(agent);
            }
            if session.followed == Some(id) && !has_found_followed {
                has_found_followed = true;
                self.serve_followed(session, listing(id, name, agent), agent, std::mem::take(&mut commands));
            }
            if is_census {
                list.count(id, name, agent, &session.filter);
            }
            if let Some(save) = &mut save {
                self.catch_up(agent);
                session.losses.collect(id, agent);
                save.count(id, agent, self.library(), &session.losses);
            }
        }
        if !has_found_followed {
            session.followed = None;
            session.send_following(None);
        }
        if !commands.is_empty() {
            session.refuse("no agent is being followed");
        }
        if is_census {
            session.send_census(list.into_message(), save);
        }
    }

    /// Gives an agent a probe if the editor has a use for one, and otherwise takes it away.
    fn fit_probe(&self, session: &mut Session, id: u64, agent: &mut Agent) {
        if let Some(probe) = agent.core.probe() {
            let is_own = probe.agent_id == id && Arc::ptr_eq(&probe.is_lost, &session.peer.is_lost);
            if !is_own || (probe.is_followed && session.followed != Some(id)) {
                self.remove_probe(agent);
            } else if session.followed.is_none() && session.stops_anyone && probe.hit.is_some() {
                session.followed = Some(id);
            }
        }
        let needs_probe = session.followed.map_or(session.stops_anyone, |followed| followed == id);
        if !needs_probe {
            return self.remove_probe(agent);
        }
        let new_probe = || Box::new(Probe::new(id, session.peer.is_lost.clone()));
        let probe = agent.core.extras().probe.get_or_insert_with(new_probe);
        probe.is_followed = session.followed.is_some();
        probe.breakpoints = session.breakpoints.clone();
    }

    fn serve_followed(&mut self, session: &mut Session, listed: Listed, agent: &mut Agent, commands: Vec<Work>) {
        for command in commands {
            if let Err(reason) = self.apply_command(session, agent, command) {
                session.refuse(&reason);
            }
        }
        let Some(probe) = agent.core.probe_mut() else { return };
        session.send_following(Some(Following {
            agent: listed,
            is_paused: probe.is_paused,
            hit: probe.hit.clone(),
            is_trying: probe.trial.is_some(),
        }));
        for (tick, recorded) in probe.ticks.drain(..) {
            if let Some(recorded) = recorded {
                session.peer.wire.send(ToEditor::Recorded(Box::new(recorded)));
            }
            session.peer.wire.send(ToEditor::Tick(Box::new(tick)));
        }
    }
}
