//! What exploring has found, and how far it has got.

use std::sync::atomic::Ordering;

use egui::{CollapsingHeader, Label, ProgressBar, RichText, Ui};
use egui_phosphor::regular as icon;
use regraft_sandbox::debug::{finding_text, search_text};
use regraft_sandbox::explore::{Extent, Finding, Report};

use crate::language::quoted;
use crate::model::exploration::Exploration;
use crate::ui::actions::{Actions, ExploreAction};
use crate::ui::commands::{Availability, Command};
use crate::ui::look::theme;
use crate::ui::state::{Documents, Run};
use crate::ui::views::parts::findings::fault_icon;
use crate::ui::widgets::{Row, empty, icon_button, line, scrolled};

pub fn show(ui: &mut Ui, documents: Documents, run: Run, exploration: Option<&Exploration>, actions: &mut Actions) {
    ui.horizontal(|ui| match exploration {
        Some(running @ Exploration { report: None, .. }) => show_progress(ui, running, actions),
        _ => {
            for command in [Command::ExploreTree, Command::ExploreProject] {
                let button = egui::Button::new(command.title());
                if ui.add_enabled(Availability::new(documents, run).allows(command), button).clicked() {
                    actions.push(command);
                }
            }
            if let Some(done) = exploration {
                show_summary(ui, done, documents);
            }
        }
    });
    let Some(exploration) = exploration else {
        return empty(
            ui,
            &tr!(
                "Exploring tries every input on a tree. It finds where an NPC gets stuck or flip-flops, what never runs, and what breaks your tests of intent."
            ),
        );
    };
    let Some(report) = &exploration.report else { return };
    scrolled(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (place, finding) in exploration.findings(false) {
            show_finding(ui, place, finding, false, run, actions);
        }
        let dismissed_count = exploration.findings(true).count();
        if dismissed_count > 0 {
            CollapsingHeader::new(tr!("Dismissed: {0}", dismissed_count)).id_salt("dismissed").show(ui, |ui| {
                for (place, finding) in exploration.findings(true) {
                    show_finding(ui, place, finding, true, run, actions);
                }
            });
        }
        show_searches(ui, report, run);
    });
}

fn show_progress(ui: &mut Ui, exploration: &Exploration, actions: &mut Actions) {
    if ui.button(tr!("Stop")).clicked() {
        actions.push(ExploreAction::Stop);
    }
    let progress = &exploration.progress;
    let [done, total, states] =
        [&progress.done, &progress.total, &progress.states].map(|count| count.load(Ordering::Relaxed));
    let text = tr!("Search {0} of {1}, {2} states", (done + 1).min(total), total, states);
    ui.add(ProgressBar::new(done as f32 / total.max(1) as f32).text(text));
    ui.ctx().request_repaint_after_secs(0.1);
}

fn show_summary(ui: &mut Ui, exploration: &Exploration, documents: Documents) {
    let palette = theme::palette(ui);
    let count = exploration.findings(false).count();
    let (color, mut text) = if count == 0 {
        (palette.success, tr!("Nothing was found"))
    } else {
        (palette.warning, tr!("Findings: {0}", count))
    };
    let is_behind = exploration.revision != documents.workspace.revision();
    if is_behind {
        text = tr!("{0}, before the last edit", text);
    }
    ui.add(Label::new(RichText::new(text).color(if is_behind { palette.dim } else { color })).truncate());
}

fn show_finding(ui: &mut Ui, place: usize, finding: &Finding, is_dismissed: bool, run: Run, actions: &mut Actions) {
    let text = finding_text(finding, &|sentence| run.sentence_text(sentence));
    let mut chosen = None;
    let buttons = |ui: &mut Ui| {
        let (glyph, title) =
            if is_dismissed { (icon::EYE, tr!("Bring back")) } else { (icon::EYE_SLASH, tr!("Dismiss for good")) };
        if icon_button(ui, glyph, &title).clicked() {
            chosen = Some(ExploreAction::SetDismissed(place, !is_dismissed));
        }
        if finding.witness.is_some() && ui.small_button(tr!("Keep as a test")).clicked() {
            chosen = Some(ExploreAction::Keep(place));
        }
    };
    let row = |ui: &mut Ui| {
        Row::new(fault_icon(&finding.fault, theme::palette(ui)), &text)
            .detail(&finding.node.tree)
            .faint(is_dismissed)
            .show(ui)
    };
    if ui.push_id(place, |ui| line(ui, buttons, row)).inner.clicked() {
        chosen = Some(ExploreAction::Open(place));
    }
    if let Some(action) = chosen {
        actions.push(action);
    }
}

fn show_searches(ui: &mut Ui, report: &Report, run: Run) {
    let is_whole = |extent: &Extent| matches!(extent, Extent::Complete | Extent::AllButTimings | Extent::Found);
    let whole_count = report.searches.iter().filter(|search| is_whole(&search.extent)).count();
    let title = tr!("Searches that got through: {0} of {1}", whole_count, report.searches.len());
    CollapsingHeader::new(title).id_salt("searches").show(ui, |ui| {
        for search in &report.searches {
            let palette = theme::palette(ui);
            let text = quoted(&search_text(search, &|sentence| run.sentence_text(sentence)));
            ui.add(
                Label::new(RichText::new(text).color(if is_whole(&search.extent) {
                    palette.dim
                } else {
                    palette.text
                }))
                .wrap(),
            );
        }
    });
}
