//! Checks a tree's contract at one place, and finds the outer key that each of its contract keys stands for.

use std::sync::Arc;

use regraft_terms::{Preemption, Problem, did_you_mean, tree_file};

use super::Library;
use super::place::{Address, Place, Step};
use super::slot_path::join;
use crate::base::changes::agent_key_bit;
use crate::base::{Complaint, Value, ValueType};
use crate::program::{Interface, KeyInfo, KeySource, MAX_NODES, ROOT, Remap, Site};

/// How many levels a tree may have with its subtrees in place. It bounds the stack that a tick needs.
pub(crate) const MAX_DEPTH: u32 = 384;
/// How many subtrees one tree may have in place, counting each call of each.
const MAX_SUBTREES: usize = 10_000;

/// A tree whose contract is met at its place, with the same for each of its sites' default trees.
#[derive(Clone)]
pub(crate) struct Placement {
    pub place: Arc<Place>,
    /// What each of its keys starts as: its default, or the literal that a remap gives.
    pub first_values: Box<[Value]>,
    /// One for each of its sites.
    pub defaults: Box<[Option<Arc<Placement>>]>,
    /// Whether an archetype may have changed those, here or further in.
    pub is_archetypes: bool,
}

/// Why a tree doesn't bind.
#[derive(Default)]
pub(crate) struct BindFailure {
    pub problems: Vec<Problem>,
    /// Trees that it needs, which have errors of their own.
    pub broken: Vec<Arc<str>>,
    /// Every tree whose change could be the cause.
    pub involved: Vec<Arc<str>>,
}

/// One site of a tree that has its place.
#[derive(Clone, Copy)]
pub(super) struct OuterSite<'a> {
    pub place: &'a Arc<Place>,
    pub site: &'a Site,
}

/// What one of a tree's keys turns out to be.
enum KeyBinding {
    /// Another tree's key, or the world's.
    Outer(Address),
    /// The tree's own, with its first value.
    Own(Value),
}

pub(super) struct Binder<'a> {
    library: &'a Library,
    failure: BindFailure,
    pub warnings: Vec<Problem>,
    /// Whether a contract key finds an outer one by that key's old name too.
    follows_renames: bool,
    /// The totals so far, which are held to the limits.
    node_count: usize,
    subtree_count: usize,
}

