extends "suite.gd"
## Nodes written in GDScript, and keys, events and groups. An exported game passes these too.


func test_an_action_awaits_and_gives_its_output() -> void:
	var brain := spawn_with("swing")
	expect(tick(brain, 4), RegraftAction.RUNNING)
	expect_journal(["start cut", "hit"])
	expect(tick(brain), RegraftAction.SUCCESS)
	expect(brain.get_key("count"), 7)


func test_a_brain_keeps_its_last_ticks() -> void:
	var brain := spawn_with("swing")
	expect(brain.recording(), "")
	brain.record()
	tick(brain, 3)
	var steps: Array = JSON.parse_string(brain.recording()).steps
	expect([steps.size(), steps[0].calls[0].kind], [3, "swing"])


func test_an_action_is_interrupted_only_when_it_is_safe() -> void:
	var brain := spawn_with("swing")
	tick(brain)
	brain.set_key("is_scared", true)
	tick(brain)
	expect_journal(["start cut"])
	tick(brain, 2)
	expect_journal(["hit", "abort cut", "flee"])


func test_conditions_services_and_functions_see_their_npc() -> void:
	var near := spawn_with("sense", {"keys/target": marker("Near", Vector2(3, 4))})
	var far := spawn_with("sense", {"keys/target": marker("Far", Vector2(30, 40))})
	expect([tick(near), tick(far)], [RegraftAction.SUCCESS, RegraftAction.FAILURE])
	expect([near.get_key("spot"), far.get_key("spot")], [Vector2(3, 4), Vector2(30, 40)])
	expect(near.get_key("range"), 10.0)


func test_godots_types_are_keys() -> void:
	var post := marker("Post")
	var brain := spawn("host", {"keys/route": [^"../../Post"] as Array[NodePath], "keys/count": 3})
	expect([brain.get_key("route"), brain.get_key("count")], [[post], 3])
	var values := {spot = Vector2(1.5, 2), place = Vector3(1, 2, 3), word = "守卫", target = post, range = 0.3}
	for key: String in values:
		brain.set_key(key, values[key])
		expect(brain.get_key(key), values[key])
	brain.swap("Job", "jobs/roll_call")
	tick(brain)
	expect(brain.mounted("Job"), "jobs/roll_call")
	expect_journal(["Post"])


func test_a_wrong_key_or_value_is_named_and_changes_nothing() -> void:
	var brain := spawn("host", {"keys/count": 3})
	brain.set_key("cuont", 1)
	expect_error("cuont")
	brain.set_key("count", "many")
	expect_error("count")
	brain.set_key("count", Color.RED)
	expect_error("can't hold")
	expect(brain.get_key("count"), 3)
	expect(tick(spawn("nobody")), RegraftAction.FAILURE)
	expect_error("nobody")


func test_a_freed_node_leaves_every_key() -> void:
	var gone := marker("Gone")
	var kept := marker("Kept")
	var brain := spawn_with("follow", {"keys/target": gone, "keys/route": [gone, kept]})
	tick(brain)
	gone.free()
	expect(tick(brain), RegraftAction.FAILURE)
	expect_journal(["abort follow"])
	expect([brain.get_key("target"), brain.get_key("route")], [null, [kept]])


func test_events_are_signals_both_ways() -> void:
	var brain := spawn_with("answer")
	var body := brain.get_parent() as Body
	var heard := []
	brain.event_sent.connect(func(event: StringName, values: Dictionary) -> void: heard.append([event, values]))
	brain.fire_on(body.hit, "hurt", ["by", "damage"])
	tick(brain)
	body.hit.emit(self, 12)
	tick(brain)
	expect(heard, [[&"cry", {"at": self, "loudness": 12}]])


func test_a_group_shares_its_keys_and_events() -> void:
	var squad := [spawn_with("answer", {group = "red"}), spawn_with("answer", {group = "blue"})]
	Regraft.fire_at_group("red", "hurt", {by = self, damage = 5})
	var writer := spawn_with("rally", {group = "red"})
	Regraft.set_world_key("alarm", 4)
	for brain: RegraftBrain in squad + [writer] + squad:
		tick(brain)
	expect([squad[0].get_key("count"), squad[1].get_key("count")], [5, 0])
	expect([Regraft.get_group_key("red", "morale"), Regraft.get_group_key("blue", "morale")], [5, 0])
	Regraft.clear_group("red")
	expect(Regraft.get_group_key("red", "morale"), 0)


func test_archetypes_and_tags() -> void:
	var brain := spawn("veteran")
	expect(brain.get_key("count"), 40)
	brain.set_tag("off_duty")
	tick(brain)
	brain.set_tag("off_duty", false)
	tick(brain)
	expect_journal(["rest", "start cut"])


