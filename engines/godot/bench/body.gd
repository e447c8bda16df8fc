extends Node2D

var brain: RegraftBrain
var rest := 1.0
var deeds := 0


static func work_of(body: Node2D) -> Array:
	return [body.position, body.deeds]


func sense(distance: float, noise: float, target: Node) -> void:
	brain.set_key(&"distance", distance)
	brain.set_key(&"noise", noise)
	brain.set_key(&"target", target)
