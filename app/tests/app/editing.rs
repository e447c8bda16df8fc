//! Building and reshaping trees with the keyboard, the clipboard and the inspector.

use egui::{Event, Key, Modifiers, OutputCommand};
use regraft::{Nodes, Runtime, Status, Value};
use regraft_formats::{Arg, Type};
use serde_json::json;

use crate::designer::{Designer, guard};

#[test]
fn a_tree_is_built_by_keyboard_alone_with_an_invented_action() {
    let mut it = Designer::with(&[]);
    it.ctrl(Key::N);
    it.answer("哨兵");
    ["priority list", "guard 生命值 < 25", "run away"].into_iter().for_each(|query| it.add(query));
    it.add("sequence Patrol");
    it.add("wait 2");
    it.add("set rested = true");
    it.chord(Modifiers::ALT, Key::ArrowLeft);
    it.press(Key::ArrowUp);
    it.press(Key::W);
    it.answer("repeat 3");
    assert_eq!(
        it.shape(),
        "Priority list[Guard 生命值 < 25[Run away], Repeat 3 times[Patrol[Set rested = true, Wait 2 s]]]"
    );
    it.panel("Keys");
    it.click("Add the missing keys: 生命值, rested");
    it.ctrl(Key::S);
    assert_eq!(**it.editor().workspace.problems(), []);
    let actor = it.on_disk("哨兵.tree.json").actor.unwrap();
    assert_eq!((&actor["生命值"].ty, &actor["rested"].ty), (&Type::Int, &Type::Bool));
    assert!(std::fs::read_to_string(it.path("game.nodes.json")).unwrap().contains("run_away"));
}

#[test]
fn typing_in_a_field_is_one_undo_step() {
    let mut it = Designer::with_guard();
    it.select("Wait");
    it.press(Key::F2);
    ["Re", "st"].into_iter().for_each(|letters| it.type_text(letters));
    it.press(Key::Enter);
    it.press(Key::Enter);
    it.answer("7.5");
    it.must_see("Node: Rest (Wait 7.5 s)");
    it.ctrl(Key::Z);
    it.must_see("Node: Rest (Wait 1 s)");
    it.ctrl(Key::Z);
    assert!(it.editor().workspace.undo_label().is_none());
    it.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    it.must_see("Node: Rest (Wait 1 s)");
}

#[test]
fn an_expression_completes_and_shows_its_error_as_it_is_typed() {
    let mut it = Designer::with_guard();
    it.select("Log");
    it.press(Key::W);
    it.answer("guard");
    it.press(Key::Enter);
    it.type_text("hea");
    it.must_see("there is no key “hea”");
    it.press(Key::Tab);
    it.must_see("this has type int, where bool is needed");
    it.answer(" < 25");
    it.must_see("Node: Guard health < 25");
    assert_eq!(**it.editor().workspace.problems(), []);
}

#[test]
fn the_key_picker_offers_only_keys_that_fit() {
    let mut it = Designer::with_guard();
    it.select("Walk to");
    it.click("Target");
    let options = it.labels();
    assert!(options.contains(&"enemy".to_owned()) && !options.contains(&"health".to_owned()));
    it.click("New key…");
    it.answer("post");
    assert_eq!(it.tree().actor.unwrap()["post"].ty, Type::Entity);
    it.must_see("Node: Walk to post");
}

#[test]
fn a_cut_branch_pastes_into_another_file_with_new_ids_and_its_keys() {
    let mut it = Designer::with_guard();
    it.select("Fight");
    it.harness.event(Event::Cut);
    it.harness.step();
    let Some(OutputCommand::CopyText(text)) = it.harness.output().platform_output.commands.first().cloned() else {
        panic!("nothing was copied")
    };
    assert_eq!(it.shape(), "Selector[Log]");
    it.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::N);
    it.answer("parts/fight");
    it.harness.event(Event::Paste(text));
    it.settle();
    assert_eq!(it.shape(), "Fight[Walk to enemy, Wait 1 s]");
    assert_eq!(it.tree().requires["enemy"], Type::Entity);
    assert!(it.tree().nodes().all(|node| !["fight", "walk", "wait"].contains(&node.id.as_str())));
    it.harness.event(Event::Paste("a shopping list".to_owned()));
    it.settle();
    it.must_see("The clipboard holds no nodes.");
}

#[test]
fn a_duplicate_is_a_deep_copy() {
    let mut it = Designer::with_guard();
    it.select("Fight");
    it.ctrl(Key::D);
    it.press(Key::ArrowDown);
    it.press(Key::Delete);
    assert_eq!(it.shape(), "Selector[Fight[Walk to enemy, Wait 1 s], Fight[Wait 1 s], Log]");
}

#[test]
fn a_node_changes_kind_is_unwrapped_and_disabled() {
    let mut it = Designer::with_guard();
    it.select("Fight");
    it.press(Key::K);
    it.answer("invert");
    it.must_see("Invert can't take this node's 2 children.");
    it.press(Key::K);
    it.answer("parallel");
    assert_eq!(it.editor().selected().unwrap().kind, "parallel");
    it.press(Key::U);
    assert_eq!(it.shape(), "Selector[Walk to enemy, Wait 1 s, Log]");
    it.press(Key::D);
    assert_eq!(it.tree().nodes().filter(|node| node.disabled).count(), 2);
}

