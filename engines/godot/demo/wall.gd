@tool
extends StaticBody2D

@export var size := Vector2(40, 40):
	set(value):
		size = value
		queue_redraw()


func _ready() -> void:
	var collision := CollisionShape2D.new()
	collision.shape = RectangleShape2D.new()
	collision.shape.size = size
	collision.position = size / 2.0
	add_child(collision)


func outline() -> PackedVector2Array:
	return [position, position + size * Vector2.RIGHT, position + size, position + size * Vector2.DOWN]


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, size), Color("394152"))
