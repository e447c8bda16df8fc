//! Gestures on the canvas.

use egui::{Key, Modifiers, PointerButton, vec2};
use serde_json::json;

use crate::designer::{Designer, guard};

const START: &str = "Selector[Fight[Walk to enemy, Wait 1 s], Log]";

#[test]
fn a_drop_on_a_node_adds_a_child_between_siblings_inserts_and_on_a_wire_wraps() {
    let mut it = Designer::with_guard();
    it.drag_from_palette("Succeed", it.node("Fight").center());
    assert_eq!(it.shape(), "Selector[Fight[Walk to enemy, Wait 1 s, Succeed], Log]");
    it.drag_from_palette("Fail", it.node("Wait").left_center() - vec2(5.0, 0.0));
    assert_eq!(it.shape(), "Selector[Fight[Walk to enemy, Fail, Wait 1 s, Succeed], Log]");
    it.drag_from_palette("Cooldown", it.node("Fight").center_top() - vec2(0.0, 8.0));
    assert_eq!(it.shape(), "Selector[Cooldown 5 s[Fight[Walk to enemy, Fail, Wait 1 s, Succeed]], Log]");
    (0..3).for_each(|_| it.ctrl(Key::Z));
    assert_eq!(it.shape(), START);
    assert!(it.editor().workspace.dirty().is_empty());
}

#[test]
fn a_link_that_cannot_be_made_says_why() {
    let mut it = Designer::with_guard();
    it.drag(it.node("Log").center_top(), it.node("Wait").center());
    it.must_see("Wait takes no children.");
    it.drag(it.node("Fight").center_bottom(), it.node("Selector").center());
    it.must_see("A node can't go inside its own branch.");
    assert_eq!(it.shape(), START);
}

#[test]
fn an_unconnected_node_survives_a_save_and_can_be_wired_in() {
    let mut it = Designer::with_guard();
    it.drag_from_palette("Succeed", it.node("Log").center() + vec2(200.0, 200.0));
    it.ctrl(Key::S);
    assert_eq!(it.on_disk("guard.tree.json").editor.loose[0].node.kind, "succeed");
    it.drag(it.node("Selector").center_bottom(), it.node("Succeed").center());
    assert_eq!(it.shape(), "Selector[Fight[Walk to enemy, Wait 1 s], Log, Succeed]");
}

#[test]
fn a_wire_released_on_empty_space_opens_the_search() {
    let mut it = Designer::with_guard();
    it.drag(it.node("Fight").center_bottom(), it.node("Walk to").left_center() + vec2(-90.0, 60.0));
    it.answer("wait 2.5");
    assert_eq!(it.shape(), "Selector[Fight[Wait 2.5 s, Walk to enemy, Wait 1 s], Log]");
}

#[test]
fn a_dragged_node_carries_its_branch_and_stays_until_tidied() {
    let mut it = Designer::with_guard();
    let gap = |it: &Designer, a, b| it.node(a).center() - it.node(b).center();
    let (to_child, to_parent) = (gap(&it, "Fight", "Wait"), gap(&it, "Fight", "Selector"));
    it.drag(it.node("Fight").center(), it.node("Fight").center() + vec2(-80.0, 90.0));
    assert_eq!(it.shape(), START);
    assert!((gap(&it, "Fight", "Wait") - to_child).length() < 1.0);
    assert!((gap(&it, "Fight", "Selector") - to_parent - vec2(-80.0, 90.0)).length() < 2.0);
    it.press(Key::T);
    assert!((gap(&it, "Fight", "Selector") - to_parent).length() < 1.0);
}

#[test]
fn dragging_past_a_sibling_reorders_and_onto_a_composite_moves() {
    let mut it = Designer::with_guard();
    it.drag(it.node("Walk to").center(), it.node("Wait").right_center() + vec2(10.0, 70.0));
    assert_eq!(it.shape(), "Selector[Fight[Wait 1 s, Walk to enemy], Log]");
    assert!(it.node("Wait").center().x < it.node("Walk to").center().x);
    it.drag(it.node("Log").center(), it.node("Fight").center());
    it.ctrl(Key::S);
    let saved = it.on_disk("guard.tree.json");
    assert_eq!(saved.nodes().map(|node| node.id.as_str()).collect::<Vec<_>>(), ["top", "fight", "wait", "walk", "log"]);
}

#[test]
fn a_box_or_a_held_key_selects_several_nodes() {
    let mut it = Designer::with_guard();
    it.drag(it.node("Walk to").left_center() - vec2(30.0, 0.0), it.node("Wait").center() + vec2(0.0, 40.0));
    assert_eq!(it.editor().selection(), ["walk", "wait"]);
    it.click_with(it.node("Log").center(), PointerButton::Primary, Modifiers::COMMAND, 1);
    it.press(Key::Delete);
    assert_eq!(it.shape(), "Selector[Fight]");
    it.ctrl(Key::Z);
    assert_eq!(it.shape(), START);
}

#[test]
fn folds_and_notes_are_saved() {
    let mut it = Designer::with_guard();
    it.select("Fight");
    it.press(Key::C);
    assert!(!it.sees("Node: Wait"));
    it.hover(it.node("Log").center() + vec2(200.0, 100.0));
    it.press(Key::N);
    it.type_text("守卫 \"note\"");
    it.ctrl(Key::S);
    let editor = it.on_disk("guard.tree.json").editor;
    assert!(editor.folded.contains("fight"));
    assert_eq!(editor.notes[0].text, "守卫 \"note\"");
}

#[test]
fn the_view_pans_zooms_and_fits() {
    let mut it = Designer::with_guard();
    let before = it.node("Fight");
    it.press(Key::Equals);
    assert!(it.node("Fight").width() > before.width() * 1.2);
    let zoomed = it.node("Fight");
    it.hover(zoomed.center() + vec2(0.0, 300.0));
    it.harness.event(egui::Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, 40.0),
        modifiers: Modifiers::NONE,
        phase: egui::TouchPhase::Move,
    });
    it.harness.run_steps(20);
    assert!(it.node("Fight").top() > zoomed.top() + 20.0);
    it.press(Key::F);
    assert!(it.node("Fight").min.distance(before.min) < 1.0);
}

#[test]
fn a_double_click_enters_a_slot_and_the_breadcrumb_leads_back() {
    let mut main = guard();
    main["root"]["children"][1] =
        json!({ "id": "slot", "kind": "slot", "args": { "name": "Combat", "default": "parts/idle" } });
    let mut it = Designer::with(&[
        ("guard.tree.json", main),
        ("parts/idle.tree.json", json!({ "format": 1, "root": { "kind": "run_forever" } })),
    ]);
    it.click_with(it.node("Slot").center(), PointerButton::Primary, Modifiers::NONE, 2);
    assert_eq!(it.shape(), "Run forever");
    it.click("Back to guard");
    assert_eq!(it.editor().selection(), ["slot"]);
    assert_eq!(it.editor().tabs.all().len(), 2);
}
