//! Keys by tier: the showing tree's own, then the project's.

use egui::Ui;
use regraft_formats::{KeyDecl, Keys, ProjectDoc, TreeDoc};

use crate::model::keys::{self, check_new_name};
use crate::model::references::Symbol;
use crate::ui::Editor;
use crate::ui::handlers::edit;
use crate::ui::overlays::Prompt;
use crate::ui::widgets::value::{self, Names};
use crate::ui::widgets::{heading_with_add, hint, line, more_menu, scrolled, share};

/// Where a list of keys is declared.
#[derive(Clone, PartialEq)]
pub(super) enum Home {
    Actor,
    Requires,
    Outputs,
    Locals,
    World,
    Set(String),
}

impl Home {
    fn keys(&self, tree: &TreeDoc, project: &ProjectDoc) -> Keys {
        let of_types = |types: &indexmap::IndexMap<String, _>| {
            types.iter().map(|(name, ty): (_, &regraft_formats::Type)| (name.clone(), ty.clone().into())).collect()
        };
        match self {
            Self::Actor => tree.actor.clone().unwrap_or_default(),
            Self::Requires => of_types(&tree.requires),
            Self::Outputs => of_types(&tree.outputs),
            Self::Locals => tree.locals.clone(),
            Self::World => project.world.clone(),
            Self::Set(name) => project.key_sets.get(name).cloned().unwrap_or_default(),
        }
    }

    /// Declares a key here, changes it, or with none removes it.
    fn put(&self, editor: &mut Editor, label: &str, name: &str, key: Option<KeyDecl>) {
        match self {
            Self::World => editor.edit_project(label, |project| put(&mut project.world, name, key)),
            Self::Set(set) => {
                editor.edit_project(label, |project| put(project.key_sets.entry(set.clone()).or_default(), name, key))
            }
            _ => editor.change(label, |tree| self.put_in(tree, name, key)),
        }
    }

    fn put_in(&self, tree: &mut TreeDoc, name: &str, key: Option<KeyDecl>) {
        match self {
            Self::Actor => put(tree.actor.get_or_insert_default(), name, key),
            Self::Requires => put(&mut tree.requires, name, key.map(|key| key.ty)),
            Self::Outputs => put(&mut tree.outputs, name, key.map(|key| key.ty)),
            _ => put(&mut tree.locals, name, key),
        }
    }

    fn words(&self) -> (String, String) {
        match self {
            Self::Actor => (tr!("Actor"), tr!("Lives as long as the NPC. No swap or reload clears it.")),
            Self::Requires => (tr!("Requires"), tr!("Outer keys that this subtree reads.")),
            Self::Outputs => (tr!("Outputs"), tr!("Outer keys that this subtree may also write.")),
            Self::Locals => (tr!("Locals"), tr!("Lives for one mounting in a slot, or one call.")),
            Self::World => (tr!("World"), tr!("One copy for every NPC. Trees can only read it.")),
            Self::Set(name) => (tr!("Key set {0}", name), tr!("Actor keys that several main trees share.")),
        }
    }
}

pub(super) fn put<V>(map: &mut indexmap::IndexMap<String, V>, name: &str, value: Option<V>) {
    match value {
        Some(value) => drop(map.insert(name.to_owned(), value)),
        None => drop(map.shift_remove(name)),
    }
}

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    scrolled(ui, |ui| {
        if let Some(open) = editor.open() {
            let homes = tree_homes(&open);
            homes.iter().for_each(|home| section(ui, editor, home));
            for set in editor.workspace.project().into_owned().key_sets.keys().filter(|_| open.is_main()) {
                if ui.checkbox(&mut open.uses.contains(set), tr!("Uses the key set {0}", set)).changed() {
                    editor.change(&tr!("Change the keys"), |tree| {
                        tree.actor.get_or_insert_default();
                        tree.uses.retain(|other| other != set);
                        tree.uses.extend((!open.uses.contains(set)).then(|| set.clone()));
                    });
                }
            }
            missing(ui, editor);
            ui.separator();
        }
        section(ui, editor, &Home::World);
        super::project_settings::show(ui, editor);
    });
}

fn tree_homes(tree: &TreeDoc) -> Vec<Home> {
    let contract = [(Home::Requires, &tree.requires), (Home::Outputs, &tree.outputs)].into_iter();
    let contract = contract.filter(|(_, keys)| !tree.is_main() || !keys.is_empty()).map(|(home, _)| home);
    tree.is_main().then_some(Home::Actor).into_iter().chain(contract).chain([Home::Locals]).collect()
}

