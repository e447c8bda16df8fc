//! Which of 64 neighbouring agents are asleep, and what wakes them.

use crate::base::changes::Changes;
use crate::state::{Agent, Doorplate, World};

/// How many agents a block is for: one for each bit of a mask.
pub(super) const BLOCK: usize = 64;

/// Waking an agent early is always harmless, so a block keeps only what holds for all its sleepers together.
#[derive(Clone)]
pub(super) struct Block {
    pub asleep: u64,
    /// The sleepers that have a group or an entity, and so may be sent something.
    members: u64,
    /// The change bits of the world keys that its sleepers test.
    tested: Changes,
    /// The last change to the world that it has seen.
    stamp: u32,
    /// The same for what agents share.
    exchange_version: u64,
    /// No sleeper's time comes within this many seconds.
    time_left: f64,
    /// Each sleeper's clock. Adding each frame's `dt` here rounds just as its own ticks would.
    clocks: [f64; BLOCK],
    wake_times: [f64; BLOCK],
    /// Those of the `members`. A crowd that has none pays nothing for them.
    plates: Option<Box<[Doorplate; BLOCK]>>,
}

/// The places of the bits that are set, lowest first.
#[inline(always)]
pub(super) fn places(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(place)
    })
}

impl Block {
    pub const AWAKE: Self = Self {
        asleep: 0,
        members: 0,
        tested: 0,
        stamp: 0,
        exchange_version: 0,
        time_left: f64::INFINITY,
        clocks: [0.0; BLOCK],
        wake_times: [0.0; BLOCK],
        plates: None,
    };

    /// Wakes those of its `agents` that have something to do in a frame of `dt` seconds, and moves the others on.
    #[inline(always)]
    pub fn start_frame(&mut self, agents: &mut [Agent], world: &World, dt: f32) {
        if self.stamp != world.stamps.now || self.exchange_version != world.exchange.version {
            self.take_changes(agents, world);
        }
        if self.asleep == 0 {
            return;
        }
        let seconds = f64::from(dt);
        self.time_left -= seconds;
        // A bad `dt` is a fault, which each agent reports.
        if !(0.0..f32::INFINITY).contains(&dt) {
            self.wake_all(self.asleep, agents);
            self.time_left = f64::INFINITY;
        } else if self.time_left <= 0.0 {
            self.wake_those_due(agents, seconds);
        }
        for clock in &mut self.clocks {
            *clock += seconds;
        }
    }

    #[cold]
    fn take_changes(&mut self, agents: &mut [Agent], world: &World) {
        let stamps = &world.stamps;
        let seen = std::mem::replace(&mut self.stamp, stamps.now);
        if stamps.has_new_library(seen) || stamps.has_mail(seen) || stamps.keys_written(seen) & self.tested != 0 {
            self.wake_all(self.asleep, agents);
            self.tested = 0;
        }
        let seen = std::mem::replace(&mut self.exchange_version, world.exchange.version);
        if let Some(plates) = &self.plates {
            let with_news = places(self.members).filter(|&place| world.exchange.has_news(plates[place], seen));
            self.wake_all(with_news.fold(0, |mask, place| mask | 1 << place), agents);
        }
    }

    #[inline(never)]
    fn wake_those_due(&mut self, agents: &mut [Agent], dt: f64) {
        let mut soonest = f64::INFINITY;
        for place in places(self.asleep) {
            let seconds = self.wake_times[place] - (self.clocks[place] + dt);
            if seconds <= 0.0 {
                self.wake(place, &mut agents[place]);
            } else if seconds < soonest {
                soonest = seconds;
            }
        }
        self.time_left = a_little_less(soonest);
    }

    fn wake_all(&mut self, mask: u64, agents: &mut [Agent]) {
        for place in places(mask) {
            self.wake(place, &mut agents[place]);
        }
    }

    #[inline]
    pub fn wake(&mut self, place: usize, agent: &mut Agent) {
        self.bring_clock_up(place, agent);
        self.asleep &= !(1 << place);
        self.members &= !(1 << place);
    }

    /// Gives a sleeper the time that has passed, without waking it.
    #[inline]
    pub fn bring_clock_up(&self, place: usize, agent: &mut Agent) {
        if self.asleep & 1 << place != 0 {
            agent.core.clock = self.clocks[place];
        }
    }

    /// The agent has just been ticked.
    #[inline(never)]
    pub fn put_to_sleep_if_idle(&mut self, place: usize, agent: &Agent) {
        let until = agent.idle_until();
        if until.partial_cmp(&agent.core.clock).is_none_or(|order| order.is_le()) {
            return;
        }
        self.asleep |= 1 << place;
        if let Some(plate) = agent.core.doorplate() {
            self.members |= 1 << place;
            self.plates.get_or_insert_with(|| Box::new([plate; BLOCK]))[place] = plate;
        }
        self.tested |= agent.main.bound.tested_outside | agent.core.tested_in_swaps() | agent.core.read_by_naps();
        self.clocks[place] = agent.core.clock;
        self.wake_times[place] = until;
        self.time_left = self.time_left.min(a_little_less(until - agent.core.clock));
    }
}

/// Leaves room for the rounding of many frames' sums.
fn a_little_less(seconds: f64) -> f64 {
    seconds * 0.999 - 1e-6
}
