//! Any run of edits undoes to the exact starting files, and the picture always agrees with the tree.

use std::sync::Arc;

use egui::vec2;
use regraft_app::model::layout::Layout;
use regraft_app::model::references::{self, Symbol};
use regraft_app::model::tree_edit::{self, Place};
use regraft_app::model::{Edit, Workspace, clipboard, refactor};
use regraft_formats::{Node, Sources, to_text};

use crate::designer::{guard, write_project};

fn texts(sources: &Sources) -> Vec<(String, String)> {
    sources.files().map(|file| (file.path().to_owned(), to_text(file.document().unwrap()))).collect()
}

pub fn random_edit(workspace: &mut Workspace, dice: &mut fastrand::Rng) -> Edit {
    let (kinds, project) = (workspace.kinds().clone(), workspace.project().into_owned());
    let path = regraft_formats::tree_file(dice.choice(workspace.sources().tree_names().collect::<Vec<_>>()).unwrap());
    let ids: Vec<_> = workspace.tree(&path).unwrap().nodes().map(|node| node.id.clone()).collect();
    let [id, other] = [(); 2].map(|()| dice.choice(&ids).cloned().unwrap_or_default());
    let (new, name) = (
        Node::new(dice.choice(["sequence", "selector", "invert", "wait", "log"]).unwrap()),
        format!("n{}", dice.u32(..)),
    );
    let place = match dice.u8(..6) {
        0 => Place::Above(other),
        1 => Place::Loose([dice.i32(-500..500), 300]),
        2 => Place::Root,
        _ => Place::Child { parent: other, before: dice.choice(&ids).cloned() },
    };
    let (file, selected) = (regraft_formats::tree_file(&name), [id.clone()]);
    match dice.u8(..18) {
        0 => {
            workspace.edit("", |sources| refactor::extract(sources, &kinds, (&path, &id), &file, dice.bool())).map(drop)
        }
        1 => workspace.edit("", |sources| refactor::inline(sources, &kinds, &path, &id)).map(drop),
        2 => workspace.edit("", |sources| references::rename(sources, &kinds, &Symbol::Key("enemy".into()), &name)),
        3 => workspace.edit_files("", |sources| references::move_file(sources, &kinds, &path, &file)),
        choice => workspace.edit_tree("", &path, |tree| match choice {
            4 => tree_edit::delete(tree, &kinds, &selected),
            5 => tree_edit::unwrap(tree, &kinds, &id).map(drop),
            6 => tree_edit::change_kind(tree, &kinds, &id, new),
            7 => tree_edit::shift(tree, &id, dice.isize(-2..3)),
            8 | 9 => tree_edit::relocate(tree, &kinds, &selected, &place),
            10 => clipboard::paste(
                tree,
                &project,
                &kinds,
                &clipboard::copy(tree, &project, &kinds, &selected).unwrap_or_default(),
                &place,
            )
            .map(drop),
            11 | 12 => tree_edit::node_mut(tree, &id)
                .map(drop)
                .map(|()| tree_edit::set_offset(tree, &id, [dice.i32(-400..400), dice.i32(-99..99)])),
            _ => tree_edit::insert(tree, &kinds, Arc::new(new), &place),
        }),
    }
}

fn assert_drawn_in_order(workspace: &Workspace, seed: u64) {
    for tree in workspace.sources().files().filter_map(|file| file.tree()) {
        let layout = Layout::new(tree, workspace.kinds(), &Layout::default(), &mut |label| {
            vec2(30.0 + 7.0 * label.text().len() as f32, 25.0)
        });
        assert_eq!(
            layout.nodes.len(),
            tree.nodes().map(|node| &node.id).collect::<std::collections::HashSet<_>>().len(),
            "seed {seed}"
        );
        for (index, parent) in layout.nodes.iter().enumerate() {
            let places: Vec<_> = layout
                .children(index)
                .map(|child| layout.nodes[child].rect.center()[parent.lists_children.into()])
                .collect();
            assert!(places.is_sorted_by(|a, b| a < b), "seed {seed}: children are drawn out of order");
        }
        let wired: Vec<_> =
            layout.nodes.iter().filter(|it| !it.is_loose && tree.editor.offsets.is_empty()).map(|it| it.rect).collect();
        assert!(
            wired.iter().enumerate().all(|(index, rect)| wired[..index].iter().all(|other| !other.intersects(*rect))),
            "seed {seed}: nodes overlap"
        );
    }
}

#[test]
fn any_run_of_edits_undoes_to_the_start_and_redoes_to_the_end() {
    let mut steps = 0;
    for seed in 0..25 {
        let (folder, mut dice) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(seed));
        fastrand::seed(seed);
        write_project(folder.path(), &[("guard.tree.json", guard())]);
        let mut workspace = Workspace::open(folder.path()).unwrap();
        let mut states = vec![texts(workspace.sources())];
        for _ in 0..70 {
            let is_refused = random_edit(&mut workspace, &mut dice).is_err();
            let state = texts(workspace.sources());
            assert!(!is_refused || Some(&state) == states.last(), "seed {seed}: a refused edit changed something");
            states.push(state);
            assert_drawn_in_order(&workspace, seed);
        }
        states.dedup();
        steps += states.len();
        for state in states.iter().rev().skip(1) {
            workspace.undo().unwrap();
            assert_eq!(&texts(workspace.sources()), state, "seed {seed}");
        }
        assert!(workspace.undo_label().is_none() && workspace.dirty().is_empty(), "seed {seed}");
        assert_eq!(texts(&Sources::read(folder.path()).unwrap()), states[0], "seed {seed}");
        for state in &states[1..] {
            workspace.redo().unwrap();
            assert_eq!(&texts(workspace.sources()), state, "seed {seed}");
        }
    }
    assert!(steps > 300, "only {steps} edits were made");
}
