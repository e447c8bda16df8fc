//! Works out types that the files don't state. Keys and parameters that meet anywhere must share one.

use std::collections::HashMap;

use super::script;
use crate::expression::{Expression, Operator, Syntax};
use crate::read::MAX_EXACT_FLOAT;
use crate::{Json, Type};

/// How many of a port's literals each use of a key is held against, which keeps the work linear.
const MAX_SAMPLES: usize = 64;

/// What has a type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Typed {
    /// A key of the tree with this index.
    Key(usize, String),
    /// A parameter of a game's node.
    Param(String, String),
}

/// A set of things that share a type.
pub(super) type Class = usize;

/// What is known of one class's type.
#[derive(Default)]
struct Facts {
    /// The class that it has been joined to.
    joined: Option<Class>,
    certain: Option<Type>,
    likely: Option<Type>,
    literals: Vec<Json>,
}

#[derive(Default)]
pub(super) struct Inference {
    facts: Vec<Facts>,
    classes: HashMap<Typed, Class>,
    lists: Vec<ListOf>,
}

/// Says that one class holds lists of another.
struct ListOf {
    list: Class,
    item: Class,
}

impl Inference {
    pub fn class(&mut self, typed: Typed) -> Class {
        *self.classes.entry(typed).or_insert_with(|| {
            self.facts.push(Facts::default());
            self.facts.len() - 1
        })
    }

    /// A new class, for a value that is no key or parameter.
    pub fn unnamed(&mut self, ty: Option<Type>) -> Class {
        self.facts.push(Facts { certain: ty, ..Facts::default() });
        self.facts.len() - 1
    }

    /// The class that holds the facts of all that are joined with this one. It shortens the way there as it goes.
    fn top(&mut self, mut class: Class) -> Class {
        while let Some(above) = self.facts[class].joined {
            self.facts[class].joined = self.facts[above].joined.or(Some(above));
            class = above;
        }
        class
    }

    fn facts(&mut self, class: Class) -> &mut Facts {
        let top = self.top(class);
        &mut self.facts[top]
    }

    /// If two uses disagree, the type is string, since any value can be written as text.
    pub fn must_hold(&mut self, class: Class, ty: Type) {
        let certain = &mut self.facts(class).certain;
        *certain = Some(match certain.take() {
            Some(other) if other.accepts(&ty) => other,
            Some(other) if !ty.accepts(&other) => Type::String,
            _ => ty,
        });
    }

    /// The first guess stands.
    pub fn guess(&mut self, class: Class, ty: Type) {
        self.facts(class).likely.get_or_insert(ty);
    }

    pub fn add_literal(&mut self, class: Class, json: &Json, is_textual: bool) {
        if is_blank(json) {
            return;
        }
        if json.is_string() && !is_textual {
            self.must_hold(class, Type::String);
        }
        self.facts(class).literals.push(json.clone());
    }

    pub fn add_list(&mut self, list: Class, item: Class) {
        self.lists.push(ListOf { list, item });
    }

    pub fn join(&mut self, a: Class, b: Class) -> Class {
        let mut tops = [self.top(a), self.top(b)];
        tops.sort_by_key(|&top| self.facts[top].literals.len());
        let [smaller, larger] = tops;
        if smaller != larger {
            let old = std::mem::replace(&mut self.facts[smaller], Facts { joined: Some(larger), ..Facts::default() });
            if let Some(ty) = old.certain {
                self.must_hold(larger, ty);
            }
            if let Some(ty) = old.likely {
                self.guess(larger, ty);
            }
            self.facts[larger].literals.extend(old.literals);
        }
        larger
    }

    /// The type of `key`, if joining it to `input` would turn it into text.
    pub fn misfit(&mut self, input: Class, key: Class) -> Option<Type> {
        let ty = self.facts(key).certain.clone().filter(|ty| *ty != Type::String)?;
        let wide = if ty == Type::Int { &Type::Float } else { &ty };
        let input = self.facts(input);
        let fits = input.certain.as_ref().is_none_or(|other| wide.accepts(other))
            && input.literals.iter().take(MAX_SAMPLES).all(|json| fit(json, wide).is_some());
        (!fits).then_some(ty)
    }

