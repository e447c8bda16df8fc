extends RegraftAction
## Winds up, hits
## and recovers.

const LABEL := "{move}"

## What it is called.
@export var move := "cut"
@export_group("Outputs")
@export var damage := 0

var _victims: Array[Node] = []


func _run() -> Status:
	if is_resumed:
		npc.journal.append("resume %s at %s" % [move, _victims[0].name])
	else:
		npc.journal.append("start " + move)
	if _victims.is_empty():
		safe = false
		await until(0.5)
		npc.journal.append("hit")
		_victims.append(brain.get_key("target"))
		safe = true
	await until(1.0)
	damage = 7
	return SUCCESS


func _abort() -> void:
	npc.journal.append("abort " + move)
