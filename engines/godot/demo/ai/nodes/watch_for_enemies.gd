extends RegraftService
## Writes the player while that is in the guard's cone, and none otherwise. Walls block the view.

const LABEL := "→ {found}"
const ICON := "binoculars"

@export var distance := 5.0  ## In metres.
@export var angle := 100.0  ## The cone's width, in degrees.
@export_group("Outputs")
@export var found: Node2D
@export var last_seen := Vector2.ZERO


func _tick() -> void:
	npc.cone_length = distance * Guard.METRE
	npc.cone_angle = deg_to_rad(angle)
	var player: Player = npc.get_node("../Player")
	var offset: Vector2 = player.position - npc.position
	var is_ahead: bool = absf(angle_difference(npc.facing, offset.angle())) < npc.cone_angle / 2.0
	var is_in_view: bool = (is_ahead or found) and offset.length() < npc.cone_length
	found = player if is_in_view and player.health > 0 and npc.can_see(player.position) else null
	if found:
		last_seen = player.position
