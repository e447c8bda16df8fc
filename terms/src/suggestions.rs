//! Guesses which name was meant.

/// Among more names than this nothing is suggested, or a file full of slips would take quadratic time.
const MAX_CANDIDATES: usize = 2000;
/// Nor is anything suggested for a name with more characters than this.
const MAX_NAME_LENGTH: usize = 200;

/// The known name that `typed` is probably a slip for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let tolerance = (length / 3).clamp(1, 4);
    let known: Vec<_> = known.into_iter().take(MAX_CANDIDATES + 1).collect();
    if known.len() > MAX_CANDIDATES || length > MAX_NAME_LENGTH {
        return None;
    }
    known
        .into_iter()
        .filter(|name| name.chars().count().abs_diff(length) <= tolerance)
        .map(|name| (distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance && distance < length)
        .min()
        .map(|(_, name)| name)
}

/// A fix that suggests the [`closest`] known name, or else says `otherwise`.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known).map_or_else(|| otherwise.to_owned(), |name| format!("did you mean `{name}`?"))
}

#[cfg(feature = "suggestions")]
fn distance(typed: &str, known: &str) -> usize {
    strsim::osa_distance(typed, known)
}

/// Only a slip of case is found.
#[cfg(not(feature = "suggestions"))]
fn distance(typed: &str, known: &str) -> usize {
    if typed == known { 0 } else { usize::MAX }
}
