@tool
@icon("icon.svg")
class_name RegraftBrain
extends RegraftAgent
## Runs a behavior tree for its parent, the NPC.
##
## [code]set_key(key, value)[/code] and [code]get_key(key)[/code] reach its keys. It emits
## [code]event_sent(event, values)[/code] when its tree sends an event to the game.

enum TickMode { PHYSICS, PROCESS, BY_HAND }

const Catalog := preload("editor/catalog.gd")

## A main tree or an archetype. Changing it aborts what runs, and starts the new one with its own keys.
@export var tree := "":
	set = set_tree
## The frame in which it is ticked. With By Hand, call [method tick].
@export var tick_mode := TickMode.PHYSICS:
	set(value):
		tick_mode = value
		_update_clock()
## While this is off it holds still, as it does in a paused game.
@export var active := true:
	set(value):
		active = value
		_update_clock()
## The group whose keys, tokens and events it shares. Left empty, it has its archetype's.
@export var group := "":
	set(value):
		group = value
		if _has_entered:
			_set_group(group)
## Seeds its dice. With 0, brains are numbered in the order in which they start.
@export var random_seed := 0

## The keys that have been set in the inspector. A node is there as its path.
var _starting_keys := {}
var _has_entered := false


func set_tree(value: String) -> void:
	tree = value
	if Engine.is_editor_hint():
		notify_property_list_changed()
		update_configuration_warnings()
	elif _has_entered:
		_set_tree(tree, random_seed)
		if group:
			_set_group(group)


## Ticks it once. This is for [constant BY_HAND].
func tick(delta: float) -> RegraftAction.Status:
	return _tick_by_hand(delta) as RegraftAction.Status


## Fires an event, with its [param values] by name. [param detail] picks one of the swaps that the event stands for.
func fire(event: String, values: Dictionary = {}, detail: String = "") -> void:
	_fire(event, values, detail)


## Fires an event whenever [param source] is emitted. [param names] make the signal's arguments the event's values.
func fire_on(source: Signal, event: String, names: Array[String] = []) -> void:
	source.connect(_gathering(_fire_with_arguments.bind(event, names)))


## Puts a tree into a slot at the next safe point. An empty name empties the slot.
func swap(slot: String, new_tree: String) -> void:
	_swap(slot, new_tree)


## The tree that is in a slot now, or an empty name. It can't be asked during this brain's own tick.
func mounted(slot: String) -> String:
	return _mounted(slot)


func set_tag(tag: String, has_it: bool = true) -> void:
	_set_tag(tag, has_it)


## Ends its running actions now, safe or not. Its next tick starts from the root.
func abort() -> void:
	_abort()


## Starts it from the root at the next safe point. It keeps its keys.
func restart() -> void:
	_restart()


## Makes its cooldowns and use limits as new.
func reset_limits() -> void:
	_reset_limits()


## Keeps its last [param seconds] from now on, in 8 MB at most. With 0 it stops.
func record(seconds := 60.0) -> void:
	_record(seconds)


## What it has kept, as the text of a `*.recording.json` file that Regraft can replay. It is empty if there is nothing.
func recording() -> String:
	return _recording()


## Its place in the tree, its keys and its actions' variables, as text. It is empty if that has failed.
func save_state() -> String:
	return _save()


## Loads what [method save_state] gave, in this brain or another.
func load_state(saved: String) -> bool:
	return _load(saved)


func _fire_with_arguments(arguments: Array, event: String, names: Array[String]) -> void:
	var values := {}
	for index in mini(arguments.size(), names.size()):
		values[names[index]] = arguments[index]
	_fire(event, values, "")


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			if Engine.is_editor_hint():
				Catalog.turn_on_plugin()
				_follow_project()
			else:
				_enter_game()
		NOTIFICATION_EXIT_TREE:
			_set_clock(TickMode.BY_HAND)
			_leave()
		NOTIFICATION_PAUSED, NOTIFICATION_UNPAUSED, NOTIFICATION_DISABLED, NOTIFICATION_ENABLED:
			_update_clock()


## Brings the inspector up to date with the trees' files.
func _follow_project() -> void:
	var present_tree := Catalog.present_tree(tree)
	Catalog.follow_renamed_keys(present_tree, _starting_keys)
	tree = present_tree


func _enter_game() -> void:
	Regraft.start()
	if not _has_entered:
		_has_entered = true
		_set_tree(tree, random_seed)
		if group:
			_set_group(group)
		for key: String in _starting_keys:
			set_key(key, _with_nodes(_starting_keys[key]))
	_enter(get_parent())
	_update_clock()


func _update_clock() -> void:
	if is_inside_tree():
		_set_clock(tick_mode if active and can_process() else TickMode.BY_HAND)


## The value, with a node for each path.
func _with_nodes(value: Variant) -> Variant:
	if value is Array:
		return Array(value, TYPE_NIL, &"", null).map(_with_nodes)
	if value is NodePath:
		return null if value.is_empty() else get_node(value)
	return value


func _set(property: StringName, value: Variant) -> bool:
	var key := Catalog.key_of(property)
	if key.is_empty():
		return false
	_starting_keys[key] = value
	if Engine.is_editor_hint():
		if value == null or Catalog.is_default(tree, key, value):
			_starting_keys.erase(key)
		update_configuration_warnings()
	elif _has_entered:
		set_key(key, _with_nodes(value))
	return true


func _get(property: StringName) -> Variant:
	var key := Catalog.key_of(property)
	return _starting_keys.get(key, Catalog.default_of(tree, key)) if key else null


func _get_property_list() -> Array[Dictionary]:
	return Catalog.properties(tree, _starting_keys)


func _property_can_revert(property: StringName) -> bool:
	return not Catalog.key_of(property).is_empty()


func _property_get_revert(property: StringName) -> Variant:
	return Catalog.default_of(tree, Catalog.key_of(property))


func _validate_property(property: Dictionary) -> void:
	if property.name == "tree" and Engine.is_editor_hint():
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(Catalog.spawnables().keys())


func _get_configuration_warnings() -> PackedStringArray:
	return Catalog.warnings(tree, _starting_keys)
