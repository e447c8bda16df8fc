extends RefCounted
## An action's variables as text. A node is saved as its place in a list, and a resource as its file.

enum Kind { PLAIN, NODE, RESOURCE, ARRAY, DICTIONARY, UNSAVED }

var _nodes: Array


func _init(nodes: Array) -> void:
	_nodes = nodes


## Exports other than outputs are left out too, since the tree gives those.
func write(action: Object, left_out: Array[StringName]) -> String:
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


## A variable that can't be loaded keeps the value that the script gives it, and is reported.
func read(action: Object, saved: String) -> void:
	var variables: Dictionary = Marshalls.base64_to_variant(saved)
	var types := {}
	for property in action.get_property_list():
		types[property.name] = property.type
	for name: String in variables:
		var value: Variant = _unpack(variables[name])
		if name not in types:
			_report(action, "has no variable `%s` any more, which held %s" % [name, value])
		elif variables[name][0] == Kind.UNSAVED:
			if action.get(name) == null:
				_report(action, "has lost its `%s`, which is neither data, a node nor a resource's file" % name)
		elif not _fits(value, types[name]):
			_report(action, "has a `%s` of another type now, which can't hold %s" % [name, value])
		else:
			action.set(name, _typed_like(value, action.get(name)))


static func _report(action: Object, loss: String) -> void:
	var kind: String = action.get_script().resource_path.get_file().get_basename()
	RegraftServer.warn("the saved `%s` of %s %s" % [kind, action.npc.name, loss])


static func _fits(value: Variant, type: int) -> bool:
	var is_widened := (value == null and type == TYPE_OBJECT) or (value is int and type == TYPE_FLOAT)
	return type == TYPE_NIL or type == typeof(value) or is_widened


## An array or a dictionary may be typed, and then a variable takes only its own kind.
static func _typed_like(value: Variant, current: Variant) -> Variant:
	if value is Array and current is Array:
		return Array(value, current.get_typed_builtin(), current.get_typed_class_name(), current.get_typed_script())
	if value is Dictionary and current is Dictionary:
		var typed: Dictionary = current.duplicate()
		typed.clear()
		typed.merge(value)
		return typed
	return value


## `holders` are the arrays and dictionaries that it is in. It may be one of them.
func _pack(value: Variant, holders: Array) -> Array:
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


func _pack_each(items: Array, holders: Array) -> Array:
	var packed := []
	for item: Variant in items:
		packed.append(_pack(item, holders))
	return packed


func _pack_object(object: Object) -> Array:
	if object is Node and object.is_inside_tree():
		_nodes.append(object)
		return [Kind.NODE, _nodes.size() - 1]
	if object is Resource and object.resource_path.begins_with("res://"):
		return [Kind.RESOURCE, object.resource_path]
	return [Kind.UNSAVED]


func _unpack(packed: Array) -> Variant:
	match packed[0]:
		Kind.PLAIN:
			return packed[1]
		Kind.NODE:
			return _nodes[packed[1]]
		Kind.RESOURCE:
			# A resource can hold a script, so a save may only name the game's own.
			var path: String = packed[1]
			return load(path) if path.begins_with("res://") and ".." not in path else null
		Kind.ARRAY:
			return packed[1].map(func(item: Array) -> Variant: return _unpack(item))
		Kind.DICTIONARY:
			var entries := {}
			for index: int in packed[1].size():
				entries[_unpack(packed[1][index])] = _unpack(packed[2][index])
			return entries
	return null
