//! One group: its keys, and who holds its tokens.

use std::sync::{Arc, Weak};

use super::exchange::Deliveries;
use super::membership::{Card, ClaimStanding, TokenClaim};
use crate::base::{Blackboard, TokenView, Value};
use crate::program::{ProjectLayout, ValueDecl};

#[derive(Clone, Default)]
pub(crate) struct Group {
    /// The keys that have been written, the latest last. The others have their defaults.
    pub values: Blackboard,
    /// The version of the exchange in which those last changed.
    pub values_version: u64,
    pub deliveries: Deliveries,
    /// Only the members that have a claim.
    claimants: Vec<Claimant>,
    /// Whether the claims, or the numbers of tokens, have changed since tokens were last handed out.
    pub has_new_claims: bool,
}

#[derive(Clone)]
struct Claimant {
    lease: Weak<()>,
    card: Card,
    /// The version of the exchange in which the group last answered it.
    version: u64,
}

impl Group {
    /// A key's value, which follows the key through a rename.
    pub fn value(group: Option<&Self>, key: &ValueDecl) -> Value {
        let is_its = |name: &Arc<str>| *name == key.name || key.old_names.contains(name);
        let written = group.and_then(|group| group.values.iter().rfind(|(name, _)| is_its(name)));
        written.and_then(|(_, value)| key.ty.fit(value)).unwrap_or_else(|| key.default.clone())
    }

    pub fn has_claims(&self) -> bool {
        !self.claimants.is_empty()
    }

    pub fn take_card(&mut self, lease: Weak<()>, card: Card) {
        self.claimants.retain(|claimant| !claimant.lease.ptr_eq(&lease));
        if !card.claims.is_empty() {
            self.claimants.push(Claimant { lease, card, version: 0 });
        }
        self.has_new_claims = true;
    }

    /// How an agent's claims stand, if the group has answered it after `seen`.
    pub fn answers(&self, lease: &Arc<()>, seen: u64) -> &[TokenClaim] {
        let is_news = |claimant: &&Claimant| claimant.version > seen && claimant.lease.as_ptr() == Arc::as_ptr(lease);
        self.claimants.iter().find(is_news).map_or(&[], |claimant| &claimant.card.claims)
    }

    /// Gives each sort of token to those that hold it, and then to those that have waited longest. Says whether any
    /// claimant has got news, which it does with this `version`.
    pub fn hand_out_tokens(&mut self, layout: &ProjectLayout, frame: u64, version: u64) -> bool {
        let count = self.claimants.len();
        self.claimants.retain(|claimant| claimant.lease.strong_count() > 0);
        if !std::mem::take(&mut self.has_new_claims) && self.claimants.len() == count {
            return false;
        }
        let mut has_news = false;
        for (token, &count) in &layout.tokens {
            for (place, (claimant, claim)) in self.queue(token).into_iter().enumerate() {
                let claimant = &mut self.claimants[claimant];
                let claim = &mut claimant.card.claims[claim];
                let standing = if place < count as usize { ClaimStanding::Held } else { ClaimStanding::Queued };
                if claim.standing != standing || claim.since.is_none() {
                    claim.standing = standing;
                    claim.since.get_or_insert(frame);
                    claimant.version = version;
                    has_news = true;
                }
            }
        }
        has_news
    }

    /// Each claim on `token` in the order of its right, as the places of its claimant and of itself.
    fn queue(&self, token: &str) -> Vec<(usize, usize)> {
        let place_of_claim = |card: &Card| card.claims.iter().position(|claim| *claim.token == *token);
        let claimants = self.claimants.iter().enumerate();
        let mut queue: Vec<_> = claimants.filter_map(|(at, one)| Some((at, place_of_claim(&one.card)?))).collect();
        queue.sort_by_key(|&(claimant, claim)| {
            let card = &self.claimants[claimant].card;
            let claim = &card.claims[claim];
            (claim.standing != ClaimStanding::Held, claim.since.unwrap_or(u64::MAX), card.entity.0, card.number)
        });
        queue
    }

    pub fn token_view(group: Option<&Self>, token: &str, count: u32) -> TokenView {
        let mut view = TokenView { name: token.into(), count, holders: Vec::new(), waiting: Vec::new() };
        let Some(group) = group else { return view };
        for (claimant, claim) in group.queue(token) {
            let card = &group.claimants[claimant].card;
            let is_held = card.claims[claim].standing == ClaimStanding::Held;
            if is_held { &mut view.holders } else { &mut view.waiting }.push(card.entity);
        }
        view
    }
}
