extends RegraftAction
## Moves the NPC with the NavigationAgent2D or NavigationAgent3D among its children. Override `_destination`.

## A new level's navigation map is empty for its first frames.
const SECONDS_TO_WAIT_FOR_A_MAP := 1.0

## In pixels or metres a second. With 0, it is the agent's Max Speed.
@export var speed := 0.0

var _agent: Node
var _has_asked := false
var _seconds_without_path := 0.0
## What the agent's avoidance has made of the last velocity.
var _safe_velocity: Variant


## A [Vector2] or a [Vector3], in global space.
func _destination() -> Variant:
	return null


func _speed() -> float:
	return speed if speed > 0.0 else _agent.max_speed


func _tick(delta: float) -> Status:
	if is_resumed:
		# The agent's path isn't in a saved game.
		is_resumed = false
		_has_asked = false
	if not is_instance_valid(_agent):
		_agent = _find_agent()
		if not _agent:
			return fail_and_warn("the NPC has no NavigationAgent2D or NavigationAgent3D as a child")
	var destination: Variant = _destination()
	if typeof(destination) != typeof(_agent.target_position):
		return fail_and_warn("its destination and its NavigationAgent aren't both in 2D or both in 3D")

	var status := _follow_path(destination, delta)
	if status != RUNNING:
		_abort()
	return status


func _abort() -> void:
	if is_instance_valid(_agent):
		_agent.velocity *= 0.0
	if npc is CharacterBody2D:
		npc.velocity = Vector2.ZERO
	elif npc is CharacterBody3D:
		npc.velocity *= Vector3.UP


func _find_agent() -> Node:
	for child in npc.get_children():
		if child is NavigationAgent2D or child is NavigationAgent3D:
			return child
	return null


func _follow_path(destination: Variant, delta: float) -> Status:
	if Engine.get_physics_frames() < 2:
		return RUNNING
	if not _has_asked or _agent.target_position.distance_to(destination) > _agent.target_desired_distance / 2.0:
		_agent.target_position = destination
		_has_asked = true
	var next: Variant = _agent.get_next_path_position()
	if npc.global_position.distance_to(destination) <= _agent.target_desired_distance:
		return SUCCESS
	if _agent.get_current_navigation_path().is_empty():
		_has_asked = false
		_seconds_without_path += delta
		return (
			RUNNING
			if _seconds_without_path < SECONDS_TO_WAIT_FOR_A_MAP
			else fail_and_warn("there is no navigation mesh")
		)
	if _agent.is_navigation_finished():
		if _agent.target_position == destination:
			return fail("there is no way to it")
		# It has moved a little since the path was found.
		_has_asked = false
	elif delta > 0.0:
		_move(((next - npc.global_position) / delta).limit_length(_speed()), delta)
	return RUNNING


func _move(wanted: Variant, delta: float) -> void:
	var velocity: Variant = wanted
	if _agent.avoidance_enabled:
		if not _agent.velocity_computed.is_connected(_take_safe_velocity):
			_agent.velocity_computed.connect(_take_safe_velocity)
		_agent.velocity = wanted
		velocity = wanted if _safe_velocity == null else _safe_velocity
	if npc is CharacterBody2D:
		npc.velocity = velocity
		npc.move_and_slide()
	elif npc is CharacterBody3D:
		# Falling is the game's business.
		npc.velocity = Vector3(velocity.x, npc.velocity.y, velocity.z)
		npc.move_and_slide()
	else:
		npc.global_position += velocity * delta


func _take_safe_velocity(velocity: Variant) -> void:
	_safe_velocity = velocity
