//! Nodes that deal with other agents: tokens and events.

use regraft_formats::{Direction, ParamType, Preemption, Role, Type, did_you_mean};

use super::Kind;
use super::kind::{one_of, optional, or_default, required};
use crate::compile::Builder;
use crate::program::ops::{Claim, Destination, Dispatch, SendEvent};
use crate::program::{Op, Outcome, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("claim", Role::Decorator, "ticket", claim)
            .preemption(Preemption::PassesThrough)
            .label("{token}")
            .help(
                "Runs its child while it holds one of its group's tokens, and fails if they are all taken. It always \
                 gives the token back. An NPC that has no group needs none.",
            )
            .param("token", required(ParamType::Token), "The sort of token.")
            .param("wait", or_default(ParamType::Flag, false), "Waits for its turn, instead of failing."),
        Kind::new("send", Role::Action, "paper-plane-tilt", send)
            .event_values(Direction::In)
            .label("{event} to {to}")
            .help("Fires an event, with its values, and succeeds. The event arrives in the next frame.")
            .param("event", required(ParamType::Event), "The event to fire.")
            .param(
                "to",
                one_of(&["group", "self", "entity", "game"]),
                "Who gets it. `group` means the other members of the NPC's group.",
            )
            .param("entity", optional(Type::Entity), "Which entity gets it, if it goes to one."),
    ]
}

fn claim(builder: &mut Builder) -> Op {
    let token = builder.text("token");
    let tokens = &builder.declarations().layout.tokens;
    if let Some(name) = token.filter(|name| !tokens.contains_key(*name)) {
        let fix = did_you_mean(name, tokens.keys().map(String::as_str), "add it to `tokens` in regraft.json");
        builder.error(&["args", "token"], format!("there is no token `{name}`"), fix);
    }
    let waits = builder.flag("wait");
    // The group may take a token back.
    builder.watches_keys();
    builder.outcomes = builder.child().or(Outcome::Failure);
    Op::Claim(Claim { token: token.unwrap_or_default().into(), is_holding: builder.word("is_holding"), waits })
}

fn send(builder: &mut Builder) -> Op {
    builder.has_effect();
    builder.outcomes = Outcomes::SUCCESS;
    let (event, values) = builder.sent_event("event");
    let to = match builder.choice("to") {
        "self" => Destination::Itself,
        "entity" => Destination::Entity(builder.operand("entity")),
        "game" => Destination::Game,
        _ => Destination::Group,
    };
    match (matches!(to, Destination::Entity(_)), builder.doc.args.contains_key("entity")) {
        (true, false) => builder.error(&["args", "entity"], "this doesn't say which entity", "give it an entity key"),
        (false, true) => builder.error(&["args", "entity"], "this doesn't go to an entity", "set `to` to `entity`"),
        _ => {}
    }
    Op::SendEvent(SendEvent { dispatch: Box::new(Dispatch { event, values: values.into(), to }) })
}
