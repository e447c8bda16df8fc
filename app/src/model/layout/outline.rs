//! The outline of a branch, which lets neighbouring branches be packed closer than their bounding boxes allow.

use emath::{Rangef, Rect, Vec2};

/// The height of one band.
const BAND: f32 = 8.0;

/// A branch's left and right edge in each band of height, from its top down.
#[derive(Default)]
pub(super) struct Outline {
    bands: Vec<Rangef>,
}

fn band_at(y: f32) -> usize {
    (y / BAND) as usize
}

fn shifted(edges: Rangef, x: f32) -> Rangef {
    Rangef::new(edges.min + x, edges.max + x)
}

impl Outline {
    fn widen(&mut self, band: usize, edges: Rangef) {
        if self.bands.len() <= band {
            self.bands.resize(band + 1, Rangef::NOTHING);
        }
        let old = self.bands[band];
        self.bands[band] = Rangef::new(old.min.min(edges.min), old.max.max(edges.max));
    }

    pub fn add_rect(&mut self, rect: Rect) {
        for band in band_at(rect.top())..=band_at(rect.bottom()) {
            self.widen(band, rect.x_range());
        }
    }

    pub fn bounds(&self) -> Rect {
        let sides = self
            .bands
            .iter()
            .fold(Rangef::NOTHING, |all, edges| Rangef::new(all.min.min(edges.min), all.max.max(edges.max)));
        Rect::from_x_y_ranges(sides, 0.0..=self.bands.len() as f32 * BAND)
    }

    /// Adds `other`, moved sideways by `x`.
    pub fn add_beside(&mut self, other: &Self, x: f32) {
        for (band, &edges) in other.bands.iter().enumerate() {
            self.widen(band, shifted(edges, x));
        }
    }

    /// Adds `other`, moved sideways and down. Each of its bands may then overlap two of these, so it widens both.
    pub fn add_below(&mut self, other: &Self, shift: Vec2) {
        for (band, &edges) in (band_at(shift.y)..).zip(&other.bands) {
            self.widen(band, shifted(edges, shift.x));
            self.widen(band + 1, shifted(edges, shift.x));
        }
    }

    /// How far to the right `next` must move to keep `gap` from this outline in every band.
    pub fn clearance(&self, next: &Self, gap: f32) -> f32 {
        let by_band = self.bands.iter().zip(&next.bands).map(|(own, next)| own.max - next.min + gap);
        by_band.fold(f32::NEG_INFINITY, f32::max)
    }
}
