//! The plan for a shortcut: most edits leave the path that an agent is on as it was, so it can move in place.

use super::ops::{Gate, GateTest, Selector, Watcher};
use super::{Migration, NodeIndex, Op, ROOT, Tree, children};

/// It exists for a pair of versions that have the same keys, sites and number of cells.
pub(crate) struct Glide {
    /// For each old node, what becomes of a cursor at it. None if it takes the general path.
    pub landings: Box<[Option<Landing>]>,
    /// Whether every word means what it did.
    pub keeps_words: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Landing {
    pub node: NodeIndex,
    /// Whether something above it, or a branch that outranks it, tests what it didn't before.
    pub needs_look: bool,
    /// Whether it is a game's leaf whose literals have changed.
    pub is_tuned: bool,
    /// Whether it has a new parent. A cursor that is parked at it then belongs at the top of the new nodes.
    pub is_wrapped: bool,
}

impl Glide {
    pub(super) fn plan(old: &Tree, new: &Tree, migration: &Migration) -> Option<Self> {
        let mut sites = old.interface.sites.iter().zip(new.interface.sites.iter()).enumerate();
        let keeps_sites = old.interface.sites.len() == new.interface.sites.len()
            && sites.all(|(index, (old, new))| {
                migration.sites[index] == Some(index) && (&old.node_id, &old.slot) == (&new.node_id, &new.slot)
            });
        if !(migration.keeps_keys
            && keeps_sites
            && old.cell_count == new.cell_count
            && old.site_cells == new.site_cells)
        {
            return None;
        }
        let mut landings = vec![None; old.nodes.len()];
        let planner = Planner { old, new, migration };
        landings[ROOT as usize] = planner.landing(ROOT).filter(|landing| landing.node == ROOT);
        for parent in 0..old.nodes.len() as NodeIndex {
            if let Some(landing) = landings[parent as usize] {
                planner.land_children(parent, landing, &mut landings);
            }
        }
        Some(Self { landings: landings.into(), keeps_words: planner.keeps_words() })
    }
}

struct Planner<'a> {
    old: &'a Tree,
    new: &'a Tree,
    migration: &'a Migration,
}

impl Planner<'_> {
    fn to(&self, old: NodeIndex) -> Option<NodeIndex> {
        self.migration.node(old).to
    }

    /// A node's landing, as far as the node itself goes.
    fn landing(&self, index: NodeIndex) -> Option<Landing> {
        let node = self.to(index).filter(|_| !self.migration.node(index).has_new_test)?;
        let old = &self.old.nodes[index as usize];
        let new = &self.new.nodes[node as usize];
        let cell = |op: &Op| op.calls_game().map(|game| (game.kind, game.state_cell()));
        let is_tuned = self.migration.tuned_call(index).is_some();
        let is_alike = cell(&old.op) == cell(&new.op)
            && old.lanes.len() == new.lanes.len()
            && (!is_tuned || matches!(new.op, Op::GameLeaf(_)));
        let needs_look = match (&old.op, &new.op) {
            (Op::Gate(old), Op::Gate(new)) => new.aborts_self && !old.aborts_self,
            (_, Op::Switch(switch)) => switch.rechecks,
            (_, Op::StateMachine(_) | Op::Reconsidering(_)) => true,
            _ => false,
        };
        is_alike.then_some(Landing { node, needs_look, is_tuned, is_wrapped: false })
    }

    fn land_children(&self, parent: NodeIndex, above: Landing, landings: &mut [Option<Landing>]) {
        let old_children = || children(&self.old.nodes, parent);
        let new_parent = &self.new.nodes[above.node as usize];
        let holders = old_children().filter_map(|child| self.new.layout.child_towards(above.node, self.to(child)?));
        // Each child of a parallel has a lane, and a selector's watches hold only for the children that it has passed.
        let keeps_order = match (&new_parent.op, new_parent.lanes.len()) {
            (_, 2..) => holders.eq(children(&self.new.nodes, above.node)),
            (Op::Selector(_), _) => holders.is_sorted(),
            _ => true,
        };
        if !keeps_order {
            return;
        }
        let first_new_watcher = self.first_new_watcher(&self.old.nodes[parent as usize].op, &new_parent.op);
        for child in old_children() {
            let landing = self.landing(child).filter(|landing| self.hangs_plainly_from(above.node, landing.node));
            landings[child as usize] = landing.map(|landing| {
                let is_outranked = first_new_watcher.is_some_and(|watched| watched < landing.node);
                Landing {
                    needs_look: landing.needs_look || above.needs_look || is_outranked,
                    is_wrapped: self.new.layout.parent(landing.node) != Some(above.node),
                    ..landing
                }
            });
        }
    }

    /// Whether only plain sequences and selectors stand between a new `node` and `top`. They keep no state.
    fn hangs_plainly_from(&self, top: NodeIndex, node: NodeIndex) -> bool {
        let is_plain = |above: NodeIndex| matches!(self.new.nodes[above as usize].op, Op::InOrder(_));
        self.new.layout.ancestors(node).find(|&above| above == top || !is_plain(above)) == Some(top)
    }

    /// The first child of a selector whose gates aren't as they were.
    fn first_new_watcher(&self, old: &Op, new: &Op) -> Option<NodeIndex> {
        let Op::Selector(Selector { watchers }) = new else { return None };
        let old_watchers = if let Op::Selector(old) = old { &old.watchers[..] } else { &[] };
        let mut pairs = watchers.iter().zip(old_watchers.iter().map(Some).chain(std::iter::repeat(None)));
        let (changed, _) = pairs.find(|(new, old)| !old.is_some_and(|old| self.watches_alike(old, new)))?;
        Some(changed.child)
    }

    fn watches_alike(&self, old: &Watcher, new: &Watcher) -> bool {
        // A stimulus has no test to compare.
        let is_unchanged = |&gate: &NodeIndex| {
            let is_stimulus =
                matches!(self.old.nodes[gate as usize].op, Op::Gate(Gate { opens_on: GateTest::Stimulus(_), .. }));
            !(is_stimulus || self.migration.node(gate).has_new_test)
        };
        self.to(old.child) == Some(new.child)
            && old.site.map(|site| self.to(site)) == new.site.map(Some)
            && old.gates.iter().all(is_unchanged)
            && old.gates.iter().map(|&gate| self.to(gate)).eq(new.gates.iter().copied().map(Some))
    }

    fn keeps_words(&self) -> bool {
        let new_fields = &self.new.layout.fields;
        let mut fields = self.old.layout.fields.iter().zip(&self.migration.fields);
        let mut holders = (0..).zip(self.old.nodes.iter()).filter(|(_, node)| !node.lanes.is_empty());
        self.old.word_count == self.new.word_count
            && self.old.layout.fields.len() == new_fields.len()
            && fields.all(|(old, to)| {
                to.is_some_and(|to| (new_fields[to].word, new_fields[to].packing) == (old.word, old.packing))
            })
            && holders
                .all(|(index, old)| self.to(index).is_some_and(|to| self.new.nodes[to as usize].lanes == old.lanes))
    }
}
