//! Slots, their contracts, and every source of a swap.

use regraft::{ErrorKind, SlotState};
use serde_json::json;

use crate::harness::Project;

fn armed(root: &str) -> Project {
    Project::new(root).part("sword", "swing:UUR").part("bow", "shoot:R").part("fists", "punch:R")
}

const WEAPON: &str = r#"slot(name: "Weapon", default: "sword")"#;

#[test]
fn an_empty_slot_succeeds_unless_it_is_told_to_fail() {
    assert_eq!(armed(r#"slot(name: "Weapon")"#).start().expect(&["-> Success"]).slot_state("Weapon"), SlotState::Empty);
    armed(r#"slot(name: "Weapon", when_empty: "failure")"#).start().expect(&["-> Failure"]);
}

#[test]
fn a_slot_that_is_not_running_swaps_at_once() {
    let mut npc = armed(WEAPON).start();
    assert_eq!(npc.swap("Weapon", "bow").agent.mounted("Weapon").as_deref(), Some("bow"));
    assert_eq!(npc.notices(), ["Weapon to bow: requested", "Weapon to bow: committed"]);
}

#[test]
fn a_swap_reports_each_stage_and_the_action_that_it_waits_for() {
    let mut npc = armed(WEAPON).start();
    npc.expect(&["swing:U -> Running"]).swap("Weapon", "bow").expect(&["swing:U* -> Running", "swing:R* -> Running"]);
    assert_eq!(
        (npc.slot_state("Weapon"), npc.agent.mounted("Weapon")),
        (SlotState::SwitchPending, Some("sword".into()))
    );
    npc.expect(&["swing! shoot:R -> Running"]);
    assert_eq!(
        npc.notices(),
        ["Weapon to bow: requested", "Weapon to bow: waits for swing", "Weapon to bow: committed"]
    );
}

#[test]
fn the_latest_request_wins() {
    let mut npc = armed(WEAPON).start();
    npc.expect(&["swing:U -> Running"]).swap("Weapon", "bow").expect(&["swing:U* -> Running"]);
    npc.swap("Weapon", "fists").expect(&["swing:R* -> Running", "swing! punch:R -> Running"]);
}

#[test]
fn a_slot_can_be_emptied() {
    let mut npc = armed(r#"slot(name: "Weapon", default: "bow")"#).start();
    npc.expect(&["shoot:R -> Running"]).try_swap("Weapon", None).unwrap();
    assert_eq!(npc.expect(&["shoot! -> Success"]).slot_state("Weapon"), SlotState::Empty);
}

#[test]
fn a_swap_that_breaks_the_contract_is_rejected_and_the_old_tree_runs_on() {
    let mut npc = Project::new(r#"slot(name: "Job", default: "old", results: "success")"#)
        .part("old", "force_success[work:R]")
        .tree("missing", json!({ "requires": { "mana": "int" } }), "succeed")
        .tree("mistyped", json!({ "requires": { "n": "bool" } }), "succeed")
        .tree("meddling", json!({ "outputs": { "alarm": "bool" } }), "succeed")
        .part("failing", "try:S")
        .part("broken", "no_such_kind")
        .part("circular", r#"force_success[subtree(tree: "main")]"#)
        .start();
    npc.expect(&["work:R -> Running"]);
    for (tree, why) in [
        ("missing", "`missing` needs the key `mana`, which `main` doesn't have"),
        ("mistyped", "`mistyped` needs `n` as bool, and here it is int"),
        ("meddling", "`meddling` writes `alarm`, which here is a world key"),
        ("failing", "`failing` can fail, which isn't allowed here"),
        ("broken", "`broken` has errors"),
        ("circular", "a tree can't run inside itself: main → circular → main"),
        ("unknown", "there is no tree `unknown`"),
    ] {
        assert_eq!(npc.try_swap("Job", Some(tree)).unwrap_err().message(), why);
        assert_eq!(npc.notices(), [format!("Job to {tree}: requested"), format!("Job to {tree}: rejected: {why}")]);
        npc.expect(&["work:R -> Running"]);
    }
}

#[test]
fn nested_slots_are_addressed_by_path_or_by_a_bare_name_that_is_unique() {
    let mut npc = armed(r#"parallel[slot(name: "Left", default: "hand"), slot(name: "Right")]"#)
        .part("hand", r#"slot(name: "Weapon", default: "fists")"#)
        .start();
    npc.swap("Weapon", "bow").swap("Right", "hand").expect(&["shoot:R punch:R -> Running"]);
    let ambiguous = npc.try_swap("Weapon", Some("bow")).unwrap_err();
    assert_eq!(ambiguous.message(), "more than one slot is called `Weapon`: use one of Left/Weapon, Right/Weapon");
    npc.swap("Right/Weapon", "bow").expect(&["shoot:R punch! shoot:R -> Running"]);
    assert_eq!(npc.try_swap("Middle", None).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn another_thread_can_request_a_swap() {
    let mut npc = armed(r#"slot(name: "Weapon", default: "fists")"#).start();
    npc.expect(&["punch:R -> Running"]).with(|runtime, agent, _| {
        let swapper = runtime.swapper(agent);
        let requests = move || {
            [("Weapon", "sword"), ("Weapon", "bow"), ("Hat", "bow")].map(|(slot, tree)| swapper.swap(slot, Some(tree)))
        };
        std::thread::spawn(requests).join().unwrap();
    });
    let mut bystander = npc.runtime.spawn("main", 0).unwrap();
    // A request outlasts the frames in which its agent isn't ticked.
    npc.runtime.update();
    npc.runtime.update();
    npc.expect(&["punch! shoot:R -> Running", "shoot:R -> Running"]);
    let rejected = "Hat to bow: rejected: there is no slot `Hat`";
    assert_eq!(
        npc.notices(),
        ["Weapon to bow: requested", "Hat to bow: requested", rejected, "Weapon to bow: committed"]
    );
    npc.runtime.tick(&mut bystander, &mut npc.game, 0.0);
    assert_eq!(npc.game.take_log(), "punch:R");
}

#[test]
fn a_swap_node_fills_a_later_slot_in_the_same_tick() {
    let mut npc = armed(&format!(r#"sequence[swap(slot: "Weapon", tree: "bow"), {WEAPON}]"#)).start();
    assert_eq!(npc.expect(&["shoot:R -> Running"]).notices(), ["Weapon to bow: requested", "Weapon to bow: committed"]);
}

#[test]
fn a_swap_node_waits_for_the_safe_point_of_a_slot_beside_it() {
    armed(&format!(r#"parallel[{WEAPON}, swap(slot: "Weapon", tree: "bow")]"#)).start().expect(&[
        "swing:U -> Running",
        "swing:U* -> Running",
        "swing:R* -> Running",
        "swing! shoot:R -> Running",
    ]);
}

#[test]
fn a_tree_that_swaps_itself_out_starts_nothing_more() {
    armed(r#"slot(name: "Weapon", default: "spear")"#)
        .part("spear", r#"sequence[throw:S, swap(slot: "Weapon", tree: "fists"), gloat:R]"#)
        .start()
        .expect(&["throw:S punch:R -> Running"]);
}

#[test]
fn an_event_mounts_the_tree_that_the_project_maps_it_to() {
    let equip = json!([
        { "with": "bow", "slot": "Weapon", "tree": "bow" },
        { "with": "nothing", "slot": "Weapon", "tree": "fists" },
    ]);
    let mut npc = armed(WEAPON).setting("events", json!({ "equip": equip })).start();
    npc.fire("equip", Some("bow")).expect(&["shoot:R -> Running"]);
    npc.fire("equip", Some("spoon")).expect(&["shoot:R -> Running"]);
    assert_eq!(npc.notices(), ["Weapon to bow: requested", "Weapon to bow: committed"]);
    npc.fire("equip", Some("nothing")).expect(&["shoot! punch:R -> Running"]);
    assert_eq!(npc.runtime.fire(&mut npc.agent, "equp", None).unwrap_err().kind(), ErrorKind::NotFound);
}
