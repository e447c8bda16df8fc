//! Vision cones, walls, noises and health.

use regraft_formats::{Json, Property};
use regraft_sandbox::History;
use serde_json::json;

use crate::harness::Project;

const WATCH: &str = r#"watch_for_enemies(found: {"key": "found"}, distance: 8, interval: 0.1)[run_forever]"#;

/// An NPC at (2, 5) that faces right, among `others`.
fn yard(root: &str, mut others: Json) -> Project {
    others["guard"] = json!({ "kind": "npc", "at": [2, 5] });
    Project::new(root).things(others)
}

fn key(history: &History, name: &str) -> Json {
    history.current().to_json()["actor"][name].clone()
}

fn wall() -> Json {
    json!({ "kind": "wall", "at": [5, 5], "size": [0.4, 4] })
}

#[test]
fn an_npc_sees_what_is_in_its_cone_and_neither_hidden_nor_behind_a_wall() {
    let sees = |at: [f64; 2], mut others: Json| {
        others["you"] = json!({ "kind": "player", "at": at });
        key(&yard(WATCH, others).at(1), "found") == "you"
    };
    assert!(sees([8.0, 5.0], json!({})));
    assert!(!sees([11.0, 5.0], json!({})), "too far");
    assert!(!sees([2.0, 9.0], json!({})), "to its side");
    assert!(sees([1.2, 5.0], json!({})), "at its back, but touching");
    assert!(!sees([8.0, 5.0], json!({ "wall": wall() })));
    assert!(sees([6.0, 9.0], json!({ "wall": wall() })), "past the wall's end");
    assert!(!sees([8.0, 5.0], json!({ "bush": { "kind": "bush", "at": [8, 5] } })));
}

#[test]
fn a_walk_to_a_point_goes_round_a_wall_and_fails_when_there_is_no_way() {
    let history = yard("sequence[walk_to_point(point: [8, 5]), run_forever]", json!({ "wall": wall() })).at(20);
    let places: Vec<_> =
        history.ticks().map(|tick| tick.stage.things[tick.stage.find("guard").unwrap()].thing.at).collect();
    assert_eq!(places.last(), Some(&[8.0, 5.0]));
    assert!(places.iter().all(|[x, y]| (x - 5.0).abs() > 0.3 || (y - 5.0).abs() > 2.0), "{places:?}");

    let across = json!({ "wall": { "kind": "wall", "at": [5, 5], "size": [0.4, 10] } });
    assert_eq!(yard("walk_to_point(point: [8, 5])", across).did(1), ["walk_to_point: failure"]);
    // The turning point off this wall's corner lies on the house's side.
    let house = json!({ "house": { "kind": "building", "at": [12, 7], "size": [4, 4] },
        "wall": { "kind": "wall", "at": [8.4, 6], "size": [2, 0.4] } });
    assert_eq!(yard("walk_to_point(point: [12, 7])", house).did(1), ["walk_to_point: failure"]);
}

#[test]
fn a_noise_carries_to_its_radius_and_half_as_far_through_a_wall() {
    let hears = |at: [f64; 2], others: Json| {
        let project = yard(r#"priority_list[stimulus(event: "noise")[work], rest]"#, others);
        let did = project.events(json!([{ "tick": 2, "noise": { "at": at, "radius": 8 } }])).did(2);
        did[1].contains("work")
    };
    assert!(hears([9.0, 5.0], json!({})));
    assert!(!hears([11.0, 5.0], json!({})));
    assert!(!hears([9.0, 5.0], json!({ "wall": wall() })));
    assert!(hears([5.8, 5.0], json!({ "wall": wall() })));
}

#[test]
fn blows_bring_a_player_down_and_then_nobody_looks_for_them() {
    let fight = r#"watch_for_enemies(found: {"key": "found"}, interval: 0.1)[priority_list[
        guard(when: "is_set(found)")[repeat_forever[combo(target: {"key": "found"}, damage: 60)]], run_forever]]"#;
    let history = yard(fight, json!({ "you": { "kind": "player", "at": [3, 5] } })).at(20);
    let you = |tick: &regraft_sandbox::Tick| tick.stage.things[tick.stage.find("you").unwrap()].clone();
    let mut healths: Vec<_> = history.ticks().map(|tick| you(tick).health.unwrap().now).collect();
    healths.dedup();
    assert_eq!(healths, [100.0, 40.0, 0.0]);
    assert!(you(history.current()).is(Property::Down));
    assert_eq!(key(&history, "found"), Json::Null);
}

#[test]
fn damage_to_an_npc_comes_off_its_health_key() {
    let project = yard("work", json!({}))
        .with("main.tree.json", json!({ "actor": { "health": { "type": "int", "default": 50 } } }));
    let hurt = |tick: u64| json!({ "tick": tick, "change": { "guard": { "hurt": 30 } } });
    let project = project.events(json!([hurt(2), hurt(3)]));
    assert_eq!(key(&project.at(2), "health"), 20);
    assert_eq!(project.did(4)[2..], ["", ""]);
    let scratches: Vec<_> =
        (1..=6).map(|tick| json!({ "tick": tick, "change": { "guard": { "hurt": 0.5 } } })).collect();
    assert_eq!(key(&project.events(json!(scratches)).at(6), "health"), 47);
}
