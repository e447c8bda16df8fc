class_name Guard
extends CharacterBody2D
## A guard's body. All that it decides is in its brain's tree.

## The trees speak of metres.
const METRE := 40.0
const WALLS := 1

@export var colour := Color("e8a04c")

var facing := 0.0
var speech := ""
## How far a blow or a shot has come, from 0 to 1.
var attack := 0.0
var cone_length := 0.0
var cone_angle := 0.0
var health: int:
	get:
		return brain.get_key("health")
	set(value):
		brain.set_key("health", value)

@onready var brain: RegraftBrain = $Brain


func _physics_process(delta: float) -> void:
	if velocity:
		facing = lerp_angle(facing, velocity.angle(), 10.0 * delta)
	queue_redraw()


## The place, or where a wall is in the way to it.
func sight_towards(place: Vector2) -> Vector2:
	var ray := PhysicsRayQueryParameters2D.create(position, place, WALLS)
	return get_world_2d().direct_space_state.intersect_ray(ray).get("position", place)


func can_see(place: Vector2) -> bool:
	return sight_towards(place) == place


func _draw() -> void:
	var enemy: Node2D = brain.get_key("enemy")
	var tint := Color("ff5a5a") if enemy else Color("ffd75a") if brain.get_key("is_alert") else Color.WHITE
	var edge := Vector2.ZERO
	for step in 41:
		var direction := Vector2.from_angle(facing + cone_angle * (step / 40.0 - 0.5))
		var next := sight_towards(position + direction * cone_length) - position
		draw_primitive([Vector2.ZERO, edge, next], [Color(tint, 0.1)], [])
		edge = next
	if enemy and attack > 0.0:
		var aim := enemy.position - position
		draw_line(aim * maxf(attack - 0.2, 0.0), aim * attack, Color.WHITE, 3.0, true)
	draw_circle(Vector2.ZERO, 12.0, colour)
	draw_line(Vector2.ZERO, Vector2.from_angle(facing) * 12.0, Color.BLACK, 2.0, true)
	draw_rect(Rect2(-14, 16, 0.28 * maxi(health, 0), 3), Color("6fd08c"))
	draw_string(ThemeDB.fallback_font, Vector2(-80, -20), speech if speech else name, HORIZONTAL_ALIGNMENT_CENTER, 160)
