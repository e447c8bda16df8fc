//! The runtime's side of what agents share: groups, and the events that they have been sent.
//!
//! Ticks only read it. What they have to say goes into the [`Outbox`](super::Outbox), and comes in between frames.

use std::sync::{Arc, Weak};

use foldhash::HashMap;

use super::bells::{Bells, Doorplate, entity_bell, group_bell};
use super::firings::MAX_FIRINGS;
use super::group::Group;
use super::membership::Card;
use super::outbox::{Letter, Mail, Topic};
use super::{KeyEdit, SavedShared};
use crate::base::{Blackboard, Entity, Gone, Message, Value};
use crate::program::ProjectLayout;

#[derive(Clone, Default)]
pub(crate) struct Exchange {
    /// Goes up with each change. An agent keeps the one that it last saw.
    pub version: u64,
    /// Counts the updates, to tell how long a claim has waited.
    frame: u64,
    pub groups: HashMap<Arc<str>, Group>,
    inboxes: HashMap<Entity, Inbox>,
    /// How many were left when those of dropped agents were last removed.
    inboxes_after_sweep: usize,
    bells: Bells,
    pub entity_names: HashMap<Entity, Arc<str>>,
}

#[derive(Clone, Default)]
struct Inbox {
    lease: Weak<()>,
    deliveries: Deliveries,
}

/// The last few of each event that a group or an entity has been sent, oldest first.
#[derive(Clone, Default)]
pub(crate) struct Deliveries(Vec<Delivery>);

#[derive(Clone)]
pub(crate) struct Delivery {
    pub version: u64,
    /// The [`Card::number`] of its sender.
    from: Option<u64>,
    pub message: Message,
}

impl Deliveries {
    fn add(&mut self, delivery: Delivery) {
        let mut alike = self.0.iter().enumerate().filter(|(_, old)| old.message.event == delivery.message.event);
        if let Some((oldest, _)) = alike.nth_back(MAX_FIRINGS - 1) {
            self.0.remove(oldest);
        }
        self.0.push(delivery);
    }

    fn after(&self, version: u64) -> &[Delivery] {
        &self.0[self.0.partition_point(|delivery| delivery.version <= version)..]
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut (Arc<str>, Value)> {
        self.0.iter_mut().flat_map(|delivery| &mut delivery.message.values)
    }
}

impl Exchange {
    fn advance(&mut self) -> u64 {
        self.version += 1;
        self.version
    }

    /// Whether an agent may have been sent anything, or its group changed, since it has `seen` a version.
    #[inline]
    pub fn has_news(&self, plate: Doorplate, seen: u64) -> bool {
        // A rewind can take the version back.
        seen != self.version && (seen > self.version || self.bells.have_rung(plate, seen))
    }

    /// The group of this name, which is about to have news in the present version.
    fn group_with_news(&mut self, name: Arc<str>) -> &mut Group {
        self.bells.ring(group_bell(&name), self.version);
        self.groups.entry(name).or_default()
    }

    /// Takes in a frame's `mail`, and hands out the tokens that are free.
    pub fn update(&mut self, mail: &mut Mail, layout: &ProjectLayout) {
        for (group, member) in mail.joins.drain(..) {
            self.groups.entry(group).or_default().add_member(member);
        }
        for (lease, card) in mail.cards.drain(..) {
            self.take_card(lease, card);
        }
        self.bells.make_room(self.groups.len() + self.inboxes.len());
        mail.letters.sort_by(Letter::order);
        for letter in mail.letters.drain(..) {
            self.take_letter(letter, layout);
        }
        self.frame = self.frame.saturating_add(1);
        let next_version = self.version + 1;
        self.groups.retain(|name, group| {
            if group.hand_out_tokens(layout, self.frame, next_version) {
                self.version = next_version;
                self.bells.ring(group_bell(name), next_version);
            }
            group.is_in_use()
        });
        if self.inboxes.len() > 2 * self.inboxes_after_sweep {
            self.inboxes.retain(|_, inbox| inbox.lease.strong_count() > 0);
            self.inboxes_after_sweep = self.inboxes.len();
        }
    }

    fn take_card(&mut self, lease: Weak<()>, card: Card) {
        // A restored claim has waited since a frame of the game that saved it.
        self.frame = card.claims.iter().filter_map(|claim| claim.since).fold(self.frame, u64::max);
        if card.entity.is_set() && lease.strong_count() > 0 {
            self.inboxes.entry(card.entity).or_default().lease = lease.clone();
        }
        if let Some(group) = card.group.as_ref().and_then(|name| self.groups.get_mut(name)) {
            group.take_card(lease, card);
        }
    }

