extends RegraftAction

@export var text := ""


func _run() -> Status:
	npc.journal.append(text)
	return SUCCESS
