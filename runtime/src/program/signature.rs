//! What a game has registered, without its code.

use std::sync::Arc;

use regraft_terms::{Direction, Role, Type};

use crate::base::Value;

/// Register a node under this name to run every node of its role that the project declares and the game doesn't
/// implement. Designers can then use an action before a programmer has written it.
pub const ANY_DECLARED: &str = "*";

/// One of a game's nodes, or one of its functions.
#[derive(Clone)]
pub(crate) struct Registered {
    pub name: String,
    pub signature: Signature,
    pub traits: GameTraits,
    /// Its signature, and what only people need to know.
    #[cfg(feature = "files")]
    pub description: regraft_formats::NodeDescription,
}

/// What a game's code and a compiled tree must agree on.
#[derive(Clone)]
pub(crate) struct Signature {
    pub role: Role,
    pub params: Vec<Parameter>,
    /// For a function, the type of its result.
    pub returns: Option<Type>,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub name: Arc<str>,
    pub ty: Type,
    pub direction: Direction,
    pub default: Option<Value>,
}

/// What a compiled tree must know of a game's code for a node.
#[derive(Clone, Copy, Default)]
pub(crate) struct GameTraits {
    pub has_state: bool,
    pub is_external: bool,
}

impl Registered {
    /// One that has no parameters yet.
    pub fn new(name: &str, role: Role, traits: GameTraits) -> Self {
        Self {
            name: name.to_owned(),
            signature: Signature { role, params: Vec::new(), returns: None },
            traits,
            #[cfg(feature = "files")]
            description: regraft_formats::NodeDescription::new(role),
        }
    }

    /// It takes the place of any other of its name.
    pub fn add_param(&mut self, param: Parameter) {
        #[cfg(feature = "files")]
        {
            use regraft_formats::Param;
            let default = param.default.as_ref().map(Value::to_json);
            let described = Param { direction: param.direction, default, ..Param::new(param.ty.clone()) };
            self.description.params.insert(param.name.to_string(), described);
        }
        match self.signature.params.iter_mut().find(|other| other.name == param.name) {
            Some(other) => *other = param,
            None => self.signature.params.push(param),
        }
    }

    pub fn set_result(&mut self, ty: Type) {
        #[cfg(feature = "files")]
        self.description.returns.replace(ty.clone());
        self.signature.returns = Some(ty);
    }
}

/// The last of the `registered` that has this name and role.
pub(crate) fn implementation<'a>(name: &str, role: Role, registered: &'a [Registered]) -> Option<&'a Registered> {
    registered.iter().rfind(|node| node.name == name && node.signature.role == role)
}
