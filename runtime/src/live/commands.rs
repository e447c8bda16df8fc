//! What an editor can do to the agent that it follows.

use std::sync::Arc;

use regraft_formats::Json;

use super::listener::Work;
use super::protocol::ToGame;
use super::reloader::Trial;
use crate::{Agent, Context, Entity, Error, Runtime, Value};

impl<C: Context> Runtime<C> {
    /// Gives the reason if it can't be done.
    pub(super) fn obey(&mut self, agent: &mut Agent, work: Work) -> Result<(), String> {
        let message = |error: Error| error.message().to_owned();
        self.catch_up(agent);
        let Some(probe) = agent.probe() else { return Ok(()) };
        match work {
            Work::Request(ToGame::Pause(is_paused)) => (probe.is_paused, probe.steps, probe.hit) = (is_paused, 0, None),
            Work::Request(ToGame::Step) => (probe.is_paused, probe.steps) = (true, probe.steps.saturating_add(1)),
            Work::Request(ToGame::Set { key, value }) => self.set_json(agent, &key, &value)?,
            Work::Request(ToGame::Tags(tags)) => self.set_tags(agent, tags.iter().map(|it| &**it)).map_err(message)?,
            Work::Request(ToGame::Fire { event, with }) => {
                self.fire(agent, &event, with.as_deref()).map_err(message)?
            }
            Work::Request(ToGame::Swap { slot, tree }) => self.swap(agent, &slot, tree.as_deref()).map_err(message)?,
            Work::Request(ToGame::Force { tree, node, success }) => {
                let sources = &probe.trial.as_ref().unwrap_or(&self.library).sources;
                if !sources.tree(&tree).is_some_and(|tree| tree.nodes().any(|it| it.id == node)) {
                    return Err(format!("the game's `{tree}` has no node {node}"));
                }
                probe.forced.retain(|other| (&other.0, &other.1) != (&tree, &node));
                probe.forced.push((tree.clone(), node.clone()));
                agent.force(&tree, &node, success);
            }
            Work::Request(ToGame::Try(_)) => self.take_library(agent),
            Work::Try(Trial { from, to }) => {
                if !Arc::ptr_eq(&from, &self.library) {
                    return Err("a save came in between: try again".into());
                }
                let link = to.main(&agent.frame.link.tree.name).map_err(message)?.clone();
                agent.frame.refresh(link, &mut agent.mind, &to);
                agent.probe().into_iter().for_each(|probe| probe.trial = Some(to.clone()));
            }
            _ => {}
        }
        Ok(())
    }

    fn set_json(&mut self, agent: &mut Agent, key: &str, json: &Json) -> Result<(), String> {
        let world = self.world_values().find(|(name, _)| ***name == *key).map(|(_, value)| value.clone());
        let is_world = agent.value(key).is_none() && world.is_some();
        let value = match (agent.value(key).or(world), json.as_u64()) {
            (Some(Value::Entity(_)), Some(entity)) => Value::Entity(Entity(entity)),
            _ => Value::from_json(json).ok_or_else(|| format!("`{key}` can't hold that value"))?,
        };
        let result = if is_world { self.set_world_value(key, &value) } else { agent.set_value(key, &value) };
        result.map_err(|error| error.message().to_owned())
    }
}
