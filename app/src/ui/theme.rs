//! Every colour, and the icon and word that go with each status and category.

use std::collections::HashMap;
use std::sync::LazyLock;

use egui::{Color32, Context, CornerRadius, FontId, Stroke, Style, TextStyle, Theme, Visuals, vec2};
use egui_phosphor::regular as icon;
use regraft::NodeStatus;
use regraft_formats::{Category, Severity};

use crate::model::changes::Sort;
use crate::model::kinds::Kind;

pub struct Palette {
    pub canvas: Color32,
    pub panel: Color32,
    pub bar: Color32,
    pub field: Color32,
    pub raised: Color32,
    pub hovered: Color32,
    pub line: Color32,
    pub wire: Color32,
    pub text: Color32,
    pub strong: Color32,
    pub dim: Color32,
    pub accent: Color32,
    pub error: Color32,
    pub warning: Color32,
    pub note: Color32,
    pub running: Color32,
    pub success: Color32,
    pub failure: Color32,
    pub aborted: Color32,
    /// In the order of [`Category`].
    categories: [Color32; 7],
    pub grass: Color32,
    pub leaves: Color32,
    pub floor: Color32,
    pub wall: Color32,
    pub wood: Color32,
    pub glass: Color32,
    pub shadow: Color32,
    pub on_figure: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

static DARK: Palette = Palette {
    canvas: rgb(0x15181e),
    panel: rgb(0x1d2129),
    bar: rgb(0x171a20),
    field: rgb(0x12151a),
    raised: rgb(0x2a303b),
    hovered: rgb(0x373f4d),
    line: rgb(0x343b48),
    wire: rgb(0x5b6578),
    text: rgb(0xd3d8e1),
    strong: rgb(0xf3f5f9),
    dim: rgb(0x9aa4b6),
    accent: rgb(0x62a6ff),
    error: rgb(0xff7070),
    warning: rgb(0xe8b84f),
    note: rgb(0x3d3923),
    running: rgb(0xf5b83d),
    success: rgb(0x56c98a),
    failure: rgb(0xd98a94),
    aborted: rgb(0xad97ec),
    categories: [
        rgb(0x7db4ff),
        rgb(0x5fd0c5),
        rgb(0xe9c46a),
        rgb(0xc79bf2),
        rgb(0xf29e74),
        rgb(0x9ed36a),
        rgb(0xf08fc0),
    ],
    grass: rgb(0x263a30),
    leaves: rgb(0x3f7350),
    floor: rgb(0x4a4239),
    wall: rgb(0xa39a8c),
    wood: rgb(0xb9834d),
    glass: rgb(0x8fd0ee),
    shadow: Color32::from_black_alpha(90),
    on_figure: rgb(0x12151a),
};

pub static LIGHT: Palette = Palette {
    canvas: rgb(0xf3f5f8),
    panel: rgb(0xfbfcfd),
    bar: rgb(0xe9ecf1),
    field: rgb(0xeef0f5),
    raised: rgb(0xffffff),
    hovered: rgb(0xdbe2ec),
    line: rgb(0xcdd3dd),
    wire: rgb(0x98a2b3),
    text: rgb(0x262c37),
    strong: rgb(0x0d1117),
    dim: rgb(0x5f6a7d),
    accent: rgb(0x1f6fe0),
    error: rgb(0xcf2e2e),
    warning: rgb(0x9a6700),
    note: rgb(0xfff4c2),
    running: rgb(0xc97d00),
    success: rgb(0x1c8f52),
    failure: rgb(0xb5566a),
    aborted: rgb(0x7757cf),
    categories: [
        rgb(0x2468c8),
        rgb(0x0c8479),
        rgb(0x9a7200),
        rgb(0x8146c4),
        rgb(0xbf5a22),
        rgb(0x4f8a12),
        rgb(0xbb3380),
    ],
    grass: rgb(0xd5e8cd),
    leaves: rgb(0x74b27f),
    floor: rgb(0xefe3d0),
    wall: rgb(0x6f665a),
    wood: rgb(0xa06a35),
    glass: rgb(0x3d9bd0),
    shadow: Color32::from_black_alpha(45),
    on_figure: rgb(0xffffff),
};

pub fn palette(ui: &egui::Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Palette {
    pub fn category(&self, category: Category) -> Color32 {
        self.categories[category as usize]
    }

    pub fn status(&self, status: NodeStatus) -> Color32 {
        match status {
            NodeStatus::Ready => self.dim,
            NodeStatus::Running => self.running,
            NodeStatus::Success => self.success,
            NodeStatus::Failure => self.failure,
            NodeStatus::Aborted => self.aborted,
        }
    }

    pub fn severity(&self, severity: Severity) -> (&'static str, Color32) {
        match severity {
            Severity::Error => (icon::WARNING_OCTAGON, self.error),
            _ => (icon::WARNING, self.warning),
        }
    }

    pub fn change(&self, sort: Sort) -> (&'static str, Color32) {
        match sort {
            Sort::Added => (icon::PLUS, self.success),
            Sort::Removed => (icon::MINUS, self.failure),
            Sort::Moved => (icon::ARROWS_OUT_CARDINAL, self.aborted),
            Sort::Edited => (icon::PENCIL_SIMPLE, self.accent),
        }
    }

    /// A surface with a hint of `color`.
    pub fn tint(&self, color: Color32) -> Color32 {
        self.raised.lerp_to_gamma(color, 0.16)
    }

    /// A kind's icon and colour. A kind that nothing declares has a question mark.
    pub fn kind(&self, kind: Option<&Kind>) -> (&'static str, Color32) {
        let Some(description) = kind.map(|kind| &kind.description) else { return (icon::SEAL_QUESTION, self.error) };
        static GLYPHS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| icon::ICONS.iter().copied().collect());
        let own = GLYPHS.get(&*description.icon.replace('-', "_").to_uppercase()).copied();
        (own.unwrap_or_else(|| category_look(description.listed_under()).0), self.category(description.listed_under()))
    }
}

pub const STATUSES: [NodeStatus; 5] =
    [NodeStatus::Ready, NodeStatus::Running, NodeStatus::Success, NodeStatus::Failure, NodeStatus::Aborted];

/// A status's glyph and word, so that it never depends on colour alone.
pub fn status_look(status: NodeStatus) -> (&'static str, String) {
    match status {
        NodeStatus::Ready => (icon::CIRCLE_DASHED, tr!("Ready")),
        NodeStatus::Running => (icon::PLAY, tr!("Running")),
        NodeStatus::Success => (icon::CHECK, tr!("Success")),
        NodeStatus::Failure => (icon::X, tr!("Failure")),
        NodeStatus::Aborted => (icon::PROHIBIT, tr!("Aborted")),
    }
}

pub fn category_look(category: Category) -> (&'static str, String) {
    match category {
        Category::Composite => (icon::TREE_STRUCTURE, tr!("Composites")),
        Category::Condition => (icon::QUESTION, tr!("Conditions")),
        Category::Decorator => (icon::DIAMOND, tr!("Decorators")),
        Category::Blackboard => (icon::DATABASE, tr!("Keys and lists")),
        Category::Service => (icon::PULSE, tr!("Services")),
        Category::Subtree => (icon::TREE_VIEW, tr!("Subtrees")),
        _ => (icon::LIGHTNING, tr!("Actions")),
    }
}

pub fn install(ctx: &Context) {
    ctx.options_mut(|options| options.input_options.scroll_zoom_speed /= 3.0);
    ctx.style_mut_of(Theme::Dark, |style| dress(style, Visuals::dark(), &DARK));
    ctx.style_mut_of(Theme::Light, |style| dress(style, Visuals::light(), &LIGHT));
}

fn dress(style: &mut Style, mut visuals: Visuals, palette: &Palette) {
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (palette.panel, palette.panel, palette.field);
    (visuals.faint_bg_color, visuals.hyperlink_color, visuals.weak_text_color) =
        (palette.bar, palette.accent, Some(palette.dim));
    (visuals.error_fg_color, visuals.warn_fg_color) = (palette.error, palette.warning);
    visuals.window_stroke = Stroke::new(1.0, palette.line);
    visuals.selection.bg_fill = palette.panel.lerp_to_gamma(palette.accent, 0.28);
    visuals.selection.stroke = Stroke::new(1.0, palette.strong);
    let widgets = &mut visuals.widgets;
    for (state, fill, text, edge) in [
        (&mut widgets.noninteractive, palette.panel, palette.text, palette.line),
        (&mut widgets.inactive, palette.panel.lerp_to_gamma(palette.hovered, 0.6), palette.text, palette.line),
        (&mut widgets.hovered, palette.hovered, palette.strong, palette.wire),
        (&mut widgets.active, palette.hovered, palette.strong, palette.accent),
        (&mut widgets.open, palette.hovered, palette.strong, palette.line),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, text);
        (state.bg_stroke, state.corner_radius, state.expansion) = (Stroke::new(1.0, edge), CornerRadius::same(4), 0.0);
    }
    style.visuals = visuals;
    style.text_styles = [
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Heading, super::fonts::bold(15.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]
    .into();
    (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 4.0), vec2(6.0, 2.0));
    style.spacing.interact_size.y = 22.0;
    style.spacing.scroll = egui::style::ScrollStyle { dormant_handle_opacity: 0.3, ..egui::style::ScrollStyle::thin() };
    style.interaction.selectable_labels = false;
}
