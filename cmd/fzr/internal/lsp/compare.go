package lsp

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/plan/symbol"
	"github.com/fzr-lang/fzr/lang"
)

// compare reports how documents that differ only in a name, line for line, have
// come to mean something else.
func compare(before []*document, after []revision) error {
	for _, renamed := range after {
		if _, faults := renamed.syntax(); faults != nil {
			return misread(faults[0].Pos)
		}
	}
	for i, renamed := range after {
		if err := before[i].sameAs(renamed.document); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) sameAs(renamed *document) error {
	fresh := slices.DeleteFunc(slices.Clone(renamed.faults()), d.hasLike)
	isClash := func(fault *lang.Diagnostic) bool { return fault.Code == "redeclared" }
	if at, differs := firstDifference(d.names().Mentions, renamed.names().Mentions); differs && !slices.ContainsFunc(fresh, isClash) {
		return misread(at)
	}
	if len(fresh) > 0 {
		fault := fresh[max(0, slices.IndexFunc(fresh, isClash))]
		return fmt.Errorf("on %s, %s", lineOf(fault.Pos), fault.Message)
	}
	if old, now := d.names().Bindings, renamed.names().Bindings; len(now) > len(old) {
		first := 0
		for first < len(old) && old[first].Use.Line() == now[first].Use.Line() {
			first++
		}
		return fmt.Errorf("on %s, an input would then be bound by that name", lineOf(now[first].Use.Pos))
	}
	return nil
}

func misread(at lang.Pos) error {
	return fmt.Errorf("on %s that name would mean something else", lineOf(at))
}

// hasLike reports whether the document has a fault of the same kind on the same line.
func (d *document) hasLike(fault *lang.Diagnostic) bool {
	return slices.ContainsFunc(d.faults(), func(own *lang.Diagnostic) bool {
		return own.Code == fault.Code && own.Pos.Line() == fault.Pos.Line()
	})
}

// firstDifference finds a name that has lost, gained or changed its symbol.
func firstDifference(before, after []symbol.Mention) (lang.Pos, bool) {
	become, were := map[*symbol.Symbol]*symbol.Symbol{}, map[*symbol.Symbol]*symbol.Symbol{}
	common := min(len(before), len(after))
	for i := range common {
		old, now := before[i].Symbol.Leader(), after[i].Symbol.Leader()
		if become[old] == nil && were[now] == nil {
			become[old], were[now] = now, old
		}
		if before[i].Line() < after[i].Line() {
			return before[i].Pos, true
		}
		if become[old] != now || old.Kind != now.Kind || before[i].Line() > after[i].Line() {
			return after[i].Pos, true
		}
	}
	if extra := slices.Concat(before[common:], after[common:]); len(extra) > 0 {
		return extra[0].Pos, true
	}
	return lang.Pos{}, false
}
