//! BehaviorTree.CPP's own nodes, as ours.

use super::Element;
use super::convert::{Converted, Converter, Ports, Skip, argument, key_argument};
use crate::import::idioms::{Afterwards, whole};
use crate::import::script;
use crate::{Arg, Node};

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
fn share(arg: Option<Arg>, otherwise: i64, children: usize) -> Option<i64> {
    let count = arg.as_ref().map_or(Some(otherwise), whole)?;
    Some(if count < 0 { (children as i64 + count + 1).max(0) } else { count })
}

impl Converter<'_> {
    /// None leaves `ports` as they were.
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
        let (was_retested, mut unused) = (self.is_retested, Ports(ports.0.clone()));
        self.is_retested |= retests;
        let converted = match is_leaf {
            true => self.leaf(id, &mut unused).map(|node| Converted { node, skip: None }),
            false
                if element.children.len() == 1
                    && let Some(it) = self.decorator(id, element, &mut unused, if_skipped) =>
            {
                Some(it)
            }
            false => self.composite(id, element, &mut unused),
        };
        self.is_retested = was_retested;
        let mut converted = converted?;
        *ports = unused;
        let wakes =
            matches!(id, "Repeat" | "RetryUntilSuccessful" | "SequenceWithMemory" | "AsyncSequence" | "AsyncFallback");
        if wakes && was_retested && self.is_version_4 {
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

    /// A node over children that are all given `if_skipped`. `result` is its own when they all are skipped.
    fn over(
        &mut self,
        element: &Element,
        (if_skipped, result): (bool, Option<bool>),
        build: impl FnOnce(&mut crate::import::Draft, Vec<Node>) -> Node,
    ) -> Converted {
        let children = self.children(element, if_skipped);
        Converted { skip: Skip::of_all(&children, result), node: build(self.draft, nodes(children)) }
    }

    fn decorator(&mut self, id: &str, element: &Element, ports: &mut Ports, if_skipped: bool) -> Option<Converted> {
        let passes = (if_skipped, Some(if_skipped));
        Some(match id {
            "Inverter" => {
                self.over(element, (!if_skipped, Some(if_skipped)), |draft, child| draft.node("invert", child))
            }
            "ForceSuccess" => self.over(element, (true, Some(true)), |draft, child| draft.node("force_success", child)),
            "ForceFailure" => {
                self.over(element, (false, Some(false)), |draft, child| draft.node("force_failure", child))
            }
            "Repeat" => {
                let rounds = ports.arg("num_cycles")?;
                self.over(element, (false, Some(false)), |draft, child| draft.counted(false, rounds, child))
            }
            "RetryUntilSuccessful" | "RetryUntilSuccesful" => {
                let rounds = ports.arg("num_attempts")?;
                self.over(element, (true, Some(true)), |draft, child| draft.counted(true, rounds, child))
            }
            "KeepRunningUntilFailure" => {
                // It goes on running over a skipped child.
                let child = nodes(self.children(element, true));
                let endless = self.draft.node("repeat_until_failure", child);
                Converted { node: self.draft.node("force_failure", [endless]), skip: None }
            }
            "Timeout" | "Delay" => {
                let time = ports.arg(if id == "Delay" { "delay_msec" } else { "msec" })?;
                let has_no_limit = id == "Timeout" && whole(&time) == Some(0);
                self.over(element, passes, |draft, child| match has_no_limit {
                    true => draft.node("sequence", child),
                    false => draft.timed(&id.to_lowercase(), time, child),
                })
            }
            "Precondition" => {
                let (test, otherwise) = (ports.text("if")?, ports.text("else").unwrap_or_default());
                let mut inner = self.convert(&element.children[0], if_skipped);
                let result = otherwise == "SUCCESS" || (otherwise == "SKIPPED" && if_skipped);
                inner.node = match otherwise.as_str() {
                    "RUNNING" => {
                        let wait = self.draft.node("wait_until", []).with("when", test.as_str());
                        self.draft.node("sequence", [wait, inner.node])
                    }
                    _ => self.draft.unless(&script::not(&test), result, inner.node),
                };
                let (below, can_come_late) = inner.skip.as_ref().map(|it| (it.test.as_str(), it.can_come_late)).unzip();
                let test = match (otherwise == "SKIPPED", below) {
                    (true, below) => {
                        Some(below.iter().fold(script::not(&test), |own, below| format!("{own} || {below}")))
                    }
                    (false, below) => below.map(|below| format!("({test}) && ({below})")),
                };
                let skip = test.map(|test| Skip { test, can_come_late: can_come_late == Some(true), result: passes.1 });
                Converted { node: inner.node, skip }
            }
            "RunOnce" => self.run_once(element, ports.is_on("then_skip") != Some(false), if_skipped),
            _ if id.starts_with("BlackboardCheck") => {
                let [a, b] = ["value_A", "value_B"].map(|port| as_script(port, &ports.text(port).unwrap_or_default()));
                let otherwise = ports.text("return_on_mismatch").unwrap_or_default();
                (otherwise != "RUNNING").then_some(())?;
                let child = self.convert(&element.children[0], true).node;
                Converted {
                    node: self.draft.only_while(&format!("{a} == {b}"), otherwise == "SUCCESS", child),
                    skip: None,
                }
            }
            _ => return None,
        })
    }

    fn run_once(&mut self, element: &Element, then_skips: bool, if_skipped: bool) -> Converted {
        let child = self.children_that_run(&element.children).remove(0);
        let (done, worked) = (self.draft.private_key("done"), self.draft.private_key("worked"));
        let success = if then_skips { String::new() } else { format!("{worked} := true") };
        let once = self
            .draft
            .followed_by(child, &Afterwards { success: &success, failure: "", either: &format!("{done} := true") });
        if then_skips {
            let node = self.draft.unless(&done, if_skipped, once);
            return Converted { node, skip: Some(Skip { test: done, can_come_late: false, result: Some(if_skipped) }) };
        }
        let [is_done, has_worked] = [done, worked].map(|key| self.draft.condition(&key));
        Converted { node: self.draft.node("if_else", [is_done, has_worked, once]), skip: None }
    }

    fn composite(&mut self, id: &str, element: &Element, ports: &mut Ports) -> Option<Converted> {
        let count = element.children.len();
        let in_order = |this: &mut Self, kind: &str, flags: &[&str]| {
            let goes_on = kind.ends_with("sequence");
            let flagged = |node: Node| flags.iter().fold(node, |node, flag| node.with(flag, true));
            Some(this.over(element, (goes_on, Some(goes_on)), |draft, children| flagged(draft.node(kind, children))))
        };
        let node = match id {
            "Sequence" | "AsyncSequence" => return in_order(self, "sequence", &[]),
            "SequenceStar" if !self.is_version_4 => {
                return in_order(self, "sequence", &["keep_progress", "restart_on_abort"]);
            }
            "SequenceStar" | "SequenceWithMemory" => return in_order(self, "sequence", &["keep_progress"]),
            "ReactiveSequence" => return in_order(self, "reactive_sequence", &[]),
            "Fallback" | "AsyncFallback" => return in_order(self, "selector", &[]),
            "ReactiveFallback" => return in_order(self, "reactive_selector", &[]),
            "IfThenElse" | "WhileDoElse" => {
                let children = self.children_that_run(&element.children);
                self.draft.node(if id == "IfThenElse" { "if_else" } else { "reactive_if_else" }, children)
            }
            "Parallel" => {
                let successes =
                    ["success_count", "success_threshold", "threshold"].iter().find_map(|port| ports.arg(port));
                let is_oldest = element.get("threshold").is_some();
                let failures = ["failure_count", "failure_threshold"].iter().find_map(|port| ports.arg(port));
                let (successes, failures) =
                    (share(successes, -1, count)?, share(failures, if is_oldest { -1 } else { 1 }, count)?);
                (successes > 0 && failures > 0).then_some(())?;
                let children = self.children_that_run(&element.children);
                self.draft
                    .node("parallel", children)
                    .with("successes", successes)
                    .with("failures", failures.min(count as i64))
            }
            "ParallelAll" => {
                let (limit, failed) = (share(ports.arg("max_failures"), 1, count)?, self.draft.private_key("failed"));
                let mut lanes = Vec::new();
                for child in nodes(self.children(element, true)) {
                    let tally = self.draft.set(&failed, &format!("{failed} + 1"));
                    lanes.push(self.draft.node("selector", [child, tally]));
                }
                let steps = [
                    self.draft.set(&failed, "0"),
                    self.draft.node("parallel", lanes),
                    self.draft.condition(&format!("{failed} < {limit}")),
                ];
                self.draft.node("sequence", steps)
            }
            _ if id.strip_prefix("Switch").is_some_and(|cases| cases == count.saturating_sub(1).to_string()) => {
                let Arg::Key(variable) = ports.arg("variable")? else { return None };
                let mut children = self.children_that_run(&element.children);
                for (number, child) in (1..count).zip(&mut children) {
                    let port = format!("case_{number}");
                    child.branch.insert(
                        "case".to_owned(),
                        Arg::Literal(as_script(&port, &ports.text(&port).unwrap_or_default()).into()),
                    );
                }
                self.draft.node("switch", children).with("value", script::key(&variable)).with("recheck", true)
            }
            _ => return None,
        };
        Some(Converted { node, skip: None })
    }
}
