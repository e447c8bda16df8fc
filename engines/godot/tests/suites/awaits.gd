extends "suite.gd"
## What becomes of an action's later awaits, and of the functions that it awaits.


class Guest:
	extends Node

	func wait_for(news: Signal) -> void:
		await news


## An NPC whose action has come to its last await.
func _start(how: String) -> RegraftBrain:
	var brain := spawn_with("chores", {"keys/word": how, "keys/target": marker("Door " + how)})
	brain.get_key("target").add_child(Guest.new())
	tick(brain)
	brain.get_parent().renamed.emit()
	brain.get_parent().renamed.emit()
	return brain


func test_an_await_gives_the_signals_values() -> void:
	for how: String in ["itself", "helper"]:
		var brain := _start(how)
		brain.get_parent().hit.emit(self, 3)
		expect_journal(["hit for 3", "done"])
		expect(tick(brain), RegraftAction.SUCCESS)


func test_an_aborted_action_is_not_resumed_at_a_later_await() -> void:
	for how: String in ["itself", "helper"]:
		var brain := _start(how)
		brain.abort()
		brain.get_parent().hit.emit(self, 3)
		await frames(2)
		expect_journal(["abort"])


func test_an_action_is_not_resumed_once_its_npc_has_left_the_tree() -> void:
	var body := _start("helper").get_parent()
	remove_child(body)
	body.hit.emit(self, 3)
	add_child(body)
	expect_journal(["abort"])


func test_a_function_of_the_npc_goes_on_without_the_action_that_awaited_it() -> void:
	for frames_before_hit: int in [0, 2]:
		var brain := _start("npc")
		brain.abort()
		await frames(frames_before_hit)
		brain.get_parent().hit.emit(self, 3)
		await frames(2)
		expect_journal(["abort", "greeted you 1"])


func test_an_action_fails_when_its_helper_or_what_that_awaits_is_freed() -> void:
	for how: String in ["door", "guest"]:
		var brain := _start(how)
		expect(tick(brain), RegraftAction.RUNNING)
		brain.get_key("target").free()
		brain.get_parent().hit.emit(self, 3)
		expect(tick(brain), RegraftAction.FAILURE)
		expect_journal(["abort"])


func test_an_action_fails_when_its_tween_is_killed() -> void:
	var brain := _start("tween")
	brain.get_key("target").free()
	await frames(3)
	expect(tick(brain), RegraftAction.FAILURE)


func test_an_action_can_be_aborted_during_the_signal_that_it_awaits() -> void:
	var brain := _start("frames")
	brain.tick_mode = RegraftBrain.TickMode.PHYSICS
	await frames(3)
	brain.set_key("is_scared", true)
	await frames(3)
	expect(journal.slice(0, 2), ["abort", "flee"])


func test_an_action_that_has_finished_between_ticks_is_not_aborted() -> void:
	var brain := _start("itself")
	brain.get_parent().hit.emit(self, 3)
	brain.set_key("is_scared", true)
	tick(brain)
	expect_journal(["hit for 3", "done", "flee"])


func test_an_action_that_has_become_unsafe_between_ticks_is_not_aborted() -> void:
	var brain := _start("commit")
	brain.get_parent().hit.emit(self, 3)
	brain.set_key("is_scared", true)
	tick(brain, 2)
	expect_journal(["done", "flee"])


func test_steps_that_await_until_take_as_long_with_a_load_as_without() -> void:
	for ticks_before_save: int in [1, 5, 11]:
		var brain := spawn_with("chores", {"keys/word": "combo"})
		tick(brain, ticks_before_save)
		brain.load_state(brain.save_state())
		expect(tick(brain, 11 - ticks_before_save) != RegraftAction.SUCCESS, true)
		expect(tick(brain), RegraftAction.SUCCESS)


func test_a_condition_that_awaits_is_false() -> void:
	expect(tick(spawn_with("ponder")), RegraftAction.FAILURE)
	expect_error("`ponder` awaits")
	await frames(2)


func test_an_aborted_helper_leaves_nothing_behind() -> void:
	var brain := _start("helper")
	var counts := []
	for turn in 3:
		brain.abort()
		await frames(2)
		counts.append(Performance.get_monitor(Performance.OBJECT_COUNT))
		expect(brain.get_parent().hit.get_connections(), [])
		tick(brain)
		brain.get_parent().renamed.emit()
		brain.get_parent().renamed.emit()
	expect(counts[2], counts[1])
