package legend

import (
	"fmt"

	"github.com/fzr-lang/fzr/internal/kernel/explain"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A ruleTable is an explain.Rules that is being filled. Its rows share their phrases.
type ruleTable struct {
	*Legend
	explain.Rules
	places map[phraseKey]int32
}

type phraseKey struct {
	text   string
	degree plan.Slot
}

func (l *Legend) rules(step *plan.Infer) *explain.Rules {
	t := &ruleTable{Legend: l, places: map[phraseKey]int32{}}
	var last *plan.Rule
	for _, row := range step.Rows {
		syntax := row.Rule.Syntax
		entry := explain.Row{Spare: row.Conclusion == nil || row.Rule == last}
		if row.Conclusion != nil {
			entry.Rule, entry.Override, entry.Weightless = l.source(syntax), syntax.Override, syntax.Weight != nil && syntax.Weight.Value == 0
			for _, condition := range row.Rule.Conditions {
				t.addCondition(condition)
			}
			t.addConclusion(row.Conclusion)
			last = row.Rule
		}
		entry.End = int32(len(t.Parts))
		t.Rows = append(t.Rows, entry)
	}
	return &t.Rules
}

func (t *ruleTable) addCondition(condition plan.Condition) {
	key := phraseKey{lang.Text(condition.Syntax), condition.Degree}
	t.addPart(key, func() explain.Phrase {
		t.Asks = union(t.Asks, t.asksIn(condition.Syntax))
		return explain.Phrase{Text: key.text, Degree: int32(key.degree), Reads: t.reads(condition.Syntax)}
	})
}

func (t *ruleTable) addConclusion(conclusion lang.Expr) {
	_, formula := lang.Assignment(conclusion)
	if reads := t.allRead(formula); reads != nil {
		t.addPart(phraseKey{fmt.Sprint(reads), -1}, func() explain.Phrase { return explain.Phrase{Reads: reads} })
	}
}

func (t *ruleTable) addPart(key phraseKey, phrase func() explain.Phrase) {
	place, known := t.places[key]
	if !known {
		place = int32(len(t.Phrases))
		t.places[key], t.Phrases = place, append(t.Phrases, phrase())
	}
	t.Parts = append(t.Parts, place)
}
