//! Nodes that run other trees: subtree calls, slots, and the node that swaps a slot.

use std::sync::Arc;

use regraft_formats::{Category, Param, ParamType, Role};

use super::kind::{one_of, optional, or_default, required};
use super::{Behavior, Kind, Op};
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Mount, Request, Run, Scope, View};
use crate::game::StateCell;
use crate::tree::{NodeIndex, Outcomes, Site};
use crate::{Event, Listen, Stage};

const RESULTS: &str = "How the inner tree may finish. One that could finish otherwise is refused.";

pub(super) fn kinds() -> Vec<Kind> {
    let results = || -> Param { one_of(&["any", "success", "failure", "never"]) };
    let kinds = [
        Kind::new("subtree", Role::Action, "tree-view", subtree).traits(|traits| traits.mounts = Some(regraft_formats::Mounting::Call))
            .label("{tree}")
            .help("Runs another tree, with fresh locals on each call. Its contract keys are the nearest of their names, unless remapped.")
            .param("tree", required(ParamType::Tree), "The tree to run.")
            .param("keep_locals", or_default(ParamType::Flag, false), "Keep its locals from one call to the next.")
            .param("results", results(), RESULTS),
        Kind::new("slot", Role::Action, "plug", slot).traits(|traits| traits.mounts = Some(regraft_formats::Mounting::Slot))
            .label("{name}")
            .help("Runs whichever tree is mounted in it. The game, an event or a Swap node can mount another at the next safe point.")
            .param("name", required(ParamType::Text), "What swaps call this slot.")
            .param("default", optional(ParamType::Tree), "The tree that is mounted at first.")
            .param("when_empty", one_of(&["success", "failure"]), "Its result when nothing is mounted.")
            .param("results", results(), RESULTS),
        Kind::new("swap", Role::Action, "arrows-left-right", swap)
            .label("{slot} to {tree}")
            .help("Asks for a tree to be mounted in a slot, and succeeds. The slot takes it at its next safe point.")
            .param("slot", required(ParamType::Slot), "The slot's name or path.")
            .param("tree", optional(ParamType::Tree), "The tree to mount. Without one, the slot is emptied."),
    ];
    kinds.map(|kind| kind.category(Category::Subtree)).into()
}

fn site(builder: &mut Builder, slot: Option<&str>, tree_param: &str, keeps_locals: bool) -> Subtree {
    builder.outcomes = match builder.choice("results") {
        "success" => Outcomes::only(true),
        "failure" => Outcomes::only(false),
        "never" => Outcomes::NEVER,
        _ => Outcomes::ANY,
    };
    let (default, remap) = (builder.text(tree_param).map(Arc::from), builder.remap(keeps_locals));
    let state = builder.state_cell();
    let site = builder.add_site(Site {
        node: builder.index,
        state,
        slot: slot.map(Arc::from),
        default,
        remap,
        accepts: builder.outcomes,
        depth: 0,
    });
    Subtree { site, state, is_slot: slot.is_some(), keeps_locals, when_empty: false }
}

fn subtree(builder: &mut Builder) -> Op {
    let keeps_locals = builder.flag("keep_locals");
    site(builder, None, "tree", keeps_locals).into()
}

fn slot(builder: &mut Builder) -> Op {
    let name = builder.text("name");
    match name {
        Some(name) if name.contains('/') => {
            builder.error(
                &["args", "name"],
                "a slot's name can't contain `/`",
                "that is for paths: use another character",
            );
        }
        Some(name) if !builder.claim_slot(name) => {
            builder.error(&["args", "name"], format!("this tree already has a slot `{name}`"), "rename one of them");
        }
        _ => {}
    }
    let (site, when_empty) =
        (site(builder, name.or(Some("")), "default", true), builder.choice("when_empty") != "failure");
    builder.outcomes = builder.outcomes.or(Outcomes::only(when_empty));
    Subtree { when_empty, ..site }.into()
}

fn swap(builder: &mut Builder) -> Op {
    builder.acts();
    builder.outcomes = Outcomes::only(true);
    let (slot, tree) = (builder.text("slot").unwrap_or_default(), builder.text("tree"));
    Swap { target: builder.add_swap(slot.into(), tree.map(Arc::from)) }.into()
}

pub(crate) struct Subtree {
    pub site: u32,
    pub state: u32,
    is_slot: bool,
    keeps_locals: bool,
    when_empty: bool,
}

