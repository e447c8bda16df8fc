//! The panels' places, which the designer can rearrange.

use egui::{Color32, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{
    Container, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use super::theme::{self, Palette};
use super::{Editor, canvas, panels};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Canvas,
    Palette,
    Outline,
    Project,
    Scene,
    Game,
    Inspector,
    Keys,
    GameNodes,
    Stubs,
    Timeline,
    Problems,
    Search,
    Tests,
    Changes,
    Why,
    Blackboards,
}

impl Pane {
    pub const ALL: [Self; 17] = {
        use Pane::*;
        [
            Canvas,
            Palette,
            Outline,
            Project,
            Scene,
            Game,
            Inspector,
            Keys,
            GameNodes,
            Stubs,
            Timeline,
            Problems,
            Search,
            Tests,
            Changes,
            Why,
            Blackboards,
        ]
    };

    fn parts(self) -> (String, fn(&mut Ui, &mut Editor)) {
        match self {
            Self::Canvas => (tr!("Canvas"), canvas::show),
            Self::Palette => (tr!("Palette"), panels::palette::show),
            Self::Outline => (tr!("Outline"), panels::outline::show),
            Self::Project => (tr!("Project"), panels::project::show),
            Self::Scene => (tr!("Scene"), panels::scene::show),
            Self::Game => (tr!("Game"), panels::game::show),
            Self::Inspector => (tr!("Inspector"), panels::inspector::show),
            Self::Keys => (tr!("Keys"), panels::keys::show),
            Self::GameNodes => (tr!("Game nodes"), panels::game_nodes::show),
            Self::Stubs => (tr!("Stubs"), panels::stubs::show),
            Self::Timeline => (tr!("Timeline"), panels::timeline::show),
            Self::Problems => (tr!("Problems"), panels::problems::show),
            Self::Search => (tr!("Search"), panels::search::show),
            Self::Tests => (tr!("Tests"), panels::tests::show),
            Self::Changes => (tr!("Changes"), panels::changes::show),
            Self::Why => (tr!("Why?"), panels::why::show),
            Self::Blackboards => (tr!("Blackboards"), panels::blackboards::show),
        }
    }

    pub fn title(self) -> String {
        self.parts().0
    }
}

#[derive(Serialize, Deserialize)]
pub struct Dock(Tree<Pane>);

impl Default for Dock {
    fn default() -> Self {
        use LinearDir::{Horizontal, Vertical};
        use Pane::*;
        let mut tiles = Tiles::default();
        let [library, project, canvas, scene, details, log, why, blackboards] = [
            &[Palette, Outline][..],
            &[Project],
            &[Canvas],
            &[Scene, Game],
            &[Inspector, Keys, GameNodes, Stubs],
            &[Timeline, Problems, Search, Tests, Changes],
            &[Why],
            &[Blackboards],
        ]
        .map(|panes| {
            let panes = panes.iter().map(|&pane| tiles.insert_pane(pane)).collect();
            tiles.insert_tab_tile(panes)
        });
        let mut split = |direction, parts: &[(TileId, f32)]| {
            let mut linear = Linear::new(direction, parts.iter().map(|(tile, _)| *tile).collect());
            parts.iter().for_each(|&(tile, share)| linear.shares.set_share(tile, share));
            tiles.insert_container(linear)
        };
        let left = split(Vertical, &[(library, 0.62), (project, 0.38)]);
        let right = split(Vertical, &[(scene, 0.42), (details, 0.58)]);
        let top = split(Horizontal, &[(canvas, 0.72), (right, 0.28)]);
        let bottom = split(Horizontal, &[(log, 0.38), (why, 0.22), (blackboards, 0.4)]);
        let rest = split(Vertical, &[(top, 0.735), (bottom, 0.265)]);
        let root = split(Horizontal, &[(left, 0.15), (rest, 0.85)]);
        Self(Tree::new("panels", root, tiles))
    }
}

impl Dock {
    /// Whether it has every panel. One that an older version stored may not.
    pub fn is_whole(&self) -> bool {
        Pane::ALL.iter().all(|pane| self.0.tiles.find_pane(pane).is_some())
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        if std::mem::take(&mut editor.resets_panels) {
            *self = Self::default();
        }
        for wanted in
            std::mem::take(&mut editor.shows_canvas).then_some(Pane::Canvas).into_iter().chain(editor.shown_pane.take())
        {
            self.0.make_active(|_, tile| matches!(tile, Tile::Pane(pane) if *pane == wanted));
        }
        // Every panel has a tab to drag it by, except the canvas when it is alone: it has tabs of its own, for files.
        let tiles = &mut self.0.tiles;
        for pane in Pane::ALL {
            let Some((tile, holder)) = tiles.find_pane(&pane).and_then(|tile| Some((tile, tiles.parent_of(tile)?)))
            else {
                continue;
            };
            match (tiles.get_container(holder), pane) {
                (Some(Container::Tabs(tabs)), Pane::Canvas) if tabs.children.len() == 1 => {
                    tiles.remove(tile);
                    tiles.insert(holder, Tile::Pane(pane));
                }
                (Some(Container::Tabs(_)), _) | (_, Pane::Canvas) => {}
                _ => {
                    let inner = tiles.insert_pane(pane);
                    tiles.insert(tile, Tile::Container(Container::new_tabs(vec![inner])));
                }
            }
        }
        self.0.ui(&mut Panels { palette: theme::palette(ui), editor }, ui);
    }
}

struct Panels<'a> {
    editor: &'a mut Editor,
    palette: &'static Palette,
}

impl egui_tiles::Behavior<Pane> for Panels<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _tile: TileId, pane: &mut Pane) -> UiResponse {
        let (rect, margin) = (ui.max_rect(), if matches!(pane, Pane::Canvas | Pane::Scene) { 0.0 } else { 7.0 });
        ui.painter().rect_filled(rect, 0.0, self.palette.panel);
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(rect.shrink(margin)));
        inner.set_clip_rect(rect.intersect(ui.clip_rect()));
        pane.parts().1(&mut inner, self.editor);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        let problems = self.editor.workspace.problems();
        match problems.iter().map(|problem| problem.severity).min().filter(|_| *pane == Pane::Problems) {
            Some(worst) => egui::RichText::new(format!("{} {}", pane.title(), problems.len()))
                .color(self.palette.severity(worst).1)
                .into(),
            None => pane.title().into(),
        }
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
