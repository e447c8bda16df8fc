//! One element as a branch: its ports, and its pre- and post-conditions.
//!
//! We have no Skipped status. A parent says instead which result would make it go on as if its child were skipped.

use indexmap::IndexMap;

use super::{Element, Models, role};
use crate::import::Draft;
use crate::import::idioms::Afterwards;
use crate::import::script::not;
use crate::{Arg, Direction, Node};

/// The attributes that can skip a node.
pub(super) const SKIPPERS: [&str; 2] = ["_skipIf", "_while"];
/// The attributes that hold a script.
pub(super) const SCRIPTED: [&str; 8] =
    ["_skipIf", "_while", "_failureIf", "_successIf", "_onSuccess", "_onFailure", "_post", "_onHalted"];

pub(super) struct Converter<'a> {
    pub draft: &'a mut Draft,
    pub models: &'a Models<'a>,
    pub is_version_4: bool,
    /// Whether a node above ticks other children whenever the tree is ticked.
    pub is_retested: bool,
}

pub(super) struct Converted {
    pub node: Node,
    pub skip: Option<Skip>,
}

/// When a branch is skipped.
pub(super) struct Skip {
    /// A script that is true if it is skipped as it starts.
    pub test: String,
    /// Whether it can also end as Skipped after it has started.
    pub can_come_late: bool,
    /// What our nodes answer then.
    pub result: bool,
}

impl Skip {
    /// A parent is skipped when all its children are.
    pub fn of_all(children: &[Converted], result: bool) -> Option<Self> {
        let skips: Vec<&Self> = children.iter().map(|child| child.skip.as_ref()).collect::<Option<_>>()?;
        let test = skips.iter().map(|skip| format!("({})", skip.test)).reduce(|a, b| a + " && " + &b)?;
        Some(Self { test, can_come_late: skips.iter().any(|skip| skip.can_come_late), result })
    }

    /// A branch is skipped by its own test, or by that of a branch inside it.
    pub fn or(mut self, inner: Option<Self>) -> Self {
        if let Some(inner) = inner {
            self.test = format!("{} || {}", self.test, inner.test);
            self.can_come_late |= inner.can_come_late;
        }
        self
    }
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

impl Ports {
    pub fn text(&mut self, port: &str) -> Option<String> {
        self.0.shift_remove(port).filter(|text| !text.trim().is_empty())
    }

    pub fn arg(&mut self, port: &str) -> Option<Arg> {
        self.text(port).map(|text| argument(port, &text))
    }

    pub fn is_on(&mut self, port: &str) -> Option<bool> {
        self.text(port).map(|text| matches!(text.to_lowercase().as_str(), "true" | "1"))
    }
}

impl Converter<'_> {
    /// `if_skipped` is the result that stands for Skipped here.
    pub fn convert(&mut self, element: &Element, if_skipped: bool) -> Converted {
        let long_form = role(&element.tag).zip(element.get("ID"));
        let id = long_form.map_or(element.tag.as_str(), |(_, id)| id);
        let is_port = |name: &String| {
            !SCRIPTED.contains(&name.as_str())
                && !matches!(name.as_str(), "name" | "ID" | "_description" | "_uid" | "_fullpath" | "_fullPath")
        };
        let ports = element.attributes.iter().filter(|(name, _)| is_port(name));
        let mut ports = Ports(ports.map(|(name, value)| (name.clone(), value.clone())).collect());

        let Converted { mut node, skip } = match id {
            "SubTree" | "SubTreePlus" => self.subtree(element, &mut ports, if_skipped),
            _ => self
                .built_in(id, element, &mut ports, if_skipped)
                .unwrap_or_else(|| self.custom(id, element, &mut ports)),
        };
        node.name = element.get("name").unwrap_or_default().to_owned();
        node.add_comment(element.get("_description").unwrap_or_default());
        for comment in &element.comments {
            node.add_comment(comment);
        }
        for (port, value) in ports.0.iter().filter(|(_, value)| !value.is_empty()) {
            node = node.with_leftover(port, value);
        }
        if let Some(script) = element.get("_onHalted") {
            node = node.with_leftover("_onHalted", script);
        }
        self.conditions(element, Converted { node, skip }, if_skipped)
    }

    pub fn children(&mut self, element: &Element, if_skipped: bool) -> Vec<Converted> {
        element.children.iter().map(|child| self.convert(child, if_skipped)).collect()
    }

