//! The handler of each row of the command table.

use regraft::debug::Moment;
use regraft_formats::{Mounting, Outcome};

use super::node::Relation;
use super::scenario::Rule;
use super::{edit, exchange, file, game, hunting, node, preview, scenario, view};
use crate::model::Edit;
use crate::ui::actions::{AppRequest, CameraMove, Field, ViewRequest};
use crate::ui::commands::{Availability, Command};
use crate::ui::editor::{Editor, OnAnswer};
use crate::ui::state::Question;

/// Does nothing if the command doesn't apply.
pub fn run_command(editor: &mut Editor, command: Command) -> Edit {
    if !Availability::new(editor.documents(), editor.run()).allows(command) {
        return Ok(());
    }
    // A command is an undo step of its own, even in the middle of typing.
    editor.workspace.set_gesture(None);
    match command {
        Command::NewMainTree => file::new_tree(editor, String::new(), true),
        Command::NewSubtree => file::new_tree(editor, file::current_folder(editor), false),
        Command::NewScenario => scenario::new(editor),
        Command::DuplicateScenario => scenario::duplicate(editor),
        Command::NewProject => file::new_project(editor),
        Command::Open => file::open(editor),
        Command::OpenSamples => editor.app_request = Some(AppRequest::OpenSamples),
        Command::Save => file::save(editor)?,
        Command::SaveAs => file::save_as(editor),
        Command::SaveAll => file::save_all(editor)?,
        Command::Import => exchange::import(editor),
        Command::Pack => exchange::pack(editor),
        Command::Export => exchange::export(editor),
        Command::CloseTab => file::close_active_tab(editor),
        Command::Quit => editor.app_request = Some(AppRequest::Quit),

        Command::Undo => edit::undo(editor)?,
        Command::Redo => edit::redo(editor)?,
        Command::Cut => edit::cut(editor)?,
        Command::Copy => edit::copy(editor),
        // The clipboard's text comes as an event, in a later frame.
        Command::Paste => editor.ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
        Command::Duplicate => edit::duplicate(editor)?,
        Command::Delete => edit::delete(editor)?,
        Command::SelectAll => edit::select_all(editor),
        Command::Find => edit::find(editor),
        Command::OpenPalette => editor.ask(Question::CommandPalette, OnAnswer::Nothing),

        Command::AddNode => node::add(editor, Relation::Child),
        Command::AddSibling => node::add(editor, Relation::Sibling),
        Command::Wrap => node::wrap(editor),
        Command::AddNote => node::add_note(editor)?,
        Command::EditArguments => editor.focus(Field::FirstArgument),
        Command::Rename => editor.focus(Field::NodeTitle),
        Command::ChangeKind => node::change_kind(editor),
        Command::ToggleDisabled => node::toggle_disabled(editor)?,
        Command::MoveEarlier => node::move_among_siblings(editor, -1)?,
        Command::MoveLater => node::move_among_siblings(editor, 1)?,
        Command::Unwrap => node::unwrap(editor)?,
        Command::Disconnect => node::disconnect(editor)?,
        Command::ExtractSubtree => node::extract(editor, Mounting::Call),
        Command::ExtractSlot => node::extract(editor, Mounting::Slot),
        Command::RenameSlot => edit::rename_slot(editor),
        Command::InlineSubtree => node::inline(editor)?,

        Command::EnterSubtree => view::enter(editor),
        Command::LeaveSubtree => view::leave(editor),
        Command::NextTab => view::cycle_tabs(editor, 1),
        Command::PreviousTab => view::cycle_tabs(editor, -1),
        Command::ToggleFolded => view::toggle_folded(editor)?,
        Command::Tidy => view::tidy(editor)?,
        Command::Fit => editor.move_camera(CameraMove::Fit),
        Command::ZoomIn => editor.move_camera(CameraMove::Zoom(1.25)),
        Command::ZoomOut => editor.move_camera(CameraMove::Zoom(0.8)),
        Command::ToggleChanges => view::toggle_changes(editor),
        Command::SwapSceneAndCanvas => view::swap_scene_and_canvas(editor),
        Command::ToggleTheme => view::toggle_theme(editor),
        Command::ToggleLanguage => view::toggle_language(editor),
        Command::LargerInterface => egui::gui_zoom::zoom_in(&editor.ctx),
        Command::SmallerInterface => egui::gui_zoom::zoom_out(&editor.ctx),
        Command::ResetPanels => editor.view_requests.push(ViewRequest::ResetPanels),

        Command::TogglePlaying => preview::toggle_playing(editor),
        Command::Step => preview::step(editor),
        Command::StepNode => preview::step_node(editor),
        Command::StepBack => preview::step_back(editor),
        Command::Reset => preview::reset(editor),
        Command::Replay => editor.preview.replay(&editor.workspace),
        Command::ToggleReplaysEdits => editor.preview.replays_edits = !editor.preview.replays_edits,
        Command::ClearEvents => scenario::clear_events(editor)?,
        Command::BreakOnEntry => preview::break_on(editor, Moment::Entry),
        Command::BreakOnResult => preview::break_on(editor, Moment::Result),
        Command::BreakOnAbort => preview::break_on(editor, Moment::Abort),
        Command::ClearBreakpoints => editor.preview.breakpoints.clear(),
        Command::ForceSuccess => preview::toggle_forced(editor, Outcome::Success)?,
        Command::ForceFailure => preview::toggle_forced(editor, Outcome::Failure)?,
        Command::StubNode => scenario::stub_node(editor)?,
        Command::TestWithin => scenario::add_intent(editor, Rule::Within)?,
        Command::TestNever => scenario::add_intent(editor, Rule::Never)?,
        Command::TestInOrder => scenario::add_intent(editor, Rule::InOrder)?,
        Command::TestAtMost => scenario::add_intent(editor, Rule::AtMost)?,
        Command::SaveAsTest => scenario::save_as_test(editor),
        Command::RunTests => scenario::run_tests(editor),
        Command::ExploreTree => hunting::explore_open_tree(editor)?,
        Command::ExploreProject => hunting::explore_project(editor)?,
        Command::RestartNpc => game::restart_npc(editor)?,
        Command::RestartAll => game::restart_all(editor)?,
        Command::LaunchGame => game::launch(editor)?,
        Command::ConnectByAddress => game::connect_by_address(editor),

        Command::SelectParent => view::select_parent(editor),
        Command::SelectChild => view::select_child(editor),
        Command::SelectPrevious => view::select_neighbour(editor, -1),
        Command::SelectNext => view::select_neighbour(editor, 1),
    }
    Ok(())
}
