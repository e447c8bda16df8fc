//! The interface's languages. English text is its own key into `locales/`.

use std::borrow::Cow;
use std::fmt::Display;

use regraft_formats::{NodeDescription, Problem, Role};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    English,
    Chinese,
}

impl Language {
    pub fn of_system() -> Self {
        if sys_locale::get_locale().is_some_and(|locale| locale.starts_with("zh")) {
            Self::Chinese
        } else {
            Self::English
        }
    }

    pub fn apply(self) {
        rust_i18n::set_locale(match self {
            Self::English => "en",
            Self::Chinese => "zh-CN",
        });
    }
}

/// `english` in the current language. Text that has no translation, such as a game's own, stays as it is.
pub fn translate(english: &str) -> Cow<'_, str> {
    crate::_rust_i18n_try_translate(&rust_i18n::locale(), english).unwrap_or(english.into())
}

/// Splits text such as `Wait {seconds} s` into its words (false) and the names in its braces (true).
pub fn template(text: &str) -> impl Iterator<Item = (bool, &str)> {
    text.split(['{', '}'])
        .enumerate()
        .map(|(index, piece)| (index % 2 == 1, piece))
        .filter(|(_, piece)| !piece.is_empty())
}

pub fn fill(text: &str, values: &[&dyn Display]) -> String {
    let value = |name: &str| Some(values.get(name.parse::<usize>().ok()?)?.to_string());
    template(text)
        .map(|(is_name, piece)| value(piece).filter(|_| is_name).unwrap_or_else(|| piece.to_owned()))
        .collect()
}

/// Translated text, with `{0}`, `{1}`… filled in.
macro_rules! tr {
    ($text:literal $(, $value:expr)* $(,)?) => {
        $crate::language::fill(&$crate::language::translate($text), &[$(&$value),*])
    };
}

/// A message with its `code` in quotes. The text font draws a backtick as an accent on the next letter.
pub fn quoted(message: &str) -> String {
    let marks = ["", "“"].into_iter().chain(["”", "“"].into_iter().cycle());
    marks.zip(message.split('`')).flat_map(|(mark, piece)| [mark, piece]).collect()
}

/// A message of the checker, in the editor's terms and the current language.
pub fn reworded(message: &str) -> String {
    crate::problem_text::reworded(message, &*rust_i18n::locale() != "en")
}

/// A problem's cause, without the parameter that it may start with.
pub fn cause_of(problem: &Problem) -> String {
    let prefix = problem.field.last().map(|name| format!("`{name}`: ")).unwrap_or_default();
    reworded(problem.message.strip_prefix(&prefix).unwrap_or(&problem.message))
}

/// A problem's cause, after the title that its parameter has in the Inspector.
pub fn message_of(problem: &Problem) -> String {
    match problem.field.last().filter(|name| problem.message.starts_with(&format!("`{name}`: "))) {
        Some(name) => {
            tr!("{0}: {1}", translate(&NodeDescription::new(Role::Action).title_for(name)), cause_of(problem))
        }
        None => cause_of(problem),
    }
}

/// A problem in one line, with its file.
pub fn summary_of(problem: &Problem) -> String {
    let line = problem.position.map(|position| format!(":{}", position.line)).unwrap_or_default();
    format!("{}{line}: {}", problem.file, message_of(problem))
}

/// What a game or the preview says of a save that it hasn't taken whole.
pub fn held_files_text(reload: &regraft::Reload) -> Option<String> {
    let held = reload.held.first()?;
    let cause = reload.problems.iter().find(|problem| problem.is_error()).map(summary_of).unwrap_or_default();
    Some(tr!("{0} wasn't taken, and its last good version runs on. {1}", held, cause))
}
