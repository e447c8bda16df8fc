//! The search of one NPC for stuck waits, flip-flops and nodes that never run.

use regraft::{Event, Runtime};

use super::flip_flop::FlipFlops;
use super::player::{Played, Player, Position};
use super::search::{Arrival, Goal, search};
use super::stuck::Waits;
use super::subjects::starts_of;
use super::unreached::Unreached;
use super::{Extent, Finding, Project};
use crate::Simulator;

/// Seconds a tick.
const DT: f64 = 0.25;

struct Faults<'a> {
    simulator: &'a mut Simulator,
    /// One of each for every node in the atlas.
    is_entered: Vec<bool>,
    has_passed: Vec<bool>,
    has_failed: Vec<bool>,
    waits: Waits,
    flip_flops: FlipFlops,
}

/// Gives how many states there were and how far it got, and its findings. What it has reached goes into `unreached`.
pub(super) fn find(
    project: &Project,
    runtime: &mut Runtime<()>,
    simulator: &mut Simulator,
    npc: &str,
    unreached: &mut Unreached,
) -> ((usize, Extent), Vec<Finding>) {
    let mut player = match Player::new(project, runtime, starts_of(project.sources, npc), Vec::new(), DT) {
        Ok(player) => player,
        Err(problem) => return ((0, Extent::Broken(problem)), Vec::new()),
    };
    let none = vec![false; project.atlas.places.len()];
    let mut faults = Faults {
        simulator,
        is_entered: none.clone(),
        has_passed: none.clone(),
        has_failed: none,
        waits: Waits::new(&player),
        flip_flops: FlipFlops::default(),
    };
    let ending = search(&mut player, &mut faults);

    // A vague condition that has only gone one way might go the other, with a value that wasn't tried.
    let vague =
        player.inputs.vague_nodes.iter().filter(|&&(node, _)| faults.is_entered[node] || faults.has_failed[node]);
    let (conditions, others): (Vec<_>, Vec<_>) = vague.copied().partition(|&(_, is_condition)| is_condition);
    let has_covered_inputs = conditions.iter().all(|&(node, _)| faults.has_passed[node] && faults.has_failed[node]);
    let is_sure = ending.extent.is_thorough() && has_covered_inputs;
    let vague_choosers: Vec<usize> = others.into_iter().map(|(node, _)| node).collect();
    unreached.add(&player, &faults.is_entered, is_sure, &vague_choosers);

    let mut findings = faults.flip_flops.findings;
    if has_covered_inputs {
        findings.extend(faults.waits.findings(&mut player, faults.simulator, &ending));
    }
    ((ending.states.len(), ending.extent), findings)
}

impl Goal for Faults<'_> {
    fn follow(&mut self, player: &Player, _: &mut Position, played: &Played) -> bool {
        let atlas = &player.project.atlas;
        for event in &played.tick.events {
            let (node, marks) = match event {
                Event::Entered { node } => (node, &mut self.is_entered),
                Event::Tested { node, passed: true, .. } => (node, &mut self.has_passed),
                Event::Tested { node, passed: false, .. } => (node, &mut self.has_failed),
                _ => continue,
            };
            if let Some(node) = atlas.of(node) {
                marks[node] = true;
            }
        }
        self.waits.follow(atlas, &played.tick);
        self.flip_flops.follow(&played.tick);
        true
    }

    fn arrive(&mut self, player: &mut Player, arrival: &Arrival) {
        self.waits.arrive(player, arrival);
        self.flip_flops.arrive(player, self.simulator, arrival);
    }
}
