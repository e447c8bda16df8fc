//! Selectors and priority lists, and how an earlier child pre-empts the running one.

use regraft::Status::{self, Failure, Running};

use super::gates::is_relevant;
use super::node::{Mode, Node, Phase};
use super::npc::Npc;

/// How a child stood when its selector went past it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Standing {
    /// It pre-empts as soon as its gates are open and its conditions let it through.
    #[default]
    Watching,
    /// It acted and then failed. It pre-empts again only after a gate has been shut.
    HadItsTurn,
    /// Its gates were open, and it failed on its conditions after it had rolled the dice.
    LostARoll,
}

pub fn selector(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.may_review(mode) {
        match review(node, npc, mode) {
            Some(Running) => return Running,
            Some(result) => node.current_child().keep_result(result),
            None => {}
        }
    }
    while node.run.position < node.children.len() {
        let status = try_child(node.current_child(), npc, mode);
        if status != Failure {
            return status;
        }
        node.run.position += 1;
    }
    Failure
}

/// Ticks a child, and if it fails, notes how it stands.
fn try_child(child: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let had_started = matches!(child.phase, Phase::Running | Phase::Finished(_));
    let effects_before = npc.effects;
    let dice_before = npc.dice;
    let status = child.tick(npc, mode);
    if status == Failure {
        child.standing = if !is_relevant(child, npc) {
            Standing::Watching
        } else if had_started || npc.effects != effects_before {
            Standing::HadItsTurn
        } else if npc.dice != dice_before {
            Standing::LostARoll
        } else {
            Standing::Watching
        };
    }
    status
}

/// Lets an earlier child pre-empt the running one. If the current child has then had its tick, gives its answer.
fn review(node: &mut Node, npc: &mut Npc, mode: Mode) -> Option<Status> {
    let mut was_wound_down = false;
    let mut rival = 0;
    while rival < node.run.position {
        let dice_before = npc.dice;
        let found = search(&mut node.children[rival], npc, mode);
        if found == Failure {
            rival += 1;
        } else if node.current_child().is_safe() {
            node.current_child().abort(npc, mode);
            node.run.position = rival;
            node.current_child().keep_result(found);
            return Some(node.current_child().tick(npc, Mode { has_looked: true, ..mode }));
        } else {
            // The search is taken back, dice and all. It is made again before the pre-emption commits.
            npc.dice = dice_before;
            node.children[rival].abort(npc, mode.searching());
            if !node.current_child().ask_to_yield(npc, mode) {
                return Some(Running);
            }
            was_wound_down = true;
            rival = 0;
        }
    }
    was_wound_down.then(|| node.current_child().carry_on(npc, mode))
}

/// Runs the conditions of a child that may pre-empt. Any other child fails.
fn search(child: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if !is_relevant(child, npc) {
        child.standing = Standing::Watching;
        return Failure;
    }
    match child.standing {
        Standing::Watching => try_child(child, npc, mode.searching()),
        Standing::HadItsTurn => Failure,
        Standing::LostARoll => {
            // The engine rolls again whenever it looks again: after a change to a key that the branch read, but also
            // after one to an unrelated key that shares its change bit. No rule says when that is, so this
            // wrong result is left out of the comparison until a chance rolls once each time its guard turns true.
            npc.unknown_because = Some("a watched branch lost a roll");
            Failure
        }
    }
}
