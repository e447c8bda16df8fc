extends "suite.gd"
## What a game does to brains from inside an action.


## Starts an action that calls `code`, with its brain.
func _run(code: Callable, is_after_hit: bool = false) -> RegraftBrain:
	var brain := spawn_with("run_code")
	brain.get_parent().set_meta("code", code.bind(brain))
	if is_after_hit:
		brain.get_parent().set_meta("after_hit", true)
	tick(brain)
	return brain


func test_an_action_that_a_signal_resumes_can_tick_itself_away() -> void:
	var code := func(own: RegraftBrain) -> void:
		own.set_key("is_scared", true)
		own.tick(0.25)
	_run(code, true).get_parent().hit.emit(self, 1)
	await frames(2)
	expect_journal(["flee"])


func test_an_aborted_action_is_not_resumed() -> void:
	var brain := _run(func(_own: RegraftBrain) -> void: journal.append("resumed"), true)
	brain.abort()
	brain.get_parent().hit.emit(self, 1)
	expect_journal([])


func test_a_summoned_npc_has_its_keys_and_slots() -> void:
	_run(func(_own: RegraftBrain) -> void: spawn_with("swing", {"keys/count": 5}))
	expect($Npc1/Brain.get_key("count"), 5)
	tick($Npc1/Brain)
	expect_journal(["start cut"])


func test_a_key_that_is_set_after_a_change_of_tree_is_the_new_trees() -> void:
	var code := func(own: RegraftBrain) -> void:
		own.tree = "veteran"
		own.set_key("word", "hi")
	var brain := _run(code)
	expect([brain.get_key("word"), brain.get_key("count")], ["hi", 40])


func test_a_world_key_reads_back_in_a_tick() -> void:
	var code := func(_own: RegraftBrain) -> void:
		for turn in 3:
			Regraft.set_world_key("alarm", Regraft.get_world_key("alarm") + 1)
	_run(code)
	expect(Regraft.get_world_key("alarm"), 3)


func test_an_abort_does_not_change_the_game_that_is_loaded() -> void:
	var brain := _run(func(_own: RegraftBrain) -> void: pass)
	brain.get_parent().set_meta("on_abort", Regraft.set_world_key.bind("alarm", 9))
	Regraft.load_game(Regraft.save_game())
	expect(Regraft.get_world_key("alarm"), 0)


func test_a_pooled_npc_takes_calls_while_it_is_away() -> void:
	var brain := spawn("host")
	var body := brain.get_parent()
	remove_child(body)
	brain.tree = "veteran"
	brain.set_tag("off_duty")
	add_child(body)
	tick(brain)
	expect_journal(["rest"])


func test_a_load_brings_its_tree_and_group() -> void:
	var brain := spawn("host")
	brain.load_state(spawn("veteran", {group = "red"}).save_state())
	expect([brain.tree, brain.group, brain.get_key("count")], ["veteran", "red", 40])
