//! Checks an archetype against its tree.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Library, Placement, find_slot};
use crate::base::{Error, ErrorKind, Value};
use crate::program::{Archetype, KeyIndex, KeySource};

impl Library {
    /// Says why an agent of `archetype` couldn't be spawned, if it couldn't.
    pub fn check_archetype(&self, archetype: &Archetype) -> Result<(), Error> {
        self.archetype_keys(archetype)?;
        let mut mounted = Mounted::with_defaults(self.main_placement(&archetype.tree)?);
        for (slot, tree) in &archetype.slots {
            let paths = mounted.slot_paths();
            let path = find_slot(&paths.iter().collect(), slot)?;
            mounted.replace(&path, tree, self)?;
        }
        self.layout.tag_bits(archetype.tags.iter().map(String::as_str))?;
        Ok(())
    }

    /// The actor keys that `archetype` gives values to, with those values.
    pub fn archetype_keys(&self, archetype: &Archetype) -> Result<Vec<(KeyIndex, Value)>, Error> {
        let place = &self.main_placement(&archetype.tree)?.place;
        let actor_keys = (0..).zip(place.tree.keys.iter());
        let actor_keys = actor_keys
            .filter(|(index, key)| place.addresses[*index as usize].is_own() && key.source != KeySource::Local);
        let mut values = Vec::with_capacity(archetype.keys.len());
        for (name, literal) in &archetype.keys {
            let Some((index, key)) = actor_keys.clone().find(|(_, key)| *key.name == **name) else {
                return Err(Error::not_found("actor key", name, actor_keys.map(|(_, key)| &*key.name)));
            };
            let value =
                key.ty.fit_literal(literal).map_err(|misfit| Error::new(ErrorKind::WrongType, misfit.message))?;
            values.push((index, value));
        }
        Ok(values)
    }

    fn main_placement(&self, name: &str) -> Result<&Arc<Placement>, Error> {
        let placement = self.main_check(name).and_then(|check| check.placement.as_ref().ok());
        placement.ok_or_else(|| self.why_not_main(name))
    }
}

/// Which tree is at each site, as an archetype fills its slots one after another.
struct Mounted {
    placement: Arc<Placement>,
    /// One for each of the tree's sites.
    inner: Vec<Option<Mounted>>,
}

impl Mounted {
    fn with_defaults(placement: &Arc<Placement>) -> Self {
        let inner = placement.defaults.iter().map(|default| default.as_ref().map(Self::with_defaults)).collect();
        Self { placement: placement.clone(), inner }
    }

    fn slot_paths(&self) -> BTreeSet<Arc<str>> {
        let place = &self.placement.place;
        let slots = place.tree.sites.iter().filter(|site| site.slot.is_some());
        let mut paths: BTreeSet<_> = slots.map(|slot| place.path_of(slot)).collect();
        paths.extend(self.inner.iter().flatten().flat_map(Self::slot_paths));
        paths
    }

    /// Mounts `tree` in every slot that has this `path`.
    fn replace(&mut self, path: &str, tree: &str, library: &Library) -> Result<(), Error> {
        let place = &self.placement.place;
        for (index, (site, inner)) in place.tree.sites.iter().zip(&mut self.inner).enumerate() {
            if site.slot.is_some() && *place.path_of(site) == *path {
                *inner = Some(Self::with_defaults(&library.place_at(place, index, tree)?));
            } else if let Some(inner) = inner {
                inner.replace(path, tree, library)?;
            }
        }
        Ok(())
    }
}
