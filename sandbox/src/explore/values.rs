//! The values that are worth trying for an input, given what it is compared with.

use std::cmp::Ordering;
use std::sync::Arc;

use regraft::tapping::Variable;
use regraft::{Entity, KeyValue, Value};
use regraft_formats::Type;
use regraft_formats::expression::Operator;

/// An input that is used in ways which can't be solved for gets no more values than this.
const MAX_GUESSES: usize = 12;
const MAX_LIST_LENGTH: usize = 8;

/// What is known of variables whose values flow into each other, or meet in a decision.
#[derive(Default)]
pub(super) struct Family {
    pub comparisons: Vec<(Operator, Value)>,
    /// The literals in its calculations, and in decisions that are no plain comparison.
    pub constants: Vec<Value>,
    /// The literals that its variables start as, or are set to.
    pub given: Vec<Value>,
    /// Whether any decision goes by it.
    pub is_tested: bool,
    /// Whether a calculation writes one of its variables.
    pub is_computed: bool,
    /// Whether it is in a decision that is no plain comparison.
    pub is_vague: bool,
}

fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(whole) => Some(whole as f64),
        Value::Float(number) => Some(number),
        _ => None,
    }
}

fn holds(value: &Value, operator: Operator, bound: &Value) -> bool {
    let order = match (value, bound) {
        (Value::Int(one), Value::Int(other)) => Some(one.cmp(other)),
        _ => number(value).zip(number(bound)).and_then(|(one, other)| one.partial_cmp(&other)),
    };
    let is_equal = order.map_or(value == bound, Ordering::is_eq);
    match operator {
        Operator::Less => order.is_some_and(Ordering::is_lt),
        Operator::LessOrEqual => order.is_some_and(Ordering::is_le),
        Operator::Greater => order.is_some_and(Ordering::is_gt),
        Operator::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        _ => is_equal,
    }
}

impl Family {
    /// Whether no decision can tell two values apart.
    pub fn are_alike(&self, one: &Value, other: &Value) -> bool {
        if self.is_vague || self.is_computed {
            return one == other;
        }
        match (one, other) {
            (Value::Bool(_), _) => one == other,
            (Value::Entity(one), Value::Entity(other)) => one.is_set() == other.is_set(),
            (Value::List(ones), Value::List(others))
                if self.comparisons.iter().all(|(_, bound)| !matches!(bound, Value::List(_))) =>
            {
                ones.len() == others.len() && ones.iter().zip(&**others).all(|(one, other)| self.are_alike(one, other))
            }
            _ => self
                .comparisons
                .iter()
                .all(|(operator, bound)| holds(one, *operator, bound) == holds(other, *operator, bound)),
        }
    }

    /// One value for each way in which its decisions can go, within a `range` if there is one.
    pub fn values(&self, variable: &Variable, range: Option<[f64; 2]>) -> Vec<Value> {
        let mut values: Vec<Value> = Vec::new();
        for value in self.candidates(&variable.ty, &variable.variants, range) {
            if values.iter().all(|known| !self.are_alike(known, &value)) {
                values.push(value);
            }
        }
        if self.is_vague {
            values.truncate(MAX_GUESSES);
        }
        values
    }

    fn literals(&self) -> impl Iterator<Item = &Value> {
        let given = self.given.iter().filter(|_| self.is_vague);
        self.comparisons.iter().map(|(_, bound)| bound).chain(&self.constants).chain(given)
    }

    /// The likeliest to matter come first.
    fn candidates(&self, ty: &Type, variants: &[Arc<str>], range: Option<[f64; 2]>) -> Vec<Value> {
        let literals = || self.literals().cloned();
        match ty {
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            // In a scenario, entity 0 is the NPC itself.
            Type::Entity => [Entity::NONE, Entity(1), Entity(2), Entity(0)].map(Value::Entity).into(),
            Type::Int => {
                let range = range.map(|[low, high]| [low.ceil(), high.floor()]);
                let whole = self.numbers(range).into_iter().flat_map(|number| [number.floor(), number.ceil()]);
                whole.map(|number| Value::Int(number as i64)).collect()
            }
            Type::Float => self.numbers(range).into_iter().map(Value::Float).collect(),
            Type::Enum(_) => variants.iter().cloned().map(Value::String).collect(),
            Type::Vec2 | Type::Vec3 => {
                let vector = |x: f32, rest: f32| {
                    if *ty == Type::Vec2 { Value::Vec2([x, rest]) } else { Value::Vec3([x, rest, rest]) }
                };
                let named = literals().filter(|value| matches!(value, Value::Vec2(_) | Value::Vec3(_)));
                let beyond = self.literals().filter_map(number).map(|length| length.abs() as f32 + 1.0);
                let far = beyond.chain([1000.0]).flat_map(|length| [vector(length, length), vector(-length, -length)]);
                [vector(0.0, 0.0)].into_iter().chain(named).chain(far).collect()
            }
            Type::List(item) => {
                let items = self.candidates(item, variants, None);
                let mut items: Vec<_> = items.into_iter().filter(|item| *item != Value::Entity(Entity::NONE)).collect();
                items.dedup_by(|one, other| self.are_alike(one, other));
                let list = |items: Vec<Value>| Value::List(Arc::new(items));
                let named_lengths =
                    self.constants.iter().filter_map(|value| usize::try_from(i64::from_value(value.clone())?).ok());
                let lengths =
                    named_lengths.flat_map(|length| [length, length + 1]).filter(|&length| length <= MAX_LIST_LENGTH);
                let of_length = |length| list(items.iter().cycle().take(length).cloned().collect());
                let singles = items.iter().map(|item| list(vec![item.clone()]));
                let named = literals().filter(|value| matches!(value, Value::List(_)));
                [0, 1, 2].into_iter().chain(lengths).map(of_length).chain(singles).chain(named).collect()
            }
            _ => {
                let named = literals().filter(|value| matches!(value, Value::String(_)));
                named.chain(["", "something else"].map(|text| Value::String(text.into()))).collect()
            }
        }
    }

    /// Each threshold, and numbers on both sides of it.
    fn numbers(&self, range: Option<[f64; 2]>) -> Vec<f64> {
        let mut thresholds: Vec<f64> = self.literals().filter_map(number).collect();
        if !self.is_vague {
            // Its constants are steps that calculations take, and no thresholds.
            thresholds.truncate(self.comparisons.iter().filter(|(_, bound)| number(bound).is_some()).count());
        }
        let largest = self.literals().filter_map(number).fold(1.0, |largest: f64, number| largest.max(number.abs()));
        let mut numbers = Vec::new();
        if self.is_vague {
            numbers.extend([0.0, 1.0, 10.0 * largest, -10.0 * largest]);
        }
        numbers.extend(&thresholds);
        numbers.extend(thresholds.iter().flat_map(|threshold| [threshold + 1.0, threshold - 1.0]));
        if self.is_computed {
            for step in self.constants.iter().filter_map(number) {
                numbers.extend(thresholds.iter().flat_map(|threshold| [threshold + step, threshold - step]));
            }
            numbers.extend([10.0 * largest, -10.0 * largest]);
        }
        thresholds.sort_by(f64::total_cmp);
        if !self.is_computed || self.is_vague {
            numbers.extend(thresholds.array_windows().map(|[low, high]| low.midpoint(*high)));
        }
        if numbers.is_empty() {
            numbers.push(0.0);
        }
        let [low, high] = range.unwrap_or([f64::MIN, f64::MAX]);
        numbers.into_iter().map(|number| number.min(high).max(low)).collect()
    }
}
