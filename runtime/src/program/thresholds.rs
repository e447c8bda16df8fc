//! The values of a key at which a tree's tests can change their answers. A write that crosses none needs no look.

use regraft_terms::expression::Operator;

use super::ops::{GateTest, ServiceWork};
use super::{Encoding, Expr, KeyIndex, KeyInfo, Node, Op, encode, rough};
use crate::base::Value;

/// What one key is compared with.
#[derive(Clone, Default)]
pub(crate) struct Thresholds {
    /// As [`rough`] gives them.
    pub numbers: Vec<f32>,
    pub keys: Vec<KeyIndex>,
    /// Whether it is also used in some other way, so that any change may matter.
    pub is_any_change: bool,
}

/// What a whole tree's tests read.
#[derive(Default)]
pub(crate) struct Tested {
    /// In the order of the keys. One that no test reads isn't listed.
    pub keys: Vec<(KeyIndex, Thresholds)>,
    /// Whether a test is polled, so that an extra look could change when the tree sees a new answer.
    pub is_polled: bool,
}

/// Whether a change from `old` to `new` stays clear of a `threshold`. With a NaN, it doesn't.
#[inline(always)]
pub(crate) fn stays_clear(old: f32, new: f32, threshold: f32) -> bool {
    (old < threshold && new < threshold) || (old > threshold && new > threshold)
}

impl Tested {
    pub fn of(nodes: &[Node], keys: &[KeyInfo]) -> Self {
        let mut finder = Finder { keys, found: vec![None; keys.len()], is_polled: false };
        for node in nodes {
            finder.add_op(&node.op);
        }
        let found = (0..).zip(finder.found).filter_map(|(key, thresholds)| Some((key, thresholds?)));
        Self { keys: found.collect(), is_polled: finder.is_polled }
    }
}

impl Thresholds {
    pub fn add_number(&mut self, number: f32) {
        // Beyond this, testing them all would take longer than a look at the guards.
        const MAX_NUMBERS: usize = 64;
        if self.numbers.len() == MAX_NUMBERS {
            self.is_any_change = true;
        } else if !self.numbers.contains(&number) {
            self.numbers.push(number);
        }
    }

    pub fn add_key(&mut self, key: KeyIndex) {
        if !self.keys.contains(&key) {
            self.keys.push(key);
        }
    }
}

struct Finder<'a> {
    keys: &'a [KeyInfo],
    /// One for each key.
    found: Vec<Option<Thresholds>>,
    is_polled: bool,
}

impl Finder<'_> {
    fn of(&mut self, key: KeyIndex) -> &mut Thresholds {
        self.found[key as usize].get_or_insert_default()
    }

    /// Adds each expression that a node decides by, or that a selector evaluates to foresee a branch.
    fn add_op(&mut self, op: &Op) {
        match op {
            Op::Gate(gate) => match &gate.opens_on {
                GateTest::Condition(condition) => self.add(&condition.expr),
                GateTest::Stimulus(stimulus) => self.add(&stimulus.seconds),
                GateTest::Tags(_) => {}
            },
            Op::Test(test) => self.add(&test.condition.expr),
            Op::WaitUntil(wait) => self.add(&wait.condition.expr),
            Op::Transition(transition) => self.add_all(transition.trigger.when.iter().map(|when| &when.expr)),
            Op::Switch(switch) => {
                self.add(&switch.table.value.expr);
                self.add_all(switch.table.cases.iter().map(|(_, case)| case));
            }
            Op::Picked(picked) => self.add_all(picked.children.iter().map(|(_, rating)| rating)),
            Op::Reconsidering(selector) => {
                self.add(&selector.margin);
                self.add_all(selector.picked.children.iter().map(|(_, score)| score));
            }
            Op::Chance(chance) => self.add(&chance.percent),
            Op::CountedLoop(repeat) => self.add(&repeat.rounds),
            Op::UseLimit(limit) => self.add(&limit.times),
            Op::Set(set) => self.add(&set.value),
            Op::Service(service) => {
                if let ServiceWork::Set(set) = &service.job.work {
                    self.add(&set.value);
                }
            }
            Op::Push(push) => {
                self.of(push.list).is_any_change = true;
                self.add(&push.value);
            }
            Op::Pop(pop) => self.of(pop.list).is_any_change = true,
            Op::EachItem(each) => {
                self.of(each.list).is_any_change = true;
                self.of(each.item).is_any_change = true;
            }
            // These read keys only while they run, and a game's condition is polled in every tick.
            Op::Wait(_) | Op::Every(_) | Op::Timeout(_) | Op::Cooldown(_) | Op::Selector(_) => {}
            Op::GameLeaf(_) | Op::GameControl(_) | Op::Log(_) | Op::SendEvent(_) => {}
            // These read none.
            Op::InOrder(_) | Op::ResumingSequence(_) | Op::Reactive(_) | Op::Parallel(_) | Op::Background(_) => {}
            Op::IfElse(_) | Op::ReactiveIfElse(_) | Op::StateMachine(_) | Op::MapResult(_) | Op::EndlessLoop(_) => {}
            Op::Reset(_) | Op::Claim(_) | Op::Uninterruptible(_) | Op::Constant(_) | Op::Subtree(_) | Op::Swap(_) => {}
        }
    }

    fn add_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        for expr in exprs {
            self.add(expr);
        }
    }

    fn add(&mut self, expr: &Expr) {
        match expr {
            Expr::Key(key) => self.of(*key).is_any_change = true,
            Expr::KeyTest(test) => {
                for edge in test.edges() {
                    self.of(test.key).add_number(edge);
                }
            }
            Expr::Binary(operator, both) if compares(*operator) && self.add_comparison(both).is_some() => {}
            _ => {
                self.is_polled |= matches!(expr, Expr::Polled(_) | Expr::Game(..) | Expr::Time);
                self.add_all(expr.parts());
            }
        }
    }

    /// None unless it compares a plain key with a constant, or with another such key.
    fn add_comparison(&mut self, [left, right]: &[Expr; 2]) -> Option<()> {
        let plain_key = |side: &Expr| side.key().filter(|&key| self.keys[key as usize].encoding.is_scalar());
        match (plain_key(left), plain_key(right)) {
            (Some(left), Some(right)) => {
                self.of(left).add_key(right);
                self.of(right).add_key(left);
            }
            (Some(key), None) => self.add_constant(key, right)?,
            (None, Some(key)) => self.add_constant(key, left)?,
            (None, None) => return None,
        }
        Some(())
    }

    fn add_constant(&mut self, key: KeyIndex, constant: &Expr) -> Option<()> {
        let number = match constant {
            Expr::Const(value @ Value::Float(_)) => rough(Encoding::Float, encode(value)[0]),
            Expr::Const(value) => rough(Encoding::Int, encode(value)[0]),
            Expr::ToFloat(whole) => return self.add_constant(key, whole),
            _ => return None,
        };
        self.of(key).add_number(number);
        Some(())
    }
}

pub(crate) fn compares(operator: Operator) -> bool {
    use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    matches!(operator, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
}

/// Whether a node has a test in which one key is the threshold of another.
pub(crate) fn compares_two_keys(op: &Op) -> bool {
    let condition = match op {
        Op::Test(test) => &test.condition,
        Op::Gate(gate) if let GateTest::Condition(condition) = &gate.opens_on => condition,
        _ => return false,
    };
    condition.expr.has(&|part| match part {
        Expr::Binary(operator, both) => compares(*operator) && both.iter().all(|side| side.key().is_some()),
        _ => false,
    })
}
