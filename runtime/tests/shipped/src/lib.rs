//! A game as it ships: a bundle, and the runtime without its `files` feature. `REGRAFT_BUNDLE` names the bundle.

use regraft::{Action, Agent, Call, Control, Entity, Key, Listen, Next, Nodes, Runtime, Status};
use serde::{Deserialize, Serialize};

const SECONDS: Key<f32> = Key::new("seconds");
const BY: Key<f64> = Key::new("by");
const DANGER: Key<f32> = Key::new("danger");

#[derive(Clone, Default, Serialize, Deserialize)]
struct Work {
    elapsed: f32,
}

impl Action<()> for Work {
    fn tick(&mut self, (): &mut (), call: &mut Call) -> Status {
        self.elapsed += call.dt();
        call.set_safe(self.elapsed > 0.15);
        if self.elapsed < call.get(SECONDS) { Status::Running } else { Status::Success }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Twice(u8);

impl Control<()> for Twice {
    fn next(&mut self, (): &mut (), _: &mut Call) -> Next {
        self.0 += 1;
        if self.0 <= 2 { Next::Child(0) } else { Next::Success }
    }
}

fn load() -> Result<Runtime<()>, regraft::Error> {
    let mut nodes = Nodes::new();
    nodes.stateful_action::<Work>("work").input(SECONDS).help("Takes its time.");
    nodes.condition("sees", |(), call| call.now() % 3.0 < 2.0);
    nodes.service("sense", |(), _| ());
    nodes.decorator::<Twice>("twice");
    nodes.function("reach", |(), arguments| arguments.get(BY) / 7.0).input(BY);
    #[cfg(feature = "files")]
    return Runtime::load(concat!(env!("CARGO_MANIFEST_DIR"), "/ai"), nodes);
    #[cfg(not(feature = "files"))]
    Runtime::from_bundle(include_bytes!(env!("REGRAFT_BUNDLE")), nodes)
}

fn spawn(runtime: &Runtime<()>, number: u64) -> Result<Agent, regraft::Error> {
    let mut agent = runtime.spawn(if number < 4 { "soldier" } else { "all" }, number)?;
    runtime.set_entity(&mut agent, Entity(number));
    // Half of them take the runtime's shortcuts.
    agent.listen(if number.is_multiple_of(2) { Listen::Everything } else { Listen::Off });
    Ok(agent)
}

/// All that twenty NPCs do and hold in 100 seconds, with every digit. The game is saved and loaded on the way.
fn story() -> Result<String, regraft::Error> {
    let mut runtime = load()?;
    let mut agents = (0..20).map(|number| spawn(&runtime, number)).collect::<Result<Vec<_>, _>>()?;
    let mut story = String::new();
    for frame in 0..1000_u32 {
        runtime.update();
        for (number, agent) in (0..).zip(&mut agents) {
            agent.set(DANGER, ((frame + 13 * number) % 97) as f32 / 97.0)?;
            let status = runtime.tick(agent, &mut (), 0.1);
            story += &format!("{status:?} {:?}", agent.events().collect::<Vec<_>>());
            if frame % 50 == number {
                let snapshot = runtime.save(agent);
                let restored = runtime.restore(&snapshot)?;
                assert_eq!(restored.lost, []);
                story += &format!("{snapshot:?}");
                *agent = restored.agent;
            }
        }
    }
    Ok(story)
}

/// A hash of the story.
// SAFETY: nothing else in the program has this name.
#[unsafe(no_mangle)]
pub extern "C" fn fingerprint() -> i64 {
    let story = story().expect("the game runs");
    assert!(story.matches(r#"key: "x""#).count() > 100, "`pow` is called");
    story.bytes().fold(0_i64, |hash, byte| (hash ^ i64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
