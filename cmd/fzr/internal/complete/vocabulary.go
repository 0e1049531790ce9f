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
func settingsOf(owner string) []setting {
	column := setting{"column", "its name in data files", nil}
	switch owner {
	case "variable":
		return []setting{
			{"outside", "what happens to a number beyond the range", choices("clamp saturate error extend")},
			{"default", "its value where it would have none", choices("previous")},
			{"defuzzify", "how the concluded terms become one number", builtins(stdlib.Defuzzifiers)},
			{"aggregate", "how the rules' conclusions are joined", builtins(stdlib.SNorms)},
			{"pass", "what later rules see of it", choices("set degree value")},
			column,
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
	case "hopfield":
		return []setting{
			{"relax", "how the network relaxes", choices("focused plain fuzzy")},
			{"seed", "of the search", nil},
			{"flips", "the most steps of a search, over all its restarts", nil},
		}
	case "patterns":
		return []setting{
			{"match", "exactly, by the best fragment, or by fuzzy cells", choices("exact fuzzy network")},
			{"find", "whether an exact match must use every element of the object", choices("part whole")},
			{"rank", "the degree of a match that is not exact", choices("similarity coverage")},
			{"nodes", "the budget of the search in one object", nil},
		}
	case "process":
		return []setting{
			{"basis", "the functions that signals are projected on", choices("cosine trigonometric legendre walsh")},
			{"functions", "how many of the basis", nil},
			{"rules", "the most rules", nil},
			{"texture", "whether to measure slopes and bends too", choices("auto on off")},
			{"window", "the records in a sliding window", nil},
			{"points", "of a curve", nil},
			{"time", "the input signal that holds the timestamps", nil},
			{"rates", "of descent: for conclusions, centres and widths", nil},
			column,
		}
	case "resonance":
		return []setting{
			{"clusters", "the number of categories, in place of vigilance", nil},
			{"vigilance", "the match that a reading needs to join a category", nil},
			{"usual", "the share of records that makes a state usual", nil},
			{"learn", "in training, or from the stream", choices("offline online")},
			{"warmup", "the records from which an untrained online block learns its scales", nil},
			{"rate", "the least share by which a category moves to each reading", nil},
			{"max_categories", "training fails beyond it", nil},
			{"mode", "cosine, or the paper's flat and tree", choices("cosine flat tree")},
			{"coding", "whether a reading's size matters, or only its direction", choices("complement raw")},
			{"noise", "with raw coding, smaller components are dropped", nil},
			{"levels", "of a tree", nil},
			{"recognition", "greedy may miss the nearest category", choices("exact greedy")},
		}
	}
	return nil
}

func attributesOf(engine string) []Item {
	attribute := func(name, doc string) Item { return Item{Word: name, Kind: Attribute, Doc: doc} }
	switch engine {
	case "hopfield":
		return []Item{
			attribute("solved", "1 if no hard statement is violated"),
			attribute("proved", "1 if no better state can exist"),
			attribute("cost", "the sum of the violated soft statements"),
			attribute("energy", "the energy of the state"),
		}
	case "patterns":
		return []Item{
			attribute("q", "the winner's share of matched literals"),
			attribute("r", "the winner's share of bound variables"),
			attribute("proved", "0 if a search ran out of nodes"),
			attribute("certainty", "the winner's, with match: network"),
		}
	case "process":
		return []Item{attribute("novelty", "the squared distance to the nearest rule; about 1 for records like those in training")}
	case "resonance":
		return []Item{
			attribute("match", "the cosine to the nearest category"),
			attribute("novelty", "how unusual the reading is, from 0 to 1"),
			attribute("created", "with learn: online, 1 if the reading starts a category"),
			attribute("full", "with learn: online, 1 if it would start one, but for max_categories"),
		}
	}
	return nil
}

var engines = []Item{
	{"hopfield", Builtin, "hopfield { … }", "chooses the atoms that meet its hard clauses at the least cost"},
	{"patterns", Builtin, "patterns { … }", "recognises a structured object by its facts"},
	{"process", Builtin, "process(signal, …)", "learns to map signals to a class, a number or a curve"},
	{"resonance", Builtin, "resonance(number, …)", "learns the usual states of some numbers, without labels"},
}

var aggregates = []Item{
	{"count", Builtin, "count { body }", "the number of ways in which the body holds"},
	{"sum", Builtin, "sum { X : body }", "the sum over the ways in which the body holds"},
}

var missing = Item{Word: "missing", Kind: Keyword, Doc: "1 where the variable has no value"}
