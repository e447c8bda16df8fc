extends SceneTree
## Plays the demo with no hands.


func _check(test: String, has_passed: bool) -> void:
	print(("ok " if has_passed else "FAILED ") + test)


func _seconds(count: float) -> void:
	for frame in int(count * 60):
		await physics_frame
		OS.delay_usec(100)


func _initialize() -> void:
	change_scene_to_file("res://level.tscn")
	await _seconds(0.1)
	var guard: Node2D = current_scene.get_node("Gate guard")
	var archer: Node2D = current_scene.get_node("Archer")
	var player: Node2D = current_scene.get_node("Player")
	var start := guard.position
	await _seconds(4)
	_check("the demo's guard patrols", guard.position.distance_to(start) > 100 and player.health == 100)
	current_scene.make_noise(guard.position + Vector2(0, 60))
	await _seconds(0.3)
	_check("he hears a noise", guard.speech == "Who's there?")
	current_scene.save_game()
	var saved_at := guard.position
	player.position = guard.position + Vector2.from_angle(guard.facing) * 50
	await _seconds(3)
	_check("he attacks, and calls the archer", player.health < 100 and archer.brain.get_key("is_alert"))
	current_scene.load_game()
	_check("a load takes it all back", guard.position == saved_at and not archer.brain.get_key("is_alert"))
	quit()
