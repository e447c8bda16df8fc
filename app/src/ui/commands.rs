//! The one table behind the menus, the toolbar, the shortcuts and the command palette.
//!
//! To add a command, add its row here. The compiler then asks for its handler in `handlers/run_command.rs`.

use egui::{Key, KeyboardShortcut, Modifiers};
use egui_phosphor::regular as icon;
use regraft_formats::Category;

use super::state::{Documents, Run};
use crate::language::translate;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Menu {
    File,
    Edit,
    Node,
    View,
    Preview,
    /// In no menu, only in the command palette.
    PaletteOnly,
}

/// What must be there for a command to apply.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    /// An open tree.
    Tree,
    /// A selected node or note.
    Selection,
    /// A selected node, note or part of the scenario.
    Deletable,
    /// A selected node.
    Node,
    /// A selected node with children.
    Branch,
    /// A selected node that names another tree.
    TreeNode,
    /// A selected slot.
    Slot,
    /// A step to undo.
    Undo,
    /// A step to redo.
    Redo,
    /// A previewed scenario.
    Scenario,
    /// A preview that has ticked.
    Run,
}

struct Row {
    menu: Menu,
    group: u8,
    english: &'static str,
    glyph: &'static str,
    shortcuts: &'static [KeyboardShortcut],
    needs: Needs,
}

const PLAIN: Modifiers = Modifiers::NONE;
const CMD: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CMD_ALT: Modifiers = CMD.plus(ALT);
const CMD_SHIFT: Modifiers = CMD.plus(SHIFT);

/// Each row is: name, menu, group in the menu, English title, icon, shortcuts, and what it needs.
macro_rules! commands {
    ($(
        $name:ident: $menu:ident $group:literal $english:literal $icon:ident [$($modifiers:ident $key:ident),*]
        needs $needs:ident;
    )*) => {
        /// Something that the designer can do from a menu, a shortcut or the command palette.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Command {
            $($name),*
        }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        /// In the order of [`Command`].
        static ROWS: &[Row] = &[$(Row {
            menu: Menu::$menu,
            group: $group,
            english: $english,
            glyph: icon::$icon,
            shortcuts: &[$(KeyboardShortcut::new($modifiers, Key::$key)),*],
            needs: Needs::$needs,
        }),*];
    };
}

