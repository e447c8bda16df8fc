//! Small branches of our nodes that stand for what other runtimes do in one.

use super::{Draft, script};
use crate::{Arg, Direction, Json, Node, Outcome};

/// What runs once a branch has finished, as scripts.
#[derive(Default)]
pub(super) struct Afterwards<'a> {
    pub success: &'a str,
    pub failure: &'a str,
    pub either: &'a str,
}

/// A fixed whole number, however it is spelt.
pub(super) fn whole(arg: &Arg) -> Option<i64> {
    number(arg).filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

pub(super) fn number(arg: &Arg) -> Option<f64> {
    match arg {
        Arg::Literal(Json::String(text)) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        Arg::Literal(json) => json.as_f64(),
        Arg::Key(_) => None,
    }
}

/// A literal number as one, and anything else as it is.
pub(super) fn numeric(arg: Arg) -> Arg {
    whole(&arg).map(Json::from).or(number(&arg).map(Json::from)).map_or(arg, Arg::Literal)
}

impl Draft {
    pub fn condition(&mut self, when: &str) -> Node {
        self.node("condition", []).with("when", when)
    }

    pub fn set(&mut self, key: &str, value: &str) -> Node {
        self.node("set", []).with("key", key).with("value", value)
    }

    /// One node that runs all of `steps`.
    pub fn in_turn(&mut self, steps: Vec<Node>) -> Node {
        match <[Node; 1]>::try_from(steps) {
            Ok([only]) => only,
            Err(steps) => self.node(if steps.is_empty() { "succeed" } else { "sequence" }, steps),
        }
    }

    /// A node for each statement of a script.
    pub fn statements(&mut self, code: &str) -> Vec<Node> {
        let node = |statement| match script::assignment(statement) {
            Some((key, value)) => self.set(key, &value),
            None => self.untranslated("Script", statement),
        };
        script::statements(code).into_iter().map(node).collect()
    }

    /// A game node of this `kind` that holds a script which we can't run.
    pub fn untranslated(&mut self, kind: &str, code: &str) -> Node {
        let warning = format!("the script `{code}` has no equivalent, so the game must run it");
        let node = self.custom(kind, []).with("code", code).warned(warning);
        self.kinds[kind].ports.entry("code".to_owned()).or_default().direction = Some(Direction::In);
        node
    }

    /// Gives `result` instead of starting `node` if `test` holds then.
    pub fn unless(&mut self, test: &str, result: bool, node: Node) -> Node {
        if result {
            let test = self.condition(test);
            return self.node("selector", [test, node]);
        }
        self.node("guard", [node]).with("when", script::not(test))
    }

    /// Runs `node` for as long as `test` holds, and otherwise gives `result`.
    pub fn only_while(&mut self, test: &str, result: bool, node: Node) -> Node {
        if result {
            let has_ended = self.condition(&script::not(test));
            return self.node("reactive_selector", [has_ended, node]);
        }
        self.node("guard", [node]).with("when", test).with("aborts", "self")
    }

    /// Runs `node`, then the scripts for its result, and gives that result.
    pub fn followed_by(&mut self, node: Node, scripts: &Afterwards) -> Node {
        let success = [self.statements(scripts.success), self.statements(scripts.either)].concat();
        let failure = [self.statements(scripts.failure), self.statements(scripts.either)].concat();
        if failure.is_empty() || (node.kind == "set" && scripts.failure.is_empty()) {
            return self.in_turn([vec![node], success].concat());
        }
        let failure = self.in_turn(failure);
        let failure = self.node("force_failure", [failure]);
        if success.is_empty() {
            return self.node("selector", [node, failure]);
        }
        let success = self.in_turn(success);
        self.node("if_else", [node, success, failure])
    }

    /// Goes round, within a tick, until the child gives `result`, and then gives that.
    fn repeat_until(&mut self, result: Outcome, children: Vec<Node>) -> Node {
        let succeeds = result == Outcome::Success;
        let kind = if succeeds { "repeat_until_success" } else { "repeat_until_failure" };
        let endless = self.node(kind, children).with("same_tick", true);
        if succeeds { endless } else { self.node("force_failure", [endless]) }
    }

    /// As [`Self::repeat_until`], for `rounds` at most. A negative number sets no limit.
    pub fn repeat_at_most(&mut self, result: Outcome, rounds: Arg, children: Vec<Node>) -> Node {
        if whole(&rounds).is_some_and(|rounds| rounds < 0) {
            return self.repeat_until(result, children);
        }
        let (kind, param) = if result == Outcome::Success { ("retry", "attempts") } else { ("repeat", "times") };
        let node = self.node(kind, children).with_arg(param, numeric(rounds.clone()));
        let Arg::Key(key) = rounds else { return node };
        node.warned(format!("`{key}` is read only at the start, and a negative count means 0 instead of no limit"))
    }

    /// A node whose `seconds` are given in milliseconds.
    pub fn timed(&mut self, kind: &str, milliseconds: Arg, children: Vec<Node>) -> Node {
        let node = self.node(kind, children);
        let Arg::Key(key) = &milliseconds else {
            let seconds = number(&milliseconds).map(|number| Arg::Literal((number / 1000.0).into()));
            return node.with_arg("seconds", seconds.map_or(milliseconds, numeric));
        };
        let seconds = self.private_key("seconds");
        let convert = self.set(&seconds, &format!("{} / 1000", script::key(key)));
        self.node("sequence", [convert, node.with_arg("seconds", Arg::Key(seconds))])
    }

    /// Puts each of `children` under a `force_success`.
    pub fn force_each_to_succeed(&mut self, children: Vec<Node>) -> Vec<Node> {
        children.into_iter().map(|child| self.node("force_success", [child])).collect()
    }
}
