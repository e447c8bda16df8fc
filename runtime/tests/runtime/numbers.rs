//! Numbers mean what they show.

use regraft::{Key, Snapshot, Value};
use serde_json::json;

use crate::harness::{Npc, Project};

const SPEED: Key<f32> = Key::new("speed");
const HOME: Key<[f32; 2]> = Key::new("home");

fn project(root: &str) -> Project {
    let actor = json!({
        "hp": { "type": "int", "default": 90 },
        "max_hp": { "type": "int", "default": 100 },
        "speed": { "type": "float" },
        "home": { "type": "vec2" },
    });
    Project::new("succeed").tree("main", json!({ "actor": actor }), root)
}

fn testing(condition: &str) -> Npc {
    project(&format!(r#"condition(when: "{condition}")"#)).start()
}

fn passes(npc: &mut Npc) -> bool {
    npc.tick() == "-> Success"
}

#[test]
fn a_quotient_keeps_its_fraction_when_compared_by_size_or_beside_a_float() {
    let truths = [
        "hp / max_hp > 0.25",
        "hp / max_hp > 0",
        "hp / max_hp * 100 >= 90",
        "1 - hp / max_hp < 0.2",
        "min(hp / max_hp, 1) > 0.5",
        "(true ? hp / max_hp : 0) > 0.5",
        "round(hp / max_hp) == 1",
        "(vec2(10, 0) * (hp / max_hp)).x == 9",
        // These stay ints.
        "hp / max_hp == 0",
        "hp / 7 % 2 < 1",
        "[5, 6][hp / max_hp] < 6",
    ];
    for condition in truths {
        assert!(passes(&mut testing(condition)), "{condition}");
    }
}

#[test]
fn one_that_is_stored_in_an_int_is_cut_with_a_warning_where_that_looks_unmeant() {
    for (value, result, warns) in
        [("hp / 4", 22, false), ("hp / 20 * 20", 80, false), ("hp / max_hp * 10", 0, true), ("hp + 1 / 2", 90, true)]
    {
        let mut npc = project(&format!(r#"set(key: "hp", value: "{value}")"#)).start();
        assert_eq!(npc.expect(&["-> Success"]).get("hp"), result, "{value}");
        assert_eq!(npc.runtime.problems().len(), usize::from(warns), "{value}");
    }
}

#[test]
fn a_games_f32_equals_the_decimal_that_it_was_written_as() {
    for text in ["0.3", "0.1", "0.7", "-2.2", "99.99", "9.99999", "0.00001", "1234.567", "100000.1", "0", "16777216"] {
        let number: f32 = text.parse().unwrap();
        for condition in
            [format!("speed == {text}"), format!("home.x == {text}"), format!("length(home) == abs({text})")]
        {
            let mut npc = testing(&condition);
            npc.with(|_, agent, _| agent.set(SPEED, number).and(agent.set(HOME, [number, 0.0])).unwrap());
            assert!(passes(&mut npc), "{condition}");
        }
    }
}

#[test]
fn any_f32_reads_back_as_it_was_set() {
    let mut agent = testing("true").agent;
    let mut random = fastrand::Rng::with_seed(1);
    for number in (0..20_000).map(|_| f32::from_bits(random.u32(..))).filter(|number| number.is_finite()) {
        agent.set(SPEED, number).unwrap();
        assert_eq!(agent.get(SPEED), Some(number));
    }
}

#[test]
fn a_nan_from_the_game_is_reported_and_passes_no_comparison() {
    let tests = ["speed < 5", "speed >= 0", "speed == 0", "speed != 0", "speed + 1 < 5", "min(speed, 1) < 5"];
    for condition in tests.into_iter().chain(["distance(home, vec2(0, 0)) < 5", "home.y < 5"]) {
        let mut npc = testing(condition);
        npc.with(|_, agent, _| agent.set(SPEED, f32::NAN).and(agent.set(HOME, [0.0, f32::NAN])).unwrap());
        assert_eq!(npc.notices(), ["the actor key `speed` was set to a NaN", "the actor key `home` was set to a NaN"]);
        assert!(!passes(&mut npc), "{condition}");
    }
}

#[test]
fn a_nan_survives_a_snapshot_and_counts_as_no_time() {
    let mut npc = project(r#"wait(seconds: {"key": "speed"})"#).start();
    npc.with(|_, agent, _| agent.set(SPEED, f32::NAN).and(agent.set(HOME, [1.5, f32::NAN])).unwrap());
    let saved = npc.runtime.save(&npc.agent);
    let as_json: Snapshot = serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();
    let as_bytes: Snapshot = postcard::from_bytes(&postcard::to_allocvec(&saved).unwrap()).unwrap();
    for snapshot in [as_json, as_bytes] {
        let agent = npc.runtime.restore(&snapshot).unwrap().agent;
        assert!(agent.get(SPEED).unwrap().is_nan());
        assert!(matches!(agent.get(HOME), Some([1.5, y]) if y.is_nan()));
    }
    assert!(passes(&mut npc));
}

#[test]
fn an_infinity_from_the_game_is_made_finite() {
    let mut agent = testing("true").agent;
    agent.set(HOME, [f32::INFINITY, f32::NEG_INFINITY]).unwrap();
    agent.set(SPEED, f32::INFINITY).unwrap();
    assert_eq!(agent.value("home"), Some(Value::Vec2([f32::MAX, f32::MIN])));
    assert_eq!(agent.value("speed"), Some(Value::Float(f64::MAX)));
}

#[test]
fn a_percentage_is_exact_where_it_is_whole() {
    let mut npc =
        testing("hp / max_hp * 100 <= hp && 100 * (hp / max_hp) >= hp && dot(vec2(0.3, 0), vec2(1, 0)) <= 0.3");
    for hp in 0..=100 {
        assert!(passes(npc.set("hp", hp)), "{hp}");
    }
}

#[test]
fn a_percentage_that_is_cut_under_an_equality_is_a_warning() {
    let warnings = |test| project(&format!(r#"condition(when: "{test}")"#)).load().problems().len();
    assert_eq!(warnings("hp / max_hp * 100 == 50"), 1);
    assert_eq!(warnings("speed / max_hp * 100 == 50"), 0);
}

#[test]
fn any_input_parameter_takes_an_expression() {
    let mut npc = project(r#"repeat(times: {"expr": "max_hp - hp - 8"})[x:S]"#).start();
    npc.expect(&["x:S x:S -> Success"]).set("hp", 91).expect(&["x:S -> Success"]);

    for (root, cause) in [
        (r#"wait(seconds: {"expr": "hp > 1"})"#, "bool"),
        (r#"wait(seconds: {"expr": "hpp * 2"})"#, "no key `hpp`"),
        (r#"sequence(keep_progress: {"expr": "hp > 1"})[x:S]"#, "can't come from an expression"),
    ] {
        let problems = project(root).load().problems();
        assert!(problems[0].is_error() && problems[0].message.contains(cause), "{problems:?}");
    }
}

#[test]
fn glam_vectors_are_key_values() {
    let mut npc = project(r#"set(key: "home", value: "home * 2")"#).start();
    npc.with(|_, agent, _| agent.set(Key::new("home"), glam_033::vec2(1.0, 0.25)).unwrap());
    npc.tick();
    let home = npc.with(|_, agent, _| agent.get(Key::<glam_034::Vec2>::new("home")));
    assert_eq!(home, Some(glam_034::vec2(2.0, 0.5)));
}
