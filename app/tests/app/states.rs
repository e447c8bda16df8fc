//! State machines, groups and events with values, in the editor.

use egui::{Key, vec2};
use serde_json::{Value as Json, json};

use crate::designer::Designer;

fn with_tree(root: Json) -> Designer {
    let project = json!({
        "format": 1,
        "group_keys": { "squad": { "alert": { "type": "bool" } } },
        "tokens": { "attack": 2 },
        "events": { "call": { "values": { "level": { "type": "int" } } } },
    });
    let nodes = json!({ "format": 1, "nodes": { "threat": { "role": "function", "returns": "int" } } });
    let tree = json!({ "format": 1, "uses": ["squad"], "actor": { "hp": { "type": "int" } }, "root": root });
    Designer::with(&[("regraft.json", project), ("game.nodes.json", nodes), ("boss.tree.json", tree)])
}

fn machine() -> Designer {
    let state = |name: &str| json!({ "id": name, "kind": "run_forever", "name": name });
    with_tree(json!({ "id": "top", "kind": "state_machine", "children": [state("Calm"), state("Angry")] }))
}

fn routes(it: &Designer) -> Vec<String> {
    let tree = it.tree();
    let end = |id: Option<&str>| {
        tree.nodes().find(|node| Some(&*node.id) == id).map_or("-".into(), |node| node.kind.clone() + &node.name)
    };
    let transitions = tree.nodes().filter(|node| node.kind == "transition");
    transitions
        .map(|node| format!("{} > {}", end(node.text_arg("from")), end(node.text_arg("to"))).replace("run_forever", ""))
        .collect()
}

#[test]
fn dragging_from_a_state_makes_a_transition_whose_condition_is_typed_next() {
    let mut it = machine();
    it.drag(it.node("Calm").right_center(), it.node("Angry").center());
    it.type_text("hp < 5");
    assert_eq!(routes(&it), ["Calm > Angry"]);
    it.must_see("To Angry when hp < 5");
    assert_eq!(**it.editor().workspace.problems(), []);

    it.drag(it.node("State machine").right_center(), it.node("Calm").center());
    it.drag(it.node("Angry").right_center(), it.node("State machine").center());
    assert_eq!(routes(&it), ["Calm > Angry", "- > Calm", "Angry > -"]);
    let cards = ["Calm", "Angry", "To Angry", "To Calm", "End with"].map(|label| it.node(label));
    for (position, card) in cards.iter().enumerate() {
        assert!(cards[..position].iter().all(|other| !other.intersects(*card)), "{cards:?}");
    }
}

#[test]
fn transitions_stay_with_a_state_that_is_wrapped_and_go_with_one_that_is_deleted() {
    let mut it = machine();
    it.drag(it.node("Calm").right_center(), it.node("Angry").center());
    it.select("Angry");
    it.press(Key::W);
    it.answer("Timeout");
    assert_eq!(routes(&it), ["Calm > timeout"]);
    it.click_at(it.node("Timeout").center() + vec2(0.0, 2.0));
    it.press(Key::Delete);
    assert_eq!(routes(&it), [""; 0]);
}

#[test]
fn a_guard_that_calls_the_game_shows_how_often() {
    let guard = |when| json!({ "kind": "guard", "args": { "when": when }, "children": [{ "kind": "succeed" }] });
    let it = with_tree(json!({ "kind": "priority_list", "children": [guard("threat() > 1"), guard("hp > 1")] }));
    it.must_see("Guard threat() > 1, every 0.2 s");
    assert!(!it.sees("hp > 1, every"));
}

#[test]
fn a_stimulus_takes_a_value_that_is_fired_by_hand() {
    let mut it =
        with_tree(json!({ "kind": "stimulus", "args": { "event": "call" }, "children": [{ "kind": "run_forever" }] }));
    it.select("Stimulus");
    it.click("level");
    it.click("hp");
    it.must_see("level → hp");
    it.ctrl(Key::S);
    it.panel("Blackboards");
    it.click("Fire an event");
    it.click("call…");
    it.answer("7");
    it.press(Key::F10);
    it.must_see("hp = 7");
}

#[test]
fn the_samples_squad_shows_its_group_and_who_holds_its_tokens() {
    let mut it = Designer::with_samples();
    it.ctrl(Key::P);
    it.answer("squad_flanks");
    it.panel("Blackboards");
    (0..3).for_each(|_| it.press(Key::F10));
    it.must_see("help to red");
    (0..4).for_each(|_| it.press(Key::F10));
    it.must_see("intruder = player");
    it.must_see("ada, bo");
}
