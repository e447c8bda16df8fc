//! Recordings of scenarios, replayed on edited trees.

use regraft_formats::{SourceFile, Sources};
use regraft_sandbox::debug::deeds_text;
use regraft_sandbox::{Keep, RecordingFile, Simulation, replay};
use serde_json::json;

use crate::harness::{Project, SCENARIO, text};
use crate::samples::SAMPLES;

fn record(sources: &Sources, scenario: &SourceFile) -> RecordingFile {
    let mut simulation = Simulation::new(sources.clone(), scenario).unwrap();
    simulation.record();
    for _ in 0..simulation.scenario().ticks {
        simulation.step();
    }
    serde_json::from_str(&simulation.recording().unwrap().to_json()).unwrap()
}

fn tired(root: &str) -> Project {
    Project::new(root).events(json!([{ "tick": 3, "set": { "stamina": 30 } }, { "tick": 7, "set": { "stamina": 10 } }]))
}

/// Where a run of `old` parts from `new`: the tick, what was recorded, and what happens now.
fn parting(old: &str, new: &str) -> Option<String> {
    let sources = tired(old).sources();
    let recording = record(&sources, sources.get(SCENARIO).unwrap());
    let difference = replay(&recording, "test", &tired(new).sources(), Keep::Nothing).unwrap().difference?;
    let words = |deeds| deeds_text(deeds, &|sentence| text(std::slice::from_ref(sentence))).replace('`', "");
    Some(format!("{}: {} / {}", difference.tick, words(&difference.recorded), words(&difference.replayed)))
}

const RESTS: &str = r#"priority_list#top[guard#low(when: "stamina < 20")[rest#rest], work#work]"#;

#[test]
fn every_sample_replays_as_it_ran() {
    for file in SAMPLES.files().filter(|file| file.scenario().is_some()) {
        let replay = replay(&record(&SAMPLES, file), file.path(), &SAMPLES, Keep::Nothing).unwrap();
        assert_eq!(replay.difference, None, "{}", file.path());
    }
}

#[test]
fn it_finds_the_first_tick_that_the_game_could_tell_apart() {
    let edited = |old: &str, new: &str| parting(RESTS, &RESTS.replace(old, new));
    assert_eq!(edited("< 20", "< 40").unwrap(), "3: goes on with work / aborts work, starts rest");
    assert_eq!(edited("< 20", "< 5").unwrap(), "7: aborts work, starts rest / goes on with work");
    assert_eq!(
        edited("[rest#rest]", "[sequence[is_ready#ask, rest#rest]]").unwrap(),
        "7: aborts work, starts rest / asks ask, which the game wasn't asked then, aborts work, starts rest"
    );
    let writes = r#"[sequence[set(key: "scared", value: true), rest#rest]]"#;
    assert_eq!(edited("[rest#rest]", writes).unwrap(), "7: leaves scared at false / leaves scared at true");
    let speed = |speed| format!(r#"walk_to#walk(target: {{"key": "door"}}, speed: {speed})"#);
    assert_eq!(parting(&speed(2), &speed(3)).unwrap(), "1: starts walk (speed = 2.0) / starts walk (speed = 3.0)");
}

#[test]
fn an_edit_that_the_game_cannot_notice_is_no_difference() {
    for (old, new) in [("< 20", "<= 25"), ("work#work", "sequence[log, work#other]"), ("#low", "#renamed")] {
        assert_eq!(parting(RESTS, &RESTS.replace(old, new)), None, "{new}");
    }
}

#[test]
fn a_node_keeps_its_dice_when_another_starts_to_roll() {
    let old = "repeat_forever#loop[random_selector#pick[work#work, rest#rest, find#find]]";
    let new = old.replace("[random", "[sequence[chance#new(percent: 100)[succeed], random") + "]";
    assert_eq!(parting(old, &new), None);
}

#[test]
fn past_the_difference_it_goes_on_with_stubs_and_the_recorded_keys() {
    let sources = tired(RESTS).sources();
    let recording = record(&sources, sources.get(SCENARIO).unwrap());
    let edited = tired(&RESTS.replace("< 20", "== 30")).sources();
    let ticks = |keep| replay(&recording, "test", &edited, keep).unwrap().ticks;
    assert_eq!(ticks(Keep::ToDifference).len(), 3);
    assert_eq!(
        (ticks(Keep::All).len(), ticks(Keep::All)[6].did()),
        (40, vec!["rest: aborted".into(), "work: running".into()])
    );
}
