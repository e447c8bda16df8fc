//! JSON Schemas, made from the types, for completion in text editors.

use schemars::generate::SchemaSettings;
use serde_json::json;

use crate::{FileKind, Json, NodeDescription, NodesDoc, ParamType, ProjectDoc, ScenarioDoc, TreeDoc, Type};

/// The schema of one kind of file. A tree's also offers `kinds`, each with its parameters.
pub fn schema<'a>(kind: FileKind, kinds: impl IntoIterator<Item = (&'a str, &'a NodeDescription)>) -> Json {
    // Draft 7 is the newest that the common editors know in full.
    let generator = SchemaSettings::draft07().into_generator();
    let mut schema = Json::from(match kind {
        FileKind::Project => generator.into_root_schema_for::<ProjectDoc>(),
        FileKind::Nodes => generator.into_root_schema_for::<NodesDoc>(),
        FileKind::Tree => generator.into_root_schema_for::<TreeDoc>(),
        FileKind::Scenario => generator.into_root_schema_for::<ScenarioDoc>(),
    });
    if let Some(ty) = schema.pointer_mut("/definitions/KeyDecl/properties/type") {
        ty["examples"] = Type::BUILT_IN.iter().map(Type::to_string).collect();
    }
    if let Some(node) = schema.pointer_mut("/definitions/Node") {
        let mut names = Vec::new();
        let mut params = Vec::new();
        for (name, description) in kinds {
            names.push(json!({ "const": name, "description": description.help }));
            params.push(params_schema(name, description));
        }
        // The empty schema allows anything: a kind that this project doesn't know is for `check` to refuse.
        node["properties"]["kind"]["anyOf"] = names.into_iter().chain([json!({})]).collect();
        node["allOf"] = params.into_iter().chain([json!({})]).collect();
    }
    schema
}

/// Says which arguments a node has if it is of this `kind`.
fn params_schema(kind: &str, description: &NodeDescription) -> Json {
    let mut params = serde_json::Map::new();
    for (name, param) in &description.params {
        let mut schema = json!({ "description": format!("{} ({})", param.help, param.ty).trim() });
        if let Some(default) = &param.default {
            schema["default"] = default.clone();
        }
        if param.ty == ParamType::Choice {
            schema["enum"] = param.choices.clone().into();
        }
        params.insert(name.clone(), schema);
    }
    json!({
        "if": { "properties": { "kind": { "const": kind } } },
        "then": { "properties": { "args": { "properties": params } } },
    })
}
