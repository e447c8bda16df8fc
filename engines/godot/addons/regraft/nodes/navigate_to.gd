extends "_navigation.gd"
## Moves to a node with the NPC's NavigationAgent, in 2D or 3D, and follows it if it moves. Fails if there is no way.

const LABEL := "{target}"
const ICON := "person-simple-walk"

@export var target: Node


func _destination() -> Variant:
	return target.get("global_position")
