//! What a game's action remembers, in a snapshot.

use std::collections::BTreeMap;
use std::fmt::Debug;

use regraft::formats::Role;
use regraft::{Event, LossCause, Next, Nodes, Restored, Runtime, Snapshot, State};
use serde::{Deserialize, Serialize};

use crate::game::Game;
use crate::harness::Project;

/// A game whose action `hold` starts with this state, and logs what it has in each later call.
fn holding<S: State + Debug>(first: S) -> Runtime<Game> {
    let mut nodes = Nodes::<Game>::new();
    let tick = move |state: &mut S, game: &mut Game, call: &mut regraft::Call| {
        if call.is_first() {
            *state = first.clone();
        }
        game.log.push(if call.is_first() { "starts".to_owned() } else { format!("{state:?}") });
        Next::Wait
    };
    nodes.with_state("hold", Role::Action, tick, |state, game, _| game.log.push(format!("aborted {state:?}")));
    nodes.action("other", |_, _| regraft::Status::Running).on_abort(|game, _| game.log.push("other!".to_owned()));
    Runtime::from_files(Project::new("parallel[hold, other]").0, nodes)
}

fn saved_after_one_tick(runtime: &Runtime<Game>) -> Snapshot {
    let mut agent = runtime.spawn("main", 0).unwrap();
    runtime.tick(&mut agent, &mut Game::default(), 1.0);
    serde_json::from_str(&serde_json::to_string(&runtime.save(&agent)).unwrap()).unwrap()
}

fn next_tick(runtime: &Runtime<Game>, restored: &mut Restored) -> String {
    let mut game = Game::default();
    runtime.tick(&mut restored.agent, &mut game, 1.0);
    game.take_log()
}

