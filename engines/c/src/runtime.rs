//! Runtimes: loading, reloading, the world's keys and the link to the editor.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::path::Path;

use regraft::formats::Sources;
use regraft::{Runtime, Value};

use crate::level::Chore;
use crate::{
    CallResult, Failure, REGRAFT_INVALID_TREE, REGRAFT_IO, REGRAFT_NOT_FOUND, RegraftNodes, RegraftResult,
    RegraftValue, build_nodes, guarded, guarded_with_answer, guarded_with_optional_answer, optional_text, slice, text,
    text_answer, value_answer, with_answer_storage,
};

/// One level's trees, world keys and agents.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftRuntime {
    /// Zero is no handle.
    pub id: u64,
}

/// A project's file, in memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegraftFile {
    /// Its path in the project, such as `combat/sword.tree.json`.
    pub path: *const c_char,
    /// Its bytes.
    pub bytes: *const u8,
    /// How many there are.
    pub size: usize,
}

unsafe fn read_files<'a>(files: *const RegraftFile, count: usize) -> CallResult<Vec<(&'a str, &'a [u8])>> {
    unsafe { slice(files, count)?.iter().map(|file| Ok((text(file.path)?, slice(file.bytes, file.size)?))).collect() }
}

/// Loads the project in `folder`. A tree with errors doesn't stop the others: see regraft_problems.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_load(
    nodes: RegraftNodes,
    folder: *const c_char,
    runtime: Option<&mut MaybeUninit<RegraftRuntime>>,
) -> RegraftResult {
    guarded_with_answer(runtime, || RegraftRuntime::new(Runtime::load(unsafe { text(folder) }?, build_nodes(nodes)?)?))
}

/// Loads a project from memory. The files are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_load_files(
    nodes: RegraftNodes,
    files: *const RegraftFile,
    count: usize,
    runtime: Option<&mut MaybeUninit<RegraftRuntime>>,
) -> RegraftResult {
    guarded_with_answer(runtime, || {
        RegraftRuntime::new(Runtime::from_files(unsafe { read_files(files, count) }?, build_nodes(nodes)?))
    })
}

/// Loads a project that `regraft pack` has made into a bundle. The bytes aren't needed afterwards. A tree that has a
/// node which this game lacks doesn't stop the others: see regraft_problems.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_load_bundle(
    nodes: RegraftNodes,
    bytes: *const u8,
    size: usize,
    runtime: Option<&mut MaybeUninit<RegraftRuntime>>,
) -> RegraftResult {
    guarded_with_answer(runtime, || {
        RegraftRuntime::new(Runtime::from_bundle(unsafe { slice(bytes, size) }?, build_nodes(nodes)?)?)
    })
}

/// Checks the project in `folder`, and gives it as a bundle, as `regraft pack` does. The answer's `path` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_pack(
    folder: *const c_char,
    bundle: Option<&mut MaybeUninit<RegraftFile>>,
) -> RegraftResult {
    guarded_with_answer(bundle, || {
        let folder = unsafe { text(folder) }?;
        let sources = Sources::read(Path::new(folder));
        let sources = sources.map_err(|error| Failure::new(REGRAFT_IO, format!("can't read {folder}: {error}")))?;
        let bytes =
            regraft::pack(&sources).map_err(|error| Failure::new(REGRAFT_INVALID_TREE, lines(error.problems())))?;
        Ok(with_answer_storage(|storage| {
            storage.bytes = bytes;
            RegraftFile { path: std::ptr::null(), bytes: storage.bytes.as_ptr(), size: storage.bytes.len() }
        }))
    })
}

fn lines(problems: &[regraft::Problem]) -> String {
    problems.iter().map(|problem| format!("{problem}\n")).collect()
}

/// Aborts what its agents are doing, and frees it with them. When this returns, its threads have ended. Windows lets
/// none end during `DllMain`, so call it before that.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_destroy(runtime: RegraftRuntime) -> RegraftResult {
    guarded(|| {
        runtime.outside_callbacks(|level| {
            for agent in (0..level.npcs.places()).filter_map(|place| level.npcs.at(place)?.agent()) {
                // Another agent's abort may have discarded it.
                level.despawn(agent).ok();
            }
            Ok(())
        })?;
        runtime.free()
    })
}

/// As regraft_destroy, but it calls nothing back. That is for a host whose own code or objects are gone.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_discard(runtime: RegraftRuntime) -> RegraftResult {
    guarded(|| runtime.free())
}

/// Gives everything that is wrong with the loaded files, as text for a log. It is empty if nothing is.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_problems(
    runtime: RegraftRuntime,
    report: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(report, || {
        let problems = runtime.with(|level| Ok(level.runtime.problems()))?;
        Ok(text_answer(&lines(&problems)))
    })
}

/// Takes new versions of some files. Agents move to them in their next tick. Events say what became of each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_reload_files(
    runtime: RegraftRuntime,
    files: *const RegraftFile,
    count: usize,
) -> RegraftResult {
    guarded(|| {
        runtime.alone(|level| {
            let reload = level.runtime.reload(unsafe { read_files(files, count) }?);
            level.events().add_reload(reload);
            Ok(())
        })
    })
}

