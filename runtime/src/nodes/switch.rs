//! Chooses a child by a value.

use regraft_formats::{ParamType, Role};

use super::kind::{optional, or_default, required};
use super::{Behavior, Kind, Op};
use crate::compile::{Builder, Condition, Rank};
use crate::engine::{Cursor, Flow, Host, Run, View, WindDown};
use crate::expr::Expr;
use crate::tree::{NodeIndex, Outcomes};

pub(super) fn kinds() -> Vec<Kind> {
    vec![
        Kind::new("switch", Role::Composite, "tree-structure", compile).traits(|traits| traits.child_order = regraft_formats::ChildOrder::ByValue)
            .label("{value}")
            .help("Runs the first child whose case equals the value, or else the child that has no case. With neither, it fails.")
            .param("value", required(ParamType::Expression), "What to choose by.")
            .param("recheck", or_default(ParamType::Flag, false), "Abort the running child when the value calls for another.")
            .branch_param("case", optional(ParamType::Expression), "The value for which this child runs."),
    ]
}

fn compile(builder: &mut Builder) -> Op {
    let (value, ty) = builder.expression("value", None);
    let rechecks = builder.flag("recheck");
    if rechecks {
        builder.observes();
    }
    let mut table = Table { value, cases: Vec::new(), otherwise: None };
    builder.outcomes = Outcomes::NEVER;
    for child in builder.children(Rank::None) {
        builder.outcomes = builder.outcomes.or(child.outcomes);
        // With the value's type unknown, every case would add an error of its own.
        let Some(ty) = &ty else { continue };
        let case = builder.branch_expression(&child, "case", Some(ty));
        let is_taken = match &case {
            Some(case) => table.cases.iter().any(|(_, earlier)| earlier == case),
            None => table.otherwise.is_some(),
        };
        match case {
            _ if is_taken => builder.warn(
                child.doc,
                &["branch", "case"],
                "this branch is never reached, because an earlier one has the same case",
                "give it a case of its own",
            ),
            Some(case) => table.cases.push((child.index, case)),
            None => table.otherwise = Some(child.index),
        }
    }
    builder.outcomes.failure |= table.otherwise.is_none();
    Switch { table: Box::new(table), rechecks }.into()
}

pub(crate) struct Switch {
    table: Box<Table>,
    rechecks: bool,
}

struct Table {
    value: Condition,
    cases: Vec<(NodeIndex, Expr)>,
    otherwise: Option<NodeIndex>,
}

impl Table {
    fn choose<H: Host>(&self, run: &mut Run<H>, view: &View) -> Option<NodeIndex> {
        let value = run.eval(view, &self.value.expr);
        self.cases.iter().find(|(_, case)| run.eval(view, case) == value).map(|(child, _)| *child).or(self.otherwise)
    }
}

impl Behavior for Switch {
    fn tick<H: Host>(&self, run: &mut Run<H>, view: &mut View, node: NodeIndex, at: Cursor) -> Flow {
        if !at.is_idle() {
            let running = view.current_child(node, at);
            let reviews = self.rechecks && run.changed() != 0 && run.may_review(running, at);
            if !reviews || self.table.choose(run, view) == Some(running) {
                return run.tick(view, running, at);
            }
            let by = run.named(&view.scope, node);
            match run.wind_down(view, running, at, by.clone()) {
                WindDown::Pending(at) => return Flow::Running(at),
                WindDown::Safe(at) if self.table.choose(run, view) == Some(running) => {
                    return run.carry_on(view, running, at);
                }
                WindDown::Safe(at) => run.abort(view, running, at, by),
            }
        }
        let chosen = self.table.choose(run, view);
        self.table.value.report(run, view, node, chosen.is_some());
        chosen.map_or(Flow::Failure, |child| run.tick(view, child, Cursor::IDLE))
    }
}