    /// Learns what an expression in `tree` says of its keys, and gives the class of its value.
    pub fn learn(&mut self, tree: usize, expression: &Expression) -> Class {
        let parts: Vec<Class> = expression.parts().iter().map(|part| self.learn(tree, part)).collect();
        let certain = match &expression.syntax {
            Syntax::Name(name) => return self.class(Typed::Key(tree, name.clone())),
            Syntax::Bool(_) => Type::Bool,
            Syntax::Int(_) => Type::Int,
            Syntax::Float(_) => Type::Float,
            Syntax::String(_) => Type::String,
            Syntax::Negate(_) => return parts[0],
            Syntax::Choose(_) => {
                self.guess(parts[0], Type::Bool);
                return self.join(parts[1], parts[2]);
            }
            Syntax::Not(_) | Syntax::Binary(Operator::And | Operator::Or, _) => {
                for part in parts {
                    self.guess(part, Type::Bool);
                }
                Type::Bool
            }
            Syntax::Binary(operator, _) => {
                let both = self.join(parts[0], parts[1]);
                if !matches!(operator, Operator::Equal | Operator::NotEqual) {
                    self.must_hold(both, Type::Int);
                }
                match operator {
                    Operator::Divide => Type::Float,
                    _ if script::opposite(*operator).is_some() => Type::Bool,
                    _ => return both,
                }
            }
            _ => return self.unnamed(None),
        };
        self.unnamed(Some(certain))
    }

    pub fn decide(mut self) -> HashMap<Typed, Type> {
        for ListOf { list, item } in std::mem::take(&mut self.lists) {
            if let Some(ty) = self.facts(list).certain.as_ref().and_then(Type::item).cloned() {
                self.must_hold(item, ty);
            }
            self.guess(item, Type::Entity);
            let item = self.facts(item).decide();
            self.must_hold(list, Type::List(Box::new(item.item().unwrap_or(&item).clone())));
        }
        let types: Vec<Type> = self.facts.iter().map(Facts::decide).collect();
        let classes = std::mem::take(&mut self.classes);
        classes.into_iter().map(|(typed, class)| (typed, types[self.top(class)].clone())).collect()
    }
}

impl Facts {
    fn decide(&self) -> Type {
        let list = |item| Type::List(Box::new(item));
        let candidates = match &self.certain {
            Some(Type::Int) => vec![Type::Int, Type::Float],
            Some(certain) => vec![certain.clone()],
            None if self.literals.is_empty() => self.likely.iter().cloned().collect(),
            None if self.literals.iter().all(Json::is_array) => {
                [Type::Float, Type::Bool, Type::String].map(list).into()
            }
            None => vec![Type::Float, Type::Bool],
        };
        let fits = |ty: &Type| self.literals.iter().all(|json| fit(json, ty).is_some());
        candidates.into_iter().find(fits).unwrap_or(Type::String)
    }
}

/// Editors write an empty value for a setting that wasn't filled in.
pub(super) fn is_blank(json: &Json) -> bool {
    json.is_null() || json == ""
}

/// A literal as a value of this type, if that loses nothing.
pub(super) fn fit(json: &Json, ty: &Type) -> Option<Json> {
    let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
    let number = || {
        // A leading zero, as in `007`, would be lost in a number.
        let is_code = text.len() > 1 && text.starts_with('0') && !text.starts_with("0.");
        text.trim().parse::<f64>().ok().filter(|number| !is_code && number.abs() < MAX_EXACT_FLOAT)
    };
    match ty {
        Type::String => Some(text.into()),
        Type::Int => text
            .trim()
            .parse::<i64>()
            .ok()
            .or(number().filter(|number| number.fract() == 0.0).map(|number| number as i64))
            .map(Json::from),
        Type::Float => {
            number().map(|number| if number.fract() == 0.0 { (number as i64).into() } else { number.into() })
        }
        Type::Bool => match text.trim().to_lowercase().as_str() {
            "true" | "1" => Some(true.into()),
            "false" | "0" => Some(false.into()),
            _ => None,
        },
        Type::List(item) => match json {
            Json::Array(items) => items.iter().map(|json| fit(json, item)).collect(),
            _ => text.split(';').map(|part| fit(&part.into(), item)).collect(),
        },
        _ => None,
    }
}

pub(super) fn zero(ty: &Type) -> Json {
    match ty {
        Type::Bool => false.into(),
        Type::Int | Type::Float => 0.into(),
        Type::String => "".into(),
        Type::List(_) => Json::Array(Vec::new()),
        _ => Json::Null,
    }
}
