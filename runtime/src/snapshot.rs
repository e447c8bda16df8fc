//! Saves an agent, even mid-action, and restores it.

use std::sync::Arc;

use regraft_formats::FORMAT;
use serde::{Deserialize, Serialize};

use crate::engine::{AnyFrame, Cursor, Firing, Frame, Holder, MainFrame, Mind, Mount, RECHECK, Task, Wanted};
use crate::game::StateCell;
use crate::key::hash;
use crate::library::Link;
use crate::{Agent, Blackboard, Context, Error, ErrorKind, Runtime};

const DAMAGED: &str = "the snapshot is damaged";

/// An agent as data, for any serde format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    format: u32,
    tree: String,
    clock: f64,
    dice: u64,
    tags: Vec<String>,
    actor: Blackboard,
    /// The trees that swaps put in its slots.
    choices: Vec<(Arc<str>, Option<Arc<str>>)>,
    firings: Vec<Firing>,
    serial: u64,
    progress: Progress,
    /// A hash of `progress`, whose numbers index into trees and so are only trusted if they are as they were saved.
    checksum: u64,
}

/// The part that only fits the trees that it was saved with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Progress {
    /// The main tree's frame, then each that is mounted, outer ones first. Formats limit nesting, so it is a flat list.
    frames: Vec<SavedFrame>,
    changed: u32,
    tasks: Vec<Task>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedFrame {
    tree: Arc<str>,
    shape: u64,
    cursor: u32,
    keys: Blackboard,
    words: Vec<u64>,
    /// Each running game node's place and state, the state as JSON so that formats without field names work too.
    states: Vec<(u32, Option<String>)>,
    mounts: Vec<SavedMount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedMount {
    is_filled: bool,
    chosen: bool,
    /// Whether a swap is pending, and its tree.
    is_switching: bool,
    next: Option<Arc<str>>,
}

/// An agent that was restored from a [`Snapshot`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The agent.
    pub agent: Agent,
    /// Why it couldn't keep its place, if it couldn't. It then starts from its root, with its actor keys, its tags
    /// and the trees in its slots; the actions that were running get no abort call.
    pub restarted: Option<String>,
    /// Saved actor keys and tags that the project no longer has, or has with another type.
    pub dropped: Vec<String>,
}

impl Progress {
    fn checksum(&self) -> u64 {
        let layout = |frame: &SavedFrame| {
            let words: Vec<_> = frame.words.iter().map(u64::to_string).collect();
            let filled: String = frame.mounts.iter().map(|mount| if mount.is_filled { '1' } else { '0' }).collect();
            format!("{} {} {} ({filled})", frame.shape, frame.cursor, words.join(" "))
        };
        hash(&self.frames.iter().map(layout).collect::<String>())
    }
}

impl<C: Context> Runtime<C> {
    /// Saves an agent between two ticks. World keys aren't in it: see [`Self::world_values`].
    pub fn save(&self, agent: &Agent) -> Snapshot {
        // Whatever the agent has yet to catch up with belongs to its future, so a copy of it catches up first.
        let mut agent = agent.clone();
        let token = agent.mind.extra().token.take();
        self.catch_up(&mut agent);
        let Agent { frame, mind, state } = &mut agent;
        for (slot, tree) in token.iter().flat_map(|token| self.queue.peek(token)) {
            frame.swap(slot, tree.as_deref(), mind, &self.library).ok();
        }
        let extra = std::mem::take(mind.extra());
        let mut progress = Progress { frames: Vec::new(), changed: mind.changed, tasks: extra.tasks };
        save_frames(frame, state, &mut progress.frames);
        Snapshot {
            format: FORMAT,
            tree: frame.link.tree.name.to_string(),
            clock: mind.clock,
            dice: mind.random.state(),
            tags: self.library.declarations.tag_names(mind.tags).map(str::to_owned).collect(),
            actor: frame.actor_keys().map(|key| (key.name.clone(), frame.value(key))).collect(),
            choices: frame.choices(),
            firings: extra.firings,
            serial: extra.serial,
            checksum: progress.checksum(),
            progress,
        }
    }

