//! A `Crowd` skips the agents that are asleep, and that changes nothing.

use rayon::prelude::*;
use regraft::{Agent, Crowd, Entity, ErrorKind, Event, Key, Listen, Nodes, Runtime, Status};

use crate::game::Game;
use crate::harness::Project;
use crate::random_runs::{TICKS, for_seeds_to_edit};
use crate::random_trees::Input;

const N: Key<i32> = Key::new("n");
const A: Key<bool> = Key::new("a");
const X: Key<f32> = Key::new("x");

/// Of four agents, the first three are a group.
fn spawn_four(runtime: &Runtime<Game>) -> Vec<Agent> {
    let spawn = |number| {
        let mut agent = runtime.spawn("main", number).unwrap();
        if number < 3 {
            runtime.set_entity(&mut agent, Entity(number));
            runtime.set_group(&mut agent, Some("red"));
        }
        agent
    };
    (0..4).map(spawn).collect()
}

#[test]
fn a_crowd_runs_as_its_agents_would_one_by_one() {
    let mut ticks_saved = 0;
    for_seeds_to_edit(|mut trees, random, story| {
        let [mut plain, mut crowded] = [(); 2].map(|()| trees.project().load());
        let mut agents = spawn_four(&plain);
        let mut crowd: Crowd = spawn_four(&crowded).into_iter().collect();
        let [mut games, mut crowd_games] = [(); 2].map(|()| vec![Game::default(); 4]);
        for _ in 0..3 * TICKS {
            let who = random.usize(..4);
            match random.u8(..24) {
                0 => {
                    trees.clone().edit_in(&mut crowded, &mut random.clone());
                    story.0.push(trees.edit_in(&mut plain, random));
                }
                1..6 => {
                    let values = [(); 4].map(|()| (random.i32(0..3), f32::from(random.u8(..9)) / 4.0));
                    crowd.set_all((N, X), values).unwrap();
                    for (agent, (n, x)) in agents.iter_mut().zip(values) {
                        agent.set(N, n).and(agent.set(X, x)).unwrap();
                    }
                    story.0.push(format!("{values:?}"));
                }
                6..12 => {
                    for input in Input::for_one_tick(random) {
                        story.0.push(format!("{who}: {input:?}"));
                        input.apply(&mut plain, &mut agents[who], &mut games[who]);
                        input.apply(&mut crowded, crowd.agent_mut(who).unwrap(), &mut crowd_games[who]);
                    }
                }
                _ => {}
            }
            let dt = random.choice([0.0, 1e-7, 0.1, 0.1, 0.3, 1.0]).unwrap();
            plain.update();
            crowded.update();
            let mut statuses = [Status::Running; 4];
            ticks_saved += 4;
            crowd.tick(&crowded, dt, |index, turn| {
                statuses[index] = turn.tick(&mut crowd_games[index]);
                ticks_saved -= 1;
            });
            for (index, (agent, game)) in agents.iter_mut().zip(&mut games).enumerate() {
                let status = plain.tick(agent, game, dt);
                let expected = game.take_row(status);
                story.0.push(format!("{index}, {dt} s: {expected}"));
                assert_eq!(crowd_games[index].take_row(statuses[index]), expected);
                let twin = crowd.agent(index).unwrap();
                assert_eq!(twin.clock(), agent.clock());
                assert_eq!(crowded.inspect(twin).actor, plain.inspect(agent).actor);
                assert_eq!(crowded.inspect(twin).trees, plain.inspect(agent).trees);
            }
        }
    });
    assert!(ticks_saved > 0, "nobody ever slept");
}

/// Runs a frame of one second, and gives the agents that were ticked.
fn frame<C: regraft::Context>(crowd: &mut Crowd, runtime: &Runtime<C>, game: &mut C::Of<'_>) -> Vec<usize> {
    let mut ticked = Vec::new();
    crowd.tick(runtime, 1.0, |index, turn| {
        turn.tick(game);
        ticked.push(index);
    });
    ticked
}

fn crowd_of<C: regraft::Context>(size: u64, runtime: &Runtime<C>) -> Crowd {
    (0..size).map(|seed| runtime.spawn("main", seed).unwrap()).collect()
}

#[test]
fn a_sleeper_wakes_for_its_timer_a_crossed_threshold_an_event_and_a_reload() {
    let tree =
        r#"priority_list[guard(when: "n > 5")[run_forever], stimulus(event: "noise")[succeed], wait(seconds: 7)]"#;
    let mut runtime = Project::new(tree).load();
    let mut crowd = crowd_of(200, &runtime);
    let game = &mut Game::default();
    assert_eq!(frame(&mut crowd, &runtime, game).len(), 200);
    assert_eq!(crowd.asleep(), 200);

    crowd.set_all(N, (0..200).map(|index| if index == 130 { 6 } else { 5 })).unwrap();
    crowd.set_all(A, [true; 200]).unwrap();
    assert_eq!(frame(&mut crowd, &runtime, game), [130]);
    runtime.set_world_value("alarm", &regraft::Value::Bool(true)).unwrap();
    assert_eq!(frame(&mut crowd, &runtime, game), [0; 0]);
    runtime.fire(crowd.agent_mut(70).unwrap(), "noise", None).unwrap();
    assert_eq!(frame(&mut crowd, &runtime, game), [70]);

    let counts = [(); 4].map(|()| frame(&mut crowd, &runtime, game).len());
    assert_eq!(counts, [1, 0, 0, 198]);
    frame(&mut crowd, &runtime, game);
    runtime.reload(Project::new("run_forever").0);
    assert_eq!(frame(&mut crowd, &runtime, game).len(), 200);
}

