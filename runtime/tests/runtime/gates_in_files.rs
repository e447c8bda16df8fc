//! A guard or a stimulus at the top of a subtree acts as it would inline.

use serde_json::json;

use crate::harness::Project;

const PATROL: &str = "patrol:R -> Running";
const FLEES: &str = "patrol! flee:R -> Running";

#[test]
fn in_a_priority_list_it_acts_as_both() {
    for site in [r#"subtree(tree: "flee")"#, r#"slot(name: "S", default: "flee")"#, r#"subtree(tree: "middle")"#] {
        let project = Project::new(&format!("priority_list[{site}, patrol:R]"));
        let project = project.part("flee", r#"guard(when: "a")[flee:R]"#).part("middle", r#"subtree(tree: "flee")"#);
        let mut npc = project.start();
        npc.expect(&[PATROL]).set("a", true).expect(&[FLEES]);
        npc.set("a", false).expect(&["flee! patrol:R -> Running"]);
    }
}

#[test]
fn under_a_selector_it_does_what_it_is_set_to() {
    for (aborts, row) in [("lower_priority", FLEES), ("none", PATROL)] {
        let project = Project::new(r#"selector[subtree(tree: "flee"), patrol:R]"#);
        let mut npc = project.part("flee", &format!(r#"guard(when: "a", aborts: "{aborts}")[flee:R]"#)).start();
        assert_eq!(npc.runtime.problems(), []);
        npc.expect(&[PATROL]).set("a", true).expect(&[row]);
    }
}

#[test]
fn a_tree_that_is_swapped_in_brings_its_own_trigger() {
    let project = Project::new(r#"selector[slot(name: "S", when_empty: "failure"), patrol:R]"#);
    let mut npc = project.part("listen", r#"stimulus(event: "noise")[flee:R]"#).start();
    npc.expect(&[PATROL]).swap("S", "listen").expect(&[PATROL]).fire("noise", None).expect(&[FLEES]);
}

#[test]
fn it_sees_the_locals_that_a_call_starts_with() {
    let header = json!({ "requires": { "a": "bool" }, "locals": { "done": { "type": "bool" } } });
    let root =
        r#"guard(when: "a && !done", aborts: "lower_priority")[sequence[set(key: "done", value: true), flee:F/R]]"#;
    let mut npc = Project::new(r#"selector[subtree(tree: "flee"), patrol:R]"#).tree("flee", header, root).start();
    npc.set("a", true).expect(&["flee:F patrol:R -> Running", PATROL]).set("a", false).expect(&[PATROL]);
    npc.set("a", true).expect(&[FLEES]);
}
