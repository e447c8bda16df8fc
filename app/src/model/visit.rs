//! One connection to a game: what it has reported, and what it has been told.

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft::debug::Breakpoint;
use regraft::live::protocol::{Files, Listed, MAX_MESSAGE, SaveReport, ToGame};
use regraft::live::{Announcement, Connection};
use regraft_formats::Sources;

use super::{Edit, texts};

/// A large project goes in several messages. The game holds back whatever needs a later one.
const BATCH_BYTES: usize = MAX_MESSAGE / 4;

pub struct Visit {
    pub game: Announcement,
    pub connection: Connection,
    pub agents: Vec<Listed>,
    pub matching: usize,
    pub total: usize,
    pub save: Option<SaveReport>,
    pub(super) following: Option<u64>,
    /// Whether the list has come since an agent was last asked for or lost.
    pub(super) is_list_fresh: bool,
    /// Whether the designer has let an agent go. Breakpoints then bring up no other, until they are changed.
    pub(super) is_left_alone: bool,
    filter: String,
    breakpoints: Option<(BTreeSet<Breakpoint>, bool)>,
    /// The saved files as they were last sent, to a game that can't see them by itself.
    pushed: Sources,
}

impl Visit {
    pub(super) fn new(game: Announcement, connection: Connection) -> Self {
        let (agents, matching, total, save, following) = Default::default();
        let (is_list_fresh, is_left_alone, filter, breakpoints, pushed) = Default::default();
        Self {
            game,
            connection,
            agents,
            matching,
            total,
            save,
            following,
            is_list_fresh,
            is_left_alone,
            filter,
            breakpoints,
            pushed,
        }
    }

    pub(super) fn follow(&mut self, id: Option<u64>) {
        (self.is_list_fresh, self.is_left_alone) = (false, id.is_none());
        self.connection.send(ToGame::Follow(id));
    }

    pub(super) fn tell_filter(&mut self, filter: &str) {
        if self.filter != filter {
            filter.clone_into(&mut self.filter);
            self.connection.send(ToGame::Filter(filter.to_owned()));
        }
    }

    pub(super) fn tell_breakpoints(&mut self, list: &BTreeSet<Breakpoint>, anyone: bool) {
        self.is_left_alone &= self.breakpoints.as_ref().is_some_and(|(told, _)| told == list);
        let anyone = anyone && !self.is_left_alone;
        if self.breakpoints.as_ref().is_none_or(|told| (&told.0, told.1) != (list, anyone)) {
            self.breakpoints = Some((list.clone(), anyone));
            self.connection.send(ToGame::Breakpoints { list: list.iter().cloned().collect(), anyone });
        }
    }

    pub(super) fn push_saves(&mut self, saved: &Sources) -> Edit {
        let (before, mut changed) = (std::mem::replace(&mut self.pushed, saved.clone()), Sources::default());
        let new = saved.files().filter(|file| !before.get(file.path()).is_some_and(|old| Arc::ptr_eq(old, file)));
        new.for_each(|file| changed.insert(file.clone()));
        let (mut batches, mut room) = (Vec::<Files>::new(), 0);
        for (path, text) in texts(&changed) {
            if text.len() >= room {
                batches.push(Files::new());
                room = BATCH_BYTES;
            }
            room = room.saturating_sub(text.len());
            batches.last_mut().and_then(|batch| batch.insert(path, text));
        }
        let results: Vec<_> = batches.into_iter().map(|batch| self.send_files(ToGame::Save(batch))).collect();
        results.into_iter().collect()
    }

    pub(super) fn send_files(&self, request: ToGame) -> Edit {
        if serde_json::to_vec(&request).map_or(0, |line| line.len()) >= MAX_MESSAGE {
            return Err(tr!("These files are too large to send to the game at once."));
        }
        self.connection.send(request);
        Ok(())
    }
}
