//! Reads from a project what there is to explore: its NPCs, their intents, and the swaps that the game makes.

use std::collections::BTreeSet;

use regraft_formats::{Intent, ScenarioDoc, Sources, ThingKind};

use super::Atlas;

/// Each is a slot and a tree.
pub(super) struct Swaps {
    pub all: Vec<(String, String)>,
    /// The game makes this many of them, which come first. Nodes make the others.
    pub games_count: usize,
}

/// The trees that NPCs start from: those with actor keys, and those that nothing names and that need nothing.
pub fn npcs_to_explore(sources: &Sources) -> Vec<String> {
    let atlas = Atlas::new(sources);
    let swaps = swaps(sources, &atlas);
    let archetypes = || sources.project().into_iter().flat_map(|project| project.archetypes.values());
    let mut named: BTreeSet<&str> = atlas.places.iter().filter_map(|place| place.named_tree).collect();
    named.extend(swaps.all.iter().map(|(_, tree)| tree.as_str()));
    named.extend(archetypes().flat_map(|archetype| archetype.slots.values()).map(String::as_str));
    let is_npc = |name: &&str| {
        let is_free = |tree: &regraft_formats::TreeDoc| tree.requires.is_empty() && tree.outputs.is_empty();
        sources
            .tree(name)
            .is_none_or(|tree| tree.root.is_some() && (tree.is_main() || (!named.contains(name) && is_free(tree))))
    };
    sources.tree_names().filter(is_npc).map(str::to_owned).collect()
}

/// `npc` itself, and if it is a tree, each of its archetypes that starts with other trees in its slots.
pub(super) fn starts_of(sources: &Sources, npc: &str) -> Vec<String> {
    let archetypes = sources.project().into_iter().flat_map(|project| &project.archetypes);
    let others = archetypes.filter(|(_, archetype)| archetype.tree == npc && !archetype.slots.is_empty());
    [npc.to_owned()].into_iter().chain(others.map(|(name, _)| name.clone())).collect()
}

pub(super) fn main_tree_of<'a>(sources: &'a Sources, npc: &'a str) -> &'a str {
    sources.project().and_then(|project| project.archetypes.get(npc)).map_or(npc, |archetype| &archetype.tree)
}

fn scenarios(sources: &Sources) -> impl Iterator<Item = &ScenarioDoc> {
    sources.files().filter_map(|file| file.scenario())
}

/// The game's swaps are known from the project's events, and from its scenarios.
pub(super) fn swaps(sources: &Sources, atlas: &Atlas) -> Swaps {
    let of_events =
        sources.project().into_iter().flat_map(|project| project.events.values()).flat_map(|event| &event.swaps);
    let of_scenarios = scenarios(sources).flat_map(|scenario| &scenario.events).filter_map(|event| event.swap.as_ref());
    let games = of_events.map(|swap| (&swap.slot, &swap.tree)).chain(of_scenarios.map(|swap| (&swap.slot, &swap.tree)));
    let games: BTreeSet<_> = games.filter_map(|(slot, tree)| Some((slot.clone(), tree.clone()?))).collect();
    let of_nodes =
        atlas.places.iter().filter_map(|place| Some((place.swapped_slot?.to_owned(), place.named_tree?.to_owned())));
    Swaps { games_count: games.len(), all: games.into_iter().chain(of_nodes).collect() }
}

/// Each "never" and "within" of the project's tests that is about one of these `npcs`, or an archetype of one.
/// It comes with that NPC, and with its test's seconds a tick.
pub(super) fn intents_about(sources: &Sources, npcs: &[String]) -> Vec<(String, Intent, f64)> {
    let mut found: Vec<(String, Intent, f64)> = Vec::new();
    for scenario in scenarios(sources).filter(|scenario| scenario.dt > 0.0) {
        for intent in scenario
            .intents
            .iter()
            .filter(|intent| matches!(intent, Intent::Never { longer_than: None, .. } | Intent::Within { .. }))
        {
            let mut own = intent.clone();
            let whom = own.npc_mut().and_then(Option::take);
            let things =
                scenario.scene.iter().flat_map(|scene| &scene.things).filter(|(_, thing)| thing.kind == ThingKind::Npc);
            let meant =
                things.filter(|(name, _)| whom.as_ref().is_some_and(|whom| whom == *name || whom == Intent::EVERY_NPC));
            let scenarios_own = whom.as_ref().is_none_or(|whom| whom == Intent::EVERY_NPC).then_some(&scenario.tree);
            for npc in
                scenarios_own.into_iter().chain(meant.map(|(_, thing)| thing.tree.as_ref().unwrap_or(&scenario.tree)))
            {
                let is_wanted = npcs.iter().any(|wanted| wanted == npc || wanted == main_tree_of(sources, npc));
                if is_wanted && !found.iter().any(|(other, known, _)| other == npc && *known == own) {
                    found.push((npc.clone(), own.clone(), scenario.dt));
                }
            }
        }
    }
    found
}
