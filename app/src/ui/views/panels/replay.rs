//! Where an open recording parts from the trees as they are being edited.

use egui::{Button, Label, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_sandbox::debug::deeds_text;

use crate::language::message_of;
use crate::model::replaying::{Parting, Replaying, Side};
use crate::model::{Workspace, recording};
use crate::ui::actions::{Actions, GameAction, ReplayAction};
use crate::ui::look::theme::{self, Icon};
use crate::ui::state::Run;
use crate::ui::views::parts::findings::{side_icon, side_title};
use crate::ui::views::parts::sentence;
use crate::ui::widgets::{Row, empty, heading, icon_button, line, rows, scrolled};

pub fn show(ui: &mut Ui, workspace: &Workspace, run: Run, replaying: Option<&Replaying>, actions: &mut Actions) {
    let Some(replaying) = replaying else { return list_recordings(ui, workspace, actions) };
    let palette = theme::palette(ui);
    let (color, text) = match &replaying.outcome {
        Ok(None) => (
            palette.success,
            tr!("Today's trees decide just as in {0}. Edit one to see what that changes.", replaying.name),
        ),
        Ok(Some(parting)) => {
            (palette.strong, tr!("Today's trees first decide differently at tick {0}.", parting.difference.tick))
        }
        Err(_) if !replaying.can_be_replayed() => {
            (palette.dim, tr!("{0} can only be viewed, since it lacks the game's answers.", replaying.name))
        }
        Err(problems) => (palette.error, problems.first().map(message_of).unwrap_or_default()),
    };
    let close = |ui: &mut Ui| {
        if icon_button(ui, icon::X, &tr!("Close the recording")).clicked() {
            actions.push(GameAction::Leave);
        }
    };
    line(ui, close, |ui| ui.add(Label::new(RichText::new(text).color(color)).truncate()));
    let Some(parting) = replaying.parting() else { return };
    ui.horizontal_wrapped(|ui| {
        if replaying.goes_on {
            ui.weak(tr!("From there on, stubs answer for the game. Its keys and events come as they were recorded."));
            return;
        }
        ui.weak(tr!("From there on, the game's answers are unknown."));
        if ui.small_button(tr!("Go on with stubs")).clicked() {
            actions.push(ReplayAction::GoOn);
        }
    });
    scrolled(ui, |ui| {
        ui.columns_const(|[left, right]| {
            show_branch(left, replaying, parting, Side::Recorded, run, actions);
            show_branch(right, replaying, parting, Side::Replayed, run, actions);
        });
    });
}

fn list_recordings(ui: &mut Ui, workspace: &Workspace, actions: &mut Actions) {
    let names = recording::list(workspace.root());
    if names.is_empty() {
        return empty(
            ui,
            &tr!(
                "Record an NPC in the Game panel, or put a game's recording into the project's recordings folder. Then edit its trees, and see what that would have changed."
            ),
        );
    }
    heading(ui, &tr!("Recordings"), "", |_| ());
    rows(ui, names.len(), None, |ui, index| {
        if Row::new(Icon::new(icon::FILM_STRIP, theme::palette(ui).accent), &names[index]).show(ui).clicked() {
            actions.push(ReplayAction::Open(names[index].clone()));
        }
    });
}

fn show_branch(ui: &mut Ui, replaying: &Replaying, parting: &Parting, side: Side, run: Run, actions: &mut Actions) {
    let Icon { glyph, color } = side_icon(side, theme::palette(ui));
    let deeds = if side == Side::Recorded { &parting.difference.recorded } else { &parting.difference.replayed };
    let title = Button::selectable(replaying.shown == side, (RichText::new(glyph).color(color), side_title(side)));
    ui.horizontal_wrapped(|ui| {
        if crate::ui::widgets::named(ui.add(title), &side_title(side)).on_hover_text(tr!("Show this run")).clicked() {
            actions.push(ReplayAction::Show(side));
        }
        ui.colored_label(color, deeds_text(deeds, &|sentence| run.sentence_text(sentence)));
    });
    ui.vertical(|ui| {
        for part in &parting.branch(side).why {
            sentence::show(ui, part, run, actions);
        }
    });
}
