class_name Player
extends CharacterBody2D

const SPEED := 140.0
const REACH := 44.0

var health := 100


func _physics_process(_delta: float) -> void:
	velocity = Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * (SPEED if health > 0 else 0.0)
	move_and_slide()
	position = position.clamp(Vector2(12, 52), Vector2(948, 588))
	queue_redraw()


func stab() -> void:
	for guard: Guard in get_tree().get_nodes_in_group("guards"):
		if health > 0 and guard.position.distance_to(position) < REACH:
			guard.health -= 40
			guard.brain.fire("noise", {at = position})


func _draw() -> void:
	draw_circle(Vector2.ZERO, 11.0, Color("5aa9ff") if health > 0 else Color.GRAY)
	draw_rect(Rect2(-14, 16, 0.28 * maxi(health, 0), 3), Color("6fd08c"))
