//! What a drag would do where the pointer is now, and the edit that it makes when it is let go.

use std::sync::Arc;

use egui::{Context, DragAndDrop, Pos2, Rect, Vec2};
use regraft_formats::{Mounting, Node, TreeDoc, tree_name};

use super::frame::CanvasFrame;
use super::landing::Landing;
use crate::model::Edit;
use crate::model::layout::START;
use crate::model::tree_edit::{self, Place};
use crate::ui::actions::{Actions, ChosenKind, DialogAction, TreeAction};
use crate::ui::state::KindPurpose;
use crate::ui::views::parts::Dragged;

/// How near to the start marker a wire must begin or end to belong to it.
pub const START_REACH: f32 = 30.0;

#[derive(Clone)]
pub enum Drag {
    /// The selected branches and notes, held by the one with the id `held`.
    Move { held: String, from: Pos2 },
    /// A wire from a node's bottom, or with none, from the start marker.
    WireDown(Option<String>),
    /// A wire from a node's top.
    WireUp(String),
    /// An arrow from a state, or for one from any state, from a machine.
    Transition { source: String, is_from_any: bool },
    /// `kept` stays selected, whatever is in the box.
    SelectionBox { from: Pos2, kept: Vec<String> },
}

/// What the gesture in progress wants drawn.
#[derive(Default)]
pub struct Feedback {
    pub hovered: Option<usize>,
    /// The selection that was asked for in this frame. It is drawn at once, before the editor has it.
    pub new_selection: Option<Vec<String>>,
    /// How far the selection has been dragged.
    pub shift: Vec2,
    pub drop: Option<DropPreview>,
    pub wire: Option<[Pos2; 2]>,
    pub arrow: Option<[Pos2; 2]>,
    pub selection_box: Option<Rect>,
}

pub struct DropPreview {
    pub landing: Landing,
    /// What letting go would do, or why it can't be done.
    pub verdict: Edit<String>,
}

/// The pointer in one frame, and what it has brought about so far.
pub struct Pointer<'a> {
    pub frame: &'a CanvasFrame<'a>,
    /// In the tree's coordinates.
    pub at: Pos2,
    pub on_screen: Pos2,
    pub feedback: Feedback,
    pub actions: &'a mut Actions,
}

