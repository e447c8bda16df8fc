extends RegraftAction

var dice: RandomNumberGenerator


func _run() -> Status:
	if not is_resumed:
		dice = RandomNumberGenerator.new()
	await wait(1.0)
	return SUCCESS
