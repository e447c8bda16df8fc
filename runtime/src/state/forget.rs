//! Takes entities that are gone out of an agent.

use super::{Agent, AgentCore, Input, InstanceMut, OuterScope, Storage};
use crate::base::Gone;
use crate::program::{Encoding, KeyIndex};

impl Agent {
    pub(crate) fn forget_entities(&mut self, gone: Gone, outer: OuterScope) {
        self.core.record(|| Input::Forget(gone.0.to_vec()));
        let main = InstanceMut { instance: &mut self.main, first_cell: &mut self.first_cell };
        forget_in_keys(gone, main, outer, &mut self.core);
        let Some(extras) = &mut self.core.extras else { return };
        gone.clear_in(&mut extras.shelf.keys);
        gone.clear_in(extras.firings.iter_mut().flat_map(|firing| &mut firing.values));
        gone.clear_in(extras.own_mail.iter_mut().flat_map(|message| &mut message.values));
        // The group's own copy has been cleared, so this isn't a write of the agent's.
        gone.clear_in(extras.membership.iter_mut().flat_map(|membership| &mut membership.agreed_keys));
    }
}

fn forget_in_keys(gone: Gone, mut tree: InstanceMut<impl Storage>, outer: OuterScope, core: &mut AgentCore) {
    let mut view = tree.view(outer);
    for (key, address) in (0 as KeyIndex..).zip(view.scope.bound.addresses.iter()) {
        if address.is_own()
            && matches!(address.encoding, Encoding::Entity | Encoding::Object)
            && let Some(value) = view.scope.read(key, &mut 0).without(gone)
        {
            view.scope.write(key, value, core, None);
        }
    }
    for site in 0..view.mounts.len() {
        let (scope, mount, first_cell) = view.mount_at(site);
        if let Some(instance) = &mut mount.instance {
            forget_in_keys(gone, InstanceMut { instance, first_cell }, scope.as_outer(), core);
        }
    }
}