commands! {
    NewMainTree: File 0 "New main tree…" FILE_PLUS [CMD N] needs Nothing;
    NewSubtree: File 0 "New subtree…" FILE_DASHED [CMD_SHIFT N] needs Nothing;
    NewScenario: File 0 "New scenario…" FILM_SLATE [] needs Tree;
    DuplicateScenario: File 0 "Duplicate the scenario…" COPY [] needs Scenario;
    NewProject: File 0 "New project…" FOLDER_PLUS [] needs Nothing;
    Open: File 1 "Open…" FOLDER_OPEN [CMD O] needs Nothing;
    OpenSamples: File 1 "Open the samples" BOOK_OPEN [] needs Nothing;
    Save: File 2 "Save" FLOPPY_DISK [CMD S] needs Nothing;
    SaveAs: File 2 "Save as…" FLOPPY_DISK_BACK [CMD_SHIFT S] needs Tree;
    SaveAll: File 2 "Save all" FILES [CMD_ALT S] needs Nothing;
    Import: File 3 "Import…" DOWNLOAD_SIMPLE [] needs Nothing;
    Export: File 3 "Export a picture…" EXPORT [] needs Tree;
    Pack: File 3 "Pack for shipping…" PACKAGE [] needs Nothing;
    CloseTab: File 4 "Close tab" X [CMD W] needs Nothing;
    Quit: File 4 "Quit" SIGN_OUT [CMD Q] needs Nothing;

    Undo: Edit 0 "Undo" ARROW_U_UP_LEFT [CMD Z] needs Undo;
    Redo: Edit 0 "Redo" ARROW_U_UP_RIGHT [CMD_SHIFT Z, CMD Y] needs Redo;
    Cut: Edit 1 "Cut" SCISSORS [CMD X] needs Node;
    Copy: Edit 1 "Copy" COPY [CMD C] needs Node;
    Paste: Edit 1 "Paste" CLIPBOARD [CMD V] needs Tree;
    Duplicate: Edit 1 "Duplicate" COPY_SIMPLE [CMD D] needs Node;
    Delete: Edit 1 "Delete" TRASH [PLAIN Delete, PLAIN Backspace] needs Deletable;
    SelectAll: Edit 2 "Select all" SELECTION_ALL [CMD A] needs Tree;
    Find: Edit 2 "Search the project" MAGNIFYING_GLASS [CMD F] needs Nothing;
    OpenPalette: Edit 2 "Commands and files…" COMMAND [CMD P, CMD_SHIFT P] needs Nothing;

    AddNode: Node 0 "Add a node…" PLUS [PLAIN A, PLAIN Space] needs Tree;
    AddSibling: Node 0 "Add a sibling…" ROWS_PLUS_BOTTOM [PLAIN S] needs Node;
    Wrap: Node 0 "Wrap in…" BRACKETS_SQUARE [PLAIN W] needs Node;
    AddNote: Node 0 "Add a note" NOTE [PLAIN N] needs Tree;
    EditArguments: Node 1 "Edit arguments" SLIDERS [PLAIN Enter] needs Selection;
    Rename: Node 1 "Rename" TEXTBOX [PLAIN F2] needs Node;
    ChangeKind: Node 1 "Change kind…" SWAP [PLAIN K] needs Node;
    ToggleDisabled: Node 1 "Disable or enable" EYE_SLASH [PLAIN D] needs Node;
    MoveEarlier: Node 2 "Move earlier" ARROW_LEFT [ALT ArrowLeft, ALT ArrowUp] needs Node;
    MoveLater: Node 2 "Move later" ARROW_RIGHT [ALT ArrowRight, ALT ArrowDown] needs Node;
    Unwrap: Node 2 "Unwrap" ARROW_LINE_UP [PLAIN U] needs Branch;
    Disconnect: Node 2 "Disconnect" LINK_BREAK [] needs Node;
    ExtractSubtree: Node 3 "Extract a subtree…" TREE_VIEW [CMD E] needs Node;
    ExtractSlot: Node 3 "Extract into a slot…" PLUG [CMD_SHIFT E] needs Node;
    RenameSlot: Node 3 "Rename the slot…" PENCIL_SIMPLE [] needs Slot;
    InlineSubtree: Node 3 "Inline the subtree" ARROWS_IN [] needs TreeNode;

    EnterSubtree: View 0 "Enter the subtree" SIGN_IN [CMD ArrowDown] needs TreeNode;
    LeaveSubtree: View 0 "Back to the outer tree" ARROW_BEND_LEFT_UP [CMD ArrowUp] needs Tree;
    NextTab: View 0 "Next tab" TABS [CMD PageDown] needs Nothing;
    PreviousTab: View 0 "Previous tab" TABS [CMD PageUp] needs Nothing;
    ToggleFolded: View 1 "Fold or unfold" CARET_UP_DOWN [PLAIN C] needs Branch;
    Tidy: View 1 "Tidy the layout" BROOM [PLAIN T] needs Tree;
    Fit: View 1 "Fit the tree" CORNERS_OUT [PLAIN F] needs Tree;
    ZoomIn: View 1 "Zoom in" MAGNIFYING_GLASS_PLUS [PLAIN Equals, PLAIN Plus] needs Tree;
    ZoomOut: View 1 "Zoom out" MAGNIFYING_GLASS_MINUS [PLAIN Minus] needs Tree;
    ToggleChanges: View 1 "Show changes since the last commit" GIT_DIFF [PLAIN G] needs Nothing;
    SwapSceneAndCanvas: View 1 "Swap the scene and the canvas" SWAP [PLAIN V, CMD M] needs Nothing;
    ToggleTheme: View 2 "Dark or light" CIRCLE_HALF [] needs Nothing;
    ToggleLanguage: View 2 "English or Chinese" TRANSLATE [] needs Nothing;
    LargerInterface: View 2 "Larger interface" TEXT_AA [CMD Equals, CMD Plus] needs Nothing;
    SmallerInterface: View 2 "Smaller interface" TEXT_A_UNDERLINE [CMD Minus] needs Nothing;
    ResetPanels: View 2 "Reset the panels" LAYOUT [] needs Nothing;

    TogglePlaying: Preview 0 "Play or pause" PLAY [PLAIN F5] needs Nothing;
    Step: Preview 0 "Step" SKIP_FORWARD [PLAIN F10, PLAIN Period] needs Nothing;
    StepNode: Preview 0 "Step one node" STEPS [PLAIN F11] needs Nothing;
    StepBack: Preview 0 "Step back" SKIP_BACK [SHIFT F10, PLAIN Comma] needs Run;
    Reset: Preview 0 "Reset" ARROW_COUNTER_CLOCKWISE [SHIFT F5] needs Nothing;
    Replay: Preview 0 "Replay up to this tick" ARROWS_CLOCKWISE [PLAIN R, CMD R] needs Scenario;
    ToggleReplaysEdits: Preview 0 "Replay after every edit" REPEAT [] needs Nothing;
    ClearEvents: Preview 0 "Clear the scenario's events" ERASER [] needs Scenario;
    BreakOnEntry: Preview 1 "Break on entry" RECORD [PLAIN F9] needs Node;
    BreakOnResult: Preview 1 "Break on result" FLAG_CHECKERED [] needs Node;
    BreakOnAbort: Preview 1 "Break on abort" PROHIBIT [] needs Node;
    ClearBreakpoints: Preview 1 "Clear all breakpoints" ERASER [] needs Nothing;
    ForceSuccess: Preview 2 "Force to succeed" CHECK_CIRCLE [] needs Node;
    ForceFailure: Preview 2 "Force to fail" X_CIRCLE [] needs Node;
    StubNode: Preview 2 "Give it a stub of its own" MASK_HAPPY [] needs Node;
    TestWithin: Preview 3 "Test that it starts in time" TIMER [] needs Node;
    TestNever: Preview 3 "Test that it never runs" PROHIBIT [] needs Node;
    TestInOrder: Preview 3 "Test that it comes next in an order" LIST_NUMBERS [] needs Node;
    TestAtMost: Preview 3 "Test how many run it at once" USERS [] needs Node;
    SaveAsTest: Preview 4 "Save as an exact test…" FLASK [] needs Run;
    RunTests: Preview 4 "Run all tests" CHECKS [PLAIN F6] needs Nothing;
    ExploreTree: Preview 4 "Explore this tree" BINOCULARS [SHIFT F6] needs Tree;
    ExploreProject: Preview 4 "Explore the project" BINOCULARS [] needs Nothing;
    LaunchGame: Preview 5 "Launch the game" ROCKET_LAUNCH [PLAIN F7] needs Nothing;
    RestartNpc: Preview 5 "Restart this NPC" ARROW_U_UP_LEFT [PLAIN F8] needs Run;
    RestartAll: Preview 5 "Restart all" USERS_THREE [SHIFT F8] needs Nothing;
    ConnectByAddress: Preview 5 "Connect by address…" BROADCAST [] needs Nothing;

    SelectParent: PaletteOnly 0 "Select the parent" ARROW_UP [PLAIN ArrowUp] needs Tree;
    SelectChild: PaletteOnly 0 "Select the first child" ARROW_DOWN [PLAIN ArrowDown] needs Tree;
    SelectPrevious: PaletteOnly 0 "Select the previous sibling" ARROW_LEFT [PLAIN ArrowLeft] needs Tree;
    SelectNext: PaletteOnly 0 "Select the next sibling" ARROW_RIGHT [PLAIN ArrowRight] needs Tree;
}

