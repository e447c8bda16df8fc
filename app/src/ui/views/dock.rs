//! The panels' places, which the designer can rearrange.

use egui::{Color32, RichText, Stroke, Ui, UiBuilder, Visuals, WidgetText};
use egui_tiles::{
    Container, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse,
};
use regraft_formats::Problem;
use serde::{Deserialize, Serialize};

use crate::ui::look::theme::{self, Palette};
use crate::ui::state::Pane;

#[derive(Serialize, Deserialize)]
pub struct Dock(Tree<Pane>);

impl Default for Dock {
    fn default() -> Self {
        use LinearDir::{Horizontal, Vertical};
        let mut tiles = Tiles::default();
        let mut tabs = |panes: &[Pane]| {
            let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
            tiles.insert_tab_tile(panes)
        };
        let library = tabs(&[Pane::Palette, Pane::Outline]);
        let project = tabs(&[Pane::Project]);
        let canvas = tabs(&[Pane::Canvas, Pane::Archetypes, Pane::Definitions, Pane::GameNodes]);
        let scene = tabs(&[Pane::Scene, Pane::Game]);
        let details = tabs(&[Pane::Inspector, Pane::Keys, Pane::Scenario, Pane::Stubs]);
        let log = tabs(&[
            Pane::Timeline,
            Pane::Problems,
            Pane::Search,
            Pane::Tests,
            Pane::Explore,
            Pane::Replay,
            Pane::Changes,
        ]);
        let why = tabs(&[Pane::Why]);
        let blackboards = tabs(&[Pane::Blackboards]);

        let mut split = |direction, shares: &[(TileId, f32)]| {
            let mut linear = Linear::new(direction, shares.iter().map(|(tile, _)| *tile).collect());
            for &(tile, share) in shares {
                linear.shares.set_share(tile, share);
            }
            tiles.insert_container(linear)
        };
        let left = split(Vertical, &[(library, 0.62), (project, 0.38)]);
        let right = split(Vertical, &[(scene, 0.47), (details, 0.53)]);
        let top = split(Horizontal, &[(canvas, 0.7), (right, 0.3)]);
        let bottom = split(Horizontal, &[(log, 0.5), (why, 0.2), (blackboards, 0.3)]);
        let rest = split(Vertical, &[(top, 0.725), (bottom, 0.275)]);
        let root = split(Horizontal, &[(left, 0.15), (rest, 0.85)]);
        Self(Tree::new("panels", root, tiles))
    }
}

impl Dock {
    /// One that an older version stored may lack some.
    pub fn has_every_pane(&self) -> bool {
        Pane::ALL.iter().all(|pane| self.0.tiles.find_pane(pane).is_some())
    }

    pub(super) fn bring_to_front(&mut self, wanted: Pane) {
        self.0.make_active(|_, tile| matches!(tile, Tile::Pane(pane) if *pane == wanted));
    }

    /// Makes two panels change places, and shows both.
    pub(super) fn swap(&mut self, a: Pane, b: Pane) {
        let tiles = &mut self.0.tiles;
        if let (Some(place_of_a), Some(place_of_b)) = (tiles.find_pane(&a), tiles.find_pane(&b)) {
            tiles.insert(place_of_a, Tile::Pane(b));
            tiles.insert(place_of_b, Tile::Pane(a));
        }
        self.bring_to_front(a);
        self.bring_to_front(b);
    }

    /// `problems` are counted in the title of their panel.
    pub(super) fn show(&mut self, ui: &mut Ui, problems: &[&Problem], show_pane: impl FnMut(&mut Ui, Pane)) {
        self.give_panes_tabs();
        self.0.ui(&mut DockBehavior { palette: theme::palette(ui), problems, show_pane }, ui);
    }

    /// Every panel has a tab to drag it by, except the canvas when it is alone: it has tabs of its own, for files.
    fn give_panes_tabs(&mut self) {
        let tiles = &mut self.0.tiles;
        for pane in Pane::ALL {
            let Some(tile) = tiles.find_pane(&pane) else { continue };
            let Some(parent) = tiles.parent_of(tile) else { continue };
            match (tiles.get_container(parent), pane) {
                (Some(Container::Tabs(tabs)), Pane::Canvas) if tabs.children.len() == 1 => {
                    tiles.remove(tile);
                    tiles.insert(parent, Tile::Pane(pane));
                }
                (Some(Container::Tabs(_)), _) | (_, Pane::Canvas) => {}
                _ => {
                    let inner = tiles.insert_pane(pane);
                    tiles.insert(tile, Tile::Container(Container::new_tabs(vec![inner])));
                }
            }
        }
    }
}

struct DockBehavior<'a, ShowPane> {
    palette: &'a Palette,
    problems: &'a [&'a Problem],
    show_pane: ShowPane,
}

impl<ShowPane: FnMut(&mut Ui, Pane)> egui_tiles::Behavior<Pane> for DockBehavior<'_, ShowPane> {
    fn pane_ui(&mut self, ui: &mut Ui, _tile: TileId, pane: &mut Pane) -> UiResponse {
        let rect = ui.max_rect();
        let margin = if matches!(pane, Pane::Canvas | Pane::Scene) { 0.0 } else { 7.0 };
        ui.painter().rect_filled(rect, 0.0, self.palette.panel);
        let mut inner = ui.new_child(UiBuilder::new().max_rect(rect.shrink(margin)));
        inner.set_clip_rect(rect.intersect(ui.clip_rect()));
        (self.show_pane)(&mut inner, *pane);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        if *pane == Pane::Problems
            && let Some(worst) = self.problems.iter().map(|problem| problem.severity).min()
        {
            let title = format!("{} {}", pane.title(), self.problems.len());
            return RichText::new(title).color(self.palette.severity_icon(worst).color).into();
        }
        pane.title().into()
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { prune_single_child_tabs: false, ..Default::default() }
    }

    fn tab_bar_height(&self, _style: &egui::Style) -> f32 {
        26.0
    }

    fn gap_width(&self, _style: &egui::Style) -> f32 {
        2.0
    }

    fn min_size(&self) -> f32 {
        110.0
    }

    fn tab_bar_color(&self, _visuals: &Visuals) -> Color32 {
        self.palette.bar
    }

    fn tab_outline_stroke(&self, _visuals: &Visuals, _tiles: &Tiles<Pane>, _tile: TileId, _state: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn drag_preview_color(&self, _visuals: &Visuals) -> Color32 {
        self.palette.accent.gamma_multiply(0.25)
    }

    fn tab_bar_hline_stroke(&self, _visuals: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, _visuals: &Visuals, _tiles: &Tiles<Pane>, _tile: TileId, state: &TabState) -> Color32 {
        if state.active { self.palette.strong } else { self.palette.dim }
    }
}