impl<'a> Binder<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self {
            library,
            failure: BindFailure::default(),
            warnings: Vec::new(),
            follows_renames: false,
            node_count: 0,
            subtree_count: 0,
        }
    }

    /// Places `tree` as an agent's main tree. A subtree's contract keys then serve as actor keys.
    pub fn bind_main(&mut self, tree: &Interface) -> Result<Arc<Placement>, BindFailure> {
        let placement = self.place(tree, None);
        self.finish(Some(placement))
    }

    /// Places the tree called `name` at a site.
    pub fn bind_at(&mut self, outer: OuterSite, name: &str) -> Result<Arc<Placement>, BindFailure> {
        let placement = self.place_named(outer, name);
        self.finish(placement)
    }

    /// Places a `tree` that an agent already runs, whatever its contract says. A key that it can't have becomes its own.
    pub fn bind_anyway(&mut self, outer: OuterSite, tree: &Interface) -> Option<Arc<Placement>> {
        self.follows_renames = true;
        self.count_towards_limits(outer, tree).ok()?;
        Some(self.place(tree, Some(outer)))
    }

    fn finish(&mut self, placement: Option<Arc<Placement>>) -> Result<Arc<Placement>, BindFailure> {
        let failure = std::mem::take(&mut self.failure);
        placement.filter(|_| failure.involved.is_empty()).ok_or(failure)
    }

    /// Notes that `inner` doesn't fit inside the trees around it.
    fn blame(&mut self, outer: OuterSite, inner: &str) {
        self.failure.involved.extend(outer.place.outwards().map(|place| place.tree.name.clone()));
        self.failure.involved.push(inner.into());
    }

    fn complain(&mut self, outer: OuterSite, inner: &str, complaint: Complaint) {
        self.blame(outer, inner);
        let param = if outer.site.slot.is_some() { "default" } else { "tree" };
        let problem = complaint.into_error(&tree_file(&outer.place.tree.name));
        self.failure.problems.push(problem.in_field(&["args", param]).on_node(&outer.site.node_id));
    }

    fn place_named(&mut self, outer: OuterSite, name: &str) -> Option<Arc<Placement>> {
        if self.node_count > MAX_NODES || self.subtree_count > MAX_SUBTREES {
            // That has been reported already.
            return None;
        }
        if !self.library.has_tree(name) {
            self.complain(outer, name, self.missing_tree(name));
            return None;
        }
        let Some(tree) = self.library.sound_interface(name) else {
            self.blame(outer, name);
            if !self.failure.broken.contains(&name.into()) {
                self.failure.broken.push(name.into());
            }
            return None;
        };
        if let Err(complaint) = check_nesting(outer, tree).and_then(|()| self.count_towards_limits(outer, tree)) {
            self.complain(outer, name, complaint);
            return None;
        }
        Some(self.place(tree, Some(outer)))
    }

    fn missing_tree(&self, name: &str) -> Complaint {
        if name.starts_with('/') || name.contains(':') || name.split('/').any(|part| part == "..") {
            let fix = "name the tree by its path from the project's folder";
            return Complaint::new(format!("`{name}` leads out of the project"), fix);
        }
        self.library.no_such_tree(name)
    }

    fn count_towards_limits(&mut self, outer: OuterSite, tree: &Interface) -> Result<(), Complaint> {
        self.node_count += tree.node_count;
        self.subtree_count += 1;
        let limit = if outer.place.depth + outer.site.depth + tree.depth > MAX_DEPTH {
            format!("{MAX_DEPTH} levels")
        } else if self.node_count > MAX_NODES {
            format!("{MAX_NODES} nodes")
        } else if self.subtree_count > MAX_SUBTREES {
            format!("{MAX_SUBTREES} subtrees")
        } else {
            return Ok(());
        };
        let message = format!("with its subtrees in place, `{}` has more than {limit}", outer.place.main_tree().name);
        Err(Complaint::new(message, "call fewer subtrees, or nest them less"))
    }

    fn place(&mut self, tree: &Interface, outer: Option<OuterSite>) -> Arc<Placement> {
        let (place, first_values) = self.bind_keys(tree, outer);
        if let Some(outer) = outer {
            self.check_remap(outer, tree);
        }
        let mut defaults = Vec::with_capacity(tree.sites.len());
        for site in tree.sites.iter() {
            let outer = OuterSite { place: &place, site };
            defaults.push(site.default.as_ref().and_then(|name| self.place_named(outer, name)));
        }
        Arc::new(Placement { place, first_values, defaults: defaults.into(), is_archetypes: false })
    }

    /// The tree's place, and the first value of each of its keys.
    fn bind_keys(&mut self, tree: &Interface, outer: Option<OuterSite>) -> (Arc<Place>, Box<[Value]>) {
        let keys_outside = outer.map_or(0, |outer| outer.place.keys_outside + outer.place.tree.keys.len() as u32);
        let mut addresses = Vec::with_capacity(tree.keys.len());
        let mut first_values = Vec::with_capacity(tree.keys.len());
        for (index, key) in (0..).zip(tree.keys.iter()) {
            match self.bind_key(tree, key, outer) {
                KeyBinding::Outer(address) => {
                    addresses.push(address);
                    // A reload may make it the tree's own, so it gets a value too.
                    first_values.push(key.default.clone());
                }
                KeyBinding::Own(first_value) => {
                    let KeyInfo { encoding, offset, .. } = *key;
                    let change_bit = agent_key_bit(keys_outside + index);
                    addresses.push(Address { levels_out: 0, encoding, offset, key: index, change_bit });
                    first_values.push(first_value);
                }
            }
        }
        let place = Place {
            outer: outer.map(|outer| outer.place.clone()),
            step: outer.map(|OuterSite { site, .. }| Step {
                node: site.node_id.clone(),
                copy: site.copy,
                slot: site.slot.clone(),
                tree: tree.name.clone(),
                content: tree.content,
            }),
            tree: tree.clone(),
            addresses: addresses.into(),
            slot_path: outer.map(|outer| outer.place.path_of(outer.site)).unwrap_or_default(),
            mount: outer.map(|outer| join(&outer.place.mount, &outer.site.node_id)).unwrap_or_default(),
            depth: outer.map_or(0, |outer| outer.place.depth + outer.site.depth),
            site_node: outer.map_or(ROOT, |outer| outer.site.node),
            is_in_list: outer.is_some_and(|OuterSite { place, site }| match site.preemption_above {
                Preemption::PassesThrough => place.is_in_list,
                above => above == Preemption::Always,
            }),
            keys_outside,
        };
        (Arc::new(place), first_values.into())
    }

    fn bind_key(&mut self, tree: &Interface, key: &KeyInfo, outer: Option<OuterSite>) -> KeyBinding {
        match (key.source, outer) {
            (KeySource::World, _) => return KeyBinding::Outer(Address::in_world(key.encoding, key.offset)),
            (KeySource::Required, None) => {
                if let Some((address, _)) = self.world_key(key).filter(|(_, ty)| **ty == key.ty) {
                    return KeyBinding::Outer(address);
                }
            }
            (_, None) => {}
            (KeySource::Local, Some(outer)) => self.check_shadowing(outer, tree, key),
            (_, Some(outer)) => match self.bind_contract_key(tree, key, outer) {
                Ok(binding) => return binding,
                Err(complaint) => self.complain(outer, &tree.name, complaint),
            },
        }
        KeyBinding::Own(key.default.clone())
    }

    fn bind_contract_key(&self, tree: &Interface, key: &KeyInfo, outer: OuterSite) -> Result<KeyBinding, Complaint> {
        let name = &key.name;
        let inner = &tree.name;
        let wanted = &key.ty.ty;
        let main = outer.place.main_tree();
        let renamed = || nearest_key(outer.place, |outer| self.follows_renames && outer.old_names.contains(name));
        let found = match outer.site.remap.iter().find(|(remapped, _)| **remapped == **name) {
            Some((_, Remap::Literal(literal))) => {
                let value = key.ty.fit_literal(literal);
                return value.map(KeyBinding::Own).map_err(|misfit| misfit.about(format!("`{name}` of `{inner}`")));
            }
            Some((_, Remap::Key(index))) => Some(outer_key(outer.place, *index as usize, 1)),
            None => {
                nearest_key(outer.place, |outer| outer.name == *name).or_else(|| self.world_key(key)).or_else(renamed)
            }
        };
        match found {
            Some((_, ty)) if ty.ty != *wanted => Err(Complaint::new(
                format!("`{inner}` needs `{name}` as {wanted}, and here it is {}", ty.ty),
                "change one of the two types, or remap the key",
            )),
            Some((address, _)) if address.is_world() && key.source != KeySource::Required => Err(Complaint::new(
                format!("`{inner}` writes `{name}`, which here is a world key"),
                format!("move `{name}` to its `requires`, or remap it to an actor key"),
            )),
            Some((address, _)) => Ok(KeyBinding::Outer(address)),
            // A subtree that runs alone has no main tree to supply what its own subtrees need.
            None if !main.is_main => Ok(KeyBinding::Own(key.default.clone())),
            None => Err(Complaint::new(
                format!("`{inner}` needs the key `{name}`, which `{}` doesn't have", main.name),
                format!("add `{name}` ({wanted}) to the actor keys of `{}`, or remap it", main.name),
            )),
        }
    }

    /// The world key that has the name of `key`.
    fn world_key(&self, key: &KeyInfo) -> Option<(Address, &'a ValueType)> {
        let (offset, found) = self.library.layout.world_key(&key.name)?;
        Some((Address::in_world(key.encoding, offset), &found.ty))
    }

    fn check_shadowing(&mut self, outer: OuterSite, tree: &Interface, local: &KeyInfo) {
        let main = outer.place.main_tree();
        if main
            .keys
            .iter()
            .any(|key| matches!(key.source, KeySource::Actor | KeySource::Group) && key.name == local.name)
        {
            let message = format!("the local `{}` shadows an actor key of `{}`", local.name, main.name);
            let problem = Problem::warning(&tree_file(&tree.name), message).in_field(&["locals", &local.name]);
            self.warnings.push(problem.with_fix("rename it, or move it to `requires` or `outputs` to use the actor's"));
        }
    }

    fn check_remap(&mut self, outer: OuterSite, tree: &Interface) {
        // A slot's remap serves every tree that it may hold, so only a subtree call's must match exactly.
        if outer.site.slot.is_some() {
            return;
        }
        let contract = tree.keys.iter().filter(|key| !matches!(key.source, KeySource::Local | KeySource::World));
        let contract = contract.map(|key| &*key.name);
        for (remapped, _) in &outer.site.remap {
            if !contract.clone().any(|name| name == remapped) {
                let message = format!("`{}` has no `{remapped}` in its contract", tree.name);
                let fix = did_you_mean(remapped, contract.clone(), "remove it from `remap`");
                self.complain(outer, &tree.name, Complaint::new(message, fix));
            }
        }
    }
}

