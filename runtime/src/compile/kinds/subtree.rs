//! Nodes that run other trees: subtree calls, slots, and the node that swaps a slot.

use std::sync::Arc;

use regraft_formats::{Category, Mounting, ParamType, Role, old_names};

use super::Kind;
use super::kind::{one_of, optional, or_default, required};
use crate::compile::Builder;
use crate::program::ops::{Subtree, Swap};
use crate::program::{Op, Outcome, Outcomes, Site};

const RESULTS: &str = "How the inner tree may finish. One that could finish otherwise is refused.";

pub(super) fn kinds() -> Vec<Kind> {
    let results = || one_of(&["any", "success", "failure", "never"]);
    let kinds = [
        Kind::new("subtree", Role::Action, "tree-view", subtree)
            .mounts(Mounting::Call)
            .label("{tree}")
            .help(
                "Runs another tree, with fresh locals on each call. Its contract keys are the nearest of their \
                 names, unless remapped.",
            )
            .param("tree", required(ParamType::Tree), "The tree to run.")
            .import_param(
                "keep_locals",
                or_default(ParamType::Flag, false),
                "Keep its locals from one call to the next.",
            )
            .param("results", results(), RESULTS),
        Kind::new("slot", Role::Action, "plug", slot)
            .mounts(Mounting::Slot)
            .label("{name}")
            .help(
                "Runs whichever tree is mounted in it. The game, an event or a Swap node can mount another at the \
                 next safe point.",
            )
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

fn subtree(builder: &mut Builder) -> Op {
    let keeps_locals = builder.flag("keep_locals");
    Op::Subtree(site(builder, None, "tree", keeps_locals))
}

fn slot(builder: &mut Builder) -> Op {
    let name = builder.text("name");
    match name {
        Some(name) if name.contains('/') => {
            let fix = "that is for paths: use another character";
            builder.error(&["args", "name"], "a slot's name can't contain `/`", fix);
        }
        Some(name) if !builder.claim_slot(name) => {
            builder.error(&["args", "name"], format!("this tree already has a slot `{name}`"), "rename one of them");
        }
        _ => {}
    }
    let site = site(builder, Some(name.unwrap_or_default()), "default", true);
    let when_empty = if builder.choice("when_empty") == "failure" { Outcome::Failure } else { Outcome::Success };
    builder.outcomes = builder.outcomes.or(when_empty);
    Op::Subtree(Subtree { when_empty, ..site })
}

fn site(builder: &mut Builder, slot: Option<&str>, tree_param: &str, keeps_locals: bool) -> Subtree {
    builder.outcomes = match builder.choice("results") {
        "success" => Outcomes::SUCCESS,
        "failure" => Outcomes::FAILURE,
        "never" => Outcomes::NEVER,
        _ => Outcomes::ANY,
    };
    if let Some(slot) = slot {
        builder.set_detail(slot.into());
    }
    let renamed_slots = &builder.compiler.doc.renamed.slots;
    let site = Site {
        node: builder.index,
        node_id: builder.doc.id.as_str().into(),
        copy: builder.compiler.output.layout.copy.0,
        slot: slot.map(Arc::from),
        old_names: slot.iter().flat_map(|slot| old_names(renamed_slots, slot)).map(Arc::from).collect(),
        default: builder.tree_name(tree_param),
        remap: builder.remap(keeps_locals),
        accepts: builder.outcomes,
        preemption_above: builder.preemption_above,
        depth: builder.depth(),
    };
    Subtree {
        site: builder.add_site(site),
        cell: 0,
        is_slot: slot.is_some(),
        keeps_locals,
        has_twins: false,
        when_empty: Outcome::Failure,
    }
}

fn swap(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.outcomes = Outcomes::SUCCESS;
    let slot = builder.text("slot").unwrap_or_default();
    let tree = builder.tree_name("tree");
    Op::Swap(Swap { target: builder.add_swap(slot.into(), tree) })
}
