//! How a running tree moves to a newer version of itself.

use std::sync::Arc;

use super::mount::report_reload;
use super::{Frame, Holder, MainFrame, Mind, Mount, RECHECK, TREES, Wanted};
use crate::library::{Library, Link};
use crate::{Listen, Stage};

impl Mount {
    /// Whether it runs the very tree that is the site's default in `outer`, with no subtree to look into.
    #[inline]
    fn is_current(&self, outer: &Link, site: usize, library: &Library) -> bool {
        self.frame.as_ref().is_some_and(|frame| {
            let is_same = |link: &Arc<Link>| Arc::ptr_eq(&link.tree, &frame.link.tree) && link.sites.is_empty();
            outer.newest_default(site, &frame.link, library).is_some_and(is_same) && frame.body.wanted().is_none()
        })
    }

    /// Catches up with a new library. `is_in_place` says that none of the trees around it has changed.
    #[inline(never)]
    fn refresh(&mut self, (outer, site): (&Link, usize), is_in_place: bool, mind: &mut Mind, library: &Library) {
        let Some(frame) = &mut self.frame else { return };
        if frame.body.wanted().is_some_and(|wanted| wanted.slot.is_some()) {
            let link = frame.body.full().wanted.as_mut().and_then(|wanted| wanted.link.as_mut());
            let newer = link.and_then(|link| Some((outer.link_at(site, &link.tree.name, library).ok()?, link)));
            return newer.into_iter().for_each(|(newer, link)| *link = newer);
        }
        let newest = match outer.newest_default(site, &frame.link, library) {
            Some(link) => Ok(link.clone()),
            None => outer.link_at(site, &frame.link.tree.name, library),
        };
        match newest {
            Err(error) => report_reload(mind, &frame.link, Stage::Rejected(error.message().into())),
            Ok(link) if link.tree.shape == frame.link.tree.shape => {
                frame.body.take_wanted();
                frame.keep_place_in(link, is_in_place, mind, library);
            }
            Ok(link) if frame.cursor.is_idle() && !mind.listens(Listen::Notices) => {
                mind.changed |= TREES;
                frame.restart_mounted(link, mind, library);
            }
            Ok(link) => {
                let wanted = Wanted::renewed(frame.body.take_wanted(), link, mind);
                self.want(wanted, mind, library);
            }
        }
    }
}

impl Frame {
    /// As [`Self::restart`] for an idle frame, in its own memory if that fits.
    #[inline]
    pub(super) fn restart_mounted(&mut self, link: Arc<Link>, mind: &mut Mind, library: &Library) {
        if self.body.reuse_for(&link) {
            self.link = link;
        } else {
            self.restart(link, mind, library);
        }
    }
}

impl<B: Holder> Frame<B> {
    /// Moves to `link`, a version of this tree with the same logic.
    fn keep_place_in(&mut self, link: Arc<Link>, is_in_place: bool, mind: &mut Mind, library: &Library) {
        let is_in_place = is_in_place && Arc::ptr_eq(&link.tree, &self.link.tree);
        if link.tree.tuning != self.link.tree.tuning {
            report_reload(mind, &link, Stage::Tuned);
            mind.changed |= RECHECK | TREES;
            self.keep_running_arguments();
        }
        self.link = link;
        let (link, mounts) = self.mounts_mut();
        for (site, mount) in mounts.iter_mut().enumerate() {
            if !(is_in_place && mount.is_current(link, site, library)) {
                mount.refresh((link, site), is_in_place, mind, library);
            }
        }
    }

    /// Lets each running game node keep the arguments that it started with.
    fn keep_running_arguments(&mut self) {
        let (mut running, old) = (self.running_nodes(), &self.link.tree);
        running.retain(|&node| old.nodes[node as usize].op.game_node().is_some_and(|it| !it.site.params.is_empty()));
        if running.is_empty() && self.body.parts().2.is_none() {
            return;
        }
        let started_in = &mut self.body.make_rest().more.started_in;
        started_in.retain(|(node, _)| running.contains(node));
        for node in running {
            if !started_in.iter().any(|(kept, _)| *kept == node) {
                started_in.push((node, old.clone()));
            }
        }
    }

    /// Starts cold on another version of this tree, keeping the trees that swaps chose. Gives the old frame.
    #[inline(never)]
    fn restart(&mut self, link: Arc<Link>, mind: &mut Mind, library: &Library) -> Self {
        let old = std::mem::replace(self, Self::new(link));
        if !old.mounts().is_empty() {
            self.mount_choices(&old.choices(), mind, library);
        }
        old
    }
}

impl MainFrame {
    /// Moves to `link`, the newest version of this tree: at once if its logic is the same or it isn't running, and
    /// otherwise at its next safe point.
    pub fn refresh(&mut self, link: Arc<Link>, mind: &mut Mind, library: &Library) {
        let earlier = mind.extra.as_mut().and_then(|extra| extra.reload.take());
        if link.tree.shape == self.link.tree.shape {
            return self.keep_place_in(link, true, mind, library);
        }
        match Wanted::renewed(earlier, link, mind) {
            wanted if self.cursor.is_idle() => self.commit(wanted, mind, library),
            wanted => mind.extra().reload = Some(wanted),
        }
    }

    /// Starts cold on the version that is `wanted`, with its actor keys.
    pub(super) fn commit(&mut self, wanted: Wanted, mind: &mut Mind, library: &Library) {
        wanted.report(mind, Stage::Committed);
        let Some(link) = wanted.link else { return };
        let (before, now) = (&self.link.tree, &link.tree);
        // Whether a subtree's contract key is the world's or the frame's own can change without the tree.
        if before.key_shape == now.key_shape && before.is_main && now.is_main {
            let choices = (!self.mounts().is_empty()).then(|| self.choices());
            self.body.reset_but_for_actor_keys(&link);
            self.link = link;
            if let Some(choices) = choices {
                self.mount_choices(&choices, mind, library);
            }
        } else {
            let old = self.restart(link, mind, library);
            old.actor_keys().for_each(|key| _ = self.restore_actor_key(&key.name, &old.value(key)));
        }
    }
}
