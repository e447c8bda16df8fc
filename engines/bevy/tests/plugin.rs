//! The plugin in a headless app, on real files.
#![expect(clippy::unwrap_used, reason = "a test that can't go on has failed")]

use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::TimePlugin;
use regraft::live::protocol::ToEditor;
use regraft::live::{Announcement, Connection, LinkOptions};
use regraft_bevy::{
    Aborted, Args, Brain, Key, Regraft, RegraftApp, RegraftPlugin, Reloaded, Target, Task, WorldBlackboard,
};
use tempfile::TempDir;

const WHAT: Key<String> = Key::new("what");
const FOUND: Key<Target> = Key::new("found");
const ALARM: Key<bool> = Key::new("alarm");

#[derive(Component)]
struct Work(String);

#[derive(Component)]
struct Armed;

#[derive(Resource, Default)]
struct Aborts(Vec<String>);

struct Game {
    app: App,
    npc: Entity,
    folder: TempDir,
}

fn work(what: &str) -> String {
    format!(
        r#"{{ "format": 1, "outputs": {{ "found": "entity" }}, "root": {{ "kind": "work", "args": {{ "what": "{what}", "found": {{ "key": "found" }} }} }} }}"#
    )
}

impl Game {
    fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let mut app = App::new();
        let main = r#"{ "format": 1, "actor": { "found": { "type": "entity" } }, "root": { "kind": "priority_list", "children": [
            { "kind": "guard", "args": { "when": "alarm" }, "children": [{ "kind": "sequence", "children": [
                { "kind": "is_armed" }, { "kind": "work", "args": { "what": "fight" } }] }] },
            { "kind": "slot", "args": { "name": "Job", "default": "jobs/day" } }] } }"#;
        let project = r#"{ "format": 1, "world": { "alarm": { "type": "bool" } } }"#;
        for (path, text) in [("regraft.json", project), ("main.tree.json", main), ("jobs/day.tree.json", &work("dig"))]
        {
            regraft_formats::save(&folder.path().join("ai").join(path), text).unwrap();
        }
        let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..Default::default() };
        let plugin = RegraftPlugin::new("ai").with_link(LinkOptions::new("Test").project(folder.path().join("ai")));
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, plugin)).init_resource::<Aborts>();
        app.add_action("work", |args| Work(args.get(WHAT))).input(WHAT).output(FOUND);
        app.add_condition("is_armed", |In(args): In<Args>, armed: Query<&Armed>| armed.contains(args.npc()));
        app.add_observer(|event: On<Aborted>, works: Query<&Work>, mut aborts: ResMut<Aborts>| {
            aborts.0.push(works.get(event.entity).unwrap().0.clone())
        });
        let npc = app.world_mut().spawn((Name::new("Miner"), Brain::new("main"))).id();
        let mut game = Self { app, npc, folder };
        game.run_until(|game| game.doing() == ["dig"]);
        game
    }

    fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !is_done(self) {
            assert!(Instant::now() < deadline, "it never happened");
            std::thread::sleep(Duration::from_millis(2));
            self.app.update();
        }
    }

    fn doing(&mut self) -> Vec<String> {
        self.app.world_mut().query::<&Work>().iter(self.app.world()).map(|work| work.0.clone()).collect()
    }

    fn task(&mut self) -> Mut<'_, Task> {
        self.app.world_mut().query::<&mut Task>().single_mut(self.app.world_mut()).unwrap()
    }

    fn brain(&mut self) -> Mut<'_, Brain> {
        self.app.world_mut().get_mut(self.npc).unwrap()
    }

    fn aborts(&self) -> &[String] {
        &self.app.world().resource::<Aborts>().0
    }

    /// Saves a file, waits for its reload, and gives the number of problems.
    fn save(&mut self, path: &str, text: &str) -> usize {
        regraft_formats::save(&self.folder.path().join("ai").join(path), text).unwrap();
        let mut reports = Vec::new();
        self.run_until(|game| {
            reports.extend(game.app.world_mut().resource_mut::<Messages<Reloaded>>().drain());
            !reports.is_empty()
        });
        reports[0].0.problems.len()
    }
}

