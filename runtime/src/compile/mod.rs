//! Checks one tree file and compiles it, in one pass that reports every problem it can.

mod args;
mod builder;
mod digest;
mod keys;

use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::sync::Arc;

pub(crate) use args::Condition;
pub(crate) use builder::{Builder, Child, Rank};
pub(crate) use digest::Digests;
use keys::KeyTable;
pub(crate) use keys::check_key;
use regraft_formats::{self as formats, Outcome, Problem, TreeDoc, UnknownFields, closest, tree_file};

use crate::key::Hashing;
use crate::library::Declarations;
use crate::nodes::After;
use crate::tree::{KeySource, Node, NodeIndex, Outcomes, SEEN_ABOVE, Site, SwapTarget, Tree, Word, first_step};

/// How many nodes one tree may have, counting the branches that its impulses jump to.
pub(crate) const MAX_NODES: usize = 1_000_000;

/// The compiled tree, and all its problems. If one is an error, the tree has placeholders and must not run.
pub(crate) fn compile(name: &Arc<str>, doc: &TreeDoc, declarations: &Declarations) -> (Tree, Vec<Problem>) {
    let file = tree_file(name);
    let mut problems: Vec<_> = doc.conflicts.iter().map(|conflict| conflict.problem(&file)).collect();
    let fields = ["format", "help", "uses", "actor", "requires", "outputs", "returns", "locals", "root", "editor"];
    problems.extend(unknown_fields(&file, &doc.unknown, &fields, &[]));
    let keys = KeyTable::new(&file, doc, declarations, &mut problems);
    let mut compiler = Compiler {
        file: &file,
        doc,
        declarations,
        digests: declarations.digests.as_deref(),
        by_id: HashMap::new(),
        jumps: 0,
        size: 0,
        problems,
        nodes: Vec::new(),
        observers: foldhash::HashSet::default(),
        ids: Vec::new(),
        sites: Vec::new(),
        slots: HashMap::new(),
        swaps: Vec::new(),
        lasting: HashMap::new(),
        path: Vec::new(),
        words: keys.words,
        next_state: 0,
        depth: 0,
        shape: keys.shape,
        tuning: keys.tuning,
        keys,
    };
    let outcomes = compiler.root();
    compiler.finish(name, outcomes)
}

/// A field that is nearly a known one is a slip that would change the meaning. Any other is someone's own.
pub(crate) fn unknown_fields(file: &str, unknown: &UnknownFields, known: &[&str], at: &[&str]) -> Vec<Problem> {
    let describe = |name: &String| {
        let problem = match closest(name, known.iter().copied()) {
            Some(meant) => {
                Problem::error(file, format!("there is no field `{name}`")).with_fix(format!("did you mean `{meant}`?"))
            }
            None => Problem::warning(file, format!("the field `{name}` has no effect"))
                .with_fix("remove it, or start its name with `x-` to keep it as your own"),
        };
        problem.in_field(&[at, &[name.as_str()]].concat())
    };
    unknown.keys().filter(|name| !name.starts_with("x-") && !name.starts_with('$')).map(describe).collect()
}

fn with_fact(hash: u64, fact: impl Display) -> u64 {
    let mut hashing = Hashing(hash);
    write!(hashing, "{fact}\0").ok();
    hashing.0
}

pub(crate) struct Compiler<'a> {
    file: &'a str,
    doc: &'a TreeDoc,
    declarations: &'a Declarations,
    digests: Option<&'a Digests>,
    /// How many nodes the tree has so far, with those that digests stand for.
    size: usize,
    /// How many impulses it has so far.
    jumps: usize,
    /// The file's nodes, indexed when the first impulse needs one.
    by_id: HashMap<&'a str, &'a formats::Node>,
    problems: Vec<Problem>,
    keys: KeyTable<'a>,
    nodes: Vec<Node>,
    /// The nodes that review their branches when keys change.
    observers: foldhash::HashSet<NodeIndex>,
    ids: Vec<Arc<str>>,
    sites: Vec<Site>,
    /// The id of the node that has each slot name.
    slots: HashMap<&'a str, &'a str>,
    swaps: Vec<SwapTarget>,
    /// State that outlasts a node's runs, by id, so that an impulse's copy of the node shares it.
    lasting: HashMap<&'a str, Word>,
    /// The nodes being compiled, outermost first.
    path: Vec<&'a formats::Node>,
    words: u32,
    /// The first state cell that no node running at the same time has.
    next_state: u32,
    depth: u32,
    shape: u64,
    tuning: u64,
}

impl Compiler<'_> {
    fn root(&mut self) -> Outcomes {
        let Some(root) = &self.doc.root else {
            let problem = Problem::error(self.file, "the tree has no root");
            self.problems.push(problem.with_fix("add a node, or wire an unconnected one to the top"));
            return Outcomes::ANY;
        };
        let outcomes = self.branch(root, 0, Rank::None).outcomes;
        if let Some(returns) = &self.doc.returns {
            let promised =
                Outcomes { success: returns.contains(&Outcome::Success), failure: returns.contains(&Outcome::Failure) };
            if let Some(verb) = outcomes.beyond(promised) {
                let problem = Problem::error(self.file, format!("the tree can {verb}, which its `returns` rules out"));
                let fix = "allow that result, or put Force success, Force failure or Repeat forever at the top";
                self.problems.push(problem.in_field(&["returns"]).with_fix(fix));
            }
        }
        outcomes
    }

    fn shape(&mut self, fact: impl Display) {
        self.shape = with_fact(self.shape, fact);
    }

    fn tune(&mut self, fact: impl Display) {
        self.tuning = with_fact(self.tuning, fact);
    }

    fn finish(mut self, name: &Arc<str>, outcomes: Outcomes) -> (Tree, Vec<Problem>) {
        // An impulse compiles its target again, and so finds its problems again.
        let mut seen = std::collections::HashSet::new();
        self.problems
            .retain(|problem| seen.insert((problem.node.clone(), problem.field.clone(), problem.message.clone())));

        for index in 1..self.nodes.len() {
            let (parent, sibling) = (&self.nodes[self.nodes[index].parent as usize], self.nodes[index].end);
            let then = [false, true].map(|success| match parent.op.after_child(success) {
                After::NextChild if sibling < parent.end => first_step(&self.nodes, sibling),
                After::NextChild | After::SameResult => parent.then[usize::from(success)],
                After::Tick => SEEN_ABOVE,
            });
            let observer = self.observers.get(&self.nodes[index].parent).copied().unwrap_or(parent.observer);
            let ancestors_pass_on = parent.passes_on && parent.ancestors_pass_on;
            let node = &mut self.nodes[index];
            (node.observer, node.then, node.ancestors_pass_on) = (observer, then, ancestors_pass_on);
        }
        let tree = Tree {
            name: name.clone(),
            nodes: self.nodes.into(),
            size: self.size,
            ids: self.ids.into(),
            sites: self.sites.into(),
            swaps: self.swaps.into(),
            key_shape: self.keys.shape,
            key_words: self.keys.words,
            words: self.words,
            objects: self.keys.objects,
            locals: (0..)
                .zip(&self.keys.keys)
                .filter(|(_, key)| key.source == KeySource::Local)
                .map(|it| it.0)
                .collect(),
            keys: self.keys.keys.into(),
            states: self.next_state,
            depth: self.depth,
            outcomes,
            is_main: self.doc.is_main(),
            shape: self.shape,
            tuning: self.tuning,
        };
        (tree, self.problems)
    }
}
