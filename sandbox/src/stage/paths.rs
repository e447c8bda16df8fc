//! Walking around walls.

use std::cell::{OnceCell, RefCell};
use std::f64::consts::FRAC_PI_4;
use std::rc::Rc;

use glam::DVec2;
use pathfinding::directed::astar::astar;
use regraft_formats::{Property, ThingKind};

use super::walls::{Passer, Walls, corners_around};
use super::{CLEARANCE, Goal, Stage};

/// Metres a second, for whoever an event sends somewhere.
const SENT_SPEED: f64 = 3.0;
/// How near to a wall someone stops who walks straight at it.
const ELBOW_ROOM: f64 = 0.35;

/// How a walk stands after a step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Walk {
    OnItsWay,
    Arrived,
    NoWay,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Start,
    /// With its index in [`Map::points`].
    Turn(usize),
    End,
}

/// The places at which a way may turn, and which of them can be walked between.
struct Map {
    walls: Walls,
    points: Vec<DVec2>,
    /// One for each point, worked out when a search first gets there.
    neighbours: Vec<OnceCell<Vec<usize>>>,
}

impl Map {
    /// Walls seldom change from one walk to the next, so the last map is kept.
    fn of(walls: Walls, points: Vec<DVec2>) -> Rc<Self> {
        thread_local!(static LAST: RefCell<Option<Rc<Map>>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| {
            last.take_if(|map| map.walls != walls || map.points != points);
            last.get_or_insert_with(|| Rc::new(Self { neighbours: vec![OnceCell::new(); points.len()], walls, points }))
                .clone()
        })
    }

    fn in_view_of(&self, from: DVec2) -> Vec<usize> {
        let is_in_view = |point: DVec2| self.walls.is_clear(from, point) && !self.walls.touch(point);
        (0..self.points.len()).filter(|&index| is_in_view(self.points[index])).collect()
    }

    fn neighbours(&self, index: usize) -> &[usize] {
        self.neighbours[index].get_or_init(|| self.in_view_of(self.points[index]))
    }
}

/// The search needs whole numbers.
fn micrometres(from: DVec2, to: DVec2) -> u64 {
    (from.distance(to) * 1e6) as u64
}

impl Stage {
    fn holds(&self, point: DVec2) -> bool {
        point.cmpge(DVec2::ZERO).all() && point.cmple(self.size.into()).all()
    }

    /// The place nearest to `point` that someone can stand at: on the stage, and beside a wall rather than in it.
    pub(crate) fn goal_at(&self, point: DVec2) -> Goal {
        let point = point.clamp(DVec2::ZERO, self.size.into());
        let mut solid = self.blocks().filter(|block| block.thing.kind == ThingKind::Wall);
        let Some(wall) = solid.find(|wall| wall.contains(point, ELBOW_ROOM / 2.0)) else { return Goal::exactly(point) };
        let [min, _, max, _] = corners_around(wall, ELBOW_ROOM);
        let beside = [point.with_x(min.x), point.with_x(max.x), point.with_y(min.y), point.with_y(max.y)];
        let nearest = beside.into_iter().filter(|&side| self.holds(side)).min_by_key(|&side| micrometres(point, side));
        Goal::exactly(nearest.unwrap_or(point))
    }

    /// The places at which a shortest way may turn: off each block's corners, and on both sides of each open door.
    fn turning_points(&self) -> Vec<DVec2> {
        let mut points: Vec<DVec2> = self.blocks().flat_map(|block| corners_around(block, CLEARANCE)).collect();
        for door in self.openings(Passer::Walker) {
            let outward = self.outward(door).map_or(DVec2::ZERO, DVec2::from) * CLEARANCE;
            points.extend([self.things[door].at() + outward, self.things[door].at() - outward]);
        }
        points.retain(|&point| self.holds(point));
        points
    }

