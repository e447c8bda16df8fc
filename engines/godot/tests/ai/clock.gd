extends RegraftAction

@export_group("Outputs")
@export var ticks := 0
@export var frame := ""


func _tick(_delta: float) -> Status:
	ticks += 1
	frame = "physics" if Engine.is_in_physics_frame() else "process"
	return RUNNING
