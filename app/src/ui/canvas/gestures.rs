//! What the pointer does on the canvas.

use std::sync::Arc;

use egui::{DragAndDrop, Key, PointerButton, Pos2, Rect, Response, Vec2};
use regraft_formats::{Node, TreeDoc};

use super::Frame;
use super::landing::Landing;
use super::minimap::Minimap;
use crate::model::Edit;
use crate::model::layout::{Layout, START};
use crate::model::tree_edit::{self, Place};
use crate::ui::handlers::node::{self, Purpose};
use crate::ui::overlays::Quick;
use crate::ui::{Editor, commands};

/// Something that is being dragged out of a panel.
pub enum Dragged {
    Kind(String),
    /// The file at this path. A tree lands as a subtree call.
    File(String),
}

#[derive(Clone)]
pub enum Gesture {
    /// The selected branches and notes, held by `held`.
    Move {
        held: String,
        from: Pos2,
    },
    /// A wire from a node's bottom, or with none, from the start marker.
    WireDown(Option<String>),
    /// A wire from a node's top.
    WireUp(String),
    Select {
        from: Pos2,
        kept: Vec<String>,
    },
    Pan,
    Minimap,
}

/// What the gesture in progress wants drawn.
#[derive(Default)]
pub struct Feedback {
    pub hovered: Option<usize>,
    /// How far the selection has been dragged.
    pub shift: Vec2,
    pub landing: Option<(Landing, Edit<String>)>,
    pub wire: Option<[Pos2; 2]>,
    pub selection_box: Option<Rect>,
}

/// Where a node's wires to its children leave it, if it can take another.
pub fn outlet(frame: &Frame, index: usize) -> Option<Pos2> {
    let placed = &frame.layout.nodes[index];
    let has_room = frame.open.kinds.child_count(&placed.node).has_room(placed.node.children.len());
    let rail = placed.lists_children.then(|| frame.layout.wire(index + 1, |_| Vec2::ZERO)).flatten();
    has_room.then(|| rail.map_or(placed.rect.center_bottom(), |wire| wire[0]))
}

pub fn inlet(layout: &Layout, index: usize) -> Pos2 {
    if layout.is_listed(index) { layout.nodes[index].rect.left_center() } else { layout.nodes[index].rect.center_top() }
}

fn node_at(frame: &Frame, at: Pos2) -> Option<usize> {
    frame.layout.nodes.iter().rposition(|placed| placed.rect.expand(4.0).contains(at))
}

fn id_at(frame: &Frame, at: Pos2) -> Option<String> {
    let note = || frame.notes.iter().rfind(|(_, rect)| rect.contains(at)).map(|(note, _)| note.id.clone());
    node_at(frame, at).map(|index| frame.layout.nodes[index].node.id.clone()).or_else(note)
}

pub fn handle(editor: &mut Editor, frame: &Frame, response: &Response, map: Option<&Minimap>) -> Feedback {
    let ctx = response.ctx.clone();
    let (on_screen, origin, modifiers) =
        ctx.input(|input| (input.pointer.latest_pos(), input.pointer.press_origin(), input.modifiers));
    let mut feedback = Feedback::default();
    let Some((on_screen, tab)) = on_screen.zip(editor.tab_mut()) else { return feedback };
    let (at, adds) = (frame.to_screen.inverse() * on_screen, modifiers.command || modifiers.shift);
    tab.canvas.pointer = response.contains_pointer().then_some(at);
    feedback.hovered = node_at(frame, at).filter(|_| response.hovered());
    let is_on_map = |point| map.is_some_and(|map| map.rect.contains(point));
    if let Some(origin) = origin.filter(|_| response.drag_started()) {
        tab.canvas.gesture = Some(match () {
            () if !response.dragged_by(PointerButton::Primary) || modifiers.alt => Gesture::Pan,
            () if is_on_map(origin) => Gesture::Minimap,
            () => begin(frame, frame.to_screen.inverse() * origin, &mut tab.selection, adds),
        });
    }
    if ctx.input(|input| input.key_pressed(Key::Escape)) {
        tab.canvas.gesture = None;
    }
    let gesture = if response.dragged() {
        tab.canvas.gesture.clone()
    } else {
        tab.canvas.gesture.take().filter(|_| response.drag_stopped())
    };
    let (view, ends) = (tab.canvas.view.scene_rect, response.drag_stopped());
    match gesture {
        Some(Gesture::Pan) => tab.canvas.look_at(view.translate(-response.drag_delta())),
        Some(Gesture::Minimap) => map.into_iter().for_each(|map| tab.canvas.look_at(map.view_at(on_screen, view))),
        None if response.clicked() && is_on_map(on_screen) => {
            map.into_iter().for_each(|map| tab.canvas.look_at(map.view_at(on_screen, view)))
        }
        Some(gesture) => {
            // Holding something past the canvas's edge scrolls it.
            let beyond = on_screen - frame.screen.shrink(6.0).clamp(on_screen);
            if beyond != Vec2::ZERO {
                tab.canvas.look_at(
                    view.translate(beyond.clamp(Vec2::splat(-40.0), Vec2::splat(40.0)) * 0.3 / frame.to_screen.scaling),
                );
                ctx.request_repaint();
            }
            go_on(editor, frame, gesture, (at, on_screen), ends, &mut feedback);
        }
        None => click(editor, frame, response, (at, on_screen), adds),
    }
    if let Some(dragged) = DragAndDrop::payload::<Dragged>(&ctx).filter(|_| response.contains_pointer()) {
        feedback.landing = bring_in(editor, frame, &dragged, at, ctx.input(|input| input.pointer.any_released()));
    }
    feedback
}

