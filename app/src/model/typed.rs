//! Reads what a designer types as a node, or as a key.

use regraft_formats::{Arg, Direction, Json, KeyDecl, Node, Param, ParamType, ProjectDoc, Type, closest, expression};

use super::Edit;
use super::keys::KeyEntry;
use super::kinds::Kind;
use super::label::{choice_title, humanize, param_title};
use super::references::type_names;
use crate::language::template;

impl Kind {
    /// A new node of this kind. `typed` is read as its label would show it, such as `waypoint in route, keep place`.
    /// What suits none of its parameters becomes its name.
    pub fn instantiate(&self, typed: &str, keys: &[KeyEntry]) -> Node {
        let mut typing = Typing { kind: self, keys, node: Node::new(&self.name) };
        let typed = typed.replace("->", "→");
        let untagged = typing.take_tags(&typed);
        let subject = typing.take_settings(untagged);
        if !subject.is_empty() && !typing.take_label(subject) && !typing.take_first_argument(subject) {
            typing.node.name = subject.to_owned();
        }
        let mut node = typing.node;
        for (name, param) in self.description.params.iter().filter(|(_, param)| param.is_required()) {
            if let Some(key) = obvious_key(name, param, keys) {
                node.args.entry(name.clone()).or_insert_with(|| Arg::Key(key.name.clone()));
            }
        }
        node.values.reverse();
        node.args.sort_by_key(|name, _| self.description.params.get_index_of(name));
        node
    }
}

/// Splits `Flee (guard health < 25)`, as a named node's label reads, into the name and the rest.
pub fn split_name(typed: &str) -> Option<(&str, &str)> {
    let (name, rest) = typed.trim().strip_suffix(')')?.split_once(" (")?;
    Some((name.trim(), rest))
}

/// A node that is being filled in.
struct Typing<'a> {
    kind: &'a Kind,
    keys: &'a [KeyEntry],
    node: Node,
}

impl Typing<'_> {
    /// Gives the parameter `name` its argument, if `typed` can be one.
    fn set(&mut self, name: &str, typed: &str) -> bool {
        let arg = self.kind.description.params.get(name).and_then(|param| argument(param, typed.trim(), self.keys));
        arg.map(|arg| self.node.args.insert(name.to_owned(), arg)).is_some()
    }

    /// Takes `#archer` and `!#archer` off the end, and gives what is left.
    fn take_tags<'t>(&mut self, typed: &'t str) -> &'t str {
        let (rest, last) = typed.trim_end().rsplit_once(' ').unwrap_or(("", typed.trim_end()));
        let Some((sign @ ("" | "!"), tag)) = last.split_once('#').filter(|(_, tag)| expression::is_name(tag)) else {
            return typed;
        };
        let rest = self.take_tags(rest);
        let tags = if sign.is_empty() { &mut self.node.tags.require } else { &mut self.node.tags.forbid };
        tags.push(tag.to_owned());
        rest
    }

    /// Takes `at = last_seen` for a node that sends an event, or `at → heard_at` for one that gets it.
    fn take_event_value(&mut self, typed: &str) -> bool {
        let Some(direction) = self.kind.description.traits.event_values else { return false };
        let sign = if direction == Direction::In { '=' } else { '→' };
        let Some((name, value)) = typed.split_once(sign).map(|(name, value)| (name.trim(), value.trim())) else {
            return false;
        };
        let arg = match serde_json::from_str(value) {
            Ok(json) => Arg::Literal(json),
            Err(_) if expression::is_name(value) => Arg::Key(value.to_owned()),
            Err(_) if expression::parse(value).is_ok() => Arg::Expr(value.to_owned()),
            Err(_) => return false,
        };
        if expression::is_name(name) {
            self.node.values.insert(name.to_owned(), arg);
        }
        expression::is_name(name)
    }

    /// Takes arguments such as `, speed 3` off the end, and gives what is left.
    fn take_settings<'t>(&mut self, mut typed: &'t str) -> &'t str {
        while let Some((rest, setting)) = typed.rsplit_once(',')
            && (self.take_event_value(setting) || self.take_setting(setting.trim(), true))
        {
            typed = rest;
        }
        if self.take_setting(typed.trim(), false) { "" } else { typed.trim() }
    }

    fn take_setting(&mut self, typed: &str, takes_values: bool) -> bool {
        let kind = self.kind;
        kind.description.params.iter().any(|(name, param)| {
            let titles = [param_title(kind, name), humanize(name), name.clone()];
            let mut values = titles.iter().filter_map(|title| after_word(typed, title));
            values.any(|value| match param.ty {
                ParamType::Flag => value.is_empty() && self.set(name, "true"),
                _ => takes_values && !value.is_empty() && self.set(name, value),
            })
        })
    }

    /// Reads the arguments that the kind's label names, in the designer's language or else in English.
    fn take_label(&mut self, typed: &str) -> bool {
        let english = &self.kind.description.label;
        let translated = self.kind.translated(english);
        let readings = [&*translated, english].map(|label| split_by_label(label, typed));
        let fullest = readings.into_iter().max_by_key(Vec::len).unwrap_or_default();
        let taken = fullest.into_iter().filter(|(name, text)| self.set(name, text)).count();
        taken > 0
    }

    fn take_first_argument(&mut self, typed: &str) -> bool {
        let kind = self.kind;
        let is_setting = |param: &Param| matches!(param.ty, ParamType::Flag | ParamType::Choice | ParamType::Count);
        let Some((name, param)) = kind.description.params.iter().find(|(_, param)| !is_setting(param)) else {
            return false;
        };
        // A built-in that has no label is about none of its arguments, so a word is more likely its name.
        let is_number_or_key = typed.parse::<f64>().is_ok() || self.keys.iter().any(|key| key.name == typed);
        (kind.file.is_some() || param.is_required() || is_number_or_key) && self.set(name, typed)
    }
}

