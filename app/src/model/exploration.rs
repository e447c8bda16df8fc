//! Explores the project on another thread, and holds what that has found.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use regraft_sandbox::explore::{Finding, Progress, Report, explore};

use super::{Edit, STACK_BYTES, Wake, Workspace};

pub struct Exploration {
    /// The workspace's revision that it is of.
    pub revision: u64,
    pub progress: Arc<Progress>,
    /// None while it runs.
    pub report: Option<Report>,
    /// For each of the report's findings, as the trees stand now.
    is_dismissed: Vec<bool>,
    /// The workspace's revision that those are of.
    dismissals_of: Option<u64>,
    result: Receiver<Report>,
}

impl Exploration {
    /// Starts on these `npcs`, with the files as they are being edited.
    pub fn begin(workspace: &Workspace, npcs: Vec<String>, wake: Wake) -> Edit<Self> {
        let progress = Arc::<Progress>::default();
        let (sender, result) = channel();
        let work = {
            let sources = workspace.sources().clone();
            let progress = progress.clone();
            move || {
                sender.send(explore(&sources, &npcs, &progress)).ok();
                wake();
            }
        };
        let thread = std::thread::Builder::new().name("regraft explore".into()).stack_size(STACK_BYTES);
        thread.spawn(work).map_err(|error| error.to_string())?;
        Ok(Self {
            revision: workspace.revision(),
            progress,
            report: None,
            is_dismissed: Vec::new(),
            dismissals_of: None,
            result,
        })
    }

    pub fn stop(&self) {
        self.progress.must_stop.store(true, Ordering::Relaxed);
    }

    /// Takes the report when it is ready, and keeps up with what is dismissed. For each frame.
    pub fn sync(&mut self, workspace: &Workspace) {
        match self.result.try_recv() {
            Ok(report) => self.report = Some(report),
            Err(TryRecvError::Disconnected) => drop(self.report.get_or_insert_default()),
            Err(TryRecvError::Empty) => {}
        }
        if let Some(report) = &self.report
            && self.dismissals_of.replace(workspace.revision()) != Some(workspace.revision())
        {
            self.is_dismissed =
                report.findings.iter().map(|finding| finding.is_dismissed(workspace.sources())).collect();
        }
    }

    /// The findings that are dismissed, or those that aren't, each with its place in the report.
    pub fn findings(&self, dismissed: bool) -> impl Iterator<Item = (usize, &Finding)> {
        let all = self.report.iter().flat_map(|report| &report.findings).enumerate();
        all.filter(move |&(place, _)| self.is_dismissed.get(place) == Some(&dismissed))
    }

    pub fn finding(&self, place: usize) -> Option<&Finding> {
        self.report.as_ref()?.findings.get(place)
    }
}

impl Drop for Exploration {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A name for the file of a finding's scenario, such as `guard_stuck`.
pub fn scenario_name(finding: &Finding) -> String {
    let tree = finding.node.tree.replace(|letter: char| !letter.is_alphanumeric(), "_");
    format!("{tree}_{}", finding.fault.word())
}
