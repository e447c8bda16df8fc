//! Finds nodes across the project: by their words, or by a name that they use.

use egui::Ui;
use egui_phosphor::regular as icon;
use regraft_formats::tree_name;

use crate::model::kind_search::match_rank;
use crate::model::label::Label;
use crate::model::references::{self, Symbol};
use crate::model::{Workspace, tree_edit};
use crate::ui::actions::{Actions, Field};
use crate::ui::look::theme::{self, Icon, Palette};
use crate::ui::widgets::{Row, empty, focus_field, heading, icon_button, rows, text_field};

#[derive(Default)]
pub struct SearchPanel {
    query: String,
    /// The name whose uses are listed, instead of the query's matches.
    pub uses_of: Option<Symbol>,
    /// What `hits` were found for.
    searched: Search,
    hits: Vec<Hit>,
}

#[derive(Default, PartialEq)]
struct Search {
    query: String,
    uses_of: Option<Symbol>,
    revision: u64,
}

struct Hit {
    path: String,
    /// A node's or a note's. None for the file itself.
    id: Option<String>,
}

impl SearchPanel {
    pub fn show(&mut self, ui: &mut Ui, workspace: &Workspace, focus: &mut Option<Field>, actions: &mut Actions) {
        self.show_header(ui, focus);
        let search =
            Search { query: self.query.clone(), uses_of: self.uses_of.clone(), revision: workspace.revision() };
        if self.searched != search {
            self.hits = search.run(workspace);
            self.searched = search;
        }
        if self.query.is_empty() && self.uses_of.is_none() {
            return empty(ui, &tr!("Type a node's name, a key, or any word of a note."));
        }
        if self.hits.is_empty() {
            return empty(ui, &tr!("Nothing matches."));
        }
        rows(ui, self.hits.len(), None, |ui, index| {
            let hit = &self.hits[index];
            let (icon, title) = hit.icon_and_title(workspace, theme::palette(ui));
            let tree = tree_name(&hit.path).filter(|_| hit.id.is_some()).unwrap_or_default();
            if Row::new(icon, &title).detail(tree).show(ui).clicked() {
                actions.show_node(&hit.path, hit.id.as_deref());
            }
        });
    }

    fn show_header(&mut self, ui: &mut Ui, focus: &mut Option<Field>) {
        if let Some(symbol) = &self.uses_of {
            return heading(ui, &tr!("Uses of {0}", symbol.name()), "", |ui| {
                if icon_button(ui, icon::X, &tr!("Back to the search")).clicked() {
                    self.uses_of = None;
                }
            });
        }
        let title = tr!("Search the project");
        if focus.take_if(|field| *field == Field::Search).is_some() {
            focus_field(ui, &title, &self.query);
        }
        if let Some(query) = text_field(ui, &title, &self.query, &title) {
            self.query = query;
        }
    }
}

impl Search {
    fn run(&self, workspace: &Workspace) -> Vec<Hit> {
        if let Some(symbol) = &self.uses_of {
            let uses = references::uses(workspace.sources(), workspace.kinds(), symbol);
            return uses.into_iter().map(|(path, id)| Hit { path, id }).collect();
        }
        let mut hits = Vec::new();
        if self.query.trim().is_empty() {
            return hits;
        }
        for file in workspace.sources().files() {
            let mut consider = |text: &str, id: Option<&String>| {
                if match_rank(&self.query, text).is_some() {
                    hits.push(Hit { path: file.path().to_owned(), id: id.cloned() });
                }
            };
            consider(file.path(), None);
            let Some(tree) = file.tree() else { continue };
            for node in tree.nodes() {
                let label = Label::of(node, tree, workspace.kinds()).text();
                consider(&format!("{label} {} {} {}", node.kind, node.id, node.comment), Some(&node.id));
            }
            for note in &tree.editor.notes {
                consider(&note.text, Some(&note.id));
            }
        }
        hits
    }
}

impl Hit {
    fn icon_and_title(&self, workspace: &Workspace, palette: &Palette) -> (Icon, String) {
        let kinds = workspace.kinds();
        if let (Some(tree), Some(id)) = (workspace.tree(&self.path), &self.id) {
            if let Some(node) = tree_edit::find(tree, id) {
                return (palette.kind_icon(kinds.get(&node.kind)), Label::of(node, tree, kinds).text());
            }
            if let Some(note) = tree.editor.notes.iter().find(|note| note.id == *id) {
                return (Icon::new(icon::NOTE, palette.warning), note.text.replace('\n', " "));
            }
        }
        (Icon::new(icon::FILE, palette.dim), self.path.clone())
    }
}
