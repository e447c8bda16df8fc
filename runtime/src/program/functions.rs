//! The functions that expressions can call.

use regraft_terms::Type;

use crate::base::{Entity, Value, float};

/// A function that expressions can call.
#[derive(Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub name: &'static str,
    /// Its parameters, as a call would list them.
    pub params: &'static str,
    /// What it gives.
    pub help: &'static str,
    /// The parameter types and result of each form. The first that fits is used.
    pub(crate) forms: &'static [(&'static [Operand], Type)],
    pub(crate) body: Body,
}

/// Where a function's result comes from.
#[derive(Debug)]
pub(crate) enum Body {
    /// Takes the arguments, padded to three.
    Pure(fn(&[Value; 3]) -> Value),
    Time,
    Me,
    Random,
}

impl Function {
    /// Whether it gives an int for ints, and a float for floats.
    pub(crate) fn keeps_fractions(&self) -> bool {
        matches!(self.forms, [(_, Type::Int), (_, Type::Float)])
    }
}

/// What a function takes for one parameter.
#[derive(Debug)]
pub(crate) enum Operand {
    Is(Type),
    AnyList,
    /// An item of the list that is the first argument.
    Item,
}

const INT: Operand = Operand::Is(Type::Int);
const FLOAT: Operand = Operand::Is(Type::Float);
const VEC2: Operand = Operand::Is(Type::Vec2);
const VEC3: Operand = Operand::Is(Type::Vec3);
const STRING: Operand = Operand::Is(Type::String);

/// Every function that expressions can call.
pub fn functions() -> &'static [Function] {
    &FUNCTIONS
}

macro_rules! function {
    ($name:literal($params:literal) $help:literal $([$($operand:expr),*] => $result:ident,)+ |$args:pat_param| $eval:expr) => {
        function!($name($params) $help $([$($operand),*] => $result,)+ from Body::Pure(|$args| $eval))
    };
    ($name:literal($params:literal) $help:literal $([$($operand:expr),*] => $result:ident,)+ from $body:expr) => {
        Function {
            name: $name,
            params: $params,
            help: $help,
            forms: &[$((&[$($operand),*], Type::$result)),+],
            body: $body,
        }
    };
}