/// Takes a file out of the project. An agent that runs its tree goes on with it. An event says what became of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_remove_file(runtime: RegraftRuntime, path: *const c_char) -> RegraftResult {
    guarded(|| {
        runtime.alone(|level| {
            let reload = level.runtime.remove_files([unsafe { text(path) }?]);
            level.events().add_reload(reload);
            Ok(())
        })
    })
}

#[cfg(not(feature = "live"))]
fn not_live<T>(_unused: impl Sized) -> CallResult<T> {
    Err(Failure::new(crate::REGRAFT_UNSUPPORTED, "this library was built without the `live` feature"))
}

/// Reloads the files in `folder` whenever they are saved. regraft_update takes them in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_watch(runtime: RegraftRuntime, folder: *const c_char) -> RegraftResult {
    guarded(|| {
        let folder = unsafe { text(folder) }?;
        #[cfg(feature = "live")]
        {
            crate::ending_threads::start_noting();
            runtime.alone(|level| Ok(level.runtime.watch(folder)?))
        }
        #[cfg(not(feature = "live"))]
        not_live((runtime, folder))
    })
}

/// Shows the game, under the name `game`, to an editor that has the `project` folder open.
///
/// A game on another device passes null for `project`, and an `address` such as `0.0.0.0:7000` instead of null. The
/// link isn't encrypted. `how_to_connect` may be null, and gets the address and the token, with a space between.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_open_link(
    runtime: RegraftRuntime,
    game: *const c_char,
    project: *const c_char,
    address: *const c_char,
    how_to_connect: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_optional_answer(how_to_connect, || {
        let game = unsafe { text(game) }?;
        let project = unsafe { optional_text(project) }?;
        let address = unsafe { optional_text(address) }?;
        #[cfg(feature = "live")]
        {
            let mut options = regraft::live::LinkOptions::new(game);
            if let Some(project) = project {
                options = options.project(project);
            }
            if let Some(address) = address {
                options = options.address(address.parse().map_err(Failure::argument)?);
            }
            let link = runtime.alone(|level| Ok(level.runtime.open_link(options)?))?;
            Ok(text_answer(&format!("{} {}", link.address, link.token)))
        }
        #[cfg(not(feature = "live"))]
        not_live((runtime, game, project, address))
    })
}

/// Passes on what agents have sent and written to their groups, takes in saved files, and answers the editor. Call it
/// once a frame. It waits only for the ticks that other threads are in.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_update(runtime: RegraftRuntime) -> RegraftResult {
    guarded(|| {
        runtime.alone(|level| {
            for reload in level.runtime.update() {
                level.events().add_reload(reload);
            }
            #[cfg(feature = "live")]
            level.runtime.serve(level.npcs.iter_mut().map(|npc| {
                npc.wake();
                (npc.handle.id, &npc.name, &mut npc.agent)
            }));
            Ok(())
        })
    })
}

/// Gives a world key's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_world_get(
    runtime: RegraftRuntime,
    key: *const c_char,
    value: Option<&mut MaybeUninit<RegraftValue>>,
) -> RegraftResult {
    guarded_with_answer(value, || {
        let key = unsafe { text(key) }?;
        runtime.with(|level| match level.runtime.world_values().find(|(name, _)| ***name == *key) {
            Some((_, value)) => Ok(value_answer(level.queued_value(None, key).as_ref().unwrap_or(value))),
            None => Err(Failure::new(REGRAFT_NOT_FOUND, format!("there is no world key `{key}`"))),
        })
    })
}

/// Sets a world key. Guards that read it look again on each agent's next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_world_set(
    runtime: RegraftRuntime,
    key: *const c_char,
    value: Option<&RegraftValue>,
) -> RegraftResult {
    guarded(|| {
        let key = unsafe { text(key) }?.to_owned();
        runtime.change(Chore::Set { group: None, key, value: unsafe { RegraftValue::read(value) }? })
    })
}

/// Gives all the world's keys as text, for a saved game.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_world_save(
    runtime: RegraftRuntime,
    saved: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(saved, || {
        runtime.alone(|level| {
            let keys: Vec<_> = level.runtime.world_values().collect();
            Ok(text_answer(&serde_json::to_string(&keys).map_err(Failure::argument)?))
        })
    })
}

/// Sets the world's keys as they were saved, leaving out those that the project no longer has. Do it before agents.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_world_restore(runtime: RegraftRuntime, saved: *const c_char) -> RegraftResult {
    guarded(|| {
        let keys: Vec<(String, Value)> = serde_json::from_str(unsafe { text(saved) }?).map_err(Failure::argument)?;
        runtime.alone(|level| {
            for (key, value) in &keys {
                // This fails for a key that is gone or has another type now, which is left out.
                level.runtime.set_world_value(key, value).ok();
            }
            Ok(())
        })
    })
}