    /// Children for a parent that has no way to go on as if one were skipped.
    pub fn children_that_run(&mut self, children: &[Element]) -> Vec<Node> {
        let convert = |child| match self.convert(child, true) {
            Converted { node, skip: Some(_) } => node.warned("when this is skipped, its parent takes that as success"),
            Converted { node, skip: None } => node,
        };
        children.iter().map(convert).collect()
    }

    fn add_defaults(&self, id: &str, ports: &mut Ports, keys_only: bool) {
        for port in self.models.ports.get(id).into_iter().flatten() {
            let (Some(name), Some(default)) = (port.get("name"), port.get("default")) else { continue };
            if !keys_only || matches!(argument(name, default), Arg::Key(_)) {
                ports.0.entry(name.to_owned()).or_insert_with(|| default.to_owned());
            }
        }
    }

    fn custom(&mut self, id: &str, element: &Element, ports: &mut Ports) -> Converted {
        let children = self.children_that_run(&element.children);
        let is_built_in = super::built_in::is_built_in(id, self.is_version_4);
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
        Converted { node, skip: None }
    }

    fn subtree(&mut self, element: &Element, ports: &mut Ports, if_skipped: bool) -> Converted {
        let id = element.get("ID").unwrap_or_default();
        let switches = ["_autoremap", "__autoremap", "__shared_blackboard"].map(|name| ports.is_on(name));
        let shares_keys = switches.contains(&Some(true));
        let mut node = self.draft.call(id, shares_keys);
        // Version 3's first kind of call has no literals: every value is a key's name.
        let names_keys = !self.is_version_4 && element.tag == "SubTree";
        if self.is_version_4 && !shares_keys {
            self.add_defaults(id, ports, false);
        }
        let remaps = element
            .all("remap")
            .filter_map(|remap| Some((remap.get("internal")?.to_owned(), remap.get("external")?.to_owned())));
        for (port, text) in ports.0.drain(..).chain(remaps).filter(|(_, text)| !text.is_empty()) {
            let arg = if names_keys { Arg::Key(key_argument(&port, &text)) } else { argument(&port, &text) };
            node.remap.insert(port, arg);
        }
        let inner = element.children.iter().filter(|child| child.tag != "remap");
        node.children.extend(inner.map(|child| self.convert(child, true).node.into()));
        if !if_skipped && self.models.skippable.contains(id) {
            node = node.warned(format!("when all of `{id}` is skipped, this succeeds, and its parent doesn't go on"));
        }
        Converted { node, skip: None }
    }

    /// Puts around a node what its attributes ask for, in the order that they are looked at.
    fn conditions(
        &mut self,
        element: &Element,
        Converted { mut node, mut skip }: Converted,
        if_skipped: bool,
    ) -> Converted {
        let script = |name| element.get(name).unwrap_or_default();
        let afterwards =
            Afterwards { success: script("_onSuccess"), failure: script("_onFailure"), either: script("_post") };
        let has_afterwards = ["_onSuccess", "_onFailure", "_post"].iter().any(|name| element.get(name).is_some());
        // These two verdicts outrank a skip. The scripts run after a verdict, and not after a skip.
        let success_if = element.get("_successIf");
        let failure_if = element.get("_failureIf");
        let and_no_verdict = |test: &str| {
            let verdicts = [success_if, failure_if].into_iter().flatten();
            verdicts.fold(format!("({test})"), |all, verdict| all + " && " + &not(verdict))
        };

        if let Some(test) = success_if {
            node = self.draft.unless(test, true, node);
        }
        if let Some(test) = failure_if {
            node = self.draft.unless(test, false, node);
        }
        node = self.draft.followed_by(node, &afterwards);
        if let Some(inner) = &mut skip {
            inner.test = and_no_verdict(&inner.test);
            if has_afterwards || inner.result != if_skipped {
                node = self.draft.unless(&inner.test, if_skipped, node);
                if inner.can_come_late {
                    node = node.warned(
                        "if a `_while` below ends its running node, this counts as finished instead of skipped",
                    );
                }
            }
        }
        if let Some(test) = element.get("_while") {
            node = self.draft.only_while(test, if_skipped, node);
            skip = Some(Skip { test: not(test), can_come_late: true, result: if_skipped }.or(skip));
            if success_if.is_some() || failure_if.is_some() {
                node = node.warned("`_while` is looked at before `_failureIf` and `_successIf` here, not after");
            }
        }
        if let Some(test) = element.get("_skipIf").map(and_no_verdict) {
            node = self.draft.unless(&test, if_skipped, node);
            skip = Some(Skip { test, can_come_late: false, result: if_skipped }.or(skip));
        }
        Converted { node, skip }
    }
}
