//! Any text as an expression: parsed, printed and parsed again, checked, and evaluated.
#![no_main]

use regraft::{Nodes, Runtime};
use regraft_formats::expression::parse;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(expression) = parse(text) else { return };
    // Brackets make the printed form deeper, and nothing else may change.
    if let Ok(again) = parse(&expression.to_string()) {
        assert_eq!(again.to_string(), expression.to_string());
    }
    let types = [
        ("b", "bool"),
        ("i", "int"),
        ("f", "float"),
        ("s", "string"),
        ("v", "vec2"),
        ("e", "entity"),
        ("l", "list<int>"),
    ];
    let actor: serde_json::Map<_, _> =
        types.into_iter().map(|(name, ty)| (name.into(), json!({ "type": ty }))).collect();
    let tree = json!({ "format": 1, "actor": actor, "root": { "kind": "log", "args": { "value": text } } });
    let runtime = Runtime::from_files([("a.tree.json", tree.to_string())], Nodes::<()>::new());
    if let Ok(mut agent) = runtime.spawn("a", 0) {
        agent.listen(regraft::Listen::Notices);
        runtime.tick(&mut agent, &mut (), 0.25);
    }
});
