//! What a member does around its tick: it takes its group's keys and answers first, and sends its own changes after.

use std::sync::Arc;

use super::group::Group;
use super::instance::AnyInstance;
use super::membership::{Card, ClaimStanding, Membership, TokenClaim};
use super::outbox::{Letter, Topic};
use super::{Agent, Doorplate, KeyEdit, World};
use crate::base::changes::TAGS;
use crate::base::{Entity, Message};
use crate::program::{Cursor, NodeIndex, Op, ProjectLayout, ROOT, entered};

impl Agent {
    /// The entity that it [stands for](crate::Runtime::set_entity), or [`Entity::NONE`].
    pub fn entity(&self) -> Entity {
        self.core.entity()
    }

    /// The name of the group that it is in.
    pub fn group(&self) -> Option<&str> {
        self.core.card()?.group.as_deref()
    }

    /// Its membership, which it is given if it has none yet.
    fn enrol(&mut self, world: &World) -> &mut Membership {
        self.core.extras().membership.get_or_insert_with(|| {
            let mut mail = world.outbox.lock();
            mail.last_number = mail.last_number.saturating_add(1);
            let card = Card { entity: Entity::NONE, number: mail.last_number, group: None, claims: Vec::new() };
            Box::new(Membership::new(card, world.exchange.version))
        })
    }

    /// It must have taken its news.
    pub(crate) fn set_entity(&mut self, entity: Entity, world: &World) {
        let membership = self.enrol(world);
        membership.card.entity = entity;
        membership.plate = Doorplate::new(membership.card.group.as_deref(), entity);
        membership.has_new_card = true;
        self.send_card(world);
    }

    /// It must have taken its news.
    pub(crate) fn set_group(&mut self, group: Option<&str>, world: &World, layout: &ProjectLayout) {
        if self.group() == group {
            return;
        }
        self.send_writes(world);
        self.enrol(world).drop_claims(|_| true);
        self.send_card(world);

        let membership = self.enrol(world);
        membership.card.group = group.map(Arc::from);
        membership.plate = Doorplate::new(group, membership.card.entity);
        membership.announce_stay(world);
        membership.agreed_keys.clear();
        membership.needs_recount = true;
        self.take_keys(group.and_then(|name| world.exchange.groups.get(name)), layout);
        self.core.changed |= TAGS;
        self.send_news(world);
    }

    /// Catches up with its group, and gives the events that it has been sent.
    pub(crate) fn take_news(&mut self, world: &World, layout: &ProjectLayout) -> Vec<Message> {
        let Some(extras) = &mut self.core.extras else { return Vec::new() };
        let mut messages = std::mem::take(&mut extras.own_mail);
        let exchange = &world.exchange;
        let Some(membership) = extras.membership.as_deref_mut() else { return messages };
        let seen = std::mem::replace(&mut membership.seen, exchange.version);
        let needs_keys = std::mem::take(&mut membership.needs_keys);
        if !needs_keys && !exchange.has_news(membership.plate, seen) {
            return messages;
        }
        messages.extend(exchange.deliveries(&membership.card, seen).into_iter().map(|new| new.message.clone()));

        let Some(name) = &membership.card.group else { return messages };
        let group = exchange.groups.get(name);
        for answer in group.into_iter().flat_map(|group| group.answers(&membership.lease, seen)) {
            if let Some(claim) = membership.card.claims.iter_mut().find(|claim| claim.token == answer.token) {
                claim.standing = answer.standing;
                claim.since = answer.since;
                claim.offered_at = answer.offered_at;
                claim.lapses = answer.lapses;
                self.core.changed |= TAGS;
            }
        }
        if needs_keys || group.is_none_or(|group| group.values_version > seen) {
            self.take_keys(group, layout);
        }
        messages
    }

    /// Copies the group's keys into its own, apart from those that it has written and not yet sent.
    fn take_keys(&mut self, group: Option<&Group>, layout: &ProjectLayout) {
        let Some(membership) = self.core.membership() else { return };
        let mut agreed_keys = std::mem::take(&mut membership.agreed_keys);
        let scope = self.main.view_alone(&mut self.first_cell).scope;
        for &index in &scope.bound.tree.group_keys {
            let key = scope.bound.key(index);
            let declared = layout.group_key(&key.name);
            let Some(value) = declared.and_then(|declared| key.ty.fit(&Group::value(group, declared))) else {
                continue;
            };
            match agreed_keys.iter_mut().find(|(name, _)| *name == key.name) {
                Some((_, agreed)) if !agreed.is_same(&scope.read(index, &mut 0)) => continue,
                Some((_, agreed)) => *agreed = value.clone(),
                None => agreed_keys.push((key.name.clone(), value.clone())),
            }
            scope.write(index, value, &mut self.core, None);
        }
        // A key that an edit has taken away isn't agreed if it comes back.
        agreed_keys
            .retain(|(name, _)| scope.bound.tree.group_keys.iter().any(|&key| scope.bound.key(key).name == *name));
        if let Some(membership) = self.core.membership() {
            membership.agreed_keys = agreed_keys;
        }
    }

