//! Refuses a bundle whose checksum is right, but in which something points outside its tree or at the wrong thing.
//!
//! Ticks index without asking, so this is what stands between a forged bundle and a panic.

use std::ops::Range;

use regraft_terms::Role;

use super::encoding::Damage;
use crate::base::{Value, ValueType};
use crate::bind::MAX_DEPTH;
use crate::program::ops::*;
use crate::program::{
    Condition, Encoding, Expr, GameKindIndex, KeyIndex, KeyInfo, KeySource, KeyTest, MAX_ARGUMENTS, MAX_NODES, Node,
    NodeIndex, Packing, ProjectLayout, ROOT, Remap, Signature, TreeParts, Word, children, functions,
};

fn require(holds: bool, otherwise: &'static str) -> Result<(), Damage> {
    if holds { Ok(()) } else { Err(Damage(otherwise)) }
}

fn fits(ty: &ValueType, value: &Value) -> bool {
    ty.fit(value).is_some_and(|fitted| fitted == *value)
}

pub(super) fn project(layout: &ProjectLayout, signatures: &[Signature]) -> Result<(), Damage> {
    require(signatures.len() == layout.game_kinds.len(), "a game's node isn't described")?;
    require(layout.tags.len() <= u64::BITS as usize, "it has too many tags")?;
    let mut shared = layout.group_keys.iter().chain(layout.events.values().flat_map(|event| &event.values));
    let are_typed = layout.world.iter().all(|key| fits(&key.ty, &key.default));
    require(are_typed && shared.all(|key| fits(&key.ty, &key.default)), "a key's default has another type")
}

/// Gives the game's functions that the tree calls, each with the node that does. The tree was read from `byte_count`
/// bytes.
pub(super) fn tree(
    tree: &TreeParts,
    layout: &ProjectLayout,
    byte_count: usize,
) -> Result<Vec<(NodeIndex, GameKindIndex)>, Damage> {
    let mut verifier = Verifier { tree, layout, index: ROOT, functions: Vec::new(), owners: Vec::new() };
    // Something in the bundle names each word, so an agent is never much larger than its tree.
    let is_small = tree.word_count.max(tree.object_count) as usize <= byte_count && tree.key_words <= tree.word_count;
    require(is_small && (1..=MAX_NODES).contains(&tree.nodes.len()), "a tree has the wrong size")?;
    require(verifier.has_sound_keys(), "a key has the wrong place or type")?;
    require(verifier.has_sound_sites() && verifier.has_its_depth(), "a slot or a subtree is out of place")?;
    require(verifier.is_top(&tree.top.gates, tree.top.site, ROOT), "a tree's gates are out of place")?;
    verifier.owners = vec![Owner::Nobody; tree.word_count as usize];
    for (index, node) in (0..).zip(&tree.nodes) {
        verifier.index = index;
        require(verifier.is_sound(node), "a node points outside its tree")?;
    }
    require(verifier.has_sound_layout(), "a node's state is out of place")?;
    Ok(verifier.functions)
}

struct Verifier<'a> {
    tree: &'a TreeParts,
    layout: &'a ProjectLayout,
    /// The node that is being looked at.
    index: NodeIndex,
    functions: Vec<(NodeIndex, GameKindIndex)>,
    /// One for each word. Some words hold a node's index, so nothing else may write to them.
    owners: Vec<Owner>,
}

#[derive(Clone, Copy)]
enum Owner {
    Nobody,
    Lane,
    Node(NodeIndex),
}

