//! The syntax of expressions.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regraft_formats::expression::{MAX_DEPTH, is_name, parse};

#[test]
fn operators_bind_as_in_c() {
    for (text, bracketed) in [
        ("a || b && !c", "(a || (b && (!c)))"),
        ("1 - 2 - 3 * 4 % 5", "((1 - 2) - ((3 * 4) % 5))"),
        ("a<=b==c>d", "((a <= b) == (c > d))"),
        ("a ? b : c ? d : e", "(a ? b : (c ? d : e))"),
        ("-at.x + doors[i + 1]", "((-(at).x) + doors[(i + 1)])"),
        ("min(.5, 1e-3, [none, true,])", "min(0.5, 0.001, [none, true])"),
        ("生命值 < 25", "(生命值 < 25)"),
        (r#"'it\'s' != "\"a\"""#, r#"("it's" != "\"a\"")"#),
    ] {
        assert_eq!(parse(text).unwrap().to_string(), bracketed);
    }
}

#[test]
fn an_error_marks_the_text_at_fault_and_suggests_a_fix() {
    for (text, at_fault, fix) in [
        ("a = 1", "=", "compare with `==`"),
        ("a and b", "and", "write `&&` for \"and\""),
        ("a | b", "|", "write `||` for \"or\""),
        ("生命值 ＜ 25", "＜", "type the half-width `<`"),
        ("name == “a”", "“", "use straight quotes"),
        ("name == 'a", "'a", "end it with '"),
        ("9223372036854775808", "9223372036854775808", "write it like `25` or `0.5`"),
        ("1e999 + 1", "1e999", "write it like `25` or `0.5`"),
        ("min(1, 2", "", "add `)`"),
        ("", "", "add a value"),
        ("1 2", "2", "put an operator before it, or remove it"),
    ] {
        let error = parse(text).unwrap_err();
        assert_eq!((&text[error.span], error.fix.as_str()), (at_fault, fix), "{text}");
    }
}

#[test]
fn names_can_be_in_any_script_and_are_found_with_their_places() {
    assert!(["_a1", "生命值", "größe"].into_iter().all(is_name));
    assert!(!["", "1a", "a b", "a.b", "true", "none"].into_iter().any(is_name));
    assert_eq!(parse("min(门, b.x) > 'c'").unwrap().names(), [("门", 4..7), ("b", 9..10)]);
}

#[test]
fn nesting_is_limited_whatever_its_shape() {
    for (before, after) in
        [("(", ")"), ("!", ""), ("abs(", ")"), ("[", "]"), ("", " + a"), ("", ".x"), ("a ? a : ", "")]
    {
        let nested = |levels: usize| parse(&format!("{}a{}", before.repeat(levels - 1), after.repeat(levels - 1)));
        assert!(nested(MAX_DEPTH).is_ok(), "{before}a{after}");
        for levels in [MAX_DEPTH + 1, 50_000] {
            assert_eq!(nested(levels).unwrap_err().message, "the expression is nested more than 128 deep");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_parses_to_a_form_that_parses_again_or_fails_within_itself(
        pieces in prop::collection::vec(
            prop::sample::select(vec![
                "a", "门", "1", "2.5", "e", " ", "+", "-", "!", "<", "==", "&&", "?", ":", "(", ")", "[", "]", ",", ".",
                "'", "\\", "＜", "'s'",
            ]),
            0..7,
        ),
    ) {
        let text = pieces.concat();
        match parse(&text).map(|expression| expression.to_string()) {
            Ok(bracketed) => prop_assert_eq!(parse(&bracketed).unwrap().to_string(), bracketed),
            Err(error) => prop_assert!(text.get(error.span).is_some() && !error.fix.is_empty()),
        }
    }
}
