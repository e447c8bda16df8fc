//! Many brains from a bundle, in a headless app whose frames are a second long.
#![expect(clippy::unwrap_used, reason = "a test that can't go on has failed")]

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolOptions, TaskPoolPlugin};
use bevy_asset::{AssetMode, AssetPlugin};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy, Virtual};
use regraft::formats::SourceFile;
use regraft_bevy::{Args, Brain, Key, Regraft, RegraftApp, RegraftPlugin, Task};
use tempfile::TempDir;

const DANGER: Key<f32> = Key::new("danger");
const ROUNDS: Key<i32> = Key::new("rounds");

const NODES: &str =
    r#"{ "format": 1, "nodes": { "work": { "role": "action" }, "is_brave": { "role": "condition" } } }"#;
const WORKER: &str = r#"{ "format": 1, "actor": { "danger": { "type": "float" }, "rounds": { "type": "int" } },
    "root": { "kind": "priority_list", "children": [
        { "kind": "guard", "args": { "when": "danger > 5" }, "children": [{ "kind": "run_forever" }] },
        { "kind": "sequence", "children": [
            { "kind": "wait", "args": { "seconds": 3, "jitter": 2 } },
            { "kind": "set", "args": { "key": "rounds", "value": "rounds + 1" } },
            { "kind": "is_brave" },
            { "kind": "work" }] }] } }"#;

#[derive(Component)]
struct Work;

/// The threads that a condition has been asked on.
#[derive(Resource, Default)]
struct Threads(Mutex<HashSet<ThreadId>>);

fn is_brave(In(args): In<Args>, threads: Res<Threads>, numbers: Query<&Number>) -> bool {
    threads.0.lock().unwrap().insert(std::thread::current().id());
    numbers.get(args.npc()).is_ok_and(|number| number.0 % 3 != 1)
}

#[derive(Component)]
struct Number(u64);

struct Game {
    app: App,
    _folder: TempDir,
}

impl Game {
    fn start(plugin: RegraftPlugin, mode: AssetMode, add_condition: impl FnOnce(&mut App)) -> Self {
        let folder = TempDir::new().unwrap();
        let files = [("game.nodes.json", NODES), ("worker.tree.json", WORKER)];
        let sources = files.iter().map(|(path, text)| SourceFile::parse(path, text.as_bytes())).collect();
        regraft_formats::save(&folder.path().join("assets/ai.regraft"), &regraft::pack(&sources).unwrap()).unwrap();
        let assets = AssetPlugin {
            file_path: folder.path().join("assets").display().to_string(),
            processed_file_path: folder.path().join("processed").display().to_string(),
            use_asset_processor_override: Some(true),
            watch_for_changes_override: Some(false),
            mode,
            ..Default::default()
        };
        let mut app = App::new();
        let threads = TaskPoolPlugin { task_pool_options: TaskPoolOptions::with_num_threads(6) };
        app.add_plugins((threads, TimePlugin, assets, plugin)).init_resource::<Threads>();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1)));
        app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::from_secs(1));
        app.add_action("work", |_| Work);
        add_condition(&mut app);
        let deadline = Instant::now() + Duration::from_secs(60);
        app.update();
        while !app.world().contains_resource::<Regraft>() {
            assert!(Instant::now() < deadline, "the bundle never loaded");
            std::thread::sleep(Duration::from_millis(2));
            app.update();
        }
        Self { app, _folder: folder }
    }

    fn plain(plugin: RegraftPlugin) -> Self {
        Self::start(plugin, AssetMode::Unprocessed, |app| _ = app.add_condition("is_brave", is_brave))
    }

    fn spawn(&mut self, count: u64) -> Vec<Entity> {
        let npcs = (0..count).map(|number| (Number(number), Brain::new("worker").with_seed(number)));
        self.app.world_mut().spawn_batch(npcs).collect()
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.app.update();
        }
    }

    fn brain(&mut self, npc: Entity) -> Mut<'_, Brain> {
        self.app.world_mut().get_mut(npc).unwrap()
    }

    fn clock(&mut self, npc: Entity) -> f64 {
        self.brain(npc).agent().unwrap().clock()
    }

    /// Ends every action, and gives the numbers of the NPCs that had one.
    fn finish_work(&mut self) -> Vec<u64> {
        let world = self.app.world_mut();
        let mut workers = Vec::new();
        for mut task in world.query::<&mut Task>().iter_mut(world) {
            task.succeed();
            workers.push(task.npc());
        }
        let mut numbers: Vec<_> = workers.iter().map(|&npc| world.get::<Number>(npc).unwrap().0).collect();
        numbers.sort_unstable();
        numbers
    }

    fn thread_count(&self) -> usize {
        self.app.world().resource::<Threads>().0.lock().unwrap().len()
    }
}

