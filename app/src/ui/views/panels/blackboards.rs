//! The followed NPC's blackboards, slots, tags and tokens. Changing anything here happens before the next tick.

use egui::{Id, Key, Label, Popup, PopupCloseBehavior, Ui};
use egui_phosphor::regular as icon;
use regraft::debug::Breakpoint;
use regraft::{AgentView, Entity, Recipient, SlotState, Value};
use regraft_formats::{Json, ProjectDoc, ScenarioEvent, Swap, ThingKind, Type};
use regraft_sandbox::Stage;

use super::board_columns::{self, KeyLine};
use super::event_menu;
use crate::model::keys;
use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::look::theme;
use crate::ui::state::{Documents, Run};
use crate::ui::views::parts::events::edit_ramp;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{empty, field, picker, scrolled};

/// Set while a key's popup has yet to put the cursor into its number.
const WANTS_FOCUS: &str = "key popup wants focus";

pub fn show(ui: &mut Ui, documents: Documents, run: Run, actions: &mut Actions) {
    let Some(tick) = run.preview.agent() else {
        return empty(ui, &tr!("The NPC's keys show here once its tree can run."));
    };
    let no_stage = Stage::default();
    let mut panel = BlackboardsPanel {
        documents,
        run,
        project: &documents.workspace.project(),
        stage: run.preview.stage().unwrap_or(&no_stage),
        agent: &tick.view,
        upcoming: run.preview.upcoming().collect(),
        actions,
    };
    scrolled(ui, |ui| {
        ui.spacing_mut().item_spacing = [4.0, 2.0].into();
        ui.horizontal_wrapped(|ui| {
            panel.show_tags(ui);
            let is_one_fired = panel.upcoming.iter().any(|event| event.fire.is_some());
            let npcs = panel.stage.things.iter().filter(|actor| actor.thing.kind == ThingKind::Npc);
            let has_others = run.preview.feed.is_none() && npcs.count() > 1;
            event_menu::show(ui, panel.project, is_one_fired, has_others, panel.actions);
        });
        panel.show_slots(ui);
        panel.show_dealings(ui);
        board_columns::show(ui, run, |ui, key| panel.show_key(ui, key));
    });
}

struct BlackboardsPanel<'a> {
    documents: Documents<'a>,
    run: Run<'a>,
    project: &'a ProjectDoc,
    stage: &'a Stage,
    agent: &'a AgentView,
    /// What has been done by hand and will happen before the next tick, oldest first.
    upcoming: Vec<&'a ScenarioEvent>,
    actions: &'a mut Actions,
}

