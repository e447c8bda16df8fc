extends Node
## What actions, conditions, services and functions have in common. Extend one of those.
##
## The script's file name is the node's name in Regraft, and its exports are the node's parameters. It never enters
## the scene tree: it is a [Node] so that it can export nodes.

## The brain's parent.
var npc: Node
var brain: RegraftBrain


## Fills an exported array. It gives false if an item is a node of another class than the array takes.
func _take_list(property: StringName, items: Array) -> bool:
	var current: Variant = get(property)
	if not current is Array:
		set(property, type_convert(items, typeof(current)))
		return true
	var typed := Array(items, current.get_typed_builtin(), current.get_typed_class_name(), current.get_typed_script())
	set(property, typed)
	return typed.size() == items.size()
