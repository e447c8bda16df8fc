//! What the event stream tells a debugger.

use regraft::{Event, Listen};

use serde_json::json;

use crate::harness::{Npc, Project, npc};

/// The events since the last call, a line each.
fn story(npc: &mut Npc) -> Vec<String> {
    let line = |event| match event {
        Event::Entered { node } => format!("{} starts", node.id),
        Event::Exited { node, status } => format!("{} {status:?}", node.id),
        Event::Called { node, status, .. } => format!("{} answers {status:?}", node.id),
        Event::Tested { expression, passed, reads, .. } => format!("{expression} is {passed} with {reads:?}"),
        Event::Refused { node, reason } => format!("{} refused: {reason:?}", node.id),
        Event::Interrupted { branch, by } => format!("{} interrupts {}", by.unwrap().id, branch.id),
        Event::Waiting { action, by } => format!("{} waits for {}", by.unwrap().id, action.id),
        Event::KeyChanged { key, value, mount, by } => {
            format!("{key} = {value} in {mount:?} by {:?}", by.map(|node| node.id))
        }
        other => format!("{other:?}"),
    };
    npc.agent.events().map(line).collect()
}

#[test]
fn a_pre_emption_tells_what_was_searched_what_it_waited_for_and_who_interrupted() {
    let mut npc = npc(r#"priority_list#top[guard#scared(when: "a")[flee:R], combo:UR]"#);
    story(npc.expect(&["combo:U -> Running"]));
    let search = ["scared starts", r#"a is true with [("a", Bool(true))]"#];
    npc.set("a", true).expect(&["combo:R* -> Running"]);
    let pending = ["scared Ready", "combo answers Running", "scared waits for combo"];
    assert_eq!(story(&mut npc), [&["a = true in None by None"][..], &search, &pending].concat());
    npc.expect(&["combo! flee:R -> Running"]);
    let commit =
        ["scared interrupts combo", "combo answers Aborted", "combo Aborted", "flee starts", "flee answers Running"];
    assert_eq!(story(&mut npc), [&search[..], &commit].concat());
}

#[test]
fn a_node_that_fails_without_running_its_branch_says_why() {
    let mut npc = npc(r#"selector[
        ride:S(@tags: {"require": ["mounted"]}),
        chance#luck(percent: 0)[succeed],
        stimulus#alert(event: "noise")[succeed],
        pop#take(list: "items"),
        use_limit#once[x:F],
        cooldown#rest(seconds: 3)[y:F],
    ]"#);
    story(npc.expect(&["x:F y:F -> Failure"]));
    let mut refusals = story(npc.expect(&["-> Failure"]));
    refusals.retain(|line| line.contains("refused"));
    let reasons = [
        r#"ride refused: MissingTag("mounted")"#,
        "luck refused: Chance",
        "alert refused: NoStimulus",
        "take refused: List",
        "once refused: UsedUp",
    ];
    assert_eq!(refusals[..5], reasons);
    assert!(refusals[5].starts_with("rest refused: CoolingDown(1.99"), "{refusals:?}");
}

#[test]
fn a_write_names_the_key_where_it_is_stored_and_only_if_it_changed() {
    let header = serde_json::json!({ "outputs": { "sum": "int" }, "locals": { "seen": { "type": "bool" } } });
    let job = r#"sequence[set#one(key: "sum", value: 3), set#two(key: "sum", value: 3), set#three(key: "seen", value: true)]"#;
    let mut npc =
        Project::new(r#"subtree#call(tree: "job", @remap: {"sum": {"key": "n"}})"#).tree("job", header, job).start();
    let mut writes = story(npc.expect(&["-> Success"]));
    writes.retain(|line| line.contains(" = "));
    assert_eq!(writes, [r#"n = 3 in None by Some("one")"#, r#"seen = true in Some("call") by Some("three")"#]);
}

#[test]
fn each_level_of_listening_hears_only_its_own_events() {
    let mut npc = npc("log");
    let counts = [Listen::Everything, Listen::Notices, Listen::Off].map(|level| {
        npc.agent.listen(level);
        npc.expect(&["-> Success"]).agent.events().count()
    });
    assert_eq!(counts, [3, 1, 0]);
}

#[test]
fn an_archetype_fills_outer_slots_first_whatever_their_order() {
    for slots in [json!({ "Hand": "bow", "Role": "archer" }), json!({ "Role": "archer", "Hand": "bow" })] {
        let project = Project::new(r#"slot(name: "Role", default: "guard")"#)
            .part("guard", r#"slot(name: "Hand")"#)
            .part("archer", r#"slot(name: "Hand")"#)
            .part("bow", "shoot:R")
            .setting("archetypes", json!({ "elf": { "tree": "main", "slots": slots } }));
        crate::harness::Npc::spawn(project.load(), "elf").expect(&["shoot:R -> Running"]);
    }
}
