//! A naive interpreter of the run rules, for the engine to agree with.
//!
//! Every node is an object with its own state. Each tick walks down from the root and evaluates every guard, so
//! there are no cursors and no record of what changed. A search is a dry run on a copy of the branch.

use std::collections::BTreeMap;

use regraft::Status::{self, Failure, Running, Success};
use serde_json::{Value as Json, json};

use crate::game::{Game, Scripted};
use crate::notation;
use crate::random_trees::{Input, PARTS, Trees};

pub struct Reference {
    root: Node,
    pub world: World,
}

#[derive(Default)]
pub struct World {
    pub game: Game,
    pub keys: BTreeMap<String, bool>,
    parts: BTreeMap<String, Json>,
    clock: u64,
    /// How many side effects there have been, and how many actions have ended.
    effects: u32,
    ends: u32,
}

/// The circumstances in which a branch is ticked.
#[derive(Clone, Copy, Default)]
struct Mode {
    /// A dry run, which stops at its first side effect.
    is_search: bool,
    /// An interruption waits, so nothing starts.
    is_held: bool,
    asked_to_yield: bool,
    /// The branch has had its look in this tick, and only goes on.
    has_looked: bool,
}

impl Mode {
    fn may_interrupt(self) -> bool {
        !self.is_search && !self.is_held && !self.has_looked
    }

    fn held(self) -> Self {
        Self { is_held: true, asked_to_yield: true, ..self }
    }
}

/// What came of asking a branch to yield.
#[derive(Clone, Copy, PartialEq)]
enum Yield {
    Pending,
    /// It may be aborted. It has this status, if it was ticked on the way.
    Safe(Option<Status>),
}

#[derive(Clone, Default)]
struct Node {
    kind: String,
    args: Json,
    children: Vec<Node>,
    /// A guard's abort modes.
    aborts_self: bool,
    preempts: bool,
    is_started: bool,
    is_unsafe: bool,
    action: Scripted,
    position: usize,
    count: u64,
    time: u64,
    /// Whether its current or latest run did anything.
    has_acted: bool,
    /// Under a selector: it had its turn, and its guards haven't been false since.
    is_spent: bool,
    /// Under a parallel: how it finished. For the parallel itself, its verdict.
    results: Vec<Option<Status>>,
    verdict: Option<Status>,
    /// A slot's pending tree.
    next: Option<Vec<Node>>,
}

impl Reference {
    pub fn new(trees: &Trees) -> Self {
        let parts = PARTS.iter().zip(&trees.parts).map(|(name, root)| (name.to_string(), notation::parse(root)));
        let world = World { parts: parts.collect(), ..World::default() };
        Self { root: Node::new(&notation::parse(&trees.main), "", &world), world }
    }

    pub fn apply(&mut self, input: &Input) -> String {
        let world = &mut self.world;
        match input {
            Input::Key(key, value) => world.write(key, *value),
            Input::Alarm(value) => world.write("alarm", *value),
            Input::Tag(value) => world.write("mounted", *value),
            Input::Fact(value) => world.game.set_fact("door", *value),
            Input::Swap(slot, tree) => self.root.swap(slot, &world.mount(*tree)),
            Input::Noise => {}
            Input::Kill => {
                world.game.is_forcing = true;
                self.root.abort(world);
                world.game.is_forcing = false;
            }
        }
        world.game.take_log()
    }

    pub fn tick(&mut self) -> String {
        self.world.clock += 1;
        let status = self.root.tick(&mut self.world, Mode::default());
        self.world.game.take_row(status)
    }
}

impl World {
    /// The value of `key` or `!key`.
    pub fn test(&self, expression: &str) -> bool {
        self.keys.get(expression.trim_start_matches('!')).is_some_and(|value| *value) != expression.starts_with('!')
    }

    fn write(&mut self, key: &str, value: bool) {
        self.keys.insert(key.to_owned(), value);
    }

    fn mount(&self, tree: Option<&str>) -> Vec<Node> {
        tree.iter().map(|tree| Node::new(&self.parts[*tree], "", self)).collect()
    }
}

