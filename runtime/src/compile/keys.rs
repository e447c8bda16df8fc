//! The keys that one file can name, and where each is stored.

use std::collections::{BTreeMap, HashMap};

use regraft_formats::expression::is_name;
use regraft_formats::{KeyDecl, PROJECT_FILE, Problem, ProjectDoc, TreeDoc, Type, composed, did_you_mean};

use super::unknown_fields;
use crate::Value;
use crate::expr::KeyLookup;
use crate::key::{hash, hash_more};
use crate::library::Declarations;
use crate::tree::{KeyIndex, KeyInfo, KeySource, Storage};
use crate::value::{Complaint, ValueType};

pub(super) struct KeyTable<'a> {
    pub keys: Vec<KeyInfo>,
    pub words: u32,
    pub objects: u32,
    pub shape: u64,
    pub tuning: u64,
    by_name: HashMap<String, KeyIndex>,
    declarations: &'a Declarations,
    is_main: bool,
}

/// Checks one key's declaration, found at `field` of `file`, and gives its type and first value.
pub(crate) fn check_key(
    (file, field): (&str, &[&str]),
    key: &KeyDecl,
    project: &ProjectDoc,
    problems: &mut Vec<Problem>,
) -> (ValueType, Value) {
    problems.extend(unknown_fields(file, &key.unknown, &["type", "default", "help"], field));
    let name = field.last().copied().unwrap_or_default();
    let mut complain = |part: &str, (message, fix): Complaint| {
        problems.push(
            Problem::error(file, format!("key `{name}`: {message}")).in_field(&[field, &[part]].concat()).with_fix(fix),
        );
    };
    if !is_name(name) {
        complain(
            "",
            ("expressions couldn't use this name".into(), "use letters, digits and `_`, starting with a letter".into()),
        );
    }
    let ty = match ValueType::resolve(&key.ty, project) {
        Ok(ty) => ty,
        Err(complaint) => {
            complain("type", complaint);
            return (ValueType::plain(key.ty.clone()), Value::default());
        }
    };
    let default = key.default.as_ref().and_then(|json| ty.literal(json).map_err(|it| complain("default", it)).ok());
    let default = default.unwrap_or_else(|| ty.zero());
    (ty, default)
}

impl<'a> KeyTable<'a> {
    pub fn new(file: &str, doc: &TreeDoc, declarations: &'a Declarations, problems: &mut Vec<Problem>) -> Self {
        let (keys, by_name) = Default::default();
        let mut table =
            Self { keys, words: 0, objects: 0, shape: 0, tuning: 0, by_name, declarations, is_main: doc.is_main() };
        // In order of name, so that reordering a file's keys changes no layout and restarts nothing.
        for (name, (source, ty, default)) in declared_keys(file, doc, &declarations.project, problems) {
            let storage = Storage::of(&ty.ty);
            let next = if storage == Storage::Object { &mut table.objects } else { &mut table.words };
            let offset = std::mem::replace(next, *next + storage.words().max(1));
            table.shape = hash_more(table.shape, &format!("{source:?} {name} {} {:?};", ty.ty, ty.variants));
            table.tuning = hash_more(table.tuning, &default.to_json().to_string());
            table.add(KeyInfo { hash: hash(&name), name: name.into(), ty, source, default, storage, offset });
        }
        table
    }

    fn add(&mut self, key: KeyInfo) -> KeyIndex {
        let index = self.keys.len() as KeyIndex;
        self.by_name.insert(composed(&key.name).into_owned(), index);
        self.keys.push(key);
        index
    }

    pub fn find_writable(&mut self, name: &str) -> Result<(KeyIndex, ValueType), Complaint> {
        let is_world = self.declarations.project.world.contains_key(name);
        let source = self.by_name.get(&*composed(name)).map(|&index| self.keys[index as usize].source);
        match source {
            None | Some(KeySource::World | KeySource::Required) if is_world => Err((
                format!("`{name}` is a world key, which trees can only read"),
                "write an actor key, or let a game action change the world".to_owned(),
            )),
            Some(KeySource::Required) => Err((
                format!("this subtree only requires `{name}`, so it can't write it"),
                format!("move `{name}` from `requires` to `outputs`"),
            )),
            _ => self.find(name),
        }
    }
}

