//! The sandbox's nodes take their results from the scene.

use regraft::Status;
use regraft_formats::{Json, Property};
use regraft_sandbox::{Actor, Tick};
use serde_json::json;

use crate::harness::{Project, run_to};
use crate::samples::sample;

fn thing<'a>(tick: &'a Tick, name: &str) -> &'a Actor {
    &tick.stage.things[tick.stage.find(name).unwrap()]
}

fn at_the_door(root: &str, door: Json, me: Json) -> Project {
    Project::new(root).things(json!({
        "me": { "kind": "npc", "at": [6.4, 5], "is": me },
        "house": { "kind": "building", "at": [10, 5], "size": [6, 4] },
        "door": { "kind": "door", "at": [7, 5], "is": door },
    }))
}

#[test]
fn a_door_gives_way_as_its_properties_say() {
    for (action, door, me, works) in [
        ("open", json!([]), json!([]), true),
        ("open", json!(["locked"]), json!(["holding_key"]), false),
        ("unlock", json!(["locked", "sturdy"]), json!(["holding_key"]), true),
        ("unlock", json!(["locked"]), json!([]), false),
        ("smash", json!(["locked"]), json!([]), true),
        ("smash", json!(["locked", "sturdy"]), json!([]), false),
        ("go_through", json!(["open"]), json!([]), true),
        ("go_through", json!([]), json!([]), false),
    ] {
        let history = at_the_door(&format!(r#"{action}(target: {{"key": "door"}})"#), door.clone(), me).at(4);
        let end = history.ticks().skip(1).find(|tick| tick.npcs[0].status != Some(Status::Running)).unwrap();
        assert_eq!(end.npcs[0].status, Some(works.into()), "{action} on {door}");
        assert_eq!(thing(end, "door").is(Property::Open), works, "{action} on {door}");
    }
}

#[test]
fn a_change_to_the_scene_changes_the_result() {
    let project = at_the_door(r#"open(target: {"key": "door"})"#, json!(["locked"]), json!([])).events(json!([
        { "tick": 2, "change": { "door": { "is": [] }, "me": { "at": [1, 1] } } },
        { "tick": 3, "change": { "me": { "at": [6, 5] } } },
    ]));
    assert_eq!(project.did(3), ["open: failure", "open: failure", "open: success"]);
}

#[test]
fn going_through_leads_in_from_outside_and_out_from_inside() {
    let history = at_the_door(r#"go_through(target: {"key": "door"})"#, json!(["open"]), json!([])).at(8);
    let x = |tick| thing(history.tick(tick).unwrap(), "me").thing.at[0];
    assert!(x(4) > 8.0 && x(5) > 7.0 && x(8) < 6.0, "{:?}", [x(4), x(5), x(8)]);
}

#[test]
fn a_walk_goes_round_a_building_at_its_own_speed() {
    let project = Project::new(r#"sequence[walk_to(target: {"key": "foe"}), run_forever]"#).things(json!({
        "me": { "kind": "npc", "at": [2, 5] },
        "house": { "kind": "building", "at": [8, 5], "size": [6, 4] },
        "foe": { "kind": "marker", "at": [14, 5] },
    }));
    let path: Vec<_> = project.at(40).ticks().map(|tick| thing(tick, "me").thing.at).collect();
    assert!(path.iter().all(|[x, y]| (x - 8.0).abs() >= 3.0 || (y - 5.0).abs() >= 2.0));
    assert!(path.windows(2).all(|step| (step[1][0] - step[0][0]).hypot(step[1][1] - step[0][1]) < 0.5001));
    assert_eq!(path[40], [14.0, 5.0]);
}

#[test]
fn the_key_changes_hands() {
    let history = run_to(sample("key_on_guard"), 41);
    let holders = |tick: &Tick| ["guard", "visitor"].map(|name| thing(tick, name).is(Property::HoldingKey));
    assert_eq!([holders(history.tick(0).unwrap()), holders(history.current())], [[true, false], [false, true]]);
}

