//! A Mermaid flowchart.

use super::{Picture, hex};
use crate::model::layout::{InMachine, Layout};
use crate::ui::look::theme::{self, LIGHT};

/// Mermaid reads HTML, Markdown, maths and icons in a label, so only letters and digits go in as they are.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        // Mermaid itself uses this ligature to mark escapes.
        _ if matches!(letter, ' ' | ',') || (letter.is_alphanumeric() && letter != 'ﬂ') => letter.to_string(),
        _ => format!("#{};", u32::from(letter)),
    };
    text.chars().map(escape).collect()
}

pub fn write(picture: &Picture, layout: &Layout) -> String {
    let mut lines = vec!["flowchart TD".to_owned()];
    for (index, placed) in layout.nodes.iter().enumerate() {
        let status = picture.status(placed);
        let words =
            [placed.label.title.clone(), placed.label.detail.clone()].into_iter().chain(status.map(theme::status_word));
        let words: Vec<_> = words.filter(|text| !text.trim().is_empty()).map(|text| escaped(&text)).collect();
        let class = status.map(|status| format!(":::{status:?}")).or(placed.is_off.then(|| ":::Off".to_owned()));
        let (open, close) = if placed.node.children.is_empty() { ('(', ')') } else { ('[', ']') };
        lines.push(format!("    n{index}{open}\"{} \"{close}{}", words.join("<br>"), class.unwrap_or_default()));
        if let InMachine::Transition { from, to } = placed.in_machine {
            let source = from.map(|leg| leg.state).or(placed.parent);
            lines.extend(source.map(|source| format!("    n{source} -.- n{index}")));
            lines.extend(to.map(|leg| format!("    n{index} -.-> n{}", leg.state)));
        } else if let Some(parent) = placed.parent {
            // Mermaid is free to reorder siblings, and their order is their meaning.
            let rank = Some(format!("|{}|", placed.rank + 1)).filter(|_| layout.nodes[parent].node.children.len() > 1);
            lines.push(format!("    n{parent} -->{} n{index}", rank.unwrap_or_default()));
        }
    }
    for status in
        theme::STATUSES.into_iter().filter(|&status| layout.nodes.iter().any(|it| picture.status(it) == Some(status)))
    {
        let [fill, edge, ink] = [LIGHT.tint(LIGHT.status(status)), LIGHT.status(status), LIGHT.text].map(hex);
        lines.push(format!("    classDef {status:?} fill:{fill},stroke:{edge},color:{ink}"));
    }
    if layout.nodes.iter().any(|placed| placed.is_off) {
        lines.push("    classDef Off stroke-dasharray:4,opacity:0.6".to_owned());
    }
    lines.join("\n") + "\n"
}