#[track_caller]
fn expect_survives<S: State + Debug>(state: S) {
    let runtime = holding(state.clone());
    let snapshot = saved_after_one_tick(&runtime);
    assert!(snapshot.unsaved().is_empty());
    assert_eq!(next_tick(&runtime, &mut runtime.restore(&snapshot).unwrap()), format!("{state:?}"));
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    #[default]
    Idle,
    Chasing {
        best: f32,
        mood: Mood,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Mood {
    #[default]
    Calm,
    Angry(u8),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Flattened {
    best: f64,
    #[serde(flatten)]
    rest: BTreeMap<String, i32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Shape {
    Point,
    Line(u8, u8),
    Ring { radius: f64 },
    Nested(Option<Box<Shape>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(i32),
    Real(f64),
    Map(BTreeMap<u8, Shape>),
}

/// Snapshots of format 1 hold each state as JSON.
#[test]
fn a_state_that_was_written_as_json_is_read() {
    let numbers = (u64::MAX, -1e300, 0.1_f32, 2.0);
    let by_number = BTreeMap::from([(-4, Tagged::Chasing { best: 1.5, mood: Mood::Angry(1) })]);
    let state = (numbers, by_number, vec![Some(Shape::Line(1, 2)), None], "\"\\/\u{1}\u{8}\u{c}\n\r\t守😀".to_owned());
    let runtime = holding(state.clone());
    let mut snapshot = serde_json::to_value(saved_after_one_tick(&runtime)).unwrap();
    let text = serde_json::to_string_pretty(&state).unwrap();
    assert_eq!(replace_states(&mut snapshot, &text), 1);
    let mut restored = runtime.restore(&serde_json::from_value(snapshot).unwrap()).unwrap();
    assert_eq!(next_tick(&runtime, &mut restored), format!("{state:?}"));
}

/// Gives how many there were.
fn replace_states(json: &mut serde_json::Value, text: &str) -> usize {
    if let Some(state) = json.pointer_mut("/state/text") {
        *state = text.into();
        return 1;
    }
    match json {
        serde_json::Value::Array(items) => items.iter_mut().map(|item| replace_states(item, text)).sum(),
        serde_json::Value::Object(fields) => fields.values_mut().map(|field| replace_states(field, text)).sum(),
        _ => 0,
    }
}

#[test]
fn whatever_a_serde_type_holds_survives() {
    expect_survives((f32::INFINITY, f64::NEG_INFINITY, f32::NAN, -0.0_f32, 0.1_f32, 5e-324_f64));
    expect_survives(BTreeMap::from([((1, 2), vec![Mood::Angry(3), Mood::Calm])]));
    expect_survives((Some(None::<u8>), Some(()), u128::MAX, i64::MIN, '\0', "\"\\ 守\n".to_owned()));
    expect_survives(Tagged::Chasing { best: f32::INFINITY, mood: Mood::Angry(1) });
    expect_survives(Flattened { best: f64::INFINITY, rest: [("two words".to_owned(), 2)].into() });
    expect_survives(vec![None, Some(None), Some(Some(None)), Some(Some(Some("null".to_owned())))]);
    expect_survives(BTreeMap::from([(Some(true), (i128::MIN, 1e21_f64, 16_777_216_f32)), (None, (0, 2.0, -1e-45))]));
    expect_survives(Some(std::ffi::CString::new([0xff, 1]).unwrap()));
    expect_survives(vec![Shape::Point, Shape::Line(1, 2), Shape::Ring { radius: f64::NAN }, Shape::Nested(None)]);
    expect_survives(vec![Untagged::Number(-3), Untagged::Real(2.0), Untagged::Map([(4, Shape::Point)].into())]);
    expect_survives(Some((std::time::Duration::from_millis(1500), std::net::Ipv4Addr::LOCALHOST, 1..3)));
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Handle {
    #[default]
    Closed,
    #[serde(skip)]
    Open,
}

#[test]
fn a_state_that_cannot_be_saved_is_named_and_costs_only_its_action() {
    let runtime = holding(Handle::Open);
    let snapshot = saved_after_one_tick(&runtime);
    let [(loss, reason)] = &snapshot.unsaved()[..] else { panic!("{snapshot:?}") };
    assert!(loss.value == "hold" && reason.contains("Handle::Open"), "{loss} {reason}");
    assert_eq!(next_tick(&runtime, &mut runtime.restore(&snapshot).unwrap()), "aborted Closed starts");
}

#[test]
fn a_field_that_is_added_costs_only_its_action_whose_abort_gets_the_other_fields() {
    #[derive(Clone, Debug, Default, Serialize, Deserialize)]
    struct Before {
        token: u32,
        mood: Mood,
    }
    #[derive(Clone, Debug, Default, Serialize, Deserialize)]
    struct After {
        token: u32,
        speed: f32,
        mood: Mood,
    }
    let snapshot = saved_after_one_tick(&holding(Before { token: 7, mood: Mood::Angry(2) }));
    let runtime = holding(After::default());
    let mut restored = runtime.restore(&snapshot).unwrap();
    assert_eq!(restored.lost.iter().map(|loss| loss.cause).collect::<Vec<_>>(), [LossCause::UnreadableState]);
    assert_eq!(next_tick(&runtime, &mut restored), "aborted After { token: 7, speed: 0.0, mood: Angry(2) } starts");
}

#[test]
fn an_external_action_goes_on_through_a_patch_or_is_told_to_stop() {
    let game = |root| {
        let mut nodes = Nodes::<Game>::new();
        nodes.external_action("walk");
        Runtime::from_files(Project::new(root).0, nodes)
    };
    let snapshot = saved_after_one_tick(&game("walk#w"));
    for (root, is_aborted) in [("invert[walk#w]", false), ("run_forever", true)] {
        let runtime = game(root);
        let mut restored = runtime.restore(&snapshot).unwrap();
        next_tick(&runtime, &mut restored);
        let events: Vec<_> = restored.agent.events().collect();
        assert_eq!(matches!(events[..], [Event::TaskAborted { .. }]), is_aborted, "{events:?}");
        assert_eq!(events.len(), usize::from(is_aborted));
    }
}
