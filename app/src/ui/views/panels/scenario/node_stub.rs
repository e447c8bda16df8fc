//! The form for the stub of a single node.

use egui::Ui;
use regraft_formats::{Json, NodeStub, Outcome, Role, Status, Type};

use super::ScenarioView;
use crate::model::tree_edit;
use crate::ui::look::theme;
use crate::ui::widgets::{field, picker, value};

impl ScenarioView<'_> {
    pub(super) fn edit_node_stub(&self, ui: &mut Ui, stub: &mut NodeStub) {
        let workspace = self.documents.workspace;
        let node = workspace.sources().tree(&stub.tree).and_then(|tree| tree_edit::find(tree, &stub.node));
        let kind = node.and_then(|node| workspace.kinds().get(&node.kind));
        let Some(kind) = kind.filter(|kind| kind.file.is_some()) else { return self.edit_rolls(ui, stub) };
        let role = kind.description.role;
        if role != Role::Service {
            edit_next(ui, stub);
        }
        if matches!(role, Role::Action | Role::Condition) {
            let results = [None, Some(Outcome::Success), Some(Outcome::Failure)];
            let title =
                |result: Option<Outcome>| status_title(result.map(|result| (result == Outcome::Success).into()));
            let options = || results.map(|result| (result, title(result))).into();
            let picked = field(ui, &tr!("Result"), "", |ui| picker(ui, &tr!("Result"), &title(stub.result), options));
            stub.result = picked.unwrap_or(stub.result);
        }
        if role == Role::Action {
            let of_kind = self.scenario.stubs.get(&kind.name).and_then(|stub| stub.seconds);
            let seconds = stub.seconds.or(of_kind).unwrap_or(regraft_sandbox::DEFAULT_SECONDS);
            let edited = field(ui, &tr!("Seconds"), "", |ui| value::number(ui, &tr!("Duration"), seconds));
            stub.seconds = edited.map(|seconds| seconds.max(0.0)).or(stub.seconds);
        }
        if let Some(child) = &mut stub.child {
            let edited = field(ui, &tr!("Child"), "", |ui| value::number(ui, &tr!("Child"), f64::from(*child) + 1.0));
            *child = edited.map_or(*child, |number| (number - 1.0) as u32);
        }
        let outputs =
            kind.description.params.iter().filter(|(_, param)| param.direction != regraft_formats::Direction::In);
        let outputs: Vec<_> = outputs.map(|(name, param)| (name.clone(), Type::from(param.ty.to_string()))).collect();
        if !outputs.is_empty() {
            value::edit_values(ui, &mut stub.writes, &outputs, &tr!("Write a key…"), self.names);
        }
    }

    fn edit_rolls(&self, ui: &mut Ui, stub: &mut NodeStub) {
        let ty = Type::List(Box::new(Type::Float));
        let help = tr!("Its next rolls of the dice, each from 0 up to 1. A low one wins a chance.");
        let rolls = Json::from(stub.rolls.clone());
        if let Some(edited) =
            field(ui, &tr!("Rolls"), &help, |ui| value::edit(ui, &tr!("Rolls"), &ty, &rolls, self.names))
        {
            stub.rolls = serde_json::from_value(edited).unwrap_or_default();
        }
    }
}

fn status_title(status: Option<Status>) -> String {
    status.map_or_else(|| tr!("(as its kind)"), |status| theme::status_word(status.into()))
}

fn edit_next(ui: &mut Ui, stub: &mut NodeStub) {
    let statuses = [None, Some(Status::Running), Some(Status::Success), Some(Status::Failure)];
    let options = || statuses.map(|status| (status, status_title(status))).into();
    let current = stub.next.iter().map(|&status| status_title(Some(status))).collect::<Vec<_>>().join(", ");
    let current = if current.is_empty() { status_title(None) } else { current };
    if let Some(status) = field(ui, &tr!("Next call"), "", |ui| picker(ui, &tr!("Next call"), &current, options)) {
        stub.next = Vec::from_iter(status);
    }
}