/// What follows `word` at the start of `typed`, whatever its case.
fn after_word<'t>(typed: &'t str, word: &str) -> Option<&'t str> {
    let (start, rest) = typed.split_at_checked(word.len())?;
    (start.to_lowercase() == word.to_lowercase() && (rest.is_empty() || rest.starts_with(' '))).then(|| rest.trim())
}

/// The text for each parameter of a `label` such as `{item} in {list}`. The later ones may be left out.
fn split_by_label<'a>(label: &'a str, mut typed: &'a str) -> Vec<(&'a str, &'a str)> {
    let pieces: Vec<(bool, &str)> = template(label).collect();
    let mut found = Vec::new();
    for (index, &(is_param, piece)) in pieces.iter().enumerate() {
        if !is_param {
            continue;
        }
        if let (1, Some(&(_, leading))) = (index, pieces.first()) {
            typed = typed.strip_prefix(leading).unwrap_or(typed);
        }
        let words = pieces.get(index + 1).map_or("", |&(_, words)| words);
        // Signs such as `=` needn't have spaces around them.
        let words = if words.contains(char::is_alphabetic) { words } else { words.trim() };
        let is_last = index + 2 >= pieces.len();
        // An arrow does for the words between two arguments, as in `jobs → job`.
        match typed.split_once(words).or_else(|| typed.split_once('→')).filter(|_| !words.is_empty() && !is_last) {
            Some((text, rest)) => {
                found.push((piece, text));
                typed = rest;
            }
            None => {
                found.push((piece, typed.strip_suffix(words).unwrap_or(typed)));
                break;
            }
        }
    }
    found
}

/// The key that a parameter most likely wants: one with its name and type, or else the only entity key.
fn obvious_key<'a>(name: &str, param: &Param, keys: &'a [KeyEntry]) -> Option<&'a KeyEntry> {
    let ParamType::Value(ty) = &param.ty else { return None };
    let fits = |key: &&KeyEntry| key.ty == *ty && (param.direction == Direction::In || key.is_writable());
    let candidates: Vec<&KeyEntry> = keys.iter().filter(fits).collect();
    match candidates[..] {
        [only] if *ty == Type::Entity => Some(only),
        _ => candidates.into_iter().find(|key| key.name == name),
    }
}

