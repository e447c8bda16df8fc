//! What is mounted where, and how one tree takes another's place: by a swap, or by a reload.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Cursor, Flow, Frame, Host, Mind, RECHECK, Run, Scope, TREES, WindDown};
use crate::library::{Library, Link};
use crate::tree::ROOT;
use crate::{Error, ErrorKind, Event, Listen, NodeRef, Stage};

/// What runs at one slot or subtree call.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct Mount {
    pub wanted: Option<Wanted>,
    pub frame: Option<Frame>,
    /// Whether a swap chose this tree, so that it outlasts a reload of the tree around it.
    pub chosen: bool,
    /// The last request from a `swap` node that it has seen.
    served: u64,
}

/// A tree that waits for a safe point.
#[derive(Clone)]
pub(crate) struct Wanted {
    /// None empties the slot.
    pub link: Option<Arc<Link>>,
    /// The slot's path for a swap, and none for a reload.
    pub slot: Option<Arc<str>>,
    /// The action that listeners were last told it waits for.
    pub waits_for: Option<Box<NodeRef>>,
}

impl Wanted {
    pub fn swap(slot: Arc<str>, link: Option<Arc<Link>>) -> Self {
        Self { link, slot: Some(slot), waits_for: None }
    }

    fn reload(link: Arc<Link>) -> Self {
        Self { link: Some(link), slot: None, waits_for: None }
    }

    pub fn tree(&self) -> Option<Arc<str>> {
        self.link.as_ref().map(|link| link.tree.name.clone())
    }

    #[inline]
    fn report(&self, mind: &mut Mind, stage: Stage) {
        if !mind.listens(Listen::Notices) {
            return;
        }
        match (&self.slot, &self.link) {
            (Some(slot), _) => report_swap(mind, slot, self.tree().as_deref(), stage),
            (None, Some(link)) => report_reload(mind, link, stage),
            (None, None) => {}
        }
    }
}

fn report_swap(mind: &mut Mind, slot: &str, tree: Option<&str>, stage: Stage) {
    mind.report(Listen::Notices, || Event::Swap { slot: slot.into(), tree: tree.map(Arc::from), stage });
}

fn report_reload(mind: &mut Mind, link: &Link, stage: Stage) {
    mind.report(Listen::Notices, || Event::Reload { tree: link.tree.name.clone(), mount: link.mount().clone(), stage });
}

/// Whether `address` is a slot's whole `path` or its bare name.
pub(crate) fn matches_slot(path: &str, address: &str) -> bool {
    path == address || path.rsplit('/').next() == Some(address)
}

impl Mount {
    pub fn new(link: Option<Arc<Link>>) -> Self {
        Self { frame: link.map(Frame::new), wanted: None, chosen: false, served: 0 }
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.frame.as_ref().is_some_and(|frame| !frame.cursor.is_idle())
    }

    /// Puts what is wanted in place, if nothing runs here.
    #[inline]
    pub fn settle(&mut self, mind: &mut Mind, library: &Library) {
        if self.wanted.is_some() && !self.is_running() {
            self.commit(mind, library);
        }
    }

    fn commit(&mut self, mind: &mut Mind, library: &Library) {
        let Some(wanted) = self.wanted.take() else { return };
        wanted.report(mind, Stage::Committed);
        mind.changed |= TREES;
        self.chosen |= wanted.slot.is_some();
        match (&mut self.frame, wanted.link, wanted.slot) {
            (Some(frame), Some(link), None) => frame.restart(link, mind, library),
            (_, link, _) => self.frame = link.map(Frame::new),
        }
    }

    /// Checks a swap against the contract, and takes it in place of any that was pending.
    fn request(
        &mut self,
        at: (&Link, usize),
        tree: Option<&str>,
        mind: &mut Mind,
        library: &Library,
    ) -> Result<(), Error> {
        let (outer, site) = at;
        let slot = &outer.sites[site].path;
        let link = tree.map(|tree| outer.link_at(site, tree, library)).transpose();
        let link = link.inspect_err(|error| report_swap(mind, slot, tree, Stage::Rejected(error.message().into())))?;
        self.wanted = Some(Wanted::swap(slot.clone(), link));
        self.settle(mind, library);
        Ok(())
    }

    /// Catches up with a new library.
    fn refresh(&mut self, outer: &Link, site: usize, mind: &mut Mind, library: &Library) {
        if let Some(Wanted { slot: Some(_), link, .. }) = &mut self.wanted {
            let newer = link.as_ref().and_then(|link| outer.link_at(site, &link.tree.name, library).ok());
            *link = newer.or(link.take());
        } else if let Some(frame) = &mut self.frame {
            match outer.link_at(site, &frame.link.tree.name, library) {
                Ok(link) => frame.refresh(link, &mut self.wanted, mind, library),
                Err(error) => report_reload(mind, &frame.link, Stage::Rejected(error.message().into())),
            }
            self.settle(mind, library);
        }
    }
}

