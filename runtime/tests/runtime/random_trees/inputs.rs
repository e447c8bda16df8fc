//! Random things for a host to do between two ticks.

use fastrand::Rng;
use regraft::{Agent, Runtime, Value};

use super::PARTS;
use super::keys::{SPARE_ACTOR_KEYS, SPARE_WORLD_KEYS};
use crate::game::Game;
use crate::harness::kill;

#[derive(Clone, Debug)]
pub enum Input {
    ActorKey(String, Value),
    WorldKey(String, Value),
    /// Sets what the game's condition `?door` answers.
    Door(bool),
    /// Gives or takes the tag `mounted`.
    Mounted(bool),
    Swap {
        slot: &'static str,
        tree: Option<&'static str>,
    },
    Fire(&'static str),
    Kill,
}

impl Input {
    /// What the host does before one tick.
    pub fn for_one_tick(random: &mut Rng) -> Vec<Self> {
        (0..random.u8(..4)).map(|_| Self::random(random)).collect()
    }

    fn random(random: &mut Rng) -> Self {
        let flag = Value::Bool(random.bool());
        let int = Value::Int(random.i64(0..3));
        let float = Value::Float(f64::from(random.u8(..5)) / 2.0);
        match random.u8(..36) {
            0 => Self::Kill,
            1..5 => Self::Fire(random.choice(["noise", "shout"]).unwrap()),
            5..7 => Self::Door(random.bool()),
            7..9 => Self::Mounted(random.bool()),
            9..14 => Self::Swap {
                slot: random.choice(["s0", "s0", "s1", "s2", "t0", "t1", "s0/t0", "s1/t0"]).unwrap(),
                tree: PARTS.get(random.usize(..=PARTS.len())).copied(),
            },
            14..16 => Self::WorldKey("alarm".to_owned(), flag),
            16..18 => Self::WorldKey("threat".to_owned(), int),
            18..20 => Self::WorldKey("wind".to_owned(), float),
            20..22 => Self::unread(flag, random),
            22..26 => Self::ActorKey(random.choice(["n", "m"]).unwrap().to_owned(), int),
            26..28 => Self::ActorKey("x".to_owned(), float),
            _ => Self::ActorKey(random.choice(["a", "b", "c"]).unwrap().to_owned(), flag),
        }
    }

    /// Writes a `flag` to a key that no tree reads.
    pub fn unread(flag: Value, random: &mut Rng) -> Self {
        if random.bool() {
            Self::WorldKey(format!("world_spare{}", random.usize(..SPARE_WORLD_KEYS)), flag)
        } else {
            Self::ActorKey(format!("spare{}", random.usize(..SPARE_ACTOR_KEYS)), flag)
        }
    }

    pub fn is_unread(&self) -> bool {
        matches!(self, Self::ActorKey(key, _) | Self::WorldKey(key, _) if key.contains("spare"))
    }

    /// Applies it, and gives what it made the game log.
    pub fn apply(&self, runtime: &mut Runtime<Game>, agent: &mut Agent, game: &mut Game) -> String {
        match self {
            Self::ActorKey(key, value) => agent.set_value(key, value).unwrap(),
            Self::WorldKey(key, value) => runtime.set_world_value(key, value).unwrap(),
            Self::Door(is_true) => game.set_fact("door", *is_true),
            Self::Mounted(has_tag) => runtime.set_tag(agent, "mounted", *has_tag).unwrap(),
            Self::Swap { slot, tree } => {
                if runtime.swap(agent, slot, *tree).is_err() {
                    game.log.push("rejected".to_owned());
                }
            }
            Self::Fire(event) => runtime.fire(agent, event, None).unwrap(),
            Self::Kill => return kill(runtime, agent, game),
        }
        game.take_log()
    }
}
