extends "suite.gd"
## The nodes that come with the add-on.


## Ticks in each physics frame until the tree ends.
func _finish(brain: RegraftBrain) -> int:
	for frame in 900:
		await frames(1)
		OS.delay_usec(200)
		var status := brain.tick(get_physics_process_delta_time())
		if status != RegraftAction.RUNNING:
			return status
	return RegraftAction.RUNNING


func test_navigation_in_2d_goes_round_a_corner_and_fails_with_no_way() -> void:
	var region := NavigationRegion2D.new()
	region.navigation_polygon = NavigationPolygon.new()
	region.navigation_polygon.vertices = [
		Vector2(-20, -20), Vector2(220, -20), Vector2(180, 20), Vector2(-20, 20), Vector2(220, 220), Vector2(180, 220)
	]
	region.navigation_polygon.add_polygon([0, 1, 2, 3])
	region.navigation_polygon.add_polygon([1, 4, 5, 2])
	add_child(region)
	var body := CharacterBody2D.new()
	body.add_child(NavigationAgent2D.new())
	var brain := spawn_with("go_2d", {"keys/target": marker("Goal", Vector2(200, 200))}, body)
	expect(await _finish(brain), RegraftAction.SUCCESS)
	expect([body.position.distance_to(Vector2(200, 200)) <= 10.0, body.velocity], [true, Vector2.ZERO])
	$Goal.position = Vector2(0, 200)
	expect(await _finish(brain), RegraftAction.FAILURE)


func test_navigation_in_3d() -> void:
	var region := NavigationRegion3D.new()
	var mesh := NavigationMesh.new()
	mesh.vertices = [Vector3(-2, 0, -2), Vector3(20, 0, -2), Vector3(20, 0, 20), Vector3(-2, 0, 20)]
	mesh.add_polygon([0, 1, 2, 3])
	region.navigation_mesh = mesh
	add_child(region)
	var body := CharacterBody3D.new()
	var agent := NavigationAgent3D.new()
	agent.avoidance_enabled = true
	body.add_child(agent)
	expect(await _finish(spawn_with("go_3d", {"keys/place": Vector3(12, 0, 9)}, body)), RegraftAction.SUCCESS)
	expect(body.position.distance_to(Vector3(12, 0, 9)) <= 1.0, true)


func _animated() -> RegraftBrain:
	var clip := Animation.new()
	clip.length = 1.0
	clip.add_marker("unsafe", 0.2)
	clip.add_marker("safe", 0.7)
	var library := AnimationLibrary.new()
	library.add_animation("slash", clip)
	var player := AnimationPlayer.new()
	player.name = "Player"
	player.add_animation_library("", library)
	var brain := spawn_with("animate", {tick_mode = 0})
	brain.add_sibling(player)
	return brain


func test_an_animation_is_interrupted_at_its_safe_marker() -> void:
	var brain := _animated()
	var player: AnimationPlayer = brain.get_node("../Player")
	await frames(20)
	brain.set_key("is_scared", true)
	await frames(15)
	expect(player.is_playing(), true)
	await frames(15)
	expect([player.is_playing(), journal[0]], [false, "flee"])


func test_an_animation_goes_on_from_where_it_was_saved() -> void:
	var brain := _animated()
	await frames(40)
	var saved := brain.save_state()
	brain.active = false
	_animated().load_state(saved)
	await frames(30)
	expect_journal(["played"])


func test_a_method_is_awaited_and_a_signal_is_waited_for() -> void:
	var brain := spawn_with("call")
	var body := brain.get_parent() as Body
	tick(brain, 2)
	body.hit.emit(self, 1)
	expect(tick(brain, 2), RegraftAction.RUNNING)
	expect_journal(["greeted you 2"])
	body.hit.emit(self, 1)
	expect(tick(brain), RegraftAction.FAILURE)
	expect_journal(["signalled"])


func test_a_missing_navigation_agent_is_reported() -> void:
	expect(tick(spawn_with("go_3d")), RegraftAction.FAILURE)
	expect_error("`navigate_to_3d` fails: the NPC has no NavigationAgent")


func test_a_straight_move_follows_its_target_and_fails_when_that_is_freed() -> void:
	var brain := spawn_with("approach", {"keys/target": marker("Goal", Vector2(25, 0))})
	expect(tick(brain), RegraftAction.RUNNING)
	expect(brain.get_parent().position, Vector2(10, 0))
	$Goal.position = Vector2(10, 20)
	expect(tick(brain, 2), RegraftAction.SUCCESS)
	expect(brain.get_parent().position, Vector2(10, 15))
	$Goal.free()
	expect(tick(brain), RegraftAction.FAILURE)


func test_a_straight_move_in_3d_goes_on_from_a_save() -> void:
	var brain := spawn_with("dash", {}, Node3D.new())
	tick(brain, 2)
	brain.load_state(brain.save_state())
	expect(tick(brain, 3), RegraftAction.SUCCESS)
	expect(brain.get_parent().position, Vector3(2, 0, 3))
	expect(tick(spawn_with("dash")), RegraftAction.FAILURE)
	expect_error("aren't both in 2D or both in 3D")


func test_a_wall_stops_a_character_that_moves_straight() -> void:
	var wall := StaticBody2D.new()
	wall.position = Vector2(30, 0)
	var body := CharacterBody2D.new()
	for solid: Node in [wall, body]:
		var shape := CollisionShape2D.new()
		shape.shape = RectangleShape2D.new()
		solid.add_child(shape)
	add_child(wall)
	var brain := spawn_with("approach", {"keys/target": marker("Goal", Vector2(90, 0)), "tick_mode": 0}, body)
	await frames(60)
	expect(roundi(body.position.x), 10)
	wall.free()
	await frames(5)
	expect(body.velocity.x > 39.0, true)
	brain.abort()
	expect(body.velocity, Vector2.ZERO)
