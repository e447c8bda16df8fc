//! A write that crosses no threshold is skipped by the guards, and one that changes an answer never is.

use fastrand::Rng;
use regraft::{Agent, Entity, Key, Runtime, Value};
use serde_json::json;

use crate::game::Game;
use crate::harness::{DT, Project, npc};
use crate::random_runs::{Story, TICKS, seeds};

const NUMBERS: [&str; 9] = ["-2", "0", "0.1", "0.3", "1", "2.5", "3", "16777217", "1e30"];

fn comparison(random: &mut Rng) -> String {
    let operator = random.choice(["==", "!=", "<", "<=", ">", ">="]).unwrap();
    let number = random.choice(NUMBERS).unwrap();
    let [key, other] = [(); 2].map(|()| random.choice(["x", "x", "y", "n"]).unwrap());
    match random.u8(..12) {
        0 => "is_set(who)".to_owned(),
        1 => "who == none".to_owned(),
        2 => format!("{key} * 2 {operator} {number}"),
        3..5 => format!("{key} {operator} {other}"),
        5..7 => format!("{number} {operator} {key}"),
        _ => format!("{key} {operator} {number}"),
    }
}

fn condition(random: &mut Rng) -> String {
    let first = comparison(random);
    (0..random.u8(..6))
        .fold(first, |so_far, _| format!("({so_far}) {} {}", random.choice(["&&", "||"]).unwrap(), comparison(random)))
}

/// Writes a value that is at a threshold or next to one, in one of the ways that a game can.
fn write(agent: &mut Agent, random: &mut Rng) {
    let number: f64 = random.choice(NUMBERS).unwrap().parse().unwrap();
    let narrow = number as f32;
    let float_key = random.choice(["x", "y"]).unwrap();
    match random.u8(..8) {
        0 => agent.set(Key::new("who"), random.choice([Entity::NONE, Entity(0), Entity(1 << 63), Entity(!1)]).unwrap()),
        1..3 => agent.set(Key::new("n"), (number as i64).saturating_add(random.i64(-1..=1))),
        3 => agent.set(Key::new(float_key), random.choice([number, number.next_up(), number.next_down()]).unwrap()),
        4 => agent.set(Key::new(float_key), random.choice([f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0]).unwrap()),
        _ => agent.set(Key::new(float_key), random.choice([narrow, narrow.next_up(), narrow - 0.05]).unwrap()),
    }
    .unwrap();
}

/// The guard stands in the main tree, in a slot's default, or in a tree that is swapped in.
fn guarded(when: &str, place: u8) -> (Runtime<Game>, Agent) {
    let types = json!({ "x": "float", "y": "float", "n": "int", "who": "entity" });
    let mut actor: serde_json::Value =
        types.as_object().unwrap().iter().map(|(name, ty)| (name.clone(), json!({ "type": ty }))).collect();
    actor["answer"] = json!({ "type": "bool" });
    let guard = format!(r#"priority_list[guard(when: "{when}")[open:R], shut:R]"#);
    let body = [&guard, r#"slot(name: "S", default: "part")"#, r#"slot(name: "S")"#][usize::from(place)];
    let root = format!(r#"keep_set(key: "answer", value: "[{when}][0]", interval: 0)[run_forever]"#);
    let runtime = Project::new("succeed")
        .tree("main", json!({ "actor": actor }), body)
        .tree("part", json!({ "requires": types }), &guard)
        .tree("oracle", json!({ "actor": actor }), &root)
        .load();
    let mut agent = runtime.spawn("main", 0).unwrap();
    if place == 2 {
        runtime.swap(&mut agent, "S", Some("part")).unwrap();
    }
    (runtime, agent)
}

#[test]
fn a_guard_follows_every_write_that_changes_its_answer() {
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let when = condition(random);
        let mut story = Story(vec![format!("seed {seed}: {when}")]);
        let (runtime, mut agent) = guarded(&when, random.u8(..3));
        // This one evaluates the condition afresh in every tick.
        let mut oracle = runtime.spawn("oracle", 0).unwrap();
        let mut game = Game::default();
        for _ in 0..TICKS {
            write(&mut oracle, &mut random.clone());
            write(&mut agent, random);
            if random.u8(..12) == 0 {
                agent = runtime.restore(&runtime.save(&agent)).unwrap().agent;
            }
            story.0.push(format!("{:?}", runtime.inspect(&agent).actor));
            runtime.tick(&mut oracle, &mut game, DT);
            runtime.tick(&mut agent, &mut game, DT);
            assert_eq!(Some(Value::Bool(game.take_log().ends_with("open:R"))), oracle.value("answer"));
        }
    }
}

#[test]
fn an_f32_reads_back_as_itself_and_as_the_decimal_that_it_stands_for() {
    let (runtime, mut agent) = guarded("x < 1", 0);
    agent.set(Key::new("x"), 0.3f32).unwrap();
    assert_eq!(agent.get(Key::new("x")), Some(0.3f32));
    assert_eq!(agent.get(Key::new("x")), Some(0.3f64));
    assert_eq!(runtime.save(&agent).value("x"), Some(&Value::Float(0.3)));
    // No NaN of the game's is taken for a stored `f32`.
    agent.set(Key::new("x"), f64::from_bits(u64::MAX << 32)).unwrap();
    assert!(agent.get::<f64>(Key::new("x")).unwrap().is_nan());
}

#[test]
fn a_failed_branch_comes_back_when_a_key_passes_a_value_that_the_branch_would_set() {
    let mut npc = npc(r#"priority_list[
        sequence[set(key: "item", value: "10"), condition(when: "n > item"), attack:R],
        sequence[set(key: "item", value: "0"), idle:R]]"#);
    npc.set("n", 5).expect(&["idle:R -> Running", "idle:R -> Running", "idle:R -> Running"]);
    npc.set("n", 15).expect(&["idle! attack:R -> Running"]);
}

#[test]
fn an_action_in_a_main_tree_that_is_called_by_another_reads_the_outer_key() {
    const SPEED: Key<f32> = Key::new("speed");
    let mut nodes = regraft::Nodes::<()>::new();
    nodes.condition("is_fast", |(), call| call.get(SPEED) > 1.0).input(SPEED);
    let tree = |root| json!({ "format": 1, "actor": { "speed": { "type": "float" } }, "root": root }).to_string();
    let main = tree(json!({ "kind": "subtree", "args": { "tree": "walker" } }));
    let walker = tree(json!({ "kind": "is_fast", "args": { "speed": { "key": "speed" } } }));
    let runtime = Runtime::from_files([("main.tree.json", main), ("walker.tree.json", walker)], nodes);
    let mut agent = runtime.spawn("main", 0).unwrap();
    agent.set(SPEED, 5.0).unwrap();
    assert_eq!(runtime.tick(&mut agent, &mut (), DT), regraft::Status::Success);
}