/// One button that declares every key which the tree's nodes name and it lacks.
pub(super) fn missing(ui: &mut Ui, editor: &mut Editor) {
    let Some(open) = editor.open() else { return };
    let (problems, project) = (editor.workspace.problems().clone(), editor.workspace.project().into_owned());
    let troubled = problems
        .iter()
        .filter(|it| it.file == open.path())
        .take(100)
        .filter_map(|it| crate::model::tree_edit::find(&open, it.node.as_ref()?));
    let found: Vec<_> = troubled.flat_map(|node| keys::undeclared(node, &open, &project, &open.kinds)).collect();
    let names: indexmap::IndexSet<_> = found.iter().map(|(mention, _)| mention.name.as_str()).collect();
    if !names.is_empty()
        && ui.button(tr!("Add the missing keys: {0}", names.into_iter().collect::<Vec<_>>().join(", "))).clicked()
    {
        editor.change(&tr!("New key"), |tree| {
            found.iter().for_each(|(mention, ty)| keys::declare(tree, &mention.name, ty.clone(), mention.writes))
        });
    }
}

pub(super) fn section(ui: &mut Ui, editor: &mut Editor, home: &Home) {
    let (open, project, (title, help)) = (editor.open(), editor.workspace.project().into_owned(), home.words());
    let declared = home.keys(open.as_deref().unwrap_or(&TreeDoc::default()), &project);
    if heading_with_add(ui, &title, &help) {
        let visible = open.iter().flat_map(|open| keys::visible(open, &project)).map(|key| key.name);
        let (home, taken): (_, Vec<_>) = (home.clone(), visible.chain(declared.keys().cloned()).collect());
        Prompt::new(tr!("New key"), tr!("Its name, and perhaps its type: health: int"), String::new()).open(
            editor,
            move |editor, text| {
                let (name, ty) =
                    text.split_once([':', '：']).map_or((text, "int"), |(name, ty)| (name.trim(), ty.trim()));
                check_new_name(name, &taken)?;
                home.put(editor, &tr!("New key"), name, Some(regraft_formats::Type::from(ty.to_owned()).into()));
                Ok(())
            },
        );
    }
    for (name, key) in &declared {
        ui.push_id((&title, name), |ui| row(ui, editor, home, name, key, &project));
    }
    let file = if matches!(home, Home::World | Home::Set(_)) {
        regraft_formats::PROJECT_FILE
    } else {
        open.as_ref().map_or("", |open| open.path())
    };
    let problems = editor.workspace.problems().iter().filter(|it| it.file == file && it.node.is_none());
    problems
        .filter(|it| it.field.iter().skip(1).take(2).any(|step| declared.contains_key(step)))
        .for_each(|it| super::problems::explain(ui, it));
}

fn row(ui: &mut Ui, editor: &mut Editor, home: &Home, name: &str, key: &KeyDecl, project: &ProjectDoc) {
    let edited = line(
        ui,
        |ui| more_menu(ui, name, |ui| actions(ui, editor, home, name, key)),
        |ui| {
            share(ui, 0.36, |ui| hint(ui.add(egui::Label::new(name).truncate()), &key.help));
            let retyped = share(ui, 0.5, |ui| value::type_picker(ui, name, &key.ty, project)).map(|ty| KeyDecl {
                ty,
                default: None,
                ..key.clone()
            });
            let (current, names) =
                (key.default.clone().unwrap_or_else(|| value::zero(&key.ty, project)), Names { project, things: &[] });
            let has_default = !matches!(home, Home::Requires | Home::Outputs)
                && key.ty.item().unwrap_or(&key.ty) != &regraft_formats::Type::Entity;
            let default =
                has_default.then(|| value::edit(ui, &tr!("Default of {0}", name), &key.ty, &current, names)).flatten();
            retyped.or(default.map(|default| KeyDecl { default: Some(default), ..key.clone() }))
        },
    );
    edited.into_iter().for_each(|key| home.put(editor, &tr!("Change {0}", name), name, Some(key)));
}

fn actions(ui: &mut Ui, editor: &mut Editor, home: &Home, name: &str, key: &KeyDecl) {
    let open = editor.open();
    symbol_actions(
        ui,
        editor,
        match (home, &open) {
            (Home::Locals, Some(open)) => Symbol::Local { file: open.path().to_owned(), name: name.to_owned() },
            _ => Symbol::Key(name.to_owned()),
        },
    );
    let homes = open.as_deref().map(tree_homes).filter(|homes| homes.contains(home)).unwrap_or_default();
    for other in homes.iter().filter(|other| *other != home) {
        if ui.button(tr!("Move to {0}", other.words().0)).clicked() {
            editor.change(&tr!("Change the keys"), |tree| {
                home.put_in(tree, name, None);
                other.put_in(tree, name, Some(key.clone()));
            });
        }
    }
    if ui.button(tr!("Delete")).clicked() {
        home.put(editor, &tr!("Remove {0}", name), name, None);
    }
}

pub(super) fn symbol_actions(ui: &mut Ui, editor: &mut Editor, symbol: Symbol) {
    if ui.button(tr!("Rename…")).clicked() {
        edit::rename_symbol(editor, symbol.clone());
    }
    if ui.button(tr!("Find uses")).clicked() {
        edit::find_uses(editor, symbol);
    }
}