/// The tree as a whole.
impl Verifier<'_> {
    fn has_sound_keys(&self) -> bool {
        let TreeParts { interface, key_words, object_count, chosen_tags, .. } = self.tree;
        let has_its_place = |(index, key): (u32, &KeyInfo)| match (key.source, key.encoding) {
            (KeySource::World, _) => self.layout.world.get(key.offset as usize).is_some_and(|own| own.ty == key.ty),
            _ if index / 64 >= *key_words || !fits(&key.ty, &key.default) => false,
            (_, Encoding::Object) => key.offset < *object_count,
            (_, plain) => key.offset.saturating_add(plain.words()) <= *key_words,
        };
        (0..).zip(interface.keys.iter()).all(has_its_place) && chosen_tags.is_none_or(|word| word < *key_words)
    }

    fn has_sound_sites(&self) -> bool {
        (0..).zip(self.tree.interface.sites.iter()).all(|(index, site)| {
            let is_sound = |(_, remap): &(String, Remap)| !matches!(remap, Remap::Key(key) if self.key(*key).is_none());
            matches!(self.op(site.node), Some(Op::Subtree(subtree)) if subtree.site == index)
                && site.remap.iter().all(is_sound)
        })
    }

    /// Binding limits the stack that a tick needs by these depths. A node's tags add one hidden level above it.
    fn has_its_depth(&self) -> bool {
        let TreeParts { interface, nodes, .. } = self.tree;
        let mut levels = vec![0; nodes.len()];
        for (index, node) in nodes.iter().enumerate().skip(1) {
            levels[index] = levels[node.parent as usize] + 1;
        }
        let allows = |depth: u32, level: u32| depth <= MAX_DEPTH && level <= 2 * depth + 2;
        levels.iter().all(|&level| allows(interface.depth, level))
            && interface.sites.iter().all(|site| allows(site.depth, levels[site.node as usize]))
    }

    fn has_sound_layout(&self) -> bool {
        let is_child_of =
            |child: NodeIndex, node| child != ROOT && self.node(child).is_some_and(|own| own.parent == node);
        self.tree.words_not_in_format_1.iter().all(|&word| self.is_run_of_words(word, 1))
            && self.tree.layout.fields.iter().all(|field| {
                self.node(field.node).is_some()
                    && field.child.is_none_or(|child| is_child_of(child, field.node))
                    && matches!(self.owners.get(field.word as usize), Some(&Owner::Node(owner)) if self.are_alike(owner, field.node))
                    && !matches!(field.packing, Packing::Bit(64..))
            })
    }
}

/// What a node can point at.
impl Verifier<'_> {
    fn node(&self, index: NodeIndex) -> Option<&Node> {
        self.tree.nodes.get(index as usize)
    }

    fn op(&self, index: NodeIndex) -> Option<&Op> {
        Some(&self.node(index)?.op)
    }

    fn key(&self, key: KeyIndex) -> Option<&KeyInfo> {
        self.tree.interface.keys.get(key as usize)
    }

    fn are_keys(&self, keys: &[KeyIndex]) -> bool {
        keys.iter().all(|&key| self.key(key).is_some())
    }

    fn is_writable(&self, key: KeyIndex) -> bool {
        self.key(key).is_some_and(|key| !matches!(key.source, KeySource::World | KeySource::Required))
    }

    /// Whether they are one node, or an impulse's copies of one.
    fn are_alike(&self, one: NodeIndex, other: NodeIndex) -> bool {
        let name = |node| (&self.tree.layout.node(node).id, self.op(node).map(std::mem::discriminant));
        one == other || name(one) == name(other)
    }

    /// Takes these words for the node, if no other has them.
    fn takes_words(&mut self, words: &[Word]) -> bool {
        words.iter().all(|&word| self.takes_run(word, 1, Owner::Node(self.index)))
    }

    fn takes_run(&mut self, first: Word, count: u32, owner: Owner) -> bool {
        self.is_run_of_words(first, count)
            && (first..first + count).all(|word| {
                match (std::mem::replace(&mut self.owners[word as usize], owner), owner) {
                    (Owner::Nobody, _) => true,
                    (Owner::Node(earlier), Owner::Node(own)) => earlier != own && self.are_alike(earlier, own),
                    _ => false,
                }
            })
    }

    fn is_run_of_words(&self, first: Word, count: u32) -> bool {
        self.tree.key_words <= first && first.saturating_add(count) <= self.tree.word_count
    }

    fn children(&self) -> impl Iterator<Item = NodeIndex> {
        children(&self.tree.nodes, self.index)
    }

    fn is_child(&self, node: NodeIndex) -> bool {
        node > self.index && self.node(node).is_some_and(|node| node.parent == self.index)
    }

    fn is_in_branch(&self, node: NodeIndex, top: NodeIndex) -> bool {
        self.node(top).is_some_and(|own| (top..own.end).contains(&node))
    }

    fn is_top(&self, gates: &[NodeIndex], site: Option<NodeIndex>, of: NodeIndex) -> bool {
        gates.iter().all(|&gate| self.is_in_branch(gate, of) && matches!(self.op(gate), Some(Op::Gate(_))))
            && site.is_none_or(|site| self.is_in_branch(site, of) && matches!(self.op(site), Some(Op::Subtree(_))))
    }

    fn is_key_test(&self, test: &KeyTest) -> bool {
        self.key(test.key).is_some_and(|key| key.encoding.is_scalar())
    }

    fn is_expr(&mut self, expr: &Expr) -> bool {
        let is_sound = match expr {
            Expr::Key(key) => self.key(*key).is_some(),
            Expr::KeyTest(test) => self.is_key_test(test),
            Expr::Call(function, arguments) => *function < functions().len() && arguments.len() <= 3,
            Expr::Game(function, arguments) => {
                self.functions.push((self.index, function.kind));
                (function.kind as usize) < self.layout.game_kinds.len()
                    && arguments.len() == function.params.len()
                    && arguments.len() <= MAX_ARGUMENTS
            }
            Expr::Stored(first, encoding) => self.is_stored(*first, *encoding),
            _ => true,
        };
        is_sound && self.are_exprs(expr.parts())
    }

    fn is_stored(&self, first: Word, encoding: Encoding) -> bool {
        encoding != Encoding::Object && self.is_run_of_words(first, encoding.words())
    }

    fn are_exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        exprs.into_iter().all(|expr| self.is_expr(expr))
    }

    fn is_condition(&mut self, condition: &Condition) -> bool {
        self.is_expr(&condition.expr) && self.are_keys(&condition.reads)
    }

    fn is_timer(&mut self, timer: &Timer) -> bool {
        self.takes_words(&[timer.deadline]) && self.are_exprs([&timer.length.seconds, &timer.length.jitter])
    }

    fn is_listener(&self, listener: &Listener) -> bool {
        listener.outputs.iter().all(|output| self.is_writable(output.key))
    }
}

