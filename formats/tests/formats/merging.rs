//! Merges by node id, on chosen cases and on random edits.

use std::sync::Arc;

use fastrand::Rng;
use regraft_formats::merge::{Surroundings, merge_files, settle};
use regraft_formats::{Arg, Conflict, Document, Loose, Node, Problem, Side, SourceFile, TreeDoc, to_text};
use serde_json::json;

/// A tree from a shape such as `a(b=1 c) d`: ids, each perhaps with an argument and children. Later tops are loose.
fn shaped(shape: &str) -> Document {
    let mut open = vec![Vec::<Node>::new()];
    for word in shape.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
        match word {
            "(" => open.push(Vec::new()),
            ")" => {
                let children = open.pop().unwrap();
                open.last_mut().unwrap().last_mut().unwrap().children = children.into_iter().map(Arc::new).collect();
            }
            _ => {
                let mut node = Node { id: word[..1].to_owned(), kind: "k".to_owned(), ..Node::default() };
                node.args.extend(word.get(2..).map(|value| ("n".to_owned(), Arg::Literal(value.parse().unwrap()))));
                open.last_mut().unwrap().push(node);
            }
        }
    }
    let mut tops = open.remove(0).into_iter().map(Arc::new);
    let mut tree = TreeDoc { root: tops.next(), ..TreeDoc::default() };
    tree.editor.loose = tops.map(|node| Loose::new([0, 0], node)).collect();
    Document::Tree(tree)
}

fn shape(document: &Document) -> String {
    fn branch(node: &Arc<Node>) -> String {
        let value = node.args.get("n").map(|arg| format!("={}", serde_json::Value::from(arg.clone())));
        let children = node.children.iter().map(branch).collect::<Vec<_>>().join(" ");
        format!("{}{}({children})", node.id, value.unwrap_or_default()).replace("()", "")
    }
    document.tree().unwrap().tops().map(branch).collect::<Vec<_>>().join(" ")
}

/// A project in which the node `i` has fixed places, and nothing is an error.
struct Lenient;

impl Surroundings for Lenient {
    fn has_fixed_places(&self, node: &Node) -> bool {
        node.id == "i"
    }

    fn errors_with(&mut self, _: &Document) -> Vec<Problem> {
        Vec::new()
    }
}

fn merge(base: Option<&Document>, ours: &Document, theirs: &Document) -> Option<Document> {
    regraft_formats::merge::merge(base, ours, theirs, &mut Lenient)
}

fn merged([base, ours, theirs]: [&str; 3]) -> Document {
    merge(Some(&shaped(base)), &shaped(ours), &shaped(theirs)).unwrap()
}

#[test]
fn edits_that_do_not_meet_merge_cleanly() {
    let cases = [
        (["r(a b)", "r(a=1 b)", "r(a b=2)"], "r(a=1 b=2)"),
        (["r(a b)", "r(a x b)", "r(a y b z)"], "r(a x y b z)"),
        (["r(a(c) b)", "r(a b(c))", "r(a(c=1) b)"], "r(a b(c=1))"),
        (["r(a b c)", "r(c a b)", "r(a x b c)"], "r(c a x b)"),
        (["r(a(c d) b)", "r(b)", "r(a(c) b=1)"], "r(b=1)"),
        (["r(a)", "w(r(a))", "r(v(a=1))"], "w(r(v(a=1)))"),
        (["r(a b)", "r(a w(b))", "r(v(a) b)"], "r(v(a) w(b))"),
        (["r(a b)", "r(a x b)", "r(v(a) w(b))"], "r(v(a) x w(b))"),
        (["r(a b)", "r(a x b)", "r(y b)"], "r(y x b)"),
        (["r(a b c)", "r(w(a) b c)", "r(b c a)"], "r(b c w(a))"),
        (["r(a=3)", "r(a=3.0)", "r(a=4)"], "r(a=4)"),
        (["i(a b c)", "i(a x c)", "i(a b w(c))"], "i(a x w(c))"),
        (["r(a b c)", "r(g(a b) c)", "r(a b c x)"], "r(g(a b) c x)"),
        (["r(a b)", "r(a) b", "r(a b=1)"], "r(a) b=1"),
    ];
    for (versions, expected) in cases {
        let result = merged(versions);
        assert_eq!((shape(&result).as_str(), result.conflicts()), (expected, &[][..]), "{versions:?}");
    }
}

