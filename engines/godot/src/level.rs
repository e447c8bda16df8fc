//! The game's one runtime, and the frame in which every brain is ticked.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

use godot::classes::{Engine, FileAccess, Os};
use godot::prelude::*;
use regraft::live::LinkOptions;
use regraft::{Agent, Key, Runtime, SavedShared, Value};

use crate::calls::{Members, Run, Turn};
use crate::kinds::{self, Kind};
use crate::npc::Npc;
use crate::patch::PatchWatch;
use crate::project_class::{Folder, setting};
use crate::report;
use crate::values::{Entities, node_of};

pub type GameRuntime = Runtime<Turn<'static>>;
type Chore = Box<dyn FnOnce(&Level)>;

/// Which of Godot's frames a brain is ticked in.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    Physics,
    Process,
}

pub struct Level {
    /// It is borrowed for as long as one NPC is being ticked.
    pub runtime: RefCell<GameRuntime>,
    pub kinds: Vec<Kind>,
    pub members: Members,
    pub entities: Entities,
    /// Whether the game runs from the project's files, rather than from an export.
    pub is_in_development: bool,
    /// The world's keys and the groups before anything was written.
    pub fresh: SavedShared,
    /// The group, key and value of each write that waits for a tick to end. The world is the group with no name.
    pub unwritten: RefCell<VecDeque<(String, String, Value)>>,
    /// Only in an export.
    pub patch_watch: Option<PatchWatch>,
    folder: Folder,
    /// In the order in which they were first used.
    npcs: RefCell<Vec<Rc<Npc>>>,
    by_brain: RefCell<foldhash::HashMap<InstanceId, Rc<Npc>>>,
    /// Made again after a change, so that a frame looks at no NPC that it doesn't tick.
    roster: RefCell<Option<Rc<Roster>>>,
    chores: RefCell<VecDeque<Chore>>,
    /// Actions that have ended, and whose scripts may still be on the stack.
    buried: RefCell<Vec<Rc<Run>>>,
    /// The names of keys that the game has used. Turning one into text anew would take most of a call's time.
    keys: RefCell<Vec<(StringName, Key<()>)>>,
    last_seed: Cell<u64>,
}

struct Roster {
    /// The NPCs of each [`Clock`].
    due: [Vec<Rc<Npc>>; 2],
    /// Those that have left the scene tree, and may be freed without a word.
    away: Vec<Rc<Npc>>,
}

#[derive(Clone, Default)]
enum Life {
    #[default]
    NotStarted,
    Running(Rc<Level>),
    /// It is starting, or the game is ending.
    Unavailable,
}

thread_local! {
    static LEVEL: RefCell<Life> = RefCell::default();
}

impl Level {
    /// Loads the project if that hasn't been done. None in Godot's editor, and once the game is ending.
    #[inline]
    pub fn get() -> Option<Rc<Self>> {
        match LEVEL.with_borrow(Life::clone) {
            Life::Running(level) => Some(level),
            Life::Unavailable => None,
            Life::NotStarted if !godot::init::is_main_thread() => {
                report::error("a brain can only be called from the main thread");
                None
            }
            Life::NotStarted if Engine::singleton().is_editor_hint() => None,
            Life::NotStarted => {
                LEVEL.set(Life::Unavailable);
                let level = Rc::new(Self::start());
                LEVEL.set(Life::Running(level.clone()));
                Some(level)
            }
        }
    }

    /// Frees every script, and waits for the runtime's threads.
    pub fn shut_down() {
        drop(LEVEL.replace(Life::Unavailable));
    }

    /// Loads the project again, as the game's level from now on. That gets these NPCs, whose agents are yet to move.
    pub fn hand_over(&self) -> Rc<Self> {
        let new = Rc::new(Self {
            entities: self.entities.take_all(),
            npcs: self.npcs.take().into(),
            by_brain: self.by_brain.take().into(),
            buried: self.buried.take().into(),
            last_seed: self.last_seed.clone(),
            ..Self::start()
        });
        LEVEL.set(Life::Running(new.clone()));
        new
    }