impl Frame {
    /// As [`Self::refresh`], for a main tree. Like a slot, one that isn't running takes new logic at once.
    pub fn refresh_main(&mut self, link: Arc<Link>, mind: &mut Mind, library: &Library) {
        let mut wanted = mind.extra.as_mut().and_then(|extra| extra.reload.take());
        self.refresh(link, &mut wanted, mind, library);
        match wanted {
            Some(wanted) if self.cursor.is_idle() => self.commit_main(wanted, mind, library),
            Some(wanted) => mind.extra().reload = Some(wanted),
            None => {}
        }
    }

    fn commit_main(&mut self, wanted: Wanted, mind: &mut Mind, library: &Library) {
        wanted.report(mind, Stage::Committed);
        wanted.link.into_iter().for_each(|link| self.restart(link, mind, library));
    }

    /// Moves to `link`, the newest version of this tree: at once if its logic is the same, or else as `wanted`.
    fn refresh(&mut self, link: Arc<Link>, wanted: &mut Option<Wanted>, mind: &mut Mind, library: &Library) {
        if link.tree.shape != self.link.tree.shape {
            match wanted {
                Some(wanted) => wanted.link = Some(link),
                None => wanted.insert(Wanted::reload(link)).report(mind, Stage::Requested),
            }
            return;
        }
        *wanted = None;
        if link.tree.tuning != self.link.tree.tuning {
            report_reload(mind, &link, Stage::Tuned);
            mind.changed |= RECHECK | TREES;
            let (mut running, old) = (self.running_nodes(), self.link.tree.clone());
            running.retain(|&node| old.nodes[node as usize].op.game_node().is_some());
            let started_in = &mut self.rest.get_or_insert_default().more.started_in;
            started_in.retain(|(node, _)| running.contains(node));
            for node in running {
                if !started_in.iter().any(|(kept, _)| *kept == node) {
                    started_in.push((node, old.clone()));
                }
            }
        }
        self.link = link;
        let (link, mounts) = self.mounts_mut();
        mounts.iter_mut().enumerate().for_each(|(site, mount)| mount.refresh(link, site, mind, library));
    }

    /// Starts cold on another version of this tree, keeping actor keys and the trees that swaps chose.
    pub fn restart(&mut self, link: Arc<Link>, mind: &mut Mind, library: &Library) {
        let old = std::mem::replace(self, Self::new(link));
        match (old.link.mount().is_empty(), old.link.tree.key_shape == self.link.tree.key_shape) {
            (false, _) => {}
            // Whether a contract key is the world's or the frame's own can change without the tree.
            (true, true) if self.link.tree.is_main && old.link.tree.is_main => self.copy_actor_keys(&old),
            (true, _) => old.actor_keys().for_each(|key| _ = self.restore_actor_key(&key.name, &old.value(key))),
        }
        if !old.mounts().is_empty() {
            self.mount_choices(&old.choices(), mind, library);
        }
    }

    /// Each slot that a swap has filled or is about to, outer ones first, with its tree.
    pub fn choices(&self) -> Vec<(Arc<str>, Option<Arc<str>>)> {
        let mut choices = Vec::new();
        self.visit_slots(&mut |path, mount| match &mount.wanted {
            Some(wanted) if wanted.slot.is_some() => choices.push((path.clone(), wanted.tree())),
            _ if mount.chosen => choices.push((path.clone(), mount.frame.as_ref().map(|it| it.link.tree.name.clone()))),
            _ => {}
        });
        choices
    }

    /// Mounts [`Self::choices`] in a cold frame. A tree that no longer fits is reported, and leaves the default.
    pub fn mount_choices(&mut self, choices: &[(Arc<str>, Option<Arc<str>>)], mind: &mut Mind, library: &Library) {
        for (path, tree) in choices {
            self.visit_mounts(path, &mut |outer, site, mount| match tree
                .as_ref()
                .map(|tree| outer.link_at(site, tree, library))
                .transpose()
            {
                Ok(link) => *mount = Mount { chosen: true, ..Mount::new(link) },
                Err(error) => report_swap(mind, path, tree.as_deref(), Stage::Rejected(error.message().into())),
            });
        }
    }