#[test]
fn a_conflict_holds_both_sides_and_settles_as_either() {
    let cases = [
        ["r(a=1)", "r(a=2)", "r(a=3)"],
        ["r(a=1)", "r(a)", "r(a=null)"],
        ["r(a b c)", "r(c a b)", "r(a c b)"],
        ["r(a(c) b)", "r(b)", "r(a(c=1) b)"],
        ["r(a b)", "r(a(b))", "r(b(a))"],
        ["r(a b c)", "r(a(c) b)", "r(a b(c))"],
        ["r(a)", "r(v(a))", "r(w(a))"],
        ["r(w(a))", "r(w=1(a))", "r(a)"],
        ["w(a)", "a", "w=1(a)"],
        ["r(a)", "v(r(a))", "w(r(a))"],
        ["r(a b)", "r(a w(b))", "r(a)"],
        ["r(g(a b) c)", "r(a b c)", "r(c g(a b))"],
    ];
    for versions in cases {
        let text = to_text(&merged(versions));
        let file = SourceFile::parse("a.tree.json", text.as_bytes());
        assert!(file.conflicts().all(|problem| problem.is_error()) && file.conflicts().count() > 0, "{versions:?}");
        let settled = [Side::Ours, Side::Theirs].map(|side| settle(file.document().unwrap(), side, |_| true).unwrap());
        assert_eq!(settled.each_ref().map(shape), versions[1..], "{text}");
        assert!(settled.iter().all(|document| document.conflicts().is_empty()));
    }
}

#[test]
fn rival_changes_to_children_conflict_and_what_loses_becomes_unconnected() {
    let cases = [
        (["i(a b)", "i(a x)", "i(a y)"], ["i(a x) y", "i(a y) x"]),
        (["i(a b)", "i(a b x)", "i(a)"], ["i(a b x)", "i(a) x"]),
        (["r(a b c)", "r(g(a b) c)", "r(b a c)"], ["r(g(a b) c)", "r(b a c)"]),
        (["r(a b c)", "r(g(a b) c)", "r(a x b c)"], ["r(g(a b) c) x", "r(a x b c)"]),
    ];
    for (versions, expected) in cases {
        let settled = [Side::Ours, Side::Theirs].map(|side| settle(&merged(versions), side, |_| true).unwrap());
        assert_eq!(settled.each_ref().map(shape), expected, "{versions:?}");
    }
}

#[test]
fn a_weight_goes_to_the_wrapper_that_the_other_side_has_added() {
    let version =
        |child| parsed("a.tree.json", &json!({ "format": 1, "root": { "id": "r", "kind": "k", "children": [child] } }));
    let plain = |weight| json!({ "id": "a", "kind": "k", "branch": { "weight": weight } });
    let wrapped = |weight| json!({ "id": "w", "kind": "k", "branch": { "weight": weight }, "children": [{ "id": "a", "kind": "k" }] });
    let [base, wraps, weighs] = [plain(2), wrapped(2), plain(9)].map(version);
    assert_eq!(merge(Some(&base), &wraps, &weighs), Some(version(wrapped(9))));
    assert_eq!(merge(Some(&base), &weighs, &wraps), Some(version(wrapped(9))));
}

fn parsed(path: &str, json: &serde_json::Value) -> Document {
    SourceFile::parse(path, json.to_string().as_bytes()).document().unwrap().clone()
}

#[test]
fn layout_never_conflicts_and_nodes_without_ids_are_matched() {
    let version = |x: i32, note: &str, children| {
        let editor = json!({ "offsets": { "r": [x, 0] }, "notes": [{ "id": "n", "at": [x, x], "text": note }] });
        parsed(
            "a.tree.json",
            &json!({ "format": 1, "root": { "id": "r", "kind": "k", "children": children }, "editor": editor }),
        )
    };
    let base = version(0, "old", json!([{ "kind": "wait" }]));
    let ours = version(1, "mine", json!([{ "kind": "log" }, { "kind": "wait" }]));
    let theirs = version(2, "yours", json!([{ "kind": "wait", "args": { "seconds": 2 } }]));
    let expected =
        version(1, "mine\n\nyours", json!([{ "kind": "log" }, { "kind": "wait", "args": { "seconds": 2 } }]));
    assert_eq!(merge(Some(&base), &ours, &theirs), Some(expected));
}

