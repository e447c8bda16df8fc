//! Runs a branch on one of the group's tokens.

use super::Behavior;
use crate::base::Refusal;
use crate::base::changes::TAGS;
use crate::exec::interrupt::{Cause, Interruption};
use crate::exec::run::{Stopper, UnspentUses};
use crate::exec::{Host, Run};
use crate::program::ops::Claim;
use crate::program::{Cursor, Flow, NodeIndex, Op};
use crate::state::{ClaimStanding, InstanceView, Scope, TokenClaim};

impl Behavior for Claim {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, mut at: Cursor) -> Flow {
        let child = node + 1;
        if at.is_idle() || at.node() == node {
            if !at.is_idle() {
                run.unspent_uses = UnspentUses { count: unspent_uses(&view.scope, node), effects: run.effects };
            }
            view.set_word(self.is_holding, 0);
            match self.ask(run) {
                ClaimStanding::Held => self.take_token(run, view),
                _ if self.waits && run.is_searching() => return Flow::running(node),
                ClaimStanding::Asked if !run.is_searching() => return wait(run, node),
                _ if self.waits => {
                    self.refuse(run, view, node);
                    return wait(run, node);
                }
                standing => {
                    let is_asked = standing == ClaimStanding::Asked;
                    run.stopper = if is_asked { Stopper::UnansweredClaim } else { Stopper::RefusedClaim };
                    return self.refuse(run, view, node);
                }
            }
            at = Cursor::IDLE;
        } else if self.is_refused(run) && run.may_review(child, at) {
            let by = run.node_ref_if_traced(&view.scope, node);
            match run.interrupt(view, child, at, |_, _, _| Some(Cause::new(by.clone()))) {
                Interruption::Pending(at) => return Flow::Running(at),
                _ => {
                    self.give_back(run, view);
                    return self.refuse(run, view, node);
                }
            }
        }
        let flow = run.resume(view, child, at);
        if flow.is_running() {
            run.unspent_uses.count = 0;
        } else {
            self.give_back(run, view);
        }
        flow
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, _node: NodeIndex) {
        if run.is_searching()
            && let Some(claim) = self.find(run)
        {
            // Its branch can start, and only waits for a safe point.
            claim.is_wanted = true;
        }
        self.give_back(run, view);
    }

    fn start_above<H: Host>(
        &self,
        run: &mut Run<H>,
        view: &mut InstanceView,
        _node: NodeIndex,
        _child: NodeIndex,
    ) -> Option<Cursor> {
        view.set_word(self.is_holding, 1);
        run.core.in_group()?.needs_recount = true;
        None
    }
}

impl Claim {
    /// The agent's claim on this token, if it has made one.
    fn find<'r, H: Host>(&self, run: &'r mut Run<H>) -> Option<&'r mut TokenClaim> {
        run.core.in_group()?.find_claim(&self.token)
    }

    /// How the agent's claim stands. If it has made none, it does so now.
    fn ask<H: Host>(&self, run: &mut Run<H>) -> ClaimStanding {
        run.dependencies.changes |= TAGS;
        let is_declared = run.library.layout.tokens.contains_key(&*self.token);
        match run.core.in_group().filter(|_| is_declared) {
            Some(membership) => membership.claim(&self.token, ClaimStanding::Asked).standing,
            None => ClaimStanding::Held,
        }
    }

    /// Whether the agent has asked for the token, and doesn't have it.
    pub(in crate::exec) fn is_refused<H: Host>(&self, run: &mut Run<H>) -> bool {
        self.find(run).is_some_and(|claim| claim.standing != ClaimStanding::Held)
    }

    fn refuse<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) -> Flow {
        if H::TRACED { run.refuse(view, node, Refusal::NoToken(self.token.to_string())) } else { Flow::Failure }
    }

    fn take_token<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        view.set_word(self.is_holding, 1);
        if let Some(claim) = self.find(run) {
            claim.users += 1;
        }
    }

    /// At once, so that a loop around it goes to the back of the queue.
    fn give_back<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) {
        let was_holding = view.word(self.is_holding) != 0;
        view.set_word(self.is_holding, 0);
        let is_searching = run.is_searching();
        let Some(membership) = run.core.in_group().filter(|_| was_holding) else { return };
        let Some(claim) = membership.find_claim(&self.token) else { return };
        claim.users = claim.users.saturating_sub(1);
        // What a search leaves unused is given back when the tick ends.
        if claim.users == 0 && claim.standing == ClaimStanding::Held && !is_searching {
            membership.drop_claims(|claim| claim.token == self.token);
        }
    }
}

fn wait<H: Host>(run: &mut Run<H>, node: NodeIndex) -> Flow {
    run.unspent_uses.count = 0;
    Flow::running(node)
}

/// How many of the nodes above `node` that count their uses have done nothing yet but come to it.
/// It looks through files.
fn unspent_uses(scope: &Scope, node: NodeIndex) -> u32 {
    let mut count = 0;
    for earlier in scope.bound.nodes[..node as usize].iter().rev() {
        let is_above = earlier.end > node;
        match &earlier.op {
            _ if earlier.has_effect => return count,
            Op::Cooldown(_) | Op::UseLimit(_) => count += u32::from(is_above),
            Op::Gate(gate) => count += u32::from(is_above && !gate.only_tests()),
            Op::Subtree(_) | Op::CountedLoop(_) | Op::EndlessLoop(_) | Op::Parallel(_) | Op::Background(_) => {
                return count;
            }
            _ => {}
        }
    }
    count + scope.outer.instance().map_or(0, |outer| unspent_uses(outer, scope.bound.site_node()))
}
