//! Nodes and keys as a designer types them, and the Inspector's fields.

use egui::{Key, Modifiers, PointerButton, vec2};
use regraft_app::model::label::Label;
use serde_json::json;

use crate::designer::{Designer, guard};

fn selected_label(it: &Designer) -> String {
    let tree = it.editor().open_tree().unwrap();
    Label::of(&it.editor().selected().unwrap(), tree.doc, tree.kinds).text()
}

#[test]
fn a_typed_node_may_be_misspelt_shortened_or_written_as_its_label() {
    let mut it = Designer::with_samples();
    it.command("watchman.tree");
    it.select("Guard brain");
    for (typed, label) in [
        ("look arond", "Look around 2 s"),
        ("look arond 3", "Look around 3 s"),
        ("priority Guard brain", "Guard brain (Priority list)"),
        ("priority Day", "Day (Priority list)"),
        ("priority Town life", "Town life (Priority list)"),
        ("wiat", "Wait 1 s"),
        ("for each waypoint in route", "For each waypoint in route"),
        ("pop route -> waypoint", "Pop route into waypoint"),
        ("wait (sight * 2)", "Wait (sight * 2) s"),
        ("wait 2 #archer !#mounted", "Wait 2 s #archer !#mounted"),
    ] {
        it.add(typed);
        assert_eq!(selected_label(&it), label);
    }
}

#[test]
fn every_label_of_the_stealth_guard_types_the_node_that_it_stands_for() {
    let it = Designer::with_samples();
    let workspace = &it.editor().workspace;
    let tree = workspace.tree("watchman.tree.json").unwrap();
    let keys = regraft_app::model::keys::visible(tree, &workspace.project());
    let label = |node: &regraft_formats::Node| Label::of(node, tree, workspace.kinds()).text();
    for node in tree.nodes() {
        let text = label(&regraft_formats::Node { name: String::new(), ..node.clone() });
        let (kind, rest) = workspace.kinds().search(&text)[0];
        assert_eq!(label(&kind.instantiate(rest, &keys)), text);
    }
}

#[test]
fn a_new_key_takes_a_type_and_a_value_and_refuses_a_type_that_is_none() {
    let mut it = Designer::with_guard();
    it.panel("Keys");
    for typed in ["armour: int = 100", "pace = 1.5", "route: list<entity>", "mood: itn"] {
        it.click("Add to Actor");
        it.answer(typed);
    }
    it.must_see("There is no type itn.");
    let actor = json!(it.tree().actor);
    assert_eq!(actor["armour"], json!({ "type": "int", "default": 100 }));
    assert_eq!(actor["pace"], json!({ "type": "float", "default": 1.5 }));
    assert_eq!(actor["route"], json!({ "type": "list<entity>" }));
}

#[test]
fn escape_puts_an_expression_back() {
    let mut it = Designer::with_guard();
    it.add("condition health > 5");
    it.fill("When", "health <");
    it.press(Key::Escape);
    assert_eq!(selected_label(&it), "Condition health > 5");
}

#[test]
fn an_edit_goes_to_every_selected_node_that_has_the_field() {
    let mut it = Designer::with_guard();
    it.select("Log");
    it.add("wait 3");
    for label in ["Log", "Wait 1 s"] {
        it.click_with(it.node(label).center(), PointerButton::Primary, Modifiers::COMMAND, 1);
    }
    it.fill("Seconds", "7");
    it.press(Key::Enter);
    assert_eq!(it.shape(), "Selector[Fight[Walk to enemy, Wait 7 s], Log, Wait 7 s]");
    assert!(it.tree().nodes().find(|node| node.id == "log").unwrap().args.is_empty());
    it.command("Change kind");
    it.answer("fail");
    assert_eq!(it.shape(), "Selector[Fight[Walk to enemy, Fail], Fail, Fail]");
}

#[test]
fn the_bind_button_asks_and_a_callers_key_joins_the_contract() {
    let mut main = guard();
    main["root"]["children"][1] = json!({ "kind": "subtree", "args": { "tree": "rest" } });
    let rest = json!({ "format": 1, "root": { "kind": "sequence", "children": [{ "kind": "wait" }] } });
    let mut it = Designer::with(&[("guard.tree.json", main), ("rest.tree.json", rest)]);
    it.command("rest.tree");
    it.select("Wait");
    it.click("Use a key for Seconds");
    assert_eq!(selected_label(&it), "Wait 1 s");
    it.click("health, from guard");
    it.add("walk to enemy");
    assert_eq!(it.shape(), "Sequence[Wait health s, Walk to enemy]");
    assert_eq!(json!(it.tree().requires), json!({ "health": "int", "enemy": "entity" }));
}

