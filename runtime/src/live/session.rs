//! One editor's visit to a game: what it has asked for, and what it has been told.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use regraft_formats::Sources;

use super::census::Losses;
use super::listener::Peer;
use super::protocol::{Following, SaveReport, ToEditor};
use crate::base::Breakpoint;
use crate::base::Reload;

/// How often the agents are listed, and a save's progress counted.
const CENSUS_INTERVAL: Duration = Duration::from_millis(200);
/// A refusal may quote its request, and many can wait to be sent.
const MAX_REASON: usize = 1000;

pub(super) struct Session {
    pub peer: Peer,
    /// In lower case.
    pub filter: String,
    pub followed: Option<u64>,
    pub breakpoints: Arc<[Breakpoint]>,
    /// Whether any agent that hits a breakpoint is to be followed.
    pub stops_anyone: bool,
    /// Whether the editor has sent its breakpoints.
    pub is_ready: bool,
    /// The files of the latest trial.
    pub tried_sources: Sources,
    /// The latest save, while some agent may still be waiting to take it.
    pub save: Option<Reload>,
    pub losses: Losses,
    /// Whether every agent is to be restarted in this frame.
    pub restarts_all: bool,
    pub census_due: Instant,
    last_sent: LastSent,
}

/// What the editor last heard, so that it hears only of changes. None: send on the next update.
#[derive(Default)]
struct LastSent {
    agents: Option<ToEditor>,
    following: Option<ToEditor>,
    save: Option<ToEditor>,
}

impl Session {
    pub fn new(peer: Peer) -> Self {
        Self {
            peer,
            filter: String::new(),
            followed: None,
            breakpoints: Arc::default(),
            stops_anyone: false,
            is_ready: false,
            tried_sources: Sources::default(),
            save: None,
            losses: Losses::default(),
            restarts_all: false,
            census_due: Instant::now(),
            last_sent: LastSent::default(),
        }
    }

    /// Whether the editor has gone, and all that it asked for has been done.
    pub fn is_over(&self) -> bool {
        self.peer.is_lost.load(Ordering::Acquire) && self.peer.work.is_empty()
    }

    pub fn follow(&mut self, agent: Option<u64>) {
        self.followed = agent;
        self.last_sent.following = None;
    }

    pub fn note_reload(&mut self, report: &Reload) {
        if *report == Reload::default() {
            return;
        }
        let mut report = report.clone();
        if let Some(earlier) = self.save.take() {
            // Saves that overlap are counted as one.
            report.applied.extend(earlier.applied);
            report.applied.sort();
            report.applied.dedup();
            report.lost.extend(earlier.lost);
        } else {
            self.losses = Losses::default();
            // Agents take a save in their next tick, so it is too early to count them.
            self.census_due = Instant::now() + CENSUS_INTERVAL / 2;
        }
        self.save = Some(report);
        self.last_sent.save = None;
    }

    pub fn send_following(&mut self, following: Option<Following>) {
        let is_nobody = following.is_none();
        if self.peer.send_if_new(ToEditor::Following(following), &mut self.last_sent.following) && is_nobody {
            // The editor waits for a fresh list before it looks for a lost agent again.
            self.last_sent.agents = None;
        }
    }

    pub fn send_census(&mut self, agents: ToEditor, save: Option<SaveReport>) {
        self.census_due = Instant::now() + CENSUS_INTERVAL;
        self.peer.send_if_new(agents, &mut self.last_sent.agents);
        if let Some(mut save) = save {
            save.losses = self.losses.commonest();
            self.save = (!save.waiting.is_empty()).then(|| save.reload.clone());
            self.peer.send_if_new(ToEditor::Saved(save), &mut self.last_sent.save);
        }
    }

    pub fn refuse(&self, reason: &str) {
        self.peer.wire.send(ToEditor::Refused(reason.chars().take(MAX_REASON).collect()));
    }
}

impl Peer {
    /// Sends a message unless it equals the `last` of its sort, and says whether it did.
    fn send_if_new(&self, message: ToEditor, last: &mut Option<ToEditor>) -> bool {
        let is_new = last.as_ref() != Some(&message);
        if is_new {
            self.wire.send(message.clone());
            *last = Some(message);
        }
        is_new
    }
}