    fn take_letter(&mut self, Letter { from, topic }: Letter, layout: &ProjectLayout) {
        let version = self.advance();
        let from = from.and_then(|from| from.number);
        match topic {
            Topic::Write { group, key, value } => self.write(group, key, value),
            Topic::Edit { group, key, edits } => {
                if let Some(declared) = layout.group_key(&key) {
                    let value = KeyEdit::apply_all(&edits, Group::value(self.groups.get(&group), declared));
                    self.write(group, key, value);
                }
            }
            Topic::ToGroup(group, message) => {
                self.group_with_news(group).deliveries.add(Delivery { version, from, message });
            }
            Topic::ToEntity(entity, message) => {
                if let Some(inbox) = self.inboxes.get_mut(&entity) {
                    inbox.deliveries.add(Delivery { version, from, message });
                    self.bells.ring(entity_bell(entity), version);
                }
            }
        }
    }

    pub fn write(&mut self, group: Arc<str>, key: Arc<str>, value: Value) {
        let version = self.advance();
        let group = self.group_with_news(group);
        group.values.retain(|(other, _)| *other != key);
        group.values.push((key, value));
        group.values_version = version;
    }

    /// Puts a group's keys back to their defaults, and drops its events, those in the `mail` too.
    pub fn clear_group(&mut self, name: &str, mail: &mut Mail) {
        mail.letters.retain(|letter| match &letter.topic {
            Topic::Write { group, .. } | Topic::Edit { group, .. } | Topic::ToGroup(group, _) => **group != *name,
            Topic::ToEntity(..) => true,
        });
        let version = self.advance();
        let group = self.group_with_news(name.into());
        group.values.clear();
        group.values_version = version;
        group.deliveries = Deliveries::default();
    }

    /// The events for the agent with this `card` that came after `seen`, oldest first.
    pub fn deliveries(&self, card: &Card, seen: u64) -> Vec<&Delivery> {
        let group = card.group.as_ref().and_then(|name| self.groups.get(name));
        let to_group = group.into_iter().flat_map(|group| group.deliveries.after(seen));
        let to_entity = self.inboxes.get(&card.entity).into_iter().flat_map(|inbox| inbox.deliveries.after(seen));
        let mut all: Vec<_> = to_group.filter(|delivery| delivery.from != Some(card.number)).chain(to_entity).collect();
        all.sort_by_key(|delivery| delivery.version);
        all
    }

    /// Takes entities out of all that is stored here, or is on its way.
    pub fn forget_entities(&mut self, gone: Gone, mail: &mut Mail) {
        let version = self.advance();
        for entity in gone.0 {
            self.entity_names.remove(entity);
            self.inboxes.remove(entity);
        }
        for (name, group) in &mut self.groups {
            if gone.clear_in(&mut group.values) {
                self.bells.ring(group_bell(name), version);
                group.values_version = version;
            }
            gone.clear_in(group.deliveries.values_mut());
        }
        gone.clear_in(self.inboxes.values_mut().flat_map(|inbox| inbox.deliveries.values_mut()));
        for letter in &mut mail.letters {
            match &mut letter.topic {
                Topic::Write { value, .. } => *value = value.without(gone).unwrap_or_else(|| value.clone()),
                Topic::Edit { edits, .. } => {
                    edits.retain_mut(|edit| edit.item_mut().is_none_or(|item| item.without(gone).is_none()));
                }
                Topic::ToGroup(_, message) | Topic::ToEntity(_, message) => {
                    gone.clear_in(&mut message.values);
                }
            }
        }
    }

    pub fn save(&self, world: Blackboard, mail: &Mail) -> SavedShared {
        let written = self.groups.iter().filter(|(_, group)| !group.values.is_empty());
        let mut groups: Vec<_> = written.map(|(name, group)| (name.clone(), group.values.clone())).collect();
        groups.sort_by(|one, other| one.0.cmp(&other.0));
        let mut letters = mail.letters.clone();
        letters.sort_by(Letter::order);
        SavedShared { format: SavedShared::FORMAT, world, frame: self.frame, groups, letters }
    }

    pub fn restore(&mut self, saved: &SavedShared, mail: &mut Mail) {
        let version = self.advance();
        self.bells.ring_all(version);
        for group in self.groups.values_mut() {
            group.values.clear();
            group.values_version = version;
        }
        for (group, values) in &saved.groups {
            for (key, value) in values {
                self.write(group.clone(), key.clone(), value.clone());
            }
        }
        self.frame = self.frame.max(saved.frame);
        mail.letters.clone_from(&saved.letters);
    }
}
