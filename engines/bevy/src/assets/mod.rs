//! A project as assets, from which the runtime is made.

mod bundle;
#[cfg(feature = "files")]
mod folder;

use bevy_app::App;
use bevy_ecs::prelude::*;
use regraft::{Problem, Runtime};

use crate::{Regraft, Reloaded, Turn};

/// Where in the assets a project is.
pub(crate) enum Source {
    Bundle(String),
    #[cfg(feature = "files")]
    Folder(String),
}

/// The systems that make the runtime once its assets are there, and hand it changed files.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Loading;

/// The options for the link to the editor, until it is opened.
#[cfg(feature = "live")]
#[derive(Resource)]
pub(crate) struct PendingLink(pub Option<regraft::live::LinkOptions>);

pub(crate) fn install(app: &mut App, source: &Source, schedule: impl bevy_ecs::schedule::ScheduleLabel) {
    match source {
        Source::Bundle(path) => {
            bundle::install(app, path);
            app.add_systems(schedule, bundle::start.in_set(Loading));
        }
        #[cfg(feature = "files")]
        Source::Folder(path) => {
            folder::install(app, path);
            app.add_systems(schedule, (folder::find_files, folder::start, folder::reload).chain().in_set(Loading));
        }
    }
}

fn put_to_work(runtime: Runtime<Turn<'static>>, world: &mut World) {
    log_problems(&runtime.problems());
    world.insert_resource(Regraft(runtime));
    #[cfg(feature = "live")]
    if let Some(options) = world.resource_mut::<PendingLink>().0.take() {
        match world.resource_mut::<Regraft>().0.open_link(options) {
            Ok(link) => tracing::info!("the editor can connect to {} with the token {}", link.address, link.token),
            Err(error) => tracing::warn!("{error}"),
        }
    }
}

/// Takes in what agents have sent each other, and saves from the editor.
pub(crate) fn update(mut regraft: If<ResMut<Regraft>>, mut reloaded: MessageWriter<Reloaded>) {
    for report in regraft.0.0.update() {
        announce(report, &mut reloaded);
    }
}

fn announce(report: regraft::Reload, reloaded: &mut MessageWriter<Reloaded>) {
    log_problems(&report.problems);
    for loss in &report.lost {
        tracing::warn!("{loss}");
    }
    reloaded.write(Reloaded(report));
}

fn log_problems(problems: &[Problem]) {
    for problem in problems {
        tracing::warn!("{problem}");
    }
}