#[test]
fn a_typed_event_is_declared_with_its_values() {
    let mut it = Designer::with_guard();
    it.add("send spotted, who = enemy");
    it.click("Add the event spotted");
    assert_eq!(
        json!(it.editor().workspace.project().events),
        json!({ "spotted": { "values": { "who": { "type": "entity" } } } })
    );
}

#[test]
fn a_flag_for_imports_is_folded_away() {
    let mut it = Designer::with_guard();
    it.select("Fight");
    assert!(it.sees("Keep progress") && !it.sees("Restart on abort"));
    it.click("For imported trees");
    it.must_see("Restart on abort");
}

#[test]
fn in_a_listed_branch_each_half_of_a_leaf_stands_for_the_gap_beside_it() {
    let steps = |from: u32| {
        (from..from + 5).map(|seconds| json!({ "kind": "wait", "args": { "seconds": seconds } })).collect::<Vec<_>>()
    };
    let branches = [1, 11].map(|from| json!({ "kind": "sequence", "children": steps(from) }));
    let mut it = Designer::with(&[(
        "a.tree.json",
        json!({ "format": 1, "root": { "kind": "selector", "children": branches } }),
    )]);
    it.drag_from_palette("Fail", it.node("Wait 2 s").center() - vec2(0.0, 2.0));
    it.drag_from_palette("Succeed", it.node("Wait 4 s").center() + vec2(0.0, 2.0));
    assert!(it.shape().contains("[Wait 1 s, Fail, Wait 2 s, Wait 3 s, Wait 4 s, Succeed, Wait 5 s]"), "{}", it.shape());
}

#[test]
fn a_very_large_tree_is_laid_out_as_a_page() {
    let branch = json!({ "kind": "sequence", "children": vec![json!({ "kind": "wait" }); 8] });
    let region = json!({ "kind": "selector", "children": vec![branch; 12] });
    let it = Designer::with(&[(
        "a.tree.json",
        json!({ "format": 1, "root": { "kind": "selector", "children": vec![region; 30] } }),
    )]);
    let shape = it.editor().tabs.active().unwrap().layout.bounds().aspect_ratio();
    assert!((0.8..4.0).contains(&shape), "{shape}");
}

#[test]
fn coverage_follows_a_renamed_tree_and_says_nothing_of_newer_nodes() {
    let mut it =
        Designer::with(&[("guard.tree.json", guard()), ("a.scenario.json", json!({ "format": 1, "tree": "guard" }))]);
    it.press(Key::F6);
    it.click_with(it.rect("guard").center(), PointerButton::Secondary, Modifiers::NONE, 1);
    it.click("Rename or move…");
    it.answer("sentry");
    it.select("Log");
    it.add("wait 9");
    let unreached: Vec<_> = it.labels().into_iter().filter(|label| label.starts_with("Never reached")).collect();
    assert_eq!(unreached, ["Never reached: Log sentry"]);
}

#[test]
fn an_ordinary_verb_is_not_taken_for_a_built_in() {
    let it = Designer::with_guard();
    for verb in ["eat", "sit", "rest"] {
        assert!(it.editor().workspace.kinds().search(verb).is_empty(), "{verb}");
    }
}

#[test]
fn missing_keys_get_types_that_go_together_and_can_move_to_the_group() {
    let main = json!({ "format": 1, "actor": {}, "root": { "id": "top", "kind": "sequence" } });
    let mut it = Designer::with(&[("guard.tree.json", main)]);
    it.select("Sequence");
    for node in ["pop pauses into pause", "wait pause", "push pause onto pauses"] {
        it.add(node);
    }
    it.panel("Keys");
    it.click("Add the missing keys: pauses, pause");
    assert_eq!(it.tree().actor.unwrap()["pauses"].ty.to_string(), "list<float>");
    it.click("More for pauses");
    it.click("Move to Group keys shared");
    assert_eq!(**it.editor().workspace.problems(), []);
    assert!(it.editor().workspace.project().group_keys["shared"].contains_key("pauses"));
    assert_eq!(it.tree().actor.unwrap().keys().collect::<Vec<_>>(), ["pause"]);
}
