//! Lists what a main tree's decisions go by, for a tool that must choose inputs for it.

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_terms::Type;
use regraft_terms::expression::Operator;

use super::{BoundTree, Library, matches_slot};
use crate::base::{NodeRef, Value, ValueType, hash};
use crate::program::ops::{GameNode, GateTest, Listener, Picked, ServiceWork, TimerLength};
use crate::program::{Condition, Encoding, Expr, KeyIndex, KeyTest, NodeIndex, Op, compares, decode};

/// Slots may hold trees with slots. It looks this many trees deep for what could be swapped in.
const MAX_SWAP_DEPTH: usize = 6;
/// What is tried for a time that an input decides, besides none at all.
const LONG_SECONDS: i64 = 30;

/// What the trees that an agent could run go by.
#[derive(Default)]
pub struct Survey {
    /// Those trees.
    pub trees: BTreeSet<Arc<str>>,
    /// The places of the swaps that fit, among those that it was asked about.
    pub fitting_swaps: BTreeSet<usize>,
    /// Every use of a value that may matter to a decision.
    pub uses: Vec<Use>,
    /// Each output of a game's node that goes to a local, with its parameter's name.
    pub outputs: Vec<(NodeRef, Arc<str>, Variable)>,
    /// The nodes that wait for a condition.
    pub waits: Vec<NodeRef>,
    /// The loops that go on until their child gives some result.
    pub loops: Vec<NodeRef>,
    /// The leaves that run for ever.
    pub endless: Vec<NodeRef>,
    /// The claims that fail if they get no token.
    pub claims: Vec<NodeRef>,
}

/// Something that holds a value.
#[derive(Clone, Debug)]
pub struct Variable {
    /// What it is.
    pub source: Source,
    /// Its type.
    pub ty: Type,
    /// The values of its enum.
    pub variants: Arc<[Arc<str>]>,
    /// What it holds if nothing has been given.
    pub empty: Value,
}

/// Where a value comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// An actor, a group or a world key.
    Key(Arc<str>),
    /// A local, of whichever tree.
    Local(Arc<str>),
    /// One of the game's functions.
    Function(Arc<str>),
    /// An event, and one of its values.
    EventValue(Arc<str>, Arc<str>),
}

/// One part of an expression, and what meets in it.
pub struct Use {
    /// The node that has it.
    pub node: NodeRef,
    /// What is done there.
    pub usage: Usage,
    /// Whether it is part of a condition, so that its node reports each answer.
    pub is_in_condition: bool,
    /// The variables in it.
    pub variables: Vec<Variable>,
    /// The literals in it.
    pub constants: Vec<Value>,
    /// Each call of a game's function in it, with a text that stands for its arguments.
    pub calls: Vec<(Arc<str>, String)>,
    /// Whether it reads the clock.
    pub has_clock: bool,
    /// Whether it rolls the dice.
    pub has_dice: bool,
}

/// What an expression does with its variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    /// It compares its one variable with its one constant.
    Compares(Operator),
    /// It tests whether its one variable is true, is set, or has items.
    Tests,
    /// It decides in some other way.
    Decides,
    /// It gives its first variable the value of another, or of a constant.
    Copies,
    /// It gives its first variable a value that it works out.
    Computes,
}

impl Survey {
    /// Of `main`, and of the trees that these `swaps` could bring. Each is a slot and a tree.
    pub(crate) fn of(main: &BoundTree, library: &Library, swaps: &[(String, String)]) -> Self {
        let mut survey = Self::default();
        survey.add_tree(main, library, swaps, 0);
        survey
    }

