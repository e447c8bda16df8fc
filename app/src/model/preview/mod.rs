//! The preview: one scenario or one agent's feed being stepped through, and where the debugger stands in it.

mod by_hand;
mod restart;
mod sync;
mod transport;
mod why;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use regraft::debug::{AgentTick, Breakpoint, is_step};
use regraft::{Checker, NodeRef, Problem};
use regraft_formats::{Document, ScenarioDoc, SourceFile, Sources};
use regraft_sandbox::debug::{Results, Statuses};
use regraft_sandbox::{History, Stage};

use self::restart::Restart;
use super::feed::Feed;
use super::references::trees_of;
use super::scenario_edit::{free_path, stem};
use super::versions::Versions;
use super::{Wake, Workspace};

/// After a jump in time, the results of finished steps are gathered from this many ticks.
const RESULT_TICKS: u64 = 600;

/// What is being previewed.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// The scenario at this path.
    Scenario(String),
    /// This tree or archetype alone, with default stubs.
    Tree(String),
    /// The scenario of something that exploring has found, and the path that it gets if it is edited.
    Finding(String, Box<ScenarioDoc>),
}

pub struct Preview {
    subject: Option<Subject>,
    /// What was previewed before an edit made the present scenario. Undoing that edit goes back to it.
    made_from: Option<Subject>,
    /// The scenario as it was when the run started.
    file: Option<Arc<SourceFile>>,
    run: Result<History, Vec<Problem>>,
    /// The run that is to take its place, while that is being compiled.
    restart: Option<Restart>,
    versions: Versions,
    /// The files and kinds that [`Self::why`] last used. It is asked on every frame, so they are kept.
    running_project: RefCell<Option<Checker>>,
    /// The workspace's revision that it has last seen.
    revision: u64,
    /// The workspace's revision that the run started from.
    started_from: u64,
    /// The tick that a run had reached when an error stopped it. It goes there again once it can start.
    resume_at: u64,
    /// The seed that it runs with in place of the scenario's, as when a failed test is opened.
    seed: Option<u64>,
    /// What is wrong with the scenario's intents.
    intent_problems: Vec<Problem>,
    /// Whether an edit to a tree runs a paused preview again up to its tick. Otherwise the edit waits for a save.
    pub replays_edits: bool,
    /// Whether the run reloads saves. It starts to with its first tick.
    is_watching: bool,
    wake: Wake,
    /// While there is one, the debugger shows it, and the scenario waits.
    pub feed: Option<Feed>,
    /// A feed that was left in the middle of making a recording. It is kept until the recording is saved.
    pub cut_short: Option<Feed>,
    /// The index of the followed NPC among those of the run.
    npc: usize,
    /// While stepping node by node: how many of the tick's events have happened.
    events_shown: Option<usize>,
    statuses: Statuses,
    /// The sum of the ticks up to `results_through`.
    results: Results,
    results_through: Option<u64>,
    /// While stepping node by node: `results`, with a part of the next tick.
    partial_results: Option<Results>,
    /// The tick at which playing stops by itself.
    pause_at: Option<u64>,
    /// Seconds played since the last tick.
    since_tick: f64,
    pub is_playing: bool,
    pub speed: f64,
    pub breakpoints: BTreeSet<Breakpoint>,
    /// The breakpoint that it paused at.
    pub hit: Option<Breakpoint>,
}

impl Preview {
    /// `wake` is called from another thread when a save is ready to take in.
    pub fn new(wake: Wake) -> Self {
        Self {
            subject: None,
            made_from: None,
            file: None,
            run: Err(Vec::new()),
            restart: None,
            versions: Versions::default(),
            running_project: RefCell::new(None),
            revision: 0,
            started_from: 0,
            resume_at: 0,
            seed: None,
            intent_problems: Vec::new(),
            replays_edits: true,
            is_watching: false,
            wake,
            feed: None,
            cut_short: None,
            npc: 0,
            events_shown: None,
            statuses: Statuses::default(),
            results: Results::default(),
            results_through: None,
            partial_results: None,
            pause_at: None,
            since_tick: 0.0,
            is_playing: false,
            speed: 1.0,
            breakpoints: BTreeSet::new(),
            hit: None,
        }
    }

    pub fn subject(&self) -> Option<&Subject> {
        self.subject.as_ref()
    }

    /// The run, or what stops it from starting.
    pub fn run(&self) -> Result<&History, &[Problem]> {
        self.run.as_ref().map_err(Vec::as_slice)
    }

    pub fn scenario(&self) -> Option<&ScenarioDoc> {
        self.file.as_ref()?.scenario()
    }

