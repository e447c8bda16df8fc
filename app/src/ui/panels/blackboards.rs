//! The followed NPC's three blackboards, its slots and its tags. Changing anything here happens before the next tick.

use egui::{RichText, Ui};
use egui_phosphor::regular as icon;
use regraft::{AgentView, Blackboard, SlotState, Value};
use regraft_formats::{FiredEvent, Json, ScenarioEvent, Swap, Type};
use regraft_sandbox::Stage;
use regraft_sandbox::debug::Breakpoint;

use crate::model::keys;
use crate::ui::handlers::preview::toggle_breakpoint;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{empty, field, heading, named, picker, scrolled};
use crate::ui::{Editor, theme};

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    let Some(now) = editor.preview.agent().map(|tick| tick.view.clone()) else {
        return empty(ui, &tr!("The NPC's keys show here once its tree can run."));
    };
    let before = editor.preview.agent_before().map(|tick| tick.view.clone());
    let stage = editor.preview.stage().cloned().unwrap_or_default();
    let upcoming: Vec<_> = editor.preview.upcoming().cloned().collect();
    let board = Board { stage: &stage, now: &now, upcoming: &upcoming };
    scrolled(ui, |ui| {
        ui.spacing_mut().item_spacing = [4.0, 2.0].into();
        tags_and_events(ui, editor, &now, &upcoming);
        slots(ui, editor, &now, &upcoming);
        ui.spacing_mut().item_spacing = [10.0, 0.0].into();
        ui.columns_const(|[world, actor, locals]| {
            heading(world, &tr!("World"), &tr!("One copy for every NPC. Trees can only read it."), |_| ());
            board.keys(world, editor, &now.world, before.as_ref().map(|it| &it.world), true);
            heading(actor, &tr!("Actor"), &tr!("Lives as long as the NPC. No swap or reload clears it."), |_| ());
            board.keys(actor, editor, &now.actor, before.as_ref().map(|it| &it.actor), true);
            heading(locals, &tr!("Locals"), &tr!("Lives for one mounting in a slot, or one call."), |_| ());
            let with_locals: Vec<_> = now.trees.iter().filter(|tree| !tree.locals.is_empty()).collect();
            if with_locals.is_empty() {
                locals.weak(tr!("(none)"));
            }
            for tree in with_locals {
                locals.add(egui::Label::new(RichText::new(&*tree.tree).weak().small()).truncate());
                let earlier = before
                    .iter()
                    .flat_map(|it| &it.trees)
                    .find(|it| (&it.mount, &it.tree) == (&tree.mount, &tree.tree));
                locals.push_id(&tree.mount, |ui| {
                    board.keys(ui, editor, &tree.locals, earlier.map(|it| &it.locals), false)
                });
            }
        });
    });
}

struct Board<'a> {
    stage: &'a Stage,
    now: &'a AgentView,
    upcoming: &'a [ScenarioEvent],
}

impl Board<'_> {
    fn keys(&self, ui: &mut Ui, editor: &mut Editor, keys: &Blackboard, before: Option<&Blackboard>, can_edit: bool) {
        let palette = theme::palette(ui);
        if keys.is_empty() {
            ui.weak(tr!("(none)"));
        }
        for (name, held) in keys {
            let has_changed = before.is_some_and(|before| !before.iter().any(|(key, old)| key == name && old == held));
            let (breakpoint, next) = (
                Breakpoint::Key(name.to_string()),
                self.upcoming.iter().rev().find_map(|event| event.set.get(&**name)),
            );
            let has_breakpoint = editor.preview.breakpoints.contains(&breakpoint);
            let (rect, response) = ui.allocate_exact_size([ui.available_width(), 19.0].into(), egui::Sense::click());
            let text = next.map_or_else(|| self.stage.show(held), |next| format!("→ {next}"));
            let response = named(response, &format!("{name} = {text}")).on_hover_text(format!("{name} = {text}"));
            if has_changed || response.hovered() {
                ui.painter().rect_filled(
                    rect.expand2([2.0, 0.0].into()),
                    3.0,
                    if has_changed { palette.tint(palette.running) } else { palette.hovered },
                );
            }
            let fitted = |text: String, color, width| {
                let mut job = egui::text::LayoutJob::simple_singleline(text, egui::FontId::proportional(12.5), color);
                job.wrap = egui::text::TextWrapping::truncate_at_width(width);
                ui.painter().layout_job(job)
            };
            let key = fitted(
                format!("{}{name}", if has_breakpoint { icon::RECORD } else { "" }),
                if has_breakpoint { palette.accent } else { palette.dim },
                rect.width() * 0.7,
            );
            let color = if next.is_some() {
                palette.accent
            } else if has_changed {
                palette.running
            } else {
                palette.text
            };
            let shown = fitted(text, color, rect.width() - key.size().x - 6.0);
            ui.painter().galley(rect.left_top() + egui::vec2(key.size().x + 6.0, 0.0), shown, color);
            ui.painter().galley(rect.left_top(), key, palette.dim);
            egui::Popup::from_toggle_button_response(&response)
                .close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
                .width(190.0)
                .show(|ui| {
                    if can_edit {
                        self.setter(ui, editor, name, held, next);
                    }
                    if ui.checkbox(&mut { has_breakpoint }, tr!("Break when it changes")).changed() {
                        toggle_breakpoint(editor, breakpoint);
                    }
                });
        }
    }

    fn setter(&self, ui: &mut Ui, editor: &mut Editor, name: &str, held: &Value, next: Option<&Json>) {
        let (project, sources) = (editor.workspace.project().into_owned(), editor.workspace.sources());
        let main = self.now.trees.first().and_then(|main| sources.tree(&main.tree));
        let own = main
            .and_then(|tree| keys::visible(tree, &project).into_iter().find(|key| key.name == name))
            .map(|key| key.ty);
        let Some(ty) = own.or(project.world.get(name).map(|key| key.ty.clone())) else { return };
        let (things, current): (Vec<_>, _) = (
            self.stage.things.iter().map(|actor| &*actor.name).collect(),
            next.cloned().unwrap_or_else(|| self.stage.to_json(held)),
        );
        let names = Names { project: &project, things: &things };
        let set = |editor: &mut Editor, value| {
            editor.intervene(ScenarioEvent { set: [(name.to_owned(), value)].into(), ..Default::default() })
        };
        // A list that opens from this popup would close it, so choices are laid out in place.
        let choices: Option<Vec<Json>> = match &ty {
            // A game's entities are known only by number.
            Type::Entity if editor.preview.feed.is_some() => {
                let number = value::edit(ui, &tr!("Value of {0}", name), &Type::Int, &current, names);
                number.into_iter().for_each(|number| set(editor, number));
                Some(vec![Json::Null])
            }
            Type::Entity => Some([Json::Null].into_iter().chain(things.iter().map(|&thing| thing.into())).collect()),
            Type::Enum(name) => {
                project.enums.get(name).map(|values| values.iter().map(|value| value.as_str().into()).collect())
            }
            _ => None,
        };
        let edited = match choices {
            Some(choices) => choices.into_iter().fold(None, |picked, it| {
                picked.or(ui.selectable_label(it == current, it.as_str().unwrap_or("none")).clicked().then_some(it))
            }),
            None => {
                ui.horizontal(|ui| {
                    (ui.label(name), value::edit(ui, &tr!("Value of {0}", name), &ty, &current, names)).1
                })
                .inner
            }
        };
        edited.into_iter().for_each(|value| set(editor, value));
    }
}