impl Pointer<'_> {
    pub fn selection(&self) -> &[String] {
        self.feedback.new_selection.as_deref().unwrap_or(&self.frame.tree.tab.selection)
    }

    pub fn select(&mut self, ids: Vec<String>) {
        if ids != self.selection() {
            self.actions.push(TreeAction::Select(ids.clone()));
            self.feedback.new_selection = Some(ids);
        }
    }

    pub fn ask_for_kind(&mut self, place: Place) {
        self.actions.push(DialogAction::AskForKind { purpose: KindPurpose::Add(place), at: self.on_screen });
    }

    pub fn drag(&mut self, drag: Drag, is_let_go: bool) {
        match drag {
            Drag::Move { held, from } => self.move_selection(&held, from, is_let_go),
            Drag::WireDown(parent) => self.pull_wire_down(parent.as_deref(), is_let_go),
            Drag::WireUp(child) => self.pull_wire_up(child, is_let_go),
            Drag::Transition { source, is_from_any } => self.pull_transition(&source, is_from_any, is_let_go),
            Drag::SelectionBox { from, kept } => {
                let area = Rect::from_two_pos(from, self.at);
                let added = self.frame.ids_in(area).filter(|id| !kept.contains(id));
                self.select(kept.iter().chain(added).cloned().collect());
                self.feedback.selection_box = (!is_let_go).then_some(area);
            }
        }
    }

    fn move_selection(&mut self, held: &str, from: Pos2, is_let_go: bool) {
        let ids = self.selection().to_vec();
        let shift = self.at - from;
        self.feedback.shift = shift;
        if let Some(landing) = Landing::for_moved(self.frame, &ids, held, self.at, shift) {
            self.relocate(tr!("Move"), ids, landing, is_let_go);
        } else if is_let_go {
            self.nudge(ids, shift);
        }
    }

    fn pull_wire_down(&mut self, parent: Option<&str>, is_let_go: bool) {
        let Self { frame, at, .. } = *self;
        let parent = parent.and_then(|id| frame.layout.index_of(id));
        self.feedback.wire = Some([parent.and_then(|index| frame.outlet(index)).unwrap_or(START), at]);
        let pointed = frame.node_at(at);
        let child = pointed.filter(|_| pointed != parent);
        let landing = match parent {
            Some(parent) => Landing::among_children(frame.layout, parent, at, &|index| Some(index) == child),
            None => Landing::root(),
        };
        if let Some(child) = child {
            self.relocate(tr!("Connect"), vec![frame.layout.nodes[child].node.id.clone()], landing, is_let_go);
        } else if is_let_go && pointed.is_none() {
            self.ask_for_kind(landing.place);
        }
    }

    fn pull_wire_up(&mut self, id: String, is_let_go: bool) {
        let Self { frame, at, .. } = *self;
        let Some(child) = frame.layout.index_of(&id) else { return };
        let from = frame.inlet(child);
        self.feedback.wire = Some([at, from]);
        let landing = match frame.node_at(at) {
            Some(parent) if parent == child => return,
            Some(parent) => Landing::among_children(frame.layout, parent, from, &|index| index == child),
            None if at.distance(START) < START_REACH => Landing::root(),
            None if is_let_go => return self.ask_for_kind(Place::Above(id)),
            None => return,
        };
        self.relocate(tr!("Connect"), vec![id], landing, is_let_go);
    }

    /// Gives branches a new place in the tree.
    fn relocate(&mut self, label: String, ids: Vec<String>, landing: Landing, is_let_go: bool) {
        let tree = self.frame.tree;
        if is_let_go {
            let place = landing.place;
            self.actions
                .try_edit_tree(label, tree.path(), move |doc, kinds| tree_edit::relocate(doc, kinds, &ids, &place));
        } else {
            self.preview_drop(landing, |doc, place| tree_edit::relocate(doc, tree.kinds, &ids, place));
        }
    }

    /// Moves where branches and notes are drawn, and leaves the tree as it is.
    fn nudge(&mut self, ids: Vec<String>, shift: Vec2) {
        let CanvasFrame { tree, layout, .. } = *self.frame;
        let moved = move |[x, y]: [i32; 2]| {
            [x.saturating_add(shift.x.round() as i32), y.saturating_add(shift.y.round() as i32)]
        };
        let mut old_offsets = Vec::new();
        for node in tree_edit::outermost(tree.doc, &ids) {
            old_offsets.push((node.id.clone(), layout.index_of(&node.id).map(|index| layout.offset(index))));
        }
        self.actions.edit_tree(tr!("Move"), tree.path(), move |doc| {
            for (id, offset) in old_offsets {
                if let Some(loose) = doc.editor.loose.iter_mut().find(|loose| loose.node.id == id) {
                    loose.at = moved(loose.at);
                } else if let Some(offset) = offset {
                    tree_edit::set_offset(doc, &id, moved(offset));
                }
            }
            for note in doc.editor.notes.iter_mut().filter(|note| ids.contains(&note.id)) {
                note.at = moved(note.at);
            }
        });
    }

    /// Something from a panel is over the canvas.
    pub fn bring_in(&mut self, ctx: &Context, dragged: &Dragged) {
        let kinds = self.frame.tree.kinds;
        let (kind, argument) = match dragged {
            Dragged::Kind(kind) => (kind, ""),
            Dragged::File(path) => {
                let call = kinds.all().find(|kind| kind.description.traits.mounts == Some(Mounting::Call));
                let (Some(call), Some(tree)) = (call, tree_name(path)) else { return };
                (&call.name, tree)
            }
        };
        let landing = Landing::for_new_node(self.frame, self.at);
        if ctx.input(|input| input.pointer.any_released()) {
            DragAndDrop::clear_payload(ctx);
            self.actions.push(TreeAction::UseKind(ChosenKind {
                purpose: KindPurpose::Add(landing.place),
                kind: kind.clone(),
                argument: argument.to_owned(),
                name: String::new(),
                new_role: None,
            }));
        } else {
            self.preview_drop(landing, |doc, place| tree_edit::insert(doc, kinds, Arc::new(Node::new(kind)), place));
        }
    }

    /// Tries an edit on a copy, so that the designer is told what will happen, or why it can't, before letting go.
    fn preview_drop(&mut self, landing: Landing, edit: impl FnOnce(&mut TreeDoc, &Place) -> Edit) {
        let mut copy = self.frame.tree.doc.clone();
        let verdict = edit(&mut copy, &landing.place).map(|()| landing.caption(self.frame.layout));
        self.feedback.drop = Some(DropPreview { landing, verdict });
    }
}
