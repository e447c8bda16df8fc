//! Loads a project from its files, or packs them as a bundle.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use regraft_formats::{FileKind, Role, SourceFile, Sources, Type};

use super::handlers::Handlers;
use super::{Context, Nodes, Runtime};
use crate::base::{Error, ErrorKind, Value};
use crate::bundle;
use crate::compile::{Project, resolve_type, signature_of};
use crate::program::{ANY_DECLARED, GameKind, GameTraits, Registered};
use crate::project::Versions;

impl<C: Context> Runtime<C> {
    /// Loads the project in `folder`. A tree with errors doesn't stop the others: see [`Self::problems`].
    ///
    /// # Errors
    /// If the folder can't be read.
    pub fn load(folder: impl AsRef<Path>, nodes: Nodes<C>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let unreadable = |error| Error::new(ErrorKind::Io, format!("can't read {}: {error}", folder.display()));
        Ok(Self::from_sources(Sources::read(folder).map_err(unreadable)?, nodes).prepared())
    }

    /// Loads a project from memory: each file's project-relative path, and its bytes.
    pub fn from_files(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>, nodes: Nodes<C>) -> Self {
        Self::from_sources(parse(files).collect(), nodes).prepared()
    }

    fn prepared(self) -> Self {
        self.library.prepare();
        self
    }

    /// Takes files that are parsed already. Unlike the other ways to load, it compiles each tree only when that is
    /// first needed, which suits a tool that runs one. [`Self::problems`] compiles them all.
    pub fn from_sources(sources: Sources, nodes: Nodes<C>) -> Self {
        let handlers = Handlers::new(&nodes.registered, nodes.handlers);
        let project = Project::for_game(sources, nodes.registered.into());
        let library = project.library.clone();
        Self { versions: Some(Versions::new(project)), ..Self::new(handlers, library) }
    }

    /// A fresh runtime that shares this one's compiled trees. `nodes` must be registered as this one's were.
    #[doc(hidden)]
    pub fn with_same_trees(&self, nodes: Nodes<C>) -> Self {
        let versions = self.versions.as_ref().map(|versions| Versions::new(versions.running.clone()));
        Self { versions, ..Self::new(Handlers::new(&nodes.registered, nodes.handlers), self.library.clone()) }
    }

    /// The files that agents run. A bundle has none.
    pub fn sources(&self) -> &Sources {
        static NONE: LazyLock<Sources> = LazyLock::new(Sources::default);
        self.versions.as_ref().map_or_else(|| &*NONE, |versions| versions.running.sources())
    }
}

/// `value` as a key of type `ty` would hold it in this project, if it fits.
#[doc(hidden)]
pub fn fit(value: &Value, ty: &Type, sources: &Sources) -> Option<Value> {
    resolve_type(ty, sources.project().unwrap_or(&Default::default())).ok()?.fit(value)
}

/// Checks a project, and makes it into a bundle for [`Runtime::from_bundle`]. The same files always give the same
/// bytes. The game's nodes are those that its `*.nodes.json` files declare.
///
/// # Errors
/// If a file other than a scenario has errors. See [`Error::problems`].
pub fn pack(sources: &Sources) -> Result<Vec<u8>, Error> {
    const ROLES: [Role; 6] =
        [Role::Action, Role::Condition, Role::Decorator, Role::Composite, Role::Service, Role::Function];
    let stand_ins = ROLES.map(|role| Registered::new(ANY_DECLARED, role, GameTraits::default()));
    let project = Project::for_game(sources.clone(), stand_ins.into());
    let mut errors = project.problems();
    errors.retain(|problem| problem.is_error() && FileKind::of(&problem.file) != Some(FileKind::Scenario));
    if !errors.is_empty() {
        return Err(Error::invalid("the project has errors".to_owned(), errors));
    }
    let declarations = sources.files().filter_map(|file| file.nodes()).flat_map(|doc| &doc.nodes);
    let declarations: Vec<_> = declarations.collect();
    let signature = |GameKind { name, role }: &GameKind| {
        let declared = declarations.iter().rfind(|(other, description)| *other == name && description.role == *role);
        declared.map(|(_, description)| signature_of(description))
    };
    let signatures: Vec<_> = project.library.layout.game_kinds.iter().filter_map(signature).collect();
    let old_names = project.old_tree_names().map(|(old, present)| (old.clone(), Arc::clone(present))).collect();
    Ok(bundle::write(&project.library, &signatures, &old_names))
}

pub(super) fn parse(
    files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>,
) -> impl Iterator<Item = SourceFile> {
    files.into_iter().map(|(path, bytes)| SourceFile::parse(path.as_ref(), bytes.as_ref()))
}
