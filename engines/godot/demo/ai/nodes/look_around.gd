extends RegraftAction
## Turns to one side and then to the other.

const LABEL := "{seconds} s"
const ICON := "eye"

@export var seconds := 2.0


func _run() -> Status:
	while elapsed < seconds:
		var delta: float = await ticked
		npc.facing += cos(elapsed / seconds * TAU) * TAU * 1.5 / seconds * delta
	return SUCCESS
