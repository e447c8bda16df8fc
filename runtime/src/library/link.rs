//! Joins a compiled tree to the keys around the place where it runs. Agents share the result.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use regraft_formats::{Problem, did_you_mean, tree_file};

use super::Library;
use crate::compile::MAX_NODES;
use crate::engine::{frame_bit, world_bit};
use crate::tree::{KeyIndex, KeyInfo, KeySource, Node, NodeIndex, Remap, Site, Storage, Tree};
use crate::value::Complaint;
use crate::{Error, NodeRef, Value};

/// How many levels a tree may have with its subtrees in place. It bounds the stack that a tick needs.
const MAX_DEPTH: u32 = 384;
/// How many subtrees one tree may have in place, counting each call of each.
const MAX_FRAMES: usize = 10_000;

/// Where a key is stored, as seen from one frame.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    /// How many frames outwards its owner is.
    pub up: u16,
    pub storage: Storage,
    pub offset: u32,
    /// Its index among its owner's keys.
    pub key: KeyIndex,
    /// Its bit in the mask of changes.
    pub bit: u32,
}

impl Address {
    const WORLD: u16 = u16::MAX;

    fn world(storage: Storage, offset: u32) -> Self {
        Self { up: Self::WORLD, storage, offset, key: 0, bit: world_bit(offset as usize) }
    }

    #[inline]
    pub fn is_world(&self) -> bool {
        self.up == Self::WORLD
    }

    fn seen_from(self, frames_inside: u16) -> Self {
        Self { up: self.up.saturating_add(frames_inside), ..self }
    }
}

/// One tree at one place.
pub(crate) struct Link {
    pub tree: Arc<Tree>,
    /// The tree's, one step nearer.
    pub nodes: Arc<[Node]>,
    /// Where each of the tree's keys is stored.
    pub keys: Arc<[Address]>,
    /// A cold frame's words and objects.
    pub words: Box<[u64]>,
    pub objects: Box<[Value]>,
    pub sites: Box<[LinkedSite]>,
    /// The slot that each `swap` node means, and whether that slot encloses the node.
    pub swap_slots: Box<[(Arc<str>, bool)]>,
    /// The hash of each key that the frame itself stores, in order, with its index.
    own_keys: Box<[(u64, KeyIndex)]>,
    place: Arc<Place>,
    /// That of the library which it was linked in.
    generation: u64,
    /// Its tree's, in that library's list.
    pub(super) position: usize,
}

pub(crate) struct LinkedSite {
    /// The names of the slots that lead here, this one's included, joined by `/`.
    pub path: Arc<str>,
    pub default: Option<Arc<Link>>,
    /// The trees that have been mounted here, with the library's generation. Only swaps and reloads take the lock.
    cache: Mutex<LinkCache>,
}

type LinkCache = HashMap<Arc<str>, (u64, Arc<Link>)>;

/// What an inner tree needs to know of the trees around it. It holds no link, so links form no cycle.
struct Place {
    outer: Option<Arc<Place>>,
    tree: Arc<Tree>,
    keys: Arc<[Address]>,
    /// The path of the innermost slot around it.
    path: Arc<str>,
    mount: Arc<str>,
    depth: u32,
    /// How many keys the outer frames have, for numbering change bits.
    keys_outside: u32,
}

impl Place {
    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |place| place.outer.as_deref())
    }

    fn main(&self) -> &Tree {
        &self.outwards().last().unwrap_or(self).tree
    }

    fn path_of(&self, slot: Option<&str>) -> Arc<str> {
        slot.map_or_else(|| self.path.clone(), |slot| joined(&self.path, slot))
    }

    /// The slot called `name` in this tree or the nearest around it. Any other address is the agent's to resolve.
    fn swap_slot(&self, name: &Arc<str>) -> (Arc<str>, bool) {
        let has_slot = |place: &&Self| place.tree.sites.iter().any(|site| site.slot.as_ref() == Some(name));
        let path = self.outwards().find(has_slot).map_or_else(|| name.clone(), |place| place.path_of(Some(name)));
        let encloses = self.outwards().any(|place| place.path == path);
        (path, encloses)
    }
}

fn joined(path: &str, step: &str) -> Arc<str> {
    if path.is_empty() { step.into() } else { format!("{path}/{step}").into() }
}

impl Link {
    pub fn mount(&self) -> &Arc<str> {
        &self.place.mount
    }

    pub fn name(&self, node: NodeIndex) -> NodeRef {
        NodeRef { tree: self.tree.name.clone(), mount: self.mount().clone(), id: self.tree.ids[node as usize].clone() }
    }

