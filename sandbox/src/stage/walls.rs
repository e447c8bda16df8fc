//! The walls of a stage, as lines that nobody sees or walks through.

use glam::DVec2;
use regraft_formats::{Property, ThingKind};

use super::{Actor, CLEARANCE, Stage};

/// Half the width of a door or a window.
const HALF_OPENING: f64 = 0.55;
/// A length that only rounding makes.
const HAIR: f64 = 1e-9;

/// What is trying to get past the walls.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Passer {
    /// Sight, a sound or an arrow. It passes through open doors and open windows.
    Sight,
    /// Someone on foot, who passes through open doors.
    Walker,
}

/// The two ends of one straight piece of wall.
type Line = [DVec2; 2];

#[derive(Clone, PartialEq)]
pub(super) struct Walls(Vec<Line>);

impl Walls {
    /// How far along the way, from 0 to 1, the first wall is. A wall that the way starts or ends on doesn't count.
    pub fn first_hit(&self, from: DVec2, to: DVec2) -> Option<f64> {
        self.0.iter().filter_map(|&wall| crossing(from, to, wall)).reduce(f64::min)
    }

    pub fn is_clear(&self, from: DVec2, to: DVec2) -> bool {
        self.0.iter().all(|&wall| crossing(from, to, wall).is_none())
    }

    /// A way that turned on a wall could go on through it.
    pub fn touch(&self, point: DVec2) -> bool {
        // Each wall is level or upright.
        self.0.iter().any(|&[start, end]| point.distance(point.clamp(start.min(end), start.max(end))) < 1e-6)
    }

    pub fn ends(&self) -> impl Iterator<Item = DVec2> {
        self.0.iter().flatten().copied()
    }
}

fn crossing(from: DVec2, to: DVec2, [start, end]: Line) -> Option<f64> {
    let way = to - from;
    let wall = end - start;
    // Parallel lines give an infinity or a NaN here, which is in neither range.
    let along_way = (start - from).perp_dot(wall) / way.perp_dot(wall);
    let along_wall = (start - from).perp_dot(way) / way.perp_dot(wall);
    ((HAIR..1.0 - HAIR).contains(&along_way) && (-HAIR..=1.0 + HAIR).contains(&along_wall)).then_some(along_way)
}

/// A block's corners, clockwise from the top left, `margin` further out.
pub(super) fn corners_around(block: &Actor, margin: f64) -> [DVec2; 4] {
    let [min, max] = block.corners().map(DVec2::from);
    let min = min - margin;
    let max = max + margin;
    [min, DVec2::new(max.x, min.y), max, DVec2::new(min.x, max.y)]
}

/// What is left of a wall beside the openings that stand on it.
fn without_openings([start, end]: Line, openings: &[DVec2]) -> Vec<Line> {
    let length = start.distance(end);
    let along = (end - start).normalize_or_zero();
    let on_this_wall = openings.iter().filter(|&&at| along.perp_dot(at - start).abs() < CLEARANCE);
    let mut middles: Vec<f64> = on_this_wall.map(|&at| along.dot(at - start)).collect();
    middles.retain(|middle| (0.0..length).contains(middle));
    middles.sort_by(f64::total_cmp);
    let mut pieces = Vec::new();
    let mut from = 0.0;
    for middle in middles {
        if middle - HALF_OPENING > from {
            pieces.push([start + along * from, start + along * (middle - HALF_OPENING)]);
        }
        from = middle + HALF_OPENING;
    }
    if from < length {
        pieces.push([start + along * from, end]);
    }
    pieces
}

impl Stage {
    /// The buildings and the walls.
    pub(super) fn blocks(&self) -> impl Iterator<Item = &Actor> {
        self.things.iter().filter(|actor| actor.thing.kind.default_size().is_some())
    }

    /// The indices of the doors and windows that let `passer` through.
    pub(super) fn openings(&self, passer: Passer) -> impl Iterator<Item = usize> {
        (0..self.things.len()).filter(move |&index| {
            let actor = &self.things[index];
            let is_wide_enough = match actor.thing.kind {
                ThingKind::Door => true,
                ThingKind::Window => passer == Passer::Sight,
                _ => false,
            };
            is_wide_enough && actor.is(Property::Open)
        })
    }

    /// The walls that stop a `passer` who sets out `from` a point. One that it has been put inside of doesn't.
    pub(super) fn walls(&self, passer: Passer, from: DVec2) -> Walls {
        let openings: Vec<DVec2> = self.openings(passer).map(|index| self.things[index].at()).collect();
        let mut lines = Vec::new();
        for block in self.blocks() {
            let [a, b, c, d] = corners_around(block, 0.0);
            let sides = [[a, b], [b, c], [c, d], [d, a]];
            if block.thing.kind == ThingKind::Building {
                lines.extend(sides.into_iter().flat_map(|side| without_openings(side, &openings)));
            } else if !block.contains(from, 0.0) {
                lines.extend(sides);
            }
        }
        Walls(lines)
    }
}
