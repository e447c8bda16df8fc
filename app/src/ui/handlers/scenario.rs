//! Making scenarios and tests, and changing their events and intents.

use std::borrow::Cow;

use regraft_formats::{
    Document, FileKind, Intent, NodeAddress, NodeStub, ScenarioDoc, ScenarioEvent, Sign, SourceFile, tree_file,
};
use regraft_sandbox::{Shortfall, Stage, TestOutcome};

use crate::model::preview::Subject;
use crate::model::scenario_edit::{self, free_path, stem};
use crate::model::{Edit, file_path};
use crate::ui::editor::Editor;
use crate::ui::state::{Pane, Prompt, ScenarioPart, TestRun};

/// How many seeds a new test of intent runs over.
const SEEDS: u64 = 10;

/// The sorts of [`Intent`].
#[derive(Clone, Copy)]
pub enum Rule {
    Within,
    Never,
    InOrder,
    AtMost,
}

pub fn intervene(editor: &mut Editor, event: ScenarioEvent) -> Edit {
    let copy = editor.preview.intervene(&mut editor.workspace, event)?;
    // The new event may have moved the others along.
    editor.selected_part.take_if(|part| matches!(part, ScenarioPart::Event(_)));
    tell_of_copy(editor, copy);
    Ok(())
}

/// Adds an event with a stub for the selected node alone, and shows its form.
pub fn stub_node(editor: &mut Editor) -> Edit {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return Ok(()) };
    let stub = Some(NodeStub { tree: tree.name().to_owned(), node: node.id.clone(), ..NodeStub::default() });
    editor.preview.leave_feed();
    editor.preview_open_tree();
    intervene(editor, ScenarioEvent { stub: stub.clone(), ..ScenarioEvent::default() })?;
    let is_new = |event: &ScenarioEvent| event.stub == stub && event.tick == editor.preview.tick_number() + 1;
    if let Some(index) = editor.preview.scenario().and_then(|scenario| scenario.events.iter().rposition(is_new)) {
        editor.select_part(ScenarioPart::Event(index));
    }
    Ok(())
}

pub fn tell_of_copy(editor: &mut Editor, copy: Option<String>) {
    if let Some(path) = copy {
        editor.inform(tr!("The test stays as it is. This run goes on as {0}.", stem(&path)));
    }
}

/// A free name for a scenario that is made from the previewed one, with `ending` after that one's name.
fn name_after_subject(editor: &Editor, ending: &str) -> String {
    let name = match editor.preview.subject() {
        Some(Subject::Scenario(path) | Subject::Finding(path, _)) => stem(path).to_owned(),
        Some(Subject::Tree(tree)) => format!("scenarios/{tree}"),
        None => String::new(),
    };
    stem(&free_path(editor.workspace.sources(), &format!("{name}{ending}"))).to_owned()
}

/// Writes a new scenario, and shows it at `tick`.
fn create(editor: &mut Editor, label: &str, name: &str, scenario: ScenarioDoc, tick: u64) -> Edit {
    let path = file_path(name, FileKind::Scenario)?;
    editor.workspace.create(label, &path, &Document::Scenario(scenario))?;
    let npc = editor.preview.npc();
    editor.choose_subject(Subject::Scenario(path), None);
    if tick > 0 {
        editor.preview.follow_npc(npc);
        editor.preview.run_to(&editor.workspace, tick);
    }
    Ok(())
}

/// Asks for a name, and starts an empty scenario for the open tree, or for what the preview runs that tree in.
pub fn new(editor: &mut Editor) {
    let Some(open) = editor.open_tree() else { return };
    let outer = editor.preview.scenario().filter(|_| !open.doc.is_main());
    let tree = outer.map_or(open.name(), |scenario| &scenario.tree).to_owned();
    let path = free_path(editor.workspace.sources(), &format!("scenarios/{tree}"));
    editor.ask_for_text(Prompt::for_file(tr!("New scenario")).suggesting(stem(&path)), move |editor, name| {
        create(editor, &tr!("New scenario"), name, ScenarioDoc::new(&tree), 0)
    });
}

pub fn duplicate(editor: &mut Editor) {
    let Some(scenario) = editor.preview.edited_scenario(&editor.workspace).map(Cow::into_owned) else { return };
    let title = tr!("Duplicate the scenario");
    editor.ask_for_text(
        Prompt::for_file(title.clone()).suggesting(name_after_subject(editor, "")),
        move |editor, name| create(editor, &title, name, scenario.clone(), 0),
    );
}

fn edit(editor: &mut Editor, label: &str, change: impl FnOnce(&mut ScenarioDoc, &regraft_formats::Sources)) -> Edit {
    editor.preview.edit_scenario(&mut editor.workspace, label, |scenario, sources| {
        change(scenario, sources);
        Ok(())
    })
}

pub fn clear_events(editor: &mut Editor) -> Edit {
    editor.selected_part = None;
    edit(editor, &tr!("Clear the scenario's events"), |scenario, _| scenario.events.clear())
}

pub fn delete_part(editor: &mut Editor, part: &ScenarioPart) -> Edit {
    edit(editor, &tr!("Delete"), |scenario, sources| match *part {
        ScenarioPart::Thing(ref name) => scenario_edit::remove_thing(scenario, sources, name),
        ScenarioPart::Event(index) if index < scenario.events.len() => {
            scenario.events.remove(index);
        }
        ScenarioPart::Intent(index) if index < scenario.intents.len() => {
            scenario.intents.remove(index);
        }
        ScenarioPart::Event(_) | ScenarioPart::Intent(_) => {}
    })
}

