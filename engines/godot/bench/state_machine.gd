extends "body.gd"
## The logic of `ai/guard.tree.json`, written by hand.

enum Mode { FLEE, MELEE, RANGED, CHASE, INVESTIGATE, PATROL }

## For each mode, its steps' seconds and speeds. With no speed it is a wait and then a deed. With no seconds, a rest.
const STEPS: Array[Array] = [
	[Vector2(0.5, 0), Vector2(2, 5), Vector2(1.5, 0)],
	[Vector2(0.25, 1), Vector2(0.5, 0), Vector2(0.5, 0), Vector2(0.75, 0.5)],
	[Vector2(0.75, 0), Vector2(0.25, 0), Vector2(1.5, 0), Vector2(1, 2)],
	[Vector2(0.5, 0), Vector2(3, 4), Vector2(0.5, 1)],
	[Vector2(0.5, 0), Vector2(2, 1.5), Vector2(1, 0), Vector2(0.5, 0)],
	[Vector2(0, 0), Vector2(1, 1), Vector2(1, 0), Vector2(4, 1)],
]

var _health := 100
var _distance := 50.0
var _noise := 0.0
var _target: Node
var _mode := -1
var _step := 0
var _left := 0.0
var _speed := 0.0


func sense(distance: float, noise: float, target: Node) -> void:
	_distance = distance
	_noise = noise
	_target = target


func _physics_process(delta: float) -> void:
	var mode := Mode.PATROL
	if _health < 25 and _distance < 10.0:
		mode = Mode.FLEE
	elif _target and _distance < 2.5:
		mode = Mode.MELEE
	elif _target and _distance < 12.0:
		mode = Mode.RANGED
	elif _target and _distance < 25.0:
		mode = Mode.CHASE
	elif _noise > 0.75:
		mode = Mode.INVESTIGATE
	if mode != _mode:
		_mode = mode
		_start(0)
		if _speed == 0.0:
			return
	_left -= delta
	if _speed > 0.0:
		position.x += _speed * delta
	if _left <= 0.0:
		deeds += int(_speed == 0.0)
		_start(_step + 1)


func _start(step: int) -> void:
	if step == STEPS[_mode].size():
		_mode = -1
		return
	var timing: Vector2 = STEPS[_mode][step]
	_step = step
	_left = timing.x if timing.x else rest
	_speed = timing.y
