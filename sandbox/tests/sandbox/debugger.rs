//! Breakpoints, statuses, the timeline's marks and the table's notices.

use regraft::NodeStatus::{Aborted, Failure, Ready, Running, Success};
use regraft::debug::{Breakpoint, Moment, is_step};
use regraft_sandbox::History;
use regraft_sandbox::debug::{Marks, Statuses, notices};
use serde_json::json;

use crate::harness::{Project, node, past, text};

/// `slash` is unsafe through tick 3, and a swap that is requested at tick 2 aborts it at tick 5.
fn duel() -> History {
    Project::new(r#"scan#top[selector#choice[is_ready#ready, slot#job(name: "Job", default: "sword"), rest#spare]]"#)
        .subtree("sword", json!({}), "work#slash")
        .subtree("nap", json!({}), "wait#doze(seconds: 9)")
        .stubs(json!({ "is_ready": { "result": "failure" }, "work": { "seconds": 9, "safe_after": 1.0 } }))
        .events(json!([
            { "tick": 2, "swap": { "slot": "Job", "tree": "nap" } },
            { "tick": 3, "set": { "stamina": 1 }, "fire": { "event": "noise" } },
            { "tick": 6, "set": { "alarm": 1, "stamina": 1 } },
        ]))
        .at(7)
}

#[test]
fn a_breakpoint_hits_at_its_moment_only() {
    let history = duel();
    let past = past(&history);
    let hits = |breakpoint: Breakpoint| -> Vec<u64> {
        let hit = past.windows(2).filter(|pair| breakpoint.hit(Some(pair[0]), pair[1]).is_some());
        hit.map(|pair| pair[1].number).collect()
    };
    let on = |tree: &str, id: &str, on| Breakpoint::Node { tree: tree.into(), id: id.into(), on };
    assert_eq!(hits(on("nap", "doze", Moment::Entry)), [5]);
    assert_eq!(hits(on("main", "ready", Moment::Result)), [1]);
    assert_eq!(hits(on("sword", "slash", Moment::Abort)), [5]);
    assert!(hits(on("sword", "slash", Moment::Result)).is_empty());
    assert!(hits(on("main", "doze", Moment::Entry)).is_empty());
    assert_eq!(hits(Breakpoint::Key("stamina".into())), [3]);
    assert_eq!(hits(Breakpoint::Key("alarm".into())), [6]);

    let stop = on("main", "ready", Moment::Result).hit(Some(past[0]), past[1]);
    let statuses = Statuses::new(Some(past[0]), past[1], stop);
    assert_eq!(["choice", "ready", "job"].map(|id| statuses.of(&node(id))), [Running, Failure, Ready]);
}

#[test]
fn statuses_show_what_each_node_did_in_a_tick() {
    let history = duel();
    let past = past(&history);
    let at_end_of = |tick: usize| {
        let statuses = Statuses::new(Some(past[tick - 1]), past[tick], None);
        ["choice", "ready", "sword:job/slash", "nap:job/doze", "spare"].map(|address| statuses.of(&node(address)))
    };
    assert_eq!(at_end_of(1), [Running, Failure, Running, Ready, Ready]);
    assert_eq!(at_end_of(2), [Running, Ready, Running, Ready, Ready]);
    assert_eq!(at_end_of(5), [Running, Ready, Aborted, Running, Ready]);
    assert_eq!(Statuses::new(None, past[6], None).most_active_mount("nap").map(|mount| &**mount), Some("job"));
}

#[test]
fn a_tick_can_be_stepped_node_by_node() {
    let history = Project::new("sequence#all[succeed#first, work#second]").at(1);
    let past = past(&history);
    let steps = past[1].events.iter().enumerate().filter_map(|(index, event)| {
        let node = is_step(event)?;
        Some((&*node.id, Statuses::new(Some(past[0]), past[1], Some(index + 1)).of(node)))
    });
    let expected = [("all", Running), ("first", Running), ("first", Success), ("second", Running), ("second", Running)];
    assert_eq!(steps.collect::<Vec<_>>(), expected);
}

#[test]
fn marks_show_actions_unsafe_windows_swaps_and_aborts_but_not_services() {
    let history = duel();
    let describe = |tick| {
        let Marks { action, starts, is_unsafe, is_waiting, swapped, aborted } = Marks::of(tick);
        let flags =
            [(starts, "starts"), (is_unsafe, "unsafe"), (is_waiting, "waiting"), (swapped, "swap"), (aborted, "abort")];
        let words = flags.into_iter().filter_map(|(is_on, word)| is_on.then_some(word));
        action.map(|node| &*node.id).into_iter().chain(words).collect::<Vec<_>>().join(" ")
    };
    let marks: Vec<_> = past(&history).into_iter().skip(1).map(describe).collect();
    let waiting = "slash unsafe waiting";
    assert_eq!(marks, ["slash starts unsafe", waiting, waiting, waiting, "slash swap abort", "", ""]);
}

#[test]
fn notices_tell_of_swaps_events_and_keys() {
    let history = duel();
    let told = [2, 3, 5].map(|tick| text(&notices(&history.tick(tick).unwrap().npcs[0])));
    assert_eq!(
        told,
        ["`Job` waits for slash before it takes `nap`", "`stamina` = 1 event `noise`", "`Job` now holds `nap`"]
    );
}
