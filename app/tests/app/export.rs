//! Pictures of trees.

use quick_xml::events::Event;
use serde_json::json;

use crate::command_line::{project, regraft};
use crate::designer::Designer;

const NAME: &str = "</text>\"] --> a&b `门` #1;\u{1}";

fn export(arguments: &[&str]) -> (i32, String) {
    let root = json!({ "kind": "selector", "children": [{ "kind": "fail", "name": NAME }, { "kind": "wait" }, { "kind": "succeed" }] });
    let folder = project(&[
        ("a.tree.json", json!({ "format": 1, "root": root })),
        ("a.scenario.json", json!({ "format": 1, "tree": "a", "ticks": 4 })),
    ]);
    regraft(folder.path(), &[&["export", "a.tree.json"], arguments].concat())
}

#[test]
fn mermaid_has_names_as_text_and_a_tick_as_classes() {
    let (_, text) = export(&["--scenario", "a.scenario.json", "--tick", "1"]);
    let expected = [
        "flowchart TD",
        r#"n0["Selector<br>Running "]:::Running"#,
        r##"n1("#60;#47;text#62;#34;#93; #45;#45;#62; a#38;b #96;门#96; #35;1#59; <br>Fail<br>Failure "):::Failure"##,
        "n0 -->|1| n1",
    ];
    assert_eq!(text.lines().map(str::trim).take(4).collect::<Vec<_>>(), expected);
    assert!(text.contains("n3(\"Succeed \")\n"), "{text}");
    assert_eq!(export(&["--scenario", "a.scenario.json", "--tick", "5"]).0, 2);
}

#[test]
fn an_svg_is_well_formed_and_gives_its_names_back() {
    let (_, svg) = export(&["--format", "svg"]);
    let (mut reader, mut texts) = (quick_xml::Reader::from_str(&svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(start) if start.name().as_ref() == b"text" => {
                let raw = reader.read_text(start.name()).unwrap().decode().unwrap();
                texts.push(quick_xml::escape::unescape(&raw).unwrap().into_owned());
            }
            Event::Eof => break,
            _ => {}
        }
    }
    assert_eq!(texts, ["1", "2", "3", "Selector", NAME.trim_end_matches('\u{1}'), "Fail", "Wait", "1 s", "Succeed"]);
}

#[test]
fn the_editor_exports_the_tick_that_it_shows() {
    let mut designer = Designer::with_guard();
    designer.press(egui::Key::F10);
    designer.command("Export a picture…");
    designer.answer(&designer.path("guard.mmd").display().to_string());
    assert!(std::fs::read_to_string(designer.path("guard.mmd")).unwrap().contains(":::Running"));
}
