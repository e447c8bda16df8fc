//! How findings and the two runs of a replay look, in their panels and on the canvas.

use egui_phosphor::regular as icon;
use regraft_sandbox::explore::Fault;

use crate::model::replaying::Side;
use crate::ui::look::theme::{Icon, Palette};

pub fn fault_icon(fault: &Fault, palette: &Palette) -> Icon {
    match fault {
        Fault::Stuck => Icon::new(icon::HOURGLASS_HIGH, palette.error),
        Fault::FlipFlop(_) => Icon::new(icon::ARROWS_CLOCKWISE, palette.error),
        Fault::Breaks(_) => Icon::new(icon::FLASK, palette.error),
        Fault::NeverRuns => Icon::new(icon::GHOST, palette.warning),
        Fault::NotReached => Icon::new(icon::QUESTION, palette.dim),
    }
}

pub fn side_icon(side: Side, palette: &Palette) -> Icon {
    match side {
        Side::Recorded => Icon::new(icon::FILM_STRIP, palette.aborted),
        Side::Replayed => Icon::new(icon::PENCIL_SIMPLE, palette.success),
    }
}

pub fn side_title(side: Side) -> String {
    match side {
        Side::Recorded => tr!("As recorded"),
        Side::Replayed => tr!("With today's trees"),
    }
}