impl Behavior for Subtree {
    #[inline]
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let Some((scope, mount, state)) = view.mount(self.site, self.state) else { return Flow::Failure };
        if at.is_idle()
            && let Some(frame) = &mut mount.frame
        {
            // A loop around this node pays for the whole of the inner tree.
            run.spend(frame.link.tree.nodes.len() as u32);
            if !self.keeps_locals {
                frame.reset_keys();
            }
        }
        let flow = if mount.wanted().is_none() && !run.has_requests {
            let flow = self.tick_mounted(run, scope, mount, state);
            if run.has_requests { self.change(run, (scope, node), (mount, state), Some(flow)) } else { flow }
        } else {
            self.change(run, (scope, node), (mount, state), None)
        };
        if flow.is_running() { Flow::running(node) } else { flow }
    }

    fn abort<H: Host>(&self, run: &mut Run<H>, view: &mut View, _node: NodeIndex) {
        let Some((scope, mount, state)) = view.mount(self.site, self.state) else { return };
        mount.frame.iter_mut().for_each(|frame| run.unwind_frame(frame, scope, state));
        mount.settle(run.mind, run.library);
    }

    fn blocker<H: Host, T>(
        &self,
        run: &mut Run<H>,
        view: &mut View,
        _node: NodeIndex,
        found: &impl Fn(&Scope, NodeIndex) -> T,
    ) -> Option<T> {
        let (scope, mount, state) = view.mount(self.site, self.state)?;
        let frame = mount.frame.as_mut()?;
        let at = frame.cursor;
        run.blocker(&mut frame.view(scope.around_inner(), state), at, found)
    }
}

impl Subtree {
    #[inline]
    fn tick_mounted<H: Host>(&self, run: &mut Run<H>, scope: &Scope, mount: &mut Mount, state: &mut StateCell) -> Flow {
        match &mut mount.frame {
            Some(frame) => run.tick_frame(frame, Some(scope), state),
            None => self.when_empty.into(),
        }
    }

    /// A tick in which another tree may take this one's place. `answer` is the mounted tree's, if it has been ticked.
    #[cold]
    fn change<H: Host>(
        &self,
        run: &mut Run<H>,
        (scope, node): (&Scope, NodeIndex),
        (mount, state): (&mut Mount, &mut StateCell),
        mut answer: Option<Flow>,
    ) -> Flow {
        loop {
            if self.is_slot {
                run.take_requests(scope.link, self.site as usize, mount);
            }
            if let Some(frame) = mount.frame.as_mut().filter(|frame| !frame.cursor.is_idle() && run.may_interrupt())
                && let Some(mut wanted) = frame.body.take_wanted()
            {
                let at = frame.cursor;
                let must_wait = answer.is_some() && !run.is_safe(&mut frame.view(scope.around_inner(), state), at);
                let is_free = !must_wait && run.release(frame, Some(scope), state, &mut wanted, run.named(scope, node));
                mount.want(wanted, run.mind, run.library);
                if !is_free {
                    return Flow::running(node);
                }
                answer = None;
                // Two trees that swap each other in take turns from one tick to the next.
                if !run.spend(SWAP_COST) {
                    return Flow::running(node);
                }
            }
            mount.settle(run.mind, run.library);
            match answer {
                Some(answer) => return answer,
                None => answer = Some(self.tick_mounted(run, scope, mount, state)),
            }
        }
    }
}

/// What a swap counts for, in nodes, against the work that one tick may do.
const SWAP_COST: u32 = 10_000;

pub(crate) struct Swap {
    target: u32,
}

impl Behavior for Swap {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let (slot, encloses) = view.scope.link.swap_slots[self.target as usize].clone();
        let tree = view.scope.link.tree.swaps[self.target as usize].tree.clone();
        run.mind.report(Listen::Notices, || Event::Swap {
            slot: slot.clone(),
            tree: tree.clone(),
            stage: Stage::Requested,
        });
        let serial = run.mind.next_serial();
        let requests = &mut run.mind.extra().requests;
        requests.retain(|earlier| earlier.slot != slot);
        requests.push(Request { slot, tree, serial });
        run.has_requests = true;
        if !encloses {
            return Flow::Success;
        }
        // This gap is a safe point of the slot being swapped, so the branch stops here for the slot to take it.
        run.trace(view, node, |node| Event::Exited { node, status: crate::NodeStatus::Success });
        Flow::Running(Cursor::after(node, Flow::Success))
    }
}
