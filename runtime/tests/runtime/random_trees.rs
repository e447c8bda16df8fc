//! Seeded random projects, and random things for a host to do between ticks.

use fastrand::Rng;
use regraft::{Agent, Runtime, Value};

use crate::game::Game;
use crate::harness::{Project, kill};

pub const PARTS: [&str; 3] = ["p0", "p1", "p2"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kinds {
    /// Those that the reference interpreter has.
    Modelled,
    All,
}

/// The roots of a main tree and of each of [`PARTS`].
#[derive(Debug)]
pub struct Trees {
    pub main: String,
    pub parts: [String; 3],
    slots: usize,
}

#[derive(Clone, Debug)]
pub enum Input {
    Key(&'static str, bool),
    Alarm(bool),
    Fact(bool),
    Tag(bool),
    Swap(String, Option<&'static str>),
    Noise,
    Kill,
}

impl Trees {
    pub fn new(random: &mut Rng, kinds: Kinds) -> Self {
        let mut writer = Writer { random, kinds, names: 0, slots: None, targets: Vec::new() };
        let parts = [(); 3].map(|()| writer.root(2));
        writer.slots = Some(0);
        let depth = writer.random.u32(2..=5);
        Self { main: writer.root(depth), parts, slots: writer.slots.unwrap() }
    }

    pub fn project(&self) -> Project {
        PARTS.iter().zip(&self.parts).fold(Project::new(&self.main), |project, (name, root)| project.part(name, root))
    }

    pub fn inputs(&self, random: &mut Rng) -> Vec<Input> {
        let input = |random: &mut Rng| match random.u8(..20) {
            0 => Input::Kill,
            1 => Input::Noise,
            2..4 => Input::Alarm(random.bool()),
            4..6 => Input::Fact(random.bool()),
            6..8 => Input::Tag(random.bool()),
            8..12 if self.slots > 0 => {
                Input::Swap(format!("s{}", random.usize(..self.slots)), PARTS.get(random.usize(..4)).copied())
            }
            _ => Input::Key(random.choice(["a", "b", "c"]).unwrap(), random.bool()),
        };
        (0..random.u8(..3)).map(|_| input(random)).collect()
    }
}

impl Input {
    /// Applies it, and gives what it made the game log.
    pub fn apply(&self, runtime: &mut Runtime<Game>, agent: &mut Agent, game: &mut Game) -> String {
        match self {
            Self::Key(key, value) => agent.set_value(key, &Value::Bool(*value)).unwrap(),
            Self::Alarm(value) => runtime.set_world_value("alarm", &Value::Bool(*value)).unwrap(),
            Self::Fact(value) => game.set_fact("door", *value),
            Self::Tag(value) => runtime.set_tag(agent, "mounted", *value).unwrap(),
            // A reload may have taken the slot away.
            Self::Swap(slot, tree) => drop(runtime.swap(agent, slot, *tree)),
            Self::Noise => runtime.fire(agent, "noise", None).unwrap(),
            Self::Kill => return kill(runtime, agent, game),
        }
        game.take_log()
    }
}

struct Writer<'a> {
    random: &'a mut Rng,
    kinds: Kinds,
    names: usize,
    /// How many slots there are so far. Only the main tree has any.
    slots: Option<usize>,
    /// The actions that an impulse can jump to.
    targets: Vec<String>,
}

impl Writer<'_> {
    fn root(&mut self, depth: u32) -> String {
        self.targets.clear();
        self.node(depth)
    }

    fn pick(&mut self, choices: &[&str]) -> String {
        choices[self.random.usize(..choices.len())].to_owned()
    }

    /// Replaces a template's placeholders.
    fn fill(&mut self, templates: &[&str]) -> String {
        let when = self.pick(&["a", "b", "c", "!a", "!b", "!c", "alarm", "!alarm"]);
        let text = self.pick(templates).replace("WHEN", &format!("{when:?}"));
        text.replace("KEY", &format!("{:?}", self.pick(&["a", "b", "c"])))
            .replace("PART", &format!("{:?}", self.pick(&PARTS)))
            .replace("ABORTS", &format!("{:?}", self.pick(&["none", "self", "lower_priority", "both", "both"])))
            .replace("NUMBER", &self.random.u8(1..4).to_string())
    }

    fn children(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| self.node(depth - 1)).collect::<Vec<_>>().join(", ")
    }

    fn node(&mut self, depth: u32) -> String {
        let has_all = self.kinds == Kinds::All;
        let count = self.random.usize(2..4);
        let (head, count) = match self.random.u8(..if has_all { 26 } else { 20 }) {
            _ if depth == 0 => return self.leaf(),
            0..2 => return self.leaf(),
            2..5 => {
                let guarded =
                    |_| format!("{}[{}]", self.fill(&["guard(when: WHEN, aborts: ABORTS)"]), self.node(depth - 1));
                let guards: Vec<_> = (1..count).map(guarded).collect();
                return format!(
                    "{}[{}, {}]",
                    self.pick(&["selector", "priority_list"]),
                    guards.join(", "),
                    self.node(depth - 1)
                );
            }
            5 => return format!("sequence(keep_progress: true)[{}, {}]", self.action(), self.action()),
            6..13 => (self.fill(COMPOSITES), count),
            13..20 => (self.fill(DECORATORS), 1),
            20..23 => (self.fill(MORE_COMPOSITES), 2),
            23 => {
                let (one, other) = (self.node(depth - 1), self.node(depth - 1));
                return format!(
                    r#"{}[invert(@branch: {{"case": true}})[{one}], {other}]"#,
                    self.fill(&["switch(value: WHEN, recheck: true)"])
                );
            }
            _ => (self.fill(MORE_DECORATORS), 1),
        };
        format!("{head}[{}]", self.children(count, depth))
    }

    fn leaf(&mut self) -> String {
        let has_all = self.kinds == Kinds::All;
        match (self.random.u8(..if has_all { 16 } else { 12 }), self.slots) {
            (0..2, Some(slot)) => {
                self.slots = Some(slot + 1);
                let rest = self.fill(&["default: PART", "default: PART", r#"when_empty: "failure""#]);
                format!(r#"slot(name: "s{slot}", {rest})"#)
            }
            (2..6, _) => self.fill(LEAVES),
            (12, Some(_)) => self.fill(MAIN_LEAVES),
            (13..15, _) => self.fill(MORE_LEAVES),
            (15, _) if !self.targets.is_empty() => {
                let target = self.random.choice(&self.targets).unwrap().clone();
                self.fill(&[&format!("impulse(when: WHEN, aborts: ABORTS, target: {target:?})")])
            }
            _ => self.action(),
        }
    }

    fn action(&mut self) -> String {
        self.names += 1;
        let scripts = ["S", "F", "RS", "RF", "R", "US", "UF", "UUS/F", "RUUS", "UURRS", "URUF/RS", "UUUR"];
        let name = format!("x{}", self.names);
        self.targets.push(name.clone());
        format!("{name}:{}{}", self.pick(&scripts), self.fill(&["", "", "(flips: KEY)"]))
    }
}

const COMPOSITES: &[&str] = &[
    "sequence",
    "sequence",
    "selector",
    "priority_list",
    "reactive_sequence",
    "reactive_selector",
    "parallel",
    "parallel(successes: 1)",
    "if_else",
];
const DECORATORS: &[&str] = &[
    "guard(when: WHEN, aborts: ABORTS)",
    "guard(when: WHEN, aborts: ABORTS)",
    "invert",
    r#"invert(@tags: {"require": ["mounted"]})"#,
    "repeat(times: NUMBER)",
    "retry(attempts: NUMBER)",
    "repeat_forever",
    "repeat_until_failure",
    "timeout(seconds: NUMBER)",
    "cooldown(seconds: NUMBER)",
    "use_limit(times: NUMBER)",
    "uninterruptible",
];
const LEAVES: &[&str] =
    &["condition(when: WHEN)", "condition(when: WHEN)", "?door", "set(key: KEY, value: WHEN)", "wait(seconds: NUMBER)"];

const MORE_COMPOSITES: &[&str] = &[
    "sequence(keep_progress: true)",
    "random_sequence",
    "random_selector",
    "weighted_selector",
    "utility_selector",
    "reactive_if_else",
    "main_and_background",
    r#"main_and_background(at_end: "wait")"#,
    "parallel(successes: 1, failures: 1)",
];
const MORE_DECORATORS: &[&str] = &[
    "chance",
    "force_success",
    "force_failure",
    "repeat_until_success",
    "delay(seconds: NUMBER, jitter: 1)",
    r#"stimulus(event: "noise", seconds: NUMBER)"#,
    "keep_set(key: KEY, value: WHEN, interval: NUMBER, jitter: 1)",
];
const MORE_LEAVES: &[&str] = &[
    "succeed",
    "fail",
    "run_forever",
    "log",
    "wait_until(when: WHEN)",
    r#"swap(slot: "s0", tree: PART)"#,
    r#"swap(slot: "s1")"#,
];
const MAIN_LEAVES: &[&str] = &[
    "subtree(tree: PART)",
    "subtree(tree: PART)",
    r#"push(list: "items", value: NUMBER)"#,
    r#"pop(list: "items", item: "item")"#,
    r#"is_empty(list: "items")"#,
    r#"sequence[push(list: "items", value: 1), try_each(list: "items", item: "item")[each:UF/RS]]"#,
    r#"for_each(list: "items", item: "item")[each:US]"#,
];
