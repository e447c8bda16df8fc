extends "suite.gd"
## This must run first, before anything has started Regraft.


func _sockets_and_watches() -> Array:
	var descriptors := DirAccess.open("/proc/self/fd")
	var targets := range(3, 200).map(func(number: int) -> String: return descriptors.read_link(str(number)))
	return targets.filter(func(target: String) -> bool: return "socket:" in target or "inotify" in target)


func test_an_export_has_a_bundle_and_no_socket() -> void:
	expect(OS.has_feature("template"), true)
	expect(FileAccess.file_exists("res://ai/project.regraft"), true)
	expect(FileAccess.file_exists("res://ai/host.tree.json"), false)
	var godots_own := _sockets_and_watches()
	expect(tick(spawn_with("swing")), RegraftAction.RUNNING)
	await frames(2)
	expect(_sockets_and_watches(), godots_own)
