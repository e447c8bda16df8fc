//! The Regraft project in a Godot project's folder, and `RegraftProject`, through which the editor plugin sees it.

use std::path::PathBuf;

use godot::classes::Engine;
use godot::prelude::*;
use regraft::{Runtime, Type, Value};
use regraft_formats::{
    Document, FileKind, NodeDescription, NodesDoc, PROJECT_FILE, ProjectDoc, SourceFile, Sources, old_names, to_text,
};

use crate::kinds::{self, Kind};
use crate::report;
use crate::values::to_variant;

/// Where the game's scripts are declared for Regraft's palette.
const NODES_FILE: &str = "godot.nodes.json";

fn project_settings(method: &str, arguments: &[Variant]) -> String {
    let settings = Engine::singleton().get_singleton("ProjectSettings");
    settings.map(|mut settings| settings.call(method, arguments).to_string()).unwrap_or_default()
}

pub fn setting(name: &str, default: &str) -> String {
    project_settings("get_setting", &[name.to_variant(), default.to_variant()])
}

pub struct Folder {
    /// Such as `res://ai`.
    pub in_godot: String,
    pub on_disk: PathBuf,
}

impl Folder {
    pub fn of_project() -> Self {
        let in_godot = setting("regraft/folder", "res://ai");
        let on_disk = project_settings("globalize_path", &[in_godot.to_variant()]).into();
        Self { in_godot: in_godot.strip_suffix('/').unwrap_or(&in_godot).to_owned(), on_disk }
    }

    /// Where an export has the trees.
    pub fn bundle(&self) -> String {
        format!("{}/project.regraft", self.in_godot)
    }

    fn read(&self) -> Result<Sources, String> {
        Sources::read(&self.on_disk).map_err(|error| format!("can't read {}: {error}", self.in_godot))
    }

    fn write(&self, path: &str, text: &str) -> Result<(), String> {
        regraft_formats::save(&self.on_disk.join(path), text)
            .map_err(|error| format!("can't write {}/{path}: {error}", self.in_godot))
    }

    /// Makes the project declare the game's scripts as they are, and starts the project if there is none. A kind that a
    /// designer has declared first is brought up to date where it stands.
    pub fn declare(&self, kinds: &[Kind]) -> Result<(), String> {
        if !self.on_disk.join(PROJECT_FILE).exists() {
            self.write(PROJECT_FILE, &to_text(&ProjectDoc::default()))?;
        }
        let sources = self.read()?;
        let mut undeclared = declarations(kinds).nodes().cloned().unwrap_or_default();
        let mut files = Vec::new();
        for file in sources.files().filter(|file| file.path() != NODES_FILE) {
            let Some(mut doc) = file.nodes().cloned() else { continue };
            for (name, declared) in &mut doc.nodes {
                if let Some(own) = undeclared.nodes.shift_remove(name) {
                    *declared = with_words_of(own, declared);
                }
            }
            files.push((file.path(), doc));
        }
        files.push((NODES_FILE, undeclared));
        let has_changed =
            |(path, doc): &&(&str, NodesDoc)| sources.get(path).and_then(|file| file.nodes()) != Some(doc);
        files.iter().filter(has_changed).try_for_each(|(path, doc)| self.write(path, &to_text(doc)))
    }
}

fn declarations(kinds: &[Kind]) -> SourceFile {
    SourceFile::parse(NODES_FILE, kinds::register(kinds).export().as_bytes())
}

/// `own`, with what a designer has written where the script says nothing.
fn with_words_of(mut own: NodeDescription, declared: &NodeDescription) -> NodeDescription {
    let fill = |text: &mut String, with: &String| {
        if text.is_empty() {
            text.clone_from(with);
        }
    };
    fill(&mut own.title, &declared.title);
    fill(&mut own.help, &declared.help);
    fill(&mut own.icon, &declared.icon);
    // A label names parameters.
    if declared.params.keys().all(|name| own.params.contains_key(name)) {
        fill(&mut own.label, &declared.label);
    }
    for (name, param) in &mut own.params {
        if let Some(old) = declared.params.get(name) {
            fill(&mut param.help, &old.help);
        }
    }
    own.category = declared.category;
    own.unknown.clone_from(&declared.unknown);
    own
}

fn names_array<'a>(names: impl Iterator<Item = &'a str>) -> Variant {
    names.map(|name| name.to_variant()).collect::<VarArray>().to_variant()
}

