//! One list of keys in the Keys panel, with a row to edit each.

use egui::{Label, Ui};
use indexmap::IndexMap;
use regraft_formats::{KeyDecl, Keys, PROJECT_FILE, ProjectDoc, TreeDoc, Type};

use super::set_entry;
use crate::model::Workspace;
use crate::model::keys::{self, check_new_name};
use crate::model::references::Symbol;
use crate::model::typed;
use crate::model::{edit_project, edit_tree};
use crate::ui::actions::Actions;
use crate::ui::state::{Documents, Prompt};
use crate::ui::views::parts::buttons::symbol_items;
use crate::ui::views::parts::problems::explain;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{heading_with_add, hint, line, more_menu, named, share};

/// Names for a first set of group keys. A key set may have taken one.
const FIRST_GROUP_KEYS: [&str; 2] = ["shared", "group"];

/// Where a list of keys is declared.
#[derive(Clone)]
pub enum KeyHome {
    Tree { path: String, list: TreeKeys },
    Project(ProjectKeys),
}

#[derive(Clone, Copy, PartialEq)]
pub enum TreeKeys {
    Actor,
    Requires,
    Outputs,
    Locals,
}

#[derive(Clone)]
pub enum ProjectKeys {
    World,
    KeySet(String),
    GroupKeys(String),
    /// The values of the event of this name.
    EventValues(String),
}

impl ProjectKeys {
    /// The lists that a key of `tree` can move to. A project without group keys is offered a first set.
    fn open_to(tree: &TreeDoc, project: &ProjectDoc) -> Vec<Self> {
        if !tree.is_main() {
            return Vec::new();
        }
        let first_set = FIRST_GROUP_KEYS.into_iter().find(|&name| !project.key_sets.contains_key(name));
        let first_set = first_set.filter(|_| project.group_keys.is_empty()).map(str::to_owned);
        let group_keys = project.group_keys.keys().cloned().chain(first_set).map(Self::GroupKeys);
        project.key_sets.keys().cloned().map(Self::KeySet).chain(group_keys).chain([Self::World]).collect()
    }

    fn keys<'a>(&self, project: &'a ProjectDoc) -> Option<&'a Keys> {
        match self {
            Self::World => Some(&project.world),
            Self::KeySet(name) => project.key_sets.get(name),
            Self::GroupKeys(name) => project.group_keys.get(name),
            Self::EventValues(name) => Some(&project.events.get(name)?.values),
        }
    }

    fn keys_mut(self, project: &mut ProjectDoc) -> &mut Keys {
        match self {
            Self::World => &mut project.world,
            Self::KeySet(name) => project.key_sets.entry(name).or_default(),
            Self::GroupKeys(name) => project.group_keys.entry(name).or_default(),
            Self::EventValues(name) => &mut project.events.entry(name).or_default().values,
        }
    }
}

impl TreeKeys {
    /// A main tree shouldn't have a contract, so that is listed only if it has one.
    pub fn shown_for(tree: &TreeDoc) -> impl Iterator<Item = Self> {
        [Self::Actor, Self::Requires, Self::Outputs, Self::Locals].into_iter().filter(|list| match list {
            Self::Actor => tree.is_main(),
            Self::Requires => !tree.is_main() || !tree.requires.is_empty(),
            Self::Outputs => !tree.is_main() || !tree.outputs.is_empty(),
            Self::Locals => true,
        })
    }

    fn title(self) -> String {
        match self {
            Self::Actor => tr!("Actor"),
            Self::Requires => tr!("Requires"),
            Self::Outputs => tr!("Outputs"),
            Self::Locals => tr!("Locals"),
        }
    }

    fn keys(self, tree: &TreeDoc) -> Keys {
        let declare =
            |types: &IndexMap<String, Type>| types.iter().map(|(name, ty)| (name.clone(), ty.clone().into())).collect();
        match self {
            Self::Actor => tree.actor.clone().unwrap_or_default(),
            Self::Requires => declare(&tree.requires),
            Self::Outputs => declare(&tree.outputs),
            Self::Locals => tree.locals.clone(),
        }
    }

    fn set(self, tree: &mut TreeDoc, name: &str, key: Option<KeyDecl>) {
        match self {
            Self::Actor => set_entry(tree.actor.get_or_insert_default(), name, key),
            Self::Requires => set_entry(&mut tree.requires, name, key.map(|key| key.ty)),
            Self::Outputs => set_entry(&mut tree.outputs, name, key.map(|key| key.ty)),
            Self::Locals => set_entry(&mut tree.locals, name, key),
        }
    }
}

impl KeyHome {
    /// An event's values are listed as keys are, but have names of their own.
    fn is_event(&self) -> bool {
        matches!(self, Self::Project(ProjectKeys::EventValues(_)))
    }