/// Checks that `tree` closes no cycle at a site, and finishes only in ways that the site accepts.
fn check_nesting(outer: OuterSite, tree: &Interface) -> Result<(), Complaint> {
    let name = &tree.name;
    if let Some(distance) = outer.place.outwards().position(|place| place.tree.name == *name) {
        let mut cycle: Vec<&str> = outer.place.outwards().take(distance + 1).map(|place| &*place.tree.name).collect();
        cycle.reverse();
        let message = format!("a tree can't run inside itself: {} → {name}", cycle.join(" → "));
        return Err(Complaint::new(message, "take one of these trees out of the next"));
    }
    if let Some(verb) = tree.outcomes.beyond(outer.site.accepts) {
        let fix = format!("change `results` here, or make sure that `{name}` can't {verb}");
        return Err(Complaint::new(format!("`{name}` can {verb}, which isn't allowed here"), fix));
    }
    Ok(())
}

/// The key that `is_wanted` in the tree at `place`, or else in the nearest around it, as a tree inside it sees that key.
fn nearest_key(place: &Place, is_wanted: impl Fn(&KeyInfo) -> bool) -> Option<(Address, &ValueType)> {
    // A tree lists the world keys that it happens to read, which must not hide an actor key further out.
    let declares_it = |key: &KeyInfo| is_wanted(key) && key.source != KeySource::World;
    (1..).zip(place.outwards()).find_map(|(levels, place)| {
        let index = place.tree.keys.iter().position(declares_it)?;
        Some(outer_key(place, index, levels))
    })
}

/// The key at `index` of the tree at `place`, as a tree that is `levels` further in sees it.
fn outer_key(place: &Place, index: usize, levels: u16) -> (Address, &ValueType) {
    (place.addresses[index].seen_from_inside(levels), &place.tree.keys[index].ty)
}
