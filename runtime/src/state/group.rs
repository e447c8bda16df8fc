//! One group: its keys, and who holds its tokens.

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use super::exchange::Deliveries;
use super::membership::{Card, ClaimStanding, TokenClaim};
use crate::base::{Blackboard, TokenView, Value};
use crate::program::{ProjectLayout, ValueDecl};

/// For how many frames a token waits for a member that isn't being ticked, while another wants it.
const OFFER_FRAMES: u64 = 120;
/// How often that doubles, for a member that turns out to be ticked, but seldom.
const MAX_DOUBLINGS: u8 = 8;

#[derive(Clone, Default)]
pub(crate) struct Group {
    /// The keys that have been written, the latest last. The others have their defaults.
    pub values: Blackboard,
    /// The version of the exchange in which those last changed.
    pub values_version: u64,
    pub deliveries: Deliveries,
    /// Some may have left.
    members: Vec<Weak<()>>,
    /// Only the members that have a claim.
    claimants: Vec<Claimant>,
    /// Whether the claims, or the numbers of tokens, have changed since tokens were last handed out.
    pub has_new_claims: bool,
    /// The frame in which the next offer of a token runs out, if one is open.
    next_lapse: Option<u64>,
}

#[derive(Clone)]
struct Claimant {
    lease: Weak<()>,
    card: Card,
    /// The version of the exchange in which the group last answered it.
    version: u64,
}

impl TokenClaim {
    /// The frame in which its token is taken back, if no tick has come for it yet.
    fn lapse(&self) -> Option<u64> {
        self.offered_at.map(|frame| frame.saturating_add(OFFER_FRAMES << self.lapses.min(MAX_DOUBLINGS)))
    }

    fn has_lapsed(&self, frame: u64) -> bool {
        self.lapse().is_some_and(|lapse| frame >= lapse)
    }
}

impl Group {
    /// A key's value, which follows the key through a rename.
    pub fn value(group: Option<&Self>, key: &ValueDecl) -> Value {
        let is_its = |name: &Arc<str>| *name == key.name || key.old_names.contains(name);
        let written = group.and_then(|group| group.values.iter().rfind(|(name, _)| is_its(name)));
        written.and_then(|(_, value)| key.ty.fit(value)).unwrap_or_else(|| key.default.clone())
    }

    pub fn add_member(&mut self, member: Weak<()>) {
        if self.members.len().is_power_of_two() {
            self.members.retain(|member| member.strong_count() > 0);
        }
        self.members.push(member);
    }

    /// Whether it has written keys, or a member.
    pub fn is_in_use(&mut self) -> bool {
        while self.values.is_empty() && self.members.pop_if(|member| member.strong_count() == 0).is_some() {}
        !self.values.is_empty() || !self.members.is_empty()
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
        let has_lapse = self.next_lapse.is_some_and(|lapse| frame >= lapse);
        if !std::mem::take(&mut self.has_new_claims) && self.claimants.len() == count && !has_lapse {
            return false;
        }
        self.next_lapse = None;
        let mut has_news = false;
        let turns = self.wanted_turns();
        let declared = layout.tokens.iter().map(|(token, &count)| (&**token, count));
        for (token, count) in declared.chain(turns.iter().map(|turn| (&**turn, 1))) {
            let mut queue = self.queue(token);
            queue.retain(|&(claimant, claim)| {
                self.claimants[claimant].card.claims[claim].standing != ClaimStanding::Lapsed
            });
            let is_wanted = queue.len() > count as usize;
            // Those that have let an offer run out go to the back.
            queue.sort_by_key(|&(claimant, claim)| {
                is_wanted && self.claimants[claimant].card.claims[claim].has_lapsed(frame)
            });
            for (place, (claimant, index)) in queue.into_iter().enumerate() {
                let claimant = &mut self.claimants[claimant];
                let claim = &mut claimant.card.claims[index];
                let standing = match place < count as usize {
                    true => ClaimStanding::Held,
                    false if claim.has_lapsed(frame) => ClaimStanding::Lapsed,
                    false => ClaimStanding::Queued,
                };
                if claim.standing != standing || claim.since.is_none() {
                    if standing == ClaimStanding::Lapsed {
                        claim.lapses = claim.lapses.saturating_add(1);
                        claim.since = None;
                    }
                    claim.standing = standing;
                    claim.since.get_or_insert(frame);
                    claim.offered_at = (standing == ClaimStanding::Held && claim.users == 0).then_some(frame);
                    claimant.version = version;
                    has_news = true;
                }
                let lapse = claim.lapse().filter(|_| is_wanted);
                self.next_lapse = self.next_lapse.into_iter().chain(lapse).min();
            }
        }
        has_news
    }

    /// The tokens that stand for turns at its lists, and that some member has asked for.
    fn wanted_turns(&self) -> BTreeSet<Arc<str>> {
        let claims = self.claimants.iter().flat_map(|claimant| &claimant.card.claims);
        claims.filter(|claim| claim.list().is_some()).map(|claim| claim.token.clone()).collect()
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
