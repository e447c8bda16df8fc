//! Every colour, and the icon and word that go with each status and category.

use std::collections::HashMap;
use std::sync::LazyLock;

use egui::{Color32, Context, CornerRadius, FontId, Stroke, Style, TextStyle, Theme, Visuals, vec2};
use egui_phosphor::regular as icon;
use regraft::NodeStatus;
use regraft_formats::{Category, FileKind, Severity, SourceFile};

use super::fonts;
use crate::model::changes::ChangeKind;
use crate::model::kinds::Kind;

/// A glyph of the icon font, in a colour.
#[derive(Clone, Copy)]
pub struct Icon {
    pub glyph: &'static str,
    pub color: Color32,
}

impl Icon {
    pub fn new(glyph: &'static str, color: Color32) -> Self {
        Self { glyph, color }
    }
}

/// The colours of the dark or the light theme.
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
    /// For a glyph on a filled circle.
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

    /// One of a few distinct colours, for any number.
    pub fn hue(&self, number: usize) -> Color32 {
        self.categories[number % self.categories.len()]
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

    /// A surface with a hint of `color`.
    pub fn tint(&self, color: Color32) -> Color32 {
        self.raised.lerp_to_gamma(color, 0.16)
    }

    pub fn status_icon(&self, status: NodeStatus) -> Icon {
        Icon::new(status_glyph(status), self.status(status))
    }

    pub fn severity_icon(&self, severity: Severity) -> Icon {
        match severity {
            Severity::Error => Icon::new(icon::WARNING_OCTAGON, self.error),
            _ => Icon::new(icon::WARNING, self.warning),
        }
    }

    pub fn change_icon(&self, sort: ChangeKind) -> Icon {
        match sort {
            ChangeKind::Added => Icon::new(icon::PLUS, self.success),
            ChangeKind::Removed => Icon::new(icon::MINUS, self.failure),
            ChangeKind::Moved => Icon::new(icon::ARROWS_OUT_CARDINAL, self.aborted),
            ChangeKind::Edited => Icon::new(icon::PENCIL_SIMPLE, self.accent),
        }
    }

    /// A kind that nothing declares has a question mark.
    pub fn kind_icon(&self, kind: Option<&Kind>) -> Icon {
        static GLYPHS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| icon::ICONS.iter().copied().collect());
        let Some(kind) = kind else { return Icon::new(icon::SEAL_QUESTION, self.error) };
        let category = kind.description.listed_under();
        let glyph_name = kind.description.icon.replace('-', "_").to_uppercase();
        let glyph = GLYPHS.get(glyph_name.as_str()).copied().unwrap_or(category_glyph(category));
        Icon::new(glyph, self.category(category))
    }

    pub fn file_icon(&self, file: &SourceFile) -> Icon {
        match FileKind::of(file.path()) {
            Some(FileKind::Tree) if file.tree().is_some_and(|tree| tree.is_main()) => {
                Icon::new(icon::TREE_STRUCTURE, self.category(Category::Composite))
            }
            Some(FileKind::Tree) => Icon::new(icon::TREE_VIEW, self.category(Category::Subtree)),
            Some(FileKind::Scenario) => Icon::new(icon::FILM_SLATE, self.category(Category::Service)),
            Some(FileKind::Nodes) => Icon::new(icon::LIGHTNING, self.category(Category::Action)),
            _ => Icon::new(icon::GEAR, self.dim),
        }
    }
}

pub const STATUSES: [NodeStatus; 4] =
    [NodeStatus::Running, NodeStatus::Success, NodeStatus::Failure, NodeStatus::Aborted];

/// Every status has a glyph and a word, so that it never depends on colour alone.
pub fn status_glyph(status: NodeStatus) -> &'static str {
    match status {
        NodeStatus::Ready => icon::CIRCLE_DASHED,
        NodeStatus::Running => icon::PLAY,
        NodeStatus::Success => icon::CHECK,
        NodeStatus::Failure => icon::X,
        NodeStatus::Aborted => icon::PROHIBIT,
    }
}

pub fn status_word(status: NodeStatus) -> String {
    match status {
        NodeStatus::Ready => tr!("Ready"),
        NodeStatus::Running => tr!("Running"),
        NodeStatus::Success => tr!("Success"),
        NodeStatus::Failure => tr!("Failure"),
        NodeStatus::Aborted => tr!("Aborted"),
    }
}

/// The glyph and then the word.
pub fn status_text(status: NodeStatus) -> String {
    format!("{} {}", status_glyph(status), status_word(status))
}

fn category_glyph(category: Category) -> &'static str {
    match category {
        Category::Composite => icon::TREE_STRUCTURE,
        Category::Condition => icon::QUESTION,
        Category::Decorator => icon::DIAMOND,
        Category::Blackboard => icon::DATABASE,
        Category::Service => icon::PULSE,
        Category::Subtree => icon::TREE_VIEW,
        _ => icon::LIGHTNING,
    }
}

pub fn category_title(category: Category) -> String {
    match category {
        Category::Composite => tr!("Composites"),
        Category::Condition => tr!("Conditions"),
        Category::Decorator => tr!("Decorators"),
        Category::Blackboard => tr!("Keys and lists"),
        Category::Service => tr!("Services"),
        Category::Subtree => tr!("Subtrees"),
        _ => tr!("Actions"),
    }
}

pub fn install(ctx: &Context) {
    ctx.options_mut(|options| options.input_options.scroll_zoom_speed /= 3.0);
    ctx.style_mut_of(Theme::Dark, |style| set_style(style, colored(Visuals::dark(), &DARK)));
    ctx.style_mut_of(Theme::Light, |style| set_style(style, colored(Visuals::light(), &LIGHT)));
}

/// egui's `visuals`, in our colours.
fn colored(mut visuals: Visuals, palette: &Palette) -> Visuals {
    visuals.panel_fill = palette.panel;
    visuals.window_fill = palette.panel;
    visuals.extreme_bg_color = palette.field;
    visuals.faint_bg_color = palette.bar;
    visuals.hyperlink_color = palette.accent;
    visuals.weak_text_color = Some(palette.dim);
    visuals.error_fg_color = palette.error;
    visuals.warn_fg_color = palette.warning;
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
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.fg_stroke.color = text;
        state.bg_stroke = Stroke::new(1.0, edge);
        state.corner_radius = CornerRadius::same(4);
        state.expansion = 0.0;
    }
    visuals
}

fn set_style(style: &mut Style, visuals: Visuals) {
    style.visuals = visuals;
    style.text_styles = [
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Heading, fonts::bold(15.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]
    .into();
    style.spacing.item_spacing = vec2(6.0, 4.0);
    style.spacing.button_padding = vec2(6.0, 2.0);
    style.spacing.interact_size.y = 22.0;
    style.spacing.scroll = egui::style::ScrollStyle { dormant_handle_opacity: 0.3, ..egui::style::ScrollStyle::thin() };
    style.interaction.selectable_labels = false;
}
