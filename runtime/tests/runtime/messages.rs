//! Events that carry values, and those that trees and game nodes send.

use regraft::{Entity, Event, Key, Listen, Message, Recipient, Runtime, Status};
use serde_json::json;

use crate::game;
use crate::harness::Npc;
use crate::squad::{Squad, project};

const LEVEL: Key<i64> = Key::new("level");

fn answering(sender: &str) -> String {
    format!(
        r#"priority_list[stimulus(event: "call", @values: {{"level": "n", "from": "who"}})[answer:R],
           sequence[wait_until(when: "a"), {sender}, run_forever]]"#
    )
}

fn call(npc: &mut Npc, level: i64) -> &mut Npc {
    npc.with(|runtime, agent, _| runtime.fire_message(agent, &Message::new("call").set(LEVEL, level)).unwrap());
    npc
}

#[test]
fn an_event_to_the_group_reaches_the_others_in_the_next_frame_with_its_values() {
    let send = r#"send(event: "call", @values: {"level": {"expr": "count + 1"}, "from": {"expr": "me()"}})"#;
    let mut squad = Squad::new(3, &answering(send));
    squad.set(1, "a", true).expect(&["||", "answer:R||answer:R"]);
    assert_eq!((squad.values("n"), squad.values("who")), (json!([8, 0, 8]), json!([1, null, 1])));
}

#[test]
fn an_event_goes_to_one_entity_or_to_its_sender() {
    let mut squad = Squad::new(3, &answering(r#"send(event: "call", to: "entity", entity: {"key": "who"})"#));
    squad.set(0, "who", 2).set(0, "a", true).expect(&["||", "||answer:R"]);
    assert_eq!(squad.values("n"), json!([0, 0, 1]), "a value that is left out has its default");
    project(&answering(r#"send(event: "call", to: "self")"#))
        .start()
        .set("a", true)
        .expect(&["-> Running", "answer:R -> Running"]);
}

#[test]
fn the_game_gets_what_is_sent_to_it_without_listening() {
    let mut squad = Squad::new(1, r#"send(event: "call", to: "game", @values: {"level": 4})"#);
    squad.frame();
    let events: Vec<_> = squad.members[0].0.events().collect();
    let [Event::Sent { to: Recipient::Game, message, .. }] = &events[..] else { panic!("{events:?}") };
    assert_eq!((&*message.event, message.get(LEVEL)), ("call", Some(4)));
}

#[test]
fn the_game_sends_from_any_thread_and_from_inside_a_callback() {
    let mut nodes = game::nodes();
    nodes.action("shout", |_, call| {
        call.send(Recipient::Entity(Entity(2)), Message::new("call").set(LEVEL, 5));
        Status::Success
    });
    let mut squad = Squad::of(Runtime::from_files(&project(&answering("shout")).0, nodes), 3);
    let sender = squad.runtime.event_sender();
    let send = move || sender.send(Recipient::Entity(Entity(1)), Message::new("call").set(LEVEL, 3));
    std::thread::spawn(send).join().unwrap();
    squad.set(0, "a", true).expect(&["|answer:R|", "|answer:R|answer:R"]);
    assert_eq!(squad.values("n"), json!([0, 3, 5]));
}

#[test]
fn each_firing_brings_its_own_values() {
    let mut npc = project(r#"stimulus(event: "call", seconds: 9, @values: {"level": "n"})[look:RS]"#).start();
    call(call(&mut npc, 4), 6).expect(&["look:R -> Running", "look:S -> Success"]);
    assert_eq!(npc.get("n"), 4);
    npc.patch(&project(r#"stimulus(event: "call", seconds: 9, @values: {"level": "n"})[look:RS]"#));
    npc.expect(&["look:R -> Running"]);
    assert_eq!(npc.get("n"), 6);
}

#[test]
fn a_firing_that_a_guard_turns_down_changes_no_key_and_holds_up_no_other() {
    let root = r#"priority_list[
        stimulus(event: "call", seconds: 9, @values: {"level": "n"})[sequence[condition(when: "n > 3"), look:R]], patrol:R]"#;
    let mut npc = project(root).start();
    npc.expect(&["patrol:R -> Running"]);
    call(&mut npc, 2).expect(&["patrol:R -> Running"]);
    assert_eq!(npc.get("n"), 0);
    call(&mut npc, 5).expect(&["patrol! look:R -> Running"]);
    assert_eq!(npc.get("n"), 5);
}

#[test]
fn a_guard_just_below_a_stimulus_sees_its_values() {
    let root =
        r#"priority_list[stimulus(event: "call", @values: {"level": "n"})[guard(when: "n > 3")[look:RS]], patrol:R]"#;
    let mut npc = project(root).start();
    npc.expect(&["patrol:R -> Running"]);
    call(&mut npc, 2).expect(&["patrol:R -> Running"]);
    call(&mut npc, 5).expect(&["patrol! look:R -> Running", "look:S -> Success", "patrol:R -> Running"]);
}

#[test]
fn a_wrong_value_is_refused_by_name() {
    let mut squad = Squad::new(2, "run_forever");
    let fire = |squad: &mut Squad, message| squad.runtime.fire_message(&mut squad.members[0].0, &message).unwrap_err();
    let misspelt = Message::new("call").set(Key::new("levl"), 1);
    assert_eq!(fire(&mut squad, misspelt.clone()).message(), "there is no event value `levl`: did you mean `level`?");
    let wrong_type = Message::new("call").set(Key::new("level"), true);
    assert_eq!(fire(&mut squad, wrong_type).message(), "`level` has type int, and can't hold true");

    squad.runtime.event_sender().send(Recipient::Group("red".into()), misspelt);
    squad.frame();
    assert!(squad.members[1].0.events().any(|event| matches!(event, Event::Fault { .. })));
}

#[test]
fn the_checker_names_what_is_wrong_with_values() {
    let first_problem = |root| project(root).load().problems()[0].message.clone();
    assert_eq!(first_problem(r#"send(event: "call", @values: {"levl": 1})"#), "the event `call` has no value `levl`");
    assert_eq!(
        first_problem(r#"stimulus(event: "call", @values: {"level": "a"})[succeed]"#),
        "`level`: this key has type bool, where int is needed"
    );
    assert_eq!(first_problem(r#"send(event: "call", to: "entity")"#), "this doesn't say which entity");
}

#[test]
fn a_reason_for_failing_is_only_worded_for_a_listener() {
    struct Costly(std::sync::Arc<std::sync::atomic::AtomicU32>);
    impl std::fmt::Display for Costly {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            f.write_str("no path")
        }
    }
    let count = std::sync::Arc::default();
    let costly = Costly(std::sync::Arc::clone(&count));
    let mut npc = project("walk").start_with(|nodes| {
        nodes.action("walk", move |_, call| call.fail_because(&costly));
    });
    npc.expect(&["-> Failure"]);
    assert!(
        npc.agent.events().any(|event| matches!(event, Event::FailureReason { reason, .. } if reason == "no path"))
    );
    npc.agent.listen(Listen::Notices);
    npc.expect(&["-> Failure"]);
    assert_eq!(count.load(std::sync::atomic::Ordering::Relaxed), 1);
}
