@tool
extends EditorPlugin


func _check(test: String, has_passed: bool) -> void:
	print(("ok " if has_passed else "FAILED ") + test)


func _pause() -> void:
	await get_tree().create_timer(1.5).timeout


func _ready() -> void:
	await _pause()
	EditorInterface.open_scene_from_path("res://npc.tscn")
	await _pause()
	_check("a brain in a scene turns the plugin on", EditorInterface.is_plugin_enabled("regraft"))
	var brain := EditorInterface.get_edited_scene_root().get_node("Brain")
	var types := {}
	for property in brain.get_property_list():
		types[property.name] = property.hint_string if property.name == "tree" else property.type
	_check("the inspector offers trees and archetypes", types.tree == "host,veteran")
	_check("the inspector shows keys", types["keys/spot"] == TYPE_VECTOR2 and brain.get("keys/count") == 40)
	brain.set("keys/range", 2.5)
	brain.set("keys/count", 40)
	EditorInterface.save_scene()
	var saved := FileAccess.get_file_as_string("res://npc.tscn")
	_check("a scene stores only the keys that differ", "keys/range = 2.5" in saved and "keys/count" not in saved)

	brain.set("keys/phrase", "halt")
	brain._follow_project()
	_check("the inspector follows a renamed key", brain.get("keys/word") == "halt" and not brain.get("keys/phrase"))

	EditorInterface.get_editor_settings().set_setting("regraft/program", OS.get_environment("PROGRAM"))
	EditorInterface.edit_resource(load("res://ai/host.tree.json"))
	await _pause()

	var status := GDExtensionManager.reload_extension("res://addons/regraft/regraft.gdextension")
	await _pause()
	var is_whole: bool = brain.get("keys/range") == 2.5 and "host" in RegraftProject.spawnables()
	_check("the extension is reloaded under an open scene", status == GDExtensionManager.LOAD_STATUS_OK and is_whole)
	get_tree().quit()
