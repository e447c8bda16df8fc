//! Nodes that use a list as a stack, or go through its items.

use regraft_formats::{Category, ParamType, Role};

use super::kind::{optional, required};
use super::repeat::next_round;
use super::{Behavior, Kind, Op};
use crate::Refusal;
use crate::compile::Builder;
use crate::engine::{Cursor, Flow, Host, Run, View};
use crate::expr::Expr;
use crate::tree::{KeyIndex, NodeIndex, Outcomes, Word};

/// How long `push` lets a list grow, so that a tree can't use up the game's memory.
const MAX_ITEMS: usize = 65_536;

pub(super) fn kinds() -> Vec<Kind> {
    let on_list = |kind: Kind| {
        kind.category(Category::Blackboard).param("list", required(ParamType::ListKey), "The list or stack.")
    };
    let changed =
        || regraft_formats::Param { direction: regraft_formats::Direction::InOut, ..required(ParamType::ListKey) };
    let over_items = |kind: Kind| {
        on_list(kind).label("{item} in {list}").param(
            "item",
            required(ParamType::Key),
            "The key that holds the current item.",
        )
    };
    vec![
        on_list(Kind::new("push", Role::Action, "stack-plus", push))
            .param("list", changed(), "The list or stack.")
            .label("{value} onto {list}")
            .help("Adds a value to the end of a list, and succeeds. Fails if the list has 65,536 items.")
            .param("value", required(ParamType::Expression), "What to add."),
        on_list(Kind::new("pop", Role::Action, "stack-minus", pop))
            .param("list", changed(), "The list or stack.")
            .label("{list} into {item}")
            .help("Takes the last item off a list, and succeeds. Fails if the list is empty.")
            .param("item", optional(ParamType::Key), "The key that gets the item."),
        over_items(Kind::new("try_each", Role::Decorator, "list-magnifying-glass", |builder| each(builder, false)))
            .help(
                "Runs its child for each item of a list, first to last, until the child succeeds. Fails if no item \
             works. The list is left as it is.",
            ),
        over_items(Kind::new("for_each", Role::Decorator, "list-checks", |builder| each(builder, true))).help(
            "Runs its child for each item of a list, first to last, and succeeds. Fails as soon as the child fails.",
        ),
    ]
}

fn push(builder: &mut Builder) -> Op {
    builder.acts();
    let (list, item) = builder.list_key("list", true).unzip();
    Push { list: list.unwrap_or_default(), value: Box::new(builder.expression("value", item.as_ref()).0.expr) }.into()
}

/// The `list` key, and the `item` key if there is one.
fn list_and_item(builder: &mut Builder, changes_list: bool) -> (KeyIndex, Option<KeyIndex>) {
    builder.acts();
    let (list, item_type) = builder.list_key("list", changes_list).unzip();
    let item = builder.output("item", item_type.as_ref().map(|item| &item.ty));
    (list.unwrap_or_default(), item.map(|(key, _)| key))
}

fn pop(builder: &mut Builder) -> Op {
    let (list, item) = list_and_item(builder, true);
    Pop { list, item }.into()
}

fn each(builder: &mut Builder, goes_on: bool) -> Op {
    let (list, item) = list_and_item(builder, false);
    builder.outcomes = builder.child().or(Outcomes::only(goes_on));
    Each { list, item: item.unwrap_or_default(), next: builder.words(1), goes_on }.into()
}

pub(crate) struct Push {
    list: KeyIndex,
    value: Box<Expr>,
}

impl Behavior for Push {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let value = run.eval(view, &self.value);
        match view
            .scope
            .edit_list(self.list, run.mind, node, |items| (items.len() < MAX_ITEMS).then(|| items.push(value)))
        {
            Some(()) => Flow::Success,
            None => run.refuse(view, node, Refusal::List),
        }
    }
}

pub(crate) struct Pop {
    list: KeyIndex,
    item: Option<KeyIndex>,
}

impl Behavior for Pop {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, _at: Cursor) -> Flow {
        let Some(value) = view.scope.edit_list(self.list, run.mind, node, Vec::pop) else {
            return run.refuse(view, node, Refusal::List);
        };
        if let Some(item) = self.item {
            view.scope.write(item, value, run.mind, Some(node));
        }
        Flow::Success
    }
}

pub(crate) struct Each {
    list: KeyIndex,
    item: KeyIndex,
    next: Word,
    goes_on: bool,
}

impl Behavior for Each {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        let goes_on = Flow::from(self.goes_on);
        let mut flow = goes_on;
        if at.is_idle() {
            view.set_word(self.next, 0);
        } else {
            flow = run.tick(view, node + 1, at);
        }
        while flow == goes_on {
            let next = view.word(self.next);
            let Some(item) = view.scope.read(self.list, &mut 0).items().get(next as usize).cloned() else { break };
            // Taking the next item is a side effect, so it waits out a pending interruption.
            if !run.may_interrupt() {
                return Flow::Running(Cursor::after(node + 1, flow));
            }
            view.set_word(self.next, next + 1);
            view.scope.write(self.item, item, run.mind, Some(node));
            flow = next_round(run, view, node);
        }
        flow
    }
}