    fn file(&self) -> &str {
        match self {
            Self::Tree { path, .. } => path,
            Self::Project(_) => PROJECT_FILE,
        }
    }

    fn title(&self) -> String {
        match self {
            Self::Tree { list, .. } => list.title(),
            Self::Project(ProjectKeys::World) => tr!("World"),
            Self::Project(ProjectKeys::KeySet(name)) => tr!("Key set {0}", name),
            Self::Project(ProjectKeys::GroupKeys(name)) => tr!("Group keys {0}", name),
            Self::Project(ProjectKeys::EventValues(name)) => tr!("Values of {0}", name),
        }
    }

    fn help(&self) -> String {
        match self {
            Self::Tree { list: TreeKeys::Actor, .. } => tr!("Lives as long as the NPC. No swap or reload clears it."),
            Self::Tree { list: TreeKeys::Requires, .. } => tr!("Outer keys that this subtree reads."),
            Self::Tree { list: TreeKeys::Outputs, .. } => tr!("Outer keys that this subtree may also write."),
            Self::Tree { list: TreeKeys::Locals, .. } => tr!("Lives for one mounting in a slot, or one call."),
            Self::Project(ProjectKeys::World) => tr!("One copy for every NPC. Trees can only read it."),
            Self::Project(ProjectKeys::KeySet(_)) => tr!("Actor keys that several main trees share."),
            Self::Project(ProjectKeys::GroupKeys(_)) => tr!("One copy for each group. Its members read and write it."),
            Self::Project(ProjectKeys::EventValues(_)) => tr!("What the event carries."),
        }
    }

    fn keys(&self, workspace: &Workspace) -> Keys {
        match self {
            Self::Tree { path, list } => workspace.tree(path).map(|tree| list.keys(tree)).unwrap_or_default(),
            Self::Project(list) => list.keys(&workspace.project()).cloned().unwrap_or_default(),
        }
    }

    /// Declares a key here, changes it, or with none removes it.
    fn set(&self, label: String, name: &str, key: Option<KeyDecl>, actions: &mut Actions) {
        let name = name.to_owned();
        match self.clone() {
            Self::Tree { path, list } => actions.edit_tree(label, &path, move |tree| list.set(tree, &name, key)),
            Self::Project(list) => {
                actions.edit_project(label, move |project| set_entry(list.keys_mut(project), &name, key))
            }
        }
    }
}

pub fn show(ui: &mut Ui, home: &KeyHome, documents: Documents, actions: &mut Actions) {
    if heading_with_add(ui, &home.title(), &home.help()) {
        ask_for_new_key(home.clone(), documents, actions);
    }
    show_rows(ui, home, documents, actions);
}

/// A button that adds to the list, for where it has no heading of its own.
pub fn add_button(ui: &mut Ui, home: &KeyHome, title: &str, documents: Documents, actions: &mut Actions) {
    if named(ui.small_button(title), &tr!("Add to {0}", home.title())).on_hover_text(home.help()).clicked() {
        ask_for_new_key(home.clone(), documents, actions);
    }
}

pub fn show_rows(ui: &mut Ui, home: &KeyHome, documents: Documents, actions: &mut Actions) {
    let workspace = documents.workspace;
    let project = workspace.project();
    let declared = home.keys(workspace);
    let title = home.title();
    for (name, key) in &declared {
        let menu = |ui: &mut Ui| more_menu(ui, name, |ui| key_menu(ui, home, name, key, workspace, actions));
        let row = ui.push_id((&title, name), |ui| line(ui, menu, |ui| edit_key(ui, home, name, key, &project)));
        if let Some(edited) = row.inner {
            home.set(tr!("Change {0}", name), name, Some(edited), actions);
        }
    }
    for problem in documents.problems_in(home.file()).filter(|problem| problem.node.is_none()) {
        // The field is `world.KEY` or `key_sets.SET.KEY`, and so on.
        if problem.field.iter().skip(1).take(3).any(|step| declared.contains_key(step)) {
            explain(ui, problem);
        }
    }
}

fn ask_for_new_key(home: KeyHome, documents: Documents, actions: &mut Actions) {
    let project = documents.workspace.project().into_owned();
    let visible = documents.tree.iter().filter(|_| !home.is_event()).flat_map(|tree| keys::visible(tree.doc, &project));
    let taken: Vec<String> = visible.map(|key| key.name).chain(home.keys(documents.workspace).into_keys()).collect();
    let prompt = Prompt::new(tr!("New key"), tr!("Its name, and perhaps its type and value: health: int = 100"));
    actions.ask(prompt, move |typed, actions| {
        let (name, key) = typed::declaration(&typed, Type::Int, &project)?;
        check_new_name(name, &taken)?;
        home.set(tr!("New key"), name, Some(key), actions);
        Ok(())
    });
}

