//! Whole populations of guards, each of which can run a frame.

use rayon::prelude::*;
use regraft::{Agent, Crowd, Entity, Key, Runtime};

use crate::ours::{self, DISTANCE, NOISE, TARGET};
use crate::world::{Brain, DT, NOTHING, Senses, Work, sense};

/// Perception writes to every `stride`th guard. The others rest for as long as the benchmark runs.
#[derive(Clone, Copy)]
pub struct Workload {
    pub guards: u32,
    pub stride: u32,
}

pub trait Contestant {
    fn run_frame(&mut self, frame: u32);
    fn work(&self) -> Work;
}

/// Guards that are ticked one by one.
pub struct OneByOne<B: Brain> {
    brain: B,
    npcs: Vec<B::Npc>,
    stride: u32,
    work: Work,
}

impl<B: Brain> OneByOne<B> {
    /// Each guard has had another number of ticks, so that they are out of step.
    pub fn new(brain: B, Workload { guards, stride }: Workload) -> Self {
        let mut work = Work::default();
        let spawn = |id: u32| {
            let is_busy = id.is_multiple_of(stride);
            let mut npc = brain.spawn(if id % 7 == 3 { 20 } else { 100 }, if is_busy { 2.0 } else { 1e6 });
            B::write(&mut npc, if is_busy { sense(id, 0) } else { NOTHING });
            (0..70 + id * 37 % 191).for_each(|_| brain.tick(&mut npc, &mut work));
            npc
        };
        let npcs = (0..guards).map(spawn).collect();
        Self { brain, npcs, stride, work }
    }
}

impl<B: Brain> Contestant for OneByOne<B> {
    fn run_frame(&mut self, frame: u32) {
        for id in (0..self.npcs.len()).step_by(self.stride as usize) {
            B::write(&mut self.npcs[id], sense(id as u32, frame));
        }
        self.npcs.iter_mut().for_each(|npc| self.brain.tick(npc, &mut self.work));
    }

    fn work(&self) -> Work {
        self.work
    }
}

/// Guards that are ticked one by one, while a squad is at work in the same runtime.
pub struct BesideSquad(OneByOne<Runtime<Work>>, Agent);

impl BesideSquad {
    pub fn new(workload: Workload) -> Self {
        let (runtime, member) = ours::runtime_with_squads();
        Self(OneByOne::new(runtime, workload), member)
    }
}

impl Contestant for BesideSquad {
    fn run_frame(&mut self, frame: u32) {
        let Self(guards, member) = self;
        guards.brain.update();
        Brain::tick(&guards.brain, member, &mut guards.work);
        guards.run_frame(frame);
    }

    fn work(&self) -> Work {
        self.0.work
    }
}

/// Guards in a [`Crowd`].
pub struct InCrowd {
    runtime: Runtime<Work>,
    crowd: Crowd,
    stride: u32,
    work: Work,
}

impl InCrowd {
    pub fn new(workload: Workload) -> Self {
        let OneByOne { brain, npcs, stride, work } = OneByOne::new(ours::runtime(), workload);
        Self { runtime: brain, crowd: npcs.into_iter().collect(), stride, work }
    }
}

const SENSES: (Key<f32>, Key<f32>, Key<Entity>) = (DISTANCE, NOISE, TARGET);

#[inline]
fn sensed(id: usize, frame: u32) -> (f32, f32, Entity) {
    let Senses { distance, noise, target } = sense(id as u32, frame);
    (distance, noise, target)
}

/// Writes to a chunk's guards and ticks them, while they are in the cache.
#[inline(never)]
fn run_busy_chunk(mut chunk: regraft::Chunk, runtime: &Runtime<Work>, frame: u32, work: &mut Work) {
    chunk.set_all(SENSES, chunk.indices().map(|id| sensed(id, frame))).unwrap();
    chunk.tick(runtime, DT, |_, turn| {
        turn.tick(work);
    });
}

impl Contestant for InCrowd {
    fn run_frame(&mut self, frame: u32) {
        if self.stride == 1 {
            return self.crowd.chunks().for_each(|chunk| run_busy_chunk(chunk, &self.runtime, frame, &mut self.work));
        }
        let busy = (0..self.crowd.len()).step_by(self.stride as usize);
        self.crowd.set_some(SENSES, busy.map(|id| (id, sensed(id, frame)))).unwrap();
        self.crowd.tick(&self.runtime, DT, |_, turn| {
            turn.tick(&mut self.work);
        });
    }

    fn work(&self) -> Work {
        self.work
    }
}

/// A busy crowd, on rayon's threads.
pub struct OnTwoThreads(InCrowd, rayon::ThreadPool);

impl OnTwoThreads {
    pub fn new(guards: u32) -> Self {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        Self(InCrowd::new(Workload { guards, stride: 1 }), pool)
    }
}

impl Contestant for OnTwoThreads {
    fn run_frame(&mut self, frame: u32) {
        let Self(InCrowd { runtime, crowd, work, .. }, pool) = self;
        let run = |chunk| {
            let mut work = Work::default();
            run_busy_chunk(chunk, runtime, frame, &mut work);
            work
        };
        *work = work.plus(pool.install(|| crowd.par_chunks().map(run).reduce(Work::default, Work::plus)));
    }

    fn work(&self) -> Work {
        self.0.work
    }
}
