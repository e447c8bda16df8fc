//! From a draft to files: names for the trees, declarations for their keys and for the game's nodes.

mod kinds;
mod rewrite;
mod survey;

use std::collections::{HashMap, HashSet};

use rewrite::Rewrite;
use survey::Survey;

use super::Import;
use super::draft::{Draft, DraftTree, custom_name};
use super::names::{UniqueNames, file_name};
use super::types::Typed;
use crate::{
    Document, FileKind, KeyDecl, MAX_DEPTH, NodeDescription, NodesDoc, PROJECT_FILE, Problem, ProjectDoc, Sources,
    TreeDoc, composed, tree_file,
};

pub(super) fn finish(mut draft: Draft, existing: &Sources) -> Import {
    let inference = kinds::complete(&mut draft, existing);
    let mut survey = Survey::new(&mut draft, inference);
    let leaves = draft.trees.iter().flat_map(|tree| tree.doc.nodes()).filter(|node| node.children.is_empty());
    let childless: HashSet<String> = leaves.filter_map(custom_name).map(str::to_owned).collect();
    let renamed_kinds =
        kinds::clashes(&draft, existing, |kind| kinds::describe(kind, &draft.kinds[kind], &survey, &childless));
    let tree_names = name_trees(&mut draft, existing);
    let mut files = Vec::new();

    for (tree, DraftTree { mut doc, language, .. }) in std::mem::take(&mut draft.trees).into_iter().enumerate() {
        let mut rewrite = Rewrite {
            survey: &mut survey,
            draft: &mut draft,
            tree,
            language,
            tree_names: &tree_names,
            renamed_kinds: &renamed_kinds,
        };
        for top in doc.tops_mut() {
            rewrite.branch(top);
        }
        declare_keys(&mut doc, tree, &survey);
        let file = tree_file(&tree_names[tree]);
        if doc.tops().any(|top| top.depth() > MAX_DEPTH) {
            let problem = Problem::error(&file, format!("this tree would be more than {MAX_DEPTH} levels deep"));
            draft.problems.push(problem.with_fix("move its deepest branch into a subtree, and import it again"));
            continue;
        }
        for node in doc.nodes() {
            for warning in &node.warnings {
                draft.problems.push(Problem::warning(&file, warning).on_node(&node.id));
            }
        }
        files.push((file, Document::Tree(doc)));
    }

    let descriptions =
        draft.kinds.iter().map(|(kind, custom)| (kind, kinds::describe(kind, custom, &survey, &childless)));
    files.extend(nodes_file(descriptions, &renamed_kinds, existing, &mut draft.problems));

    for (theirs, ours) in survey.names.ours.iter().filter(|(theirs, ours)| theirs != ours) {
        draft.problems.push(Problem::warning(PROJECT_FILE, format!("the key `{theirs}` is called `{ours}` here")));
    }
    if draft.file_count > 0 && existing.get(PROJECT_FILE).is_none() {
        files.push((PROJECT_FILE.to_owned(), Document::Project(ProjectDoc::default())));
    }
    Import { files, problems: draft.problems }
}

/// The file that declares the game's nodes, unless the project declares them all already.
fn nodes_file<'a>(
    descriptions: impl Iterator<Item = (&'a String, NodeDescription)>,
    renamed_kinds: &HashMap<String, String>,
    existing: &Sources,
    problems: &mut Vec<Problem>,
) -> Option<(String, Document)> {
    let suffix = FileKind::Nodes.suffix();
    let mut file_names = UniqueNames::default();
    for name in existing.files().filter_map(|file| file.path().strip_suffix(suffix)) {
        file_names.reserve(name);
    }
    let path = file_names.take("imported") + suffix;
    let declared = kinds::declared_in(existing);
    let mut doc = NodesDoc::default();
    for (kind, description) in descriptions {
        if let Some(name) = renamed_kinds.get(kind) {
            let message =
                format!("`{kind}` is a built-in's name or is declared otherwise, so this node is called `{name}`");
            problems.push(Problem::warning(&path, message));
            doc.nodes.insert(name.clone(), description);
        } else if !declared.contains_key(kind.as_str()) {
            doc.nodes.insert(kind.clone(), description);
        }
    }
    (!doc.nodes.is_empty()).then_some((path, Document::Nodes(doc)))
}

fn name_trees(draft: &mut Draft, existing: &Sources) -> Vec<String> {
    let mut taken = UniqueNames::default();
    for name in existing.tree_names() {
        taken.reserve(name);
    }
    let mut imported = UniqueNames::default();
    let mut names = Vec::new();
    for tree in &draft.trees {
        let mut wanted = file_name(&tree.name);
        // Many files call their tree `MainTree`, and only the file's name tells them apart.
        if !imported.is_free(&wanted) {
            wanted = format!("{}/{wanted}", file_name(&tree.source.file_stem().unwrap_or_default().to_string_lossy()));
        }
        imported.take(&wanted);
        let name = names.push_mut(taken.take(&wanted));
        if *name != composed(&tree.name) {
            let message =
                format!("the tree `{}` is called `{name}` here: its name is taken, or unfit for a file", tree.name);
            draft.problems.push(Problem::warning(&tree_file(name), message));
        }
    }
    names
}

fn declare_keys(doc: &mut TreeDoc, tree: usize, survey: &Survey) {
    let scope = &survey.scopes[tree];
    doc.actor = scope.is_main.then(Default::default);
    for (name, used) in &scope.keys {
        let ty = survey.type_of(&Typed::Key(tree, name.clone()));
        if used.is_outer && used.is_written {
            doc.outputs.insert(name.clone(), ty);
        } else if used.is_outer {
            doc.requires.insert(name.clone(), ty);
        } else {
            doc.actor.as_mut().unwrap_or(&mut doc.locals).insert(name.clone(), KeyDecl::from(ty));
        }
    }
}
