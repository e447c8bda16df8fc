//! A text field for an expression, which completes keys, functions and enum values.

use egui::{Area, Frame, Key, Modifiers, Order, TextEdit, TextStyle, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{ProjectDoc, Type};

use super::{Row, cancelled, named, put_cursor};
use crate::model::keys::KeyEntry;
use crate::model::kinds::Kinds;
use crate::ui::look::theme::{self, Icon};

const MAX_SUGGESTIONS: usize = 7;

/// What an expression can name.
#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    pub keys: &'a [KeyEntry],
    pub project: &'a ProjectDoc,
    pub kinds: &'a Kinds,
}

#[derive(Clone, Default)]
struct Completion {
    /// Which characters are being completed.
    word: std::ops::Range<usize>,
    suggestions: Vec<Suggestion>,
    highlighted: usize,
}

#[derive(Clone)]
struct Suggestion {
    glyph: &'static str,
    text: String,
    detail: String,
}

fn suggest(text: &str, cursor: usize, words: Vocabulary) -> Completion {
    let Vocabulary { keys, project, kinds } = words;
    let before: Vec<char> = text.chars().take(cursor).collect();
    let start =
        before.iter().rposition(|letter| !letter.is_alphanumeric() && *letter != '_').map_or(0, |last| last + 1);
    let typed = before[start..].iter().collect::<String>().to_lowercase();
    let mut suggestions = Vec::new();
    let mut offer = |glyph, text, detail| suggestions.push(Suggestion { glyph, text, detail });
    for key in keys {
        offer(icon::DATABASE, key.name.clone(), key.ty.to_string());
    }
    // An enum's values are offered once the text names a key of that type.
    for key in keys.iter().filter(|key| text.contains(&key.name)) {
        if let Type::Enum(name) = key.ty.item().unwrap_or(&key.ty) {
            for value in project.enums.get(name).into_iter().flatten() {
                offer(icon::TAG, value.clone(), name.clone());
            }
        }
    }
    for function in kinds.functions() {
        let params: Vec<&str> = function.description.params.keys().map(String::as_str).collect();
        offer(icon::FUNCTION, format!("{}(", function.name), format!("{})", params.join(", ")));
    }
    for function in regraft::functions() {
        offer(icon::FUNCTION, format!("{}(", function.name), format!("{})", function.params));
    }
    for constant in ["true", "false", "none"] {
        offer(icon::CIRCLE, constant.to_owned(), String::new());
    }
    suggestions.retain(|suggestion| suggestion.text.to_lowercase().starts_with(&typed));
    if typed.is_empty() || suggestions.iter().any(|suggestion| suggestion.text.to_lowercase() == typed) {
        suggestions.clear();
    }
    suggestions.truncate(MAX_SUGGESTIONS);
    Completion { word: start..before.len(), suggestions, highlighted: 0 }
}

/// Returns the new text when it changes. Tab or Enter takes the highlighted suggestion, and Escape puts the
/// old text back.
pub fn edit(ui: &mut Ui, name: &str, text: &str, words: Vocabulary) -> Option<String> {
    let id = ui.make_persistent_id(name);
    let mut edited = text.to_owned();
    let mut completion: Completion = ui.data(|data| data.get_temp(id.with("completion"))).unwrap_or_default();
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let count = completion.suggestions.len();
    let mut taken = None;
    if has_focus && count > 0 {
        let is_typing = ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
        let pressed = |key| !is_typing && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        completion.highlighted = (completion.highlighted + count + usize::from(pressed(Key::ArrowDown))
            - usize::from(pressed(Key::ArrowUp)))
            % count;
        taken = (pressed(Key::Tab) || pressed(Key::Enter)).then_some(completion.highlighted);
    }
    let field = TextEdit::singleline(&mut edited)
        .id(id)
        .font(TextStyle::Monospace)
        .lock_focus(count > 0)
        .desired_width(ui.available_width());
    let output = field.margin(egui::Margin::symmetric(4, 4)).show(ui);
    let response = named(output.response.response, name);
    let mut is_hovered = false;
    if count > 0 {
        let area =
            Area::new(id.with("list")).order(Order::Foreground).fixed_pos(response.rect.left_bottom()).fade_in(false);
        let list = area.show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(3).show(ui, |ui| {
                ui.set_width(response.rect.width().max(190.0));
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, Suggestion { glyph, text, detail }) in completion.suggestions.iter().enumerate() {
                    let row = Row::new(Icon::new(glyph, theme::palette(ui).dim), text)
                        .detail(detail)
                        .selected(index == completion.highlighted);
                    if row.show(ui).clicked() {
                        taken.get_or_insert(index);
                    }
                }
            })
        });
        is_hovered = list.response.contains_pointer();
    }
    let cursor = output.cursor_range.map(|range| range.primary.index.0);
    if let Some(Suggestion { text: word, .. }) = taken.and_then(|index| completion.suggestions.get(index)) {
        let before = edited.chars().take(completion.word.start);
        let after = edited.chars().skip(completion.word.end);
        edited = before.chain(word.chars()).chain(after).collect();
        let end = completion.word.start + word.chars().count();
        put_cursor(ui.ctx(), id, end..end);
        response.request_focus();
        completion = Completion::default();
    } else if response.changed() {
        completion = suggest(&edited, cursor.unwrap_or_default(), words);
    } else if !(is_hovered || (response.has_focus() && cursor == Some(completion.word.end))) {
        completion = Completion::default();
    }
    if completion.suggestions.len() != count {
        ui.ctx().request_repaint();
    }
    ui.data_mut(|data| data.insert_temp(id.with("completion"), completion));
    cancelled(&response, text).or((edited != text).then_some(edited))
}
