//! Hands the swaps that nodes have asked for in a tick to their slots.

use std::sync::Arc;

use foldhash::HashMap;

use super::{AgentCore, Mount, Storage, TreeInstance};
use crate::bind::{BoundTree, Library};
use crate::program::SiteIndex;

/// A swap that a node asked for. A slot that is ticked later in the same tick takes it then; others, afterwards.
#[derive(Clone)]
pub(crate) struct SwapRequest {
    pub tree: Option<Arc<str>>,
    pub serial: u64,
}

/// The latest request for each slot, by the path or the name that its node gave.
pub(crate) type SwapRequests = HashMap<Arc<str>, SwapRequest>;

/// The sites that lead to each slot, by its path. A subtree that is called twice has its slots twice.
type Routes = HashMap<Arc<str>, Vec<Vec<SiteIndex>>>;

/// Up to this many requests, looking at every slot for each is quicker than listing the routes.
const FEW_REQUESTS: usize = 4;

impl<S: Storage> TreeInstance<S> {
    /// Delivers the tick's requests, oldest first. A tree's request can only be rejected in the event stream.
    pub fn deliver_requests(&mut self, core: &mut AgentCore, library: &Library) {
        let mut requests: Vec<_> = core.extras().swap_requests.drain().collect();
        requests.sort_by_key(|(_, request)| request.serial);
        let mut routes = None;
        for (address, SwapRequest { tree, serial }) in &requests {
            let known =
                (requests.len() > FEW_REQUESTS).then(|| routes.get_or_insert_with(|| self.routes()).get(address));
            let Some(known) = known.flatten() else {
                self.deliver_swap(address, tree.as_deref(), *serial, core, library).ok();
                routes = None;
                continue;
            };
            let mut changes_routes = false;
            for route in known {
                let Some((outer, site, mount)) = self.follow_route(route) else { continue };
                if !mount.has_taken(*serial) {
                    changes_routes |= has_sites(mount);
                    mount.request_swap(outer, site, tree.as_deref(), core, library).ok();
                    changes_routes |= has_sites(mount);
                }
            }
            routes.take_if(|_| changes_routes);
        }
    }

    fn routes(&self) -> Routes {
        let mut routes = Routes::default();
        self.add_routes(&mut Vec::new(), &mut routes);
        routes
    }

    fn add_routes(&self, route: &mut Vec<SiteIndex>, routes: &mut Routes) {
        for (index, (site, mount)) in self.bound.sites.iter().zip(self.mounts()).enumerate() {
            route.push(index);
            if site.is_slot {
                routes.entry(site.path.clone()).or_default().push(route.clone());
            }
            if let Some(inner) = &mount.instance {
                inner.add_routes(route, routes);
            }
            route.pop();
        }
    }

    fn follow_route(&mut self, route: &[SiteIndex]) -> Option<(&BoundTree, SiteIndex, &mut Mount)> {
        let (&site, rest) = route.split_first()?;
        let (bound, mounts) = self.mounts_mut();
        if rest.is_empty() {
            Some((bound, site, &mut mounts[site]))
        } else {
            mounts[site].instance.as_mut()?.follow_route(rest)
        }
    }
}

fn has_sites(mount: &Mount) -> bool {
    mount.instance.as_ref().is_some_and(|inner| !inner.mounts().is_empty())
}
