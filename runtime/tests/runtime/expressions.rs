//! What expressions evaluate to, the odd cases included.

use serde_json::{Value as Json, json};

use crate::harness::Project;

fn project(ty: &str, expression: &str) -> Project {
    let actor = json!({
        "result": { "type": ty },
        "生命值": { "type": "int", "default": 20 },
        "speed": { "type": "float", "default": 1.5 },
        "name": { "type": "string", "default": "Ogré" },
        "mood": { "type": "mood" },
        "home": { "type": "vec2", "default": [3, 4] },
        "enemy": { "type": "entity" },
        "doors": { "type": "list<int>", "default": [7, 8] },
    });
    Project::new("succeed").tree(
        "main",
        json!({ "actor": actor }),
        &format!(r#"set(key: "result", value: {})"#, Json::from(expression)),
    )
}

#[track_caller]
fn expect<T: Into<Json> + Clone>(ty: &str, table: &[(&str, T)]) {
    for (expression, value) in table {
        assert_eq!(
            project(ty, expression).start().expect(&["-> Success"]).get("result"),
            value.clone().into(),
            "{expression}"
        );
    }
}

#[test]
fn operators_read_like_c() {
    expect(
        "int",
        &[("1 + 2 * 3", 7), ("(1 + 2) * 3", 9), ("10 - 3 - 2", 5), ("-7 / 2", -3), ("-7 % 2", -1), ("-生命值", -20)],
    );
    expect("int", &[("生命值 < 25 ? 1 : 2", 1), ("doors[1]", 8)]);
    expect("float", &[("生命值 * speed", 30.0), ("7 / 2", 3.5), ("7 / 2.0", 3.5), ("home.y", 4.0)]);
    expect(
        "bool",
        &[
            ("true || false && false", true),
            ("!(生命值 >= 20)", false),
            ("speed < 生命值", true),
            ("25 <= 生命值", false),
        ],
    );
    expect(
        "bool",
        &[("mood == calm", true), ("angry == mood", false), ("name != 'Ogré'", false), ("enemy == none", true)],
    );
    expect("vec2", &[("home * 2 - vec2(1, 1)", [5.0, 7.0]), ("-home / 2", [-1.5, -2.0])]);
}

#[test]
fn every_function_gives_what_it_says() {
    let bools = [
        ("is_set(enemy)", false),
        ("is_empty(doors)", false),
        ("contains(doors, 8)", true),
        ("is_set(me())", false),
        ("time() > 0", true),
    ];
    let ints = [
        ("min(2, 3)", 2),
        ("max(2, 3)", 3),
        ("clamp(9, 0, 5)", 5),
        ("abs(-4)", 4),
        ("len(name)", 4),
        ("len(doors)", 2),
        ("random(4, 4)", 4),
    ];
    let rounded = [("floor(-1.5)", -2), ("ceil(1.2)", 2), ("round(2.5)", 3)];
    let floats =
        [("float(1) / 2", 0.5), ("sqrt(9)", 3.0), ("pow(2, 3)", 8.0), ("lerp(2, 4, 0.5)", 3.0), ("min(speed, 2)", 1.5)];
    let vectors = [
        ("distance(home, vec2(3, 0))", 4.0),
        ("length(home)", 5.0),
        ("dot(home, home)", 25.0),
        ("normalize(vec3(0, 0, 9)).z", 1.0),
    ];
    expect("bool", &bools);
    expect("int", &[&ints[..], &rounded].concat());
    expect("float", &[&floats[..], &vectors].concat());
    let tried = format!("{bools:?} {ints:?} {rounded:?} {floats:?} {vectors:?}");
    for function in regraft::functions() {
        assert!(tried.contains(&format!("{}(", function.name)), "{} has no test", function.name);
    }
}

#[test]
fn overflow_saturates() {
    let max = i64::MAX;
    let min = i64::MIN;
    expect(
        "int",
        &[("9223372036854775807 + 1", max), ("-9223372036854775807 * 生命值", min), ("round(pow(10, 300))", max)],
    );
    expect(
        "int",
        &[
            ("(-9223372036854775807 - 5) / -1", max),
            ("(-9223372036854775807 - 5) % -1", 0),
            ("abs(-9223372036854775807 - 5)", max),
        ],
    );
    expect("float", &[("pow(10, 999)", f64::MAX), ("pow(10, 300) * -pow(10, 300)", f64::MIN)]);
}

#[test]
fn division_by_zero_and_what_would_be_nan_give_zero() {
    expect("int", &[("5 / 0", 0), ("5 % 0", 0), ("doors[2]", 0), ("doors[-1]", 0)]);
    expect("float", &[("speed / 0", 0.0), ("speed % 0", 0.0), ("sqrt(-1)", 0.0), ("pow(-1, 0.5)", 0.0)]);
    expect("vec2", &[("home / 0", [0.0; 2]), ("normalize(home - home)", [0.0; 2])]);
}

#[test]
fn a_faulty_expression_is_refused_with_a_fix() {
    for (ty, expression, fix) in [
        ("bool", "enemy", "write `is_set(…)`"),
        ("int", "speed", "wrap it in `round(…)` or `floor(…)`"),
        ("bool", "mood == angyr", "did you mean `angry`?"),
        ("float", "lenght(home)", "did you mean `length`?"),
        ("bool", "name < 'x'", "compare with `==` or `!=`"),
        ("string", "hello", "if it is text, put it in quotes: 'hello'"),
    ] {
        let fixes: Vec<_> = project(ty, expression).load().problems().into_iter().map(|it| it.fix.unwrap()).collect();
        assert_eq!(fixes, [fix], "{expression}");
    }
}

#[test]
fn an_endless_or_oversized_expression_is_refused() {
    for expression in ["(".repeat(50_000), "!".repeat(50_000) + "true", "1+".repeat(50_000) + "1", "1e999".to_owned()] {
        assert!(project("float", &expression).load().spawn("main", 0).is_err(), "{:.9}", expression);
    }
}

#[test]
fn an_int_key_compares_with_a_number_up_to_both_ends_of_its_range() {
    let ints = [i64::MIN, i64::MIN + 1, -1, 0, 1, i64::MAX - 1, i64::MAX];
    type Holds = fn(&i64, &i64) -> bool;
    let operators: [(_, Holds); 6] =
        [("==", i64::eq), ("!=", i64::ne), ("<", i64::lt), ("<=", i64::le), (">", i64::gt), (">=", i64::ge)];
    for (operator, holds) in operators {
        for bound in &ints[1..] {
            let mut npc = project("bool", &format!("生命值 {operator} {bound}")).start();
            for value in ints {
                npc.set("生命值", value).expect(&["-> Success"]);
                assert_eq!(npc.get("result"), holds(&value, bound), "{value} {operator} {bound}");
            }
        }
    }
}
