extends RegraftAction
## Awaits more than once, and through other functions.

@export var how := ""

var _journal: Array[String]


func _run() -> Status:
	_journal = npc.journal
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
