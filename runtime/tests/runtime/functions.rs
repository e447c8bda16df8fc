//! Expressions that need more than keys: the clock, the dice, and the game's functions.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use regraft::{Event, Key, Nodes, Runtime, Status};
use serde_json::json;

use crate::game::{self, Game};
use crate::harness::{Npc, Project, npc};

const NAME: Key<String> = Key::new("name");
const TIMES: Key<i64> = Key::new("times");
const GOAL: Key<f64> = Key::new("goal");

/// Adds `knows(name)`, `scaled(goal, times = 2)`, and the endless action `go`, which logs its `goal`.
fn register(nodes: &mut Nodes<Game>) {
    nodes.function("knows", |game, args| game.facts.contains(&args.get(NAME))).input(NAME);
    nodes.function("scaled", |_, args| args.get(GOAL) * args.get(TIMES) as f64).input(GOAL).input_or(TIMES, 2);
    let go = nodes.action("go", |game, call| {
        game.log.push(call.get(GOAL).to_string());
        Status::Running
    });
    go.input(GOAL);
}

fn with_functions(root: &str) -> Npc {
    Project::new(root).start_with(register)
}

fn first_problem(root: &str) -> String {
    let mut nodes = game::nodes();
    register(&mut nodes);
    Runtime::from_files(&Project::new(root).0, nodes).problems()[0].message.clone()
}

