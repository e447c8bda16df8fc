//! BehaviorTree.CPP's own decorators, as our nodes.

use super::Element;
use super::built_in::as_script;
use super::convert::{Converter, Ports, is_on};
use super::skip::OnSkip;
use crate::import::idioms::{Afterwards, whole};
use crate::import::script;
use crate::{Arg, Node, Outcome};

impl Converter<'_> {
    /// None if `id` is no decorator that we can translate. `element` has one child.
    pub fn decorator(&mut self, id: &str, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let child = element.children.first()?;
        Some(match id {
            "Inverter" => self.above_child("invert", child, &OnSkip { result: !on_skip.result, ..on_skip.clone() }),
            "ForceSuccess" | "ForceFailure" => {
                let result = id == "ForceSuccess";
                let kind = if result { "force_success" } else { "force_failure" };
                self.passing_skip_on(element, result, on_skip, &mut |this, on_skip| {
                    this.above_child(kind, child, on_skip)
                })
            }
            "Repeat" => self.repeat(element, Outcome::Failure, &ports.arg("num_cycles")?, on_skip),
            "RetryUntilSuccessful" | "RetryUntilSuccesful" => {
                self.repeat(element, Outcome::Success, &ports.arg("num_attempts")?, on_skip)
            }
            "KeepRunningUntilFailure" => self.keep_running(child),
            "Timeout" => self.timed("timeout", ports.arg("msec")?, child, on_skip),
            "Delay" => self.timed("delay", ports.arg("delay_msec")?, child, on_skip),
            "Precondition" => self.precondition(child, ports, on_skip)?,
            "RunOnce" => self.run_once(child, ports, on_skip)?,
            _ if id.starts_with("BlackboardCheck") => self.blackboard_check(child, ports, on_skip)?,
            _ => return None,
        })
    }

    fn above_child(&mut self, kind: &str, child: &Element, on_skip: &OnSkip) -> Node {
        let child = self.convert(child, on_skip);
        self.draft.node(kind, [child])
    }

    /// It goes on running over a skipped child.
    fn keep_running(&mut self, child: &Element) -> Node {
        let child = self.convert_unreset(child, &OnSkip::gives(true));
        let endless = self.draft.node("repeat_until_failure", [child]);
        self.draft.node("force_failure", [endless])
    }

    fn timed(&mut self, kind: &str, milliseconds: Arg, child: &Element, on_skip: &OnSkip) -> Node {
        // A timeout of 0 sets no limit.
        if kind == "timeout" && whole(&milliseconds) == Some(0) {
            return self.above_child("sequence", child, on_skip);
        }
        let child = self.convert(child, on_skip);
        self.draft.timed(kind, milliseconds, vec![child])
    }

    /// A loop that ends when its child gives `until`, or is skipped. Only -1 `rounds` set no limit.
    fn repeat(&mut self, element: &Element, until: Outcome, rounds: &Arg, on_skip: &OnSkip) -> Node {
        let node = self.passing_skip_on(element, until == Outcome::Success, on_skip, &mut |this, on_skip| {
            this.waking(&element.children, on_skip, &mut |this, children| match rounds {
                Arg::Key(key) => this.draft.repeat_by_key(until, &script::key(key), children),
                _ if whole(rounds) == Some(-1) => this.draft.repeat_endlessly(Some(until), children),
                _ => this.draft.repeat_at_most(until, rounds.clone(), children),
            })
        });
        match rounds {
            Arg::Key(key) if self.models.may_change(element, &script::key(key)) => node.warned(format!(
                "`{key}` is read before each round; BehaviorTree.CPP may see a round's change to it later"
            )),
            _ => node,
        }
    }

    fn precondition(&mut self, child: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let test = ports.text("if")?;
        let otherwise = ports.text("else").unwrap_or_else(|| "FAILURE".to_owned());
        if !matches!(otherwise.as_str(), "RUNNING" | "SKIPPED" | "SUCCESS" | "FAILURE") {
            return None;
        }
        let abilities = self.models.abilities_of(child);
        let child = self.convert(child, on_skip);
        let node = match otherwise.as_str() {
            "RUNNING" => {
                let wait = self.draft.node("wait_until", []).with("when", test.as_str());
                self.draft.node("sequence", [wait, child])
            }
            "SKIPPED" => self.skip_if(&script::not(&test), on_skip, child),
            _ => self.draft.unless(&script::not(&test), otherwise == "SUCCESS", child),
        };
        if !(abilities.takes_time || abilities.wakes || abilities.can_be_skipped) {
            return Some(node);
        }
        Some(node.warned(
            "this tests each time its child starts; BehaviorTree.CPP before 4.7 tests in every tick, and later \
             versions not again until the child has succeeded or failed",
        ))
    }

    fn run_once(&mut self, child: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let then_skips = match ports.arg("then_skip") {
            Some(Arg::Key(_) | Arg::Expr(_)) => return None,
            Some(Arg::Literal(json)) => json.as_str().is_some_and(is_on),
            None => true,
        };
        let done = self.draft.private_key("done");
        let worked = self.draft.private_key("worked");
        let success = if then_skips { String::new() } else { format!("{worked} := true") };
        let scripts = Afterwards { success: &success, failure: "", either: &format!("{done} := true") };
        let can_be_skipped = self.models.abilities_of(child).can_be_skipped;
        let once = self.followed_unless_skipped(can_be_skipped, &scripts, on_skip, &mut |this, on_skip| {
            this.convert(child, on_skip)
        });
        if then_skips {
            return Some(self.skip_if(&done, on_skip, once));
        }
        let [is_done, has_worked] = [done, worked].map(|key| self.draft.condition(&key));
        Some(self.draft.node("if_else", [is_done, has_worked, once]))
    }

    fn blackboard_check(&mut self, child: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let [a, b] = ["value_A", "value_B"].map(|port| as_script(port, &ports.text(port).unwrap_or_default()));
        let otherwise = ports.text("return_on_mismatch").unwrap_or_default();
        if otherwise == "RUNNING" {
            return None;
        }
        let child = self.convert(child, on_skip);
        Some(self.draft.only_while(&format!("{a} == {b}"), otherwise == "SUCCESS", child))
    }
}
