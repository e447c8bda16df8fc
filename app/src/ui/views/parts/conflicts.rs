//! Merge conflicts, each with a button for either side.

use std::cell::LazyCell;

use egui::{Button, Label, RichText, Sense, TextWrapMode, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Document, Side, SourceFile, merge};

use crate::model::changes::Names;
use crate::model::kinds::Kinds;
use crate::ui::actions::Actions;
use crate::ui::look::theme;

/// The rest come into view as these are settled.
const MAX_SHOWN: usize = 50;
/// A rough width, to guess whether a button fits on a line.
const LETTER_WIDTH: f32 = 7.0;

/// Shows all of a file's conflicts, or those of one node.
pub fn show(ui: &mut Ui, file: &SourceFile, of_node: Option<&str>, kinds: &Kinds, actions: &mut Actions) {
    let Ok(document) = file.document() else { return };
    let names = LazyCell::new(|| Names::new(document, kinds));
    let conflicts = document.conflicts().iter().enumerate();
    let wanted = conflicts.filter(|(_, conflict)| of_node.is_none() || conflict.node() == of_node);
    for (index, conflict) in wanted.take(MAX_SHOWN) {
        let (subject, [ours, theirs]) = names.conflict(conflict);
        let title = RichText::new(format!("{} {subject}", icon::GIT_MERGE)).color(theme::palette(ui).error);
        if ui.add(Label::new(title).sense(Sense::CLICK)).clicked() {
            actions.show_node(file.path(), conflict.node());
        }
        ui.horizontal_wrapped(|ui| {
            for (side, text) in [(Side::Ours, tr!("Ours: {0}", ours)), (Side::Theirs, tr!("Theirs: {0}", theirs))] {
                // A short button moves to the next line whole. A long one wraps its text, to stay inside the panel.
                let fits = text.chars().count() as f32 * LETTER_WIDTH < ui.max_rect().width();
                let wrap_mode = if fits { TextWrapMode::Extend } else { TextWrapMode::Wrap };
                if ui.add(Button::new(text).wrap_mode(wrap_mode)).clicked() {
                    replace(file, merge::settle(document, side, |other| other == index), actions);
                }
            }
            if conflict.can_be_kept_as_is()
                && ui.add(Button::new(tr!("Keep as it is")).wrap_mode(TextWrapMode::Extend)).clicked()
            {
                replace(file, Some(merge::keep_as_is(document, |other| other == index)), actions);
            }
        });
    }
}

fn replace(file: &SourceFile, settled: Option<Document>, actions: &mut Actions) {
    let path = file.path().to_owned();
    actions.edit_sources(tr!("Settle a conflict"), move |sources, _| {
        let settled = settled.ok_or_else(|| tr!("That would make the tree too deep."))?;
        sources.insert(SourceFile::unsaved(&path, settled));
        Ok(())
    });
}
