//! Group keys, and entities.

use fastrand::Rng;
use regraft::{Crowd, Entity, ErrorKind, Key, Message, Recipient, Runtime, Value};
use serde_json::json;

use crate::game::Game;
use crate::harness::{DT, Project, npc};
use crate::squad::{Squad, project, squad_file};

const COUNT: Key<i64> = Key::new("count");
const SPOTTER: &str = r#"priority_list[
    guard(when: "alert")[hunt:R],
    sequence[wait_until(when: "a"), set(key: "alert", value: "true"), run_forever]]"#;

#[test]
fn a_member_sees_its_own_write_at_once_and_the_others_in_the_next_frame() {
    let mut squad = Squad::new(3, SPOTTER);
    squad.expect(&["||"]).set(1, "a", true).expect(&["||"]);
    assert_eq!(squad.values("alert"), json!([false, true, false]));
    squad.expect(&["hunt:R|hunt:R|hunt:R"]);
}

#[test]
fn of_two_writes_in_a_frame_the_higher_entity_wins_whatever_the_order_of_ticks() {
    for is_reversed in [false, true] {
        let mut squad = Squad::new(3, r#"sequence[set(key: "count", value: "n"), run_forever]"#);
        squad.set(0, "n", 10).set(1, "n", 30).set(2, "n", 20);
        if is_reversed {
            squad.members.reverse();
        }
        squad.expect(&["||", "||"]);
        assert_eq!(squad.values("count"), json!([20, 20, 20]));
        assert_eq!(squad.runtime.group_key("red", COUNT), Some(20));
    }
}

#[test]
fn the_host_reads_and_writes_each_group_by_itself() {
    let mut squad = Squad::new(2, SPOTTER);
    squad.runtime.set_group(&mut squad.members[1].0, Some("blue"));
    squad.runtime.set_group_value("blue", "alert", &Value::Bool(true)).unwrap();
    squad.expect(&["|hunt:R"]);
    assert_eq!(squad.runtime.group_key("never_used", COUNT), Some(7));
    let error = squad.runtime.set_group_value("red", "alrt", &Value::Bool(true)).unwrap_err();
    assert_eq!(error.message(), "there is no group key `alrt`: did you mean `alert`?");
    assert_eq!(squad.runtime.set_group_value("red", "alert", &Value::Int(1)).unwrap_err().kind(), ErrorKind::WrongType);

    squad.runtime.clear_group("blue");
    squad.expect(&["|hunt!"]);
}

#[test]
fn an_agent_takes_the_keys_of_a_group_that_it_joins_and_leaves_them_behind() {
    let mut squad = Squad::new(2, "run_forever");
    squad.set(0, "count", 1).expect(&["|", "|"]);
    squad.runtime.set_group(&mut squad.members[0].0, None);
    assert_eq!(squad.values("count"), json!([7, 1]));
    // Alone, it has the keys to itself.
    squad.set(0, "count", 99).expect(&["|", "|"]);
    assert_eq!(squad.values("count"), json!([99, 1]));
    squad.runtime.set_group(&mut squad.members[0].0, Some("red"));
    squad.expect(&["|", "|"]);
    assert_eq!(squad.values("count"), json!([1, 1]));
}

#[test]
fn a_subtree_reaches_a_group_key_through_its_contract() {
    let header = json!({ "outputs": { "count": "int" } });
    let project = project(r#"sequence[wait_until(when: "a"), subtree(tree: "add"), run_forever]"#);
    let mut squad = Squad::of(project.tree("add", header, r#"set(key: "count", value: "count + 1")"#).load(), 2);
    squad.set(0, "a", true).expect(&["|", "|"]);
    assert_eq!(squad.values("count"), json!([8, 8]));
}

#[test]
fn an_archetype_starts_in_its_group() {
    let runtime =
        project("succeed").setting("archetypes", json!({ "grunt": { "tree": "main", "group": "red" } })).load();
    assert_eq!(runtime.spawn("grunt", 0).unwrap().group(), Some("red"));
    assert_eq!(runtime.spawn("main", 0).unwrap().group(), None);
}

#[test]
fn group_keys_follow_a_rename_and_a_new_default() {
    let mut squad = Squad::new(2, "run_forever");
    squad.set(0, "alert", true).expect(&["|", "|"]);
    let keys = json!({ "wary": { "type": "bool" }, "count": { "type": "int", "default": 9 } });
    let patched = project("run_forever")
        .setting("group_keys", json!({ "squad": keys }))
        .setting("renamed", json!({ "keys": { "wary": ["alert"] } }));
    assert_eq!(squad.runtime.reload(&patched.0).problems, []);
    squad.expect(&["|"]);
    assert_eq!((squad.values("wary"), squad.values("count")), (json!([true, true]), json!([9, 9])));
}

#[test]
fn a_tree_that_names_a_group_key_is_told_which_set_to_use() {
    let mut project = project("succeed");
    project.0.extend([crate::harness::main_file(r#"condition(when: "alert")"#)]);
    assert_eq!(project.load().problems()[0].fix.as_deref(), Some("add \"squad\" to its `uses`"));
}

#[test]
fn an_entity_that_is_gone_leaves_every_key_and_wakes_guards() {
    let mut squad = Squad::new(2, r#"priority_list[guard(when: "is_set(target)")[chase:R], idle:R]"#);
    squad.set(0, "target", 5).set(1, "who", 5).set(1, "seen", json!([4, 5, 6]));
    squad.expect(&["chase:R|idle:R", "chase:R|idle! chase:R"]);
    squad.runtime.forget_entities([Entity(5)], squad.members.iter_mut().map(|(agent, _)| agent));
    squad.expect(&["chase! idle:R|chase! idle:R", "idle:R|idle:R"]);
    assert_eq!((squad.values("who"), squad.values("seen")), (json!([null, null]), json!([[], [4, 6]])));
    assert_eq!(squad.runtime.group_value("red", "target"), Some(Value::Entity(Entity::NONE)));
}

#[test]
fn a_view_has_the_group_its_tokens_the_events_in_flight_and_the_names_of_entities() {
    let mut squad = Squad::new(2, r#"claim(token: "attack", wait: true)[sequence[send(event: "noise"), hit:R]]"#);
    squad.runtime.name_entity(Entity(0), "Ada");
    squad.runtime.name_entity(Entity(9), "Elsewhere");
    squad.expect(&["|", "hit:R|"]);
    let view = squad.runtime.inspect(&squad.members[1].0);
    let group = view.group.unwrap();
    assert_eq!((&group.tokens[0].holders[..], &group.tokens[0].waiting[..]), (&[Entity(0)][..], &[Entity(1)][..]));
    assert_eq!(group.keys.len(), 3);
    assert_eq!(&*view.in_flight[0].1.event, "noise");
    assert_eq!(view.entity_names, [(Entity(0), "Ada".into())]);
}

const BUSY: &str = r#"priority_list[
    stimulus(event: "call", @values: {"level": "n"})[sequence[set(key: "count", value: "count + n"), listen:RS]],
    guard(when: "a")[claim(token: "attack")[sequence[hit:RUS, send(event: "call", @values: {"level": {"expr": "random(1, 9)"}})]]],
    sequence[wait(seconds: 2, jitter: 1.5), set(key: "a", value: "count % 3 != 0 || !a"), set(key: "count", value: "random(0, 99)")]]"#;

#[test]
fn threads_and_the_order_of_ticks_change_no_run() {
    let mut plain = Squad::new(12, BUSY);
    let mut threaded = Squad::new(12, BUSY);
    let mut random = Rng::with_seed(1);
    let mut story = String::new();
    for _ in 0..200 {
        let expected = plain.frame();
        threaded.runtime.update();
        let mut turns: Vec<_> = threaded.members.iter_mut().collect();
        random.shuffle(&mut turns);
        std::thread::scope(|scope| {
            for share in turns.chunks_mut(4) {
                let runtime = &threaded.runtime;
                scope.spawn(move || {
                    for (agent, game) in share.iter_mut().map(|turn| &mut **turn) {
                        runtime.tick(agent, game, DT);
                    }
                });
            }
        });
        let logs: Vec<_> = threaded.members.iter_mut().map(|(_, game)| game.take_log()).collect();
        assert_eq!(logs.join("|"), expected);
        assert_eq!(threaded.values("count"), plain.values("count"));
        assert!(expected.matches("hit:").count() <= 1, "there is one token: {expected}");
        story += &expected;
    }
    assert!(story.contains("hit:S") && story.contains("listen:S"));
}

#[test]
fn saving_and_loading_in_every_frame_equals_an_unbroken_run() {
    let mut unbroken = Squad::new(5, BUSY);
    let mut broken = Squad::new(5, BUSY);
    for frame in 0..120 {
        // A game may save on either side of its update.
        if frame % 2 == 0 {
            unbroken.runtime.update();
            broken.runtime.update();
        }
        broken.save_and_load(&project(BUSY));
        assert_eq!(broken.frame(), unbroken.frame(), "frame {frame}");
        assert_eq!(broken.values("count"), unbroken.values("count"));
    }
}

#[test]
fn a_mark_rewinds_groups_too() {
    let mut squad = Squad::new(4, BUSY);
    let run = |squad: &mut Squad| (0..30).map(|_| squad.frame()).collect::<Vec<_>>();
    run(&mut squad);
    let (mark, members) = (squad.runtime.mark_world(), squad.members.clone());
    let first = run(&mut squad);
    squad.runtime.rewind_world(&mark);
    squad.members = members;
    assert_eq!(run(&mut squad), first);
}

#[test]
fn me_is_the_entity_that_an_agent_stands_for() {
    let mut squad = Squad::new(2, r#"set(key: "who", value: "me()")"#);
    squad.expect(&["|"]);
    assert_eq!(squad.values("who"), json!([0, 1]));
    npc(r#"condition(when: "is_set(me())")"#).expect(&["-> Failure"]);
}

#[test]
fn a_reload_keeps_a_write_that_has_yet_to_be_sent() {
    let mut squad = Squad::new(2, "run_forever");
    squad.expect(&["|"]).set(0, "count", 3);
    squad.runtime.reload([squad_file("sequence[run_forever]")]);
    squad.expect(&["|", "|"]);
    assert_eq!(squad.values("count"), json!([3, 3]));
}

#[test]
fn what_members_add_and_take_away_in_one_frame_all_counts() {
    let steps =
        r#"sequence[set(key: "count", value: "count + n"), set(key: "count", value: "count - 1"), run_forever]"#;
    let mut squad = Squad::new(3, steps);
    squad.set(0, "n", 10).set(1, "n", 30).set(2, "n", 20).expect(&["||"]);
    squad.save_and_load(&project(steps));
    squad.expect(&["||"]);
    assert_eq!(squad.values("count"), json!([64, 64, 64]));
}

#[test]
fn a_key_that_is_replaced_and_then_added_to_counts_as_replaced() {
    let root = r#"sequence[set(key: "count", value: "0"), set(key: "count", value: "count + 1"), run_forever]"#;
    let mut squad = Squad::new(3, root);
    squad.expect(&["||", "||"]);
    assert_eq!(squad.values("count"), json!([1, 1, 1]));
}

/// A project whose group has a list of `jobs`.
fn with_jobs(root: &str, jobs: &[i64]) -> Project {
    project(root).setting("group_keys", json!({ "squad": { "jobs": { "type": "list<int>", "default": jobs } } }))
}

const WORKER: &str = r#"sequence#s[selector#any[pop#take(list: "jobs", item: "n"), idle:R], run_forever#on]"#;

#[test]
fn every_push_and_pop_of_one_frame_reaches_the_groups_list() {
    let root = r#"sequence[
        if_else[condition(when: "a"), pop(list: "jobs"), sequence[wait(seconds: 1), push(list: "jobs", value: "n")]],
        run_forever]"#;
    let mut squad = Squad::of(with_jobs(root, &[1, 2]).load(), 3);
    squad.set(0, "n", 10).set(1, "a", true).set(2, "n", 20).expect(&["||"; 3]);
    assert_eq!(squad.values("jobs"), json!([[1, 10, 20], [1, 10, 20], [1, 10, 20]]));
}

#[test]
fn pushes_that_fill_a_list_together_all_count() {
    let mut squad = Squad::of(with_jobs(r#"push(list: "jobs", value: "1")"#, &[]).load(), 3);
    squad.runtime.set_group_value("red", "jobs", &Value::List(vec![Value::Int(0); 65_535].into())).unwrap();
    squad.expect(&["||"; 3]);
    assert_eq!(squad.runtime.group_key("red", Key::<Vec<i64>>::new("jobs")).unwrap().len(), 65_538);
}

#[test]
fn a_member_that_is_no_longer_ticked_holds_up_the_turns_only_once() {
    let root = r#"sequence[pop(list: "jobs"), set(key: "n", value: "n + 1")]"#;
    let mut squad = Squad::of(with_jobs(root, &[0; 300]).load(), 2);
    squad.frame();
    let frozen = squad.members.remove(0);
    for _ in 0..200 {
        squad.frame();
    }
    assert_eq!(squad.values("n"), json!([40]));
    squad.members.push(frozen);
    squad.expect(&["|"; 3]);
    assert_eq!(squad.values("n")[1], 1);
}

#[test]
fn members_that_pop_at_once_take_turns_and_each_item_goes_to_one() {
    let mut squad = Squad::of(with_jobs(WORKER, &[10, 20]).load(), 4);
    squad.expect(&["|||", "|||", "|||", "||idle:R|idle:R"]);
    assert_eq!(squad.values("n"), json!([20, 10, 0, 0]));
}

#[test]
fn a_member_that_found_no_item_left_is_first_in_line_for_the_next() {
    let work = r#"sequence[pop(list: "jobs"), set(key: "n", value: "n + 1"), work:RS, push(list: "jobs", value: "1")]"#;
    let mut squad = Squad::of(with_jobs(&format!("priority_list[{work}, idle:R]"), &[1]).load(), 3);
    for _ in 0..27 {
        squad.frame();
    }
    assert_eq!(squad.values("n"), json!([3, 3, 3]));
}

#[test]
fn one_turn_serves_all_the_pops_of_a_tick() {
    let root = r#"sequence[pop(list: "jobs"), pop(list: "jobs", item: "n"), work:R]"#;
    let mut squad = Squad::of(with_jobs(root, &[1, 2, 3, 4]).load(), 2);
    squad.expect(&["|", "work:R|", "work:R|work:R"]);
    assert_eq!(squad.values("n"), json!([3, 1]));
}

#[test]
fn a_member_that_is_interrupted_or_dropped_gives_up_its_turn() {
    let root = format!(r#"priority_list[guard(when: "a")[flee:R], {WORKER}]"#);
    let mut squad = Squad::of(with_jobs(&root, &[10, 20, 30]).load(), 4);
    squad.expect(&["|||"]).set(1, "a", true).expect(&["|flee:R||"]).members.remove(2);
    squad.expect(&["|flee:R|"]);
    assert_eq!(squad.values("n"), json!([30, 0, 20]));
}

#[test]
fn a_member_whose_removed_action_is_winding_down_passes_its_turn_on() {
    let with = |other| format!(r#"parallel#both[{WORKER}, {other}]"#);
    let mut squad = Squad::of(with_jobs(&with("swing:U"), &[10, 20]).load(), 2);
    squad.frame();
    squad.runtime.reload([squad_file(&with("run_forever#rest"))]);
    squad.frame();
    squad.frame();
    assert_eq!(squad.values("n"), json!([20, 10]));
}

#[test]
fn the_turns_at_a_list_outlast_saves_and_edits() {
    let mut squad = Squad::of(with_jobs(WORKER, &[10, 20, 30]).load(), 3);
    for root in [WORKER.to_owned(), format!("invert[{WORKER}]"), WORKER.to_owned(), WORKER.to_owned()] {
        squad.frame();
        squad.save_and_load(&with_jobs(&root, &[10, 20, 30]));
    }
    assert_eq!(squad.values("n"), json!([30, 20, 10]));
}

#[test]
fn a_group_that_is_cleared_keeps_nothing_that_was_on_its_way() {
    let mut squad = Squad::new(2, r#"sequence[set(key: "count", value: "1"), send(event: "noise", to: "group")]"#);
    squad.expect(&["|"]).members.clear();
    squad.runtime.clear_group("red");
    squad.runtime.update();
    assert_eq!(squad.runtime.group_key("red", COUNT), Some(7));
}

#[test]
fn a_save_has_the_world_keys_that_were_written_and_names_those_that_a_patch_has_removed() {
    let with_world = |keys| project("run_forever").setting("world", keys).load();
    let int = |default| json!({ "type": "int", "default": default });
    let mut runtime = with_world(json!({ "day": int(1), "price": int(5), "gone": int(0) }));
    runtime.set_world_value("day", &Value::Int(3)).unwrap();
    runtime.set_world_value("gone", &Value::Int(9)).unwrap();
    let mut patched = with_world(json!({ "day": int(1), "price": int(6) }));
    patched.set_world_value("price", &Value::Int(99)).unwrap();
    let lost = patched.restore_shared(&runtime.save_shared()).unwrap();
    assert_eq!(lost.iter().map(|loss| &*loss.name).collect::<Vec<_>>(), ["gone"]);
    assert_eq!(["day", "price"].map(|key| patched.world(Key::<i64>::new(key))), [Some(3), Some(6)]);
}

#[test]
fn news_for_one_squad_or_entity_lets_the_others_sleep() {
    let mut runtime = project(r#"selector[stimulus(event: "noise")[look:R], wait_until(when: "is_set(who)")]"#).load();
    let mut crowd = Crowd::new();
    for number in 0..1000 {
        let mut agent = runtime.spawn("main", number).unwrap();
        runtime.set_entity(&mut agent, Entity(number));
        runtime.set_group(&mut agent, Some(&format!("squad {}", number / 10)));
        crowd.push(agent);
    }
    let frame = |runtime: &mut Runtime<Game>, crowd: &mut Crowd| {
        runtime.update();
        let (mut game, mut ticked) = (Game::default(), 0);
        crowd.tick(runtime, DT, |_, turn| {
            turn.tick(&mut game);
            ticked += 1;
        });
        (game.log.len(), ticked)
    };
    frame(&mut runtime, &mut crowd);
    frame(&mut runtime, &mut crowd);
    runtime.event_sender().send(Recipient::Entity(Entity(5)), Message::new("noise"));
    runtime.event_sender().send(Recipient::Group("squad 7".into()), Message::new("noise"));
    crowd.forget_entities(&mut runtime, &[Entity(999)]);
    let (looking, ticked) = frame(&mut runtime, &mut crowd);
    assert!(looking == 11 && ticked < 40, "{looking} of {ticked}");
}

#[test]
fn a_change_that_depends_on_the_key_itself_replaces_it() {
    let mut squad = Squad::new(3, r#"sequence[set(key: "count", value: "count - count / 2"), run_forever]"#);
    squad.expect(&["||", "||"]);
    assert_eq!(squad.values("count"), json!([4, 4, 4]));
}
