//! A project as one asset, which loads wherever Bevy runs.

use bevy_app::App;
use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetServer, Assets, Handle, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use regraft::Runtime;

use crate::nodes::take_nodes;

#[derive(Asset, TypePath)]
struct BundleBytes(Vec<u8>);

#[derive(TypePath)]
struct Loader;

impl AssetLoader for Loader {
    type Asset = BundleBytes;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(&self, reader: &mut dyn Reader, (): &(), _: &mut LoadContext<'_>) -> std::io::Result<BundleBytes> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(BundleBytes(bytes))
    }

    fn extensions(&self) -> &[&str] {
        &["regraft"]
    }
}

/// It is there until the bundle has loaded.
#[derive(Resource)]
struct Awaited {
    path: String,
    handle: Option<Handle<BundleBytes>>,
}

pub(super) fn install(app: &mut App, path: &str) {
    app.init_asset::<BundleBytes>().register_asset_loader(Loader);
    app.insert_resource(Awaited { path: path.to_owned(), handle: None });
}

pub(super) fn start(world: &mut World) {
    let Some(Awaited { path, handle }) = world.remove_resource() else { return };
    let handle = handle.unwrap_or_else(|| world.resource::<AssetServer>().load(path.clone()));
    let Some(BundleBytes(bytes)) = world.resource_mut::<Assets<BundleBytes>>().remove(&handle) else {
        // Bevy itself logs a file that it can't read.
        return world.insert_resource(Awaited { path, handle: Some(handle) });
    };
    match Runtime::from_bundle(&bytes, take_nodes(world)) {
        Ok(runtime) => super::put_to_work(runtime, world),
        Err(error) => tracing::error!("{path}: {error}"),
    }
}
