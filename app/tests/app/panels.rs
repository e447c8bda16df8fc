//! The panels that declare, find and check.

use egui::Key;
use regraft_sandbox::{Coverage, Simulator, TestOutcome, run_test};
use serde_json::json;

use crate::designer::{Designer, guard};

#[test]
fn the_outline_and_the_canvas_select_together() {
    let mut it = Designer::with_guard();
    it.panel("Outline");
    it.click("Walk to enemy");
    assert_eq!(it.editor().selection(), ["walk"]);
    it.add("wait 3");
    assert!(it.labels().contains(&"Wait 3 s".to_owned()));
}

#[test]
fn a_problem_or_a_search_result_leads_to_its_node() {
    let other = json!({ "format": 1, "root": { "id": "bad", "kind": "condition", "comment": "needle", "args": { "when": "tired" } } });
    let mut it = Designer::with(&[("guard.tree.json", guard()), ("other.tree.json", other)]);
    it.panel("Problems");
    it.click("other › Condition When: there is no key “tired”");
    assert_eq!(it.editor().selection(), ["bad"]);
    it.click("Add the key tired: bool");
    it.must_see("No problems in the project.");
    it.click("guard");
    it.ctrl(Key::F);
    it.type_text("needle");
    it.click("Condition tired other");
    assert_eq!(it.editor().tabs.active().unwrap().path, "other.tree.json");
}

#[test]
fn keys_tags_and_event_mappings_are_declared_in_the_editor() {
    let mut main = guard();
    main["root"]["children"][1] = json!({ "kind": "slot", "args": { "name": "Combat" } });
    let mut it = Designer::with(&[
        ("guard.tree.json", main),
        ("idle.tree.json", json!({ "format": 1, "root": { "kind": "wait" } })),
    ]);
    it.panel("Keys");
    it.panel("Definitions");
    for (section, name) in [("World", "alarm: bool"), ("Tags", "mounted"), ("Events", "rest")] {
        it.click(&format!("Add to {section}"));
        it.answer(name);
    }
    it.click("Add a swap to rest");
    it.click("Tree");
    it.click("idle");
    it.panel("Inspector");
    it.panel("Canvas");
    it.select("Fight");
    it.click("mounted");
    it.ctrl(Key::S);
    let project: serde_json::Value = serde_json::from_slice(&std::fs::read(it.path("regraft.json")).unwrap()).unwrap();
    let events = json!({ "rest": [{ "slot": "Combat", "tree": "idle" }] });
    assert_eq!(
        project,
        json!({ "format": 1, "world": { "alarm": { "type": "bool" } }, "tags": ["mounted"], "events": events })
    );
    it.must_see("Node: Fight (Sequence #mounted)");
}

#[test]
fn a_game_node_and_its_parameter_are_renamed_in_every_tree() {
    let mut it = Designer::with_guard();
    it.panel("Game nodes");
    it.click("More for walk_to");
    it.click("Rename…");
    it.answer("stroll");
    it.click("Stroll");
    it.click("More for target");
    it.click("Rename…");
    it.answer("goal");
    it.click("Add to Parameters");
    it.answer("pace: float");
    it.click("Default of pace");
    assert_eq!(**it.editor().workspace.problems(), []);
    let tree = it.tree();
    assert_eq!(
        json!(tree.nodes().nth(2)),
        json!({ "id": "walk", "kind": "stroll", "args": { "goal": { "key": "enemy" } } })
    );
    it.click("More for stroll");
    it.click("Find uses");
    it.must_see("Stroll enemy guard");
}

#[test]
fn renaming_any_name_of_the_samples_keeps_them_valid_and_their_tests_passing() {
    rename_the_samples(&[], |scenario| !scenario.expect.is_empty());
    // The sandbox knows these two by their names, and the tests of intent need them.
    rename_the_samples(&["health", "noise"], |scenario| !scenario.intents.is_empty());
}

