//! Composites that choose the order of their children: by dice, by weight or by score.

use super::Behavior;
use crate::exec::{Host, Run};
use crate::program::ops::Picked;
use crate::program::{Cursor, Flow, NodeIndex, Word};
use crate::state::InstanceView;

impl Behavior for Picked {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut InstanceView, node: NodeIndex, at: Cursor) -> Flow {
        let continues_on = Flow::from(self.continues_on);
        let mut flow = continues_on;
        if at.is_idle() {
            for word in 0..self.children.len().div_ceil(64) as Word {
                view.set_word(self.tried + word, 0);
            }
        } else {
            flow = run.tick(view, view.current_child(node, at), at);
        }
        while flow == continues_on {
            let Some(position) = self.pick(run, view) else { break };
            let (word, bit) = self.tried_bit(position);
            view.set_word(word, view.word(word) | bit);
            let (child, _) = self.children[position];
            // Each pick looks at every child, so a very wide node spreads its picks over several ticks.
            flow = if run.spend(self.children.len() as u32) {
                run.tick(view, child, Cursor::IDLE)
            } else {
                Flow::Running(Cursor::parked(child))
            };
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

    /// The position of the next child to run.
    fn pick<H: Host>(&self, run: &mut Run<H>, view: &InstanceView) -> Option<usize> {
        let mut chosen = None;
        let mut best = 0.0;
        let mut total = 0.0;
        for (position, (_, rating)) in self.children.iter().enumerate() {
            let (word, bit) = self.tried_bit(position);
            let rating = if view.word(word) & bit == 0 { run.eval(view, rating).number() } else { 0.0 };
            if rating <= 0.0 {
                continue;
            }
            // Replacing the choice with each child's share of the total so far picks in proportion, in one pass.
            total = f64::min(total + rating, f64::MAX);
            let wins = if self.takes_best { rating > best } else { run.core.dice.fraction() * total < rating };
            if wins {
                chosen = Some(position);
                best = rating;
            }
        }
        chosen
    }
}
