//! One element as a node, with its ports: a built-in, a game's node or a call.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::conditions::is_scripted;
use super::skip::{OnSkip, TREE_SKIPPED};
use super::version::Version;
use super::wake_ups::Above;
use super::{Element, Models, id_of, is_call, role};
use crate::import::Draft;
use crate::{Arg, Direction, Node};

pub(super) struct Converter<'a> {
    pub draft: &'a mut Draft,
    pub models: &'a Models<'a>,
    pub version: Version,
    /// The tree's [`plain_keys`].
    pub plain_keys: HashSet<String>,
    pub above: Above,
}

/// An element's ports. Each is taken out as it is used, so that those left over can be kept.
pub(super) struct Ports(pub IndexMap<String, String>);

pub(super) fn argument(port: &str, text: &str) -> Arg {
    let braced = text.trim().trim_start_matches('$').strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    match braced.or((text == "=").then_some(text)).map(str::trim).filter(|key| !key.is_empty() && !key.contains('"')) {
        Some("=") => Arg::Key(port.to_owned()),
        Some(key) => Arg::Key(key.to_owned()),
        None => Arg::Literal(text.into()),
    }
}

/// An argument that can only be a key, with braces or without.
pub(super) fn key_argument(port: &str, text: &str) -> String {
    if let Arg::Key(key) = argument(port, text) { key } else { text.trim().to_owned() }
}

/// The names that a tree's ports use as keys beyond doubt.
pub(super) fn plain_keys(tree: &Element) -> HashSet<String> {
    let ports = tree.descendants().flat_map(|element| &element.attributes);
    let keyed = ports.filter(|(port, text)| *port == "output_key" || text.contains('{'));
    keyed.map(|(port, text)| key_argument(port, text)).collect()
}

pub(super) fn is_on(text: &str) -> bool {
    matches!(text.to_lowercase().as_str(), "true" | "1")
}

