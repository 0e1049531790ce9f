package data

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// spillSize is how much text Rows holds before it writes a list of facts as it goes.
const spillSize = 1 << 20

// Facts adds a list of facts, shaped as a record's are. A table is for people, and has them as a model does.
func (r *Rows) Facts(list iter.Seq[plan.Fact]) {
	r.next()
	w, opening, closing := r.writer, "[", "]"
	quoted, separator := w.Format == CSV || w.Format == TSV, ","
	if w.Format == Table {
		separator = ", "
	}
	json := Rows{writer: &Writer{Layout: Layout{Format: JSONLines}}}
	for fact := range list {
		if quoted && opening == "[" { // now that the cell will hold quotes
			opening, closing = `"[`, `]"`
		}
		r.text, opening = append(r.text, opening...), separator
		if w.Format == Table {
			r.appendText(spellFact(fact))
		} else if json.text = json.text[:0]; quoted {
			json.appendFact(fact)
			r.appendQuoted(json.text)
		} else {
			json.appendFact(fact)
			r.text = append(r.text, json.text...)
		}
		if len(r.text) > spillSize && r.Turn != nil && !r.spill() {
			return
		}
	}
	if opening == "[" {
		r.text = append(r.text, '[')
	}
	r.text = append(r.text, closing...)
}

func (r *Rows) appendFact(fact plan.Fact) {
	r.text = appendJSONString(append(r.text, '['), fact.Relation.Name)
	for i, arg := range fact.Args {
		r.text = append(r.text, ',')
		r.appendArgument(fact.Relation.Columns[i].Shown(arg))
	}
	if fact.Degree < 1 {
		r.text = append(r.text, `,{"degree":`...)
		r.appendNumber(fact.Degree)
		r.text = append(r.text, '}')
	}
	r.text = append(r.text, ']')
}

// appendQuoted adds to a cell of CSV whose quote is open.
func (r *Rows) appendQuoted(text []byte) {
	if r.writer.Terminal {
		text = []byte(lang.Printable(string(text)))
	}
	for _, c := range text {
		if r.text = append(r.text, c); c == '"' {
			r.text = append(r.text, c)
		}
	}
}

func spellFact(fact plan.Fact) string {
	if fact.Degree < 1 {
		return fmt.Sprintf("%s with %.6g", fact.Atom(), fact.Degree)
	}
	return fact.Atom()
}

// spill writes the text so far, which ends within a row. It reports false if that fails, and Write then says why.
func (r *Rows) spill() bool {
	if r.err == nil {
		r.err = r.Turn()
	}
	if r.err == nil {
		r.err = r.writer.write(r.text)
	}
	r.text, r.start = r.text[:0], -1
	return r.err == nil
}

// alignPart is align for text that may start and end within a row.
func (w *Writer) alignPart(text []byte) []byte {
	var rest []byte // of the row that is begun
	if len(text) > 0 && w.midRow {
		end := bytes.IndexByte(text, '\n') + 1
		if end == 0 {
			end = len(text)
		}
		rest, text, w.midRow = bytes.ReplaceAll(text[:end], []byte("\t"), []byte("  ")), text[end:], text[end-1] != '\n'
	}
	aligned := w.align(text)
	if len(text) > 0 && text[len(text)-1] != '\n' {
		aligned, w.midRow = aligned[:len(aligned)-1], true
	}
	return append(rest, aligned...)
}
