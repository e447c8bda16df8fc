//! Writes a route down as a scenario, and runs that as the preview would.

use regraft::Status;
use regraft_formats::{
    Document, FiredEvent, Force, Intent, NodeStub, Outcome, Role, ScenarioDoc, ScenarioEvent, Sign, SourceFile, Stub,
    Swap,
};

use super::choices::{Answer, Choice, Question, answer_to};
use super::inputs::Origin;
use super::player::{Player, Position};
use super::search::Route;
use crate::{AgentTick, Coverage, Shortfall, Simulator, TestOutcome, run_test};

/// The intent that `what` is never so after `tick`.
pub(super) fn never_after(what: Sign, tick: u64, dt: f64) -> Intent {
    let during = Sign::When(format!("time() > {}", (tick as f64 + 0.5) * dt));
    Intent::Never { what, during: Some(during), longer_than: None, npc: None }
}

fn as_file(scenario: &ScenarioDoc) -> SourceFile {
    SourceFile::unsaved("finding.scenario.json", Document::Scenario(scenario.clone()))
}

/// The tick at which a scenario breaks its intent, if it does.
pub(super) fn shows_breach(simulator: &mut Simulator, scenario: &ScenarioDoc) -> Option<u64> {
    match run_test(simulator, &as_file(scenario), &mut Coverage::default()) {
        TestOutcome::Unmet(breach) if breach.shortfall != Shortfall::Untried => Some(breach.tick),
        _ => None,
    }
}

/// The ticks of a scenario's NPC. One that can't start has none.
pub(super) fn ticks_of(simulator: &mut Simulator, scenario: &ScenarioDoc) -> Vec<AgentTick> {
    let Ok(mut simulation) = simulator.start(&as_file(scenario)) else { return Vec::new() };
    (0..scenario.ticks).map(|_| simulation.step().npcs.swap_remove(0)).collect()
}

/// A scenario in which the game does just what it did on `route`. Actions run until an event ends them.
pub(super) fn scenario_of(player: &mut Player, route: &Route, intent: Intent) -> ScenarioDoc {
    let (npc, mut position) = player.starts[route.start].clone();
    let mut scenario = ScenarioDoc { dt: player.dt, intents: vec![intent], ..ScenarioDoc::new(&npc) };
    let project = player.project;
    let is_used = |tree: &str| player.surveys.iter().any(|survey| survey.trees.contains(tree));
    for place in
        project.atlas.places.iter().filter(|place| place.is_games && place.role == Role::Action && is_used(place.tree))
    {
        scenario.stubs.insert(place.doc.kind.clone(), Stub { script: vec![Status::Running], ..Stub::default() });
    }
    if project.sources.project().and_then(|project| project.archetypes.get(&npc)?.group.as_ref()).is_some() {
        scenario.events.push(ScenarioEvent { tick: 1, group: Some(String::new()), ..ScenarioEvent::default() });
    }
    for step in &route.moves {
        for changes in [&step.changes[..]].into_iter().chain(std::iter::repeat(&[][..])).take(step.ticks as usize) {
            let played = player.tick(&mut position, changes, step.habit);
            let mut writer = Writer { player, position: &position, events: Vec::new() };
            for choice in changes {
                writer.add_change(choice, changes);
            }
            for choice in &played.given {
                writer.add_given(choice);
            }
            scenario.events.extend(writer.finish());
        }
    }
    ScenarioDoc { ticks: position.tick, ..scenario }
}

/// Gathers the events of one tick.
struct Writer<'w> {
    player: &'w Player<'w>,
    /// After that tick.
    position: &'w Position,
    events: Vec<ScenarioEvent>,
}

fn outcome(is_success: bool) -> Outcome {
    if is_success { Outcome::Success } else { Outcome::Failure }
}

impl Writer<'_> {
    fn event(&mut self) -> &mut ScenarioEvent {
        self.events.push_mut(ScenarioEvent { tick: self.position.tick, ..ScenarioEvent::default() })
    }

    fn stub(&mut self, node: usize) -> &mut NodeStub {
        let address = self.player.project.atlas.address(node);
        let is_its = |event: &ScenarioEvent| {
            event.stub.as_ref().is_some_and(|stub| stub.tree == address.tree && stub.node == address.node)
        };
        let event = match self.events.iter().position(is_its) {
            Some(place) => &mut self.events[place],
            None => self.event(),
        };
        event.stub.get_or_insert(NodeStub { tree: address.tree, node: address.node, ..NodeStub::default() })
    }

    fn add_change(&mut self, choice: &Choice, all: &[Choice]) {
        let player = self.player;
        let atlas = &player.project.atlas;
        match *choice {
            (Question::Input(input), Answer::Value(ref value)) => match &player.inputs.all[input].origin {
                Origin::Key(name) | Origin::Function(name) => {
                    drop(self.event().set.insert(name.to_string(), value.to_json()))
                }
                Origin::Output(node, param) => drop(self.stub(*node).writes.insert(param.to_string(), value.to_json())),
                Origin::EventValue(..) => {}
            },
            (Question::Tag(_), _) if self.events.iter().all(|event| event.tags.is_none()) => {
                let own = (0..player.tags.len()).filter(|&tag| self.position.flag(Question::Tag(tag), false));
                self.event().tags = Some(own.map(|tag| player.tags[tag].clone()).collect());
            }
            (Question::Event(event), _) => {
                let values =
                    player.values_of(event).filter_map(|(input, name)| match answer_to(all, Question::Input(input))? {
                        Answer::Value(value) => Some((name.to_string(), value.to_json())),
                        _ => None,
                    });
                self.event().fire =
                    Some(FiredEvent { event: player.events[event].clone(), with: None, values: values.collect() });
            }
            (Question::Swap, Answer::Place(swap)) => {
                let (slot, tree) = player.project.swaps.all[swap].clone();
                self.event().swap = Some(Swap { slot, tree: Some(tree) });
            }
            (Question::Token(claim), Answer::Flag(gets_it)) => {
                let address = atlas.address(claim);
                let result = (!gets_it).then_some(Outcome::Failure);
                self.event().force = Some(Force { tree: address.tree, node: address.node, result });
            }
            (Question::Condition(first), Answer::Flag(is_true)) => {
                for node in (first..atlas.places.len()).filter(|&node| atlas.places[node].twin == first) {
                    self.stub(node).result = Some(outcome(is_true));
                }
            }
            _ => {}
        }
    }

    fn add_given(&mut self, choice: &Choice) {
        match *choice {
            (Question::Result { node, .. }, Answer::Status(status)) => self.stub(node).next.push(status),
            (Question::Child(node, _), Answer::Place(child)) => self.stub(node).child = Some(child as u32),
            (Question::Roll { node, .. }, Answer::Roll(number)) => self.stub(node).rolls.push(number),
            _ => {}
        }
    }

    /// Leaves out what only says that an action runs on.
    fn finish(mut self) -> Vec<ScenarioEvent> {
        self.events.retain_mut(|event| {
            let Some(stub) = &mut event.stub else { return true };
            while stub.next.pop_if(|status| *status == Status::Running).is_some() {}
            *stub != NodeStub { tree: stub.tree.clone(), node: stub.node.clone(), ..NodeStub::default() }
        });
        self.events
    }
}
