//! A text field for an expression, which completes keys, functions and enum values.

use egui::{Area, Frame, Key, Modifiers, Order, TextEdit, TextStyle, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{ProjectDoc, Type};

use super::{Row, named, put_cursor};
use crate::model::keys::KeyEntry;
use crate::ui::theme;

const MAX_SUGGESTIONS: usize = 7;

#[derive(Clone, Default)]
struct Completion {
    /// Which characters are being completed.
    word: std::ops::Range<usize>,
    /// Each suggestion's icon, text and explanation.
    suggestions: Vec<(&'static str, String, String)>,
    highlighted: usize,
}

fn suggest(text: &str, cursor: usize, keys: &[KeyEntry], project: &ProjectDoc) -> Completion {
    let before: Vec<char> = text.chars().take(cursor).collect();
    let start =
        before.iter().rposition(|letter| !letter.is_alphanumeric() && *letter != '_').map_or(0, |last| last + 1);
    let typed = before[start..].iter().collect::<String>().to_lowercase();
    let named_keys = keys.iter().map(|key| (icon::DATABASE, key.name.clone(), key.ty.to_string()));
    let enums =
        keys.iter().filter(|key| text.contains(&key.name)).filter_map(|key| match key.ty.item().unwrap_or(&key.ty) {
            Type::Enum(name) => project.enums.get_key_value(name),
            _ => None,
        });
    let values = enums.flat_map(|(name, values)| values.iter().map(|value| (icon::TAG, value.clone(), name.clone())));
    let functions = regraft::functions()
        .iter()
        .map(|function| (icon::FUNCTION, format!("{}(", function.name), format!("{})", function.params)));
    let constants = ["true", "false", "none"].map(|word| (icon::CIRCLE, word.to_owned(), String::new()));
    let mut suggestions: Vec<_> = named_keys.chain(values).chain(functions).chain(constants).collect();
    let is_complete = suggestions.iter().any(|(_, name, _)| name.to_lowercase() == typed);
    suggestions.retain(|(_, name, _)| !typed.is_empty() && !is_complete && name.to_lowercase().starts_with(&typed));
    suggestions.truncate(MAX_SUGGESTIONS);
    Completion { word: start..before.len(), suggestions, highlighted: 0 }
}

/// Gives the new text when it changes. Tab or Enter takes the highlighted suggestion.
pub fn edit(ui: &mut Ui, name: &str, text: &str, keys: &[KeyEntry], project: &ProjectDoc) -> Option<String> {
    let (id, mut edited) = (ui.make_persistent_id(name), text.to_owned());
    let mut completion: Completion = ui.data(|data| data.get_temp(id.with("completion"))).unwrap_or_default();
    let (has_focus, count) = (ui.memory(|memory| memory.has_focus(id)), completion.suggestions.len());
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
                for (index, (glyph, text, detail)) in completion.suggestions.iter().enumerate() {
                    let row = Row::new(glyph, theme::palette(ui).dim, text)
                        .detail(detail)
                        .selected(index == completion.highlighted);
                    taken = taken.or(row.show(ui).clicked().then_some(index));
                }
            })
        });
        is_hovered = list.response.contains_pointer();
    }
    let cursor = output.cursor_range.map(|range| range.primary.index.0);
    if let Some((_, word, _)) = taken.and_then(|index| completion.suggestions.get(index)) {
        let (before, after) = (edited.chars().take(completion.word.start), edited.chars().skip(completion.word.end));
        edited = before.chain(word.chars()).chain(after).collect();
        let end = completion.word.start + word.chars().count();
        put_cursor(ui.ctx(), id, end..end);
        response.request_focus();
        completion = Completion::default();
    } else if response.changed() {
        completion = suggest(&edited, cursor.unwrap_or_default(), keys, project);
    } else if !(is_hovered || (response.has_focus() && cursor == Some(completion.word.end))) {
        completion = Completion::default();
    }
    if completion.suggestions.len() != count {
        ui.ctx().request_repaint();
    }
    ui.data_mut(|data| data.insert_temp(id.with("completion"), completion));
    (edited != text).then_some(edited)
}
