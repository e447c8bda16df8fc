//! Who sees and hears what.

use std::f64::consts::{PI, TAU};

use glam::DVec2;
use regraft_formats::{Noise, Property, ThingKind};

use super::Stage;
use super::walls::Passer;

/// Someone this near is noticed even from behind, or in a bush.
const TOUCH: f64 = 1.2;
/// How near to a bush's middle a player is hidden in it.
const COVER: f64 = 0.7;
/// How long a noise stays in the picture.
const NOISE_SECONDS: f64 = 1.0;

/// A vision cone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    /// How far it reaches.
    pub distance: f64,
    /// How wide it is, in radians.
    pub angle: f64,
    /// Whether an enemy was in it at the last look.
    pub has_found: bool,
}

impl Stage {
    /// Whether no wall stands between two things.
    pub fn is_in_sight(&self, a: usize, b: usize) -> bool {
        let [from, to] = [a, b].map(|thing| self.things[thing].at());
        self.walls(Passer::Sight, from).is_clear(from, to)
    }

    /// Whether `thing` is in the vision cone of `who`, and neither behind a wall nor hidden. One who has never
    /// looked out has no cone, and sees nothing.
    pub(crate) fn sees(&self, who: usize, thing: usize) -> bool {
        let Some(sight) = self.things[who].sight else { return false };
        let way = self.things[thing].at() - self.things[who].at();
        let is_ahead = || DVec2::from_angle(self.things[who].facing).angle_to(way).abs() <= sight.angle / 2.0;
        let is_noticeable = way.length() <= TOUCH || (is_ahead() && !self.is_hidden(thing));
        way.length() <= sight.distance && is_noticeable && self.is_in_sight(who, thing)
    }

    /// Whether `thing` is a player in a bush.
    pub fn is_hidden(&self, thing: usize) -> bool {
        let mut bushes = (0..self.things.len()).filter(|&other| self.things[other].thing.kind == ThingKind::Bush);
        self.things[thing].thing.kind == ThingKind::Player && bushes.any(|bush| self.distance(bush, thing) <= COVER)
    }

    /// The nearest player or enemy that `who` sees.
    pub(crate) fn enemy_in_sight(&self, who: usize) -> Option<usize> {
        let is_enemy = |&thing: &usize| {
            let actor = &self.things[thing];
            matches!(actor.thing.kind, ThingKind::Player | ThingKind::Enemy) && !actor.is(Property::Down)
        };
        let seen = (0..self.things.len()).filter(is_enemy).filter(|&thing| self.sees(who, thing));
        seen.min_by(|&a, &b| self.distance(who, a).total_cmp(&self.distance(who, b)))
    }

    /// The far edge of a vision cone as walls cut it off, from one side to the other, for an eye `at` a place.
    pub fn edge_of_sight(&self, at: [f64; 2], facing: f64, sight: Sight) -> Vec<[f64; 2]> {
        const RAYS_A_TURN: f64 = 72.0;
        let at = DVec2::from(at);
        let walls = self.walls(Passer::Sight, at);
        let half = sight.angle.clamp(0.0, TAU) / 2.0;
        let rays = (RAYS_A_TURN * half / PI).ceil().max(1.0) as u32;
        let mut angles: Vec<f64> =
            (0..=rays).map(|ray| half * (2.0 * f64::from(ray) / f64::from(rays) - 1.0)).collect();
        // A ray on each side of a wall's end gives its shadow a sharp edge.
        for end in walls.ends().filter(|&end| end != at) {
            let angle = DVec2::from_angle(facing).angle_to(end - at);
            angles.extend([angle - 1e-3, angle + 1e-3].into_iter().filter(|angle| angle.abs() < half));
        }
        angles.sort_by(f64::total_cmp);
        let distance = sight.distance.min(DVec2::from(self.size).length()).max(0.0);
        let ray_end = |angle: f64| {
            let far = at + DVec2::from_angle(facing + angle) * distance;
            at.lerp(far, walls.first_hit(at, far).unwrap_or(1.0)).into()
        };
        angles.into_iter().map(ray_end).collect()
    }

    pub(crate) fn hears(&self, who: usize, noise: Noise) -> bool {
        let at = self.things[who].at();
        let is_muffled = !self.walls(Passer::Sight, noise.at.into()).is_clear(noise.at.into(), at);
        let reach = if is_muffled { noise.radius / 2.0 } else { noise.radius };
        !self.things[who].is(Property::Down) && at.distance(noise.at.into()) <= reach
    }

    pub(crate) fn fade_noises(&mut self, seconds: f64) {
        self.noises.retain_mut(|(_, age)| {
            *age += seconds;
            *age < NOISE_SECONDS
        });
    }
}