impl BlackboardsPanel<'_> {
    fn show_tags(&mut self, ui: &mut Ui) {
        let before = self.upcoming.iter().rev().find_map(|event| event.tags.as_ref()).unwrap_or(&self.agent.tags);
        let mut tags = before.clone();
        value::toggle_tags(ui, &self.project.tags, &mut tags);
        if tags != *before {
            self.actions.intervene(ScenarioEvent { tags: Some(tags), ..Default::default() });
        }
    }

    /// Who holds its group's tokens, and which events are on their way.
    fn show_dealings(&self, ui: &mut Ui) {
        let names = |entities: &[Entity]| {
            entities.iter().map(|&entity| self.run.value_text(&Value::Entity(entity))).collect::<Vec<_>>().join(", ")
        };
        for tokens in self.agent.group.iter().flat_map(|group| &group.tokens) {
            let title = format!("{} {} {}/{}", icon::TICKET, tokens.name, tokens.holders.len(), tokens.count);
            field(ui, &title, &tr!("Who holds the group's tokens of this sort."), |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.label(names(&tokens.holders));
                    if !tokens.waiting.is_empty() {
                        ui.weak(tr!("next: {0}", names(&tokens.waiting)));
                    }
                })
            });
        }
        for (to, message) in &self.agent.in_flight {
            let to = match to {
                Recipient::Group(group) => group.to_string(),
                Recipient::Entity(entity) => names(&[*entity]),
                _ => tr!("itself"),
            };
            let values =
                message.values.iter().map(|(name, value)| format!(", {name} = {}", self.run.value_text(value)));
            let text = tr!("{0} to {1}", message.event, to) + &values.collect::<String>();
            let title = format!("{} {}", icon::PAPER_PLANE_TILT, tr!("On its way"));
            field(ui, &title, &tr!("It arrives in the next frame."), |ui| ui.add(Label::new(text).wrap()));
        }
    }

    fn show_slots(&mut self, ui: &mut Ui) {
        let Self { documents, run, .. } = *self;
        let palette = theme::palette(ui);
        let title = |tree: Option<&str>| tree.map_or_else(|| tr!("(empty)"), str::to_owned);
        let options = || {
            let trees = [None].into_iter().chain(documents.subtree_names().map(Some));
            trees.map(|tree| (tree.map(str::to_owned), title(tree))).collect()
        };
        for slot in &self.agent.slots {
            field(ui, &format!("{} {}", icon::PLUG, slot.path), &tr!("Pick a tree to request a swap."), |ui| {
                if let Some(tree) = picker(ui, &tr!("Slot {0}", slot.path), &title(slot.tree.as_deref()), options) {
                    let swap = Some(Swap { slot: slot.path.to_string(), tree });
                    self.actions.intervene(ScenarioEvent { swap, ..Default::default() });
                }
                let mut requests = self.upcoming.iter().filter_map(|event| event.swap.as_ref());
                if let Some(swap) = requests.rfind(|swap| *swap.slot == *slot.path) {
                    ui.colored_label(
                        palette.accent,
                        tr!("{0} is requested at the next tick", title(swap.tree.as_deref())),
                    );
                } else if slot.state == SlotState::SwitchPending {
                    let awaited =
                        slot.waits_for.as_ref().map_or_else(|| tr!("a safe point"), |node| run.node_text(node));
                    let text = tr!("Switch pending: {0} waits for {1}", title(slot.next.as_deref()), awaited);
                    ui.colored_label(palette.running, text);
                }
            });
        }
    }

    fn show_key(&mut self, ui: &mut Ui, key: &KeyLine) {
        let KeyLine { name, value, can_edit, .. } = *key;
        let breakpoint = Breakpoint::Key(name.to_owned());
        let mut has_breakpoint = self.run.preview.breakpoints.contains(&breakpoint);
        let next_value = self.upcoming.iter().rev().find_map(|event| event.set.get(name)).filter(|_| can_edit);
        let response = key.show(ui, next_value, has_breakpoint, self.run);
        if response.clicked() {
            ui.data_mut(|data| data.insert_temp(Id::new(WANTS_FOCUS), true));
        }
        let popup = Popup::from_toggle_button_response(&response);
        popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            ui.set_width(240.0);
            let is_number = matches!(value, Value::Int(_) | Value::Float(_));
            if ui.input(|input| input.key_pressed(Key::Enter)) && !response.clicked() {
                ui.close();
            }
            if can_edit && let Some(edited) = self.edit_value(ui, name, value, next_value) {
                self.actions.intervene(ScenarioEvent { set: [(name.to_owned(), edited)].into(), ..Default::default() });
            }
            if can_edit && is_number && self.run.preview.feed.is_none() {
                let ramp = self.run.preview.ramp(name, self.project.world.contains_key(name));
                if let Some(ramp) = edit_ramp(ui, ramp.unwrap_or_default()) {
                    self.actions
                        .intervene(ScenarioEvent { ramp: [(name.to_owned(), ramp)].into(), ..Default::default() });
                }
            }
            if ui.checkbox(&mut has_breakpoint, tr!("Break when it changes")).changed() {
                self.actions.push(PreviewAction::ToggleBreakpoint(breakpoint));
            }
        });
    }

    fn key_type(&self, name: &str) -> Option<Type> {
        let main_tree = self.agent.trees.first().and_then(|main| self.documents.workspace.sources().tree(&main.tree));
        let own = main_tree.and_then(|tree| keys::visible(tree, self.project).into_iter().find(|key| key.name == name));
        own.map(|key| key.ty).or_else(|| self.project.world.get(name).map(|key| key.ty.clone()))
    }

    /// Returns the new value when it changes.
    fn edit_value(&self, ui: &mut Ui, name: &str, value: &Value, next_value: Option<&Json>) -> Option<Json> {
        let ty = self.key_type(name)?;
        let current = next_value.cloned().unwrap_or_else(|| self.stage.to_json(value));
        let things: Vec<&str> = self.stage.things.iter().map(|actor| &*actor.name).collect();
        let names = Names { project: self.project, things: &things };
        let title = tr!("Value of {0}", name);
        match &ty {
            // A game's entities are known only by number.
            Type::Entity if self.run.preview.feed.is_some() => {
                let number = value::edit(ui, &title, &Type::Int, &current, names);
                choose_in_place(ui, [Json::Null], &current).or(number)
            }
            Type::Entity => {
                choose_in_place(ui, [Json::Null].into_iter().chain(things.iter().map(|&thing| thing.into())), &current)
            }
            Type::Enum(enum_name) if self.project.enums.contains_key(enum_name) => {
                choose_in_place(ui, self.project.enums[enum_name].iter().map(|value| value.as_str().into()), &current)
            }
            _ => field(ui, name, "", |ui| {
                // A popup's first pass only measures it, and can't hold the focus.
                let is_ready = matches!(ty, Type::Int | Type::Float) && !ui.is_sizing_pass() && ui.is_enabled();
                if is_ready && ui.data_mut(|data| data.remove_temp(Id::new(WANTS_FOCUS))) == Some(true) {
                    ui.memory_mut(|memory| memory.request_focus(ui.next_auto_id()));
                }
                value::edit(ui, &title, &ty, &current, names)
            }),
        }
    }
}

/// Lists the choices one under another, since a drop-down list would close the popup that it is in.
fn choose_in_place(ui: &mut Ui, choices: impl IntoIterator<Item = Json>, current: &Json) -> Option<Json> {
    let mut picked = None;
    for choice in choices {
        if ui.selectable_label(choice == *current, choice.as_str().unwrap_or("none")).clicked() {
            picked = Some(choice);
        }
    }
    picked
}
