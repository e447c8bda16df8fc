@tool
extends RefCounted
## Finds the scripts that are kinds of node, and describes them to the native half.

const READY_MADE := "res://addons/regraft/nodes"
const ROLES := {
	"res://addons/regraft/action.gd": "action",
	"res://addons/regraft/condition.gd": "condition",
	"res://addons/regraft/service.gd": "service",
	"res://addons/regraft/function.gd": "function",
}
const TYPES := {
	TYPE_BOOL: "bool",
	TYPE_INT: "int",
	TYPE_FLOAT: "float",
	TYPE_STRING: "string",
	TYPE_STRING_NAME: "string",
	TYPE_NODE_PATH: "string",
	TYPE_VECTOR2: "vec2",
	TYPE_VECTOR2I: "vec2",
	TYPE_VECTOR3: "vec3",
	TYPE_VECTOR3I: "vec3",
	TYPE_PACKED_INT32_ARRAY: "list<int>",
	TYPE_PACKED_INT64_ARRAY: "list<int>",
	TYPE_PACKED_FLOAT32_ARRAY: "list<float>",
	TYPE_PACKED_FLOAT64_ARRAY: "list<float>",
	TYPE_PACKED_STRING_ARRAY: "list<string>",
	TYPE_PACKED_VECTOR2_ARRAY: "list<vec2>",
	TYPE_PACKED_VECTOR3_ARRAY: "list<vec3>",
}


## A script in `folder` takes the place of a ready-made one with its name.
static func describe_all(folder: String) -> Array:
	var by_name := {}
	for path in _scripts_in(READY_MADE) + _scripts_in(folder):
		var kind := _describe(path)
		if kind.is_empty():
			continue
		var earlier: String = by_name[kind.name].script.resource_path if kind.name in by_name else READY_MADE
		if earlier.begins_with(READY_MADE):
			by_name[kind.name] = kind
		else:
			push_error("Regraft: %s and %s are both the node `%s`. Rename one." % [earlier, path, kind.name])
	return by_name.values()


## A name that starts with `_` is that of a helper or a base.
static func _scripts_in(folder: String) -> PackedStringArray:
	var paths := PackedStringArray()
	if not DirAccess.dir_exists_absolute(folder):
		return paths
	for file in DirAccess.get_files_at(folder):
		# An export lists a compiled script under this name.
		var script := file.trim_suffix(".remap")
		if script.ends_with(".gd") and not script.begins_with("_"):
			paths.append(folder.path_join(script))
	for inner in DirAccess.get_directories_at(folder):
		if not inner.begins_with("."):
			paths += _scripts_in(folder.path_join(inner))
	return paths


## Empty if the script is no kind of node, or doesn't compile.
static func _describe(path: String) -> Dictionary:
	var script := load(path) as GDScript
	var role := _role_of(script)
	if role.is_empty() or script.get_instance_base_type().is_empty():
		return {}
	var sample: Object = script.new()
	if not sample:
		return {}
	var comments := _comments(script)
	var kind := {
		name = path.get_file().get_basename(),
		role = role,
		script = script,
		help = comments.get("", ""),
		label = _constant(sample, "LABEL", ""),
		icon = _constant(sample, "ICON", ""),
		params = _params(sample, comments),
		awaits = role == "action" and not _overrides(script, "_tick"),
	}
	sample.free()
	if role == "function":
		kind.returns = _return_type(script)
		if kind.returns.is_empty():
			push_error("Regraft: %s: give `_value` a return type that a key can hold, such as `-> float`." % path)
			return {}
	return kind


static func _role_of(script: Script) -> String:
	while script and script.resource_path not in ROLES:
		script = script.get_base_script()
	return ROLES[script.resource_path] if script else ""


static func _overrides(script: Script, method: String) -> bool:
	return script.get_script_method_list().filter(func(one: Dictionary) -> bool: return one.name == method).size() > 1


static func _constant(sample: Object, name: String, default: Variant) -> Variant:
	return sample.get(name) if name in sample else default


static func _params(sample: Object, comments: Dictionary) -> Array:
	var params := []
	var is_output := false
	for property in sample.get_property_list():
		if property.usage & (PROPERTY_USAGE_GROUP | PROPERTY_USAGE_CATEGORY):
			is_output = property.name == "Outputs"
		if not (property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE and property.usage & PROPERTY_USAGE_EDITOR):
			continue
		var default: Variant = sample.get(property.name)
		var type := _type_name(property.type, property.class_name)
		if default is Array:
			type = _list_of(_type_name(default.get_typed_builtin(), default.get_typed_class_name()))
		if type.is_empty():
			var place: String = sample.get_script().resource_path
			push_warning(
				"Regraft: %s: `%s` has a type that no key can hold, so it is no parameter." % [place, property.name]
			)
			continue
		var param := {name = property.name, type = type, default = default, is_output = is_output}
		param.is_optional = property.name in _constant(sample, "OPTIONAL", [])
		param.help = comments.get(property.name, "")
		if property.hint == PROPERTY_HINT_ENUM:
			param.help = ("%s One of: %s." % [param.help, _choices(property)]).strip_edges()
		params.append(param)
	return params


## Such as "Calm:0, Angry:1".
static func _choices(property: Dictionary) -> String:
	var choices: PackedStringArray = property.hint_string.split(",")
	if property.type == TYPE_INT and ":" not in property.hint_string:
		for index in choices.size():
			choices[index] += ":%d" % index
	return ", ".join(choices)


static func _return_type(script: Script) -> String:
	for method in script.get_script_method_list():
		if method.name != "_value":
			continue
		var returned: Dictionary = method["return"]
		if returned.type != TYPE_ARRAY:
			return _type_name(returned.type, returned.class_name)
		for type: int in TYPES:
			if type_string(type) == returned.hint_string:
				return _list_of(TYPES[type])
		return _list_of(_type_name(TYPE_OBJECT, returned.hint_string))
	return ""


## Empty if no key can hold it.
static func _type_name(type: int, of_class: StringName) -> String:
	if type != TYPE_OBJECT:
		return TYPES.get(type, "")
	for global in ProjectSettings.get_global_class_list():
		if global["class"] == of_class:
			return _type_name(type, global.base)
	return "entity" if ClassDB.class_exists(of_class) and ClassDB.is_parent_class(of_class, "Node") else ""


static func _list_of(item: String) -> String:
	return "" if item.is_empty() or item.begins_with("list") else "list<%s>" % item


## The `##` comment of each variable by its name, and the script's own under "".
static func _comments(script: Script) -> Dictionary:
	var base := script.get_base_script()
	var comments := {} if base.resource_path in ROLES else _comments(base)
	var variable := RegEx.create_from_string("^(?:@.*\\s)?var\\s+([^\\s:=]+)(?:.*?##(.*))?")
	var lines := PackedStringArray()
	var is_header := true
	for line in script.source_code.split("\n"):
		var found := variable.search(line)
		if line.begins_with("##"):
			lines.append(line.trim_prefix("##").strip_edges())
		elif found:
			comments[found.get_string(1)] = (" ".join(lines) + found.get_string(2)).strip_edges()
			lines.clear()
			is_header = false
		elif lines and not line.begins_with("@"):
			if is_header:
				comments[""] = " ".join(lines)
			lines.clear()
			is_header = false
	return comments
