//! Problems with their places, ids, and the deepest files.

use std::collections::HashSet;

use regraft_formats::{MAX_DEPTH, MAX_FILE_BYTES, MAX_NODES, Problem, SourceFile, to_text};

use crate::tree;

fn problem(path: &str, bytes: impl AsRef<[u8]>) -> String {
    SourceFile::parse(path, bytes.as_ref()).document().unwrap_err().to_string()
}

#[test]
fn a_problem_names_the_line_the_column_and_the_cause() {
    let half_written = "\n    fix: it may be half-written: save it again";
    let cases: [(&[u8], String); 14] = [
        (b"", format!("1:1: error: the file is empty{half_written}")),
        (b"{\n \"format\": 1,\n \"root\": { \"ki", format!("3:14: error: the file ends too early{half_written}")),
        (b"{\n \"help\": \"\xE9\x97", format!("2:11: error: the file ends too early{half_written}")),
        (
            b"{\n \"help\": \"caf\xE9 au lait\" }",
            "2:14: error: this isn't UTF-8 text: it is probably in a legacy encoding, such as GBK or Windows-1252\n    \
             fix: save the file as UTF-8".into(),
        ),
        (b"\xFF\xFE{\0}", format!("1:2: error: this UTF-16 text is damaged{half_written}")),
        (
            "{ \"format\": 1,\n \"root\": { \"name\": \"门\", \"kind\": 7 } }".as_bytes(),
            "2:33: error: invalid type: integer `7`, expected a string".into(),
        ),
        (b"{ \"format\": 1,\n \"root\": {} }", "2:11: error: missing field `kind`".into()),
        (
            b"{ \"format\": 1, \"root\": { \"kind\": \"a\", \"args\": { \"n\": 1,\n\"n\": 2 } } }",
            "2:1: error: `n` is given twice: here and on line 1\n    fix: remove one of them".into(),
        ),
        (
            b"{ \"format\": 1, \"root\": {\n\"Kind\": \"a\",\n\"args\": {} } }",
            "2:1: error: there is no field `Kind`\n    fix: did you mean `kind`?".into(),
        ),
        (
            b"{ \"format\": 1, \"returns\": [\"Success\"] }",
            "1:36: error: unknown variant `Success`, expected `success` or `failure`\n    fix: did you mean `success`?".into(),
        ),
        (b"{ \"format\": 1 }\n{", "2:1: error: trailing characters".into()),
        (
            b"{ \"root\": 5,\n  \"format\": 2 }",
            "2:3: error: this file has format 2, and this Regraft reads format 1\n    fix: open it with a newer Regraft"
                .into(),
        ),
        (b"{ \"format\": 0 }", "1:3: error: there is no format 0\n    fix: write \"format\": 1".into()),
        (
            b"{ \"format\": 1,\n<<<<<<< HEAD\n \"help\": \"a\"\n=======\n \"help\": \"b\"\n>>>>>>> theirs\n}",
            "2:1: error: this is a merge conflict's marker\n    fix: resolve the conflict, and remove its markers; \
             `regraft git-setup` avoids the next".into(),
        ),
    ];
    for (bytes, expected) in cases {
        assert_eq!(problem("a.tree.json", bytes), format!("a.tree.json:{expected}"));
    }
    assert!(problem("notes.json", "{}").contains("this isn't the name of a Regraft file"));
}

#[test]
fn utf16_without_a_byte_order_mark_is_refused_with_its_cause() {
    let expected = "a.tree.json:1:1: error: this isn't UTF-8 text: it is probably UTF-16 without a byte-order mark\n    \
                    fix: save the file as UTF-8";
    for text in [r#"{ "format": 1 }"#, r#"{ "format": 1, "help": "守门的卫兵" }"#] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
            assert_eq!(problem("a.tree.json", bytes), expected);
        }
    }
}

