//! What a save knows a node by. That is its path, except where Godot has made up names, which differ from run to run.
//!
//! Such a node is known as `@goblin:2`: the third of its scene or class that the game has added to that parent.

use godot::classes::Engine;
use godot::prelude::*;

#[derive(Default)]
pub struct Addresses {
    /// By parent. Working these out for each child anew would be quadratic.
    families: foldhash::HashMap<InstanceId, Family>,
}

/// The children that the game has added to one node.
#[derive(Default)]
struct Family {
    by_step: foldhash::HashMap<String, Gd<Node>>,
    /// Only for the sorts of which one has a made-up name. The first of them gets its scene's name, so all are here.
    steps: foldhash::HashMap<InstanceId, String>,
}

fn sort_of(node: &Gd<Node>) -> String {
    let scene = node.get_scene_file_path();
    if scene.is_empty() { node.get_class().to_string() } else { scene.get_file().get_basename().to_string() }
}

impl Family {
    fn of(parent: &Gd<Node>) -> Self {
        let mut by_sort = foldhash::HashMap::<String, Vec<Gd<Node>>>::default();
        for child in parent.get_children().iter_shared() {
            if child.get_owner().is_none() && !child.is_queued_for_deletion() {
                by_sort.entry(sort_of(&child)).or_default().push(child);
            }
        }
        let mut family = Self::default();
        for (sort, nodes) in by_sort {
            let has_made_up_name = nodes.iter().any(|node| node.get_name().to_string().starts_with('@'));
            for (number, node) in nodes.into_iter().enumerate() {
                let step = format!("@{sort}:{number}");
                if has_made_up_name {
                    family.steps.insert(node.instance_id(), step.clone());
                }
                family.by_step.insert(step, node);
            }
        }
        family
    }
}

impl Addresses {
    fn family(&mut self, parent: &Gd<Node>) -> &Family {
        self.families.entry(parent.instance_id()).or_insert_with(|| Family::of(parent))
    }

    /// `node` must be in the scene tree.
    pub fn of(&mut self, node: &Gd<Node>) -> String {
        let Some(parent) = node.get_parent() else { return format!("/{}", node.get_name()) };
        let step = self.family(&parent).steps.get(&node.instance_id()).cloned();
        format!("{}/{}", self.of(&parent), step.unwrap_or_else(|| node.get_name().to_string()))
    }

    pub fn find(&mut self, address: &str) -> Option<Gd<Node>> {
        let root = Engine::singleton().get_main_loop()?.get("root").try_to().ok()?;
        self.find_below(root, address.strip_prefix("/root")?)
    }

    /// `address` is the rest of one, after that of `top`.
    pub fn find_below(&mut self, top: Gd<Node>, address: &str) -> Option<Gd<Node>> {
        address.split('/').skip(1).try_fold(top, |parent, step| {
            if step.starts_with('@') {
                return self.family(&parent).by_step.get(step).cloned();
            }
            let node = parent.get_node_or_null(step)?;
            if !node.is_queued_for_deletion() {
                return Some(node);
            }
            // It still has the name that its successor would have got. Among several, that one can't be told.
            let family = self.family(&parent);
            let [first, second] = [0, 1].map(|number| family.by_step.get(&format!("@{}:{number}", sort_of(&node))));
            first.filter(|_| second.is_none()).cloned()
        })
    }
}
