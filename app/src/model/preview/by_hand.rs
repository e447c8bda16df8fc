//! What a designer does to a run by hand, and keeping that in its scenario.

use regraft::Problem;
use regraft_formats::{Document, Intent, Outcome, Ramp, ScenarioDoc, ScenarioEvent, SourceFile, Sources};
use regraft_sandbox::{History, Simulation, expectations};

use super::{Preview, Subject};
use crate::model::scenario_edit::{free_path, stem};
use crate::model::{Edit, Workspace};

fn not_running() -> String {
    tr!("The preview isn't running.")
}

impl Preview {
    /// Makes something happen before the next tick, and keeps it as an event of the scenario. It happens to the
    /// followed NPC, unless it names another.
    ///
    /// Any event would break a test of exact ticks. The run then goes on as a copy, and this gives the copy's path.
    pub fn intervene(&mut self, workspace: &mut Workspace, event: ScenarioEvent) -> Edit<Option<String>> {
        if let Some(feed) = &mut self.feed {
            return feed.intervene(event).map(|()| None);
        }
        let is_for_scene = event.noise.is_some() || !event.change.is_empty();
        let npc = event.npc.clone().or(self.npc_name().filter(|_| !is_for_scene));
        self.add_event(workspace, ScenarioEvent { npc, ..event })
    }

    /// Restarts every NPC of the scenario before the next tick. See [`Self::intervene`].
    pub fn restart_all(&mut self, workspace: &mut Workspace) -> Edit<Option<String>> {
        self.run().ok().filter(|_| self.feed.is_none()).ok_or_else(not_running)?;
        let npc = Some(Intent::EVERY_NPC.to_owned());
        self.add_event(workspace, ScenarioEvent { npc, restart: true, ..ScenarioEvent::default() })
    }

    fn add_event(&mut self, workspace: &mut Workspace, event: ScenarioEvent) -> Edit<Option<String>> {
        self.finish_restart();
        if self.edited_scenario(workspace).as_deref() != self.scenario() {
            self.replay(workspace);
        }
        let file = self.scenario_file(workspace.sources()).ok_or_else(not_running)?;
        let (Some(before), Ok(run)) = (file.scenario(), &mut self.run) else { return Err(not_running()) };
        run.intervene(event)?;
        let is_exact_test = !before.expect.is_empty();
        let copy = is_exact_test.then(|| free_path(workspace.sources(), stem(file.path())));
        let path = copy.as_deref().unwrap_or(file.path());
        let played = run.simulation().scenario();
        let before = if is_exact_test { before.without_checks() } else { before.clone() };
        let scenario = ScenarioDoc { events: played.events.clone(), ticks: played.ticks, ..before };
        let was_current = self.revision == workspace.revision();
        workspace.edit(&tr!("Add an event"), |sources| {
            sources.insert(SourceFile::unsaved(path, Document::Scenario(scenario)));
            Ok(())
        })?;
        // The run has the event already, and needn't start again for it.
        self.go_on_as(path);
        self.file = self.scenario_file(workspace.sources());
        if was_current {
            self.revision = workspace.revision();
        }
        Ok(copy)
    }

    /// What happens to the followed NPC before the next tick.
    pub fn upcoming(&self) -> impl Iterator<Item = &ScenarioEvent> {
        let own = self.run().ok().filter(|_| self.feed.is_none()).into_iter().flat_map(History::upcoming);
        own.filter(|event| self.is_for_followed(event)).chain(self.feed.iter().flat_map(|feed| &feed.upcoming))
    }

    /// Whether an event concerns only another NPC than the followed one.
    pub fn is_for_another(&self, event: &ScenarioEvent) -> bool {
        !self.is_for_followed(event) && self.run().is_ok_and(|run| run.simulation().is_personal(event))
    }

    /// An event may name the scenario's own NPC, though it needn't.
    fn is_for_followed(&self, event: &ScenarioEvent) -> bool {
        event.is_for(self.npc_name().as_deref()) || self.followed_name().is_some_and(|name| event.is_for(Some(name)))
    }

