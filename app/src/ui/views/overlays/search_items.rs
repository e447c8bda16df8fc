//! What the search box lists for a query.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::{FileKind, Role, Sources};

use crate::model::kind_search::match_rank;
use crate::model::kinds::{Kinds, kind_name};
use crate::model::tree_edit::Place;
use crate::model::typed::split_name;
use crate::ui::actions::{Action, ChosenKind, FileAction, TreeAction, ViewRequest};
use crate::ui::commands::{Availability, Command};
use crate::ui::look::theme::{self, Icon, Palette};
use crate::ui::state::{KindPurpose, Pane};
use crate::ui::views::parts::names::file_title;

pub struct Item {
    pub icon: Icon,
    pub title: String,
    pub detail: String,
    pub help: String,
    /// What choosing it does.
    pub action: Action,
}

/// The kinds that match, and then offers to invent one of that name.
pub fn kinds(query: &str, purpose: &KindPurpose, kinds: &Kinds, palette: &Palette) -> Vec<Item> {
    let needs_children = matches!(purpose, KindPurpose::Wrap(_) | KindPurpose::Add(Place::Above(_)));
    // `Flee (guard health < 25)` names its node, unless it starts with a kind, as `wait (delay * 2)` does.
    let starts_with_kind = |name: &str| kinds.all().any(|kind| kind.title().eq_ignore_ascii_case(name));
    let is_named = |&(name, rest): &(&str, &str)| !starts_with_kind(name) && !kinds.search(rest).is_empty();
    let (name, query) = split_name(query).filter(is_named).unwrap_or(("", query));
    let choose = |kind: &str, argument: &str, new_role| {
        let chosen = ChosenKind {
            purpose: purpose.clone(),
            kind: kind.to_owned(),
            argument: argument.to_owned(),
            name: name.to_owned(),
            new_role,
        };
        Action::Tree(TreeAction::UseKind(chosen))
    };
    let mut items = Vec::new();
    for (kind, argument) in kinds.search(query) {
        if !needs_children || kind.description.child_count().has_room(0) {
            let label = format!("{} {argument}", kind.title()).trim().to_owned();
            items.push(Item {
                icon: palette.kind_icon(Some(kind)),
                title: if name.is_empty() { label } else { format!("{name} ({label})") },
                detail: theme::category_title(kind.description.listed_under()),
                help: kind.translated(&kind.description.help).into_owned(),
                action: choose(&kind.name, argument, None),
            });
        }
    }
    if !needs_children
        && let Ok(name) = kind_name(query)
        && kinds.get(&name).is_none()
    {
        for (role, title) in [
            (Role::Action, tr!("New action “{0}”", query.trim())),
            (Role::Condition, tr!("New condition “{0}”", query.trim())),
        ] {
            items.push(Item {
                icon: Icon::new(icon::SPARKLE, palette.accent),
                title,
                detail: String::new(),
                help: tr!("Declares it for the game to implement. Until then it previews as a stub."),
                action: choose(&name, "", Some(role)),
            });
        }
    }
    items
}

/// The commands, files and panels that match, best first.
pub fn commands_and_files(ui: &Ui, query: &str, sources: &Sources, available: Availability) -> Vec<Item> {
    let palette = theme::palette(ui);
    let mut ranked = Vec::new();
    let mut offer = |searched_text: &str, icon, title: &str, detail: &str, action| {
        if let Some(rank) = match_rank(query, searched_text) {
            let item = Item { icon, title: title.to_owned(), detail: detail.to_owned(), help: String::new(), action };
            ranked.push((rank, item));
        }
    };
    for &command in Command::ALL.iter().filter(|&&command| available.allows(command)) {
        let icon = Icon::new(command.glyph(), palette.dim);
        offer(&command.search_text(), icon, &command.title(), &command.shortcut_text(ui.ctx()), Action::Run(command));
    }
    for file in sources.files().filter(|file| FileKind::of(file.path()).is_some()) {
        let path = file.path();
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        offer(path, palette.file_icon(file), file_title(path), folder, FileAction::Show(path.to_owned()).into());
    }
    for pane in Pane::ALL {
        let title = tr!("Show the panel {0}", pane.title());
        offer(&title, Icon::new(icon::SQUARES_FOUR, palette.dim), &title, "", ViewRequest::ShowPane(pane).into());
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
