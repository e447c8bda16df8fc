extends RegraftAction

@export var nodes: Array[Node2D] = []


func _run() -> Status:
	for node in nodes:
		npc.journal.append(String(node.name))
	return SUCCESS
