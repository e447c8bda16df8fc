//! Each kind of answer to "why?". Nodes appear by their ids.

use regraft::{Checker, NodeRef};
use regraft_formats::Json;
use regraft_sandbox::debug::why;
use regraft_sandbox::{History, Simulation};
use serde_json::json;

use crate::harness::{Project, node, past, text};
use crate::samples::{SAMPLES, scenarios};

fn checked(history: &History) -> Checker {
    Checker::new(history.simulation().sources().clone())
}

#[track_caller]
fn assert_why(project: &Project, tick: u64, address: &str, answer: &str) {
    let history = project.at(tick);
    assert_eq!(text(&why(&past(&history), &checked(&history), &node(address))), answer);
}

fn set_at(tick: u64, keys: Json) -> Json {
    json!([{ "tick": tick, "set": keys }])
}

#[test]
fn a_false_guard_names_the_key_its_value_and_who_set_it() {
    let project = Project::new(
        r#"sequence[set#Sprint(key: "stamina", value: "12"), work, guard(when: "stamina > 20")[rest#Attack]]"#,
    );
    let answer = "Attack wasn't tried: its guard `stamina > 20` was false. `stamina` was 12, set by Sprint at tick 1.";
    assert_why(&project, 4, "Attack", answer);
}

#[test]
fn a_key_can_be_unchanged_or_set_by_the_game_or_by_a_stub() {
    let project = Project::new(r#"sequence[work#Work, condition#Test(when: "scared && stamina + alarm < 0")]"#);
    let project = project.stubs(json!({ "work": { "seconds": 0, "writes": { "stamina": 3 } } }));
    let answer = "Test failed: `scared && stamina + alarm < 0` was false. `scared` was false, its starting value. \
                  `stamina` was 3, set by Work at tick 1. `alarm` was 4, set by the game at tick 2.";
    assert_why(&project.events(set_at(2, json!({ "alarm": 4 }))), 3, "Test", answer);
}

#[test]
fn a_write_that_is_no_longer_remembered_is_not_called_a_starting_value() {
    let history = Project::new(r#"condition#Test(when: "scared")"#).events(set_at(2, json!({ "scared": true }))).at(9);
    let answer = why(&past(&history)[5..], &checked(&history), &node("Test"));
    assert_eq!(text(&answer), "Test succeeded: `scared` was true. `scared` was true, since before tick 5.");
}

#[test]
fn a_remapped_key_is_followed_to_where_it_lives() {
    let project = Project::new(
        r#"sequence[set#Tire(key: "stamina", value: "2"), subtree#Outer(tree: "outer", @remap: {"energy": {"key": "stamina"}})]"#,
    )
    .subtree(
        "outer",
        json!({ "requires": { "energy": "int" } }),
        r#"subtree#Inner(tree: "inner", @remap: {"fuel": {"key": "energy"}, "cost": 5})"#,
    )
    .subtree("inner", json!({ "requires": { "fuel": "int", "cost": "int" } }), r#"condition#Test(when: "fuel > cost")"#);
    let answer = "Test failed: `fuel > cost` was false. `fuel` stands for `stamina` here. \
                  `stamina` was 2, set by Tire at tick 1. `cost` was 5, as Inner remaps it.";
    assert_why(&project, 1, "inner:Outer/Inner/Test", answer);
}

#[test]
fn a_local_is_not_confused_with_an_earlier_call_or_an_outer_key() {
    let project = Project::new(r#"sequence[set(key: "stamina", value: "0"), subtree#Call(tree: "part")]"#).subtree(
        "part",
        json!({ "locals": { "stamina": { "type": "int" } } }),
        r#"sequence[condition#Test(when: "stamina == 0"), set(key: "stamina", value: "1"), set(key: "stamina", value: "0")]"#,
    );
    let history = project.at(2);
    let answer = text(&why(&past(&history), &checked(&history), &node("part:Call/Test"))[..2]);
    assert_eq!(answer, "Test succeeded: `stamina == 0` was true. `stamina` was 0, its starting value.");
}

#[test]
fn a_node_that_runs_says_what_let_it() {
    let fallback = Project::new(r#"selector[condition#Scared(when: "scared"), work#Work]"#);
    let answer = "Work has been running since tick 1. It got its turn at tick 1, because Scared failed. \
                  Scared failed: `scared` was false. `scared` was false, its starting value.";
    assert_why(&fallback, 2, "Work", answer);

    let guarded = Project::new(r#"guard#Fit(when: "stamina > 20")[sequence[work#First, rest#Second]]"#);
    let grounds = "Its guard `stamina > 20` was true at tick 1. `stamina` was 50, its starting value.";
    assert_why(&guarded, 2, "Fit", &format!("Fit has been running since tick 1. {grounds}"));
    assert_why(&guarded, 4, "First", &format!("First ran, and succeeded. {grounds}"));
    let answer = "Second has been running since tick 4. It got its turn at tick 4, after First succeeded.";
    assert_why(&guarded, 5, "Second", answer);

    let waiting = Project::new(r#"wait_until#Wait(when: "scared")"#);
    let answer = "Wait has been running since tick 1. It is waiting for `scared` to be true. \
                  `scared` was false, its starting value.";
    assert_why(&waiting, 3, "Wait", answer);
}

#[test]
fn an_impulse_and_a_stimulus_are_named_as_causes() {
    let impulse = Project::new(r#"selector[impulse#Panic(when: "true", target: "Hide"), rest, work#Hide]"#);
    let answer = "Hide has been running since tick 1. Hide was borrowed by the impulse Panic. \
                  Its guard `true` was true at tick 1.";
    assert_why(&impulse, 2, "Hide", answer);

    let stimulus = Project::new(r#"selector[stimulus#Ear(event: "noise")[rest#Look], work#Work]"#)
        .events(json!([{ "tick": 2, "fire": { "event": "noise" } }]));
    let cause = "The event `noise` switched Ear on at tick 2.";
    assert_why(
        &stimulus,
        1,
        "Look",
        "Look wasn't tried. Ear is off: its event hasn't fired lately. \
 Ear is being watched, and takes over once its event fires.",
    );
    assert_why(&stimulus, 2, "Work", &format!("Work was aborted by Ear, which comes before it. {cause}"));
    assert_why(&stimulus, 3, "Look", &format!("Look has been running since tick 2. {cause}"));
}

#[test]
fn a_failure_is_traced_to_its_cause() {
    for (root, tick, answer) in [
        ("fail#It", 1, "It ran, and failed."),
        ("sequence#It[succeed, fail#A, work]", 1, "It failed, because A did."),
        ("parallel#It[work, fail#A]", 1, "It failed, because A did."),
        ("invert#It[succeed#A]", 1, "It failed after A succeeded."),
        (
            "selector#It[fail#A, succeed(@disabled: true), fail#B]",
            1,
            "It failed, because every one of its children did. A ran, and failed. B ran, and failed.",
        ),
        (r#"subtree#It(tree: "part")"#, 1, "It failed, because Inside did."),
        (r#"slot#It(name: "Job", when_empty: "failure")"#, 1, "It failed, because nothing is mounted in it."),
        (r#"work#It(@tags: {"require": ["mounted"]})"#, 1, "It needs the tag `mounted`, which the NPC lacks."),
        ("cooldown#It(seconds: 2)[work]", 5, "It has 1.75 s left to wait."),
        ("use_limit#It[work]", 5, "It has been used up."),
        ("chance#It(percent: 0)[work]", 1, "It rolled the dice, and lost."),
        (r#"pop#It(list: "numbers")"#, 1, "It failed: `numbers` was empty."),
        (r#"switch#It(value: "1")[work(@branch: {"case": 2})]"#, 1, "It has no case for `1`."),
    ] {
        assert_why(&Project::new(root).subtree("part", json!({}), "fail#Inside"), tick, "It", answer);
    }
}

#[test]
fn a_games_node_is_not_mistaken_for_the_built_in_that_it_hides() {
    let nodes = json!({ "slot": { "role": "action" }, "parallel": { "role": "composite" } });
    let project = |root: &str| {
        Project::new(root)
            .with("hiding.nodes.json", json!({ "nodes": nodes }))
            .stubs(json!({ "slot": { "seconds": 0, "result": "failure" } }))
    };
    assert_why(&project("slot#It"), 1, "It", "It ran, and failed.");
    let answer = "It has been running since tick 1. It got its turn at tick 1, after A succeeded.";
    assert_why(&project("parallel[succeed#A, work#It]"), 1, "It", answer);
}

#[test]
fn a_forced_result_says_so() {
    let force = json!([{ "tick": 1, "force": { "tree": "main", "node": "It", "result": "failure" } }]);
    assert_why(&Project::new("work#It").events(force), 1, "It", "It was forced to give its result.");
}

#[test]
fn a_node_that_did_not_run_says_what_came_between() {
    for (root, tick, answer) in [
        ("work#It", 0, "Nothing has run yet."),
        ("work", 1, "It isn't wired into the tree that is running."),
        ("sequence[work, invert#Off(@disabled: true)[rest#It]]", 1, "Off is disabled."),
        ("sequence[work#A, rest#It]", 1, "It wasn't reached: A comes first, and is still running."),
        ("selector[succeed#A, rest#It]", 1, "It wasn't needed: A succeeded first."),
        ("sequence[fail#A, rest#It]", 1, "It wasn't reached: A ended the branch first. A ran, and failed."),
        ("delay#A[rest#It]", 1, "It wasn't reached: A didn't start a child in this tick."),
        ("sequence[succeed#It, work#A]", 2, "It succeeded at tick 1, and A has the turn now."),
        ("sequence[succeed#It, work]", 4, "It succeeded at tick 1."),
        ("selector[fail#It, work#A]", 2, "It had its chance at tick 1, and A has the turn now. It ran, and failed."),
        ("selector[fail#It, work]", 4, "It had its chance at tick 1. It ran, and failed."),
        ("if_else[succeed#Test, work#A, rest#It]", 2, "It wasn't chosen: A was. Test ran, and succeeded."),
        (
            r#"utility_selector[work#A(@branch: {"score": 2}), rest#It]"#,
            1,
            "It wasn't chosen: A was. It scored 1.0, and A scored 2.0.",
        ),
        (
            r#"switch#Mood(value: "2")[work#A(@branch: {"case": 2}), rest#It]"#,
            2,
            "It wasn't chosen: A was. Mood chose by `2`.",
        ),
    ] {
        assert_why(&Project::new(root), tick, "It", answer);
    }
}

#[test]
fn a_false_guard_says_whether_it_will_be_checked_again() {
    let start = "Fear had its chance at tick 1, and Work has the turn now. Fear failed: `scared` was false. \
                 `scared` was false, its starting value.";
    for (aborts, end) in [
        ("none", "Fear isn't checked again while a later branch runs. Set its `aborts` to pre-empt."),
        ("both", "Fear is being watched, and takes over once its condition is true."),
    ] {
        let root = format!(r#"selector[guard#Fear(when: "scared", aborts: "{aborts}")[rest], work#Work]"#);
        assert_why(&Project::new(&root), 2, "Fear", &format!("{start} {end}"));
    }
}

#[test]
fn a_watched_guard_is_explained_by_its_latest_test() {
    let project = Project::new(r#"priority_list[guard#Panic(when: "alarm > 1")[rest#Hide], work]"#);
    let answer = "Hide isn't running: its guard `alarm > 1` was false at tick 2. `alarm` was 1, set by the game at tick 2. \
                  Panic is being watched, and takes over once its condition is true.";
    assert_why(&project.events(set_at(2, json!({ "alarm": 1 }))), 3, "Hide", answer);
}

#[test]
fn a_subtrees_node_points_outwards() {
    let project = Project::new(r#"sequence[work#A, slot#Job(name: "Job", default: "nap")]"#)
        .subtree("nap", json!({}), "rest#It")
        .subtree("other", json!({}), "rest#It");
    let answer = "It runs inside Job. Job wasn't reached: A comes first, and is still running.";
    assert_why(&project, 1, "nap:Job/It", answer);
    assert_why(&project, 1, "other:Job/It", "It didn't run: `other` isn't mounted in this NPC.");
}

#[test]
fn an_abort_names_what_interrupted() {
    let scare = "`scared` was true, set by the game at tick 2.";
    for (root, cause) in [
        (
            r#"guard#A(when: "!scared", aborts: "self")[work#It]"#,
            format!(" by A, because `!scared` turned false. {scare}"),
        ),
        (
            r#"priority_list[guard#A(when: "scared")[rest], work#It]"#,
            format!(" by A, because `scared` turned true. {scare}"),
        ),
        (
            r#"reactive_sequence[condition#A(when: "!scared"), work#It]"#,
            format!(" by A, because `!scared` turned false. {scare}"),
        ),
        (
            r#"reactive_if_else[condition#A(when: "scared"), rest, work#It]"#,
            format!(" by A, because `scared` turned true. {scare}"),
        ),
        (
            r#"switch#A(value: "scared", recheck: true)[rest(@branch: {"case": true}), work#It]"#,
            format!(" by A, because `scared` changed. {scare}"),
        ),
        ("timeout#A(seconds: 0.25)[work#It]", ", because A ran out.".to_owned()),
        ("parallel#A(successes: 1)[wait(seconds: 0.25), work#It]", ", because A had its result.".to_owned()),
        (
            r#"priority_list[work#It(@tags: {"forbid": ["mounted"]}), rest]"#,
            ". It forbids the tag `mounted`, which the NPC has. It is being watched, and takes over once the NPC's tags match.".to_owned(),
        ),
        (
            r#"priority_list[rest#A(@tags: {"require": ["mounted"]}), work#It]"#,
            " by A, which comes before it. The NPC's tags have come to match those of A.".to_owned(),
        ),
    ] {
        let project = Project::new(root).events(json!([{ "tick": 2, "set": { "scared": true }, "tags": ["mounted"] }]));
        assert_why(&project, 2, "It", &format!("It was aborted{cause}"));
    }
}

#[test]
fn a_wait_for_a_safe_point_is_told_from_both_sides() {
    let project = Project::new(r#"priority_list[guard#Fear(when: "scared")[rest#Flee], work#Leap]"#)
        .stubs(json!({ "work": { "seconds": 9, "safe_after": 1.0 } }))
        .events(set_at(2, json!({ "scared": true })));
    assert_why(&project, 3, "Flee", "Flee is next, but must wait until Leap reaches a safe point.");
    let answer = "Leap has been running since tick 1. It isn't at a safe point, so Fear is waiting to interrupt it. \
                  It got its turn at tick 1, because Fear failed. Fear failed: `scared` was false. \
                  `scared` was false, its starting value.";
    assert_why(&project, 3, "Leap", answer);
    let answer = "Leap was aborted by Fear, because `scared` turned true. `scared` was true, set by the game at tick 2. \
                  The abort had waited for a safe point since tick 2.";
    assert_why(&project, 5, "Leap", answer);
}

#[test]
fn a_swap_explains_the_old_trees_nodes() {
    let project = Project::new(r#"slot#Job(name: "Job", default: "old")"#)
        .subtree("old", json!({}), "sequence#All[work#It, rest#Next]")
        .subtree("new", json!({}), "rest")
        .events(json!([{ "tick": 2, "swap": { "slot": "Job", "tree": "new" } }]));
    let cause = "was aborted, because the slot `Job` was swapped to `new`.";
    assert_why(&project, 2, "old:Job/It", &format!("It {cause}"));
    assert_why(&project, 2, "old:Job/Next", &format!("Next wasn't reached before All was aborted. All {cause}"));
}

#[test]
fn a_reload_or_the_host_can_be_the_cause_of_an_abort() {
    use regraft::debug::AgentTick;
    use regraft::{Listen, Nodes, Runtime};

    for (reloads, answer) in
        [(true, "It was aborted, because a save removed it."), (false, "It was aborted from outside the tree.")]
    {
        let sources = Project::new("run_forever#It").sources();
        let mut runtime = Runtime::<()>::from_sources(sources.clone(), Nodes::new());
        let mut agent = runtime.spawn("main", 0).unwrap();
        runtime.tick(&mut agent, &mut (), 0.25);
        agent.listen(Listen::Everything);
        if reloads {
            runtime.reload_sources(Project::new("wait").sources().get("main.tree.json").cloned());
            runtime.tick(&mut agent, &mut (), 0.25);
        } else {
            runtime.abort(&mut agent, &mut ());
        }
        let status = Some(regraft::Status::Running);
        let events = agent.events().collect();
        let tick = AgentTick { number: 2, status, events, view: runtime.inspect(&agent) };
        assert_eq!(text(&why(&[&tick], &Checker::new(sources), &node("It"))), answer);
    }
}

#[test]
fn every_node_of_every_sample_has_a_whole_answer_at_every_tick() {
    let project = Checker::new(SAMPLES.clone());
    for (file, scenario) in scenarios() {
        let mut history = History::new(Simulation::new(SAMPLES.clone(), file).unwrap());
        for _ in 0..scenario.ticks.min(52) {
            history.step();
            let past = past(&history);
            for copy in &history.current().npcs[0].view.trees {
                for doc in SAMPLES.tree(&copy.tree).unwrap().nodes() {
                    let node = NodeRef { tree: copy.tree.clone(), mount: copy.mount.clone(), id: (*doc.id).into() };
                    let answer = why(&past, &project, &node);
                    let is_whole =
                        answer.iter().all(|sentence| sentence.text.matches('{').count() == sentence.parts.len());
                    assert!(is_whole && text(&answer).contains(&doc.id), "{}: {answer:?}", file.path());
                }
            }
        }
    }
}

#[test]
fn a_cooldown_is_given_as_of_now() {
    let root = "selector[cooldown#Rest(seconds: 1)[succeed#Bark], run_forever#Idle]";
    let chance = "Rest had its chance at tick 2, and Idle has the turn now. Bark wasn't tried.";
    assert_why(&Project::new(root), 3, "Bark", &format!("{chance} Rest has 0.5 s left to wait."));
    assert_why(&Project::new(root), 9, "Bark", &format!("{chance} Rest was cooling down at tick 2, and is ready now."));
}

#[track_caller]
fn assert_comes_back(branch: &str, tick: u64, sentence: &str) {
    let project = Project::new(&format!("priority_list#List(retry: 2)[{branch}, run_forever]"));
    let project =
        project.subtree("part", json!({ "requires": { "scared": "bool" } }), r#"guard#Fear(when: "scared")[rest]"#);
    let history = project.stubs(json!({ "work": { "script": ["failure"] } })).at(tick);
    let answer = text(&why(&past(&history), &checked(&history), &node("It")));
    assert!(answer.ends_with(sentence), "{answer}");
}

#[test]
fn a_branch_that_failed_says_when_it_is_tried_again() {
    assert_comes_back("work#It", 1, "It is tried again in 2.0 s.");
    assert_comes_back("work#It", 4, "It is tried again in 1.25 s.");
    assert_comes_back("cooldown#Rest(seconds: 1)[work#It]", 2, "Rest is tried again in 0.75 s.");
    let stopped = r#"sequence#Job[force_success[work], condition#It(when: "scared")]"#;
    assert_comes_back(stopped, 9, "Job is tried again once It lets it through.");
    assert_comes_back(r#"condition#It(when: "scared")"#, 3, "It takes over as soon as it can start.");
    assert_comes_back(
        "chance#It(percent: 0)[work]",
        3,
        "until List starts again, or a guard at its top turns true anew.",
    );
    assert_comes_back(
        r#"subtree#It(tree: "part")"#,
        3,
        "Fear is being watched, and takes over once its condition is true.",
    );
}

#[test]
fn an_empty_list_is_named_as_the_reason_that_a_loop_did_nothing() {
    let header = json!({ "locals": { "posts": { "type": "list<int>" }, "post": { "type": "int" } } });
    let project = Project::new(r#"subtree#Call(tree: "part")"#);
    let project = project.subtree("part", header, r#"for_each#Round(list: "posts", item: "post")[work#Walk]"#);
    assert_why(&project, 1, "part:Call/Round", "Round did nothing, because its list was empty.");
    assert_why(&project, 1, "part:Call/Walk", "Walk wasn't tried. Round did nothing, because its list was empty.");
}

#[test]
fn under_a_service_the_action_is_the_first_of_the_running_nodes() {
    let history =
        Project::new(r#"keep_set#Sense(key: "scared", value: "false")[sequence#Job[wait#Rest(seconds: 9)]]"#).at(2);
    assert_eq!(past(&history)[2].view.trees[0].running, ["Rest".into(), "Job".into(), "Sense".into()]);
}

#[test]
fn a_branch_under_every_says_when_the_next_beat_is() {
    assert_comes_back("every(seconds: 2)[succeed#It]", 4, "It is tried again in 1.25 s.");
}
