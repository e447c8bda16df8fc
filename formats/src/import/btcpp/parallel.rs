//! `Parallel` and `ParallelAll`.

use super::Element;
use super::convert::{Converter, Ports};
use super::skip::OnSkip;
use crate::import::idioms::whole;
use crate::import::script;
use crate::{Arg, Node};

/// A number of children, as the file gives it. A negative one counts back, so that -1 means all of them.
enum Count {
    Fixed(i64),
    /// A key, as a script names it.
    Key(String),
}

impl Count {
    fn of(arg: Option<Arg>, otherwise: i64) -> Option<Self> {
        match arg {
            None => Some(Self::Fixed(otherwise)),
            Some(Arg::Key(key)) => Some(Self::Key(script::key(&key))),
            Some(literal) => whole(&literal).map(Self::Fixed),
        }
    }

    fn fixed(&self, children: usize) -> Option<i64> {
        let Self::Fixed(count) = *self else { return None };
        Some(if count < 0 { (children as i64 + count + 1).max(0) } else { count })
    }

    fn script(&self, children: usize) -> String {
        match self {
            Self::Fixed(_) => self.fixed(children).unwrap_or_default().to_string(),
            Self::Key(key) => format!("({key} < 0 ? {} + {key} : {key})", children + 1),
        }
    }
}

/// The keys that count how a parallel's children have ended.
struct Tally {
    succeeded: String,
    failed: String,
    /// In this tick only, since a skipped child is tried again in the next.
    skipped: String,
}

impl Converter<'_> {
    pub fn parallel(&mut self, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let count = element.children.len();
        let successes = ["success_count", "success_threshold", "threshold"].iter().find_map(|port| ports.arg(port));
        let successes = Count::of(successes, -1)?;
        let is_oldest_form = element.get("threshold").is_some();
        let failures = ["failure_count", "failure_threshold"].iter().find_map(|port| ports.arg(port));
        let failures = Count::of(failures, if is_oldest_form { -1 } else { 1 })?;
        if let (Some(successes @ 1..), Some(failures @ 1..)) = (successes.fixed(count), failures.fixed(count))
            && !self.may_skip_a_child(element)
        {
            let children = self.convert_all(&element.children, on_skip);
            let parallel = self.draft.node("parallel", children);
            return Some(parallel.with("successes", successes).with("failures", failures.min(count as i64)));
        }
        let tally = self.tally();
        let Tally { succeeded, failed, skipped } = &tally;
        let needed = successes.script(count);
        // Skipped children count as successes only towards a negative count.
        let succeeds = match &successes {
            Count::Fixed(0..) => format!("{succeeded} >= {needed}"),
            Count::Fixed(_) => format!("{succeeded} + {skipped} >= {needed}"),
            Count::Key(key) => format!("{succeeded} + ({key} < 0 ? {skipped} : 0) >= {needed}"),
        };
        let fails = format!("{count} - {failed} < {needed} || {failed} == {}", failures.script(count));
        let all_skipped = format!("{skipped} == {count}");
        let lanes = self.counted_lanes(element, &tally, &format!("{succeeds} || {fails} || {all_skipped}"));
        let mut verdict = self.draft.condition(&succeeds);
        if self.models.abilities_inside(element).can_be_skipped {
            verdict = self.skipped_after(verdict, false, &all_skipped, on_skip);
        }
        Some(self.draft.node("sequence", [lanes, verdict]))
    }

    /// It lets every child finish, so failures are counted in a key.
    pub fn parallel_all(&mut self, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let count = element.children.len();
        let limit = Count::of(ports.arg("max_failures"), 1)?.script(count);
        if self.may_skip_a_child(element) {
            let tally = self.tally();
            let Tally { succeeded, failed, skipped } = &tally;
            let lanes = self.counted_lanes(element, &tally, &format!("{succeeded} + {failed} + {skipped} >= {count}"));
            let mut verdict = self.draft.condition(&format!("{failed} < {limit}"));
            if self.models.abilities_inside(element).can_be_skipped {
                verdict = self.skip_if(&format!("{skipped} == {count}"), on_skip, verdict);
            }
            return Some(self.draft.node("sequence", [lanes, verdict]));
        }
        let failed = self.draft.private_key("failed");
        let mut branches = Vec::new();
        for child in self.convert_all(&element.children, on_skip) {
            let tally = self.draft.set(&failed, &format!("{failed} + 1"));
            branches.push(self.draft.node("selector", [child, tally]));
        }
        let steps = [
            self.draft.set(&failed, "0"),
            self.draft.node("parallel", branches),
            self.draft.condition(&format!("{failed} < {limit}")),
        ];
        Some(self.draft.node("sequence", steps))
    }

    fn may_skip_a_child(&self, element: &Element) -> bool {
        element.children.iter().any(|child| self.models.abilities_of(child).can_be_skipped)
    }

    fn tally(&mut self) -> Tally {
        let [succeeded, failed, skipped] = ["succeeded", "failed", "skipped"].map(|name| self.draft.private_key(name));
        Tally { succeeded, failed, skipped }
    }

    /// Runs the children side by side, and succeeds when the test `is_over` holds after one has had its tick.
    fn counted_lanes(&mut self, element: &Element, tally: &Tally, is_over: &str) -> Node {
        let mut lanes = Vec::new();
        for child in &element.children {
            let steps = [self.counted(child, tally), self.draft.node("run_forever", [])];
            lanes.push(self.draft.node("sequence", steps));
            lanes.push(self.draft.node("wait_until", []).with("when", is_over));
        }
        let parallel = self.draft.node("parallel", lanes).with("successes", 1);
        let steps = [
            self.draft.set(&tally.succeeded, "0"),
            self.draft.set(&tally.failed, "0"),
            self.draft.setting_each_tick(&tally.skipped, "0", parallel),
        ];
        self.draft.node("sequence", steps)
    }

    /// Tries `child` in each tick until it isn't skipped, and counts how it ends.
    fn counted(&mut self, child: &Element, tally: &Tally) -> Node {
        let [success, failure] =
            [&tally.succeeded, &tally.failed].map(|key| self.draft.set(key, &format!("{key} + 1")));
        if !self.models.abilities_of(child).can_be_skipped {
            let child = self.convert(child, &OnSkip::gives(false));
            return self.draft.node("if_else", [child, success, failure]);
        }
        let is_skipped = self.draft.private_key("skipped");
        let child =
            self.convert_unreset(child, &OnSkip::sets(&is_skipped, false).and(&format!("{} += 1", tally.skipped)));
        let failure = self.draft.unless(&is_skipped, false, failure);
        let attempt = self.draft.node("if_else", [child, success, failure]);
        let attempt = self.draft.after_setting(&is_skipped, "false", attempt);
        self.draft.node("repeat_until_success", [attempt])
    }
}
