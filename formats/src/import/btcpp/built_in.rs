//! BehaviorTree.CPP's own nodes, as ours.

use super::Element;
use super::convert::{Converted, Converter, Ports, Skip, argument, key_argument};
use crate::import::idioms::{Afterwards, whole};
use crate::import::{Draft, script};
use crate::{Arg, Node, Outcome};

/// The nodes that versions 3 and 4 both have.
const IN_BOTH: &str = "Sequence SequenceStar ReactiveSequence Fallback ReactiveFallback Parallel IfThenElse WhileDoElse \
    Inverter ForceSuccess ForceFailure Repeat RetryUntilSuccessful RetryUntilSuccesful KeepRunningUntilFailure Timeout \
    Delay AlwaysSuccess AlwaysFailure SetBlackboard Switch2 Switch3 Switch4 Switch5 Switch6 ManualSelector FallbackStar \
    BlackboardCheckInt BlackboardCheckDouble BlackboardCheckString BlackboardCheckBool";
const ONLY_IN_4: &str = "SequenceWithMemory AsyncSequence AsyncFallback ParallelAll Precondition RunOnce Script \
    ScriptCondition Sleep UnsetBlackboard LoopInt LoopBool LoopDouble LoopString WasEntryUpdated SkipUnlessUpdated \
    WaitValueUpdate TryCatch";

pub(super) fn is_built_in(id: &str, is_version_4: bool) -> bool {
    IN_BOTH.split(' ').chain(ONLY_IN_4.split(' ').filter(|_| is_version_4)).any(|name| name == id)
}

fn as_script(port: &str, text: &str) -> String {
    if let Arg::Key(key) = argument(port, text) { script::key(&key) } else { script::literal(text) }
}

fn nodes(children: Vec<Converted>) -> Vec<Node> {
    children.into_iter().map(|child| child.node).collect()
}

/// A count of children, where -1 means all of them.
fn child_count(arg: Option<Arg>, otherwise: i64, children: usize) -> Option<i64> {
    let count = arg.as_ref().map_or(Some(otherwise), whole)?;
    Some(if count < 0 { (children as i64 + count + 1).max(0) } else { count })
}

