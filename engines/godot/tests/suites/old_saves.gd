extends "suite.gd"
## What a released add-on has saved must load in every later one. Never change the files in `saves/`.


func test_a_save_of_0_2_0_goes_on_in_the_middle_of_an_action() -> void:
	var foe := marker("Foe")
	var brain := spawn("host")
	expect(Regraft.load_game(FileAccess.get_file_as_string("res://saves/0.2.0.txt")), true)
	expect(tick(brain), RegraftAction.SUCCESS)
	expect_journal(["resume cut at Foe"])
	expect([brain.get_key("target"), brain.group, Regraft.get_world_key("alarm")], [foe, "red", 3])
	expect(Regraft.get_group_key("red", "morale"), 9)
