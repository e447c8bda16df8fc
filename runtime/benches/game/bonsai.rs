//! The guard in bonsai-bt: a `Select` of `While` nodes, since its memoryless nodes drop their children's progress.

use bonsai_bt::{ActionArgs, BT, Behavior, UpdateArgs};

use crate::fsm::Guard;
use crate::world::Step::{self, Act, Rest};
use crate::world::{Brain, DT, MODES, Mode, Senses, Work};

pub struct Bonsai;

#[derive(Clone)]
pub enum Leaf {
    /// Runs while this is the branch to be in.
    In(Mode),
    Act(f32, f32),
    /// Ends the tick, as a root that finishes does.
    Yield,
}

impl Brain for Bonsai {
    type Npc = BT<Leaf, Guard>;

    fn spawn(&self, health: i32, rest: f32) -> Self::Npc {
        let step = |step: &Step| match *step {
            Act(seconds, speed) => Behavior::Action(Leaf::Act(seconds, speed)),
            Rest => Behavior::Wait(rest.into()),
        };
        let branch = |mode: Mode| {
            let body = mode.steps().iter().map(step).chain([Behavior::Action(Leaf::Yield)]);
            Behavior::While(Box::new(Behavior::Action(Leaf::In(mode))), body.collect())
        };
        BT::new(Behavior::Select(MODES.map(branch).into()), Guard::new(health, rest))
    }

    #[inline]
    fn write(tree: &mut Self::Npc, senses: Senses) {
        tree.blackboard_mut().senses = senses;
    }

    #[inline]
    fn tick(&self, tree: &mut Self::Npc, work: &mut Work) {
        use bonsai_bt::{Event, Status::*};
        let mut leaf = |args: ActionArgs<Event, Leaf>, guard: &mut Guard| match *args.action {
            Leaf::In(mode) => (if guard.decide() == mode { Running } else { Failure }, args.dt),
            Leaf::Act(seconds, speed) => {
                if !work.act(&mut guard.elapsed, args.dt as f32, seconds, speed, guard.senses.target) {
                    return (Running, 0.0);
                }
                guard.elapsed = 0.0;
                (Success, 0.0)
            }
            Leaf::Yield => {
                guard.step ^= 1;
                (if guard.step == 1 { Running } else { Success }, args.dt)
            }
        };
        // A `Select` only moves forward, so an earlier branch is reached by failing and starting over.
        let event = Event::from(UpdateArgs { dt: DT.into() });
        while tree.tick(&event, &mut leaf).unwrap().0 != Running {
            tree.reset_bt();
        }
    }
}
