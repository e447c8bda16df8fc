//! The form for one thing of a scene.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{Property, Thing, ThingChange, ThingKind};
use regraft_sandbox::Actor;

use super::ScenarioView;
use crate::model::keys::Tier;
use crate::model::scenario_edit::{keys_of, rename_thing, thing_mut};
use crate::ui::actions::Actions;
use crate::ui::look::stage::{property_title, thing_icon, thing_title};
use crate::ui::look::theme;
use crate::ui::state::{Prompt, ScenarioPart};
use crate::ui::widgets::steering::{STRIKE_DAMAGE, change_event};
use crate::ui::widgets::{field, heading, name_picker, named, text_field, value};

impl ScenarioView<'_> {
    pub(super) fn show_thing(&self, ui: &mut Ui, actor: &Actor, actions: &mut Actions) {
        let name = actor.name.to_string();
        let kind = actor.thing.kind;
        let mut thing = actor.thing.clone();
        self.show_header(ui, thing_icon(kind, theme::palette(ui)), &thing_title(kind), actions);
        let help = tr!("An NPC's entity key that has this name starts out as this thing.");
        let rename = field(ui, &tr!("Name"), &help, |ui| {
            named(ui.button((name.as_str(), icon::PENCIL_SIMPLE)), &tr!("Rename {0}", name))
        });
        if rename.clicked() {
            ask_for_name(name.clone(), help, actions);
        }
        if kind == ThingKind::Npc {
            self.edit_brain(ui, &mut thing, actions);
        }
        edit_body(ui, &mut thing);

        // During a run, the state that shows is the present one, and changing it is an event.
        let now = self
            .run
            .preview
            .stage()
            .filter(|_| self.run.has_ticked())
            .and_then(|stage| Some(&stage.things[stage.find(&name)?]));
        match now {
            Some(now) => self.show_present_state(ui, now, actions),
            None => edit_properties(ui, kind, &mut thing.is),
        }
        if kind == ThingKind::Npc {
            heading(ui, &tr!("Starts with"), &tr!("Its own values for actor keys, such as its route."), |_| ());
            let keys = keys_of(self.scenario, self.documents.workspace.sources(), Some(&name));
            let keys: Vec<_> =
                keys.into_iter().filter(|key| key.tier == Tier::Actor).map(|key| (key.name, key.ty)).collect();
            value::edit_values(ui, &mut thing.keys, &keys, &tr!("Set a key…"), self.names);
        }
        if thing != actor.thing {
            actions.edit_scenario(tr!("Change the scene"), move |scenario| {
                if let Some(stored) = thing_mut(scenario, &name) {
                    *stored = thing;
                }
            });
        }
    }

    fn edit_brain(&self, ui: &mut Ui, thing: &mut Thing, actions: &mut Actions) {
        let current = thing.tree.as_ref().unwrap_or(&self.scenario.tree).clone();
        let tree_picker =
            |ui: &mut Ui| name_picker(ui, &tr!("Tree or archetype"), &current, self.documents.names_to_spawn());
        if let Some(picked) = field(ui, &tr!("Runs"), "", tree_picker) {
            match &mut thing.tree {
                Some(tree) => *tree = picked,
                None => actions.edit_scenario(tr!("Change the scenario"), |scenario| scenario.tree = picked),
            }
        }
        let inherited = self.project().archetypes.get(&current).and_then(|archetype| archetype.group.clone());
        let group_field = |ui: &mut Ui| {
            text_field(
                ui,
                &tr!("Group"),
                thing.group.as_deref().unwrap_or_default(),
                &inherited.unwrap_or_else(|| tr!("(none)")),
            )
        };
        if let Some(group) =
            field(ui, &tr!("Group"), &tr!("NPCs of one group share its keys, events and tokens."), group_field)
        {
            thing.group = (!group.is_empty()).then_some(group);
        }
    }

    fn show_present_state(&self, ui: &mut Ui, actor: &Actor, actions: &mut Actions) {
        let events = self.run.preview.run().into_iter().flat_map(|history| history.upcoming());
        let upcoming = events.filter_map(|event| event.change.get(&*actor.name)?.is.as_ref()).last();
        let before = upcoming.unwrap_or(&actor.thing.is);
        let mut properties = before.clone();
        edit_properties(ui, actor.thing.kind, &mut properties);
        if properties != *before {
            actions.intervene(change_event(&actor.name, ThingChange { is: Some(properties), ..Default::default() }));
        }
        if let Some(health) = actor.health {
            let hurt = field(ui, &tr!("Health now"), "", |ui| {
                ui.horizontal(|ui| {
                    ui.label(format!("{:.0} / {:.0}", health.now, health.full));
                    ui.button(tr!("Hurt by {0}", STRIKE_DAMAGE))
                })
            });
            if hurt.inner.clicked() {
                actions.intervene(change_event(
                    &actor.name,
                    ThingChange { hurt: Some(STRIKE_DAMAGE), ..Default::default() },
                ));
            }
        }
    }
}

fn ask_for_name(old: String, help: String, actions: &mut Actions) {
    let title = tr!("Rename {0}", old);
    actions.ask(Prompt::new(title.clone(), help).suggesting(&old), move |new, actions| {
        let old = old.clone();
        let part = ScenarioPart::Thing(new.clone());
        actions
            .try_edit_scenario(title.clone(), move |scenario, sources, _| rename_thing(scenario, sources, &old, &new));
        actions.select_part(part);
        Ok(())
    });
}

fn edit_body(ui: &mut Ui, thing: &mut Thing) {
    field(ui, &tr!("Place"), &tr!("In metres."), |ui| value::edit_pair(ui, &tr!("Place"), &mut thing.at));
    if let Some(mut size) = thing.kind.default_size().map(|usual| thing.size.unwrap_or(usual))
        && field(ui, &tr!("Size"), &tr!("In metres."), |ui| value::edit_pair(ui, &tr!("Size"), &mut size))
    {
        thing.size = Some(size.map(|side| side.max(0.1)));
    }
    if !thing.kind.is_someone() {
        return;
    }
    let facing = |ui: &mut Ui| value::angle(ui, &tr!("Facing"), thing.facing.unwrap_or_default());
    thing.facing = field(ui, &tr!("Facing"), &tr!("In degrees, clockwise from the right."), facing).or(thing.facing);
    let help = tr!("Without one of its own, a player has 100, and an NPC has its health key.");
    field(ui, &tr!("Health"), &help, |ui| {
        ui.horizontal(|ui| {
            let mut has_own = thing.health.is_some();
            if named(ui.checkbox(&mut has_own, ""), &tr!("Has health of its own")).changed() {
                thing.health = has_own.then_some(100.0);
            }
            if let Some(health) = &mut thing.health {
                *health = value::number(ui, &tr!("Health"), *health).map_or(*health, |new| new.max(1.0));
            }
        })
    });
}

pub(super) fn edit_properties(ui: &mut Ui, kind: ThingKind, properties: &mut std::collections::BTreeSet<Property>) {
    if kind.properties().is_empty() {
        return;
    }
    field(ui, &tr!("State"), "", |ui| {
        ui.horizontal_wrapped(|ui| {
            for &property in kind.properties() {
                if ui.checkbox(&mut properties.contains(&property), property_title(property)).changed()
                    && !properties.remove(&property)
                {
                    properties.insert(property);
                }
            }
        })
    });
}
