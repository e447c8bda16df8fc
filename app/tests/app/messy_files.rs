//! Files as people really save them, `fmt`, the schemas, and saves that are cut off.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::command_line::{project, regraft};

/// The folder and the reference have their accents composed differently, and so have the key and its use.
const FILES: [(&str, &str); 3] = [
    ("主 树.tree.json", r#"{ "format": 1, "root": { "kind": "subtree", "args": { "tree": ".\\caf\u00e9\\a" } } }"#),
    (
        "cafe\u{301}/a.tree.json",
        r#"{ "format": 1.0, "locals": { "\u00e9": { "type": "int", "default": 3.0, }, }, // A key
             "root": { "id": "x", "kind": "repeat", "args": { "times": 2.0 }, "x-mine": [1], "children": [
               { "id": "x", "kind": "log", "args": { "value": "e\u0301" } }, ] } }"#,
    ),
    (
        "a.scenario.json",
        r#"/* One tick */ { "format": 1, "tree": "主 树", "ticks": 1.0, "events": [{ "tick": 1.0 }] }"#,
    ),
];

#[test]
fn every_way_of_saving_runs_the_same_and_formats_to_the_same_bytes() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let formatted = encodings.map(|encode| {
        let folder = project(&[]);
        std::fs::create_dir(folder.path().join("cafe\u{301}")).unwrap();
        for (path, text) in FILES {
            std::fs::write(folder.path().join(path), encode(text)).unwrap();
        }
        let (status, text) = regraft(folder.path(), &["run", "a.scenario.json"]);
        assert!(status == 0 && text.contains("success") && text.matches('3').count() == 2, "{text}");
        let calls: [&[&str]; 4] = [&["fmt", "--check"], &["fmt"], &["fmt", "--check"], &["check"]];
        assert_eq!(calls.map(|call| regraft(folder.path(), call).0), [1, 0, 0, 0]);
        FILES.map(|(path, _)| std::fs::read_to_string(folder.path().join(path)).unwrap())
    });
    assert!(formatted.iter().all(|texts| *texts == formatted[0]));
    assert!(["A key", "One tick", "x-mine"].iter().all(|kept| formatted[0].concat().contains(kept)));
}

#[test]
fn each_bad_file_is_named_and_left_alone_and_the_rest_go_on() {
    let call = |tree| json!({ "format": 1, "root": { "kind": "subtree", "args": { "tree": tree } } });
    let folder = project(&[
        ("out.tree.json", call("../elsewhere")),
        ("case.tree.json", call("Out")),
        ("Loud.Tree.JSON", call("out")),
        ("typo.scenario.json", json!({ "format": 1, "tree": "fine", "expects": [] })),
        ("fine.tree.json", json!({ "format": 1, "root": { "kind": "succeed" } })),
    ]);
    let gbk = b"{ \"format\": 1,\n \"help\": \"\xCA\xD8\xCE\xC0\" }";
    std::fs::write(folder.path().join("gbk.tree.json"), gbk).unwrap();
    let unmarked: Vec<u8> = r#"{ "format": 1 }"#.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(folder.path().join("unmarked.tree.json"), &unmarked).unwrap();
    let (_, text) = regraft(folder.path(), &["check"]);
    for cause in [
        "leads out of the project",
        "did you mean `out`?",
        "in lower case",
        "did you mean `expect`?",
        "gbk.tree.json:2:11",
        "unmarked.tree.json:1:1: error: this isn't UTF-8 text: it is probably UTF-16 without a byte-order mark",
    ] {
        assert!(text.contains(cause), "{cause} in {text}");
    }
    assert_eq!(regraft(folder.path(), &["fmt"]).0, 1);
    assert_eq!(std::fs::read(folder.path().join("gbk.tree.json")).unwrap(), gbk);
    assert_eq!(std::fs::read(folder.path().join("unmarked.tree.json")).unwrap(), unmarked);
    assert_eq!(regraft(folder.path(), &["fmt", "--check", "fine.tree.json"]).0, 0);
}

