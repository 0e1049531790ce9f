package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/lang"
)

// objects is the syntax of JSON: objects one after another, or in an array.
type objects struct {
	lines   bool // each is on a line, so that a broken one ends there too
	inArray bool

	sampled    int // records that the header was taken from
	sampledAll bool
}

// sniffJSON reads enough to tell JSON from a table.
func (r *Reader) sniffJSON() (bool, error) {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(r.Name), ".gz"))
	for {
		text := r.stream.text[skipFiller(r.stream.text):]
		inner, isArray := strings.CutPrefix(text, "[")
		inner = inner[skipFiller(inner):]
		switch {
		case inner != "" && isArray:
			return inner[0] == '{' || inner[0] == ']' || strings.Contains(extension, "json"), nil
		case inner != "" && !slices.Contains([]string{"/", "`", "``"}, inner): // these may be the start of filler
			return inner[0] == '{', nil
		case r.stream.ended:
			return isArray, nil
		}
		if err := r.more(); err != nil {
			return false, err
		}
	}
}

// skipFiller passes over what may stand between records: spaces, commas, comment
// lines and Markdown's fences.
func skipFiller(text string) (at int) {
	for at < len(text) {
		switch c := text[at]; {
		case c == ' ' || c == '\n' || c == '\t' || c == ',':
			at++
		case c != '{' && (strings.HasPrefix(text[at:], "//") || isFence(text[at:])):
			at, _ = lineEnd(text, at)
		default:
			return at
		}
	}
	return at
}

// sniffLines reads enough to tell JSON Lines, even if the first is broken.
func (r *Reader) sniffLines() (bool, error) {
	for {
		text := r.stream.text[skipFiller(r.stream.text):]
		first, rest, whole := strings.Cut(text, "\n")
		rest = strings.TrimLeft(rest, "\n")
		switch end, _ := extent(first); {
		case text[0] == '[':
			return false, nil
		case end >= 0:
			return true, nil
		case whole && rest != "" || r.stream.ended:
			return strings.HasPrefix(rest, "{") && !strings.HasSuffix(trim(first), "["), nil
		}
		if err := r.more(); err != nil {
			return false, err
		}
	}
}

// startJSON takes the header from the first records, and waits for only one.
func (r *Reader) startJSON() (err error) {
	list := &objects{sampledAll: true}
	if list.lines, err = r.sniffLines(); err != nil {
		return err
	}
	r.syntax = list
	seen := map[string]bool{}
	for i, span := range r.peekAhead(0) {
		record := Record{reader: r}
		if record.read(span, r.decimal); record.Err == nil {
			list.sampled++
		}
		for _, field := range record.Fields {
			if key := r.columns.identity(field.Name); !seen[key] && len(r.Header) < MaxFields {
				seen[key], r.Header = true, append(r.Header, field.Name)
			}
		}
		if i == 0 {
			r.headerLine, r.columns.nested = span.line, r.nestedNames(span)
		}
		if r.stream.live || i == lookahead-1 {
			r.headerLine, list.sampledAll = span.line, false
			break
		}
	}
	r.Header, r.places, _ = r.columns.match(r.Header) // a clash is the fault of a record
	r.decimal.settle('.')
	return nil
}

// nestedNames lists the members of the objects within a record, at any depth.
func (r *Reader) nestedNames(of span) []string {
	flat := Record{reader: newReader("", Options{Flatten: true})}
	flat.reader.syntax = r.syntax
	flat.read(of, decimal{})
	return slices.DeleteFunc(flat.names(), func(name string) bool { return !strings.Contains(name, ".") })
}

func (list *objects) cut(text string, last bool) (start, end, next int) {
	start = skipFiller(text)
	rest := text[start:]
	switch {
	case rest == "":
		return 0, 0, 0
	case !list.lines && (rest[0] == '[' && !list.inArray || rest[0] == ']' && list.inArray):
		list.inArray = !list.inArray
		return start, start, start + 1
	}
	length, _ := extentWithin(rest, list.lines)
	if length < 0 && !last {
		return 0, 0, 0
	} else if length < 0 {
		length = len(rest)
	}
	return start, start + length, start + length
}

func extent(text string) (length, deepest int) { return extentWithin(text, false) }

