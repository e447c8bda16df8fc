//! The guard in Regraft: 40 nodes, ten of them in two slots.

use regraft::{Action, Agent, Call, Entity, Key, Nodes, Runtime, Status};

use crate::world::Step::{self, Act, Rest};
use crate::world::{Brain, DT, Mode, Senses, Work};

pub const DISTANCE: Key<f32> = Key::new("distance");
pub const NOISE: Key<f32> = Key::new("noise");
pub const TARGET: Key<Entity> = Key::new("target");
const SECONDS: Key<f32> = Key::new("seconds");
const SPEED: Key<f32> = Key::new("speed");

impl regraft::Context for Work {
    type Of<'a> = Work;
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Timed(f32);

impl Action<Work> for Timed {
    fn tick(&mut self, work: &mut Work, call: &mut Call) -> Status {
        let is_done = work.act(&mut self.0, call.dt(), call.get(SECONDS), call.get(SPEED), call.get(TARGET));
        if is_done { Status::Success } else { Status::Running }
    }
}

pub fn runtime() -> Runtime<Work> {
    let step = |step: &Step| match step {
        Act(seconds, speed) => {
            format!(r#"{{"kind":"act","args":{{"seconds":{seconds},"speed":{speed},"target":{{"key":"target"}}}}}}"#)
        }
        Rest => r#"{"kind":"wait","args":{"seconds":{"key":"rest"}}}"#.to_owned(),
    };
    let body = |mode: Mode| {
        format!(r#"{{"kind":"sequence","children":[{}]}}"#, mode.steps().iter().map(step).collect::<Vec<_>>().join(","))
    };
    let slot = |name: &str| format!(r#"{{"kind":"slot","args":{{"name":"{name}","default":"{name}"}}}}"#);
    let guard = |when: &str, child| format!(r#"{{"kind":"guard","args":{{"when":"{when}"}},"children":[{child}]}}"#);
    let branches = [
        guard("health < 25 && distance < 10.0", body(Mode::Flee)),
        guard("is_set(target) && distance < 2.5", slot("melee")),
        guard("is_set(target) && distance < 12.0", slot("ranged")),
        guard("is_set(target) && distance < 25.0", body(Mode::Chase)),
        guard("noise > 0.75", body(Mode::Investigate)),
        body(Mode::Patrol),
    ];
    let keys = r#"{"health":{"type":"int"},"rest":{"type":"float"},"distance":{"type":"float"},
        "noise":{"type":"float"},"target":{"type":"entity"}}"#;
    let root = format!(r#"{{"kind":"priority_list","children":[{}]}}"#, branches.join(","));
    let subtree = |mode| format!(r#"{{"format":1,"requires":{{"target":"entity"}},"root":{}}}"#, body(mode));
    let files = [
        ("guard.tree.json", format!(r#"{{"format":1,"actor":{keys},"root":{root}}}"#)),
        ("melee.tree.json", subtree(Mode::Melee)),
        ("ranged.tree.json", subtree(Mode::Ranged)),
    ];
    let mut nodes = Nodes::new();
    nodes.stateful_action::<Timed>("act").input(SECONDS).input(SPEED).input(TARGET);
    Runtime::from_files(files, nodes)
}

/// The same guards, in a game where others have groups, tokens, events and state machines. Gives one of those too.
pub fn runtime_with_squads() -> (Runtime<Work>, Agent) {
    let project = r#"{"format":1,"group_keys":{"squad":{"beat":{"type":"int"}}},"tokens":{"attack":1},
        "events":{"call":{"values":{"beat":{"type":"int"}}}}}"#;
    let member = r#"{"format":1,"uses":["squad"],"root":{"kind":"state_machine","children":[
        {"kind":"claim","args":{"token":"attack"},"children":[{"kind":"sequence","children":[
            {"kind":"set","args":{"key":"beat","value":"beat + 1"}},
            {"kind":"send","args":{"event":"call"},"values":{"beat":{"key":"beat"}}}]}]}]}}"#;
    let mut runtime = runtime();
    assert_eq!(runtime.reload([("regraft.json", project), ("member.tree.json", member)]).problems, []);
    let mut member = Runtime::spawn(&runtime, "member", 1).unwrap();
    runtime.set_group(&mut member, Some("red"));
    (runtime, member)
}

impl Brain for Runtime<Work> {
    type Npc = Agent;

    fn spawn(&self, health: i32, rest: f32) -> Agent {
        let mut agent = Runtime::spawn(self, "guard", 1).unwrap();
        agent.set(Key::new("health"), health).unwrap();
        agent.set(Key::new("rest"), rest).unwrap();
        agent
    }

    #[inline]
    fn write(agent: &mut Agent, senses: Senses) {
        agent.set(DISTANCE, senses.distance).unwrap();
        agent.set(NOISE, senses.noise).unwrap();
        agent.set(TARGET, senses.target).unwrap();
    }

    #[inline]
    fn tick(&self, agent: &mut Agent, work: &mut Work) {
        Runtime::tick(self, agent, work, DT);
    }
}
