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
        let (names, params): (Vec<_>, Vec<_>) =
            kinds.into_iter().map(|(name, description)| offer(name, description)).unzip();
        // A kind that this project doesn't know is for `check` to refuse.
        node["properties"]["kind"]["anyOf"] = names.into_iter().chain([json!({})]).collect();
        node["allOf"] = params.into_iter().chain([json!({})]).collect();
    }
    schema
}

fn offer(name: &str, description: &NodeDescription) -> (Json, Json) {
    let params = description.params.iter().map(|(name, param)| {
        let mut schema = json!({ "description": format!("{} ({})", param.help, param.ty).trim() });
        param.default.iter().for_each(|default| schema["default"] = default.clone());
        if param.ty == ParamType::Choice {
            schema["enum"] = param.choices.clone().into();
        }
        (name.clone(), schema)
    });
    let args = json!({ "properties": { "args": { "properties": Json::from_iter(params) } } });
    (
        json!({ "const": name, "description": description.help }),
        json!({ "if": { "properties": { "kind": { "const": name } } }, "then": args }),
    )
}
