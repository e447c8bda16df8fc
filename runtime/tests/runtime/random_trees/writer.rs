//! Writes one random tree from the templates.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::templates::{BRANCHES, LEAVES, PLACEHOLDERS, Template};
use crate::notation;

pub struct Writer<'a> {
    random: &'a mut Rng,
    /// Starts the names of its actions, so that a log shows which tree they are in.
    tree_name: &'a str,
    /// Starts the names of its slots.
    slot_prefix: &'a str,
    /// The trees that it may call or mount. With none, it has no slots either.
    inner_trees: &'a [&'a str],
    name_count: usize,
    slot_count: usize,
    /// The ids of the branches that are complete, which an impulse can jump to without making a cycle.
    finished_ids: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(random: &'a mut Rng, tree_name: &'a str, slot_prefix: &'a str, inner_trees: &'a [&'a str]) -> Self {
        Self { random, tree_name, slot_prefix, inner_trees, name_count: 0, slot_count: 0, finished_ids: Vec::new() }
    }

    /// A branch with at most `depth` templates above any leaf.
    pub fn branch(&mut self, depth: u32) -> Json {
        let is_leaf = depth == 0 || self.one_in(10);
        let template = self.pick_template(if is_leaf { LEAVES } else { BRANCHES });
        let mut node = notation::parse(&self.fill(template));
        self.complete(&mut node, depth);
        if self.one_in(20) {
            let field = self.random.choice(["require", "forbid"]).unwrap();
            node["tags"] = json!({ field: ["mounted"] });
        }
        if self.one_in(60) {
            node["disabled"] = true.into();
        }
        node
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick_template(&mut self, templates: &[Template]) -> &'static str {
        let heaviest = templates.iter().map(|template| template.weight).max().unwrap();
        loop {
            let template = self.random.choice(templates).unwrap();
            if self.random.u32(..heaviest) < template.weight && self.can_use(template.text) {
                return template.text;
            }
        }
    }

    fn can_use(&self, template: &str) -> bool {
        let lacks_target = self.finished_ids.is_empty() && template.contains("$TARGET");
        let lacks_tree = self.inner_trees.is_empty() && (template.contains("$TREE") || template.contains("$SLOT,"));
        !lacks_target && !lacks_tree
    }

    /// Replaces a template's placeholders.
    fn fill(&mut self, template: &str) -> String {
        let Some((before, rest)) = template.split_once('$') else { return template.to_owned() };
        let length = rest.find(|letter: char| !letter.is_ascii_uppercase() && letter != '_').unwrap_or(rest.len());
        let (placeholder, after) = rest.split_at(length);
        format!("{before}{}{}", self.text_for(placeholder), self.fill(after))
    }

    fn text_for(&mut self, placeholder: &str) -> String {
        match placeholder {
            "NAME" => {
                self.name_count += 1;
                format!(r#""{}.{}""#, self.tree_name, self.name_count)
            }
            "SLOT" => {
                self.slot_count += 1;
                format!(r#""{}{}""#, self.slot_prefix, self.slot_count - 1)
            }
            "TREE" => format!("{:?}", self.random.choice(self.inner_trees).unwrap()),
            "TARGET" => format!("{:?}", self.random.choice(&self.finished_ids).unwrap()),
            _ => {
                let found = PLACEHOLDERS.iter().find(|(name, _)| *name == placeholder);
                let (_, choices) = found.unwrap_or_else(|| panic!("there is no placeholder ${placeholder}"));
                let choice = self.random.choice(*choices).unwrap();
                self.fill(choice)
            }
        }
    }

    /// Replaces the `any` and `several` below a template's node, and gives each node an id.
    fn complete(&mut self, node: &mut Json, depth: u32) {
        let mut children = Vec::new();
        for mut child in std::mem::take(node["children"].as_array_mut().unwrap()) {
            match child["kind"].as_str().unwrap() {
                "any" => {
                    let mut branch = self.branch(depth - 1);
                    if let Some(arguments) = child.get("branch") {
                        branch["branch"] = arguments.clone();
                    }
                    children.push(branch);
                }
                "several" => {
                    for _ in 0..self.random.u8(2..=3) {
                        children.push(self.branch(depth - 1));
                    }
                }
                // An impulse can't jump to one, so its id isn't listed.
                "transition" => {
                    child["id"] = format!("n{}t{}", self.finished_ids.len(), children.len()).into();
                    name_siblings(&mut child, &children);
                    children.push(child);
                }
                _ => {
                    name_siblings(&mut child, &children);
                    self.complete(&mut child, depth);
                    children.push(child);
                }
            }
        }
        node["children"] = children.into();
        let id = format!("n{}", self.finished_ids.len());
        node["id"] = id.as_str().into();
        self.finished_ids.push(id);
    }
}

/// Replaces each argument such as `"#0"` with the id of one of the `earlier` siblings.
fn name_siblings(node: &mut Json, earlier: &[Json]) {
    for (_, argument) in node.get_mut("args").and_then(Json::as_object_mut).into_iter().flatten() {
        if let Some(position) = argument.as_str().and_then(|text| text.strip_prefix('#')) {
            *argument = earlier[position.parse::<usize>().unwrap()]["id"].clone();
        }
    }
}
