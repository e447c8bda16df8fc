//! Finds the mistakes in a scenario before its run, rather than in the middle.

use regraft::Problem;
use regraft_formats::{Node, NodeDescription, NodeStub, SourceFile, Sources, Stub, did_you_mean};

use super::Simulation;
use crate::StandIn;
use crate::actions::declaration_of;

/// The largest length or coordinate in a scene, in metres.
const MAX_METRES: f64 = 10_000.0;

/// Refuses a place so far out that distances to it would overflow.
pub(super) fn check_place(at: [f64; 2]) -> Result<(), &'static str> {
    let is_near = at.iter().all(|coordinate| coordinate.abs() <= MAX_METRES);
    if is_near { Ok(()) } else { Err("a place must be within 10,000 metres of the scene's corner") }
}

pub(super) fn find_node<'a>(sources: &'a Sources, tree: &str, id: &str) -> Result<&'a Node, String> {
    let found = sources.tree(tree).and_then(|tree| tree.nodes().find(|node| node.id == id));
    found.ok_or_else(|| format!("`{tree}` has no node {id}"))
}

impl Simulation {
    pub(super) fn check_node_stub(&self, stub: &NodeStub) -> Result<(), String> {
        let kind = &find_node(self.sources(), &stub.tree, &stub.node)?.kind;
        let only_rolls = NodeStub {
            tree: stub.tree.clone(),
            node: stub.node.clone(),
            rolls: stub.rolls.clone(),
            ..NodeStub::default()
        };
        if stub.rolls.iter().any(|roll| !(0.0..1.0).contains(roll)) {
            Err("a roll must be at least 0, and less than 1".to_owned())
        } else if *stub == only_rolls {
            Ok(())
        } else if declaration_of(self.sources(), kind).is_none() {
            Err(format!("`{kind}` is built in, so its stub can only have rolls"))
        } else if self.is_simulated(kind) {
            Err(format!("the scene decides what `{kind}` gives: add a stub for it"))
        } else {
            Ok(())
        }
    }

    /// Tries every event and stub, and then puts everything back.
    pub(super) fn check(&mut self) -> Vec<Problem> {
        let mut problems = self.check_scene();
        problems.extend(self.scenario.conflicts.iter().map(|conflict| conflict.problem(&self.file)));
        let fields =
            ["format", "help", "tree", "dt", "ticks", "seed", "seeds", "stubs", "scene", "events", "intents", "expect"];
        // Unlike a tree's, a scenario's stray field would quietly leave a test with nothing to check.
        for name in self.scenario.unknown.keys().filter(|name| !name.starts_with("x-") && !name.starts_with('$')) {
            let fix = did_you_mean(name, fields, "remove it, or start its name with `x-` to keep it as your own");
            problems.push(self.problem(&[name], format!("there is no field `{name}`")).with_fix(fix));
        }
        if !(self.scenario.dt > 0.0 && self.scenario.dt <= 3600.0) {
            let problem = self.problem(&["dt"], "`dt` must be above 0, and an hour at most");
            problems.push(problem.with_fix("write seconds, such as 0.25"));
        }
        self.settle_health();
        let start = self.checkpoint();
        for (index, event) in self.scenario.events.clone().iter().enumerate() {
            let result = if event.tick == 0 { Err("ticks are counted from 1".to_owned()) } else { self.apply(event) };
            if let Err(message) = result {
                problems.push(self.problem(&["events", &index.to_string()], message));
            }
        }
        let sources = self.sources().clone();
        for (kind, stub) in &self.scenario.stubs.clone() {
            if let Some(node) = declaration_of(&sources, kind) {
                problems.extend(self.check_stub(kind, stub, node));
            }
        }
        self.restore(&start);
        problems
    }

    fn check_scene(&self) -> Vec<Problem> {
        let Some(scene) = &self.scenario.scene else { return Vec::new() };
        let mut problems = Vec::new();
        if scene.size.iter().any(|side| !(1.0..=MAX_METRES).contains(side)) {
            problems.push(self.problem(&["scene", "size"], "a scene's sides must be from 1 to 10,000 metres"));
        }
        for (name, thing) in &scene.things {
            if let Err(message) = check_place(thing.at) {
                problems.push(self.problem(&["scene", "things", name, "at"], message));
            }
            if thing.size.iter().flatten().any(|side| !(0.0..=MAX_METRES).contains(side)) {
                let field = ["scene", "things", name, "size"];
                problems.push(self.problem(&field, "a building's or a wall's sides must be from 0 to 10,000 metres"));
            }
        }
        problems
    }

    fn check_stub(&mut self, kind: &str, stub: &Stub, node: &NodeDescription) -> Vec<Problem> {
        let mut problems = Vec::new();
        let times = [
            ("seconds", stub.seconds.unwrap_or(0.0)),
            ("unsafe_from", stub.unsafe_from),
            ("safe_after", stub.safe_after),
        ];
        for (field, _) in times.into_iter().filter(|&(_, seconds)| seconds < 0.0) {
            problems.push(self.problem(&["stubs", kind, field], format!("`{field}` can't be negative")));
        }
        let choices: Vec<String> = StandIn::for_role(node.role).iter().map(|choice| choice.word()).collect();
        if let Some(like) = stub.like.as_ref().filter(|like| !choices.contains(like)) {
            let fix = if choices.is_empty() {
                "remove it: only a composite or a decorator has a stand-in".to_owned()
            } else {
                did_you_mean(like, choices.iter().map(String::as_str), &format!("use one of: {}", choices.join(", ")))
            };
            let problem = self.problem(&["stubs", kind, "like"], format!("`{like}` can't stand in for `{kind}`"));
            problems.push(problem.with_fix(fix));
        }
        for (key, json) in stub.writes.iter().filter(|(name, _)| !node.params.contains_key(*name)) {
            let results: Vec<_> = (0..self.state.npcs.len()).map(|npc| self.set_key(npc, key, json)).collect();
            // A write that suits any one NPC is no mistake.
            if results.iter().all(Result::is_err)
                && let Some(Err(message)) = results.first()
            {
                problems.push(self.problem(&["stubs", kind, "writes", key], message));
            }
        }
        problems
    }

    /// What is odd about the scenario without stopping it: stubs, or parts of them, that can have no effect.
    pub fn warnings(&self, file: &SourceFile) -> Vec<Problem> {
        let declared = || self.sources().files().filter_map(|file| file.nodes()).flat_map(|doc| doc.nodes.keys());
        let unknown = self.scenario.stubs.keys().filter(|kind| !declared().any(|name| name == *kind));
        let warn = |kind: &String| {
            Problem::warning(&self.file, format!("the game has no node `{kind}`, so this stub is never used"))
                .in_field(&["stubs", kind])
                .with_fix(did_you_mean(kind, declared().map(String::as_str), "remove it"))
        };
        let mut warnings: Vec<_> = unknown.map(warn).collect();
        let has_empty_window = |stub: &Stub| stub.unsafe_from > 0.0 && stub.safe_after <= stub.unsafe_from;
        for (kind, _) in self.scenario.stubs.iter().filter(|(_, stub)| has_empty_window(stub)) {
            let message = format!("`{kind}` is never unsafe: its window closes before it opens");
            let warning = Problem::warning(&self.file, message).in_field(&["stubs", kind, "unsafe_from"]);
            warnings.push(warning.with_fix("set `safe_after` above `unsafe_from`"));
        }
        file.locate(&mut warnings);
        warnings
    }
}
