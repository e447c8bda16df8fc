//! Asks the debugger why a node did what it did.

use std::sync::Arc;

use regraft::{Checker, NodeRef};
use regraft_formats::Sources;
use regraft_sandbox::debug::{Sentence, last_scores, why};

use super::Preview;

impl Preview {
    /// Why `node` ran, didn't run or was aborted, at the tick that is showing. Empty while nothing is running.
    pub fn why(&self, node: &NodeRef) -> Vec<Sentence> {
        let Some(sources) = self.sources() else { return Vec::new() };
        let mut cached = self.running_project.borrow_mut();
        let project = cached.get_or_insert_with(|| Checker::new(sources.clone()));
        if !has_same_files(project.sources(), sources) {
            project.update(sources.clone());
        }
        let oldest = *self.span().start();
        let past: Vec<_> = (oldest..=self.tick_number()).filter_map(|number| self.tick(number)).collect();
        why(&past, project, node)
    }

    /// What a utility `selector` has scored each child at, by id, as of the tick that is showing.
    pub fn scores(&self, selector: &NodeRef) -> &[(Arc<str>, f64)] {
        let newest_first = (*self.span().start()..=self.tick_number()).rev().filter_map(|number| self.tick(number));
        last_scores(newest_first, selector).unwrap_or_default()
    }
}

/// Compares the files by address, which is cheap enough for every frame.
fn has_same_files(a: &Sources, b: &Sources) -> bool {
    a.files().map(Arc::as_ptr).eq(b.files().map(Arc::as_ptr))
}
