class_name Regraft
extends Object
## What all brains share: the world's keys, groups, and saved games.

static var _is_started := false


## Sets a world key, which every tree can read.
static func set_world_key(key: String, value: Variant) -> void:
	start()
	RegraftServer.set_shared_key("", key, value)


static func get_world_key(key: String) -> Variant:
	start()
	return RegraftServer.get_shared_key("", key)


## Sets a key that the members of one group share.
static func set_group_key(group: String, key: String, value: Variant) -> void:
	start()
	RegraftServer.set_shared_key(group, key, value)


static func get_group_key(group: String, key: String) -> Variant:
	start()
	return RegraftServer.get_shared_key(group, key)


## Gives a group's keys their defaults, and frees its memory. A group outlives its members until then.
static func clear_group(group: String) -> void:
	start()
	RegraftServer.clear_group(group)


## Fires an event at each member of a group.
static func fire_at_group(group: String, event: String, values: Dictionary = {}) -> void:
	start()
	RegraftServer.fire_at_group(group, event, values)


## Every brain in the scene tree, the world's keys and the groups, as text. It is empty if that has failed.
static func save_game() -> String:
	start()
	return RegraftServer.save_game()


## Loads what [method save_game] gave. Build the scene first, since brains and nodes are found by their paths.
static func load_game(saved: String) -> bool:
	start()
	return RegraftServer.load_game(saved)


## Gives the world's keys and the groups their defaults, as for a new game. A change of scene keeps them.
static func reset_world() -> void:
	start()
	RegraftServer.reset_world()


## Takes in saved files and what groups have done. Each frame does, so this is for many ticks by hand in one frame.
static func update() -> void:
	start()
	RegraftServer.update()


## Loads the trees. The first brain does that otherwise, so call this to have it behind a loading screen.
static func start() -> void:
	if _is_started or Engine.is_editor_hint():
		return
	_is_started = true
	var tree := Engine.get_main_loop() as SceneTree
	tree.physics_frame.connect(Callable(Regraft, "_on_physics_frame").bind(tree.root))
	tree.process_frame.connect(Callable(Regraft, "_on_process_frame").bind(tree.root))
	tree.root.tree_exiting.connect(Callable(Regraft, "_on_quit"))
	RegraftServer.update()


static func _on_physics_frame(root: Node) -> void:
	RegraftServer.frame(true, root.get_physics_process_delta_time())


static func _on_process_frame(root: Node) -> void:
	RegraftServer.frame(false, root.get_process_delta_time())


static func _on_quit() -> void:
	RegraftServer.shut_down()
