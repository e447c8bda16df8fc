//! What a game did with a save, in words.

use regraft::live::protocol::{SaveReport, Waiting};
use regraft::{Loss, LossCause, LossKind, NodeRef};

use super::Run;
use crate::language::{held_files_text, reworded};

/// The counts, such as "37 NPCs kept their place, 2 waiting for Leap Slam", and then a line for each cause.
pub fn save_lines(run: Run, report: &SaveReport) -> Vec<String> {
    let mut lines = Vec::new();
    let counts = counts(run, report);
    if !counts.is_empty() {
        lines.push(counts.join(", "));
    }
    lines.extend(held_files_text(&report.reload));
    if let Some((count, cause)) = &report.kept {
        lines.push(tr!("{0} kept the old tree: {1}", count, reworded(cause)));
    }
    lines.extend(report.reload.lost.iter().map(|loss| loss_line(run, &tr!("The world"), loss)));
    for counted in &report.losses {
        let who = if counted.count == 1 { tr!("1 NPC") } else { tr!("{0} NPCs", counted.count) };
        lines.push(loss_line(run, &who, &counted.loss));
    }
    lines
}

/// Whether a value or a chosen tree is lost. An action that has been edited away is what the designer meant.
pub fn has_lost_data(report: &SaveReport) -> bool {
    !report.reload.lost.is_empty() || report.losses.iter().any(|counted| counted.loss.kind != LossKind::Action)
}

fn counts(run: Run, report: &SaveReport) -> Vec<String> {
    let mut counts = Vec::new();
    match report.updated.saturating_sub(report.restarted) {
        0 => {}
        1 => counts.push(tr!("1 NPC kept its place")),
        count => counts.push(tr!("{0} NPCs kept their place", count)),
    }
    match report.restarted {
        0 => {}
        1 => counts.push(tr!("1 NPC restarted")),
        count => counts.push(tr!("{0} NPCs restarted", count)),
    }
    if counts.is_empty() && !report.reload.applied.is_empty() && report.reload.held.is_empty() {
        let concerns_nobody = report.waiting.is_empty() && report.kept.is_none();
        counts.push(if concerns_nobody {
            tr!("The game took the save. No NPC runs it now.")
        } else {
            tr!("Saved into the game")
        });
    }
    for Waiting { action, count, .. } in &report.waiting {
        let awaited = match action {
            Some((node, kind)) => run.node_text_of_kind(node, Some(kind)),
            None => tr!("a safe point"),
        };
        counts.push(tr!("{0} waiting for {1}", count, awaited));
    }
    counts
}

fn loss_line(run: Run, who: &str, loss: &Loss) -> String {
    let what = match loss.kind {
        LossKind::Action => {
            let node = NodeRef { tree: loss.tree.clone(), mount: "".into(), id: loss.name.clone() };
            tr!("{0} left {1} in {2}", who, run.node_text_of_kind(&node, Some(&loss.value)), loss.tree)
        }
        LossKind::Key => tr!("{0} lost the key {1} = {2}", who, loss.name, loss.value),
        LossKind::Slot => tr!("{0} lost {1} from the slot {2}", who, loss.value, loss.name),
        _ => return format!("{who}: {loss}"),
    };
    let cause = match loss.cause {
        LossCause::Removed => tr!("it was removed"),
        LossCause::Displaced => tr!("it no longer runs beside the others"),
        LossCause::Stopped => tr!("a new or changed node above it stopped it"),
        LossCause::Misfit => tr!("it no longer fits"),
        other => other.to_string(),
    };
    format!("{what}: {cause}")
}