    /// The followed NPC's name, unless it is the scenario's own.
    fn npc_name(&self) -> Option<String> {
        if self.npc == 0 {
            return None;
        }
        self.run().ok()?.simulation().npc_names().nth(self.npc).map(ToString::to_string)
    }

    /// The ramp that moves one of the followed NPC's keys, or the world's, as of the next tick.
    pub fn ramp(&self, key: &str, is_world_key: bool) -> Option<Ramp> {
        let events = self.run().ok()?.simulation().scenario().events.iter();
        let due = events.filter(|event| event.tick <= self.tick_number() + 1 && event.ramp.contains_key(key));
        let own = due.filter(|event| is_world_key || self.is_for_followed(event));
        own.max_by_key(|event| event.tick).map(|event| event.ramp[key])
    }

    /// The result that is forced on a node as of the next tick.
    pub fn forced(&self, tree: &str, id: &str) -> Option<Outcome> {
        if let Some(feed) = &self.feed {
            return feed.forced.get(&(tree.to_owned(), id.to_owned())).copied();
        }
        let events = &self.run().ok()?.simulation().scenario().events;
        let due = events.iter().filter(|event| event.tick <= self.tick_number() + 1 && self.is_for_followed(event));
        due.filter_map(|event| event.force.as_ref()).rfind(|force| force.tree == tree && force.node == id)?.result
    }

    /// Changes the scenario, and perhaps other files with it. A tree that has none gets a scenario file now.
    pub fn edit_scenario(
        &mut self,
        workspace: &mut Workspace,
        label: &str,
        edit: impl FnOnce(&mut ScenarioDoc, &mut Sources) -> Edit,
    ) -> Edit {
        let file = self.scenario_file(workspace.sources()).ok_or_else(not_running)?;
        let mut scenario = file
            .scenario()
            .cloned()
            .ok_or_else(|| tr!("{0} can't be read. Repair it in a text editor first.", file.path()))?;
        workspace.edit(label, |sources| {
            edit(&mut scenario, sources)?;
            sources.insert(SourceFile::unsaved(file.path(), Document::Scenario(scenario)));
            Ok(())
        })?;
        self.go_on_as(file.path());
        Ok(())
    }

    /// The run up to this tick, as a scenario that expects it. It is run afresh from the files as they are now, so
    /// that it passes even if a tree was saved in the middle.
    pub fn as_test(&self, workspace: &Workspace, path: &str) -> Edit<ScenarioDoc> {
        let run = self.run().ok().filter(|_| self.tick_number() > 0 && self.feed.is_none());
        let run = run.ok_or_else(|| tr!("Step or play the preview first."))?;
        let mut scenario =
            ScenarioDoc { ticks: self.tick_number(), expect: Vec::new(), ..run.simulation().scenario().clone() };
        if self.subject != Some(Subject::Scenario(path.to_owned())) {
            scenario = scenario.without_checks();
        } else if let Some(stored) = self.scenario().filter(|stored| !stored.intents.is_empty()) {
            // Its intents need the run that they were written for.
            scenario.seed = stored.seed;
            scenario.ticks = scenario.ticks.max(stored.ticks);
        }
        scenario.events.retain(|event| event.tick <= scenario.ticks);
        let file = SourceFile::unsaved(path, Document::Scenario(scenario.clone()));
        let first_cause =
            |problems: Vec<Problem>| problems.first().map(|problem| problem.message.clone()).unwrap_or_default();
        let mut rerun = Simulation::new(workspace.sources().clone(), &file).map_err(first_cause)?;
        let mut ticks = vec![rerun.state_as_tick()];
        ticks.extend((0..self.tick_number()).map(|_| rerun.step()));
        scenario.expect = expectations(ticks.iter(), self.npc, self.npc_name().as_deref());
        Ok(scenario)
    }
}
