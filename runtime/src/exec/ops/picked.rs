//! Composites that choose the order of their children: by dice, by weight or by score.

use super::Behavior;
use crate::base::Event;
use crate::exec::{Host, Purpose, Run};
use crate::program::ops::Picked;
use crate::program::{Cursor, Flow, NodeIndex, Word};
use crate::state::InstanceView;

impl Behavior for Picked {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let continues_on = Flow::from(self.continues_on);
        let mut flow = continues_on;
        if at.is_idle() {
            self.forget_tries(view);
        } else {
            flow = run.tick(view, view.current_child(node, at), at);
        }
        while flow == continues_on {
            self.report_scores(run, view, node);
            let Some(position) = self.pick(run, view) else { break };
            flow = self.start_child(run, view, position);
        }
        flow
    }

    fn start_above<H: Host>(
        &self,
        _run: &mut Run<H>,
        view: &mut InstanceView,
        _node: NodeIndex,
        child: NodeIndex,
    ) -> Option<Cursor> {
        let position = self.children.iter().position(|&(other, _)| other == child)?;
        let (word, bit) = self.tried_bit(position);
        view.set_word(word, bit);
        None
    }
}

impl Picked {
    /// The word and the bit that say whether the child at `position` has run.
    fn tried_bit(&self, position: usize) -> (Word, u64) {
        (self.tried + (position / 64) as Word, 1 << (position % 64))
    }

    pub(super) fn is_tried(&self, view: &InstanceView, position: usize) -> bool {
        let (word, bit) = self.tried_bit(position);
        view.word(word) & bit != 0
    }

    pub(super) fn set_tried(&self, view: &InstanceView, position: usize, is_tried: bool) {
        let (word, bit) = self.tried_bit(position);
        view.set_word(word, if is_tried { view.word(word) | bit } else { view.word(word) & !bit });
    }

    pub(super) fn forget_tries(&self, view: &InstanceView) {
        for word in 0..self.children.len().div_ceil(64) as Word {
            view.set_word(self.tried + word, 0);
        }
    }

    pub(super) fn start_child<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, position: usize) -> Flow {
        self.set_tried(view, position, true);
        let (child, _) = self.children[position];
        // Each pick looks at every child, so a very wide node spreads its picks over several ticks.
        if run.spend(self.children.len() as u32) {
            run.tick(view, child, Cursor::IDLE)
        } else {
            Flow::Running(Cursor::parked(child))
        }
    }

    /// Tells the debugger how a utility selector rates its children now.
    #[inline]
    pub(super) fn report_scores<H: Host>(&self, run: &mut Run<H>, view: &InstanceView, node: NodeIndex) {
        if H::TRACED && self.takes_best {
            let mut dice = run.core.dice;
            let mut scores = Vec::new();
            for (position, (child, rating)) in self.children.iter().enumerate() {
                // With the dice that the pick will have, so that these are the scores that it goes by.
                let mut spare = dice;
                let dice = if self.is_tried(view, position) { &mut spare } else { &mut dice };
                let score = run.eval_with_dice(&view.scope, rating, dice).number();
                scores.push((view.scope.bound.tree.id(*child).clone(), score));
            }
            run.trace(view, node, |node| Event::Scored { node, scores });
        }
    }

    /// The position of the next child to run.
    fn pick<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> Option<usize> {
        let mut chosen = None;
        let mut best = 0.0;
        let mut total = 0.0;
        for (position, (_, rating)) in self.children.iter().enumerate() {
            let rating = if self.is_tried(view, position) { 0.0 } else { run.eval(view, rating).number() };
            if rating <= 0.0 {
                continue;
            }
            // Replacing the choice with each child's share of the total so far picks in proportion, in one pass.
            total = f64::min(total + rating, f64::MAX);
            let wins = if self.takes_best {
                rating > best
            } else {
                run.roll_for(&view.scope, Purpose::Decision) * total < rating
            };
            if wins {
                chosen = Some(position);
                best = rating;
            }
        }
        chosen
    }
}
