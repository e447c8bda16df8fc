//! A run as a table that people can read.

use regraft::{NodeRef, NodeStatus, Status};
use regraft_sandbox::debug::{Part, notices};
use regraft_sandbox::{Simulation, Tick};

use super::printable::one_line;

pub const HEADER: &str = "tick    time  status   what happened";

pub fn row(simulation: &Simulation, tick: &Tick) -> String {
    let node_name = |node: &NodeRef| {
        let doc = simulation.sources().tree(&node.tree).and_then(|tree| tree.nodes().find(|doc| *doc.id == *node.id));
        doc.map_or_else(|| node.id.to_string(), |doc| if doc.name.is_empty() { &doc.kind } else { &doc.name }.clone())
    };
    let show = |part: &Part| match part {
        Part::Node(node) => node_name(node),
        Part::Tick(number) => format!("tick {number}"),
        Part::Value(value) => tick.stage.show(value),
        Part::Code(text) | Part::Text(text) => text.clone(),
    };
    let mut lines = Vec::new();
    for (index, (npc, name)) in tick.npcs.iter().zip(simulation.npc_names()).enumerate() {
        let when = if index == 0 { format!("{:>4} {:>6.2}s", tick.number, npc.view.clock) } else { " ".repeat(12) };
        let who = if tick.npcs.len() > 1 { format!("{name}: ") } else { String::new() };
        let status = status_word(npc.status.unwrap_or(Status::Running).into());
        let calls: Vec<_> = npc.leaves().map(|(kind, status)| format!("{kind} {}", status_word(status))).collect();
        let calls = if calls.is_empty() { "-".to_owned() } else { calls.join(", ") };
        lines.push(format!("{when}  {status:<8} {who}{calls}"));
        lines.extend(notices(npc).iter().map(|notice| format!("{:25}{}", "", notice.to_text(show))));
    }
    lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n")
}

fn status_word(status: NodeStatus) -> String {
    format!("{status:?}").to_lowercase()
}
