@tool
extends RefCounted
## The project's trees and their keys, as a brain shows them in the inspector. A running game knows none here.

const PREFIX := "keys/"
const TYPES := {
	"bool": TYPE_BOOL,
	"int": TYPE_INT,
	"float": TYPE_FLOAT,
	"string": TYPE_STRING,
	"vec2": TYPE_VECTOR2,
	"vec3": TYPE_VECTOR3,
	"entity": TYPE_NODE_PATH,
}

static var _spawnables := {}


## Each main tree and archetype by its name, with its file's `path` and its `keys`.
static func spawnables() -> Dictionary:
	if _spawnables.is_empty() and Engine.is_editor_hint():
		refresh()
	return _spawnables


## Reads the project again, and says whether anything has changed.
static func refresh() -> bool:
	var before := _spawnables
	_spawnables = RegraftProject.spawnables()
	return _spawnables != before


## Without the plugin, an export would have no trees.
static func turn_on_plugin() -> void:
	var editor := Engine.get_singleton("EditorInterface")
	var turn_on := func() -> void:
		if not editor.is_plugin_enabled("regraft"):
			editor.set_plugin_enabled("regraft", true)
	turn_on.call_deferred()


## Empty if the property isn't a key.
static func key_of(property: String) -> String:
	return property.trim_prefix(PREFIX) if property.begins_with(PREFIX) else ""


## What a tree is called now, if it has been renamed.
static func present_tree(tree: String) -> String:
	if tree not in spawnables():
		for name: String in spawnables():
			if tree in spawnables()[name].old_names:
				return name
	return tree


## Moves each value in `chosen` whose key has been renamed to the new name, unless that has one.
static func follow_renamed_keys(tree: String, chosen: Dictionary) -> void:
	var declared := _keys_of(tree)
	for key: String in declared:
		for old: String in declared[key].old_names:
			if old in chosen and old not in declared:
				chosen[key] = chosen.get(key, chosen[old])
				chosen.erase(old)


static func default_of(tree: String, key: String) -> Variant:
	var declared: Dictionary = _keys_of(tree).get(key, {})
	if declared.is_empty():
		return null
	var type: int = TYPES.get(declared.type, TYPE_NIL)
	if declared.is_list:
		return Array(declared.default if declared.default else [], type, &"", null)
	if declared.default != null:
		return declared.default
	return declared.choices.get_slice(",", 0) if type == TYPE_STRING else type_convert(null, type)


static func is_default(tree: String, key: String, value: Variant) -> bool:
	var default: Variant = default_of(tree, key)
	return typeof(value) == typeof(default) and value == default


## Only the keys that are in `chosen` are stored in the scene. The others follow the tree's defaults.
static func properties(tree: String, chosen: Dictionary) -> Array[Dictionary]:
	var declared := _keys_of(tree)
	var list: Array[Dictionary] = []
	for key: String in declared:
		var property := _property(declared[key])
		property.usage = PROPERTY_USAGE_DEFAULT if key in chosen else PROPERTY_USAGE_EDITOR
		list.append(property)
	for key: String in chosen:
		if key not in declared:
			list.append({name = PREFIX + key, type = typeof(chosen[key]), usage = PROPERTY_USAGE_DEFAULT})
	return list


static func warnings(tree: String, chosen: Dictionary) -> PackedStringArray:
	if tree.is_empty():
		return ["Pick a tree or an archetype."]
	if tree not in spawnables():
		return ["%s has no main tree or archetype called `%s`." % [RegraftProject.folder(), tree]]
	var found := PackedStringArray()
	for key: String in chosen:
		if key not in _keys_of(tree):
			found.append("`%s` has no key `%s`. Revert it under Keys to drop it." % [tree, key])
	return found


static func _keys_of(tree: String) -> Dictionary:
	var by_name := {}
	for key: Dictionary in spawnables().get(tree, {}).get("keys", []):
		by_name[key.name] = key
	return by_name


static func _property(key: Dictionary) -> Dictionary:
	var type: int = TYPES.get(key.type, TYPE_NIL)
	var hint := PROPERTY_HINT_ENUM if key.choices else PROPERTY_HINT_NONE
	if not key.is_list:
		return {name = PREFIX + key.name, type = type, hint = hint, hint_string = key.choices}
	var item := "%d/%d:%s" % [type, hint, key.choices]
	return {name = PREFIX + key.name, type = TYPE_ARRAY, hint = PROPERTY_HINT_TYPE_STRING, hint_string = item}