impl Node {
    /// `above` is the kind of the selector that this node's guards speak to, if there is one.
    fn new(json: &Json, above: &str, world: &World) -> Self {
        if json.get("tags").is_some() {
            let mut untagged = json.clone();
            untagged.as_object_mut().unwrap().remove("tags");
            return Self::new(
                &json!({ "kind": "guard", "args": { "when": "mounted" }, "children": [untagged] }),
                above,
                world,
            );
        }
        let (kind, args) = (json["kind"].as_str().unwrap(), json["args"].clone());
        let below = match kind {
            "selector" | "priority_list" => kind,
            _ if passes_guards_up(kind) => above,
            _ => "",
        };
        let children = json["children"].as_array().unwrap().iter().map(|child| Self::new(child, below, world));
        let aborts = if above == "priority_list" { "both" } else { args["aborts"].as_str().unwrap_or_default() };
        Self {
            kind: kind.to_owned(),
            children: children.chain(world.mount(args["default"].as_str())).collect(),
            aborts_self: kind == "guard" && matches!(aborts, "self" | "both"),
            preempts: kind == "guard" && matches!(aborts, "lower_priority" | "both"),
            args,
            ..Self::default()
        }
    }

    fn text(&self, name: &str) -> &str {
        self.args[name].as_str().unwrap_or_default()
    }

    fn number(&self, name: &str) -> u64 {
        self.args[name].as_u64().unwrap_or_default()
    }

    fn swap(&mut self, slot: &str, tree: &[Self]) {
        if self.kind == "slot" && self.text("name") == slot {
            self.next = Some(tree.to_vec());
            self.settle();
        } else {
            self.children.iter_mut().for_each(|child| child.swap(slot, tree));
        }
    }

    fn settle(&mut self) {
        if self.next.is_some() && !self.children.iter().any(|child| child.is_started) {
            self.children = self.next.take().unwrap();
        }
    }

    fn is_safe(&self) -> bool {
        !self.is_started || (!self.is_unsafe && self.children.iter().all(Self::is_safe))
    }

    fn abort(&mut self, world: &mut World) {
        if std::mem::take(&mut self.is_started) {
            self.children.iter_mut().for_each(|child| child.abort(world));
            if self.kind == "act" {
                world.game.abort(&self.action, self.text("name"));
                world.ends += 1;
            }
            self.use_up(world);
            self.settle();
        }
    }

    fn use_up(&mut self, world: &World) {
        match &*self.kind {
            "cooldown" => self.time = world.clock + self.number("seconds"),
            "use_limit" => self.count += 1,
            _ => {}
        }
    }

    fn ask_to_yield(&mut self, world: &mut World, mode: Mode) -> Yield {
        if self.is_safe() {
            return Yield::Safe(None);
        }
        let ends = world.ends;
        let status = self.tick(world, mode.held());
        if world.ends != ends && self.is_safe() { Yield::Safe(Some(status)) } else { Yield::Pending }
    }

    /// Goes on in the same tick, after an interruption that had stopped the branch with `status` has lapsed.
    fn carry_on(&mut self, status: Status, world: &mut World, mode: Mode) -> Status {
        if status == Running && !self.has_had_its_tick() {
            self.tick(world, Mode { has_looked: true, ..mode })
        } else {
            status
        }
    }

    fn has_had_its_tick(&self) -> bool {
        let kinds =
            ["act", "wait", "parallel", "timeout", "slot", "uninterruptible", "reactive_sequence", "reactive_selector"];
        self.is_started && (kinds.contains(&&*self.kind) || self.children.iter().any(Self::has_had_its_tick))
    }

    /// How the branch would start: `Running` if it would come to a side effect.
    fn search(&self, world: &mut World) -> Status {
        self.clone().tick(world, Mode { is_search: true, ..Mode::default() })
    }

    fn tick(&mut self, world: &mut World, mode: Mode) -> Status {
        let is_first = !self.is_started;
        if is_first {
            let acts = matches!(&*self.kind, "act" | "set" | "wait");
            if mode.is_held || (acts && mode.is_search) {
                return Running;
            }
            self.has_acted = acts;
            world.effects += u32::from(acts);
            self.position *= usize::from(self.args["keep_progress"] == true);
        }
        let effects = world.effects;
        let status = self.run(world, mode, is_first);
        self.has_acted |= world.effects != effects || status == Running;
        self.is_started = status == Running;
        status
    }