#[test]
fn an_action_can_sleep_until_a_time_or_a_change_of_its_arguments() {
    let mut nodes = Nodes::<()>::new();
    nodes.action("doze", |(), call| if call.now() < 9.0 { call.sleep_until(9.0) } else { Status::Success }).input(X);
    let tree = r#"{ "format": 1, "actor": { "x": { "type": "float" } }, "root": { "kind": "doze", "args": { "x": { "key": "x" } } } }"#;
    let runtime = Runtime::from_files([("main.tree.json", tree)], nodes);
    let mut crowd = crowd_of(1, &runtime);
    let calls = [0.0, 0.0, 0.0, 1.5, 1.5, 2.5, 2.5, 2.5, 2.5].map(|x| {
        crowd.set_all(X, std::iter::repeat(x)).unwrap();
        frame(&mut crowd, &runtime, &mut ()).len()
    });
    assert_eq!(calls, [1, 0, 0, 1, 0, 1, 0, 0, 1]);
}

#[test]
fn an_external_action_sleeps_until_it_is_reported_on() {
    let mut nodes = Nodes::new();
    nodes.external_action("walk");
    let runtime =
        Runtime::<()>::from_files([("main.tree.json", r#"{ "format": 1, "root": { "kind": "walk" } }"#)], nodes);
    let mut crowd = crowd_of(1, &runtime);
    let mut events = Vec::new();
    // It stays awake until its events have been taken.
    for _ in 0..2 {
        crowd.tick(&runtime, 1.0, |_, turn| {
            events.extend(turn.events());
            turn.tick(&mut ());
        });
    }
    let [Event::TaskStarted { task, .. }] = events[..] else { panic!("{events:?}") };
    assert_eq!(frame(&mut crowd, &runtime, &mut ()), [0; 0]);
    crowd.agent_mut(0).unwrap().report(task, Status::Success, true);
    let mut status = None;
    crowd.tick(&runtime, 1.0, |_, turn| status = Some(turn.tick(&mut ())));
    assert_eq!(status, Some(Status::Success));
}

#[test]
fn chunks_on_two_threads_run_as_the_whole_does() {
    let runtime = Project::new(r#"sequence[wait(seconds: 2, jitter: 2), set(key: "n", value: "n + 1")]"#).load();
    let mut whole = crowd_of(1000, &runtime);
    let mut split = whole.clone();
    for _ in 0..20 {
        frame(&mut whole, &runtime, &mut Game::default());
        split.par_chunks().for_each(|mut chunk| {
            let indices = chunk.indices();
            chunk.tick(&runtime, 1.0, |index, turn| {
                assert!(indices.contains(&index));
                turn.tick(&mut Game::default());
            });
        });
    }
    let counts = |crowd: &Crowd| (0..1000).map(|index| crowd.get(index, N).unwrap()).collect::<Vec<_>>();
    assert_eq!(counts(&split), counts(&whole));
    assert!(counts(&whole).iter().all(|&count| count > 2));
}

#[test]
fn a_removed_sleeper_and_the_one_that_takes_its_place_keep_their_clocks() {
    let runtime = Project::new("run_forever").load();
    let mut crowd = crowd_of(64, &runtime);
    frame(&mut crowd, &runtime, &mut Game::default());
    assert_eq!(crowd.push(runtime.spawn("main", 0).unwrap()), 64);
    for _ in 0..3 {
        frame(&mut crowd, &runtime, &mut Game::default());
    }
    assert_eq!(crowd.swap_remove(5).unwrap().clock(), 4.0);
    assert_eq!(frame(&mut crowd, &runtime, &mut Game::default()), [5]);
    assert_eq!(crowd.agent(5).unwrap().clock(), 4.0);
    assert!(crowd.swap_remove(64).is_none());
}

#[test]
fn a_bad_write_is_an_error_and_the_other_agents_get_theirs() {
    let runtime = Project::new("run_forever").tree("bare", serde_json::json!({}), "run_forever").load();
    let mut crowd: Crowd = ["main", "bare", "main"].map(|tree| runtime.spawn(tree, 0).unwrap()).into_iter().collect();
    crowd.agent_mut(2).unwrap().listen(Listen::Everything);
    assert_eq!(crowd.set_all(N, [1, 2, 3]).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!([0, 1, 2].map(|index| crowd.get(index, N)), [Some(1), None, Some(3)]);
    assert!(matches!(crowd.agent_mut(2).unwrap().events().next(), Some(Event::KeyChanged { .. })));
    assert_eq!(crowd.set(3, N, 1).unwrap_err().to_string(), "there is no agent 3 here");
    assert_eq!(crowd.set(0, Key::<f32>::new("a"), 1.5).unwrap_err().kind(), ErrorKind::WrongType);
}
