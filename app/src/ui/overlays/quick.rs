//! A search box with a list under it: for adding a node, and as the command palette.

use egui::{Align2, Area, Color32, Frame, Key, Modal, Modifiers, Order, Pos2, ScrollArea, TextEdit, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, Role};

use super::Overlay;
use crate::model::kinds::{kind_name, match_rank};
use crate::model::tree_edit::Place;
use crate::ui::dock::Pane;
use crate::ui::handlers::node::{Purpose, use_kind};
use crate::ui::theme::{self, Palette};
use crate::ui::widgets::{Row, named};
use crate::ui::{Editor, commands};

pub struct Quick {
    /// None for the command palette.
    purpose: Option<Purpose>,
    at: Option<Pos2>,
    query: String,
    highlighted: usize,
}

type Action = Box<dyn Fn(&mut Editor)>;

struct Item {
    look: (&'static str, Color32),
    title: String,
    detail: String,
    help: String,
    run: Action,
}

impl Quick {
    pub fn kinds(editor: &mut Editor, purpose: Purpose, at: Option<Pos2>) {
        editor.overlay =
            Some(Overlay::Quick(Self { purpose: Some(purpose), at, query: String::new(), highlighted: 0 }));
    }

    pub fn commands(editor: &mut Editor) {
        editor.overlay = Some(Overlay::Quick(Self { purpose: None, at: None, query: String::new(), highlighted: 0 }));
    }

    pub(super) fn show(&mut self, ui: &Ui, editor: &mut Editor) -> bool {
        let (palette, id) = (theme::palette(ui), egui::Id::new("quick"));
        let area = Area::new(id).order(Order::Foreground).constrain(true).fade_in(false);
        let area = match self.at {
            Some(at) => area.fixed_pos(at),
            None => area.anchor(Align2::CENTER_TOP, [-60.0, 70.0]),
        };
        let mut chosen = None;
        let modal = Modal::new(id)
            .area(area)
            .backdrop_color(Color32::TRANSPARENT)
            .frame(Frame::popup(ui.style()).inner_margin(8));
        let shown = modal.show(ui.ctx(), |ui| {
            ui.set_width(360.0);
            let [up, down] = [Key::ArrowUp, Key::ArrowDown]
                .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
            let hint = if self.purpose.is_some() {
                tr!("A node, then its argument: wait 2")
            } else {
                tr!("A command or a file")
            };
            ui.memory_mut(|memory| memory.request_focus(id.with("query")));
            let field = TextEdit::singleline(&mut self.query)
                .id(id.with("query"))
                .hint_text(hint.clone())
                .desired_width(f32::INFINITY);
            if named(ui.add(field), &hint).changed() {
                self.highlighted = 0;
            }
            let mut items = match &self.purpose {
                Some(purpose) => kind_items(editor, palette, purpose, &self.query),
                None => command_items(editor, palette, &self.query),
            };
            self.highlighted = (self.highlighted + down).saturating_sub(up).min(items.len().saturating_sub(1));
            let mut picked =
                ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)).then_some(self.highlighted);
            ScrollArea::vertical().max_height(264.0).min_scrolled_height(264.0).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, item) in items.iter().enumerate() {
                    let row = Row::new(item.look.0, item.look.1, &item.title)
                        .trailing(&item.detail)
                        .selected(index == self.highlighted)
                        .show(ui);
                    if index == self.highlighted && up + down > 0 {
                        row.scroll_to_me(None);
                    }
                    picked = picked.or(row.clicked().then_some(index));
                }
            });
            match items.get(self.highlighted) {
                Some(item) if item.help.is_empty() => {}
                Some(item) => drop((ui.separator(), ui.weak(crate::language::quoted(&item.help)))),
                None => drop(ui.weak(tr!("Nothing matches."))),
            }
            chosen = picked.filter(|&index| index < items.len()).map(|index| items.swap_remove(index));
        });
        editor.workspace.set_gesture(None);
        chosen.iter().for_each(|item| (item.run)(editor));
        chosen.is_none() && !shown.should_close()
    }
}

fn kind_items(editor: &Editor, palette: &Palette, purpose: &Purpose, query: &str) -> Vec<Item> {
    let kinds = editor.workspace.kinds();
    let needs_children = matches!(purpose, Purpose::Wrap(_) | Purpose::Add(Place::Above(_)));
    let found = kinds
        .search(query)
        .into_iter()
        .filter(|(kind, _)| !needs_children || kind.description.child_count().has_room(0));
    let pick = |kind: &str, typed: &str, new_role| -> Action {
        let (purpose, kind, typed) = (purpose.clone(), kind.to_owned(), typed.to_owned());
        Box::new(move |editor| use_kind(editor, &purpose, &kind, &typed, new_role))
    };
    let known = found.map(|(kind, typed)| Item {
        look: palette.kind(Some(kind)),
        title: format!("{} {typed}", kind.title()).trim().to_owned(),
        detail: theme::category_look(kind.description.listed_under()).1,
        help: kind.words(&kind.description.help).into_owned(),
        run: pick(&kind.name, typed, None),
    });
    let name = kind_name(query).ok().filter(|name| kinds.get(name).is_none() && !needs_children);
    let inventions = [
        (Role::Action, tr!("New action “{0}”", query.trim())),
        (Role::Condition, tr!("New condition “{0}”", query.trim())),
    ];
    let invented = name.iter().flat_map(|name| {
        inventions.clone().map(|(role, title)| Item {
            look: (icon::SPARKLE, palette.accent),
            title,
            detail: String::new(),
            help: tr!("Declares it for the game to implement. Until then it previews as a stub."),
            run: pick(name, "", Some(role)),
        })
    });
    known.chain(invented).collect()
}

fn command_items(editor: &Editor, palette: &Palette, query: &str) -> Vec<Item> {
    let item = |look, title, detail, run: Action| Item { look, title, detail, help: String::new(), run };
    let commands = commands::ALL.iter().filter(|command| command.applies(editor)).map(|&command| {
        let run = Box::new(|editor: &mut Editor| command.run(editor));
        (
            command.search_text(),
            item((command.icon, palette.dim), command.title(), command.shortcut_text(&editor.ctx), run),
        )
    });
    let panes = Pane::ALL.map(|pane| {
        let (title, run) = (
            tr!("Show the panel {0}", pane.title()),
            Box::new(move |editor: &mut Editor| editor.shown_pane = Some(pane)),
        );
        (title.clone(), item((icon::SQUARES_FOUR, palette.dim), title, String::new(), run))
    });
    let files = editor.workspace.sources().files().filter_map(|file| {
        let (path, kind) = (file.path().to_owned(), FileKind::of(file.path())?);
        let (name, look) = crate::ui::panels::project::file_look(file, kind, palette);
        let detail = path.rsplit_once('/').map(|(folder, _)| folder.to_owned()).unwrap_or_default();
        Some((
            path.clone(),
            item(look, name.to_owned(), detail, Box::new(move |editor: &mut Editor| editor.show_file(&path))),
        ))
    });
    let mut found: Vec<_> =
        commands.chain(files).chain(panes).filter_map(|(text, item)| Some((match_rank(query, &text)?, item))).collect();
    found.sort_by_key(|(rank, _)| *rank);
    found.into_iter().map(|(_, item)| item).collect()
}