fn rename_the_samples(kept_names: &[&str], must_pass: fn(&regraft_formats::ScenarioDoc) -> bool) {
    use regraft_app::model::references::{Symbol, move_file, rename};
    let it = Designer::with_samples();
    let (mut sources, kinds) = (it.editor().workspace.sources().clone(), it.editor().workspace.kinds());
    let project = sources.project().unwrap().clone();
    let refusal = rename(&mut sources, kinds, &Symbol::Event("noise".to_owned()), "sound").unwrap_err();
    assert_eq!(refusal, "The scene of scenarios/stealth_chase.scenario.json knows noise by that name.");
    for file in sources
        .clone()
        .files()
        .filter(|file| file.scenario().is_some_and(|it| !it.intents.is_empty() && !must_pass(it)))
    {
        sources.remove(file.path());
    }
    let mut symbols = std::collections::BTreeMap::new();
    for (file, tree) in sources.files().filter_map(|file| Some((file.path().to_owned(), file.tree()?))) {
        for key in regraft_app::model::keys::visible(tree, &project) {
            let is_local = tree.locals.contains_key(&key.name);
            let symbol =
                if is_local { Symbol::Local { file: file.clone(), name: key.name } } else { Symbol::Key(key.name) };
            symbols.insert(format!("{symbol:?}"), symbol);
        }
    }
    let events = project.events.keys().cloned().map(Symbol::Event);
    let mut definitions = vec![Symbol::EventValue { event: "spotted".to_owned(), name: "at".to_owned() }];
    definitions.extend(
        project.enums["Phase"].iter().map(|name| Symbol::EnumValue { of: "Phase".to_owned(), name: name.clone() }),
    );
    definitions.extend(events.chain(project.enums.keys().cloned().map(Symbol::Enum)));
    definitions.extend(project.tokens.keys().cloned().map(Symbol::Token));
    definitions.extend(project.archetypes.keys().cloned().map(Symbol::Archetype));
    definitions.extend(project.key_sets.keys().chain(project.group_keys.keys()).cloned().map(Symbol::KeySet));
    for symbol in symbols.into_values().chain(definitions).filter(|symbol| !kept_names.contains(&symbol.name())) {
        rename(&mut sources, kinds, &symbol, &format!("new_{}", symbol.name())).unwrap();
    }
    for path in sources.tree_names().map(regraft_formats::tree_file).collect::<Vec<_>>() {
        move_file(&mut sources, kinds, &path, &format!("moved/{path}")).unwrap();
    }
    assert_eq!(regraft::Checker::new(sources.clone()).problems(), []);
    for file in sources.files().filter(|file| file.scenario().is_some_and(must_pass)) {
        let outcome = run_test(&mut Simulator::new(sources.clone()), file, &mut Coverage::default());
        assert!(matches!(outcome, TestOutcome::Passed { .. }), "{}: {outcome:?}", file.path());
    }
}

#[test]
fn every_built_in_icon_exists_and_every_control_has_a_name() {
    use egui::accesskit::Role::{Button, CheckBox, ComboBox, MultilineTextInput, SpinButton, TextInput};
    use egui_kittest::kittest::{NodeT, Queryable};
    let mut it = Designer::with_samples();
    for kind in it.editor().workspace.kinds().all() {
        let name = kind.description.icon.replace('-', "_").to_uppercase();
        assert!(egui_phosphor::regular::ICONS.iter().any(|(known, _)| *known == name), "{} has no icon", kind.name);
    }
    it.click("boss");
    it.select("Slot");
    for panel in
        ["Inspector", "Keys", "Game nodes", "Stubs", "Archetypes", "Definitions", "Scenario", "Search", "Tests"]
    {
        it.panel(panel);
        for control in it.harness.query_all_by(|node| {
            matches!(node.role(), Button | CheckBox | ComboBox | MultilineTextInput | SpinButton | TextInput)
        }) {
            let name = control.accesskit_node().label().unwrap_or_default();
            assert!(name.contains(char::is_alphabetic), "in {panel}, the control at {:?} has no name", control.rect());
        }
    }
}

#[test]
fn a_value_becomes_an_expression_that_follows_a_renamed_key() {
    let tree = json!({ "format": 1, "actor": { "pace": { "type": "float" } }, "root": { "id": "w", "kind": "wait" } });
    let mut it = Designer::with(&[("a.tree.json", tree)]);
    it.select("Wait 1 s");
    it.click("Use an expression for Seconds");
    it.fill("Seconds", "pace * 2");
    let node = it.tree().root.unwrap();
    assert_eq!(serde_json::Value::from(node.args["seconds"].clone()), json!({ "expr": "pace * 2" }));
    let renamed = regraft_app::model::keys::renamed(&node, it.editor().workspace.kinds(), |_| Some("rate".to_owned()));
    assert_eq!(serde_json::Value::from(renamed.unwrap().args["seconds"].clone()), json!({ "expr": "rate * 2" }));
}

#[test]
fn a_guard_in_a_priority_list_shows_that_it_aborts_both() {
    let guard = json!({ "kind": "guard", "args": { "when": "true" }, "children": [{ "kind": "wait" }] });
    let tree = json!({ "format": 1, "root": { "kind": "priority_list", "children": [guard, { "kind": "fail" }] } });
    let mut it = Designer::with(&[("a.tree.json", tree)]);
    it.select("Guard true");
    it.must_see("Both");
    it.must_see("The priority list above decides this.");
}
