//! Declarations for the game's nodes, from what their files say and from how the trees use them.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::survey::Survey;
use crate::import::draft::{Custom, Draft, Port, custom_name};
use crate::import::names::UniqueNames;
use crate::import::types::{Inference, Typed, fit, is_blank};
use crate::{Arg, ChildCount, Direction, NodeDescription, Param, ParamType, Role, Sources};

pub(super) fn declared_in(sources: &Sources) -> HashMap<&str, &NodeDescription> {
    let files = sources.files().filter_map(|file| file.nodes());
    files.flat_map(|doc| &doc.nodes).map(|(name, description)| (name.as_str(), description)).collect()
}

/// Gives each kind a role, and a port with a direction for each argument. Returns what is known of their types.
pub(super) fn complete(draft: &mut Draft, existing: &Sources) -> Inference {
    let declared = declared_in(existing);
    for (name, custom) in &mut draft.kinds {
        let Some(known) = declared.get(name.as_str()) else { continue };
        custom.role = Some(known.role);
        custom.title = known.title.clone();
        custom.help = known.help.clone();
        for (name, Param { ty, direction, default, help, .. }) in known.params.clone() {
            let ty = if let ParamType::Value(ty) = ty { Some(ty) } else { None };
            custom.ports.insert(name, Port { ty, likely: None, direction: Some(direction), default, help });
        }
    }
    for node in draft.trees.iter().flat_map(|tree| tree.doc.nodes()) {
        let Some(custom) = custom_name(node).and_then(|name| draft.kinds.get_mut(name)) else { continue };
        // Files call a node an action and then give it children, so its use decides.
        custom.role = Some(match (custom.role, node.children.len()) {
            (Some(role @ (Role::Action | Role::Condition | Role::Composite)), 0) => role,
            (None, 0) => Role::Action,
            (None | Some(Role::Decorator), 1) => Role::Decorator,
            _ => Role::Composite,
        });
        for (name, arg) in &node.args {
            let port = custom.ports.entry(name.clone()).or_default();
            if matches!(arg, Arg::Literal(json) if port.direction.is_none() || !is_blank(json)) {
                port.direction = Some(Direction::In);
            }
        }
    }
    let mut inference = Inference::default();
    for (kind, custom) in &draft.kinds {
        for (name, port) in &custom.ports {
            let class = inference.class(Typed::Param(kind.clone(), name.clone()));
            if let Some(ty) = &port.ty {
                inference.must_hold(class, ty.clone());
            }
            if let Some(ty) = &port.likely {
                inference.guess(class, ty.clone());
            }
            if let Some(default) = &port.default {
                inference.add_literal(class, default, true);
            }
        }
    }
    inference
}

/// New names for the game nodes that would hide a built-in which some tree uses, or change an existing declaration.
pub(super) fn clashes(
    draft: &Draft,
    existing: &Sources,
    describe: impl Fn(&str) -> NodeDescription,
) -> HashMap<String, String> {
    let declared = declared_in(existing);
    let trees = draft.trees.iter().map(|tree| &tree.doc).chain(existing.files().filter_map(|file| file.tree()));
    let kinds = trees.flat_map(|tree| tree.nodes()).map(|node| node.kind.as_str());
    let used_built_ins: HashSet<&str> = kinds.filter(|kind| !declared.contains_key(kind)).collect();
    let mut names = UniqueNames::default();
    for name in declared.keys().copied().chain(draft.kinds.keys().map(String::as_str)) {
        names.reserve(name);
    }
    let mut renamed = HashMap::new();
    for name in draft.kinds.keys() {
        if used_built_ins.contains(name.as_str()) || name.is_empty() {
            renamed.insert(name.clone(), names.take(&format!("game_{name}")));
        } else if declared.get(name.as_str()).is_some_and(|old| !covers(old, &describe(name))) {
            renamed.insert(name.clone(), names.take(name));
        }
    }
    renamed
}

/// Whether nodes that need the `new` declaration can use the `old` one.
fn covers(old: &NodeDescription, new: &NodeDescription) -> bool {
    let has_param = |(name, new): (&String, &Param)| {
        old.params.get(name).is_some_and(|old| old.ty == new.ty && old.direction == new.direction)
    };
    old.role == new.role && new.params.iter().all(has_param)
}

/// `childless` are the kinds that some tree uses without children.
pub(super) fn describe(kind: &str, custom: &Custom, survey: &Survey, childless: &HashSet<String>) -> NodeDescription {
    let role = custom.role.unwrap_or(if kind == "ScriptCondition" { Role::Condition } else { Role::Action });
    let param = |(name, port): (&String, &Port)| {
        let ty = survey.type_of(&Typed::Param(kind.to_owned(), name.clone()));
        let default = port.default.as_ref().filter(|json| !is_blank(json)).and_then(|json| fit(json, &ty));
        // Nothing says which way a port goes that is only ever given keys.
        let direction =
            port.direction.unwrap_or(if role == Role::Condition { Direction::In } else { Direction::InOut });
        let optional = default.is_none();
        (name.clone(), Param { direction, optional, default, help: port.help.clone(), ..Param::new(ty) })
    };
    let params: IndexMap<_, _> = custom.ports.iter().map(param).collect();
    // Our conditions change nothing, so one that writes a key is an action.
    let writes = params.values().any(|param| param.direction != Direction::In);
    NodeDescription {
        title: custom.title.clone(),
        help: custom.help.clone(),
        children: (role == Role::Composite && childless.contains(kind)).then_some(ChildCount { min: 0, max: None }),
        params,
        ..NodeDescription::new(if role == Role::Condition && writes { Role::Action } else { role })
    }
}