    fn start() -> Self {
        let folder = Folder::of_project();
        let kinds = kinds::find_all(&folder.in_godot);
        let is_in_development = Os::singleton().has_feature("editor");
        let loaded = if is_in_development { load_files(&folder, &kinds) } else { load_bundle(&folder, &kinds) };
        let runtime = report::checked(loaded)
            .unwrap_or_else(|| Runtime::from_sources(Default::default(), kinds::register(&kinds)));
        report::problems(&folder.in_godot, &runtime.problems());
        Self {
            fresh: runtime.save_shared(),
            runtime: RefCell::new(runtime),
            kinds,
            members: Members::default(),
            entities: Entities::default(),
            is_in_development,
            unwritten: RefCell::default(),
            patch_watch: (!is_in_development).then(|| PatchWatch::new(folder.bundle())),
            folder,
            npcs: RefCell::default(),
            by_brain: RefCell::default(),
            roster: RefCell::default(),
            chores: RefCell::default(),
            buried: RefCell::default(),
            keys: RefCell::default(),
            last_seed: Cell::default(),
        }
    }

    #[inline]
    pub fn key(&self, name: &StringName) -> Key<()> {
        let mut keys = self.keys.borrow_mut();
        match keys.binary_search_by(|(other, _)| other.transient_ord().cmp(&name.transient_ord())) {
            Ok(index) => keys[index].1,
            // A game has few keys, and uses them until it ends.
            Err(index) => keys.insert_mut(index, (name.clone(), Key::new(name.to_string().leak()))).1,
        }
    }

    pub fn next_seed(&self) -> u64 {
        self.last_seed.update(|seed| seed + 1);
        self.last_seed.get()
    }

    /// The NPC of this brain, which is made if it is new.
    #[inline]
    pub fn npc(&self, brain: InstanceId) -> Rc<Npc> {
        let known = self.by_brain.borrow().get(&brain).cloned();
        known.unwrap_or_else(|| self.add_npc(brain))
    }

    #[inline]
    pub fn npc_if_alive(&self, brain: InstanceId) -> Option<Rc<Npc>> {
        let known = self.by_brain.borrow().get(&brain).cloned();
        known.or_else(|| brain.lookup_validity().then(|| self.add_npc(brain)))
    }

    #[cold]
    fn add_npc(&self, brain: InstanceId) -> Rc<Npc> {
        let npc = Rc::new(Npc::new(brain));
        self.npcs.borrow_mut().push(npc.clone());
        self.by_brain.borrow_mut().insert(brain, npc.clone());
        self.forget_roster();
        npc
    }

    /// To be called when an NPC has changed its clock, or has entered or left the scene tree.
    pub fn forget_roster(&self) {
        self.roster.take();
    }

    fn roster(&self) -> Rc<Roster> {
        let make = || {
            let npcs = self.npcs.borrow();
            let those = |is_one: &dyn Fn(&Npc) -> bool| npcs.iter().filter(|npc| is_one(npc)).cloned().collect();
            let due = [Clock::Physics, Clock::Process].map(|clock| those(&|npc| npc.clock.get() == Some(clock)));
            Rc::new(Roster { due, away: those(&|npc| !npc.is_in_tree()) })
        };
        self.roster.borrow_mut().get_or_insert_with(make).clone()
    }

    pub fn npcs(&self) -> Vec<Rc<Npc>> {
        self.npcs.borrow().clone()
    }

    /// Frees an action's script once no script is running.
    pub fn bury(&self, run: Rc<Run>) {
        if self.buried.borrow().is_empty() {
            let free_all = |_: &[&Variant]| drop(Self::get().map(|level| level.buried.take()));
            Callable::from_fn("free ended actions", free_all).call_deferred(&[]);
        }
        self.buried.borrow_mut().push(run);
    }

    /// Whether an NPC is being ticked.
    pub fn is_busy(&self) -> bool {
        self.runtime.try_borrow_mut().is_err()
    }

    /// Does `chore` now, or if an NPC is being ticked, when that tick ends.
    pub fn when_free(&self, chore: impl FnOnce(&Self) + 'static) {
        self.chores.borrow_mut().push_back(Box::new(chore));
        self.do_chores();
    }