#[test]
fn a_guard_on_the_clock_wakes_when_it_is_due_and_is_not_tested_before() {
    let mut npc = npc(r#"priority_list[guard(when: "time() - n > 3.5")[wake:R], sleep:R]"#);
    npc.set("n", 1).expect(&["sleep:R -> Running"]);
    npc.agent.events().count();
    npc.expect(&["sleep:R -> Running"; 3]);
    assert!(!npc.agent.events().any(|event| matches!(event, Event::Tested { .. })));
    npc.expect(&["sleep! wake:R -> Running"]);
}

/// The same test on a key that the game keeps equal to the clock shows when each should turn.
#[test]
fn a_test_of_the_clock_turns_in_the_same_tick_wherever_it_stands() {
    let tests =
        ["T > 3", "T >= 3", "2 * T < 7", "9 - T / 2 <= 7", "T > 2 && T < 5", "T % 4 < 2", "T * T > 10", "T == 4"];
    let places = [
        r#"priority_list[guard(when: "TEST")[one:R], two:R]"#,
        r#"selector[guard(when: "TEST", aborts: "both")[one:R], two:R]"#,
        r#"priority_list[sequence[condition(when: "TEST"), one:RS], two:R]"#,
        r#"priority_list(retry: 99)[sequence[first:S, condition(when: "TEST"), one:RS], two:R]"#,
        r#"switch(value: "TEST", recheck: true)[one:R(@branch: {"case": true}), two:R]"#,
        r#"utility_selector(recheck: true)[one:R(@branch: {"score": "TEST ? 2 : 0"}), two:R]"#,
        r#"state_machine[two:R, one:R, transition(to: "one", when: "TEST"), transition(to: "two", when: "!(TEST)")]"#,
    ];
    for root in places.iter().flat_map(|place| tests.map(|test| place.replace("TEST", test))) {
        let mut by_clock = npc(&root.replace('T', "time()"));
        let mut by_key = npc(&root.replace('T', "float(n)"));
        for tick in 1..10 {
            assert_eq!(by_clock.tick(), by_key.set("n", tick).tick(), "tick {tick} of {root}");
        }
    }
}

#[test]
fn a_guard_on_the_clock_still_wakes_in_a_saved_game() {
    let project = Project::new(r#"priority_list[guard(when: "time() > 2.5")[wake:R], sleep:R]"#);
    let mut npc = project.start();
    npc.expect(&["sleep:R -> Running"]).patch(&project);
    npc.expect(&["sleep:R -> Running", "sleep! wake:R -> Running"]);
}

#[test]
fn random_ints_include_both_bounds_and_floats_lie_between() {
    let mut npc = npc(
        r#"sequence[set(key: "n", value: "random(3, 1)"), set(key: "item", value: "floor(random(1, 3) * 1.0 * 10)")]"#,
    );
    let (mut ints, mut tenths) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..300 {
        npc.tick();
        ints.insert(npc.get("n").as_i64().unwrap());
        tenths.insert(npc.get("item").as_i64().unwrap());
    }
    assert_eq!((ints, tenths), ((1..=3).collect(), (10..30).collect()));
}

#[test]
fn an_action_rolls_its_argument_once_for_each_run() {
    let mut npc = with_functions(r#"timeout(seconds: 3)[go(goal: {"expr": "n + random(0.0, 1.0)"})]"#);
    let goal = |npc: &mut Npc| npc.tick().split(' ').next().unwrap().parse::<f64>().unwrap();
    let first = goal(&mut npc);
    assert_eq!(goal(&mut npc), first);
    assert_eq!(goal(npc.set("n", 10)), first + 10.0);
    npc.set("n", 0).expect(&["-> Failure"]);
    assert_ne!(goal(&mut npc), first);
}

#[test]
fn random_is_refused_where_every_look_would_roll_again() {
    for root in [r#"guard(when: "random(0, 9) < 3")[succeed]"#, r#"every(seconds: {"expr": "random(1, 2)"})[succeed]"#]
    {
        assert_eq!(first_problem(root), "`random` can't be used here, because this is read again and again");
    }
}

#[test]
fn a_guard_that_calls_the_game_is_polled_at_its_rate() {
    let calls = Arc::new(AtomicU32::new(0));
    let counter = calls.clone();
    let mut nodes = game::nodes();
    nodes.function("can_see", move |game, _| {
        counter.fetch_add(1, Ordering::Relaxed);
        game.facts.contains("player")
    });
    let project = Project::new(r#"priority_list[guard(when: "can_see()", poll: 0.5)[chase:R], patrol:R]"#);
    let runtime = Runtime::from_files(&project.0, nodes);
    let (mut agent, mut game) = (runtime.spawn("main", 0).unwrap(), Game::default());
    for _ in 0..=100 {
        runtime.tick(&mut agent, &mut game, 0.05);
    }
    assert_eq!(calls.load(Ordering::Relaxed), 11);
    game.set_fact("player", true);
    let ticks_to_notice = (1..).find(|_| {
        runtime.tick(&mut agent, &mut game, 0.05);
        game.take_log().contains("chase")
    });
    assert_eq!(ticks_to_notice, Some(10));
}

#[test]
fn a_polled_guard_aborts_its_own_branch() {
    let mut npc = with_functions(r#"guard(when: "knows('player')", aborts: "self")[chase:R]"#);
    npc.fact("player", true).expect(&["chase:R -> Running"; 2]).fact("player", false).expect(&["chase! -> Failure"]);
}

#[test]
fn an_argument_calls_the_game_anew_in_each_tick() {
    with_functions(r#"go(goal: {"expr": "scaled(scaled(time()), 10)"})"#).expect(&["20 -> Running", "40 -> Running"]);
}

#[test]
fn calls_are_checked_against_the_signature() {
    assert_eq!(
        first_problem(r#"condition(when: "knows()")"#),
        "`when`: `knows` doesn't take 0 arguments (at `knows()`)"
    );
    assert_eq!(first_problem(r#"condition(when: "knows(a)")"#), "`when`: this has type bool, where string is needed");
    assert_eq!(
        first_problem(r#"condition(when: "know('x')")"#),
        "`when`: there is no function `know` (at `know('x')`)"
    );
}

#[test]
fn a_function_is_exported_and_a_declared_one_needs_the_game() {
    let mut nodes = Nodes::<Game>::new();
    register(&mut nodes);
    let exported: serde_json::Value = nodes.export().parse().unwrap();
    let knows = json!({ "role": "function", "params": { "name": { "type": "string" } }, "returns": "bool" });
    assert_eq!(exported["nodes"]["knows"], knows);

    let mut project = Project::new(r#"condition(when: "knows('x')")"#);
    project.0.insert("game.nodes.json".to_owned(), json!({ "format": 1, "nodes": { "knows": knows } }).to_string());
    assert!(project.load().problems()[0].message.contains("this game doesn't implement `knows`"));
}

#[test]
fn a_cooldown_whose_run_an_edit_ends_lasts_as_long_as_the_games_function_says() {
    let cooling = |child| format!(r#"cooldown#rest(seconds: {{"expr": "scaled(2.0)"}})[{child}]"#);
    let mut npc = with_functions(&cooling("x:R"));
    npc.expect(&["x:R -> Running"]).edit("run_forever").expect(&["x! -> Running"]).edit(&cooling("y:S"));
    npc.expect(&["-> Failure", "-> Failure", "y:S -> Success"]);
}
