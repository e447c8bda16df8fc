//! The canvas. egui_graph gives it a view to pan and zoom; the nodes are laid out by the model and painted here, so
//! that only those in view cost anything and their text is sharp at any zoom.

mod gestures;
mod landing;
mod minimap;
pub(super) mod node;
mod paint;
mod tabs;

use std::rc::Rc;
use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{LayerId, Pos2, Rangef, Rect, Sense, Ui, Vec2, vec2};
pub use gestures::Dragged;
use gestures::Gesture;
pub use node::badge;

use super::editor::Open;
use super::{Editor, commands, menu, theme, widgets};
use crate::language::Language;
use crate::model::kinds::Kinds;
use crate::model::layout::Layout;
use crate::model::tree_edit;

const ZOOM_RANGE: Rangef = Rangef { min: 0.002, max: 2.5 };
/// Fitting by itself never makes a tree smaller than this, where its text is still easy to read.
const MIN_AUTOMATIC_ZOOM: f32 = 0.62;

#[derive(Default)]
pub struct CanvasState {
    pub layout: Rc<Layout>,
    /// What `layout` was made from.
    laid_out: Option<(u64, Language, Arc<Kinds>)>,
    view: egui_graph::View,
    /// The canvas's size on screen.
    size: Vec2,
    /// A little further out than it takes to see the whole tree.
    min_zoom: f32,
    framing: Framing,
    gesture: Option<Gesture>,
    /// A node to scroll into view.
    pub reveal: Option<String>,
    /// Where the pointer is, in the tree's coordinates.
    pub pointer: Option<Pos2>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Framing {
    /// The view follows the tree as it grows, while it stays legible.
    #[default]
    Automatic,
    /// The view holds the whole tree, however small that makes it.
    Whole,
    /// The designer has moved the view.
    ByHand,
}

impl CanvasState {
    pub fn fit(&mut self) {
        self.framing = Framing::Whole;
    }

    pub fn zoom(&mut self, factor: f32) {
        let scale = ZOOM_RANGE.clamp((self.scale() * factor).max(self.min_zoom));
        self.look_at(Rect::from_center_size(self.view.scene_rect.center(), self.size / scale));
    }

    fn scale(&self) -> f32 {
        (self.size / self.view.scene_rect.size()).min_elem()
    }

    fn look_at(&mut self, rect: Rect) {
        (self.view.scene_rect, self.framing) = (rect, Framing::ByHand);
    }

