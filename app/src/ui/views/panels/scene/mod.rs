//! The sandbox world, to arrange and to play in.

mod handles;
mod tools;

use egui::{EventFilter, Label, Response, RichText, Sense, StrokeKind, Ui, UiBuilder};
use regraft_formats::{ScenarioDoc, ThingKind};
use regraft_sandbox::{History, Stage};

use self::handles::Handles;
use self::tools::Tool;
use crate::language::{quoted, summary_of};
use crate::model::scenario_edit::{add_scene, equip_project};
use crate::ui::actions::{Actions, PreviewAction, ViewRequest};
use crate::ui::commands::Availability;
use crate::ui::look::stage::{Motion, StagePicture, captions, fit_into};
use crate::ui::look::theme;
use crate::ui::state::{Documents, Pane, Run, ScenarioPart};
use crate::ui::views::parts::problems::missing_keys_button;
use crate::ui::widgets::steering::{self, Steering};
use crate::ui::widgets::{empty, named};

const BAR_HEIGHT: f32 = 24.0;

#[derive(Default)]
pub struct ScenePanel {
    tool: Tool,
    steering: Steering,
    /// The tick that was showing in the last frame.
    last_tick: u64,
}

impl ScenePanel {
    pub fn show(&mut self, ui: &mut Ui, documents: Documents, run: Run, actions: &mut Actions) {
        if run.preview.feed.is_some() {
            return empty(ui, &tr!("A game's world is drawn by the game."));
        }
        match run.preview.edited_scenario(documents.workspace) {
            Some(scenario) if scenario.scene.is_some() => self.show_world(ui, &scenario, documents, run, actions),
            Some(_) => offer_scene(ui, documents, run, actions),
            None => empty(ui, &obstacle(run).unwrap_or_else(|| tr!("Open a tree first."))),
        }
    }

    fn show_world(
        &mut self,
        ui: &mut Ui,
        scenario: &ScenarioDoc,
        documents: Documents,
        run: Run,
        actions: &mut Actions,
    ) {
        let palette = theme::palette(ui);
        let preview = run.preview;
        let area = ui.max_rect().shrink(5.0);
        let (top, rest) = area.split_top_bottom_at_y(area.top() + BAR_HEIGHT);
        let (world, bottom) = rest.split_top_bottom_at_y(rest.bottom() - BAR_HEIGHT + 4.0);
        self.tool.show_bar(
            &mut ui.new_child(UiBuilder::new().max_rect(top)),
            Availability::new(documents, run),
            actions,
        );

        // While a field is being dragged, the scenario is ahead of the run.
        let history = preview.run().ok().filter(|_| run.has_ticked() || preview.scenario() == Some(scenario));
        let mut stage = history.map_or_else(|| Stage::new(scenario.scene.as_ref()), stage_with_upcoming_changes);
        let to_screen = fit_into(&stage, world);
        let ground = named(ui.interact(world, ui.id().with("ground"), Sense::click_and_drag()), &tr!("Ground"));
        // A key that is still held after a reset must not end the walk that the scenario has from there.
        if std::mem::replace(&mut self.last_tick, preview.tick_number()) > preview.tick_number() {
            self.steering = Steering::default();
        }
        let is_steering = self.steer(ui, &ground, &stage, preview.is_playing, actions);
        Handles { to_screen, tool: self.tool, run, actions }.show(ui, &mut stage);

        let tick_before = history.and_then(|history| history.tick(history.current().number.checked_sub(1)?));
        let motion = tick_before
            .filter(|_| preview.is_playing)
            .map(|tick| Motion { from: &tick.stage, progress: preview.blend() as f32 });
        let captions = history.map(|history| captions(history.current(), history.simulation())).unwrap_or_default();
        let followed = preview.followed_name().and_then(|name| stage.find(name));
        let picture = StagePicture { stage: &stage, motion, followed, captions: &captions, to_screen };
        picture.paint(&ui.painter_at(world), palette);
        if let Some(index) = selected_thing(run, &stage) {
            ui.painter().rect_stroke(picture.bounds(index), 4.0, (1.0, palette.accent), StrokeKind::Outside);
            handles::paint_corner(ui, &picture, index);
        }

        if self.tool == Tool::Select && !preview.is_playing && ground.clicked() {
            actions.push(PreviewAction::SelectPart(None));
        }
        let is_in_play = self.tool == Tool::Noise || (self.tool == Tool::Select && preview.is_playing);
        if self.tool != Tool::Select
            && (ground.secondary_clicked() || ui.input(|input| input.key_pressed(egui::Key::Escape)))
        {
            self.tool = Tool::Select;
        } else if let Some(event) = steering::by_pointer(&ground, &stage, to_screen, true).filter(|_| is_in_play) {
            actions.intervene(event);
        }
        self.tool.use_on(ui, &ground, &picture, run, actions);

        let mut footer = ui.new_child(UiBuilder::new().max_rect(bottom));
        match obstacle(run).filter(|_| self.tool == Tool::Select) {
            Some(obstacle) => show_obstacle(&mut footer, &obstacle, actions),
            None => {
                let hint = if is_steering { steering::help(&stage) } else { self.tool.hint(preview.is_playing) };
                footer.add(Label::new(RichText::new(hint).weak().size(12.0)).truncate());
            }
        }
    }

