//! Finds a kind of node by what the designer types.

use std::cmp::Reverse;

use regraft_formats::{Role, closest};

use super::kinds::{Kind, Kinds};

/// A shorter title is too like other words for a slip in it to be recognised in front of an argument.
const MIN_MISSPELT_LETTERS: usize = 5;

impl Kinds {
    /// The kinds that `query` could mean, best first. After a whole title may come an argument: `wait 2`.
    pub fn search<'q>(&self, query: &'q str) -> Vec<(&Kind, &'q str)> {
        let query = query.trim_start();
        let mut found = Vec::new();
        for kind in self.all() {
            let titles = [kind.title(), kind.description.title_for(&kind.name), kind.name.clone()];
            let is_composite = kind.description.role == Role::Composite;
            let can_be_shortened = is_composite || (kind.file.is_some() && !kind.description.params.is_empty());
            let find = |title: &String| {
                let shortened = || TitleMatch::shortened(query, title).filter(|_| can_be_shortened);
                TitleMatch::find(query, title).or_else(|| TitleMatch::misspelt(query, title)).or_else(shortened)
            };
            if let Some(best) = titles.iter().filter_map(find).min() {
                found.push((kind, best));
            }
        }
        found.sort_by_key(|(_, best)| best.quality);
        found.into_iter().map(|(kind, best)| (kind, best.argument)).collect()
    }
}

/// How a query matches one of a kind's titles. A better match is less than a worse one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TitleMatch<'q> {
    quality: MatchQuality,
    /// What follows the title in the query.
    argument: &'q str,
}

/// From best to worst. Among whole titles, longer ones come first: "Wait until" before "Wait".
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchQuality {
    WholeTitle(Reverse<usize>),
    StartOfTitle,
    WholeTitleAndArgument(Reverse<usize>),
    /// With its [`match_rank`].
    InsideTitle(u8),
    /// With the number of the title's words that were typed.
    Misspelt(Reverse<usize>),
    FirstWordAndArgument,
}

impl<'q> TitleMatch<'q> {
    fn find(query: &'q str, title: &str) -> Option<Self> {
        if let Some((start, rest)) = query.split_at_checked(title.len())
            && start.to_lowercase() == title.to_lowercase()
            && (rest.is_empty() || rest.starts_with(' '))
        {
            let argument = rest.trim();
            let length = Reverse(title.len());
            let quality = if argument.is_empty() {
                MatchQuality::WholeTitle(length)
            } else {
                MatchQuality::WholeTitleAndArgument(length)
            };
            return Some(Self { quality, argument });
        }
        // `eat` is a verb of the game's, and doesn't mean "Repeat". Other scripts don't mark where words start.
        let starts_a_word = |typed: &str| {
            !typed.is_ascii()
                || title.to_lowercase().split([' ', '_', '/']).any(|word| word.starts_with(&typed.to_lowercase()))
        };
        let quality = match match_rank(query, title)? {
            0 => MatchQuality::StartOfTitle,
            rank if query.split([' ', '_']).all(starts_a_word) => MatchQuality::InsideTitle(rank),
            _ => return None,
        };
        Some(Self { quality, argument: "" })
    }

    /// `priority Guard brain`, for "Priority list".
    fn shortened(query: &'q str, title: &str) -> Option<Self> {
        let (word, argument) = query.split_once(' ')?;
        let is_first_word = title.split(' ').next()?.to_lowercase() == word.to_lowercase();
        is_first_word.then(|| Self { quality: MatchQuality::FirstWordAndArgument, argument: argument.trim() })
    }

    /// `look arond 2`, for "Look around".
    fn misspelt(query: &'q str, title: &str) -> Option<Self> {
        let words = title.split(' ').count();
        let end = query.match_indices(' ').nth(words - 1).map_or(query.len(), |(end, _)| end);
        let (typed, argument) = query.split_at(end);
        let is_telling = argument.trim().is_empty() || title.chars().count() >= MIN_MISSPELT_LETTERS;
        closest(typed, [title]).filter(|_| is_telling)?;
        if !typed.split(' ').zip(title.split(' ')).all(|(typed, meant)| is_slip_for(typed, meant)) {
            return None;
        }
        Some(Self { quality: MatchQuality::Misspelt(Reverse(words)), argument: argument.trim() })
    }
}

/// Whether a word is another, or that with a slip. A short word with other letters is a word of its own, as `rest` is.
fn is_slip_for(typed: &str, meant: &str) -> bool {
    let letters = |word: &str| {
        let mut letters: Vec<char> = word.to_lowercase().chars().collect();
        letters.sort_unstable();
        letters
    };
    let is_long = typed.chars().count() >= MIN_MISSPELT_LETTERS || !typed.is_ascii();
    letters(typed) == letters(meant) || (is_long && closest(typed, [meant]).is_some())
}

/// How well `query` matches `text`: 0 at its start, 1 anywhere, 2 with its words scattered.
pub fn match_rank(query: &str, text: &str) -> Option<u8> {
    let query = query.trim().to_lowercase();
    let text = text.to_lowercase();
    match text.find(&query) {
        Some(0) => Some(0),
        Some(_) => Some(1),
        None => query.split_whitespace().all(|word| text.contains(word)).then_some(2),
    }
}
