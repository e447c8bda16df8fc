//! What is mounted where, and how one tree takes another's place.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{AnyFrame, Cursor, Frame, Holder, Host, Mind, Run, Scope, TREES, View, WindDown};
use crate::game::StateCell;
use crate::library::{Library, Link};
use crate::tree::ROOT;
use crate::{Error, ErrorKind, Event, Listen, NodeRef, Stage};

/// What runs at one slot or subtree call.
#[derive(Clone)]
pub(crate) struct Mount {
    pub frame: Option<Frame>,
    /// The last request from a `swap` node that it has seen, and [`CHOSEN`].
    marks: u64,
}

/// A swap chose this tree, so it outlasts a reload of the tree around it.
const CHOSEN: u64 = 1 << 63;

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

    #[inline]
    pub fn reload(link: Arc<Link>) -> Self {
        Self { link: Some(link), slot: None, waits_for: None }
    }

    /// A reload to `link`, in place of the one that was pending. Listeners hear only of the first.
    #[inline]
    pub(super) fn renewed(earlier: Option<Self>, link: Arc<Link>, mind: &mut Mind) -> Self {
        if earlier.is_none() {
            report_reload(mind, &link, Stage::Requested);
        }
        Self { waits_for: earlier.and_then(|earlier| earlier.waits_for), ..Self::reload(link) }
    }

    pub fn tree(&self) -> Option<Arc<str>> {
        self.link.as_ref().map(|link| link.tree.name.clone())
    }

    #[inline]
    pub(super) fn report(&self, mind: &mut Mind, stage: Stage) {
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

#[inline]
pub(super) fn report_reload(mind: &mut Mind, link: &Link, stage: Stage) {
    mind.report(Listen::Notices, || Event::Reload { tree: link.tree.name.clone(), mount: link.mount().clone(), stage });
}

/// Whether `address` is a slot's whole `path` or its bare name.
pub(crate) fn matches_slot(path: &str, address: &str) -> bool {
    path == address || path.rsplit('/').next() == Some(address)
}

impl Mount {
    pub fn new(link: Option<Arc<Link>>) -> Self {
        Self { frame: link.map(Frame::new), marks: 0 }
    }

    pub fn is_chosen(&self) -> bool {
        self.marks & CHOSEN != 0
    }

    pub fn mark_chosen(&mut self) {
        self.marks |= CHOSEN;
    }

    fn served(&self) -> u64 {
        self.marks & !CHOSEN
    }

    /// The tree that waits for the running one's safe point.
    #[inline]
    pub fn wanted(&self) -> Option<&Wanted> {
        self.frame.as_ref()?.body.wanted()
    }

    pub fn any_frame(&self) -> Option<&AnyFrame> {
        Some(self.frame.as_ref()?)
    }

    /// Puts what is wanted in place, if nothing runs here.
    #[inline]
    pub fn settle(&mut self, mind: &mut Mind, library: &Library) {
        let idle = self.frame.as_mut().filter(|frame| frame.cursor.is_idle());
        if let Some(wanted) = idle.and_then(|frame| frame.body.take_wanted()) {
            self.commit(wanted, mind, library);
        }
    }

    /// Puts `wanted` in place now if nothing runs here, and otherwise at the next safe point.
    pub fn want(&mut self, wanted: Wanted, mind: &mut Mind, library: &Library) {
        match &mut self.frame {
            Some(frame) if !frame.cursor.is_idle() => frame.body.full().wanted = Some(wanted),
            _ => self.commit(wanted, mind, library),
        }
    }

    fn commit(&mut self, wanted: Wanted, mind: &mut Mind, library: &Library) {
        wanted.report(mind, Stage::Committed);
        mind.changed |= TREES;
        if wanted.slot.is_some() {
            self.mark_chosen();
        }
        match (&mut self.frame, wanted.link, wanted.slot) {
            (Some(frame), Some(link), None) => frame.restart_mounted(link, mind, library),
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
        self.want(Wanted::swap(slot.clone(), link), mind, library);
        Ok(())
    }
}

impl<B: Holder> Frame<B> {
    /// Each slot that a swap has filled or is about to, outer ones first, with its tree.
    pub fn choices(&self) -> Vec<(Arc<str>, Option<Arc<str>>)> {
        let mut choices = Vec::new();
        self.visit_slots(&mut |path, mount| match mount.wanted() {
            Some(wanted) if wanted.slot.is_some() => choices.push((path.clone(), wanted.tree())),
            _ if mount.is_chosen() => {
                choices.push((path.clone(), mount.frame.as_ref().map(|it| it.link.tree.name.clone())))
            }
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
                Ok(link) => *mount = Mount { marks: CHOSEN, ..Mount::new(link) },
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
    pub(super) fn deliver(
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
            if mount.served() < serial {
                result = mount.request((outer, site), tree, mind, library).and(result.clone());
            }
        });
        result
    }
}

impl<H: Host> Run<'_, H> {
    /// Stops a frame for what is `wanted` in its place, and says whether it could. If not, it has had its tick.
    #[inline(always)]
    pub fn release(
        &mut self,
        frame: &mut Frame<impl Holder>,
        outer: Option<&Scope>,
        state: &mut StateCell,
        wanted: &mut Wanted,
        by: Option<NodeRef>,
    ) -> bool {
        let at = frame.cursor;
        let mut view = frame.view((self.world, outer), state);
        frame.cursor = if self.is_safe(&mut view, at) {
            self.abort(&mut view, ROOT, at, by);
            Cursor::IDLE
        } else {
            self.wind_down_for(&mut view, at, wanted, by)
        };
        frame.cursor.is_idle()
    }

    #[cold]
    fn wind_down_for(&mut self, view: &mut View, at: Cursor, wanted: &mut Wanted, by: Option<NodeRef>) -> Cursor {
        let blocker = self.blocker_name(view, at);
        match self.wind_down(view, ROOT, at, by.clone()) {
            WindDown::Safe(at) => {
                self.abort(view, ROOT, at, by);
                Cursor::IDLE
            }
            WindDown::Pending(at) => {
                if let Some(action) = blocker.filter(|action| wanted.waits_for.as_deref() != Some(action)) {
                    wanted.report(self.mind, Stage::Pending(action.clone()));
                    wanted.waits_for = Some(Box::new(action));
                }
                at
            }
        }
    }

    /// Takes the requests that `swap` nodes have made for one slot in this tick.
    pub fn take_requests(&mut self, outer: &Link, site: usize, mount: &mut Mount) {
        if !self.has_requests {
            return;
        }
        let requests = std::mem::take(&mut self.mind.extra().requests);
        for request in &requests {
            if request.serial > mount.served() && request.slot == outer.sites[site].path {
                mount.marks = (mount.marks & CHOSEN) | (request.serial & !CHOSEN);
                mount.request((outer, site), request.tree.as_deref(), self.mind, self.library).ok();
            }
        }
        self.mind.extra().requests = requests;
    }
}
