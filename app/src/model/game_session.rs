//! One connection to a game: what it has reported, and what it has been told.

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft::debug::Breakpoint;
use regraft::live::protocol::{Files, Listed, MAX_MESSAGE, SaveReport, ToGame};
use regraft::live::{Announcement, Connection};
use regraft_formats::Sources;

use super::Edit;

/// A large project goes in several messages. The game holds back whatever needs a later one.
const BATCH_BYTES: usize = MAX_MESSAGE / 4;

pub struct GameSession {
    pub game: Announcement,
    pub connection: Connection,
    pub agents: Vec<Listed>,
    /// How many agents match the filter. `agents` may list fewer.
    pub matching: usize,
    pub total: usize,
    /// What became of the last save.
    pub save: Option<SaveReport>,
    /// The id of the agent that the game says is being followed.
    pub(super) following: Option<u64>,
    /// Whether the list has come since an agent was last asked for or lost.
    pub(super) is_list_fresh: bool,
    /// Whether the designer has stopped following an agent. Breakpoints then stop no other, until they are changed.
    pub(super) has_stopped_following: bool,
    sent_filter: String,
    sent_breakpoints: Option<SentBreakpoints>,
    /// The saved files as they were last sent, to a game that can't see them by itself.
    sent_saves: Sources,
}

struct SentBreakpoints {
    list: BTreeSet<Breakpoint>,
    /// Whether they stop any agent, rather than only the followed one.
    stops_anyone: bool,
}

/// Splits files into batches of about [`BATCH_BYTES`]. A larger file is a batch of its own.
fn in_batches(files: Files) -> Vec<Files> {
    let mut batches: Vec<Files> = Vec::new();
    let mut room = 0;
    for (path, text) in files {
        let bytes = text.len();
        match batches.last_mut() {
            Some(batch) if bytes < room => {
                batch.insert(path, text);
            }
            _ => {
                batches.push(Files::from([(path, text)]));
                room = BATCH_BYTES;
            }
        }
        room = room.saturating_sub(bytes);
    }
    batches
}

impl GameSession {
    pub(super) fn new(game: Announcement, connection: Connection) -> Self {
        Self {
            game,
            connection,
            agents: Vec::new(),
            matching: 0,
            total: 0,
            save: None,
            following: None,
            is_list_fresh: false,
            has_stopped_following: false,
            sent_filter: String::new(),
            sent_breakpoints: None,
            sent_saves: Sources::default(),
        }
    }

    pub(super) fn follow(&mut self, id: Option<u64>) {
        self.is_list_fresh = false;
        self.has_stopped_following = id.is_none();
        self.connection.send(ToGame::Follow(id));
    }

    pub(super) fn send_filter_if_changed(&mut self, filter: &str) {
        if self.sent_filter != filter {
            self.sent_filter = filter.to_owned();
            self.connection.send(ToGame::Filter(filter.to_owned()));
        }
    }

    pub(super) fn send_breakpoints_if_changed(&mut self, list: &BTreeSet<Breakpoint>, stops_anyone: bool) {
        let sent = self.sent_breakpoints.as_ref().filter(|sent| sent.list == *list);
        if sent.is_none() {
            self.has_stopped_following = false;
        }
        let stops_anyone = stops_anyone && !self.has_stopped_following;
        if sent.is_none_or(|sent| sent.stops_anyone != stops_anyone) {
            self.sent_breakpoints = Some(SentBreakpoints { list: list.clone(), stops_anyone });
            self.connection.send(ToGame::Breakpoints { list: list.iter().cloned().collect(), anyone: stops_anyone });
        }
    }

    /// Sends the files that have been saved since the last call, and the paths of those that are gone.
    pub(super) fn send_new_saves(&mut self, saved: &Sources) -> Edit {
        let mut changed = Sources::default();
        for file in saved.files() {
            if !self.sent_saves.get(file.path()).is_some_and(|sent| Arc::ptr_eq(sent, file)) {
                changed.insert(file.clone());
            }
        }
        let gone = self.sent_saves.files().filter(|file| saved.get(file.path()).is_none());
        let removed: Vec<_> = gone.map(|file| file.path().to_owned()).collect();
        self.sent_saves = saved.clone();
        let mut batches = in_batches(changed.texts());
        let last =
            (!removed.is_empty()).then(|| ToGame::SaveAndRemove { files: batches.pop().unwrap_or_default(), removed });
        // A batch that is too large doesn't stop the others.
        let mut result = Ok(());
        for request in batches.into_iter().map(ToGame::Save).chain(last) {
            result = result.and(self.send_files(request));
        }
        result
    }

    pub(super) fn send_files(&self, request: ToGame) -> Edit {
        if serde_json::to_vec(&request).map_or(0, |line| line.len()) >= MAX_MESSAGE {
            return Err(tr!("These files are too large to send to the game at once."));
        }
        self.connection.send(request);
        Ok(())
    }
}
