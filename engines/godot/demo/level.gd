extends Node2D
## The rules: take the gold. It also makes the navigation mesh, and saves the game.

const HELP := "Arrows: sneak to the gold    Click: throw a stone    Space: stab    S: save    L: load    R: again"
const HEARING := 280.0

var _saved := {}
var _noise_at := Vector2.ZERO
var _noise_age := 1.0

@onready var _player: Player = $Player


func _ready() -> void:
	Regraft.reset_world()
	var geometry := NavigationMeshSourceGeometryData2D.new()
	geometry.add_traversable_outline([Vector2(0, 40), Vector2(960, 40), Vector2(960, 600), Vector2(0, 600)])
	for wall in $Walls.get_children():
		geometry.add_obstruction_outline(wall.outline())
	var mesh := NavigationPolygon.new()
	mesh.agent_radius = 18.0
	NavigationServer2D.bake_from_source_geometry_data(mesh, geometry)
	$Navigation.navigation_polygon = mesh


func _process(delta: float) -> void:
	_noise_age += delta
	if _player.position.distance_to($Gold.position) < 24.0:
		$Gold.hide()
	queue_redraw()


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	if event is InputEventMouseButton:
		make_noise(get_global_mouse_position())
	elif event is InputEventKey:
		match event.keycode:
			KEY_SPACE:
				_player.stab()
			KEY_S:
				save_game()
			KEY_L:
				load_game()
			KEY_R:
				get_tree().reload_current_scene()


func make_noise(at: Vector2) -> void:
	_noise_at = at
	_noise_age = 0.0
	for guard: Guard in get_tree().get_nodes_in_group("guards"):
		if guard.position.distance_to(at) < HEARING:
			guard.brain.fire("noise", {at = at})


func save_game() -> void:
	_saved = {brains = Regraft.save_game(), bodies = {}, has_gold = not $Gold.visible}
	for body in get_tree().get_nodes_in_group("guards") + [_player]:
		_saved.bodies[body.name] = [body.position, body.health]


func load_game() -> void:
	if _saved and Regraft.load_game(_saved.brains):
		$Gold.visible = not _saved.has_gold
		for body in get_tree().get_nodes_in_group("guards") + [_player]:
			body.position = _saved.bodies[body.name][0]
			body.health = _saved.bodies[body.name][1]


func _draw() -> void:
	for post in $Posts.get_children():
		draw_circle(post.position, 3.0, Color(1, 1, 1, 0.25))
	if _noise_age < 0.6:
		draw_arc(_noise_at, HEARING * _noise_age / 0.6, 0.0, TAU, 64, Color(1, 1, 1, 0.6 - _noise_age), 2.0, true)
	var text := HELP
	if _player.health <= 0:
		text = "They have got you. Press L or R."
	elif not $Gold.visible:
		text = "The gold is yours. Press R to play again."
	draw_string(ThemeDB.fallback_font, Vector2(0, 26), text, HORIZONTAL_ALIGNMENT_CENTER, 960, 17)