    /// Makes an agent from a snapshot. Restore the world's keys first.
    ///
    /// # Errors
    /// If its main tree is gone or has errors, or the snapshot comes from a newer version.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<Restored, Error> {
        if snapshot.format > FORMAT {
            let message =
                format!("the snapshot has format {}, and this Regraft reads format {FORMAT}", snapshot.format);
            return Err(Error::new(ErrorKind::NewerFormat, message));
        }
        let link = self.library.main(&snapshot.tree)?;
        let mut mind = Mind::new(snapshot.dice, self.stamps.now);
        mind.clock = Some(snapshot.clock).filter(|clock| clock.is_finite()).unwrap_or_default();
        let (progress, mut state) = (&snapshot.progress, None);
        let restored = match progress.checksum() == snapshot.checksum {
            true => self.restore_frames(link.clone(), &mut state, &mut progress.frames.iter()),
            false => Err(DAMAGED.to_owned()),
        };
        let restarted = restored.as_ref().err().cloned();
        let mut frame = restored.unwrap_or_else(|_| {
            let mut cold = MainFrame::new(link.clone());
            cold.mount_choices(&snapshot.choices, &mut mind, &self.library);
            cold
        });
        if snapshot.serial > 0 {
            let extra = mind.extra();
            (extra.serial, extra.firings) = (snapshot.serial, snapshot.firings.clone());
            extra.tasks.extend(progress.tasks.iter().filter(|_| restarted.is_none()).cloned());
        }
        mind.changed = progress.changed | RECHECK;
        let mut dropped = Vec::new();
        for (name, value) in &snapshot.actor {
            dropped.extend((!frame.restore_actor_key(name, value)).then(|| name.to_string()));
        }
        for tag in &snapshot.tags {
            match self.library.declarations.tag_bits([tag.as_str()]) {
                Ok(bit) => mind.tags |= bit,
                Err(_) => dropped.push(tag.clone()),
            }
        }
        Ok(Restored { agent: Agent { frame, mind, state }, restarted, dropped })
    }

    /// The next of the `saved` frames, with all that is mounted in it.
    fn restore_frames<H: Holder>(
        &self,
        link: Arc<Link>,
        state: &mut StateCell,
        saved: &mut std::slice::Iter<SavedFrame>,
    ) -> Result<Frame<H>, String> {
        let own = saved.next().ok_or(DAMAGED)?;
        let mut frame = self.restore_frame::<H>(link.clone(), state, own)?;
        let mut view = frame.view_alone(state);
        for (site, was) in own.mounts.iter().enumerate() {
            let (_, mount, state) = view.mount(site as u32, link.tree.sites[site].state).ok_or(DAMAGED)?;
            let link_tree =
                |name: &str| link.link_at(site, name, &self.library).map_err(|error| error.message().to_owned());
            mount.frame = None;
            if was.chosen {
                mount.mark_chosen();
            }
            if was.is_filled {
                let inner = link_tree(&saved.as_slice().first().ok_or(DAMAGED)?.tree)?;
                mount.frame = Some(self.restore_frames(inner, state, saved)?);
            }
            if was.is_switching {
                let next = was.next.as_deref().map(link_tree).transpose()?;
                mount.want(Wanted::swap(link.sites[site].path.clone(), next), &mut Mind::new(0, 0), &self.library);
            }
        }
        Ok(frame)
    }

    fn restore_frame<H: Holder>(
        &self,
        link: Arc<Link>,
        first_state: &mut StateCell,
        saved: &SavedFrame,
    ) -> Result<Frame<H>, String> {
        let tree = link.tree.clone();
        let mut frame = Frame::<H>::new(link);
        let words = &mut frame.body.parts_mut().0[tree.key_words as usize..];
        if saved.shape != tree.shape || saved.words.len() != words.len() || saved.mounts.len() != tree.sites.len() {
            return Err(format!("`{}` has changed since the snapshot", tree.name));
        }
        words.copy_from_slice(&saved.words);
        frame.cursor = Cursor(saved.cursor);
        for (name, value) in &saved.keys {
            frame.restore_key(name, value);
        }
        for node in frame.running_nodes() {
            let Some((game, cell)) =
                tree.nodes[node as usize].op.game_node().and_then(|it| Some((it, it.state_cell()?)))
            else {
                continue;
            };
            let json = saved.states.iter().find(|(saved, _)| *saved == node).and_then(|(_, json)| json.as_deref());
            let state = json.and_then(|json| (self.handlers.get(game.handler as usize)?.restore)(json));
            let unreadable =
                || format!("the state of node {} in `{}` can't be read", tree.ids[node as usize], tree.name);
            *frame.view_alone(first_state).game_state(cell).1 = Some(state.ok_or_else(unreadable)?);
        }
        Ok(frame)
    }
}

/// Saves a frame, and then all that is mounted in it.
fn save_frames(frame: &AnyFrame, first_state: &StateCell, saved: &mut Vec<SavedFrame>) {
    saved.push(save_frame(frame, first_state));
    for (site, mount) in frame.link.tree.sites.iter().zip(frame.mounts()) {
        let seated = mount.any_frame().zip(frame.state(site.state, first_state));
        seated.into_iter().for_each(|(inner, state)| save_frames(inner, state, saved));
    }
}

fn save_frame(frame: &AnyFrame, first_state: &StateCell) -> SavedFrame {
    let tree = &frame.link.tree;
    let state_of = |node: u32| {
        let cell = frame.state(tree.nodes[node as usize].op.game_node()?.state_cell()?, first_state)?;
        Some((node, cell.as_ref().and_then(|state| state.to_json())))
    };
    let save_mount = |mount: &Mount| {
        let swap = mount.wanted().filter(|wanted| wanted.slot.is_some());
        SavedMount {
            is_filled: mount.frame.is_some(),
            chosen: mount.is_chosen(),
            is_switching: swap.is_some(),
            next: swap.and_then(Wanted::tree),
        }
    };
    let is_main = frame.link.mount().is_empty();
    let keys = frame.own_keys().filter(|(_, key)| !is_main || key.source == crate::tree::KeySource::Local);
    SavedFrame {
        tree: tree.name.clone(),
        shape: tree.shape,
        cursor: frame.cursor.0,
        keys: keys.map(|(_, key)| (key.name.clone(), frame.value(key))).collect(),
        words: frame.words()[tree.key_words as usize..].to_vec(),
        states: frame.running_nodes().into_iter().filter_map(state_of).collect(),
        mounts: frame.mounts().iter().map(save_mount).collect(),
    }
}
