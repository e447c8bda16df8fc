extends RegraftCondition

@export var target: Node2D


func _test() -> bool:
	return npc.position.distance_to(target.position) < 10.0
