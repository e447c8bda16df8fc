extends RegraftFunction
## How far the NPC is from a node, in pixels or metres. Nothing is further away than no node.

const OPTIONAL := ["target"]
const _FAR := 1e9

@export var target: Node


func _value() -> float:
	if (npc is Node2D and target is Node2D) or (npc is Node3D and target is Node3D):
		return npc.global_position.distance_to(target.global_position)
	if target:
		RegraftServer.warn("`distance_to`: %s and %s aren't both in 2D or both in 3D" % [npc.name, target.name])
	return _FAR