fn slots(ui: &mut Ui, editor: &mut Editor, view: &AgentView, upcoming: &[ScenarioEvent]) {
    let (palette, sources) = (theme::palette(ui), editor.workspace.sources().clone());
    for slot in &view.slots {
        let subtrees = sources.tree_names().filter(|name| sources.tree(name).is_some_and(|tree| !tree.is_main()));
        let options = || {
            [(None, tr!("(empty)"))]
                .into_iter()
                .chain(subtrees.map(|name| (Some(name.to_owned()), name.to_owned())))
                .collect()
        };
        let name = |tree: Option<&str>| tree.map_or_else(|| tr!("(empty)"), str::to_owned);
        field(ui, &format!("{} {}", icon::PLUG, slot.path), &tr!("Pick a tree to request a swap."), |ui| {
            if let Some(tree) = picker(ui, &tr!("Slot {0}", slot.path), &name(slot.tree.as_deref()), options) {
                editor.intervene(ScenarioEvent {
                    swap: Some(Swap { slot: slot.path.to_string(), tree }),
                    ..Default::default()
                });
            }
            if let Some(swap) =
                upcoming.iter().rev().filter_map(|event| event.swap.as_ref()).find(|swap| *swap.slot == *slot.path)
            {
                ui.colored_label(palette.accent, tr!("{0} is requested at the next tick", name(swap.tree.as_deref())));
            } else if slot.state == SlotState::SwitchPending {
                let action =
                    slot.waits_for.as_ref().map_or_else(|| tr!("a safe point"), |action| editor.node_text(action));
                ui.colored_label(
                    palette.running,
                    tr!("Switch pending: {0} waits for {1}", name(slot.next.as_deref()), action),
                );
            }
        });
    }
}

fn tags_and_events(ui: &mut Ui, editor: &mut Editor, view: &AgentView, upcoming: &[ScenarioEvent]) {
    let project = editor.workspace.project().into_owned();
    let tags = upcoming.iter().rev().find_map(|event| event.tags.clone()).unwrap_or_else(|| view.tags.clone());
    ui.horizontal_wrapped(|ui| {
        for tag in &project.tags {
            if ui.add(egui::Button::new(format!("#{tag}")).selected(tags.contains(tag)).small()).clicked() {
                let toggled =
                    project.tags.iter().filter(|other| tags.contains(other) != (*other == tag)).cloned().collect();
                editor.intervene(ScenarioEvent { tags: Some(toggled), ..Default::default() });
            }
        }
        if project.events.is_empty() {
            return;
        }
        let fired = upcoming.iter().filter(|event| event.fire.is_some()).count();
        let button = ui.add(
            egui::Button::new(format!("{} {}", icon::BELL_RINGING, tr!("Fire an event"))).selected(fired > 0).small(),
        );
        egui::Popup::menu(&named(button, &tr!("Fire an event"))).show(|ui| {
            for (event, swaps) in &project.events {
                let details: std::collections::BTreeSet<_> =
                    swaps.iter().map(|swap| swap.with.clone()).chain(swaps.is_empty().then_some(None)).collect();
                for with in details {
                    if ui.button(with.iter().fold(event.clone(), |event, with| format!("{event}: {with}"))).clicked() {
                        editor.intervene(ScenarioEvent {
                            fire: Some(FiredEvent { event: event.clone(), with }),
                            ..Default::default()
                        });
                    }
                }
            }
        });
    });
}