    /// Tells its group what it has written, and which tokens it needs.
    pub(crate) fn send_news(&mut self, world: &World) {
        self.send_writes(world);
        self.recount_claims();
        self.send_card(world);
    }

    fn send_writes(&mut self, world: &World) {
        for &index in &self.main.bound.tree.group_keys {
            let Some(Membership { card: Card { group: Some(group), .. }, agreed_keys, edits, .. }) =
                self.core.membership()
            else {
                return;
            };
            let key = self.main.bound.key(index);
            let value = self.main.value(key);
            let is_written = |(name, agreed): &&mut (Arc<str>, _)| *name == key.name && !value.is_same(agreed);
            let Some((_, agreed)) = agreed_keys.iter_mut().find(is_written) else { continue };
            let before = std::mem::replace(agreed, value.clone());
            let (group, key) = (group.clone(), key.name.clone());
            let edits: Vec<_> = edits.extract_if(.., |(name, _)| *name == key).map(|(_, edit)| edit).collect();
            // If they don't explain the value, something has replaced it too.
            let topic = if KeyEdit::apply_all(&edits, before).is_same(&value) {
                Topic::Edit { group, key, edits }
            } else {
                Topic::Write { group, key, value }
            };
            world.values.post(Letter { from: Some(self.core.sign()), topic });
        }
        if let Some(membership) = self.core.membership() {
            membership.edits.clear();
        }
    }

    /// Keeps the tokens that its running nodes use, and no others. A reload ends nodes without telling them, so this
    /// goes by what runs.
    fn recount_claims(&mut self) {
        // An action that a reload has removed may still be finishing its swing.
        let is_winding_down = self.core.unsettled().is_some_and(|unsettled| !unsettled.orphans.is_empty());
        let Some(membership) = self.core.in_group() else { return };
        if !std::mem::take(&mut membership.needs_recount) && membership.card.claims.is_empty() {
            return;
        }
        for claim in &mut membership.card.claims {
            claim.users = 0;
        }
        count_users(&self.main, ROOT, self.main.cursor, membership);
        let is_unused = |claim: &TokenClaim| claim.users == 0 && !claim.is_wanted;
        let is_kept = |claim: &TokenClaim| is_winding_down && claim.list().is_none();
        membership.drop_claims(|claim| claim.standing == ClaimStanding::Held && is_unused(claim) && !is_kept(claim));
        for claim in &mut membership.card.claims {
            claim.is_wanted = false;
            membership.has_new_card |= claim.offered_at.take().is_some();
            if claim.standing == ClaimStanding::Lapsed {
                claim.standing = ClaimStanding::Queued;
                membership.has_new_card = true;
            }
        }
    }

    /// For an agent that has just been restored. It has seen all that came before, and its group must hear of it.
    pub(crate) fn rejoin(&mut self, world: &World) {
        if let Some(membership) = self.core.membership() {
            membership.seen = world.exchange.version;
            membership.announce_stay(world);
        }
        self.send_card(world);
    }

    /// For an agent in a replay, which gets its group's keys from the recording.
    pub(crate) fn cut_off(&mut self, world: &World) {
        if let Some(membership) = self.core.membership() {
            membership.seen = world.exchange.version;
            membership.needs_keys = false;
        }
    }

    fn send_card(&mut self, world: &World) {
        if let Some(membership) = self.core.membership()
            && std::mem::take(&mut membership.has_new_card)
        {
            let mut mail = world.outbox.lock();
            mail.last_number = mail.last_number.max(membership.card.number);
            mail.cards.push((Arc::downgrade(&membership.lease), membership.card.clone()));
        }
    }
}

impl Membership {
    /// Lets the group that it has left, and the one that it is in now, know of that.
    fn announce_stay(&mut self, world: &World) {
        self.stay = self.card.group.clone().map(|group| {
            let stay = Arc::default();
            world.outbox.lock().joins.push((group, Arc::downgrade(&stay)));
            stay
        });
    }
}

/// Counts the `claim` nodes in a branch that run their children. One that has no token is given one, which the group
/// takes back if it has none to spare.
fn count_users(instance: &AnyInstance, branch: NodeIndex, at: Cursor, membership: &mut Membership) {
    let nodes = &instance.bound.nodes;
    for index in entered(nodes, branch, at) {
        let node = &nodes[index as usize];
        match &node.op {
            Op::Claim(claim) if instance.words()[claim.is_holding as usize] != 0 => {
                membership.claim(&claim.token, ClaimStanding::Held).users += 1;
            }
            Op::Subtree(subtree) if let Some(inner) = instance.mounts()[subtree.site as usize].any_instance() => {
                count_users(inner, ROOT, inner.cursor, membership);
            }
            _ => {}
        }
        for lane in node.lanes.clone() {
            let at = instance.lane(lane);
            count_users(instance, at.child_of(index, nodes), at, membership);
        }
    }
}
