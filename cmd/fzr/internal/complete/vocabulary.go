package complete

import (
	"strings"

	"github.com/fzr-lang/fzr/stdlib"
)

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
			{"column", "its name in data files", nil},
			{"fixed", "the terms that training leaves alone: all, or a list", choices("all")},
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

var aggregates = []Item{
	{"count", Builtin, "count { body }", "the number of ways in which the body holds"},
	{"sum", Builtin, "sum { X : body }", "the sum over the ways in which the body holds"},
}

var missing = Item{Word: "missing", Kind: Keyword, Doc: "1 where the variable has no value"}
