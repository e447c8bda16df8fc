//! What the checker reports, and where.

use std::sync::Arc;

use regraft::Checker;
use regraft::formats::Severity::{self, Error, Warning};
use regraft::formats::SourceFile;
use serde_json::json;

use crate::harness::Project;

/// Each problem as its severity, its place, its cause and its fix.
fn problems(project: &Project) -> Vec<(Severity, String)> {
    let describe = |problem: regraft::Problem| {
        let line = problem.position.unwrap_or_else(|| panic!("{problem} has no position")).line;
        assert!(line <= project.0[&problem.file].lines().count());
        let place = problem.node.unwrap_or_else(|| problem.field.join("."));
        (problem.severity, format!("{} {place}: {} | {}", problem.file, problem.message, problem.fix.unwrap()))
    };
    project.load().problems().into_iter().map(describe).collect()
}

#[track_caller]
fn expect(project: &Project, expected: &[(Severity, &str)]) {
    let found = problems(project);
    assert_eq!(found.iter().map(|(severity, text)| (*severity, text.as_str())).collect::<Vec<_>>(), expected);
}

#[test]
fn all_of_a_files_problems_are_reported_at_once_in_order() {
    let tree = r#"sequence[
        selectr#kind[x:S],
        condition#key(when: "itme > 0"),
        wait#type(seconds: "long"),
        invert#count[fail, fail],
        set#world(key: "alarm", value: true),
        selector[succeed, fail#unreached],
        guard#mode(when: "a", aborts: "lower_priority")[succeed],
        wait#param(secnds: 1),
        succeed#tag(@tags: {"require": ["mounte"]}),
    ]"#;
    expect(
        &Project::new(tree),
        &[
            (Error, "main.tree.json kind: there is no node kind `selectr` | did you mean `selector`?"),
            (Error, "main.tree.json key: `when`: there is no key `itme` | did you mean `item`?"),
            (Error, "main.tree.json type: `seconds`: \"long\" isn't a value of type float | write a value such as 0.0"),
            (
                Error,
                "main.tree.json count: Invert needs one child, and has 2 | group the extra children under a Sequence or a Selector",
            ),
            (
                Error,
                "main.tree.json world: `key`: `alarm` is a world key, which trees can only read | write an actor key, or let a game action change the world",
            ),
            (
                Warning,
                "main.tree.json unreached: this branch is never reached, because the one before it never fails | move it earlier, or remove it",
            ),
            (
                Warning,
                "main.tree.json mode: there is no lower priority here for it to pre-empt | put it directly under a Selector or a Priority list, or abort only `self`",
            ),
            (Error, "main.tree.json param: Wait has no parameter `secnds` | did you mean `seconds`?"),
            (Error, "main.tree.json tag: there is no tag `mounte` | did you mean `mounted`?"),
        ],
    );
}

