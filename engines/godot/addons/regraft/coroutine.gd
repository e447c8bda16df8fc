extends RefCounted
## An action's [code]_run[/code] while it awaits, with the functions that it awaits in turn.
##
## Each await makes a new state object, which Godot shows only to whoever resumes the last one. So this takes the
## states' places at their signals, and resumes them itself. It can then hold them back, and knows when one is stuck.
## GDScript gives a state only to a native caller, which is why these calls go through [method Array.map].

var _waits: Array[Wait] = []
var _is_stopped := false


## One function that awaits a signal.
class Wait:
	var state: Object
	var source: Signal
	## What the signal would have called.
	var resume: Callable
	## Refers to the coroutine that listens in its place, which Godot drops when the signal's object is freed.
	var listener: WeakRef
	var has_come := false
	var value: Variant


static func is_state(value: Variant) -> bool:
	return is_instance_valid(value) and value.get_class() == "GDScriptFunctionState"


## Takes over whatever [param state] awaits.
func follow(state: Object) -> void:
	for connection in state.get_incoming_connections():
		var wait := Wait.new()
		wait.state = state
		wait.source = connection["signal"]
		wait.resume = connection.callable
		wait.source.disconnect(wait.resume)
		wait.listener = weakref([wait.source].map(_listen.bind(wait.get_instance_id()))[0])
		_waits.append(wait)
		if is_state(wait.source.get_object()):
			follow(wait.source.get_object())


## Nothing is resumed from now on, until this is freed with its action.
func stop() -> void:
	_is_stopped = true


## Whether it waits for a signal that can never come, or for a function whose object has been freed.
func is_stuck() -> bool:
	for wait in _waits:
		if not wait.listener.get_ref() or not wait.state.is_valid(true):
			return true
	return false


## It gets an id, because Godot leaks the objects in the variables of a coroutine that it drops.
func _listen(source: Signal, wait_id: int) -> void:
	var value: Variant = await source
	var wait: Wait = instance_from_id(wait_id)
	wait.value = value
	wait.has_come = true
	if _is_stopped or not wait.state.is_valid(true):
		return
	_waits.erase(wait)
	var next: Variant = [value].map(wait.resume)[0]
	if is_state(next):
		follow(next)


## The action's own functions have ended with it. Those of other objects go on as if nothing had come between.
func _notification(what: int) -> void:
	if what != NOTIFICATION_PREDELETE:
		return
	for wait in _waits:
		if not wait.state.is_valid(true):
			continue
		if wait.has_come:
			wait.resume.call_deferred(wait.value)
		elif wait.source.get_object():
			wait.source.connect(wait.resume, CONNECT_ONE_SHOT)
