//! The functions that a node's expressions call.

use regraft_formats::expression::{self, Expression, Syntax};
use regraft_formats::{Arg, Json, Node, ParamType};

use super::keys::Section;
use super::kinds::Kinds;

/// One place where a node calls a function.
pub struct CallPlace {
    section: Section,
    param: String,
    pub function: String,
    /// Where in the argument's text the function's name starts.
    start: usize,
}

/// Each call in a node's own arguments, from left to right.
pub fn calls(node: &Node, kinds: &Kinds) -> Vec<CallPlace> {
    let mut found = Vec::new();
    for section in [Section::Args, Section::Branch, Section::Values] {
        for (name, arg) in section.of(node) {
            let ty = || Some(&kinds.description(node)?.params.get(name)?.ty);
            let text = match arg {
                Arg::Expr(text) => text,
                Arg::Literal(Json::String(text)) if text.contains('(') => text,
                _ => continue,
            };
            let is_always_expression = section == Section::Branch
                || (section == Section::Args && matches!(ty(), Some(ParamType::Condition | ParamType::Expression)));
            let parsed = expression::parse(text).ok().filter(|_| is_always_expression || matches!(arg, Arg::Expr(_)));
            let mut parts: Vec<&Expression> = parsed.iter().collect();
            while let Some(part) = parts.pop() {
                if let Syntax::Call(function, _) = &part.syntax
                    && let Some(offset) = text[part.span.clone()].find(function.as_str())
                {
                    let start = part.span.start + offset;
                    found.push(CallPlace { section, param: name.clone(), function: function.clone(), start });
                }
                parts.extend(part.parts().iter().rev());
            }
        }
    }
    found
}

/// Whether `node` watches an expression that calls the game, and so polls. Its children's scores and cases count.
pub fn polls(node: &Node, kinds: &Kinds) -> bool {
    let Some(description) = kinds.description(node).filter(|kind| kind.traits.polls) else { return false };
    let of_children = node.children.iter().filter(|_| !description.branch_params.is_empty());
    let of_children = of_children.flat_map(|child| calls(child, kinds)).filter(|call| call.section == Section::Branch);
    let own = calls(node, kinds).into_iter().filter(|call| call.section == Section::Args);
    own.chain(of_children).any(|call| kinds.functions().any(|function| function.name == call.function))
}

pub fn rename_calls(node: &mut Node, kinds: &Kinds, old: &str, new: &str) {
    for call in calls(node, kinds).into_iter().rev().filter(|call| call.function == old) {
        if let Some(Arg::Expr(text) | Arg::Literal(Json::String(text))) = call.section.of_mut(node).get_mut(&call.param)
        {
            text.replace_range(call.start..call.start + old.len(), new);
        }
    }
}
