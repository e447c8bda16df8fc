//! Selecting, moving and resizing a scene's things with the pointer.

use egui::emath::TSTransform;
use egui::{CursorIcon, Rect, Response, Sense, Ui, Vec2};
use regraft_formats::{Thing, ThingChange, ThingKind};
use regraft_sandbox::{Actor, Stage};

use super::tools::{Tool, block_between};
use super::{route_owner, selected_thing};
use crate::model::scenario_edit::{extend_route, thing_mut};
use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::look::stage::{StagePicture, point};
use crate::ui::look::theme;
use crate::ui::state::{Run, ScenarioPart};
use crate::ui::widgets::named;
use crate::ui::widgets::steering::{self, change_event, place_at};

const CORNER_SIZE: f32 = 8.0;

pub struct Handles<'a> {
    pub to_screen: TSTransform,
    pub tool: Tool,
    pub run: Run<'a>,
    pub actions: &'a mut Actions,
}

impl Handles<'_> {
    /// A thing that is being dragged is moved on the `stage`, so that it is drawn under the pointer.
    pub fn show(&mut self, ui: &Ui, stage: &mut Stage) {
        let still = StagePicture { stage, motion: None, followed: None, captions: &[], to_screen: self.to_screen };
        let all: Vec<_> = still.drawing_order().into_iter().map(|index| (index, still.bounds(index))).collect();
        let selected = selected_thing(self.run, stage).map(|index| (index, still.bounds(index)));
        for (index, bounds) in all {
            let actor = &stage.things[index];
            let is_block = actor.thing.kind.default_size().is_some();
            // A click on a roof is meant for the ground, except while the scene is being arranged.
            let is_in_reach = match self.tool {
                Tool::Select => !is_block || !self.run.preview.is_playing,
                Tool::Route => !is_block,
                Tool::Noise | Tool::Place(_) => false,
            };
            if is_in_reach {
                let response = ui.interact(bounds, ui.id().with(("thing", &actor.name)), Sense::CLICK | Sense::DRAG);
                let response = named(response, &tr!("Thing: {0}", actor.name));
                self.take_click(&response, stage, index);
                self.take_drag(&response, stage, index);
            }
        }
        if let Some((index, bounds)) =
            selected.filter(|&(index, _)| stage.things[index].thing.kind.default_size().is_some())
        {
            self.resize(ui, stage, index, bounds);
        }
    }

    fn take_click(&mut self, response: &Response, stage: &Stage, index: usize) {
        let name = stage.things[index].name.to_string();
        if let Some(event) =
            steering::by_pointer(response, stage, self.to_screen, false).filter(|_| self.run.preview.is_playing)
        {
            self.actions.intervene(event);
        }
        if !response.clicked() {
            return;
        }
        if self.tool == Tool::Route
            && stage.things[index].thing.kind != ThingKind::Npc
            && let Some(npc) = route_owner(self.run, stage)
        {
            let extend = move |scenario: &mut _, sources: &mut _, _: &_| extend_route(scenario, sources, &npc, &name);
            return self.actions.try_edit_scenario(tr!("Draw a route"), extend);
        }
        if let Ok(history) = self.run.preview.run()
            && let Some(npc) = history.simulation().npc_names().position(|npc| **npc == *name)
        {
            self.actions.push(PreviewAction::FollowNpc(npc));
        }
        self.actions.select_part(ScenarioPart::Thing(name));
    }

    /// During a run, moving someone is an event of the scenario. Anything else moves in the scene itself.
    fn take_drag(&mut self, response: &Response, stage: &mut Stage, index: usize) {
        let dragged = total_drag(response);
        if dragged == Vec2::ZERO {
            return;
        }
        let at = place_at(stage, self.to_screen, self.to_screen * point(stage.things[index].thing.at) + dragged);
        let actor = &mut stage.things[index];
        actor.thing.at = at;
        if !response.drag_stopped() {
            return;
        }
        if self.run.has_ticked() && actor.thing.kind.is_someone() {
            self.actions.intervene(change_event(&actor.name, ThingChange { at: Some(at), ..Default::default() }));
        } else {
            self.edit(actor, move |thing| thing.at = at);
        }
    }

    fn resize(&mut self, ui: &Ui, stage: &mut Stage, index: usize, bounds: Rect) {
        let response = ui.interact(corner(bounds).expand(2.0), ui.id().with("corner"), Sense::DRAG);
        let response = named(response, &tr!("Resize")).on_hover_cursor(CursorIcon::ResizeNwSe);
        let dragged = total_drag(&response);
        if dragged == Vec2::ZERO {
            return;
        }
        let (at, size) =
            block_between(stage.things[index].corners()[0], place_at(stage, self.to_screen, bounds.max + dragged));
        let reshape = move |thing: &mut Thing| {
            thing.at = at;
            thing.size = Some(size);
        };
        reshape(&mut stage.things[index].thing);
        if response.drag_stopped() {
            self.edit(&stage.things[index], reshape);
        }
    }

    fn edit(&mut self, actor: &Actor, edit: impl FnOnce(&mut Thing) + 'static) {
        let name = actor.name.to_string();
        self.actions.edit_scenario(tr!("Change the scene"), move |scenario| {
            if let Some(thing) = thing_mut(scenario, &name) {
                edit(thing);
            }
        });
    }
}

fn corner(bounds: Rect) -> Rect {
    Rect::from_center_size(bounds.max, Vec2::splat(CORNER_SIZE))
}

/// The handle that resizes a wall or a building.
pub fn paint_corner(ui: &Ui, picture: &StagePicture, index: usize) {
    if picture.stage.things[index].thing.kind.default_size().is_some() {
        ui.painter().rect_filled(corner(picture.bounds(index)), 2.0, theme::palette(ui).accent);
    }
}

/// How far a widget has been dragged since the drag began.
fn total_drag(response: &Response) -> Vec2 {
    let step = (response.dragged() || response.drag_stopped()).then(|| response.drag_delta());
    response.ctx.data_mut(|data| {
        let total = data.get_temp_mut_or_default::<Vec2>(response.id);
        *total = step.map_or(Vec2::ZERO, |step| *total + step);
        *total
    })
}
