//! The connected game: its agents, what became of saves, and the agent that the preview shows.

use std::path::Path;

use regraft::live::protocol::{Files, Following, Listed, MAX_MESSAGE, SaveReport, ToEditor, ToGame};
use regraft::live::{Announcement, Connection};

use super::feed::Feed;
use super::finder::{Finder, Found};
use super::preview::Preview;
use super::{Edit, Wake, Workspace, texts};

/// Something that the designer should hear of.
pub enum News {
    Connected,
    Lost(String),
    /// The preview now shows another of the game's agents.
    Following,
    Saved,
    Refused(String),
}

pub struct Game {
    finder: Finder,
    visit: Option<Visit>,
    /// The games that run on this project.
    pub running: Vec<Announcement>,
    /// Why the last attempt to connect failed.
    pub failure: Option<String>,
    pub filter: String,
    /// Whether any agent stops at a breakpoint while none is followed.
    pub stops_anyone: bool,
    /// The name of the agent to follow, again after a restart.
    wanted: Option<String>,
}

/// What lasts for one connection.
pub struct Visit {
    pub game: Announcement,
    pub connection: Connection,
    pub agents: Vec<Listed>,
    pub matching: usize,
    pub total: usize,
    pub save: Option<SaveReport>,
    following: Option<Following>,
    /// The filter, the breakpoints and the agent that the game was last asked for.
    asked: [Option<ToGame>; 3],
    /// The saved files as they were last sent, to a game that can't see them by itself.
    pushed: Option<regraft_formats::Sources>,
}

impl Game {
    pub fn new(root: &Path, wake: Wake) -> Self {
        let (visit, running, failure, filter, wanted) = Default::default();
        Self { finder: Finder::new(root.to_owned(), wake), visit, running, failure, filter, stops_anyone: true, wanted }
    }

    pub fn visit(&self) -> Option<&Visit> {
        self.visit.as_ref()
    }

    pub fn remote(&self) -> Option<Announcement> {
        self.finder.wish().remote.clone()
    }

    /// Leaves the present game for another: one of [`Self::running`], one elsewhere, or with none, whichever is found.
    pub fn connect(&mut self, game: Option<Announcement>, preview: &mut Preview) {
        let is_local = game.as_ref().is_some_and(|game| self.running.contains(game));
        let mut wish = self.finder.wish();
        (wish.picked, wish.remote) = if is_local { (game, None) } else { (None, game) };
        drop(wish);
        self.hang_up(preview);
    }

    fn hang_up(&mut self, preview: &mut Preview) {
        (self.visit, self.failure, self.finder.wish().is_connected) = (None, None, false);
        preview.feed.iter_mut().for_each(|feed| feed.live = None);
        preview.fed(false);
    }

    pub fn follow(&mut self, agent: &Listed) {
        self.wanted = Some(agent.name.clone());
        self.visit.iter_mut().for_each(|visit| visit.ask(2, ToGame::Follow(Some(agent.id))));
    }

    /// Lets go of the followed agent, which also keeps breakpoints from bringing the next one up.
    pub fn let_go(&mut self) {
        self.wanted = None;
        if let Some(visit) = self.visit.as_mut().filter(|visit| visit.following.is_some()) {
            (visit.following, visit.asked[2], self.stops_anyone) = (None, None, false);
            visit.connection.send(ToGame::Follow(None));
        }
    }

    /// Runs the unsaved files in the followed agent alone. With none, it goes back to the saved ones.
    pub fn try_files(&self, files: Files) -> Edit {
        self.visit.as_ref().map_or(Ok(()), |visit| visit.send_files(files, ToGame::Try))
    }

    /// Takes in what the game has said, and tells it what has changed here.
    pub fn sync(&mut self, workspace: &Workspace, preview: &mut Preview) -> Vec<News> {
        let mut news = Vec::new();
        for found in self.finder.found.try_iter() {
            match found {
                Found::Games(games) => (self.running, self.failure) = (games, None),
                Found::Failed(cause) => self.failure = Some(cause),
                Found::Connected(game, connection) => {
                    let (agents, matching, total, save, following, asked, pushed) = Default::default();
                    self.visit =
                        Some(Visit { game, connection, agents, matching, total, save, following, asked, pushed });
                    self.failure = None;
                    news.push(News::Connected);
                }
            }
        }
        let Some(visit) = &self.visit else { return news };
        let Some(messages) = visit.connection.receive() else {
            news.push(News::Lost(visit.connection.welcome().game.clone()));
            self.hang_up(preview);
            return news;
        };
        // The designer has gone on to a scenario or a recording.
        if visit.following.is_some() && preview.feed.as_ref().is_none_or(|feed| feed.live.is_none()) {
            self.let_go();
        }
        let mut has_ticked = false;
        for message in messages {
            has_ticked |= matches!(message, ToEditor::Tick(_));
            news.extend(self.hear(message, workspace, preview));
        }
        news.extend(self.speak(workspace, preview).err().map(News::Refused));
        preview.fed(has_ticked);
        news
    }

