extends RegraftAction
## Awaits in each way, and notes in which of the brain's sixtieths of a second it goes on.


func _run() -> Status:
	await wait(0.5)
	_note()
	safe = false
	await npc.hit
	_note()
	safe = true
	await ticked
	_note()
	await wait(0.25)
	_note()
	await npc.hit
	return SUCCESS


func _note() -> void:
	npc.journal.append(str(roundi(elapsed * 60.0)))