static FUNCTIONS: [Function; 24] = [
    function!("is_set"("entity") "Whether the entity is set."
        [Operand::Is(Type::Entity)] => Bool, |[entity, ..]| Value::Bool(*entity != Value::Entity(Entity::NONE))),
    function!("distance"("a, b") "The distance between two points."
        [VEC2, VEC2] => Float, [VEC3, VEC3] => Float,
        |[a, b, _]| length(pairs(a, b).map(|(a, b)| (a - b) * (a - b)).sum())),
    function!("length"("vector") "A vector's length."
        [VEC2] => Float, [VEC3] => Float, |[vector, ..]| length(dot(vector, vector))),
    function!("normalize"("vector") "The vector with length 1. A zero vector stays zero."
        [VEC2] => Vec2, [VEC3] => Vec3,
        |[v, ..]| Value::vector(v.parts().len(), |index| part(v, index) / dot(v, v).sqrt())),
    function!("dot"("a, b") "The dot product of two vectors."
        [VEC2, VEC2] => Float, [VEC3, VEC3] => Float, |[a, b, _]| Value::float(float::widen(dot(a, b) as f32))),
    function!("vec2"("x, y") "A vec2."
        [FLOAT, FLOAT] => Vec2, |parts| Value::vector(2, |index| parts[index].number())),
    function!("vec3"("x, y, z") "A vec3."
        [FLOAT, FLOAT, FLOAT] => Vec3, |parts| Value::vector(3, |index| parts[index].number())),
    function!("min"("a, b") "The smaller of two numbers."
        [INT, INT] => Int, [FLOAT, FLOAT] => Float, |[a, b, _]| if is_less(b, a) { b } else { a }.clone()),
    function!("max"("a, b") "The larger of two numbers."
        [INT, INT] => Int, [FLOAT, FLOAT] => Float, |[a, b, _]| if is_less(a, b) { b } else { a }.clone()),
    function!("clamp"("number, low, high") "The number, kept between two bounds."
        [INT, INT, INT] => Int, [FLOAT, FLOAT, FLOAT] => Float,
        |[n, low, high]| if is_less(n, low) { low } else if is_less(high, n) { high } else { n }.clone()),
    function!("abs"("number") "The number without its sign."
        [INT] => Int, [FLOAT] => Float,
        |[n, ..]| if let Value::Int(n) = n { Value::Int(n.saturating_abs()) } else { Value::float(n.number().abs()) }),
    function!("floor"("number") "The number rounded down, as an int."
        [FLOAT] => Int, |[n, ..]| Value::Int(n.number().floor() as i64)),
    function!("ceil"("number") "The number rounded up, as an int."
        [FLOAT] => Int, |[n, ..]| Value::Int(n.number().ceil() as i64)),
    function!("round"("number") "The nearest int."
        [FLOAT] => Int, |[n, ..]| Value::Int(n.number().round() as i64)),
    function!("float"("number") "The number as a float. A division in it keeps its fraction."
        [FLOAT] => Float, |[n, ..]| n.clone()),
    function!("sqrt"("number") "The square root, or 0 for a negative number."
        [FLOAT] => Float, |[n, ..]| Value::float(n.number().sqrt())),
    function!("pow"("base, exponent") "A number raised to a power."
        [FLOAT, FLOAT] => Float, |[base, exponent, _]| Value::float(power(base.number(), exponent.number()))),
    function!("lerp"("a, b, t") "The number that is a fraction `t` of the way from `a` to `b`."
        [FLOAT, FLOAT, FLOAT] => Float, |[a, b, t]| Value::float(a.number() + (b.number() - a.number()) * t.number())),
    function!("len"("list") "How many items a list has, or how many characters a string has."
        [Operand::AnyList] => Int, [STRING] => Int, |[list, ..]| Value::Int(count(list) as i64)),
    function!("is_empty"("list") "Whether a list or a string has nothing in it."
        [Operand::AnyList] => Bool, [STRING] => Bool, |[list, ..]| Value::Bool(count(list) == 0)),
    function!("contains"("list, item") "Whether the list has that item."
        [Operand::AnyList, Operand::Item] => Bool, |[list, item, _]| Value::Bool(list.items().contains(item))),
    function!("time"("") "Seconds since the NPC was spawned. A guard that compares it wakes when it is due."
        [] => Float, from Body::Time),
    function!("random"("low, high") "A number between two bounds, from the NPC's dice. Ints include both bounds."
        [INT, INT] => Int, [FLOAT, FLOAT] => Float, from Body::Random),
    function!("me"("") "The entity that the NPC stands for."
        [] => Entity, from Body::Me),
];

/// A vector is only as exact as an `f32`, so its length is too.
fn length(squared: f64) -> Value {
    Value::float(float::widen(squared.sqrt() as f32))
}

/// The system's own `pow` rounds differently from one platform to the next.
fn power(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}

fn part(vector: &Value, index: usize) -> f64 {
    vector.parts().get(index).copied().unwrap_or_default().into()
}

fn pairs<'a>(a: &'a Value, b: &'a Value) -> impl Iterator<Item = (f64, f64)> + 'a {
    (0..a.parts().len()).map(|index| (part(a, index), part(b, index)))
}

fn dot(a: &Value, b: &Value) -> f64 {
    pairs(a, b).map(|(a, b)| a * b).sum()
}

fn is_less(a: &Value, b: &Value) -> bool {
    if let (Value::Int(a), Value::Int(b)) = (a, b) { a < b } else { a.number() < b.number() }
}

fn count(value: &Value) -> usize {
    if let Value::String(text) = value { text.chars().count() } else { value.items().len() }
}
