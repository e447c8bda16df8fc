@tool
extends EditorPlugin
## Keeps Regraft's palette up to date with the game's scripts, reports the trees' problems, and opens trees in Regraft.

const Catalog := preload("catalog.gd")
const Exporter := preload("exporter.gd")
const Inspector := preload("inspector.gd")
const FOLDER_SETTING := "regraft/folder"
const PROGRAM_SETTING := "regraft/program"
const MENU_ITEM := "Open Regraft"

var _exporter := Exporter.new()
var _inspector := Inspector.new()
## Gathers a burst of changes into one check.
var _check_timer := Timer.new()
var _reported := {}


func _enter_tree() -> void:
	_add_settings()
	add_export_plugin(_exporter)
	add_inspector_plugin(_inspector)
	add_tool_menu_item(MENU_ITEM, open.bind(""))
	_inspector.open_asked.connect(open)

	_check_timer.one_shot = true
	_check_timer.timeout.connect(check)
	add_child(_check_timer)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_check_soon)
	resource_saved.connect(_check_soon.unbind(1))
	_check_soon()


func _exit_tree() -> void:
	# `godot --import` quits before the timer is up, and a build server's `regraft check` needs the declarations.
	if not _check_timer.is_stopped():
		RegraftProject.check()
	remove_export_plugin(_exporter)
	remove_inspector_plugin(_inspector)
	remove_tool_menu_item(MENU_ITEM)


func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_IN:
		_check_soon()


func _handles(object: Object) -> bool:
	return object is JSON and RegraftProject.is_project_file(object.resource_path)


func _edit(object: Object) -> void:
	if object:
		open(object.resource_path)


## Opens a file of the project in Regraft, or with an empty path, the project.
func open(path: String) -> void:
	check()
	var program: String = EditorInterface.get_editor_settings().get_setting(PROGRAM_SETTING)
	var place := ProjectSettings.globalize_path(path if path else RegraftProject.folder())
	if OS.execute(program, ["--version"]) != 0 or OS.create_process(program, ["--reuse-window", place]) < 0:
		push_error("Regraft: `%s` doesn't run. Set its path in Editor Settings, under Regraft > Program." % program)


## Declares the game's scripts, and writes each new problem to the output.
func check() -> void:
	var problems := RegraftProject.check()
	for problem: String in problems:
		if problem in _reported:
			continue
		if problems[problem]:
			push_error(problem)
		else:
			push_warning(problem)
	if problems.is_empty() and not _reported.is_empty():
		print("Regraft: the trees have no problems now")
	_reported = problems

	var scene := EditorInterface.get_edited_scene_root()
	if Catalog.refresh() and scene:
		for brain in scene.find_children("*", "RegraftAgent"):
			brain._follow_project()


func _check_soon() -> void:
	if _check_timer.is_inside_tree():
		_check_timer.start(0.3)


func _add_settings() -> void:
	if not ProjectSettings.has_setting(FOLDER_SETTING):
		ProjectSettings.set_setting(FOLDER_SETTING, "res://ai")
	ProjectSettings.set_initial_value(FOLDER_SETTING, "res://ai")
	ProjectSettings.set_as_basic(FOLDER_SETTING, true)
	ProjectSettings.add_property_info({name = FOLDER_SETTING, type = TYPE_STRING, hint = PROPERTY_HINT_DIR})

	var settings := EditorInterface.get_editor_settings()
	if not settings.has_setting(PROGRAM_SETTING):
		settings.set_setting(PROGRAM_SETTING, "regraft")
	settings.set_initial_value(PROGRAM_SETTING, "regraft", false)
	settings.add_property_info({name = PROGRAM_SETTING, type = TYPE_STRING, hint = PROPERTY_HINT_GLOBAL_FILE})
