//! Selectors and priority lists, and how an earlier child pre-empts the running one.

use regraft::Status::{self, Failure, Running};
use regraft_formats::Dice;

use super::expression::{as_number, evaluate};
use super::gates::{is_relevant, top_of, use_up_firing};
use super::node::{Mode, Node, Phase};
use super::npc::{Npc, Stopper};
use super::outlook::Outlook;

/// How a child stood when its selector went past it.
#[derive(Clone, Default)]
pub enum Standing {
    /// It pre-empts as soon as its gates are open and its conditions let it through.
    #[default]
    Watching,
    /// As `Watching`, but it has rolled these dice, and gets the same numbers each time.
    Rolled(Dice),
    /// It lost a roll under a cooldown, and a priority list tries it again at this time.
    Resting(f64),
    /// It acted and then failed, and could get no further than this. A priority list may try it again at a time.
    Stopped(Outlook, Option<f64>),
}

pub fn selector(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if node.is_starting() {
        for child in &mut node.children {
            child.standing = Standing::Watching;
        }
    } else if node.may_review(mode) {
        match review(node, npc, mode) {
            Some(Running) => return Running,
            Some(result) => node.current_child().keep_result(result),
            None => {}
        }
    }
    while node.run.position < node.children.len() {
        let (status, _) = try_child(node, node.run.position, npc, mode);
        if status != Failure {
            return status;
        }
        node.run.position += 1;
    }
    Failure
}

/// Ticks a child, and notes how it stands. Also gives the dice that it started with, if it has rolled them.
fn try_child(selector: &mut Node, position: usize, npc: &mut Npc, mode: Mode) -> (Status, Option<Dice>) {
    let is_last = position + 1 == selector.children.len();
    let retry = (selector.kind.name == "priority_list").then(|| selector.json["args"]["retry"].clone());
    let child = &mut selector.children[position];
    let had_started = matches!(child.phase, Phase::Running | Phase::Finished(_));
    let effects_before = npc.effects;
    let live_dice = npc.dice;
    let earlier_dice = if let Standing::Rolled(dice) = child.standing { Some(dice) } else { None };
    npc.dice = earlier_dice.unwrap_or(live_dice);
    let rolls = |dice: Dice| dice.position().wrapping_sub(earlier_dice.unwrap_or(live_dice).position());

    let status = child.tick(npc, mode);
    if rolls(npc.dice) < rolls(live_dice) {
        npc.dice = live_dice;
    }
    let dice = earlier_dice.or(Some(live_dice).filter(|&dice| dice != npc.dice));
    if status != Failure && child.phase == Phase::Next {
        return (status, dice);
    }
    child.standing = if status != Failure || is_last || !is_relevant(child, npc) || has_used_up_firing(child, npc) {
        Standing::Watching
    } else if !had_started && npc.effects == effects_before {
        let has_gate = top_of(child).any(|node| matches!(node.kind.name, "guard" | "impulse" | "stimulus"));
        if retry.is_some() && !has_gate && npc.stopper == Stopper::Roll && npc.cooldown_over_roll > 0.0 {
            Standing::Resting(npc.clock + npc.cooldown_over_roll)
        } else {
            dice.map_or(Standing::Watching, Standing::Rolled)
        }
    } else if let Some(retry) = retry
        && (npc.stopper == Stopper::Action || Outlook::without_luck(child, npc).can_succeed())
    {
        let seconds = evaluate(&retry, &selector.tree);
        Standing::Stopped(Outlook::of(child, npc), Some(npc.clock + as_number(&seconds)))
    } else {
        Standing::Stopped(Outlook::of(child, npc), None)
    };
    (status, dice)
}

fn has_used_up_firing(child: &Node, npc: &Npc) -> bool {
    let stimuli: Vec<_> = top_of(child).filter(|node| node.kind.name == "stimulus").collect();
    if npc.stopper == Stopper::Roll {
        for stimulus in &stimuli {
            use_up_firing(stimulus, npc);
        }
    }
    !stimuli.is_empty() && matches!(npc.stopper, Stopper::Roll | Stopper::Answer | Stopper::Action)
}

/// Lets an earlier child pre-empt the running one. If the current child has then had its tick, gives its answer.
fn review(node: &mut Node, npc: &mut Npc, mode: Mode) -> Option<Status> {
    let mut was_wound_down = false;
    let mut rival = 0;
    while rival < node.run.position {
        if !is_worth_searching(&mut node.children[rival], npc) {
            rival += 1;
            continue;
        }
        let stopper = npc.stopper;
        let (found, dice) = try_child(node, rival, npc, mode.searching());
        npc.stopper = stopper;
        if found == Failure {
            rival += 1;
        } else if node.current_child().is_safe() {
            node.current_child().abort(npc, mode);
            node.run.position = rival;
            node.current_child().standing = Standing::Watching;
            node.current_child().keep_result(found);
            return Some(node.current_child().tick(npc, Mode { has_looked: true, ..mode }));
        } else {
            // The search is taken back. It is made again, with the same dice, before the pre-emption commits.
            node.children[rival].abort(npc, mode.searching());
            node.children[rival].standing = dice.map_or(Standing::Watching, Standing::Rolled);
            if !node.current_child().ask_to_yield(npc, mode) {
                return Some(Running);
            }
            was_wound_down = true;
            rival = 0;
        }
    }
    was_wound_down.then(|| node.current_child().carry_on(npc, mode))
}

fn is_worth_searching(child: &mut Node, npc: &Npc) -> bool {
    if !is_relevant(child, npc) {
        child.standing = Standing::Watching;
        return false;
    }
    match child.standing.clone() {
        Standing::Watching | Standing::Rolled(_) => true,
        Standing::Resting(until) => npc.clock >= until,
        Standing::Stopped(_, Some(retry_at)) if npc.clock >= retry_at => true,
        Standing::Stopped(earlier, retry_at) => {
            let outlook = Outlook::of(child, npc);
            child.standing = Standing::Stopped(outlook.clone(), retry_at);
            outlook.has_more_than(&earlier)
        }
    }
}
