//! Keeps `docs/nodes.md` equal to the node descriptions.

use std::collections::BTreeMap;
use std::path::Path;

use regraft::formats::{Category, ChildCount, Json, Param, ParamType};
use regraft::{Checker, NodeKind};

const INTRODUCTION: &str = "\
# Nodes

Every built-in node kind, and the functions that expressions can call. [How a tree runs](rules.md) has the rules that
they share. This page is generated from the node descriptions:

```sh
REGRAFT_WRITE_DOCS=1 cargo test -p regraft --test runtime node_reference
```

A parameter of type int, float or string takes a literal or `{\"key\": \"name\"}`. A condition or an expression is text
such as `\"health < 25\"`. Every other type is fixed in the file. Any node can have `\"tags\"` and be `\"disabled\"`.
";

fn page() -> String {
    let checker = Checker::new(Default::default());
    let mut sections: BTreeMap<Category, String> = BTreeMap::new();
    for kind in checker.kinds() {
        sections.entry(kind.description.listed_under()).or_default().push_str(&entry(kind));
    }
    let mut page = INTRODUCTION.to_owned();
    page.extend(sections.iter().map(|(category, entries)| format!("\n## {category:?} nodes\n{entries}")));
    page.push_str("\n## Functions\n\n| call | gives |\n|---|---|\n");
    for function in regraft::functions() {
        page.push_str(&format!("| `{}({})` | {} |\n", function.name, function.params, function.help));
    }
    page
}

fn entry(NodeKind { name, description, .. }: NodeKind) -> String {
    let children = match description.child_count() {
        ChildCount { max: Some(0), .. } => String::new(),
        ChildCount { min, max: None } => format!(" Children: {min} or more."),
        ChildCount { min, max: Some(max) } if min == max => format!(" Children: {min}."),
        ChildCount { min, max: Some(max) } => format!(" Children: {min} to {max}."),
    };
    let mut entry = format!("\n### `{name}`\n\n{}{children}\n", description.help);
    for (heading, params) in
        [("parameter", &description.params), ("in each child's `branch`", &description.branch_params)]
    {
        if !params.is_empty() {
            entry.push_str(&format!("\n| {heading} | type | default | meaning |\n|---|---|---|---|\n"));
            entry.extend(params.iter().map(|(name, param)| row(name, param)));
        }
    }
    entry
}

fn row(name: &str, param: &Param) -> String {
    let ty =
        if param.ty == ParamType::Choice { format!("`{}`", param.choices.join("`, `")) } else { param.ty.to_string() };
    let default = match &param.default {
        Some(Json::String(text)) if !text.is_empty() => format!("`{text}`"),
        Some(default) => format!("`{default}`"),
        None if param.is_required() => "required".to_owned(),
        None => "none".to_owned(),
    };
    format!("| `{name}` | {ty} | {default} | {} |\n", param.help)
}

#[test]
fn the_node_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/nodes.md");
    if std::env::var_os("REGRAFT_WRITE_DOCS").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(written == page(), "docs/nodes.md is stale: run this test with REGRAFT_WRITE_DOCS=1");
}

#[test]
fn every_kind_and_parameter_has_help() {
    for NodeKind { name, description, .. } in Checker::new(Default::default()).kinds() {
        let params = description.params.values().chain(description.branch_params.values());
        assert!(params.map(|param| &param.help).chain([&description.help]).all(|help| help.ends_with('.')), "{name}");
    }
}
