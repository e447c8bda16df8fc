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
	## Refers to the state that listens in its place, which Godot drops when the signal's object is freed.
	var listener: WeakRef
	## Refers to the coroutine that it is a part of.
	var owner: WeakRef
	## The signal's value, if that came while the coroutine was stopped.
	var held_back := []

	## False if the function's own object has been freed.
	func can_resume() -> bool:
		return state.is_valid(true)

	func is_stuck() -> bool:
		var sender := source.get_object()
		var is_killed_tween: bool = sender is Tween and not sender.is_valid()
		return is_killed_tween or not listener.get_ref() or not can_resume()


static func is_state(value: Variant) -> bool:
	return is_instance_valid(value) and value.get_class() == "GDScriptFunctionState"


## It gets an id, because Godot leaks the objects in the variables of a coroutine that it drops.
static func _listen(source: Signal, wait_id: int) -> void:
	var value: Variant = await source
	var wait: Wait = instance_from_id(wait_id)
	if not wait.can_resume():
		return
	var coroutine: Object = wait.owner.get_ref()
	if coroutine:
		coroutine._resume(wait, value)
	else:
		[value].map(wait.resume)


## Takes over whatever [param state] awaits.
func follow(state: Object) -> void:
	for connection in state.get_incoming_connections():
		var wait := Wait.new()
		wait.state = state
		wait.source = connection["signal"]
		wait.resume = connection.callable
		wait.owner = weakref(self)
		wait.source.disconnect(wait.resume)
		var listener: Object = [wait.source].map(_listen.bind(wait.get_instance_id()))[0]
		# A function of another object outlives the action, and so must its wait.
		listener.set_meta(&"wait", wait)
		wait.listener = weakref(listener)
		_waits.append(wait)
		if is_state(wait.source.get_object()):
			follow(wait.source.get_object())


## Nothing is resumed from now on, until this is freed with its action.
func stop() -> void:
	_is_stopped = true


## Whether it waits for a signal that can never come, or for a function whose object has been freed.
func is_stuck() -> bool:
	for wait in _waits:
		if wait.is_stuck():
			return true
	return false


func _resume(wait: Wait, value: Variant) -> void:
	if _is_stopped:
		wait.held_back = [value]
		return
	_waits.erase(wait)
	var next: Variant = [value].map(wait.resume)[0]
	if is_state(next):
		follow(next)


## The action's own functions have ended with it. Those of other objects go on.
func _notification(what: int) -> void:
	if what != NOTIFICATION_PREDELETE:
		return
	for wait in _waits:
		var listener: Object = wait.listener.get_ref()
		if wait.can_resume() and wait.held_back:
			wait.resume.call_deferred(wait.held_back[0])
		elif not wait.can_resume() and listener:
			for connection in listener.get_incoming_connections():
				connection["signal"].disconnect(connection.callable)
