//! The connected game: its agents, what became of saves, and the agent that the preview shows.

use std::path::Path;

use regraft::live::Announcement;
use regraft::live::protocol::{Files, Listed, ToEditor, ToGame};

use super::feed::Feed;
use super::finder::{Finder, Found};
use super::game_session::GameSession;
use super::preview::Preview;
use super::{Edit, Wake, Workspace};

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
    session: Option<GameSession>,
    /// The games that run on this project.
    pub running: Vec<Announcement>,
    /// Why the last attempt to connect failed.
    pub failure: Option<String>,
    /// What the designer has typed to narrow the list of agents.
    pub filter: String,
    /// Whether any agent stops at a breakpoint while none is followed.
    pub stops_anyone: bool,
    /// Whether to follow the first agent that is listed, as after launching a game.
    pub follows_first: bool,
    /// The name of the agent to follow, again after a restart.
    wanted_agent: Option<String>,
}

impl Game {
    pub fn new(root: &Path, wake: Wake) -> Self {
        Self {
            finder: Finder::new(root.to_owned(), wake),
            session: None,
            running: Vec::new(),
            failure: None,
            filter: String::new(),
            stops_anyone: true,
            follows_first: false,
            wanted_agent: None,
        }
    }

    pub fn session(&self) -> Option<&GameSession> {
        self.session.as_ref()
    }

    pub fn remote(&self) -> Option<Announcement> {
        self.finder.preference().remote.clone()
    }

    /// Leaves the present game for another: one of [`Self::running`], one elsewhere, or with none, whichever is found.
    pub fn connect(&mut self, game: Option<Announcement>, preview: &mut Preview) {
        let is_local = game.as_ref().is_some_and(|game| self.running.contains(game));
        {
            let mut preference = self.finder.preference();
            preference.picked = game.clone().filter(|_| is_local);
            preference.remote = game.filter(|_| !is_local);
        }
        self.disconnect(preview);
    }

    fn disconnect(&mut self, preview: &mut Preview) {
        self.session = None;
        self.failure = None;
        self.finder.preference().is_connected = false;
        if let Some(feed) = &mut preview.feed {
            feed.live = None;
        }
        preview.catch_up_with_feed(false);
    }

    pub fn follow(&mut self, agent: &Listed) {
        self.wanted_agent = Some(agent.name.clone());
        if let Some(session) = &mut self.session {
            session.follow(Some(agent.id));
        }
    }

    /// Runs the unsaved files in the followed agent alone. With none, it goes back to the saved ones.
    pub fn try_files(&self, files: Files) -> Edit {
        self.session.as_ref().map_or(Ok(()), |session| session.send_files(ToGame::Try(files)))
    }

    /// Restarts every agent of the game, and says whether there is a game.
    pub fn restart_all(&self) -> bool {
        self.session.as_ref().inspect(|session| session.connection.send(ToGame::Restart { all: true })).is_some()
    }

    /// Takes in what the game has said, and tells it what has changed here.
    pub fn sync(&mut self, workspace: &Workspace, preview: &mut Preview) -> Vec<News> {
        let mut news = Vec::new();
        while let Ok(found) = self.finder.found.try_recv() {
            news.extend(self.handle_found(found, preview));
        }
        let Some(session) = &mut self.session else { return news };
        let Some(messages) = session.connection.receive() else {
            news.push(News::Lost(session.connection.welcome().game.clone()));
            self.disconnect(preview);
            return news;
        };
        // The designer has gone on to a scenario or a recording.
        if preview.feed.as_ref().is_none_or(|feed| feed.live.is_none()) && session.following.is_some() {
            session.following = None;
            self.wanted_agent = None;
            session.has_stopped_following = true;
            session.send_breakpoints_if_changed(&preview.breakpoints, false);
            session.follow(None);
        }
        let mut has_ticked = false;
        for message in messages {
            has_ticked |= matches!(message, ToEditor::Tick(_));
            news.extend(self.handle_message(message, workspace, preview));
        }
        if let Err(reason) = self.send_changes(workspace, preview) {
            news.push(News::Refused(reason));
        }
        preview.catch_up_with_feed(has_ticked);
        news
    }

