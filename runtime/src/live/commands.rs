//! What an editor can do to the agent that it follows.

use regraft_formats::{Json, Sources};

use super::listener::Work;
use super::protocol::ToGame;
use super::reloader::Trial;
use super::session::Session;
use crate::api::{Context, Runtime};
use crate::base::{Entity, Error, Message, Value};
use crate::state::Agent;

fn message(error: Error) -> String {
    error.message().to_owned()
}

impl<C: Context> Runtime<C> {
    /// Gives the reason if it can't be done.
    pub(super) fn apply_command(&mut self, session: &mut Session, agent: &mut Agent, work: Work) -> Result<(), String> {
        self.catch_up(agent);
        match work {
            Work::Request(request) => self.apply_request(session, agent, request),
            Work::Try(trial) => self.start_trial(session, agent, trial),
            Work::Save(_) | Work::Refuse(_) => Ok(()),
        }
    }

    fn apply_request(&mut self, session: &Session, agent: &mut Agent, request: ToGame) -> Result<(), String> {
        let Some(probe) = agent.core.probe_mut() else { return Ok(()) };
        match request {
            ToGame::Pause(is_paused) => {
                probe.is_paused = is_paused;
                probe.steps = 0;
                probe.hit = None;
            }
            ToGame::Step => {
                probe.is_paused = true;
                probe.steps = probe.steps.saturating_add(1);
            }
            ToGame::Set { key, value } => self.set_json(agent, &key, &value)?,
            ToGame::Tags(tags) => self.set_tags(agent, tags.iter().map(String::as_str)).map_err(message)?,
            ToGame::Fire { event, with, values } => {
                let mut fired = Message::new(&event).with(with.as_deref());
                for (name, json) in &values {
                    let value = Value::from_json(json).ok_or_else(|| format!("`{name}` can't hold that value"))?;
                    fired = fired.set_value(name, value);
                }
                self.fire_message(agent, &fired).map_err(message)?;
            }
            ToGame::Swap { slot, tree } => self.swap(agent, &slot, tree.as_deref()).map_err(message)?,
            ToGame::Force { tree, node, success } => {
                let sources = if probe.trial.is_some() { &session.tried_sources } else { self.sources() };
                if !has_node(sources, &tree, &node) {
                    return Err(format!("the game's `{tree}` has no node {node}"));
                }
                let forced = (tree.clone(), node.clone());
                if !probe.forced.contains(&forced) {
                    probe.forced.push(forced);
                }
                agent.force(&tree, &node, success);
            }
            // One with files arrives as `Work::Try`.
            ToGame::Try(_) => self.end_trial(agent),
            ToGame::Restart { .. } => self.restart_as_new(agent),
            ToGame::Filter(_) | ToGame::Follow(_) | ToGame::Breakpoints { .. } => {}
            ToGame::Save(_) | ToGame::SaveAndRemove { .. } => {}
        }
        Ok(())
    }

    /// A designer restarts an agent to see its first steps again, those that run only once included.
    pub(super) fn restart_as_new(&self, agent: &mut Agent) {
        self.restart(agent);
        agent.reset_limits();
    }

    fn start_trial(&self, session: &mut Session, agent: &mut Agent, trial: Trial) -> Result<(), String> {
        if trial.from_generation != self.library().generation {
            return Err("a save came in between: try again".into());
        }
        let library = &trial.project.library;
        agent.reload(library, &self.world.values, false);
        if let Some(probe) = agent.core.probe_mut() {
            probe.trial = Some(library.clone());
        }
        session.tried_sources = trial.project.sources().clone();
        Ok(())
    }

    /// Sets an actor key, or else a world key.
    fn set_json(&mut self, agent: &mut Agent, key: &str, json: &Json) -> Result<(), String> {
        let in_world = self.world_values().find(|(name, _)| ***name == *key).map(|(_, value)| value.clone());
        let is_world_key = agent.value(key).is_none() && in_world.is_some();
        let value = match (agent.value(key).or(in_world), json.as_u64()) {
            // An entity's number may be too large for an int.
            (Some(Value::Entity(_)), Some(entity)) => Value::Entity(Entity(entity)),
            _ => Value::from_json(json).ok_or_else(|| format!("`{key}` can't hold that value"))?,
        };
        let result = if is_world_key { self.set_world_value(key, &value) } else { agent.set_value(key, &value) };
        result.map_err(message)
    }
}

fn has_node(sources: &Sources, tree: &str, id: &str) -> bool {
    sources.tree(tree).is_some_and(|tree| tree.nodes().any(|node| node.id == id))
}
