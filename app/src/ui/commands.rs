//! The one table behind the menus, the toolbar, the shortcuts and the command palette.

use egui::{Event, Key, KeyboardShortcut, Modifiers};
use egui_phosphor::regular as icon;

use regraft_formats::Category;

use super::Editor;
use super::handlers::{edit, exchange, file, node, preview, view};
use crate::language::translate;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Menu {
    File,
    Edit,
    Node,
    View,
    Preview,
    /// Only in the command palette.
    None,
}

/// What must be there for a command to apply.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    Tree,
    Selection,
    Node,
    /// A node with children.
    Branch,
    /// A node that names another tree.
    Call,
    Undo,
    Redo,
    Run,
}

pub struct Command {
    pub menu: Menu,
    /// Commands of one group stand together, with a line between groups.
    pub group: u8,
    english: &'static str,
    pub icon: &'static str,
    shortcuts: &'static [KeyboardShortcut],
    needs: Needs,
    handler: fn(&mut Editor),
}

const KEY: Modifiers = Modifiers::NONE;
const CMD: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CMD_SHIFT: Modifiers = CMD.plus(SHIFT);

macro_rules! commands {
    ($($name:ident $menu:ident $group:literal $english:literal $icon:ident [$($modifiers:ident $key:ident),*] $needs:ident => $handler:expr;)*) => {
        $(pub const $name: Command = Command {
            menu: Menu::$menu,
            group: $group,
            english: $english,
            icon: icon::$icon,
            shortcuts: &[$(KeyboardShortcut::new($modifiers, Key::$key)),*],
            needs: Needs::$needs,
            handler: $handler,
        };)*
        pub const ALL: &[&Command] = &[$(&$name),*];
    };
}