impl Ports {
    fn of(element: &Element) -> Self {
        let is_port = |name: &str| {
            !is_scripted(name) && !matches!(name, "name" | "ID" | "_description" | "_uid" | "_fullpath" | "_fullPath")
        };
        let ports = element.attributes.iter().filter(|(name, _)| is_port(name));
        Self(ports.map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    pub fn text(&mut self, port: &str) -> Option<String> {
        self.0.shift_remove(port).filter(|text| !text.trim().is_empty())
    }

    pub fn arg(&mut self, port: &str) -> Option<Arg> {
        self.text(port).map(|text| argument(port, &text))
    }

    pub fn is_on(&mut self, port: &str) -> Option<bool> {
        self.text(port).map(|text| is_on(&text))
    }
}

/// Gives a node its element's name and comments, and the ports that nothing has used.
fn annotated(mut node: Node, element: &Element, unused: &Ports) -> Node {
    node.name = element.get("name").unwrap_or_default().to_owned();
    node.add_comment(element.get("_description").unwrap_or_default());
    for comment in &element.comments {
        node.add_comment(comment);
    }
    for (port, value) in unused.0.iter().filter(|(_, value)| !value.is_empty()) {
        node = node.with_leftover(port, value);
    }
    match element.get("_onHalted") {
        Some(script) => node.with_leftover("_onHalted", script),
        None => node,
    }
}

impl Converter<'_> {
    /// A tree's top node. Skipped whole, it succeeds, and tells its callers.
    pub fn top(&mut self, element: &Element, is_called: bool) -> Node {
        if is_called {
            self.convert(element, &OnSkip::sets(TREE_SKIPPED, true))
        } else {
            self.convert_unreset(element, &OnSkip::gives(true))
        }
    }

    /// An element's node, without its pre- and post-conditions.
    pub fn bare(&mut self, element: &Element, on_skip: &OnSkip) -> Node {
        let id = id_of(element);
        let mut ports = Ports::of(element);
        let node = if is_call(element) {
            self.subtree(element, &mut ports, on_skip)
        } else {
            self.built_in(id, element, &mut ports, on_skip).unwrap_or_else(|| self.custom(id, element, &mut ports))
        };
        annotated(node, element, &ports)
    }

    pub fn convert_all(&mut self, elements: &[Element], on_skip: &OnSkip) -> Vec<Node> {
        let mut nodes = Vec::new();
        for element in elements {
            nodes.push(self.convert(element, on_skip));
        }
        nodes
    }

    /// A child of a parent that has no way to go on as if it were skipped.
    pub fn convert_unskipped(&mut self, element: &Element) -> Node {
        let node = self.convert(element, &OnSkip::gives(true));
        if self.models.abilities_of(element).can_be_skipped {
            node.warned("when this is skipped, its parent takes that as success")
        } else {
            node
        }
    }

    fn add_defaults(&self, id: &str, ports: &mut Ports, keys_only: bool) {
        for port in self.models.ports.get(id).into_iter().flatten() {
            let (Some(name), Some(default)) = (port.get("name"), port.get("default")) else { continue };
            if !keys_only || matches!(argument(name, default), Arg::Key(_)) {
                ports.0.entry(name.to_owned()).or_insert_with(|| default.to_owned());
            }
        }
    }

    fn custom(&mut self, id: &str, element: &Element, ports: &mut Ports) -> Node {
        let children: Vec<Node> = element.children.iter().map(|child| self.convert_unskipped(child)).collect();
        let is_built_in = super::built_in::is_built_in(id, self.version == Version::Four);
        let mut node =
            if is_built_in { self.draft.left_to_game(id, children) } else { self.draft.custom(id, children) };
        self.add_defaults(id, ports, true);
        let custom = &mut self.draft.kinds[id];
        custom.role = custom.role.or(role(&element.tag));
        for (port, text) in ports.0.drain(..) {
            let is_output = custom.ports.get(&port).is_some_and(|port| port.direction == Some(Direction::Out));
            let arg = if is_output && !text.trim().is_empty() {
                Arg::Key(key_argument(&port, &text))
            } else {
                argument(&port, &text)
            };
            node.args.insert(port, arg);
        }
        node
    }

    fn subtree(&mut self, element: &Element, ports: &mut Ports, on_skip: &OnSkip) -> Node {
        let abilities = self.models.abilities_inside(element);
        let mut node = self.call(element, ports);
        if abilities.wakes && self.version != Version::Three {
            node = self.mark_lost_wake_ups(node, true);
        }
        if !abilities.can_be_skipped || on_skip.only_gives(true) {
            return node;
        }
        let skipped = self.draft.private_key("skipped");
        node.remap.insert(TREE_SKIPPED.to_owned(), Arg::Key(skipped.clone()));
        let node = self.skipped_after(node, true, &skipped, on_skip);
        self.draft.after_setting(&skipped, "false", node)
    }

    fn call(&mut self, element: &Element, ports: &mut Ports) -> Node {
        let id = element.get("ID").unwrap_or_default();
        let switches = ["_autoremap", "__autoremap", "__shared_blackboard"].map(|name| ports.is_on(name));
        let shares_keys = switches.contains(&Some(true));
        let mut node = self.draft.call(id, shares_keys);
        // Version 3's first kind of call has no literals: every value is a key's name.
        let names_keys = self.version != Version::Four && element.tag == "SubTree";
        if self.version == Version::Four && !shares_keys {
            self.add_defaults(id, ports, false);
        }
        let remaps = element
            .all("remap")
            .filter_map(|remap| Some((remap.get("internal")?.to_owned(), remap.get("external")?.to_owned())));
        for (port, text) in ports.0.drain(..).chain(remaps).filter(|(_, text)| !text.is_empty()) {
            if self.version == Version::Unknown && text != port && !self.plain_keys.contains(&text) {
                node = node.warned(format!(
                    "`{text}` is taken as a key, as in version 3; if it is text, \
                     add `BTCPP_format=\"4\"` and import again"
                ));
            }
            let arg = if names_keys { Arg::Key(key_argument(&port, &text)) } else { argument(&port, &text) };
            node.remap.insert(port, arg);
        }
        for child in element.children.iter().filter(|child| child.tag != "remap") {
            node.children.push(self.convert(child, &OnSkip::gives(true)).into());
        }
        node
    }
}
