extends "suite.gd"
## Saved games, where nodes have made-up names, are replaced, or hold what can't be saved.


func _spawn_unnamed(parent: Node, count: int) -> RegraftBrain:
	var npc: Node = preload("res://npc.tscn").instantiate()
	parent.add_child(npc)
	npc.get_node("Brain").set_key("count", count)
	return npc.get_node("Brain")


func test_npcs_with_made_up_names_get_their_own_state_back() -> void:
	var camp := marker("Camp")
	var before := [0, 1, 2, 3].map(func(count: int) -> RegraftBrain: return _spawn_unnamed(camp, count))
	before[1].set_key("target", before[3].get_parent())
	before[0].get_parent().free()
	var saved := Regraft.save_game()
	for npc in camp.get_children():
		npc.queue_free()
	camp.add_child(Node.new())
	var after := [9, 9, 9].map(func(count: int) -> RegraftBrain: return _spawn_unnamed(camp, count))
	expect(Regraft.load_game(saved), true)
	expect(after.map(func(brain: RegraftBrain) -> int: return brain.get_key("count")), [1, 2, 3])
	expect(after[0].get_key("target"), after[2].get_parent())


func test_a_saved_brain_goes_into_a_new_npc_which_stands_for_the_old() -> void:
	var brain := spawn("host")
	brain.set_key("target", brain.get_parent())
	var saved := brain.save_state()
	var heir := spawn("host")
	brain.get_parent().free()
	expect(heir.load_state(saved), true)
	expect(heir.get_key("target"), heir.get_parent())


func test_a_wait_goes_on_from_a_save_and_a_lost_variable_is_named() -> void:
	var brain := spawn_with("errand")
	tick(brain, 3)
	brain.load_state(brain.save_state())
	expect(tick(brain), RegraftAction.RUNNING)
	expect_error("the saved `errand` of Npc0 has lost its `dice`")
	expect(tick(brain), RegraftAction.SUCCESS)


func test_a_save_passes_over_the_npc_that_is_being_replaced() -> void:
	var camp := marker("Camp")
	var before := _spawn_unnamed(camp, 1)
	var saved := Regraft.save_game()
	before.get_parent().queue_free()
	var after := _spawn_unnamed(camp, 9)
	Regraft.load_game(saved)
	expect(after.get_key("count"), 1)
