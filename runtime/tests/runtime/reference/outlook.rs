//! How far a branch could get if it started now, and each of its actions could succeed or fail.

use std::rc::Rc;

use regraft::Status::{self, Failure, Success};
use regraft::Value;

use super::composites::{candidates, chosen_case, position_for};
use super::gates::{is_gate, is_open};
use super::node::Node;
use super::npc::Npc;
use super::parallels::successes_needed;
use super::slots::start_call;
use super::tree::Tree;

#[derive(Clone, Default)]
pub struct Outlook {
    /// The ids of the nodes with side effects that it could come to, and an empty one if it could succeed.
    steps: Vec<String>,
    /// What is in each of its slots and calls.
    trees: Vec<Option<String>>,
    is_unlucky: bool,
    /// The ids of the calls that lead to where it is looking.
    place: String,
    /// What each key held before the branch would have set it.
    overwritten: Vec<(Rc<Tree>, String, Value)>,
}

/// The results that a node could give. Running for ever counts as a success.
type Results = Vec<Status>;

fn opposite(result: Status) -> Status {
    (result == Failure).into()
}

impl Outlook {
    pub fn of(branch: &Node, npc: &Npc) -> Self {
        Self::default().look_into(branch, npc)
    }

    /// As if every `chance` lost.
    pub fn without_luck(branch: &Node, npc: &Npc) -> Self {
        Self { is_unlucky: true, ..Self::default() }.look_into(branch, npc)
    }

    pub fn can_succeed(&self) -> bool {
        self.steps.contains(&String::new())
    }

    pub fn has_more_than(&self, earlier: &Self) -> bool {
        let has_new_step = self.steps != earlier.steps && self.steps.len() >= earlier.steps.len();
        has_new_step || (self.can_succeed() && !earlier.can_succeed()) || self.trees != earlier.trees
    }

    fn look_into(mut self, branch: &Node, npc: &Npc) -> Self {
        if self.results(branch, npc).contains(&Success) {
            self.steps.push(String::new());
        }
        for (tree, key, value) in self.overwritten.drain(..).rev() {
            tree.write(&key, value);
        }
        self.steps.sort();
        self.add_trees(branch);
        self
    }

    fn add_trees(&mut self, node: &Node) {
        if matches!(node.kind.name, "subtree" | "slot") {
            self.trees.push(node.children.first().map(|root| root.tree.name.clone()));
        }
        for child in &node.children {
            self.add_trees(child);
        }
    }

    fn result_on_entry(&self, node: &Node, npc: &Npc) -> Option<Status> {
        let is_empty = || node.tree.read_list(node.text("list")).is_empty();
        match node.kind.name {
            "condition" => Some(node.is_true("when").into()),
            "is_empty" => Some(is_empty().into()),
            "fact" => Some(npc.game.facts.contains(node.text("name")).into()),
            "succeed" => Some(Success),
            "state_machine" if node.children.iter().all(|child| child.kind.name == "transition") => Some(Success),
            "fail" => Some(Failure),
            _ if is_gate(node) && !is_open(node, npc) => Some(Failure),
            "cooldown" if npc.clock < node.memory() => Some(Failure),
            "use_limit" if node.memory() >= node.number("times") => Some(Failure),
            "chance" if self.is_unlucky => Some(Failure),
            "pop" | "try_each" if is_empty() => Some(Failure),
            "for_each" if is_empty() => Some(Success),
            "repeat" if node.number("times") <= 0.0 => Some(Success),
            "retry" if node.number("attempts") <= 0.0 => Some(Failure),
            "slot" if node.children.is_empty() => Some((node.text("when_empty") == "success").into()),
            _ => None,
        }
    }

