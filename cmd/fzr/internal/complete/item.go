package complete

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/manual"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// Kind sorts the words of a model.
type Kind uint8

// The kinds.
const (
	Keyword Kind = iota
	Variable
	Term
	Relation
	Builtin
	Setting
	Choice // a setting's value
	Attribute
	Module
)

// Item is a word, with what there is to say about it.
type Item struct {
	Word   string // as it is spelled in a model
	Kind   Kind
	Detail string // its declaration or signature, as source text
	Doc    string // plain text
}

// OfVariable describes a variable by its declaration.
func OfVariable(v *plan.Variable) Item {
	alone := *v.Syntax
	alone.Names = []*lang.Name{{Text: v.Name}}
	detail := lang.Text(&alone)
	var body []string
	for _, item := range v.Syntax.Body.Items() {
		switch item := item.(type) {
		case *lang.Term:
			body = append(body, lang.Spell(item.Name.Text))
		case *lang.Setting:
			body = append(body, lang.Text(item))
		}
	}
	if body != nil {
		detail += " { " + strings.Join(body, ", ") + " }"
	}
	doc := comments(&v.Syntax.Notes)
	if v.Implied {
		doc = "the timestamps of the signals"
	}
	return Item{lang.Spell(v.Name), Variable, Brief(detail), doc}
}

// OfTerm describes a term by its shape.
func OfTerm(t *plan.Term) Item {
	item := Item{Word: lang.Spell(t.Name), Kind: Term}
	item.Detail = lang.Spell(t.Variable.Name) + " is " + item.Word
	// Statements are in source order, and a variable may have thousands of terms.
	items := t.Variable.Syntax.Braces().Items()
	i, found := slices.BinarySearchFunc(items, t.Start, func(s lang.Statement, start int32) int { return int(s.Position().Start - start) })
	if !found {
		return item
	}
	item.Doc = comments(items[i].Layout())
	if item.Detail = Brief(lang.Text(items[i])); t.Syntax == nil && len(t.Corners) == 4 { // a bare name
		item.Detail += fmt.Sprintf(" = triangle(%.6g, %.6g, %.6g)", t.Corners[0], t.Corners[1], t.Corners[3])
	}
	return item
}

// OfRelation describes a relation by its columns.
func OfRelation(r *plan.Relation) Item {
	detail := strings.TrimSpace(fmt.Sprint(r.Role, " relation ", r.Signature()))
	if r.Symmetric {
		detail += " symmetric"
	}
	if r.Strict {
		detail += " strict"
	}
	if r.Repeats {
		detail += " repeats"
	}
	if r.Distinct {
		detail += " distinct"
	}
	return Item{lang.Spell(r.Name), Relation, detail, comments(&lang.Notes{Doc: r.Doc})}
}

// OfModule describes a used model by its inputs and outputs.
func OfModule(use *lang.Use) Item {
	item := Item{use.Alias.Text, Module, lang.Text(use), comments(&use.Notes)}
	if use.Model != nil {
		item.Detail += "\n\n" + strings.TrimSpace(manual.Interface(use.Model.File))
	}
	return item
}

// Brief cuts source text that is too long to show.
func Brief(text string) string {
	const longest = 400
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func comments(notes *lang.Notes) string {
	var lines []string
	for _, comment := range append(slices.Clip(notes.Doc), notes.Trailing) {
		lines = append(lines, lang.CommentText(comment))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func builtins[E stdlib.Entry](table stdlib.Table[E]) (items []Item) {
	for _, entry := range table {
		about := entry.About()
		items = append(items, Item{about.Name, Builtin, about.Signature(), about.Doc})
	}
	return items
}

func plain(kind Kind, words ...string) (items []Item) {
	for _, word := range words {
		items = append(items, Item{Word: word, Kind: kind})
	}
	return items
}

// A setting is a name before a colon. Those that only training writes are left out.
type setting struct {
	name, doc string
	values    []Item
}

func choices(words string) []Item { return plain(Choice, strings.Fields(words)...) }

// settingsOf takes "variable", "rules", or an engine's name.
func settingsOf(owner string) (settings []setting) {
	switch owner {
	case "variable":
		return []setting{
			{"outside", "what happens to a number beyond the range", choices("clamp saturate error extend")},
			{"default", "its value where it would have none", choices("previous")},
			{"defuzzify", "how the concluded terms become one number", builtins(stdlib.Defuzzifiers)},
			{"aggregate", "how the rules' conclusions are joined", builtins(stdlib.SNorms)},
			{"pass", "what later rules see of it", choices("set degree value")},
			{"ties", "states that the first element is meant to win a tie", choices("first")},
			{"otherwise", "the element that stands for all that a category does not list", nil},
			{"column", "its name in data files", nil},
			{"zone", "the time zone of a time that has no offset", nil},
			{"dates", "how a date such as 04/01/2027 is read", choices("day_first month_first")},
			{"fixed", "the terms that training leaves alone: all, or a list", choices("all")},
			{"symmetric", "whether training keeps the terms mirrored about the middle of the range", choices("yes no")},
		}
	case "rules":
		return []setting{
			{"and", "the t-norm that joins conditions", builtins(stdlib.TNorms)},
			{"or", "the s-norm that joins conditions", builtins(stdlib.SNorms)},
			{"then", "the implication: min clips a term, and product scales it", builtins(stdlib.TNorms)},
			{"hedges", "what a hedge in a conclusion changes", choices("set firing")},
			{"activation", "which of the group's firing rules count", builtins(stdlib.Activations)},
		}
	}
	if engine := stdlib.Engines.Find(owner); engine != nil {
		for _, s := range engine.Settings {
			settings = append(settings, setting{s.Name, s.Doc, plain(Choice, s.Choices...)})
		}
	}
	return settings
}

func attributesOf(name string) (items []Item) {
	if engine := stdlib.Engines.Find(name); engine != nil {
		for _, attribute := range engine.Attributes {
			items = append(items, Item{Word: attribute.Name, Kind: Attribute, Doc: attribute.Doc})
		}
	}
	return items
}

func engines() (items []Item) {
	for _, engine := range stdlib.Engines {
		items = append(items, Item{engine.Name, Builtin, engine.Usage, engine.Doc})
	}
	return items
}

// ofClauses are the built-ins that are no functions, since they go through many values.
var ofClauses = []Item{
	{"range", Builtin, "range(low, high, step)", "in a clause, N = range(0, 10) gives each whole number from low up to, but without, high; the step is 1 if it is left out"},
	{"count", Builtin, "count { body }", "the number of ways in which the body holds"},
	{"sum", Builtin, "sum { X : body }", "the sum over the ways in which the body holds"},
}

var missing = Item{Word: "missing", Kind: Keyword, Doc: "1 where the variable has no value"}
