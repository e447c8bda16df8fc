//! Shows how an agent stands, for a debugger.

use std::sync::Arc;

use super::instance::AnyInstance;
use super::{Activity, Agent, Group, Letter, Mount, Topic, World};
use crate::base::{AgentView, Entity, GroupView, KeyValue, Message, NodeRef, Recipient, SlotState, SlotView, TreeView};
use crate::program::{KeyInfo, KeySource, NodeIndex, Op, ProjectLayout};

impl Agent {
    pub(crate) fn inspect(&self, world: &World, layout: &ProjectLayout) -> AgentView {
        let mut slots: Vec<SlotView> = Vec::new();
        self.main.visit_slots(&mut |path, mount| {
            let slot = SlotView {
                path: path.clone(),
                state: slot_state(mount),
                tree: mount.tree_name(),
                next: mount.pending().and_then(|pending| pending.tree_name()),
                waits_for: mount.pending().and_then(|pending| pending.waits_for.as_deref().cloned()),
            };
            // To a viewer, an action that a reload has removed holds the slot up as it would a swap.
            let slot = match self.orphan_in(mount).filter(|_| mount.pending().is_none()) {
                Some(action) => SlotView {
                    state: SlotState::SwitchPending,
                    next: mount.tree_name(),
                    waits_for: Some(action.clone()),
                    ..slot
                },
                None => slot,
            };
            // Of two mounts with one path, the one that is still switching says more.
            match slots.iter_mut().find(|twin| twin.path == slot.path) {
                Some(twin) if slot.state == SlotState::SwitchPending => *twin = slot,
                Some(_) => {}
                None => slots.push(slot),
            }
        });
        let group = self.group_view(world, layout);
        let is_shared = |key: &KeyInfo| key.source == KeySource::Group && group.is_some();
        let mut view = AgentView {
            clock: self.core.clock,
            world: world.declared(layout).map(|(name, value)| (name.clone(), value.clone())).collect(),
            actor: self.main.blackboard(|key| key.source != KeySource::Local && !is_shared(key)),
            tags: layout.tag_names(self.core.tags).map(str::to_owned).collect(),
            trees: self.main.all_instances().map(|instance| tree_view(instance, self.core.clock)).collect(),
            slots,
            ending: self
                .core
                .unsettled()
                .iter()
                .flat_map(|left| &left.orphans)
                .map(|orphan| orphan.node.clone())
                .collect(),
            group,
            in_flight: self.in_flight(world),
            entity_names: Vec::new(),
        };
        view.entity_names = entity_names(&view, world);
        view
    }

    fn group_view(&self, world: &World, layout: &ProjectLayout) -> Option<GroupView> {
        let name = self.core.card()?.group.clone()?;
        let group = world.exchange.groups.get(&name);
        let tokens = layout.tokens.iter().map(|(token, &count)| Group::token_view(group, token, count)).collect();
        Some(GroupView { name, keys: self.main.blackboard(|key| key.source == KeySource::Group), tokens })
    }

    fn in_flight(&self, world: &World) -> Vec<(Recipient, Message)> {
        let own_mail = self.core.extras.iter().flat_map(|extras| &extras.own_mail);
        let mut in_flight: Vec<_> = own_mail.map(|message| (Recipient::Itself, message.clone())).collect();
        let Some(card) = self.core.card() else { return in_flight };
        for Letter { from, topic } in &world.outbox.lock().letters {
            let is_own = from.is_some_and(|from| from.number == Some(card.number));
            match topic {
                Topic::ToGroup(group, message) if is_own || card.group.as_ref() == Some(group) => {
                    in_flight.push((Recipient::Group(group.clone()), message.clone()));
                }
                Topic::ToEntity(entity, message) if is_own || (card.entity == *entity && entity.is_set()) => {
                    in_flight.push((Recipient::Entity(*entity), message.clone()));
                }
                _ => {}
            }
        }
        in_flight
    }

    /// An action that was running in a slot or further in, and is winding down.
    fn orphan_in(&self, mount: &Mount) -> Option<&NodeRef> {
        let inner = &mount.instance.as_ref()?.bound;
        let mut orphans = self.core.unsettled()?.orphans.iter();
        orphans.find(|orphan| orphan.activity != Activity::Idle && orphan.ran_within(inner)).map(|orphan| &orphan.node)
    }
}

/// The names of the entities that `view` shows.
fn entity_names(view: &AgentView, world: &World) -> Vec<(Entity, Arc<str>)> {
    let names = &world.exchange.entity_names;
    if names.is_empty() {
        return Vec::new();
    }
    let locals = view.trees.iter().flat_map(|tree| &tree.locals);
    let sent = view.in_flight.iter().flat_map(|(_, message)| &message.values);
    let values = view.world.iter().chain(&view.actor).chain(view.group_keys()).chain(locals).chain(sent);
    let values = values.flat_map(|(_, value)| value.items().iter().chain([value]));
    let tokens = view.group.iter().flat_map(|group| &group.tokens);
    let claimants = tokens.flat_map(|token| token.holders.iter().chain(&token.waiting)).copied();
    let entities = values.filter_map(|value| Entity::from_value(value.clone())).chain(claimants);
    let mut named: Vec<_> = entities.filter_map(|entity| Some((entity, names.get(&entity)?.clone()))).collect();
    named.sort_by_key(|(entity, _)| entity.0);
    named.dedup();
    named
}

fn slot_state(mount: &Mount) -> SlotState {
    if mount.pending().is_some() {
        SlotState::SwitchPending
    } else if mount.instance.is_some() {
        SlotState::Active
    } else {
        SlotState::Empty
    }
}

fn tree_view(instance: &AnyInstance, clock: f64) -> TreeView {
    let tree = &instance.bound.tree;
    let mut running = instance.running_nodes();
    running.retain(|&node| !tree.nodes[node as usize].is_hidden);
    TreeView {
        tree: instance.bound.name().clone(),
        mount: instance.bound.mount().clone(),
        locals: instance.blackboard(|key| key.source == KeySource::Local),
        timers: timers(instance, &running, clock),
        running: running.into_iter().map(|node| tree.id(node).clone()).collect(),
    }
}

fn timers(instance: &AnyInstance, running: &[NodeIndex], clock: f64) -> Vec<(Arc<str>, f64)> {
    let tree = &instance.bound.tree;
    let mut timers = Vec::new();
    for (index, node) in (0..).zip(tree.nodes.iter()) {
        let word = match &node.op {
            Op::Wait(wait) if running.contains(&index) => wait.timer.deadline,
            Op::Timeout(timeout) if running.contains(&index) => timeout.deadline,
            Op::Cooldown(cooldown) => cooldown.ready_at,
            _ => continue,
        };
        let end = f64::from_bits(instance.words()[word as usize]);
        if end > clock && end.is_finite() {
            timers.push((tree.id(index).clone(), end));
        }
    }
    timers
}
