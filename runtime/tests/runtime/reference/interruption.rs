//! The steps that every interruption is made of. See "Safe points" in `docs/rules.md`.

use regraft::Status::{self, Running};

use super::node::{Mode, Node, Phase};
use super::npc::Npc;

impl Mode {
    pub fn searching(self) -> Self {
        Self { is_search: true, ..self }
    }

    /// Of several pending interruptions the outermost wins, so none starts inside another.
    pub fn may_interrupt(self) -> bool {
        !self.is_search && !self.is_winding_down
    }
}

impl Node {
    /// Whether this node should ask, before it ticks its current child, if that child must make way.
    pub fn may_review(&self, mode: Mode) -> bool {
        let child_goes_on = || self.children[self.run.position].result().is_none();
        !self.is_starting() && mode.may_interrupt() && !mode.has_looked && child_goes_on()
    }

    pub fn is_safe(&self) -> bool {
        self.phase != Phase::Running || (!self.run.is_unsafe && self.children.iter().all(Self::is_safe))
    }

    /// Says whether the branch may be aborted now. One that isn't at a safe point gets its tick, and may if that takes
    /// it to the gap after an action. An action that only becomes safe is aborted at the start of the next tick.
    pub fn ask_to_yield(&mut self, npc: &mut Npc, mode: Mode) -> bool {
        if self.is_safe() {
            return true;
        }
        let ended_before = npc.ended_actions;
        self.wind_down(npc, mode);
        npc.ended_actions != ended_before && self.is_safe()
    }

    /// Ticks the branch, and lets nothing in it start.
    pub fn wind_down(&mut self, npc: &mut Npc, mode: Mode) {
        let status = self.tick(npc, Mode { is_winding_down: true, asked_to_yield: true, ..mode });
        self.keep_result(status);
    }

    /// Goes on with a branch that was wound down in this tick, for an interruption that has lapsed.
    pub fn carry_on(&mut self, npc: &mut Npc, mode: Mode) -> Status {
        if self.has_had_its_tick() { Running } else { self.tick(npc, Mode { has_looked: true, ..mode }) }
    }

    fn has_had_its_tick(&self) -> bool {
        let works_itself = self.kind.works_on_every_tick || self.children.is_empty() || self.run.is_waiting;
        self.phase == Phase::Running && (works_itself || self.children.iter().any(Self::has_had_its_tick))
    }

    /// How the branch would start: `Running` if it would come to a side effect.
    pub fn look_ahead(&mut self, npc: &mut Npc, mode: Mode) -> Status {
        let found = self.tick(npc, mode.searching());
        self.abort(npc, mode.searching());
        found
    }
}