    fn add_tree(&mut self, bound: &BoundTree, library: &Library, swaps: &[(String, String)], depth: usize) {
        self.trees.insert(bound.name().clone());
        let mut reader = Reader { survey: self, bound, library, node: 0, is_in_condition: false };
        reader.add_first_values();
        for (node, compiled) in (0..).zip(bound.nodes.iter()) {
            reader.node = node;
            reader.add_op(&compiled.op);
        }
        for (index, site) in bound.sites.iter().enumerate() {
            let mut inner = Vec::from_iter(site.default.clone());
            let is_for_it = |slot: &str| site.is_slot && depth < MAX_SWAP_DEPTH && matches_slot(&site.path, slot);
            for (place, (_, tree)) in swaps.iter().enumerate().filter(|(_, (slot, _))| is_for_it(slot)) {
                let Ok(other) = bound.bind_at(index, tree, library) else { continue };
                self.fitting_swaps.insert(place);
                if inner.iter().all(|known| known.name() != other.name()) {
                    inner.push(other);
                }
            }
            for tree in inner {
                self.add_tree(&tree, library, swaps, depth + 1);
            }
        }
    }
}

/// Goes through one tree.
struct Reader<'a> {
    survey: &'a mut Survey,
    bound: &'a BoundTree,
    library: &'a Library,
    node: NodeIndex,
    is_in_condition: bool,
}

fn variable(source: Source, ty: &ValueType) -> Variable {
    Variable { source, ty: ty.ty.clone(), variants: ty.variants.clone(), empty: ty.empty_value() }
}

/// `expr` without what only changes its type, or says when it is looked at.
fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::ToFloat(inner) => bare(inner),
        Expr::Polled(both) => bare(&both[0]),
        other => other,
    }
}

fn is_variable(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Key(_) | Expr::Game(..))
}

fn is_constant(expr: &Expr) -> bool {
    matches!(bare(expr), Expr::Const(_))
}

/// The operator that says the same with its sides swapped.
fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        other => other,
    }
}