/// Each op.
impl Verifier<'_> {
    fn is_sound(&mut self, node: &Node) -> bool {
        let child_count = self.children().count() as u32;
        let lanes = lanes_of(&node.op, child_count);
        let has_its_lanes = if lanes.is_empty() {
            node.lanes.is_empty()
        } else {
            node.lanes == lanes && self.takes_run(lanes.start, lanes.len() as u32, Owner::Lane)
        };
        let acts = node.op.calls_game().is_some_and(|game| !game.is_condition);
        has_its_lanes
            && (node.has_effect || !acts)
            && child_counts_of(&node.op).contains(&child_count)
            && self.has_sound_fields(&node.op)
    }

    fn has_sound_fields(&mut self, op: &Op) -> bool {
        match op {
            Op::InOrder(_) | Op::Reactive(_) | Op::Background(_) | Op::IfElse(_) | Op::ReactiveIfElse(_) => true,
            Op::MapResult(_) | Op::EndlessLoop(_) | Op::Uninterruptible(_) | Op::Constant(_) | Op::Reset(_) => true,
            Op::ResumingSequence(op) => self.takes_words(&[op.progress]),
            Op::Selector(op) => op.watchers.iter().all(|watcher| self.is_watcher(watcher)),
            Op::Picked(op) => self.is_picked(op),
            Op::Reconsidering(op) => self.is_picked(&op.picked) && self.is_expr(&op.margin),
            Op::Parallel(op) => self.takes_words(&[op.verdict]),
            Op::Switch(op) => self.is_case_table(&op.table),
            Op::StateMachine(op) => self.takes_words(&[op.seen, op.seen_before_state]) && self.are_routes(&op.routes),
            Op::Transition(Transition { trigger }) => {
                trigger.when.iter().all(|when| self.is_condition(when))
                    && trigger.listener.iter().all(|listener| self.is_listener(listener))
            }
            Op::Gate(op) => self.is_gate_test(&op.opens_on),
            Op::Test(Test { condition }) | Op::WaitUntil(WaitUntil { condition }) => self.is_condition(condition),
            Op::Chance(op) => self.is_expr(&op.percent),
            Op::CountedLoop(op) => self.is_expr(&op.rounds) && self.takes_words(&[op.rounds_left]),
            Op::Every(op) => self.is_expr(&op.seconds) && self.takes_words(&[op.last_beat]),
            Op::Timeout(op) => self.is_expr(&op.seconds) && self.takes_words(&[op.deadline]),
            Op::Wait(op) => self.is_timer(&op.timer),
            Op::Cooldown(op) => self.is_expr(&op.seconds) && self.takes_words(&[op.ready_at]),
            Op::UseLimit(op) => self.is_expr(&op.times) && self.takes_words(&[op.used]),
            Op::Claim(op) => self.takes_words(&[op.is_holding]),
            Op::SendEvent(SendEvent { dispatch }) => {
                self.are_exprs(dispatch.values.iter().map(|(_, value)| value))
                    && !matches!(&dispatch.to, Destination::Entity(entity) if !self.is_expr(entity))
            }
            Op::Set(Set { key, value }) | Op::Push(Push { list: key, value }) => self.is_write(*key, value),
            Op::Pop(op) => self.is_writable(op.list) && op.item.is_none_or(|item| self.is_writable(item)),
            Op::EachItem(op) => {
                self.are_keys(&[op.list]) && self.is_writable(op.item) && self.takes_words(&[op.next, op.kept])
            }
            Op::Service(Service { job, .. }) => {
                self.is_timer(&job.interval)
                    && match &job.work {
                        ServiceWork::Set(set) => self.is_write(set.key, &set.value),
                        ServiceWork::Game(game) => self.is_game_node(game, &[Role::Service]),
                    }
            }
            Op::Log(op) => self.are_exprs(&op.parts),
            Op::Subtree(op) => self
                .tree
                .interface
                .sites
                .get(op.site as usize)
                .is_some_and(|site| site.node == self.index && site.slot.is_some() == op.is_slot),
            Op::Swap(op) => (op.target as usize) < self.tree.interface.swaps.len(),
            Op::GameLeaf(GameLeaf(game)) => self.is_game_node(game, &[Role::Action, Role::Condition]),
            Op::GameControl(GameControl(game)) => {
                self.is_game_node(game, &[Role::Decorator, Role::Composite])
                    && self.children().eq(game.site.children.iter().copied())
            }
        }
    }

    fn is_write(&mut self, key: KeyIndex, value: &Expr) -> bool {
        self.is_writable(key) && self.is_expr(value)
    }

    fn is_watcher(&mut self, watcher: &Watcher) -> bool {
        let Watcher { child, gates, site, sole_test, below_gates, retry, watch } = watcher;
        self.is_child(*child)
            && self.is_top(gates, *site, *child)
            && sole_test.is_none_or(|test| gates.len() == 1 && self.is_key_test(&test))
            && below_gates
                .is_none_or(|below| gates.iter().copied().eq(*child..below) && self.is_in_branch(below, *child))
            && self.takes_words(&[*watch])
            && retry.iter().all(|retry| self.is_expr(&retry.seconds) && self.takes_words(&[retry.at]))
    }

    fn is_picked(&mut self, picked: &Picked) -> bool {
        self.children().eq(picked.children.iter().map(|&(child, _)| child))
            && self.takes_run(picked.tried, picked.children.len().div_ceil(64) as u32, Owner::Node(self.index))
            && self.are_exprs(picked.children.iter().map(|(_, rating)| rating))
    }

    fn is_case_table(&mut self, table: &CaseTable) -> bool {
        self.is_condition(&table.value)
            && table.cases.iter().all(|(child, case)| self.is_child(*child) && self.is_expr(case))
            && table.otherwise.is_none_or(|child| self.is_child(child))
    }

    fn are_routes(&self, routes: &Routes) -> bool {
        let is_transition = |node| matches!(self.op(node), Some(Op::Transition(_)));
        let is_state = |node| self.is_child(node) && !is_transition(node);
        is_state(routes.first)
            && self.children().filter(|&child| is_state(child)).count() == routes.state_count as usize
            && routes.routes.iter().all(|Route { transition, from, to }| {
                self.is_child(*transition)
                    && is_transition(*transition)
                    && from.is_none_or(is_state)
                    && to.is_none_or(is_state)
            })
    }

    fn is_gate_test(&mut self, test: &GateTest) -> bool {
        match test {
            GateTest::Condition(condition) => self.is_condition(condition),
            GateTest::Tags(_) => true,
            GateTest::Stimulus(stimulus) => {
                self.is_listener(&stimulus.listener)
                    && self.is_expr(&stimulus.seconds)
                    && self.are_keys(&stimulus.reads)
                    && self.takes_words(&[stimulus.answered, stimulus.answering])
                    && self.takes_words(stimulus.has_written.as_slice())
            }
        }
    }

    fn is_game_node(&mut self, game: &GameNode, roles: &[Role]) -> bool {
        let CallSite { node, arguments, prepared, .. } = &*game.site;
        let role = self.layout.game_kinds.get(game.kind as usize).map(|kind| kind.role);
        role.is_some_and(|role| roles.contains(&role) && game.is_condition == (role == Role::Condition))
            && *node == self.index
            && game.prepares == prepared.is_some()
            && arguments.iter().all(|argument| {
                self.is_expr(&argument.input) && argument.output.iter().all(|(key, _)| self.is_writable(*key))
            })
            && prepared.iter().all(|prepared| {
                self.takes_words(prepared.seed.as_slice())
                    && prepared.arguments.iter().all(|(expr, first, encoding)| {
                        self.is_expr(expr)
                            && self.is_stored(*first, *encoding)
                            && self.takes_run(*first, encoding.words(), Owner::Node(self.index))
                    })
            })
    }
}

