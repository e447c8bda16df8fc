//! Other runtimes' loops, which go round within a tick.

use super::Draft;
use super::idioms::{calls_the_game, number, takes_time, times};
use crate::{Arg, Node, Outcome};

/// How often an endless loop may call the game in one tick. Elsewhere the tick doesn't end while such a loop spins.
/// Here the world stands still during a tick, so asking on would only waste time.
const MAX_ROUNDS_A_TICK: u32 = 64;

/// Whether time has always passed when this branch succeeds.
fn waits_to_succeed(node: &Node) -> bool {
    match node.kind.as_str() {
        "wait" | "delay" => node.args.get("seconds").and_then(number).is_some_and(|seconds| seconds > 0.0),
        "sequence" if node.args.is_empty() => node.children.iter().any(|child| waits_to_succeed(child)),
        _ => false,
    }
}

impl Draft {
    /// Goes round until the child gives `until`, and then gives that. After `rounds` it gives the opposite.
    pub fn repeat_at_most(&mut self, until: Outcome, rounds: Arg, children: Vec<Node>) -> Node {
        let (kind, param) = if until == Outcome::Success { ("retry", "attempts") } else { ("repeat", "times") };
        self.node(kind, children).with_arg(param, times(rounds))
    }

    /// Goes round until the child gives `until`, and then gives that.
    pub fn repeat_endlessly(&mut self, until: Option<Outcome>, children: Vec<Node>) -> Node {
        let is_paced = until == Some(Outcome::Failure) && children.iter().any(waits_to_succeed);
        if is_paced || !children.iter().any(calls_the_game) {
            return self.endless(until, children);
        }
        let always_spins = !children.iter().any(|child| takes_time(child, self));
        let node = self.limiting_rounds("", children, &mut |draft, round| draft.endless(until, vec![round]));
        if !always_spins {
            return node;
        }
        node.warned(format!(
            "nothing in this endless loop takes time, so it goes round {MAX_ROUNDS_A_TICK} times in every tick; \
             a wait in it would spare the game"
        ))
    }

    /// As [`Self::repeat_at_most`], but it reads the key `rounds` before each round, and -1 sets no limit.
    pub fn repeat_by_key(&mut self, until: Outcome, rounds: &str, children: Vec<Node>) -> Node {
        let count = self.private_key("rounds");
        let has_more = format!("{count} < {rounds} || {rounds} == -1");
        let node = self.limiting_rounds(&format!(" || {rounds} != -1"), children, &mut |draft, round| {
            draft.repeat_counting(until, &count, &has_more, round)
        });
        self.after_setting(&count, "0", node)
    }

    /// As [`Self::repeat_at_most`], but it adds each round to the key `count`, and goes on while `has_more` holds.
    pub fn repeat_counting(&mut self, until: Outcome, count: &str, has_more: &str, child: Node) -> Node {
        let goes_on = self.private_key("goes_on");
        let ends_on_success = until == Outcome::Success;
        let steps = [
            self.set(&goes_on, has_more),
            self.condition(&goes_on),
            if ends_on_success { self.node("invert", [child]) } else { child },
            self.set(count, &format!("{count} + 1")),
        ];
        let round = self.node("sequence", steps);
        let rounds = self.node("repeat_until_failure", [round]).with("same_tick", true);
        let verdict = self.condition(&if ends_on_success { goes_on } else { format!("!{goes_on}") });
        self.node("sequence", [rounds, verdict])
    }

    fn endless(&mut self, until: Option<Outcome>, children: Vec<Node>) -> Node {
        let kind = match until {
            Some(Outcome::Success) => "repeat_until_success",
            Some(Outcome::Failure) => "repeat_until_failure",
            None => "repeat_forever",
        };
        let endless = self.node(kind, children).with("same_tick", true);
        if until == Some(Outcome::Failure) { self.node("force_failure", [endless]) } else { endless }
    }

    /// The loop that `build` makes from a round, which waits for the next tick after [`MAX_ROUNDS_A_TICK`].
    /// `exception` is added to the test that it waits for.
    fn limiting_rounds(
        &mut self,
        exception: &str,
        children: Vec<Node>,
        build: &mut dyn FnMut(&mut Self, Node) -> Node,
    ) -> Node {
        let count = self.private_key("rounds_this_tick");
        let wait = self.node("wait_until", []).with("when", format!("{count} < {MAX_ROUNDS_A_TICK}{exception}"));
        let tally = self.set(&count, &format!("{count} + 1"));
        let round = self.node("sequence", [wait, tally].into_iter().chain(children));
        let node = build(self, round);
        self.setting_each_tick(&count, "0", node)
    }
}
