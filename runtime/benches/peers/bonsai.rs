//! The workloads in bonsai-bt.

use bonsai_bt::{ActionArgs, BT, Behavior, Event, Status, UpdateArgs};

use crate::workloads::{Crowd, Keys, Leaf, Round, TICKS, Tree, Write, body};

#[derive(Clone)]
pub enum Step {
    Leaf(Leaf),
    /// Runs while this branch is the most relevant, and fails when it isn't.
    Guard(u8),
    /// Ends the tick. A `While` would otherwise start its body again in the same one.
    EndTick,
}

#[derive(Default)]
pub struct Blackboard {
    keys: Keys,
    branch: u8,
    progress: u32,
}

fn behavior(tree: &Tree) -> Behavior<Step> {
    match tree {
        Tree::Leaf(leaf) => Behavior::Action(Step::Leaf(*leaf)),
        Tree::Sequence(children) => Behavior::Sequence(children.iter().map(behavior).collect()),
        Tree::Selector(children) => Behavior::Select(children.iter().map(behavior).collect()),
    }
}

/// Ticks a tree once, and resets it if it finished.
#[inline]
fn tick(tree: &mut BT<Step, Blackboard>, calls: &mut u64) -> Status {
    let event = Event::from(UpdateArgs { dt: 0.016 });
    let mut step = |args: ActionArgs<Event, Step>, board: &mut Blackboard| {
        let status = match *args.action {
            Step::Leaf(leaf) => match leaf.call(calls, &mut board.progress) {
                regraft::Status::Running => Status::Running,
                regraft::Status::Success => Status::Success,
                regraft::Status::Failure => Status::Failure,
            },
            Step::Guard(branch) if branch != board.keys.relevant_branch() => Status::Failure,
            Step::Guard(branch) => {
                if std::mem::replace(&mut board.branch, branch) != branch {
                    board.progress = 0;
                }
                Status::Running
            }
            Step::EndTick => {
                board.progress ^= 1;
                if board.progress == 1 { Status::Running } else { Status::Success }
            }
        };
        (status, args.dt)
    };
    let (status, _) = tree.tick(&event, &mut step).unwrap();
    if status != Status::Running {
        tree.reset_bt();
    }
    status
}

pub fn round(tree: &Tree) -> Round {
    let mut tree = BT::new(behavior(tree), Blackboard::default());
    Box::new(move || {
        let mut calls = 0;
        for _ in 0..TICKS {
            tick(&mut tree, &mut calls);
        }
        calls
    })
}

pub struct Npcs(Behavior<Step>);

impl Npcs {
    /// bonsai-bt's reactive nodes drop their children's progress, so each branch is a `While`.
    pub fn new() -> Self {
        let Tree::Sequence(steps) = body() else { unreachable!("a body is a sequence") };
        let steps: Vec<_> = steps.iter().map(behavior).chain([Behavior::Action(Step::EndTick)]).collect();
        let branch = |branch| Behavior::While(Box::new(Behavior::Action(Step::Guard(branch))), steps.clone());
        Self(Behavior::Select((0..5).map(branch).collect()))
    }
}

impl Crowd for Npcs {
    type Agent = BT<Step, Blackboard>;

    fn spawn(&self) -> Self::Agent {
        BT::new(self.0.clone(), Blackboard::default())
    }

    fn write(agent: &mut Self::Agent, write: Write) {
        agent.blackboard_mut().keys.write(write);
    }

    #[inline]
    fn tick(&self, agent: &mut Self::Agent, calls: &mut u64) {
        // A `Select` only moves forward, so a more relevant branch is reached by failing and starting over.
        if tick(agent, calls) != Status::Running {
            tick(agent, calls);
        }
    }
}
