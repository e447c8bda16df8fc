//! A tick table for each built-in leaf, and for the nodes that work on lists.

use std::collections::BTreeSet;

use regraft::Status;
use serde_json::json;

use crate::game::Game;
use crate::harness::{Project, npc};

#[test]
fn constants_always_give_the_same_answer() {
    npc("succeed").expect(&["-> Success"]);
    npc("fail").expect(&["-> Failure"]);
    npc("run_forever").expect(&["-> Running", "-> Running"]);
}

#[test]
fn a_condition_sees_what_set_wrote_in_the_same_tick() {
    npc(r#"sequence[set(key: "n", value: "n + 1"), condition(when: "n >= 2")]"#).expect(&["-> Failure", "-> Success"]);
}

#[test]
fn wait_runs_for_its_seconds() {
    npc("sequence[wait(seconds: 2), x:S]").expect(&["-> Running", "-> Running", "x:S -> Success"]);
    npc("wait(seconds: 0)").expect(&["-> Success"]);
    npc(r#"wait(seconds: {"key": "n"})"#).set("n", -5).expect(&["-> Success"]);
}

#[test]
fn fifty_ticks_of_a_fiftieth_count_as_a_second() {
    let runtime = Project::new("wait(seconds: 1)").load();
    let mut agent = runtime.spawn("main", 0).unwrap();
    let ticks = (0..100).position(|_| runtime.tick(&mut agent, &mut Game::default(), 0.02) == Status::Success);
    assert_eq!(ticks, Some(50));
}

#[test]
fn jitter_spreads_a_wait_both_ways() {
    let mut npc = npc("wait(seconds: 3, jitter: 2)");
    let lengths: BTreeSet<_> = (0..100).map(|_| (0..10).position(|_| npc.tick() == "-> Success").unwrap()).collect();
    assert_eq!(lengths, [2, 3, 4, 5].into());
}

#[test]
fn wait_until_runs_until_its_condition_is_true() {
    npc(r#"wait_until(when: "a")"#).expect(&["-> Running", "-> Running"]).set("a", true).expect(&["-> Success"]);
}

#[test]
fn log_reports_its_message_and_value() {
    assert_eq!(npc(r#"log(message: "sum", value: "n + 2")"#).expect(&["-> Success"]).notices(), ["sum 2"]);
}

#[test]
fn pop_takes_what_was_pushed_last() {
    let mut npc = npc(
        r#"sequence[push(list: "items", value: 1), push(list: "items", value: 2), pop(list: "items", item: "item")]"#,
    );
    npc.expect(&["-> Success"]);
    assert_eq!((npc.get("items"), npc.get("item")), (json!([1]), json!(2)));
}

#[test]
fn pop_fails_on_an_empty_stack_and_leaves_its_item() {
    assert_eq!(npc(r#"pop(list: "items", item: "item")"#).set("item", 9).expect(&["-> Failure"]).get("item"), 9);
}

#[test]
fn push_fails_on_a_full_list() {
    npc(r#"push(list: "items", value: 1)"#).set("items", vec![0; 65_535]).expect(&["-> Success", "-> Failure"]);
}

#[test]
fn is_empty_tests_a_list() {
    npc(r#"is_empty(list: "items")"#).expect(&["-> Success"]).set("items", [1]).expect(&["-> Failure"]);
}

#[test]
fn try_each_stops_at_the_first_item_that_works() {
    let mut npc = npc(r#"try_each(list: "items", item: "item")[open:F/RS]"#);
    npc.expect(&["-> Failure"]).set("items", [4, 5, 6]).expect(&["open:F open:R -> Running", "open:S -> Success"]);
    assert_eq!((npc.get("items"), npc.get("item")), (json!([4, 5, 6]), json!(5)));
}

#[test]
fn for_each_stops_at_the_first_item_that_fails() {
    let mut npc = npc(r#"for_each(list: "items", item: "item")[sequence[condition(when: "item < 6"), x:S]]"#);
    npc.set("items", [4, 5]).expect(&["x:S x:S -> Success"]).set("items", [4, 6, 5]).expect(&["x:S -> Failure"]);
}
