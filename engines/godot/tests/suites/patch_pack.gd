extends "suite.gd"
## The game has begun on its own trees when it loads a pack, whose swing has a step after it.


func test_a_pack_that_comes_late_reaches_old_and_new_npcs() -> void:
	var veteran := spawn_with("swing", {"keys/target": marker("Foe")})
	Regraft.set_world_key("alarm", 3)
	tick(veteran, 4)
	expect_journal(["start cut", "hit"])
	expect(ProjectSettings.load_resource_pack(OS.get_environment("PATCH")), true)
	spawn("host")
	expect(tick(veteran), RegraftAction.SUCCESS)
	expect_journal(["after"])
	expect(Regraft.get_world_key("alarm"), 3)