    #[inline]
    pub fn own_key(&self, hash: u64) -> Option<KeyIndex> {
        self.own_keys.binary_search_by_key(&hash, |&(hash, _)| hash).ok().map(|found| self.own_keys[found].1)
    }

    /// A site's default, unless `library` is newer than this link.
    #[inline]
    fn current_default(&self, site: usize, library: &Library) -> Option<&Arc<Self>> {
        self.sites[site].default.as_ref().filter(|_| self.generation == library.generation)
    }

    /// As [`Self::link_at`] for a site's default, without comparing names or counting a reference.
    #[inline]
    pub fn newest_default(&self, site: usize, mounted: &Self, library: &Library) -> Option<&Arc<Self>> {
        self.current_default(site, library).filter(|default| Arc::ptr_eq(&default.tree.name, &mounted.tree.name))
    }

    /// The newest version of the tree called `name`, linked to run at one of this tree's sites.
    pub fn link_at(&self, site: usize, name: &str, library: &Library) -> Result<Arc<Self>, Error> {
        if let Some(default) = self.current_default(site, library).filter(|default| *default.tree.name == *name) {
            return Ok(default.clone());
        }
        let mut cache = self.sites[site].cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, link)) = cache.get(name).filter(|(generation, _)| *generation == library.generation) {
            return Ok(link.clone());
        }
        let mut linker = Linker::new(library);
        let link = linker.at_site(&self.place, &self.tree.sites[site], name);
        let link = linker.finish(link).map_err(|failure| failure.into_error(library))?;
        cache.insert(name.into(), (library.generation, link.clone()));
        Ok(link)
    }
}

/// Why a tree doesn't link.
#[derive(Default)]
pub(crate) struct Failure {
    pub problems: Vec<Problem>,
    /// Trees that it needs, which have errors of their own.
    pub broken: Vec<Arc<str>>,
    /// Every tree whose change could be the cause.
    pub involved: Vec<Arc<str>>,
}

impl Failure {
    pub fn into_error(self, library: &Library) -> Error {
        let message = match (self.problems.first(), self.broken.first()) {
            (Some(problem), _) => problem.message.clone(),
            (None, broken) => format!("`{}` has errors", broken.map_or("", AsRef::as_ref)),
        };
        let mut problems = self.problems;
        problems.extend(self.broken.iter().flat_map(|tree| library.errors_of(tree)));
        library.locate(&mut problems);
        Error::invalid(message, problems)
    }
}

pub(crate) struct Linker<'a> {
    library: &'a Library,
    failure: Failure,
    pub warnings: Vec<Problem>,
    nodes: usize,
    frames: usize,
}

