//! The trees, leaves and inputs that every contestant gets.

use fastrand::Rng;
use regraft::Status;

pub const TICKS: usize = 5_000;
pub const AGENTS: usize = 10_000;
pub const FRAMES: usize = 30;
const AGENTS_PER_WRITE: usize = 100;

/// One timed piece of work, which gives the number of leaf calls that it made.
pub type Round = Box<dyn FnMut() -> u64>;

#[derive(Clone, Copy)]
pub enum Leaf {
    Pass,
    Fail,
    Forever,
    /// Runs, and succeeds on the call with this number.
    Run(u32),
}

impl Leaf {
    /// `progress` is the running action's memory, and starts at 0.
    #[inline]
    pub fn call(self, calls: &mut u64, progress: &mut u32) -> Status {
        *calls += 1;
        match self {
            Self::Pass => Status::Success,
            Self::Fail => Status::Failure,
            Self::Forever => Status::Running,
            Self::Run(needed) => {
                *progress = if *progress + 1 == needed { 0 } else { *progress + 1 };
                if *progress == 0 { Status::Success } else { Status::Running }
            }
        }
    }
}

pub enum Tree {
    Leaf(Leaf),
    Sequence(Vec<Tree>),
    Selector(Vec<Tree>),
}

/// 94 nodes, every one of which is visited on every tick.
pub fn traverse() -> Tree {
    /// The last child decides the result. Each earlier one lets its parent go on.
    fn branch(fan_outs: &[usize], is_sequence: bool, succeeds: bool) -> Tree {
        let [count, below @ ..] = fan_outs else { return Tree::Leaf(if succeeds { Leaf::Pass } else { Leaf::Fail }) };
        let child = |position| branch(below, !is_sequence, if position == *count { succeeds } else { is_sequence });
        let children = (1..=*count).map(child).collect();
        if is_sequence { Tree::Sequence(children) } else { Tree::Selector(children) }
    }
    branch(&[3, 3, 3, 2], true, true)
}

/// Twelve nested sequences around a leaf that runs for ever.
pub fn resume() -> Tree {
    let nest = |inner, _| Tree::Sequence(vec![Tree::Leaf(Leaf::Pass), inner, Tree::Leaf(Leaf::Pass)]);
    (0..12).fold(Tree::Leaf(Leaf::Forever), nest)
}

/// What each of the crowd's five branches does.
pub fn body() -> Tree {
    let [run3, fail, run5, pass, run8, last] = BODY_LEAVES.map(Tree::Leaf);
    Tree::Sequence(vec![run3, Tree::Selector(vec![fail, run5]), pass, run8, last])
}

pub const BODY_LEAVES: [Leaf; 6] = [Leaf::Run(3), Leaf::Fail, Leaf::Run(5), Leaf::Pass, Leaf::Run(8), Leaf::Pass];

/// A new value for one of an agent's keys.
#[derive(Clone, Copy)]
pub enum Write {
    Health(i32),
    Enemy(bool),
    Noise(i32),
    Alarm(bool),
}

impl Write {
    /// Each key's guard is true a quarter of the time.
    fn random(key: u8, random: &mut Rng) -> Self {
        let roll = random.i32(0..100);
        [Self::Health(roll), Self::Enemy(roll < 25), Self::Noise(roll), Self::Alarm(roll < 25)][usize::from(key)]
    }
}

/// The keys, for a contestant that has no blackboard of its own.
#[derive(Default)]
pub struct Keys {
    health: i32,
    enemy: bool,
    noise: i32,
    alarm: bool,
}

impl Keys {
    pub fn write(&mut self, write: Write) {
        match write {
            Write::Health(value) => self.health = value,
            Write::Enemy(value) => self.enemy = value,
            Write::Noise(value) => self.noise = value,
            Write::Alarm(value) => self.alarm = value,
        }
    }

    /// The first branch whose guard is true, or the fifth.
    #[inline]
    pub fn relevant_branch(&self) -> u8 {
        let guards = [self.health < 25, self.enemy, self.noise >= 75, self.alarm];
        guards.iter().take_while(|is_open| !**is_open).count() as u8
    }
}

/// How one contestant spawns, writes to and ticks the agents of the crowd workload.
pub trait Crowd {
    type Agent;
    fn spawn(&self) -> Self::Agent;
    fn write(agent: &mut Self::Agent, write: Write);
    fn tick(&self, agent: &mut Self::Agent, calls: &mut u64);

    fn tick_all(&self, agents: &mut [Self::Agent], calls: &mut u64) {
        for agent in agents {
            self.tick(agent, calls);
        }
    }
}

/// Agents at random points of their bodies: in lockstep they would flatter the branch predictor.
pub fn populate<C: Crowd>(crowd: &C, count: usize) -> Vec<C::Agent> {
    let mut random = Rng::with_seed(1);
    let spawn = |_| {
        let mut agent = crowd.spawn();
        for key in 0..4 {
            C::write(&mut agent, Write::random(key, &mut random));
        }
        for _ in 0..random.u8(0..=13) {
            crowd.tick(&mut agent, &mut 0);
        }
        agent
    };
    (0..count).map(spawn).collect()
}

pub fn crowd_round<C: Crowd + 'static>(crowd: C, count: usize, frames: usize) -> Round {
    let mut agents = populate(&crowd, count);
    let mut random = Rng::with_seed(2);
    Box::new(move || {
        let mut calls = 0;
        for _ in 0..frames {
            write_some::<C>(&mut agents, &mut random);
            crowd.tick_all(&mut agents, &mut calls);
        }
        calls
    })
}

/// One frame's writes: a random key of one agent in a hundred.
pub fn write_some<C: Crowd>(agents: &mut [C::Agent], random: &mut Rng) {
    for _ in 0..agents.len() / AGENTS_PER_WRITE {
        C::write(&mut agents[random.usize(..agents.len())], Write::random(random.u8(..4), random));
    }
}
