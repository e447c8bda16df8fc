//! Makes a transition by dragging from one state to another.

use std::sync::Arc;

use super::drag::{DropPreview, Pointer};
use super::landing::Landing;
use crate::model::layout::Layout;
use crate::model::transitions::new_transition;
use crate::model::tree_edit::{self, Place};
use crate::ui::actions::{Field, ViewRequest};

impl Pointer<'_> {
    /// `source` is the id of a state, or for a transition from any state, of its machine.
    pub fn pull_transition(&mut self, source: &str, is_from_any: bool, is_let_go: bool) {
        let Self { frame, at, .. } = *self;
        let layout = frame.layout;
        let Some(source) = layout.index_of(source) else { return };
        let Some(machine) = (if is_from_any { Some(source) } else { layout.nodes[source].parent }) else { return };
        self.feedback.arrow = frame.transition_handle(source, is_from_any).map(|handle| [handle, at]);
        let Some(target) = frame.node_at(at).and_then(|pointed| state_or_machine(layout, machine, pointed)) else {
            return;
        };
        let [from, to] = [source, target].map(|index| (index != machine).then(|| &layout.nodes[index]));
        let place = Place::Child { parent: layout.nodes[machine].node.id.clone(), before: None };
        let transition = new_transition(frame.tree.kinds, [from, to].map(|state| Some(&*state?.node.id)));
        if !is_let_go {
            let from = from.map_or_else(|| tr!("any state"), |state| state.label.short());
            let to = to.map_or_else(|| tr!("the machine's end"), |state| state.label.short());
            let verdict = transition.map(|_| tr!("A transition from {0} to {1}", from, to));
            self.feedback.drop =
                Some(DropPreview { landing: Landing { place, target: Some(target), marker: None }, verdict });
            return;
        }
        let new_id = transition.iter().map(|node| node.id.clone()).collect();
        self.actions.try_edit_tree(tr!("Add a transition"), frame.tree.path(), move |doc, kinds| {
            tree_edit::insert(doc, kinds, Arc::new(transition?), &place)
        });
        self.select(new_id);
        self.actions.push(ViewRequest::Focus(Field::FirstArgument));
    }
}

/// The state of `machine` that holds the node `pointed`, or the machine if that is pointed at.
fn state_or_machine(layout: &Layout, machine: usize, pointed: usize) -> Option<usize> {
    let holds_it = |&child: &usize| (child..layout.nodes[child].end).contains(&pointed) && !layout.is_transition(child);
    layout.children(machine).find(holds_it).or((pointed == machine).then_some(machine))
}
