//! The debugger's sentences, with links to the nodes and ticks in them.

use egui::{RichText, Ui};
use regraft_formats::{Category, tree_file};
use regraft_sandbox::debug::{Part, Piece, Sentence};

use crate::language::translate;
use crate::ui::actions::{Actions, PreviewAction};
use crate::ui::look::theme;
use crate::ui::state::Run;

pub fn show(ui: &mut Ui, sentence: &Sentence, run: Run, actions: &mut Actions) {
    let code_color = theme::palette(ui).category(Category::Blackboard);
    ui.spacing_mut().interact_size.y = 17.0;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = [0.0, 0.0].into();
        let translated = translate(sentence.text);
        let mut pieces = sentence.pieces(&translated).peekable();
        while let Some(piece) = pieces.next() {
            let mut text = run.piece_text(piece);
            // Punctuation after a part goes with it, so that no line starts with a comma or a space.
            if let (Piece::Part(_), Some(Piece::Words(next))) = (piece, pieces.peek_mut()) {
                let rest = next.trim_start_matches([' ', ',', '.', ':', '，', '。', '：']);
                text.push_str(&next[..next.len() - rest.len()]);
                *next = rest;
            }
            // An empty label would send the rest of the line back to its start.
            if text.is_empty() {
                continue;
            }
            let response = match piece {
                Piece::Part(Part::Node(_) | Part::Tick(_)) => ui.link(text),
                Piece::Part(Part::Code(_) | Part::Value(_)) => ui.label(RichText::new(text).color(code_color)),
                Piece::Part(Part::Text(_)) | Piece::Words(_) => ui.label(text),
            };
            if response.clicked() {
                match piece {
                    Piece::Part(Part::Node(node)) => actions.show_node(&tree_file(&node.tree), Some(&node.id)),
                    Piece::Part(Part::Tick(number)) => actions.push(PreviewAction::Seek(*number)),
                    _ => {}
                }
            }
        }
    });
}