    fn run(&mut self, world: &mut World, mode: Mode, is_first: bool) -> Status {
        match &*self.kind {
            "act" => self.act(world, mode, is_first),
            "condition" => world.test(self.text("when")).into(),
            "fact" => world.game.facts.contains(self.text("name")).into(),
            "set" => {
                world.write(self.text("key"), world.test(self.text("value")));
                Success
            }
            "wait" | "timeout" => self.timed(world, mode, is_first),
            "sequence" => self.in_order(Success, None, world, mode),
            "selector" | "priority_list" => self.select(world, mode, is_first),
            "reactive_sequence" => self.react(Success, world, mode, is_first),
            "reactive_selector" => self.react(Failure, world, mode, is_first),
            "parallel" => self.parallel(world, mode, is_first),
            "guard" => self.guard(world, mode, is_first),
            "slot" => self.slot(world, mode),
            "if_else" => loop {
                let status = self.children.get_mut(self.position).map_or(Failure, |child| child.tick(world, mode));
                if self.position > 0 || status == Running {
                    break status;
                }
                self.position = if status == Success { 1 } else { 2 };
            },
            "repeat" | "retry" => loop {
                let status = self.children[0].tick(world, mode);
                let rounds = self.number("times") + self.number("attempts");
                if status != (self.kind == "repeat").into() || self.position as u64 + 1 == rounds {
                    break status;
                }
                self.position += 1;
            },
            "cooldown" if is_first && world.clock < self.time => Failure,
            "use_limit" if is_first && self.count >= self.number("times") => Failure,
            "uninterruptible" => {
                let status = self.children[0].tick(world, Mode { is_held: false, ..mode });
                self.is_unsafe = true;
                world.ends += u32::from(status != Running);
                status
            }
            _ => self.decorate(world, mode),
        }
    }

    fn decorate(&mut self, world: &mut World, mode: Mode) -> Status {
        match (&*self.kind, self.children[0].tick(world, mode)) {
            (_, Running) => Running,
            ("repeat_forever", _) | ("repeat_until_failure", Success) => {
                world.effects += 1;
                Running
            }
            ("invert" | "repeat_until_failure", status) => (status == Failure).into(),
            ("cooldown" | "use_limit", Success) if mode.is_search => Running,
            ("cooldown" | "use_limit", status) => {
                if status == Success || self.children[0].has_acted {
                    world.effects += 1;
                    self.use_up(world);
                }
                status
            }
            (kind, _) => panic!("the reference has no {kind}"),
        }
    }

    fn act(&mut self, world: &mut World, mode: Mode, is_first: bool) -> Status {
        let mut action = if is_first { Scripted::default() } else { self.action.clone() };
        let (status, is_safe) =
            world.game.call(&mut action, self.text("name"), self.text("script"), mode.asked_to_yield);
        (self.action, self.is_unsafe) = (action, !is_safe);
        if status != Running {
            world.ends += 1;
            world.write(self.text("flips"), !world.test(self.text("flips")));
        }
        status
    }

    fn timed(&mut self, world: &mut World, mode: Mode, is_first: bool) -> Status {
        if is_first {
            self.time = world.clock + self.number("seconds");
        }
        let is_up = world.clock >= self.time;
        let Some(child) = self.children.first_mut() else { return if is_up { Success } else { Running } };
        if !is_up || !mode.may_interrupt() {
            return child.tick(world, mode);
        }
        let Yield::Safe(status) = child.ask_to_yield(world, mode) else { return Running };
        child.abort(world);
        status.filter(|status| *status != Running).unwrap_or(Failure)
    }

    fn guard(&mut self, world: &mut World, mode: Mode, is_first: bool) -> Status {
        let when = self.text("when").to_owned();
        let child = &mut self.children[0];
        if world.test(&when) || !(is_first || (self.aborts_self && mode.may_interrupt())) {
            return child.tick(world, mode);
        }
        match child.ask_to_yield(world, mode) {
            Yield::Pending => Running,
            Yield::Safe(Some(status)) if world.test(&when) => child.carry_on(status, world, mode),
            Yield::Safe(_) => {
                child.abort(world);
                Failure
            }
        }
    }

    fn slot(&mut self, world: &mut World, mode: Mode) -> Status {
        if let (Some(_), Some(tree), true) = (&self.next, self.children.first_mut(), !mode.is_held) {
            if tree.ask_to_yield(world, mode) == Yield::Pending {
                return Running;
            }
            tree.abort(world);
            self.settle();
        }
        let when_empty = Status::from(self.text("when_empty") != "failure");
        let status = self.children.first_mut().map_or(when_empty, |tree| tree.tick(world, mode));
        self.settle();
        status
    }

