//! The guard as a hand-written state machine. It decides afresh in every tick, with no dirty flag.

use crate::world::Step::{Act, Rest};
use crate::world::{Brain, DT, Mode, NOTHING, Senses, Work};

pub struct Fsm;

pub struct Guard {
    pub senses: Senses,
    health: i32,
    rest: f32,
    mode: Mode,
    pub step: u8,
    pub elapsed: f32,
}

impl Guard {
    pub fn new(health: i32, rest: f32) -> Self {
        Self { senses: NOTHING, health, rest, mode: Mode::Patrol, step: 0, elapsed: 0.0 }
    }

    #[inline]
    pub fn decide(&mut self) -> Mode {
        let mode = Mode::choose(self.health, self.senses);
        if mode != self.mode {
            (self.mode, self.step, self.elapsed) = (mode, 0, 0.0);
        }
        mode
    }
}

impl Brain for Fsm {
    type Npc = Guard;

    fn spawn(&self, health: i32, rest: f32) -> Guard {
        Guard::new(health, rest)
    }

    #[inline]
    fn write(guard: &mut Guard, senses: Senses) {
        guard.senses = senses;
    }

    #[inline]
    fn tick(&self, guard: &mut Guard, work: &mut Work) {
        let steps = guard.decide().steps();
        let mut dt = DT;
        while let Some(step) = steps.get(usize::from(guard.step)) {
            let is_done = match *step {
                Act(seconds, speed) => work.act(&mut guard.elapsed, dt, seconds, speed, guard.senses.target),
                Rest => {
                    guard.elapsed += dt;
                    guard.elapsed >= guard.rest
                }
            };
            if !is_done {
                return;
            }
            (guard.step, guard.elapsed, dt) = (guard.step + 1, 0.0, 0.0);
        }
        guard.step = 0;
    }
}
