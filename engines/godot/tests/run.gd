extends Node
## Runs the tests of the suites that are named after `--`, and prints a line for each.

const Suite := preload("suites/suite.gd")


func _ready() -> void:
	var output := Suite.Output.new()
	OS.add_logger(output)
	await get_tree().physics_frame
	for suite_name in OS.get_cmdline_user_args():
		var script: GDScript = load("res://suites/%s.gd" % suite_name)
		for method in script.get_script_method_list():
			if method.name.begins_with("test_"):
				var suite: Suite = script.new()
				suite.name = "Level"
				suite.output = output
				get_tree().root.add_child(suite)
				await suite.call(method.name)
				suite.report(method.name.trim_prefix("test_").replace("_", " "))
				suite.free()
				Regraft.reset_world()
	OS.remove_logger(output)
	get_tree().quit()
