//! What a designer does to a run by hand, and keeping that in its scenario.

use regraft::Problem;
use regraft_formats::{Document, Outcome, ScenarioDoc, ScenarioEvent, SourceFile};
use regraft_sandbox::{History, Simulation, expectations};

use super::{Preview, Subject};
use crate::model::workspace::ensure_free;
use crate::model::{Edit, Workspace};

impl Preview {
    /// Makes something happen before the next tick: to the followed NPC, unless the event names another.
    pub fn intervene(&mut self, event: ScenarioEvent) -> Edit {
        if let Some(feed) = &mut self.feed {
            return feed.intervene(event);
        }
        self.finish_restart();
        let npc = event.npc.clone().or(self.npc_name());
        let run = self.run.as_mut().map_err(|_| tr!("The preview isn't running."))?;
        run.intervene(ScenarioEvent { npc, ..event })
    }

    /// Restarts every NPC of the scenario before the next tick.
    pub fn restart_all(&mut self) -> Edit {
        self.finish_restart();
        let run = self.run.as_mut().ok().filter(|_| self.feed.is_none());
        let run = run.ok_or_else(|| tr!("The preview isn't running."))?;
        let others: Vec<_> = run.simulation().npc_names().skip(1).map(|name| Some(name.to_string())).collect();
        for npc in [None].into_iter().chain(others) {
            run.intervene(ScenarioEvent { npc, restart: true, ..ScenarioEvent::default() })?;
        }
        Ok(())
    }

    /// What has been done by hand to the followed NPC, and happens before the next tick.
    pub fn upcoming(&self) -> impl Iterator<Item = &ScenarioEvent> {
        let own = self.run().ok().filter(|_| self.feed.is_none()).into_iter().flat_map(History::upcoming);
        own.filter(|event| event.npc == self.npc_name()).chain(self.feed.iter().flat_map(|feed| &feed.upcoming))
    }

    /// The followed NPC's name, unless it is the scenario's own.
    fn npc_name(&self) -> Option<String> {
        if self.npc == 0 {
            return None;
        }
        self.run().ok()?.simulation().npc_names().nth(self.npc).map(ToString::to_string)
    }

    /// The result that is forced on a node as of the next tick.
    pub fn forced(&self, tree: &str, id: &str) -> Option<Outcome> {
        if let Some(feed) = &self.feed {
            return feed.forced.get(&(tree.to_owned(), id.to_owned())).copied();
        }
        let events = &self.run().ok()?.simulation().scenario().events;
        let due = events.iter().filter(|event| event.tick <= self.tick_number() + 1 && event.npc == self.npc_name());
        due.filter_map(|event| event.force.as_ref()).rfind(|force| force.tree == tree && force.node == id)?.result
    }

    /// Changes the scenario. A tree that has none gets a scenario file now.
    pub fn edit_scenario(
        &mut self,
        workspace: &mut Workspace,
        label: &str,
        edit: impl FnOnce(&mut ScenarioDoc),
    ) -> Edit {
        let file = self.scenario_file(workspace.sources()).ok_or_else(|| tr!("The preview isn't running."))?;
        let mut scenario = file
            .scenario()
            .cloned()
            .ok_or_else(|| tr!("{0} can't be read. Repair it in a text editor first.", file.path()))?;
        edit(&mut scenario);
        workspace.edit(label, |sources| {
            if matches!(self.subject, Some(Subject::Tree(_))) {
                ensure_free(sources, file.path())?;
            }
            sources.insert(SourceFile::unsaved(file.path(), Document::Scenario(scenario)));
            Ok(())
        })?;
        self.subject = Some(Subject::Scenario(file.path().to_owned()));
        Ok(())
    }

    /// The run up to this tick, as a scenario that expects it. It is run afresh from the files as they are now, so
    /// that it passes even if a tree was saved in the middle.
    pub fn as_test(&self, workspace: &Workspace, path: &str) -> Edit<ScenarioDoc> {
        let run = self.run().ok().filter(|_| self.tick_number() > 0 && self.feed.is_none());
        let run = run.ok_or_else(|| tr!("Step or play the preview first."))?;
        let mut scenario =
            ScenarioDoc { ticks: self.tick_number(), expect: Vec::new(), ..run.simulation().scenario().clone() };
        scenario.events.retain(|event| event.tick <= scenario.ticks);
        let file = SourceFile::unsaved(path, Document::Scenario(scenario.clone()));
        let first_cause =
            |problems: Vec<Problem>| problems.first().map(|problem| problem.message.clone()).unwrap_or_default();
        let mut rerun = Simulation::new(workspace.sources().clone(), &file).map_err(first_cause)?;
        let mut ticks = vec![rerun.state_as_tick()];
        ticks.extend((0..scenario.ticks).map(|_| rerun.step()));
        scenario.expect = expectations(ticks.iter(), self.npc, self.npc_name().as_deref());
        Ok(scenario)
    }
}
