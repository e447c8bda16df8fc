//! Chooses a child by a value.

use regraft_formats::{ChildOrder, ParamType, Role};

use super::Kind;
use super::kind::{optional, or_default, required};
use crate::compile::Builder;
use crate::compile::wakes::add_wakes;
use crate::program::ops::{CaseTable, Switch};
use crate::program::{Op, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    let recheck = "Abort the running child when the value calls for another.";
    vec![
        Kind::new("switch", Role::Composite, "tree-structure", compile)
            .child_order(ChildOrder::ByValue)
            .label("{value}")
            .help(
                "Runs the first child whose case equals the value, or else the child that has no case. With \
                 neither, it fails.",
            )
            .param("value", required(ParamType::Expression), "What to choose by.")
            .param("recheck", or_default(ParamType::Flag, false), recheck)
            .polls()
            .branch_param("case", optional(ParamType::Expression), "The value for which this child runs."),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    let value = builder.checked_expression("value", None);
    let rechecks = builder.flag("recheck");
    if rechecks {
        builder.watches_keys();
    }
    let mut table = CaseTable { value: value.condition, cases: Vec::new(), otherwise: None };
    builder.outcomes = Outcomes::NEVER;
    for child in builder.children() {
        builder.outcomes = builder.outcomes.or(child.outcomes);
        // With the value's type unknown, every case would add an error of its own.
        let Some(ty) = &value.ty else { continue };
        match builder.branch_expression(&child, "case", Some(ty)) {
            Some(case) if table.cases.iter().all(|(_, earlier)| *earlier != case) => {
                table.cases.push((child.index, case));
            }
            None if table.otherwise.is_none() => table.otherwise = Some(child.index),
            _ => {
                let message = "this branch is never reached, because an earlier one has the same case";
                builder.warn(child.doc, &["branch", "case"], message, "give it a case of its own");
            }
        }
    }
    builder.outcomes.failure |= table.otherwise.is_none();
    let poll = builder.poll();
    for watched in table.cases.iter_mut().map(|(_, case)| case).chain([&mut table.value.expr]) {
        if rechecks {
            builder.forbid_dice(&["args", "value"], watched);
        }
        add_wakes(watched, &poll);
    }
    Op::Switch(Switch { table: Box::new(table), rechecks })
}