/// The words in which an op keeps its children's cursors.
fn lanes_of(op: &Op, child_count: u32) -> Range<Word> {
    let (first, count) = match *op {
        Op::Parallel(Parallel { lanes, .. }) | Op::Background(Background { lanes, .. }) => (lanes, child_count),
        Op::Reactive(Reactive { lane, .. })
        | Op::ReactiveIfElse(ReactiveIfElse { lane })
        | Op::Timeout(Timeout { lane, .. })
        | Op::Uninterruptible(Uninterruptible { lane })
        | Op::Service(Service { lane, .. }) => (lane, 1),
        _ => (0, 0),
    };
    first..first.saturating_add(count)
}

fn child_counts_of(op: &Op) -> std::ops::RangeInclusive<u32> {
    match op {
        Op::InOrder(_) | Op::ResumingSequence(_) | Op::Selector(_) | Op::Reactive(_) | Op::Picked(_) => 1..=u32::MAX,
        Op::Reconsidering(_) | Op::Parallel(_) | Op::Switch(_) | Op::StateMachine(_) => 1..=u32::MAX,
        // The game says how many children its own kinds take.
        Op::GameControl(_) => 0..=u32::MAX,
        Op::IfElse(_) | Op::ReactiveIfElse(_) => 2..=3,
        Op::Background(_) => 2..=2,
        Op::Gate(_) | Op::Chance(_) | Op::MapResult(_) | Op::CountedLoop(_) | Op::EndlessLoop(_) | Op::Every(_) => {
            1..=1
        }
        Op::Timeout(_) | Op::Cooldown(_) | Op::UseLimit(_) | Op::Claim(_) | Op::Uninterruptible(_) => 1..=1,
        Op::EachItem(_) | Op::Service(_) => 1..=1,
        Op::Wait(_) => 0..=1,
        // A state machine whose states are all disabled is a constant, above its transitions.
        Op::Constant(_) => 0..=u32::MAX,
        Op::Transition(_) | Op::Test(_) | Op::WaitUntil(_) | Op::Reset(_) | Op::SendEvent(_) | Op::Set(_) => 0..=0,
        Op::Push(_) | Op::Pop(_) | Op::Log(_) | Op::Subtree(_) | Op::Swap(_) | Op::GameLeaf(_) => 0..=0,
    }
}
