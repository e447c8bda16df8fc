//! Every word that the interface shows has a Chinese translation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regraft::Checker;
use regraft_app::language::template;
use regraft_app::model::label::humanize;

/// The string literal that follows each `marker` in the Rust files under `folder`.
fn literals_after(marker: &str, folder: &Path, found: &mut BTreeSet<String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            literals_after(marker, &path, found);
            continue;
        }
        let text = std::fs::read_to_string(path).unwrap().replace("include_str!(", "");
        let literal = |rest: &str| serde_json::Deserializer::from_str(rest).into_iter::<String>().next()?.ok();
        found.extend(text.split(marker).skip(1).filter_map(literal));
    }
}

#[test]
fn every_text_is_translated_with_the_same_blanks() {
    let (app, mut wanted) = (Path::new(env!("CARGO_MANIFEST_DIR")), BTreeSet::new());
    literals_after("tr!(", &app.join("src"), &mut wanted);
    literals_after("say(", &app.join("../sandbox/src/debug"), &mut wanted);
    let commands = include_str!("../../src/ui/commands.rs").lines().filter(|line| line.contains("] needs "));
    wanted.extend(commands.filter_map(|line| line.split('"').nth(1)).map(str::to_owned));
    for kind in Checker::new(Default::default()).kinds() {
        let node = kind.description;
        wanted.extend([node.title_for(kind.name), node.help.clone()]);
        wanted.extend(
            template(&node.label)
                .any(|(is_name, words)| !is_name && words.contains(char::is_alphabetic))
                .then(|| node.label.clone()),
        );
        for (name, param) in node.params.iter().chain(&node.branch_params) {
            wanted.extend(param.choices.iter().chain([name]).map(|it| humanize(it)).chain([param.help.clone()]));
        }
    }
    let chinese: BTreeMap<String, serde_json::Value> =
        serde_json::from_str(include_str!("../../locales/zh-CN.json")).unwrap();
    let missing: Vec<_> = wanted.iter().filter(|text| !chinese.contains_key(*text)).collect();
    assert!(missing.is_empty(), "not translated: {}", serde_json::json!(missing));
    let unused: Vec<_> = chinese.keys().filter(|text| !wanted.contains(*text) && *text != "_version").collect();
    assert!(unused.is_empty(), "translated, but never shown: {unused:?}");
    let blanks = |text: &str| {
        template(text).filter(|(is_name, _)| *is_name).map(|(_, name)| name.to_owned()).collect::<BTreeSet<_>>()
    };
    for text in &wanted {
        assert_eq!(blanks(text), blanks(chinese[text].as_str().unwrap()), "{text}");
    }
}