fn begin(frame: &Frame, from: Pos2, selection: &mut Vec<String>, adds: bool) -> Gesture {
    let (layout, reach) = (frame.layout, 7.0);
    if frame.open.root.is_none() && from.distance(START) < 30.0 {
        return Gesture::WireDown(None);
    }
    match (node_at(frame, from), id_at(frame, from)) {
        (Some(index), id) if outlet(frame, index).is_some_and(|outlet| outlet.distance(from) < reach) => {
            Gesture::WireDown(id)
        }
        (Some(index), Some(id)) if inlet(layout, index).distance(from) < reach - 1.0 => Gesture::WireUp(id),
        (_, Some(held)) => {
            if !selection.contains(&held) {
                selection.retain(|_| adds);
                selection.push(held.clone());
            }
            Gesture::Move { held, from }
        }
        (_, None) => Gesture::Select { from, kept: if adds { selection.clone() } else { Vec::new() } },
    }
}

fn click(editor: &mut Editor, frame: &Frame, response: &Response, (at, on_screen): (Pos2, Pos2), adds: bool) {
    let (Some(tab), true) = (editor.tab_mut(), response.clicked() || response.secondary_clicked()) else { return };
    let id = id_at(frame, at);
    let was_selected = id.as_ref().is_some_and(|id| tab.selection.contains(id));
    let keeps_others = adds || (was_selected && response.secondary_clicked());
    tab.selection.retain(|other| keeps_others && Some(other) != id.as_ref());
    tab.selection.extend(id.clone().filter(|_| !(adds && was_selected)));
    if !response.double_clicked() || adds {
        return;
    }
    match node_at(frame, at).map(|index| &frame.layout.nodes[index]) {
        Some(placed) if placed.is_folded => commands::FOLD.run(editor),
        Some(placed) if frame.open.kinds.mounted_tree(&placed.node).is_some() || placed.node.kind == "slot" => {
            commands::ENTER.run(editor)
        }
        Some(_) => commands::RENAME.run(editor),
        None if id.is_some() => commands::EDIT_ARGS.run(editor),
        None => Quick::kinds(
            editor,
            Purpose::Add(Landing::at(frame, at, true, &|_| false).unwrap_or(Landing::loose(at)).place),
            Some(on_screen),
        ),
    }
}

/// Tries an edit on a copy, so that the designer is told what will happen, or why it can't, before letting go.
fn rehearse(
    frame: &Frame,
    landing: Landing,
    edit: impl FnOnce(&mut TreeDoc, &Place) -> Edit,
) -> (Landing, Edit<String>) {
    let verdict = edit(&mut TreeDoc::clone(frame.open), &landing.place).map(|()| landing.caption(frame.layout));
    (landing, verdict)
}

fn go_on(
    editor: &mut Editor,
    frame: &Frame,
    gesture: Gesture,
    (at, on_screen): (Pos2, Pos2),
    ends: bool,
    feedback: &mut Feedback,
) {
    let layout = frame.layout;
    let (label, ids, landing) = match gesture {
        Gesture::Pan | Gesture::Minimap => return,
        Gesture::Select { from, kept } => {
            let area = Rect::from_two_pos(from, at);
            let all = layout
                .nodes
                .iter()
                .map(|it| (&it.node.id, it.rect))
                .chain(frame.notes.iter().map(|(note, rect)| (&note.id, *rect)));
            let inside: Vec<_> = all
                .filter(|(id, rect)| area.intersects(*rect) && !kept.contains(id))
                .map(|(id, _)| id.clone())
                .collect();
            editor.tab_mut().into_iter().for_each(|tab| tab.selection = [kept.clone(), inside.clone()].concat());
            feedback.selection_box = Some(area).filter(|_| !ends);
            return;
        }
        Gesture::Move { held, from } => {
            let ids = editor.selection();
            feedback.shift = at - from;
            match moved_landing(frame, &ids, &held, at, at - from) {
                Some(landing) => (tr!("Move"), ids, landing),
                None if ends => return editor.change(&tr!("Move"), |tree| nudge(tree, layout, &ids, at - from)),
                None => return,
            }
        }
        Gesture::WireDown(parent) => {
            let parent = parent.and_then(|id| layout.index_of(&id));
            feedback.wire = Some([parent.and_then(|index| outlet(frame, index)).unwrap_or(START), at]);
            let child = node_at(frame, at).filter(|&child| Some(child) != parent);
            let landing = parent.map_or(Landing::root(), |parent| {
                Landing::among_children(layout, parent, at, &|index| Some(index) == child)
            });
            match child {
                Some(child) => (tr!("Connect"), vec![layout.nodes[child].node.id.clone()], landing),
                None if ends && node_at(frame, at).is_none() => {
                    return Quick::kinds(editor, Purpose::Add(landing.place), Some(on_screen));
                }
                None => return,
            }
        }
        Gesture::WireUp(id) => {
            let Some(child) = layout.index_of(&id) else { return };
            let from = inlet(layout, child);
            feedback.wire = Some([at, from]);
            let landing = match node_at(frame, at) {
                Some(parent) if parent == child => return,
                Some(parent) => Landing::among_children(layout, parent, from, &|index| index == child),
                None if at.distance(START) < 30.0 => Landing::root(),
                None if ends => return Quick::kinds(editor, Purpose::Add(Place::Above(id)), Some(on_screen)),
                None => return,
            };
            (tr!("Connect"), vec![id], landing)
        }
    };
    if ends {
        editor.edit(&label, |tree, kinds| tree_edit::relocate(tree, kinds, &ids, &landing.place));
    } else {
        feedback.landing =
            Some(rehearse(frame, landing, |tree, place| tree_edit::relocate(tree, &frame.open.kinds, &ids, place)));
    }
}

