extends RegraftAction
## A blow that can't be called off, and then a recovery that can.

const LABEL := "{target}"
const ICON := "sword"

@export var target: Player
@export var damage := 20

var _has_struck := false


func _run() -> Status:
	while not _has_struck:
		safe = false
		npc.attack = elapsed
		await ticked
		_has_struck = elapsed >= 1.0
		if _has_struck and npc.position.distance_to(target.position) < 1.5 * Guard.METRE:
			target.health -= damage
	safe = true
	npc.attack = 0.0
	await until(1.5)
	return SUCCESS


func _abort() -> void:
	npc.attack = 0.0