    /// The scenario as it is being edited, which during a drag is ahead of the run's.
    pub fn edited_scenario<'a>(&self, workspace: &'a Workspace) -> Option<Cow<'a, ScenarioDoc>> {
        match self.subject.as_ref()? {
            Subject::Scenario(path) => workspace.sources().get(path)?.scenario().map(Cow::Borrowed),
            Subject::Tree(tree) => Some(Cow::Owned(ScenarioDoc::new(tree))),
            Subject::Finding(_, scenario) => Some(Cow::Owned((**scenario).clone())),
        }
    }

    pub fn tick_number(&self) -> u64 {
        self.feed.as_ref().map_or_else(|| self.run().map_or(0, |run| run.current().number), Feed::now)
    }

    /// The numbers of the ticks that are remembered.
    pub fn span(&self) -> std::ops::RangeInclusive<u64> {
        self.feed.as_ref().map_or_else(|| self.run().map_or(0..=0, History::span), |feed| feed.oldest()..=feed.newest())
    }

    /// One tick of the followed NPC.
    pub fn tick(&self, number: u64) -> Option<&AgentTick> {
        match &self.feed {
            Some(feed) => feed.tick(number),
            None => self.run().ok()?.tick(number)?.npcs.get(self.npc),
        }
    }

    /// The files that the followed NPC runs.
    pub fn sources(&self) -> Option<&Sources> {
        self.feed.as_ref().map(|feed| &feed.sources).or_else(|| Some(self.run().ok()?.simulation().sources()))
    }

    /// The world that gives entities their names. A game's has none.
    pub fn stage(&self) -> Option<&Stage> {
        Some(&self.run().ok().filter(|_| self.feed.is_none())?.current().stage)
    }

    pub fn show_feed(&mut self, feed: Feed) {
        self.leave_feed();
        self.feed = Some(feed);
        self.results_through = None;
        self.is_playing = false;
        self.show_whole_tick();
    }

    pub fn leave_feed(&mut self) {
        if let Some(feed) = self.feed.take() {
            if feed.record_from.is_some() {
                self.cut_short = Some(feed);
            }
            self.results_through = None;
            self.is_playing = false;
            self.show_whole_tick();
        }
    }

    /// Keeps up with a live agent, of which new ticks may have come.
    pub(super) fn catch_up_with_feed(&mut self, has_ticked: bool) {
        let Some(feed) = self.feed.as_ref().filter(|feed| !feed.is_recording) else { return };
        let is_newest = feed.now() == feed.newest();
        let is_streaming = feed.is_streaming();
        let hit = feed.live.as_ref().and_then(|live| live.hit.clone()).filter(|_| is_newest);
        if has_ticked && is_newest {
            let at_node = hit.as_ref().filter(|hit| matches!(hit, Breakpoint::Node { .. }));
            self.show_tick_up_to(at_node.and_then(|hit| hit.hit(self.agent_before(), self.agent()?)));
        }
        self.is_playing = is_streaming;
        self.hit = hit;
    }

    pub fn npc(&self) -> usize {
        self.npc
    }

    /// The followed NPC's tick that is showing.
    pub fn agent(&self) -> Option<&AgentTick> {
        self.tick(self.tick_number())
    }

    /// The followed NPC's tick before the one that is showing.
    pub fn agent_before(&self) -> Option<&AgentTick> {
        self.tick(self.tick_number().checked_sub(1)?)
    }

    pub fn statuses(&self) -> &Statuses {
        &self.statuses
    }

    /// What the ticks up to the one that is showing have left to see.
    pub fn results(&self) -> &Results {
        self.partial_results.as_ref().unwrap_or(&self.results)
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    /// What stops the run from starting, or else what is wrong with its intents.
    pub fn problems(&self) -> &[Problem] {
        self.run().err().unwrap_or(&self.intent_problems)
    }

    /// The name of the followed NPC in its scene.
    pub fn followed_name(&self) -> Option<&str> {
        Some(self.run().ok().filter(|_| self.feed.is_none())?.simulation().npc_names().nth(self.npc)?)
    }

    /// While stepping node by node: the node that has just done something.
    pub fn cursor(&self) -> Option<&NodeRef> {
        let last_shown = self.events_shown?.checked_sub(1)?;
        is_step(self.agent()?.events.get(last_shown)?)
    }

    /// How far the picture is from the last tick to this one, from 0 to 1.
    pub fn blend(&self) -> f64 {
        self.scenario().filter(|_| self.is_playing).map_or(1.0, |scenario| (self.since_tick / scenario.dt).min(1.0))
    }

    /// Whether the run has had a tick.
    fn has_started(&self) -> bool {
        self.resume_at > 0 || self.run().is_ok_and(|run| *run.span().end() > 0)
    }

    pub fn choose(&mut self, workspace: &Workspace, subject: Subject) {
        self.choose_with_seed(workspace, subject, None);
    }

    pub fn choose_with_seed(&mut self, workspace: &Workspace, subject: Subject, seed: Option<u64>) {
        self.leave_feed();
        self.seed = seed;
        self.made_from = self.subject.replace(subject);
        self.npc = 0;
        self.reset(workspace);
    }

    /// Goes on with the same run, as the scenario at `path`.
    fn go_on_as(&mut self, path: &str) {
        let subject = Some(Subject::Scenario(path.to_owned()));
        if self.subject != subject {
            self.made_from = std::mem::replace(&mut self.subject, subject);
        }
    }

    /// Makes sure that the preview is of something that runs `tree`. A run that has started is only left if `insists`.
    pub fn follow(&mut self, workspace: &Workspace, tree: &str, insists: bool) {
        if (self.has_started() && !insists) || self.feed.is_some() || self.is_mounted(tree) {
            return;
        }
        let sources = workspace.sources();
        let starts_with_tree = |scenario: &ScenarioDoc| scenario.tree == tree;
        let reaches_tree = |scenario: &ScenarioDoc| trees_of(sources, workspace.kinds(), scenario).contains(tree);
        if self.scenario().is_some_and(|scenario| starts_with_tree(scenario) || reaches_tree(scenario)) {
            return;
        }
        let own = sources.files().find(|file| file.scenario().is_some_and(starts_with_tree));
        let subject = match own.or_else(|| sources.files().find(|file| file.scenario().is_some_and(reaches_tree))) {
            Some(file) => Subject::Scenario(file.path().to_owned()),
            None => Subject::Tree(tree.to_owned()),
        };
        self.choose(workspace, subject);
    }

    /// Whether some NPC of the run has `tree` mounted at the tick that is showing.
    fn is_mounted(&self, tree: &str) -> bool {
        let Ok(run) = self.run() else { return false };
        let mut mounted = run.current().npcs.iter().flat_map(|npc| &npc.view.trees);
        !self.is_restarting() && mounted.any(|mounted| *mounted.tree == *tree)
    }

    /// The subject's scenario. A tree gets a default one, which isn't in the project.
    fn scenario_file(&self, sources: &Sources) -> Option<Arc<SourceFile>> {
        match self.subject.as_ref()? {
            Subject::Scenario(path) => sources.get(path).cloned(),
            Subject::Finding(path, scenario) => {
                let path = free_path(sources, stem(path));
                Some(Arc::new(SourceFile::unsaved(&path, Document::Scenario((**scenario).clone()))))
            }
            Subject::Tree(tree) => {
                let path = free_path(sources, &format!("scenarios/{tree}"));
                Some(Arc::new(SourceFile::unsaved(&path, Document::Scenario(ScenarioDoc::new(tree)))))
            }
        }
    }

    /// The files as this run has had them, starting with those of a `tick`.
    pub fn versions_at(&self, tick: u64) -> impl Iterator<Item = &Sources> {
        self.feed.as_ref().map_or(&self.versions, |feed| &feed.versions).nearest_to(tick)
    }

    /// Whether a tree has edits that the run hasn't got.
    pub fn is_behind(&self, workspace: &Workspace, path: &str) -> bool {
        if self.feed.is_some() || !self.has_started() || !workspace.dirty().contains(path) {
            return false;
        }
        let running = self.run().ok().and_then(|run| run.simulation().sources().get(path)?.tree());
        running.zip(workspace.tree(path)).is_some_and(|(running, edited)| {
            running.root.as_ref().map(Arc::as_ptr) != edited.root.as_ref().map(Arc::as_ptr)
        })
    }

    /// Shows how the present tick ended. Call this or [`Self::show_tick_up_to`] whenever the position has changed.
    fn show_whole_tick(&mut self) {
        self.show_tick_up_to(None);
    }

    /// Shows the present tick after this many of its events, or with none, at its end.
    fn show_tick_up_to(&mut self, events: Option<usize>) {
        self.events_shown = events;
        self.hit = None;
        self.statuses = self.agent().map(|tick| Statuses::new(self.agent_before(), tick, events)).unwrap_or_default();
        let now = self.tick_number();
        self.gather_results(if events.is_some() { now.saturating_sub(1) } else { now });
        self.partial_results = events.zip(self.agent()).map(|(events, tick)| {
            let mut results = self.results.clone();
            results.add(tick, Some(events));
            results
        });
    }

    fn gather_results(&mut self, through: u64) {
        let earliest = through.saturating_sub(RESULT_TICKS);
        let gathered = self.results_through.filter(|gathered| (earliest..=through).contains(gathered));
        let mut results = gathered.map(|_| std::mem::take(&mut self.results)).unwrap_or_default();
        for tick in
            (gathered.map_or(earliest, |gathered| gathered + 1)..=through).filter_map(|number| self.tick(number))
        {
            results.add(tick, None);
        }
        self.results = results;
        self.results_through = Some(through);
    }
}
