//! The debugger's sentences, with links to the nodes and ticks in them.

use egui::{RichText, Ui};
use regraft_formats::tree_file;
use regraft_sandbox::debug::{Part, Sentence};

use crate::language::translate;
use crate::ui::{Editor, theme};

fn part_text(editor: &Editor, part: &Part) -> String {
    match part {
        Part::Node(node) => editor.node_text(node),
        Part::Tick(number) => tr!("tick {0}", number),
        Part::Value(value) => editor.preview.stage().map_or_else(|| value.to_string(), |stage| stage.show(value)),
        Part::Code(text) => text.clone(),
        Part::Text(text) => crate::language::quoted(text),
    }
}

pub fn plain(editor: &Editor, sentence: &Sentence) -> String {
    sentence
        .pieces(&translate(sentence.text))
        .map(|piece| piece.map_or_else(str::to_owned, |part| part_text(editor, part)))
        .collect()
}

pub fn show(ui: &mut Ui, editor: &mut Editor, sentence: &Sentence) {
    let code = theme::palette(ui).category(regraft_formats::Category::Blackboard);
    ui.spacing_mut().interact_size.y = 17.0;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = [0.0, 0.0].into();
        let translated = translate(sentence.text);
        let mut pieces = sentence.pieces(&translated).peekable();
        while let Some(piece) = pieces.next() {
            let mut text = piece.map_or_else(str::to_owned, |part| part_text(editor, part));
            // What follows a part goes with it, so that no line starts with a comma or a space.
            if let (Ok(_), Some(Err(next))) = (piece, pieces.peek_mut()) {
                let rest = next.trim_start_matches([' ', ',', '.', ':', '，', '。', '：']);
                text.push_str(&next[..next.len() - rest.len()]);
                *next = rest;
            }
            // An empty label would send the rest of the line back to its start.
            if text.is_empty() {
                continue;
            }
            let response = match piece {
                Ok(Part::Node(_) | Part::Tick(_)) => ui.link(text),
                Ok(Part::Code(_) | Part::Value(_)) => ui.label(RichText::new(text).color(code)),
                Ok(Part::Text(_)) | Err(_) => ui.label(text),
            };
            match piece.ok().filter(|_| response.clicked()) {
                Some(Part::Node(node)) => editor.show_node(&tree_file(&node.tree), Some(&node.id)),
                Some(Part::Tick(number)) => editor.preview.seek(*number),
                _ => {}
            }
        }
    });
}
