//! Works out an NPC's inputs from a survey of its trees.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use regraft::Value;
use regraft::tapping::{Source, Survey, Usage, Use, Variable};
use regraft_formats::Sources;

use super::Atlas;
use super::values::Family;

/// Everything with a value that the game chooses, and that some decision goes by.
#[derive(Default)]
pub(super) struct Inputs {
    pub all: Vec<Input>,
    families: Vec<Family>,
    keys: HashMap<Arc<str>, usize>,
    functions: HashMap<Arc<str>, usize>,
    tested_locals: HashSet<Arc<str>>,
    /// The nodes whose decisions the inputs' values may not cover, each with whether that is a condition.
    pub vague_nodes: Vec<(usize, bool)>,
    /// The numbers that the clock is compared with. None if nothing reads it.
    pub moments: Option<Vec<f64>>,
}

pub(super) struct Input {
    pub origin: Origin,
    pub values: Vec<Value>,
    /// What a function gives until it is told otherwise.
    pub empty: Value,
    family: usize,
}

#[derive(PartialEq)]
pub(super) enum Origin {
    Key(Arc<str>),
    Function(Arc<str>),
    /// An event, and one of its values.
    EventValue(Arc<str>, Arc<str>),
    /// A game's node, and its parameter that writes a local.
    Output(usize, Arc<str>),
}

/// Sorts variables into families.
#[derive(Default)]
struct Kinship(HashMap<Source, usize>);

impl Kinship {
    fn of(uses: &[&Use]) -> Self {
        let mut kinship = Self::default();
        for (index, one) in uses.iter().enumerate() {
            let joined: Vec<usize> = one.variables.iter().filter_map(|variable| kinship.family(variable)).collect();
            let family = joined.first().copied().unwrap_or(index);
            if joined.iter().any(|&other| other != family) {
                for other in kinship.0.values_mut().filter(|other| joined.contains(other)) {
                    *other = family;
                }
            }
            kinship.0.extend(one.variables.iter().map(|variable| (variable.source.clone(), family)));
        }
        kinship
    }

    fn family(&self, variable: &Variable) -> Option<usize> {
        self.0.get(&variable.source).copied()
    }

    fn members(&self, family: usize) -> impl Iterator<Item = &Source> {
        self.0.iter().filter(move |&(_, &other)| other == family).map(|(source, _)| source)
    }
}

/// The ranges that designers have given to the keys, locals and event values that these trees could have.
fn ranges<'a>(sources: &'a Sources, trees: &BTreeSet<&str>) -> HashMap<&'a str, [f64; 2]> {
    let docs: Vec<_> = trees.iter().filter_map(|name| sources.tree(name)).collect();
    let mut lists = Vec::new();
    if let Some(project) = sources.project() {
        lists.extend(project.events.values().map(|event| &event.values));
        lists.push(&project.world);
        let sets = docs.iter().flat_map(|tree| &tree.uses);
        lists.extend(sets.filter_map(|set| project.key_sets.get(set).or(project.group_keys.get(set))));
    }
    lists.extend(docs.iter().flat_map(|tree| [&tree.locals].into_iter().chain(&tree.actor)));
    lists.into_iter().flatten().filter_map(|(name, key)| Some((name.as_str(), key.range?))).collect()
}

impl Inputs {
    pub fn new(surveys: &[Survey], sources: &Sources, atlas: &Atlas) -> Self {
        let uses: Vec<&Use> = surveys.iter().flat_map(|survey| &survey.uses).collect();
        let kinship = Kinship::of(&uses);
        let mut inputs = Self { families: uses.iter().map(|_| Family::default()).collect(), ..Self::default() };
        for one in &uses {
            inputs.learn_from(one, one.variables.first().and_then(|variable| kinship.family(variable)));
        }
        let ranges = ranges(sources, &surveys.iter().flat_map(|survey| &survey.trees).map(AsRef::as_ref).collect());
        let mut add = |origin: Origin, name: &str, variable: &Variable| {
            let Some(family) = kinship.family(variable).filter(|&family| inputs.families[family].is_tested) else {
                return;
            };
            if inputs.all.iter().all(|known| known.origin != origin) {
                let values = inputs.families[family].values(variable, ranges.get(name).copied());
                inputs.all.push(Input { origin, values, empty: variable.empty.clone(), family });
            }
        };
        for variable in uses.iter().flat_map(|one| &one.variables) {
            match &variable.source {
                Source::Key(name) => add(Origin::Key(name.clone()), name, variable),
                Source::Function(name) => add(Origin::Function(name.clone()), "", variable),
                Source::EventValue(event, name) => add(Origin::EventValue(event.clone(), name.clone()), name, variable),
                Source::Local(_) => {}
            }
        }
        for (node, param, local) in surveys.iter().flat_map(|survey| &survey.outputs) {
            if let (Some(node), Source::Local(name)) = (atlas.of(node), &local.source) {
                add(Origin::Output(node, param.clone()), name, local);
            }
        }
        inputs.index(&kinship);
        inputs.find_vague_nodes(&uses, &kinship, atlas);
        inputs
    }

