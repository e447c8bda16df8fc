//! An agent's side of what it shares with others: its entity, its group, and its claims on that group's tokens.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{AgentCore, Doorplate, KeyEdit, WorldValues};
use crate::base::{Blackboard, Entity, Event, Listen, Message, NodeRef, Recipient};
use crate::state::outbox::{Letter, Signature, Topic};

/// The turn to take items from a group's list is a token, named by this and the key. Snapshots store such names.
const TURN_PREFIX: &str = "#turn at ";
/// A member that found no item left keeps its claim under this name, and with it its place in the next queue.
const MISSED_PREFIX: &str = "#missed at ";

/// Only an agent that has an entity or a group has one.
#[derive(Clone)]
pub(crate) struct Membership {
    /// The runtime has a `Weak` of this. Its address tells agents apart, and its end shows that this one is gone.
    pub lease: Arc<()>,
    /// Its group has a `Weak` of this.
    pub stay: Option<Arc<()>>,
    pub card: Card,
    /// That of its card.
    pub plate: Doorplate,
    /// Its group keys, as it last took them from the group or gave them to it. One that differs has been written.
    pub agreed_keys: Blackboard,
    /// What this tick has done to those that builds on their values, by key.
    pub edits: Vec<(Arc<str>, KeyEdit)>,
    /// The version of the [`Exchange`](super::Exchange) that it has caught up with.
    pub seen: u64,
    /// Whether it must take all the group's keys, changed or not.
    pub needs_keys: bool,
    /// Whether `card` has changed since the runtime was sent a copy.
    pub has_new_card: bool,
    /// Whether a `claim` may be running that `card` doesn't list.
    pub needs_recount: bool,
}

/// What the runtime knows of an agent. Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Card {
    pub entity: Entity,
    /// Counts the agents that have had a card. It orders those that have no entity.
    pub number: u64,
    pub group: Option<Arc<str>>,
    pub claims: Vec<TokenClaim>,
}

/// An agent's claim on one sort of token. Snapshots store it as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TokenClaim {
    pub token: Arc<str>,
    pub standing: ClaimStanding,
    /// The frame from which it has waited. None until the group has heard of it, and once a turn has been used.
    pub since: Option<u64>,
    /// How many `claim` nodes run their children on it.
    pub users: u32,
    /// Whether a search has come to it in this tick, so that its branch is about to start.
    pub is_wanted: bool,
    /// The frame in which it was given the token, until the agent has been ticked.
    pub offered_at: Option<u64>,
    /// How many offers it has let run out. Each makes the next last twice as long.
    #[serde(default)]
    pub lapses: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClaimStanding {
    /// The group has yet to answer.
    Asked,
    Queued,
    Held,
    /// It has let an offer run out, and is passed over until its agent is ticked.
    Lapsed,
}

impl TokenClaim {
    /// The group's list, if this is a claim on the turn to take items from one.
    pub fn list(&self) -> Option<&str> {
        self.token.strip_prefix(TURN_PREFIX)
    }
}

impl Membership {
    pub fn new(card: Card, seen: u64) -> Self {
        Self {
            lease: Arc::default(),
            stay: None,
            plate: Doorplate::new(card.group.as_deref(), card.entity),
            card,
            agreed_keys: Vec::new(),
            edits: Vec::new(),
            seen,
            needs_keys: true,
            has_new_card: true,
            needs_recount: true,
        }
    }

    pub fn find_claim(&mut self, token: &str) -> Option<&mut TokenClaim> {
        self.card.claims.iter_mut().find(|claim| *claim.token == *token)
    }

    /// Its claim on `token`. If it has none, it gets one with this `standing`.
    pub fn claim(&mut self, token: &Arc<str>, standing: ClaimStanding) -> &mut TokenClaim {
        let claims = &mut self.card.claims;
        let position = claims.iter().position(|claim| claim.token == *token).unwrap_or_else(|| {
            claims.push(TokenClaim {
                token: token.clone(),
                standing,
                since: None,
                users: 0,
                is_wanted: false,
                offered_at: None,
                lapses: 0,
            });
            self.has_new_card = true;
            claims.len() - 1
        });
        &mut claims[position]
    }

