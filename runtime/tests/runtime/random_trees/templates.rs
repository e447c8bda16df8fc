//! What random trees are made of. To add a node kind, add a line that uses each of its parameters.
//!
//! A template is in the [notation](crate::notation), with three additions:
//!
//! - `$WORD` stands for one of that word's [`PLACEHOLDERS`], picked anew at each place.
//! - `$NAME` is a new name, `$SLOT` a new slot's name, `$TREE` a tree that can run here, and `$TARGET` an earlier node.
//! - A child `any` stands for a random branch, and `several` for two or three.

/// A template, and how often it is picked compared with the others of its list.
pub struct Template {
    pub weight: u32,
    pub text: &'static str,
}

const fn weight(weight: u32, text: &'static str) -> Template {
    Template { weight, text }
}

pub const BRANCHES: &[Template] = &[
    // Guards under a selector come often, since most of the rules are about them.
    weight(8, "$SELECTOR[$GATE[any], any]"),
    weight(6, "$SELECTOR[$GATE[any], $GATE[any], any]"),
    weight(3, "$SELECTOR[$ABOVE_GATE[$GATE[any]], any]"),
    weight(2, "$SELECTOR[$GATE[$ABOVE_GATE[any]], any]"),
    weight(2, "$SELECTOR[$GATE[sequence[$TEST, any]], any]"),
    weight(2, "$SELECTOR[impulse(when: $WHEN, target: $TARGET), any]"),
    weight(2, "$SELECTOR[$GATE[sequence[any, $TEST, any]], any]"),
    weight(2, "$GUARD[sequence[set($ASSIGNMENT), any]]"),
    weight(4, "$SELECTOR[several]"),
    weight(7, "sequence[several]"),
    weight(3, "sequence(keep_progress: true, restart_on_abort: $BOOL)[several]"),
    weight(3, "reactive_sequence[several]"),
    weight(3, "reactive_selector[several]"),
    weight(1, "random_sequence[several]"),
    weight(1, "random_selector[several]"),
    weight(1, r#"weighted_selector[any(@branch: {"weight": $RATING}), any(@branch: {"weight": $RATING}), any]"#),
    weight(1, r#"utility_selector[any(@branch: {"score": $RATING}), any, any(@branch: {"score": $RATING})]"#),
    weight(2, "parallel[several]"),
    weight(3, "parallel(successes: $UP_TO_TWO, failures: $UP_TO_TWO)[several]"),
    weight(1, "main_and_background[any, any]"),
    weight(1, r#"main_and_background(at_end: "wait")[any, any]"#),
    weight(2, "if_else[several]"),
    weight(1, "reactive_if_else[several]"),
    weight(1, "reactive_if_else[$TEST, any, any]"),
    weight(1, r#"switch(value: $WHEN, recheck: true)[any(@branch: {"case": true}), any]"#),
    weight(1, r#"switch(value: "n", recheck: $BOOL)[any(@branch: {"case": 0}), any(@branch: {"case": "m"})]"#),
    weight(5, "$GATE[any]"),
    weight(12, "$ABOVE_GATE[any]"),
    weight(2, "invert[any]"),
    weight(1, "force_success[any]"),
    weight(1, "force_failure[any]"),
    weight(2, "repeat(times: $COUNT)[any]"),
    weight(2, "retry(attempts: $COUNT)[any]"),
    weight(1, "repeat_until_failure[any]"),
    weight(1, "repeat_until_success[any]"),
    weight(2, "repeat_forever[any]"),
    weight(2, "every(seconds: $SECONDS)[any]"),
    weight(1, r#"for_each(list: "route", item: $INT_KEY, keep_place: true)[any]"#),
    // Every round of these takes time, and no loop pushes onto its own list, so that a tick's work stays small.
    weight(1, r#"repeat_until_failure(same_tick: true)[sequence[any, act(name: $NAME, script: "US/RS/F")]]"#),
    weight(1, r#"repeat_until_success(same_tick: true)[selector[any, act(name: $NAME, script: "RF/UF/S")]]"#),
    weight(1, r#"repeat_forever(same_tick: true)[parallel[force_success[any], act(name: $NAME, script: "RS")]]"#),
    weight(1, r#"for_each(list: "route", item: $INT_KEY)[any]"#),
    weight(1, r#"for_each(list: "route", item: $INT_KEY)[sequence(keep_progress: true)[several]]"#),
    weight(1, r#"try_each(list: "route", item: $INT_KEY)[any]"#),
    weight(2, "decorate(name: $NAME, script: $DECORATOR_SCRIPT)[any]"),
    weight(2, "choose(name: $NAME, script: $COMPOSITE_SCRIPT)[several]"),
];

pub const LEAVES: &[Template] = &[
    weight(20, "act(name: $NAME, script: $ACTION_SCRIPT)"),
    weight(10, r#"act(name: $NAME, script: $ACTION_SCRIPT, flips: {"key": $BOOL_KEY})"#),
    weight(10, "$TEST"),
    weight(5, "set($ASSIGNMENT)"),
    weight(2, "wait(seconds: $SECONDS, jitter: $JITTER)"),
    weight(1, "wait_until(when: $WHEN)"),
    weight(1, "succeed"),
    weight(1, "fail"),
    weight(1, "run_forever"),
    weight(1, r#"log(message: $NAME, value: $INT_KEY)"#),
    weight(2, r#"push(list: "items", value: $INT_KEY)"#),
    weight(1, r#"pop(list: "items")"#),
    weight(1, "pop(list: $LIST_KEY, item: $INT_KEY)"),
    weight(1, r#"for_each(list: "items", item: $INT_KEY)[act(name: $NAME, script: "US/S/F")]"#),
    weight(2, "impulse(when: $WHEN, aborts: $ABORTS, target: $TARGET)"),
    weight(2, "swap(slot: $SLOT_ADDRESS, tree: $ANY_PART)"),
    weight(1, "swap(slot: $SLOT_ADDRESS)"),
    weight(7, r#"slot(name: $SLOT, default: $TREE, results: "any", @remap: $REMAP)"#),
    weight(2, "slot(name: $SLOT, when_empty: $RESULT)"),
    weight(5, r#"subtree(tree: $TREE, keep_locals: $BOOL, results: "any", @remap: $REMAP)"#),
];

/// Each placeholder's choices, which may hold further placeholders. One that is listed twice is picked twice as often.
pub const PLACEHOLDERS: &[(&str, &[&str])] = &[
    ("SELECTOR", &["selector", "selector", "priority_list", "priority_list(retry: $SECONDS)"]),
    ("GATE", &["$GUARD", "$GUARD", "$GUARD", "$GUARD", "stimulus(event: $EVENT, seconds: $SECONDS, restart: $BOOL)"]),
    ("GUARD", &["guard(when: $WHEN, aborts: $ABORTS)"]),
    (
        "ABOVE_GATE",
        &[
            "$GATE",
            "chance(percent: 70)",
            "cooldown(seconds: $SECONDS)",
            "use_limit(times: $COUNT)",
            "delay(seconds: $SECONDS, jitter: $JITTER)",
            "timeout(seconds: $SECONDS)",
            "uninterruptible",
            "keep_set($ASSIGNMENT, interval: $SECONDS, jitter: $JITTER)",
            r#"sense(name: $NAME, flips: {"key": $BOOL_KEY}, interval: $SECONDS, jitter: $JITTER)"#,
        ],
    ),
    ("TEST", &["condition(when: $WHEN)", "condition(when: $WHEN)", "?door", "is_empty(list: $LIST_KEY)"]),
    ("WHEN", &[r#""$FLAG""#, r#""!$FLAG""#, r#""$COMPARISON""#, r#""$FLAG $AND_OR $COMPARISON""#]),
    ("FLAG", &["a", "b", "c", "alarm"]),
    ("AND_OR", &["&&", "||"]),
    ("COMPARISON", &["$INT $ORDER $UP_TO_TWO", "$FLOAT $ORDER $FRACTION", "$INT $ORDER $FLOAT", "1 $ORDER $INT"]),
    ("ORDER", &["<", "<=", ">", ">=", "==", "!="]),
    ("INT", &["n", "m", "threat"]),
    ("FLOAT", &["x", "wind"]),
    ("FRACTION", &["0.5", "1", "1.5"]),
    (
        "ASSIGNMENT",
        &[
            "key: $BOOL_KEY, value: $WHEN",
            "key: $BOOL_KEY, value: $WHEN",
            r#"key: $INT_KEY, value: "($INT + 1) % 3""#,
            r#"key: "x", value: "2.0 - $FLOAT""#,
            r#"key: "route", value: "[n, 1, m]""#,
        ],
    ),
    ("BOOL_KEY", &[r#""a""#, r#""b""#, r#""c""#]),
    ("INT_KEY", &[r#""n""#, r#""m""#]),
    ("LIST_KEY", &[r#""items""#, r#""route""#]),
    ("BOOL", &["true", "false"]),
    ("UP_TO_TWO", &["0", "1", "1", "2"]),
    ("COUNT", &["0", "1", "2", "2", "3", r#"{"key": "n"}"#]),
    ("SECONDS", &["0", "1", "1.5", "2", "3", r#"{"key": "x"}"#, r#"{"expr": "(n + m) % 3"}"#]),
    ("JITTER", &["0", "0", "1.5"]),
    ("RATING", &["0", "2", r#""$INT""#, r#""$FLOAT""#]),
    ("ABORTS", &[r#""none""#, r#""self""#, r#""lower_priority""#, r#""both""#, r#""both""#]),
    ("RESULT", &[r#""success""#, r#""failure""#]),
    ("EVENT", &[r#""noise""#, r#""shout""#]),
    ("SLOT_ADDRESS", &[r#""s0""#, r#""s0""#, r#""s1""#, r#""t0""#, r#""s0/t0""#]),
    ("ANY_PART", &[r#""inner0""#, r#""inner1""#, r#""outer0""#, r#""outer1""#]),
    (
        "REMAP",
        &["{}", "{}", r#"{"a": {"key": "b"}}"#, r#"{"a": true, "n": {"key": "m"}}"#, r#"{"alarm": {"key": "c"}}"#],
    ),
    ("ACTION_SCRIPT", &[r#""$ACTION_LETTERS""#]),
    ("ACTION_LETTERS", &["S", "F", "RS", "RF", "R", "US", "UF", "UUS/F", "RUUS", "UURRS", "URUF/RS", "UUUR"]),
    ("DECORATOR_SCRIPT", &[r#""0S""#, r#""00F""#, r#""U0RS/F""#, r#""R0UU0S""#]),
    ("COMPOSITE_SCRIPT", &[r#""10S""#, r#""0U1F/2S""#, r#""UU1R0S""#, r#""012F""#]),
];
