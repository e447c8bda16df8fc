//! Works out types that the files don't state. Keys and parameters that meet anywhere must share one.

use std::collections::HashMap;

use super::script::{self, Language};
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

/// How a class's literals are best read while no type is certain. A later one outranks an earlier.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Hint {
    #[default]
    None,
    /// A built-in node's port gives it a whole number.
    Whole,
    /// A script gives it quoted text, though that looks like a number or a bool.
    Text,
    /// A script gives it 0 or 1, which a bool can take too, or compares it by size.
    Number,
}

/// What is known of one class's type.
#[derive(Default)]
struct Facts {
    /// The class that it has been joined to.
    joined: Option<Class>,
    certain: Option<Type>,
    likely: Option<Type>,
    hint: Hint,
    literals: Vec<Json>,
}

#[derive(Default)]
pub(super) struct Inference {
    facts: Vec<Facts>,
    classes: HashMap<Typed, Class>,
    lists: Vec<ListOf>,
    /// Pairs that are compared. They wait until all else is known, as they needn't share a type.
    compared: Vec<[Class; 2]>,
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

    pub fn must_hold(&mut self, class: Class, ty: Type) {
        self.facts(class).must_hold(ty);
    }

    /// A new class, for a literal that more than one type could hold.
    fn literal(&mut self, json: Json, hint: Hint) -> Class {
        self.facts.push(Facts { hint, literals: vec![json], ..Facts::default() });
        self.facts.len() - 1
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
            self.facts[larger].absorb(old);
        }
        larger
    }

    /// Whether a script or a model gives the class a type other than text.
    pub fn is_typed(&mut self, class: Class) -> bool {
        let facts = self.facts(class).sample();
        (facts.certain.is_some() || facts.hint == Hint::Number) && facts.decide() != Type::String
    }

    /// Whether two classes can be joined, and no typed one becomes text, nor a bool a number.
    pub fn can_join(&mut self, a: Class, b: Class) -> bool {
        let mut both = self.facts(a).sample();
        both.absorb(self.facts(b).sample());
        let joined = both.decide();
        [a, b].into_iter().all(|class| {
            let own = self.facts(class).sample();
            let may_become_bool = own.certain.is_none() && joined == Type::Bool;
            !self.is_typed(class) || joined.accepts(&own.decide()) || may_become_bool
        })
    }

    /// The type that a class would get now.
    pub fn type_so_far(&mut self, class: Class) -> Type {
        self.facts(class).sample().decide()
    }

    /// Gives what is compared one type, wherever that does no harm.
    pub fn join_compared(&mut self) {
        for [a, b] in std::mem::take(&mut self.compared) {
            if self.can_join(a, b) {
                self.join(a, b);
            }
        }
    }

    /// Learns what an expression in `tree` says of its keys, and gives the class of its value.
    pub fn learn(&mut self, tree: usize, language: Language, expression: &Expression) -> Class {
        if let Some(text) = script::untyped_text(expression) {
            return self.literal(text.into(), if text.parse::<i64>().is_ok() { Hint::Whole } else { Hint::None });
        }
        let parts: Vec<Class> = expression.parts().iter().map(|part| self.learn(tree, language, part)).collect();
        let is_loose = language == Language::BehaviorTreeCpp;
        let certain = match &expression.syntax {
            Syntax::Name(name) => return self.class(Typed::Key(tree, name.clone())),
            Syntax::Int(bit @ (0 | 1)) if is_loose => return self.literal((*bit).into(), Hint::Number),
            Syntax::String(text) if is_loose && script::as_number(text).is_some() => {
                return self.literal(text.as_str().into(), Hint::Text);
            }
            Syntax::Bool(_) => Type::Bool,
            Syntax::Int(_) => Type::Int,
            Syntax::Float(_) => Type::Float,
            Syntax::String(_) => Type::String,
            Syntax::Negate(_) => {
                self.must_hold(parts[0], Type::Int);
                return parts[0];
            }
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
            Syntax::Binary(Operator::Equal | Operator::NotEqual, _) => {
                self.compared.push([parts[0], parts[1]]);
                Type::Bool
            }
            Syntax::Binary(operator, _) if script::opposite(*operator).is_some() => {
                self.compared.push([parts[0], parts[1]]);
                for part in parts {
                    self.facts(part).hint = Hint::Number;
                }
                Type::Bool
            }
            Syntax::Binary(operator, _) => {
                let both = self.join(parts[0], parts[1]);
                self.must_hold(both, Type::Int);
                if *operator != Operator::Divide {
                    return both;
                }
                Type::Float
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
    /// A bool that meets a number is one. If two uses disagree otherwise, the type is string, since any value can be
    /// written as text.
    fn must_hold(&mut self, ty: Type) {
        self.certain = Some(match (self.certain.take(), ty) {
            (None, ty) => ty,
            (Some(Type::Bool), number) | (Some(number), Type::Bool) if Type::Float.accepts(&number) => number,
            (Some(other), ty) if other.accepts(&ty) => other,
            (Some(other), ty) if ty.accepts(&other) => ty,
            _ => Type::String,
        });
    }

    fn absorb(&mut self, other: Self) {
        if let Some(ty) = other.certain {
            self.must_hold(ty);
        }
        self.likely = self.likely.take().or(other.likely);
        self.hint = self.hint.max(other.hint);
        self.literals.extend(other.literals);
    }

    /// A copy with only [`MAX_SAMPLES`] of the literals.
    fn sample(&self) -> Self {
        let literals = self.literals.iter().take(MAX_SAMPLES).cloned().collect();
        Self { certain: self.certain.clone(), likely: self.likely.clone(), literals, ..*self }
    }

    fn decide(&self) -> Type {
        let list = |item| Type::List(Box::new(item));
        let candidates = match &self.certain {
            Some(Type::Bool) => vec![Type::Bool, Type::Int, Type::Float],
            Some(Type::Int) => vec![Type::Int, Type::Float],
            Some(certain) => vec![certain.clone()],
            None if matches!(self.hint, Hint::Whole | Hint::Number) => vec![Type::Int, Type::Float, Type::Bool],
            // Text stays text, unless it is used as a test.
            None if self.hint == Hint::Text => self.likely.iter().filter(|ty| **ty == Type::Bool).cloned().collect(),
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
