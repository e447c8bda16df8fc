@tool
extends EditorInspectorPlugin
## Puts a button above a brain's properties, which opens its tree.

signal open_asked(path: String)

const Catalog := preload("catalog.gd")


func _can_handle(object: Object) -> bool:
	return object is RegraftAgent


func _parse_begin(brain: Object) -> void:
	var button := Button.new()
	button.text = "Open in Regraft"
	button.pressed.connect(_open.bind(brain))
	add_custom_control(button)


func _open(brain: Object) -> void:
	open_asked.emit(Catalog.spawnables().get(brain.get("tree"), {}).get("path", ""))