#[test]
fn a_value_that_does_not_fit_is_explained_without_rusts_type_names() {
    let misspelt = "unknown field `withh`, expected one of `event`, `with`, `values`\n    fix: did you mean `with`?";
    let cases = [
        (r#""dt": "fast" }"#, "2:12", r#"invalid type: string "fast", expected a number"#),
        (r#""dt": null }"#, "2:10", "invalid type: null, expected a number"),
        ("\"ticks\": 1.5\n}", "2:12", "invalid type: floating point `1.5`, expected a whole number"),
        ("\"seed\": -1\n}", "2:10", "invalid value: integer `-1`, expected a whole number"),
        (r#""dt": fast }"#, "2:9", "expected ident"),
        (r#""dt": ? }"#, "2:7", "expected a JSON value"),
        (r#""events": [{ "tick": 1, "fire": { "withh": "a" } }] }"#, "2:41", misspelt),
        // A syntax error further on doesn't hide the first cause.
        (r#""dt": true "ticks": }"#, "2:10", "invalid type: boolean `true`, expected a number"),
        (r#""events": [{ "tick": 1, "fire": { "withh": } }] }"#, "2:41", misspelt),
        (r#""events": [{ "tick": 1, "fire": { "withh""#, "2:41", misspelt),
    ];
    for (rest, place, message) in cases {
        let text = format!("{{ \"format\": 1, \"tree\": \"a\",\n{rest}");
        assert_eq!(problem("a.scenario.json", text), format!("a.scenario.json:{place}: error: {message}"));
    }
}

#[test]
fn comments_move_into_the_document_and_so_survive_a_save() {
    let text = "// Top\r\n{ \"format\": 1.0, \"locals\": {\r\n  /* Hits */ \"n\": { \"type\": \"int\", }, },
      \"root\": { \"id\": \"a\", \"kind\": \"sequence\", \"comment\": \"Old\", \"children\": [
        // Above \"b\"
        { \"id\": \"b\", \"kind\": \"log\", \"args\": { \"message\": \"// text, }\" } }, // Beside
        // Last
      ], } } // End";
    let saved = tree(&to_text(&tree(text)));
    let comments: Vec<_> = saved.nodes().map(|node| node.comment.as_str()).collect();
    assert_eq!(comments, ["Old\nLast", "Above \"b\"\nBeside"]);
    assert_eq!(saved.unknown["$comment"], serde_json::json!(["Top", "n: Hits", "End"]));
    assert_eq!(saved.nodes().last().unwrap().text_arg("message"), Some("// text, }"));
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let wide = |item: &str, count: usize| format!(r#"{{ "format": 1, "x": [{}0] }}"#, item.repeat(count));
    assert!(problem("a.tree.json", wide(r#"{"kind":0},"#, MAX_NODES + 1)).contains("more than 250000 nodes"));
    assert!(problem("a.tree.json", vec![b' '; MAX_FILE_BYTES + 1]).contains("larger than 128 MB"));
}

#[test]
fn a_later_problem_is_placed_by_its_node_and_field() {
    let text = r#"{ "format": 1, "locals": { "a": { "type": "int" } },
"root": { "kind": "sequence", "children": [
  { "id": "w", "kind": "wait",
    "args": { "seconds": 1 } }] } }"#;
    let error = || Problem::error("a.tree.json", "");
    let mut problems = [
        error().on_node("w").in_field(&["args", "seconds"]),
        error().on_node("w").in_field(&["args", "absent"]),
        error().on_node("w"),
        error().in_field(&["locals", "a"]),
        Problem::error("other.tree.json", ""),
    ];
    SourceFile::parse("a.tree.json", text.as_bytes()).locate(&mut problems);
    let places = problems.map(|problem| problem.position.map(|position| (position.line, position.column)));
    assert_eq!(places, [Some((4, 15)), Some((4, 5)), Some((3, 3)), Some((1, 28)), None]);
}

#[test]
fn missing_and_repeated_ids_are_filled_in_the_same_way_each_time() {
    let text = r#"{ "format": 1,
        "root": { "kind": "a", "children": [{ "id": "x", "kind": "b" }, { "id": "x", "kind": "c" }, { "kind": "d" }] },
        "editor": { "loose": [{ "at": [0, 0], "node": { "id": "x", "kind": "e" } }] } }"#;
    let ids = |text: &str| tree(text).nodes().map(|node| node.id.clone()).collect::<Vec<_>>();
    let filled = ids(text);
    assert_eq!(filled[1], "x");
    assert_eq!(filled.iter().filter(|id| !id.is_empty()).collect::<HashSet<_>>().len(), 5);
    assert_eq!(ids(text), filled);
    assert_eq!(ids(&to_text(&tree(text))), filled);
}

fn deep_tree(levels: usize) -> String {
    let open = r#"{ "kind": "invert", "children": ["#.repeat(levels - 1);
    format!(r#"{{ "format": 1, "root": {open}{{ "kind": "fail" }}{} }}"#, "]}".repeat(levels - 1))
}

/// Runs on the 2 MB that a spawned thread has by default.
fn on_a_small_stack(work: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn the_deepest_files_are_read_and_written_on_a_small_stack() {
    on_a_small_stack(|| {
        let lists = format!(r#"{{ "format": 1, "extra": {}{} }}"#, "[".repeat(520), "]".repeat(520));
        let objects = format!(r#"{{ "format": 1, "extra": {}1{} }}"#, r#"{"a":"#.repeat(520), "}".repeat(520));
        for text in [deep_tree(MAX_DEPTH), lists, objects] {
            let read = tree(&text);
            assert!(tree(&to_text(&read)) == read);
        }
    });
}

#[test]
fn deeper_files_are_refused() {
    on_a_small_stack(|| {
        assert!(problem("a.tree.json", deep_tree(MAX_DEPTH + 1)).contains("more than 256 levels deep"));
        let deepest_mistake = deep_tree(MAX_DEPTH).replace(r#""kind": "fail""#, r#""knid": "fail""#);
        assert!(problem("a.tree.json", deepest_mistake).contains("did you mean `kind`?"));
        assert!(problem("a.tree.json", deep_tree(100_000)).contains("nested more than 256 nodes deep"));
        // Whatever comes first, the nesting after it is still measured.
        for first in [r#""\ud83d\ude00""#, r#""\u0000\/""#, "-0.0e+00", "1E5", "\"\u{2028}\u{7f}\""] {
            let text = format!(r#"{{ "format": 1, "a": {first}, "b": {}"#, "[".repeat(100_000));
            assert!(problem("regraft.json", text).contains("nested more than"), "{first}");
        }
    });
}
