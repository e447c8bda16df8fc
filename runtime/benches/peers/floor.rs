//! The same leaf calls through function pointers, with no tree.

use std::hint::black_box;

use regraft::Status;

use crate::workloads::{BODY_LEAVES, Crowd, Keys, Leaf, Round, TICKS, Tree, Write};

type LeafFunction = fn(&mut u64, &mut u32) -> Status;

fn leaves(tree: &Tree) -> Vec<LeafFunction> {
    match tree {
        Tree::Leaf(Leaf::Pass) => vec![|calls, progress| Leaf::Pass.call(calls, progress)],
        Tree::Leaf(Leaf::Fail) => vec![|calls, progress| Leaf::Fail.call(calls, progress)],
        Tree::Leaf(_) => vec![|calls, progress| Leaf::Forever.call(calls, progress)],
        Tree::Sequence(children) | Tree::Selector(children) => children.iter().flat_map(leaves).collect(),
    }
}

/// Calls leaves from `next` on, until one runs or none is left.
#[inline]
fn advance(leaves: &[LeafFunction], next: &mut usize, calls: &mut u64, progress: &mut u32) {
    while let Some(leaf) = leaves.get(*next) {
        if black_box(leaf)(calls, progress) == Status::Running {
            return;
        }
        *next += 1;
    }
    *next = 0;
}

pub fn round(tree: &Tree) -> Round {
    let leaves = leaves(tree);
    let mut next = 0;
    Box::new(move || {
        let mut calls = 0;
        for _ in 0..TICKS {
            advance(&leaves, &mut next, &mut calls, &mut 0);
        }
        calls
    })
}

fn body_leaf<const POSITION: usize>(calls: &mut u64, progress: &mut u32) -> Status {
    BODY_LEAVES[POSITION].call(calls, progress)
}

const BODY: [LeafFunction; 6] =
    [body_leaf::<0>, body_leaf::<1>, body_leaf::<2>, body_leaf::<3>, body_leaf::<4>, body_leaf::<5>];

pub struct Npcs;

#[derive(Default)]
pub struct Npc {
    keys: Keys,
    was_written: bool,
    branch: u8,
    next: usize,
    progress: u32,
}

impl Crowd for Npcs {
    type Agent = Npc;

    fn spawn(&self) -> Npc {
        Npc::default()
    }

    fn write(npc: &mut Npc, write: Write) {
        npc.keys.write(write);
        npc.was_written = true;
    }

    #[inline]
    fn tick(&self, npc: &mut Npc, calls: &mut u64) {
        if std::mem::take(&mut npc.was_written) && npc.branch != npc.keys.relevant_branch() {
            npc.branch = npc.keys.relevant_branch();
            npc.next = 0;
            npc.progress = 0;
        }
        advance(&BODY, &mut npc.next, calls, &mut npc.progress);
    }
}
