extends "res://addons/regraft/nodes/navigate_to_2d.gd"
## Walks to a place, at a speed in metres a second. With 0, it strolls.


func _speed() -> float:
	return (speed if speed else 2.0) * Guard.METRE
