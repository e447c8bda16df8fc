//! Gives each pane its own memory, and the parts of the state that it draws.

use egui::Ui;

use super::canvas::{Annotations, Canvas};
use super::panels::game_nodes::GameNodesPanel;
use super::panels::outline::OutlinePanel;
use super::panels::palette::PalettePanel;
use super::panels::project::ProjectPanel;
use super::panels::scene::ScenePanel;
use super::panels::search::SearchPanel;
use super::panels::timeline::TimelinePanel;
use super::panels::{
    archetypes, blackboards, changes, definitions, explore, game, inspector, keys, problems, replay, scenario, stubs,
    tests, why,
};
use crate::ui::actions::{Actions, Field};
use crate::ui::commands::Availability;
use crate::ui::state::{Pane, Shown};

#[derive(Default)]
pub struct Panes {
    /// The field that takes the keyboard as soon as it is drawn.
    pub focus: Option<Field>,
    pub canvas: Canvas,
    pub game_nodes: GameNodesPanel,
    scene: ScenePanel,
    pub search: SearchPanel,
    outline: OutlinePanel,
    palette: PalettePanel,
    project: ProjectPanel,
    timeline: TimelinePanel,
}

impl Panes {
    pub fn show(&mut self, ui: &mut Ui, pane: Pane, shown: Shown, actions: &mut Actions) {
        let Shown { documents, run, tests, comparison, exploration, replaying, .. } = shown;
        let workspace = documents.workspace;
        let available = Availability::new(documents, run);
        match pane {
            Pane::Canvas => {
                let shaded_tests = tests.filter(|tests| tests.shades_unreached);
                let parting = replaying.and_then(|replaying| replaying.parting());
                self.canvas.show(
                    ui,
                    documents,
                    Annotations { run, comparison, shaded_tests, exploration, parting },
                    actions,
                );
            }
            Pane::Palette => self.palette.show(ui, workspace.kinds(), actions),
            Pane::Outline => self.outline.show(ui, documents, run, actions),
            Pane::Project => self.project.show(ui, documents, available, actions),
            Pane::Scene => self.scene.show(ui, documents, run, actions),
            Pane::Game => game::show(ui, shown.game, run, workspace, actions),
            Pane::Inspector if run.selected_part.is_some() => {
                scenario::show(ui, run.selected_part, documents, run, tests, actions)
            }
            Pane::Inspector => inspector::show(ui, documents, available, &mut self.focus, actions),
            Pane::Keys => keys::show(ui, documents, run, actions),
            Pane::Archetypes => archetypes::show(ui, documents, actions),
            Pane::Definitions => definitions::show(ui, documents, actions),
            Pane::Scenario => scenario::show(ui, None, documents, run, tests, actions),
            Pane::GameNodes => self.game_nodes.show(ui, workspace, actions),
            Pane::Stubs => stubs::show(ui, workspace, run.preview, actions),
            Pane::Timeline => self.timeline.show(ui, workspace, run, actions),
            Pane::Problems => problems::show(ui, documents, run, actions),
            Pane::Search => self.search.show(ui, workspace, &mut self.focus, actions),
            Pane::Tests => tests::show(ui, workspace, run, tests, actions),
            Pane::Explore => explore::show(ui, documents, run, exploration, actions),
            Pane::Replay => replay::show(ui, workspace, run, replaying, actions),
            Pane::Changes => changes::show(ui, workspace, shown.shows_changes, comparison, actions),
            Pane::Why => why::show(ui, documents, run, actions),
            Pane::Blackboards => blackboards::show(ui, documents, run, actions),
        }
    }
}