commands! {
    NEW_TREE File 0 "New main tree…" FILE_PLUS [CMD N] Nothing => |editor| file::new_tree(editor, true);
    NEW_SUBTREE File 0 "New subtree…" FILE_DASHED [CMD_SHIFT N] Nothing => |editor| file::new_tree(editor, false);
    NEW_PROJECT File 0 "New project…" FOLDER_PLUS [] Nothing => file::new_project;
    OPEN File 1 "Open…" FOLDER_OPEN [CMD O] Nothing => file::open;
    OPEN_SAMPLES File 1 "Open the samples" BOOK_OPEN [] Nothing => file::open_samples;
    SAVE File 2 "Save" FLOPPY_DISK [CMD S] Nothing => file::save;
    SAVE_AS File 2 "Save as…" FLOPPY_DISK_BACK [CMD_SHIFT S] Tree => file::save_as;
    SAVE_ALL File 2 "Save all" FILES [] Nothing => file::save_all;
    IMPORT File 3 "Import…" DOWNLOAD_SIMPLE [] Nothing => exchange::import;
    EXPORT File 3 "Export a picture…" EXPORT [] Tree => exchange::export;
    CLOSE_TAB File 4 "Close tab" X [CMD W] Nothing => file::close_active_tab;
    QUIT File 4 "Quit" SIGN_OUT [CMD Q] Nothing => file::quit;

    UNDO Edit 0 "Undo" ARROW_U_UP_LEFT [CMD Z] Undo => edit::undo;
    REDO Edit 0 "Redo" ARROW_U_UP_RIGHT [CMD_SHIFT Z, CMD Y] Redo => edit::redo;
    CUT Edit 1 "Cut" SCISSORS [CMD X] Node => edit::cut;
    COPY Edit 1 "Copy" COPY [CMD C] Node => edit::copy;
    PASTE Edit 1 "Paste" CLIPBOARD [CMD V] Tree => edit::request_paste;
    DUPLICATE Edit 1 "Duplicate" COPY_SIMPLE [CMD D] Node => edit::duplicate;
    DELETE Edit 1 "Delete" TRASH [KEY Delete, KEY Backspace] Selection => edit::delete;
    SELECT_ALL Edit 2 "Select all" SELECTION_ALL [CMD A] Tree => edit::select_all;
    FIND Edit 2 "Search the project" MAGNIFYING_GLASS [CMD F] Nothing => edit::find;
    COMMANDS Edit 2 "Commands and files…" COMMAND [CMD P, CMD_SHIFT P] Nothing => edit::command_palette;

    ADD Node 0 "Add a node…" PLUS [KEY A, KEY Space] Tree => |editor| node::add(editor, false);
    ADD_SIBLING Node 0 "Add a sibling…" ROWS_PLUS_BOTTOM [KEY S] Node => |editor| node::add(editor, true);
    WRAP Node 0 "Wrap in…" BRACKETS_SQUARE [KEY W] Node => node::wrap;
    ADD_NOTE Node 0 "Add a note" NOTE [KEY N] Tree => node::add_note;
    EDIT_ARGS Node 1 "Edit arguments" SLIDERS [KEY Enter] Selection => node::edit_arguments;
    RENAME Node 1 "Rename" TEXTBOX [KEY F2] Node => node::rename;
    CHANGE_KIND Node 1 "Change kind…" SWAP [KEY K] Node => node::change_kind;
    DISABLE Node 1 "Disable or enable" EYE_SLASH [KEY D] Node => node::toggle_disabled;
    EARLIER Node 2 "Move earlier" ARROW_LEFT [ALT ArrowLeft, ALT ArrowUp] Node => |editor| node::shift(editor, -1);
    LATER Node 2 "Move later" ARROW_RIGHT [ALT ArrowRight, ALT ArrowDown] Node => |editor| node::shift(editor, 1);
    UNWRAP Node 2 "Unwrap" ARROW_LINE_UP [KEY U] Branch => node::unwrap;
    DISCONNECT Node 2 "Disconnect" LINK_BREAK [] Node => node::disconnect;
    TO_SUBTREE Node 3 "Extract a subtree…" TREE_VIEW [CMD E] Node => |editor| node::extract(editor, false);
    TO_SLOT Node 3 "Extract into a slot…" PLUG [CMD_SHIFT E] Node => |editor| node::extract(editor, true);
    INLINE Node 3 "Inline the subtree" ARROWS_IN [] Call => node::inline;

    ENTER View 0 "Enter the subtree" SIGN_IN [CMD ArrowDown] Call => view::enter;
    LEAVE View 0 "Back to the outer tree" ARROW_BEND_LEFT_UP [CMD ArrowUp] Tree => view::leave;
    NEXT_TAB View 0 "Next tab" TABS [CMD PageDown] Nothing => |editor| view::cycle_tabs(editor, 1);
    PREVIOUS_TAB View 0 "Previous tab" TABS [CMD PageUp] Nothing => |editor| view::cycle_tabs(editor, -1);
    FOLD View 1 "Fold or unfold" CARET_UP_DOWN [KEY C] Branch => view::toggle_folded;
    TIDY View 1 "Tidy the layout" BROOM [KEY T] Tree => view::tidy;
    FIT View 1 "Fit the tree" CORNERS_OUT [KEY F] Tree => view::fit;
    ZOOM_IN View 1 "Zoom in" MAGNIFYING_GLASS_PLUS [KEY Equals, KEY Plus] Tree => |editor| view::zoom(editor, 1.25);
    ZOOM_OUT View 1 "Zoom out" MAGNIFYING_GLASS_MINUS [KEY Minus] Tree => |editor| view::zoom(editor, 0.8);
    CHANGES View 1 "Show changes since the last commit" GIT_DIFF [KEY G] Nothing => view::toggle_changes;
    THEME View 2 "Dark or light" CIRCLE_HALF [] Nothing => view::toggle_theme;
    LANGUAGE View 2 "English or Chinese" TRANSLATE [] Nothing => view::toggle_language;
    LARGER View 2 "Larger interface" TEXT_AA [CMD Equals, CMD Plus] Nothing => view::larger;
    SMALLER View 2 "Smaller interface" TEXT_A_UNDERLINE [CMD Minus] Nothing => view::smaller;
    RESET_PANELS View 2 "Reset the panels" LAYOUT [] Nothing => |editor| editor.resets_panels = true;

    PLAY Preview 0 "Play or pause" PLAY [KEY F5] Nothing => preview::toggle_playing;
    STEP Preview 0 "Step" SKIP_FORWARD [KEY F10, KEY Period] Nothing => preview::step;
    STEP_NODE Preview 0 "Step one node" STEPS [KEY F11] Nothing => preview::step_node;
    STEP_BACK Preview 0 "Step back" SKIP_BACK [SHIFT F10, KEY Comma] Run => preview::step_back;
    RESET Preview 0 "Reset" ARROW_COUNTER_CLOCKWISE [SHIFT F5] Nothing => preview::reset;
    BREAK_ENTRY Preview 1 "Break on entry" RECORD [KEY F9] Node => preview::break_on_entry;
    BREAK_RESULT Preview 1 "Break on result" FLAG_CHECKERED [] Node => preview::break_on_result;
    BREAK_ABORT Preview 1 "Break on abort" PROHIBIT [] Node => preview::break_on_abort;
    CLEAR_BREAKS Preview 1 "Clear all breakpoints" ERASER [] Nothing => |editor| editor.preview.breakpoints.clear();
    FORCE_SUCCESS Preview 2 "Force to succeed" CHECK_CIRCLE [] Node => preview::force_success;
    FORCE_FAILURE Preview 2 "Force to fail" X_CIRCLE [] Node => preview::force_failure;
    SAVE_TEST Preview 3 "Save as test…" FLASK [] Run => preview::save_as_test;
    RUN_TESTS Preview 3 "Run all tests" CHECKS [KEY F6] Nothing => preview::run_tests;
    LAUNCH Preview 4 "Launch the game" ROCKET_LAUNCH [KEY F7] Nothing => super::handlers::game::launch;
    CONNECT Preview 4 "Connect by address…" BROADCAST [] Nothing => super::handlers::game::connect_by_address;

    GO_UP None 0 "Select the parent" ARROW_UP [KEY ArrowUp] Tree => view::select_parent;
    GO_DOWN None 0 "Select the first child" ARROW_DOWN [KEY ArrowDown] Tree => view::select_child;
    GO_LEFT None 0 "Select the previous sibling" ARROW_LEFT [KEY ArrowLeft] Tree => view::select_previous;
    GO_RIGHT None 0 "Select the next sibling" ARROW_RIGHT [KEY ArrowRight] Tree => view::select_next;
}

