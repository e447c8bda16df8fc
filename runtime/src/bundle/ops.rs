//! What a bundle stores of each op. A change here is a new [format](super::envelope).

use super::encoding::{packed, packed_enums, packed_structs};
use crate::base::hash;
use crate::program::ops::*;

packed_enums! {
    Op {
        0 => InOrder(op),
        1 => ResumingSequence(op),
        2 => Selector(op),
        3 => Reactive(op),
        4 => Picked(op),
        5 => Reconsidering(op),
        6 => Parallel(op),
        7 => Background(op),
        8 => IfElse(op),
        9 => ReactiveIfElse(op),
        10 => Switch(op),
        11 => StateMachine(op),
        12 => Transition(op),
        13 => Gate(op),
        14 => Test(op),
        15 => Chance(op),
        16 => MapResult(op),
        17 => CountedLoop(op),
        18 => EndlessLoop(op),
        19 => Every(op),
        20 => Timeout(op),
        21 => Wait(op),
        22 => WaitUntil(op),
        23 => Cooldown(op),
        24 => UseLimit(op),
        25 => Reset(op),
        26 => Claim(op),
        27 => SendEvent(op),
        28 => Uninterruptible(op),
        29 => Set(op),
        30 => Push(op),
        31 => Pop(op),
        32 => EachItem(op),
        33 => Service(op),
        34 => Constant(op),
        35 => Log(op),
        36 => Subtree(op),
        37 => Swap(op),
        38 => GameLeaf(op),
        39 => GameControl(op),
    }
    Destination {
        0 => Group,
        1 => Itself,
        2 => Entity(entity),
        3 => Game,
    }
    GateTest {
        0 => Condition(condition),
        1 => Tags(tags),
        2 => Stimulus(stimulus),
    }
    ServiceWork {
        0 => Set(set),
        1 => Game(game),
    }
}

// What isn't stored depends on the game, or is filled in when the tree is assembled.
packed_structs! {
    Background { lanes, finishes_round }
    CallSite { kind, node, may_write, arguments, children, prepared; scalars = Scalars::NONE }
    CaseTable { value, cases, otherwise }
    Chance { percent }
    Claim { token, is_holding, waits }
    Constant { outcome }
    Cooldown { seconds, ready_at }
    CountedLoop { rounds, rounds_left, continues_on }
    Dispatch { event, values, to }
    EachItem { list, item, next, kept, keeps_place, continues_on }
    EndlessLoop { until, same_tick }
    EventOutput { name, key, default }
    Every { seconds, last_beat }
    GameNode { site, kind, is_condition, prepares; cell = 0, has_state = false, is_external = false }
    Gate { opens_on, aborts_self, aborts_self_in_list, preempts }
    InOrder { continues_on }
    Listener { event, outputs }
    Log { parts }
    MapResult { on_success, on_failure }
    Parallel { lanes, verdict, successes_needed, failures_needed }
    Picked { children, tried, continues_on, takes_best }
    Pop { list, item }
    Prepared { arguments, seed, rolls_in_each_call }
    Push { list, value }
    Reactive { continues_on, lane }
    ReactiveIfElse { lane }
    Reconsidering { picked, margin }
    Reset { target_id; target = None }
    ResumingSequence { progress, restarts_on_abort }
    Retry { seconds, at }
    Route { transition, from, to }
    Routes { first, state_count, routes }
    Selector { watchers }
    SendEvent { dispatch }
    Service { job, lane }
    ServiceJob { work, interval }
    Set { key, value }
    StateMachine { routes, seen, seen_before_state }
    Stimulus { listener, has_written, seconds, reads, answered, answering, restarts }
    Subtree { site, is_slot, keeps_locals, when_empty; cell = 0, has_twins = false }
    Swap { target }
    Switch { table, rechecks }
    TagTest { required, forbidden }
    Test { condition }
    Timeout { seconds, deadline, lane }
    Timer { length, deadline }
    TimerLength { seconds, jitter }
    Transition { trigger }
    Trigger { when, listener, after, result }
    Uninterruptible { lane }
    UseLimit { times, used }
    Wait { timer }
    WaitUntil { condition }
    Watcher { child, gates, site, sole_test, below_gates, retry, watch }
}

packed!(for IfElse: |_, _out| (), |_input| Self);
packed!(for GameLeaf: |leaf, out| out.put(&leaf.0), |input| Self(input.get()));
packed!(for GameControl: |control, out| out.put(&control.0), |input| Self(input.get()));

packed! {
    for Argument:
    |argument, out| {
        out.put(&argument.name);
        out.put(&argument.direction);
        out.put(&argument.input);
        out.put(&argument.output);
    },
    |input| {
        let name: std::sync::Arc<str> = input.get();
        Self { hash: hash(&name), name, direction: input.get(), input: input.get(), output: input.get() }
    },
}