    fn hear(&mut self, message: ToEditor, workspace: &Workspace, preview: &mut Preview) -> Option<News> {
        let visit = self.visit.as_mut()?;
        let live_feed = preview.feed.as_mut().filter(|feed| feed.live.is_some());
        match message {
            ToEditor::Agents { listed, matching, total } => {
                (visit.agents, visit.matching, visit.total) = (listed, matching, total);
            }
            ToEditor::Following(None) => {
                (visit.following, visit.asked[2]) = (None, None);
                live_feed?.live = None;
            }
            ToEditor::Following(Some(now)) => {
                let is_same = visit.following.replace(now.clone()).is_some_and(|it| it.agent.id == now.agent.id);
                if let Some(feed) = live_feed.filter(|_| is_same) {
                    feed.live = Some(now);
                    return None;
                }
                // What was on its way when the designer let go isn't wanted.
                visit.following.take_if(|_| self.wanted.is_none() && !self.stops_anyone).is_none().then_some(())?;
                let title = format!("{} · {}", now.agent.name, visit.connection.welcome().game);
                (self.wanted, visit.asked[2]) =
                    (Some(now.agent.name.clone()), Some(ToGame::Follow(Some(now.agent.id))));
                let mut feed = Feed::new(title, workspace.saved().clone());
                feed.live = Some(now);
                preview.show_feed(feed);
            }
            ToEditor::Tick(tick) => {
                let feed = live_feed?;
                feed.push(*tick);
                return (feed.newest() == 1).then_some(News::Following);
            }
            ToEditor::Saved(report) => {
                visit.save = Some(report);
                return Some(News::Saved);
            }
            ToEditor::Refused(reason) => {
                live_feed.into_iter().for_each(|feed| feed.upcoming.clear());
                return Some(News::Refused(reason));
            }
            _ => {}
        }
        None
    }

    fn speak(&mut self, workspace: &Workspace, preview: &mut Preview) -> Edit {
        let Some(visit) = &mut self.visit else { return Ok(()) };
        let pushed = visit.push_saves(workspace, self.running.contains(&visit.game));
        visit.ask(0, ToGame::Filter(self.filter.clone()));
        let list = preview.breakpoints.iter().cloned().collect();
        visit.ask(1, ToGame::Breakpoints { list, anyone: self.stops_anyone });
        let again = visit.agents.iter().find(|agent| Some(&agent.name) == self.wanted.as_ref()).map(|agent| agent.id);
        if again.is_some() && visit.asked[2].is_none() && preview.feed.as_ref().is_some_and(|it| !it.is_recording) {
            visit.ask(2, ToGame::Follow(again));
        }
        if let Some(feed) = preview.feed.as_mut().filter(|feed| feed.live.is_some()) {
            feed.requests.drain(..).for_each(|request| visit.connection.send(request));
            let tried = feed.tried.as_ref().filter(|_| feed.live.as_ref().is_some_and(|live| live.is_trying));
            feed.sources = tried.unwrap_or(workspace.saved()).clone();
        }
        pushed
    }
}

impl Visit {
    /// Sends a standing request, unless it stands already.
    fn ask(&mut self, which: usize, request: ToGame) {
        if self.asked[which].replace(request.clone()).as_ref() != Some(&request) {
            self.connection.send(request);
        }
    }

    fn push_saves(&mut self, workspace: &Workspace, is_local: bool) -> Edit {
        if is_local && self.connection.welcome().watches_files {
            return Ok(());
        }
        let before = self.pushed.replace(workspace.saved().clone()).unwrap_or_default();
        let is_new = |file: &&std::sync::Arc<_>| {
            let path = regraft_formats::SourceFile::path(file);
            !before.get(path).is_some_and(|old| std::sync::Arc::ptr_eq(old, file))
        };
        let mut changed = regraft_formats::Sources::default();
        workspace.saved().files().filter(is_new).for_each(|file| changed.insert(file.clone()));
        Some(texts(&changed)).filter(|files| !files.is_empty()).map_or(Ok(()), |it| self.send_files(it, ToGame::Save))
    }

    fn send_files(&self, files: Files, request: fn(Files) -> ToGame) -> Edit {
        let request = request(files);
        if serde_json::to_vec(&request).map_or(0, |line| line.len()) >= MAX_MESSAGE {
            return Err(tr!("These files are too large to send to the game at once."));
        }
        self.connection.send(request);
        Ok(())
    }
}
