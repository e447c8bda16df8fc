//! The sample project is valid, canonical, and does what its scenarios say.
//!
//! After changing a sample, `REGRAFT_WRITE_SAMPLES=1 cargo test -p regraft-sandbox samples` rewrites the nodes file and
//! the expectations. Read the diff before keeping it.

use std::path::Path;
use std::sync::LazyLock;

use regraft::Checker;
use regraft_formats::{Document, Json, ScenarioDoc, SourceFile, Sources, save, to_text};
use regraft_sandbox::{Coverage, Simulation, Simulator, TestOutcome, Tick, expectations, run_test, sandbox_nodes};

const NODES_FILE: &str = "sandbox.nodes.json";
/// These are for playing, and check nothing.
const FOR_PLAYING: [&str; 3] =
    ["scenarios/guard_patrol.scenario.json", "scenarios/boss_duel.scenario.json", "scenarios/stealth.scenario.json"];

pub static SAMPLES: LazyLock<Sources> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample_trees");
    if std::env::var_os("REGRAFT_WRITE_SAMPLES").is_some() {
        rewrite(&folder);
    }
    Sources::read(&folder).unwrap()
});

fn rewrite(folder: &Path) {
    save(&folder.join(NODES_FILE), &sandbox_nodes()).unwrap();
    let sources = Sources::read(folder).unwrap();
    for file in sources.files() {
        let mut document = file.document().unwrap().clone();
        if let Document::Scenario(scenario) = &mut document
            && !scenario.expect.is_empty()
        {
            let mut simulation = Simulation::new(sources.clone(), file).unwrap();
            let ticks = run(&mut simulation);
            let names = simulation.npc_names().enumerate();
            scenario.expect =
                names.flat_map(|(npc, name)| expectations(ticks.iter(), npc, (npc > 0).then_some(name))).collect();
        }
        save(&folder.join(file.path()), &to_text(&document)).unwrap();
    }
}

/// The whole run, with each tick at the index of its number.
fn run(simulation: &mut Simulation) -> Vec<Tick> {
    let mut ticks = vec![simulation.state_as_tick()];
    ticks.extend((0..simulation.scenario().ticks).map(|_| simulation.step()));
    ticks
}

pub fn sample(name: &str) -> Simulation {
    Simulation::new(SAMPLES.clone(), SAMPLES.get(&format!("scenarios/{name}.scenario.json")).unwrap()).unwrap()
}

pub fn scenarios() -> impl Iterator<Item = (&'static SourceFile, &'static ScenarioDoc)> {
    SAMPLES.files().filter_map(|file| Some((&**file, file.scenario()?)))
}

#[test]
fn the_checker_finds_nothing() {
    assert_eq!(Checker::new(SAMPLES.clone()).problems(), []);
    for (file, _) in scenarios() {
        assert_eq!(Simulation::new(SAMPLES.clone(), file).unwrap().warnings(file), []);
    }
}

#[test]
fn every_file_is_canonical_and_says_what_it_is_for() {
    for file in SAMPLES.files() {
        assert_eq!(file.text().unwrap(), to_text(file.document().unwrap()), "{}", file.path());
        let help = file.tree().map(|tree| &tree.help).or(file.scenario().map(|scenario| &scenario.help));
        assert!(help.is_none_or(|help| !help.is_empty()), "{} has no help", file.path());
    }
}

#[test]
fn the_nodes_file_is_current() {
    assert_eq!(SAMPLES.get(NODES_FILE).unwrap().text().unwrap(), sandbox_nodes());
}

#[test]
fn every_scenario_passes_and_together_they_reach_every_node() {
    let mut coverage = Coverage::default();
    let mut simulator = Simulator::new(SAMPLES.clone());
    for (file, scenario) in scenarios() {
        let passed = TestOutcome::Passed { expectations: scenario.expect.len() + scenario.intents.len() };
        assert_eq!(run_test(&mut simulator, file, &mut coverage), passed, "{}", file.path());
        assert!(
            scenario.scene.is_some() && (FOR_PLAYING.contains(&file.path()) || scenario.is_test()),
            "{}",
            file.path()
        );
    }
    assert!(scenarios().count() >= 8);
    assert_eq!(coverage.unreached(&SAMPLES), []);
}

#[test]
fn at_tick_three_the_door_has_failed_three_ways_and_the_window_is_next() {
    let (first, _) = scenarios().find(|(_, scenario)| scenario.tree == "enter_building").unwrap();
    assert_eq!(first.path(), "scenarios/building_by_window.scenario.json");
    for name in ["building_by_window", "进建筑"] {
        assert_eq!(
            run(&mut sample(name))[3].npcs[0].did(),
            ["walk_to: success", "open: failure", "unlock: failure", "smash: failure", "walk_to: running"]
        );
    }
}

#[test]
fn the_duelling_boss_is_mostly_mid_combo() {
    let ticks = run(&mut sample("boss_duel"));
    let mid_combo = ticks.iter().filter(|tick| tick.npcs[0].did().last().is_some_and(|call| call == "combo: running"));
    assert!(ticks.len() > 3000 && mid_combo.count() * 10 > ticks.len() * 9);
}

#[test]
fn the_boss_lands_before_it_enters_phase_two() {
    let ticks = run(&mut sample("boss_phase_two"));
    let first_with =
        |key: &str, value: Json| ticks.iter().position(|tick| tick.to_json()["actor"][key] == value).unwrap();
    let hurt = first_with("health", 45.into());
    let enraged = first_with("phase", "enraged".into());
    let height = |tick: &Tick| tick.stage.things[tick.stage.find("boss").unwrap()].height;
    assert!(hurt < enraged && ticks[hurt - 1..enraged].iter().all(|tick| height(tick) > 0.0));
    assert_eq!(ticks[enraged].npcs[0].did(), ["leap_slam: success", "say: running"]);
    assert_eq!(height(&ticks[enraged]), 0.0);
}

#[test]
fn the_example_in_the_docs_passes() {
    let page = include_str!("../../../docs/scenarios.md");
    let example = page.split("```").nth(1).unwrap().strip_prefix("json").unwrap();
    let file = SourceFile::parse("example.scenario.json", example.as_bytes());
    let mut simulator = Simulator::new(SAMPLES.clone());
    assert_eq!(run_test(&mut simulator, &file, &mut Coverage::default()), TestOutcome::Passed { expectations: 1 });
}

#[test]
fn the_stealth_guards_tests_survive_tuning_and_catch_mistakes() {
    let failures_after = |old: &str, new: &str| {
        let tree = SAMPLES.get("watchman.tree.json").unwrap().text().unwrap();
        assert!(tree.contains(old), "{old}");
        let mut sources = SAMPLES.clone();
        sources.insert(SourceFile::parse("watchman.tree.json", tree.replace(old, new).as_bytes()));
        let mut simulator = Simulator::new(sources);
        let tests = scenarios().filter(|(_, scenario)| !scenario.intents.is_empty());
        let outcomes = tests.map(|(file, _)| run_test(&mut simulator, file, &mut Coverage::default()));
        outcomes.filter(|outcome| !matches!(outcome, TestOutcome::Passed { .. })).count()
    };
    assert_eq!(failures_after(r#""seconds": 1, "jitter""#, r#""seconds": 1.7, "jitter""#), 0);
    assert_eq!(failures_after(r#""speed": 3"#, r#""speed": 3.6"#), 0);
    assert_eq!(failures_after("health <= 25", "health <= 45"), 1);
    assert_eq!(failures_after(r#""interval": 0.2"#, r#""interval": 5"#), 1);
}
