package data

import "github.com/fzr-lang/fzr/internal/kernel/facts"

// Mapping adds the values of some variables, as a JSON object. A table has them as A=c1 B=o2.
func (r *Rows) Mapping(names []string, values []facts.Value) {
	if r.next(); r.writer.Format == Table {
		for i, name := range names {
			r.appendText(name)
			r.text = append(r.text, '=')
			r.appendArgument(values[i])
			r.text = append(r.text, ' ')
		}
		return
	}
	start := len(r.text)
	json := Rows{writer: &Writer{Layout: Layout{Format: JSONLines}}, text: append(r.text, '{')}
	for i, name := range names {
		if i > 0 {
			json.text = append(json.text, ',')
		}
		json.text = append(appendJSONString(json.text, name), ':')
		json.appendArgument(values[i])
	}
	json.text = append(json.text, '}')
	if r.text = json.text; r.writer.Format != JSONLines {
		object := string(r.text[start:])
		r.text = r.text[:start]
		r.appendText(object)
	}
}
