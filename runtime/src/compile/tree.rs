//! Checks one tree file, and compiles it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;

use regraft_formats::{self as formats, Preemption, Problem, TreeDoc, tree_file};

use super::Child;
use super::declarations::Declarations;
use super::fields::unknown_fields;
use super::identity::ambiguous_ids;
use super::keys::KeyTable;
use super::state_layout::LayoutDraft;
use crate::base::TextHash;
use crate::program::{Interface, Node, NodeIndex, Outcomes, ROOT, Site, SwapTarget, Top, Tree, TreeParts, Word};

const TREE_FIELDS: [&str; 11] =
    ["format", "help", "uses", "actor", "requires", "outputs", "returns", "locals", "renamed", "root", "editor"];

/// What one tree file comes to.
pub(super) struct CompiledTree {
    pub interface: Interface,
    /// None if the file has errors, or was only checked.
    pub tree: Option<Arc<Tree>>,
    pub problems: Vec<Problem>,
}

/// All that is gathered while one file is compiled. A kind's own code sees it through a [`Builder`](super::Builder).
pub(super) struct Compiler<'a> {
    pub file: &'a str,
    pub doc: &'a TreeDoc,
    pub made_up_ids: &'a BTreeSet<String>,
    pub declarations: &'a Declarations,
    pub keys: KeyTable<'a>,
    pub problems: Vec<Problem>,
    pub output: Output,
    /// The nodes being compiled, outermost first.
    pub path: Vec<&'a formats::Node>,
    /// The file's nodes by id. It is filled when it is first needed.
    pub nodes_by_id: HashMap<&'a str, &'a formats::Node>,
    /// The id of the node that has each slot name.
    pub slot_owners: HashMap<&'a str, &'a str>,
    /// State that outlasts a node's runs, by the node's id, so that an impulse's copy of the node shares it.
    pub shared_words: HashMap<&'a str, Word>,
}

/// The tree, as far as it has been compiled.
#[derive(Default)]
pub(super) struct Output {
    pub nodes: Vec<Node>,
    pub layout: LayoutDraft,
    pub sites: Vec<Site>,
    pub swaps: Vec<SwapTarget>,
    /// The nodes that look at their branches again when keys change.
    pub watchers: foldhash::HashSet<NodeIndex>,
    /// Unlike `nodes.len()`, this counts the branches that a checker skips.
    pub node_count: usize,
    /// How many nodes name another anywhere in the file.
    pub reference_count: usize,
    pub word_count: u32,
    pub words_not_in_format_1: Vec<Word>,
    pub top: Top,
    pub depth: u32,
    pub shape: TextHash,
    pub tuning: TextHash,
}

pub(super) fn compile(
    name: &Arc<str>,
    doc: &TreeDoc,
    made_up_ids: &BTreeSet<String>,
    declarations: &Declarations,
) -> CompiledTree {
    let file = tree_file(name);
    let mut problems: Vec<_> = doc.conflicts.iter().map(|conflict| conflict.problem(&file)).collect();
    problems.extend(unknown_fields(&file, &doc.unknown, &TREE_FIELDS, &[]));
    let keys = KeyTable::new(&file, name, doc, declarations, &mut problems);
    let output = Output { word_count: keys.word_count, shape: keys.shape, tuning: keys.tuning, ..Output::default() };
    let mut compiler = Compiler {
        file: &file,
        doc,
        made_up_ids,
        declarations,
        keys,
        problems,
        output,
        path: Vec::new(),
        nodes_by_id: HashMap::new(),
        slot_owners: HashMap::new(),
        shared_words: HashMap::new(),
    };
    let outcomes = compiler.root();
    compiler.finish(name, outcomes)
}

impl Compiler<'_> {
    /// Records something that is logic: if it changes, the tree has another shape.
    pub fn add_to_shape(&mut self, fact: impl Display) {
        self.output.shape.feed(format_args!("{fact}\0"));
    }

    /// Records a literal, which can change while the shape stays.
    pub fn add_to_tuning(&mut self, fact: impl Display) {
        self.output.tuning.feed(format_args!("{fact}\0"));
    }

    fn root(&mut self) -> Outcomes {
        let Some(root) = &self.doc.root else {
            let problem = Problem::error(self.file, "the tree has no root");
            self.problems.push(problem.with_fix("add a node, or wire an unconnected one to the top"));
            return Outcomes::ANY;
        };
        let Child { outcomes, top, .. } = self.branch(root, ROOT, Preemption::PassesThrough);
        self.output.top = top;
        if let Some(returns) = &self.doc.returns {
            let promised = returns.iter().fold(Outcomes::NEVER, |promised, &outcome| promised.or(outcome));
            if let Some(verb) = outcomes.beyond(promised) {
                let problem = Problem::error(self.file, format!("the tree can {verb}, which its `returns` rules out"));
                let fix = "allow that result, or put Force success, Force failure or Repeat forever at the top";
                self.problems.push(problem.in_field(&["returns"]).with_fix(fix));
            }
        }
        outcomes
    }

    fn finish(self, name: &Arc<str>, outcomes: Outcomes) -> CompiledTree {
        let Self { file, doc, made_up_ids, declarations, keys, mut problems, output, shared_words, .. } = self;
        problems.extend(ambiguous_ids(file, doc, made_up_ids, |id| shared_words.contains_key(id)));
        // An impulse compiles its target again, and so finds its problems again.
        let mut seen = HashSet::new();
        problems.retain(|problem| seen.insert((problem.node.clone(), problem.field.clone(), problem.message.clone())));

        let interface = Interface {
            name: name.clone(),
            is_main: doc.is_main(),
            keys: keys.keys.into(),
            slot_names: Arc::new(output.sites.iter().filter_map(|site| site.slot.clone()).collect()),
            sites: output.sites.into(),
            swaps: output.swaps.into(),
            outcomes,
            content: output.shape.with_number(output.tuning.0).0,
            node_count: output.node_count,
            depth: output.depth,
        };
        if declarations.only_checks() || problems.iter().any(Problem::is_error) {
            return CompiledTree { interface, tree: None, problems };
        }
        debug_assert_eq!(output.nodes.len(), output.node_count, "a tree that runs has no branch left out");
        let parts = TreeParts {
            layout: output.layout.finish(&interface, |id| made_up_ids.contains(id)),
            interface: interface.clone(),
            nodes: output.nodes,
            top: output.top,
            watchers: output.watchers,
            words_not_in_format_1: output.words_not_in_format_1.into(),
            chosen_tags: keys.chosen_tags,
            key_words: keys.word_count,
            word_count: output.word_count,
            object_count: keys.object_count,
            shape: output.shape.0,
        };
        CompiledTree { interface, tree: Some(Arc::new(parts.assemble())), problems }
    }
}
