//! A scenario's event, as an icon and in words.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{Arg, Intent, Json, NodeStub, Outcome, Ramp, ScenarioEvent, ThingChange};

use crate::model::label::show_arg;
use crate::ui::look::stage::property_title;
use crate::ui::look::theme::{self, Icon, Palette};
use crate::ui::state::Run;
use crate::ui::widgets::{field, value};

pub fn event_icon(event: &ScenarioEvent, palette: &Palette) -> Icon {
    let change = event.change.values().next();
    if event.noise.is_some() {
        Icon::new(icon::SPEAKER_HIGH, palette.glass)
    } else if change.is_some_and(|change| change.hurt.is_some()) {
        Icon::new(icon::HEART_BREAK, palette.error)
    } else if change.is_some_and(|change| change.walk_to.is_some()) {
        Icon::new(icon::FOOTPRINTS, palette.aborted)
    } else if change.is_some() {
        Icon::new(icon::ARROWS_OUT_CARDINAL, palette.aborted)
    } else if event.fire.is_some() {
        Icon::new(icon::BELL_RINGING, palette.running)
    } else if event.swap.is_some() {
        Icon::new(icon::PLUG, palette.success)
    } else if event.stub.is_some() {
        Icon::new(icon::MASK_HAPPY, palette.aborted)
    } else if !event.ramp.is_empty() {
        Icon::new(icon::CLOCK, palette.accent)
    } else if !event.set.is_empty() {
        Icon::new(icon::DATABASE, palette.accent)
    } else {
        Icon::new(icon::HAND, palette.accent)
    }
}

pub fn forced_text(result: Option<Outcome>) -> String {
    match result {
        Some(Outcome::Success) => tr!("succeeds"),
        Some(Outcome::Failure) => tr!("fails"),
        None => tr!("runs as usual"),
    }
}

pub fn event_text(event: &ScenarioEvent, run: Run) -> String {
    let show = |json: &Json| show_arg(&Arg::Literal(json.clone()));
    let or_none = |text: String| if text.is_empty() { tr!("(none)") } else { text };
    let mut parts = Vec::new();
    parts.extend(event.noise.map(|noise| tr!("Noise at {0}", place_text(noise.at))));
    parts.extend(event.change.iter().flat_map(|(name, change)| change_texts(name, change)));
    parts.extend(event.set.iter().map(|(key, value)| format!("{key} = {}", show(value))));
    parts.extend(event.ramp.iter().map(|(key, ramp)| tr!("{0} changes by {1} a second", key, ramp.per_second)));
    parts.extend(event.fire.iter().map(|fired| tr!("Fire {0}", fired.event)));
    parts.extend(event.tags.iter().map(|tags| tr!("Tags: {0}", or_none(tags.join(", ")))));
    parts.extend(
        event.swap.iter().map(|swap| format!("{} → {}", swap.slot, or_none(swap.tree.clone().unwrap_or_default()))),
    );
    parts.extend(event.group.iter().map(|group| tr!("Group {0}", or_none(group.clone()))));
    parts.extend(event.forget.iter().map(|name| tr!("{0} is gone", name)));
    parts.extend(
        event
            .force
            .iter()
            .map(|force| format!("{} {}", run.text_of_id(&force.tree, &force.node), forced_text(force.result))),
    );
    parts.extend(event.stub.iter().map(|stub| stub_text(stub, run)));
    parts.extend(event.restart.then(|| tr!("Restarts")));
    let text = or_none(parts.join(", "));
    match event.npc.as_deref() {
        None => text,
        Some(Intent::EVERY_NPC) => format!("{}: {text}", tr!("Every NPC")),
        Some(npc) => format!("{npc}: {text}"),
    }
}

/// The fields of a ramp. Returns the new one when it changes.
pub fn edit_ramp(ui: &mut Ui, ramp: Ramp) -> Option<Ramp> {
    let mut number =
        |title: String, help: String, now: f64| field(ui, &title, &help, |ui| value::number(ui, &title, now));
    let per_second = number(tr!("Per second"), tr!("Keeps changing it, as a clock does."), ramp.per_second);
    let wraps_at = number(
        tr!("Wraps at"),
        tr!("It starts again from 0 here. With 0 it never does."),
        ramp.wraps_at.unwrap_or(0.0),
    );
    let edited = Ramp {
        per_second: per_second.unwrap_or(ramp.per_second),
        wraps_at: wraps_at.or(ramp.wraps_at).filter(|&end| end > 0.0),
    };
    (edited != ramp).then_some(edited)
}

fn stub_text(stub: &NodeStub, run: Run) -> String {
    let mut parts: Vec<String> = stub.next.iter().map(|&status| theme::status_word(status.into())).collect();
    parts.extend(stub.result.map(|result| forced_text(Some(result))));
    parts.extend(stub.seconds.map(|seconds| format!("{seconds} s")));
    parts.extend(stub.child.map(|child| format!("{} {}", tr!("Child"), u64::from(child) + 1)));
    parts.extend(stub.writes.iter().map(|(name, value)| format!("{name} = {value}")));
    parts.extend(stub.rolls.iter().map(|roll| format!("{} {roll:.2}", tr!("Rolls"))));
    let what = if parts.is_empty() { tr!("Stub") } else { parts.join(", ") };
    format!("{}: {what}", run.text_of_id(&stub.tree, &stub.node))
}

fn place_text([x, y]: [f64; 2]) -> String {
    format!("({x}, {y})")
}

fn change_texts(name: &str, change: &ThingChange) -> Vec<String> {
    let mut parts = Vec::new();
    parts.extend(change.at.map(|at| tr!("{0} is put at {1}", name, place_text(at))));
    parts.extend(change.walk_to.map(|to| tr!("{0} walks to {1}", name, place_text(to))));
    parts.extend(change.hurt.map(|damage| {
        if damage < 0.0 { tr!("{0} is healed by {1}", name, -damage) } else { tr!("{0} is hurt by {1}", name, damage) }
    }));
    if let Some(properties) = &change.is {
        let titles: Vec<_> = properties.iter().map(|&property| property_title(property)).collect();
        parts.push(format!("{name}: {}", if titles.is_empty() { tr!("(none)") } else { titles.join(", ") }));
    }
    parts
}
