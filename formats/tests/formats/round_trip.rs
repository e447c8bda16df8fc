//! What is written reads back the same.

use std::sync::Arc;

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regraft_formats::{
    Arg, EditorSection, Json, KeyDecl, Loose, Node, Note, Outcome, SourceFile, Tags, TreeDoc, Type, UnknownFields,
    to_text,
};
use serde_json::json;

use crate::tree;

fn text() -> impl Strategy<Value = String> + Clone {
    vec(any::<char>(), 0..12).prop_map(String::from_iter)
}

fn json() -> impl Strategy<Value = Json> {
    let float = any::<f64>().prop_map(Json::from);
    let scalar = prop_oneof![
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        float,
        text().prop_map(Json::from)
    ];
    scalar.prop_recursive(3, 12, 4, |inner| {
        prop_oneof![vec(inner.clone(), 0..4).prop_map(Json::from), vec((text(), inner), 0..4).prop_map(Json::from_iter)]
    })
}

fn unknown() -> impl Strategy<Value = UnknownFields> {
    vec((text().prop_map(|name| format!("x-{name}")), json()), 0..2).prop_map(UnknownFields::from_iter)
}

fn ty() -> impl Strategy<Value = Type> {
    let scalar = || prop_oneof![prop::sample::select(Type::BUILT_IN.to_vec()), Just(Type::Enum("心情".to_owned()))];
    prop_oneof![scalar(), scalar().prop_map(|item| Type::List(Box::new(item)))]
}

fn node() -> impl Strategy<Value = Node> {
    let args = || vec((text(), prop_oneof![text().prop_map(Arg::Key), json().prop_map(Arg::from)]), 0..3);
    let tags = (vec(text(), 0..2), vec(text(), 0..2)).prop_map(|(require, forbid)| Tags { require, forbid });
    let leaf = ([text(), text(), text()], any::<bool>(), tags, [args(), args(), args()], unknown())
        .prop_map(|([kind, name, comment], disabled, tags, maps, unknown)| {
            let [args, branch, remap] = maps.map(FromIterator::from_iter);
            Node { kind, name, comment, disabled, tags, args, branch, remap, unknown, ..Node::default() }
        })
        .boxed();
    leaf.clone().prop_recursive(4, 16, 3, move |inner| {
        (leaf.clone(), vec(inner.prop_map(Arc::new), 1..4)).prop_map(|(node, children)| Node { children, ..node })
    })
}

fn editor() -> impl Strategy<Value = EditorSection> {
    let place = any::<[i32; 2]>;
    let notes = vec(
        (text(), place(), text()).prop_map(|(id, at, text)| Note { id, at, text, unknown: Default::default() }),
        0..2,
    );
    let loose = vec((place(), node()).prop_map(|(at, node)| Loose::new(at, node.into())), 0..2);
    (btree_map(text(), place(), 0..3), btree_set(text(), 0..3), notes, loose, unknown()).prop_map(
        |(offsets, folded, notes, loose, unknown)| EditorSection {
            offsets: offsets.into(),
            folded: folded.into(),
            notes,
            loose,
            unknown,
        },
    )
}

fn assign_ids(node: &mut Arc<Node>, next: &mut u32) {
    let node = Arc::make_mut(node);
    *next += 1;
    node.id = next.to_string();
    for child in &mut node.children {
        assign_ids(child, next);
    }
}