impl<'a> Linker<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, failure: Failure::default(), warnings: Vec::new(), nodes: 0, frames: 0 }
    }

    /// Links `tree` as an agent's main tree. A subtree's contract keys then stand in as actor keys.
    pub fn main(&mut self, tree: &Arc<Tree>) -> Result<Arc<Link>, Failure> {
        let link = self.link(tree, None);
        self.finish(Some(link))
    }

    fn finish(&mut self, link: Option<Arc<Link>>) -> Result<Arc<Link>, Failure> {
        let failure = std::mem::take(&mut self.failure);
        link.filter(|_| failure.involved.is_empty()).ok_or(failure)
    }

    fn blame(&mut self, outer: &Place, inner: &str) {
        self.failure.involved.extend(outer.outwards().map(|place| place.tree.name.clone()).chain([inner.into()]));
    }

    fn complain(&mut self, (outer, site): (&Place, &Site), inner: &str, (message, fix): Complaint) {
        self.blame(outer, inner);
        let field = ["args", if site.slot.is_some() { "default" } else { "tree" }];
        let problem = Problem::error(&tree_file(&outer.tree.name), message).in_field(&field).with_fix(fix);
        self.failure.problems.push(problem.on_node(&outer.tree.ids[site.node as usize]));
    }

    fn at_site(&mut self, outer: &Arc<Place>, site: &Site, name: &str) -> Option<Arc<Link>> {
        if self.nodes > MAX_NODES || self.frames > MAX_FRAMES {
            return None;
        }
        let complaint = match self.library.compiled(name).map(|compiled| &compiled.tree) {
            None if name.starts_with('/') || name.contains(':') || name.split('/').any(|part| part == "..") => (
                format!("`{name}` leads out of the project"),
                "name the tree by its path from the project's folder".to_owned(),
            ),
            None => {
                let known = self.library.trees.keys().map(AsRef::as_ref);
                (format!("there is no tree `{name}`"), did_you_mean(name, known, "create it, or pick another tree"))
            }
            Some(None) => {
                self.blame(outer, name);
                if !self.failure.broken.contains(&name.into()) {
                    self.failure.broken.push(name.into());
                }
                return None;
            }
            Some(Some(tree)) => match self.objection(outer, site, tree) {
                Some(complaint) => complaint,
                None => return Some(self.link(tree, Some((outer, site)))),
            },
        };
        self.complain((outer, site), name, complaint);
        None
    }

    fn objection(&mut self, outer: &Place, site: &Site, tree: &Tree) -> Option<Complaint> {
        let name = &tree.name;
        if let Some(distance) = outer.outwards().position(|place| place.tree.name == *name) {
            let mut cycle: Vec<&str> = outer.outwards().take(distance + 1).map(|place| &*place.tree.name).collect();
            cycle.reverse();
            let message = format!("a tree can't run inside itself: {} → {name}", cycle.join(" → "));
            return Some((message, "take one of these trees out of the next".to_owned()));
        }
        if let Some(verb) = tree.outcomes.beyond(site.accepts) {
            let fix = format!("change `results` here, or make sure that `{name}` can't {verb}");
            return Some((format!("`{name}` can {verb}, which isn't allowed here"), fix));
        }
        (self.nodes, self.frames) = (self.nodes + tree.size, self.frames + 1);
        let limit = match () {
            () if outer.depth + site.depth + tree.depth > MAX_DEPTH => format!("{MAX_DEPTH} levels"),
            () if self.nodes > MAX_NODES => format!("{MAX_NODES} nodes"),
            () if self.frames > MAX_FRAMES => format!("{MAX_FRAMES} subtrees"),
            () => return None,
        };
        let message = format!("with its subtrees in place, `{}` has more than {limit}", outer.main().name);
        Some((message, "call fewer subtrees, or nest them less".to_owned()))
    }

    fn link(&mut self, tree: &Arc<Tree>, at: Option<(&Arc<Place>, &Site)>) -> Arc<Link> {
        let mut words = vec![0; tree.words as usize].into_boxed_slice();
        let mut objects = vec![Value::default(); tree.objects as usize].into_boxed_slice();
        let keys_outside = at.map_or(0, |(outer, _)| outer.keys_outside + outer.tree.keys.len() as u32);
        let mut keys = Vec::new();
        for (index, key) in (0..).zip(&tree.keys) {
            let bit = frame_bit(keys_outside + index);
            let own = Address { up: 0, storage: key.storage, offset: key.offset, key: index, bit };
            let (address, first_value) = match self.bind(tree, key, at.map(|(outer, site)| (outer.as_ref(), site))) {
                // It may become the frame's own in a reload, so it gets a value too.
                Ok(outside) => (outside, key.default.clone()),
                Err(first_value) => (own, first_value),
            };
            if key.source != KeySource::World {
                key.store(first_value, &mut words, &mut objects);
            }
            keys.push(address);
        }
        let keys: Arc<[Address]> = keys.into();
        let place = Arc::new(Place {
            outer: at.map(|(outer, _)| outer.clone()),
            tree: tree.clone(),
            keys: keys.clone(),
            path: at.map(|(outer, site)| outer.path_of(site.slot.as_deref())).unwrap_or_default(),
            mount: at
                .map(|(outer, site)| joined(&outer.mount, &outer.tree.ids[site.node as usize]))
                .unwrap_or_default(),
            depth: at.map_or(0, |(outer, site)| outer.depth + site.depth),
            keys_outside,
        });
        at.into_iter().for_each(|(outer, site)| self.check_remap(outer, site, tree));
        let link_site = |site: &Site| LinkedSite {
            path: place.path_of(site.slot.as_deref()),
            default: site.default.as_ref().and_then(|name| self.at_site(&place, site, name)),
            cache: Mutex::default(),
        };
        let sites = tree.sites.iter().map(link_site).collect();
        let owned = (0..).zip(&tree.keys).filter(|&(index, _)| keys[index as usize].up == 0);
        let mut own_keys: Box<[_]> = owned.map(|(index, key)| (key.hash, index)).collect();
        own_keys.sort_unstable();
        let swap_slots = tree.swaps.iter().map(|swap| place.swap_slot(&swap.slot)).collect();
        Arc::new(Link {
            tree: tree.clone(),
            nodes: tree.nodes.clone(),
            keys,
            words,
            objects,
            sites,
            swap_slots,
            own_keys,
            place,
            generation: self.library.generation,
            position: self.library.trees.get_index_of(&tree.name).unwrap_or_default(),
        })
    }

    /// The outer key that `key` stands for, or else the first value of the frame's own.
    fn bind(&mut self, tree: &Tree, key: &KeyInfo, at: Option<(&Place, &Site)>) -> Result<Address, Value> {
        let world = self.library.declarations.world_key(&key.name);
        let world = world.map(|(offset, found)| (Address::world(key.storage, offset), &found.ty));
        let own = || key.default.clone();
        let (outer, site) = match (key.source, at) {
            (KeySource::World, _) => return Ok(Address::world(key.storage, key.offset)),
            (KeySource::Required, None) => {
                return world.filter(|(_, ty)| **ty == key.ty).map(|it| it.0).ok_or_else(own);
            }
            (KeySource::Local, Some((outer, _))) => {
                self.check_shadowing(outer, tree, key);
                return Err(own());
            }
            (_, None) => return Err(own()),
            (_, Some(at)) => at,
        };
        let in_frame = |place: &Place, index: usize, distance| {
            (place.keys[index].seen_from(distance), place.tree.keys[index].ty.clone())
        };
        let found = match site.remap.iter().find(|(inner, _)| **inner == *key.name) {
            Some((_, Remap::Literal(json))) => {
                return Err(key.ty.literal(json).unwrap_or_else(|(message, fix)| {
                    self.complain(
                        (outer, site),
                        &tree.name,
                        (format!("`{}` of `{}`: {message}", key.name, tree.name), fix),
                    );
                    own()
                }));
            }
            Some((_, Remap::Key(index))) => Some(in_frame(outer, *index as usize, 1)),
            None => (1..)
                .zip(outer.outwards())
                .find_map(|(distance, place)| {
                    // A tree lists the world keys that it happens to read, which must not hide an actor key.
                    let declares_it = |other: &KeyInfo| other.name == key.name && other.source != KeySource::World;
                    Some(in_frame(place, place.tree.keys.iter().position(declares_it)?, distance))
                })
                .or(world.map(|(address, ty)| (address, ty.clone()))),
        };
        let (name, wanted, inner, main) = (&key.name, &key.ty.ty, &tree.name, outer.main());
        let complaint = match found {
            Some((_, ty)) if ty.ty != *wanted => (
                format!("`{inner}` needs `{name}` as {wanted}, and here it is {}", ty.ty),
                "change one of the two types, or remap the key".to_owned(),
            ),
            Some((address, _)) if address.is_world() && key.source != KeySource::Required => (
                format!("`{inner}` writes `{name}`, which here is a world key"),
                format!("move `{name}` to its `requires`, or remap it to an actor key"),
            ),
            Some((address, _)) => return Ok(address),
            // A subtree that runs alone has no main tree to supply what its own subtrees need.
            None if !main.is_main => return Err(own()),
            None => (
                format!("`{inner}` needs the key `{name}`, which `{}` doesn't have", main.name),
                format!("add `{name}` ({wanted}) to the actor keys of `{}`, or remap it", main.name),
            ),
        };
        self.complain((outer, site), inner, complaint);
        Err(own())
    }

    fn check_shadowing(&mut self, outer: &Place, tree: &Tree, local: &KeyInfo) {
        let main = outer.main();
        if main.keys.iter().any(|key| key.source == KeySource::Actor && key.name == local.name) {
            let message = format!("the local `{}` shadows an actor key of `{}`", local.name, main.name);
            let problem = Problem::warning(&tree_file(&tree.name), message).in_field(&["locals", &local.name]);
            self.warnings.push(problem.with_fix("rename it, or move it to `requires` or `outputs` to use the actor's"));
        }
    }

    /// A slot's remap serves every tree that it may hold, so only a subtree call's must match exactly.
    fn check_remap(&mut self, outer: &Place, site: &Site, tree: &Tree) {
        let contract = || tree.keys.iter().filter(|key| !matches!(key.source, KeySource::Local | KeySource::World));
        for (inner, _) in site.remap.iter().filter(|_| site.slot.is_none()) {
            if !contract().any(|key| *key.name == **inner) {
                let fix = did_you_mean(inner, contract().map(|key| &*key.name), "remove it from `remap`");
                self.complain(
                    (outer, site),
                    &tree.name,
                    (format!("`{}` has no `{inner}` in its contract", tree.name), fix),
                );
            }
        }
    }
}
