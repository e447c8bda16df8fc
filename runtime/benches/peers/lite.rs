//! The single-agent workloads in behavior-tree-lite.

use std::cell::Cell;
use std::rc::Rc;

use behavior_tree_lite::{
    BehaviorCallback, BehaviorNode, BehaviorNodeContainer, BehaviorResult, Context, FallbackNode, SequenceNode,
};
use regraft::Status;

use crate::workloads::{Leaf, Round, TICKS, Tree};

struct CountedLeaf {
    leaf: Leaf,
    /// Shared by all the leaves of a tree.
    calls: Rc<Cell<u64>>,
}

impl BehaviorNode for CountedLeaf {
    fn tick(&mut self, _: BehaviorCallback, _: &mut Context) -> BehaviorResult {
        let mut calls = self.calls.get();
        let status = self.leaf.call(&mut calls, &mut 0);
        self.calls.set(calls);
        match status {
            Status::Running => BehaviorResult::Running,
            Status::Success => BehaviorResult::Success,
            Status::Failure => BehaviorResult::Fail,
        }
    }
}

fn container(tree: &Tree, calls: &Rc<Cell<u64>>) -> BehaviorNodeContainer {
    let (mut parent, children) = match tree {
        Tree::Leaf(leaf) => return BehaviorNodeContainer::new_node(CountedLeaf { leaf: *leaf, calls: calls.clone() }),
        Tree::Sequence(children) => (BehaviorNodeContainer::new_node(SequenceNode::default()), children),
        Tree::Selector(children) => (BehaviorNodeContainer::new_node(FallbackNode::default()), children),
    };
    for child in children {
        parent.add_child(container(child, calls)).unwrap();
    }
    parent
}

pub fn round(tree: &Tree) -> Round {
    let calls = Rc::default();
    let mut tree = container(tree, &calls);
    let mut context = Context::default();
    Box::new(move || {
        for _ in 0..TICKS {
            tree.tick(&mut |_| None, &mut context);
        }
        calls.take()
    })
}