#[test]
fn a_saved_asset_waits_for_the_safe_point_and_a_broken_one_changes_nothing() {
    let mut game = Game::start();
    assert_eq!(game.save("jobs/day.tree.json", "{"), 1);
    game.task().set_safe(false);
    let other_node = r#"{ "format": 1, "root": { "id": "new", "kind": "work", "args": { "what": "fish" } } }"#;
    assert_eq!(game.save("jobs/day.tree.json", other_node), 0);
    game.app.update();
    assert!(game.task().yield_requested() && game.doing() == ["dig"] && game.aborts().is_empty());

    game.task().set_safe(true);
    game.app.update();
    assert_eq!((game.doing(), game.aborts()), (vec!["fish".to_owned()], &["dig".to_owned()][..]));
}

#[test]
fn a_new_file_can_be_swapped_in_and_an_actions_output_reaches_the_brain() {
    let mut game = Game::start();
    game.save("jobs/night.tree.json", &work("watch"));
    let npc = game.npc;
    game.task().output(FOUND, Target(Some(npc)));
    game.task().succeed();
    game.brain().swap("Job", Some("jobs/night"));
    game.app.update();
    assert_eq!((game.doing(), game.aborts().len()), (vec!["watch".to_owned()], 0));
    assert_eq!(game.brain().get(FOUND), Some(Target(Some(npc))));
}

#[test]
fn the_world_blackboard_and_a_condition_system_pre_empt_an_action() {
    let mut game = Game::start();
    assert_eq!(game.app.world().resource::<WorldBlackboard>().get(ALARM), Some(false));
    game.app.world_mut().resource_mut::<WorldBlackboard>().set(ALARM, true);
    game.app.update();
    assert_eq!(game.doing(), ["dig"]);
    game.app.world_mut().entity_mut(game.npc).insert(Armed);
    game.app.update();
    assert_eq!(game.doing(), ["fight"]);
}

#[test]
fn despawning_or_replacing_a_brain_aborts_even_an_unsafe_action() {
    let mut game = Game::start();
    game.task().set_safe(false);
    game.app.update();
    let world = game.app.world_mut();
    let runtime = &world.resource::<Regraft>().0;
    let restored =
        runtime.restore(&runtime.save(world.get::<Brain>(game.npc).unwrap().agent().unwrap())).unwrap().agent;
    world.entity_mut(game.npc).insert(Brain::from(restored));
    world.flush();
    assert_eq!((game.doing().len(), game.aborts().len()), (0, 1));
    game.app.update();
    assert_eq!(game.doing(), ["dig"]);

    game.app.world_mut().despawn(game.npc);
    assert_eq!((game.doing().len(), game.aborts().len()), (0, 2));
}

#[test]
fn despawning_a_disabled_npc_aborts_its_action() {
    let mut game = Game::start();
    game.app.world_mut().entity_mut(game.npc).insert(bevy_ecs::entity_disabling::Disabled);
    game.app.world_mut().despawn(game.npc);
    assert_eq!((game.doing().len(), game.aborts().len()), (0, 1));
}

#[test]
fn an_action_whose_entity_is_despawned_fails() {
    let mut game = Game::start();
    let task = game.app.world_mut().query_filtered::<Entity, With<Task>>().single(game.app.world()).unwrap();
    game.app.world_mut().despawn(task);
    game.app.update();
    assert_eq!(game.doing(), [""; 0]);
    game.app.update();
    assert_eq!(game.doing(), ["dig"]);
}

#[test]
fn the_editor_finds_the_game_and_its_npcs() {
    let mut game = Game::start();
    let editor = Connection::open(&Announcement::find(&game.folder.path().join("ai"))[0], || ()).unwrap();
    assert!(editor.welcome().nodes.contains("is_armed"));
    let lists_the_miner = |message: &ToEditor| match message {
        ToEditor::Agents { listed, .. } => listed.iter().any(|agent| agent.name == "Miner"),
        _ => false,
    };
    game.run_until(|_| editor.receive().unwrap().iter().any(lists_the_miner));
}