    /// Whether it is this agent's turn at a group's `list`, which it then uses. A turn lasts for one of its ticks.
    pub fn take_turn(&mut self, list: &str) -> bool {
        if let Some(claim) = self.card.claims.iter_mut().find(|claim| claim.list() == Some(list)) {
            let is_held = claim.standing == ClaimStanding::Held;
            if is_held {
                // Its wait is over, so an empty list later in this tick is no missed turn.
                claim.since = None;
            }
            return is_held;
        }
        let is_missed = |claim: &mut TokenClaim| claim.token.strip_prefix(MISSED_PREFIX) == Some(list);
        let since = self.card.claims.extract_if(.., is_missed).next().and_then(|missed| missed.since);
        self.claim(&format!("{TURN_PREFIX}{list}").into(), ClaimStanding::Asked).since = since;
        false
    }

    /// The `list` is empty. If it has waited for an item, it comes before those who ask later.
    pub fn miss_turn(&mut self, list: &str) {
        let has_waited = |claim: &&mut TokenClaim| claim.list() == Some(list) && claim.since.is_some();
        if let Some(claim) = self.card.claims.iter_mut().find(has_waited) {
            claim.token = format!("{MISSED_PREFIX}{list}").into();
            claim.standing = ClaimStanding::Queued;
            claim.offered_at = None;
            self.has_new_card = true;
        }
        self.stop_waiting_for_turn(list);
    }

    pub fn stop_waiting_for_turn(&mut self, list: &str) {
        self.drop_claims(|claim| claim.list() == Some(list) && claim.standing != ClaimStanding::Held);
    }

    /// Gives up each claim that `is_over`.
    pub fn drop_claims(&mut self, is_over: impl Fn(&TokenClaim) -> bool) {
        let count = self.card.claims.len();
        self.card.claims.retain(|claim| !is_over(claim));
        self.has_new_card |= self.card.claims.len() != count;
    }
}

impl AgentCore {
    #[inline]
    pub fn card(&self) -> Option<&Card> {
        Some(&self.extras.as_ref()?.membership.as_ref()?.card)
    }

    #[inline]
    pub fn membership(&mut self) -> Option<&mut Membership> {
        self.extras.as_mut()?.membership.as_deref_mut()
    }

    /// Its membership, if it is in a group.
    #[inline]
    pub fn in_group(&mut self) -> Option<&mut Membership> {
        self.membership().filter(|membership| membership.card.group.is_some())
    }

    /// None if it has neither a group nor an entity.
    pub fn doorplate(&self) -> Option<Doorplate> {
        Some(self.extras.as_ref()?.membership.as_ref()?.plate)
    }

    pub fn entity(&self) -> Entity {
        self.card().map_or(Entity::NONE, |card| card.entity)
    }

    /// What puts its next letter in order among those of all agents.
    pub fn sign(&mut self) -> Signature {
        let number = self.card().map(|card| card.number);
        Signature { entity: self.entity().0, number, serial: self.next_serial() }
    }

    /// Sends an event, which arrives between frames. `node` is only asked if somebody listens.
    pub fn send(&mut self, to: Recipient, message: Message, world: &WorldValues, node: impl FnOnce() -> NodeRef) {
        let level = if to == Recipient::Game { Listen::Off } else { Listen::Everything };
        self.report(level, || Event::Sent { node: node(), to: to.clone(), message: Box::new(message.clone()) });
        if let Some(recorder) = self.recorder() {
            recorder.sent.push((to.clone(), message.clone()));
        }
        let topic = match to {
            Recipient::Game => return,
            Recipient::Itself => return self.extras().own_mail.push(message),
            Recipient::Entity(entity) => Topic::ToEntity(entity, message),
            Recipient::Group(group) => Topic::ToGroup(group, message),
            Recipient::OwnGroup => {
                let Some(group) = self.card().and_then(|card| card.group.clone()) else { return };
                Topic::ToGroup(group, message)
            }
        };
        world.post(Letter { from: Some(self.sign()), topic });
    }
}
