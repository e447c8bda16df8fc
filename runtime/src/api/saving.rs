//! Saves agents, and restores them.

use super::{Context, Runtime};
use crate::base::{Error, ErrorKind, Loss};
use crate::state::{Agent, Restored, SavedShared, Snapshot};

impl<C: Context> Runtime<C> {
    /// Saves an agent between two ticks. World keys and groups aren't in it: see [`Self::save_shared`]. If the type of
    /// an action's state can't be saved, [`Snapshot::unsaved`] says so.
    pub fn save(&self, agent: &Agent) -> Snapshot {
        // What the agent has yet to catch up with belongs in the snapshot, so a copy of it catches up first. That copy
        // only peeks at the mail, which the agent itself must still get.
        let mut copy = agent.clone();
        let mailbox = copy.core.extras().mailbox.take();
        self.catch_up_with_others(&mut copy);
        for swap in mailbox.iter().flat_map(|mailbox| self.swap_queue.all_for(mailbox)) {
            copy.main.swap(&swap.slot, swap.tree.as_deref(), &mut copy.core, self.library()).ok();
        }
        Snapshot::of(copy, self.library(), &self.world.values)
    }

    /// The world's keys, the groups', and the events that are on their way. Save this with a game's agents.
    pub fn save_shared(&self) -> SavedShared {
        self.world.save(&self.library().layout)
    }

    /// Puts back what [`Self::save_shared`] gave, and gives the world's values that a patch has left no key for.
    ///
    /// # Errors
    /// If it comes from a newer version.
    pub fn restore_shared(&mut self, saved: &SavedShared) -> Result<Vec<Loss>, Error> {
        if saved.is_newer() {
            return Err(Error::new(ErrorKind::NewerFormat, "the world was saved by a newer Regraft"));
        }
        Ok(self.world.restore(saved, &self.library.layout))
    }

    /// Makes an agent from a snapshot, on the trees as they are now. Call [`Self::restore_shared`] first.
    ///
    /// # Errors
    /// If its main tree is gone or has errors, or the snapshot comes from a newer version.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<Restored, Error> {
        let read_state = |kind, text: &_| self.handlers.read_state(kind, text);
        let mut restored = snapshot.restore(self.library(), self.world.stamps.now, &read_state)?;
        restored.agent.rejoin(&self.world);
        Ok(restored)
    }
}