    /// While the preview plays and the pointer is over the scene, the keys are the player's. Returns whether they are.
    fn steer(&mut self, ui: &Ui, ground: &Response, stage: &Stage, is_playing: bool, actions: &mut Actions) -> bool {
        let is_steering =
            is_playing && self.tool == Tool::Select && ground.contains_pointer() && !ui.ctx().text_edit_focused();
        if is_steering {
            // With the focus here, letters aren't taken as shortcuts.
            if !ground.has_focus() {
                ground.request_focus();
            }
            let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(ground.id, arrows));
        } else {
            ground.surrender_focus();
        }
        for event in self.steering.by_keys(ui, stage, is_steering) {
            actions.intervene(event);
        }
        is_steering
    }
}

/// Why the preview can't run.
fn obstacle(run: Run) -> Option<String> {
    Some(tr!("The preview can't start: {0}", summary_of(run.preview.run().err()?.first()?)))
}

fn show_obstacle(ui: &mut Ui, obstacle: &str, actions: &mut Actions) {
    let text = RichText::new(quoted(obstacle)).color(theme::palette(ui).warning).size(12.0);
    if ui.add(Label::new(text).truncate().sense(Sense::CLICK)).clicked() {
        actions.push(ViewRequest::ShowPane(Pane::Problems));
    }
}

fn offer_scene(ui: &mut Ui, documents: Documents, run: Run, actions: &mut Actions) {
    empty(ui, &tr!("A scene has walls, a player, and nodes that walk, see and fight."));
    ui.vertical_centered(|ui| {
        if ui.button(tr!("Add a scene")).clicked() {
            actions.try_edit_scenario(tr!("Add a scene"), |scenario, sources, kinds| {
                add_scene(scenario);
                equip_project(sources, kinds)
            });
        }
        let has_nodes = documents.tree.is_some_and(|tree| tree.doc.root.is_some());
        if let Some(obstacle) = obstacle(run).filter(|_| has_nodes) {
            ui.colored_label(theme::palette(ui).warning, quoted(&obstacle));
            missing_keys_button(ui, documents, actions);
        }
    });
}

/// What has been done by hand shows at once, although the next tick is when it happens.
fn stage_with_upcoming_changes(history: &History) -> Stage {
    let mut stage = history.current().stage.clone();
    for event in history.upcoming().filter(|_| history.current().number > 0) {
        for (name, change) in &event.change {
            if let Some(index) = stage.find(name) {
                stage.things[index].apply(change);
            }
        }
    }
    stage.noises.extend(history.upcoming().filter_map(|event| Some((event.noise?, 0.0))));
    stage
}

fn selected_thing(run: Run, stage: &Stage) -> Option<usize> {
    match run.selected_part? {
        ScenarioPart::Thing(name) => stage.find(name),
        ScenarioPart::Event(_) | ScenarioPart::Intent(_) => None,
    }
}

/// The name of the NPC that a route is drawn for: the selected one, or else the followed one, or else the first.
fn route_owner(run: Run, stage: &Stage) -> Option<String> {
    let followed = run.preview.followed_name().and_then(|name| stage.find(name));
    let mut candidates = selected_thing(run, stage).into_iter().chain(followed).chain(0..stage.things.len());
    let npc = candidates.find(|&index| stage.things[index].thing.kind == ThingKind::Npc)?;
    Some(stage.things[npc].name.to_string())
}
