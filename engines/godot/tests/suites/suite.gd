extends Node
## What the tests have in common. An error in Godot's output that no test expects fails the test.

## What the tests' own nodes have done.
var journal: Array[String] = []
var output: Output
var _failures: Array[String] = []


class Output:
	extends Logger
	var errors: Array[String] = []

	func _log_error(
		_f: String, _file: String, _l: int, code: String, why: String, _n: bool, _t: int, _s: Array
	) -> void:
		errors.append(code + why)


class Body:
	extends Node2D
	signal hit(by: Node, damage: int)
	var journal: Array[String]

	func greet(whom: String, times: int) -> void:
		await hit
		journal.append("greeted %s %d" % [whom, times])

	func refuse() -> bool:
		return false


func report(test: String) -> void:
	_failures.append_array(output.errors)
	output.errors.clear()
	print("FAILED %s: %s" % [test, "; ".join(_failures)] if _failures else "ok " + test)


func expect(actual: Variant, expected: Variant) -> void:
	if not is_same(actual, expected) and not (typeof(actual) == typeof(expected) and actual == expected):
		_failures.append("expected %s, got %s" % [expected, actual])


## Checks the journal since the last such check.
func expect_journal(expected: Array) -> void:
	expect(journal.duplicate(), expected)
	journal.clear()


func expect_error(part: String) -> void:
	var index := output.errors.find_custom(func(error: String) -> bool: return part in error)
	if index < 0:
		_failures.append("no error has `%s`" % part)
	else:
		output.errors.remove_at(index)


func marker(marker_name: String, at: Vector2 = Vector2.ZERO) -> Node2D:
	var node := Node2D.new()
	node.name = marker_name
	node.position = at
	add_child(node)
	return node


## A brain that is ticked by hand, unless `properties` say otherwise.
func spawn(tree: String, properties: Dictionary = {}, body: Node = null) -> RegraftBrain:
	if not body:
		body = Body.new()
		body.journal = journal
	body.name = "Npc%d" % get_child_count()
	var brain := RegraftBrain.new()
	brain.name = "Brain"
	brain.tree = tree
	brain.tick_mode = RegraftBrain.TickMode.BY_HAND
	for property: String in properties:
		brain.set(property, properties[property])
	body.add_child(brain)
	add_child(body)
	return brain


## A brain whose one slot holds `tree`.
func spawn_with(tree: String, properties: Dictionary = {}, body: Node = null) -> RegraftBrain:
	var brain := spawn("host", properties, body)
	brain.swap("Job", "jobs/" + tree)
	return brain


## Ticks are a quarter of a second.
func tick(brain: RegraftBrain, count: int = 1) -> int:
	var status := 0
	for index in count:
		Regraft.update()
		status = brain.tick(0.25)
	return status


func frames(count: int) -> void:
	for index in count:
		await get_tree().physics_frame


## Lets frames pass until `is_done` gives true, or ten seconds are over.
func until(is_done: Callable) -> void:
	var limit := Time.get_ticks_msec() + 10_000
	while not is_done.call() and Time.get_ticks_msec() < limit:
		await frames(1)
		OS.delay_msec(1)
	expect(is_done.call(), true)
