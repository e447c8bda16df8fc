//! Answers who has what a node wanted: a token, or the best score.

use std::sync::Arc;

use regraft::{Event, NodeRef, Value};

use super::Part;
use super::answer::{Answer, code, link};
use crate::AgentTick;

/// The scores that a utility `selector` last gave its children, by their ids.
pub fn last_scores<'a>(
    newest_first: impl Iterator<Item = &'a AgentTick>,
    selector: &NodeRef,
) -> Option<&'a [(Arc<str>, f64)]> {
    let events = newest_first.flat_map(|tick| tick.events.iter().rev());
    let mut in_last_run = events.take_while(|event| !matches!(event, Event::Entered { node } if node == selector));
    in_last_run.find_map(|event| match event {
        Event::Scored { node, scores } if node == selector => Some(&scores[..]),
        _ => None,
    })
}

impl Answer<'_> {
    pub(super) fn explain_lack_of_token(&mut self, claim: &NodeRef, token: &str, tick: usize) {
        let group = self.ticks.get(tick).view.group.as_ref();
        let tokens = group.and_then(|group| group.tokens.iter().find(|tokens| *tokens.name == *token));
        match tokens.filter(|tokens| tokens.holders.len() >= tokens.count as usize) {
            Some(tokens) if let [holder] = tokens.holders[..] => {
                self.say(
                    "{0} has no {1} token: {2} holds it.",
                    [link(claim), code(token), Part::Value(Value::Entity(holder))],
                );
            }
            Some(tokens) => {
                let holders = Value::List(Arc::new(tokens.holders.iter().copied().map(Value::Entity).collect()));
                self.say(
                    "{0} has no {1} token: they are held by {2}.",
                    [link(claim), code(token), Part::Value(holders)],
                );
            }
            None => {
                self.say("{0} has asked for a {1} token. Its group answers between frames.", [link(claim), code(token)])
            }
        }
    }

    /// If `selector` has scored its children, compares two of them.
    pub(super) fn explain_scores(&mut self, selector: &NodeRef, child: &NodeRef, rival: &NodeRef, now: usize) {
        let Some(scores) = last_scores(self.ticks.0[..=now].iter().rev().copied(), selector) else { return };
        let score =
            |node: &NodeRef| scores.iter().find(|(id, _)| *id == node.id).map(|&(_, score)| Value::Float(score));
        if let (Some(own), Some(other)) = (score(child), score(rival)) {
            self.say(
                "{0} scored {1}, and {2} scored {3}.",
                [link(child), Part::Value(own), link(rival), Part::Value(other)],
            );
        }
    }
}