    #[inline]
    pub fn do_chores(&self) {
        let next = || self.chores.borrow_mut().pop_front();
        while !self.is_busy()
            && let Some(chore) = next()
        {
            chore(self);
        }
    }

    pub fn frame(&self, clock: Clock, dt: f32) {
        if self.is_busy() {
            return;
        }
        self.update();
        // A tick may stop an NPC, or add one, which waits for the next frame.
        let roster = self.roster();
        for npc in &roster.due[clock as usize] {
            if npc.clock.get() == Some(clock) {
                npc.tick_if_awake(self, dt);
                self.do_chores();
            }
        }
        if clock == Clock::Process {
            self.serve_editor();
            if roster.away.iter().any(|npc| npc.is_freed()) {
                self.npcs.borrow_mut().retain(|npc| !npc.is_freed());
                self.by_brain.borrow_mut().retain(|_, npc| !npc.is_freed());
                self.forget_roster();
            }
        }
        report::write_the_log();
    }

    /// Takes in saved files, what groups have done, and which nodes are gone. No NPC may be being ticked.
    pub fn update(&self) {
        let freed = self.entities.take_freed();
        if !freed.is_empty() {
            let npcs = self.npcs.borrow();
            let mut agents = agents_of(&npcs);
            self.runtime.borrow_mut().forget_entities(freed, agents.iter_mut().map(|(_, agent)| &mut **agent));
        }
        let reloads = self.runtime.borrow_mut().update();
        for reload in &reloads {
            report::forget_written();
            report::problems(&self.folder.in_godot, &reload.problems);
            if !reload.applied.is_empty() {
                godot_print!("Regraft: reloaded {}", reload.applied.join(", "));
                // A tree that had errors may run now.
                for npc in self.npcs() {
                    npc.spawn(self);
                }
            }
        }
    }

    fn serve_editor(&self) {
        let unnamed = self.entities.take_unnamed();
        if !self.is_in_development {
            return;
        }
        let mut runtime = self.runtime.borrow_mut();
        let npcs = self.npcs.borrow();
        let name_of = |entity| node_of(entity).map(|node| node.get_name().to_string()).unwrap_or_default();
        let watched = if runtime.has_editor() { &npcs[..] } else { &[] };
        for entity in watched.iter().map(|npc| npc.entity()).chain(unnamed) {
            runtime.name_entity(entity, &name_of(entity));
        }
        // With no editor, nothing asks for the list.
        let mut agents = Vec::new();
        let list = std::iter::once(&mut agents).flat_map(|agents| {
            *agents = agents_of(&npcs);
            agents.iter_mut().filter(|(npc, _)| npc.is_in_tree())
        });
        runtime.serve(list.map(|(npc, agent)| (npc.id(), name_of(npc.entity()), &mut **agent)));
    }
}

fn agents_of(npcs: &[Rc<Npc>]) -> Vec<(&Npc, RefMut<'_, Agent>)> {
    npcs.iter().filter_map(|npc| Some((&**npc, RefMut::filter_map(npc.agent()?, Option::as_mut).ok()?))).collect()
}

/// A game that runs from Godot's editor takes saves, and shows itself to Regraft.
fn load_files(folder: &Folder, kinds: &[Kind]) -> Result<GameRuntime, String> {
    report::checked(folder.declare(kinds));
    let mut runtime = Runtime::load(&folder.on_disk, kinds::register(kinds)).map_err(|error| error.to_string())?;
    report::checked(runtime.watch(&folder.on_disk));
    let name = setting("application/config/name", "Godot");
    report::checked(runtime.open_link(LinkOptions::new(&name).project(&folder.on_disk)));
    Ok(runtime)
}

fn load_bundle(folder: &Folder, kinds: &[Kind]) -> Result<GameRuntime, String> {
    let path = folder.bundle();
    if !FileAccess::file_exists(&path) {
        return Err(format!(
            "this export has no {path}: turn on the Regraft plugin, fix the trees' errors, and export again"
        ));
    }
    Runtime::from_bundle(FileAccess::get_file_as_bytes(&path).as_slice(), kinds::register(kinds))
        .map_err(|error| format!("{path}: {error}"))
}
