extends RegraftFunction

@export var target: Node2D
@export var factor := 1.0


func _value() -> float:
	return npc.position.distance_to(target.position) * factor