impl Reader<'_> {
    fn key(&self, key: KeyIndex) -> Variable {
        let source = match self.bound.outside_name(key, &self.library.layout) {
            Some(name) => Source::Key(name.clone()),
            None => Source::Local(self.bound.home_of(key).name),
        };
        variable(source, &self.bound.key(key).ty)
    }

    fn add<'e>(&mut self, usage: Usage, exprs: impl IntoIterator<Item = &'e Expr>) -> &mut Use {
        let mut found = Use {
            node: self.bound.node_ref(self.node),
            usage,
            is_in_condition: self.is_in_condition,
            variables: Vec::new(),
            constants: Vec::new(),
            calls: Vec::new(),
            has_clock: false,
            has_dice: false,
        };
        for expr in exprs {
            self.gather(expr, &mut found);
        }
        self.survey.uses.push_mut(found)
    }

    fn gather(&self, expr: &Expr, found: &mut Use) {
        match bare(expr) {
            Expr::Const(value) => found.constants.push(value.clone()),
            Expr::Key(key) => found.variables.push(self.key(*key)),
            Expr::KeyTest(test) => {
                found.variables.push(self.key(test.key));
                found.constants.extend(self.comparison(test).map(|(_, bound)| bound));
            }
            Expr::Game(function, arguments) => {
                found.variables.push(variable(Source::Function(function.name.clone()), &function.returns));
                found.calls.push((function.name.clone(), format!("{} {arguments:?}", self.bound.mount())));
            }
            other => {
                found.has_clock |= matches!(other, Expr::Time);
                found.has_dice |= matches!(other, Expr::Random(_));
                for part in other.parts() {
                    self.gather(part, found);
                }
            }
        }
    }

    /// What a test of an int key compares it with.
    fn comparison(&self, test: &KeyTest) -> Option<(Operator, Value)> {
        let low = test.low.cast_signed();
        let high = test.low.wrapping_add(test.span).cast_signed();
        let (operator, bound) = match (low, high) {
            (i64::MIN, _) => (Operator::LessOrEqual, high),
            (_, i64::MAX) => (Operator::GreaterOrEqual, low),
            _ if low == high => (Operator::Equal, low),
            _ => (Operator::NotEqual, low.wrapping_sub(1)),
        };
        (self.bound.key(test.key).encoding == Encoding::Int).then_some((operator, Value::Int(bound)))
    }

    fn add_first_values(&mut self) {
        let bound = self.bound;
        for (index, key) in (0..).zip(bound.tree.interface.keys.iter()) {
            let offset = key.offset as usize;
            let first = match key.encoding {
                _ if !bound.addresses[index as usize].is_own() => continue,
                Encoding::Object => bound.first_objects[offset].clone(),
                plain => decode(plain, |word| bound.first_words[offset + word]),
            };
            self.add(Usage::Copies, [&Expr::Key(index), &Expr::Const(first)]);
        }
    }

    fn add_condition(&mut self, condition: &Condition) {
        self.is_in_condition = true;
        self.add_test(&condition.expr);
        self.is_in_condition = false;
    }

    /// Takes an expression that is true or false apart into its comparisons.
    fn add_test(&mut self, expr: &Expr) {
        let usage = match bare(expr) {
            Expr::Const(_) => return,
            joined @ (Expr::Not(_) | Expr::Binary(Operator::And | Operator::Or, _) | Expr::Choose(_)) => {
                for part in joined.parts() {
                    self.add_test(part);
                }
                return;
            }
            Expr::Binary(operator, both) if compares(*operator) => return self.add_comparison(*operator, both),
            Expr::KeyTest(test) => {
                self.comparison(test).map_or(Usage::Tests, |(operator, _)| Usage::Compares(operator))
            }
            other if is_variable(other) => Usage::Tests,
            _ => Usage::Decides,
        };
        self.add(usage, [expr]);
    }

    fn add_comparison(&mut self, operator: Operator, [left, right]: &[Expr; 2]) {
        let usage = if is_variable(left) && is_constant(right) {
            Usage::Compares(operator)
        } else if is_constant(left) && is_variable(right) {
            Usage::Compares(mirrored(operator))
        } else {
            Usage::Decides
        };
        self.add(usage, [left, right]);
    }

    /// A number that matters by being nothing, or at least `large`.
    fn add_amount(&mut self, amount: &Expr, large: i64) {
        if !is_constant(amount) {
            self.add_comparison(Operator::LessOrEqual, &[amount.clone(), Expr::Const(Value::Int(0))]);
            self.add_comparison(Operator::GreaterOrEqual, &[amount.clone(), Expr::Const(Value::Int(large))]);
        }
    }

    fn add_timer(&mut self, length: &TimerLength) {
        self.add_amount(&length.seconds, LONG_SECONDS);
    }

    fn add_write(&mut self, key: KeyIndex, value: &Expr) {
        match bare(value) {
            Expr::Choose(parts) => {
                self.add_test(&parts[0]);
                self.add_write(key, &parts[1]);
                self.add_write(key, &parts[2]);
            }
            plain if is_variable(plain) || is_constant(plain) => {
                self.add(Usage::Copies, [&Expr::Key(key), plain]);
            }
            test if self.bound.key(key).encoding == Encoding::Bool => self.add_test(test),
            other => {
                self.add(Usage::Computes, [&Expr::Key(key), other]);
            }
        }
    }

    fn add_items(&mut self, list: KeyIndex, item: Option<KeyIndex>) {
        self.add(Usage::Tests, [&Expr::Key(list)]);
        if let Some(item) = item {
            self.add_write(item, &Expr::Key(list));
        }
    }

    fn add_listener(&mut self, listener: &Listener) {
        let Some(event) = self.library.layout.events.keys().find(|name| hash(name) == listener.event) else { return };
        for output in &listener.outputs {
            let source = Source::EventValue(event.as_str().into(), output.name.clone());
            let value = variable(source, &self.bound.key(output.key).ty);
            self.add(Usage::Copies, [&Expr::Key(output.key)]).variables.push(value);
        }
    }

    fn add_outputs(&mut self, game: &GameNode) {
        for argument in &game.site.arguments {
            if let Some(local @ Variable { source: Source::Local(_), .. }) =
                argument.output.as_ref().map(|(key, _)| self.key(*key))
            {
                self.survey.outputs.push((self.bound.node_ref(self.node), argument.name.clone(), local));
            }
        }
    }

    fn add_ratings<'e>(&mut self, picked: &'e Picked, margin: Option<&'e Expr>) {
        let all = picked.children.iter().map(|(_, rating)| rating).chain(margin);
        if !all.clone().all(is_constant) {
            self.add(Usage::Decides, all);
        }
    }

    fn add_op(&mut self, op: &Op) {
        let here = self.bound.node_ref(self.node);
        match op {
            Op::Gate(gate) => match &gate.opens_on {
                GateTest::Condition(condition) => self.add_condition(condition),
                GateTest::Stimulus(stimulus) => self.add_listener(&stimulus.listener),
                GateTest::Tags(_) => {}
            },
            Op::Test(test) => self.add_condition(&test.condition),
            Op::WaitUntil(wait) => {
                self.add_condition(&wait.condition);
                self.survey.waits.push(here);
            }
            Op::Transition(transition) => {
                if let Some(when) = &transition.trigger.when {
                    self.add_condition(when);
                }
                if let Some(listener) = &transition.trigger.listener {
                    self.add_listener(listener);
                }
            }
            Op::Switch(switch) => {
                for (_, case) in &switch.table.cases {
                    self.add_comparison(Operator::Equal, &[switch.table.value.expr.clone(), case.clone()]);
                }
            }
            Op::Picked(picked) => self.add_ratings(picked, None),
            Op::Reconsidering(selector) => self.add_ratings(&selector.picked, Some(&selector.margin)),
            Op::Chance(chance) => self.add_amount(&chance.percent, 100),
            Op::CountedLoop(repeat) => self.add_amount(&repeat.rounds, 2),
            Op::UseLimit(limit) => self.add_amount(&limit.times, 2),
            Op::Wait(wait) => self.add_timer(&wait.timer.length),
            Op::Timeout(timeout) => self.add_amount(&timeout.seconds, LONG_SECONDS),
            Op::Cooldown(cooldown) => self.add_amount(&cooldown.seconds, LONG_SECONDS),
            Op::Set(set) => self.add_write(set.key, &set.value),
            Op::Service(service) => match &service.job.work {
                ServiceWork::Set(set) => self.add_write(set.key, &set.value),
                ServiceWork::Game(game) => self.add_outputs(game),
            },
            Op::Push(push) => self.add_write(push.list, &push.value),
            Op::Pop(pop) => self.add_items(pop.list, pop.item),
            Op::EachItem(each) => self.add_items(each.list, Some(each.item)),
            Op::GameLeaf(leaf) => self.add_outputs(&leaf.0),
            Op::GameControl(control) => self.add_outputs(&control.0),
            Op::EndlessLoop(repeat) if repeat.until.is_some() => self.survey.loops.push(here),
            Op::Constant(constant) if constant.outcome.is_none() => self.survey.endless.push(here),
            Op::Claim(claim) if !claim.waits => self.survey.claims.push(here),
            // These decide by no value.
            Op::InOrder(_) | Op::ResumingSequence(_) | Op::Selector(_) | Op::Reactive(_) | Op::Parallel(_) => {}
            Op::Background(_) | Op::IfElse(_) | Op::ReactiveIfElse(_) | Op::StateMachine(_) | Op::MapResult(_) => {}
            Op::EndlessLoop(_) | Op::Every(_) | Op::Reset(_) | Op::Claim(_) | Op::SendEvent(_) | Op::Log(_) => {}
            Op::Uninterruptible(_) | Op::Constant(_) | Op::Subtree(_) | Op::Swap(_) => {}
        }
    }
}
