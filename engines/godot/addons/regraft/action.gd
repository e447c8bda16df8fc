class_name RegraftAction
extends "kind.gd"
## Something that an NPC does. Each run of it is a new instance, whose variables are in a saved game.
##
## Override [method _run], which can await, or [method _tick].

## What [member ticked] gives. Use that, so that the brain knows to tick the action.
signal tick_came(delta: float)

enum Status { SUCCESS = 1, FAILURE = 2, RUNNING = 3 }

const SUCCESS := Status.SUCCESS
const FAILURE := Status.FAILURE
const RUNNING := Status.RUNNING
const Coroutine := preload("coroutine.gd")
const SavedVariables := preload("saved_variables.gd")
## A float of 32 bits can't hold a sixtieth exactly, and a wait mustn't take a tick more for that.
const _TIME_SLACK := 0.0001
## What a script error gives in place of a status. The action is then aborted, and fails.
const _BROKEN := 0
const _UNSAVED: Array[StringName] = [
	&"npc", &"brain", &"is_resumed", &"elapsed", &"ticked", &"_coroutine", &"_alarms", &"_is_asleep"
]
## Godot gives no word when an object is freed, so an action that awaits one looks this often.
const _SECONDS_BETWEEN_LOOKS := 0.1

## While this is false, the action isn't interrupted by a guard, a swap or a reload.
var safe := true:
	set(value):
		if value != safe and is_instance_valid(brain):
			brain._rouse()
		safe = value
## For how long [method _run] has been running, in the brain's time.
var elapsed: float:
	get:
		# An action can free its own NPC, and the brain with it.
		if _started_at >= 0.0 and is_instance_valid(brain):
			elapsed = brain._now() - _started_at
		return elapsed
## For [method _run] to await. It comes with each of the brain's ticks after the first, and gives their delta.
var ticked: Signal:
	get:
		_wants_ticks = true
		_wake()
		return tick_came
## Whether it comes from a saved game. [method _run] then starts from its top, with the variables as they were.
var is_resumed := false

var _reason := ""
## What [method _run] has returned.
var _result: int = RUNNING
## Null until [method _run] has begun.
var _coroutine: Coroutine
var _alarms: Array[Alarm] = []
## The brain's time when [method _run] began.
var _started_at := -1.0
## The length and the end of the [method wait] that is going on.
var _last_wait := []
## The same, from a saved game, until the next wait.
var _wait_to_resume := []
## Whether the brain may be leaving out its ticks.
var _is_asleep := false
## Whether [member ticked] has been used since the last tick began.
var _wants_ticks := false


## One wait of [method until].
class Alarm:
	signal rang
	var due := 0.0


## Does the whole action, and gives [constant SUCCESS] or [constant FAILURE]. An abort cancels whatever it awaits.
func _run() -> Status:
	return fail_and_warn("its script has neither `_run` nor `_tick`")


## Does one tick of the action, and gives [constant RUNNING] to get another.
func _tick(delta: float) -> Status:
	if _result == RUNNING and not _coroutine:
		_begin()
	elif _result == RUNNING:
		tick_came.emit(delta)
		if _alarms:
			_ring_alarms()
	if _result == RUNNING and _coroutine.is_stuck():
		fail("what it awaited has been freed or killed")
		_result = _BROKEN
	return _result as Status


## Called if the action ends in any way other than by returning a result.
func _abort() -> void:
	pass


## Gives [constant FAILURE], and a reason that Regraft shows under "Why?".
func fail(reason: String) -> Status:
	_reason = reason
	return FAILURE


## The same, for a mistake in how the game is set up. The reason also goes to Godot's output, once.
func fail_and_warn(reason: String) -> Status:
	RegraftServer.warn("`%s` fails: %s" % [get_script().resource_path.get_file().get_basename(), reason])
	return fail(reason)


## Await it to let some of the brain's time pass, and at least one tick. After a load, a first wait that is as long as
## the one that was going on takes only the rest of that.
func wait(seconds: float) -> Variant:
	if seconds <= _TIME_SLACK * 2.0:
		return ticked
	var goes_on: bool = not _wait_to_resume.is_empty() and _wait_to_resume[0] == seconds
	_last_wait = _wait_to_resume if goes_on else [seconds, elapsed + seconds]
	_wait_to_resume = []
	return until(_last_wait[1])


## Await it to go on when [member elapsed] has reached [param seconds]. After a load, only the rest is waited for.
func until(seconds: float) -> Variant:
	var alarm := Alarm.new()
	alarm.due = seconds - _TIME_SLACK
	if elapsed >= alarm.due:
		return null
	_alarms.append(alarm)
	_wake()
	return alarm.rang


## As [method _tick]. In place of [constant RUNNING] it may give the brain's time until which it needs no tick.
func _tick_or_sleep(delta: float) -> Variant:
	_is_asleep = false
	_wants_ticks = false
	var status := _tick(delta)
	if status != RUNNING or _wants_ticks or tick_came.get_connections():
		return status
	_is_asleep = true
	var due := INF if _alarms else elapsed + _SECONDS_BETWEEN_LOOKS
	for alarm in _alarms:
		due = minf(due, alarm.due)
	return _started_at + due - _TIME_SLACK


func _wake() -> void:
	if _is_asleep and is_instance_valid(brain):
		_is_asleep = false
		brain._rouse()


func _ring_alarms() -> void:
	var now := elapsed
	for alarm: Alarm in _alarms.duplicate():
		if now >= alarm.due:
			_alarms.erase(alarm)
			_last_wait = []
			alarm.rang.emit()


func _begin() -> void:
	if _started_at < 0.0:
		_started_at = brain._now()
	_coroutine = Coroutine.new()
	var started: Variant = [null].map(_run.unbind(1))[0]
	if Coroutine.is_state(started):
		_coroutine.follow(started)
		started.completed.connect(_finish_later)
	else:
		_finish(started)


func _finish(result: Variant) -> void:
	# A script error gives 0 or null, and nothing would end a run that says it is still running.
	_result = result if result in [SUCCESS, FAILURE] else _BROKEN


func _finish_later(result: Variant) -> void:
	_finish(result)
	if is_instance_valid(brain):
		brain._rouse()


func _must_be_heard() -> bool:
	return not safe or _result != RUNNING


func _cancel() -> void:
	# It may not be freed at once, and mustn't hear of anything meanwhile.
	if _coroutine:
		_coroutine.stop()
	if _result not in [SUCCESS, FAILURE]:
		_abort()
	for connection in get_incoming_connections():
		connection["signal"].disconnect(connection.callable)


func _save_variables(nodes: Array) -> String:
	return SavedVariables.new(nodes).write(self, _UNSAVED)


func _load_variables(saved: String, nodes: Array) -> void:
	SavedVariables.new(nodes).read(self, saved)
	_wait_to_resume = _last_wait
	is_resumed = true
