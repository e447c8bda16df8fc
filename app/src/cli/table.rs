//! A run as a table that people can read.

use regraft::{NodeRef, NodeStatus, Value};
use regraft_formats::Sources;
use regraft_sandbox::debug::{Part, Sentence, notices};
use regraft_sandbox::{Simulation, Tick};

use super::printable::one_line;

pub const HEADER: &str = "tick    time  status   what happened";

/// A sentence in English. `show_value` gives the text for a value.
pub fn sentence_text(sentence: &Sentence, sources: &Sources, show_value: impl Fn(&Value) -> String) -> String {
    let node_name = |node: &NodeRef| {
        let doc = sources.tree(&node.tree).and_then(|tree| tree.nodes().find(|doc| *doc.id == *node.id));
        doc.map_or_else(|| node.id.to_string(), |doc| if doc.name.is_empty() { &doc.kind } else { &doc.name }.clone())
    };
    sentence.to_text(|part| match part {
        Part::Node(node) => node_name(node),
        Part::Tick(number) => format!("tick {number}"),
        Part::Value(value) => show_value(value),
        Part::Code(text) | Part::Text(text) => text.clone(),
    })
}

pub fn row(simulation: &Simulation, tick: &Tick) -> String {
    let text = |sentence: &Sentence| sentence_text(sentence, simulation.sources(), |value| tick.stage.show(value));
    let mut lines = Vec::new();
    for (index, (npc, name)) in tick.npcs.iter().zip(simulation.npc_names()).enumerate() {
        let when = if index == 0 { format!("{:>4} {:>6.2}s", tick.number, npc.view.clock) } else { " ".repeat(12) };
        let who = if tick.npcs.len() > 1 { format!("{name}: ") } else { String::new() };
        let status = npc.status.map_or_else(|| "down".to_owned(), |status| status_word(status.into()));
        let calls: Vec<_> = npc.leaves().map(|(kind, status)| format!("{kind} {}", status_word(status))).collect();
        let calls = if calls.is_empty() { "-".to_owned() } else { calls.join(", ") };
        lines.push(format!("{when}  {status:<8} {who}{calls}"));
        lines.extend(notices(npc).iter().map(|notice| format!("{:25}{}", "", text(notice))));
    }
    lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
}

fn status_word(status: NodeStatus) -> String {
    format!("{status:?}").to_lowercase()
}
