extends RegraftAction
## Waits until a node emits a signal. Fails if that node is freed.

const LABEL := "{signal_name}"
const ICON := "broadcast"
const OPTIONAL := ["from"]

@export var signal_name := ""
## Left empty, it is the NPC.
@export var from: Node
## A path from that node to the one that has the signal, such as `Hurtbox`.
@export var on := ""


func _run() -> Status:
	var node := from if from else npc
	if on:
		node = node.get_node_or_null(on)
	if not node:
		return fail_and_warn("there is no node at `%s`" % on)
	if not node.has_signal(signal_name):
		return fail_and_warn("%s has no signal `%s`" % [node.name, signal_name])
	await Signal(node, signal_name)
	return SUCCESS
