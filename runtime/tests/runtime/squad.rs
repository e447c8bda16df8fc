//! Several NPCs in one group, which tick in frames.

use regraft::{Agent, Entity, Listen, Runtime, Value};
use serde_json::{Value as Json, json};

use crate::game::Game;
use crate::harness::{DT, Project, tree_file};

pub fn squad_file(root: &str) -> (String, String) {
    let types = [("a", "bool"), ("n", "int"), ("who", "entity"), ("seen", "list<entity>")];
    let actor: Json = types.into_iter().map(|(name, ty)| (name, json!({ "type": ty }))).collect();
    tree_file("main", json!({ "uses": ["squad"], "actor": actor }), root)
}

/// Each group has one `attack` token, and the keys `alert`, `count` and `target`.
pub fn project(root: &str) -> Project {
    let keys = json!({ "alert": { "type": "bool" }, "count": { "type": "int", "default": 7 }, "target": { "type": "entity" } });
    let values = json!({ "level": { "type": "int", "default": 1 }, "from": { "type": "entity" } });
    let mut project = Project::new("succeed")
        .setting("group_keys", json!({ "squad": keys }))
        .setting("tokens", json!({ "attack": 1 }))
        .setting("events", json!({ "noise": [], "call": { "values": values } }));
    project.0.extend([squad_file(root)]);
    project
}

pub struct Squad {
    pub runtime: Runtime<Game>,
    /// The first stands for entity 0, and so on.
    pub members: Vec<(Agent, Game)>,
}

impl Squad {
    pub fn new(size: u64, root: &str) -> Self {
        Self::of(project(root).load(), size)
    }

    pub fn of(runtime: Runtime<Game>, size: u64) -> Self {
        assert_eq!(runtime.problems(), []);
        let member = |number| {
            let mut agent = runtime.spawn("main", number).unwrap();
            runtime.set_entity(&mut agent, Entity(number));
            runtime.set_group(&mut agent, Some("red"));
            // The engine takes other paths when no one listens.
            agent.listen(if number % 2 == 0 { Listen::Off } else { Listen::Everything });
            (agent, Game::default())
        };
        Self { members: (0..size).map(member).collect(), runtime }
    }

    /// One frame. Gives what each member did, with `|` between them.
    pub fn frame(&mut self) -> String {
        self.runtime.update();
        let tick = |(agent, game): &mut (Agent, Game)| {
            self.runtime.tick(agent, game, DT);
            game.take_log()
        };
        self.members.iter_mut().map(tick).collect::<Vec<_>>().join("|")
    }

    #[track_caller]
    pub fn expect(&mut self, table: &[&str]) -> &mut Self {
        let rows: Vec<_> = table.iter().map(|_| self.frame()).collect();
        assert_eq!(rows, table);
        self
    }

    pub fn set(&mut self, member: usize, key: &str, value: impl Into<Json>) -> &mut Self {
        self.members[member].0.set_value(key, &Value::from_json(&value.into()).unwrap()).unwrap();
        self
    }

    /// Each member's value of a key.
    pub fn values(&self, key: &str) -> Json {
        self.members.iter().map(|(agent, _)| agent.value(key).unwrap().to_json()).collect()
    }

    /// Saves everything as JSON, and restores it in a new game with these files.
    pub fn save_and_load(&mut self, project: &Project) {
        let groups = serde_json::to_string(&self.runtime.save_shared()).unwrap();
        let mut runtime = project.load();
        runtime.restore_shared(&serde_json::from_str(&groups).unwrap()).unwrap();
        for (agent, _) in self.members.iter_mut().rev() {
            let text = serde_json::to_string(&self.runtime.save(agent)).unwrap();
            *agent = runtime.restore(&serde_json::from_str(&text).unwrap()).unwrap().agent;
        }
        self.runtime = runtime;
    }
}
