extends RegraftAction
## Plays an animation to its end. If it has markers whose names start with `safe` or `unsafe`, they say where it can
## be interrupted.

const LABEL := "{animation}"
const ICON := "film-strip"

@export var animation := ""
## For an animation with no such markers: it can't be interrupted before this many seconds of it have played.
@export var safe_after := 0.0
@export var speed := 1.0
## The AnimationPlayer's path from the NPC. Left empty, it is the first one under the NPC.
@export var player := ""

var _position := 0.0
var _has_finished := false


func _run() -> Status:
	var animator := _find_player()
	if not animator:
		return fail_and_warn("the NPC has no such AnimationPlayer")
	if not animator.has_animation(animation):
		return fail_and_warn("there is no animation `%s`" % animation)
	var playing := animation
	animator.animation_finished.connect(_on_finished)
	animator.play(playing, -1.0, speed, speed < 0.0)
	if is_resumed or speed >= 0.0:
		animator.seek(_position, true, true)
	while not _has_finished:
		if not is_instance_valid(animator) or animator.current_animation != playing:
			return fail("something else has stopped the animation")
		_position = animator.current_animation_position
		safe = _is_safe_in(animator.get_animation(playing))
		await ticked
	return SUCCESS


func _abort() -> void:
	var animator := _find_player()
	if animator and animator.current_animation == animation:
		animator.stop(true)


func _find_player() -> AnimationPlayer:
	if player:
		return npc.get_node_or_null(player) as AnimationPlayer
	var found := npc.find_children("*", "AnimationPlayer", true, false)
	return found[0] if found else null


func _on_finished(finished: StringName) -> void:
	_has_finished = _has_finished or finished == animation


func _is_safe_in(clip: Animation) -> bool:
	# Animations have markers from Godot 4.4 on. They come in the order of their times.
	var markers: Array = clip.call("get_marker_names") if clip.has_method("get_marker_names") else []
	markers = markers.filter(func(marker: String) -> bool: return marker.trim_prefix("un").begins_with("safe"))
	if markers.is_empty():
		return _position >= safe_after
	var is_safe: bool = markers[0].begins_with("unsafe")
	for marker: String in markers:
		if clip.call("get_marker_time", marker) <= _position:
			is_safe = marker.begins_with("safe")
	return is_safe
