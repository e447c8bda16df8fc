//! Regraft behavior trees in Bevy.
//!
//! Add [`RegraftPlugin`], register the game's nodes with [`RegraftApp`], and give each NPC a [`Brain`].

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding-bevy.md")]
struct Guide;

mod actions;
mod assets;
mod blackboard;
mod brain;
mod known;
mod members;
mod nodes;
mod seat;
mod task;
mod tick;

use assets::Source;
use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::intern::Interned;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
pub use blackboard::WorldBlackboard;
pub use brain::Brain;
pub use known::Known;
pub use nodes::{Args, RegraftApp, Target, Turn};
pub use regraft::{self, Key};
pub use task::{Aborted, Task};

/// Loads a project as assets, and ticks every [`Brain`]. It needs Bevy's `AssetPlugin` before it, and `TimePlugin`.
pub struct RegraftPlugin {
    source: Source,
    shares_world: bool,
    schedule: Interned<dyn ScheduleLabel>,
    #[cfg(feature = "live")]
    link: Option<regraft::live::LinkOptions>,
}

impl RegraftPlugin {
    /// For the project in this `folder` of the assets, such as `ai`.
    #[cfg(feature = "files")]
    pub fn new(folder: &str) -> Self {
        Self::for_source(Source::Folder(folder.trim_end_matches('/').to_owned()))
    }

    /// For a project that `regraft pack` has written to this `path` of the assets, such as `ai.regraft`. Unlike a folder,
    /// it loads on the web, on Android and from processed assets.
    pub fn from_bundle(path: &str) -> Self {
        Self::for_source(Source::Bundle(path.to_owned()))
    }

    fn for_source(source: Source) -> Self {
        Self {
            source,
            shares_world: false,
            schedule: PreUpdate.intern(),
            #[cfg(feature = "live")]
            link: None,
        }
    }

    /// Ticks in another schedule than `PreUpdate`, such as `FixedPreUpdate`.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Lets brains tick in parallel although the game has conditions or functions. These then see the world as it was
    /// before any brain ticked, without the actions that others start in the same frame.
    pub fn with_parallel_conditions(self) -> Self {
        Self { shares_world: true, ..self }
    }

    /// Shows the game to the editor. An NPC is listed by its `Name`.
    #[cfg(feature = "live")]
    pub fn with_link(self, options: regraft::live::LinkOptions) -> Self {
        Self { link: Some(options), ..self }
    }
}

impl Plugin for RegraftPlugin {
    fn build(&self, app: &mut App) {
        assets::install(app, &self.source, self.schedule);
        app.world_mut().get_resource_or_init::<nodes::Registered>().shares_world = self.shares_world;
        #[cfg(feature = "live")]
        app.insert_resource(assets::PendingLink(self.link.clone()));
        app.init_resource::<WorldBlackboard>()
            .init_resource::<members::Members>()
            .init_resource::<members::Discarded>()
            .init_resource::<actions::Removed>()
            .init_resource::<known::Gone>()
            .add_message::<BrainMessage>()
            .add_message::<Reloaded>()
            .add_observer(members::discard_brain)
            .add_observer(actions::note_removed)
            .add_observer(known::note_gone)
            .configure_sets(self.schedule, assets::Loading.in_set(RegraftSystems).before(assets::update))
            .add_systems(
                self.schedule,
                (
                    assets::update,
                    known::give_names,
                    members::take_requests,
                    actions::collect_reports,
                    known::forget_gone,
                    tick::tick_all,
                )
                    .chain()
                    .in_set(RegraftSystems),
            );
    }
}

/// The systems that tick brains. Actions that they start are there for the systems that run after them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegraftSystems;

/// The runtime, once the project has loaded: for groups' keys, for saving and inspecting agents, and for its problems.
#[derive(Resource)]
pub struct Regraft(pub regraft::Runtime<Turn<'static>>);

/// An event that a brain has sent to the game, or what it reports once it [listens](Brain::listen).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct BrainMessage {
    /// The entity with the brain.
    pub npc: Entity,
    /// What it did.
    pub event: regraft::Event,
}

/// What became of changed files.
#[derive(Message, Clone, Debug)]
pub struct Reloaded(pub regraft::Reload);
