//! Tells what the pointer is doing on the canvas: clicking, panning, or one of the drags.

use egui::{DragAndDrop, Key, PointerButton, Pos2, Rect, Response, Vec2};
use regraft_formats::Mounting;

use super::camera::Camera;
use super::drag::{Drag, Feedback, Pointer, START_REACH};
use super::frame::CanvasFrame;
use super::landing::Landing;
use super::minimap::Minimap;
use crate::model::layout::START;
use crate::ui::actions::{Actions, TreeAction};
use crate::ui::commands::Command;
use crate::ui::look::node_card::MIN_TEXT_ZOOM;
use crate::ui::views::parts::Dragged;

/// How near to a node's handle a drag must start to pull a wire.
const OUTLET_REACH: f32 = 7.0;
const INLET_REACH: f32 = 6.0;
/// The zoom that a double click on a distant tree goes to.
const CLOSE_ZOOM: f32 = 0.8;

#[derive(Clone)]
pub enum Gesture {
    Pan,
    Minimap,
    Drag(Drag),
}

pub struct PointerInput<'a> {
    pub frame: &'a CanvasFrame<'a>,
    pub response: &'a Response,
    pub minimap: Option<&'a Minimap>,
}

impl PointerInput<'_> {
    /// Starts, continues or ends `gesture`.
    pub fn handle(&self, camera: &mut Camera, gesture: &mut Option<Gesture>, actions: &mut Actions) -> Feedback {
        let Self { frame, response, .. } = *self;
        let ctx = &response.ctx;
        let Some(on_screen) = ctx.input(|input| input.pointer.latest_pos()) else { return Feedback::default() };
        let at = frame.to_screen.inverse() * on_screen;
        let over_canvas = response.contains_pointer().then_some(at);
        if over_canvas != frame.tree.tab.pointer {
            actions.push(TreeAction::PointAt(over_canvas));
        }
        let mut pointer = Pointer { frame, at, on_screen, feedback: Feedback::default(), actions };
        if response.hovered() {
            pointer.feedback.hovered = frame.node_at(at);
        }

        if response.drag_started()
            && let Some(origin) = ctx.input(|input| input.pointer.press_origin())
        {
            *gesture = Some(self.start_gesture(origin, &mut pointer));
        }
        if ctx.input(|input| input.key_pressed(Key::Escape)) {
            *gesture = None;
        }
        let current =
            if response.dragged() { gesture.clone() } else { gesture.take().filter(|_| response.drag_stopped()) };
        match current {
            Some(Gesture::Pan) => camera.pan(-response.drag_delta()),
            Some(Gesture::Minimap) => self.jump_by_minimap(camera, on_screen),
            Some(Gesture::Drag(drag)) => {
                self.scroll_at_edge(camera, on_screen);
                pointer.drag(drag, response.drag_stopped());
            }
            None if response.clicked() && self.is_on_minimap(on_screen) => self.jump_by_minimap(camera, on_screen),
            None if response.double_clicked() && frame.to_screen.scaling < MIN_TEXT_ZOOM => {
                camera.look_at(Rect::from_center_size(at, frame.screen.size() / CLOSE_ZOOM));
            }
            None if response.clicked() || response.secondary_clicked() => self.click(&mut pointer),
            None => {}
        }

        if response.contains_pointer()
            && let Some(dragged) = DragAndDrop::payload::<Dragged>(ctx)
        {
            pointer.bring_in(ctx, &dragged);
        }
        pointer.feedback
    }

    fn adds_to_selection(&self) -> bool {
        self.response.ctx.input(|input| input.modifiers.command || input.modifiers.shift)
    }

    fn is_on_minimap(&self, on_screen: Pos2) -> bool {
        self.minimap.is_some_and(|minimap| minimap.rect.contains(on_screen))
    }

    fn jump_by_minimap(&self, camera: &mut Camera, on_screen: Pos2) {
        if let Some(minimap) = self.minimap {
            camera.look_at(minimap.view_at(on_screen, camera.area()));
        }
    }

    /// Holding something past the canvas's edge scrolls it.
    fn scroll_at_edge(&self, camera: &mut Camera, on_screen: Pos2) {
        let beyond = on_screen - self.frame.screen.shrink(6.0).clamp(on_screen);
        if beyond != Vec2::ZERO {
            camera.pan(beyond.clamp(Vec2::splat(-40.0), Vec2::splat(40.0)) * 0.3 / self.frame.to_screen.scaling);
            self.response.ctx.request_repaint();
        }
    }

    fn start_gesture(&self, origin: Pos2, pointer: &mut Pointer) -> Gesture {
        if !self.response.dragged_by(PointerButton::Primary) || self.response.ctx.input(|input| input.modifiers.alt) {
            Gesture::Pan
        } else if self.is_on_minimap(origin) {
            Gesture::Minimap
        } else {
            Gesture::Drag(self.start_drag(self.frame.to_screen.inverse() * origin, pointer))
        }
    }

    fn start_drag(&self, from: Pos2, pointer: &mut Pointer) -> Drag {
        let frame = self.frame;
        if frame.tree.doc.root.is_none() && from.distance(START) < START_REACH {
            return Drag::WireDown(None);
        }
        let mut kept = if self.adds_to_selection() { pointer.selection().to_vec() } else { Vec::new() };
        let Some(id) = frame.id_at(from) else { return Drag::SelectionBox { from, kept } };
        if let Some(index) = frame.node_at(from) {
            if frame.outlet(index).is_some_and(|outlet| outlet.distance(from) < OUTLET_REACH) {
                return Drag::WireDown(Some(id));
            }
            for is_from_any in [false, true] {
                if frame
                    .transition_handle(index, is_from_any)
                    .is_some_and(|handle| handle.distance(from) < OUTLET_REACH)
                {
                    return Drag::Transition { source: id, is_from_any };
                }
            }
            if frame.inlet(index).distance(from) < INLET_REACH && !frame.layout.is_transition(index) {
                return Drag::WireUp(id);
            }
        }
        if !pointer.selection().contains(&id) {
            kept.push(id.clone());
            pointer.select(kept);
        }
        Drag::Move { held: id, from }
    }

    fn click(&self, pointer: &mut Pointer) {
        let adds = self.adds_to_selection();
        let clicked = self.frame.id_at(pointer.at);
        let mut selection = pointer.selection().to_vec();
        let was_selected = clicked.as_ref().is_some_and(|id| selection.contains(id));
        // A right click on a part of the selection opens the menu for all of it.
        let keeps_others = adds || (was_selected && self.response.secondary_clicked());
        selection.retain(|other| keeps_others && Some(other) != clicked.as_ref());
        if !(adds && was_selected) {
            selection.extend(clicked);
        }
        pointer.select(selection);
        if self.response.double_clicked() && !adds {
            self.double_click(pointer);
        }
    }

    fn double_click(&self, pointer: &mut Pointer) {
        let frame = self.frame;
        if let Some(index) = frame.node_at(pointer.at) {
            let placed = &frame.layout.nodes[index];
            let kinds = frame.tree.kinds;
            let is_slot = kinds.traits(&placed.node).mounts == Some(Mounting::Slot);
            pointer.actions.push(if placed.is_folded {
                Command::ToggleFolded
            } else if is_slot || kinds.mounted_tree(&placed.node).is_some() {
                Command::EnterSubtree
            } else {
                Command::Rename
            });
        } else if frame.id_at(pointer.at).is_some() {
            pointer.actions.push(Command::EditArguments);
        } else {
            pointer.ask_for_kind(Landing::for_new_node(frame, pointer.at).place);
        }
    }
}
