//! How far a branch could get if it started now.
//!
//! A branch that acted before it failed can't be searched again to see whether it would go differently: a search
//! stops at the first action. An outlook goes past the actions, as if each could succeed or fail, and answers every
//! test as of now, with what the branch itself would set on the way. It takes those writes back.

use super::game_call::GameCall;
use super::trial_writes::TrialWrites;
use super::{Host, Next, Run};
use crate::base::changes::POLL;
use crate::base::{NodeRef, TextHash, hash};
use crate::program::ops::{EachItem, GameLeaf, GameNode, Parallel, Picked, Pop, ServiceWork, Set, Subtree};
use crate::program::{NodeIndex, Op, Outcome, Outcomes, ROOT, compares_two_keys, opposite};
use crate::state::{Evaluate, InstanceView, Mount, sites_in};

/// How many list items one outlook tries, in all its loops together.
const MAX_ITEMS: u32 = 4096;

/// The steps that a branch could come to: the nodes that do something, and its own success.
#[derive(Default)]
pub(super) struct Outlook {
    pub step_count: u32,
    /// A hash of the steps' ids, whatever their order.
    pub steps: u64,
    pub can_succeed: bool,
    /// Whether it has come to a `chance`.
    pub has_chance: bool,
    /// In a traced tick, the last node that wouldn't let it go on.
    pub blocker: Option<NodeRef>,
}

/// What an outlook expects of a `chance`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Luck {
    MayWin,
    Loses,
}

impl Outlook {
    fn add_step(&mut self, place: TextHash, id: &str) {
        self.step_count += 1;
        self.steps = self.steps.wrapping_add(place.with_number(hash(id)).0);
    }
}

impl<H: Host> Run<'_, H> {
    #[cold]
    pub(super) fn outlook(&mut self, view: &mut InstanceView, branch: NodeIndex, luck: Luck) -> Outlook {
        // A game's condition may roll.
        let dice = self.core.dice;
        let mut forecast = Forecast {
            run: self,
            luck,
            outlook: Outlook::default(),
            writes: TrialWrites::default(),
            place: TextHash::default(),
            items_left: MAX_ITEMS,
        };
        let can_succeed = forecast.outcomes(view, branch).success;
        forecast.writes.take_back(&view.scope);
        let mut outlook = Outlook { can_succeed, ..forecast.outlook };
        if can_succeed {
            outlook.add_step(TextHash::default(), "");
        }
        self.core.dice = dice;
        outlook
    }
}

/// A hash of which trees are in the slots of `branch`, at any depth.
pub(super) fn trees_in(view: &InstanceView, branch: NodeIndex) -> u64 {
    fn add(hash_so_far: TextHash, mount: &Mount) -> TextHash {
        let Some(inner) = &mount.instance else { return hash_so_far.with_number(1) };
        inner.mounts().iter().fold(hash_so_far.with_number(hash(inner.bound.name())), add)
    }
    view.mounts[sites_in(&view.scope.bound.tree, branch)].iter().fold(TextHash::default(), add).0
}

struct Forecast<'f, 'r, H> {
    run: &'f mut Run<'r, H>,
    luck: Luck,
    outlook: Outlook,
    writes: TrialWrites,
    /// A hash of the calls that lead to the tree that it is in, which tells two calls of one subtree apart.
    place: TextHash,
    items_left: u32,
}

fn answer(passes: bool) -> Outcomes {
    if passes { Outcomes::SUCCESS } else { Outcomes::FAILURE }
}

