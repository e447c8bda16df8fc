class_name RegraftCondition
extends "kind.gd"
## A question that a tree asks the game. One instance answers for every NPC, so keep nothing in its variables.


func _test() -> bool:
	return false
