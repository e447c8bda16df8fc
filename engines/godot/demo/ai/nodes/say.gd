extends RegraftAction
## Says something.

const LABEL := "{text}"
const ICON := "chat-circle-dots"

@export var text := ""
@export var seconds := 1.0


func _run() -> Status:
	npc.speech = text
	await until(seconds)
	npc.speech = ""
	return SUCCESS


func _abort() -> void:
	npc.speech = ""