/// Adds an intent about the selected node, and shows its form. A scenario that is no test yet stays as it is, and
/// the intent goes into a copy.
pub fn add_intent(editor: &mut Editor, rule: Rule) -> Edit {
    let (Some(tree), Some(node)) = (editor.open_tree(), editor.selected()) else { return Ok(()) };
    let runs = Sign::Runs(NodeAddress { tree: tree.name().to_owned(), node: node.id.clone() });
    editor.preview.leave_feed();
    editor.preview_open_tree();
    let mut test = editor
        .preview
        .edited_scenario(&editor.workspace)
        .ok_or_else(|| tr!("The preview isn't running."))?
        .into_owned();
    let was_test = test.is_test();
    let npc = editor.preview.followed_name().filter(|_| editor.preview.npc() > 0).map(str::to_owned);
    let part = ScenarioPart::Intent(put_intent(&mut test, rule, runs, npc));
    test.seeds.get_or_insert(SEEDS);
    if was_test {
        edit(editor, &tr!("Add an intent"), |scenario, _| *scenario = test)?;
        editor.select_part(part);
        return Ok(());
    }
    let help = tr!("The test is a copy of this scenario, with its events.");
    let prompt = Prompt::new(tr!("New test"), help).suggesting(name_after_subject(editor, "_test"));
    editor.ask_for_text(prompt, move |editor, name| {
        create(editor, &tr!("New test"), name, test.clone(), editor.preview.tick_number())?;
        editor.select_part(part.clone());
        Ok(())
    });
    Ok(())
}

/// Gives the index of the intent that `sign` has gone into.
fn put_intent(test: &mut ScenarioDoc, rule: Rule, sign: Sign, npc: Option<String>) -> usize {
    let stage = Stage::new(test.scene.as_ref());
    let is_npcs_order = |intent: &Intent| matches!(intent, Intent::InOrder { .. }) && intent.npc() == npc.as_deref();
    let intent = match rule {
        Rule::InOrder
            if let Some(index) = test.intents.iter().rposition(is_npcs_order)
                && let Intent::InOrder { steps, .. } = &mut test.intents[index] =>
        {
            steps.push(sign);
            return index;
        }
        Rule::InOrder => Intent::InOrder { steps: vec![sign], npc },
        Rule::Within => {
            let of = stage.player().map(|player| Sign::Sees(stage.things[player].name.to_string()));
            Intent::Within { seconds: 1.0, of, then: sign, npc }
        }
        Rule::Never => Intent::Never { what: sign, during: None, longer_than: None, npc },
        Rule::AtMost => Intent::AtMost { count: 2, what: sign },
    };
    test.intents.push(intent);
    test.intents.len() - 1
}

/// The path of the previewed scenario, if it is a test of exact ticks. No other is ever written over.
fn exact_test(editor: &Editor) -> Option<String> {
    let Some(Subject::Scenario(path)) = editor.preview.subject() else { return None };
    editor.preview.scenario().filter(|scenario| !scenario.expect.is_empty()).map(|_| path.clone())
}

pub fn save_as_test(editor: &mut Editor) {
    let (name, help) = match exact_test(editor) {
        Some(path) => (
            stem(&path).to_owned(),
            tr!("The run up to this tick becomes a test that expects it. Keep the name to update this test."),
        ),
        None => {
            (name_after_subject(editor, "_test"), tr!("The run up to this tick becomes a new test that expects it."))
        }
    };
    editor.ask_for_text(Prompt::new(tr!("Save as test"), help).suggesting(name), write_test);
}

fn write_test(editor: &mut Editor, name: &str) -> Edit {
    let path = file_path(name, FileKind::Scenario)?;
    let test = editor.preview.as_test(&editor.workspace, &path)?;
    if exact_test(editor).as_ref() == Some(&path) {
        editor.workspace.edit(&tr!("Save as test"), |sources| {
            sources.insert(SourceFile::unsaved(&path, Document::Scenario(test)));
            Ok(())
        })?;
        editor.workspace.save([path.clone()])?;
    } else {
        create(editor, &tr!("Save as test"), name, test, editor.preview.tick_number())?;
    }
    editor.inform(tr!("Saved {0}", path));
    Ok(())
}

pub fn run_tests(editor: &mut Editor) {
    editor.tests = Some(TestRun::of(&editor.workspace));
    editor.show_pane(Pane::Tests);
}

/// Shows the test at `path` as it stood when it failed: with that seed, at that tick, and following that NPC.
pub fn open_failure(editor: &mut Editor, path: String) {
    let result = editor.tests.iter().flat_map(|tests| &tests.results).find(|result| result.path == path);
    match result.map(|result| result.outcome.clone()) {
        Some(TestOutcome::Unmet(breach)) => {
            editor.choose_subject(Subject::Scenario(path), Some(breach.seed));
            editor.preview.follow_npc(breach.npc);
            editor.preview.run_to(&editor.workspace, breach.tick);
            editor.show_previewed_tree();
            let signs = breach.intent.signs();
            let at_fault = match (&breach.shortfall, &*breach.intent) {
                (Shortfall::Missing(step), _) => signs.get(*step),
                (_, Intent::Within { .. }) => signs.last(),
                _ => signs.first(),
            };
            if let Some(NodeAddress { tree, node }) = at_fault.and_then(|sign| sign.node()) {
                editor.show_node(&tree_file(tree), Some(node.clone()));
            }
            editor.select_part(ScenarioPart::Intent(breach.index));
        }
        Some(TestOutcome::Failed(mismatch)) => {
            editor.choose_subject(Subject::Scenario(path), None);
            editor.preview.run_to(&editor.workspace, mismatch.tick);
        }
        _ => {
            editor.choose_subject(Subject::Scenario(path), None);
            editor.show_pane(Pane::Scenario);
        }
    }
}
