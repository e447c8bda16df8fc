extends "suite.gd"
## Whatever happens, Godot lives on and each action gets its end.


func test_a_script_error_fails_its_action() -> void:
	for how: String in ["error", "error after await"]:
		expect(tick(spawn_with("mishap", {"keys/word": how}), 2), RegraftAction.FAILURE)
		expect("abort" in journal, true)
		expect_error("Out of bounds")
		journal.clear()
		output.errors = output.errors.filter(func(error: String) -> bool: return "Out of bounds" not in error)
	expect_error("`mishap` has stopped at an error")


func test_an_action_ends_when_what_it_awaits_is_freed() -> void:
	var brain := spawn_with("mishap", {"keys/word": "await", "keys/target": marker("Door")})
	expect(tick(brain, 2), RegraftAction.RUNNING)
	$Door.free()
	expect(tick(brain), RegraftAction.FAILURE)
	expect_journal(["abort"])


func test_an_action_ends_when_its_npc_is_freed() -> void:
	var brain := spawn_with("swing", {tick_mode = 0})
	await frames(2)
	brain.get_parent().queue_free()
	await frames(60)
	expect_journal(["start cut", "abort cut"])


func test_an_action_can_free_its_own_npc() -> void:
	spawn_with("mishap", {"keys/word": "free", "tick_mode": 0})
	await frames(4)
	expect_journal(["abort"])
	expect(get_child_count(), 0)


func test_an_action_can_call_its_own_brain() -> void:
	var brain := spawn_with("mishap", {"keys/word": "meddle", "keys/count": 1})
	tick(brain)
	expect_journal(["count 2", "abort"])
	expect(brain.get_key("count"), 2)
	expect_error("can only be ticked")
	expect_error("in the middle of a tick")


func test_a_change_of_scene_ends_actions() -> void:
	var brain := spawn_with("swing", {tick_mode = 0})
	var first := get_tree().current_scene
	brain.get_parent().reparent(get_tree().root)
	get_tree().current_scene = brain.get_parent()
	await frames(2)
	var empty := PackedScene.new()
	empty.pack(marker("Next"))
	get_tree().change_scene_to_packed(empty)
	await frames(60)
	expect_journal(["start cut", "abort cut"])
	get_tree().current_scene = first


func test_an_npc_that_comes_back_to_the_tree_keeps_its_keys() -> void:
	var brain := spawn_with("swing", {"keys/count": 1})
	brain.set_key("count", 2)
	tick(brain)
	brain.get_parent().reparent(marker("Pool"))
	tick(brain)
	expect_journal(["start cut", "abort cut", "start cut"])
	expect(brain.get_key("count"), 2)


func test_an_aborted_await_leaves_nothing_behind() -> void:
	var brain := spawn_with("swing")
	var counts := []
	for turn in 3:
		tick(brain, 4)
		brain.abort()
		await frames(2)
		counts.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	expect(counts[2], counts[1])


func test_a_scene_can_be_instantiated_on_another_thread() -> void:
	var thread := Thread.new()
	var scene: PackedScene = load("res://npc.tscn")
	thread.start(scene.instantiate)
	var npc: Node = thread.wait_to_finish()
	add_child(npc)
	expect(npc.get_node("Brain").get_key("count"), 40)
