extends "suite.gd"
## A game that runs from the project's files.

const SWING := "res://ai/jobs/swing.tree.json"


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func test_exports_become_declared_parameters() -> void:
	var nodes: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://ai/godot.nodes.json")).nodes
	expect([nodes.swing.help, nodes.swing.label], ["Winds up, hits and recovers.", "{move}"])
	expect(nodes.swing.params.move, {"type": "string", "default": "cut", "help": "What it is called."})
	expect(nodes.swing.params.damage, {"type": "int", "direction": "out"})
	expect([nodes.roll_call.params.nodes.type, nodes.reach.returns], ["list<entity>", "float"])


func test_a_save_reaches_the_game_in_the_middle_of_an_action() -> void:
	var brain := spawn_with("swing", {"keys/word": "kept"})
	var witness := spawn_with("swing")
	tick(brain)
	var before := FileAccess.get_file_as_string(SWING)
	_write(SWING, before.replace('"children": [', '"children": ["broken"'))
	await until(func() -> bool: return not output.errors.is_empty())
	expect_error("res://ai/jobs/swing.tree.json:")
	output.errors.clear()

	var added := ', { "id": "new", "kind": "note", "args": { "text": "added" } }'
	_write(SWING, before.insert(before.rfind("]"), added))
	await until(func() -> bool: return tick(witness) != 0 and "added" in journal)
	journal.clear()
	expect(tick(brain, 4), RegraftAction.SUCCESS)
	expect_journal(["hit", "added"])
	expect(brain.get_key("word"), "kept")
	_write(SWING, before)


func test_regraft_sees_npcs_nodes_and_reasons_by_name() -> void:
	var brain := spawn_with("mishap", {"keys/word": "give up", "keys/target": marker("Cellar door"), "tick_mode": 0})
	var names := Array(DirAccess.get_files_at("res://ai/.regraft"))
	var file: String = names.filter(func(found: String) -> bool: return str(OS.get_process_id()) in found)[0]
	var game: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://ai/.regraft/" + file))
	var peer := StreamPeerTCP.new()
	peer.connect_to_host("127.0.0.1", int(game.address.get_slice(":", 1)))
	await until(func() -> bool: return peer.poll() == OK and peer.get_status() == peer.STATUS_CONNECTED)
	peer.put_data(('{"version": 1, "token": "%s"}\n' % game.token).to_utf8_buffer())
	var heard := [""]
	var has_heard := func(text: String) -> bool:
		heard[0] += peer.get_utf8_string(peer.get_available_bytes())
		return text in heard[0]
	await until(has_heard.bind('"name":"%s"' % brain.get_parent().name))
	peer.put_data(('{"follow": %d}\n' % brain.get_instance_id()).to_utf8_buffer())
	await until(has_heard.bind("Cellar door"))
	await until(has_heard.bind("it is too heavy"))