#[test]
fn twins_without_ids_are_told_apart_by_what_they_hold() {
    let file = |seconds: &[u32]| {
        let children: Vec<_> =
            seconds.iter().map(|time| json!({ "kind": "wait", "args": { "seconds": time } })).collect();
        SourceFile::parse(
            "a.tree.json",
            json!({ "format": 1, "root": { "kind": "k", "children": children } }).to_string().as_bytes(),
        )
    };
    let cases: [[&[u32]; 4]; 6] = [
        [&[1], &[1, 2], &[3, 1, 2], &[3, 1, 2]],
        [&[1, 2], &[2], &[1], &[]],
        [&[1, 2], &[9, 1, 2], &[1, 5], &[9, 1, 5]],
        [&[1, 2], &[1, 2, 3], &[1, 2, 4], &[1, 2, 3, 4]],
        [&[1, 7, 1, 8], &[2, 7, 1, 8], &[1, 7, 1, 9, 8], &[2, 7, 1, 9, 8]],
        [&[1, 1, 1], &[2, 1, 1], &[1, 1, 3], &[2, 1, 3]],
    ];
    for [base, ours, theirs, expected] in cases {
        let args =
            |document: &Document| document.tree().unwrap().nodes().map(|node| node.args.clone()).collect::<Vec<_>>();
        let result = merge_files(Some(&file(base)), &file(ours), &file(theirs), &mut Lenient).unwrap();
        assert_eq!((args(&result), result.conflicts()), (args(file(expected).document().unwrap()), &[][..]));
    }
}

/// A tree file whose root has these children.
fn file_of(children: serde_json::Value) -> SourceFile {
    let tree = json!({ "format": 1, "root": { "kind": "k", "children": children } });
    SourceFile::parse("a.tree.json", tree.to_string().as_bytes())
}

fn merged_files(versions: [serde_json::Value; 3]) -> Document {
    let [base, ours, theirs] = versions.map(file_of);
    merge_files(Some(&base), &ours, &theirs, &mut Lenient).unwrap()
}

fn kinds(document: &Document) -> String {
    let root = document.tree().unwrap().root.as_ref().unwrap();
    root.descendants().map(|node| node.kind.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn nodes_without_ids_are_followed_through_moves_and_rebases_or_else_conflict() {
    let [a, b] = ["a", "b"].map(|kind| json!({ "kind": kind }));
    let wrapped = json!({ "kind": "w", "children": [b] });
    assert_eq!(merged_files([json!([a, b]), json!([a, wrapped]), json!([a])]).conflicts().len(), 1);

    let rebased = merged_files([json!([a, b]), json!([a, { "id": "given", "kind": "b" }]), json!([a])]);
    assert_eq!((kinds(&rebased).as_str(), rebased.conflicts()), ("k a", &[][..]));

    let log = |text: &str| json!({ "kind": "log", "args": { "message": text } });
    let disabled = json!({ "kind": "log", "disabled": true, "args": { "message": "old" } });
    assert_eq!(
        merged_files([json!([log("old")]), json!([log("new"), log("old!")]), json!([disabled])]).conflicts().len(),
        1
    );
}

#[test]
fn keeping_a_branch_that_the_other_side_extracted_does_not_run_it_twice() {
    let branch = |name| json!([{ "id": "b", "kind": "b", "name": name }]);
    let result = merged_files([branch("old"), json!([{ "id": "call", "kind": "subtree" }]), branch("new")]);
    let settled = [Side::Ours, Side::Theirs].map(|side| kinds(&settle(&result, side, |_| true).unwrap()));
    assert_eq!(settled, ["k subtree", "k b"]);
}

#[test]
fn each_sides_arguments_go_with_its_kind() {
    let node = |kind, args| json!([{ "id": "n", "kind": kind, "args": args }]);
    let sides = [node("wait", json!({ "seconds": 1 })), node("log", json!({ "message": "hi" }))];
    let result = merged_files([node("fail", json!({})), sides[0].clone(), sides[1].clone()]);
    for (side, expected) in [Side::Ours, Side::Theirs].into_iter().zip(sides) {
        assert_eq!(&settle(&result, side, |_| true).unwrap(), file_of(expected).document().unwrap());
    }
}

#[test]
fn other_files_merge_by_field() {
    let project = |tags, world| parsed("regraft.json", &json!({ "format": 1, "tags": tags, "world": world }));
    let key = |default| json!({ "type": "int", "default": default });
    let base = project(json!(["a", "b"]), json!({ "k": key(0) }));
    let ours = project(json!(["b", "c"]), json!({ "k": key(1), "mine": key(0) }));
    let theirs = project(json!(["a", "b", "d"]), json!({ "k": key(2), "yours": key(0) }));
    let result = merge(Some(&base), &ours, &theirs).unwrap();
    assert!(matches!(result.conflicts(), [Conflict::Value { field, .. }] if field == &["world", "k", "default"]));
    let expected = project(json!(["b", "c", "d"]), json!({ "k": key(2), "mine": key(0), "yours": key(0) }));
    assert_eq!(settle(&result, Side::Theirs, |_| true), Some(expected));
}

fn some_node<'a>(mut node: &'a mut Arc<Node>, random: &mut Rng) -> &'a mut Node {
    while !node.children.is_empty() && random.u8(..4) > 0 {
        let children = &mut Arc::make_mut(node).children;
        let index = random.usize(..children.len());
        node = &mut children[index];
    }
    Arc::make_mut(node)
}

