//! What a bundle stores of values, keys, trees and the project. A change here is a new [format](super::envelope).

use std::sync::Arc;

use regraft_terms::expression::Operator;
use regraft_terms::{Direction, Preemption, Role, Type};

use super::encoding::{Reader, packed, packed_choices, packed_enums, packed_structs};
use crate::base::{Entity, Literal, Value, ValueType, hash};
use crate::program::{
    Archetype, Condition, Encoding, EventLayout, EventSwap, Expr, Field, GameFunction, GameKind, Interface, KeyInfo,
    KeySource, KeyTest, Lasting, Layout, Lifetime, Node, NodeIndex, NodeName, Outcome, Outcomes, Packing, Parameter,
    ProjectLayout, ROOT, Remap, Signature, Site, SwapTarget, Tag, Top, TreeParts, ValueDecl, WorldKey,
};

packed_choices! {
    Direction [In, Out, InOut]
    Encoding [Bool, Int, Float, Entity, Vec2, Vec3, Object]
    KeySource [World, Group, Actor, Required, Output, Local]
    Lasting [Uses, ReadyAt, Answered]
    Operator [
        Or, And, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Add, Subtract, Multiply, Divide, Remainder
    ]
    Outcome [Success, Failure]
    Preemption [Blocks, PassesThrough, OnRequest, Always]
    Role [Action, Condition, Decorator, Composite, Service, Function]
}

packed_enums! {
    Value {
        0 => Bool(flag),
        1 => Int(number),
        2 => Float(number),
        3 => String(text),
        4 => Vec2(parts),
        5 => Vec3(parts),
        6 => Entity(entity),
        7 => List(items),
    }
    Expr {
        0 => Const(value),
        1 => Key(key),
        2 => KeyTest(test),
        3 => Not(inner),
        4 => ToFloat(inner),
        5 => Binary(operator, both),
        6 => Choose(parts),
        7 => List(items),
        8 => Part(vector, index),
        9 => Index(parts),
        10 => Call(function, arguments),
        11 => Time,
        12 => Me,
        13 => Random(bounds),
        14 => Game(function, arguments),
        15 => Due(operator, rate, both),
        16 => Polled(parts),
        17 => Stored(word, encoding),
    }
    Lifetime {
        0 => Run,
        1 => Mount,
        2 => Agent(lasting),
    }
    Packing {
        0 => Whole,
        1 => Bit(bit),
        2 => Equals(value),
    }
    Remap {
        0 => Key(key),
        1 => Literal(literal),
    }
}

packed_structs! {
    Archetype { tree, keys, tags, slots, group }
    Condition { expr, reads, text }
    EventLayout { values, swaps }
    EventSwap { with, slot, tree }
    Field { node, child, name, lifetime, word, packing }
    GameFunction { name, kind, params, required_count, returns }
    GameKind { name, role }
    KeyTest { key, low, span }
    Literal { value, text }
    Outcomes { success, failure }
    Parameter { name, ty, direction, default }
    ProjectLayout { world, tags, game_kinds, group_keys, tokens, events, archetypes }
    Signature { role, params, returns }
    Site { node, node_id, copy, slot, old_names, default, remap, accepts, preemption_above, depth }
    SwapTarget { node_id, slot, tree }
    Tag { name, old_names; is_declared = true }
    Top { gates, site }
    ValueDecl { name, old_names, ty, default }
    ValueType { ty, variants }
}

// `Entity::NONE` is the only one that most projects have, and so takes no room.
packed!(for Entity: |entity, out| out.put(&!entity.0), |input| Self(!input.get::<u64>()));

packed! {
    for Type:
    |ty, out| {
        let item = ty.item().unwrap_or(ty);
        out.put(&ty.item().is_some());
        out.put(&Self::BUILT_IN.iter().take_while(|other| *other != item).count());
        if let Self::Enum(name) = item {
            out.put(name);
        }
    },
    |input| {
        let (is_list, place): (bool, usize) = input.get();
        let item = Self::BUILT_IN.get(place).cloned().unwrap_or_else(|| Self::Enum(input.get()));
        if is_list { Self::List(Box::new(item)) } else { item }
    },
}

packed! {
    for WorldKey:
    |key, out| {
        out.put(&key.name);
        out.put(&key.old_names);
        out.put(&key.ty);
        out.put(&key.default);
    },
    |input| {
        let ValueDecl { name, old_names, ty, default } = input.get();
        Self { hash: hash(&name), name, old_names, ty, default, is_declared: true }
    },
}

