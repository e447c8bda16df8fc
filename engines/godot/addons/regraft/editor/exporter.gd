@tool
extends EditorExportPlugin
## Gives an exported game its trees as one bundle, in place of the project's files.


func _get_name() -> String:
	return "Regraft"


func _export_begin(_features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	var packed: Variant = RegraftProject.pack()
	if packed is PackedByteArray:
		add_file(RegraftProject.bundle_path(), packed, false)
		return
	var message := "The trees are left out, and no brain will run: %s" % packed
	if Array(OS.get_cmdline_args()).any(func(argument: String) -> bool: return argument.begins_with("--export-")):
		# A build script goes by the exit status, which Godot is about to set to 0.
		var tree := Engine.get_main_loop() as SceneTree
		tree.root.tree_exiting.connect(tree.quit.bind(1))
	# From Godot 4.4 on, the export's own report can show it.
	if has_method("get_export_platform"):
		var platform: Object = call("get_export_platform")
		var error := ClassDB.class_get_integer_constant("EditorExportPlatform", "EXPORT_MESSAGE_ERROR")
		platform.call("add_message", error, "Regraft", message)
	else:
		push_error("Regraft: " + message)


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if RegraftProject.is_project_file(path):
		skip()