impl KeyLookup for KeyTable<'_> {
    fn find(&mut self, name: &str) -> Result<(KeyIndex, ValueType), Complaint> {
        if let Some(&index) = self.by_name.get(&*composed(name)) {
            return Ok((index, self.keys[index as usize].ty.clone()));
        }
        match self.declarations.world_key(name) {
            Some((offset, key)) if self.is_main => {
                let ty = key.ty.clone();

                let (source, default, storage) = (KeySource::World, key.default.clone(), Storage::of(&ty.ty));
                let info =
                    KeyInfo { name: name.into(), hash: hash(name), ty: ty.clone(), source, default, storage, offset };
                Ok((self.add(info), ty))
            }
            Some((_, key)) => Err((
                format!("the world key `{name}` isn't in this subtree's contract"),
                format!("add \"{name}\": \"{}\" to `requires`", key.ty.ty),
            )),
            None => {
                let world = self.declarations.project.world.keys();
                let known = self.by_name.keys().chain(world).map(String::as_str);
                let sections = if self.is_main { "`actor` or `locals`" } else { "`requires`, `outputs` or `locals`" };
                Err((
                    format!("there is no key `{name}`"),
                    did_you_mean(name, known, &format!("declare it in {sections}")),
                ))
            }
        }
    }
}

type Declared = BTreeMap<String, (KeySource, ValueType, Value)>;

fn declared_keys(file: &str, doc: &TreeDoc, project: &ProjectDoc, problems: &mut Vec<Problem>) -> Declared {
    let mut declared = Declared::new();
    for set in &doc.uses {
        let Some(keys) = project.key_sets.get(set) else {
            let fix =
                did_you_mean(set, project.key_sets.keys().map(String::as_str), "add it to `key_sets` in regraft.json");
            problems
                .push(Problem::error(file, format!("there is no key set `{set}`")).in_field(&["uses"]).with_fix(fix));
            continue;
        };
        for (name, key) in keys {
            // The project's own check reports what is wrong with the set.
            let (ty, default) = check_key((PROJECT_FILE, &[name]), key, project, &mut Vec::new());
            if declared.get(name).is_some_and(|(_, other, _)| *other != ty) {
                let problem = Problem::error(file, format!("two key sets give `{name}` different types"));
                problems.push(problem.in_field(&["uses"]).with_fix("rename the key in one of them"));
            }
            declared.insert(name.clone(), (KeySource::Actor, ty, default));
        }
    }
    let contract = |types: &indexmap::IndexMap<String, Type>| {
        types.iter().map(|(name, ty)| (name.clone(), KeyDecl::from(ty.clone()))).collect::<regraft_formats::Keys>()
    };
    let sections = [
        ("actor", KeySource::Actor, doc.actor.clone().unwrap_or_default()),
        ("requires", KeySource::Required, contract(&doc.requires)),
        ("outputs", KeySource::Output, contract(&doc.outputs)),
        ("locals", KeySource::Local, doc.locals.clone()),
    ];
    for (section, source, keys) in &sections {
        for (name, key) in keys {
            let field = [*section, name.as_str()];
            let (ty, default) = check_key((file, &field), key, project, problems);
            let is_world = project.world.contains_key(name);
            let problem = match (declared.get(name), source) {
                // A tree may give its own default to a shared key, and list an output among its requirements too.
                (Some((KeySource::Actor, shared, _)), KeySource::Actor) if *shared == ty => None,
                (Some((KeySource::Required, required, _)), KeySource::Output) if *required == ty => None,
                (Some(_), _) => Some(
                    Problem::error(file, format!("`{name}` is declared twice")).with_fix("rename one, or remove it"),
                ),
                (None, KeySource::Actor | KeySource::Local) if is_world => Some(
                    Problem::warning(file, format!("`{name}` shadows the world key of that name"))
                        .with_fix("rename it"),
                ),
                _ => None,
            };
            problems.extend(problem.map(|problem| problem.in_field(&field)));
            declared.insert(name.clone(), (*source, ty, default));
        }
    }
    declared
}
