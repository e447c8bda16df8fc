//! Fits a bundle's trees to the game that loads it.
//!
//! Files are compiled against what the game has registered, and a bundle against what the project declares. Where
//! those differ, a tree would run otherwise than it did from its file, so it doesn't run.

use std::sync::Arc;

use regraft_terms::{Problem, Role, Type, tree_file};

use crate::base::{Value, ValueType};
use crate::program::ops::{Argument, Scalars};
use crate::program::{
    ANY_DECLARED, Expr, GameKind, GameKindIndex, GameTraits, NodeIndex, Parameter, ROOT, Registered, Signature,
    TreeParts, functions, implementation,
};

const EXPORT_AGAIN: &str = "export the game's nodes to the project, and pack it again";

pub(super) struct Fitting {
    /// For each of the bundle's kinds, the game's code, or why there is none that fits.
    kinds: Vec<Result<Code, Misfit>>,
    /// The game's nodes that the project doesn't declare. One may have been meant to hide a built-in.
    undeclared: Vec<String>,
    /// A function of the game's that the project doesn't declare, and that has a built-in's name.
    hiding_function: Option<String>,
}

struct Code {
    traits: GameTraits,
    /// The declared parameters that the game doesn't have, each with what a tree that leaves it out has for it.
    unread: Vec<(Arc<str>, Value)>,
    /// The declared defaults that the game's parameters don't have.
    lost_defaults: Vec<(Arc<str>, Value)>,
}

impl Code {
    fn new(own: &Registered, declared: &Signature) -> Self {
        let mut code = Self { traits: own.traits, unread: Vec::new(), lost_defaults: Vec::new() };
        for param in &declared.params {
            let ty = ValueType::plain(as_stored(&param.ty));
            let default = param.default.as_ref().and_then(|default| ty.fit(default));
            match own.signature.params.iter().find(|own| own.name == param.name) {
                None => code.unread.push((param.name.clone(), default.unwrap_or_else(|| ty.empty_value()))),
                Some(own) if own.default.is_none() => {
                    code.lost_defaults.extend(default.map(|it| (param.name.clone(), it)))
                }
                Some(_) => {}
            }
        }
        code
    }

    /// Whether the tree gives what the game would pass over, or counts on a default that the game has given up.
    fn cannot_take(&self, argument: &Argument) -> bool {
        let is = |value: &Value| matches!(&argument.input, Expr::Const(own) if own == value);
        self.unread.iter().any(|(name, usual)| *name == argument.name && !is(usual))
            || self.lost_defaults.iter().any(|(name, default)| *name == argument.name && is(default))
    }
}

fn differing(what: &str, kind: &str) -> Misfit {
    Misfit { message: format!("this game and the bundle differ in {what} of `{kind}`"), fix: EXPORT_AGAIN }
}

struct Misfit {
    message: String,
    fix: &'static str,
}

impl Fitting {
    /// There is a signature for each of the `kinds`.
    pub fn new(kinds: &[GameKind], signatures: &[Signature], registered: &[Registered]) -> Self {
        let nodes = registered.iter().filter(|node| node.signature.role != Role::Function && node.name != ANY_DECLARED);
        let undeclared = nodes.map(|node| &*node.name).filter(|&name| kinds.iter().all(|kind| kind.name != name));
        let hides_built_in = |own: &&Registered| {
            let is_declared = kinds.iter().any(|kind| kind.role == Role::Function && kind.name == own.name);
            own.signature.role == Role::Function && !is_declared && functions().iter().any(|it| it.name == own.name)
        };
        Self {
            hiding_function: registered.iter().find(hides_built_in).map(|own| own.name.to_string()),
            kinds: kinds.iter().zip(signatures).map(|(kind, declared)| code_for(kind, declared, registered)).collect(),
            undeclared: undeclared.map(str::to_owned).collect(),
        }
    }