    fn handle_found(&mut self, found: Found, preview: &mut Preview) -> Option<News> {
        match found {
            Found::Games(games) => {
                self.running = games;
                self.failure = None;
            }
            Found::Failed(cause) => self.failure = Some(cause),
            Found::Connected(game, connection) => {
                // The designer may have chosen otherwise while it was connecting.
                let is_wanted = self.finder.preference().target(&self.running).as_ref() == Some(&game);
                self.disconnect(preview);
                if is_wanted {
                    self.session = Some(GameSession::new(game, connection));
                    self.finder.preference().is_connected = true;
                    return Some(News::Connected);
                }
            }
        }
        None
    }

    fn handle_message(&mut self, message: ToEditor, workspace: &Workspace, preview: &mut Preview) -> Option<News> {
        let session = self.session.as_mut()?;
        let live_feed = preview.feed.as_mut().filter(|feed| feed.live.is_some());
        match message {
            ToEditor::Agents { listed, matching, total } => {
                session.agents = listed;
                session.matching = matching;
                session.total = total;
                session.is_list_fresh = true;
            }
            ToEditor::Following(None) => {
                session.following = None;
                session.is_list_fresh = false;
                if let Some(feed) = live_feed {
                    feed.live = None;
                }
            }
            // The game sent this before it heard that the designer had stopped following.
            ToEditor::Following(Some(_)) if session.has_stopped_following => {}
            ToEditor::Following(Some(now)) => {
                let is_same = session.following.replace(now.agent.id) == Some(now.agent.id);
                self.wanted_agent = Some(now.agent.name.clone());
                let Some(feed) = live_feed.filter(|_| is_same) else {
                    let title = format!("{} · {}", now.agent.name, session.connection.welcome().game);
                    let mut feed = Feed::new(title, workspace.saved().clone());
                    feed.live = Some(now);
                    preview.show_feed(feed);
                    return None;
                };
                let was_trying = feed.live.as_ref().is_some_and(|live| live.is_trying);
                if was_trying && !now.is_trying {
                    feed.switch_sources(workspace.saved().clone());
                }
                feed.live = Some(now);
            }
            ToEditor::Recorded(recorded) => live_feed?.next_recorded = Some(*recorded),
            ToEditor::Tick(tick) => {
                let feed = live_feed?;
                let is_trying = feed.live.as_ref().is_some_and(|live| live.is_trying);
                if is_trying && let Some(tried) = feed.tried.take() {
                    feed.switch_sources(tried);
                }
                feed.push(*tick);
                return (feed.newest() == 1).then_some(News::Following);
            }
            ToEditor::Saved(report) => {
                // A save is reported again while agents are still waiting to take it.
                let is_new =
                    session.save.as_ref().is_none_or(|last| last.waiting.is_empty() || last.reload != report.reload);
                if is_new && let Some(feed) = live_feed {
                    let mut sources = feed.sources.clone();
                    for file in report.reload.applied.iter().filter_map(|path| workspace.saved().get(path)) {
                        sources.insert(file.clone());
                    }
                    feed.switch_sources(sources);
                }
                session.save = Some(report);
                return Some(News::Saved);
            }
            ToEditor::Refused(reason) => {
                if let Some(feed) = live_feed {
                    feed.upcoming.clear();
                    feed.tried = None;
                }
                return Some(News::Refused(reason));
            }
            _ => {}
        }
        None
    }

    fn send_changes(&mut self, workspace: &Workspace, preview: &mut Preview) -> Edit {
        let Some(session) = &mut self.session else { return Ok(()) };
        let sees_saves = self.running.contains(&session.game) && session.connection.welcome().watches_files;
        let saves_result = if sees_saves { Ok(()) } else { session.send_new_saves(workspace.saved()) };
        session.send_filter_if_changed(&self.filter);
        session.send_breakpoints_if_changed(&preview.breakpoints, self.stops_anyone);
        if session.following.is_none() && session.is_list_fresh && !session.agents.is_empty() {
            let is_shown = preview.feed.as_ref().is_some_and(|feed| !feed.is_recording);
            let same_as_before =
                session.agents.iter().find(|agent| is_shown && Some(&agent.name) == self.wanted_agent.as_ref());
            let first = if self.follows_first { session.agents.first() } else { None };
            self.follows_first = false;
            if let Some(id) = same_as_before.or(first).map(|agent| agent.id) {
                session.follow(Some(id));
            }
        }
        if let Some(feed) = preview.feed.as_mut().filter(|feed| feed.live.is_some()) {
            for request in feed.requests.drain(..) {
                session.connection.send(request);
            }
        }
        saves_result
    }
}
