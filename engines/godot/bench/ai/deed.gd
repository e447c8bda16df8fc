extends RegraftAction


func _tick(_delta: float) -> Status:
	npc.deeds += 1
	return SUCCESS
