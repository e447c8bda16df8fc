//! How slots are addressed: by a whole path such as `Left/Weapon`, or by a bare name where that is unique.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::{Error, ErrorKind};

/// Whether `address` is a slot's whole `path` or its bare name.
pub(crate) fn matches_slot(path: &str, address: &str) -> bool {
    path == address || bare_name(path) == address
}

/// Whether `path` is `outer`, or leads on from it.
pub(crate) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn bare_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The one of an agent's slot `paths` that `address` names.
pub(crate) fn find_slot(paths: &BTreeSet<&Arc<str>>, address: &str) -> Result<Arc<str>, Error> {
    if let Some(&path) = paths.iter().find(|&&path| **path == *address) {
        return Ok(path.clone());
    }
    let matching: Vec<Arc<str>> = paths.iter().copied().filter(|path| matches_slot(path, address)).cloned().collect();
    match matching.as_slice() {
        [path] => Ok(path.clone()),
        [] => Err(Error::not_found("slot", address, paths.iter().map(|&path| &**path))),
        several => {
            let message = format!("more than one slot is called `{address}`: use one of {}", several.join(", "));
            Err(Error::new(ErrorKind::NotFound, message))
        }
    }
}

pub(super) fn join(path: &str, step: &str) -> Arc<str> {
    if path.is_empty() { step.into() } else { format!("{path}/{step}").into() }
}
