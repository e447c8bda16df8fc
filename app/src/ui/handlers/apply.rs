//! The one place where the views' actions change the editor.

use super::run_command::run_command;
use super::{edit, file, game, hunting, node, preview, scenario};
use crate::model::Edit;
use crate::ui::actions::{
    Action, Actions, DialogAction, DocumentEdit, FileAction, GameAction, PreviewAction, TreeAction,
};
use crate::ui::editor::{Editor, OnAnswer, OpenDialog};
use crate::ui::state::Question;

/// Applies actions in order, and tells the designer about any that fail.
pub fn apply_all(editor: &mut Editor, actions: Actions) {
    for action in actions {
        // The views drew the state from before the action. Only the pointer's place is never drawn.
        if !matches!(action, Action::Tree(TreeAction::PointAt(_))) {
            editor.ctx.request_repaint();
        }
        let result = apply(editor, action);
        editor.report(result);
    }
}

fn apply(editor: &mut Editor, action: Action) -> Edit {
    match action {
        Action::Run(command) => run_command(editor, command)?,
        Action::Edit { label, edit } => apply_edit(editor, &label, edit)?,
        Action::Tree(action) => apply_to_tree(editor, action)?,
        Action::File(action) => apply_to_files(editor, action)?,
        Action::Preview(action) => apply_to_preview(editor, action)?,
        Action::Game(action) => apply_to_game(editor, action)?,
        Action::Explore(action) => hunting::apply_to_exploration(editor, action)?,
        Action::Replay(action) => hunting::apply_to_replay(editor, action)?,
        Action::Dialog(action) => apply_to_dialog(editor, action)?,
        Action::View(request) => editor.view_requests.push(request),
        Action::App(request) => editor.app_request = Some(request),
    }
    Ok(())
}

fn apply_edit(editor: &mut Editor, label: &str, edit: DocumentEdit) -> Edit {
    let workspace = &mut editor.workspace;
    let kinds = workspace.kinds().clone();
    match edit {
        DocumentEdit::Tree { path, change } => workspace.edit_tree(label, &path, |tree| change(tree, &kinds)),
        DocumentEdit::Project(change) => workspace.edit_project(label, change),
        DocumentEdit::Scenario(change) => {
            editor.preview.edit_scenario(workspace, label, |scenario, sources| change(scenario, sources, &kinds))
        }
        DocumentEdit::Sources(change) => workspace.edit(label, |sources| change(sources, &kinds)),
    }
}

fn apply_to_tree(editor: &mut Editor, action: TreeAction) -> Edit {
    let Some(tab) = editor.tabs.active_mut() else { return Ok(()) };
    match action {
        TreeAction::Select(ids) => {
            tab.selection = ids;
            editor.selected_part = None;
        }
        TreeAction::SelectAndReveal(ids) => editor.select(ids),
        TreeAction::PointAt(at) => tab.pointer = at,
        TreeAction::AddNode(kind) => node::add_near_selection(editor, kind)?,
        TreeAction::UseKind(chosen) => node::use_kind(editor, chosen)?,
    }
    Ok(())
}

fn apply_to_files(editor: &mut Editor, action: FileAction) -> Edit {
    match action {
        FileAction::Show(path) => editor.show_file(&path),
        FileAction::ShowNode { path, node } => editor.show_node(&path, node),
        FileAction::CloseTab(path) => file::close_tab(editor, path),
        FileAction::NewTree { folder, is_main } => file::new_tree(editor, folder, is_main),
        FileAction::Move(file_move) => file::move_files(editor, &[file_move])?,
        FileAction::Rename(path) => file::rename(editor, path),
        FileAction::Delete(path) => file::delete(editor, &path),
        FileAction::RenameSymbol(symbol) => edit::rename_symbol(editor, symbol),
    }
    Ok(())
}

