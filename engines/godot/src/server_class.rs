//! `RegraftServer`, the native half of the add-on's `Regraft` class.

use godot::prelude::*;
use regraft::Recipient;

use crate::level::{Clock, Level};
use crate::values::to_variant;
use crate::{patch, report, saving};

#[derive(GodotClass)]
#[class(base = Object, init)]
pub struct RegraftServer;

fn when_free(chore: impl FnOnce(&Level) + 'static) {
    if let Some(level) = Level::get() {
        level.when_free(chore);
    }
}

#[godot_api]
impl RegraftServer {
    #[func]
    fn frame(is_physics: bool, delta: f32) {
        patch::before_a_frame();
        if let Some(level) = Level::get() {
            level.frame(if is_physics { Clock::Physics } else { Clock::Process }, delta);
        }
    }

    #[func]
    fn update() {
        patch::before_a_frame();
        when_free(Level::update);
    }

    #[func]
    fn warn(text: String) {
        report::warning(text);
    }

    #[func]
    fn shut_down() {
        Level::shut_down();
    }

    /// An empty `group` stands for the world.
    #[func]
    fn set_shared_key(group: String, key: String, value: Variant) {
        let Some(level) = Level::get() else { return };
        let Some(value) = report::checked(level.entities.value_of(&value)) else { return };
        level.unwritten.borrow_mut().push_back((group, key, value));
        level.when_free(|level| {
            let Some((group, key, value)) = level.unwritten.borrow_mut().pop_front() else { return };
            let mut runtime = level.runtime.borrow_mut();
            report::checked(if group.is_empty() {
                runtime.set_world_value(&key, &value)
            } else {
                runtime.set_group_value(&group, &key, &value)
            });
        });
    }

    #[func]
    fn get_shared_key(group: String, key: String) -> Variant {
        let Some(level) = Level::get() else { return Variant::nil() };
        if let Some((.., value)) = level.unwritten.borrow().iter().rfind(|write| write.0 == group && write.1 == key) {
            return to_variant(value);
        }
        let runtime = level.runtime.borrow();
        let (value, tier) = if group.is_empty() {
            (runtime.world_values().find(|(name, _)| ***name == key).map(|(_, value)| value.clone()), "world")
        } else {
            (runtime.group_value(&group, &key), "group")
        };
        report::checked(value.ok_or_else(|| format!("there is no {tier} key `{key}`")))
            .as_ref()
            .map(to_variant)
            .unwrap_or_default()
    }

    #[func]
    fn clear_group(group: String) {
        when_free(move |level| level.runtime.borrow_mut().clear_group(&group));
    }

    #[func]
    fn fire_at_group(group: String, event: String, values: AnyDictionary) {
        let Some(level) = Level::get() else { return };
        if let Some(message) = report::checked(level.entities.message(&event, &values, "")) {
            level.runtime.borrow().event_sender().send(Recipient::Group(group.into()), message);
        }
    }

    #[func]
    fn reset_world() {
        when_free(|level| {
            level.update();
            report::checked(saving::load_shared(level, &level.fresh));
        });
    }

    #[func]
    fn save_game() -> String {
        Level::get().and_then(|level| report::checked(saving::save(&level, &level.npcs(), true))).unwrap_or_default()
    }

    #[func]
    fn load_game(saved: String) -> bool {
        patch::take();
        let Some(level) = Level::get() else { return false };
        let loaded = saving::load_game(&level, &saved);
        level.do_chores();
        report::checked(loaded).is_some()
    }
}
