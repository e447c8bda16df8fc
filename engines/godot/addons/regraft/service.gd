class_name RegraftService
extends "kind.gd"
## Work that repeats while its branch runs. One instance serves every NPC, so keep what lasts in its outputs.


func _tick() -> void:
	pass