    fn results(&mut self, node: &Node, npc: &Npc) -> Results {
        if let Some(result) = self.result_on_entry(node, npc) {
            return vec![result];
        }
        if node.kind.has_side_effects {
            self.steps.push(format!("{}/{}", self.place, node.id()));
        }
        match node.kind.name {
            "set" | "keep_set" => self.write(node, node.text("key"), node.value("value")),
            "pop" if let Some(key) = node.optional_text("item") => {
                self.write(node, key, node.tree.read_list(node.text("list")).pop().unwrap());
            }
            _ => {}
        }
        match node.kind.name {
            "state_machine" => vec![Success, Failure],
            "for_each" => self.over_items(node, npc, Success),
            "try_each" => self.over_items(node, npc, Failure),
            "subtree" | "slot" => self.inside(node, npc),
            "sequence" => self.in_order(&node.children[node.kept_position()..], npc, Success),
            "reactive_sequence" => self.in_order(&node.children, npc, Success),
            "selector" | "priority_list" | "reactive_selector" => self.in_order(&node.children, npc, Failure),
            "random_sequence" => self.in_any_order(node, npc, "weight", Success),
            "random_selector" | "weighted_selector" => self.in_any_order(node, npc, "weight", Failure),
            "utility_selector" => self.in_any_order(node, npc, "score", Failure),
            "switch" => chosen_case(node).map_or(vec![Failure], |case| self.results(&node.children[case], npc)),
            "if_else" | "reactive_if_else" => {
                let answers = self.results(&node.children[0], npc);
                let branches = [Success, Failure].into_iter().filter(|answer| answers.contains(answer));
                let branches = branches.map(|answer| node.children.get(position_for(answer)));
                branches.flat_map(|branch| branch.map_or(vec![Failure], |branch| self.results(branch, npc))).collect()
            }
            _ => self.with_all_children(node, npc),
        }
    }

    fn write(&mut self, node: &Node, key: &str, value: Value) {
        self.overwritten.push((node.tree.clone(), key.to_owned(), node.tree.read(key)));
        node.tree.write(key, value);
    }

    fn over_items(&mut self, node: &Node, npc: &Npc, goes_on: Status) -> Results {
        let mut results = Vec::new();
        for item in node.tree.read_list(node.text("list")) {
            self.write(node, node.text("item"), item);
            results.extend(self.results(&node.children[0], npc));
            if !results.contains(&goes_on) {
                return results;
            }
            results.retain(|&result| result != goes_on);
        }
        [results, vec![goes_on]].concat()
    }

    fn inside(&mut self, site: &Node, npc: &Npc) -> Results {
        if site.kind.name == "subtree" {
            start_call(site);
        }
        let outer_place = self.place.clone();
        let outer_writes = self.overwritten.len();
        self.place = format!("{outer_place}/{}", site.id());
        let results = self.results(&site.children[0], npc);
        self.place = outer_place;
        // The tree's own keys are put back as it is left.
        let inner_writes = self.overwritten.split_off(outer_writes);
        let (own, others): (Vec<_>, _) =
            inner_writes.into_iter().partition(|(tree, key, _)| site.children[0].tree.stores(tree, key));
        self.overwritten.extend(others);
        for (tree, key, value) in own.into_iter().rev() {
            tree.write(&key, value);
        }
        results
    }

    fn with_all_children(&mut self, node: &Node, npc: &Npc) -> Results {
        let all: Vec<_> = node.children.iter().map(|child| self.results(child, npc)).collect();
        let first = all.first().cloned().unwrap_or(vec![Success]);
        match node.kind.name {
            "act" | "decorate" | "choose" => vec![Success, Failure],
            "invert" => first.into_iter().map(opposite).collect(),
            "force_failure" => vec![Failure],
            "force_success" | "repeat_until_failure" | "repeat_until_success" | "repeat_forever" | "every" => {
                vec![Success]
            }
            "chance" | "timeout" => [first, vec![Failure]].concat(),
            "parallel" => {
                let successes = all.iter().filter(|results| results.contains(&Success)).count();
                vec![(successes >= successes_needed(node)).into(), Failure]
            }
            _ => first,
        }
    }

    fn in_order(&mut self, children: &[Node], npc: &Npc, goes_on: Status) -> Results {
        let Some((first, rest)) = children.split_first() else { return vec![goes_on] };
        let mut results = self.results(first, npc);
        if results.contains(&goes_on) {
            results.retain(|&result| result != goes_on);
            results.extend(self.in_order(rest, npc, goes_on));
        }
        results
    }

    fn in_any_order(&mut self, node: &Node, npc: &Npc, rated_by: &str, goes_on: Status) -> Results {
        let all: Vec<_> =
            candidates(node, rated_by).map(|(position, _)| self.results(&node.children[position], npc)).collect();
        let can_stop = all.iter().any(|results| results.contains(&opposite(goes_on)));
        let can_run_out = all.iter().all(|results| results.contains(&goes_on));
        can_stop.then_some(opposite(goes_on)).into_iter().chain(can_run_out.then_some(goes_on)).collect()
    }
}