    /// Places the view for this frame, unless a gesture needs it to hold still.
    fn frame(&mut self, bounds: Rect, is_dragging: bool) {
        let bounds = bounds.expand2(vec2(18.0, 12.0));
        let whole = ((self.size - vec2(0.0, 26.0)) / bounds.size()).min_elem().clamp(ZOOM_RANGE.min, 1.0);
        self.min_zoom = (whole * 0.7).min(0.4);
        let is_legible = whole >= MIN_AUTOMATIC_ZOOM;
        if self.framing != Framing::ByHand && (!is_dragging || !self.view.scene_rect.is_positive()) {
            let scale = if self.framing == Framing::Whole { whole } else { whole.max(MIN_AUTOMATIC_ZOOM) };
            let size = self.size / scale;
            let middle = if scale == whole { bounds.center().x } else { 0.0 };
            // The margin doesn't shrink with a very wide tree, which would lie along the top edge.
            let margin = 60.0 * (MIN_AUTOMATIC_ZOOM / scale).max(1.0);
            let top = bounds.top() - ((size.y - bounds.height()) / 2.0 - 13.0).clamp(0.0, margin);
            self.view.scene_rect = Rect::from_min_size(egui::pos2(middle - size.x / 2.0, top), size);
            self.framing = match self.framing {
                _ if is_legible => Framing::Automatic,
                Framing::Whole => Framing::Whole,
                _ => Framing::ByHand,
            };
        }
        if let Some(rect) = self.reveal.take().and_then(|id| Some(self.layout.get(&id)?.rect.expand(10.0))) {
            let view = self.view.scene_rect;
            let shift = (rect.max - view.max).max(Vec2::ZERO) + (rect.min - view.min).min(Vec2::ZERO);
            if self.scale() < node::MIN_TEXT_ZOOM {
                self.look_at(Rect::from_center_size(rect.center(), self.size));
            } else if shift != Vec2::ZERO {
                self.look_at(view.translate(shift + shift.normalized() * 30.0));
            }
        }
    }
}

/// One frame of the canvas.
struct Frame<'a> {
    open: &'a Open,
    layout: &'a Layout,
    notes: Vec<(&'a regraft_formats::Note, Rect)>,
    to_screen: TSTransform,
    /// The canvas on screen.
    screen: Rect,
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    tabs::show(ui, editor);
    let (screen, palette) = (ui.available_rect_before_wrap(), theme::palette(ui));
    ui.painter().rect_filled(screen, 0.0, palette.canvas);
    let Some(open) = editor.open() else { return without_tree(ui, editor) };
    unfold_to_revealed(editor, &open);
    let (Some(open), revision, language) = (editor.open(), editor.workspace.revision(), editor.settings.language)
    else {
        return;
    };
    let Some(state) = editor.tab_mut().map(|tab| &mut tab.canvas).filter(|_| screen.is_positive()) else { return };
    let last = state.laid_out.replace((revision, language, open.kinds.clone()));
    if last.as_ref().is_none_or(|last| (last.0, last.1) != (revision, language)) {
        let has_same_words = last.is_some_and(|last| last.1 == language && Arc::ptr_eq(&last.2, &open.kinds));
        let earlier = if has_same_words { state.layout.clone() } else { Rc::default() };
        state.layout = Rc::new(Layout::new(&open, &open.kinds, &earlier, &mut node::measurer(ui.ctx())));
    }
    let (layout, notes) = (
        state.layout.clone(),
        open.editor.notes.iter().map(|note| (note, node::note_rect(ui.ctx(), note))).collect::<Vec<_>>(),
    );
    let bounds = notes.iter().fold(layout.bounds(), |all, (_, rect)| all.union(*rect));
    state.size = screen.size();
    state.frame(bounds, state.gesture.is_some() || egui::DragAndDrop::has_any_payload(ui.ctx()));
    let follows_size = state.framing != Framing::ByHand;
    let resizing =
        if follows_size { egui_graph::ResizeBehavior::MaintainView } else { egui_graph::ResizeBehavior::MaintainZoom };
    let graph = egui_graph::Graph::new(open.path())
        .background(false)
        .dot_grid(false)
        .zoom_range(Rangef::new(state.min_zoom, ZOOM_RANGE.max))
        .resize_behavior(resizing);
    let shown = graph.show(&mut state.view, ui, |ui, _| {
        let to_screen = ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default();
        (ui.interact(ui.clip_rect(), ui.id().with("gestures"), Sense::CLICK | Sense::DRAG), to_screen)
    });
    if shown.response.changed() {
        state.framing = Framing::ByHand;
    }
    let (response, to_screen) = shown.inner;
    let frame = Frame { open: &open, layout: &layout, notes, to_screen, screen };
    let layer = LayerId::new(ui.layer_id().order, ui.id().with("nodes"));
    ui.ctx().set_sublayer(ui.layer_id(), layer);
    ui.ctx().move_to_top(layer);
    let painter = ui.painter().clone().with_layer_id(layer).with_clip_rect(screen);
    let map = minimap::Minimap::new(&frame, bounds);
    let feedback = gestures::handle(editor, &frame, &response, map.as_ref());
    paint::tree(ui, &painter, editor, &frame, &feedback);
    map.iter().for_each(|map| map.paint(&painter, &frame, palette));
    paint::captions(&painter, editor, &frame, &feedback, palette);
    context_menu(editor, &response);
}

fn unfold_to_revealed(editor: &mut Editor, open: &Open) {
    let Some(id) = editor.tab().and_then(|tab| tab.canvas.reveal.as_ref()) else { return };
    let folded: Vec<_> =
        tree_edit::ancestors(open, id).into_iter().filter(|id| open.editor.folded.contains(id)).collect();
    if !folded.is_empty() {
        editor
            .change(&tr!("Fold or unfold"), |tree| folded.iter().for_each(|id| tree_edit::set_folded(tree, id, false)));
    }
}

fn without_tree(ui: &mut Ui, editor: &mut Editor) {
    let file = editor.tab().and_then(|tab| editor.workspace.sources().get(&tab.path)).cloned();
    if let Some(problem) = file.as_ref().and_then(|file| file.document().err()) {
        widgets::empty(ui, &tr!("{0} can't be read. Repair it in a text editor first.", problem.file));
        ui.vertical_centered(|ui| {
            ui.colored_label(theme::palette(ui).error, crate::language::quoted(&problem.to_string()))
        });
        return;
    }
    widgets::empty(ui, &tr!("Open a tree from the Project panel, or start a new one."));
    ui.vertical_centered(|ui| {
        for command in [&commands::NEW_TREE, &commands::OPEN] {
            if widgets::named(ui.button((command.icon, command.title())), &command.title()).clicked() {
                command.run(editor);
            }
        }
    });
}

fn context_menu(editor: &mut Editor, response: &egui::Response) {
    response.context_menu(|ui| {
        if editor.selected().is_none() {
            use commands::{ADD, ADD_NOTE, DELETE, FIT, PASTE, TIDY};
            return [&ADD, &ADD_NOTE, &PASTE, &DELETE, &TIDY, &FIT]
                .into_iter()
                .for_each(|command| menu::item(ui, editor, command));
        }
        menu::for_node(ui, editor);
    });
}