/// Returns the new declaration when it changes.
fn edit_key(ui: &mut Ui, home: &KeyHome, name: &str, key: &KeyDecl, project: &ProjectDoc) -> Option<KeyDecl> {
    share(ui, 0.36, |ui| hint(ui.add(Label::new(name).truncate()), &key.help));
    let new_type = share(ui, 0.5, |ui| value::type_picker(ui, name, &key.ty, project));
    let is_contract = matches!(home, KeyHome::Tree { list: TreeKeys::Requires | TreeKeys::Outputs, .. });
    if !is_contract && key.ty.item().unwrap_or(&key.ty) != &Type::Entity {
        let current = key.default.clone().unwrap_or_else(|| value::zero(&key.ty, project));
        let names = Names { project, things: &[] };
        if let Some(default) = value::edit(ui, &tr!("Default of {0}", name), &key.ty, &current, names) {
            return Some(KeyDecl { default: Some(default), ..key.clone() });
        }
    }
    new_type.map(|ty| KeyDecl { ty, default: None, range: None, ..key.clone() })
}

fn key_menu(ui: &mut Ui, home: &KeyHome, name: &str, key: &KeyDecl, workspace: &Workspace, actions: &mut Actions) {
    let symbol = match home {
        KeyHome::Tree { path, list: TreeKeys::Locals } => Symbol::Local { file: path.clone(), name: name.to_owned() },
        KeyHome::Project(ProjectKeys::EventValues(event)) => {
            Symbol::EventValue { event: event.clone(), name: name.to_owned() }
        }
        _ => Symbol::Key(name.to_owned()),
    };
    symbol_items(ui, symbol, actions);
    if let &KeyHome::Tree { ref path, list } = home
        && let Some(tree) = workspace.tree(path)
    {
        for other in TreeKeys::shown_for(tree).filter(|&other| other != list) {
            if ui.button(tr!("Move to {0}", other.title())).clicked() {
                let name = name.to_owned();
                let key = key.clone();
                actions.edit_tree(tr!("Change the keys"), path, move |tree| {
                    list.set(tree, &name, None);
                    other.set(tree, &name, Some(key));
                });
            }
        }
        for shared in ProjectKeys::open_to(tree, &workspace.project()) {
            if ui.button(tr!("Move to {0}", KeyHome::Project(shared.clone()).title())).clicked() {
                move_to_project(path.clone(), list, (name.to_owned(), key.clone()), shared, actions);
            }
        }
    }
    let is_contract = matches!(home, KeyHome::Tree { list: TreeKeys::Requires | TreeKeys::Outputs, .. });
    let range_title =
        key.range.map_or_else(|| tr!("Give a range…"), |[low, high]| tr!("Range: {0} to {1}…", low, high));
    if !is_contract && matches!(key.ty, Type::Int | Type::Float) && ui.button(range_title).clicked() {
        ask_for_range(home.clone(), name.to_owned(), key.clone(), actions);
    }
    if ui.button(tr!("Delete")).clicked() {
        home.set(tr!("Remove {0}", name), name, None, actions);
    }
}

fn move_to_project(
    path: String,
    from: TreeKeys,
    (name, key): (String, KeyDecl),
    to: ProjectKeys,
    actions: &mut Actions,
) {
    actions.edit_sources(tr!("Change the keys"), move |sources, _| {
        edit_tree(sources, &path, |tree| {
            from.set(tree, &name, None);
            if let ProjectKeys::KeySet(set) | ProjectKeys::GroupKeys(set) = &to
                && !tree.uses.contains(set)
            {
                tree.uses.push(set.clone());
            }
            Ok(())
        })?;
        edit_project(sources, |project| {
            let keys = to.keys_mut(project);
            check_new_name(&name, keys.keys())?;
            keys.insert(name, key);
            Ok(())
        })
    });
}

fn ask_for_range(home: KeyHome, name: String, key: KeyDecl, actions: &mut Actions) {
    let help =
        tr!("The lowest and the highest value that the game gives it, such as 0 100. Exploring tries no others.");
    let current = key.range.map(|[low, high]| format!("{low} {high}")).unwrap_or_default();
    actions.ask(Prompt::new(tr!("Range of {0}", name), help).suggesting(current), move |typed, actions| {
        let words = typed.split([' ', ',', '，']).filter(|word| !word.is_empty());
        let numbers: Option<Vec<f64>> =
            words.map(|word| word.parse().ok().filter(|number: &f64| number.is_finite())).collect();
        let range = match numbers.as_deref() {
            Some([]) => None,
            Some(&[one, other]) => Some([one.min(other), one.max(other)]),
            _ => return Err(tr!("Type two numbers, or nothing for no range.")),
        };
        home.set(tr!("Change {0}", name), &name, Some(KeyDecl { range, ..key.clone() }), actions);
        Ok(())
    });
}
