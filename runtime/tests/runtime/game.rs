//! A game whose one action follows a script, and which holds the runtime to its promises about actions.
//!
//! A script has a letter for each call: `R` runs, `U` runs and isn't safe, `S` succeeds and `F` fails. The last
//! letter repeats. With `/`, each start of the action takes the next script, round and round.
//!
//! The log has `walk:R` for a call, `walk:R*` for one that was asked to yield, and `walk!` for an abort.

use std::collections::{BTreeMap, BTreeSet};

use regraft::{Action, Call, Context, Key, Nodes, Status};
use serde::{Deserialize, Serialize};

const NAME: Key<String> = Key::new("name");
const SCRIPT: Key<String> = Key::new("script");
/// A key that the action negates when it finishes.
const FLIPS: Key<bool> = Key::new("flips");

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Game {
    pub log: Vec<String>,
    /// The names for which a `?name` condition is true.
    pub facts: BTreeSet<String>,
    /// Whether the host is forcing an abort, which needs no safe point.
    pub is_forcing: bool,
    /// Each run that has started and not ended, and whether it is safe.
    pub running: BTreeMap<u32, bool>,
    starts: BTreeMap<String, usize>,
    runs: u32,
}

impl Context for Game {
    type Of<'a> = Self;
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scripted {
    run: u32,
    script: usize,
    calls: usize,
}

impl Game {
    pub fn call(&mut self, action: &mut Scripted, name: &str, scripts: &str, asked_to_yield: bool) -> (Status, bool) {
        if action.calls == 0 {
            let starts = self.starts.entry(name.to_owned()).or_default();
            (action.run, action.script) = (self.runs, *starts);
            (self.runs, *starts) = (self.runs + 1, *starts + 1);
        } else {
            assert!(self.running.remove(&action.run).is_some(), "{name} was called after it had ended");
        }
        let script = scripts.split('/').cycle().nth(action.script).unwrap();
        let letter = script.chars().take(action.calls + 1).last().unwrap();
        action.calls += 1;
        self.log.push(format!("{name}:{letter}{}", if asked_to_yield { "*" } else { "" }));
        if matches!(letter, 'S' | 'F') {
            return ((letter == 'S').into(), true);
        }
        self.running.insert(action.run, letter == 'R');
        (Status::Running, letter == 'R')
    }

    pub fn abort(&mut self, action: &Scripted, name: &str) {
        let was_safe = self.running.remove(&action.run).filter(|_| action.calls > 0);
        let was_safe = was_safe.unwrap_or_else(|| panic!("{name} was aborted when it wasn't running"));
        assert!(was_safe || self.is_forcing, "{name} was aborted away from a safe point");
        self.log.push(format!("{name}!"));
    }

    pub fn set_fact(&mut self, name: &str, is_true: bool) {
        self.facts.retain(|fact| fact != name);
        self.facts.extend(is_true.then(|| name.to_owned()));
    }

    /// The log since the last call, as one line.
    pub fn take_log(&mut self) -> String {
        std::mem::take(&mut self.log).join(" ")
    }

    /// One row of a tick table.
    pub fn take_row(&mut self, status: Status) -> String {
        format!("{} -> {status:?}", self.take_log()).trim_start().to_owned()
    }
}

impl Action<Game> for Scripted {
    fn tick(&mut self, game: &mut Game, call: &mut Call) -> Status {
        assert_eq!(call.is_first(), self.calls == 0, "an action's state must start fresh, and last while it runs");
        let (status, safe) = game.call(self, &call.get(NAME), &call.get(SCRIPT), call.yield_requested());
        call.set_safe(safe);
        if status != Status::Running {
            let flipped = !call.get(FLIPS);
            call.set(FLIPS, flipped);
        }
        status
    }

    fn abort(&mut self, game: &mut Game, call: &mut Call) {
        game.abort(self, &call.get(NAME));
    }
}

pub fn nodes() -> Nodes<Game> {
    let mut nodes = Nodes::<Game>::new();
    let action = nodes.stateful_action::<Scripted>("act").input(NAME).input(SCRIPT).in_out(FLIPS);
    action.describe(|description| description.params[FLIPS.name()].optional = true);
    nodes.condition("fact", |game, call| game.facts.contains(&call.get(NAME))).input(NAME);
    nodes
}
