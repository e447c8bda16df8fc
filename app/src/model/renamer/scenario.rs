//! Renames one symbol in a scenario.

use regraft_formats::expression::{self, Expression, Syntax};
use regraft_formats::{Intent, ScenarioDoc, Sign, ThingKind, Type};

use super::Renamer;
use crate::model::keys::{self, KeyEntry, Tier};
use crate::model::references::Symbol;

/// Between the present and the next tree in a slot's summary.
const SWAP_ARROW: &str = " → ";

impl Renamer<'_> {
    pub(super) fn rename_in_scenario(&self, scenario: &mut ScenarioDoc) {
        for sign in scenario.intents.iter_mut().flat_map(Intent::signs_mut) {
            self.rename_in_sign(sign);
        }
        match self.symbol {
            Symbol::Key(_) => self.rename_key_in_scenario(scenario),
            Symbol::Tree(_) => self.rename_tree_in_scenario(scenario),
            Symbol::Kind(_) => {
                self.rename_entry(&mut scenario.stubs);
                for event in scenario.events.iter_mut().filter(|_| self.is_function()) {
                    self.rename_entry(&mut event.set);
                }
                // Each call reads like `walk_to: running`.
                for call in scenario.expect.iter_mut().flat_map(|expectation| expectation.did.iter_mut().flatten()) {
                    if call.rsplit_once(": ").is_some_and(|(kind, _)| kind == self.old) {
                        call.replace_range(..self.old.len(), self.new);
                    }
                }
            }
            Symbol::Param { kind, .. } => {
                if let Some(stub) = scenario.stubs.get_mut(kind) {
                    self.rename_entry(&mut stub.writes);
                }
                for stub in scenario.events.iter_mut().filter_map(|event| event.stub.as_mut()) {
                    let mut nodes = self.sources.tree(&stub.tree).into_iter().flat_map(|tree| tree.nodes());
                    if nodes.any(|node| node.id == stub.node && node.kind == *kind) {
                        self.rename_entry(&mut stub.writes);
                    }
                }
            }
            Symbol::Tag(_) => {
                self.rename_texts(scenario.events.iter_mut().flat_map(|event| event.tags.iter_mut().flatten()));
            }
            Symbol::Event(_) => {
                let firings = scenario.events.iter_mut().filter_map(|event| event.fire.as_mut());
                self.rename_texts(firings.map(|fire| &mut fire.event));
            }
            Symbol::Slot(_) => {
                for swap in scenario.events.iter_mut().filter_map(|event| event.swap.as_mut()) {
                    swap.slot = self.renamed_path(&swap.slot);
                }
                for expectation in &mut scenario.expect {
                    self.rename_paths(&mut expectation.slots);
                }
            }
            Symbol::EventValue { event, .. } => {
                let firings = scenario.events.iter_mut().filter_map(|event| event.fire.as_mut());
                for fire in firings.filter(|fire| fire.event == *event) {
                    self.rename_entry(&mut fire.values);
                }
            }
            Symbol::Token(_) => {
                for expectation in &mut scenario.expect {
                    self.rename_entry(&mut expectation.tokens);
                }
            }
            Symbol::Archetype(_) => self.rename_what_npcs_run(scenario),
            Symbol::EnumValue { of, .. } => self.rename_enum_value_in_scenario(of, scenario),
            Symbol::Local { .. } | Symbol::KeySet(_) | Symbol::Enum(_) => {}
        }
    }

    fn rename_in_sign(&self, sign: &mut Sign) {
        match (self.symbol, sign) {
            (Symbol::Event(_), Sign::Event(event)) => self.rename_texts([event]),
            (Symbol::Key(_) | Symbol::EnumValue { .. } | Symbol::Kind(_), Sign::When(text)) => {
                let mut starts = Vec::new();
                if let Ok(parsed) = expression::parse(text) {
                    self.find_in_expression(&parsed, text, &mut starts);
                }
                for start in starts.into_iter().rev() {
                    text.replace_range(start..start + self.old.len(), self.new);
                }
            }
            _ => {}
        }
    }

    /// Adds where in `text` each use of the symbol starts, from left to right.
    fn find_in_expression(&self, expression: &Expression, text: &str, starts: &mut Vec<usize>) {
        let name = match (&expression.syntax, self.symbol) {
            (Syntax::Call(name, _), Symbol::Kind(_)) if self.is_function() => name,
            (Syntax::Name(name), Symbol::Key(_) | Symbol::EnumValue { .. }) => name,
            _ => "",
        };
        if name == self.old {
            starts.extend(text[expression.span.clone()].find(name).map(|offset| expression.span.start + offset));
        }
        for part in expression.parts() {
            self.find_in_expression(part, text, starts);
        }
    }

    fn rename_key_in_scenario(&self, scenario: &mut ScenarioDoc) {
        if let Some(scene) = &mut scenario.scene {
            let has_thing_of_old_name = scene.things.contains_key(self.old);
            for npc in scene.things.values_mut().filter(|thing| thing.kind == ThingKind::Npc) {
                // The key started out as the thing that shared its name, and must go on doing so.
                if has_thing_of_old_name && self.is_entity_key_of(npc.tree.as_ref().unwrap_or(&scenario.tree)) {
                    npc.keys.entry(self.old.to_owned()).or_insert(self.old.into());
                }
                self.rename_entry(&mut npc.keys);
            }
        }
        for (kind, stub) in &mut scenario.stubs {
            // A stub writes to its parameter of a name, if it has one, rather than to the key.
            let is_param = self.kinds.get(kind).is_some_and(|kind| kind.description.params.contains_key(self.old));
            if !is_param {
                self.rename_entry(&mut stub.writes);
            }
        }
        for event in &mut scenario.events {
            self.rename_entry(&mut event.set);
            self.rename_entry(&mut event.ramp);
        }
        for expectation in &mut scenario.expect {
            self.rename_entry(&mut expectation.keys);
        }
    }

    fn rename_what_npcs_run(&self, scenario: &mut ScenarioDoc) {
        self.rename_texts([&mut scenario.tree]);
        if let Some(scene) = &mut scenario.scene {
            self.rename_texts(scene.things.values_mut().filter_map(|thing| thing.tree.as_mut()));
        }
    }

    fn rename_tree_in_scenario(&self, scenario: &mut ScenarioDoc) {
        self.rename_what_npcs_run(scenario);
        self.rename_texts(scenario.nodes_mut().map(|(tree, _)| tree));
        for swap in scenario.events.iter_mut().filter_map(|event| event.swap.as_mut()) {
            self.rename_texts(&mut swap.tree);
        }
        for summary in scenario.expect.iter_mut().flat_map(|expectation| expectation.slots.values_mut()) {
            let mut trees: Vec<String> = summary.split(SWAP_ARROW).map(str::to_owned).collect();
            self.rename_texts(&mut trees);
            *summary = trees.join(SWAP_ARROW);
        }
    }

    /// Whether the old name is an entity key, and not a local, of this tree or archetype.
    fn is_entity_key_of(&self, tree_or_archetype: &str) -> bool {
        let project = self.sources.project().cloned().unwrap_or_default();
        let tree = project.archetypes.get(tree_or_archetype).map_or(tree_or_archetype, |archetype| &archetype.tree);
        let is_match = |key: &KeyEntry| key.name == self.old && key.ty == Type::Entity && key.tier != Tier::Local;
        self.sources.tree(tree).is_some_and(|tree| keys::visible(tree, &project).iter().any(is_match))
    }
}
