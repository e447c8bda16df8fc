//! How the runtime calls a game's nodes, shown with those of [the test game](crate::game).

use regraft::Status::{self, Failure, Running};
use regraft::{Next, Value};

use super::decorators::is_service_due;
use super::node::{Mode, Node, Phase};
use super::npc::Npc;
use crate::game::Question;

pub fn condition(node: &mut Node, npc: &mut Npc, _: Mode) -> Status {
    npc.game.facts.contains(node.text("name")).into()
}

pub fn action(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let next = call_script(node, npc, mode, None);
    npc.note_answer(next == Next::Failure);
    if !node.is_starting() {
        // This tick's time has gone into the action.
        npc.dt = 0.0;
    }
    if next == Next::Wait {
        return Running;
    }
    npc.ended_actions += 1;
    flip(node);
    (next == Next::Success).into()
}

/// A decorator or a composite. It is asked when it starts, when a child finishes, and on the tick after it has waited.
pub fn control(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    let mut has_chosen_child = !node.is_starting() && !node.run.is_waiting;
    loop {
        let mut finished_child = None;
        if has_chosen_child {
            let status = node.current_child().tick(npc, mode);
            if status == Running {
                return Running;
            }
            finished_child = Some((node.run.position as u32, status));
        }
        let was_unsafe = node.run.is_unsafe;
        let next = call_script(node, npc, mode, finished_child);
        node.run.is_waiting = next == Next::Wait;
        match next {
            Next::Wait => {
                npc.note_answer(false);
                return Running;
            }
            Next::Child(position)
                if (position as usize) < node.children.len() && has_chosen_child && npc.stalls(mode) =>
            {
                node.run.position = position as usize;
                node.current_child().phase = Phase::Next;
                return Running;
            }
            Next::Child(position) if (position as usize) < node.children.len() => {
                // The end of a wait that wasn't safe is a gap, like the end of an action.
                npc.ended_actions += u32::from(was_unsafe);
                node.run.position = position as usize;
                has_chosen_child = true;
            }
            _ => {
                npc.ended_actions += 1;
                npc.note_answer(next != Next::Success);
                return if next == Next::Success { Status::Success } else { Failure };
            }
        }
    }
}

fn call_script(node: &mut Node, npc: &mut Npc, mode: Mode, finished_child: Option<(u32, Status)>) -> Next {
    let mut script = node.run.script.clone();
    let question = Question {
        name: node.text("name"),
        scripts: node.text("script"),
        dt: npc.dt,
        asked_to_yield: mode.asked_to_yield,
        child_count: node.children.len() as u32,
        finished_child,
    };
    let answer = npc.game.call(&mut script, &question);
    node.run.script = script;
    node.run.is_unsafe = !answer.is_safe;
    answer.next
}

pub fn abort_scripted(node: &mut Node, npc: &mut Npc, _: Mode) {
    npc.game.abort(&node.run.script, node.text("name"));
    npc.ended_actions += 1;
}

pub fn service(node: &mut Node, npc: &mut Npc, mode: Mode) -> Status {
    if is_service_due(node, npc) {
        npc.game.log.push(node.text("name").to_owned());
        flip(node);
    }
    node.only_child().tick(npc, mode)
}

pub fn abort_service(node: &mut Node, npc: &mut Npc, _: Mode) {
    npc.game.log.push(format!("{}!", node.text("name")));
}

fn flip(node: &Node) {
    if let Some(key) = node.json["args"]["flips"]["key"].as_str() {
        node.tree.write(key, Value::Bool(!node.is_true("flips")));
    }
}
