//! The connected game: its agents, what became of saves, and the agent that the preview shows.

use std::path::Path;

use regraft::live::Announcement;
use regraft::live::protocol::{Files, Listed, ToEditor, ToGame};

use super::feed::Feed;
use super::finder::{Finder, Found};
use super::preview::Preview;
use super::visit::Visit;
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
    visit: Option<Visit>,
    /// The games that run on this project.
    pub running: Vec<Announcement>,
    /// Why the last attempt to connect failed.
    pub failure: Option<String>,
    pub filter: String,
    /// Whether any agent stops at a breakpoint while none is followed.
    pub stops_anyone: bool,
    /// Whether to follow the first agent that is listed, as after launching a game.
    pub follows_first: bool,
    /// The name of the agent to follow, again after a restart.
    wanted: Option<String>,
}

impl Game {
    pub fn new(root: &Path, wake: Wake) -> Self {
        let (visit, running, failure, filter, follows_first, wanted) = Default::default();
        let finder = Finder::new(root.to_owned(), wake);
        Self { finder, visit, running, failure, filter, stops_anyone: true, follows_first, wanted }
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
        self.visit.iter_mut().for_each(|visit| visit.follow(Some(agent.id)));
    }

    /// Runs the unsaved files in the followed agent alone. With none, it goes back to the saved ones.
    pub fn try_files(&self, files: Files) -> Edit {
        self.visit.as_ref().map_or(Ok(()), |visit| visit.send_files(ToGame::Try(files)))
    }

    /// Takes in what the game has said, and tells it what has changed here.
    pub fn sync(&mut self, workspace: &Workspace, preview: &mut Preview) -> Vec<News> {
        let mut news = Vec::new();
        while let Ok(found) = self.finder.found.try_recv() {
            match found {
                Found::Games(games) => (self.running, self.failure) = (games, None),
                Found::Failed(cause) => self.failure = Some(cause),
                Found::Connected(game, connection) => {
                    // The designer may have chosen otherwise while it was connecting.
                    let is_wanted = self.finder.wish().target(&self.running).as_ref() == Some(&game);
                    self.hang_up(preview);
                    if is_wanted {
                        (self.visit, self.finder.wish().is_connected) = (Some(Visit::new(game, connection)), true);
                        news.push(News::Connected);
                    }
                }
            }
        }
        let Some(visit) = &mut self.visit else { return news };
        let Some(messages) = visit.connection.receive() else {
            news.push(News::Lost(visit.connection.welcome().game.clone()));
            self.hang_up(preview);
            return news;
        };
        // The designer has gone on to a scenario or a recording.
        if preview.feed.as_ref().is_none_or(|feed| feed.live.is_none()) && visit.following.take().is_some() {
            (self.wanted, visit.is_left_alone) = (None, true);
            visit.tell_breakpoints(&preview.breakpoints, false);
            visit.follow(None);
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
                (visit.agents, visit.matching, visit.total, visit.is_list_fresh) = (listed, matching, total, true);
            }
            ToEditor::Following(None) => {
                (visit.following, visit.is_list_fresh) = (None, false);
                live_feed?.live = None;
            }
            // It was on its way when the designer let go.
            ToEditor::Following(Some(_)) if visit.is_left_alone => {}
            ToEditor::Following(Some(now)) => {
                let is_same = visit.following.replace(now.agent.id) == Some(now.agent.id);
                self.wanted = Some(now.agent.name.clone());
                let Some(feed) = live_feed.filter(|_| is_same) else {
                    let title = format!("{} · {}", now.agent.name, visit.connection.welcome().game);
                    let mut feed = Feed::new(title, workspace.saved().clone());
                    feed.live = Some(now);
                    preview.show_feed(feed);
                    return None;
                };
                let was_trying = feed.live.as_ref().is_some_and(|live| live.is_trying);
                if was_trying && !now.is_trying {
                    feed.move_to(workspace.saved().clone());
                }
                feed.live = Some(now);
            }
            ToEditor::Tick(tick) => {
                let feed = live_feed?;
                let is_trying = feed.live.as_ref().is_some_and(|live| live.is_trying);
                feed.tried.take_if(|_| is_trying).into_iter().for_each(|tried| feed.move_to(tried));
                feed.push(*tick);
                return (feed.newest() == 1).then_some(News::Following);
            }
            ToEditor::Saved(report) => {
                let is_new =
                    visit.save.as_ref().is_none_or(|last| last.waiting.is_empty() || last.reload != report.reload);
                if let Some(feed) = live_feed.filter(|_| is_new) {
                    let (mut sources, applied) = (feed.sources.clone(), report.reload.applied.iter());
                    applied.filter_map(|path| workspace.saved().get(path)).for_each(|it| sources.insert(it.clone()));
                    feed.move_to(sources);
                }
                visit.save = Some(report);
                return Some(News::Saved);
            }
            ToEditor::Refused(reason) => {
                live_feed.into_iter().for_each(|feed| (feed.upcoming, feed.tried) = Default::default());
                return Some(News::Refused(reason));
            }
            _ => {}
        }
        None
    }

    fn speak(&mut self, workspace: &Workspace, preview: &mut Preview) -> Edit {
        let Some(visit) = &mut self.visit else { return Ok(()) };
        let sees_saves = self.running.contains(&visit.game) && visit.connection.welcome().watches_files;
        let pushed = if sees_saves { Ok(()) } else { visit.push_saves(workspace.saved()) };
        visit.tell_filter(&self.filter);
        visit.tell_breakpoints(&preview.breakpoints, self.stops_anyone);
        if visit.following.is_none() && visit.is_list_fresh && !visit.agents.is_empty() {
            let is_shown = preview.feed.as_ref().is_some_and(|feed| !feed.is_recording);
            let again = visit.agents.iter().find(|agent| is_shown && Some(&agent.name) == self.wanted.as_ref());
            let first = visit.agents.first().filter(|_| std::mem::take(&mut self.follows_first));
            if let Some(id) = again.or(first).map(|agent| agent.id) {
                visit.follow(Some(id));
            }
        }
        if let Some(feed) = preview.feed.as_mut().filter(|feed| feed.live.is_some()) {
            feed.requests.drain(..).for_each(|request| visit.connection.send(request));
        }
        pushed
    }
}
