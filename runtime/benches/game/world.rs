//! The game, which is the same for every contestant.

use regraft::Entity;

/// A power of two, so that every contestant's timers end in the same frame.
pub const DT: f32 = 1.0 / 64.0;

#[derive(Clone, Copy, Default)]
pub struct Senses {
    pub distance: f32,
    pub noise: f32,
    pub target: Entity,
}

/// The player comes within 0 to 50 m once a minute, and noise swells every 16 s, at another time for each guard.
#[inline]
pub fn sense(id: u32, frame: u32) -> Senses {
    let phase = id.wrapping_mul(2_654_435_761);
    let distance = (((frame + (phase >> 20)) & 4095) as f32 - 2048.0).abs() * (50.0 / 2048.0);
    let noise = ((frame + (phase >> 8)) & 1023) as f32 / 1024.0;
    Senses { distance, noise, target: if distance < 30.0 { Entity(1) } else { Entity::NONE } }
}

pub const NOTHING: Senses = Senses { distance: 50.0, noise: 0.0, target: Entity::NONE };

#[derive(Clone, Copy, Default, Debug, PartialEq)]
pub struct Work {
    pub calls: u64,
    pub finished: u64,
    /// Depends on every call's arguments and `dt`.
    sum: u64,
}

impl Work {
    pub fn plus(self, other: Self) -> Self {
        Self { calls: self.calls + other.calls, finished: self.finished + other.finished, sum: self.sum + other.sum }
    }

    #[inline]
    pub fn act(&mut self, elapsed: &mut f32, dt: f32, seconds: f32, speed: f32, target: Entity) -> bool {
        *elapsed += dt;
        let is_done = *elapsed >= seconds;
        self.calls += 1;
        self.finished += u64::from(is_done);
        self.sum += (speed * dt * 256.0) as u32 as u64 + u64::from(target.is_set());
        is_done
    }
}

#[derive(Clone, Copy)]
pub enum Step {
    /// Seconds and speed.
    Act(f32, f32),
    /// Waits for as long as this guard rests.
    Rest,
}
use Step::{Act, Rest};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Flee,
    Melee,
    Ranged,
    Chase,
    Investigate,
    Patrol,
}
pub const MODES: [Mode; 6] = [Mode::Flee, Mode::Melee, Mode::Ranged, Mode::Chase, Mode::Investigate, Mode::Patrol];

impl Mode {
    #[inline]
    pub fn choose(health: i32, Senses { distance, noise, target }: Senses) -> Self {
        match () {
            () if health < 25 && distance < 10.0 => Self::Flee,
            () if target.is_set() && distance < 2.5 => Self::Melee,
            () if target.is_set() && distance < 12.0 => Self::Ranged,
            () if target.is_set() && distance < 25.0 => Self::Chase,
            () if noise > 0.75 => Self::Investigate,
            () => Self::Patrol,
        }
    }

    #[inline]
    pub fn steps(self) -> &'static [Step] {
        match self {
            Self::Flee => &[Act(0.5, 0.0), Act(2.0, 5.0), Act(1.5, 0.0)],
            Self::Melee => &[Act(0.25, 1.0), Act(0.5, 0.0), Act(0.5, 0.0), Act(0.75, 0.5)],
            Self::Ranged => &[Act(0.75, 0.0), Act(0.25, 0.0), Act(1.5, 0.0), Act(1.0, 2.0)],
            Self::Chase => &[Act(0.5, 0.0), Act(3.0, 4.0), Act(0.5, 1.0)],
            Self::Investigate => &[Act(0.5, 0.0), Act(2.0, 1.5), Act(1.0, 0.0), Act(0.5, 0.0)],
            Self::Patrol => {
                &[Act(1.0, 1.0), Rest, Act(1.0, 0.0), Act(4.0, 1.0), Rest, Act(1.0, 0.0), Act(4.0, 1.0), Rest]
            }
        }
    }
}

/// A way to run one guard.
pub trait Brain {
    type Npc;
    fn spawn(&self, health: i32, rest: f32) -> Self::Npc;
    fn write(npc: &mut Self::Npc, senses: Senses);
    fn tick(&self, npc: &mut Self::Npc, work: &mut Work);
}
