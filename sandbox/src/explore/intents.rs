//! The search for a run that breaks one "never" or "within".

use regraft::{Entity, Problem, Runtime, Status};
use regraft_formats::{Intent, Sign};

use super::choices::{Answer, Choice, Question};
use super::player::{Played, Player, Position, Probe, first_problem};
use super::search::{Arrival, Goal, search};
use super::subjects::main_tree_of;
use super::witness::{scenario_of, shows_breach};
use super::{Extent, Fault, Finding, Project, Witness};
use crate::Simulator;
use crate::absent_game::runtime_without_game;
use crate::intent::{allowed_ticks, is_momentary, read_in_tick};
use crate::simulation::{PROBE_TREE, probe_sources};

/// After this many runs that a scenario hasn't borne out, it stops trying them.
const MAX_TRIES: usize = 50;

struct Breaking<'a> {
    simulator: &'a mut Simulator,
    intent: &'a Intent,
    /// The actions of the branch that must start in time. That they could fail is no news.
    awaited: Vec<usize>,
    is_broken: bool,
    tries: usize,
    witness: Option<Witness>,
}

/// Gives how many states there were and how far it got, and the finding if there is one.
pub(super) fn try_to_break(
    project: &Project,
    runtime: &mut Runtime<()>,
    simulator: &mut Simulator,
    npc: &str,
    intent: &Intent,
    dt: f64,
) -> ((usize, Extent), Option<Finding>) {
    let mut player = match player_for(project, runtime, npc, intent, dt) {
        Ok(player) => player,
        Err(extent) => return ((0, extent), None),
    };
    let atlas = &project.atlas;
    let signs = intent.signs();
    let awaited = match intent {
        Intent::Within { then: Sign::Runs(node) | Sign::Succeeds(node), .. } => atlas.find(&node.tree, &node.node),
        _ => None,
    };
    let awaited = awaited.map(|top| atlas.branch_with_subtrees(top)).unwrap_or_default();
    let mut breaking = Breaking { simulator, intent, awaited, is_broken: false, tries: 0, witness: None };
    let ending = search(&mut player, &mut breaking);

    let at_fault = if matches!(intent, Intent::Within { .. }) {
        signs.iter().rev().find_map(|sign| sign.node())
    } else {
        signs.iter().find_map(|sign| sign.node())
    };
    let main = main_tree_of(project.sources, npc);
    let root = || atlas.places.iter().position(|place| place.tree == main).map(|root| atlas.address(root));
    let finding = breaking.witness.zip(at_fault.cloned().or_else(root)).map(|(witness, node)| Finding {
        fault: Fault::Breaks(Box::new(intent.clone())),
        node,
        witness: Some(witness),
    });
    ((ending.states.len(), ending.extent), finding)
}

fn player_for<'a>(
    project: &'a Project<'a>,
    runtime: &'a mut Runtime<()>,
    npc: &str,
    intent: &Intent,
    dt: f64,
) -> Result<Player<'a>, Extent> {
    let mut probes = Vec::new();
    for sign in intent.signs() {
        if let Some(node) = sign.node().filter(|node| project.atlas.find(&node.tree, &node.node).is_none()) {
            let problem = Problem::error("", format!("`{}` has no node {}", node.tree, node.node));
            return Err(Extent::Broken(Box::new(problem)));
        }
        match sign {
            Sign::Sees(_) => return Err(Extent::NeedsScene),
            Sign::When(condition) => probes.push(probe_of(project, npc, condition)?),
            _ => {}
        }
    }
    let mut player = Player::new(project, runtime, vec![npc.to_owned()], probes, dt).map_err(Extent::Broken)?;
    player.needs_views = true;
    let is_named = |&event: &usize| intent.signs().contains(&&Sign::Event(player.events[event].clone()));
    player.always_asked = (0..player.events.len()).filter(is_named).map(Question::Event).collect();
    if let Intent::Within { seconds, of: None, .. } = intent {
        player.starts[0].1.deadline = Some(allowed_ticks(*seconds, dt));
    }
    Ok(player)
}

fn probe_of(project: &Project, npc: &str, condition: &str) -> Result<Probe, Extent> {
    let runtime = runtime_without_game(probe_sources(project.sources, main_tree_of(project.sources, npc), condition));
    let mut agent = runtime.spawn(PROBE_TREE, 0).map_err(|error| Extent::Broken(first_problem(&error)))?;
    runtime.set_entity(&mut agent, Entity(0));
    if runtime.survey(&agent, &[]).uses.iter().any(|one| one.has_clock) {
        return Err(Extent::NeedsScene);
    }
    Ok(Probe { runtime, agent })
}

impl Goal for Breaking<'_> {
    fn follow(&mut self, player: &Player, position: &mut Position, played: &Played) -> bool {
        let mut truths = played.truths.iter().copied();
        let read = |sign| read_in_tick(sign, &played.tick).or_else(|| truths.next()) == Some(true);
        let readings: Vec<bool> = self.intent.signs().into_iter().map(read).collect();
        let Intent::Within { seconds, of, .. } = self.intent else {
            self.is_broken = !readings.contains(&false);
            return !self.is_broken;
        };
        if let Some(of) = of {
            if readings[0] && !position.was_so {
                position.deadline.get_or_insert(position.tick.saturating_add(allowed_ticks(*seconds, player.dt)));
            }
            position.was_so = readings[0] && !is_momentary(of);
        }
        if readings.last() == Some(&true) {
            position.deadline = None;
        }
        self.is_broken = position.deadline.take_if(|deadline| position.tick >= *deadline).is_some();
        !self.is_broken && (of.is_some() || position.deadline.is_some())
    }

    fn arrive(&mut self, player: &mut Player, arrival: &Arrival) {
        if std::mem::take(&mut self.is_broken) && self.tries < MAX_TRIES {
            self.tries += 1;
            let scenario = scenario_of(player, &arrival.route(), self.intent.clone());
            self.witness = shows_breach(self.simulator, &scenario).map(|tick| Witness { scenario, tick });
        }
    }

    fn is_reached(&self) -> bool {
        self.witness.is_some()
    }

    fn allows(&self, choice: &Choice) -> bool {
        !matches!(choice, (Question::Result { node, .. }, Answer::Status(Status::Failure)) if self.awaited.contains(node))
    }
}
