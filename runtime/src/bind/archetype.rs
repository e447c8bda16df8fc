//! Places an archetype: its main tree, with first values and mounts of its own.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Library, Placement, find_slot};
use crate::base::{Error, ErrorKind};
use crate::program::{Archetype, KeySource};

impl Library {
    /// The placement that `archetype`'s agents run, and their first tags.
    pub fn place_archetype(&self, archetype: &Archetype) -> Result<(Placement, u64), Error> {
        let main = self.main_check(&archetype.tree).and_then(|check| check.placement.as_ref().ok());
        let mut placement = Placement::clone(main.ok_or_else(|| self.why_not_main(&archetype.tree))?);
        placement.set_keys(archetype)?;
        placement.fill_slots(archetype, self)?;
        Ok((placement, self.layout.tag_bits(archetype.tags.iter().map(String::as_str))?))
    }
}

impl Placement {
    fn set_keys(&mut self, archetype: &Archetype) -> Result<(), Error> {
        let place = &self.place;
        let keys = place.tree.keys.iter().enumerate();
        let own_keys = keys.filter(|(index, _)| place.addresses[*index].is_own());
        let actor_keys = own_keys.filter(|(_, key)| !matches!(key.source, KeySource::Local | KeySource::Group));
        for (name, literal) in &archetype.keys {
            let Some((index, key)) = actor_keys.clone().find(|(_, key)| *key.name == **name) else {
                return Err(Error::not_found("actor key", name, actor_keys.map(|(_, key)| &*key.name)));
            };
            self.first_values[index] =
                key.ty.fit_literal(literal).map_err(|misfit| Error::new(ErrorKind::WrongType, misfit.message))?;
        }
        Ok(())
    }

    /// Outer slots come first, whatever the file's order, since their trees bring the inner ones.
    fn fill_slots(&mut self, archetype: &Archetype, library: &Library) -> Result<(), Error> {
        let mut left: Vec<_> = archetype.slots.iter().collect();
        while !left.is_empty() {
            let paths = self.slot_paths();
            let paths = paths.iter().collect();
            let found: Vec<_> = left.drain(..).map(|entry| (entry, find_slot(&paths, entry.0))).collect();
            let depth = |path: &Result<Arc<str>, _>| path.as_ref().map_or(usize::MAX, |path| path.matches('/').count());
            let outermost = found.iter().map(|(_, path)| depth(path)).min();
            for (entry @ (_, tree), path) in found {
                if Some(depth(&path)) == outermost {
                    self.mount(&path?, tree, library)?;
                } else {
                    left.push(entry);
                }
            }
        }
        Ok(())
    }

    fn slot_paths(&self) -> BTreeSet<Arc<str>> {
        let slots = self.place.tree.sites.iter().filter(|site| site.slot.is_some());
        let mut paths: BTreeSet<_> = slots.map(|slot| self.place.path_of(slot)).collect();
        paths.extend(self.defaults.iter().flatten().flat_map(|inner| inner.slot_paths()));
        paths
    }

    /// Makes `tree` the default of every slot that has this `path`.
    fn mount(&mut self, path: &str, tree: &str, library: &Library) -> Result<(), Error> {
        self.is_archetypes = true;
        let place = &self.place;
        for (index, (site, inner)) in place.tree.sites.iter().zip(&mut self.defaults).enumerate() {
            if site.slot.is_some() && *place.path_of(site) == *path {
                *inner = Some(library.place_at(place, index, tree)?);
            } else if let Some(inner) = inner {
                Arc::make_mut(inner).mount(path, tree, library)?;
            }
        }
        Ok(())
    }
}
