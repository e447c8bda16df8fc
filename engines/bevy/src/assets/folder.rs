//! A project's files as assets, which are reloaded as they change. It needs a folder that can be listed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bevy_app::App;
use bevy_asset::io::{AssetSourceId, Reader};
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetServer, Assets, Handle, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use bevy_tasks::futures::check_ready;
use bevy_tasks::futures_lite::StreamExt;
use bevy_tasks::{IoTaskPool, Task};
use bevy_time::{Real, Time};
use regraft::Runtime;
use regraft::formats::{FileKind, SourceFile, Sources, relative_path};

use crate::nodes::take_nodes;
use crate::{Regraft, Reloaded};

/// How often the folder is looked through for new files.
const LISTING_INTERVAL: Duration = Duration::from_millis(500);

/// A file with errors loads too, so that the runtime can say what they are and keep the last good version.
/// It holds None for a file outside the project's folder.
#[derive(Asset, TypePath)]
pub(super) struct ProjectFile(Option<Arc<SourceFile>>);

/// It claims no extension, so the game's other `.json` files stay the game's.
#[derive(TypePath)]
struct Loader {
    folder: String,
}

impl AssetLoader for Loader {
    type Asset = ProjectFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> std::io::Result<ProjectFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let path = context.path().path().strip_prefix(&self.folder).ok();
        Ok(ProjectFile(path.map(|path| Arc::new(SourceFile::parse(&path.to_string_lossy(), &bytes)))))
    }
}

#[derive(Resource)]
pub(super) struct Project {
    folder: PathBuf,
    files: HashMap<PathBuf, Handle<ProjectFile>>,
    listing: Option<Task<Result<Vec<PathBuf>, BevyError>>>,
    /// When the folder was last listed, on the real clock.
    listed_at: Option<Duration>,
}

pub(super) fn install(app: &mut App, folder: &str) {
    app.init_asset::<ProjectFile>().register_asset_loader(Loader { folder: folder.to_owned() });
    app.insert_resource(Project { folder: folder.into(), files: HashMap::new(), listing: None, listed_at: None });
}

/// Lists the files that a game needs. `AssetServer::load_folder` would give up at one that has no loader, such as
/// a scenario or a README.
async fn list(server: AssetServer, root: PathBuf) -> Result<Vec<PathBuf>, BevyError> {
    let reader = server.get_source(AssetSourceId::Default)?.reader();
    let mut folders = vec![root.clone()];
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        let entries: Vec<PathBuf> = reader.read_directory(&folder).await?.collect().await;
        let is_project_file = |path: &PathBuf| {
            relative_path(&folder, path).and_then(|name| FileKind::of(&name)) == Some(FileKind::Project)
        };
        if folder != root && entries.iter().any(is_project_file) {
            continue;
        }
        for path in entries {
            let kind = relative_path(&root, &path).and_then(|path| FileKind::of(&path));
            if kind.is_some_and(|kind| kind != FileKind::Scenario) {
                files.push(path);
            } else if reader.is_directory(&path).await.unwrap_or(false) {
                folders.push(path);
            }
        }
    }
    Ok(files)
}

/// Loads the project's files, and while Bevy watches for changes, those that are added later.
pub(super) fn find_files(mut project: ResMut<Project>, server: Res<AssetServer>, time: Res<Time<Real>>) {
    if let Some(listed) = project.listing.as_mut().and_then(check_ready) {
        let is_first = project.listed_at.replace(time.elapsed()).is_none();
        match listed {
            Ok(paths) => {
                for path in paths {
                    project.files.entry(path).or_insert_with_key(|path| server.load(path.clone()));
                }
            }
            Err(error) if is_first => tracing::error!("{} can't be listed: {error}", project.folder.display()),
            Err(_) => {}
        }
        project.listing = None;
    }
    let is_due =
        project.listed_at.is_none_or(|last| server.watching_for_changes() && time.elapsed() > last + LISTING_INTERVAL);
    if is_due && project.listing.is_none() {
        project.listing = Some(IoTaskPool::get().spawn(list(server.clone(), project.folder.clone())));
    }
}

/// Makes the runtime once every file is there.
pub(super) fn start(world: &mut World) {
    let project = world.resource::<Project>();
    let server = world.resource::<AssetServer>();
    let is_settled = |file| server.is_loaded(file) || server.load_state(file).is_failed();
    if world.contains_resource::<Regraft>() || project.listed_at.is_none() || !project.files.values().all(is_settled) {
        return;
    }
    let mut sources = Sources::default();
    for file in loaded_files(world.resource()) {
        sources.insert(file);
    }
    super::put_to_work(Runtime::from_sources(sources, take_nodes(world)), world);
}

fn loaded_files(assets: &Assets<ProjectFile>) -> impl Iterator<Item = Arc<SourceFile>> {
    assets.iter().filter_map(|(_, file)| file.0.clone())
}

/// Hands changed files to the runtime. It compares them instead of trusting events, which a fixed schedule can miss.
pub(super) fn reload(
    regraft: Option<ResMut<Regraft>>,
    files: Res<Assets<ProjectFile>>,
    mut known: Local<Option<Sources>>,
    mut reloaded: MessageWriter<Reloaded>,
) {
    let Some(mut regraft) = regraft else { return };
    let known = known.get_or_insert_with(|| regraft.0.sources().clone());
    if files.is_changed() {
        let is_new = |file: &Arc<SourceFile>| {
            known.get(file.path()).is_none_or(|old| !Arc::ptr_eq(old, file) && old.text() != file.text())
        };
        let changed: Vec<_> = loaded_files(&files).filter(is_new).collect();
        for file in &changed {
            known.insert(file.clone());
        }
        if !changed.is_empty() {
            super::announce(regraft.0.reload_sources(changed), &mut reloaded);
        }
    }
}