/// Each actor key that something which is spawned as `name` starts with.
fn starting_keys(sources: &Sources, name: &str) -> VarArray {
    let project = sources.project().cloned().unwrap_or_default();
    let archetype = project.archetypes.get(name);
    let Some(tree) = sources.tree(archetype.map_or(name, |archetype| &archetype.tree)) else { return VarArray::new() };
    let key_sets = tree.uses.iter().filter_map(|set| project.key_sets.get(set));
    let describe = |(name, key): (&String, &regraft_formats::KeyDecl)| {
        let default = archetype.and_then(|archetype| archetype.keys.get(name)).or(key.default.as_ref());
        let default = default.and_then(Value::from_json).and_then(|value| regraft::fit(&value, &key.ty, sources));
        let item = key.ty.item().unwrap_or(&key.ty);
        let choices =
            if let Type::Enum(name) = item { project.enums.get(name).map(|values| values.join(",")) } else { None };
        let fields = [
            ("name", name.to_variant()),
            ("type", if choices.is_some() { "string".to_variant() } else { item.to_string().to_variant() }),
            ("is_list", key.ty.item().is_some().to_variant()),
            (
                "old_names",
                names_array(old_names(&tree.renamed.keys, name).chain(old_names(&project.renamed.keys, name))),
            ),
            ("choices", choices.unwrap_or_default().to_variant()),
            ("default", default.as_ref().map(to_variant).unwrap_or_default()),
        ];
        fields.into_iter().map(|(field, value)| (field.to_variant(), value)).collect::<VarDictionary>().to_variant()
    };
    tree.actor.iter().chain(key_sets).flatten().map(describe).collect()
}

#[derive(GodotClass)]
#[class(base = Object, init)]
pub struct RegraftProject;

#[godot_api]
impl RegraftProject {
    #[func]
    fn folder() -> String {
        Folder::of_project().in_godot
    }

    #[func]
    fn bundle_path() -> String {
        Folder::of_project().bundle()
    }

    #[func]
    fn is_project_file(path: String) -> bool {
        path.strip_prefix(&format!("{}/", Self::folder())).is_some_and(|inside| FileKind::of(inside).is_some())
    }

    /// For each main tree and archetype, the path of its tree, its keys and its old names.
    #[func]
    fn spawnables() -> VarDictionary {
        let folder = Folder::of_project();
        let sources = folder.read().unwrap_or_default();
        let trees = sources.tree_names().filter(|name| sources.tree(name).is_some_and(|tree| tree.is_main()));
        let archetypes = sources.project().into_iter().flat_map(|project| &project.archetypes);
        let all = trees.map(|name| (name, name)).chain(archetypes.map(|(name, archetype)| (&**name, &*archetype.tree)));
        let describe = |(name, tree): (&str, &str)| {
            let path = format!("{}/{}", folder.in_godot, regraft_formats::tree_file(tree));
            let earlier = sources.tree(name).into_iter().flat_map(|tree| &tree.renamed.from).map(String::as_str);
            let keys = starting_keys(&sources, name).to_variant();
            let fields = [("path", path.to_variant()), ("keys", keys), ("old_names", names_array(earlier))];
            let fields: VarDictionary = fields.into_iter().map(|(field, value)| (field.to_variant(), value)).collect();
            (name.to_variant(), fields.to_variant())
        };
        all.map(describe).collect()
    }

    /// Declares the game's scripts, and gives what is wrong with the trees in this game. Each has whether it is an error.
    #[func]
    fn check() -> VarDictionary {
        let folder = Folder::of_project();
        let kinds = kinds::find_all(&folder.in_godot);
        let sources = report::checked(folder.declare(&kinds).and_then(|()| folder.read())).unwrap_or_default();
        let problems = Runtime::from_sources(sources, kinds::register(&kinds)).problems();
        let describe = |problem: &regraft::Problem| {
            (format!("Regraft: {}/{problem}", folder.in_godot).to_variant(), problem.is_error().to_variant())
        };
        problems.iter().map(describe).collect()
    }

    /// The bundle, or why there is none. It is packed for the scripts as they are, whatever is declared.
    #[func]
    fn pack() -> Variant {
        let folder = Folder::of_project();
        let kinds = kinds::find_all(&folder.in_godot);
        // A build server has no editor open to do this, and its `regraft check` needs it.
        report::checked(folder.declare(&kinds));
        let packed = folder.read().and_then(|all| {
            let is_declarations = |file: &SourceFile| matches!(file.document(), Ok(Document::Nodes(_)));
            let mut sources = Sources::default();
            for file in all.files().filter(|file| !is_declarations(file)) {
                sources.insert(file.clone());
            }
            sources.insert(declarations(&kinds));
            regraft::pack(&sources).map_err(|error| error.to_string())
        });
        packed.map_or_else(|cause| cause.to_variant(), |bundle| PackedByteArray::from(bundle).to_variant())
    }
}
