extends "_navigation.gd"
## Moves to a point with the NPC's NavigationAgent2D. Fails if there is no way.

const LABEL := "{point}"
const ICON := "map-pin"

@export var point := Vector2.ZERO


func _destination() -> Variant:
	return point
