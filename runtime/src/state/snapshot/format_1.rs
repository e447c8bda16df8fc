//! Snapshot format 1, which knows a tree's state by position. The field names here are those of the format.
//!
//! It is read by turning it into format 2. A tree whose logic is the same gives every position its name. Of any other
//! tree only the keys and the mounted trees can be placed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::format_2::{self, SavedCall, SavedKey, SavedSite, SavedStanding, SavedTree};
use crate::base::changes::{Changes, RECHECK};
use crate::base::{Blackboard, Error, Loss, LossCause, LossKind, hash};
use crate::bind::{BoundTree, Library, MAX_DEPTH, Version};
use crate::program::{Cursor, KeySource, NodeIndex, NodeName, Tree};
use crate::state::slots::Choice;
use crate::state::standing::{Phase, standings};
use crate::state::{Firing, LooseCall, StateText, Task, TreeInstance};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SavedAgent {
    pub tree: String,
    pub clock: f64,
    pub dice: u64,
    pub tags: Vec<String>,
    pub actor: Blackboard,
    /// The trees that swaps put in its slots, outer ones first.
    pub choices: Vec<Choice>,
    pub firings: Vec<SavedFiring>,
    pub serial: u64,
    pub progress: Progress,
    /// A hash of `progress`, whose numbers index into trees and so are only trusted if they are as they were saved.
    pub checksum: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedFiring {
    event: u64,
    at: Option<f64>,
    serial: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The main tree, then each that is mounted, outer ones first.
    frames: Vec<SavedFrame>,
    changed: Changes,
    tasks: Vec<Task>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct SavedFrame {
    tree: Arc<str>,
    shape: u64,
    cursor: u32,
    keys: Blackboard,
    /// The words after its keys.
    words: Vec<u64>,
    /// Each running game node and its state, as JSON.
    states: Vec<(NodeIndex, Option<String>)>,
    mounts: Vec<SavedMount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedMount {
    is_filled: bool,
    chosen: bool,
    /// Whether a swap is pending.
    is_switching: bool,
    /// That swap's tree.
    next: Option<Arc<str>>,
}

impl Progress {
    fn checksum(&self) -> u64 {
        let describe = |saved: &SavedFrame| {
            let words: Vec<_> = saved.words.iter().map(u64::to_string).collect();
            let filled: String = saved.mounts.iter().map(|mount| if mount.is_filled { '1' } else { '0' }).collect();
            format!("{} {} {} ({filled})", saved.shape, saved.cursor, words.join(" "))
        };
        hash(&self.frames.iter().map(describe).collect::<String>())
    }
}

impl SavedAgent {
    /// The agent in format 2, and what that couldn't be given.
    pub fn upgrade(&self, library: &Library) -> Result<(format_2::SavedAgent, Vec<Loss>), Error> {
        let mut upgrade = Upgrade {
            library,
            frames: self.progress.frames.iter(),
            choices: self.choices.iter(),
            trees: Vec::new(),
            lost: Vec::new(),
        };
        let main_frame = upgrade.frames.next().filter(|_| self.progress.checksum() == self.checksum);
        let shape = main_frame.map(|frame| frame.shape);
        let bound = library.main(upgrade.present_name(&self.tree, shape).map_or(&self.tree, |name| name))?;
        if let Some(frame) = main_frame {
            upgrade.add_frame(frame, Some(bound), 0);
        } else {
            upgrade.lost.push(Loss::new(LossKind::Action, &self.tree, "", "", LossCause::Damaged));
            upgrade.add_choices_alone(bound);
        }
        let Upgrade { mut trees, lost, .. } = upgrade;
        trees[0].keys.extend(saved_keys(&self.actor, Some(bound), false));
        let firing =
            |&SavedFiring { event, at, serial }| Firing { event, at, serial, is_answered: false, values: Vec::new() };
        let upgraded = format_2::SavedAgent {
            clock: self.clock,
            dice: self.dice,
            tags: self.tags.clone(),
            trees,
            firings: self.firings.iter().map(firing).collect(),
            tasks: self.progress.tasks.clone(),
            serial: self.serial,
            // Selectors have yet to look at the children that the format has no watch for.
            changed: self.progress.changed | RECHECK,
            ..format_2::SavedAgent::default()
        };
        Ok((upgraded, lost))
    }
}

/// The format doesn't say which keys were written, so each counts as written that isn't at its default.
fn saved_keys(keys: &Blackboard, bound: Option<&Arc<BoundTree>>, are_locals: bool) -> Vec<SavedKey> {
    let fresh: Option<TreeInstance> = bound.cloned().map(TreeInstance::without_mounts);
    let save = |(name, value): &(Arc<str>, _)| {
        let key = fresh.as_ref().and_then(|fresh| Some((fresh, fresh.bound.own_key(name)?)));
        SavedKey {
            name: name.clone(),
            old_names: Vec::new(),
            value: Clone::clone(value),
            is_written: key.is_none_or(|(fresh, key)| fresh.value(key) != *value),
            is_local: are_locals && key.is_none_or(|(_, key)| key.source == KeySource::Local),
        }
    };
    keys.iter().map(save).collect()
}

struct Upgrade<'a> {
    library: &'a Library,
    /// Those that haven't been read yet.
    frames: std::slice::Iter<'a, SavedFrame>,
    /// Those that haven't been read yet. There is one for each mount that is chosen or switching.
    choices: std::slice::Iter<'a, Choice>,
    trees: Vec<SavedTree>,
    lost: Vec<Loss>,
}

impl<'a> Upgrade<'a> {
    /// A file that has moved is found by its `shape`.
    fn present_name(&self, name: &str, shape: Option<u64>) -> Option<&'a Arc<str>> {
        let has_shape = |name: &str| self.library.tree(name).is_some_and(|tree| Some(tree.shape) == shape);
        self.library.present_name(name).or_else(|| self.library.moved_tree(name, has_shape))
    }

    /// Adds a frame, and those that are mounted in it. `bound` is its tree now, if it has a place.
    fn add_frame(&mut self, frame: &SavedFrame, bound: Option<&Arc<BoundTree>>, depth: u32) {
        let index = self.trees.len();
        let is_unchanged = self.add_own_state(frame, bound);
        let mut taken_sites = Vec::new();
        for (position, mount) in frame.mounts.iter().enumerate() {
            let path =
                (mount.chosen || mount.is_switching).then(|| self.choices.next()).flatten().map(|(path, _)| path);
            let inner = (mount.is_filled && depth < MAX_DEPTH).then(|| self.frames.next()).flatten();
            let name = inner.map(|inner| self.present_name(&inner.tree, Some(inner.shape)).unwrap_or(&inner.tree));
            let site = if is_unchanged { Some(position) } else { guess_site(bound, path, name, &taken_sites) };
            taken_sites.extend(site);
            if !is_unchanged {
                let is_running = inner.is_some_and(|inner| inner.cursor != 0);
                self.trees[index].add_site(bound.zip(site).map(|(bound, site)| (&*bound.tree, site)), is_running);
            }
            let inner_index = inner.map(|_| self.trees.len() as u32);
            let saved = &mut self.trees[index].sites[position];
            *saved = SavedSite {
                node: saved.node,
                slot: path.cloned(),
                tree: inner_index,
                is_chosen: mount.chosen,
                is_switching: mount.is_switching,
                next: mount.next.clone().map(|next| (next, 0)),
            };
            if let Some((inner, name)) = inner.zip(name) {
                let inner_bound =
                    bound.zip(site).and_then(|(bound, site)| bound.bind_at(site, name, self.library).ok());
                self.add_frame(inner, inner_bound.as_ref(), depth + 1);
            }
        }
        if !is_unchanged {
            self.report_unplaced(frame, index);
        }
    }

    /// Adds a frame without what is mounted in it, and says whether its logic is unchanged.
    #[inline(never)]
    fn add_own_state(&mut self, frame: &SavedFrame, bound: Option<&Arc<BoundTree>>) -> bool {
        let name = self.present_name(&frame.tree, Some(frame.shape)).unwrap_or(&frame.tree);
        let fits = |tree: &&Arc<Tree>| {
            tree.shape == frame.shape
                && (tree.word_count - tree.key_words) as usize == frame.words.len() + tree.words_not_in_format_1.len()
                && tree.layout.sites.len() == frame.mounts.len()
        };
        let unchanged = self.library.tree(name).filter(fits);
        let mut saved = unchanged.map(|tree| name_positions(frame, tree)).unwrap_or_default();
        saved.name = name.clone();
        saved.keys = saved_keys(&frame.keys, bound, true);
        if let Some(bound) = bound {
            saved.mount = bound.mount().clone();
            saved.version = if unchanged.is_some() { bound.version } else { Version::default() };
        }
        self.trees.push(saved);
        unchanged.is_some()
    }

    fn report_unplaced(&mut self, frame: &SavedFrame, index: usize) {
        let goes_on_inside = !self.trees[index].standings.is_empty();
        if frame.cursor != 0 && !(goes_on_inside && frame.states.is_empty()) {
            let states: Vec<_> = frame.states.iter().filter_map(|(_, json)| json.as_deref()).collect();
            self.lost.push(Loss::new(LossKind::Action, &frame.tree, "", states.join(", "), LossCause::OldSnapshot));
        }
        if frame.words.iter().any(|&word| word != 0) {
            let words = format!("{:?}", frame.words);
            self.lost.push(Loss::new(LossKind::Progress, &frame.tree, "", words, LossCause::OldSnapshot));
        }
    }

    /// Adds a main tree that has nothing but the trees that swaps chose.
    fn add_choices_alone(&mut self, bound: &BoundTree) {
        let mut main = SavedTree { name: bound.name().clone(), ..SavedTree::default() };
        for (path, tree) in self.choices.by_ref() {
            main.add_site(None, false);
            if let Some(site) = main.sites.last_mut() {
                site.slot = Some(path.clone());
                site.is_switching = true;
                site.next = tree.clone().map(|tree| (tree, 0));
            }
        }
        self.trees.push(main);
    }
}

fn name_positions(frame: &SavedFrame, tree: &Tree) -> SavedTree {
    let word = |word| match tree.words_not_in_format_1.binary_search(&word) {
        Ok(_) => 0,
        Err(newer_before) => frame.words[(word - tree.key_words) as usize - newer_before],
    };
    let standings = standings(&tree.nodes, Cursor(frame.cursor), &word);
    let mut saved = SavedTree::of_words(tree, &standings, &word);
    for (standing, saved_standing) in standings.iter().zip(&saved.standings).filter(|(one, _)| one.has_started()) {
        let Some(game) = tree.nodes[standing.node as usize].op.calls_game() else { continue };
        let json = frame.states.iter().find(|(node, _)| *node == standing.node).and_then(|(_, json)| json.clone());
        let state = json.map_or(StateText::Nothing, StateText::Text);
        saved.calls.push(SavedCall { node: saved_standing.node, call: LooseCall::of(&game.site, None), state });
    }
    saved
}

/// The site of a changed tree that has this slot `path`, or else the next whose default is this `tree`.
fn guess_site(
    bound: Option<&Arc<BoundTree>>,
    path: Option<&Arc<str>>,
    tree: Option<&Arc<str>>,
    taken: &[usize],
) -> Option<usize> {
    let sites = bound?.tree.interface.sites.iter().enumerate().filter(|(index, _)| !taken.contains(index));
    let name = path.and_then(|path| path.rsplit('/').next());
    let mut fitting = sites.filter(|(_, site)| match name {
        Some(name) => site.slot.iter().chain(&site.old_names).any(|slot| **slot == *name),
        None => tree.is_some() && site.default.as_ref() == tree,
    });
    fitting.next().map(|(index, _)| index)
}

impl SavedTree {
    /// Adds a node for one of a tree's sites, or with none, a node that no tree has.
    fn add_site(&mut self, site: Option<(&Tree, usize)>, is_running: bool) {
        let nowhere = || NodeName { position: NodeIndex::MAX, ..NodeName::default() };
        if self.nodes.is_empty() {
            self.nodes.push(nowhere());
        }
        let name = site.map_or_else(nowhere, |(tree, site)| tree.layout.node(tree.layout.sites[site]).clone());
        let node = self.nodes.len() as NodeIndex;
        self.nodes.push(NodeName { parent: 0, content: 0, ..name });
        self.sites.push(SavedSite { node, ..SavedSite::default() });
        if is_running {
            self.standings.push(SavedStanding {
                node,
                phase: Phase::Running,
                is_safe: true,
                duty: None,
                after_use: None,
            });
        }
    }
}
