//! `RegraftAgent`, the native base of the add-on's `RegraftBrain`.
//!
//! The level has its state, since a script that runs in a tick may free the brain, and borrowing it takes a lock.

use std::rc::Rc;

use godot::prelude::*;
use regraft::{Agent, Error};

use crate::calls::STATUSES;
use crate::level::{Clock, GameRuntime, Level};
use crate::npc::Npc;
use crate::values::to_variant;
use crate::{patch, report, saving};

#[derive(GodotClass)]
#[class(base = Node, init)]
pub struct RegraftAgent {
    base: Base<Node>,
}

#[inline]
fn parts(this: &Gd<RegraftAgent>) -> Option<(Rc<Level>, Rc<Npc>)> {
    let level = Level::get()?;
    let npc = level.npc(this.instance_id_unchecked());
    Some((level, npc))
}

fn ask(this: &Gd<RegraftAgent>, request: impl FnOnce(&GameRuntime, &mut Agent) -> Result<(), Error> + 'static) {
    if let Some((level, npc)) = parts(this) {
        npc.ask(&level, request);
    }
}

fn unless_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

#[godot_api]
impl RegraftAgent {
    #[signal]
    fn event_sent(event: StringName, values: VarDictionary);

    /// A game calls this often, so it has no GDScript in front of it.
    #[func(gd_self)]
    fn get_key(this: Gd<Self>, key: StringName) -> Variant {
        let value = parts(&this).and_then(|(level, npc)| npc.key(level.key(&key).name()));
        value.as_ref().map(to_variant).unwrap_or_default()
    }

    /// Its time, in seconds.
    #[func(gd_self)]
    fn _now(this: Gd<Self>) -> f64 {
        parts(&this).map_or(0.0, |(_, npc)| npc.now())
    }

    /// One of its actions has something to tell the tree in the next tick.
    #[func(gd_self)]
    fn _rouse(this: Gd<Self>) {
        if let Some((_, npc)) = parts(&this) {
            npc.rouse();
        }
    }

    #[func(gd_self)]
    fn _set_tree(this: Gd<Self>, tree: String, seed: i64) {
        patch::before_a_brain_enters();
        let Some((level, npc)) = parts(&this) else { return };
        npc.seed.set((seed != 0).then_some(seed.cast_unsigned()));
        npc.set_tree(&level, tree);
    }

    /// `mode` is one of `RegraftBrain.TickMode`.
    #[func(gd_self)]
    fn _set_clock(this: Gd<Self>, mode: i64) {
        let Some((level, npc)) = parts(&this) else { return };
        level.forget_roster();
        npc.clock.set(match mode {
            0 => Some(Clock::Physics),
            1 => Some(Clock::Process),
            _ => None,
        });
    }

    #[func(gd_self)]
    fn _enter(this: Gd<Self>, body: Gd<Node>) {
        if let Some((level, npc)) = parts(&this) {
            npc.enter(&level, body.instance_id());
        }
    }

    #[func(gd_self)]
    fn _leave(this: Gd<Self>) {
        if let Some((level, npc)) = parts(&this) {
            npc.leave(&level);
        }
    }

    /// Gives one of `RegraftAction.Status`.
    #[func(gd_self)]
    fn _tick_by_hand(this: Gd<Self>, delta: f32) -> i64 {
        let status = parts(&this).and_then(|(level, npc)| {
            if level.is_busy() || !npc.is_in_tree() {
                report::error(
                    "a brain can only be ticked while it is in the scene tree, and no other tick is going on",
                );
                return None;
            }
            npc.bury_runs(&level);
            let status = npc.tick(&level, delta);
            level.do_chores();
            status
        });
        let status = status.unwrap_or(regraft::Status::Failure);
        STATUSES.iter().find(|(_, known)| *known == status).map_or(0, |&(number, _)| number)
    }

    #[func(gd_self)]
    fn _abort(this: Gd<Self>) {
        if let Some((level, npc)) = parts(&this) {
            npc.abort(&level);
        }
    }

    #[func(gd_self)]
    fn _restart(this: Gd<Self>) {
        ask(&this, |runtime, agent| {
            runtime.restart(agent);
            Ok(())
        });
    }

    #[func(gd_self)]
    fn _reset_limits(this: Gd<Self>) {
        ask(&this, |_, agent| {
            agent.reset_limits();
            Ok(())
        });
    }

    #[func(gd_self)]
    fn _set_group(this: Gd<Self>, group: String) {
        ask(&this, move |runtime, agent| {
            runtime.set_group(agent, unless_empty(&group));
            Ok(())
        });
    }

    #[func(gd_self)]
    fn _set_tag(this: Gd<Self>, tag: String, has_it: bool) {
        ask(&this, move |runtime, agent| runtime.set_tag(agent, &tag, has_it));
    }

    #[func(gd_self)]
    fn _swap(this: Gd<Self>, slot: String, tree: String) {
        ask(&this, move |runtime, agent| runtime.swap(agent, &slot, unless_empty(&tree)));
    }

    #[func(gd_self)]
    fn _mounted(this: Gd<Self>, slot: String) -> String {
        let Some((_, npc)) = parts(&this) else { return String::new() };
        let agent = report::checked(npc.agent().ok_or("`mounted` can't be asked during the brain's own tick"));
        agent.and_then(|agent| Some(agent.as_ref()?.mounted(&slot)?.to_string())).unwrap_or_default()
    }

    #[func(gd_self)]
    fn _fire(this: Gd<Self>, event: String, values: AnyDictionary, with: String) {
        if let Some(message) =
            Level::get().and_then(|level| report::checked(level.entities.message(&event, &values, &with)))
        {
            ask(&this, move |runtime, agent| runtime.fire_message(agent, &message));
        }
    }

    /// A callable that takes any number of arguments, and calls `target` with them as one array. GDScript can't
    /// write one before Godot 4.5.
    #[func(gd_self)]
    fn _gathering(this: Gd<Self>, target: Callable) -> Callable {
        Callable::from_linked_fn("fire an event", &this, move |arguments| {
            target.call(&[arguments.iter().map(|&argument| argument.clone()).collect::<VarArray>().to_variant()])
        })
    }

    #[func(gd_self)]
    fn _record(this: Gd<Self>, seconds: f64) {
        ask(&this, move |_, agent| {
            agent.record(seconds);
            Ok(())
        });
    }

    #[func(gd_self)]
    fn _recording(this: Gd<Self>) -> String {
        parts(&this).and_then(|(level, npc)| report::checked(saving::recording(&level, &npc))).unwrap_or_default()
    }

    #[func(gd_self)]
    fn _save(this: Gd<Self>) -> String {
        parts(&this).and_then(|(level, npc)| report::checked(saving::save(&level, &[npc], false))).unwrap_or_default()
    }

    #[func(gd_self)]
    fn _load(this: Gd<Self>, saved: String) -> bool {
        patch::before_a_frame();
        let Some((level, npc)) = parts(&this) else { return false };
        let loaded = saving::load_brain(&level, &npc, &saved);
        level.do_chores();
        report::checked(loaded).is_some()
    }
}
