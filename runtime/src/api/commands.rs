//! What a game does to an agent between ticks: swaps, events, tags and restarts.

use std::sync::Arc;

use super::{Context, Runtime, Swapper};
use crate::base::{Blackboard, Error, Event, Listen, Message, Value, hash};
use crate::program::ValueDecl;
use crate::state::{Agent, Input};

impl<C: Context> Runtime<C> {
    /// Asks for `tree` to be mounted in a slot, or with none, for the slot to be emptied. A slot that isn't running
    /// swaps now, and one that is, at its next safe point. The latest request wins.
    ///
    /// # Errors
    /// If the agent has no such slot, or the tree's contract isn't met there. The old tree runs on.
    pub fn swap(&self, agent: &mut Agent, slot: &str, tree: Option<&str>) -> Result<(), Error> {
        self.catch_up(agent);
        agent.core.record(|| Input::Swap(slot.into(), tree.map(Arc::from)));
        self.request_swap(agent, slot, tree)
    }

    /// A handle that requests swaps for this agent from any thread.
    pub fn swapper(&self, agent: &mut Agent) -> Swapper {
        self.swap_queue.swapper(agent.core.extras().mailbox.get_or_insert_default())
    }

    /// Fires one of the project's events at an agent, `with` a detail such as `sword`. It switches on the event's
    /// stimuli, and requests the swaps that the project maps it to, for the slots that this agent has.
    ///
    /// # Errors
    /// If the project has no such event. A rejected swap is reported in the event stream.
    pub fn fire(&self, agent: &mut Agent, event: &str, with: Option<&str>) -> Result<(), Error> {
        self.catch_up_with_others(agent);
        self.fire_with_values(agent, event, with, &[])
    }

    /// As [`Self::fire`], for an event that has values.
    ///
    /// # Errors
    /// If the project has no such event, or the event has no such value, or one has another type.
    pub fn fire_message(&self, agent: &mut Agent, message: &Message) -> Result<(), Error> {
        self.catch_up_with_others(agent);
        self.fire_with_values(agent, &message.event, message.with.as_deref(), &message.values)
    }

    /// The agent must have caught up, so that what was sent to it earlier comes first.
    pub(super) fn fire_with_values(
        &self,
        agent: &mut Agent,
        event: &str,
        with: Option<&str>,
        given: &[(Arc<str>, Value)],
    ) -> Result<(), Error> {
        let layout = &self.library().layout;
        let Some(declared) = layout.events.get(event) else {
            return Err(Error::not_found_in("event", event, layout.clone(), |layout| {
                layout.events.keys().map(String::as_str).collect()
            }));
        };
        let values = all_values(&declared.values, given)?;
        agent.core.report(Listen::Everything, || Event::Fired { event: event.into(), with: with.map(Arc::from) });
        if !values.is_empty() {
            agent
                .core
                .report(Listen::Everything, || Event::FiredValues { event: event.into(), values: values.clone() });
        }
        if values.iter().any(|(_, value)| value.has_nan()) {
            agent.core.fault(None, format!("the event `{event}` came with a NaN"));
        }
        agent.core.record(|| {
            let message = Message { values: values.clone(), ..Message::new(event).with(with) };
            Input::Fire(Box::new(message))
        });
        agent.core.fire(hash(event), values);
        for swap in declared.swaps.iter().filter(|swap| swap.with.is_none() || swap.with.as_deref() == with) {
            if agent.main.has_slot(&swap.slot) {
                self.request_swap(agent, &swap.slot, swap.tree.as_deref()).ok();
            }
        }
        Ok(())
    }

    /// Replaces all of an agent's tags.
    ///
    /// # Errors
    /// If the project doesn't declare one of them.
    pub fn set_tags<'t>(&self, agent: &mut Agent, tags: impl IntoIterator<Item = &'t str>) -> Result<(), Error> {
        let tags = self.library().layout.tag_bits(tags)?;
        self.catch_up(agent);
        agent.main.choose_tags(tags ^ agent.core.tags);
        agent.core.set_tags(tags);
        Ok(())
    }

    /// Gives an agent one tag, or takes it away.
    ///
    /// # Errors
    /// If the project doesn't declare it.
    pub fn set_tag(&self, agent: &mut Agent, tag: &str, has_it: bool) -> Result<(), Error> {
        let bit = self.library().layout.tag_bits([tag])?;
        self.catch_up(agent);
        agent.main.choose_tags(bit);
        let tags = agent.core.tags;
        agent.core.set_tags(if has_it { tags | bit } else { tags & !bit });
        Ok(())
    }

    /// Starts an agent from its root with fresh locals, once what it is doing has ended at a safe point. It keeps its
    /// actor keys, tags and mounts, and unless you call [`Agent::reset_limits`] next, its cooldowns and use limits.
    pub fn restart(&self, agent: &mut Agent) {
        self.catch_up(agent);
        agent.core.record(|| Input::Restart);
        let trial = agent.core.trial();
        agent.restart(trial.as_ref().unwrap_or(self.library()), &self.world.values);
    }

    /// Takes the swaps that other threads have asked for.
    #[inline(never)]
    pub(super) fn take_mail(&self, agent: &mut Agent) {
        let Some(mailbox) = agent.core.extras.as_ref().and_then(|extras| extras.mailbox.as_ref()) else { return };
        for swap in self.swap_queue.take(mailbox) {
            agent.core.record(|| Input::Swap(swap.slot.as_str().into(), swap.tree.as_deref().map(Arc::from)));
            // Such a request can only be rejected in the event stream.
            self.request_swap(agent, &swap.slot, swap.tree.as_deref()).ok();
        }
    }

    fn request_swap(&self, agent: &mut Agent, slot: &str, tree: Option<&str>) -> Result<(), Error> {
        // A tree that was never saved would stay mounted after its trial.
        let is_saved = |tree| self.library().has_tree(tree);
        let trial = agent.core.trial().filter(|_| tree.is_none_or(is_saved));
        agent.main.swap(slot, tree, &mut agent.core, trial.as_ref().unwrap_or(self.library()))
    }
}

/// Each of an event's `declared` values: the one that is `given`, or else its default.
fn all_values(declared: &[ValueDecl], given: &[(Arc<str>, Value)]) -> Result<Blackboard, Error> {
    let mut values: Blackboard = declared.iter().map(|value| (value.name.clone(), value.default.clone())).collect();
    for (name, value) in given {
        let Some(position) = declared.iter().position(|declared| declared.name == *name) else {
            return Err(Error::not_found("event value", name, declared.iter().map(|declared| &*declared.name)));
        };
        let ty = &declared[position].ty;
        values[position].1 = ty.fit(value).ok_or_else(|| Error::wrong_type(name, &ty.ty, value))?;
    }
    Ok(values)
}
