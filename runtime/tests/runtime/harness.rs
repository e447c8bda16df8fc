//! Builds small projects, and checks an NPC against a table with one row for each tick.

use std::collections::BTreeMap;

use regraft::formats::SourceFile;
use regraft::{Agent, Error, Event, Listen, Nodes, Reload, Runtime, SlotState, Stage, Value};
use serde_json::{Value as Json, json};

use crate::game::{self, Game};
use crate::notation;

/// Every tick is one second, so that a table's rows count seconds.
pub const DT: f32 = 1.0;

/// A project's files, by path.
#[derive(Clone)]
pub struct Project(pub BTreeMap<String, String>);

impl Project {
    /// A project whose tree `main` has this root.
    pub fn new(root: &str) -> Self {
        let settings = json!({
            "format": 1,
            "world": { "alarm": { "type": "bool" } },
            "tags": ["mounted", "wounded"],
            "enums": { "mood": ["calm", "angry"] },
            "events": { "noise": [] },
        });
        Self([("regraft.json".to_owned(), settings.to_string()), main_file(root)].into())
    }

    /// Adds a subtree that may write the main tree's `a`, `b`, `c` and `n`.
    pub fn part(mut self, name: &str, root: &str) -> Self {
        self.0.extend([part_file(name, root)]);
        self
    }

    /// Adds or replaces a tree that has its own `header` of keys.
    pub fn tree(mut self, name: &str, header: Json, root: &str) -> Self {
        self.0.extend([tree_file(name, header, root)]);
        self
    }

    /// Replaces one section of `regraft.json`.
    pub fn setting(mut self, section: &str, value: Json) -> Self {
        let mut settings: Json = self.0["regraft.json"].parse().unwrap();
        settings[section] = value;
        self.0.insert("regraft.json".to_owned(), settings.to_string());
        self
    }

    pub fn load(&self) -> Runtime<Game> {
        Runtime::from_files(&self.0, game::nodes())
    }

    /// As a bundle, with the game's nodes declared.
    pub fn pack(&self) -> Vec<u8> {
        self.pack_for(&game::nodes()).unwrap()
    }

    pub fn pack_for(&self, nodes: &Nodes<Game>) -> Result<Vec<u8>, Error> {
        let mut files = self.0.clone();
        files.insert("game.nodes.json".to_owned(), nodes.export());
        regraft::pack(&files.iter().map(|(path, text)| SourceFile::parse(path, text.as_bytes())).collect())
    }

    pub fn start(&self) -> Npc {
        Npc::spawn(self.load(), "main")
    }

    /// As [`Self::start`], in a game that `register`s more nodes.
    pub fn start_with(&self, register: impl FnOnce(&mut Nodes<Game>)) -> Npc {
        let mut nodes = game::nodes();
        register(&mut nodes);
        Npc::spawn(Runtime::from_files(&self.0, nodes), "main")
    }
}

/// The path and text of a tree's file.
pub fn tree_file(name: &str, mut header: Json, root: &str) -> (String, String) {
    header["format"] = 1.into();
    header["root"] = notation::parse(root);
    (format!("{name}.tree.json"), format!("{header:#}"))
}

pub fn main_file(root: &str) -> (String, String) {
    let types = [("a", "bool"), ("b", "bool"), ("c", "bool"), ("n", "int"), ("item", "int"), ("items", "list<int>")];
    let actor: Json = types.into_iter().map(|(name, ty)| (name, json!({ "type": ty }))).collect();
    tree_file("main", json!({ "actor": actor }), root)
}

pub fn part_file(name: &str, root: &str) -> (String, String) {
    let outputs = json!({ "a": "bool", "b": "bool", "c": "bool", "n": "int" });
    tree_file(name, json!({ "requires": { "alarm": "bool" }, "outputs": outputs }), root)
}

pub fn npc(root: &str) -> Npc {
    Project::new(root).start()
}

/// One NPC, run twice: the engine takes other paths when no one listens, and both must do the same.
pub struct Npc {
    pub runtime: Runtime<Game>,
    pub agent: Agent,
    pub game: Game,
    /// The second run, which nobody listens to.
    unwatched_agent: Agent,
    unwatched_game: Game,
}

impl Npc {
    pub fn spawn(runtime: Runtime<Game>, name: &str) -> Self {
        let unwatched_agent = runtime.spawn(name, 7).unwrap_or_else(|error| panic!("{error}"));
        let mut agent = unwatched_agent.clone();
        agent.listen(Listen::Everything);
        Self { runtime, agent, game: Game::default(), unwatched_agent, unwatched_game: Game::default() }
    }

    /// Does the same to both runs.
    pub fn with<T>(&mut self, mut work: impl FnMut(&Runtime<Game>, &mut Agent, &mut Game) -> T) -> T {
        work(&self.runtime, &mut self.unwatched_agent, &mut self.unwatched_game);
        work(&self.runtime, &mut self.agent, &mut self.game)
    }