impl Converter<'_> {
    /// None if `id` is no built-in that we can translate. Then `ports` are left as they were.
    pub(super) fn built_in(
        &mut self,
        id: &str,
        element: &Element,
        ports: &mut Ports,
        if_skipped: bool,
    ) -> Option<Converted> {
        let is_leaf =
            matches!(id, "AlwaysSuccess" | "AlwaysFailure" | "SetBlackboard" | "Script" | "ScriptCondition" | "Sleep");
        if !is_built_in(id, self.is_version_4) || (is_leaf && !element.children.is_empty()) {
            return None;
        }
        let retests = id.starts_with("Reactive") || id.starts_with("Parallel") || id == "WhileDoElse";
        let was_retested = self.is_retested;
        let mut unused = Ports(ports.0.clone());
        self.is_retested |= retests;
        let converted = if is_leaf {
            self.leaf(id, &mut unused).map(|node| Converted { node, skip: None })
        } else if element.children.len() == 1
            && let Some(decorator) = self.decorator(id, element, &mut unused, if_skipped)
        {
            Some(decorator)
        } else {
            self.composite(id, element, &mut unused)
        };
        self.is_retested = was_retested;
        let mut converted = converted?;
        *ports = unused;
        let yields_between_steps =
            matches!(id, "Repeat" | "RetryUntilSuccessful" | "SequenceWithMemory" | "AsyncSequence" | "AsyncFallback");
        if yields_between_steps && was_retested && self.is_version_4 {
            let warning =
                "between two steps that finish at once, the reactive or parallel node above isn't ticked again";
            converted.node = converted.node.warned(warning);
        }
        Some(converted)
    }

    fn leaf(&mut self, id: &str, ports: &mut Ports) -> Option<Node> {
        Some(match id {
            "AlwaysSuccess" => self.draft.node("succeed", []),
            "AlwaysFailure" => self.draft.node("fail", []),
            "Sleep" => self.draft.timed("wait", ports.arg("msec")?, Vec::new()),
            "ScriptCondition" => self.draft.condition(&ports.text("code")?),
            "Script" => {
                let statements = self.draft.statements(&ports.text("code")?);
                self.draft.in_turn(statements)
            }
            _ => {
                let key = key_argument("output_key", &ports.text("output_key")?);
                self.draft.set(&key, &as_script("value", &ports.text("value").unwrap_or_default()))
            }
        })
    }

    /// A parent whose skipped children answer `if_skipped`, and which answers the same when they all are skipped.
    fn parent(
        &mut self,
        element: &Element,
        if_skipped: bool,
        build: impl FnOnce(&mut Draft, Vec<Node>) -> Node,
    ) -> Converted {
        let children = self.children(element, if_skipped);
        Converted { skip: Skip::of_all(&children, if_skipped), node: build(self.draft, nodes(children)) }
    }

    fn decorator(&mut self, id: &str, element: &Element, ports: &mut Ports, if_skipped: bool) -> Option<Converted> {
        Some(match id {
            "Inverter" => {
                let child = self.children(element, !if_skipped);
                Converted { skip: Skip::of_all(&child, if_skipped), node: self.draft.node("invert", nodes(child)) }
            }
            "ForceSuccess" => self.parent(element, true, |draft, child| draft.node("force_success", child)),
            "ForceFailure" => self.parent(element, false, |draft, child| draft.node("force_failure", child)),
            "Repeat" => {
                let rounds = ports.arg("num_cycles")?;
                self.parent(element, false, |draft, child| draft.repeat_at_most(Outcome::Failure, rounds, child))
            }
            "RetryUntilSuccessful" | "RetryUntilSuccesful" => {
                let rounds = ports.arg("num_attempts")?;
                self.parent(element, true, |draft, child| draft.repeat_at_most(Outcome::Success, rounds, child))
            }
            "KeepRunningUntilFailure" => {
                // It goes on running over a skipped child.
                let child = nodes(self.children(element, true));
                let endless = self.draft.node("repeat_until_failure", child);
                Converted { node: self.draft.node("force_failure", [endless]), skip: None }
            }
            "Timeout" | "Delay" => {
                let time = ports.arg(if id == "Delay" { "delay_msec" } else { "msec" })?;
                if id == "Timeout" && whole(&time) == Some(0) {
                    // A timeout of 0 sets no limit.
                    self.parent(element, if_skipped, |draft, child| draft.node("sequence", child))
                } else {
                    self.parent(element, if_skipped, |draft, child| draft.timed(&id.to_lowercase(), time, child))
                }
            }
            "Precondition" => self.precondition(element, ports, if_skipped)?,
            "RunOnce" => self.run_once(element, ports.is_on("then_skip") != Some(false), if_skipped),
            _ if id.starts_with("BlackboardCheck") => {
                let [a, b] = ["value_A", "value_B"].map(|port| as_script(port, &ports.text(port).unwrap_or_default()));
                let otherwise = ports.text("return_on_mismatch").unwrap_or_default();
                if otherwise == "RUNNING" {
                    return None;
                }
                let child = self.convert(&element.children[0], true).node;
                Converted {
                    node: self.draft.only_while(&format!("{a} == {b}"), otherwise == "SUCCESS", child),
                    skip: None,
                }
            }
            _ => return None,
        })
    }

    fn precondition(&mut self, element: &Element, ports: &mut Ports, if_skipped: bool) -> Option<Converted> {
        let test = ports.text("if")?;
        let otherwise = ports.text("else").unwrap_or_default();
        let child = self.convert(&element.children[0], if_skipped);
        let node = if otherwise == "RUNNING" {
            let wait = self.draft.node("wait_until", []).with("when", test.as_str());
            self.draft.node("sequence", [wait, child.node])
        } else {
            let result = otherwise == "SUCCESS" || (otherwise == "SKIPPED" && if_skipped);
            self.draft.unless(&script::not(&test), result, child.node)
        };
        let skip = if otherwise == "SKIPPED" {
            Some(Skip { test: script::not(&test), can_come_late: false, result: if_skipped }.or(child.skip))
        } else {
            child.skip.map(|below| Skip { test: format!("({test}) && ({})", below.test), result: if_skipped, ..below })
        };
        Some(Converted { node, skip })
    }

    fn run_once(&mut self, element: &Element, then_skips: bool, if_skipped: bool) -> Converted {
        let child = self.children_that_run(&element.children).remove(0);
        let done = self.draft.private_key("done");
        let worked = self.draft.private_key("worked");
        let success = if then_skips { String::new() } else { format!("{worked} := true") };
        let once = self
            .draft
            .followed_by(child, &Afterwards { success: &success, failure: "", either: &format!("{done} := true") });
        if then_skips {
            let node = self.draft.unless(&done, if_skipped, once);
            return Converted { node, skip: Some(Skip { test: done, can_come_late: false, result: if_skipped }) };
        }
        let [is_done, has_worked] = [done, worked].map(|key| self.draft.condition(&key));
        Converted { node: self.draft.node("if_else", [is_done, has_worked, once]), skip: None }
    }

    fn composite(&mut self, id: &str, element: &Element, ports: &mut Ports) -> Option<Converted> {
        let node = match id {
            "Sequence" | "AsyncSequence" => return Some(self.in_order(element, "sequence", &[])),
            "SequenceStar" if !self.is_version_4 => {
                return Some(self.in_order(element, "sequence", &["keep_progress", "restart_on_abort"]));
            }
            "SequenceStar" | "SequenceWithMemory" => {
                return Some(self.in_order(element, "sequence", &["keep_progress"]));
            }
            "ReactiveSequence" => return Some(self.in_order(element, "reactive_sequence", &[])),
            "Fallback" | "AsyncFallback" => return Some(self.in_order(element, "selector", &[])),
            "ReactiveFallback" => return Some(self.in_order(element, "reactive_selector", &[])),
            "IfThenElse" | "WhileDoElse" => {
                let children = self.children_that_run(&element.children);
                self.draft.node(if id == "IfThenElse" { "if_else" } else { "reactive_if_else" }, children)
            }
            "Parallel" => self.parallel(element, ports)?,
            "ParallelAll" => self.parallel_all(element, ports)?,
            // `Switch3` has three cases and a default.
            _ if id == format!("Switch{}", element.children.len().saturating_sub(1)) => self.switch(element, ports)?,
            _ => return None,
        };
        Some(Converted { node, skip: None })
    }

    /// A sequence or a selector, with these `flags` set.
    fn in_order(&mut self, element: &Element, kind: &str, flags: &[&str]) -> Converted {
        let goes_on_after = kind.ends_with("sequence");
        let mut converted = self.parent(element, goes_on_after, |draft, children| draft.node(kind, children));
        for flag in flags {
            converted.node = converted.node.with(flag, true);
        }
        converted
    }

    fn parallel(&mut self, element: &Element, ports: &mut Ports) -> Option<Node> {
        let count = element.children.len();
        let successes = ["success_count", "success_threshold", "threshold"].iter().find_map(|port| ports.arg(port));
        let successes = child_count(successes, -1, count)?;
        let is_oldest_form = element.get("threshold").is_some();
        let failures = ["failure_count", "failure_threshold"].iter().find_map(|port| ports.arg(port));
        let failures = child_count(failures, if is_oldest_form { -1 } else { 1 }, count)?;
        if successes == 0 || failures == 0 {
            return None;
        }
        let children = self.children_that_run(&element.children);
        let parallel = self.draft.node("parallel", children);
        Some(parallel.with("successes", successes).with("failures", failures.min(count as i64)))
    }

    /// It lets every child finish, so failures are counted in a key.
    fn parallel_all(&mut self, element: &Element, ports: &mut Ports) -> Option<Node> {
        let limit = child_count(ports.arg("max_failures"), 1, element.children.len())?;
        let failed = self.draft.private_key("failed");
        let mut branches = Vec::new();
        for child in nodes(self.children(element, true)) {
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

    fn switch(&mut self, element: &Element, ports: &mut Ports) -> Option<Node> {
        let Arg::Key(variable) = ports.arg("variable")? else { return None };
        let mut children = self.children_that_run(&element.children);
        for (number, child) in (1..element.children.len()).zip(&mut children) {
            let port = format!("case_{number}");
            let case = as_script(&port, &ports.text(&port).unwrap_or_default());
            child.branch.insert("case".to_owned(), Arg::Literal(case.into()));
        }
        Some(self.draft.node("switch", children).with("value", script::key(&variable)).with("recheck", true))
    }
}
