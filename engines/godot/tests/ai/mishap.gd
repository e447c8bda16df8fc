extends RegraftAction

@export var how := ""

var _nothing := []
var _journal: Array[String]


func _run() -> Status:
	_journal = npc.journal
	match how:
		"error":
			print(_nothing[1])
		"error after await":
			await ticked
			print(_nothing[1])
		"await":
			await brain.get_key("target").renamed
		"free":
			npc.free()
		"meddle":
			brain.set_key("count", brain.get_key("count") + 1)
			_journal.append("count %d" % brain.get_key("count"))
			brain.tick(1.0)
			brain.save_state()
			brain.abort()
		"give up":
			return fail("it is too heavy")
	await wait(100.0)
	return SUCCESS


func _abort() -> void:
	_journal.append("abort")
