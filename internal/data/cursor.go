package data

import (
	"strings"

	"github.com/tidwall/gjson"
)

// A cursor reads lists of lists in valid JSON. Nested calls of gjson's ForEach
// would pass over each inner list twice, and a list of facts is little else.
type cursor struct {
	text string
	at   int
}

// peek moves to the next item or closing bracket, and returns its first byte.
func (c *cursor) peek() byte {
	for c.text[c.at] <= ' ' || c.text[c.at] == ',' {
		c.at++
	}
	return c.text[c.at]
}

// take moves past a bracket, if that comes next.
func (c *cursor) take(bracket byte) bool {
	if c.peek() != bracket {
		return false
	}
	c.at++
	return true
}

// item moves past the item that peek has found, and returns it as it is written.
func (c *cursor) item() string {
	rest, length := c.text[c.at:], 1
	switch rest[0] {
	case '"':
		for ; rest[length] != '"'; length++ {
			if rest[length] == '\\' {
				length++
			}
		}
		length++
	case '[', '{':
		length, _ = extent(rest)
	default:
		length = strings.IndexAny(rest, ",] \t\r\n")
	}
	c.at += length
	return rest[:length]
}

// unquoted returns the text of a JSON string.
func unquoted(item string) string {
	for i := range len(item) {
		if item[i] == '\\' {
			return gjson.Parse(item).Str
		}
	}
	return item[1 : len(item)-1]
}