impl Command {
    pub fn title(&self) -> String {
        translate(self.english).into_owned()
    }

    /// Its title, with what it would undo or redo.
    pub fn full_title(&self, editor: &Editor) -> String {
        let step = match self.needs {
            Needs::Undo => editor.workspace.undo_label(),
            Needs::Redo => editor.workspace.redo_label(),
            _ => None,
        };
        step.map_or_else(|| self.title(), |step| format!("{}: {step}", self.title()))
    }

    /// Its English title too, so that it can be found by either.
    pub fn search_text(&self) -> String {
        format!("{} {}", self.title(), self.english)
    }

    pub fn shortcut_text(&self, ctx: &egui::Context) -> String {
        self.shortcuts.first().map(|shortcut| ctx.format_shortcut(shortcut)).unwrap_or_default()
    }

    pub fn applies(&self, editor: &Editor) -> bool {
        match self.needs {
            Needs::Nothing => true,
            Needs::Tree => editor.open().is_some(),
            Needs::Selection => editor.tab().is_some_and(|tab| !tab.selection.is_empty()),
            Needs::Node => editor.selected().is_some(),
            Needs::Branch => editor.selected().is_some_and(|node| !node.children.is_empty()),
            Needs::Call => {
                editor.selected().is_some_and(|node| editor.workspace.kinds().category(&node) == Category::Subtree)
            }
            Needs::Undo => editor.workspace.undo_label().is_some(),
            Needs::Redo => editor.workspace.redo_label().is_some(),
            Needs::Run => editor.preview.tick_number() > 0,
        }
    }

    pub fn run(&self, editor: &mut Editor) {
        if self.applies(editor) {
            editor.workspace.set_gesture(None);
            (self.handler)(editor);
            editor.ctx.request_repaint();
        }
    }

    /// Whether it works while a text field has the keyboard. The others' keys are the field's.
    fn works_while_typing(&self, key: Key, modifiers: Modifiers) -> bool {
        let is_function_key = matches!(key, Key::F5 | Key::F6 | Key::F9 | Key::F10 | Key::F11);
        is_function_key || (modifiers.command && (self.menu == Menu::File || matches!(key, Key::P | Key::F)))
    }
}

pub fn run_shortcuts(editor: &mut Editor) {
    let ctx = editor.ctx.clone();
    let (is_typing, has_focus) = (ctx.text_edit_focused(), ctx.egui_wants_keyboard_input());
    let mut index = 0;
    while let Some(event) = ctx.input(|input| input.events.get(index).cloned()) {
        // What follows a command that opens something is for that to read, so nothing typed ahead is lost.
        if editor.overlay.is_some() || editor.focus.is_some() || egui::Popup::is_any_open(&ctx) {
            return;
        }
        let command = match &event {
            Event::Copy if !is_typing => Some(&COPY),
            Event::Cut if !is_typing => Some(&CUT),
            Event::Paste(text) if !is_typing => {
                edit::paste(editor, text);
                None
            }
            &Event::Key { key, pressed: true, modifiers, .. } => ALL.iter().copied().find(|command| {
                let is_pressed = command.shortcuts.iter().any(|it| it.logical_key == key && matches(modifiers, it));
                is_pressed
                    && (!has_focus || command.works_while_typing(key, modifiers) || (modifiers.command && !is_typing))
            }),
            _ => None,
        };
        let Some(command) = command else {
            index += 1;
            continue;
        };
        // A letter also arrives as text, which would land in whatever the command opens.
        ctx.input_mut(|input| {
            input.events.remove(index);
            if matches!((&event, input.events.get(index)), (Event::Key { .. }, Some(Event::Text(_)))) {
                input.events.remove(index);
            }
        });
        command.run(editor);
    }
}

/// On many keyboards it takes Shift to type `+` or `=`.
fn matches(pressed: Modifiers, shortcut: &KeyboardShortcut) -> bool {
    match shortcut.logical_key {
        Key::Plus | Key::Equals => pressed.matches_logically(shortcut.modifiers),
        _ => pressed.matches_exact(shortcut.modifiers),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_commands_share_a_shortcut_or_a_title() {
        let mut seen = std::collections::HashSet::new();
        for command in super::ALL {
            assert!(seen.insert(command.english.to_owned()), "{} is there twice", command.english);
            for shortcut in command.shortcuts {
                assert!(seen.insert(format!("{shortcut:?}")), "{} takes a key that is taken", command.english);
            }
        }
    }
}
