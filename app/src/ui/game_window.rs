//! The window of `regraft play`: the sandbox as a game, which takes saves as they are made.

use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Panel, RichText, Sense, Ui};
use egui_phosphor::regular as icon;
use regraft::SlotState;
use regraft_formats::ThingKind;
use regraft_sandbox::{Tick, slot_summary};

use super::stage::{Picture, fitted};
use super::{fonts, theme};
use crate::cli::Game;
use crate::language::Language;

pub struct GameWindow {
    game: Game,
    before: Tick,
    now: Tick,
    since_tick: f64,
    last_frame: Instant,
    followed: usize,
    /// What became of the last save, and whether it was taken.
    news: Option<(String, bool)>,
}

impl GameWindow {
    pub fn new(ctx: &Context, game: Game) -> Self {
        fonts::install(ctx);
        theme::install(ctx);
        Language::of_system().apply();
        let now = game.simulation.still();
        Self { game, before: now.clone(), now, since_tick: 0.0, last_frame: Instant::now(), followed: 0, news: None }
    }

    fn advance(&mut self, ctx: &Context) {
        for reload in self.game.take_saves() {
            self.news = Some(match reload.problems.first() {
                Some(problem) => (tr!("The game keeps the last good version. {0}", problem), false),
                None => (tr!("Reloaded {0}", reload.applied.join(", ")), true),
            });
        }
        let dt = self.game.simulation.scenario().dt;
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.since_tick = (self.since_tick + elapsed.as_secs_f64()).min(dt * 8.0);
        while self.since_tick >= dt {
            self.since_tick -= dt;
            match self.game.step() {
                Ok(tick) => self.before = std::mem::replace(&mut self.now, tick),
                // Whoever was reading the ticks has gone.
                Err(_) => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
            }
        }
        ctx.request_repaint_after(Duration::from_millis(16));
    }

    fn status(&self, ui: &mut Ui) {
        let (palette, Some(npc)) = (theme::palette(ui), self.now.npcs.get(self.followed)) else { return };
        ui.horizontal(|ui| {
            let name = self.game.simulation.npc_names().nth(self.followed).map(ToString::to_string);
            ui.label(RichText::new(name.unwrap_or_default()).font(fonts::bold(13.0)));
            ui.weak(tr!("Tick {0}", npc.number));
            for slot in &npc.view.slots {
                let color = if slot.state == SlotState::SwitchPending { palette.running } else { palette.text };
                ui.colored_label(color, format!("{} {}: {}", icon::PLUG, slot.path, slot_summary(slot)));
            }
            ui.add(egui::Label::new(RichText::new(npc.did().join(", ")).weak()).truncate());
        });
        let keys: Vec<_> =
            npc.view.actor.iter().map(|(key, value)| format!("{key} = {}", self.now.stage.show(value))).collect();
        ui.add(egui::Label::new(keys.join("   ")).truncate());
        match &self.news {
            Some((text, is_taken)) => ui.colored_label(
                if *is_taken { palette.success } else { palette.warning },
                crate::language::quoted(text),
            ),
            None => ui.weak(tr!("Save a tree, and the game takes it at the next safe point.")),
        };
    }
}

impl eframe::App for GameWindow {
    /// This also runs while the window is hidden, as it is behind a full-screen editor.
    fn logic(&mut self, ctx: &Context, _frame: &mut eframe::Frame) {
        self.advance(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        Panel::bottom("status").show(ui, |ui| self.status(ui));
        CentralPanel::default_margins().show(ui, |ui| {
            let (stage, names) = (&self.now.stage, self.game.simulation.npc_names().collect::<Vec<_>>());
            let picture = Picture {
                stage,
                before: Some((&self.before.stage, (self.since_tick / self.game.simulation.scenario().dt) as f32)),
                followed: names.get(self.followed).and_then(|name| stage.find(name)),
                to_screen: fitted(stage, ui.max_rect()),
            };
            picture.paint(ui.painter(), theme::palette(ui));
            for (index, actor) in
                stage.things.iter().enumerate().filter(|(_, actor)| actor.thing.kind == ThingKind::Npc)
            {
                if ui.interact(picture.bounds(index), ui.id().with(index), Sense::click()).clicked() {
                    self.followed = names.iter().position(|name| **name == actor.name).unwrap_or_default();
                }
            }
        });
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
