//! What behavior3js and behavior3lua do in their corners.

use serde_json::{Value, json};

use super::{Imported, import};

/// A `Priority` of `Alarm` and this node, whose children can be `a` and `b`.
fn below_an_alarm(node: &Value) -> Imported {
    let tree = json!({ "title": "main", "root": "top", "nodes": {
        "top": { "name": "Priority", "children": ["alarm", "node"] },
        "alarm": { "name": "Alarm" }, "node": node, "a": { "name": "A" }, "b": { "name": "B" } } });
    import(&[("a.json", &tree.to_string())], false)
}

fn lua(root: &Value) -> Imported {
    let settings = json!([{ "name": "A", "type": "Action" }, { "name": "Wrap", "type": "Action", "children": 1 }]);
    let tree = json!({ "name": "main", "root": root });
    import(&[("a.json", &tree.to_string()), ("x.b3-setting", &settings.to_string())], false)
}

#[test]
fn a_remembering_node_resumes_only_after_an_earlier_child_has_been_running() {
    for (kind, scripts, first) in [("MemSequence", "A:s B:r", "A:s"), ("MemPriority", "A:f B:r", "A:f")] {
        let imported = below_an_alarm(&json!({ "name": kind, "children": ["a", "b"] })).unwarned();
        assert_eq!(imported.trace(&format!("Alarm:frf {scripts}"), 3)[2], "Alarm:f B:r = r");
        assert_eq!(imported.trace(&format!("Alarm:frsf {scripts}"), 4)[3], "Alarm:f B:r = r");
        assert_eq!(imported.trace(&format!("Alarm:fsf {scripts}"), 3)[2], format!("Alarm:f {first} B:r = r"));
    }
    let sequence = below_an_alarm(&json!({ "name": "MemSequence", "children": ["a", "b"] }));
    assert_eq!(sequence.trace("Alarm:f A:s B:f", 2)[1], "Alarm:f A:s B:f = f");
}

#[test]
fn an_interrupted_loop_keeps_its_count_and_a_wait_is_marked() {
    let twice = below_an_alarm(&json!({ "name": "Repeater", "properties": { "maxLoop": 2 }, "child": "a" })).unwarned();
    assert_eq!(twice.trace("Alarm:frf A:srs", 3), ["Alarm:f A:s A:r = r", "Alarm:r A:a = r", "Alarm:f A:s = s"]);
    below_an_alarm(&json!({ "name": "Wait", "properties": { "milliseconds": 500 } })).must_say("its time runs on");
}

#[test]
fn a_negative_limit_lets_nothing_through() {
    let limiter = below_an_alarm(&json!({ "name": "Limiter", "properties": { "maxLoop": -1 }, "child": "a" }));
    assert_eq!(limiter.trace("Alarm:f A:s", 1), ["Alarm:f = f"]);
}

#[test]
fn a_lua_actions_child_is_unconnected_unless_its_settings_give_it_one() {
    let action = lua(&json!({ "name": "A", "children": [{ "name": "B" }] }));
    assert_eq!(action.trace("A:s B:s", 1), ["A:s = s"]);
    assert_eq!(action.file("main.tree.json")["editor"]["loose"][0]["node"]["kind"], "B");
    let wrapper = lua(&json!({ "name": "Wrap", "children": [{ "name": "B" }] })).unwarned();
    assert_eq!(wrapper.file("main.tree.json")["root"]["children"][0]["kind"], "B");
}

#[test]
fn a_disabled_lua_child_gives_up_its_place() {
    let off = json!({ "name": "A", "disabled": true });
    let if_else = lua(&json!({ "name": "IfElse", "children": [off, { "name": "B" }, { "name": "C" }] }));
    assert_eq!(if_else.trace("B:s C:f", 1), ["B:s C:f = f"]);
    assert_eq!(lua(&json!({ "name": "Selector", "children": [off] })).trace("", 1), ["= f"]);
}

#[test]
fn lua_loops_and_waits_take_as_many_ticks_as_they_did() {
    let around_a = |name: &str, args: Value| lua(&json!({ "name": name, "args": args, "children": [{ "name": "A" }] }));
    let endless = around_a("RepeatUntilSuccess", json!({})).unwarned();
    assert_eq!(endless.trace("A:frfs", 3), ["A:f = r", "A:r = r", "A:f A:s = s"]);
    let limited = around_a("RepeatUntilFailure", json!({ "maxLoop": 2 })).unwarned();
    assert_eq!(limited.trace("A:s", 3), ["A:s = r", "A:s = r", "= f"]);
    assert_eq!(around_a("Repeat", json!({ "count": -1 })).trace("A:f", 1), ["= s"]);
    assert_eq!(lua(&json!({ "name": "Wait", "args": { "time": 0 } })).trace("", 2), ["= r", "= s"]);
}
