//! The workloads in Regraft, through its public API.

use regraft::{Action, Agent, Call, Context, Key, Nodes, Runtime, Status};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::workloads::{Crowd, Leaf, Round, TICKS, Tree, Write, body};

/// The game is only a count of leaf calls.
pub struct Game;

impl Context for Game {
    type Of<'a> = u64;
}

/// An action that succeeds on call number `CALLS`. It holds the calls so far.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Run<const CALLS: u32>(u32);

impl<const CALLS: u32> Action<Game> for Run<CALLS> {
    fn tick(&mut self, calls: &mut u64, _: &mut Call) -> Status {
        Leaf::Run(CALLS).call(calls, &mut self.0)
    }
}

fn load(main: Json) -> Runtime<Game> {
    let mut nodes = Nodes::<Game>::new();
    nodes.action("pass", |calls, _| Leaf::Pass.call(calls, &mut 0));
    nodes.action("fail", |calls, _| Leaf::Fail.call(calls, &mut 0));
    nodes.action("forever", |calls, _| Leaf::Forever.call(calls, &mut 0));
    nodes.stateful_action::<Run<3>>("run3");
    nodes.stateful_action::<Run<5>>("run5");
    nodes.stateful_action::<Run<8>>("run8");
    let body = json!({ "format": 1, "root": node(&body()) });
    let project = json!({ "format": 1, "world": { "siren": { "type": "int" } } });
    let files = [
        ("main.tree.json", main),
        ("idle.tree.json", body.clone()),
        ("body.tree.json", body),
        ("regraft.json", project),
    ];
    Runtime::from_files(files.map(|(path, json)| (path, json.to_string())), nodes)
}

pub fn node(tree: &Tree) -> Json {
    let composite =
        |kind, children: &[Tree]| json!({ "kind": kind, "children": children.iter().map(node).collect::<Json>() });
    match tree {
        Tree::Leaf(Leaf::Pass) => json!({ "kind": "pass" }),
        Tree::Leaf(Leaf::Fail) => json!({ "kind": "fail" }),
        Tree::Leaf(Leaf::Forever) => json!({ "kind": "forever" }),
        Tree::Leaf(Leaf::Run(calls)) => json!({ "kind": format!("run{calls}") }),
        Tree::Sequence(children) => composite("sequence", children),
        Tree::Selector(children) => composite("selector", children),
    }
}

fn slot(name: &str, default_tree: &str) -> Json {
    json!({ "kind": "slot", "args": { "name": name, "default": default_tree } })
}

pub fn round(tree: &Tree) -> Round {
    let runtime = load(json!({ "format": 1, "root": node(tree) }));
    let mut agent = runtime.spawn("main", 0).unwrap();
    Box::new(move || {
        let mut calls = 0;
        for _ in 0..TICKS {
            runtime.tick(&mut agent, &mut calls, 0.016);
        }
        calls
    })
}

pub struct Npcs {
    pub runtime: Runtime<Game>,
}

impl Npcs {
    pub fn new(main_tree: Json) -> Self {
        Self { runtime: load(main_tree) }
    }

    pub fn plain() -> Self {
        Self::new(Self::tree("alarm", |_| node(&body())))
    }

    pub fn in_slots() -> Self {
        Self::new(Self::tree("alarm", |name| slot(name, "body")))
    }

    /// As [`Self::in_slots`], but the busiest slot has a file of its own.
    pub fn with_one_slot_apart() -> Self {
        Self::new(Self::tree("alarm", |name| slot(name, if name == "idle" { "idle" } else { "body" })))
    }

    /// As most real subtrees do, these take memory of their own in every agent.
    pub fn in_slots_with_locals() -> Self {
        let mut crowd = Self::in_slots();
        let subtree = json!({ "format": 1, "locals": { "hits": { "type": "int" } }, "root": node(&body()) });
        crowd.runtime.reload([("body.tree.json", subtree.to_string())]);
        crowd
    }

    /// A selector of four guarded branches and an idle one. `body` makes a branch from its guard's text, or "idle".
    pub fn tree(last_guard: &str, body: impl Fn(&str) -> Json) -> Json {
        let guarded =
            |when| json!({ "kind": "guard", "args": { "when": when, "aborts": "both" }, "children": [body(when)] });
        let children: Json = ["health < 25", "enemy", "noise >= 75", last_guard]
            .map(guarded)
            .into_iter()
            .chain([body("idle")])
            .collect();
        let keys = [("health", "int"), ("enemy", "bool"), ("noise", "int"), ("alarm", "bool")];
        let actor: Json = keys.into_iter().map(|(name, ty)| (name, json!({ "type": ty }))).collect();
        json!({ "format": 1, "actor": actor, "root": { "kind": "selector", "children": children } })
    }
}

impl Crowd for Npcs {
    type Agent = Agent;

    fn spawn(&self) -> Agent {
        self.runtime.spawn("main", 0).unwrap()
    }

    fn write(agent: &mut Agent, write: Write) {
        let written = match write {
            Write::Health(value) => agent.set(const { Key::new("health") }, value),
            Write::Enemy(value) => agent.set(const { Key::new("enemy") }, value),
            Write::Noise(value) => agent.set(const { Key::new("noise") }, value),
            Write::Alarm(value) => agent.set(const { Key::new("alarm") }, value),
        };
        written.unwrap();
    }

    #[inline]
    fn tick(&self, agent: &mut Agent, calls: &mut u64) {
        self.runtime.tick(agent, calls, 0.016);
    }
}
