//! A sequence that keeps its progress goes on with the data that it had, or starts over.

use serde_json::json;

use crate::harness::{Npc, Project};

const STEPS: &str = r#"sequence(keep_progress: true)[go:RS, look:RS, set(key: "n", value: "n * 10 + item")]"#;

fn interruptible(branch: &str) -> Project {
    Project::new(&format!(r#"priority_list[guard(when: "a")[fight:R], {branch}]"#))
}

fn interrupt(npc: &mut Npc) -> &mut Npc {
    npc.set("a", true).tick();
    npc.set("a", false)
}

fn finish(npc: &mut Npc) -> serde_json::Value {
    while npc.tick().ends_with("Running") {}
    npc.get("n")
}

#[test]
fn a_call_keeps_its_locals_until_the_sequence_has_finished() {
    let header = json!({ "outputs": { "n": "int" }, "locals": { "mine": { "type": "int" } } });
    let root =
        r#"sequence(keep_progress: true)[set(key: "mine", value: "mine + 7"), go:RS, set(key: "n", value: "mine")]"#;
    let mut npc = interruptible(r#"subtree(tree: "job")"#).tree("job", header, root).start();
    npc.tick();
    assert_eq!(finish(interrupt(&mut npc)), 7);
    assert_eq!(finish(&mut npc), 7, "the next call has fresh locals");
}

#[test]
fn a_loop_goes_on_at_its_item() {
    let project = interruptible(&format!(r#"for_each(list: "items", item: "item")[{STEPS}]"#));
    for ticks in 1..7 {
        let mut npc = project.start();
        npc.set("items", json!([1, 2, 3]));
        for _ in 0..ticks {
            npc.tick();
        }
        interrupt(&mut npc).patch(&project);
        assert_eq!(finish(&mut npc), 123, "interrupted after {ticks} ticks");
    }
}

#[test]
fn if_its_list_has_changed_both_start_over() {
    let mut npc = interruptible(&format!(r#"for_each(list: "items", item: "item")[{STEPS}]"#)).start();
    npc.set("items", json!([1, 2])).expect(&["go:R -> Running", "go:S look:R -> Running"]);
    interrupt(&mut npc).set("items", json!([5])).expect(&["fight! go:R -> Running"]);
    assert_eq!(finish(&mut npc), 5);
}

#[test]
fn the_next_item_does_not_get_the_progress_of_the_last() {
    let root = r#"try_each(list: "items", item: "item")[sequence(keep_progress: true)[go:S, open:F]]"#;
    Project::new(root).start().set("items", json!([1, 2])).expect(&["go:S open:F go:S open:F -> Failure"]);
}

#[test]
fn a_loop_that_has_run_out_keeps_no_locals() {
    let header = json!({ "requires": { "items": "list<int>" }, "outputs": { "n": "int" }, "locals": { "calls": { "type": "int" }, "it": { "type": "int" } } });
    let count = r#"set(key: "calls", value: "calls + 1"), set(key: "n", value: "calls")"#;
    let search = r#"try_each(list: "items", item: "it")[sequence(keep_progress: true)[go:S, open:F]]"#;
    let mut npc = Project::new(r#"subtree(tree: "search")"#)
        .tree("search", header, &format!("sequence[{count}, {search}]"))
        .start();
    npc.set("items", json!([1])).expect(&["go:S open:F -> Failure", "go:S open:F -> Failure"]);
    assert_eq!(npc.get("n"), 1);
}

#[test]
fn a_loop_that_keeps_its_place_goes_on_there_even_if_its_key_was_used_meanwhile() {
    let visit = r#"sequence[set(key: "n", value: "item"), walk:RS]"#;
    let patrol = format!(r#"for_each(list: "items", item: "item", keep_place: true)[{visit}]"#);
    let mut npc = Project::new(&format!(r#"priority_list[guard(when: "a")[fight:R], {patrol}]"#)).start();
    npc.set("items", json!([1, 2, 3])).expect(&["walk:R -> Running", "walk:S walk:R -> Running"]);
    npc.set("a", true).expect(&["walk! fight:R -> Running"]).set("item", 9).set("n", 0).set("a", false);
    assert_eq!(npc.expect(&["fight! walk:R -> Running"]).get("n"), 2);
}
