//! The list of panels.

use serde::{Deserialize, Serialize};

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
    Archetypes,
    Definitions,
    GameNodes,
    Scenario,
    Stubs,
    Timeline,
    Problems,
    Search,
    Tests,
    Explore,
    Replay,
    Changes,
    Why,
    Blackboards,
}

impl Pane {
    pub const ALL: [Self; 22] = [
        Self::Canvas,
        Self::Palette,
        Self::Outline,
        Self::Project,
        Self::Scene,
        Self::Game,
        Self::Inspector,
        Self::Keys,
        Self::Archetypes,
        Self::Definitions,
        Self::GameNodes,
        Self::Scenario,
        Self::Stubs,
        Self::Timeline,
        Self::Problems,
        Self::Search,
        Self::Tests,
        Self::Explore,
        Self::Replay,
        Self::Changes,
        Self::Why,
        Self::Blackboards,
    ];

    pub fn title(self) -> String {
        match self {
            Self::Canvas => tr!("Canvas"),
            Self::Palette => tr!("Palette"),
            Self::Outline => tr!("Outline"),
            Self::Project => tr!("Project"),
            Self::Scene => tr!("Scene"),
            Self::Game => tr!("Game"),
            Self::Inspector => tr!("Inspector"),
            Self::Keys => tr!("Keys"),
            Self::Archetypes => tr!("Archetypes"),
            Self::Definitions => tr!("Definitions"),
            Self::Scenario => tr!("Scenario"),
            Self::GameNodes => tr!("Game nodes"),
            Self::Stubs => tr!("Stubs"),
            Self::Timeline => tr!("Timeline"),
            Self::Problems => tr!("Problems"),
            Self::Search => tr!("Search"),
            Self::Tests => tr!("Tests"),
            Self::Explore => tr!("Explore"),
            Self::Replay => tr!("Replay"),
            Self::Changes => tr!("Changes"),
            Self::Why => tr!("Why?"),
            Self::Blackboards => tr!("Blackboards"),
        }
    }
}
