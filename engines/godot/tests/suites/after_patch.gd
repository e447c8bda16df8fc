extends "suite.gd"
## The patch has put a step before the swing and one after it.


func test_a_patched_game_goes_on_from_an_old_save() -> void:
	var foe := marker("Foe")
	var brain := spawn("host")
	expect(Regraft.load_game(FileAccess.get_file_as_string("user://saved")), true)
	expect(tick(brain), RegraftAction.SUCCESS)
	expect_journal(["resume cut at Foe", "after"])
	expect([brain.get_key("target"), Regraft.get_world_key("alarm")], [foe, 3])
	expect(Regraft.get_group_key("red", "morale"), 9)