#[test]
fn an_extracted_slot_gets_its_contract_and_inlines_again() {
    let mut main = guard();
    main["root"]["children"][0]["children"][1] =
        json!({ "id": "hurt", "kind": "set", "args": { "key": "health", "value": "health - 1" } });
    let mut it = Designer::with(&[("guard.tree.json", main)]);
    let before = it.shape();
    it.select("Fight");
    it.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    it.answer("combat/fight");
    assert_eq!(it.shape(), "Selector[Slot Fight, Log]");
    it.ctrl(Key::S);
    let subtree = it.on_disk("combat/fight.tree.json");
    assert_eq!(
        (json!(subtree.requires), json!(subtree.outputs)),
        (json!({ "enemy": "entity" }), json!({ "health": "int" }))
    );
    assert!(it.editor().workspace.problems().iter().all(|problem| !problem.is_error()));
    it.command("Inline the subtree");
    assert_eq!(it.shape(), before);
}

#[test]
fn extracting_and_inlining_keep_a_branchs_ids_and_the_jumps_to_it() {
    let mut main = guard();
    let jump = json!({ "id": "jump", "kind": "impulse", "args": { "when": "health < 9", "target": "fight" } });
    main["root"]["children"].as_array_mut().unwrap().insert(0, jump);
    let mut it = Designer::with(&[("guard.tree.json", main)]);
    let before = it.tree().root;
    it.select("Fight");
    it.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    it.answer("fight");
    assert_eq!(it.editor().workspace.sources().tree("fight").unwrap().root.as_ref().unwrap().id, "fight");
    assert!(it.editor().workspace.problems().iter().all(|problem| !problem.is_error()));
    it.command("Inline the subtree");
    assert_eq!(it.tree().root, before);
}

#[test]
fn inlining_follows_a_remap_and_renames_a_clashing_local() {
    let mut main = guard();
    main["root"] = json!({ "id": "call", "kind": "subtree", "args": { "tree": "inner" }, "remap": { "score": { "key": "health" } } });
    let inner = json!({ "format": 1, "outputs": { "score": "int" }, "locals": { "enemy": { "type": "int", "default": 4 } },
        "root": { "kind": "set", "args": { "key": "score", "value": "score + enemy" } } });
    let mut it = Designer::with(&[("guard.tree.json", main), ("inner.tree.json", inner)]);
    it.select("Subtree");
    it.command("Inline the subtree");
    assert_eq!(it.tree().root.unwrap().args["value"], Arg::Literal("health + enemy_2".into()));
    assert_eq!(it.tree().locals["enemy_2"].default, Some(json!(4)));
}

#[test]
fn an_npc_goes_on_in_a_copy_whose_ids_and_locals_were_taken() {
    let steps = json!([
        { "id": "plan", "kind": "set", "args": { "key": "pause", "value": "2" } },
        { "id": "rest", "kind": "wait", "args": { "seconds": 2 } },
        { "id": "note", "kind": "set", "args": { "key": "total", "value": "total + pause" } },
    ]);
    let root = json!({ "id": "steps", "kind": "sequence", "children": steps });
    let inner =
        json!({ "format": 1, "outputs": { "total": "int" }, "locals": { "pause": { "type": "int" } }, "root": root });
    let call = json!({ "id": "call", "kind": "subtree", "args": { "tree": "inner" } });
    let main = json!({ "format": 1, "actor": { "total": { "type": "int" }, "pause": { "type": "int" } },
        "root": { "id": "steps", "kind": "sequence", "children": [call] } });
    let mut it = Designer::with(&[("guard.tree.json", main), ("inner.tree.json", inner)]);
    let mut game = Runtime::<()>::from_sources(it.editor().workspace.sources().clone(), Nodes::new());
    let mut npc = game.spawn("guard", 0).unwrap();
    game.tick(&mut npc, &mut (), 1.0);
    it.select("Subtree");
    it.command("Inline the subtree");
    it.ctrl(Key::S);
    game.reload([("guard.tree.json", json!(it.on_disk("guard.tree.json")).to_string())]);
    assert_eq!([(); 2].map(|()| game.tick(&mut npc, &mut (), 1.0)), [Status::Running, Status::Success]);
    assert_eq!(npc.value("total"), Some(Value::Int(2)));
}

#[test]
fn a_subtree_that_relies_on_fresh_locals_is_inlined_only_once_it_sets_them() {
    let set = |value| json!({ "kind": "set", "args": { "key": "tries", "value": value } });
    for (steps, is_inlined) in [(vec![set("tries + 1")], false), (vec![set("0"), set("tries + 1")], true)] {
        let mut main = guard();
        main["root"] = json!({ "id": "call", "kind": "subtree", "args": { "tree": "inner" } });
        let root = json!({ "kind": "sequence", "children": steps });
        let inner = json!({ "format": 1, "locals": { "tries": { "type": "int" } }, "root": root });
        let mut it = Designer::with(&[("guard.tree.json", main), ("inner.tree.json", inner)]);
        it.select("Subtree");
        it.command("Inline the subtree");
        assert_eq!(it.tree().root.unwrap().kind == "sequence", is_inlined);
        assert_eq!(it.sees("The local tries starts afresh at each call"), !is_inlined);
    }
}
