//! Names that are safe for files and for keys.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::expression::is_name;

/// Well below what file systems allow, with room for a number and a suffix.
const MAX_NAME_BYTES: usize = 120;

/// `name` as one file's name on any system. It has no way out of its folder.
pub(super) fn file_name(name: &str) -> String {
    let is_allowed = |letter: char| !letter.is_control() && !"/\\<>:\"|?*".contains(letter);
    let safe: String = name.chars().map(|letter| if is_allowed(letter) { letter } else { '_' }).collect();
    let safe = crate::respelt(safe[..safe.floor_char_boundary(MAX_NAME_BYTES)].trim_matches(['.', ' ']));
    if safe.is_empty() || crate::is_reserved(&safe) { format!("tree_{safe}") } else { safe }
}

/// Hands out names that differ, in more than letter case.
#[derive(Default)]
pub(super) struct UniqueNames {
    taken: HashSet<String>,
    last_number: HashMap<String, usize>,
}

impl UniqueNames {
    pub fn is_free(&self, name: &str) -> bool {
        !self.taken.contains(&name.to_lowercase())
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_lowercase());
    }

    /// `wanted`, or if that is taken, `wanted_2` and so on.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while !self.taken.insert(name.to_lowercase()) {
            let number = self.last_number.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }
}

/// Our name for each foreign key, the same in every tree.
#[derive(Default)]
pub(super) struct KeyNames {
    /// By foreign name.
    pub ours: IndexMap<String, String>,
    /// By our name.
    theirs: HashMap<String, String>,
}

impl KeyNames {
    /// `@key` is a key of the main tree, which is called `root_key` wherever that isn't the tree itself.
    pub fn our_name(&mut self, foreign: &str, is_in_main: bool) -> String {
        let foreign = foreign.strip_prefix('@').filter(|_| is_in_main).unwrap_or(foreign);
        if let Some(known) = self.ours.get(foreign) {
            return known.clone();
        }
        let letters = foreign.replacen('@', "root_", 1);
        let mut name = letters.replace(|letter| !unicode_ident::is_xid_continue(letter), "_");
        if !is_name(&name) {
            name.insert_str(0, "key_");
        }
        while self.theirs.contains_key(&name) {
            name = format!("{name}_{}", self.theirs.len());
        }
        self.theirs.insert(name.clone(), foreign.to_owned());
        self.ours.insert(foreign.to_owned(), name.clone());
        name
    }

    pub fn foreign_name<'a>(&'a self, ours: &'a str) -> &'a str {
        self.theirs.get(ours).map_or(ours, String::as_str)
    }
}
