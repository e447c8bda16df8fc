//! Records an agent's ticks, and sets an agent up to take them again.

use regraft_terms::Status;

use super::{Context, Runtime};
use crate::base::changes::{RECHECK, TAGS};
use crate::base::{Error, Gone};
use crate::exec::{Tap, Taping};
use crate::state::{Agent, Input, OuterScope, Recorder, Recording, Start, Step};

/// A guard that polls the game is taken to do so at least this often, in seconds.
const LONGEST_POLL: f64 = 2.0;

impl<C: Context> Runtime<C> {
    /// What an agent has kept since [`Agent::record`]. None if it hasn't been ticked since.
    ///
    /// A reload starts it afresh, so that it holds only what the present trees have done.
    pub fn recording(&self, agent: &Agent) -> Option<Recording> {
        let recorder = agent.core.extras.as_ref()?.recorder.as_ref()?;
        let (start, steps) = recorder.run()?;
        #[cfg(feature = "files")]
        let files = if recorder.generation == self.library.generation { self.sources().texts() } else { [].into() };
        #[cfg(not(feature = "files"))]
        let files = Default::default();
        Some(Recording::new(files, start, steps))
    }

    #[inline(never)]
    pub(super) fn tick_recorded(
        &self,
        agent: &mut Agent,
        game: &mut C::Of<'_>,
        dt: f32,
        tap: Option<&mut dyn Tap>,
    ) -> Status {
        let step = self.with_recorder(agent, |agent, recorder| self.begin_step(agent, recorder, dt));
        let mut taping = Taping { step: step.unwrap_or(Step::new(dt)), dice: tap.map(|tap| tap as _) };
        let status = self.run_traced(agent, game, dt, Some(&mut taping));
        self.with_recorder(agent, |agent, recorder| recorder.finish(Step { status, ..taping.step }, agent));
        status
    }

    /// Takes the recorder out of the agent for some `work`, so that a snapshot needn't copy it.
    fn with_recorder<T>(&self, agent: &mut Agent, work: impl FnOnce(&mut Agent, &mut Recorder) -> T) -> Option<T> {
        let mut recorder = agent.core.extras.as_mut()?.recorder.take()?;
        let result = work(agent, &mut recorder);
        agent.core.extras().recorder = Some(recorder);
        Some(result)
    }

    fn begin_step(&self, agent: &mut Agent, recorder: &mut Recorder, dt: f32) -> Step {
        let generation = agent.core.trial().map_or(self.library.generation, |_| u64::MAX);
        if recorder.generation != generation {
            recorder.clear();
            recorder.generation = generation;
        }
        let mut step = Step::new(dt);
        step.inputs = recorder.take_inputs(agent, &self.world, &self.library.layout);
        let now = agent.core.clock + f64::from(dt);
        let extras = agent.core.extras();
        let blocking = extras.tasks.iter().filter(|task| task.blocks_interruption());
        step.unsafe_kinds = blocking.map(|task| task.kind.clone()).collect();

        // A restored agent's guards all look at once. Between two polls, they would ask what this one doesn't.
        let is_between_polls = extras.alarm.is_some_and(|alarm| now < alarm && alarm < now + LONGEST_POLL);
        if recorder.is_empty() || (recorder.has_full_segment() && !is_between_polls) {
            // A snapshot doesn't hold these.
            for forced in &extras.forced {
                step.inputs.push(Input::Force(forced.tree.clone(), forced.id.clone(), Some(forced.succeeds())));
            }
            if is_between_polls {
                agent.core.changed |= RECHECK;
            }
            let world = self.world.written(&self.library.layout);
            recorder.begin_segment(Start { agent: self.save(agent), world });
        }
        step
    }

    /// The agent of a recording as it stood at the start, on this runtime's trees.
    ///
    /// # Errors
    /// As for [`Self::restore`].
    #[doc(hidden)]
    pub fn start_replay(&mut self, start: &Start) -> Result<Agent, Error> {
        for (key, value) in &start.world {
            // A key that the project has lost since can't matter.
            self.set_world_value(key, value).ok();
        }
        let mut agent = self.restore(&start.agent)?.agent;
        agent.cut_off(&self.world);
        Ok(agent)
    }

    /// Does to an agent what was done before `step`. What the project has no place for any more is left out.
    #[doc(hidden)]
    pub fn replay_inputs(&mut self, agent: &mut Agent, game: &mut C::Of<'_>, step: &Step) {
        // What it has sent to itself is among the inputs.
        agent.core.extras().own_mail.clear();
        for input in &step.inputs {
            self.replay_input(agent, game, input).ok();
        }
    }

    fn replay_input(&mut self, agent: &mut Agent, game: &mut C::Of<'_>, input: &Input) -> Result<(), Error> {
        match input {
            Input::Set(key, value) => agent.set_value(key, value)?,
            Input::SetWorld(key, value) => self.set_world_value(key, value)?,
            Input::Tags(tags) => {
                let is_known = |tag: &&str| self.library.layout.follow_tag(tag).is_some();
                self.set_tags(agent, tags.iter().map(String::as_str).filter(is_known))?;
            }
            Input::Fire(message) => {
                let declared = self.library.layout.events.get(&*message.event);
                let mut message = message.clone();
                let is_known =
                    |name: &str| declared.is_some_and(|event| event.values.iter().any(|one| *one.name == *name));
                message.values.retain(|(name, _)| is_known(name));
                self.fire_message(agent, &message)?;
            }
            Input::Swap(slot, tree) => self.swap(agent, slot, tree.as_deref())?,
            Input::Restart => self.restart(agent),
            Input::ResetLimits => agent.reset_limits(),
            Input::Unsafe => agent.mark_actions_unsafe(),
            Input::Abort => self.abort(agent, game),
            Input::Forget(entities) => {
                let mut entities = entities.clone();
                entities.sort_unstable_by_key(|entity| entity.0);
                agent.forget_entities(Gone(&entities), OuterScope::world(&self.world.values));
            }
            Input::Force(tree, id, success) => agent.force(tree, id, *success),
            Input::Card(card) if agent.core.card() != Some(card) => {
                agent.set_entity(card.entity, &self.world);
                if let Some(membership) = agent.core.membership() {
                    membership.card.clone_from(card);
                }
                agent.cut_off(&self.world);
                agent.core.changed |= TAGS;
            }
            Input::Card(_) => {}
        }
        Ok(())
    }
}
