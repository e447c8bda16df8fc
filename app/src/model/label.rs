//! A node in words, such as "Cooldown 6 s" or "Walk to door".

use regraft_formats::{Arg, Json, Node, ParamType, TreeDoc, Type};

use super::kinds::{Kind, Kinds};
use crate::language::{template, translate};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// The designer's name for it, or else its kind's title.
    pub title: String,
    pub is_named: bool,
    /// Its arguments. After a name, its kind's title comes first.
    pub detail: String,
    /// How much of `detail` says what the node is about, rather than how it is tuned.
    subject: usize,
}

impl Label {
    pub fn of(node: &Node, tree: &TreeDoc, kinds: &Kinds) -> Self {
        let (title, mut words) = (kinds.title(node), Vec::new());
        if !node.name.is_empty() {
            words.push(title.clone());
        }
        let arguments = kinds.get(&node.kind).map(|kind| arguments(node, kind, tree, kinds)).unwrap_or_default();
        let subject = arguments.first().map_or(0, String::len);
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
            subject,
        }
    }

    pub fn text(&self) -> String {
        match (self.detail.is_empty(), self.is_named) {
            (true, _) => self.title.clone(),
            (false, true) => format!("{} ({})", self.title, self.detail),
            (false, false) => format!("{} {}", self.title, self.detail),
        }
    }

    /// The shortest text that tells the node from its neighbours.
    pub fn short(&self) -> String {
        let subject = self.detail.get(..self.subject).filter(|_| !self.is_named).unwrap_or_default();
        format!("{} {subject}", self.title).trim_end().to_owned()
    }
}

pub fn show_arg(arg: &Arg) -> String {
    match arg {
        Arg::Key(text) | Arg::Literal(Json::String(text)) => text.clone(),
        Arg::Literal(Json::Null) => "none".to_owned(),
        Arg::Literal(Json::Number(number)) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Arg::Literal(Json::Array(items)) => {
            format!(
                "[{}]",
                items.iter().map(|item| show_arg(&Arg::Literal(item.clone()))).collect::<Vec<_>>().join(", ")
            )
        }
        Arg::Literal(other) => other.to_string(),
    }
}

/// What the kind's label says, and then every other argument that isn't its default.
fn arguments(node: &Node, kind: &Kind, tree: &TreeDoc, kinds: &Kinds) -> Vec<String> {
    let params = &kind.description.params;
    let show = |name: &str| {
        let param = params.get(name)?;
        let arg = node.args.get(name).cloned().or_else(|| param.default.clone().map(Arg::Literal));
        let Some(arg) = arg else { return param.is_required().then(|| "?".to_owned()) };
        Some(match (&param.ty, &arg) {
            (ParamType::Value(Type::String), Arg::Literal(Json::String(text))) if !text.is_empty() => {
                format!("“{text}”")
            }
            (ParamType::Choice, _) => choice_title(&show_arg(&arg)),
            (ParamType::Node, _) => tree.nodes().find(|target| target.id == show_arg(&arg)).map_or_else(
                || "?".to_owned(),
                |target| if target.name.is_empty() { kinds.title(target) } else { target.name.clone() },
            ),
            _ => show_arg(&arg),
        })
    };
    let label = kind.words(&kind.description.label);
    let (mut text, mut before) = (String::new(), "");
    for (is_name, piece) in template(&label) {
        match is_name.then(|| show(piece)) {
            None => before = piece,
            Some(Some(value)) => text.extend([std::mem::take(&mut before), &value]),
            // An argument that is left out takes the words that lead up to it along.
            Some(None) => before = "",
        }
    }
    let mut parts = vec![(text + before).trim().to_owned()];
    for (name, arg) in node.args.iter().filter(|(name, _)| !template(&label).any(|piece| piece == (true, name))) {
        let Some(param) = params
            .get(name)
            .filter(|it| it.default.as_ref().is_none_or(|it| show_arg(&Arg::Literal(it.clone())) != show_arg(arg)))
        else {
            continue;
        };
        let (title, value) = (param_title(kind, name).to_lowercase(), show(name).unwrap_or_default());
        let is_subject = label.is_empty() && params.get_index_of(name) == Some(0) && kind.file.is_some();
        if is_subject {
            parts[0] = value;
            continue;
        }
        parts.push(match param.ty {
            ParamType::Flag => title,
            _ => format!("{title} {}", if param.ty == ParamType::Choice { value.to_lowercase() } else { value }),
        });
    }
    parts
}

/// "Keep progress" for `keep_progress`.
pub fn humanize(name: &str) -> String {
    regraft_formats::NodeDescription::new(regraft_formats::Role::Action).title_for(name)
}

pub fn param_title(kind: &Kind, param: &str) -> String {
    let is_ours = kind.file.is_none()
        || (kind.description.role == regraft_formats::Role::Service && matches!(param, "interval" | "jitter"));
    if is_ours { translate(&humanize(param)).into_owned() } else { humanize(param) }
}

pub fn choice_title(choice: &str) -> String {
    translate(&humanize(choice)).into_owned()
}