    /// The turns of the shortest way between two points. None if walls bar every way.
    fn find_turns(&self, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
        let walls = self.walls(Passer::Walker, from);
        if walls.is_clear(from, to) {
            return Some(Vec::new());
        }
        let map = Map::of(walls, self.turning_points());
        let place = |step: Step| match step {
            Step::Start => from,
            Step::Turn(index) => map.points[index],
            Step::End => to,
        };
        let onward = |&here: &Step| {
            let turns = match here {
                Step::Turn(index) => map.neighbours(index).to_vec(),
                Step::Start | Step::End => map.in_view_of(place(here)),
            };
            let end = map.walls.is_clear(place(here), to).then_some(Step::End);
            let steps = end.into_iter().chain(turns.into_iter().map(Step::Turn));
            steps.map(move |next| (next, micrometres(place(here), place(next))))
        };
        let (path, _length) =
            astar(&Step::Start, onward, |&here| micrometres(place(here), to), |&here| here == Step::End)?;
        Some(path[1..path.len() - 1].iter().map(|&turn| place(turn)).collect())
    }

    /// Moves `who` up to `step` along the shortest way to `goal`.
    pub(crate) fn walk(&mut self, who: usize, goal: Goal, step: f64) -> Walk {
        let Some(turns) = self.find_turns(self.things[who].at(), goal.point) else { return Walk::NoWay };
        let mut step_left = step.max(0.0);
        for leg in turns.into_iter().map(Goal::exactly).chain([goal]) {
            let from = self.things[who].at();
            let length = (from.distance(leg.point) - leg.within).max(0.0);
            self.things[who].face(leg.point);
            self.place(who, from.move_towards(leg.point, length.min(step_left)));
            if length > step_left + 1e-4 {
                return Walk::OnItsWay;
            }
            step_left = (step_left - length).max(0.0);
        }
        // A goal beyond the edge of the stage is never reached.
        if self.things[who].at().distance(goal.point) <= goal.within + 1e-4 { Walk::Arrived } else { Walk::OnItsWay }
    }

    /// Moves `who` by `step` in a `direction`, or as nearly in it as walls allow.
    pub(crate) fn run_towards(&mut self, who: usize, direction: DVec2, step: f64) {
        let from = self.things[who].at();
        let step = step.max(0.0).min(DVec2::from(self.size).length());
        let walls = self.walls(Passer::Walker, from);
        let mut ways = [0.0, 1.0, -1.0, 2.0, -2.0].map(|eighths| DVec2::from_angle(eighths * FRAC_PI_4)).into_iter();
        if let Some(turn) = ways.find(|turn| walls.is_clear(from, from + turn.rotate(direction) * (step + ELBOW_ROOM)))
        {
            let to = from + turn.rotate(direction) * step;
            self.things[who].face(to);
            self.place(who, to);
        }
    }

    /// How far `who` could walk straight on in a `direction`, before a wall or the edge of the stage.
    pub fn farthest_point(&self, who: usize, direction: [f64; 2]) -> [f64; 2] {
        let from = self.things[who].at();
        let direction = DVec2::from(direction).normalize_or_zero();
        let to_edge = |axis: usize| match direction[axis] {
            0.0 => f64::INFINITY,
            ..0.0 => -from[axis] / direction[axis],
            _ => (self.size[axis] - from[axis]) / direction[axis],
        };
        let mut length = to_edge(0).min(to_edge(1)).min(DVec2::from(self.size).length());
        length *= self.walls(Passer::Walker, from).first_hit(from, from + direction * length).unwrap_or(1.0);
        (from + direction * (length - ELBOW_ROOM).max(0.0)).into()
    }

    /// Moves everyone whom an event has sent somewhere. One who has no way there stays.
    pub(crate) fn walk_to_destinations(&mut self, seconds: f64) {
        for who in 0..self.things.len() {
            let Some(destination) = self.things[who].destination else { continue };
            let is_down = self.things[who].is(Property::Down);
            if is_down || self.walk(who, self.goal_at(destination.into()), SENT_SPEED * seconds) != Walk::OnItsWay {
                self.things[who].destination = None;
            }
        }
    }
}
