extends Node
## Times whole frames of guards, with brains and as a state machine. The two take turns, and must do the same work.

const Body := preload("body.gd")
const StateMachine := preload("state_machine.gd")
const TREES := {guard = "Moving with a ready-made node", scripted_guard = "Moving with a script"}
const ROUNDS := 9
const FRAMES_IN_A_ROUND := 32
## For each case: in every how many frames a guard's senses are written, and one in how many guards is near the player.
const CASES := {"every frame, all near": [1, 1], "every 8th frame, all near": [8, 1], "every 8th, 5% near": [8, 20]}


## What all guards sense. Where every brain is written in each frame, that is done through a crowd.
class Senses:
	var distances := PackedFloat32Array()
	var noises := PackedFloat32Array()
	var targets: Array[Node] = []
	var _crowd: RegraftCrowd

	func _init(bodies: Array[Body]) -> void:
		_crowd = RegraftCrowd.of(bodies.map(func(body: Body) -> RegraftBrain: return body.brain))
		distances.resize(bodies.size())
		noises.resize(bodies.size())
		targets.resize(bodies.size())

	func write() -> void:
		_crowd.set_key(&"distance", distances)
		_crowd.set_key(&"noise", noises)
		_crowd.set_key(&"target", targets)


func _ready() -> void:
	# A power of two, so that both sides' timers end in the same frame.
	Engine.physics_ticks_per_second = 64
	for tree: String in TREES:
		print(TREES[tree])
		for count: int in [1000, 10_000]:
			for title: String in CASES:
				await _compare(tree, title, count, CASES[title][0], CASES[title][1])
	get_tree().quit()


func _compare(tree: String, title: String, count: int, period: int, spacing: int) -> void:
	var sides: Array[Node] = [_crowd(count, spacing, tree), _crowd(count, spacing, "")]
	var times := [[], []]
	for turn in ROUNDS:
		for side in 2:
			times[side].append(await _time(sides[side], turn * FRAMES_IN_A_ROUND, period, spacing))
	var work := sides.map(func(side: Node) -> Array: return side.get_children().map(Body.work_of))
	if work[0] != work[1]:
		push_error("The two sides have done different work.")
		get_tree().quit(1)
	for side in 2:
		times[side].sort()
		sides[side].free()
	var ours: float = times[0][ROUNDS >> 1]
	var theirs: float = times[1][ROUNDS >> 1]
	print("%6d  %-26s  Regraft %6.2f ms  machine %6.2f ms  ratio %.2f" % [count, title, ours, theirs, ours / theirs])


## With no tree, they are state machines.
func _crowd(count: int, spacing: int, tree: String) -> Node:
	var crowd := Node.new()
	for index in count:
		var body: Body = Body.new() if tree else StateMachine.new()
		body.rest = 1.0 if index % spacing == 0 else 64.0
		if tree:
			body.brain = RegraftBrain.new()
			body.brain.tree = tree
			body.brain.set_key("rest", body.rest)
			body.add_child(body.brain)
		crowd.add_child(body)
	add_child(crowd)
	_switch(crowd, false)
	return crowd


func _switch(crowd: Node, is_on: bool) -> void:
	for body: Body in crowd.get_children():
		if body.brain:
			body.brain.active = is_on
		else:
			body.set_physics_process(is_on)


## Milliseconds for each frame.
func _time(crowd: Node, first_frame: int, period: int, spacing: int) -> float:
	var bodies: Array[Body] = []
	bodies.assign(crowd.get_children())
	var senses := Senses.new(bodies) if period == 1 and bodies[0].brain else null
	await get_tree().process_frame
	_switch(crowd, true)
	var start := Time.get_ticks_usec()
	for frame in range(first_frame, first_frame + FRAMES_IN_A_ROUND):
		for index in range(frame % period * spacing, bodies.size(), period * spacing):
			var distance := absf((frame * 4 + index * 997) % 4096 - 2048.0) * 50.0 / 2048.0
			var noise := (frame + index * 389) % 1024 / 1024.0
			var target := self if distance < 30.0 else null
			if senses:
				senses.distances[index] = distance
				senses.noises[index] = noise
				senses.targets[index] = target
			else:
				bodies[index].sense(distance, noise, target)
		if senses:
			senses.write()
		await get_tree().process_frame
	var time := Time.get_ticks_usec() - start
	_switch(crowd, false)
	return time / 1000.0 / FRAMES_IN_A_ROUND
