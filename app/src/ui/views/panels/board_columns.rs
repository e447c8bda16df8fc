//! Sets an NPC's keys in as many columns as there is room for, and shows which have just changed.

use egui::{Label, Response, RichText, Sense, Ui, pos2, vec2};
use egui_phosphor::regular as icon;
use regraft::{AgentView, Blackboard, Value};
use regraft_formats::{Arg, Json};

use crate::model::label::show_arg;
use crate::ui::look::{fonts, theme};
use crate::ui::state::Run;
use crate::ui::widgets::{hint, named, truncated_text};

const MIN_COLUMN_WIDTH: f32 = 165.0;
/// A few keys stay together in one column.
const MIN_LINES: usize = 4;
const LINE_HEIGHT: f32 = 18.0;
/// A change shows for this long, or for so many ticks if those are over sooner. It always shows in its own tick.
const CHANGE_SECONDS: f64 = 1.0;
const CHANGE_TICKS: u64 = 60;

/// One of an agent's blackboards.
struct Board<'a> {
    /// Tells it from the agent's others in every tick.
    id: (&'static str, &'a str),
    keys: &'a Blackboard,
}

pub struct KeyLine<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    pub can_edit: bool,
    /// What it held before a recent change, and whether that was in this very tick.
    before: Option<(&'a Value, bool)>,
}

enum Line<'a> {
    Heading { title: String, help: String },
    Key(KeyLine<'a>),
}

fn boards(view: &AgentView) -> Vec<Board<'_>> {
    let mut boards = vec![Board { id: ("actor", ""), keys: &view.actor }];
    boards.extend(view.group.iter().map(|group| Board { id: ("group", &group.name), keys: &group.keys }));
    boards.push(Board { id: ("world", ""), keys: &view.world });
    boards.extend(view.trees.iter().map(|copy| Board { id: ("locals", &copy.mount), keys: &copy.locals }));
    boards.retain(|board| !board.keys.is_empty());
    boards
}

fn heading_of<'a>(board: &Board, view: &AgentView) -> Line<'a> {
    let (title, help) = match board.id {
        ("actor", _) => (tr!("Actor"), tr!("Lives as long as the NPC. No swap or reload clears it.")),
        ("group", name) => (tr!("Group {0}", name), tr!("One copy for each group. Its members read and write it.")),
        ("world", _) => (tr!("World"), tr!("One copy for every NPC. Trees can only read it.")),
        (_, mount) => {
            let tree = view.trees.iter().find(|copy| *copy.mount == *mount).map_or("", |copy| &copy.tree);
            (tr!("Locals of {0}", tree), tr!("Lives for one mounting in a slot, or one call."))
        }
    };
    Line::Heading { title, help }
}

fn lines(run: Run<'_>) -> Vec<Line<'_>> {
    let Some(now) = run.preview.agent() else { return Vec::new() };
    let ticks_before = (1..=CHANGE_TICKS).map_while(|ago| run.preview.tick(now.number.checked_sub(ago)?));
    let recent = ticks_before
        .take_while(|tick| tick.number + 1 == now.number || now.view.clock - tick.view.clock <= CHANGE_SECONDS);
    let earlier: Vec<_> = recent.map(|tick| boards(&tick.view)).collect();
    let mut lines = Vec::new();
    for board in boards(&now.view) {
        lines.push(heading_of(&board, &now.view));
        let versions: Vec<_> =
            earlier.iter().map_while(|boards| boards.iter().find(|old| old.id == board.id)).collect();
        for (index, (name, value)) in board.keys.iter().enumerate() {
            let old_values = versions.iter().map_while(|old| old.keys.get(index).filter(|(key, _)| key == name));
            let before =
                old_values.enumerate().find(|(_, (_, old))| old != value).map(|(ago, (_, old))| (old, ago == 0));
            lines.push(Line::Key(KeyLine { name, value, can_edit: board.id.0 != "locals", before }));
        }
    }
    lines
}

pub fn show(ui: &mut Ui, run: Run, mut show_key: impl FnMut(&mut Ui, &KeyLine)) {
    let lines = lines(run);
    if lines.is_empty() {
        ui.weak(tr!("This NPC has no keys."));
        return;
    }
    let count = ((ui.available_width() / MIN_COLUMN_WIDTH) as usize).max(1);
    let per_column = lines.len().div_ceil(count).max(MIN_LINES);
    ui.spacing_mut().item_spacing = [12.0, 0.0].into();
    ui.columns(count, |columns| {
        for (index, line) in lines.iter().enumerate() {
            match line {
                Line::Heading { title, help } => {
                    // It goes with its first key.
                    let ui = &mut columns[(index + 1) / per_column];
                    let title = RichText::new(title).font(fonts::bold(12.5)).color(theme::palette(ui).strong);
                    ui.vertical(|ui| {
                        ui.set_min_height(LINE_HEIGHT);
                        hint(ui.add(Label::new(title).truncate()), help)
                    });
                }
                Line::Key(key) => {
                    columns[index / per_column].push_id(index, |ui| show_key(ui, key));
                }
            }
        }
    });
}

impl KeyLine<'_> {
    /// `next_value` is what it has been set to by hand, for the next tick.
    pub fn show(&self, ui: &mut Ui, next_value: Option<&Json>, has_breakpoint: bool, run: Run) -> Response {
        let palette = theme::palette(ui);
        let now = run.value_text(self.value);
        let (old, text, color) = match (next_value, self.before) {
            (Some(next), _) => (Some(now), show_arg(&Arg::Literal(next.clone())), palette.accent),
            (None, Some((old, _))) => (Some(run.value_text(old)), now, palette.running),
            (None, None) => (None, now, palette.text),
        };
        let old = old.map(|old| format!("{old} → ")).unwrap_or_default();
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::click());
        let summary = format!("{} = {old}{text}", self.name);
        let response = named(response, &summary).on_hover_text(summary);

        let painter = ui.painter();
        let is_fresh = self.before.is_some_and(|(_, is_fresh)| is_fresh);
        if is_fresh || response.hovered() {
            let fill = if is_fresh { palette.tint(palette.running) } else { palette.hovered };
            painter.rect_filled(rect.expand2(vec2(2.0, 0.0)), 3.0, fill);
        }
        let (glyph, name_color) = if has_breakpoint { (icon::RECORD, palette.accent) } else { ("", palette.dim) };
        let name = truncated_text(painter, format!("{glyph}{}", self.name), 12.5, name_color, rect.width() * 0.6);
        let room = rect.width() - name.size().x - 8.0;
        let value = truncated_text(painter, text, 12.5, color, room);
        let old = truncated_text(painter, old, 12.5, palette.dim, f32::INFINITY);
        let value_left = rect.right() - value.size().x;
        if old.size().x + value.size().x <= room {
            painter.galley(pos2(value_left - old.size().x, rect.top()), old, palette.dim);
        }
        painter.galley(pos2(value_left, rect.top()), value, color);
        painter.galley(rect.left_top(), name, name_color);
        response
    }
}
