//! Nodes that the game implements, and describes itself.

use regraft_formats::Role;

use super::service::service;
use crate::base::hash;
use crate::compile::{Builder, GameTraits, shape};
use crate::program::ops::{Argument, CallSite, GameControl, GameLeaf, GameNode, ServiceWork};
use crate::program::{GameKindIndex, Op};

pub(in crate::compile) fn game_node(builder: &mut Builder, kind: GameKindIndex, traits: GameTraits) -> Op {
    let role = builder.description.role;
    builder.add_to_shape(shape::role(role));
    let is_condition = role == Role::Condition;
    let site = CallSite {
        kind: builder.doc.kind.as_str().into(),
        node: builder.index,
        may_write: !is_condition,
        arguments: arguments(builder),
        children: Box::default(),
    };
    let mut game = GameNode {
        site: Box::new(site),
        kind,
        cell: if traits.has_state { builder.cell() } else { 0 },
        has_state: traits.has_state,
        is_condition,
        is_external: traits.is_external,
    };
    if !is_condition {
        builder.has_effect();
    }
    match role {
        Role::Service => service(builder, ServiceWork::Game(game)),
        Role::Decorator | Role::Composite => {
            game.site.children = builder.children().iter().map(|child| child.index).collect();
            Op::GameControl(GameControl(game))
        }
        _ => Op::GameLeaf(GameLeaf(game)),
    }
}

fn arguments(builder: &mut Builder) -> Box<[Argument]> {
    let params = builder.description.params.iter();
    let arguments = params.map(|(name, param)| {
        let (input, output) = builder.game_argument(name, param);
        Argument { name: name.as_str().into(), hash: hash(name), direction: param.direction, input, output }
    });
    arguments.collect()
}
