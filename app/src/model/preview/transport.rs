//! Moves the preview through time: stepping, seeking and playing.

use regraft::debug::{Breakpoint, is_step};

use super::{Preview, Subject};
use crate::model::Workspace;

/// How many ticks one frame plays at most, so that a tiny `dt` can't freeze the editor.
const MAX_TICKS_A_FRAME: usize = 200;

/// How to play on from the tick that is showing.
#[derive(Clone, Copy)]
struct Pace {
    seconds_per_tick: f64,
    /// The tick to pause at, if there is one.
    last_tick: Option<u64>,
}

impl Preview {
    /// Moves one tick on, without updating what is shown.
    pub(super) fn advance(&mut self, workspace: &Workspace) {
        if let Some(feed) = &mut self.feed {
            feed.step();
            return;
        }
        self.finish_restart();
        let Ok(run) = &mut self.run else { return };
        if !self.is_watching {
            self.is_watching = true;
            let wake = self.wake.clone();
            // The editor's own watcher has already said so if the folder can't be watched.
            run.watch(workspace.root(), move || wake()).ok();
        }
        run.step();
    }

    /// Finishes the tick that is being stepped through, or else runs the next.
    pub fn step(&mut self, workspace: &Workspace) {
        if self.events_shown.is_none() {
            self.advance(workspace);
        }
        self.show_whole_tick();
    }

    /// Shows the next thing that a node does, in this tick or else in the next.
    pub fn step_node(&mut self, workspace: &Workspace) {
        let mut stop = self.events_shown.and_then(|shown| self.next_stop(shown));
        if stop.is_none() {
            let before = self.tick_number();
            self.advance(workspace);
            if self.tick_number() > before {
                stop = self.next_stop(0);
            }
        }
        self.show_tick_up_to(stop);
    }

    /// How many of the tick's events to show so that the last is the next step of a node, after those `shown`.
    fn next_stop(&self, shown: usize) -> Option<usize> {
        let skipped = self.agent()?.events.iter().skip(shown).position(|event| is_step(event).is_some())?;
        Some(shown + skipped + 1)
    }

    pub fn run_to(&mut self, workspace: &Workspace, tick: u64) {
        for _ in self.tick_number()..tick {
            self.advance(workspace);
        }
        self.seek(tick);
    }

    pub fn seek(&mut self, tick: u64) {
        if let Some(feed) = &mut self.feed {
            feed.seek(tick);
        } else if let Ok(run) = &mut self.run {
            run.seek(tick);
        }
        self.is_playing = false;
        self.show_whole_tick();
    }

    pub fn follow_npc(&mut self, npc: usize) {
        self.npc = npc;
        self.results_through = None;
        self.show_whole_tick();
    }

    pub fn set_playing(&mut self, is_playing: bool) {
        if let Some(feed) = self.feed.as_mut().filter(|feed| feed.live.is_some()) {
            feed.set_paused(!is_playing);
            return;
        }
        self.finish_restart();
        self.is_playing = is_playing && self.pace().is_some();
        self.pause_at = self.pace().and_then(|pace| pace.last_tick).filter(|&last| last > self.tick_number());
        // The first tick is due at once.
        self.since_tick = self.pace().map_or(0.0, |pace| pace.seconds_per_tick);
    }

    /// None if the editor has nothing to play: a live agent's game sets its own pace.
    fn pace(&self) -> Option<Pace> {
        let Some(feed) = &self.feed else {
            let scenario = self.scenario().filter(|_| self.run.is_ok())?;
            let has_end = matches!(self.subject, Some(Subject::Scenario(_) | Subject::Finding(..)));
            return Some(Pace { seconds_per_tick: scenario.dt, last_tick: has_end.then_some(scenario.ticks) });
        };
        if !feed.is_recording {
            return None;
        }
        let seconds = feed.tick(feed.now() + 1)?.view.clock - feed.tick(feed.now())?.view.clock;
        Some(Pace { seconds_per_tick: seconds.clamp(0.001, 1.0), last_tick: Some(feed.newest()) })
    }

    /// Plays `seconds` of real time. It pauses at a breakpoint, and at the scenario's last tick.
    pub fn play(&mut self, workspace: &Workspace, seconds: f64) {
        let Some(Pace { seconds_per_tick, .. }) = self.pace().filter(|_| self.is_playing) else { return };
        self.since_tick = (self.since_tick + seconds * self.speed).min(seconds_per_tick * MAX_TICKS_A_FRAME as f64);
        while self.is_playing && self.since_tick >= seconds_per_tick {
            self.since_tick -= seconds_per_tick;
            self.advance(workspace);
            let (events_before_hit, hit) = self.first_hit().unzip();
            // A node's breakpoint stops in the middle of the tick, and a key's at its end.
            let is_at_node = matches!(hit, Some(Breakpoint::Node { .. }));
            self.show_tick_up_to(events_before_hit.filter(|_| is_at_node));
            self.is_playing = hit.is_none() && Some(self.tick_number()) != self.pause_at;
            self.hit = hit;
        }
    }

    /// The first breakpoint that the present tick hits, after how many of its events.
    fn first_hit(&self) -> Option<(usize, Breakpoint)> {
        let tick = self.agent()?;
        let hit = |breakpoint: &Breakpoint| Some((breakpoint.hit(self.agent_before(), tick)?, breakpoint.clone()));
        self.breakpoints.iter().filter_map(hit).min()
    }
}
