//! The form for one event of a scenario.

use egui::{DragValue, Ui};
use regraft_formats::{FiredEvent, Force, Json, Noise, Outcome, ScenarioEvent, Swap, ThingChange, Type};

use super::ScenarioView;
use super::thing::edit_properties;
use crate::ui::actions::Actions;
use crate::ui::look::theme;
use crate::ui::views::parts::events::{edit_ramp, event_icon, forced_text};
use crate::ui::widgets::{
    field, heading, name_picker, named, optional_name_picker, picker, removable, text_field, value,
};

/// Shows a part that an event may have, with a button that takes it away.
fn optional<T>(ui: &mut Ui, title: &str, part: &mut Option<T>, edit: impl FnOnce(&mut Ui, &mut T)) {
    part.take_if(|part| removable(ui, title, |ui| edit(ui, part)));
}

impl ScenarioView<'_> {
    pub(super) fn show_event(&self, ui: &mut Ui, index: usize, actions: &mut Actions) {
        let before = &self.scenario.events[index];
        let mut event = before.clone();
        self.show_header(ui, event_icon(before, theme::palette(ui)), &tr!("Event"), actions);
        field(ui, &tr!("Tick"), &tr!("It happens just before this tick."), |ui| {
            ui.horizontal(|ui| {
                let tick = DragValue::new(&mut event.tick).range(1..=u32::MAX).clamp_existing_to_range(false);
                named(ui.add(tick), &tr!("Tick of the event"));
                ui.weak(format!("{:.2} s", before.tick as f64 * self.scenario.dt));
            })
        });
        optional(ui, &tr!("Noise"), &mut event.noise, |ui, noise| {
            ui.vertical(|ui| edit_noise(ui, noise));
        });
        for (name, change) in &mut event.change {
            ui.push_id(name, |ui| self.edit_change(ui, name, change));
        }
        event
            .change
            .retain(|name, change| *change != ThingChange::default() || before.change.get(name) == Some(change));

        let is_for_scene = event.noise.is_some() || !event.change.is_empty();
        let for_npc = ScenarioEvent { tick: 0, noise: None, change: Default::default(), ..event.clone() };
        if !is_for_scene || for_npc != ScenarioEvent::default() {
            self.edit_for_npc(ui, &mut event);
        }
        if event != *before {
            actions.edit_event(tr!("Change an event"), index, |stored| *stored = event);
        }
    }

    fn edit_change(&self, ui: &mut Ui, name: &str, change: &mut ThingChange) {
        heading(ui, name, "", |_| ());
        for (title, place) in [(tr!("Is put at"), &mut change.at), (tr!("Walks to"), &mut change.walk_to)] {
            optional(ui, &title, place, |ui, place| {
                value::edit_pair(ui, &title, place);
            });
        }
        optional(ui, &tr!("Damage"), &mut change.hurt, |ui, hurt| {
            *hurt = value::number(ui, &tr!("Damage"), *hurt).unwrap_or(*hurt);
        });
        if let (Some(properties), Some(index)) = (&mut change.is, self.stage.find(name)) {
            edit_properties(ui, self.stage.things[index].thing.kind, properties);
        }
    }

    /// The parts that happen to one NPC.
    fn edit_for_npc(&self, ui: &mut Ui, event: &mut ScenarioEvent) {
        self.pick_npc(ui, &mut event.npc);
        optional(ui, &tr!("Fires"), &mut event.fire, |ui, fired| self.pick_event(ui, fired));
        if let Some(fired) = &mut event.fire {
            ui.indent("fired", |ui| self.edit_fired(ui, fired));
        }
        optional(ui, &tr!("Tags"), &mut event.tags, |ui, tags| {
            ui.horizontal_wrapped(|ui| value::toggle_tags(ui, &self.project().tags, tags));
        });
        optional(ui, &tr!("Swaps"), &mut event.swap, |ui, swap| {
            ui.vertical(|ui| self.edit_swap(ui, swap));
        });
        optional(ui, &tr!("Joins"), &mut event.group, |ui, group| {
            *group = text_field(ui, &tr!("Group"), group, &tr!("(none)")).unwrap_or(group.clone());
        });
        optional(ui, &tr!("Forces"), &mut event.force, |ui, force| {
            ui.vertical(|ui| self.edit_force(ui, force));
        });
        optional(ui, &tr!("Stub"), &mut event.stub, |ui, stub| {
            ui.label(self.run.text_of_id(&stub.tree, &stub.node));
        });
        if let Some(stub) = &mut event.stub {
            ui.indent("stub", |ui| self.edit_node_stub(ui, stub));
        }
        if !event.forget.is_empty() {
            let ty = Type::List(Box::new(Type::Entity));
            let list = Json::from(event.forget.clone());
            if let Some(edited) =
                field(ui, &tr!("Forgets"), "", |ui| value::edit(ui, &tr!("Forgets"), &ty, &list, self.names))
            {
                event.forget = serde_json::from_value(edited).unwrap_or_default();
            }
        }
        if event.restart {
            event.restart = !removable(ui, &tr!("Restarts"), |_| ());
        }
        event.ramp.retain(|key, ramp| {
            let is_removed = removable(ui, &tr!("Ramp"), |ui| drop(ui.label(key)));
            *ramp = ui.indent(key, |ui| edit_ramp(ui, *ramp)).inner.unwrap_or(*ramp);
            !is_removed
        });
        let mut keys = self.keys(event.npc.as_deref());
        let functions = self.documents.workspace.kinds().functions();
        keys.extend(
            functions.filter_map(|function| Some((function.name.clone(), function.description.returns.clone()?))),
        );
        value::edit_values(ui, &mut event.set, &keys, &tr!("Set a key…"), self.names);
    }

    fn pick_event(&self, ui: &mut Ui, fired: &mut FiredEvent) {
        let events = self.project().events.keys().map(String::as_str);
        if let Some(event) = name_picker(ui, &tr!("Event"), &fired.event, events).filter(|event| *event != fired.event)
        {
            *fired = FiredEvent { event, with: None, values: Default::default() };
        }
    }

    fn edit_fired(&self, ui: &mut Ui, fired: &mut FiredEvent) {
        let with_field =
            |ui: &mut Ui| text_field(ui, &tr!("With"), fired.with.as_deref().unwrap_or_default(), &tr!("(none)"));
        if let Some(with) = field(ui, &tr!("With"), "", with_field) {
            fired.with = (!with.is_empty()).then_some(with);
        }
        let declared = self.project().events.get(&fired.event).into_iter().flat_map(|event| &event.values);
        let values: Vec<_> = declared.map(|(name, value)| (name.clone(), value.ty.clone())).collect();
        value::edit_values(ui, &mut fired.values, &values, &tr!("Give a value…"), self.names);
    }

    fn edit_swap(&self, ui: &mut Ui, swap: &mut Swap) {
        let slots = || self.documents.slot_names().map(|name| (name.to_owned(), name.to_owned())).collect();
        swap.slot = picker(ui, &tr!("Slot"), &swap.slot, slots).unwrap_or(swap.slot.clone());
        let picked = optional_name_picker(
            ui,
            &tr!("Tree"),
            swap.tree.as_deref(),
            &tr!("(empty)"),
            self.documents.subtree_names(),
        );
        swap.tree = picked.unwrap_or(swap.tree.take());
    }

    fn edit_force(&self, ui: &mut Ui, force: &mut Force) {
        ui.label(self.run.text_of_id(&force.tree, &force.node));
        let options = || {
            [Some(Outcome::Success), Some(Outcome::Failure), None].map(|result| (result, forced_text(result))).into()
        };
        force.result = picker(ui, &tr!("Result"), &forced_text(force.result), options).unwrap_or(force.result);
    }
}

fn edit_noise(ui: &mut Ui, noise: &mut Noise) {
    value::edit_pair(ui, &tr!("Place"), &mut noise.at);
    ui.horizontal(|ui| {
        noise.radius = value::number(ui, &tr!("Radius"), noise.radius).map_or(noise.radius, |radius| radius.max(0.0));
        ui.weak(tr!("m of reach"));
    });
}
