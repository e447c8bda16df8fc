//! Fits a bundle's trees to the game that loads it.
//!
//! Files are compiled against what the game has registered, and a bundle against what the project declares. Where
//! those differ, a tree would run otherwise than it did from its file, so it doesn't run.

use regraft_terms::{Problem, Role, Type, tree_file};

use crate::base::ValueType;
use crate::program::ops::Scalars;
use crate::program::{
    ANY_DECLARED, GameKind, GameKindIndex, GameTraits, NodeIndex, Parameter, ROOT, Registered, Signature, TreeParts,
    functions, implementation,
};

const EXPORT_AGAIN: &str = "export the game's nodes to the project, and pack it again";

pub(super) struct Fitting {
    /// For each of the bundle's kinds, the game's code, or why there is none that fits.
    kinds: Vec<Result<GameTraits, Misfit>>,
    /// The game's nodes that the project doesn't declare. One may have been meant to hide a built-in.
    undeclared: Vec<String>,
    /// A function of the game's that the project doesn't declare, and that has a built-in's name.
    hiding_function: Option<String>,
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
                Ok(traits) => {
                    game.has_state = traits.has_state;
                    game.is_external = traits.is_external;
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

fn code_for(kind: &GameKind, declared: &Signature, registered: &[Registered]) -> Result<GameTraits, Misfit> {
    let GameKind { name, role } = kind;
    // A function and a node may share a name.
    let is_it =
        |own: &&Registered| own.name == *name && (own.signature.role == Role::Function) == (*role == Role::Function);
    let Some(own) = registered.iter().rfind(is_it) else {
        let missing =
            || Misfit { message: format!("this game doesn't implement `{name}`"), fix: "register it in the game" };
        return implementation(ANY_DECLARED, *role, registered).map(|stand_in| stand_in.traits).ok_or_else(missing);
    };
    match difference(&own.signature, declared) {
        Some(what) => {
            Err(Misfit { message: format!("this game and the bundle differ in {what} of `{name}`"), fix: EXPORT_AGAIN })
        }
        None => Ok(own.traits),
    }
}

/// A node that is `declared` with more parameters still fits: the game only doesn't read them.
fn difference(own: &Signature, declared: &Signature) -> Option<String> {
    if own.role != declared.role {
        return Some("the role".to_owned());
    }
    if own.returns.as_ref().map(as_stored) != declared.returns.as_ref().map(as_stored) {
        return Some("the result".to_owned());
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
