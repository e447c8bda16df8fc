//! Nodes that the game implements, and describes itself.

use regraft_formats::{ParamType, Role};

use super::service::service;
use crate::base::hash;
use crate::compile::{Builder, shape};
use crate::program::ops::{Argument, CallSite, GameControl, GameLeaf, GameNode, Prepared, Scalars, ServiceWork};
use crate::program::{Encoding, Expr, GameKindIndex, GameTraits, Lifetime, Op, Packing};

pub(in crate::compile) fn game_node(builder: &mut Builder, kind: GameKindIndex, traits: GameTraits) -> Op {
    let role = builder.description.role;
    builder.add_to_shape(shape::role(role));
    let is_condition = role == Role::Condition;
    let mut arguments = arguments(builder);
    let prepared = prepare(builder, &mut arguments);
    let prepares = prepared.is_some();
    let site = CallSite {
        kind: builder.doc.kind.as_str().into(),
        node: builder.index,
        may_write: !is_condition,
        scalars: Scalars::of(&arguments, builder.keys()),
        arguments,
        prepared,
        children: Box::default(),
    };
    let mut game = GameNode {
        site: Box::new(site),
        kind,
        cell: 0,
        has_state: traits.has_state,
        is_condition,
        is_external: traits.is_external,
        prepares,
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

/// Moves each argument that needs more than keys into words of its own.
fn prepare(builder: &mut Builder, arguments: &mut [Argument]) -> Option<Box<Prepared>> {
    let description = builder.description;
    let mut prepared = Prepared { rolls_in_each_call: description.role == Role::Service, ..Prepared::default() };
    let needs_more = |part: &Expr| matches!(part, Expr::Time | Expr::Me | Expr::Random(_) | Expr::Game(..));
    for (argument, param) in arguments.iter_mut().zip(description.params.values()) {
        let ParamType::Value(ty) = &param.ty else { continue };
        if !argument.input.has(&needs_more) {
            continue;
        }
        let encoding = Encoding::of(ty);
        if encoding == Encoding::Object {
            let message = format!("`{}` has type {ty}, so its expression can only read keys", argument.name);
            builder.error(&["args", &argument.name], message, "set a key to it first, and name that key here");
            continue;
        }
        if argument.input.has(&|part| matches!(part, Expr::Random(_))) && prepared.seed.is_none() {
            prepared.seed = Some(builder.word("seed"));
        }
        let first = builder.unnamed_words(encoding.words() as usize);
        for part in 0..encoding.words() {
            let name = format!("argument {} {part}", argument.name);
            builder.add_field(&name, None, Lifetime::Run, first + part, Packing::Whole);
        }
        let source = std::mem::replace(&mut argument.input, Expr::Stored(first, encoding));
        prepared.arguments.push((source, first, encoding));
    }
    (!prepared.arguments.is_empty()).then(|| Box::new(prepared))
}