    #[track_caller]
    pub fn tick(&mut self) -> String {
        let mut rows = Vec::new();
        self.with(|runtime, agent, game| {
            let status = runtime.tick(agent, game, DT);
            rows.push(game.take_row(status));
        });
        assert_eq!(rows[0], rows[1], "listening changed the run");
        rows.remove(0)
    }

    /// Ticks once for each row: the game's log, then the root's status.
    #[track_caller]
    pub fn expect(&mut self, table: &[&str]) -> &mut Self {
        let mut rows = Vec::new();
        for _ in table {
            rows.push(self.tick());
        }
        assert_eq!(rows, table);
        self
    }

    /// The share of many ticks whose row starts with `prefix`.
    pub fn share_of(&mut self, prefix: &str) -> f64 {
        (0..1000).filter(|_| self.tick().starts_with(prefix)).count() as f64 / 1000.0
    }

    pub fn set(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        let value = Value::from_json(&value.into()).unwrap();
        self.with(|_, agent, _| agent.set_value(key, &value).unwrap());
        self
    }

    pub fn get(&self, key: &str) -> Json {
        assert_eq!(self.agent.value(key), self.unwatched_agent.value(key));
        self.agent.value(key).unwrap().to_json()
    }

    pub fn alarm(&mut self, is_on: bool) -> &mut Self {
        self.runtime.set_world_value("alarm", &Value::Bool(is_on)).unwrap();
        self
    }

    pub fn fact(&mut self, name: &str, is_true: bool) -> &mut Self {
        self.with(|_, _, game| game.set_fact(name, is_true));
        self
    }

    pub fn tag(&mut self, tag: &str, has_it: bool) -> &mut Self {
        self.with(|runtime, agent, _| runtime.set_tag(agent, tag, has_it).unwrap());
        self
    }

    pub fn fire(&mut self, event: &str, with: Option<&str>) -> &mut Self {
        self.with(|runtime, agent, _| runtime.fire(agent, event, with).unwrap());
        self
    }

    pub fn try_swap(&mut self, slot: &str, tree: Option<&str>) -> Result<(), Error> {
        self.with(|runtime, agent, _| runtime.swap(agent, slot, tree))
    }

    #[track_caller]
    pub fn swap(&mut self, slot: &str, tree: &str) -> &mut Self {
        self.try_swap(slot, Some(tree)).unwrap();
        self
    }

    #[track_caller]
    pub fn reload(&mut self, file: (String, String)) -> &mut Self {
        let Reload { held, problems, .. } = self.runtime.reload([file]);
        assert!(held.is_empty(), "{problems:#?}");
        self
    }

    /// Reloads the main tree with another root.
    #[track_caller]
    pub fn edit(&mut self, root: &str) -> &mut Self {
        self.reload(main_file(root))
    }

    /// Saves the agent as JSON, and restores it in a game with other files. Gives what it has lost.
    #[track_caller]
    pub fn patch(&mut self, project: &Project) -> Vec<String> {
        let runtime = project.load();
        let lost = self.with(|old, agent, _| {
            let text = serde_json::to_string(&old.save(agent)).unwrap();
            let restored = runtime.restore(&serde_json::from_str(&text).unwrap()).unwrap();
            *agent = restored.agent;
            restored.lost.iter().map(ToString::to_string).collect()
        });
        self.agent.listen(Listen::Everything);
        self.runtime = runtime;
        lost
    }

    /// Forces an abort, and gives the game's log.
    pub fn kill(&mut self) -> String {
        self.with(kill)
    }

    pub fn slot_state(&self, path: &str) -> SlotState {
        self.runtime.inspect(&self.agent).slots.iter().find(|slot| *slot.path == *path).unwrap().state
    }

    /// The swaps, reloads, logs and faults since the last call, a line each.
    pub fn notices(&mut self) -> Vec<String> {
        let describe = |stage| match stage {
            Stage::Pending(action) => format!("waits for {}", action.id),
            Stage::Rejected(why) => format!("rejected: {why}"),
            other => format!("{other:?}").to_lowercase(),
        };
        let line = |event| match event {
            Event::Swap { slot, tree, stage } => {
                Some(format!("{slot} to {}: {}", tree.as_deref().unwrap_or("nothing"), describe(stage)))
            }
            Event::Reload { tree, stage, .. } => Some(format!("reload {tree}: {}", describe(stage))),
            Event::LongWait { action, seconds } => Some(format!("waited {seconds} s for {}", action.id)),
            Event::Lost { loss } => Some(loss.to_string()),
            Event::Log { message, .. } | Event::Fault { message, .. } => Some(message),
            _ => None,
        };
        self.agent.events().filter_map(line).collect()
    }
}

/// Forces an abort, checks that every action has ended, and gives the game's log.
pub fn kill(runtime: &Runtime<Game>, agent: &mut Agent, game: &mut Game) -> String {
    game.is_forcing = true;
    runtime.abort(agent, game);
    game.is_forcing = false;
    assert!(game.running.is_empty(), "an action that started has never ended");
    game.take_log()
}
