//! Finds where an instance's cursors stand in a new version of its tree.

use smallvec::SmallVec;

use crate::program::{Cursor, Migration, Node, NodeIndex, Op, ROOT, Tree, Word, children};
use crate::state::Duty;
use crate::state::standing::{Phase, Standing};

/// Fills the new tree's lanes, and gives its root's cursor. Each running node that goes on is marked as carried.
/// `calls` are its places at the new nodes that stand for extracted branches.
pub(super) fn place_all(
    before: &mut [Standing],
    calls: &[Cursor],
    migration: &Migration,
    tree: &Tree,
    words: &mut [u64],
) -> Cursor {
    let mut placer = Placer { nodes: &tree.nodes, words, root: Cursor::IDLE };
    let ending = before.iter().find_map(|old| match old.duty {
        Some(Duty::EndBranch { then }) => Some((old.node, then)),
        _ => None,
    });
    // Such a duty is done in a move that keeps the version, so the old indexes are the new.
    let ended = ending.map_or(0..0, |(node, _)| node..tree.nodes[node as usize].end);
    if let Some((_, then)) = ending {
        placer.place(then);
    }
    for &at in calls {
        placer.place(at);
    }
    let mut is_all_placed = true;
    for old in before.iter_mut().filter(|old| old.phase != Phase::Above && !ended.contains(&old.node)) {
        let to = migration.node(old.node).to.filter(|&to| tree.nodes[to as usize].op.can_wait());
        let to = to.filter(|_| old.phase == Phase::Running && !old.is_damaged);
        old.is_carried = to.is_some_and(|to| placer.place(Cursor::running(to, old.is_safe)));
        is_all_placed &= old.is_carried;
    }
    if is_all_placed {
        return placer.root;
    }
    // Where two can't both have their place, what runs comes first, then what is to start, and a result last.
    for is_result in [false, true] {
        let rest = before.iter().filter(|old| old.phase != Phase::Above && !old.is_carried);
        for old in rest.filter(|old| matches!(old.phase, Phase::Finished(_)) == is_result) {
            let moved = migration.node(old.node);
            let place = match (old.phase, moved.to) {
                _ if ended.contains(&old.node) => Cursor::IDLE,
                (Phase::Finished(outcome), Some(to)) => Cursor::after(to, outcome.into()),
                (Phase::Parked, Some(to)) => Cursor::parked(top_of_unstarted(to, before, migration, tree)),
                (_, Some(to)) if old.is_damaged => Cursor::parked(to),
                _ => moved.without_it,
            };
            placer.place(place);
        }
    }
    placer.root
}

/// The outermost node above `node` that wasn't running. A branch that is yet to start starts from there.
fn top_of_unstarted(node: NodeIndex, before: &[Standing], migration: &Migration, tree: &Tree) -> NodeIndex {
    let was_running = |new| before.iter().any(|old| old.is_entered() && migration.node(old.node).to == Some(new));
    let mut top = node;
    for above in tree.layout.ancestors(node) {
        if was_running(above) {
            return top;
        }
        top = above;
    }
    // Nothing above it is left from before, so only the node itself says where the agent was.
    node
}

struct Placer<'a> {
    nodes: &'a [Node],
    words: &'a mut [u64],
    root: Cursor,
}

impl Placer<'_> {
    /// Makes the tree stand `at` a cursor too, and says whether it could. Only a parallel stands at several.
    fn place(&mut self, mut at: Cursor) -> bool {
        if at.is_idle() {
            return false;
        }
        let mut lanes: SmallVec<[(Word, Cursor); 4]> = SmallVec::new();
        loop {
            let holder = self.lane_above(at.node());
            let held = holder.map_or(self.root, |(_, lane)| Cursor(self.words[lane as usize] as u32));
            if held == at && !lanes.is_empty() {
                break;
            }
            if !held.is_idle() {
                return false;
            }
            let Some((holder, lane)) = holder else {
                self.root = at;
                break;
            };
            lanes.push((lane, at));
            at = Cursor::running(holder, !matches!(self.nodes[holder as usize].op, Op::Uninterruptible(_)));
        }
        for (lane, at) in lanes {
            self.words[lane as usize] = at.0.into();
        }
        true
    }

    /// The nearest node above that has lanes, and its lane for the branch that `node` is in.
    fn lane_above(&self, mut node: NodeIndex) -> Option<(NodeIndex, Word)> {
        while node != ROOT {
            let parent = self.nodes[node as usize].parent;
            let lanes = &self.nodes[parent as usize].lanes;
            match lanes.len() {
                0 => node = parent,
                1 => return Some((parent, lanes.start)),
                _ => {
                    return Some((
                        parent,
                        lanes.start + children(self.nodes, parent).position(|child| child == node)? as Word,
                    ));
                }
            }
        }
        None
    }
}
