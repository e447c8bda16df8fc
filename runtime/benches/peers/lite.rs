//! The single-agent workloads in behavior-tree-lite.

use std::cell::Cell;
use std::rc::Rc;

use behavior_tree_lite::{
    BehaviorCallback, BehaviorNode, BehaviorNodeContainer, BehaviorResult, Context, FallbackNode, SequenceNode,
};
use regraft::Status;

use crate::workloads::{Leaf, Round, TICKS, Tree};

struct Counted(Leaf, Rc<Cell<u64>>);

impl BehaviorNode for Counted {
    fn tick(&mut self, _: BehaviorCallback, _: &mut Context) -> BehaviorResult {
        let mut calls = self.1.get();
        let status = self.0.call(&mut calls, &mut 0);
        self.1.set(calls);
        match status {
            Status::Running => BehaviorResult::Running,
            Status::Success => BehaviorResult::Success,
            Status::Failure => BehaviorResult::Fail,
        }
    }
}

fn container(tree: &Tree, calls: &Rc<Cell<u64>>) -> BehaviorNodeContainer {
    let (mut parent, children) = match tree {
        Tree::Leaf(leaf) => return BehaviorNodeContainer::new_node(Counted(*leaf, calls.clone())),
        Tree::Sequence(children) => (BehaviorNodeContainer::new_node(SequenceNode::default()), children),
        Tree::Selector(children) => (BehaviorNodeContainer::new_node(FallbackNode::default()), children),
    };
    children.iter().for_each(|child| parent.add_child(container(child, calls)).unwrap());
    parent
}

pub fn round(tree: &Tree) -> Round {
    let calls = Rc::default();
    let (mut tree, mut context) = (container(tree, &calls), Context::default());
    Box::new(move || {
        (0..TICKS).for_each(|_| _ = tree.tick(&mut |_| None, &mut context));
        calls.take()
    })
}
