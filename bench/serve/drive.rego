# drive.fzr in Rego. Each relation is an object, so every step is a look-up by key.
package drive

default allowed := false

allowed if {
	input.action in {"read", "write"}
	not data.blocked[input.user]
	may
}

items := graph.reachable(data.parent, [input.document])

groups := graph.reachable(data.subgroup, data.member[input.user])

may if {
	owned := data.owner[input.user]
	some item in owned
	items[item]
} else if {
	input.action == "read"
	some item in items
	some group in data.viewer[item]
	groups[group]
}