func test_it_ticks_in_the_frame_that_it_is_told_and_not_while_paused() -> void:
	var physics := spawn_with("clock", {tick_mode = RegraftBrain.TickMode.PHYSICS})
	var process := spawn_with("clock", {tick_mode = RegraftBrain.TickMode.PROCESS})
	var always := spawn_with("clock", {tick_mode = 0, process_mode = PROCESS_MODE_ALWAYS})
	var off := spawn_with("clock", {tick_mode = 0, active = false})
	await frames(5)
	expect([physics.get_key("word"), process.get_key("word"), off.get_key("word")], ["physics", "process", ""])
	get_tree().paused = true
	var before := [physics.get_key("count"), always.get_key("count")]
	await frames(5)
	get_tree().paused = false
	expect([physics.get_key("count"), always.get_key("count")], [before[0], before[1] + 5])
	await frames(2)
	expect(physics.get_key("count"), before[0] + 2)


func test_a_brain_is_saved_in_the_middle_of_an_action() -> void:
	var brain := spawn_with("swing", {"keys/target": marker("Foe")})
	tick(brain, 4)
	var twin := spawn("host")
	journal.clear()
	expect(twin.load_state(brain.save_state()), true)
	expect(tick(twin), RegraftAction.SUCCESS)
	expect_journal(["resume cut at Foe"])
	expect(twin.get_key("target"), $Foe)


func test_a_bad_save_is_refused_and_the_brain_goes_on() -> void:
	var brain := spawn_with("swing")
	tick(brain)
	expect(brain.load_state(brain.save_state().left(60)), false)
	expect_error("isn't a Regraft save")
	expect(Regraft.load_game(brain.save_state()), false)
	expect_error("the save of one brain")
	expect(tick(brain, 4), RegraftAction.SUCCESS)


func test_a_waiting_brain_keeps_time_and_wakes_for_a_key() -> void:
	var waits := [spawn_with("nap", {tick_mode = 0}), spawn_with("nap", {tick_mode = 0})]
	await frames(20)
	waits[1].set_key("is_scared", true)
	await frames(1)
	expect_journal(["flee"])
	waits[1].active = false
	waits[0].load_state(waits[0].save_state())
	await frames(38)
	expect_journal([])
	await frames(3)
	expect_journal(["woken"])


func test_an_awaiting_action_goes_on_in_the_same_frame_whether_or_not_it_is_skipped() -> void:
	var stories := []
	for mode: int in [RegraftBrain.TickMode.PHYSICS, RegraftBrain.TickMode.BY_HAND]:
		await frames(1)
		var brain := spawn_with("doze", {tick_mode = mode})
		for frame in 70:
			await frames(1)
			if mode == RegraftBrain.TickMode.BY_HAND:
				brain.tick(get_physics_process_delta_time())
			if frame == 42:
				brain.get_parent().hit.emit(self, 1)
		brain.get_parent().free()
		stories.append(journal.duplicate())
		journal.clear()
	expect(stories, [["30", "42", "43", "58"], ["30", "42", "43", "58"]])


func test_a_skipped_action_can_become_safe_between_ticks() -> void:
	var brain := spawn_with("doze", {tick_mode = 0})
	await frames(35)
	brain.set_key("is_scared", true)
	await frames(8)
	expect_journal(["30"])
	brain.get_parent().hit.emit(self, 1)
	await frames(2)
	expect("flee" in journal, true)


func test_a_crowd_sets_a_key_of_each_of_its_brains() -> void:
	var brains := [spawn("host"), spawn("host"), spawn("host")]
	var crowd := RegraftCrowd.of(brains)
	brains[1].get_parent().free()
	await frames(2)
	crowd.set_key("range", PackedFloat32Array([0.3, 1, 2]))
	crowd.set_key("target", [self, null, marker("Post")])
	crowd.set_key("count", PackedInt32Array([4, 5, 6]))
	crowd.set_key("count", [1, 2])
	expect_error("2 values for 3 brains")
	expect(["range", "target", "count"].map(brains[0].get_key), [0.3, self, 4])
	expect(["range", "target", "count"].map(brains[2].get_key), [2.0, $Post, 6])


func test_distance_to_measures_in_the_world_and_finds_no_node_far() -> void:
	var brain := spawn_with("gauge", {"keys/target": marker("Goal", Vector2(3, 4))})
	tick(brain)
	expect(brain.get_key("range"), 5.0)
	brain.set_key("target", null)
	tick(brain)
	expect(brain.get_key("range"), 1e9)
