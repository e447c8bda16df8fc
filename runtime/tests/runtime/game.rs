//! A game whose nodes follow scripts, and which holds the runtime to its promises about actions.
//!
//! | kind | is |
//! |---|---|
//! | `act` | an action that follows its `script` |
//! | `decorate`, `choose` | a decorator and a composite that follow theirs |
//! | `fact` | a condition that is true while the game has a fact of its `name` |
//! | `sense` | a service that negates the key in `flips` |
//!
//! A script has a letter for each call: `R` runs, `U` runs and isn't safe, `S` succeeds, `F` fails, and a digit runs
//! that child. The last letter repeats. With `/`, each start of the node takes the next script, round and round.
//!
//! The log has `walk:R` for a call, `walk:R*` for one that was asked to yield, and `walk!` for an abort.

use std::collections::{BTreeMap, BTreeSet};

use regraft::formats::{NodeDescription, Role};
use regraft::{Action, Call, Context, Key, Next, Nodes, Status};
use serde::{Deserialize, Serialize};

const NAME: Key<String> = Key::new("name");
const SCRIPT: Key<String> = Key::new("script");
/// A key that an action negates when it finishes, and a service each time that it runs.
const FLIPS: Key<bool> = Key::new("flips");

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Game {
    pub log: Vec<String>,
    /// The names for which a `?name` condition is true.
    pub facts: BTreeSet<String>,
    /// Whether the host is forcing an abort, which needs no safe point.
    pub is_forcing: bool,
    /// Each run that has started and not ended, by its number, and whether it is safe.
    pub running: BTreeMap<u32, bool>,
    /// The sum of the `dt` of all the scripted calls.
    pub seconds_given: f32,
    /// How often each scripted node has started, by its name.
    starts: BTreeMap<String, usize>,
    run_count: u32,
}

impl Context for Game {
    type Of<'a> = Self;
}

/// What a scripted node remembers during one run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scripted {
    run_number: u32,
    script_number: usize,
    calls: usize,
}

/// What a scripted node is told in one call.
pub struct Question<'a> {
    pub name: &'a str,
    pub scripts: &'a str,
    pub dt: f32,
    pub asked_to_yield: bool,
    pub child_count: u32,
    pub finished_child: Option<(u32, Status)>,
}

pub struct Answer {
    pub next: Next,
    pub is_safe: bool,
}

impl Game {
    /// Follows a node's script by one letter.
    pub fn call(&mut self, node: &mut Scripted, question: &Question) -> Answer {
        let name = question.name;
        if node.calls == 0 {
            self.start(node, name);
        } else {
            assert!(self.running.remove(&node.run_number).is_some(), "{name} was called after it had ended");
        }
        let script = question.scripts.split('/').cycle().nth(node.script_number).unwrap();
        let letter = script.chars().take(node.calls + 1).last().unwrap();
        node.calls += 1;
        self.seconds_given += question.dt;
        if let Some((child, status)) = question.finished_child {
            self.log.push(format!("{name}[{child}]={status:?}"));
        }
        self.log.push(format!("{name}:{letter}{}", if question.asked_to_yield { "*" } else { "" }));

        let next = match letter {
            'S' => Next::Success,
            'F' => Next::Failure,
            'R' | 'U' => Next::Wait,
            digit => Next::Child(digit.to_digit(10).unwrap()),
        };
        let is_safe = letter != 'U';
        if next == Next::Wait || matches!(next, Next::Child(child) if child < question.child_count) {
            self.running.insert(node.run_number, is_safe);
        }
        Answer { next, is_safe }
    }

    fn start(&mut self, node: &mut Scripted, name: &str) {
        let starts = self.starts.entry(name.to_owned()).or_default();
        node.script_number = *starts;
        node.run_number = self.run_count;
        *starts += 1;
        self.run_count += 1;
    }

    pub fn abort(&mut self, node: &Scripted, name: &str) {
        let was_safe = self.running.remove(&node.run_number).filter(|_| node.calls > 0);
        let was_safe = was_safe.unwrap_or_else(|| panic!("{name} was aborted when it wasn't running"));
        assert!(was_safe || self.is_forcing, "{name} was aborted away from a safe point");
        self.log.push(format!("{name}!"));
    }

    pub fn set_fact(&mut self, name: &str, is_true: bool) {
        if is_true {
            self.facts.insert(name.to_owned());
        } else {
            self.facts.remove(name);
        }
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

impl Scripted {
    fn follow_script(&mut self, game: &mut Game, call: &mut Call) -> Next {
        assert_eq!(call.is_first(), self.calls == 0, "a node's state must start fresh, and last while it runs");
        let question = Question {
            name: &call.get(NAME),
            scripts: &call.get(SCRIPT),
            dt: call.dt(),
            asked_to_yield: call.yield_requested(),
            child_count: call.child_count(),
            finished_child: call.finished_child(),
        };
        let answer = game.call(self, &question);
        call.set_safe(answer.is_safe);
        answer.next
    }
}

impl Action<Game> for Scripted {
    fn tick(&mut self, game: &mut Game, call: &mut Call) -> Status {
        let next = self.follow_script(game, call);
        if next == Next::Wait {
            return Status::Running;
        }
        flip(call);
        (next == Next::Success).into()
    }

    fn abort(&mut self, game: &mut Game, call: &mut Call) {
        game.abort(self, &call.get(NAME));
    }
}

fn flip(call: &mut Call) {
    let flipped = !call.get(FLIPS);
    call.set(FLIPS, flipped);
}

pub fn nodes() -> Nodes<Game> {
    let mut nodes = Nodes::<Game>::new();
    let make_flips_optional = |description: &mut NodeDescription| description.params[FLIPS.name()].optional = true;
    nodes.stateful_action::<Scripted>("act").input(NAME).input(SCRIPT).in_out(FLIPS).describe(make_flips_optional);
    for (kind, role) in [("decorate", Role::Decorator), ("choose", Role::Composite)] {
        nodes.with_state(kind, role, Scripted::follow_script, Scripted::abort).input(NAME).input(SCRIPT);
    }
    nodes.condition("fact", |game, call| game.facts.contains(&call.get(NAME))).input(NAME);
    let sense = nodes.service("sense", |game, call| {
        game.log.push(call.get(NAME));
        flip(call);
    });
    sense.input(NAME).in_out(FLIPS).on_abort(|game, call| game.log.push(format!("{}!", call.get(NAME))));
    nodes
}
