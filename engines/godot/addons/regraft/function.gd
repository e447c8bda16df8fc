class_name RegraftFunction
extends "kind.gd"
## A function for expressions. Its exports are its arguments, in their order. One instance serves every NPC.


## Override it with the type that it returns, such as [code]-> float[/code].
func _value() -> Variant:
	return null
