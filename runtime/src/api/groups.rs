//! Groups, entities, and events that arrive between frames.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Context, Runtime};
use crate::base::{Entity, Error, Gone, Key, KeyValue, Message, Recipient, Value, log_fault};
use crate::program::ValueDecl;
use crate::state::{Agent, Group, Letter, Outbox, OuterScope, Topic};

/// Sends events to agents from any thread, without holding them or the runtime.
#[derive(Clone, Debug)]
pub struct EventSender(Arc<Outbox>);

impl EventSender {
    /// Sends an event to a [`Recipient::Entity`] or a [`Recipient::Group`]. It arrives in their first tick after the
    /// next [`Runtime::update`]. A mistake in it is logged as a fault.
    pub fn send(&self, to: Recipient, message: Message) {
        let topic = match to {
            Recipient::Entity(entity) => Topic::ToEntity(entity, message),
            Recipient::Group(group) => Topic::ToGroup(group, message),
            _ => {
                return log_fault(None, &format!("the game sent `{}` to neither an entity nor a group", message.event));
            }
        };
        self.0.lock().letters.push(Letter { from: None, topic });
    }
}

impl<C: Context> Runtime<C> {
    /// Says which entity an agent stands for. Events can then be sent to it, and `me()` gives it.
    pub fn set_entity(&self, agent: &mut Agent, entity: Entity) {
        self.catch_up_with_others(agent);
        agent.set_entity(entity, &self.world);
    }

    /// Puts an agent in the group of this name, or with none, takes it out of its group. It gives back its tokens, and
    /// its group keys become the new group's, or their defaults.
    pub fn set_group(&self, agent: &mut Agent, group: Option<&str>) {
        self.catch_up_with_others(agent);
        agent.set_group(group, &self.world, &self.library().layout);
    }

    /// The value of one of a group's keys. None if there is no such key, or it has another type.
    pub fn group_key<T: KeyValue>(&self, group: &str, key: Key<T>) -> Option<T> {
        T::from_value(self.group_value(group, key.name())?)
    }

    /// Sets one of a group's keys. Its members see that in their next tick.
    ///
    /// # Errors
    /// If there is no such key, or it has another type.
    pub fn set_group_key<T: KeyValue>(&mut self, group: &str, key: Key<T>, value: T) -> Result<(), Error> {
        self.set_group_value(group, key.name(), &value.into_value())
    }

    /// As [`Self::group_key`], for a key that is only known at run time.
    pub fn group_value(&self, group: &str, key: &str) -> Option<Value> {
        Some(Group::value(self.world.exchange.groups.get(group), self.library().layout.group_key(key)?))
    }

    /// As [`Self::set_group_key`], for a key that is only known at run time.
    ///
    /// # Errors
    /// If there is no such key, or the value doesn't fit it.
    pub fn set_group_value(&mut self, group: &str, key: &str, value: &Value) -> Result<(), Error> {
        let layout = &self.library.layout;
        let Some(ValueDecl { name, ty, .. }) = layout.group_key(key) else {
            return Err(Error::not_found_in("group key", key, layout.clone(), |layout| {
                layout.group_keys.iter().map(|key| &*key.name).collect()
            }));
        };
        let value = ty.fit(value).ok_or_else(|| Error::wrong_type(key, &ty.ty, value))?;
        if value.has_nan() {
            log_fault(None, &format!("the group key `{key}` was set to a NaN"));
        }
        self.world.exchange.write(group.into(), name.clone(), value);
        Ok(())
    }

    /// Puts a group's keys back to their defaults, and drops what is on its way to it. Until then, a group's keys outlive
    /// its members.
    pub fn clear_group(&mut self, group: &str) {
        self.world.exchange.clear_group(group, &mut self.world.outbox.lock());
    }

    /// A handle that sends events from any thread.
    pub fn event_sender(&self) -> EventSender {
        EventSender(self.world.outbox.clone())
    }

    /// Gives an entity the name that an editor shows for it.
    pub fn name_entity(&mut self, entity: Entity, name: &str) {
        self.world.exchange.entity_names.insert(entity, name.into());
    }

    /// Says that entities are gone. Each key that holds one becomes `none`, and each list loses them: in the world, in
    /// groups, in events that wait, and in these `agents`. It visits every agent, so pass a frame's worth at once.
    pub fn forget_entities<'a>(
        &mut self,
        entities: impl IntoIterator<Item = Entity>,
        agents: impl IntoIterator<Item = &'a mut Agent>,
    ) {
        let mut entities: SmallVec<[Entity; 4]> = entities.into_iter().filter(|entity| entity.is_set()).collect();
        if entities.is_empty() {
            return;
        }
        entities.sort_unstable_by_key(|entity| entity.0);
        self.world.forget_entities(Gone(&entities));
        for agent in agents {
            agent.forget_entities(Gone(&entities), OuterScope::world(&self.world.values));
        }
    }

    /// As [`Self::catch_up`], and then takes in what other agents have done.
    pub(super) fn catch_up_with_others(&self, agent: &mut Agent) {
        self.catch_up(agent);
        for message in agent.take_news(&self.world, &self.library().layout) {
            if let Err(error) = self.fire_with_values(agent, &message.event, message.with.as_deref(), &message.values) {
                agent.core.fault(None, format!("an event that was sent is dropped: {error}"));
            }
        }
    }
}
