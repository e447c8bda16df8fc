//! BehaviorTree.CPP's own leaves and composites, as our nodes.

use super::Element;
use super::abilities::WAKERS;
use super::convert::{Converter, Ports, argument, key_argument};
use super::skip::OnSkip;
use super::version::Version;
use crate::import::script;
use crate::{Arg, Node};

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

pub(super) fn as_script(port: &str, text: &str) -> String {
    if let Arg::Key(key) = argument(port, text) { script::key(&key) } else { script::literal(text) }
}

/// A sequence or a selector.
struct InOrder<'a> {
    kind: &'a str,
    /// Its parameters that are switched on.
    flags: &'a [&'a str],
    /// Whether it is one of the [`WAKERS`].
    wakes: bool,
}

impl Converter<'_> {
    /// None if `id` is no built-in that we can translate. Then `ports` are left as they were.
    pub fn built_in(&mut self, id: &str, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let is_leaf =
            matches!(id, "AlwaysSuccess" | "AlwaysFailure" | "SetBlackboard" | "Script" | "ScriptCondition" | "Sleep");
        if !is_built_in(id, self.version == Version::Four) || (is_leaf && !element.children.is_empty()) {
            return None;
        }
        let was_retested = self.above.is_retested;
        let mut unused = Ports(ports.0.clone());
        self.above.is_retested |= self.retests(id, element);
        let node = if is_leaf {
            self.leaf(id, &mut unused)
        } else if element.children.len() == 1
            && let Some(decorator) = self.decorator(id, element, &mut unused, on_skip)
        {
            Some(decorator)
        } else {
            self.composite(id, element, &mut unused, on_skip)
        };
        self.above.is_retested = was_retested;
        let node = node?;
        *ports = unused;
        let wakes = WAKERS.contains(&id) && self.version != Version::Three;
        Some(if wakes { self.mark_lost_wake_ups(node, false) } else { node })
    }

    /// Whether another tick would make this node do more than to pass it down to its running child.
    fn retests(&self, id: &str, element: &Element) -> bool {
        if id.starts_with("Switch") {
            let mut keys = element.attributes.iter().map(|(port, text)| argument(port, text));
            return keys.any(|arg| matches!(arg, Arg::Key(key) if self.models.may_change(element, &script::key(&key))));
        }
        id.starts_with("Reactive") || id.starts_with("Parallel") || id == "WhileDoElse"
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

    fn composite(&mut self, id: &str, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let (kind, flags): (_, &[_]) = match id {
            "Sequence" | "AsyncSequence" => ("sequence", &[]),
            "SequenceStar" if self.version != Version::Four => ("sequence", &["keep_progress", "restart_on_abort"]),
            "SequenceStar" | "SequenceWithMemory" => ("sequence", &["keep_progress"]),
            "ReactiveSequence" => ("reactive_sequence", &[]),
            "Fallback" | "AsyncFallback" => ("selector", &[]),
            "ReactiveFallback" => ("reactive_selector", &[]),
            "IfThenElse" | "WhileDoElse" => return self.if_else(element, id == "WhileDoElse", on_skip),
            "Parallel" => return self.parallel(element, ports, on_skip),
            "ParallelAll" => return self.parallel_all(element, ports, on_skip),
            "TryCatch" => return self.try_catch(element, ports, on_skip),
            // `Switch3` has three cases and a default.
            _ if id == format!("Switch{}", element.children.len().saturating_sub(1)) => {
                return self.switch(element, ports, on_skip);
            }
            _ => return None,
        };
        Some(self.in_order(&element.children, &InOrder { kind, flags, wakes: WAKERS.contains(&id) }, on_skip))
    }

    /// It goes on past a skipped child, and is skipped when they all are.
    fn in_order(&mut self, children: &[Element], order: &InOrder, on_skip: &OnSkip) -> Node {
        let goes_on_after = order.kind.ends_with("sequence");
        let can_be_skipped = || children.iter().all(|child| self.models.abilities_of(child).can_be_skipped);
        if on_skip.only_gives(goes_on_after) || children.is_empty() || !can_be_skipped() {
            return self.composite_of(children, order, &OnSkip::gives(goes_on_after));
        }
        let count = self.draft.private_key("skipped");
        let counts_itself = OnSkip { note: format!("{count} += 1"), result: goes_on_after };
        let node = self.composite_of(children, order, &counts_itself);
        let node = self.skipped_after(node, goes_on_after, &format!("{count} == {}", children.len()), on_skip);
        if order.kind.starts_with("reactive") {
            self.draft.setting_each_tick(&count, "0", node)
        } else {
            self.draft.after_setting(&count, "0", node)
        }
    }

    /// `on_skip` is for the children.
    fn composite_of(&mut self, children: &[Element], order: &InOrder, on_skip: &OnSkip) -> Node {
        let mut build = |this: &mut Self, children| {
            order.flags.iter().fold(this.draft.node(order.kind, children), |node, flag| node.with(flag, true))
        };
        if order.wakes {
            return self.waking(children, on_skip, &mut build);
        }
        let children = self.convert_all(children, on_skip);
        build(self, children)
    }

    /// A sequence whose last child runs only after a failure, which it can't undo.
    fn try_catch(&mut self, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let (catch, tried) = element.children.split_last().filter(|(_, tried)| !tried.is_empty())?;
        if ports.text("catch_on_halt").is_some_and(|text| !matches!(text.to_lowercase().as_str(), "false" | "0")) {
            return None;
        }
        Some(self.passing_skip_on(element, true, on_skip, &mut |this, on_skip| {
            let tried = this.in_order(tried, &InOrder { kind: "sequence", flags: &[], wakes: false }, on_skip);
            let catch = this.convert(catch, &OnSkip::gives(false));
            let catch = this.draft.node("force_failure", [catch]);
            this.draft.node("selector", [tried, catch])
        }))
    }

    fn switch(&mut self, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Option<Node> {
        let Arg::Key(variable) = ports.arg("variable")? else { return None };
        let mut children = self.convert_all(&element.children, on_skip);
        for (number, child) in (1..element.children.len()).zip(&mut children) {
            let port = format!("case_{number}");
            let text = ports.text(&port).unwrap_or_default();
            // Cases are compared as numbers where they are numbers, and else letter by letter.
            let is_word = text.parse::<f64>().is_err() && matches!(argument(&port, &text), Arg::Literal(_));
            let case = if is_word { script::quoted(&text) } else { as_script(&port, &text) };
            child.branch.insert("case".to_owned(), Arg::Literal(case.into()));
        }
        Some(self.draft.node("switch", children).with("value", script::key(&variable)).with("recheck", true))
    }
}
