//! The game's scripts as kinds of node. `kinds.gd` finds and describes them, and this registers them.

use std::cell::OnceCell;
use std::sync::Arc;

use godot::classes::Script;
use godot::prelude::*;
use regraft::Nodes;
use regraft::formats::{Direction, Json, NodeDescription, Param, Role};

use crate::calls::{self, Instance, RunId, Turn};
use crate::values::Entities;
use crate::{moving, report};

const DESCRIBER: &str = "res://addons/regraft/kinds.gd";

pub struct Kind {
    pub name: String,
    pub script: Variant,
    pub params: Vec<Parameter>,
    /// Whether it is an action that awaits and has no output, so that the tree can leave it alone while it waits.
    pub can_sleep: bool,
    description: NodeDescription,
    /// A condition, a service and a function keep no state, so one instance serves every NPC.
    pub shared: OnceCell<Option<Instance>>,
}

/// One of a script's exports.
pub struct Parameter {
    pub name: Arc<str>,
    pub property: StringName,
    pub is_output: bool,
    /// Whether it is a node that the script can't do without.
    pub needs_node: bool,
}

fn text(described: &VarDictionary, field: &str) -> String {
    described.get(field).map(|text| text.to_string()).unwrap_or_default()
}

fn dictionaries(list: Option<Variant>) -> Vec<VarDictionary> {
    let list = list.and_then(|list| list.try_to::<AnyArray>().ok());
    list.iter().flat_map(AnyArray::iter_shared).filter_map(|item| item.try_to().ok()).collect()
}

/// The ready-made nodes, and then those in the project's `folder`.
pub fn find_all(folder: &str) -> Vec<Kind> {
    let Some(describer) = report::checked(try_load::<Script>(DESCRIBER)) else { return Vec::new() };
    let described = describer.upcast::<Object>().try_call("describe_all", &[folder.to_variant()]);
    dictionaries(report::checked(described)).iter().filter_map(Kind::read).collect()
}

impl Kind {
    fn read(described: &VarDictionary) -> Option<Self> {
        let role: Role = serde_json::from_value(text(described, "role").into()).ok()?;
        let mut description = NodeDescription::new(role);
        description.help = text(described, "help");
        description.label = text(described, "label");
        description.icon = text(described, "icon");
        description.returns = described.get("returns").map(|name| name.to_string().into());
        let mut params = Vec::new();
        for export in dictionaries(described.get("params")) {
            let name = text(&export, "name");
            let param = read_param(&export);
            params.push(Parameter {
                name: name.as_str().into(),
                property: StringName::from(&name),
                is_output: param.direction == Direction::Out,
                needs_node: param.is_required(),
            });
            description.params.insert(name, param);
        }
        Some(Self {
            name: text(described, "name"),
            script: described.get("script")?,
            can_sleep: described.get("awaits").is_some_and(|flag| flag.booleanize())
                && !params.iter().any(|param| param.is_output),
            params,
            description,
            shared: OnceCell::new(),
        })
    }
}

/// Every export has a default, except a node.
fn read_param(export: &VarDictionary) -> Param {
    let is = |flag: &str| export.get(flag).is_some_and(|flag| flag.booleanize());
    let ty = regraft::Type::from(text(export, "type"));
    let is_node = ty == regraft::Type::Entity;
    let mut param = Param::new(ty);
    param.help = text(export, "help");
    if is("is_output") {
        param.direction = Direction::Out;
    } else if is_node {
        param.optional = is("is_optional");
    } else {
        let default = export.get("default").and_then(|default| Entities::default().value_of(&default).ok());
        param.default = default.map(|default| default.to_json()).filter(|default| *default != Json::Null);
        param.optional = param.default.is_none();
    }
    param
}

/// Each kind is known to its calls by its index in `kinds`.
pub fn register(kinds: &[Kind]) -> Nodes<Turn<'static>> {
    let mut nodes = Nodes::<Turn<'static>>::new();
    moving::register(&mut nodes, |name| kinds.iter().all(|kind| kind.name != name));
    for (index, Kind { name, description, .. }) in kinds.iter().enumerate() {
        let registration = match (description.role, description.returns.clone()) {
            (Role::Condition, _) => nodes.condition(name, move |turn, call| calls::test(turn, index, call)),
            (Role::Service, _) => nodes.service(name, move |turn, call| calls::serve(turn, index, call)),
            (Role::Function, Some(returns)) => {
                nodes.function_of_type(name, returns, move |turn, arguments| calls::evaluate(turn, index, arguments))
            }
            _ => nodes.with_state::<RunId>(
                name,
                Role::Action,
                move |run, turn, call| calls::tick(turn, index, run, call).into(),
                move |run, turn, call| calls::abort(turn, index, *run, call),
            ),
        };
        registration.describe(|own| own.clone_from(description));
    }
    nodes
}
