//! Writes down the game's answers and the dice of one tick.

use super::{Arguments, Call, Next, Purpose, Tap};
use crate::base::{NodeRef, Value};
use crate::state::{FunctionAnswer, RecordedCall, Reply, Step};

pub(crate) struct Taping<'a> {
    pub step: Step,
    /// A tool that loads the dice meanwhile.
    pub dice: Option<&'a mut dyn Tap>,
}

/// A call as it stands before the game has answered.
pub fn recorded_call(call: &Call) -> RecordedCall {
    RecordedCall {
        node: call.node(),
        kind: call.site.kind.clone(),
        inputs: call.inputs(),
        is_first: call.is_first,
        reply: Reply::Running,
        is_unsafe: false,
        outputs: Vec::new(),
        roll_count: 0,
        reason: None,
    }
}

impl Tap for Taping<'_> {
    fn roll(&mut self, node: &NodeRef, purpose: Purpose, number: f64) -> f64 {
        let number = self.dice.as_mut().map_or(number, |dice| dice.roll(node, purpose, number));
        self.step.rolls.push((node.clone(), number));
        number
    }

    fn call(&mut self, call: &mut Call, game: &mut dyn FnMut(&mut Call) -> Next) -> Next {
        // Most ticks have one, and the usual growth would make room for four.
        self.step.calls.reserve_exact(usize::from(self.step.calls.is_empty()));
        let recorded = self.step.calls.push_mut(recorded_call(call));
        let dice_before = call.core.dice.position();
        let sent_before = call.core.recorder().map_or(0, |recorder| recorder.sent.len());
        let next = game(call);
        recorded.reply = match next {
            Next::Child(child) => Reply::Child(child),
            Next::Wait => Reply::Running,
            Next::Success => Reply::Success,
            Next::Failure => Reply::Failure,
        };
        recorded.is_unsafe = !call.is_safe;
        recorded.roll_count = call.core.dice.position().wrapping_sub(dice_before);
        if let Some(recorder) = call.core.recorder() {
            recorded.outputs = std::mem::take(&mut recorder.outputs);
            recorded.reason = recorder.reason.take();
            // What the game sends is no decision of the tree's.
            recorder.sent.truncate(sent_before);
        }
        next
    }

    fn abort(&mut self, call: &mut Call, game: &mut dyn FnMut(&mut Call)) {
        self.call(call, &mut |call| {
            game(call);
            Next::Failure
        });
        if let Some(recorded) = self.step.calls.last_mut() {
            recorded.reply = Reply::Aborted;
        }
    }

    fn function(&mut self, arguments: &Arguments, game: &mut dyn FnMut() -> Option<Value>) -> Option<Value> {
        let answer = game();
        self.step.answers.push(FunctionAnswer {
            function: arguments.function.name.clone(),
            arguments: arguments.values().to_vec(),
            answer: answer.clone(),
        });
        answer
    }
}