    /// Shows `visit` every slot at any depth, outer ones first.
    pub fn visit_slots<'a>(&'a self, visit: &mut impl FnMut(&'a Arc<str>, &'a Mount)) {
        for ((site, linked), mount) in self.link.tree.sites.iter().zip(&self.link.sites).zip(self.mounts()) {
            if site.slot.is_some() {
                visit(&linked.path, mount);
            }
            mount.frame.iter().for_each(|frame| frame.visit_slots(visit));
        }
    }

    /// A subtree that is called twice has its slots twice, under one path. They are swapped together.
    fn visit_mounts(&mut self, path: &str, visit: &mut impl FnMut(&Link, usize, &mut Mount)) {
        let (link, mounts) = self.mounts_mut();
        for (site, mount) in mounts.iter_mut().enumerate() {
            if link.tree.sites[site].slot.is_some() && *link.sites[site].path == *path {
                visit(link, site, mount);
            } else if let Some(frame) = &mut mount.frame {
                frame.visit_mounts(path, visit);
            }
        }
    }

    pub fn has_slot(&self, address: &str) -> bool {
        let mut has_it = false;
        self.visit_slots(&mut |path, _| has_it |= matches_slot(path, address));
        has_it
    }

    /// The path of the one slot that `address` names.
    pub fn find_slot(&self, address: &str) -> Result<Arc<str>, Error> {
        let mut paths = BTreeSet::new();
        self.visit_slots(&mut |path, _| paths.extend([path]));
        let matching: Vec<_> = paths.iter().copied().filter(|path| matches_slot(path, address)).cloned().collect();
        match (matching.iter().find(|path| ***path == *address), matching.as_slice()) {
            (Some(path), _) | (None, [path]) => Ok(path.clone()),
            (None, []) => Err(Error::not_found("slot", address, paths.into_iter().map(AsRef::as_ref))),
            (None, several) => Err(Error::new(
                ErrorKind::NotFound,
                format!("more than one slot is called `{address}`: use one of {}", several.join(", ")),
            )),
        }
    }

    /// Requests a swap for the host.
    pub fn swap(&mut self, slot: &str, tree: Option<&str>, mind: &mut Mind, library: &Library) -> Result<(), Error> {
        report_swap(mind, slot, tree, Stage::Requested);
        self.deliver(slot, tree, u64::MAX, mind, library)
    }

    /// Hands a request to each mount of its slot that hasn't seen it yet.
    fn deliver(
        &mut self,
        slot: &str,
        tree: Option<&str>,
        serial: u64,
        mind: &mut Mind,
        library: &Library,
    ) -> Result<(), Error> {
        let path = self.find_slot(slot);
        let path = path.inspect_err(|error| report_swap(mind, slot, tree, Stage::Rejected(error.message().into())))?;
        let mut result = Ok(());
        self.visit_mounts(&path, &mut |outer, site, mount| {
            if mount.served < serial {
                result = mount.request((outer, site), tree, mind, library).and(result.clone());
            }
        });
        result
    }
}

impl<H: Host> Run<'_, H> {
    /// Ticks an agent's main tree.
    #[inline(always)]
    pub fn tick_main(&mut self, frame: &mut Frame) -> Flow {
        if let Some(extra) = &mut self.mind.extra {
            extra.firings.iter_mut().for_each(|firing| firing.at = firing.at.or(Some(self.mind.clock)));
            if !self.reload_main(frame) {
                return self.finish(frame, Flow::running(ROOT));
            }
        }
        let flow = self.tick_frame(frame, None);
        if self.mind.extra.is_some() { self.finish(frame, flow) } else { flow }
    }

    /// Commits a pending reload if it can. If it can't, the old tree has had its tick.
    fn reload_main(&mut self, frame: &mut Frame) -> bool {
        let Some(mut wanted) = self.mind.extra().reload.take() else { return true };
        if !self.release(frame, None, &mut wanted, None) {
            self.mind.extra().reload = Some(wanted);
            return false;
        }
        frame.commit_main(wanted, self.mind, self.library);
        true
    }

    fn finish(&mut self, frame: &mut Frame, flow: Flow) -> Flow {
        for request in std::mem::take(&mut self.mind.extra().requests) {
            // A rejection is in the event stream, which is the only place that a tree's request can report to.
            frame.deliver(&request.slot, request.tree.as_deref(), request.serial, self.mind, self.library).ok();
        }
        if !self.waited {
            self.mind.extra().waiting = None;
        }
        self.mind.extra.take_if(|extra| extra.is_unused());
        flow
    }

    /// Stops a frame for what is `wanted` in its place, and says whether it could. If not, it has had its tick.
    pub fn release(
        &mut self,
        frame: &mut Frame,
        outer: Option<&Scope>,
        wanted: &mut Wanted,
        by: Option<NodeRef>,
    ) -> bool {
        let at = frame.cursor;
        let mut view = frame.view(self.world, outer);
        let blocker = self.blocker_name(&mut view, at);
        frame.cursor = match self.wind_down(&mut view, ROOT, at, by.clone()) {
            WindDown::Safe(at) => {
                self.abort(&mut view, ROOT, at, by);
                Cursor::IDLE
            }
            WindDown::Pending(at) => {
                if let Some(action) = blocker.filter(|action| wanted.waits_for.as_deref() != Some(action)) {
                    wanted.report(self.mind, Stage::Pending(action.clone()));
                    wanted.waits_for = Some(Box::new(action));
                }
                at
            }
        };
        frame.cursor.is_idle()
    }

    /// Takes the requests that `swap` nodes have made for one slot in this tick.
    pub fn take_requests(&mut self, outer: &Link, site: usize, mount: &mut Mount) {
        if !self.has_requests {
            return;
        }
        let requests = std::mem::take(&mut self.mind.extra().requests);
        for request in &requests {
            if request.serial > mount.served && request.slot == outer.sites[site].path {
                mount.served = request.serial;
                mount.request((outer, site), request.tree.as_deref(), self.mind, self.library).ok();
            }
        }
        self.mind.extra().requests = requests;
    }
}
