//! A node in words, such as "Cooldown 6 s" or "Walk to door".

use regraft_formats::{Arg, Direction, Json, Node, NodeDescription, ParamType, Role, TreeDoc, Type};

use super::calls::polls;
use super::kinds::{Kind, Kinds};
use super::transitions::{Ends, ends};
use crate::language::{template, translate};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// The designer's name for it, or else its kind's title.
    pub title: String,
    pub is_named: bool,
    /// Its arguments. After a name, its kind's title comes first.
    pub detail: String,
    /// How many bytes at the start of `detail` say what the node is about, rather than how it is tuned.
    subject_length: usize,
}

impl Label {
    pub fn of(node: &Node, tree: &TreeDoc, kinds: &Kinds) -> Self {
        let route = ends(node, kinds);
        let title = route.map_or_else(|| kinds.title(node), |ends| destination(node, ends, tree, kinds));
        let mut words = Vec::new();
        if !node.name.is_empty() {
            words.push(title.clone());
        }
        let mut arguments = match (route, kinds.get(&node.kind)) {
            (Some(ends), _) => triggers(node, ends, tree, kinds),
            (_, Some(kind)) => arguments(node, kind, tree, kinds),
            (_, None) => Vec::new(),
        };
        let sends = kinds.traits(node).event_values == Some(Direction::In);
        let sign = if sends { "=" } else { "→" };
        arguments.extend(node.values.iter().map(|(name, arg)| format!("{name} {sign} {}", show_arg(arg))));
        if polls(node, kinds) {
            arguments.push(tr!("every {0} s", show_param("poll", node, tree, kinds).unwrap_or_default()));
        }
        let subject_length = arguments.first().map_or(0, String::len);
        words.push(arguments.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", "));
        words.extend(
            node.branch.iter().map(|(name, arg)| format!("[{} {}]", choice_title(name).to_lowercase(), show_arg(arg))),
        );
        words.extend(node.tags.require.iter().map(|tag| format!("#{tag}")));
        words.extend(node.tags.forbid.iter().map(|tag| format!("!#{tag}")));
        words.retain(|word| !word.is_empty());
        let one_line = |text: &str| text.replace(char::is_control, " ");
        Self {
            title: one_line(if node.name.is_empty() { &title } else { &node.name }),
            is_named: !node.name.is_empty(),
            detail: one_line(&words.join(" ")),
            subject_length,
        }
    }

    pub fn text(&self) -> String {
        if self.detail.is_empty() {
            self.title.clone()
        } else if self.is_named {
            format!("{} ({})", self.title, self.detail)
        } else {
            format!("{} {}", self.title, self.detail)
        }
    }

    /// The shortest text that tells the node from its neighbours.
    pub fn short(&self) -> String {
        let subject = self.detail.get(..self.subject_length).filter(|_| !self.is_named).unwrap_or_default();
        format!("{} {subject}", self.title).trim_end().to_owned()
    }
}

/// An argument as a label shows it: without quotes, and with `none` for null.
pub fn show_arg(arg: &Arg) -> String {
    match arg {
        Arg::Key(text) | Arg::Expr(text) | Arg::Literal(Json::String(text)) => text.clone(),
        Arg::Literal(Json::Null) => "none".to_owned(),
        Arg::Literal(Json::Number(number)) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Arg::Literal(Json::Array(items)) => {
            let items: Vec<_> = items.iter().map(show_literal).collect();
            format!("[{}]", items.join(", "))
        }
        Arg::Literal(other) => other.to_string(),
    }
}

fn show_literal(json: &Json) -> String {
    show_arg(&Arg::Literal(json.clone()))
}

/// The argument for the parameter `name`, or its default. "?" if it is missing, or None if it may be left out.
fn show_param(name: &str, node: &Node, tree: &TreeDoc, kinds: &Kinds) -> Option<String> {
    let param = kinds.description(node)?.params.get(name)?;
    let arg = node.args.get(name).cloned().or_else(|| param.default.clone().map(Arg::Literal));
    let Some(arg) = arg else { return param.is_required().then(|| "?".to_owned()) };
    let text = show_arg(&arg);
    Some(match (&param.ty, &arg) {
        (ParamType::Value(Type::String), Arg::Literal(Json::String(_))) if !text.is_empty() => format!("“{text}”"),
        (ParamType::Value(_), Arg::Expr(_)) => format!("({text})"),
        (ParamType::Choice, _) => choice_title(&text),
        (ParamType::Node, _) => name_of(&text, tree, kinds),
        _ => text,
    })
}

