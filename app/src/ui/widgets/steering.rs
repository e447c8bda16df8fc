//! Plays the sandbox's player, by turning keys and clicks into a scenario's events.

use egui::emath::TSTransform;
use egui::{Key, Pos2, Response, Ui, Vec2};
use regraft_formats::{Noise, Property, ScenarioEvent, ThingChange, ThingKind};
use regraft_sandbox::{Actor, Stage};

use crate::ui::look::stage::point;

/// How far the player's blow reaches, and how much it hurts.
const STRIKE_METRES: f32 = 2.0;
pub const STRIKE_DAMAGE: f64 = 20.0;

const WAYS: [([Key; 2], Vec2); 4] = [
    ([Key::W, Key::ArrowUp], Vec2::UP),
    ([Key::A, Key::ArrowLeft], Vec2::LEFT),
    ([Key::S, Key::ArrowDown], Vec2::DOWN),
    ([Key::D, Key::ArrowRight], Vec2::RIGHT),
];

/// What the keys and the mouse do on this stage.
pub fn help(stage: &Stage) -> String {
    match stage.player() {
        Some(player) if stage.things[player].is(Property::Down) => {
            tr!("The player is down. Space: get up · Click: noise")
        }
        Some(_) => tr!("WASD or right-click: walk · Click: noise · Space: strike"),
        None => tr!("Click: noise"),
    }
}

/// An event that changes one thing.
pub fn change_event(name: &str, change: ThingChange) -> ScenarioEvent {
    ScenarioEvent { change: [(name.to_owned(), change)].into(), ..Default::default() }
}

/// The place on the stage that is under a point of the screen, to a tenth of a metre.
pub fn place_at(stage: &Stage, to_screen: TSTransform, on_screen: Pos2) -> [f64; 2] {
    let at = (to_screen.inverse() * on_screen).min(point(stage.size)).max(Pos2::ZERO);
    [at.x, at.y].map(|metres| (f64::from(metres) * 10.0).round() / 10.0)
}

/// A right click on the `ground` sends the player there. A left click makes a noise, if it `may_make_noise`.
pub fn by_pointer(
    ground: &Response,
    stage: &Stage,
    to_screen: TSTransform,
    may_make_noise: bool,
) -> Option<ScenarioEvent> {
    let at = place_at(stage, to_screen, ground.interact_pointer_pos()?);
    if ground.secondary_clicked() {
        let change = ThingChange { walk_to: Some(at), ..Default::default() };
        return Some(change_event(&stage.things[stage.player()?].name, change));
    }
    let is_clicked = ground.clicked_by(egui::PointerButton::Primary);
    (is_clicked && may_make_noise).then(|| ScenarioEvent { noise: Some(Noise::at(at)), ..Default::default() })
}

/// Remembers which keys were held, so that an event is made only when that changes.
#[derive(Default)]
pub struct Steering {
    direction: Vec2,
}

impl Steering {
    /// While it isn't `listening`, no key counts as held.
    pub fn by_keys(&mut self, ui: &Ui, stage: &Stage, is_listening: bool) -> Vec<ScenarioEvent> {
        let Some(player) = stage.player() else {
            return Vec::new();
        };
        let is_listening = is_listening && !ui.input(|input| input.modifiers.command);
        let is_held = |keys: &[Key; 2]| is_listening && ui.input(|input| keys.iter().any(|&key| input.key_down(key)));
        let direction = WAYS.iter().filter(|(keys, _)| is_held(keys)).fold(Vec2::ZERO, |sum, (_, way)| sum + *way);
        let mut events = Vec::new();
        if direction != std::mem::replace(&mut self.direction, direction) {
            // With no direction, the farthest point is where the player stands.
            let goal = stage.farthest_point(player, [direction.x.into(), direction.y.into()]);
            let walk_to = Some(goal.map(|metres| (metres * 100.0).round() / 100.0));
            events.push(change_event(&stage.things[player].name, ThingChange { walk_to, ..Default::default() }));
        }
        let is_strike = |event: &egui::Event| {
            matches!(event, egui::Event::Key { key: Key::Space, pressed: true, repeat: false, .. })
        };
        if is_listening && ui.input(|input| input.events.iter().any(is_strike)) {
            let player_now = &stage.things[player];
            events.extend(if player_now.is(Property::Down) { Some(get_up(player_now)) } else { strike(stage, player) });
        }
        events
    }
}

/// Gives someone who is down all their health back.
fn get_up(actor: &Actor) -> ScenarioEvent {
    let is = actor.thing.is.iter().copied().filter(|&property| property != Property::Down).collect();
    let hurt = actor.health.map(|health| health.now - health.full);
    change_event(&actor.name, ThingChange { is: Some(is), hurt, ..Default::default() })
}

/// Hurts the nearest NPC that is within reach.
fn strike(stage: &Stage, player: usize) -> Option<ScenarioEvent> {
    let distance = |at: [f64; 2]| point(at).distance(point(stage.things[player].thing.at));
    let npcs = stage.things.iter().filter(|actor| actor.thing.kind == ThingKind::Npc);
    let npcs = npcs.filter(|npc| stage.find(&npc.name).is_some_and(|npc| stage.is_in_sight(player, npc)));
    let targets =
        npcs.filter(|npc| npc.health.is_some() && !npc.is(Property::Down) && distance(npc.thing.at) <= STRIKE_METRES);
    let nearest = targets.min_by(|a, b| distance(a.thing.at).total_cmp(&distance(b.thing.at)))?;
    Some(change_event(&nearest.name, ThingChange { hurt: Some(STRIKE_DAMAGE), ..Default::default() }))
}
