extends RegraftAction

@export var seconds := 1.0
@export var speed := 1.0

var _time := 0.0


func _tick(delta: float) -> Status:
	_time += delta
	npc.position.x += speed * delta
	return RUNNING if _time < seconds else SUCCESS