fn apply_to_preview(editor: &mut Editor, action: PreviewAction) -> Edit {
    match action {
        PreviewAction::Choose(subject) => editor.choose_subject(subject, None),
        PreviewAction::Seek(tick) => editor.preview.seek(tick),
        PreviewAction::RunTo(tick) => editor.preview.run_to(&editor.workspace, tick),
        PreviewAction::SetSpeed(speed) => editor.preview.speed = speed,
        PreviewAction::FollowNpc(index) => {
            editor.preview.follow_npc(index);
            editor.show_previewed_tree();
        }
        PreviewAction::Intervene(event) => scenario::intervene(editor, *event)?,
        PreviewAction::SelectPart(Some(part)) => editor.select_part(part),
        PreviewAction::SelectPart(None) => editor.selected_part = None,
        PreviewAction::OpenFailure(path) => scenario::open_failure(editor, path),
        PreviewAction::ToggleBreakpoint(breakpoint) => preview::toggle_breakpoint(editor, breakpoint),
        PreviewAction::ShadeUnreached(shades) => {
            if let Some(tests) = &mut editor.tests {
                tests.shades_unreached = shades;
            }
        }
    }
    Ok(())
}

fn apply_to_game(editor: &mut Editor, action: GameAction) -> Edit {
    match action {
        GameAction::Connect(game) => editor.game.connect(Some(game), &mut editor.preview),
        GameAction::Disconnect => editor.game.connect(None, &mut editor.preview),
        GameAction::Filter(text) => editor.game.filter = text,
        GameAction::Follow(agent) => editor.game.follow(&agent),
        GameAction::Leave => editor.preview.leave_feed(),
        GameAction::StopAnyone(stops) => editor.game.stops_anyone = stops,
        GameAction::SaveNodes => game::save_nodes(editor)?,
        GameAction::RestartNpc => game::restart_npc(editor)?,
        GameAction::TryEdits => game::try_edits(editor)?,
        GameAction::TakeBackEdits => editor.game.try_files(Default::default())?,
        GameAction::StartRecording => game::start_recording(editor),
        GameAction::SaveRecording => game::save_recording(editor),
    }
    Ok(())
}

fn apply_to_dialog(editor: &mut Editor, action: DialogAction) -> Edit {
    match action {
        DialogAction::AskForText { prompt, accept } => editor.ask_for_text(prompt, move |editor, text| {
            let mut actions = Actions::default();
            accept(text.to_owned(), &mut actions)?;
            actions.into_iter().try_for_each(|action| apply(editor, action))
        }),
        DialogAction::AskForKind { purpose, at } => {
            editor.ask(Question::Kind { purpose, at: Some(at) }, OnAnswer::Nothing);
        }
        DialogAction::Answer(text) => answer(editor, &text),
        DialogAction::Pick(index) => pick(editor, index)?,
        DialogAction::ClearError => {
            if let Some(open) = &mut editor.open_dialog {
                open.dialog.error = None;
            }
        }
        DialogAction::Close => {
            take_dialog(editor);
            release_keyboard(editor);
        }
    }
    Ok(())
}

/// Closes the dialog. What its answer changes is an undo step of its own, and no part of the typing.
fn take_dialog(editor: &mut Editor) -> Option<OpenDialog> {
    editor.workspace.set_gesture(None);
    editor.open_dialog.take()
}

fn answer(editor: &mut Editor, text: &str) {
    let Some(mut open) = take_dialog(editor) else { return };
    if let OnAnswer::Text(accept) = &open.on_answer
        && let Err(error) = accept(editor, text)
    {
        open.dialog.error = Some(error);
        // The handler may have opened another dialog, which then comes first.
        editor.open_dialog.get_or_insert(open);
    } else {
        release_keyboard(editor);
    }
}

fn pick(editor: &mut Editor, index: usize) -> Edit {
    release_keyboard(editor);
    let Some(OpenDialog { on_answer: OnAnswer::Pick(options), .. }) = take_dialog(editor) else { return Ok(()) };
    options.into_iter().nth(index).map_or(Ok(()), |on_pick| on_pick(editor))
}

fn release_keyboard(editor: &Editor) {
    editor.ctx.memory_mut(|memory| {
        if let Some(focused) = memory.focused() {
            memory.surrender_focus(focused);
        }
    });
}
