extends RegraftAction
## Awaits more than once, and through other functions.

@export var how := ""

var _journal: Array[String]


func _run() -> Status:
	_journal = npc.journal
	if how == "combo":
		for seconds: float in [0.5, 2.5, 2.75]:
			await until(seconds)
		return SUCCESS
	await npc.renamed
	match how:
		"itself":
			_journal.append("hit for %d" % (await npc.hit)[1])
		"helper":
			await _take_a_hit()
		"npc":
			await npc.greet("you", 1)
		"guest":
			await brain.get_key("target").get_child(0).wait_for(npc.hit)
		"tween":
			var tween: Tween = brain.get_key("target").create_tween()
			tween.tween_interval(100.0)
			await tween.finished
		"frames":
			while true:
				await npc.get_tree().physics_frame
		"commit":
			await npc.hit
			safe = false
			await wait(0.5)
		"door":
			await _wait_for_the_door()
	_journal.append("done")
	return SUCCESS


func _abort() -> void:
	_journal.append("abort")


func _take_a_hit() -> void:
	await npc.renamed
	_journal.append("hit for %d" % (await npc.hit)[1])


func _wait_for_the_door() -> void:
	await npc.renamed
	await brain.get_key("target").renamed
