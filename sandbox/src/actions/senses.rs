//! The functions that expressions can call.

use regraft::Arguments;

use super::{NpcContext, SandboxNode, TARGET};

pub(super) const NODES: &[SandboxNode] = &[
    SandboxNode {
        name: "position",
        icon: "",
        label: "",
        help: "Where something is. Without a target, it is (0, 0).",
        register: |nodes, name| nodes.function(name, position).input(TARGET),
    },
    SandboxNode {
        name: "can_see",
        icon: "",
        label: "",
        help: "Whether no building stands between the NPC and something.",
        register: |nodes, name| nodes.function(name, can_see).input(TARGET),
    },
];

fn position(turn: &mut NpcContext, arguments: &Arguments) -> [f32; 2] {
    let target = turn.stage.index_of(arguments.get(TARGET));
    target.map(|target| turn.stage.things[target].at().as_vec2().into()).unwrap_or_default()
}

fn can_see(turn: &mut NpcContext, arguments: &Arguments) -> bool {
    turn.stage.index_of(arguments.get(TARGET)).is_some_and(|target| turn.stage.is_in_sight(turn.npc, target))
}
