//! Other tools' trees, imported by the program and then run.

mod behavior3;
mod formats;
mod loops;
mod scripts;
mod skips;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::command_line::regraft;
use crate::designer::Designer;

struct Imported {
    folder: TempDir,
    status: i32,
    report: String,
}

/// Imports the first of `files`, or all of them if `whole_folder`.
fn import(files: &[(&str, &str)], whole_folder: bool) -> Imported {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(path, text)| regraft_formats::save(&folder.path().join("in").join(path), text).unwrap());
    let path = format!("in/{}", if whole_folder { "" } else { files[0].0 });
    let (status, report) = regraft(folder.path(), &["import", &path, "--out", "out"]);
    Imported { folder, status, report }
}

fn xml(version: u8, trees: &str) -> String {
    let format = if version == 4 { r#"BTCPP_format="4""# } else { "" };
    format!("<root {format}>{trees}</root>")
}

fn btcpp(version: u8, nodes: &str) -> Imported {
    import(&[("a.xml", &xml(version, &format!(r#"<BehaviorTree ID="main">{nodes}</BehaviorTree>"#)))], false)
}

impl Imported {
    fn file(&self, path: &str) -> Value {
        serde_json::from_slice(&std::fs::read(self.folder.path().join("out").join(path)).unwrap()).unwrap()
    }

    /// Runs `main`. `scripts` is like `A:rs B:f`. Each tick is like `A:r B:a = r`, by the statuses' first letters.
    fn run(&self, scripts: &str, events: Value, ticks: u32) -> (Vec<String>, Value) {
        let status = |letter| ["running", "success", "failure"].into_iter().find(|name| name.starts_with(letter));
        let stubs: serde_json::Map<_, _> = (scripts.split_whitespace().filter_map(|it| it.split_once(':')))
            .map(|(kind, script)| {
                (kind.to_owned(), json!({ "script": script.chars().map(status).collect::<Vec<_>>() }))
            })
            .collect();
        let scenario = json!({ "format": 1, "tree": "main", "ticks": ticks, "stubs": stubs, "events": events });
        std::fs::write(self.folder.path().join("out/a.scenario.json"), scenario.to_string()).unwrap();
        let (status, text) = regraft(self.folder.path(), &["run", "out/a.scenario.json", "--json"]);
        assert_eq!(status, 0, "{text}");
        let ticks: Vec<Value> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let letter = |status: &Value| status.as_str().unwrap()[..1].to_owned();
        let line = |tick: &Value| {
            let leaves = tick["leaves"].as_array().unwrap().iter();
            leaves.map(|leaf| format!("{}:{} ", leaf[0].as_str().unwrap(), letter(&leaf[1]))).collect::<String>()
                + "= "
                + &letter(&tick["status"])
        };
        (ticks.iter().map(line).collect(), ticks.last().unwrap()["actor"].clone())
    }

    fn trace(&self, scripts: &str, ticks: u32) -> Vec<String> {
        self.run(scripts, json!([]), ticks).0
    }

    /// For an import that must be exact.
    #[track_caller]
    fn unwarned(self) -> Self {
        assert!(self.report.contains(", 0 warnings"), "{}", self.report);
        self
    }

    #[track_caller]
    fn must_say(&self, words: &str) {
        assert!(self.report.contains(words), "no \"{words}\" in: {}", self.report);
    }
}

#[test]
fn sequence_star_restarts_after_a_halt_and_sequence_with_memory_resumes() {
    let tree = |kind| format!("<ReactiveSequence><C/><{kind}><A/><B/></{kind}></ReactiveSequence>");
    let (old, new) = (btcpp(3, &tree("SequenceStar")), btcpp(4, &tree("SequenceWithMemory")));
    assert_eq!(old.trace("C:sfs A:s B:r", 3), ["C:s A:s B:r = r", "C:f B:a = f", "C:s A:s B:r = r"]);
    assert_eq!(new.trace("C:sfs A:s B:r", 3)[2], "C:s B:r = r");
    assert_eq!(old.trace("C:s A:s B:fs", 2), ["C:s A:s B:f = f", "C:s B:s = s"]);
}

#[test]
fn a_skipped_node_lets_a_sequence_and_a_fallback_both_go_on() {
    let skipped = r#"<A _skipIf="n <= 0 && !x"/>"#;
    let cases = [
        (format!("<Sequence>{skipped}<B/></Sequence>"), "B:f = f"),
        (format!("<Fallback>{skipped}<B/></Fallback>"), "B:f = f"),
        (format!("<Fallback><Sequence>{skipped}</Sequence><B/></Fallback>"), "B:f = f"),
        (format!("<Sequence><ForceFailure>{skipped}</ForceFailure><B/></Sequence>"), "B:f = f"),
        (format!("<Fallback><Inverter>{skipped}</Inverter><B/></Fallback>"), "B:f = f"),
        (r#"<Fallback><A _failureIf="true" _skipIf="true" _onFailure="n := 1"/><B _skipIf="n == 1"/><A/></Fallback>"#.to_owned(), "A:s = s"),
    ];
    for (tree, expected) in cases {
        assert_eq!(btcpp(4, &tree).trace("A:s B:f", 1), [expected], "{tree}");
    }
}

#[test]
fn while_halts_its_node_and_post_conditions_follow_each_result() {
    let imported = btcpp(
        4,
        r#"<Sequence><A _while="go"/><B _onSuccess="won += 1" _onFailure="lost += 1" _post="half := (won + lost) / 2"/></Sequence>"#,
    );
    let (ticks, keys) = imported.run(
        "A:r B:sff",
        json!([{ "tick": 1, "set": { "go": true } }, { "tick": 2, "set": { "go": false } }]),
        4,
    );
    assert_eq!(ticks, ["A:r = r", "A:a B:s = s", "B:f = f", "B:f = f"]);
    assert_eq!(keys, json!({ "go": false, "won": 1, "lost": 2, "half": 1.5 }));
}

#[test]
fn the_rarer_built_ins_behave_as_they_did() {
    let cases = [
        (r#"<Repeat num_cycles="-1"><A/></Repeat>"#, "A:rsrf", ["A:r = r", "A:s A:r = r", "A:f = f"]),
        (r#"<Sequence><RunOnce><A/></RunOnce><B/></Sequence>"#, "A:f B:s", ["A:f = f", "B:s = s", "B:s = s"]),
        (r#"<RunOnce then_skip="false"><A/></RunOnce>"#, "A:rs", ["A:r = r", "A:s = s", "= s"]),
        (r#"<ParallelAll><A/><B/></ParallelAll>"#, "A:fs B:rss", ["A:f B:r = r", "B:s = f", "A:s B:s = s"]),
        (r#"<Timeout msec="500"><A/></Timeout>"#, "A:r", ["A:r = r", "A:r = r", "A:a = f"]),
        (
            r#"<Sequence><Script code="ms := 250"/><Sleep msec="{ms}"/><A/></Sequence>"#,
            "A:s",
            ["= r", "A:s = s", "= r"],
        ),
        (r#"<Precondition if="n > 0" else="RUNNING"><A/></Precondition>"#, "A:s", ["= r", "= r", "= r"]),
        (
            r#"<Switch2 variable="{v}" case_1="go" case_2="2"><A/><B/><SetBlackboard output_key="v" value="go"/></Switch2>"#,
            "A:f B:s",
            ["= s", "A:f = f", "A:f = f"],
        ),
    ];
    for (tree, scripts, expected) in cases {
        assert_eq!(btcpp(4, tree).trace(scripts, 3), expected, "{tree}");
    }
}

#[test]
fn a_subtree_shares_only_what_is_remapped_and_keeps_the_rest_between_calls() {
    let trees = r#"
        <BehaviorTree ID="main"><Sequence>
            <Script code="own := 100"/><SubTree ID="count" total="{a}" step="2"/><SubTree ID="outer" _autoremap="true"/>
        </Sequence></BehaviorTree>
        <BehaviorTree ID="outer"><SubTree ID="count" total="{b}" step="5"/></BehaviorTree>
        <BehaviorTree ID="count"><Script code="own += step; total := own; @calls += 1"/></BehaviorTree>"#;
    let (_, keys) = import(&[("a.xml", &xml(4, trees))], false).run("", json!([]), 3);
    assert_eq!(keys, json!({ "own": 100, "a": 6, "b": 15, "calls": 6 }));
}

#[test]
fn models_become_declarations_and_keys_get_their_types() {
    let trees = r#"<BehaviorTree ID="main"><Sequence name="R&D <1>">
            <!-- 先找到 --><Action ID="Find" found="{the goal}"/><Go to="{the goal}" speed="0.5" laps="1;2" note=""/>
        </Sequence></BehaviorTree>
        <TreeNodesModel>
            <Action ID="Find"><output_port name="found" type="geometry::Pose">Where &amp; what</output_port></Action>
            <Action ID="Go"><input_port name="laps" type="std::vector&lt;int&gt;"/><input_port name="note" type="double" default="2"/></Action>
        </TreeNodesModel>"#;
    let imported = import(&[("a.txt", &xml(4, trees))], false);
    let (tree, nodes) = (imported.file("main.tree.json"), imported.file("imported.nodes.json"));
    assert_eq!(
        (&tree["actor"], &tree["root"]["name"]),
        (&json!({ "the_goal": { "type": "entity" } }), &json!("R&D <1>"))
    );
    assert_eq!(tree["root"]["children"][0]["comment"], "先找到");
    assert_eq!(
        tree["root"]["children"][1]["args"],
        json!({ "to": { "key": "the_goal" }, "speed": 0.5, "laps": [1, 2] })
    );
    assert_eq!(
        nodes["nodes"]["Find"]["params"]["found"],
        json!({ "type": "entity", "direction": "out", "optional": true, "help": "Where & what" })
    );
    assert!(imported.report.contains("the key `the goal` is called `the_goal` here"), "{}", imported.report);
    assert_eq!(regraft(imported.folder.path(), &["check", "out"]).0, 0);
}

#[test]
fn what_has_no_equivalent_is_kept_marked_and_listed() {
    let imported = btcpp(
        4,
        r#"<Sequence><Script code="text := 'a' .. name"/><A _onHalted="x := 1" _while="flags &amp; 4"/><wait/><Sleep msec="1"/></Sequence>"#,
    );
    let tree = imported.file("main.tree.json").to_string();
    for kept in ["text := 'a' .. name", "_onHalted: x := 1", "flags & 4", "game_wait"] {
        assert!(tree.contains(kept), "{kept} in {tree}");
    }
    assert!(
        imported.status == 0
            && imported.report.ends_with('\n')
            && imported.report.contains("1 tree imported into out, 4 warnings"),
        "{}",
        imported.report
    );
    let (status, checked) = regraft(imported.folder.path(), &["check", "out"]);
    assert!(status == 0 && checked.contains("`_onHalted` has no equivalent"), "{checked}");

    let missing = btcpp(4, r#"<SubTree ID="Elsewhere" goal="{g}"/>"#);
    assert_eq!(
        (missing.status, &missing.file("main.tree.json")["root"]["remap"]),
        (0, &json!({ "goal": { "key": "g" } }))
    );
    assert!(missing.report.contains("the tree `Elsewhere` wasn't among the imported files"));
}

#[test]
fn an_include_cycle_ends_and_no_name_leaves_the_folder_or_replaces_a_file() {
    let first = xml(
        4,
        r#"<include path="sub\b.xml"/><include path="gone.xml"/><BehaviorTree ID="main"><SubTree ID="../../up"/></BehaviorTree>"#,
    );
    let second = xml(
        4,
        r#"<include path="../a.xml"/><BehaviorTree ID="../../up"><A/></BehaviorTree><BehaviorTree ID="/tmp/CON"><A/></BehaviorTree>"#,
    );
    let imported = import(&[("a.xml", &first), ("sub/b.xml", &second)], false);
    assert!(imported.report.contains("the included `gone.xml` isn't here"), "{}", imported.report);
    assert_eq!(imported.trace("A:s", 1), ["A:s = s"]);

    let before = imported.file("main.tree.json");
    assert_eq!(regraft(imported.folder.path(), &["import", "in/a.xml", "--out", "out"]).0, 0);
    assert_eq!(imported.file("main.tree.json"), before);
    assert_eq!(imported.file("main_2.tree.json")["root"]["args"]["tree"], "_.._up_2");
    let outside = regraft_formats::project_files(imported.folder.path()).unwrap();
    assert_eq!(outside, Vec::<String>::new());
}

#[test]
fn a_port_that_takes_anything_leaves_its_keys_their_types() {
    let imported = btcpp(
        4,
        r#"<Sequence><Script code="hp := 10; p := 'C:\new'"/><Say m="hello"/><Say m="{hp}"/><A _skipIf="hp > 5"/>
        <Repeat num_cycles="{hp}"><Sleep msec="{hp}"/></Repeat></Sequence>"#,
    );
    assert_eq!(imported.file("main.tree.json")["root"]["children"][2]["args"], json!({ "m_int": { "key": "hp" } }));
    let (ticks, keys) = imported.run("Say:s", json!([]), 1);
    assert_eq!((ticks[0].as_str(), &keys["hp"], &keys["p"]), ("Say:s Say:s = r", &json!(10), &json!(r"C:\new")));

    // A later import that needs another declaration must not break this one.
    std::fs::write(
        imported.folder.path().join("b.xml"),
        xml(4, r#"<BehaviorTree ID="b"><A speed="fast"/><Say m="x"/></BehaviorTree>"#),
    )
    .unwrap();
    regraft(imported.folder.path(), &["import", "b.xml", "--out", "out"]);
    assert_eq!(
        imported.file("imported_2.nodes.json")["nodes"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["A_2"]
    );
    assert_eq!(regraft(imported.folder.path(), &["check", "out"]).0, 0);
}

#[test]
fn one_broken_file_in_a_folder_is_named_and_the_others_come_in() {
    let good = xml(4, r#"<BehaviorTree ID="main"><A/></BehaviorTree>"#);
    let files = [
        ("a.xml", &*good),
        ("b.xml", &*good),
        ("bad.xml", "<root>\n<BehaviorTree>\n</root>"),
        ("package.xml", "<package/>"),
        ("notes.txt", "{"),
    ];
    let imported = import(&files, true);
    assert!(
        imported.status == 1 && imported.report.contains("bad.xml:3:1: error") && imported.report.contains("2 trees"),
        "{}",
        imported.report
    );
    assert_eq!(imported.file("b/main.tree.json")["root"]["kind"], "A");
    assert_eq!(import(&files[3..], false).status, 1);
}

#[test]
fn classic_behavior3_keeps_its_reactive_and_remembering_composites_apart() {
    let project = |kind: &str| {
        json!({ "data": { "custom_nodes": [{ "name": "C", "category": "condition", "properties": { "range": 2 } }], "trees": [
            { "id": "t1", "title": "main", "root": "1", "nodes": {
                "1": { "name": kind, "title": "Top", "description": "Why", "children": ["2", "3"] },
                "2": { "name": "C", "title": "Within <range>", "properties": { "range": 4.5 } }, "3": { "name": "t2" },
                "4": { "name": "Inverter", "child": "4" } } },
            { "id": "t2", "title": "part", "root": "1", "nodes": {
                "1": { "name": "Repeater", "properties": { "maxLoop": 2 }, "child": "2" }, "2": { "name": "A" } } }] } })
    };
    let [plain, remembering] =
        ["Sequence", "MemSequence"].map(|kind| import(&[("a.b3", &project(kind).to_string())], false));
    assert_eq!(plain.trace("C:s A:frs", 2), ["C:s A:f A:r = r", "C:s A:s = s"]);
    assert_eq!(remembering.trace("C:s A:srf", 2), ["C:s A:s A:r = r", "A:f = f"]);
    let tree = plain.file("main.tree.json");
    assert_eq!(
        [&tree["root"]["name"], &tree["root"]["comment"], &tree["root"]["children"][0]["name"]],
        ["Top", "Why", "Within 4.5"]
    );
    assert_eq!(tree["editor"]["loose"][0]["node"]["kind"], "invert");
}

#[test]
fn behavior3lua_finds_its_settings_and_its_subtrees() {
    let tree = json!({ "name": "main", "root": { "name": "Selector", "children": [
        { "name": "Once", "children": [{ "name": "A", "output": ["hp"] }] },
        { "name": "B", "disabled": true },
        { "name": "Sequence", "path": "parts/low.json" }] } });
    let part = json!({ "name": "low", "root": { "name": "Sequence", "desc": "残血", "children": [
        { "name": "Check", "args": { "value": "hp ~= 7 and not (hp > 50)" } }, { "name": "B", "input": ["hp"] }] } });
    let settings = json!([{ "name": "B", "type": "Action", "desc": "逃跑", "input": ["生命"] }]);
    let [tree, part, settings] = [tree, part, settings].map(|json| json.to_string());
    let imported =
        import(&[("trees/a.json", &tree), ("trees/parts/low.json", &part), ("x.b3-setting", &settings)], false);
    assert_eq!(imported.trace("A:f B:s", 2), ["A:f = s", "B:s = s"]);
    assert_eq!(imported.file("low.tree.json")["root"]["children"][0]["args"]["when"], "hp != 7 && hp <= 50");
    assert_eq!(imported.file("imported.nodes.json")["nodes"]["B"]["title"], "逃跑");
}

#[test]
fn the_editor_imports_previews_and_undoes() {
    let (mut designer, outside) = (Designer::with_guard(), TempDir::new().unwrap());
    let file = outside.path().join("a.xml");
    std::fs::write(&file, xml(4, r#"<BehaviorTree ID="robot"><Dock _onHalted="x := 1"/></BehaviorTree>"#)).unwrap();
    designer.command("Import…");
    designer.answer(&file.display().to_string());
    designer.press(egui::Key::F10);
    designer.must_see("Node: Dock, Running");
    designer.select("Dock");
    designer.click("Dismiss the import's warnings");
    assert_eq!(**designer.editor().workspace.problems(), []);
    (0..2).for_each(|_| designer.ctrl(egui::Key::Z));
    assert!(!designer.path("robot.tree.json").exists());
}
