//! A bundle's contents: first what all its trees share, and then each tree by itself.
//!
//! A tree is unpacked when it is first asked for, so a level pays only for those that it uses.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use regraft_terms::{Problem, tree_file};

use super::encoding::{Damage, Reader};
use super::fitting::Fitting;
use super::{envelope, records, verify};
use crate::base::Error;
use crate::bind::{Library, TreeSource};
use crate::program::{Interface, ProjectLayout, Registered, Signature, Tree};

/// The present name of a tree, for each that it has had.
type OldNames = BTreeMap<String, Arc<str>>;

struct BundledTrees {
    /// The trees, one after another.
    bytes: Box<[u8]>,
    trees: HashMap<Arc<str>, BundledTree>,
    old_names: OldNames,
    layout: Arc<ProjectLayout>,
    fitting: Fitting,
}

struct BundledTree {
    bytes: Range<usize>,
    /// The tree, or why this game can't run it.
    unpacked: OnceLock<Result<Arc<Tree>, Vec<Problem>>>,
}

/// The `library` has no errors, and there is a signature for each of its game kinds.
#[cfg(feature = "files")]
pub(crate) fn write(library: &Library, signatures: &[Signature], old_names: &OldNames) -> Vec<u8> {
    let mut trees = Vec::new();
    let mut lengths = Vec::new();
    for tree in library.names().filter_map(|name| library.tree(name)) {
        let bytes = records::write_tree(tree);
        lengths.push((tree.interface.name.clone(), bytes.len()));
        trees.extend(bytes);
    }
    let mut shared = super::encoding::Writer::default();
    shared.put(&library.layout);
    shared.put_all(signatures.iter());
    shared.put(old_names);
    shared.put(&lengths);
    envelope::wrap(&[shared.finish(), trees].concat())
}

/// Loads a bundle for a game that has `registered` these nodes.
pub(crate) fn open(bytes: &[u8], registered: &[Registered]) -> Result<Library, Error> {
    read(envelope::unwrap(bytes)?, registered).map_err(|Damage(cause)| envelope::damaged(cause))
}

fn read(contents: &[u8], registered: &[Registered]) -> Result<Library, Damage> {
    let mut input = Reader::new(contents);
    let layout: Arc<ProjectLayout> = input.get();
    let signatures: Vec<Signature> = input.get();
    let old_names = input.get();
    let lengths: Vec<(Arc<str>, usize)> = input.get();
    input.check()?;
    verify::project(&layout, &signatures)?;

    let mut end: usize = 0;
    let trees = lengths.iter().map(|(name, length)| {
        let start = end;
        end = end.saturating_add(*length);
        (name.clone(), BundledTree { bytes: start..end, unpacked: OnceLock::new() })
    });
    let trees: HashMap<_, _> = trees.collect();
    if end != input.rest().len() || trees.len() != lengths.len() {
        return Err(Damage("its list of trees is wrong"));
    }
    let fitting = Fitting::new(&layout.game_kinds, &signatures, registered);
    let source = BundledTrees { bytes: input.rest().into(), trees, old_names, layout: layout.clone(), fitting };
    Ok(Library::new(lengths.into_iter().map(|(name, _)| name), layout, Arc::new(source)))
}

impl BundledTrees {
    fn unpacked(&self, name: &str) -> Option<&Result<Arc<Tree>, Vec<Problem>>> {
        let (name, tree) = self.trees.get_key_value(name)?;
        Some(tree.unpacked.get_or_init(|| self.unpack(name, &self.bytes[tree.bytes.clone()])))
    }

    fn unpack(&self, name: &Arc<str>, bytes: &[u8]) -> Result<Arc<Tree>, Vec<Problem>> {
        let damaged = |Damage(cause)| vec![Problem::error(&tree_file(name), envelope::damaged(cause).message())];
        let mut input = Reader::new(bytes);
        let mut parts = records::read_tree(name, &mut input);
        input.check().map_err(damaged)?;
        let functions = verify::tree(&parts, &self.layout, bytes.len()).map_err(damaged)?;
        let errors = self.fitting.fit(&mut parts, &functions);
        if errors.is_empty() { Ok(Arc::new(parts.assemble())) } else { Err(errors) }
    }
}

impl TreeSource for BundledTrees {
    fn interface(&self, name: &str) -> Option<&Interface> {
        Some(&self.tree(name)?.interface)
    }

    fn is_sound(&self, name: &str) -> bool {
        self.tree(name).is_some()
    }

    fn tree(&self, name: &str) -> Option<&Arc<Tree>> {
        self.unpacked(name)?.as_ref().ok()
    }

    fn renamed_tree(&self, old_name: &str) -> Option<&Arc<str>> {
        Some(self.trees.get_key_value(self.old_names.get(old_name)?)?.0)
    }

    fn errors_of(&self, name: &str) -> Vec<Problem> {
        self.unpacked(name).and_then(|unpacked| unpacked.as_ref().err()).cloned().unwrap_or_default()
    }
}