impl<H: Host> Forecast<'_, '_, H> {
    /// How a node could finish. Running for ever counts as a success.
    fn outcomes(&mut self, view: &mut InstanceView, index: NodeIndex) -> Outcomes {
        let node = view.node(index);
        let child = index + 1;
        let forced = self.run.forced_outcome(&view.scope, index).filter(|_| !matches!(node.op, Op::Gate(_)));
        if let Some(outcome) = forced.or_else(|| self.result_on_entry(view, index)) {
            if H::TRACED && outcome == Outcome::Failure && !matches!(node.op, Op::Constant(_)) {
                self.outlook.blocker = Some(view.scope.node_ref(index));
            }
            return outcome.into();
        }
        if node.has_effect {
            self.outlook.add_step(self.place, view.scope.bound.tree.id(index));
            self.try_write(view, &node.op);
        }
        self.outlook.has_chance |= matches!(node.op, Op::Chance(_));
        match &node.op {
            Op::InOrder(in_order) => self.in_order(view, index, child, in_order.continues_on),
            Op::Reactive(reactive) => self.in_order(view, index, child, reactive.continues_on),
            Op::Selector(_) => self.in_order(view, index, child, Outcome::Failure),
            Op::ResumingSequence(sequence) => {
                self.in_order(view, index, child + view.word(sequence.progress) as NodeIndex, Outcome::Success)
            }
            Op::Picked(picked) => self.picked(view, picked),
            Op::Reconsidering(selector) => self.picked(view, &selector.picked),
            // Whatever its state does, a machine goes on.
            Op::StateMachine(_) => Outcomes::ANY,
            Op::Parallel(parallel) => self.parallel(view, index, parallel),
            Op::IfElse(_) | Op::ReactiveIfElse(_) => self.if_else(view, index),
            Op::Switch(switch) => {
                switch.choose(self.run, view).map_or(Outcomes::FAILURE, |chosen| self.outcomes(view, chosen))
            }
            Op::MapResult(map) => {
                let inner = self.outcomes(view, child);
                let results = [(inner.success, map.on_success), (inner.failure, map.on_failure)];
                results.into_iter().filter(|&(can, _)| can).fold(Outcomes::NEVER, |all, (_, result)| all.or(result))
            }
            Op::Chance(_) | Op::Timeout(_) => self.outcomes(view, child).or(Outcome::Failure),
            Op::EndlessLoop(_) | Op::Every(_) => {
                self.of_first_child(view, index);
                Outcomes::SUCCESS
            }
            Op::GameLeaf(_) | Op::GameControl(_) => {
                self.of_first_child(view, index);
                Outcomes::ANY
            }
            Op::EachItem(each_item) => self.each_item(view, index, each_item),
            Op::Subtree(subtree) => self.subtree(view, index, subtree),
            _ => self.of_first_child(view, index),
        }
    }

