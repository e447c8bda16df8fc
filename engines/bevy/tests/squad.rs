//! Groups, events with values and functions, in a headless app.

use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::TimePlugin;
use regraft::{Event, Listen, Recipient};
use regraft_bevy::{Args, Brain, BrainMessage, Key, Known, Regraft, RegraftApp, RegraftPlugin, Target, Task};
use tempfile::TempDir;

const WHO: Key<Target> = Key::new("who");
const TARGET: Key<Target> = Key::new("target");

const PROJECT: &str = r#"{ "format": 1, "group_keys": { "squad": { "target": { "type": "entity" } } }, "tokens": { "attack": 1 },
    "events": { "spotted": { "values": { "who": { "type": "entity" } } } } }"#;

const GUARD: &str = r#"{ "format": 1, "uses": ["squad"], "root": { "kind": "priority_list", "children": [
    { "kind": "guard", "args": { "when": "is_visible(target)" }, "children": [
        { "kind": "claim", "args": { "token": "attack", "wait": true }, "children": [{ "kind": "sequence", "children": [
            { "kind": "send", "args": { "event": "spotted", "to": "game" }, "values": { "who": { "expr": "me()" } } },
            { "kind": "strike" }] }] }] },
    { "kind": "stimulus", "args": { "event": "spotted" }, "values": { "who": "target" }, "children": [{ "kind": "succeed" }] },
    { "kind": "wait", "args": { "seconds": 1000 } }] } }"#;

#[derive(Component)]
struct Visible;

#[derive(Component)]
struct Strike;

/// Runs frames until somebody strikes, and gives who that is, and what the brains have said.
fn run_until_a_strike(app: &mut App) -> (Entity, Vec<Event>) {
    let deadline = Instant::now() + Duration::from_secs(60);
    let mut events = Vec::new();
    loop {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(2));
        app.update();
        let world = app.world_mut();
        events.extend(world.resource_mut::<Messages<BrainMessage>>().drain().map(|message| message.event));
        let strikers: Vec<_> = world.query::<&Task>().iter(world).map(Task::npc).collect();
        if let [striker, others @ ..] = &strikers[..] {
            assert_eq!(others, []);
            return (*striker, events);
        }
    }
}

#[test]
fn guards_take_turns_at_a_shared_target_until_it_is_despawned() {
    let folder = TempDir::new().unwrap();
    regraft_formats::save(&folder.path().join("ai/regraft.json"), PROJECT).unwrap();
    regraft_formats::save(&folder.path().join("ai/guard.tree.json"), GUARD).unwrap();
    let mut app = App::new();
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..Default::default() };
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, RegraftPlugin::new("ai")));
    app.add_action("strike", |_| Strike);
    let is_visible = |In(args): In<Args>, seen: Query<&Visible>| args.get(WHO).0.is_some_and(|who| seen.contains(who));
    app.add_function("is_visible", is_visible).input(WHO);

    let thief = app.world_mut().spawn((Name::new("The thief"), Known, Visible)).id();
    let mut brains = [(); 2].map(|()| Brain::new("guard").in_group("north"));
    brains[0].fire_message(regraft::Message::new("spotted").set(WHO, Target(Some(thief))));
    for mut brain in brains {
        brain.listen(Listen::Everything);
        app.world_mut().spawn(brain);
    }

    let (first, events) = run_until_a_strike(&mut app);
    let announced = events.iter().find_map(|event| match event {
        Event::Sent { to: Recipient::Game, message, .. } => message.get(WHO),
        _ => None,
    });
    assert_eq!(announced, Some(Target(Some(first))));

    let world = app.world_mut();
    world.query::<&mut Task>().single_mut(world).unwrap().fail_because("blocked");
    let (second, events) = run_until_a_strike(&mut app);
    assert_ne!(second, first);
    assert!(events.iter().any(|event| matches!(event, Event::FailureReason { reason, .. } if reason == "blocked")));

    let runtime = &app.world().resource::<Regraft>().0;
    let view = runtime.inspect(app.world().get::<Brain>(second).unwrap().agent().unwrap());
    assert_eq!(view.show(&runtime.group_value("north", "target").unwrap()), "The thief");

    app.world_mut().despawn(thief);
    app.update();
    assert_eq!(app.world().resource::<Regraft>().0.group_key("north", TARGET), Some(Target(None)));
    assert_eq!(app.world().get::<Brain>(second).unwrap().get(TARGET), Some(Target(None)));
    let world = app.world_mut();
    assert_eq!(world.query::<&Strike>().iter(world).count(), 0);
}
