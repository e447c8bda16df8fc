//! The previewed scenario: its settings and its lists, and the Inspector's form for each of its parts.

mod event;
mod intent;
mod node_stub;
mod thing;

use egui::{DragValue, Label, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{ProjectDoc, ScenarioDoc, Type};
use regraft_sandbox::debug::intent_text;
use regraft_sandbox::{Breach, Stage};

use crate::model::preview::Subject;
use crate::model::scenario_edit::{equip_project, keys_of, lacks_sandbox};
use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::commands::{Availability, Command};
use crate::ui::look::fonts;
use crate::ui::look::theme::{self, Icon};
use crate::ui::state::{Documents, Run, ScenarioPart, TestRun};
use crate::ui::views::parts::buttons::command_button;
use crate::ui::views::parts::events::{event_icon, event_text};
use crate::ui::views::parts::names::scenario_title;
use crate::ui::views::parts::problems::explain;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{Row, empty, field, heading, line, name_picker, named, scrolled, text_area};

/// What the scenario's forms read.
pub struct ScenarioView<'a> {
    documents: Documents<'a>,
    run: Run<'a>,
    tests: Option<&'a TestRun>,
    scenario: &'a ScenarioDoc,
    /// The scene as it starts.
    stage: &'a Stage,
    names: Names<'a>,
}

/// Shows the scenario's `part`, or with none, the whole scenario.
pub fn show(
    ui: &mut Ui,
    part: Option<&ScenarioPart>,
    documents: Documents,
    run: Run,
    tests: Option<&TestRun>,
    actions: &mut Actions,
) {
    let Some(scenario) = run.preview.edited_scenario(documents.workspace) else {
        return empty(ui, &tr!("Open a tree first."));
    };
    let stage = Stage::new(scenario.scene.as_ref());
    let things: Vec<&str> = stage.things.iter().map(|actor| &*actor.name).collect();
    let names = Names { project: &documents.workspace.project(), things: &things };
    let view = ScenarioView { documents, run, tests, scenario: &scenario, stage: &stage, names };
    scrolled(ui, |ui| match part {
        Some(part) => {
            ui.push_id(part, |ui| view.show_part(ui, part, actions));
        }
        None => {
            view.show_settings(ui, actions);
            view.show_intents(ui, actions);
            view.show_events(ui, actions);
        }
    });
}