/// What the node with this `id` is called in another's label.
fn name_of(id: &str, tree: &TreeDoc, kinds: &Kinds) -> String {
    match tree.nodes().find(|target| target.id == id) {
        Some(target) if !target.name.is_empty() => target.name.clone(),
        Some(target) => {
            kinds.slot_name(target).or(kinds.mounted_tree(target)).map_or_else(|| kinds.title(target), str::to_owned)
        }
        None => "?".to_owned(),
    }
}

/// A transition's title.
fn destination(node: &Node, [_, to]: Ends, tree: &TreeDoc, kinds: &Kinds) -> String {
    match to {
        Some(state) => tr!("To {0}", name_of(state, tree, kinds)),
        None => tr!("End with {0}", show_param("result", node, tree, kinds).unwrap_or_default().to_lowercase()),
    }
}

/// What a transition asks for. It has no subject, so the first is empty.
fn triggers(node: &Node, [from, _]: Ends, tree: &TreeDoc, kinds: &Kinds) -> Vec<String> {
    let show = |param| show_param(param, node, tree, kinds);
    let mut parts = vec![String::new()];
    parts.extend(show("event").map(|event| tr!("on {0}", event)));
    parts.extend(show("when").map(|condition| tr!("when {0}", condition)));
    match node.text_arg("after") {
        Some("success") => parts.push(tr!("after success")),
        Some("failure") => parts.push(tr!("after failure")),
        after if after == Some("end") || parts.len() == 1 => parts.push(tr!("when it ends")),
        _ => {}
    }
    parts.extend(from.is_none().then(|| tr!("from any state")));
    parts
}

/// Fills in a kind's `label`, such as `{seconds} s`, with what `show` gives for each parameter.
fn fill_label(label: &str, show: impl Fn(&str) -> Option<String>) -> String {
    let mut text = String::new();
    let mut leading_words = "";
    for (is_param, piece) in template(label) {
        if !is_param {
            leading_words = piece;
            continue;
        }
        // If an argument is left out, the words before it are dropped too.
        if let Some(value) = show(piece) {
            text.push_str(leading_words);
            text.push_str(&value);
        }
        leading_words = "";
    }
    text.push_str(leading_words);
    text.trim().to_owned()
}

/// First what the kind's label says, and then every other argument that isn't its default.
fn arguments(node: &Node, kind: &Kind, tree: &TreeDoc, kinds: &Kinds) -> Vec<String> {
    let show = |name: &str| show_param(name, node, tree, kinds);
    let label = kind.translated(&kind.description.label);
    let mut parts = vec![fill_label(&label, show)];
    for (name, arg) in &node.args {
        let Some((position, _, param)) = kind.description.params.get_full(name) else { continue };
        let is_in_label = template(&label).any(|(is_param, piece)| is_param && piece == name);
        let is_poll = kind.description.traits.polls && name == "poll";
        if is_in_label
            || is_poll
            || param.default.as_ref().is_some_and(|default| show_literal(default) == show_arg(arg))
        {
            continue;
        }
        let value = show(name).unwrap_or_default();
        // A game's node with no label is about its first argument.
        if label.is_empty() && position == 0 && kind.file.is_some() {
            parts[0] = value;
            continue;
        }
        let title = param_title(kind, name).to_lowercase();
        parts.push(match param.ty {
            ParamType::Flag => title,
            ParamType::Choice => format!("{title} {}", value.to_lowercase()),
            _ => format!("{title} {value}"),
        });
    }
    parts
}

/// "Keep progress" for `keep_progress`.
pub fn humanize(name: &str) -> String {
    NodeDescription::new(Role::Action).title_for(name)
}

/// A parameter's name for people. It is translated if Regraft named it, as it does a service's interval and jitter.
pub fn param_title(kind: &Kind, param: &str) -> String {
    let is_built_in =
        kind.file.is_none() || (kind.description.role == Role::Service && matches!(param, "interval" | "jitter"));
    if is_built_in { translate(&humanize(param)).into_owned() } else { humanize(param) }
}

pub fn choice_title(choice: &str) -> String {
    translate(&humanize(choice)).into_owned()
}