impl Command {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub fn menu(self) -> Menu {
        self.row().menu
    }

    /// Commands of one group stand together in their menu, with a line between groups.
    pub fn group(self) -> u8 {
        self.row().group
    }

    pub fn glyph(self) -> &'static str {
        self.row().glyph
    }

    pub fn title(self) -> String {
        translate(self.row().english).into_owned()
    }

    /// Its title, and its English title too, so that it can be found by either.
    pub fn search_text(self) -> String {
        format!("{} {}", self.title(), self.row().english)
    }

    pub fn shortcut_text(self, ctx: &egui::Context) -> String {
        self.row().shortcuts.first().map(|shortcut| ctx.format_shortcut(shortcut)).unwrap_or_default()
    }

    pub fn has_shortcut(self, key: Key, modifiers: Modifiers) -> bool {
        let mut with_key = self.row().shortcuts.iter().filter(|shortcut| shortcut.logical_key == key);
        with_key.any(|shortcut| match key {
            // On many keyboards it takes Shift to type `+` or `=`.
            Key::Plus | Key::Equals => modifiers.matches_logically(shortcut.modifiers),
            _ => modifiers.matches_exact(shortcut.modifiers),
        })
    }
}

/// Tells which commands apply at the moment.
#[derive(Clone, Copy)]
pub struct Availability<'a> {
    documents: Documents<'a>,
    run: Run<'a>,
}

