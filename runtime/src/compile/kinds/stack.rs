//! Nodes that use a list as a stack, or go through its items.

use regraft_formats::{Category, Direction, Param, ParamType, Role};

use super::Kind;
use super::kind::{optional, or_default, required};
use crate::compile::Builder;
use crate::compile::args::Access;
use crate::program::ops::{EachItem, Pop, Push};
use crate::program::{KeyIndex, Lifetime, Op, Outcome, Packing};

pub(super) fn kinds() -> Vec<Kind> {
    let on_list = |kind: Kind, direction| {
        let list = Param { direction, ..required(ParamType::ListKey) };
        kind.category(Category::Blackboard).param("list", list, "The list or stack.")
    };
    let over_items = |name, icon, compile| {
        on_list(Kind::new(name, Role::Decorator, icon, compile), Direction::In).label("{item} in {list}").param(
            "item",
            required(ParamType::Key),
            "The key that holds the current item.",
        )
    };
    vec![
        on_list(Kind::new("push", Role::Action, "stack-plus", push), Direction::InOut)
            .label("{value} onto {list}")
            .help("Adds a value to the end of a list, and succeeds. Fails if the list has 65,536 items.")
            .param("value", required(ParamType::Expression), "What to add."),
        on_list(Kind::new("pop", Role::Action, "stack-minus", pop), Direction::InOut)
            .label("{list} into {item}")
            .help(
                "Takes the last item off a list, and succeeds. Fails if the list is empty. At a group's list it first \
                 waits for its turn, so no two members get the same item.",
            )
            .param("item", optional(ParamType::Key), "The key that gets the item."),
        over_items("try_each", "list-magnifying-glass", |builder| each_item(builder, Outcome::Failure)).help(
            "Runs its child for each item of a list, first to last, until the child succeeds. Fails if no item \
             works. The list is left as it is.",
        ),
        over_items("for_each", "list-checks", |builder| each_item(builder, Outcome::Success)).help(
            "Runs its child for each item of a list, first to last, and succeeds. Fails as soon as the child fails.",
        ).param(
            "keep_place",
            or_default(ParamType::Flag, false),
            "After an abort or a failure, go on with the same item, as a patrol does.",
        ),
    ]
}

fn push(builder: &mut Builder) -> Op {
    builder.has_effect();
    let (list, item_type) = builder.list_key("list", Access::Write).unzip();
    Op::Push(Push { list: list.unwrap_or_default(), value: builder.expression("value", item_type.as_ref()) })
}

fn pop(builder: &mut Builder) -> Op {
    builder.has_effect();
    let (list, item) = list_and_item(builder, Access::Write);
    Op::Pop(Pop { list, item })
}

fn each_item(builder: &mut Builder, continues_on: Outcome) -> Op {
    builder.has_effect();
    let (list, item) = list_and_item(builder, Access::Read);
    builder.outcomes = builder.child().or(continues_on);
    let next = builder.word("next_item");
    let kept = builder.unnamed_words(1);
    builder.add_field("kept_item", None, Lifetime::Mount, kept, Packing::Whole);
    let keeps_place = continues_on == Outcome::Success && builder.newer_param("keep_place", Builder::flag);
    Op::EachItem(EachItem {
        keeps_place,
        list,
        item: item.unwrap_or_default(),
        next,
        kept: builder.newer_word(kept),
        continues_on,
    })
}

/// The `list` key, and the `item` key if there is one.
fn list_and_item(builder: &mut Builder, list_access: Access) -> (KeyIndex, Option<KeyIndex>) {
    let (list, item_type) = builder.list_key("list", list_access).unzip();
    let item = builder.output("item", item_type.as_ref().map(|item| &item.ty));
    (list.unwrap_or_default(), item.map(|(key, _)| key))
}
