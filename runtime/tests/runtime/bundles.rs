//! A packed project runs as its files do, and nothing else is taken for one.

use regraft::formats::{SourceFile, Sources};
use regraft::{ANY_DECLARED, ErrorKind, Key, Listen, Nodes, Runtime, Status};
use serde_json::json;

use crate::forgery::forge_and_run;
use crate::game::{self, Game};
use crate::harness::{Npc, Project};
use crate::random_runs::{Run, TICKS, for_each_seed, for_seeds_to_edit, step_both};
use crate::random_trees::Trees;

const SPEED: Key<f32> = Key::new("speed");

fn opened(bundle: &[u8]) -> Runtime<Game> {
    Runtime::from_bundle(bundle, game::nodes()).unwrap()
}

/// Its events may name slots that its own trees lack, which the checker counts as an error. About one project in a
/// thousand also has a `swap` that could only be rejected, and can't be packed.
fn packed(trees: &Trees) -> Option<Vec<u8>> {
    let outer = r#"sequence[slot(name: "s0", default: "inner_slots"), slot(name: "s1")]"#;
    let project = trees.project();
    let main: serde_json::Value = project.0["main.tree.json"].parse().unwrap();
    let keys = json!({ "actor": main["actor"] });
    let project = project.tree("outer_slots", keys, outer).tree("inner_slots", json!({}), r#"slot(name: "t0")"#);
    let is_rejected_swap = |error: &regraft::Error| error.to_string().contains("this swap would be rejected");
    project.pack_for(&game::nodes()).inspect_err(|error| assert!(is_rejected_swap(error), "{error}")).ok()
}

fn refusal(bytes: &[u8]) -> (ErrorKind, String) {
    let error = Runtime::from_bundle(bytes, game::nodes()).err().unwrap();
    (error.kind(), error.to_string())
}

#[test]
fn a_bundle_runs_and_saves_as_its_files_do() {
    for_each_seed(|trees, random, story| {
        let Some(bundle) = packed(trees) else { return };
        let listen = if random.bool() { Listen::Everything } else { Listen::Off };
        let mut from_files = Run::new(trees, listen);
        let mut in_bundle = Run::in_runtime(opened(&bundle), listen);
        for _ in 0..TICKS {
            step_both(&mut from_files, &mut in_bundle, random, story);
            assert!(from_files.agent.events().eq(in_bundle.agent.events()));
        }
        assert_eq!(in_bundle.runtime.save(&in_bundle.agent), from_files.runtime.save(&from_files.agent));
        in_bundle.end();
    });
}

#[test]
fn a_patchs_bundle_takes_an_old_save_as_the_patched_files_do() {
    for_seeds_to_edit(|mut trees, random, story| {
        let Some(bundle) = packed(&trees) else { return };
        let mut from_files = Run::new(&trees, Listen::Off);
        let mut in_bundle = Run::in_runtime(opened(&bundle), Listen::Off);
        for _ in 0..TICKS / 2 {
            step_both(&mut from_files, &mut in_bundle, random, story);
        }
        story.0.push(trees.edit_in(&mut trees.project().load(), random));
        let Some(patched) = packed(&trees) else { return };
        let patches = [trees.project().load(), opened(&patched)];
        let mut losses = Vec::new();
        for (run, patch) in [&mut from_files, &mut in_bundle].into_iter().zip(patches) {
            let restored = patch.restore(&run.runtime.save(&run.agent)).unwrap();
            losses.push(restored.lost);
            run.agent = restored.agent;
            run.runtime = patch;
        }
        assert_eq!(losses[0], losses[1]);
        for _ in 0..TICKS / 2 {
            step_both(&mut from_files, &mut in_bundle, random, story);
        }
    });
}

#[test]
fn a_slot_swaps_at_its_safe_point_and_a_save_follows_a_renamed_tree() {
    let boss = r#"slot#job(name: "Combat", default: "sword")"#;
    let first = Project::new(boss).part("sword", "swing:UUR").part("bow", "aim:R");
    let mut npc = Npc::spawn(opened(&first.pack()), "main");
    npc.expect(&["swing:U -> Running"]).swap("Combat", "bow");
    npc.expect(&["swing:U* -> Running", "swing:R* -> Running", "swing! aim:R -> Running"]);

    let renamed = json!({ "renamed": { "from": ["bow"] } });
    let patch = opened(&Project::new(boss).part("sword", "swing:R").tree("longbow", renamed, "aim:R").pack());
    let restored = patch.restore(&npc.runtime.save(&npc.agent)).unwrap();
    assert_eq!(restored.lost, []);
    assert_eq!(restored.agent.mounted("Combat").as_deref(), Some("longbow"));
}

#[test]
fn a_project_with_an_error_is_not_packed_but_a_broken_scenario_does_not_count() {
    let mut project = Project::new("succeed");
    project.0.insert("broken.scenario.json".to_owned(), "{".to_owned());
    assert_eq!(project.pack(), Project::new("succeed").pack());
    let error = project.part("unused", r#"guard(when: "typo")[succeed]"#).pack_for(&game::nodes()).unwrap_err();
    assert_eq!(error.problems().iter().map(|problem| &problem.file).collect::<Vec<_>>(), ["unused.tree.json"]);
}

/// A game that has `stride`, and the function `reach`, after `change` has registered what it does otherwise.
fn walker(change: impl FnOnce(&mut Nodes<Game>)) -> Nodes<Game> {
    let mut nodes = Nodes::new();
    nodes.action("stride", |_, _| Status::Running).input_or(SPEED, 0.3);
    nodes.function("reach", |_, _| 2.0);
    change(&mut nodes);
    nodes
}

#[test]
fn a_tree_whose_node_differs_in_this_game_does_not_run_and_the_others_do() {
    let tree = json!({ "format": 1, "root": { "id": "g", "kind": "guard", "args": { "when": "reach() > 1" },
        "children": [{ "id": "s", "kind": "stride" }] } });
    let mut project = Project::new("succeed");
    project.0.insert("walker.tree.json".to_owned(), tree.to_string());
    let bundle = project.pack_for(&walker(|_| ())).unwrap();
    let problems_in = |nodes| {
        let runtime = Runtime::from_bundle(&bundle, nodes).unwrap();
        let problems = runtime.problems();
        assert!(runtime.spawn("main", 0).is_ok());
        assert_eq!(runtime.spawn("walker", 0).err().map_or(Vec::new(), |error| error.problems().to_vec()), problems);
        problems
            .into_iter()
            .map(|problem| format!("{}: {}", problem.node.unwrap(), problem.message))
            .collect::<Vec<_>>()
    };
    assert_eq!(problems_in(walker(|_| ())), [""; 0]);
    assert_eq!(
        problems_in(Nodes::new()),
        ["s: this game doesn't implement `stride`", "g: this game doesn't implement `reach`"]
    );

    let mut stand_ins = Nodes::new();
    stand_ins.action(ANY_DECLARED, |_, _| Status::Running);
    stand_ins.function(ANY_DECLARED, |_, _| 2.0);
    assert_eq!(problems_in(stand_ins), [""; 0]);

    let differs = |what: &str| [format!("s: this game and the bundle differ in {what} of `stride`")];
    let with_default = walker(|nodes| _ = nodes.action("stride", |_, _| Status::Running).input_or(SPEED, 0.4));
    assert_eq!(problems_in(with_default), differs("the parameter `speed`"));
    let with_type = walker(|nodes| _ = nodes.action("stride", |_, _| Status::Running).input(Key::<i32>::new("speed")));
    assert_eq!(problems_in(with_type), differs("the parameter `speed`"));
    assert_eq!(problems_in(walker(|nodes| _ = nodes.condition("stride", |_, _| true))), differs("the role"));
    let with_result = walker(|nodes| _ = nodes.function("reach", |_, _| true));
    assert_eq!(problems_in(with_result), ["g: this game and the bundle differ in the result of `reach`"]);
    let with_own_guard = walker(|nodes| _ = nodes.condition("guard", |_, _| true));
    assert_eq!(problems_in(with_own_guard), ["g: this game has its own `guard`, and the bundle has the built-in"]);
}

#[test]
fn a_games_function_that_hides_a_built_in_is_never_passed_over() {
    let bundle = Project::new("succeed").pack_for(&walker(|_| ())).unwrap();
    let runtime = Runtime::from_bundle(&bundle, walker(|nodes| _ = nodes.function("distance", |_, _| 1.0))).unwrap();
    let refusal = runtime.spawn("main", 0).unwrap_err();
    assert_eq!(refusal.problems()[0].message, "this game has its own `distance`, and the bundle has the built-in");
}

#[test]
fn a_games_composite_may_have_no_children() {
    let kinds = json!({ "format": 1, "nodes": { "pick": { "role": "composite", "children": { "min": 0 } } } });
    let tree = json!({ "format": 1, "root": { "kind": "pick" } });
    let files = [("game.nodes.json", kinds), ("main.tree.json", tree)];
    let sources = files.iter().map(|(path, json)| SourceFile::parse(path, json.to_string().as_bytes())).collect();
    let runtime = Runtime::<Game>::from_bundle(&regraft::pack(&sources).unwrap(), Nodes::new()).unwrap();
    let messages: Vec<_> = runtime.problems().into_iter().map(|problem| problem.message).collect();
    assert_eq!(messages, ["this game doesn't implement `pick`"]);
}

#[test]
fn what_is_not_a_whole_bundle_is_refused_with_its_cause() {
    let bundle = Project::new("sequence[walk:R, wait(seconds: 2)]").pack();
    let invalid = |message: &str| (ErrorKind::InvalidBundle, message.to_owned());
    assert_eq!(refusal(b""), invalid("the bundle is empty"));
    assert_eq!(refusal(br#"{ "format": 1 }"#), invalid("this isn't a Regraft bundle: make one with `regraft pack`"));
    assert!(refusal(b"version https://git-lfs.github.com/spec/v1").1.contains("git lfs pull"));
    assert!(refusal(String::from_utf8_lossy(&bundle).as_bytes()).1.ends_with("as if it were text"));
    let cut_short = format!("the bundle is damaged: it has 100 bytes, and was packed with {}", bundle.len());
    assert_eq!(refusal(&bundle[..100]), invalid(&cut_short));
    let mut newer = bundle.clone();
    newer[8] += 1;
    assert_eq!(refusal(&newer).0, ErrorKind::NewerFormat);
    for place in 0..bundle.len() {
        refusal(&bundle[..place]);
        let mut flipped = bundle.clone();
        flipped[place] ^= 1 << (place % 8);
        refusal(&flipped);
    }
}

#[test]
fn a_forged_bundle_is_refused_or_runs() {
    let mut run_count = 0;
    for_each_seed(|trees, random, story| {
        let Some(bundle) = packed(trees) else { return };
        for _ in 0..4 {
            let mut forged = bundle.clone();
            let place = random.usize(32..forged.len());
            forged[place] =
                if random.bool() { random.u8(..48) } else { forged[place].wrapping_add_signed(random.i8(-2..=2)) };
            story.0.push(format!("byte {place}: {} for {}", forged[place], bundle[place]));
            run_count += usize::from(forge_and_run(forged, "main"));
        }
    });
    assert!(run_count > 0, "the checksum isn't forged right");
}

#[test]
fn a_game_that_runs_a_bundle_holds_every_file() {
    let mut runtime = opened(&Project::new("succeed").pack());
    let report = runtime.reload(Project::new("fail").0);
    assert_eq!((report.applied.len(), report.held.len()), (0, 2));
    assert_eq!(report.problems[0].message, "this game runs a bundle, which takes no files");
}

/// A game can't tell that a bundle means something else now, unless its format says so.
#[test]
fn the_bytes_of_this_format_never_change() {
    let files = ["regraft.json", "game.nodes.json", "all.tree.json", "part.tree.json"].map(|name| {
        let path = format!("{}/tests/shipped/ai/{name}", env!("CARGO_MANIFEST_DIR"));
        SourceFile::parse(name, &std::fs::read(path).unwrap())
    });
    let bundle = regraft::pack(&Sources::from_iter(files)).unwrap();
    let [_, format, _, checksum] = [0, 1, 2, 3].map(|index| u64::from_le_bytes(bundle.as_chunks().0[index]));
    assert_eq!(
        (format, checksum),
        (1, 1_397_902_198_023_478_569),
        "raise FORMAT in bundle/envelope.rs, and note both numbers here"
    );
}

#[test]
fn a_parameter_or_a_default_that_the_game_has_lost_stops_only_the_trees_that_count_on_it() {
    let project = Project::new("stride").part("hasty", "stride(speed: 9)");
    let bundle = project.pack_for(&walker(|_| ())).unwrap();
    let refused_in = |nodes| {
        let problems = Runtime::from_bundle(&bundle, nodes).unwrap().problems();
        problems.into_iter().map(|problem| problem.file).collect::<Vec<_>>()
    };
    assert_eq!(refused_in(walker(|nodes| _ = nodes.action("stride", |_, _| Status::Running))), ["hasty.tree.json"]);
    let without_default = walker(|nodes| _ = nodes.action("stride", |_, _| Status::Running).input(SPEED));
    assert_eq!(refused_in(without_default), ["main.tree.json"]);
}