/// `typed` as an argument for `param`, if it can be one. A bare name is a key, even one that is yet to be declared.
fn argument(param: &Param, typed: &str, keys: &[KeyEntry]) -> Option<Arg> {
    let is_key = keys.iter().any(|key| key.name == typed);
    Some(match &param.ty {
        ParamType::Value(_) if is_key => Arg::Key(typed.to_owned()),
        ParamType::Value(Type::String | Type::Enum(_)) => {
            Arg::Literal(typed.trim_start_matches('“').trim_end_matches('”').into())
        }
        ParamType::Value(_) if let Ok(json) = serde_json::from_str(typed.trim_end_matches(['s', '%', ' '])) => {
            Arg::Literal(json)
        }
        ParamType::Value(_) if expression::is_name(typed) => Arg::Key(typed.to_owned()),
        ParamType::Value(_) => {
            let bare = typed.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
            let formula = bare.into_iter().chain([typed]).find(|text| expression::parse(text).is_ok())?;
            Arg::Expr(formula.to_owned())
        }
        ParamType::Flag | ParamType::Count => Arg::Literal(serde_json::from_str(typed).ok()?),
        ParamType::Choice => {
            let is_meant = |choice: &&String| {
                [choice_title(choice), humanize(choice)]
                    .iter()
                    .any(|title| title.to_lowercase() == typed.to_lowercase())
            };
            Arg::Literal(param.choices.iter().find(is_meant)?.as_str().into())
        }
        // A label shows a node by its name, which may not be unique.
        ParamType::Node => return None,
        _ => Arg::Literal(typed.into()),
    })
}

/// Reads `health: int = 100`. With no type, a value gives it, and with neither it is `usual`.
pub fn declaration<'a>(typed: &'a str, usual: Type, project: &ProjectDoc) -> Edit<(&'a str, KeyDecl)> {
    let (rest, value) = typed.split_once('=').map_or((typed, None), |(rest, value)| (rest, Some(value.trim())));
    let (name, ty) = rest.split_once([':', '：']).map_or((rest, None), |(name, ty)| (name, Some(ty.trim())));
    let json = value.map(|text| serde_json::from_str(text).unwrap_or_else(|_| Json::from(text)));
    let ty = match (ty, &json) {
        (Some(ty), _) => known_type(ty, project)?,
        (None, Some(json)) => type_of(json, project).unwrap_or(usual),
        (None, None) => usual,
    };
    let default = match (json, value) {
        (Some(json), Some(text)) if ty == Type::String && !json.is_string() => Some(text.into()),
        (Some(json), Some(text)) if !fits(&json, &ty, project) => {
            return Err(tr!("A key of type {0} can't start as {1}.", ty, text));
        }
        (json, _) => json,
    };
    Ok((name.trim(), KeyDecl { default, ..ty.into() }))
}

fn known_type(typed: &str, project: &ProjectDoc) -> Edit<Type> {
    let ty = Type::from(typed.to_owned());
    let names = type_names(project);
    let item = ty.item().unwrap_or(&ty).to_string();
    if names.contains(&item) {
        return Ok(ty);
    }
    Err(match closest(&item, names.iter().map(String::as_str)) {
        Some(meant) => tr!("There is no type {0}. Did you mean {1}?", item, meant),
        None => tr!("There is no type {0}. Use one of {1}, or a list such as list<entity>.", item, names.join(", ")),
    })
}

/// The first type that `json` fits, with enums before text.
fn type_of(json: &Json, project: &ProjectDoc) -> Option<Type> {
    let single: Vec<Type> = project.enums.keys().cloned().map(Type::Enum).chain(Type::BUILT_IN).collect();
    let lists = single.iter().map(|item| Type::List(Box::new(item.clone())));
    single.iter().cloned().chain(lists).find(|ty| fits(json, ty, project))
}

fn fits(json: &Json, ty: &Type, project: &ProjectDoc) -> bool {
    let is_vector =
        |length| json.as_array().is_some_and(|parts| parts.len() == length && parts.iter().all(Json::is_number));
    match ty {
        Type::Bool => json.is_boolean(),
        Type::Int => json.is_i64(),
        Type::Float => json.is_number(),
        Type::String => json.is_string(),
        Type::Vec2 => is_vector(2),
        Type::Vec3 => is_vector(3),
        Type::Enum(name) => project.enums.get(name).into_iter().flatten().any(|value| json == value),
        Type::List(item) => json.as_array().is_some_and(|items| items.iter().all(|one| fits(one, item, project))),
        _ => json.is_null(),
    }
}
