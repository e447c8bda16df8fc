//! The keys that one file can name, and where each is stored.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use indexmap::IndexMap;
use regraft_formats::expression::is_name;
use regraft_formats::{
    KeyDecl, Keys, PROJECT_FILE, Problem, ProjectDoc, TreeDoc, Type, composed, did_you_mean, old_names,
};

use super::declarations::Declarations;
use super::fields::unknown_fields;
use super::shape;
use crate::base::{Complaint, TextHash, Value, ValueType, hash};
use crate::program::{Encoding, KeyIndex, KeyInfo, KeySource, Word, functions};

/// Each suggestion compares a name with every key's, so a file gets only so many.
const MAX_SUGGESTIONS: usize = 100;

pub(super) type TypedKey = (KeyIndex, ValueType);

pub(super) struct KeyTable<'a> {
    pub keys: Vec<KeyInfo>,
    pub word_count: u32,
    pub object_count: u32,
    /// See [`Tree::chosen_tags`](crate::program::Tree::chosen_tags).
    pub chosen_tags: Option<Word>,
    pub shape: TextHash,
    pub tuning: TextHash,
    by_name: HashMap<String, KeyIndex>,
    pub declarations: &'a Declarations,
    is_main: bool,
    /// How often a name has been no key's.
    slip_count: usize,
}

/// Looks up the enum in `ty`, if it has one.
pub(crate) fn resolve_type(ty: &Type, project: &ProjectDoc) -> Result<ValueType, Complaint> {
    let Type::Enum(name) = ty.item().unwrap_or(ty) else { return Ok(ValueType::plain(ty.clone())) };
    let Some(values) = project.enums.get(name) else {
        let built_in = Type::BUILT_IN.map(|ty| ty.to_string());
        let known = built_in.iter().chain(project.enums.keys()).map(String::as_str);
        let otherwise = format!("use {}, list<…> of one, or an enum from regraft.json", built_in.join(", "));
        return Err(Complaint::new(format!("there is no type `{name}`"), did_you_mean(name, known, &otherwise)));
    };
    Ok(ValueType { ty: ty.clone(), variants: values.iter().map(|value| value.as_str().into()).collect() })
}

/// Checks one key's declaration, found at `field` of `file`, and gives its type and default.
pub(super) fn check_key(
    file: &str,
    field: &[&str],
    key: &KeyDecl,
    project: &ProjectDoc,
    problems: &mut Vec<Problem>,
) -> (ValueType, Value) {
    problems.extend(unknown_fields(file, &key.unknown, &["type", "default", "range", "help"], field));
    let name = field.last().copied().unwrap_or_default();
    let mut complain = |part: &str, complaint: Complaint| {
        let problem = complaint.about(format_args!("key `{name}`")).into_error(file);
        problems.push(problem.in_field(&[field, &[part]].concat()));
    };
    if !is_name(name) {
        let fix = "use letters, digits and `_`, starting with a letter";
        complain("", Complaint::new("expressions couldn't use this name", fix));
    }
    let ty = match resolve_type(&key.ty, project) {
        Ok(ty) => ty,
        Err(complaint) => {
            complain("type", complaint);
            return (ValueType::plain(key.ty.clone()), Value::default());
        }
    };
    match key.range {
        Some(_) if !matches!(key.ty, Type::Int | Type::Float) => {
            complain("range", Complaint::new("only an int or a float can have a range", "remove the range"));
        }
        Some([low, high]) if low > high => {
            complain("range", Complaint::new("its range ends before it starts", "write the lower number first"));
        }
        _ => {}
    }
    let default = match key.default.as_ref().map(|json| ty.fit_json(json)) {
        Some(Ok(default)) => default,
        Some(Err(complaint)) => {
            complain("default", complaint);
            ty.empty_value()
        }
        None => ty.empty_value(),
    };
    (ty, default)
}

