//! The form for one test of intent.

use egui::{DragValue, Ui};
use egui_phosphor::regular as icon;
use regraft_formats::{Intent, NodeAddress, Sign};
use regraft_sandbox::debug::{breach_text, intent_text};

use super::ScenarioView;
use crate::model::label::Label;
use crate::model::references::trees_of;
use crate::model::scenario_edit::keys_of;
use crate::ui::actions::Actions;
use crate::ui::commands::Command;
use crate::ui::look::theme::{self, Icon};
use crate::ui::widgets::expression::{self, Vocabulary};
use crate::ui::widgets::{field, icon_button, name_picker, named, picker, removable, value};

fn sort_title(sign: Option<&Sign>, none: &str) -> String {
    match sign {
        None => none.to_owned(),
        Some(Sign::Runs(_)) => tr!("A node runs"),
        Some(Sign::Succeeds(_)) => tr!("A node succeeds"),
        Some(Sign::Fails(_)) => tr!("A node fails"),
        Some(Sign::Aborted(_)) => tr!("A node is aborted"),
        Some(Sign::When(_)) => tr!("A condition holds"),
        Some(Sign::Event(_)) => tr!("It gets an event"),
        Some(Sign::Sees(_)) => tr!("It sees a thing"),
    }
}

impl ScenarioView<'_> {
    pub(super) fn show_intent(&self, ui: &mut Ui, index: usize, actions: &mut Actions) {
        let palette = theme::palette(ui);
        let before = &self.scenario.intents[index];
        let mut intent = before.clone();
        let render = |sentence: &_| self.run.sentence_text(sentence);
        self.show_header(ui, Icon::new(icon::FLASK, palette.accent), &tr!("Intent"), actions);
        ui.colored_label(palette.strong, intent_text(before, &render));
        if let Some(breach) = self.breach(index) {
            ui.colored_label(
                palette.error,
                tr!("Seed {0}, tick {1}: {2}", breach.seed, breach.tick, breach_text(breach, &render)),
            );
        }
        self.edit_rule(ui, &mut intent, before.npc());
        if let Some(npc) = intent.npc_mut() {
            self.pick_npc(ui, npc);
        }
        if ui.button(Command::RunTests.title()).clicked() {
            actions.push(Command::RunTests);
        }
        if intent != *before {
            actions.edit_scenario(tr!("Change an intent"), move |scenario| {
                if let Some(stored) = scenario.intents.get_mut(index) {
                    *stored = intent;
                }
            });
        }
    }

    fn edit_rule(&self, ui: &mut Ui, intent: &mut Intent, npc: Option<&str>) {
        let required = |ui: &mut Ui, title: &str, sign: &mut Sign| {
            if let Some(Some(edited)) = field(ui, title, "", |ui| self.edit_sign(ui, title, Some(sign), None, npc)) {
                *sign = edited;
            }
        };
        let optional = |ui: &mut Ui, title: &str, sign: &mut Option<Sign>, none: String| {
            if let Some(edited) = field(ui, title, "", |ui| self.edit_sign(ui, title, sign.as_ref(), Some(&none), npc))
            {
                *sign = edited;
            }
        };
        match intent {
            Intent::Within { seconds, of, then, .. } => {
                optional(ui, &tr!("After"), of, tr!("The start"));
                required(ui, &tr!("Then"), then);
                if let Some(edited) =
                    field(ui, &tr!("Within"), &tr!("In seconds."), |ui| value::number(ui, &tr!("Within"), *seconds))
                {
                    *seconds = edited.max(0.0);
                }
            }
            Intent::Never { what, during, longer_than, .. } => {
                required(ui, &tr!("Never"), what);
                optional(ui, &tr!("While"), during, tr!("At any time"));
                let title = tr!("Longer than");
                let number = |ui: &mut Ui| value::number(ui, &title, longer_than.unwrap_or(0.0));
                if let Some(seconds) = field(ui, &title, &tr!("In seconds."), number) {
                    *longer_than = (seconds > 0.0).then_some(seconds);
                }
            }
            Intent::InOrder { steps, .. } => self.edit_steps(ui, steps, npc),
            Intent::AtMost { count, what } => {
                field(ui, &tr!("At most"), &tr!("How many NPCs at once."), |ui| {
                    named(ui.add(DragValue::new(count).speed(0.05)), &tr!("At most"))
                });
                required(ui, &tr!("NPCs where"), what);
            }
        }
    }

    fn edit_steps(&self, ui: &mut Ui, steps: &mut Vec<Sign>, npc: Option<&str>) {
        let mut number = 0;
        steps.retain_mut(|step| {
            number += 1;
            let title = tr!("Step {0}", number);
            !removable(ui, &title, |ui| {
                if let Some(Some(edited)) = ui.vertical(|ui| self.edit_sign(ui, &title, Some(step), None, npc)).inner {
                    *step = edited;
                }
            })
        });
        if icon_button(ui, icon::PLUS, &tr!("Add a step")).clicked() {
            steps.push(steps.last().cloned().unwrap_or_else(|| Sign::Runs(self.first_node())));
        }
    }

    pub(super) fn pick_npc(&self, ui: &mut Ui, npc: &mut Option<String>) {
        let npcs = self.npcs();
        let title = |npc: Option<&str>| match npc {
            Some(Intent::EVERY_NPC) => tr!("Every NPC"),
            npc => npc.or(npcs.first().copied()).unwrap_or_default().to_owned(),
        };
        let options = || {
            let named = npcs.iter().skip(1).copied().chain([Intent::EVERY_NPC]).map(Some);
            [None].into_iter().chain(named).map(|npc| (npc.map(str::to_owned), title(npc))).collect()
        };
        if let Some(picked) = field(ui, &tr!("For"), "", |ui| picker(ui, &tr!("For"), &title(npc.as_deref()), options))
        {
            *npc = picked;
        }
    }

    /// Returns the new sign when it changes. If `none` has a title for that, there may be no sign.
    fn edit_sign(
        &self,
        ui: &mut Ui,
        title: &str,
        sign: Option<&Sign>,
        none: Option<&str>,
        npc: Option<&str>,
    ) -> Option<Option<Sign>> {
        let sorts = || {
            let node = sign.and_then(Sign::node).cloned().unwrap_or_else(|| self.first_node());
            let mut sorts = vec![
                Sign::Runs(node.clone()),
                Sign::Succeeds(node.clone()),
                Sign::Fails(node.clone()),
                Sign::Aborted(node),
                Sign::When(String::new()),
            ];
            sorts.extend(self.project().events.keys().next().cloned().map(Sign::Event));
            let watched = self.stage.player().or(self.scenario.scene.as_ref().map(|_| 0));
            sorts.extend(watched.map(|index| Sign::Sees(self.stage.things[index].name.to_string())));
            let all = none.map(|_| None).into_iter().chain(sorts.into_iter().map(Some));
            all.map(|sort| (sort.clone(), sort_title(sort.as_ref(), none.unwrap_or_default()))).collect()
        };
        let sort = picker(ui, &tr!("Sort of {0}", title), &sort_title(sign, none.unwrap_or_default()), sorts);
        let sort = sort.filter(|sort| sort.as_ref().map(std::mem::discriminant) != sign.map(std::mem::discriminant));
        let edited = sign.and_then(|sign| self.edit_subject(ui, title, sign, npc));
        sort.or(edited.map(Some))
    }

    /// The node, the condition, the event or the thing that a sign is about.
    fn edit_subject(&self, ui: &mut Ui, title: &str, sign: &Sign, npc: Option<&str>) -> Option<Sign> {
        let workspace = self.documents.workspace;
        match sign {
            Sign::Runs(node) => self.pick_node(ui, title, node).map(Sign::Runs),
            Sign::Succeeds(node) => self.pick_node(ui, title, node).map(Sign::Succeeds),
            Sign::Fails(node) => self.pick_node(ui, title, node).map(Sign::Fails),
            Sign::Aborted(node) => self.pick_node(ui, title, node).map(Sign::Aborted),
            Sign::When(condition) => {
                let keys = keys_of(self.scenario, workspace.sources(), npc);
                let words = Vocabulary { keys: &keys, project: self.project(), kinds: workspace.kinds() };
                expression::edit(ui, title, condition, words).map(Sign::When)
            }
            Sign::Event(event) => {
                name_picker(ui, title, event, self.project().events.keys().map(String::as_str)).map(Sign::Event)
            }
            Sign::Sees(thing) => name_picker(ui, title, thing, self.names.things.iter().copied()).map(Sign::Sees),
        }
    }

    fn pick_node(&self, ui: &mut Ui, title: &str, current: &NodeAddress) -> Option<NodeAddress> {
        picker(ui, title, &self.run.text_of_id(&current.tree, &current.node), || self.nodes())
    }

    fn first_node(&self) -> NodeAddress {
        let first = self.nodes().into_iter().next();
        first.map_or(NodeAddress { tree: self.scenario.tree.clone(), node: String::new() }, |(node, _)| node)
    }

    /// The nodes of the scenario's trees with their titles. Those that have names come first.
    fn nodes(&self) -> Vec<(NodeAddress, String)> {
        let workspace = self.documents.workspace;
        let mut found = Vec::new();
        for name in trees_of(workspace.sources(), workspace.kinds(), self.scenario) {
            let Some(tree) = workspace.sources().tree(&name) else { continue };
            for node in tree.root.iter().flat_map(|root| root.descendants()) {
                let title = format!("{name} › {}", Label::of(node, tree, workspace.kinds()).short());
                found.push((node.name.is_empty(), NodeAddress { tree: name.clone(), node: node.id.clone() }, title));
            }
        }
        found.sort_by_key(|(is_nameless, ..)| *is_nameless);
        found.into_iter().map(|(_, node, title)| (node, title)).collect()
    }
}
