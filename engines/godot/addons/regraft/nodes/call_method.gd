extends RegraftAction
## Calls a method, and waits for it if it awaits. Fails if it returns false.

const LABEL := "{method}({arguments})"
const ICON := "function"

@export var method := ""
## Numbers, texts in double quotes, true and false, with commas between them.
@export var arguments := ""
## The path from the NPC to the node that has the method. Left empty, it is the NPC.
@export var on := ""


func _run() -> Status:
	var node := npc.get_node_or_null(on) if on else npc
	if not node:
		return fail_and_warn("the NPC has no node at `%s`" % on)
	if not node.has_method(method):
		return fail_and_warn("%s has no method `%s`" % [node.name, method])
	var parser := JSON.new()
	if parser.parse("[%s]" % arguments) != OK:
		return fail_and_warn("its arguments can't be read: %s" % parser.get_error_message())
	# A call that is spread over the arguments reports a misfit as a script error, where `callv` would give null.
	var result: Variant = await Callable(node, method).bindv(parser.data).call()
	return fail("`%s` has returned false" % method) if is_same(result, false) else SUCCESS
