//! Three villagers play by day and go home at night, with no window: `cargo run -p regraft-bevy --example village`.
//!
//! Open `examples/assets/ai` in the editor to watch them, and save `play` to change their game.

use std::time::Duration;

use bevy_app::{App, ScheduleRunnerPlugin, Startup, TaskPoolPlugin, Update};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin};
use regraft::live::LinkOptions;
use regraft_bevy::{Aborted, Args, Brain, Key, RegraftApp, RegraftPlugin, Reloaded, Task, WorldBlackboard};

const X: Key<f32> = Key::new("x");
const SECONDS: Key<f32> = Key::new("seconds");
const HOME: Key<f32> = Key::new("home");
const NIGHT: Key<bool> = Key::new("night");

#[derive(Component)]
struct Body {
    x: f32,
    home: f32,
}

#[derive(Component)]
struct WalkTo(f32);

/// The seconds left in the air.
#[derive(Component)]
struct Leap(f32);

fn main() {
    let assets =
        std::env::args().nth(1).unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/examples/assets").to_owned());
    let link = LinkOptions::new("Village").project(format!("{assets}/ai"));
    let mut app = App::new();
    app.add_plugins((
        TaskPoolPlugin::default(),
        TimePlugin,
        ScheduleRunnerPlugin::run_loop(Duration::from_millis(33)),
        AssetPlugin { file_path: assets, ..Default::default() },
        RegraftPlugin::new("ai").with_link(link),
    ));
    app.add_action("walk_to", |args| WalkTo(args.get(X))).input(X);
    app.add_action("leap", |args| Leap(args.get(SECONDS))).input_or(SECONDS, 1.5);
    app.add_condition("is_home", is_home);
    app.add_systems(Startup, spawn_villagers).add_systems(Update, (walk, leap, advance_day, print_reloads));
    app.add_observer(take_off).add_observer(print_aborts).run();
}

fn spawn_villagers(mut commands: Commands) {
    for (name, home) in [("Ada", -6.0), ("Bo", 0.0), ("Cy", 7.0)] {
        commands.spawn((Name::new(name), Body { x: home, home }, Brain::new("villager").with(HOME, home)));
    }
}

fn advance_day(time: Res<Time>, mut world: ResMut<WorldBlackboard>) {
    world.set(NIGHT, time.elapsed_secs() % 30.0 > 22.0);
}

fn is_home(In(args): In<Args>, bodies: Query<&Body>) -> bool {
    bodies.get(args.npc()).is_ok_and(|body| body.x == body.home)
}

fn walk(mut walks: Query<(&WalkTo, &mut Task)>, mut bodies: Query<&mut Body>, time: Res<Time>) {
    for (&WalkTo(goal), mut task) in &mut walks {
        let Ok(mut body) = bodies.get_mut(task.npc()) else { continue };
        let stride = 2.0 * time.delta_secs();
        body.x = goal.clamp(body.x - stride, body.x + stride);
        if body.x == goal {
            task.succeed();
        }
    }
}

fn take_off(event: On<Add<Leap>>, mut tasks: Query<&mut Task>, names: Query<&Name>) -> Result {
    let mut task = tasks.get_mut(event.entity)?;
    task.set_safe(false);
    println!("{} leaps", names.get(task.npc())?);
    Ok(())
}

fn leap(mut leaps: Query<(&mut Leap, &mut Task)>, time: Res<Time>) {
    for (mut leap, mut task) in &mut leaps {
        leap.0 -= time.delta_secs();
        if leap.0 <= 0.0 {
            task.succeed();
        }
    }
}

fn print_aborts(event: On<Aborted>, names: Query<&Name>) {
    if let Ok(name) = names.get(event.npc) {
        println!("{name} stops short");
    }
}

fn print_reloads(mut saves: MessageReader<Reloaded>) {
    for Reloaded(save) in saves.read() {
        for file in &save.applied {
            println!("reloaded {file}");
        }
        for problem in &save.problems {
            println!("{problem}");
        }
    }
}