// extentWithin returns the length of the value that starts the text, or -1 if it
// goes on, and how deep it nests. On lines, one that is broken ends with its line.
func extentWithin(text string, lines bool) (length, deepest int) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\n' {
					i--
					break
				}
				if text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n' {
					i++
				}
			}
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			if depth--; depth < 0 && !lines {
				return max(i, 1), deepest
			} else if depth == 0 && (!lines || text[0] == '{' && endsRecord(text[i+1:])) {
				return i + 1, deepest
			}
		case ',':
			if depth == 0 && !lines {
				return i, deepest
			}
		case '\n':
			if depth == 0 || lines {
				return i, deepest
			}
		}
	}
	return -1, deepest
}

// endsRecord reports that an object is followed by the line's end, or by another.
func endsRecord(after string) bool {
	for i := range len(after) {
		if c := after[i]; c != ' ' && c != '\t' && c != ',' {
			return c == '\n' || c == '{'
		}
	}
	return false
}

func (list *objects) parse(r *Record) bool {
	if r.Fields, r.text = r.Fields[:0], strings.TrimRight(r.text, " \t,"); r.text == "" {
		return false
	}
	same := r.places != nil && r.members >= 0 // as in the record before, so the places still hold
	if r.Err = r.checkJSON(); r.Err == nil {
		same = r.addMembers("", gjson.Parse(r.text)) && same
	}
	if same && len(r.Fields) == r.members {
		return true
	}
	var err error
	r.members = len(r.Fields)
	if _, r.places, err = r.reader.columns.match(r.names()); err != nil {
		r.Err, r.members = r.Fault(nil, err), -1
	}
	return true
}

// addMembers makes a field of each, and reports whether the record before had the same
// names in their places. An object or a list that a column reaches into gives way to its own members.
func (r *Record) addMembers(prefix string, object gjson.Result) (same bool) {
	same = true
	previous := r.Fields[:max(0, r.members)]
	object.ForEach(func(key, value gjson.Result) bool {
		if key.Type == gjson.Number {
			key.Str = strconv.Itoa(int(key.Num))
		}
		i, name := len(r.Fields), prefix+key.Str
		if value.IsObject() && r.reader.opens(name) || value.IsArray() && r.reader.reaches(name) {
			same = r.addMembers(name+".", value) && same
			return r.Err == nil
		}
		if i == MaxFields {
			r.Err = r.Fault(nil, errTooWide)
			return false
		}
		same = same && i < len(previous) && previous[i].Name == name
		field := Field{Name: name, Text: value.Raw, JSON: value.Raw, offset: value.Index}
		if value.Type == gjson.String || value.Type == gjson.Null {
			field.Text = value.Str
		}
		r.Fields = append(r.Fields, field)
		return true
	})
	return same
}

func (r *Reader) opens(name string) bool {
	return r.options.Flatten && len(name) <= longestWords || r.reaches(name)
}

func (r *Reader) reaches(name string) bool {
	return len(r.columns.parents) > 0 && len(name) <= longestWords && r.columns.parents[nameKey(name)]
}

func (r *Record) checkJSON() error {
	if len(r.text) > lang.MaxNesting && strings.Count(r.text, "[")+strings.Count(r.text, "{") > lang.MaxNesting {
		if _, deepest := extentWithin(r.text, !strings.Contains(r.text, "\n")); deepest > lang.MaxNesting {
			return r.Fault(nil, fmt.Errorf("a record is limited to %d levels of nesting", lang.MaxNesting))
		}
	}
	if r.text[0] != '{' {
		return r.faultAt(0, fmt.Errorf(`a record is an object such as {"name": 1}, and this is %s`, shown(r.text)))
	}
	if gjson.Valid(r.text) {
		return nil
	}
	offset, cause := 0, errors.New("this is not valid JSON")
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(r.text), new(struct{}))); ok {
		offset, cause = max(int(syntax.Offset)-1, 0), fmt.Errorf("%w: %w", cause, syntax)
	}
	if slices.ContainsFunc([]string{"NaN", "Infinity"}, func(word string) bool { return strings.HasPrefix(r.text[offset:], word) }) {
		cause = errors.New("JSON has no NaN or Infinity; write null for no value")
	}
	if strings.HasSuffix(trim(r.text[:offset]), ",") && strings.IndexAny(r.text[offset:], "}]") == 0 {
		cause = errors.New("JSON takes no comma after the last item")
	}
	return r.faultAt(offset, cause)
}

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
