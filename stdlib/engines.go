package stdlib

import "strings"

// Engine is what the parser, editors and commands know of a block that defines a
// variable. What the block means is for the compiler to say.
type Engine struct {
	Builtin
	Usage string
	// Whether its variable may be declared with `over (…)`, and with a range.
	TakesElements, TakesRange bool
	// Undecided says why the variable %s had no value. It may be empty.
	Undecided string
	// Untrained is what a user can do instead of training it. It may be empty.
	Untrained  string
	Settings   []Setting // but for those that only training writes
	Attributes []Builtin
}

// Setting is a name before a colon in a block.
type Setting struct {
	Name, Doc string
	Choices   []string // nil unless it takes one of some words
}

// IsEngine reports whether a word names an engine, and so owns the braces after it.
func IsEngine(word string) bool { return Engines.Find(word) != nil }

// Engines are all but the fuzzy rules and clauses, which need no block.
var Engines = Table[Engine]{
	{
		Builtin:   builtin("hopfield", "chooses the atoms that meet its hard clauses at the least cost"),
		Usage:     "hopfield { … }",
		Undecided: "no solution was found for %s",
		Settings: []Setting{
			{"relax", "how the network relaxes", strings.Fields("focused plain fuzzy")},
			{"seed", "of the search", nil},
			{"flips", "the most steps of a search, over all its restarts", nil},
		},
		Attributes: []Builtin{
			builtin("solved", "1 if no hard statement is violated, 0 if one must be, and no value if the search could not tell"),
			builtin("proved", "1 if no better state can exist"),
			builtin("cost", "the sum of the violated soft statements"),
			builtin("bound", "a cost that no solution goes below"),
			builtin("energy", "the energy of the state"),
		},
	},
	{
		Builtin:       builtin("patterns", "recognises a structured object by its facts"),
		Usage:         "patterns { … }",
		TakesElements: true,
		Undecided:     "no class matched for %s",
		Settings: []Setting{
			{"match", "exactly, by the best fragment, by fuzzy cells, or by a sum of weights", strings.Fields("exact fuzzy network weighted")},
			{"find", "whether an exact match must use every element of the object", strings.Fields("part whole")},
			{"rank", "the degree of a match that is not exact", strings.Fields("similarity coverage")},
			{"nodes", "the budget of the search in one object", nil},
		},
		Attributes: []Builtin{
			builtin("q", "the winner's share of matched literals"),
			builtin("r", "the winner's share of bound variables"),
			builtin("proved", "0 if a search ran out of nodes"),
			builtin("certainty", "the winner's, with match: network"),
		},
	},
	{
		Builtin:       builtin("process", "learns to map signals to a class, a number or a curve"),
		Usage:         "process(signal, …)",
		TakesElements: true, TakesRange: true,
		Settings: []Setting{
			{"basis", "the functions that signals are projected on", strings.Fields("cosine trigonometric legendre walsh")},
			{"functions", "how many of the basis", nil},
			{"rules", "the most rules", nil},
			{"texture", "whether to measure slopes and bends too", strings.Fields("auto on off")},
			{"window", "the records in a sliding window", nil},
			{"points", "of a curve", nil},
			{"time", "the input signal that holds the timestamps", nil},
			{"rates", "of descent: for conclusions, centres and widths", nil},
			{"column", "its name in data files", nil},
		},
		Attributes: []Builtin{
			builtin("novelty", "the squared distance to the nearest rule; about 1 for records like those in training"),
		},
	},
	{
		Builtin:   builtin("resonance", "learns the usual states of some numbers, without labels"),
		Usage:     "resonance(number, …)",
		Undecided: "%s was warming up, or lacked an input",
		Untrained: "set learn: online",
		Settings: []Setting{
			{"clusters", "the number of categories, in place of vigilance", nil},
			{"vigilance", "the match that a reading needs to join a category", nil},
			{"usual", "the share of records that makes a state usual", nil},
			{"learn", "in training, or from the stream", strings.Fields("offline online")},
			{"warmup", "the records from which an untrained online block learns its scales", nil},
			{"rate", "the least share by which a category moves to each reading", nil},
			{"max_categories", "training fails beyond it", nil},
			{"mode", "cosine, or the paper's flat and tree", strings.Fields("cosine flat tree")},
			{"coding", "whether a reading's size matters, or only its direction", strings.Fields("complement raw")},
			{"noise", "with raw coding, smaller components are dropped", nil},
			{"levels", "of a tree", nil},
			{"recognition", "greedy may miss the nearest category", strings.Fields("exact greedy")},
		},
		Attributes: []Builtin{
			builtin("match", "the cosine to the nearest category"),
			builtin("novelty", "how unusual the reading is, from 0 to 1"),
			builtin("created", "with learn: online, 1 if the reading starts a category"),
			builtin("full", "with learn: online, 1 if it would start one, but for max_categories"),
		},
	},
}