fn take_child(node: &mut Node, random: &mut Rng) -> Option<Arc<Node>> {
    random.choice(0..node.children.len()).map(|index| node.children.remove(index))
}

/// Makes `count` edits. What they add is named after `author`.
fn edited(mut tree: TreeDoc, author: &str, count: u32, random: &mut Rng) -> TreeDoc {
    for number in 0..count {
        let root = tree.root.as_mut().unwrap();
        let mark = format!("{author}{number}");
        let node = some_node(root, random);
        let fresh = Node { id: mark.clone(), kind: "k".to_owned(), ..Node::default() };
        match if author == "base" { 0 } else { random.u8(..8) } {
            0 => node.children.insert(random.usize(..=node.children.len()), fresh.into()),
            1 | 2 => {
                node.args.insert(random.choice(["n", "m"]).unwrap().to_owned(), Arg::Literal(mark.into()));
            }
            3 => random.shuffle(&mut node.children),
            4 => {
                take_child(node, random);
            }
            5 => *node = Node { children: vec![node.clone().into()], ..fresh },
            6 => tree.editor.loose.extend(take_child(node, random).map(|node| Loose::new([0, 0], node))),
            _ => {
                if let Some(moved) = take_child(node, random) {
                    some_node(root, random).children.push(moved);
                }
            }
        }
    }
    tree
}

fn parent_of<'a>(tree: &'a TreeDoc, id: &str) -> Option<&'a str> {
    tree.nodes().find(|node| node.children.iter().any(|child| child.id == id)).map(|node| node.id.as_str())
}

fn find<'a>(tree: &'a TreeDoc, id: &str) -> Option<&'a Node> {
    tree.nodes().find(|node| node.id == id)
}

/// The ids of the children of `node` that the `others` all have too, in its order.
fn shared_children<'a>(node: &'a Node, others: [&Node; 2]) -> Vec<&'a str> {
    let is_shared = |id: &&str| others.iter().all(|other| other.children.iter().any(|child| child.id == *id));
    node.children.iter().map(|child| child.id.as_str()).filter(is_shared).collect()
}

/// `settled` must have each argument, move, reordering and deletion that led from `base` to `own`.
fn assert_has_edits(base: &TreeDoc, own: &TreeDoc, settled: &TreeDoc, story: &str) {
    for node in own.nodes() {
        let before = find(base, &node.id);
        let after = find(settled, &node.id);
        for (name, arg) in &node.args {
            if before.and_then(|before| before.args.get(name)) != Some(arg) {
                assert_eq!(after.and_then(|after| after.args.get(name)), Some(arg), "{story}");
            }
        }
        let parent = parent_of(own, &node.id);
        if before.is_none() || parent != parent_of(base, &node.id) {
            assert!(after.is_some() && parent_of(settled, &node.id) == parent, "{} in {story}", node.id);
        }
        if let (Some(before), Some(after)) = (before, after) {
            let order = shared_children(node, [before, after]);
            if order != shared_children(before, [node, after]) {
                assert_eq!(shared_children(after, [before, node]), order, "{story}");
            }
        }
    }
    assert!(base.nodes().all(|node| find(own, &node.id).is_some() || find(settled, &node.id).is_none()), "{story}");
}