impl<'a> Availability<'a> {
    pub fn new(documents: Documents<'a>, run: Run<'a>) -> Self {
        Self { documents, run }
    }

    pub fn has_selected_node(self) -> bool {
        self.documents.selected.is_some()
    }

    pub fn allows(self, command: Command) -> bool {
        let Documents { workspace, tree, selection, selected, .. } = self.documents;
        match command.row().needs {
            Needs::Nothing => true,
            Needs::Tree => tree.is_some(),
            Needs::Selection => !selection.is_empty(),
            Needs::Node => selected.is_some(),
            Needs::Branch => selected.is_some_and(|node| !node.children.is_empty()),
            Needs::TreeNode => selected.is_some_and(|node| workspace.kinds().category(node) == Category::Subtree),
            Needs::Slot => selected.is_some_and(|node| workspace.kinds().slot_name(node).is_some()),
            Needs::Undo => workspace.undo_label().is_some(),
            Needs::Redo => workspace.redo_label().is_some(),
            Needs::Deletable => !selection.is_empty() || self.run.selected_part.is_some(),
            Needs::Scenario => self.run.preview.feed.is_none() && self.run.preview.scenario().is_some(),
            Needs::Run => self.run.has_ticked(),
        }
    }

    /// Whether the command is a setting, and that is on.
    pub fn is_on(self, command: Command) -> bool {
        command == Command::ToggleReplaysEdits && self.run.preview.replays_edits
    }

    /// The command's title, with what it would undo or redo.
    pub fn menu_title(self, command: Command) -> String {
        let step = match command.row().needs {
            Needs::Undo => self.documents.workspace.undo_label(),
            Needs::Redo => self.documents.workspace.redo_label(),
            _ => None,
        };
        match step {
            Some(step) => format!("{}: {step}", command.title()),
            None => command.title(),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_two_commands_share_a_shortcut_or_a_title() {
        let mut seen = std::collections::HashSet::new();
        for row in super::ROWS {
            assert!(seen.insert(row.english.to_owned()), "{} is there twice", row.english);
            for shortcut in row.shortcuts {
                assert!(seen.insert(format!("{shortcut:?}")), "{} takes a key that is taken", row.english);
            }
        }
    }
}
