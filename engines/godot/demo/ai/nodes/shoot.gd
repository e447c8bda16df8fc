extends RegraftAction
## Shoots an arrow, which hurts unless a wall is in the way.

const LABEL := "{target}"
const ICON := "target"

@export var target: Player
@export var damage := 10


func _run() -> Status:
	while elapsed < 1.0:
		npc.facing = npc.position.angle_to_point(target.position)
		npc.attack = elapsed
		await ticked
	npc.attack = 0.0
	if not npc.can_see(target.position):
		return fail("a wall was in the way")
	target.health -= damage
	return SUCCESS


func _abort() -> void:
	npc.attack = 0.0
