//! Turns an agent into a snapshot.

use std::collections::BTreeSet;

use super::format_2::{
    SavedAgent, SavedCall, SavedDuty, SavedField, SavedKey, SavedOrphan, SavedSite, SavedStanding, SavedTree,
};
use super::{Content, Snapshot};
use crate::bind::Library;
use crate::program::{Field, KeyInfo, Lifetime, NodeIndex, NodeName, ROOT, Tree, Word, children};
use crate::state::migrate::{Past, Running};
use crate::state::standing::{Standing, find};
use crate::state::{Agent, AgentCore, Duty, Orphan, OuterScope, StateCell, StateText, StoredState, WorldValues};

impl Snapshot {
    /// `agent` must have caught up with `library`.
    pub(crate) fn of(agent: Agent, library: &Library, world: &WorldValues) -> Self {
        let Agent { core, mut first_cell, mut main } = agent;
        let tag_names = |bits| library.layout.tag_names(bits).map(str::to_owned).collect();
        let mut saved = SavedAgent {
            archetype: main.bound.archetype.as_ref().map(|archetype| archetype.name.clone()),
            clock: core.clock,
            dice: core.dice.state(),
            tags: tag_names(core.tags),
            chosen_tags: tag_names(main.chosen_tags()),
            changed: core.changed,
            ..SavedAgent::default()
        };
        save_trees(Running::new(&mut main, OuterScope::world(world), &mut first_cell), &core, &mut saved.trees);
        if let Some(extras) = core.extras {
            saved.restart = extras.unsettled.as_ref().and_then(|unsettled| unsettled.restart);
            saved.orphans =
                extras.unsettled.into_iter().flat_map(|unsettled| unsettled.orphans).map(save_orphan).collect();
            saved.listen = extras.listen;
            saved.shelf = extras.shelf;
            saved.firings = extras.firings;
            saved.tasks = extras.tasks;
            saved.serial = extras.serial;
            if let Some(membership) = extras.membership {
                saved.card = Some(membership.card);
                saved.agreed_keys = membership.agreed_keys;
            }
        }
        Self(Content::Format2(Box::new(saved)))
    }
}

fn text_of(state: &StateCell) -> StateText {
    state.as_ref().map_or(StateText::Nothing, StoredState::to_text)
}

fn save_orphan(orphan: Orphan) -> SavedOrphan {
    SavedOrphan { state: text_of(&orphan.state), node: orphan.node, call: orphan.call, activity: orphan.activity }
}

/// Saves an instance, and then all that is mounted in it.
fn save_trees(mut running: Running, core: &AgentCore, trees: &mut Vec<SavedTree>) {
    let index = trees.len();
    trees.push(save_tree(&mut running, core));
    for site in 0..running.view.mounts.len() {
        let (scope, mount, cell) = running.view.mount_at(site);
        if let Some(inner) = &mut mount.instance {
            trees[index].sites[site].tree = Some(trees.len() as u32);
            save_trees(Running::new(inner, scope.as_outer(), cell), core, trees);
        }
    }
}

#[inline(never)]
fn save_tree(running: &mut Running, core: &AgentCore) -> SavedTree {
    let bound = running.view.scope.bound;
    let standings = running.standings();
    let mut saved = SavedTree::of_words(&bound.tree, &standings, &|word| running.word(word));
    saved.mount = bound.mount().clone();
    saved.version = bound.version;
    running.visit_keys(true, &mut |key| {
        let KeyInfo { name, old_names, .. } = bound.key(key.index);
        saved.keys.push(SavedKey {
            name: name.clone(),
            old_names: old_names.clone(),
            value: key.value,
            is_written: key.is_written,
            is_local: key.is_local,
        });
    });
    for (standing, saved_standing) in standings.iter().zip(&mut saved.standings).filter(|(one, _)| one.has_started()) {
        saved_standing.after_use = running.after_use(standing.node, core);
        if let Some((call, _)) = running.loose_call(standing.node) {
            saved.calls.push(SavedCall {
                node: saved_standing.node,
                call,
                state: text_of(&running.take_state(standing.node)),
            });
        }
    }
    for (index, site) in saved.sites.iter_mut().enumerate() {
        let mount = running.mount(index);
        site.slot = mount.slot.cloned();
        site.is_chosen = mount.is_chosen;
        site.is_switching = mount.is_switching;
        site.next = mount.next.map(|next| (next.known.name.clone(), next.known.content));
    }
    saved
}

impl SavedTree {
    /// Names what the words of an instance of `tree` hold. It has a standing for each of `standings`, and a blank site
    /// for each of the tree's.
    pub fn of_words(tree: &Tree, standings: &[Standing], word: &impl Fn(Word) -> u64) -> Self {
        let is_running = |node| find(standings, node).is_some_and(|index| standings[index].is_entered());
        let is_worth_saving = |field: &&Field| match field.lifetime {
            Lifetime::Run if !is_running(field.node) => false,
            // A running node's is saved even at 0, since the end of its run would count in it.
            Lifetime::Agent(_) if is_running(field.node) => true,
            _ => field.unpack(word(field.word)) != 0,
        };
        let fields: Vec<&Field> = tree.layout.fields.iter().filter(is_worth_saving).collect();
        let nodes = nodes_to_name(tree, standings, &fields);
        let place = |node: NodeIndex| nodes.partition_point(|&other| other < node) as NodeIndex;
        let name = |&node: &NodeIndex| {
            let name = tree.layout.node(node);
            NodeName { parent: place(name.parent), ..name.clone() }
        };
        let save_standing = |standing: &Standing| SavedStanding {
            node: place(standing.node),
            phase: standing.phase,
            is_safe: standing.is_safe,
            duty: standing.duty.map(|duty| if duty == Duty::Start { SavedDuty::Start } else { SavedDuty::Retest }),
            after_use: None,
        };
        let save_field = |field: &&Field| SavedField {
            node: place(field.node),
            child: field.child.map(place),
            name: field.name.clone(),
            lifetime: field.lifetime,
            value: field.unpack(word(field.word)),
        };
        Self {
            name: tree.interface.name.clone(),
            content: tree.interface.content,
            nodes: nodes.iter().map(name).collect(),
            standings: standings.iter().map(save_standing).collect(),
            fields: fields.iter().map(save_field).collect(),
            sites: tree
                .layout
                .sites
                .iter()
                .map(|&node| SavedSite { node: place(node), ..SavedSite::default() })
                .collect(),
            ..Self::default()
        }
    }
}

/// The nodes that a migration needs to know of, in order.
fn nodes_to_name(tree: &Tree, standings: &[Standing], fields: &[&Field]) -> Vec<NodeIndex> {
    // By its root, a tree is known again when it has been inlined.
    let mut nodes = BTreeSet::from([ROOT]);
    let owners = fields.iter().map(|field| field.child.unwrap_or(field.node));
    let running = standings.iter().map(|standing| standing.node);
    for node in owners.chain(running).chain(tree.layout.sites.iter().copied()) {
        nodes.insert(node);
        nodes.extend(tree.layout.ancestors(node));
    }
    // If what runs is gone in the next version, the nodes before it say where to go on from.
    for standing in standings {
        let Some(parent) = tree.layout.parent(standing.node) else { continue };
        let is_ordered = tree.nodes[parent as usize].lanes.len() <= 1;
        nodes.extend(children(&tree.nodes, parent).take_while(|_| is_ordered));
    }
    nodes.into_iter().collect()
}