    #[inline(never)]
    fn try_write(&mut self, view: &InstanceView, op: &Op) {
        let mut set = |set: &Set| self.writes.write(&view.scope, set.key, self.run.eval(view, &set.value));
        match op {
            Op::Set(node) => set(node),
            Op::Service(service) if let ServiceWork::Set(work) = &service.job.work => set(work),
            Op::Pop(pop) => {
                if let Some((key, last)) = pop.item.zip(view.scope.read(pop.list, &mut 0).items().last()) {
                    self.writes.write(&view.scope, key, last.clone());
                }
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn each_item(&mut self, view: &mut InstanceView, node: NodeIndex, each_item: &EachItem) -> Outcomes {
        let goes_on = each_item.continues_on;
        let mut all = Outcomes::NEVER;
        for item in view.scope.read(each_item.list, &mut 0).items() {
            let Some(items_left) = self.items_left.checked_sub(1) else { return Outcomes::ANY };
            self.items_left = items_left;
            self.writes.write(&view.scope, each_item.item, item.clone());
            let outcomes = self.outcomes(view, node + 1);
            if outcomes.allows(opposite(goes_on)) {
                all = all.or(opposite(goes_on));
            }
            if !outcomes.allows(goes_on) {
                return all;
            }
        }
        all.or(goes_on)
    }

    #[inline(never)]
    fn subtree(&mut self, view: &mut InstanceView, node: NodeIndex, subtree: &Subtree) -> Outcomes {
        let outer_place = self.place;
        let place = outer_place.with_number(hash(view.scope.bound.tree.id(node)));
        let (scope, mount, cell) = view.mount(subtree);
        let Some(inner) = &mut mount.instance else { return subtree.when_empty.into() };
        if !subtree.keeps_locals {
            inner.start_call();
        }
        let mut inner = inner.view(scope.as_outer(), cell);
        self.place = place;
        self.writes.enter_tree();
        let outcomes = self.outcomes(&mut inner, ROOT);
        self.writes.leave_tree(&inner.scope);
        self.place = outer_place;
        outcomes
    }

    /// The result of a node that would answer at once, with nothing done.
    #[inline(never)]
    fn result_on_entry(&mut self, view: &mut InstanceView, index: NodeIndex) -> Option<Outcome> {
        let run = &mut *self.run;
        // The game's writes are only measured against what the other key really holds, so they may give no notice.
        if !self.writes.is_empty() && compares_two_keys(&view.node(index).op) {
            run.dependencies.changes |= POLL;
        }
        if let Op::Pop(Pop { list, .. }) | Op::EachItem(EachItem { list, .. }) = &view.node(index).op {
            run.note_key_read(&view.scope, *list);
        }
        let result = |passes| if passes { Outcome::Success } else { Outcome::Failure };
        let fails_if = |is_refused: bool| is_refused.then_some(Outcome::Failure);
        let is_empty = |list| view.scope.read(list, &mut 0).items().is_empty();
        match &view.node(index).op {
            Op::Test(test) => Some(result(test.condition.expr.test(&view.scope, run))),
            Op::GameLeaf(GameLeaf(game)) if game.is_condition => Some(result(self.ask_game(view, game))),
            Op::Constant(constant) => constant.outcome,
            Op::Gate(gate) => fails_if(!gate.is_open(run, &view.scope, index)),
            Op::Cooldown(cooldown) => fails_if(cooldown.refusal(run, view).is_some()),
            Op::UseLimit(limit) => fails_if(limit.is_used_up(run, view)),
            Op::Claim(claim) => fails_if(!claim.waits && claim.is_refused(run)),
            Op::Chance(_) => fails_if(self.luck == Luck::Loses),
            Op::Pop(pop) => fails_if(is_empty(pop.list)),
            Op::EachItem(each_item) => is_empty(each_item.list).then_some(each_item.continues_on),
            Op::CountedLoop(counted) => (run.eval(view, &counted.rounds).int() <= 0).then_some(counted.continues_on),
            _ => None,
        }
    }

    fn ask_game(&mut self, view: &mut InstanceView, condition: &GameNode) -> bool {
        let run = &mut *self.run;
        run.dependencies.changes |= POLL;
        let occasion = run.occasion(true);
        GameCall::new(condition, run.core, view.game_parts(), occasion).tick(&mut run.host) == Next::Success
    }

    /// Looks into every child, and gives the outcomes of the first. A node with none succeeds.
    fn of_first_child(&mut self, view: &mut InstanceView, node: NodeIndex) -> Outcomes {
        let mut first = None;
        for child in view.children(node) {
            let outcomes = self.outcomes(view, child);
            first.get_or_insert(outcomes);
        }
        first.unwrap_or(Outcomes::SUCCESS)
    }

    fn in_order(&mut self, view: &mut InstanceView, node: NodeIndex, first: NodeIndex, goes_on: Outcome) -> Outcomes {
        let mut all = Outcomes::NEVER;
        for child in view.children(node).filter(|&child| child >= first) {
            let outcomes = self.outcomes(view, child);
            if outcomes.allows(opposite(goes_on)) {
                all = all.or(opposite(goes_on));
            }
            if !outcomes.allows(goes_on) {
                return all;
            }
        }
        all.or(goes_on)
    }

    fn picked(&mut self, view: &mut InstanceView, picked: &Picked) -> Outcomes {
        let stops_on = opposite(picked.continues_on);
        let mut can_stop = false;
        let mut can_run_out = true;
        for (child, rating) in &picked.children {
            if self.run.eval(view, rating).number() > 0.0 {
                let outcomes = self.outcomes(view, *child);
                can_stop |= outcomes.allows(stops_on);
                can_run_out &= outcomes.allows(picked.continues_on);
            }
        }
        match (can_stop, can_run_out) {
            (true, true) => Outcomes::ANY,
            (true, false) => stops_on.into(),
            (false, _) => picked.continues_on.into(),
        }
    }

    fn parallel(&mut self, view: &mut InstanceView, node: NodeIndex, parallel: &Parallel) -> Outcomes {
        let mut successes = 0;
        for child in view.children(node) {
            successes += u32::from(self.outcomes(view, child).success);
        }
        answer(successes >= parallel.successes_needed).or(Outcome::Failure)
    }

    fn if_else(&mut self, view: &mut InstanceView, node: NodeIndex) -> Outcomes {
        let test = self.outcomes(view, node + 1);
        let mut branches = view.children(node).skip(1);
        let mut all = Outcomes::NEVER;
        for answer in [Outcome::Success, Outcome::Failure] {
            let branch = branches.next();
            if test.allows(answer) {
                all = all.or(branch.map_or(answer.into(), |branch| self.outcomes(view, branch)));
            }
        }
        all
    }
}