impl<'a> KeyTable<'a> {
    pub fn new(
        file: &str,
        tree: &str,
        doc: &TreeDoc,
        declarations: &'a Declarations,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let project = &declarations.project;
        let declared = declared_keys(file, doc, project, problems);
        let written_words = declared.len().div_ceil(64) as Word;
        let has_archetype = project.archetypes.values().any(|archetype| archetype.tree == tree);
        let mut table = Self {
            keys: Vec::new(),
            word_count: written_words + Word::from(has_archetype),
            chosen_tags: has_archetype.then_some(written_words),
            object_count: 0,
            shape: TextHash::default(),
            tuning: TextHash::default(),
            by_name: HashMap::new(),
            declarations,
            is_main: doc.is_main(),
            slip_count: 0,
        };
        // In order of name, so that reordering a file's keys changes no layout.
        for (name, DeclaredKey { source, ty, default }) in declared {
            let encoding = Encoding::of(&ty.ty);
            let offset = table.reserve(encoding);
            let variants = shape::variants(&ty.variants);
            table.shape.feed(format_args!("{} {name} {} {variants};", shape::key_source(source), ty.ty));
            drop(variants);
            table.tuning.feed(default.to_json());
            let old_names = old_key_names(&name, doc, project);
            table.add(KeyInfo {
                hash: hash(&name),
                name: name.into(),
                old_names,
                ty,
                source,
                default,
                encoding,
                offset,
            });
        }
        table
    }

    /// Makes room for one key, and gives its offset.
    fn reserve(&mut self, encoding: Encoding) -> u32 {
        let count = if encoding == Encoding::Object { &mut self.object_count } else { &mut self.word_count };
        let offset = *count;
        *count += encoding.words().max(1);
        offset
    }

    fn add(&mut self, key: KeyInfo) -> KeyIndex {
        let index = self.keys.len() as KeyIndex;
        self.by_name.insert(composed(&key.name).into_owned(), index);
        self.keys.push(key);
        index
    }

    /// The key called `name`. A main tree's list gains each world key when that is first named.
    pub fn find(&mut self, name: &str) -> Result<TypedKey, Complaint> {
        if let Some(&index) = self.by_name.get(&*composed(name)) {
            return Ok((index, self.keys[index as usize].ty.clone()));
        }
        let Some((offset, world_key)) = self.declarations.layout.world_key(name) else {
            return Err(self.no_such_key(name));
        };
        let ty = &world_key.ty;
        if !self.is_main {
            let message = format!("the world key `{name}` isn't in this subtree's contract");
            return Err(Complaint::new(message, format!("add \"{name}\": \"{}\" to `requires`", ty.ty)));
        }
        let index = self.add(KeyInfo {
            name: name.into(),
            hash: hash(name),
            old_names: world_key.old_names.clone(),
            ty: ty.clone(),
            source: KeySource::World,
            default: world_key.default.clone(),
            encoding: Encoding::of(&ty.ty),
            offset,
        });
        Ok((index, ty.clone()))
    }

    /// The type of the key called `name`, without a complaint if there is none.
    pub fn type_of(&self, name: &str) -> Option<&Type> {
        let own = self.by_name.get(&*composed(name)).map(|&index| &self.keys[index as usize].ty.ty);
        own.or_else(|| Some(&self.declarations.layout.world_key(name).filter(|_| self.is_main)?.1.ty.ty))
    }

    pub fn find_writable(&mut self, name: &str) -> Result<TypedKey, Complaint> {
        let is_world = self.declarations.project.world.contains_key(name);
        let source = self.by_name.get(&*composed(name)).map(|&index| self.keys[index as usize].source);
        match source {
            None | Some(KeySource::World | KeySource::Required) if is_world => Err(Complaint::new(
                format!("`{name}` is a world key, which trees can only read"),
                "write an actor key, or let a game action change the world",
            )),
            Some(KeySource::Required) => Err(Complaint::new(
                format!("this subtree only requires `{name}`, so it can't write it"),
                format!("move `{name}` from `requires` to `outputs`"),
            )),
            _ => self.find(name),
        }
    }

    fn no_such_key(&mut self, name: &str) -> Complaint {
        let mut group_sets = self.declarations.project.group_keys.iter();
        if let Some((set, _)) = group_sets.find(|(_, keys)| self.is_main && keys.contains_key(name)) {
            let message = format!("this tree doesn't use the group key `{name}`");
            return Complaint::new(message, format!("add \"{set}\" to its `uses`"));
        }
        if self.declarations.functions.contains_key(name) || functions().iter().any(|function| function.name == name) {
            let fix = format!("declare it, or to call the function, write `{name}(…)`");
            return Complaint::new(format!("there is no key `{name}`"), fix);
        }
        self.slip_count += 1;
        let known = self.by_name.keys().chain(self.declarations.project.world.keys()).map(String::as_str);
        let sections = if self.is_main { "`actor` or `locals`" } else { "`requires`, `outputs` or `locals`" };
        let known = known.take(if self.slip_count <= MAX_SUGGESTIONS { usize::MAX } else { 0 });
        let fix = did_you_mean(name, known, &format!("declare it in {sections}"));
        Complaint::new(format!("there is no key `{name}`"), fix)
    }
}

