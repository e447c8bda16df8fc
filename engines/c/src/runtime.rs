//! Runtimes: loading, reloading, the world's keys and the link to the editor.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use regraft::{EventSender, Runtime, Value};

use crate::handle::HandleTable;
use crate::{
    CallResult, Events, Failure, Npc, REGRAFT_BUSY, REGRAFT_NOT_FOUND, RegraftNodes, RegraftResult, RegraftValue,
    UserData, build_nodes, guarded, guarded_with_answer, guarded_with_optional_answer, optional_text, slice, text,
    text_answer, value_answer,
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

/// What a `RegraftRuntime` is the handle of.
pub(crate) struct RuntimeEntry {
    pub runtime: Runtime<UserData>,
    pub npcs: HandleTable<Npc>,
    pub events: Events,
}

/// A runtime, and the way to send to its agents while it is in another call.
struct Level {
    entry: Arc<Mutex<RuntimeEntry>>,
    sender: EventSender,
}

fn levels() -> MutexGuard<'static, HandleTable<Level>> {
    static LEVELS: Mutex<HandleTable<Level>> = Mutex::new(HandleTable::new("runtime"));
    LEVELS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RegraftRuntime {
    fn new(runtime: Runtime<UserData>) -> CallResult<Self> {
        crate::start_logging();
        let sender = runtime.event_sender();
        let entry =
            RuntimeEntry { runtime, npcs: HandleTable::new("agent of this runtime"), events: Events::default() };
        levels().insert(Level { entry: Arc::new(Mutex::new(entry)), sender }).map(|id| Self { id })
    }

    pub(crate) fn event_sender(self) -> CallResult<EventSender> {
        Ok(levels().get(self.id)?.sender.clone())
    }

    /// It never waits: a callback that calls back into its own runtime would wait for ever.
    pub(crate) fn with<T>(self, work: impl FnOnce(&mut RuntimeEntry) -> CallResult<T>) -> CallResult<T> {
        let level = levels().get(self.id)?.entry.clone();
        let mut level = match level.try_lock() {
            Ok(level) => level,
            Err(TryLockError::Poisoned(level)) => level.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(Failure::new(REGRAFT_BUSY, "the runtime is in another call")),
        };
        work(&mut level)
    }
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

/// Aborts what its agents are doing, and frees it with them.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_destroy(runtime: RegraftRuntime) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            for (_, npc) in level.npcs.iter_mut() {
                level.runtime.abort(&mut npc.agent, &mut npc.data);
            }
            levels().remove(runtime.id)
        })
    })
}

/// Gives everything that is wrong with the loaded files, as text for a log. It is empty if nothing is.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_problems(
    runtime: RegraftRuntime,
    report: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(report, || {
        let problems = runtime.with(|level| Ok(level.runtime.problems()))?;
        Ok(text_answer(&problems.iter().map(|problem| format!("{problem}\n")).collect::<String>()))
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
        runtime.with(|level| {
            let reload = level.runtime.reload(unsafe { read_files(files, count) }?);
            level.events.add_reload(reload);
            Ok(())
        })
    })
}

/// Takes a file out of the project. An agent that runs its tree goes on with it. An event says what became of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn regraft_remove_file(runtime: RegraftRuntime, path: *const c_char) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            let reload = level.runtime.remove_files([unsafe { text(path) }?]);
            level.events.add_reload(reload);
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
        return runtime.with(|level| Ok(level.runtime.watch(folder)?));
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
            let link = runtime.with(|level| Ok(level.runtime.open_link(options)?))?;
            Ok(text_answer(&format!("{} {}", link.address, link.token)))
        }
        #[cfg(not(feature = "live"))]
        not_live((runtime, game, project, address))
    })
}

/// Passes on what agents have sent and written to their groups, takes in saved files, and answers the editor. Call it
/// once a frame. It never waits.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_update(runtime: RegraftRuntime) -> RegraftResult {
    guarded(|| {
        runtime.with(|level| {
            for reload in level.runtime.update() {
                level.events.add_reload(reload);
            }
            #[cfg(feature = "live")]
            level.runtime.serve(level.npcs.iter_mut().map(|(id, npc)| (id, &npc.name, &mut npc.agent)));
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
            Some((_, value)) => Ok(value_answer(value)),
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
        runtime.with(|level| Ok(unsafe { level.runtime.set_world_value(text(key)?, &RegraftValue::read(value)?) }?))
    })
}

/// Gives all the world's keys as text, for a saved game.
#[unsafe(no_mangle)]
pub extern "C" fn regraft_world_save(
    runtime: RegraftRuntime,
    saved: Option<&mut MaybeUninit<*const c_char>>,
) -> RegraftResult {
    guarded_with_answer(saved, || {
        runtime.with(|level| {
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
        runtime.with(|level| {
            for (key, value) in &keys {
                // This fails for a key that is gone or has another type now, which is left out.
                level.runtime.set_world_value(key, value).ok();
            }
            Ok(())
        })
    })
}
