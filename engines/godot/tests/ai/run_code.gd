extends RegraftAction
## Does what a test has put into its NPC's metadata.


func _run() -> Status:
	if npc.has_meta("after_hit"):
		await npc.hit
	npc.get_meta("code").call()
	await wait(100.0)
	return SUCCESS


func _abort() -> void:
	npc.get_meta("on_abort", npc.get_name).call()