fn plugin() -> RegraftPlugin {
    RegraftPlugin::from_bundle("ai.regraft")
}

#[test]
fn a_bundle_loads_from_processed_assets() {
    let mut game = Game::start(plugin(), AssetMode::Processed, |app| _ = app.add_condition("is_brave", is_brave));
    game.spawn(1);
    game.run(7);
    assert_eq!(game.finish_work(), [0]);
}

#[test]
fn brains_do_the_same_in_parallel_as_one_after_another() {
    let mut games = [Game::plain(plugin()), Game::plain(plugin().with_parallel_conditions())];
    let npcs = games.each_mut().map(|game| game.spawn(3000));
    let mut work_count = 0;
    let deadline = Instant::now() + Duration::from_secs(60);
    for frame in 0.. {
        for (game, npcs) in games.iter_mut().zip(&npcs) {
            game.brain(npcs[frame * 7 % 1000]).set(DANGER, (frame % 9) as f32);
            game.app.world_mut().try_despawn(npcs[1000 + frame % 1000]).ok();
            game.run(1);
        }
        let [in_turn, in_parallel] = games.each_mut().map(Game::finish_work);
        assert_eq!(in_parallel, in_turn);
        work_count += in_turn.len();
        if frame > 20 && games[1].thread_count() > 1 {
            break;
        }
        assert!(Instant::now() < deadline, "no second thread has ticked");
    }
    assert!(work_count > 3000);
    assert_eq!(games[0].thread_count(), 1);
}

#[test]
fn a_sleepers_clock_goes_on_and_a_disabled_ones_stands_still() {
    let mut game = Game::plain(plugin());
    let npcs = game.spawn(3);
    for &npc in &npcs {
        game.brain(npc).set(DANGER, 9.0);
    }
    game.run(2);
    game.app.world_mut().despawn(npcs[0]);
    game.app.world_mut().entity_mut(npcs[1]).insert(Disabled);
    game.run(10);
    assert_eq!((game.clock(npcs[1]), game.clock(npcs[2])), (2.0, 12.0));

    game.brain(npcs[1]).set(DANGER, 0.0);
    game.app.world_mut().entity_mut(npcs[1]).remove::<Disabled>();
    game.run(7);
    assert_eq!(game.clock(npcs[1]), 9.0);
    assert_eq!((game.brain(npcs[1]).get(ROUNDS) > Some(0), game.brain(npcs[2]).get(ROUNDS)), (true, Some(0)));
}

#[test]
fn a_condition_can_read_another_brain() {
    let other_is_in_danger =
        |In(_): In<Args>, brains: Query<&Brain>| brains.iter().any(|brain| brain.get(DANGER) == Some(9.0));
    let add_condition = |app: &mut App| _ = app.add_condition("is_brave", other_is_in_danger);
    let mut game = Game::start(plugin().with_parallel_conditions(), AssetMode::Unprocessed, add_condition);
    let npcs = game.spawn(2);
    game.run(7);
    assert_eq!(game.finish_work(), [0; 0]);
    game.brain(npcs[0]).set(DANGER, 9.0);
    game.run(7);
    assert_eq!(game.finish_work(), [1]);
}

#[test]
fn a_brain_that_is_overwritten_in_place_ends_its_action() {
    let mut game = Game::plain(plugin());
    let npcs = game.spawn(1);
    game.run(7);
    *game.brain(npcs[0]) = Brain::new("worker").with(DANGER, 9.0);
    game.run(1);
    assert_eq!(game.finish_work(), [0; 0]);
    assert_eq!(game.clock(npcs[0]), 1.0);
}

#[test]
fn an_observer_of_an_abort_can_read_the_npcs_own_brain() {
    #[derive(Resource)]
    struct Seen(Option<i32>);
    let mut game = Game::plain(plugin());
    game.app.add_observer(|event: On<regraft_bevy::Aborted>, brains: Query<&Brain>, mut commands: Commands| {
        commands.insert_resource(Seen(brains.get(event.npc).unwrap().get(ROUNDS)));
    });
    let npcs = game.spawn(1);
    game.run(7);
    game.brain(npcs[0]).set(DANGER, 9.0);
    game.run(1);
    assert_eq!(game.app.world().resource::<Seen>().0, Some(1));
}
