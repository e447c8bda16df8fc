extends RegraftService

@export var target: Node2D
@export_group("Outputs")
@export var at := Vector2.ZERO


func _tick() -> void:
	at = target.position
