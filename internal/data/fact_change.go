package data

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// JSONFacts reads a record's list "facts", or an object with its lists by relation. It passes over nothing.
func (b *Binder) JSONFacts(text string) (list []Fact, err error) {
	b.Skip = nil
	switch text = trim(text); {
	case !utf8.ValidString(text):
		return nil, errors.New("the facts are not in UTF-8")
	case !isJSON(text):
		return nil, errFactShape
	case text[0] != '{':
		return b.wholeList(text, nil)
	}
	gjson.Parse(text).ForEach(func(name, rows gjson.Result) bool {
		var more []Fact
		if r := b.headed(name.Str); r == nil {
			err = b.noRelation(name.Str)
		} else if more, err = b.wholeList(rows.Raw, r); len(more) == 0 {
			more = []Fact{NoFacts(r.Name)}
		}
		list = append(list, more...)
		return err == nil
	})
	return list, err
}

func (b *Binder) wholeList(text string, of *plan.Relation) ([]Fact, error) {
	unread := func(r *plan.Relation) error {
		return fmt.Errorf("the model never reads %s, so its facts are not kept", lang.Quote(r.Name))
	}
	if text[0] != '[' {
		return nil, shapeError(of)
	} else if of != nil && of.Stored == nil {
		return nil, unread(of)
	}
	var list []plan.Fact
	for c := (&cursor{text, 1}); !c.take(']'); {
		fact, err := b.fact(c, of)
		if err == nil && fact.Relation.Stored == nil {
			err = unread(fact.Relation)
		}
		if err != nil {
			return nil, fmt.Errorf("fact %d: %w", len(list)+1, err)
		}
		list = append(list, fact)
	}
	return FactsOf(slices.Values(list)), nil
}

// IsNoFacts reports whether NoFacts made an entry.
func IsNoFacts(f Fact) bool { return f.none }

// RowHead is the length of a stored row before its arguments.
const RowHead = 16

// AppendRow appends the stored form of a fact that FactsOf made, without its relation: the
// degree and the digest of its other columns, in eight bytes each, and then the arguments. Each
// is 's' with a length and a text, or else 'n' or 't' with a number or a time. Equal
// arguments have equal bytes.
func AppendRow(row []byte, f Fact) []byte {
	number := func(kind byte, x float64) {
		if x == 0 {
			x = 0 // and not -0
		}
		row = binary.BigEndian.AppendUint64(append(row, kind), math.Float64bits(x))
	}
	row = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(row, math.Float64bits(f.Degree())), f.rest)
	for _, arg := range f.Args {
		switch arg := arg.(type) {
		case string:
			row = append(binary.AppendUvarint(append(row, 's'), uint64(len(arg))), arg...)
		case time.Time:
			number('t', clock.Seconds(arg))
		default:
			number('n', arg.(float64))
		}
	}
	return row
}

// ReadRow undoes AppendRow.
func ReadRow(relation string, row []byte) (f Fact, ok bool) {
	if len(row) < RowHead {
		return f, false
	}
	number := func(at int) float64 { return math.Float64frombits(binary.BigEndian.Uint64(row[at:])) }
	f = Fact{Relation: relation, rest: binary.BigEndian.Uint64(row[8:])}.With(number(0))
	for row = row[RowHead:]; len(row) > 0; {
		switch length, n := binary.Uvarint(row[1:]); {
		case row[0] == 's' && n > 0 && length <= uint64(len(row)-1-n):
			f.Args, row = append(f.Args, string(row[1+n:][:length])), row[1+n:][length:]
		case row[0] == 'n' && len(row) > 8:
			f.Args, row = append(f.Args, number(1)), row[9:]
		case row[0] == 't' && len(row) > 8:
			f.Args, row = append(f.Args, clock.Time(number(1))), row[9:]
		default:
			return f, false
		}
	}
	return f, true
}
