extends RegraftCondition


func _test() -> bool:
	await npc.get_tree().physics_frame
	return true
