extends RegraftAction

@export var seconds := 1.0
@export var speed := 1.0

var _time := -1.0


func _tick(delta: float) -> Status:
	if _time < 0.0:
		_time = 0.0
		return RUNNING
	_time += delta
	npc.position.x += speed * delta
	return RUNNING if _time < seconds else SUCCESS