    fn learn_from(&mut self, one: &Use, family: Option<usize>) {
        if one.has_clock {
            let numbers = one.constants.iter().filter_map(|constant| constant.to_json().as_f64());
            self.moments.get_or_insert_default().extend(numbers);
        }
        let Some(family) = family.map(|family| &mut self.families[family]) else { return };
        let constants = one.constants.iter().cloned();
        match one.usage {
            Usage::Compares(operator) => family.comparisons.extend(constants.map(|bound| (operator, bound))),
            Usage::Copies => family.given.extend(constants),
            Usage::Tests | Usage::Decides | Usage::Computes => family.constants.extend(constants),
        }
        family.is_tested |= !matches!(one.usage, Usage::Copies | Usage::Computes);
        family.is_computed |= one.usage == Usage::Computes;
        let mixes = one.variables.iter().any(|variable| variable.source != one.variables[0].source);
        family.is_vague |=
            one.usage == Usage::Decides || (one.usage == Usage::Computes && (mixes || one.has_dice || one.has_clock));
    }

    fn index(&mut self, kinship: &Kinship) {
        for (place, input) in self.all.iter().enumerate() {
            match &input.origin {
                Origin::Key(name) => self.keys.insert(name.clone(), place),
                Origin::Function(name) => self.functions.insert(name.clone(), place),
                _ => None,
            };
        }
        for (source, &family) in &kinship.0 {
            if let (Source::Local(name), true) = (source, self.families[family].is_tested) {
                self.tested_locals.insert(name.clone());
            }
        }
    }

    fn find_vague_nodes(&mut self, uses: &[&Use], kinship: &Kinship, atlas: &Atlas) {
        let calls: HashSet<&(Arc<str>, String)> = uses.iter().flat_map(|one| &one.calls).collect();
        // A function gives one answer in a tick, whatever it is asked about.
        let is_asked_otherwise =
            |(name, _): &(Arc<str>, String)| calls.iter().filter(|(other, _)| other == name).count() > 1;
        let family_of = |one: &Use| one.variables.first().and_then(|variable| kinship.family(variable));
        let by_chance: Vec<_> =
            uses.iter().filter(|one| one.has_dice || one.has_clock).filter_map(|one| family_of(one)).collect();
        for one in uses.iter().filter(|one| !matches!(one.usage, Usage::Copies | Usage::Computes)) {
            let is_vague_family = |family: usize| {
                let Family { is_vague, is_computed, .. } = self.families[family];
                // A family of locals alone has just the values that the search has seen it take.
                let is_free = by_chance.contains(&family) || self.all.iter().any(|input| input.family == family);
                is_free && (is_vague || (is_computed && kinship.members(family).count() > 1))
            };
            let is_vague = one.has_dice
                || one.has_clock
                || one.calls.iter().any(is_asked_otherwise)
                || family_of(one).is_some_and(is_vague_family);
            if is_vague && let Some(node) = atlas.of(&one.node) {
                self.vague_nodes.push((node, one.is_in_condition));
            }
        }
    }

    pub fn of_key(&self, name: &str) -> Option<usize> {
        self.keys.get(name).copied()
    }

    pub fn of_function(&self, name: &str) -> Option<usize> {
        self.functions.get(name).copied()
    }

    pub fn is_tested_local(&self, name: &str) -> bool {
        self.tested_locals.contains(name)
    }

    /// The values of an input that could make a tick go otherwise than its `present` one does.
    pub fn other_values(&self, input: usize, present: Option<Value>) -> impl Iterator<Item = &Value> {
        let Input { values, family, .. } = &self.all[input];
        values.iter().filter(move |value| {
            !present.as_ref().is_some_and(|present| self.families[*family].are_alike(present, value))
        })
    }
}
