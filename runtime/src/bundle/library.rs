//! A bundle's contents: the project's layout, the game's nodes as it declares them, old names, and then the trees.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use regraft_terms::Problem;

use super::encoding::{Damage, Reader};
use super::fitting::Fitting;
use super::{envelope, records, verify};
use crate::base::Error;
use crate::bind::{Library, TreeSource};
use crate::program::{Interface, ProjectLayout, Registered, Signature, Tree};

/// The present name of a tree, for each that it has had.
type OldNames = BTreeMap<String, Arc<str>>;

struct BundledTrees {
    trees: HashMap<Arc<str>, BundledTree>,
    old_names: OldNames,
}

struct BundledTree {
    tree: Arc<Tree>,
    /// Why this game can't run it.
    errors: Vec<Problem>,
}

/// The `library` has no errors, and there is a signature for each of its game kinds.
#[cfg(feature = "files")]
pub(crate) fn write(library: &Library, signatures: &[Signature], old_names: &OldNames) -> Vec<u8> {
    let mut out = super::encoding::Writer::default();
    out.put(&library.layout);
    out.put_all(signatures.iter());
    out.put(old_names);
    let trees: Vec<_> = library.names().filter_map(|name| library.tree(name)).collect();
    out.put(&trees.len());
    for tree in trees {
        records::write_tree(tree, &mut out);
    }
    envelope::wrap(&out.finish())
}

/// Loads a bundle for a game that has `registered` these nodes.
pub(crate) fn open(bytes: &[u8], registered: &[Registered]) -> Result<Library, Error> {
    read(envelope::unwrap(bytes)?, registered).map_err(|Damage(cause)| envelope::damaged(cause))
}

fn read(contents: &[u8], registered: &[Registered]) -> Result<Library, Damage> {
    let mut input = Reader::new(contents)?;
    let layout: Arc<ProjectLayout> = input.get()?;
    let signatures: Vec<Signature> = input.get()?;
    verify::project(&layout, &signatures)?;
    let fitting = Fitting::new(&layout.game_kinds, &signatures, registered);
    let mut source = BundledTrees { trees: HashMap::default(), old_names: input.get()? };
    let names = input.list(|input| {
        let bytes_before = input.bytes_left();
        let mut parts = records::read_tree(input)?;
        let functions = verify::tree(&parts, &layout, bytes_before - input.bytes_left())?;
        let errors = fitting.fit(&mut parts, &functions);
        let name = parts.interface.name.clone();
        match source.trees.insert(name.clone(), BundledTree { tree: Arc::new(parts.assemble()), errors }) {
            Some(_) => Err(Damage("it has two trees of one name")),
            None => Ok(name),
        }
    })?;
    Ok(Library::new(names.into_iter(), layout, Arc::new(source)))
}

impl TreeSource for BundledTrees {
    fn interface(&self, name: &str) -> Option<&Interface> {
        Some(&self.trees.get(name)?.tree.interface)
    }

    fn is_sound(&self, name: &str) -> bool {
        self.tree(name).is_some()
    }

    fn tree(&self, name: &str) -> Option<&Arc<Tree>> {
        self.trees.get(name).filter(|bundled| bundled.errors.is_empty()).map(|bundled| &bundled.tree)
    }

    fn renamed_tree(&self, old_name: &str) -> Option<&Arc<str>> {
        Some(self.trees.get_key_value(self.old_names.get(old_name)?)?.0)
    }

    fn errors_of(&self, name: &str) -> Vec<Problem> {
        self.trees.get(name).map(|bundled| bundled.errors.clone()).unwrap_or_default()
    }
}
