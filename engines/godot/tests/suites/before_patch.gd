extends "suite.gd"
## Saves a game for `after_patch`, which is another process.


func test_a_game_is_saved() -> void:
	var brain := spawn_with("swing", {"keys/target": marker("Foe"), "group": "red"})
	Regraft.set_world_key("alarm", 3)
	Regraft.set_group_key("red", "morale", 9)
	expect(tick(brain, 4), RegraftAction.RUNNING)
	FileAccess.open("user://saved", FileAccess.WRITE).store_string(Regraft.save_game())
