//! One run of an action, as an entity.

use std::borrow::Cow;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use regraft::{Agent, Key, KeyValue, Status, TaskId, Value};

use crate::seat::Seat;

/// Ties an action that a tree has started to the entity that has its [`Task`].
#[derive(Clone, Copy)]
pub(crate) struct RunningTask {
    pub id: TaskId,
    pub entity: Entity,
}

/// Stands beside an action's component on an entity of its own, for as long as the action runs. An NPC can run
/// several at once. The tree hears what is said here on its next tick.
#[derive(Component)]
pub struct Task {
    pub(crate) seat: Arc<Seat>,
    pub(crate) id: TaskId,
    status: Status,
    is_safe: bool,
    /// What its tree has last heard of `is_safe`.
    was_safe: bool,
    pub(crate) yield_requested: bool,
    reason: Option<Cow<'static, str>>,
    outputs: Vec<(&'static str, Value)>,
}

impl Task {
    pub(crate) fn new(seat: Arc<Seat>, id: TaskId) -> Self {
        Self {
            seat,
            id,
            status: Status::Running,
            is_safe: true,
            was_safe: true,
            yield_requested: false,
            reason: None,
            outputs: Vec::new(),
        }
    }

    /// The entity whose brain started it.
    pub fn npc(&self) -> Entity {
        self.seat.npc
    }

    /// Ends it with success.
    pub fn succeed(&mut self) {
        self.status = Status::Success;
    }

    /// Ends it with failure.
    pub fn fail(&mut self) {
        self.status = Status::Failure;
    }

    /// Ends it with failure, and tells "Why?" the reason.
    pub fn fail_because(&mut self, reason: impl Into<Cow<'static, str>>) {
        self.reason = Some(reason.into());
        self.fail();
    }

    /// Whether it has yet to end. In a fixed schedule, a system may see it again after it has.
    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }

    /// Says whether it may be interrupted from now on. At first it may.
    pub fn set_safe(&mut self, is_safe: bool) {
        self.is_safe = is_safe;
    }

    /// Whether an interruption waits for it, so that it should reach a safe point soon.
    pub fn yield_requested(&self) -> bool {
        self.yield_requested
    }

    /// Writes to the key that the tree bound to an output.
    pub fn output<T: KeyValue>(&mut self, param: Key<T>, value: T) {
        self.outputs.push((param.name(), value.into_value()));
    }

    /// Whether its agent must wake to hear of it.
    pub(crate) fn has_news(&self) -> bool {
        !self.is_running() || self.is_safe != self.was_safe || !self.outputs.is_empty()
    }

    pub(crate) fn report(&mut self, agent: &mut Agent) {
        let id = self.id;
        self.was_safe = self.is_safe;
        for (param, value) in self.outputs.drain(..) {
            agent.report_output(id, param, value);
        }
        if let Some(reason) = self.reason.take() {
            agent.report_reason(id, reason);
        }
        agent.report(id, self.status, self.is_safe);
    }
}

/// An action has been interrupted. Its entity still has its components, and is despawned right after.
#[derive(EntityEvent)]
#[non_exhaustive]
pub struct Aborted {
    /// The action's entity.
    pub entity: Entity,
    /// The NPC, which may have been despawned.
    pub npc: Entity,
}
