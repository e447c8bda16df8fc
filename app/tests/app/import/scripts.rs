//! BehaviorTree.CPP's scripts and ports. The expected results are those of version 4.10.

use serde_json::json;

use super::{Imported, btcpp};

fn test_after(script: &str, test: &str) -> Imported {
    btcpp(4, &format!(r#"<Sequence><Script code="{script}"/><ScriptCondition code="{test}"/></Sequence>"#))
}

#[track_caller]
fn assert_tests(cases: &[(&str, &str, bool)]) {
    for &(script, test, holds) in cases {
        let expected = if holds { "= s" } else { "= f" };
        assert_eq!(test_after(script, test).unwarned().trace("", 1), [expected], "{script}; {test}");
    }
}

#[test]
fn a_bool_is_a_number() {
    assert_tests(&[
        ("open := false", "open == 0", true),
        ("open := true", "open == 2", false),
        ("open := true; n := 1", "open == n", true),
        ("open := true; n := 2; n += open", "n == 3", true),
        ("open := false; open := 1", "open", true),
        ("n := 5", "(n > 1) + (n > 2) == 2", true),
    ]);
    assert_eq!(test_after("open := false", "open == 0").file("main.tree.json")["actor"]["open"]["type"], "bool");
}

#[test]
fn text_is_read_as_a_number_only_when_it_meets_one() {
    assert_tests(&[
        ("n := 5", "n == '5.0'", true),
        ("n := 10", "n > '9'", true),
        ("open := true", "open == 'true'", true),
        ("word := '1'", "word == '1.0'", false),
        ("word := '5'", "word == 5", true),
    ]);
    test_after("word := 'go'", "word == 5").must_say("`5` is text here");
}

#[test]
fn floats_are_equal_within_a_tolerance_and_quotients_keep_their_fraction() {
    assert_tests(&[
        ("v := 0.1 + 0.2", "v == 0.3", true),
        ("v := 0.1 + 0.2", "v != 0.3", false),
        ("v := 0.3001", "v == 0.3", false),
        ("n := 5", "n / 2 == 2", false),
        ("n := 0x10", "n / 32 == 0.5", true),
    ]);
}

#[test]
fn comparisons_form_chains_unless_brackets_part_them() {
    assert_tests(&[
        ("n := 5", "1 < n < 3", false),
        ("n := 5", "(1 < n) < 3", true),
        ("n := 0", "n == 0 == 0", true),
        ("n := 2", "n == 2 < 3", true),
        ("n := 2", "n == (2 < 3)", false),
        ("n := 2", "!(1 < n <= 2)", false),
    ]);
}

#[test]
fn and_after_or_is_marked_unless_brackets_settle_it() {
    let script = "a := true; b := false";
    let unsettled = test_after(script, "a || b && b");
    unsettled.must_say("before 4.9");
    assert_eq!(unsettled.trace("", 1), ["= s"]);
    assert_tests(&[(script, "a || (b && b)", true), (script, "b && b || a", true), (script, "b || 1 < 2 < 3", true)]);
}

#[test]
fn a_switch_compares_words_by_their_letters_and_numbers_by_value() {
    let cases = [
        (r#"<Script code="v := 'True'"/>"#, "true", "True"),
        (r#"<SetBlackboard output_key="v" value="TRUE"/>"#, "True", "TRUE"),
        (r#"<SetBlackboard output_key="v" value="1.50"/>"#, "1", "1.5"),
        (r#"<Script code="v := 0.1 + 0.2"/>"#, "0.2", "0.3"),
        (r#"<Script code="v := 2"/>"#, "-2", "2.0"),
        (r#"<Script code="v := true"/>"#, "0", "1"),
    ];
    for (set, other, own) in cases {
        let switch = format!(r#"<Switch2 variable="{{v}}" case_1="{other}" case_2="{own}"><A/><B/><A/></Switch2>"#);
        let imported = btcpp(4, &format!("<Sequence>{set}{switch}</Sequence>")).unwarned();
        assert_eq!(imported.trace("A:f B:s", 1), ["B:s = s"], "{set}");
    }
}

#[test]
fn a_case_that_may_match_otherwise_is_marked() {
    let switch = |script: &str, case: &str| {
        let switch = format!(r#"<Switch2 variable="{{v}}" case_1="{case}" case_2="1"><A/><A/><A/></Switch2>"#);
        btcpp(4, &format!(r#"<Sequence><Script code="{script}"/>{switch}</Sequence>"#))
    };
    switch("v := 'go'", "go").must_say("the case '1' doesn't match other spellings");
    switch("v := true", "false").must_say("the case 'false' matches a bool here");
}

#[test]
fn a_ports_text_keeps_its_spelling_in_a_string_key() {
    for text in ["-0.5", "1.50", "True", "1e3"] {
        let sets = ["deep", text].map(|value| format!(r#"<SetBlackboard output_key="d" value="{value}"/>"#));
        let imported = btcpp(3, &format!("<Sequence>{}</Sequence>", sets.concat())).unwarned();
        assert_eq!(imported.run("", json!([]), 1).1["d"], text);
    }
    let alone = btcpp(3, r#"<SetBlackboard output_key="d" value="-0.5"/>"#);
    assert_eq!(alone.run("", json!([]), 1).1["d"], -0.5);
}

#[test]
fn a_port_gains_a_twin_only_for_a_key_that_must_keep_its_type() {
    let ports = |set: &str| {
        let uses = r#"<Condition ID="C" a="{gap}"/><Condition ID="C" a="{word}"/><Look at="{word}"/><Look at="door"/>"#;
        let nodes = btcpp(4, &format!("<Sequence>{set}{uses}</Sequence>")).file("imported.nodes.json");
        let params = nodes["nodes"]["C"]["params"].as_object().unwrap().iter();
        params.map(|(name, param)| format!("{name}: {}", param["type"].as_str().unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(ports(r#"<SetBlackboard output_key="gap" value="1.75"/>"#), ["a: string"]);
    assert_eq!(ports(r#"<Script code="gap += 1.75"/>"#), ["a: string", "a_float: float"]);
}
