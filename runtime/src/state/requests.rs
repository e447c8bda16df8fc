//! Hands the swaps that nodes have asked for in a tick to their slots.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::{AgentCore, Mount, Storage, TreeInstance};
use crate::bind::{BoundTree, Library, bare_name};
use crate::program::SiteIndex;

/// A swap that a node asked for. A slot that is ticked later in the same tick takes it then; others, afterwards.
#[derive(Clone)]
pub(crate) struct SwapRequest {
    pub tree: Option<Arc<str>>,
    pub serial: u64,
}

/// The latest request for each slot, by the path or the name that its node gave.
pub(crate) type SwapRequests = HashMap<Arc<str>, SwapRequest>;

/// Up to this many requests, looking at every slot for each is quicker than listing the routes.
const FEW_REQUESTS: usize = 4;

/// The sites that lead to a slot.
type Route = Vec<SiteIndex>;

/// The routes to an agent's slots, by bare name and then by path. A subtree that is called twice has its slots twice.
#[derive(Default)]
struct Routes(HashMap<String, HashMap<Arc<str>, BTreeSet<Route>>>);

impl Routes {
    /// None if `address` names no slot, or several.
    fn to(&self, address: &str) -> Option<&BTreeSet<Route>> {
        let paths = self.0.get(bare_name(address))?;
        let is_unique_name = paths.len() == 1 && bare_name(address) == address;
        if is_unique_name { paths.values().next() } else { paths.get(address) }
    }

    fn add(&mut self, path: &Arc<str>, route: &Route) {
        self.0.entry(bare_name(path).to_owned()).or_default().entry(path.clone()).or_default().insert(route.clone());
    }

    fn remove(&mut self, path: &Arc<str>, route: &Route) {
        let Some(paths) = self.0.get_mut(bare_name(path)) else { return };
        if paths.get_mut(path).is_some_and(|routes| routes.remove(route) && routes.is_empty()) {
            paths.remove(path);
        }
    }
}

impl<S: Storage> TreeInstance<S> {
    /// Delivers the tick's requests, oldest first. A tree's request can only be rejected in the event stream.
    pub fn deliver_requests(&mut self, core: &mut AgentCore, library: &Library) {
        let mut requests: Vec<_> = core.extras().swap_requests.drain().collect();
        requests.sort_by_key(|(_, request)| request.serial);
        let mut routes = (requests.len() > FEW_REQUESTS).then(|| self.routes());
        for (address, SwapRequest { tree, serial }) in &requests {
            let known = routes.as_ref().and_then(|routes| routes.to(address)).cloned();
            let (Some(known), Some(routes)) = (known, routes.as_mut()) else {
                if self.deliver_swap(address, tree.as_deref(), *serial, core, library).is_ok() && routes.is_some() {
                    routes = Some(self.routes());
                }
                continue;
            };
            for mut route in known {
                let Some((outer, site, mount)) = self.follow_route(&route) else { continue };
                if !mount.has_taken(*serial) {
                    visit_routes_in(mount, &mut route, &mut |path, route| routes.remove(path, route));
                    mount.request_swap(outer, site, tree.as_deref(), core, library).ok();
                    visit_routes_in(mount, &mut route, &mut |path, route| routes.add(path, route));
                }
            }
        }
    }

    fn routes(&self) -> Routes {
        let mut routes = Routes::default();
        self.visit_routes(&mut Route::new(), &mut |path, route| routes.add(path, route));
        routes
    }

    /// Shows `visit` each slot's path and route. `route` leads to this tree.
    fn visit_routes(&self, route: &mut Route, visit: &mut impl FnMut(&Arc<str>, &Route)) {
        for (index, (site, mount)) in self.bound.sites.iter().zip(self.mounts()).enumerate() {
            route.push(index);
            if site.is_slot {
                visit(&site.path, route);
            }
            visit_routes_in(mount, route, visit);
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

fn visit_routes_in(mount: &Mount, route: &mut Route, visit: &mut impl FnMut(&Arc<str>, &Route)) {
    if let Some(inner) = &mount.instance {
        inner.visit_routes(route, visit);
    }
}