fn document() -> impl Strategy<Value = TreeDoc> {
    let keys = || {
        let key = (ty(), prop::option::of(json()), text(), unknown());
        vec(
            (text(), key.prop_map(|(ty, default, help, unknown)| KeyDecl { ty, default, range: None, help, unknown })),
            0..3,
        )
    };
    let contract = [vec((text(), ty()), 0..3), vec((text(), ty()), 0..3)];
    let returns = prop::option::of(vec(prop::sample::select(vec![Outcome::Success, Outcome::Failure]), 0..2));
    let head = (text(), vec(text(), 0..2), prop::option::of(keys()), keys(), contract, returns);
    (head, prop::option::of(node()), unknown(), editor()).prop_map(
        |((help, uses, actor, locals, contract, returns), root, unknown, editor)| {
            let [requires, outputs] = contract.map(FromIterator::from_iter);
            let actor = actor.map(FromIterator::from_iter);
            let locals = locals.into_iter().collect();
            let root = root.map(Arc::new);
            let mut tree = TreeDoc {
                renamed: regraft_formats::RenamedInTree {
                    from: vec!["old/name".to_owned()],
                    keys: [("health".to_owned(), vec!["hp".to_owned()])].into(),
                    ..Default::default()
                },
                format: 1,
                help,
                uses,
                actor,
                requires,
                outputs,
                returns,
                locals,
                root,
                conflicts: Vec::new(),
                unknown,
                editor,
            };
            let mut next = 0;
            for top in tree.tops_mut() {
                assign_ids(top, &mut next);
            }
            tree
        },
    )
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_tree_reads_back_as_it_was_written(written in document()) {
        let text = to_text(&written);
        let read = tree(&text);
        prop_assert_eq!(to_text(&read), text);
        prop_assert_eq!(read, written);
    }

    #[test]
    fn a_file_that_is_cut_short_is_called_half_written(written in document(), cut: prop::sample::Index) {
        let text = to_text(&written);
        let bytes = &text.as_bytes()[..cut.index(text.len() - 1)];
        let file = SourceFile::parse("a.tree.json", bytes);
        let problem = file.document().unwrap_err();
        prop_assert_eq!(problem.fix.as_deref(), Some("it may be half-written: save it again"));
        prop_assert!(problem.position.is_some());
    }
}

#[test]
fn every_kind_of_file_keeps_all_its_fields_and_those_it_does_not_know() {
    let key = json!({ "type": "list<Mood>", "default": ["calm"], "help": "h", "unit": "m" });
    let param = json!({ "type": "float", "direction": "inout", "default": 1.0, "help": "h", "slider": [0, 9] });
    let event = json!({
        "tick": 2, "npc": "a", "set": { "k": null }, "tags": [], "swap": { "slot": "S", "tree": null },
        "fire": { "event": "e", "with": "w" }, "force": { "tree": "t", "node": "n", "result": "failure" },
        "change": { "a": { "at": [1.0, 2.0], "is": [] } },
    });
    let files = json!({
        "regraft.json": {
            "format": 1, "world": { "k": key }, "tags": ["t"], "enums": { "Mood": ["calm"] },
            "key_sets": { "s": { "k": key } }, "events": { "e": [{ "with": "w", "slot": "S", "tree": null }] },
            "archetypes": { "a": { "tree": "t", "keys": { "k": 1 }, "slots": { "S": "t" }, "tags": ["t"] } },
            "studio": { "build": 7 },
        },
        "a.nodes.json": {
            "format": 1, "engine": "e",
            "nodes": { "n": {
                "role": "composite", "title": "T", "label": "{p}", "help": "h", "icon": "i", "category": "action",
                "children": { "min": 2, "max": 3 }, "params": { "p": param },
                "branch_params": { "w": { "type": "@expression", "optional": true } }, "cost": 3,
            } },
        },
        "a.tree.json": {
            "format": 1, "locals": { "k": key }, "owner": "o",
            "root": { "id": "a", "kind": "k", "colour": [1, 2] }, "editor": { "zoom": 2 },
        },
        "a.scenario.json": {
            "format": 1, "help": "h", "tree": "t", "dt": 0.1, "ticks": 3, "seed": u64::MAX,
            "stubs": { "n": {
                "script": ["running"], "seconds": 1.0, "unsafe_from": 0.1, "safe_after": 0.5, "result": "failure",
                "writes": { "k": 1 }, "like": "invert",
            } },
            "scene": { "size": [9.0, 9.0], "things": { "a": {
                "kind": "npc", "at": [1.0, 1.0], "size": [1.0, 1.0], "is": ["holding_key"], "tree": "t", "keys": { "k": 1 },
            } } },
            "events": [event],
            "expect": [{
                "tick": 1, "through": 2, "npc": "a", "status": "running", "did": [], "keys": { "k": 1 },
                "slots": { "S": "empty" },
            }],
        },
    });
    for (path, original) in files.as_object().unwrap() {
        let file = SourceFile::parse(path, original.to_string().as_bytes());
        assert_eq!(&serde_json::from_str::<Json>(&to_text(file.document().unwrap())).unwrap(), original);
    }
}
