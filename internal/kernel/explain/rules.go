package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Rules is the Cause of a variable that fuzzy rules conclude.
type Rules struct {
	Rows    []Row   // as in its fuzzy.RuleBase
	Parts   []int32 // the phrases of each row, one row after another
	Phrases []Phrase
	// Asks are the atoms and aggregates in all rules. One that fails may be why a
	// weaker rule or the default decided.
	Asks []int32
}

// Row is one conclusion of a rule.
type Row struct {
	Rule       Source
	End        int32 // of its Parts
	Override   bool
	Weightless bool
	Spare      bool // it concludes nothing here, or the row before has the same rule
}

// Phrase is a condition or, without a Text, what a conclusion reads.
type Phrase struct {
	Text   string
	Degree int32   // a slot
	Reads  []int32 // variables
	Denies Source  // the condition of an earlier branch, if it is the negation of one
}

// Infer runs a variable's rule base with all of its degrees, and keeps the rules that fired.
func Infer(t *Trace, variable int32, base *fuzzy.RuleBase, work *fuzzy.Work) error {
	graded := *base
	graded.Ungraded = false
	err := graded.Infer(t.Frame, work)
	t.Kept[variable] = slices.Clone(work.Fired)
	return err
}

// Explain gives the rules that decided the variable or, if none fired, those that
// came nearest.
func (r *Rules) Explain(s *Subject) {
	fired, finding := s.Evidence.([]fuzzy.Firing), s.Finding
	for _, firing := range fired {
		finding.Reasons = append(finding.Reasons, r.Rows[firing.Row].Rule.Reason(firing.Degree))
		for _, part := range r.partsOf(int(firing.Row)) {
			phrase := &r.Phrases[part]
			if s.Rest(phrase.Reads...); phrase.Denies.Text != "" && s.Frame[phrase.Degree] >= 1 {
				if detail := fmt.Sprintf(`"%s" (line %d) does not hold`, phrase.Denies.Text, phrase.Denies.Line); !slices.Contains(finding.Details, detail) {
					finding.Details = append(finding.Details, detail)
				}
			}
		}
	}
	SortReasons(finding.Reasons)
	switch {
	case len(fired) == 0:
		finding.Summary += ": no rule fired"
		finding.Reasons = r.nearest(s.Trace)
		for _, phrase := range r.Phrases {
			if phrase.Text != "" {
				s.Rest(phrase.Reads...)
			}
		}
	case !s.Has(s.Variable.Given):
		finding.Summary += ": the rules that fired conclude an empty set"
	case r.Rows[fired[0].Row].Override:
		finding.Summary += ", by override"
	}
	if s.Variable.Kind == AsElement && s.Has(s.Variable.Given) {
		s.AddDegrees()
	}
	s.Answer(r.Asks)
}

func (r *Rules) partsOf(row int) []int32 {
	if row == 0 {
		return r.Parts[:r.Rows[0].End]
	}
	return r.Parts[r.Rows[row-1].End:r.Rows[row].End]
}

// A miss is how near a rule came to firing.
type miss struct {
	row, unmet int
	rest       float64
}

// nearest finds the rules with the fewest conditions at 0, and among them those
// whose other conditions hold best.
func (r *Rules) nearest(t *Trace) (reasons []Reason) {
	const shown = 3
	var misses []miss
	for row := range r.Rows {
		near := miss{row: row}
		for _, part := range r.partsOf(row) {
			if phrase := &r.Phrases[part]; phrase.Text != "" {
				if near.rest += t.Frame[phrase.Degree]; t.Frame[phrase.Degree] <= 0 {
					near.unmet++
				}
			}
		}
		if !r.Rows[row].Spare {
			misses = append(misses, near)
		}
	}
	slices.SortStableFunc(misses, func(a, b miss) int {
		if a.unmet != b.unmet {
			return a.unmet - b.unmet
		}
		return cmp.Compare(b.rest, a.rest)
	})
	for _, near := range misses[:min(len(misses), shown)] {
		reason := r.Rows[near.row].Rule.Reason(0)
		reason.Unmet = r.unmet(t, near.row)
		reasons = append(reasons, reason)
	}
	return reasons
}

func (r *Rules) unmet(t *Trace, row int) string {
	var parts []string
	for _, part := range r.partsOf(row) {
		phrase := &r.Phrases[part]
		if phrase.Text == "" || t.Frame[phrase.Degree] > 0 {
			continue
		}
		if lacking := t.Lacking(phrase.Reads); lacking != "" {
			parts = append(parts, lacking)
		} else {
			parts = append(parts, `"`+phrase.Text+`" does not hold`)
		}
	}
	switch {
	case parts != nil:
		return strings.Join(parts, "; ")
	case r.Rows[row].Weightless:
		return "its weight is 0"
	case r.Rows[row].Override:
		return "its condition does not exceed 0.5"
	}
	return "its conditions hold, but its group's operators leave nothing, or its conclusion lacks a value"
}