#[test]
fn what_only_looks_like_json_is_refused_with_its_fix() {
    let finite = "JSON has no NaN or Infinity: write a finite number";
    for (text, place, fix) in [
        (r#"{ "format": 1, "tree": "a", "dt": NaN }"#, "1:35", finite),
        (r#"{ "format": 1, "tree": "a", "dt": Infinity }"#, "1:35", finite),
        (r#"{ "format": 1, "tree": "a", "dt": -Infinity }"#, "1:36", finite),
        ("```json\n{ \"format\": 1 }\n```", "1:1", "remove the Markdown code fence"),
    ] {
        let folder = project(&[]);
        std::fs::write(folder.path().join("a.scenario.json"), text).unwrap();
        let (status, said) = regraft(folder.path(), &["check"]);
        assert!(status == 1 && said.contains(&format!("a.scenario.json:{place}:")) && said.contains(fix), "{said}");
    }
}

#[test]
fn an_imported_name_whose_accents_are_composed_anew_is_not_called_a_renaming() {
    let folder = project(&[]);
    let xml = "<root><BehaviorTree ID='cafe\u{301}'><AlwaysSuccess/></BehaviorTree></root>";
    std::fs::write(folder.path().join("a.xml"), xml).unwrap();
    let (status, text) = regraft(folder.path(), &["import", "a.xml", "--out", "out"]);
    assert!(status == 0 && text.contains("0 warnings"), "{text}");
    assert!(folder.path().join("out/caf\u{e9}.tree.json").is_file());
}

#[test]
fn the_samples_are_canonical_and_the_schemas_know_the_projects_nodes() {
    let samples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../sample_trees");
    assert_eq!(regraft(&samples, &["fmt", "--check"]).0, 0);

    let folder =
        project(&[("a.nodes.json", json!({ "format": 1, "nodes": { "bark": { "role": "action", "help": "Woof" } } }))]);
    assert_eq!(regraft(folder.path(), &["schemas"]).0, 0);
    let schema: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("schemas/tree.schema.json")).unwrap()).unwrap();
    let node = &schema["definitions"]["Node"];
    assert_eq!(node["required"], json!(["kind"]));
    assert!(
        node["properties"]["kind"]["anyOf"]
            .as_array()
            .unwrap()
            .contains(&json!({ "const": "bark", "description": "Woof" }))
    );
}

#[test]
fn killing_the_process_during_a_save_leaves_the_old_file_or_the_new_one() {
    let folder = project(&[]);
    let file = folder.path().join("a.tree.json");
    let old = json!({ "format": 1, "help": "x".repeat(2 << 20) }).to_string();
    std::fs::write(&file, &old).unwrap();
    regraft(folder.path(), &["fmt"]);
    let new = std::fs::read_to_string(&file).unwrap();
    let mut killed_while_writing = 0;
    let entries = || std::fs::read_dir(folder.path()).unwrap().count();
    for round in 0..200 {
        std::fs::write(&file, &old).unwrap();
        let before = entries();
        let mut command = Command::new(env!("CARGO_BIN_EXE_regraft"));
        let mut process = command.arg("fmt").arg(&file).stdout(Stdio::null()).spawn().unwrap();
        // The save has begun once its temporary file is there, or the file itself is touched.
        while entries() == before
            && file.metadata().unwrap().len() == old.len() as u64
            && process.try_wait().unwrap().is_none()
        {}
        std::thread::sleep(std::time::Duration::from_micros(round % 8 * 300));
        process.kill().and_then(|()| process.wait()).unwrap();
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(text == old || text == new, "round {round}");
        killed_while_writing += usize::from(entries() > before);
        if killed_while_writing == 5 {
            return;
        }
    }
    panic!("only {killed_while_writing} of the kills came during a save");
}