#[test]
fn a_merge_never_loses_either_sides_edit() {
    let mut conflicted = 0;
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let base = edited(shaped("r").tree().unwrap().clone(), "base", 10, random);
        let sides = ["ours", "theirs"].map(|author| edited(base.clone(), author, random.u32(1..5), random));
        let [was, ours, theirs] = [&base, &sides[0], &sides[1]].map(|tree| Document::Tree(tree.clone()));
        assert_eq!(merge(Some(&was), &ours, &was).as_ref(), Some(&ours), "seed {seed}");
        assert_eq!(merge(Some(&was), &was, &theirs).as_ref(), Some(&theirs), "seed {seed}");
        let result = merge(Some(&was), &ours, &theirs).unwrap();
        assert_eq!(
            SourceFile::parse("a.tree.json", to_text(&result).as_bytes()).document(),
            Ok(&result),
            "seed {seed}"
        );
        conflicted += u32::from(!result.conflicts().is_empty());

        // Whoever wins every conflict finds all that they did. Without conflicts, that holds for both at once.
        for (side, own) in [Side::Ours, Side::Theirs].into_iter().zip(&sides) {
            let settled = settle(&result, side, |_| true).unwrap();
            let story = format!("seed {seed}, {side:?}: {:?}", [&was, &ours, &theirs, &settled].map(shape));
            assert_has_edits(&base, own, settled.tree().unwrap(), &story);
        }
    }
    assert!((200..1200).contains(&conflicted), "{conflicted}");
}

#[test]
fn one_side_can_give_an_event_values_while_the_other_gives_it_swaps() {
    let project = |event: serde_json::Value| {
        SourceFile::parse("regraft.json", json!({ "format": 1, "events": { "go": event } }).to_string().as_bytes())
    };
    let values = json!({ "at": { "type": "vec2" } });
    let swaps = json!([{ "slot": "Job", "tree": "run" }]);
    let [base, ours, theirs] = [json!([]), json!({ "values": values }), swaps.clone()].map(project);
    let both = project(json!({ "values": values, "swaps": swaps }));
    assert_eq!(merge_files(Some(&base), &ours, &theirs, &mut Lenient).as_ref(), both.document().ok());
}

#[test]
fn events_that_each_side_adds_to_a_scenario_are_all_kept() {
    let scenario = |ticks: &[u64]| {
        let events: Vec<_> = ticks.iter().map(|tick| json!({ "tick": tick, "restart": true })).collect();
        Document::Scenario(serde_json::from_value(json!({ "format": 1, "tree": "a", "events": events })).unwrap())
    };
    let merged = merge(Some(&scenario(&[2, 5])), &scenario(&[1, 2, 5]), &scenario(&[2, 9]));
    assert_eq!(merged, Some(scenario(&[1, 2, 9])));
}

#[test]
fn a_conflict_about_one_event_costs_neither_side_its_others() {
    let alarm = |tick: u64| json!({ "tick": tick, "fire": { "event": "alarm" } });
    let set = |tick: u64| json!({ "tick": tick, "set": { "hour": tick } });
    let scenario = |events: &[serde_json::Value]| {
        Document::Scenario(serde_json::from_value(json!({ "format": 1, "tree": "a", "events": events })).unwrap())
    };
    let ticks = |document: Option<Document>| {
        let Some(Document::Scenario(scenario)) = document else { panic!() };
        scenario.events.iter().map(|event| event.tick).collect::<Vec<_>>()
    };
    let base = scenario(&[alarm(400)]);
    let ours = scenario(&[alarm(500), set(700)]);
    for (their_events, if_theirs) in
        [(vec![set(800), alarm(300)], vec![700, 800, 300]), (vec![set(800)], vec![700, 800])]
    {
        let merged = merge(Some(&base), &ours, &scenario(&their_events)).unwrap();
        assert_eq!(merged.conflicts().len(), 1);
        assert_eq!(ticks(settle(&merged, Side::Ours, |_| true)), [500, 700, 800]);
        assert_eq!(ticks(settle(&merged, Side::Theirs, |_| true)), if_theirs);
    }
}

#[test]
fn an_event_that_is_only_of_the_same_sort_is_not_taken_for_a_changed_one() {
    let set = |tick: u64, key: &str, value: u64| json!({ "tick": tick, "set": { key: value } });
    let scenario = |events: &[serde_json::Value]| {
        Document::Scenario(serde_json::from_value(json!({ "format": 1, "tree": "a", "events": events })).unwrap())
    };
    let base = scenario(&[set(5, "hp", 10)]);
    let with_ammo = scenario(&[set(90, "ammo", 3)]);
    assert_eq!(merge(Some(&base), &scenario(&[]), &with_ammo), Some(with_ammo.clone()));

    let in_doubt = [set(2, "hp", 10), set(5, "hp", 20)];
    let merged = merge(Some(&base), &scenario(&[set(6, "hp", 10)]), &scenario(&in_doubt)).unwrap();
    let all = scenario(&[&[set(6, "hp", 10)], &in_doubt[..]].concat());
    assert_eq!(settle(&merged, Side::Ours, |_| true), Some(all));
    assert_eq!(settle(&merged, Side::Theirs, |_| true), Some(scenario(&in_doubt)));
}
