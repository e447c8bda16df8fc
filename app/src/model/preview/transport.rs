//! Moves the preview through time: stepping, seeking and playing.

use regraft_sandbox::debug::{Breakpoint, is_step};

use super::{Preview, Subject};
use crate::model::Workspace;

/// How many ticks one frame plays at most, so that a tiny `dt` can't freeze the editor.
const MAX_TICKS_A_FRAME: usize = 200;

impl Preview {
    pub(super) fn advance(&mut self, workspace: &Workspace) {
        if let Some(feed) = &mut self.feed {
            return feed.step();
        }
        self.finish_restart();
        let Ok(run) = &mut self.run else { return };
        if !std::mem::replace(&mut self.is_watching, true) {
            let wake = self.wake.clone();
            // The editor's own watcher has already said so if the folder can't be watched.
            run.watch(workspace.root(), move || wake()).ok();
        }
        run.step();
    }

    /// Finishes the tick that is being stepped through, or else runs the next.
    pub fn step(&mut self, workspace: &Workspace) {
        if self.events.is_none() {
            self.advance(workspace);
        }
        self.moved(None);
    }

    pub fn step_node(&mut self, workspace: &Workspace) {
        let next_stop = |this: &Self, from: usize| {
            Some(from + 1 + this.agent()?.events.iter().skip(from).position(|event| is_step(event).is_some())?)
        };
        let stop = self.events.and_then(|from| next_stop(self, from)).or_else(|| {
            let before = self.tick_number();
            self.advance(workspace);
            next_stop(self, 0).filter(|_| self.tick_number() > before)
        });
        self.moved(stop);
    }

    pub fn run_to(&mut self, workspace: &Workspace, tick: u64) {
        (self.tick_number()..tick).for_each(|_| self.advance(workspace));
        self.seek(tick);
    }

    pub fn seek(&mut self, tick: u64) {
        match &mut self.feed {
            Some(feed) => feed.seek(tick),
            None => self.run.iter_mut().for_each(|run| run.seek(tick)),
        }
        self.is_playing = false;
        self.moved(None);
    }

    pub fn follow_npc(&mut self, npc: usize) {
        self.npc = npc;
        self.moved(None);
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        if let Some(feed) = self.feed.as_mut().filter(|feed| feed.live.is_some()) {
            return feed.set_paused(!is_playing);
        }
        self.finish_restart();
        self.is_playing = is_playing && self.pace().is_some();
        self.since_tick = self.pace().map_or(0.0, |(dt, _)| dt);
    }

    /// The seconds until the next tick and the tick to pause at, unless there is nothing for the editor to play.
    fn pace(&self) -> Option<(f64, Option<u64>)> {
        let Some(feed) = &self.feed else {
            let scenario = self.scenario().filter(|_| self.run.is_ok())?;
            return Some((scenario.dt, matches!(self.subject, Some(Subject::Scenario(_))).then_some(scenario.ticks)));
        };
        let (now, next) = (feed.tick(feed.now())?, feed.tick(feed.now() + 1).filter(|_| feed.is_recording)?);
        Some(((next.view.clock - now.view.clock).clamp(0.001, 1.0), Some(feed.newest())))
    }

    /// Plays `seconds` of real time. It pauses at a breakpoint, and at the scenario's last tick.
    pub fn play(&mut self, workspace: &Workspace, seconds: f64) {
        let Some((dt, last)) = self.pace().filter(|_| self.is_playing) else { return };
        self.since_tick = (self.since_tick + seconds * self.speed).min(dt * MAX_TICKS_A_FRAME as f64);
        while self.is_playing && self.since_tick >= dt {
            self.since_tick -= dt;
            self.advance(workspace);
            let hits = self
                .breakpoints
                .iter()
                .filter_map(|it| Some((it.hit(self.agent_before(), self.agent()?)?, it.clone())));
            let (events, hit) = hits.min().unzip();
            self.moved(events.filter(|_| matches!(hit, Some(Breakpoint::Node { .. }))));
            self.is_playing = hit.is_none() && Some(self.tick_number()) != last;
            self.hit = hit;
        }
    }
}