    /// Goes through the children from the current one, which may have given its `answer` already.
    fn in_order(&mut self, goes_on: Status, mut answer: Option<Status>, world: &mut World, mode: Mode) -> Status {
        while let Some(child) = self.children.get_mut(self.position) {
            let status = answer.take().unwrap_or_else(|| child.tick(world, mode));
            if status != goes_on {
                return status;
            }
            child.is_spent = child.has_acted && child.is_relevant(world) == Some(true);
            self.position += 1;
        }
        self.position = 0;
        goes_on
    }

    /// Whether the guards that can pre-empt for this branch are all true, if it has any.
    fn is_relevant(&self, world: &World) -> Option<bool> {
        let below = self.children.first().filter(|_| passes_guards_up(&self.kind)).and_then(|it| it.is_relevant(world));
        if self.preempts { Some(world.test(self.text("when")) && below != Some(false)) } else { below }
    }

    fn select(&mut self, world: &mut World, mode: Mode, is_first: bool) -> Status {
        let mut stopped = None;
        while let Some(rival) = (!is_first && mode.may_interrupt()).then(|| self.find_rival(world)).flatten() {
            let running = &mut self.children[self.position];
            match running.ask_to_yield(world, mode) {
                Yield::Pending => return Running,
                Yield::Safe(Some(status)) => stopped = Some(status),
                Yield::Safe(None) => {
                    running.abort(world);
                    self.position = rival;
                    return self.in_order(Failure, None, world, mode);
                }
            }
        }
        let answer = stopped.map(|status| self.children[self.position].carry_on(status, world, mode));
        self.in_order(Failure, answer, world, mode)
    }

    fn find_rival(&mut self, world: &mut World) -> Option<usize> {
        self.children[..self.position].iter_mut().position(|child| {
            let is_relevant = child.is_relevant(world) == Some(true);
            child.is_spent &= is_relevant;
            is_relevant && !child.is_spent && child.search(world) != Failure
        })
    }

    fn react(&mut self, goes_on: Status, world: &mut World, mode: Mode, is_first: bool) -> Status {
        if is_first || !mode.may_interrupt() {
            return self.in_order(goes_on, None, world, mode);
        }
        let (earlier, later) = self.children.split_at_mut(self.position);
        let (running, mut stopped) = (&mut later[0], None);
        if !running.is_safe() {
            let Some(found) = earlier.iter().map(|child| child.search(world)).find(|found| *found != goes_on) else {
                return self.in_order(goes_on, None, world, mode);
            };
            let Yield::Safe(status) = running.ask_to_yield(world, mode) else { return Running };
            if found != Running {
                running.abort(world);
                return found;
            }
            stopped = status;
        }
        for (position, child) in earlier.iter_mut().enumerate() {
            let status = child.tick(world, mode);
            if status != goes_on {
                running.abort(world);
                self.position = position;
                return status;
            }
        }
        let answer = stopped.map(|status| running.carry_on(status, world, mode));
        self.in_order(goes_on, answer, world, mode)
    }

    fn parallel(&mut self, world: &mut World, mode: Mode, is_first: bool) -> Status {
        let count = self.children.len();
        if is_first {
            (self.results, self.verdict) = (vec![None; count], None);
        }
        let needed = self.args["successes"].as_u64().map_or(count, |needed| needed as usize);
        let mut next = 0;
        while self.verdict.is_none() && next < count {
            if self.results[next].is_none() {
                self.results[next] = Some(self.children[next].tick(world, mode)).filter(|status| *status != Running);
                if mode.is_search && self.results[next].is_none() {
                    return Running;
                }
            }
            let [won, lost] =
                [Success, Failure].map(|it| self.results.iter().filter(|other| **other == Some(it)).count());
            self.verdict = (won >= needed || count - lost < needed).then_some((won >= needed).into());
            next += 1;
        }
        let Some(verdict) = self.verdict else { return Running };
        if !self.children.iter().all(Self::is_safe) {
            let ends = world.ends;
            for child in &mut self.children[next..] {
                child.tick(world, mode.held());
            }
            if world.ends == ends || !self.children.iter().all(Self::is_safe) {
                return Running;
            }
        }
        self.children.iter_mut().for_each(|child| child.abort(world));
        verdict
    }
}

/// Whether a guard below a node of this kind still speaks to the selector above it.
fn passes_guards_up(kind: &str) -> bool {
    matches!(kind, "guard" | "timeout" | "cooldown" | "use_limit" | "uninterruptible")
}