impl ScenarioView<'_> {
    fn project(&self) -> &ProjectDoc {
        self.names.project
    }

    fn available(&self) -> Availability<'_> {
        Availability::new(self.documents, self.run)
    }

    /// The name and type of each actor, group and world key of an NPC.
    fn keys(&self, npc: Option<&str>) -> Vec<(String, Type)> {
        keys_of(self.scenario, self.documents.workspace.sources(), npc)
            .into_iter()
            .map(|key| (key.name, key.ty))
            .collect()
    }

    /// The names of the scene's NPCs. The scenario's own comes first.
    fn npcs(&self) -> Vec<&str> {
        let mut npcs: Vec<_> =
            self.stage.things.iter().filter(|actor| actor.thing.kind == regraft_formats::ThingKind::Npc).collect();
        npcs.sort_by_key(|npc| npc.thing.tree.is_some());
        npcs.into_iter().map(|npc| &*npc.name).collect()
    }

    /// How the intent with this index failed, if it did when the tests were last run.
    fn breach(&self, index: usize) -> Option<&Breach> {
        let Some(Subject::Scenario(path)) = self.run.preview.subject() else { return None };
        self.tests?.breach_in(path).filter(|breach| self.scenario.intents.get(index) == Some(&breach.intent))
    }

    fn show_part(&self, ui: &mut Ui, part: &ScenarioPart, actions: &mut Actions) {
        match *part {
            ScenarioPart::Thing(ref name) if let Some(index) = self.stage.find(name) => {
                self.show_thing(ui, &self.stage.things[index], actions)
            }
            ScenarioPart::Event(index) if index < self.scenario.events.len() => self.show_event(ui, index, actions),
            ScenarioPart::Intent(index) if index < self.scenario.intents.len() => self.show_intent(ui, index, actions),
            // It has been undone.
            _ => actions.push(PreviewAction::SelectPart(None)),
        }
        for problem in self.run.problems_of(part) {
            explain(ui, problem);
        }
    }

    /// The first line of a part's form.
    fn show_header(&self, ui: &mut Ui, icon: Icon, title: &str, actions: &mut Actions) {
        line(
            ui,
            |ui| command_button(ui, Command::Delete, self.available(), actions),
            |ui| {
                ui.label(RichText::new(icon.glyph).color(icon.color).size(17.0));
                ui.add(
                    Label::new(RichText::new(title).font(fonts::bold(14.0)).color(theme::palette(ui).strong))
                        .truncate(),
                );
            },
        );
    }

    fn show_settings(&self, ui: &mut Ui, actions: &mut Actions) {
        let title = match self.run.preview.subject() {
            Some(Subject::Scenario(path) | Subject::Finding(path, _)) => scenario_title(path).to_owned(),
            _ => tr!("{0} alone", self.scenario.tree),
        };
        heading(ui, &title, "", |ui| {
            command_button(ui, Command::DuplicateScenario, self.available(), actions);
            command_button(ui, Command::NewScenario, self.available(), actions);
        });
        let mut edited = self.scenario.clone();
        let purpose = tr!("What this scenario shows");
        edited.help = text_area(ui, &purpose, &edited.help, &purpose).unwrap_or(edited.help);
        let tree_picker = |ui: &mut Ui| {
            name_picker(ui, &tr!("Tree or archetype"), &self.scenario.tree, self.documents.names_to_spawn())
        };
        edited.tree = field(ui, &tr!("Runs"), "", tree_picker).unwrap_or(edited.tree);

        let mut seeds = edited.seeds.unwrap_or(1);
        for (title, help, number) in [
            (tr!("Seconds a tick"), String::new(), DragValue::new(&mut edited.dt).speed(0.005).range(0.001..=60.0)),
            (
                tr!("Ticks"),
                tr!("Playing pauses here, and a test ends."),
                DragValue::new(&mut edited.ticks).range(1..=u32::MAX),
            ),
            (tr!("Seed"), String::new(), DragValue::new(&mut edited.seed)),
            (
                tr!("Seeds"),
                tr!("How many seeds the intents must hold for."),
                DragValue::new(&mut seeds).range(1..=1000),
            ),
        ] {
            field(ui, &title, &help, |ui| named(ui.add(number.clamp_existing_to_range(false)), &title));
        }
        if seeds != edited.seeds.unwrap_or(1) {
            edited.seeds = Some(seeds);
        }
        if let Some(scene) = &mut edited.scene
            && field(ui, &tr!("Scene size"), &tr!("In metres."), |ui| {
                value::edit_pair(ui, &tr!("Scene size"), &mut scene.size)
            })
        {
            scene.size = scene.size.map(|side| side.max(1.0));
        }
        if edited != *self.scenario {
            actions.edit_scenario(tr!("Change the scenario"), |scenario| *scenario = edited);
        }

        let equip = tr!("Add the sandbox's nodes and its noise event");
        if self.scenario.scene.is_some()
            && lacks_sandbox(self.documents.workspace.sources())
            && ui.button(&equip).clicked()
        {
            actions.edit_sources(equip, equip_project);
        }
        for problem in self.run.scenario_problems().filter(|problem| ScenarioPart::of(problem).is_none()) {
            explain(ui, problem);
        }
    }

    fn show_intents(&self, ui: &mut Ui, actions: &mut Actions) {
        let palette = theme::palette(ui);
        let help = tr!("What must hold in every run, however the trees are tuned.");
        heading(ui, &tr!("Intents"), &help, |ui| command_button(ui, Command::RunTests, self.available(), actions));
        if self.scenario.intents.is_empty() {
            ui.weak(tr!("Right-click a node, and choose Test."));
        }
        for (index, intent) in self.scenario.intents.iter().enumerate() {
            let icon = match self.breach(index) {
                Some(_) => Icon::new(icon::X_CIRCLE, palette.error),
                None => Icon::new(icon::FLASK, palette.dim),
            };
            let text = intent_text(intent, &|sentence| self.run.sentence_text(sentence));
            self.show_row(ui, Row::new(icon, &text), ScenarioPart::Intent(index), actions);
        }
    }

    fn show_events(&self, ui: &mut Ui, actions: &mut Actions) {
        let help = tr!("What happens to the NPCs. Whatever you do by hand is added here.");
        heading(ui, &tr!("Events"), &help, |ui| command_button(ui, Command::ClearEvents, self.available(), actions));
        if self.scenario.events.is_empty() {
            ui.weak(tr!("Play the scene, or change a key in Blackboards."));
        }
        let mut events: Vec<_> = self.scenario.events.iter().enumerate().collect();
        events.sort_by_key(|(_, event)| event.tick);
        for (index, event) in events {
            let tick = event.tick.to_string();
            let text = event_text(event, self.run);
            let row = Row::new(event_icon(event, theme::palette(ui)), &text).trailing(&tick);
            self.show_row(ui, row, ScenarioPart::Event(index), actions);
        }
    }

    fn show_row(&self, ui: &mut Ui, row: Row, part: ScenarioPart, actions: &mut Actions) {
        let problem =
            self.run.problems_of(&part).next().map(|problem| theme::palette(ui).severity_icon(problem.severity));
        if row.mark(problem).selected(self.run.selected_part == Some(&part)).show(ui).clicked() {
            actions.select_part(part);
        }
    }
}