/// The project file records the renames of keys that come from its key sets.
fn old_key_names(name: &str, doc: &TreeDoc, project: &ProjectDoc) -> Vec<Arc<str>> {
    let is_from_set = doc.uses.iter().filter_map(|set| key_set(set, project)).any(|(set, _)| set.contains_key(name));
    let in_project = old_names(&project.renamed.keys, name).filter(|_| is_from_set);
    old_names(&doc.renamed.keys, name).chain(in_project).map(Arc::from).collect()
}

/// The set that a tree's `uses` means by `name`, and what its keys are.
fn key_set<'a>(name: &str, project: &'a ProjectDoc) -> Option<(&'a Keys, KeySource)> {
    let of_actor = project.key_sets.get(name).map(|keys| (keys, KeySource::Actor));
    of_actor.or_else(|| Some((project.group_keys.get(name)?, KeySource::Group)))
}

struct DeclaredKey {
    source: KeySource,
    ty: ValueType,
    default: Value,
}

type DeclaredKeys = BTreeMap<String, DeclaredKey>;

fn declared_keys(file: &str, doc: &TreeDoc, project: &ProjectDoc, problems: &mut Vec<Problem>) -> DeclaredKeys {
    let mut declared = keys_of_sets(file, doc, project, problems);
    let contract = |types: &IndexMap<String, Type>| -> Keys {
        types.iter().map(|(name, ty)| (name.clone(), KeyDecl::from(ty.clone()))).collect()
    };
    let sections = [
        ("actor", KeySource::Actor, doc.actor.clone().unwrap_or_default()),
        ("requires", KeySource::Required, contract(&doc.requires)),
        ("outputs", KeySource::Output, contract(&doc.outputs)),
        ("locals", KeySource::Local, doc.locals.clone()),
    ];
    for (section, source, keys) in sections {
        for (name, key) in keys {
            let field = [section, name.as_str()];
            let (ty, default) = check_key(file, &field, &key, project, problems);
            let key = DeclaredKey { source, ty, default };
            let shadows_world =
                matches!(source, KeySource::Actor | KeySource::Local) && project.world.contains_key(&name);
            match declared.get(&name) {
                Some(earlier) if !may_repeat(earlier, &key) => {
                    let problem = Problem::error(file, format!("`{name}` is declared twice"));
                    problems.push(problem.with_fix("rename one, or remove it").in_field(&field));
                }
                None if shadows_world => {
                    let problem = Problem::warning(file, format!("`{name}` shadows the world key of that name"));
                    problems.push(problem.with_fix("rename it").in_field(&field));
                }
                _ => {}
            }
            declared.insert(name, key);
        }
    }
    declared
}

/// A tree may give its own default to a key from a set, and may list an output among its requirements too.
fn may_repeat(earlier: &DeclaredKey, later: &DeclaredKey) -> bool {
    let sources = (earlier.source, later.source);
    earlier.ty == later.ty
        && matches!(sources, (KeySource::Actor, KeySource::Actor) | (KeySource::Required, KeySource::Output))
}

/// The actor and group keys that come from the sets which the tree uses.
fn keys_of_sets(file: &str, doc: &TreeDoc, project: &ProjectDoc, problems: &mut Vec<Problem>) -> DeclaredKeys {
    let mut declared = DeclaredKeys::new();
    for set in &doc.uses {
        let Some((keys, source)) = key_set(set, project) else {
            let known = project.key_sets.keys().chain(project.group_keys.keys()).map(String::as_str);
            let problem = Problem::error(file, format!("there is no key set `{set}`")).in_field(&["uses"]);
            problems.push(problem.with_fix(did_you_mean(
                set,
                known,
                "add it to `key_sets` or `group_keys` in regraft.json",
            )));
            continue;
        };
        for (name, key) in keys {
            // The project's own check reports what is wrong with the set.
            let (ty, default) = check_key(PROJECT_FILE, &[name], key, project, &mut Vec::new());
            if let Some(other) = declared.get(name).filter(|other| other.ty != ty || other.source != source) {
                let what = if other.source == source { "types" } else { "owners: the NPC and its group" };
                let problem = Problem::error(file, format!("two key sets give `{name}` different {what}"));
                problems.push(problem.in_field(&["uses"]).with_fix("rename the key in one of them"));
            }
            declared.insert(name.clone(), DeclaredKey { source, ty, default });
        }
    }
    declared
}