#[test]
fn a_problem_points_at_the_line_of_its_field() {
    let project = Project::new(r#"sequence[succeed, wait(seconds: -3)]"#);
    let line = project.load().problems()[0].position.unwrap().line;
    assert_eq!(project.0["main.tree.json"].lines().nth(line - 1).unwrap().trim(), r#""seconds": -3"#);
}

#[test]
fn a_shadowed_key_is_a_warning() {
    let locals = json!({ "locals": { "alarm": { "type": "int" }, "n": { "type": "int" } } });
    expect(
        &Project::new(r#"subtree(tree: "job")"#).tree("job", locals, "succeed"),
        &[
            (Warning, "job.tree.json locals.alarm: `alarm` shadows the world key of that name | rename it"),
            (
                Warning,
                "job.tree.json locals.n: the local `n` shadows an actor key of `main` | rename it, or move it to `requires` or `outputs` to use the actor's",
            ),
        ],
    );
}

#[test]
fn a_subtree_must_keep_to_its_own_contract() {
    let header = json!({ "requires": { "n": "int" }, "returns": ["success"] });
    expect(
        &Project::new("succeed").tree(
            "job",
            header,
            r#"sequence[set#write(key: "n", value: 1), condition#read(when: "alarm")]"#,
        ),
        &[
            (
                Error,
                "job.tree.json returns: the tree can fail, which its `returns` rules out | allow that result, or put Force success, Force failure or Repeat forever at the top",
            ),
            (
                Error,
                "job.tree.json write: `key`: this subtree only requires `n`, so it can't write it | move `n` from `requires` to `outputs`",
            ),
            (
                Error,
                "job.tree.json read: `when`: the world key `alarm` isn't in this subtree's contract | add \"alarm\": \"bool\" to `requires`",
            ),
        ],
    );
}

const NEEDS_MANA: &str = "`cast` needs the key `mana`, which `main` doesn't have | add `mana` (int) to the actor keys of `main`, or remap it";

fn with_caster(root: &str) -> Project {
    Project::new(root).tree("cast", json!({ "requires": { "mana": "int" } }), "succeed")
}

#[test]
fn every_known_pairing_of_slot_and_subtree_is_checked() {
    expect(
        &with_caster(r#"slot#job(name: "Job", default: "cast")"#),
        &[(Error, &format!("main.tree.json job: {NEEDS_MANA}"))],
    );
    let project = with_caster(r#"sequence[swap#change(slot: "Job", tree: "cast"), slot(name: "Job")]"#)
        .setting("events", json!({ "study": [{ "slot": "Job", "tree": "cast" }] }))
        .setting("archetypes", json!({ "mage": { "tree": "main", "slots": { "Job": "cast" } } }));
    expect(
        &project,
        &[
            (Error, &format!("main.tree.json change: this swap would be rejected: {NEEDS_MANA}")),
            (Error, &format!("regraft.json events.study.0: this swap would be rejected: {NEEDS_MANA}")),
            (Error, &format!("regraft.json archetypes.mage: archetype `mage`: {NEEDS_MANA}")),
        ],
    );
}

#[test]
fn a_broken_contract_is_reported_along_with_the_files_other_errors() {
    expect(
        &with_caster(r#"sequence[wiat#slip, subtree#call(tree: "cast"), subtree#lost(tree: "cats")]"#),
        &[
            (Error, "main.tree.json slip: there is no node kind `wiat` | did you mean `wait`?"),
            (Error, &format!("main.tree.json call: {NEEDS_MANA}")),
            (Error, "main.tree.json lost: there is no tree `cats` | did you mean `cast`?"),
        ],
    );
}

#[test]
fn a_cycle_is_named() {
    let project = Project::new(r#"subtree(tree: "one")"#)
        .part("one", r#"subtree#in(tree: "two")"#)
        .part("two", r#"subtree#back(tree: "one")"#);
    let cycle =
        "two.tree.json back: a tree can't run inside itself: one → two → one | take one of these trees out of the next";
    assert!(problems(&project).contains(&(Error, cycle.to_owned())));
    expect(
        &Project::new(r#"selector#top[impulse#jump(when: "a", target: "top")]"#),
        &[(
            Error,
            "main.tree.json jump: this jumps into a branch that leads back to it | pick a node in another branch",
        )],
    );
}

#[test]
fn an_updated_checker_sees_what_a_change_does_to_unchanged_files() {
    let parse = |(path, text): (String, String)| SourceFile::parse(&path, text.as_bytes());
    let mut checker = Checker::new(Project::new(r#"condition(when: "alarm")"#).0.into_iter().map(parse).collect());
    assert_eq!(checker.problems(), []);
    let mut sources = checker.sources().clone();
    sources.insert(parse(("regraft.json".to_owned(), r#"{ "format": 1 }"#.to_owned())));
    checker.update(sources);
    assert_eq!(checker.problems()[0].message, "`when`: there is no key `alarm`");
}

#[test]
fn branches_that_an_edit_leaves_alone_still_count_towards_the_limits() {
    let nested = |levels, inner| format!("{}{inner}{}", "sequence[".repeat(levels), "]".repeat(levels));
    let project = Project::new(&nested(200, r#"subtree(tree: "deep")"#)).part("deep", &nested(200, "succeed"));
    let parse = |(path, text): (String, String)| SourceFile::parse(&path, text.as_bytes());
    let mut checker = Checker::new(project.0.into_iter().map(parse).collect());
    for _ in 0..2 {
        assert_eq!(checker.problems()[0].message, "with its subtrees in place, `main` has more than 384 levels");
        let mut sources = checker.sources().clone();
        let same_nodes = regraft_formats::Document::Tree(sources.tree("deep").unwrap().clone());
        sources.insert(SourceFile::unsaved("deep.tree.json", same_nodes));
        checker.update(sources);
    }
}

#[test]
fn a_tree_with_errors_does_not_stop_the_others() {
    let runtime = Project::new("succeed").part("bad", "wiat").load();
    assert!(runtime.spawn("main", 0).is_ok());
    assert_eq!(runtime.spawn("bad", 0).unwrap_err().problems().len(), 1);
}

#[test]
fn no_built_in_kind_panics_on_missing_or_wrong_arguments() {
    let checker = Checker::new(Default::default());
    for kind in checker.kinds() {
        for value in ["null", "-1", "1e300", "true", r#""""#, r#""items""#, "[[]]", r#"{"key": "n"}"#, "{}"] {
            let args: Vec<_> = kind.description.params.keys().map(|name| format!("{name}: {value}")).collect();
            for children in ["", "succeed", "fail, run_forever", "fail(@disabled: true)"] {
                let runtime = Project::new(&format!("{}({})[{children}]", kind.name, args.join(", "))).load();
                match runtime.spawn("main", 0) {
                    Ok(mut agent) => drop(runtime.tick(&mut agent, &mut Default::default(), 1.0)),
                    Err(error) => {
                        assert!(error.problems().iter().all(|it| it.fix.is_some()) && !error.problems().is_empty())
                    }
                }
            }
        }
    }
}

#[test]
fn a_branch_that_clears_its_own_guard_early_is_a_warning() {
    let warnings = |when: &str, steps: &str| {
        problems(&Project::new(&format!(r#"priority_list[guard(when: "{when}")[sequence[{steps}]], rest:R]"#))).len()
    };
    let clear = r#"set(key: "a", value: false)"#;
    assert_eq!(warnings("a", &format!("{clear}, leap:R")), 1);
    assert_eq!(warnings("a", &format!("leap:R, {clear}")), 0);
    assert_eq!(warnings("a", &format!(r#"{clear}, set(key: "a", value: true), leap:R"#)), 0);
    assert_eq!(warnings("n < 3", r#"set(key: "n", value: 3), leap:R"#), 1);
    assert_eq!(warnings("n < 3", r#"set(key: "n", value: 2), leap:R"#), 0);
    assert_eq!(warnings("!is_empty(items)", r#"pop(list: "items", item: "item"), leap:R"#), 1);
}

#[test]
fn a_new_world_key_is_seen_by_the_trees_that_it_matters_to() {
    let project = |world: &[&str]| {
        let world: serde_json::Value = world.iter().map(|&name| (name, json!({ "type": "int" }))).collect();
        let text = json!({ "format": 1, "world": world, "enums": { "Mood": ["calm", "wary"] } }).to_string();
        Arc::new(SourceFile::parse("regraft.json", text.as_bytes()))
    };
    let tree = |name: &str, when: &str| {
        let guard = json!({ "kind": "guard", "args": { "when": when }, "children": [{ "kind": "succeed" }] });
        let root = json!({ "kind": "sequence", "children": [{ "kind": "sequence", "children": [guard, guard] }] });
        let keys = json!({ "mood": { "type": "Mood" }, name: { "type": "int" } });
        let text = json!({ "format": 1, "actor": keys, "root": root }).to_string();
        SourceFile::parse(&format!("{name}.tree.json"), text.as_bytes())
    };
    let mut sources: regraft::formats::Sources =
        [tree("ammo", "wind > 1"), tree("rain", "rain > 1"), tree("poise", "mood == calm")].into_iter().collect();
    let mut checker = Checker::new(sources.clone());
    let worlds: [&[&str]; 5] = [&[], &["wind"], &["wind", "rain"], &["wind", "rain", "calm"], &["rain"]];
    let counts = worlds.map(|world| {
        sources.insert(project(world));
        checker.update(sources.clone());
        assert_eq!(checker.problems(), Checker::new(sources.clone()).problems(), "{world:?}");
        checker.problems().len()
    });
    assert_eq!(counts, [2, 0, 1, 3, 3]);
}