packed! {
    for KeyInfo:
    |key, out| {
        out.put(&key.name);
        out.put(&key.old_names);
        out.put(&key.ty);
        out.put(&key.default);
        out.put(&(key.source, key.offset));
    },
    |input| {
        let ValueDecl { name, old_names, ty, default } = input.get();
        let (source, offset) = input.get();
        Self { hash: hash(&name), encoding: Encoding::of(&ty.ty), name, old_names, ty, default, source, offset }
    },
}

#[cfg(feature = "files")]
pub(super) fn write_tree(tree: &crate::program::Tree) -> Vec<u8> {
    let mut out = super::encoding::Writer::default();
    let Interface { is_main, keys, sites, swaps, outcomes, content, depth, .. } = &tree.interface;
    out.put(keys);
    out.put(sites);
    out.put(swaps);
    out.put(&(*is_main, *outcomes));
    out.put(&(*content, *depth));

    out.put(&tree.nodes.len());
    for (index, (node, name)) in (0..).zip(tree.nodes.iter().zip(&tree.layout.nodes)) {
        out.put(&(node.end - index));
        out.put(&node.op);
        out.put(&node.lanes);
        out.put(&node.has_effect);
        out.put(&name.id);
        out.put(&name.kind);
        out.put(&[name.copy, name.content]);
        out.put(&name.detail);
    }
    let watchers: std::collections::BTreeSet<_> = tree.nodes.iter().map(|node| node.watched_by).collect();
    out.put(&watchers.into_iter().filter(|&node| node != Node::UNWATCHED).collect::<Vec<_>>());
    out.put(&tree.layout.fields);
    out.put(&tree.top);
    out.put(&tree.words_not_in_format_1);
    out.put(&tree.chosen_tags);
    out.put(&[tree.key_words, tree.word_count, tree.object_count]);
    out.put(&tree.shape);
    out.finish()
}

pub(super) fn read_tree(name: &Arc<str>, input: &mut Reader) -> TreeParts {
    let name = name.clone();
    let keys: Arc<[KeyInfo]> = input.get();
    let sites: Arc<[Site]> = input.get();
    let swaps = input.get();
    let (is_main, outcomes) = input.get();
    let (content, depth) = input.get();
    let (nodes, names) = read_nodes(input);
    let watchers = input.get::<Vec<NodeIndex>>().into_iter().collect();
    let layout = Layout {
        nodes: names.into(),
        fields: input.get(),
        keys: keys.iter().map(|key| key.name.clone()).collect(),
        old_key_names: keys.iter().map(|key| key.old_names.clone()).collect(),
        sites: sites.iter().map(|site| site.node).collect(),
        content,
    };
    let slot_names = Arc::new(sites.iter().filter_map(|site| site.slot.clone()).collect());
    let node_count = nodes.len();
    TreeParts {
        interface: Interface { name, is_main, keys, sites, slot_names, swaps, outcomes, content, node_count, depth },
        nodes,
        layout,
        watchers,
        top: input.get(),
        words_not_in_format_1: input.get(),
        chosen_tags: input.get(),
        key_words: input.get(),
        word_count: input.get(),
        object_count: input.get(),
        shape: input.get(),
    }
}

/// Each node says only how large its branch is, so whatever can be read is a tree.
fn read_nodes(input: &mut Reader) -> (Vec<Node>, Vec<NodeName>) {
    let count: NodeIndex = input.get();
    let room = input.rest().len().min(count as usize);
    let mut nodes: Vec<Node> = Vec::with_capacity(room);
    let mut names = Vec::with_capacity(room);
    for position in 0..count {
        let mut parent = position.saturating_sub(1);
        while parent != ROOT && nodes[parent as usize].end <= position {
            parent = nodes[parent as usize].parent;
        }
        let end = position.saturating_add(input.get());
        let fits = nodes.get(parent as usize).map_or(end == count, |parent| position < end && end <= parent.end);
        if !fits {
            return input.fail("its nodes make no tree");
        }
        let node = nodes.push_mut(Node { end, ..Node::new(input.get(), parent) });
        node.lanes = input.get();
        node.has_effect = input.get();
        let (id, kind) = input.get();
        let [copy, content] = input.get();
        let name = names.push_mut(NodeName { id, kind, parent, position, copy, content, detail: input.get() });
        node.is_hidden = name.is_hidden();
    }
    (nodes, names)
}
