extends RegraftAction

@export var target: Node2D


func _tick(_delta: float) -> Status:
	npc.position = target.position
	return RUNNING


func _abort() -> void:
	npc.journal.append("abort follow")
