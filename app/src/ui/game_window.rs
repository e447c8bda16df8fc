//! The window of `regraft play`: the sandbox as a game, which takes saves as they are made.

use std::io;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Label, Panel, RichText, Sense, Ui};
use egui_phosphor::regular as icon;
use regraft::{Reload, SlotState};
use regraft_formats::{ScenarioEvent, ThingKind};
use regraft_sandbox::{Simulation, Tick, slot_summary};

use super::look::stage::{Motion, StagePicture, captions, fit_into};
use super::look::{fonts, theme};
use super::widgets::steering::{self, Steering};
use crate::language::{Language, held_files_text, quoted, reworded};

/// After a stall, no more ticks than this are run to catch up.
const MAX_TICKS_A_FRAME: f64 = 8.0;

/// A scenario that the window runs.
pub trait PlayedGame {
    fn simulation(&self) -> &Simulation;

    /// Makes something happen before the next tick, or says why it can't.
    fn schedule(&mut self, event: ScenarioEvent) -> Result<(), String>;

    /// Runs a tick. It fails when whoever was reading the ticks has gone, and the window then closes.
    fn step(&mut self) -> io::Result<Tick>;

    /// Answers the editor, and takes in saved files.
    fn take_saves(&mut self) -> Vec<Reload>;
}

pub struct GameWindow<Game> {
    game: Game,
    previous_tick: Tick,
    tick: Tick,
    seconds_since_tick: f64,
    last_frame: Instant,
    /// The index of the NPC that the status bar is about.
    followed: usize,
    steering: Steering,
    news: Option<News>,
}

/// What became of the last save, or why something couldn't be done.
struct News {
    text: String,
    is_good: bool,
}

impl<Game: PlayedGame> GameWindow<Game> {
    pub fn new(ctx: &Context, game: Game) -> Self {
        fonts::install(ctx);
        theme::install(ctx);
        Language::of_system().apply();
        let tick = game.simulation().state_as_tick();
        Self {
            game,
            previous_tick: tick.clone(),
            tick,
            seconds_since_tick: 0.0,
            last_frame: Instant::now(),
            followed: 0,
            steering: Steering::default(),
            news: None,
        }
    }

    fn advance(&mut self, ctx: &Context) {
        for reload in self.game.take_saves() {
            let reloaded = || tr!("Reloaded {0}", reload.applied.join(", "));
            let about_scenario = reload.problems.iter().find(|problem| problem.file.ends_with(".scenario.json"));
            let text =
                held_files_text(&reload).or(about_scenario.map(crate::language::message_of)).unwrap_or_else(reloaded);
            self.news = Some(News { text, is_good: reload.held.is_empty() });
        }
        let dt = self.game.simulation().scenario().dt;
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.seconds_since_tick = (self.seconds_since_tick + elapsed.as_secs_f64()).min(dt * MAX_TICKS_A_FRAME);
        while self.seconds_since_tick >= dt {
            self.seconds_since_tick -= dt;
            match self.game.step() {
                Ok(tick) => self.previous_tick = std::mem::replace(&mut self.tick, tick),
                Err(_) => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
            }
        }
        ctx.request_repaint_after(Duration::from_millis(16));
    }

    fn show_status(&self, ui: &mut Ui) {
        let Some(npc) = self.tick.npcs.get(self.followed) else { return };
        let palette = theme::palette(ui);
        ui.horizontal(|ui| {
            let name = self.game.simulation().npc_names().nth(self.followed).map(ToString::to_string);
            ui.label(RichText::new(name.unwrap_or_default()).font(fonts::bold(13.0)));
            ui.weak(tr!("Tick {0}", npc.number));
            for slot in &npc.view.slots {
                let color = if slot.state == SlotState::SwitchPending { palette.running } else { palette.text };
                ui.colored_label(color, format!("{} {}: {}", icon::PLUG, slot.path, slot_summary(slot)));
            }
            ui.add(Label::new(RichText::new(npc.did().join(", ")).weak()).truncate());
        });
        ui.add(Label::new(RichText::new(steering::help(&self.tick.stage)).weak()).truncate());
        let keys: Vec<_> =
            npc.view.actor.iter().map(|(key, value)| format!("{key} = {}", self.tick.stage.show(value))).collect();
        ui.add(Label::new(keys.join("   ")).truncate());
        if let Some(news) = &self.news {
            ui.colored_label(if news.is_good { palette.success } else { palette.warning }, quoted(&news.text));
        } else {
            ui.weak(tr!("Save a tree, and the game takes it at the next safe point."));
        }
    }

    fn show_stage(&mut self, ui: &mut Ui) {
        let stage = &self.tick.stage;
        let names: Vec<_> = self.game.simulation().npc_names().collect();
        let progress = (self.seconds_since_tick / self.game.simulation().scenario().dt) as f32;
        let picture = StagePicture {
            stage,
            motion: Some(Motion { from: &self.previous_tick.stage, progress }),
            followed: names.get(self.followed).and_then(|name| stage.find(name)),
            captions: &captions(&self.tick, self.game.simulation()),
            to_screen: fit_into(stage, ui.max_rect()),
        };
        let ground = ui.interact(ui.max_rect(), ui.id().with("ground"), Sense::CLICK);
        let mut events = self.steering.by_keys(ui, stage, true);
        events.extend(steering::by_pointer(&ground, stage, picture.to_screen, true));
        picture.paint(&ui.painter_at(ui.max_rect()), theme::palette(ui));
        for (index, actor) in stage.things.iter().enumerate() {
            let is_npc = actor.thing.kind == ThingKind::Npc;
            if is_npc && ui.interact(picture.bounds(index), ui.id().with(index), Sense::click()).clicked() {
                self.followed = names.iter().position(|name| **name == actor.name).unwrap_or_default();
            }
        }
        for event in events {
            if let Err(cause) = self.game.schedule(event) {
                self.news = Some(News { text: reworded(&cause), is_good: false });
            }
        }
    }
}

impl<Game: PlayedGame> eframe::App for GameWindow<Game> {
    /// This also runs while the window is hidden, as it is behind a full-screen editor.
    fn logic(&mut self, ctx: &Context, _frame: &mut eframe::Frame) {
        self.advance(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        Panel::bottom("status").show(ui, |ui| self.show_status(ui));
        CentralPanel::default_margins().show(ui, |ui| self.show_stage(ui));
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
