//! The interface's languages. English text is its own key into `locales/`.

use std::borrow::Cow;
use std::fmt::Display;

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
