//! The canonical text.

use std::sync::Arc;

use regraft_formats::{Arg, Node, TreeDoc, to_text};

use crate::tree;

const CANONICAL: &str = r#"{
  "format": 1,
  "locals": {
    "hits": { "type": "int", "default": 0 }
  },
  "root": {
    "id": "top",
    "kind": "sequence",
    "children": [
      { "id": "a", "kind": "walk_to", "args": { "target": { "key": "门" } } },
      { "id": "b", "kind": "wait", "args": { "seconds": 1.5 } },
      { "id": "c", "kind": "succeed" }
    ]
  }
}
"#;

/// The lines that an edit to the root removes and adds, less their indentation.
fn diff(edit: impl FnOnce(&mut Node)) -> [Vec<String>; 2] {
    let mut edited = tree(CANONICAL);
    edit(Arc::make_mut(edited.root.as_mut().unwrap()));
    let after = to_text(&edited);
    let only_in = |one: &str, other: &str| {
        let mut others: Vec<_> = other.lines().map(str::trim).collect();
        let is_new = |line: &&str| {
            let twin = others.iter().position(|other| other == line);
            if let Some(index) = twin {
                others.remove(index);
            }
            twin.is_none()
        };
        one.lines().map(str::trim).filter(is_new).map(str::to_owned).collect()
    };
    [only_in(CANONICAL, &after), only_in(&after, CANONICAL)]
}

#[test]
fn spacing_field_order_and_defaults_make_no_difference() {
    let messy = "\u{feff}{\"root\":{\"children\":[{\"args\":{\"target\":{\"key\":\"\\u95e8\"}},\"kind\":\"walk_to\",\"id\":\"a\"},\r\n\
        {\"id\":\"b\",\"kind\":\"wait\",\"args\":{\"seconds\":15e-1},\"disabled\":false},\
        {\"id\":\"c\",\"kind\":\"succeed\",\"children\":[],\"name\":\"\"}],\"kind\":\"sequence\",\"id\":\"top\"},\
        \"editor\":{},\"locals\":{\"hits\":{\"default\":0,\"type\":\"int\"}},\"format\":1}";
    assert_eq!(to_text(&tree(messy)), CANONICAL);
}

#[test]
fn one_edit_makes_a_small_diff() {
    let retuned = diff(|root| Arc::make_mut(&mut root.children[1]).args["seconds"] = Arg::Literal(2.into()));
    let wait = |seconds| vec![format!(r#"{{ "id": "b", "kind": "wait", "args": {{ "seconds": {seconds} }} }},"#)];
    assert_eq!(retuned, [wait("1.5"), wait("2")]);

    let sizes = |edit: fn(&mut Node)| diff(edit).map(|lines| lines.len());
    assert_eq!(sizes(|root| root.name = "Attack".to_owned()), [0, 1]);
    assert_eq!(sizes(|root| root.children.insert(1, Node::new("fail").into())), [0, 1]);
    assert_eq!(sizes(|root| root.children = root.children[1..].to_vec()), [1, 0]);
    assert_eq!(sizes(|root| *root = Node { children: vec![root.clone().into()], ..Node::new("invert") }), [0, 6]);
}

#[test]
fn moving_a_node_touches_only_the_last_section() {
    let mut moved = tree(CANONICAL);
    Arc::make_mut(&mut moved.editor.offsets).insert("b".to_owned(), [40, -8]);
    let section = ",\n  \"editor\": {\n    \"offsets\": { \"b\": [40, -8] }\n  }\n}\n";
    assert_eq!(to_text(&moved), CANONICAL.strip_suffix("\n}\n").unwrap().to_owned() + section);
}

#[test]
fn a_new_tree_is_only_its_format() {
    assert_eq!(to_text(&TreeDoc::default()), "{\n  \"format\": 1\n}\n");
}