#[test]
fn a_rider_gets_the_tag_and_takes_the_horse_along() {
    let history = run_to(sample("merchant_and_bandits"), 30);
    let start = history.tick(0).unwrap();
    let now = history.current();
    assert_eq!(now.npcs[0].view.tags, ["mounted"]);
    assert_eq!(thing(now, "horse").thing.at, thing(now, "merchant").thing.at);
    assert_ne!(thing(now, "horse").thing.at, thing(start, "horse").thing.at);
}

#[test]
fn npcs_share_world_keys_and_keep_their_own() {
    let project = Project::new("work")
        .things(json!({
            "second": { "kind": "npc", "at": [1, 1], "tree": "main", "keys": { "stamina": 7, "foe": "first" } },
            "first": { "kind": "npc", "at": [2, 2] },
        }))
        .events(json!([{ "tick": 1, "npc": "second", "set": { "alarm": 2, "name": "first" } }]));
    let history = project.at(1);
    assert_eq!(history.simulation().npc_names().map(|name| &**name).collect::<Vec<_>>(), ["first", "second"]);
    let Tick { npcs, stage, .. } = history.current();
    let keys =
        |npc: usize| json!(["stamina", "foe", "name", "alarm"].map(|key| stage.to_json(npcs[npc].key(key).unwrap())));
    assert_eq!([keys(0), keys(1)], [json!([50, null, "", 2]), json!([7, "first", "first", 2])]);
}

#[test]
fn a_stub_or_another_signature_replaces_a_sandbox_node() {
    let locked = || at_the_door(r#"open(target: {"key": "door"})"#, json!(["locked"]), json!([]));
    assert_eq!(locked().stubs(json!({ "open": { "seconds": 0 } })).did(1), ["open: success"]);
    let params = json!({ "target": { "type": "entity" }, "force": { "type": "int", "default": 1 } });
    let nodes = json!({ "nodes": { "open": { "role": "action", "params": params } } });
    assert_eq!(locked().with("sandbox.nodes.json", nodes).did(1), ["open: running"]);
}

#[test]
fn the_order_of_declared_parameters_is_no_other_signature() {
    let params = json!({ "speed": { "type": "float", "default": 2 }, "target": { "type": "entity" } });
    let nodes = json!({ "nodes": { "walk_to": { "role": "action", "params": params } } });
    let project = Project::new(r#"walk_to(target: {"key": "door"})"#).with("sandbox.nodes.json", nodes).things(json!({
        "me": { "kind": "npc", "at": [1, 5] },
        "door": { "kind": "door", "at": [7, 5] },
    }));
    let history = project.at(2);
    assert!(thing(history.current(), "me").thing.at[0] > 1.0, "a stub would have left it standing");
}

#[test]
fn absurd_speeds_and_durations_keep_everyone_on_the_stage() {
    let actions = [
        ("walk_to", "speed"),
        ("flee_from", "speed"),
        ("flee_from", "distance"),
        ("go_through", "seconds"),
        ("leap_slam", "seconds"),
        ("combo", "seconds"),
        ("combo", "safe_after"),
        ("shoot", "seconds"),
    ];
    for (action, param) in actions {
        for value in ["1.7e308", "-1.7e308", "0.0", "-1.0", "1e-320"] {
            for (dt, door) in [(0.25, [7, 5]), (3600.0, [6, 5]), (1e-300, [6, 5]), (0.25, [-10_000, 10_000])] {
                let root = format!(r#"{action}(target: {{"key": "door"}}, {param}: {value})"#);
                let project = Project::new(&root).scenario(json!({ "dt": dt })).things(json!({
                    "me": { "kind": "npc", "at": [6, 5] },
                    "house": { "kind": "building", "at": [7, 5], "size": [0, 10_000] },
                    "door": { "kind": "door", "at": door, "is": ["open"] },
                }));
                for me in project.at(4).ticks().map(|tick| thing(tick, "me")) {
                    let is_on_stage = (0.0..=16.0).contains(&me.thing.at[0]) && (0.0..=10.0).contains(&me.thing.at[1]);
                    assert!(is_on_stage && me.facing.is_finite() && me.height.is_finite(), "{root}, {dt}: {me:?}");
                }
            }
        }
    }
}