/// Where dragged branches would go in the tree. None if they would only be drawn elsewhere.
fn moved_landing(frame: &Frame, ids: &[String], held: &str, at: Pos2, shift: Vec2) -> Option<Landing> {
    let layout = frame.layout;
    let tops: Vec<usize> =
        tree_edit::outermost(frame.open, ids).iter().filter_map(|node| layout.index_of(&node.id)).collect();
    let is_moving = |index: usize| tops.iter().any(|&top| (top..layout.nodes[top].end).contains(&index));
    let held = layout.index_of(held)?;
    let top = tops.iter().copied().rfind(|&top| top <= held)?;
    let (placed, parent) = (&layout.nodes[top], layout.nodes[top].parent);
    let has_room = |node: &Node| frame.open.kinds.child_count(node).has_room(node.children.len());
    // A sibling that can take no child is only being passed.
    let is_passing = |target: usize| {
        parent.is_some()
            && (Some(target) == parent
                || (layout.nodes[target].parent == parent && !has_room(&layout.nodes[target].node)))
    };
    let found = Landing::at(frame, at, placed.is_loose && has_room(&placed.node), &is_moving);
    found
        .filter(|landing| {
            let is_far_from_start = landing.place == Place::Root && at.distance(START) > 70.0;
            !(is_far_from_start || landing.target.is_some_and(is_passing))
        })
        .or_else(|| {
            let parent = parent.filter(|_| tops.iter().all(|&other| layout.nodes[other].parent == parent))?;
            let landing = Landing::among_children(layout, parent, placed.rect.center() + shift, &is_moving);
            (landing.marker != Landing::among_children(layout, parent, placed.rect.center(), &is_moving).marker)
                .then_some(landing)
        })
}

fn nudge(tree: &mut TreeDoc, layout: &Layout, ids: &[String], shift: Vec2) {
    let moved =
        |at: [i32; 2]| [at[0].saturating_add(shift.x.round() as i32), at[1].saturating_add(shift.y.round() as i32)];
    for id in tree_edit::outermost(tree, ids).iter().map(|node| node.id.clone()).collect::<Vec<_>>() {
        match (tree.editor.loose.iter_mut().find(|loose| loose.node.id == id), layout.index_of(&id)) {
            (Some(loose), _) => loose.at = moved(loose.at),
            (None, Some(index)) => tree_edit::set_offset(tree, &id, moved(layout.offset(index))),
            (None, None) => {}
        }
    }
    tree.editor.notes.iter_mut().filter(|note| ids.contains(&note.id)).for_each(|note| note.at = moved(note.at));
}

/// Something from a panel is over the canvas.
fn bring_in(
    editor: &mut Editor,
    frame: &Frame,
    dragged: &Dragged,
    at: Pos2,
    is_dropped: bool,
) -> Option<(Landing, Edit<String>)> {
    let (kind, typed) = match dragged {
        Dragged::Kind(kind) => (kind.as_str(), ""),
        Dragged::File(path) => ("subtree", regraft_formats::tree_name(path)?),
    };
    let new = Arc::new(Node::new(kind));
    let landing = Landing::at(frame, at, true, &|_| false).unwrap_or(Landing::loose(at));
    if is_dropped {
        DragAndDrop::clear_payload(&editor.ctx);
        node::use_kind(editor, &Purpose::Add(landing.place), kind, typed, None);
        return None;
    }
    Some(rehearse(frame, landing, |tree, place| tree_edit::insert(tree, &frame.open.kinds, new, place)))
}