    /// Tells each game node of its code, and gives the errors of those that have none. `calls` has the game's
    /// functions that the tree calls, each with the node that does.
    pub fn fit(&self, tree: &mut TreeParts, calls: &[(NodeIndex, GameKindIndex)]) -> Vec<Problem> {
        let mut errors = Vec::new();
        let mut refuse = |node: NodeIndex, Misfit { message, fix }: &Misfit| {
            let problem = Problem::error(&tree_file(&tree.interface.name), message);
            errors.push(problem.on_node(&tree.layout.node(node).id).with_fix(*fix));
        };
        // Compiled code doesn't say which built-ins it calls, so every tree is refused.
        if let Some(name) = &self.hiding_function {
            let message = format!("this game has its own `{name}`, and the bundle has the built-in");
            refuse(ROOT, &Misfit { message, fix: EXPORT_AGAIN });
        }
        for (index, node) in (0..).zip(&mut tree.nodes) {
            let kind = &tree.layout.node(index).kind;
            let Some(game) = node.op.calls_game_mut() else {
                if self.undeclared.iter().any(|name| **name == **kind) {
                    let message = format!("this game has its own `{kind}`, and the bundle has the built-in");
                    refuse(index, &Misfit { message, fix: EXPORT_AGAIN });
                }
                continue;
            };
            game.site.scalars = Scalars::of(&game.site.arguments, &tree.interface.keys);
            match &self.kinds[game.kind as usize] {
                Ok(code) => {
                    game.has_state = code.traits.has_state;
                    game.is_external = code.traits.is_external;
                    if let Some(argument) = game.site.arguments.iter().find(|argument| code.cannot_take(argument)) {
                        refuse(index, &differing(&format!("the parameter `{}`", argument.name), kind));
                    }
                }
                Err(misfit) => refuse(index, misfit),
            }
        }
        for &(node, kind) in calls {
            if let Err(misfit) = &self.kinds[kind as usize] {
                refuse(node, misfit);
            }
        }
        errors
    }
}

fn code_for(kind: &GameKind, declared: &Signature, registered: &[Registered]) -> Result<Code, Misfit> {
    let GameKind { name, role } = kind;
    // A function and a node may share a name.
    let is_it =
        |own: &&Registered| own.name == *name && (own.signature.role == Role::Function) == (*role == Role::Function);
    let Some(own) = registered.iter().rfind(is_it) else {
        let missing =
            || Misfit { message: format!("this game doesn't implement `{name}`"), fix: "register it in the game" };
        return implementation(ANY_DECLARED, *role, registered)
            .map(|stand_in| Code { traits: stand_in.traits, unread: Vec::new(), lost_defaults: Vec::new() })
            .ok_or_else(missing);
    };
    match difference(&own.signature, declared) {
        Some(what) => Err(differing(&what, name)),
        None => Ok(Code::new(own, declared)),
    }
}

/// A node that is `declared` with more parameters still fits the trees that leave those out.
fn difference(own: &Signature, declared: &Signature) -> Option<String> {
    if own.role != declared.role {
        return Some("the role".to_owned());
    }
    if own.returns.as_ref().map(as_stored) != declared.returns.as_ref().map(as_stored) {
        return Some("the result".to_owned());
    }
    if let Some(extra) = declared.params.get(own.params.len()).filter(|_| own.role == Role::Function) {
        return Some(format!("the parameter `{}`", extra.name));
    }
    own.params.iter().enumerate().find_map(|(place, param)| {
        let other = match own.role {
            // A call gives them in order.
            Role::Function => declared.params.get(place).filter(|other| other.name == param.name),
            _ => declared.params.iter().find(|other| other.name == param.name),
        };
        (!other.is_some_and(|other| is_alike(param, other))).then(|| format!("the parameter `{}`", param.name))
    })
}

fn is_alike(own: &Parameter, declared: &Parameter) -> bool {
    let ty = ValueType::plain(as_stored(&own.ty));
    let default = |param: &Parameter| param.default.as_ref().and_then(|default| ty.fit(default));
    ty.ty == as_stored(&declared.ty)
        && own.direction == declared.direction
        && default(own).is_none_or(|own| own == default(declared).unwrap_or_else(|| ty.empty_value()))
}

/// A game may read an enum's value as the text that it is.
fn as_stored(ty: &Type) -> Type {
    match ty {
        Type::Enum(_) => Type::String,
        Type::List(item) => Type::List(Box::new(as_stored(item))),
        other => other.clone(),
    }
}
