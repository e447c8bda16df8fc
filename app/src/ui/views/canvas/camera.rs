//! Which part of a tree is in view.

use egui::emath::TSTransform;
use egui::{Rangef, Rect, Response, Sense, Ui, Vec2, pos2, vec2};
use egui_graph::{Graph, ResizeBehavior};

use crate::model::layout::Layout;
use crate::ui::actions::CameraMove;
use crate::ui::look::node_card::MIN_TEXT_ZOOM;

const ZOOM_RANGE: Rangef = Rangef { min: 0.002, max: 2.5 };
/// Fitting by itself never makes a tree smaller than this, where its text is still easy to read.
const MIN_AUTOMATIC_ZOOM: f32 = 0.62;
/// The strip at the bottom that the legend covers.
const LEGEND_HEIGHT: f32 = 26.0;

#[derive(Default)]
pub struct Camera {
    view: egui_graph::View,
    /// The canvas's size on screen.
    size: Vec2,
    /// A little further out than it takes to see the whole tree.
    min_zoom: f32,
    framing: Framing,
    /// Whether the view has been fitted to the size that the canvas has in this frame.
    is_fitted: bool,
    /// A node to scroll into view when the canvas is next drawn.
    node_to_reveal: Option<String>,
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

impl Camera {
    pub fn request(&mut self, to: CameraMove) {
        match to {
            CameraMove::Fit => self.framing = Framing::Whole,
            CameraMove::Zoom(factor) => {
                let scale = ZOOM_RANGE.clamp((self.scale() * factor).max(self.min_zoom));
                self.look_at(Rect::from_center_size(self.area().center(), self.size / scale));
            }
            CameraMove::Reveal(id) => self.node_to_reveal = Some(id),
        }
    }

    /// What is in view, in the tree's coordinates.
    pub fn area(&self) -> Rect {
        self.view.scene_rect
    }

    pub fn look_at(&mut self, area: Rect) {
        self.view.scene_rect = area;
        self.framing = Framing::ByHand;
    }

    pub fn pan(&mut self, by: Vec2) {
        self.look_at(self.area().translate(by));
    }

    fn scale(&self) -> f32 {
        (self.size / self.area().size()).min_elem()
    }

    /// Places the view for this frame. It holds still during a drag.
    pub fn place(&mut self, size: Vec2, bounds: Rect, layout: &Layout, is_dragging: bool) {
        self.size = size;
        let bounds = bounds.expand2(vec2(18.0, 12.0));
        let fitting_scale = ((size - vec2(0.0, LEGEND_HEIGHT)) / bounds.size()).min_elem().clamp(ZOOM_RANGE.min, 1.0);
        self.min_zoom = (fitting_scale * 0.7).min(0.4);
        self.is_fitted = self.framing != Framing::ByHand && (!is_dragging || !self.area().is_positive());
        if self.is_fitted {
            self.fit(bounds, fitting_scale);
        }
        if let Some(placed) = self.node_to_reveal.take().and_then(|id| layout.get(&id)) {
            self.reveal(placed.rect.expand(10.0));
        }
    }

    fn fit(&mut self, bounds: Rect, fitting_scale: f32) {
        let scale = if self.framing == Framing::Whole { fitting_scale } else { fitting_scale.max(MIN_AUTOMATIC_ZOOM) };
        let size = self.size / scale;
        // A tree that doesn't fit is centred on its root.
        let middle = if scale == fitting_scale { bounds.center().x } else { 0.0 };
        // The margin doesn't shrink with a very wide tree, which would lie along the top edge.
        let max_margin = 60.0 * (MIN_AUTOMATIC_ZOOM / scale).max(1.0);
        let top = bounds.top() - ((size.y - bounds.height() - LEGEND_HEIGHT) / 2.0).clamp(0.0, max_margin);
        self.view.scene_rect = Rect::from_min_size(pos2(middle - size.x / 2.0, top), size);
        if fitting_scale >= MIN_AUTOMATIC_ZOOM {
            self.framing = Framing::Automatic;
        } else if self.framing != Framing::Whole {
            self.framing = Framing::ByHand;
        }
    }

    fn reveal(&mut self, rect: Rect) {
        let area = self.area();
        let shift = (rect.max - area.max).max(Vec2::ZERO) + (rect.min - area.min).min(Vec2::ZERO);
        if self.scale() < MIN_TEXT_ZOOM {
            self.look_at(Rect::from_center_size(rect.center(), self.size));
        } else if shift != Vec2::ZERO {
            self.pan(shift + shift.normalized() * 30.0);
        }
    }

    /// Lets the wheel pan and zoom. Returns the canvas's response, and the transform from the tree to the screen.
    pub fn show(&mut self, ui: &mut Ui, id: &str) -> (Response, TSTransform) {
        let on_resize = if self.is_fitted { ResizeBehavior::MaintainView } else { ResizeBehavior::MaintainZoom };
        let graph = Graph::new(id)
            .background(false)
            .dot_grid(false)
            .zoom_range(Rangef::new(self.min_zoom, ZOOM_RANGE.max))
            .resize_behavior(on_resize);
        let shown = graph.show(&mut self.view, ui, |ui, _| {
            let to_screen = ui.ctx().layer_transform_to_global(ui.layer_id()).unwrap_or_default();
            let response = ui.interact(ui.clip_rect(), ui.id().with("gestures"), Sense::CLICK | Sense::DRAG);
            (response, to_screen)
        });
        if shown.response.changed() {
            self.framing = Framing::ByHand;
        }
        shown.inner
    }
}
