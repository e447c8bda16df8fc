//! Starts the preview's run, and keeps it up with the edits to its files.

use std::sync::Arc;

use regraft::Reload;
use regraft_formats::{FileKind, PROJECT_FILE, SourceFile, Sources};
use regraft_sandbox::{History, Simulator, intent_problems};

use super::Preview;
use super::restart::{Restart, Started, is_slow_to_start};
use crate::model::Workspace;
use crate::model::versions::Versions;
use crate::model::workspace::is_same;

impl Preview {
    /// Starts again from tick 0, with the files as they are being edited.
    pub fn reset(&mut self, workspace: &Workspace) {
        self.file = self.scenario_file(workspace.sources());
        let start =
            |file: &Arc<SourceFile>| Simulator::new(workspace.sources().clone()).start_with_seed(file, self.seed);
        let simulation = self.file.as_ref().map_or(Err(Vec::new()), start);
        self.revision = workspace.revision();
        self.started_from = self.revision;
        self.resume_at = 0;
        self.install(simulation, workspace.sources().clone());
    }

    /// Runs the scenario again up to the same tick, with the files as they are being edited.
    pub fn replay(&mut self, workspace: &Workspace) {
        let tick = self.tick_number().max(self.resume_at);
        let was_playing = self.is_playing;
        self.reset(workspace);
        if self.run.is_err() {
            self.resume_at = tick;
            return;
        }
        self.run_to(workspace, tick);
        self.is_playing = was_playing;
    }

    /// As [`Self::reset`], for the same scenario. Large trees take some frames, in which the last start still shows.
    fn reset_soon(&mut self, workspace: &Workspace) {
        self.started_from = workspace.revision();
        let sources = workspace.sources();
        let is_slow = |file: &&Arc<SourceFile>| {
            file.scenario().is_some_and(|scenario| is_slow_to_start(sources, workspace.kinds(), scenario))
        };
        if let Some(restart) = &mut self.restart {
            restart.renew(sources.clone());
        } else if let Some(file) = self.file.as_ref().filter(is_slow) {
            self.restart = Some(Restart::begin(sources.clone(), file.clone(), self.seed, &self.wake));
            self.is_playing = false;
        } else {
            self.reset(workspace);
        }
    }

    /// Whether the run that shows is about to be replaced by one of newer files.
    pub fn is_restarting(&self) -> bool {
        self.restart.is_some()
    }

    /// Waits for a restart that is under way. Call it before doing anything to the run.
    pub fn finish_restart(&mut self) {
        if self.feed.is_none()
            && let Some(restart) = self.restart.take()
        {
            self.install(restart.wait(), restart.sources);
        }
    }

    /// Replaces the run by one that has just been set up from `sources`.
    fn install(&mut self, simulation: Started, sources: Sources) {
        let started = simulation.as_ref().ok().zip(self.file.as_ref());
        self.intent_problems = started.map(|(simulation, file)| intent_problems(simulation, file)).unwrap_or_default();
        self.run = simulation.map(History::new);
        self.versions = Versions::starting_with(sources);
        self.restart = None;
        self.is_watching = false;
        self.is_playing = false;
        self.results_through = None;
        if let Ok(run) = &self.run {
            self.npc = self.npc.min(run.current().npcs.len().saturating_sub(1));
        }
        self.show_whole_tick();
    }

    /// Keeps up with the workspace, and with saves. Gives what became of the files that the run was offered.
    pub fn sync(&mut self, workspace: &Workspace) -> Vec<Reload> {
        let mut reloads = Vec::new();
        let seen = if self.tick_number() == 0 { self.started_from } else { self.revision };
        if seen != workspace.revision() && !workspace.is_in_gesture() && self.feed.is_none() {
            reloads.extend(self.take_edits(workspace));
            self.revision = workspace.revision();
        }
        if self.feed.is_none()
            && let Some(restart) = &mut self.restart
            && let Some(simulation) = restart.poll(&self.wake)
        {
            let sources = restart.sources.clone();
            self.install(simulation, sources);
        }
        let Ok(run) = &mut self.run else { return Vec::new() };
        self.versions.cut_after(*run.span().end());
        reloads.extend(run.take_saves());
        if reloads.iter().any(|reload| !reload.applied.is_empty()) {
            self.versions.add(run.current().number + 1, run.simulation().sources().clone());
        }
        reloads
    }

    /// At tick 0 edits show at once, and later by a replay. A run that is playing goes on as a game does: it takes
    /// trees when they are saved, but archetypes and the rest of the project file at once.
    fn take_edits(&mut self, workspace: &Workspace) -> Option<Reload> {
        if self.scenario_file(workspace.sources()).is_none() && self.made_from.is_some() {
            self.subject = self.made_from.take();
        }
        let scenario = self.scenario_file(workspace.sources());
        let is_same_scenario = scenario.as_ref().and_then(|file| file.scenario()) == self.scenario();
        if !self.has_started() && is_same_scenario {
            self.file = scenario;
            self.reset_soon(workspace);
            return None;
        }
        let replays = self.replays_edits && !self.is_playing && self.lacks_edits(workspace);
        if replays || !is_same_scenario || self.tick_number() == 0 {
            self.replay(workspace);
            return None;
        }
        let run = self.run.as_mut().ok()?;
        let project = workspace.sources().get(PROJECT_FILE)?;
        // A rename changes trees too, and has to be saved with them.
        let is_alone = workspace.with_linked_files([PROJECT_FILE.to_owned()].into()).len() == 1;
        let is_new = !is_same(Some(project), run.simulation().sources().get(PROJECT_FILE));
        (is_alone && is_new).then(|| run.reload(project.clone()))
    }

    /// Whether any file but a scenario differs from what the run has.
    fn lacks_edits(&self, workspace: &Workspace) -> bool {
        let Some(running) = self.sources() else { return true };
        let edited = workspace.sources();
        let mut paths = running.files().chain(edited.files()).map(|file| file.path());
        paths
            .any(|path| FileKind::of(path) != Some(FileKind::Scenario) && !is_same(running.get(path), edited.get(path)))
    }
}
