//! From a draft to files: names for the trees, declarations for their keys and for the game's nodes.

mod kinds;
mod rewrite;
mod survey;

use std::collections::HashSet;

use rewrite::Rewrite;
use survey::Survey;

use super::Import;
use super::draft::{Draft, DraftTree, custom_name};
use super::names::{Unique, file_name};
use super::types::Typed;
use crate::{
    Document, FileKind, KeyDecl, MAX_DEPTH, NodesDoc, PROJECT_FILE, Problem, ProjectDoc, Sources, TreeDoc, tree_file,
};

pub(super) fn finish(mut draft: Draft, existing: &Sources) -> Import {
    let inference = kinds::complete(&mut draft, existing);
    let mut survey = Survey::new(&mut draft, inference);
    let leaves = draft.trees.iter().flat_map(|tree| tree.doc.nodes()).filter(|node| node.children.is_empty());
    let childless: HashSet<String> = leaves.filter_map(custom_name).map(str::to_owned).collect();
    let renamed_kinds =
        kinds::clashes(&draft, existing, |kind| kinds::describe(kind, &draft.kinds[kind], &survey, &childless));
    let (tree_names, mut files) = (name_trees(&mut draft, existing), Vec::new());

    for (tree, DraftTree { mut doc, is_textual, .. }) in std::mem::take(&mut draft.trees).into_iter().enumerate() {
        let mut rewrite = Rewrite {
            survey: &mut survey,
            draft: &mut draft,
            tree,
            may_be_lua: !is_textual,
            tree_names: &tree_names,
            renamed_kinds: &renamed_kinds,
        };
        doc.tops_mut().for_each(|top| rewrite.branch(top));
        declare_keys(&mut doc, tree, &survey);
        let file = tree_file(&tree_names[tree]);
        if doc.tops().any(|top| top.depth() > MAX_DEPTH) {
            let problem = Problem::error(&file, format!("this tree would be more than {MAX_DEPTH} levels deep"));
            draft.problems.push(problem.with_fix("move its deepest branch into a subtree, and import it again"));
            continue;
        }
        for node in doc.nodes() {
            draft
                .problems
                .extend(node.warnings.iter().map(|warning| Problem::warning(&file, warning).on_node(&node.id)));
        }
        files.push((file, Document::Tree(doc)));
    }

    let mut taken = Unique::default();
    existing
        .files()
        .filter_map(|file| file.path().strip_suffix(FileKind::Nodes.suffix()))
        .for_each(|it| taken.reserve(it));
    let (nodes_file, declared) = (taken.take("imported") + FileKind::Nodes.suffix(), kinds::declared_in(existing));
    let mut nodes = NodesDoc::default();
    for (kind, custom) in &draft.kinds {
        let (description, name) = (kinds::describe(kind, custom, &survey, &childless), renamed_kinds.get(kind));
        let renaming = name.map(|name| {
            format!("`{kind}` is a built-in's name or is declared otherwise, so this node is called `{name}`")
        });
        draft.problems.extend(renaming.map(|message| Problem::warning(&nodes_file, message)));
        if name.is_some() || !declared.contains_key(kind.as_str()) {
            nodes.nodes.insert(name.unwrap_or(kind).clone(), description);
        }
    }
    files.extend((!nodes.nodes.is_empty()).then_some((nodes_file, Document::Nodes(nodes))));

    for (theirs, ours) in survey.names.ours.iter().filter(|(theirs, ours)| theirs != ours) {
        draft.problems.push(Problem::warning(PROJECT_FILE, format!("the key `{theirs}` is called `{ours}` here")));
    }
    if draft.files > 0 && existing.get(PROJECT_FILE).is_none() {
        files.push((PROJECT_FILE.to_owned(), Document::Project(ProjectDoc::default())));
    }
    Import { files, problems: draft.problems }
}

fn name_trees(draft: &mut Draft, existing: &Sources) -> Vec<String> {
    let (mut taken, mut imported) = (Unique::default(), Unique::default());
    existing.tree_names().for_each(|name| taken.reserve(name));
    let mut names = Vec::new();
    for tree in &draft.trees {
        let mut wanted = file_name(&tree.name);
        // Many files call their tree `MainTree`, and only the file's name tells them apart.
        if !imported.is_free(&wanted) {
            wanted = format!("{}/{wanted}", file_name(&tree.source.file_stem().unwrap_or_default().to_string_lossy()));
        }
        imported.take(&wanted);
        let name = names.push_mut(taken.take(&wanted));
        if *name != tree.name {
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
        if used.is_outer {
            if used.is_written { &mut doc.outputs } else { &mut doc.requires }.insert(name.clone(), ty);
        } else {
            doc.actor.as_mut().unwrap_or(&mut doc.locals).insert(name.clone(), KeyDecl::from(ty));
        }
    }
}
