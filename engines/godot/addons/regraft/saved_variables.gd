extends RefCounted
## An action's variables as text. A node is saved as its path, and a resource as its file.

enum Kind { PLAIN, NODE, RESOURCE, ARRAY, DICTIONARY, UNSAVED }


## Exports other than outputs are left out too, since the tree gives those.
static func write(action: Object, left_out: Array[StringName]) -> String:
	var variables := {}
	var is_output := false
	for property in action.get_property_list():
		if property.usage & (PROPERTY_USAGE_GROUP | PROPERTY_USAGE_CATEGORY):
			is_output = property.name == "Outputs"
		var is_variable: bool = property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE != 0
		var is_export: bool = property.usage & PROPERTY_USAGE_EDITOR != 0
		if is_variable and (is_output or not is_export) and StringName(property.name) not in left_out:
			variables[property.name] = _pack(action.get(property.name), [])
	return Marshalls.variant_to_base64(variables)


## A variable that can't be saved keeps the value that the script gives it.
static func read(action: Object, saved: String, in_tree: Node) -> void:
	var variables: Dictionary = Marshalls.base64_to_variant(saved)
	for name: String in variables:
		if variables[name][0] == Kind.UNSAVED:
			continue
		var value: Variant = _unpack(variables[name], in_tree)
		var current: Variant = action.get(name)
		# These may be typed, and then they take only their own kind.
		if value is Array and current is Array:
			value = Array(
				value, current.get_typed_builtin(), current.get_typed_class_name(), current.get_typed_script()
			)
		elif value is Dictionary and current is Dictionary:
			current = current.duplicate()
			current.clear()
			current.merge(value)
			value = current
		action.set(name, value)


## `holders` are the arrays and dictionaries that it is in. It may be one of them.
static func _pack(value: Variant, holders: Array) -> Array:
	if holders.any(func(holder: Variant) -> bool: return is_same(holder, value)):
		return [Kind.UNSAVED]
	var inner := holders + [value]
	match typeof(value):
		TYPE_ARRAY:
			return [Kind.ARRAY, _pack_each(value, inner)]
		TYPE_DICTIONARY:
			return [Kind.DICTIONARY, _pack_each(value.keys(), inner), _pack_each(value.values(), inner)]
		TYPE_OBJECT:
			return _pack_object(value) if is_instance_valid(value) else [Kind.PLAIN, null]
		TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID:
			return [Kind.UNSAVED]
	return [Kind.PLAIN, value]


static func _pack_each(items: Array, holders: Array) -> Array:
	var packed := []
	for item: Variant in items:
		packed.append(_pack(item, holders))
	return packed


static func _pack_object(object: Object) -> Array:
	if object is Node and object.is_inside_tree():
		return [Kind.NODE, object.get_path()]
	if object is Resource and object.resource_path.begins_with("res://"):
		return [Kind.RESOURCE, object.resource_path]
	return [Kind.UNSAVED]


static func _unpack(packed: Array, in_tree: Node) -> Variant:
	match packed[0]:
		Kind.PLAIN:
			return packed[1]
		Kind.NODE:
			return in_tree.get_node_or_null(packed[1])
		Kind.RESOURCE:
			# A resource can hold a script, so a save may only name the game's own.
			var path: String = packed[1]
			return load(path) if path.begins_with("res://") and ".." not in path else null
		Kind.ARRAY:
			return packed[1].map(func(item: Array) -> Variant: return _unpack(item, in_tree))
		Kind.DICTIONARY:
			var entries := {}
			for index: int in packed[1].size():
				entries[_unpack(packed[1][index], in_tree)] = _unpack(packed[2][index], in_tree)
			return entries
	return null
