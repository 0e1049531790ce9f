package lang

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/rivo/uniseg"
)

// maxDiagnostics is how many errors a file earns before the rest are left out.
const maxDiagnostics = 100

// Severity tells a fault that stops a model from one that deserves a look.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one finding about a model. Text and JSON are rendered from it.
type Diagnostic struct {
	Pos      Pos
	Severity Severity
	Code     string // stable, and listed in docs/diagnostics.md
	Message  string
	Hint     string // the cure, where one is known
	Related  Pos    // another place that the message names, if any
}

// Errorf returns an error at the given node.
func Errorf(at Node, code, format string, args ...any) *Diagnostic {
	return &Diagnostic{Pos: at.Position(), Severity: Error, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Warnf returns a warning at the given node.
func Warnf(at Node, code, format string, args ...any) *Diagnostic {
	d := Errorf(at, code, format, args...)
	d.Severity = Warning
	return d
}

// Hintf sets the hint and returns d.
func (d *Diagnostic) Hintf(format string, args ...any) *Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// See sets the related place and returns d.
func (d *Diagnostic) See(other Node) *Diagnostic {
	d.Related = other.Position()
	return d
}

// Suggest hints at the candidate nearest to name, or lists a few candidates.
func (d *Diagnostic) Suggest(name string, candidates []string) *Diagnostic {
	d.Hint = Suggestion(name, candidates)
	return d
}

// Hinted adds to a plain error the hint for a name that is not among the candidates.
func Hinted(err error, name string, candidates []string) error {
	const longest = 300 // it may be repeated for every record
	if hint := Suggestion(name, candidates); hint != "" && len(hint) <= longest {
		return fmt.Errorf("%w; %s", err, hint)
	}
	return err
}

// Suggestion words the hint for a name that is not among the candidates.
func Suggestion(name string, candidates []string) string {
	const fewEnoughToList, longestTypo = 13, 100
	nearest, least := "", len(name)/3+2
	for _, candidate := range candidates {
		if len(name) > longestTypo || len(candidate) > longestTypo {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance < least && distance < len(name) {
			nearest, least = candidate, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean %s?", nearest)
	case len(candidates) > 0 && len(candidates) <= fewEnoughToList:
		return "choose from " + strings.Join(candidates, ", ")
	}
	return ""
}

// String renders the position, the message, the source line and a caret.
func (d *Diagnostic) String() string {
	text := fmt.Sprintf("%s: %s: %s", d.Pos.Where(), d.Severity, Printable(d.Message))
	if d.Pos.Source != nil {
		text += excerpt(d.Pos)
	}
	if d.Hint != "" {
		text += "\n    " + Printable(d.Hint)
	}
	return text
}

func excerpt(p Pos) string {
	const context = 120 // bytes shown on each side of the caret
	before, after := p.lineAround()
	if len(before) > context {
		before = "…" + strings.ToValidUTF8(before[len(before)-context:], "")
	}
	if len(after) > context {
		after = strings.ToValidUTF8(after[:context], "") + "…"
	}
	if strings.TrimSpace(before+after) == "" {
		return ""
	}
	marked := after[:min(len(after), int(p.End-p.Start))]
	before = strings.TrimLeft(Printable(before), " ")
	return fmt.Sprintf("\n    %s%s\n    %s%s", before, Printable(after),
		strings.Repeat(" ", uniseg.StringWidth(before)),
		strings.Repeat("^", max(1, uniseg.StringWidth(Printable(marked)))))
}

// MarshalJSON writes the form that `fzr check --format jsonl` prints.
func (d *Diagnostic) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		File     string   `json:"file"`
		Line     int      `json:"line"`
		Column   int      `json:"column"`
		Severity Severity `json:"severity"`
		Code     string   `json:"code"`
		Message  string   `json:"message"`
		Hint     string   `json:"hint,omitempty"`
	}{d.Pos.Path(), d.Pos.Line(), d.Pos.Column(), d.Severity, d.Code, d.Message, d.Hint})
}

// Diagnostics is a file's findings. As an error it holds at least one.
type Diagnostics []*Diagnostic

// Errorf adds an error and returns it, for a hint to be set.
func (list *Diagnostics) Errorf(at Node, code, format string, args ...any) *Diagnostic {
	return list.Add(Errorf(at, code, format, args...))
}

// Add appends d unless the list is full, and returns it.
func (list *Diagnostics) Add(d *Diagnostic) *Diagnostic {
	switch {
	case len(*list) < maxDiagnostics:
		*list = append(*list, d)
	case len(*list) == maxDiagnostics:
		last := *d
		last.Code, last.Hint = "limit", ""
		last.Message = fmt.Sprintf("more than %d findings; the rest are left out", maxDiagnostics)
		*list = append(*list, &last)
	}
	return d
}

// Full reports that further findings would be left out, so work may stop.
func (list *Diagnostics) Full() bool { return len(*list) > maxDiagnostics }

// Sorted returns the findings in source order, without repeats.
func (list Diagnostics) Sorted() Diagnostics {
	sorted := slices.Clone(list)
	slices.SortStableFunc(sorted[:min(len(sorted), maxDiagnostics)], func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.Path(), b.Pos.Path()), cmp.Compare(a.Pos.Start, b.Pos.Start))
	})
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return *a == *b })
}

// Err returns the sorted findings as an error, or nil if there are none.
func (list Diagnostics) Err() error {
	if len(list) == 0 {
		return nil
	}
	return list.Sorted()
}

func (list Diagnostics) Error() string {
	texts := make([]string, len(list))
	for i, d := range list {
		texts[i] = d.String()
	}
	return strings.Join(texts, "\n")
}
