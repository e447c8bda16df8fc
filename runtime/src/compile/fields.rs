//! Reports the fields of a file that the format doesn't have.

use regraft_formats::{Problem, UnknownFields, closest};

/// A field that is nearly a `known` one is a slip that would change the meaning. Any other is someone's own.
pub(super) fn unknown_fields(file: &str, unknown: &UnknownFields, known: &[&str], at: &[&str]) -> Vec<Problem> {
    let describe = |name: &String| {
        let problem = match closest(name, known.iter().copied()) {
            Some(meant) => {
                Problem::error(file, format!("there is no field `{name}`")).with_fix(format!("did you mean `{meant}`?"))
            }
            None => Problem::warning(file, format!("the field `{name}` has no effect"))
                .with_fix("remove it, or start its name with `x-` to keep it as your own"),
        };
        problem.in_field(&[at, &[name.as_str()]].concat())
    };
    unknown.keys().filter(|name| !name.starts_with("x-") && !name.starts_with('$')).map(describe).collect()
}
