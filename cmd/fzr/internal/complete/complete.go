// Package complete says which words can come next in a model, and what they mean.
// It goes by the words of the unfinished statement, so that need not parse.
package complete

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
)

// Split parts a text from the word that is begun at its end.
func Split(text string) (before, begun string) {
	before = strings.TrimRightFunc(text, func(r rune) bool { return lang.IsNameRune(r, false) })
	if line := text[strings.LastIndexByte(text, '\n')+1:]; strings.Count(line, "`")%2 == 1 {
		before = text[:strings.LastIndexByte(text, '`')]
	}
	return before, text[len(before):]
}

// At lists the words that fit a place, the likeliest first.
func At(place parser.Cursor, names *compiler.Names) []Item {
	c := completer{model: names.Model, modules: names.Modules, keywords: place.Keywords()}
	for _, word := range place.Words {
		if c.back(1) == "." && c.modules[c.back(2)] != nil { // a used model's member is one word
			c.words, word = c.words[:len(c.words)-2], c.back(2)+"."+Unquote(word)
		}
		c.words = append(c.words, word)
	}
	if c.back(1) == "." {
		return c.members()
	}
	switch within := place.Within.(type) {
	case *lang.Variable:
		return c.inVariable(within)
	case *lang.RuleGroup:
		return c.inBraces("rules", plain(Keyword, c.keywords...), c.statement)
	case *lang.Table:
		return c.inTable(within, place.Index)
	case *lang.Use:
		return c.inUse(c.modules[within.Alias.Text])
	case *lang.Test:
		if within.Promise {
			return c.inPromise()
		}
		return c.inTest()
	}
	if len(c.words) == 0 {
		return append(plain(Keyword, c.keywords...), c.relations()...)
	}
	return c.statement()
}

type completer struct {
	model    *plan.Model
	modules  map[string]*plan.Model
	words    []string
	keywords []string // those with which a statement can start
}

// back is the nth word from the end, with a keyword in small letters, or "".
func (c completer) back(n int) string {
	if n > len(c.words) {
		return ""
	}
	word := c.words[len(c.words)-n]
	if keyword := lang.Keyword(word); keyword != "" {
		return keyword
	}
	return word
}

// variable returns the one that the nth word from the end names, or nil.
func (c completer) variable(n int) *plan.Variable { return c.model.Named[Unquote(c.back(n))] }

// Unquote returns the name that a word spells.
func Unquote(word string) string {
	if len(word) > 2 && word[0] == '`' && word[len(word)-1] == '`' {
		return strings.ReplaceAll(word[1:len(word)-1], "``", "`")
	}
	return word
}

func (c completer) has(keyword string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return word == keyword || lang.Keyword(word) == keyword })
}

func (c completer) inBrackets() bool {
	open := 0
	for _, word := range c.words {
		switch word {
		case "(", "[", "{":
			open++
		case ")", "]", "}":
			open--
		}
	}
	return open > 0
}

func (c completer) members() []Item {
	if v := c.variable(2); v != nil {
		return append(attributesOf(v.Engine), terms(v)...)
	}
	var items []Item
	if module := c.modules[c.back(2)]; module != nil {
		for _, output := range module.Outputs {
			if slices.Contains(module.Variables, output) {
				items = append(items, OfVariable(output))
			}
			for _, r := range output.Relations {
				items = append(items, OfRelation(r))
			}
		}
	}
	return items
}

// inUse takes nil for a model that could not be read.
func (c completer) inUse(module *plan.Model) []Item {
	switch {
	case module == nil || len(c.words) == 1:
		return nil
	case len(c.words) == 0:
		used := completer{model: module}
		return append(used.inputs(), used.variables(func(v *plan.Variable) bool { return v.Syntax.Param && !v.Syntax.Linked })...)
	case len(c.words) == 2:
		if input := module.Named[Unquote(c.words[0])]; input != nil && input.Elements != nil {
			return append(terms(input), c.operands()...)
		}
	}
	return c.expression()
}

func (c completer) inputs() []Item {
	items := c.variables(func(v *plan.Variable) bool { return v.Syntax.Role == lang.Input })
	for _, r := range c.model.InputRelations() {
		items = append(items, OfRelation(r))
	}
	return items
}

func (c completer) aliases() (items []Item) {
	for use := range c.model.File.Uses() {
		items = append(items, OfModule(use))
	}
	return items
}

// inBraces offers an owner's settings beside the other starts of a statement.
func (c completer) inBraces(owner string, starts []Item, rest func() []Item) []Item {
	if len(c.words) == 0 {
		for _, s := range settingsOf(owner) {
			starts = append(starts, Item{Word: s.name, Kind: Setting, Doc: s.doc})
		}
		return starts
	}
	if len(c.words) == 1 || c.words[1] != ":" {
		return rest()
	}
	for _, s := range settingsOf(owner) {
		if s.name == c.words[0] && len(c.words) == 2 {
			return s.values
		}
	}
	return nil
}

func (c completer) inVariable(declaration *lang.Variable) []Item {
	v := c.model.Named[declaration.Names[0].Text]
	if engine, ok := declaration.Value.(*lang.Engine); ok {
		return c.inEngine(engine.Name.Text)
	}
	items := c.inBraces("variable", nil, func() []Item {
		switch {
		case !c.has("="):
			return nil
		case c.awaitsOperand() && c.phraseStart() == 0:
			return slices.Concat(builtins(stdlib.Shapes), builtins(stdlib.Table[stdlib.Builtin]{stdlib.Between}), c.operands())
		}
		return c.expression()
	})
	if len(c.words) > 1 && c.words[1] == ":" && (c.words[0] == "default" && v != nil && v.Elements != nil || c.words[0] == "fixed" && c.inBrackets()) {
		return append(terms(v), items...)
	}
	return items
}

func (c completer) inEngine(engine string) []Item {
	switch engine {
	case "hopfield":
		if len(c.words) == 1 && c.words[0] == "at" {
			return plain(Keyword, "most", "least")
		}
		starts := append(plain(Keyword, c.keywords...), c.relations()...)
		return c.inBraces(engine, starts, func() []Item { return c.expression("cost") })
	case "patterns":
		return c.inBraces(engine, plain(Keyword, "never"), func() []Item { return c.expression() })
	}
	if slices.Equal(c.words, []string{"time", ":"}) {
		return c.variables(func(v *plan.Variable) bool { return v.Kind == plan.Signal })
	}
	return c.inBraces(engine, nil, func() []Item { return nil })
}

func (c completer) inTable(table *lang.Table, row int) []Item {
	switch {
	case table.Policy != "":
		return c.inDecisionRow(table)
	case row == 0:
		return terms(c.model.Named[table.Across.Text])
	case len(c.words) == 0:
		return terms(c.model.Named[table.Down.Text])
	}
	return terms(c.model.Named[table.Target.Text])
}

// inDecisionRow offers the terms of the cell's own column.
func (c completer) inDecisionRow(table *lang.Table) []Item {
	column, concludes := 0, false
	for _, word := range c.words {
		switch word {
		case "->":
			column, concludes = 0, true
		case "|":
			column++
		}
	}
	var head lang.Expr
	if concludes && column < len(table.Outputs) {
		head = table.Outputs[column]
	} else if !concludes && column < len(table.Inputs) {
		head = table.Inputs[column]
	}
	if name, ok := head.(*lang.Name); ok {
		return terms(c.model.Named[name.Text])
	}
	return nil
}

func (c completer) inTest() []Item {
	switch {
	case len(c.words) == 0:
		return plain(Keyword, c.keywords...)
	case c.words[0] == "given" && (len(c.words) == 1 || c.back(1) == "," && !c.inBrackets()):
		return c.inputs()
	case c.words[0] == "given" && len(c.words) > 2 && c.back(2) == "for" && c.back(1) != "=":
		return plain(Keyword, "steps")
	case c.words[0] == "given":
		return c.expression("with", "for")
	}
	if len(c.words) == 1 {
		return append(c.expression("within"), plain(Keyword, "refusal")...)
	}
	return c.expression("within")
}

func (c completer) inPromise() []Item {
	switch last := c.back(1); {
	case len(c.words) == 0:
		return plain(Keyword, c.keywords...)
	case len(c.words) == 1:
		return completer{c.model, c.modules, []string{"expect"}, c.keywords}.expression()
	case c.words[0] == "given":
		return c.expression()
	case (last == "rises" || last == "falls") && c.variable(1) == nil:
		return plain(Keyword, "with")
	case last == "with":
		return c.inputs()
	case last == "is" && c.variable(2) != nil && c.variable(2).Kind == plan.Number:
		return append(c.expression(), plain(Keyword, "continuous")...)
	}
	return c.expression("within", "rises", "falls")
}

func (c completer) statement() []Item {
	switch c.words[0] {
	case "input", "var", "output":
		return c.declaration()
	case "table":
		if c.back(1) == "->" {
			return c.variables(isConcluded)
		}
		return append(c.variables(hasTerms), c.aliases()...)
	case "use":
		if len(c.words) == 2 {
			return plain(Keyword, "as")
		}
		return nil
	case "rules", "test":
		return nil
	case "if", "IF", "override":
		return c.rule()
	}
	return c.expression("with")
}

func (c completer) declaration() []Item {
	isRelation := len(c.words) > 2 && c.words[1] == "relation"
	switch last := c.back(1); {
	case last == "=" && slices.Index(c.words, "=") == len(c.words)-1:
		return slices.Concat(c.operands(), engines())
	case c.has("="):
		return c.expression()
	case len(c.words) == 1:
		return plain(Keyword, "relation", "signal")
	case last == ":" && isRelation:
		return plain(Keyword, "number", "time", "min", "max")
	case last == ":":
		return plain(Keyword, "name", "time")
	case c.inBrackets() || c.awaitsOperand() || last == "relation" || last == "signal":
		return nil
	case isRelation:
		return plain(Keyword, "symmetric", "strict", "repeats", "distinct")
	}
	return plain(Keyword, "over", "optional", "fuzzy")
}

func (c completer) rule() []Item {
	switch last := c.back(1); {
	case len(c.words) == 1 && last == "override":
		return plain(Keyword, "if")
	case !c.has("then"):
		return c.expression("then")
	case last == "then" || last == "and" && !c.inBrackets():
		return c.variables(isConcluded)
	case last == "with":
		return nil
	}
	return c.expression("with")
}

// expression takes the keywords that may end it.
func (c completer) expression(endings ...string) []Item {
	if is := c.phraseStart(); is > 0 {
		v := c.variable(is + 1)
		if v == nil { // then the term is a borrowed one
			return slices.Concat(c.variables(hasTerms), c.aliases(), builtins(stdlib.Hedges))
		}
		if c.has("then") {
			return append(terms(v), builtins(stdlib.Hedges)...)
		}
		return slices.Concat(terms(v), builtins(stdlib.Hedges), []Item{missing})
	}
	if v := c.variable(2); v != nil && v.Elements != nil && (c.back(1) == "=" || c.back(1) == "!=") {
		return terms(v)
	}
	if c.awaitsOperand() {
		return c.operands()
	}
	return plain(Keyword, append([]string{"is", "and", "or"}, endings...)...)
}

// phraseStart is how far back an `is` stands that only hedges follow, or 0.
func (c completer) phraseStart() int {
	n := 1
	for stdlib.Hedges.Find(c.back(n)) != nil {
		n++
	}
	if c.back(n) == "is" {
		return n
	}
	return 0
}

func (c completer) awaitsOperand() bool {
	last := c.back(1)
	if lang.Keyword(last) != "" || last == "cost" || len(c.words) == 1 && slices.Contains([]string{"expect", "choose", "keep", "never", "exactly"}, last) {
		return true
	}
	end, _ := utf8.DecodeLastRuneInString(last)
	return !lang.IsNameRune(end, false) && !strings.ContainsRune("`\")]}", end)
}

func (c completer) operands() []Item {
	var logic []Item
	for i, word := range c.words {
		isArgument := i > 0 && (c.words[i-1] == "(" || c.words[i-1] == ",")
		if isArgument && word != "_" && lang.IsLogicVariable(word) && c.model.Named[word] == nil && !slices.Contains(logic, Item{Word: word, Kind: Variable}) {
			logic = append(logic, Item{Word: word, Kind: Variable})
		}
	}
	return slices.Concat(logic, c.variables(func(*plan.Variable) bool { return true }), c.relations(), c.aliases(),
		plain(Keyword, "not", "pi", "true", "false"), builtins(stdlib.Functions), ofClauses)
}

func (c completer) variables(fits func(*plan.Variable) bool) (items []Item) {
	for _, v := range c.model.Variables {
		if fits(v) {
			items = append(items, OfVariable(v))
		}
	}
	return items
}

func isConcluded(v *plan.Variable) bool { return v.Syntax.Role != lang.Input && v.Syntax.Value == nil }

func hasTerms(v *plan.Variable) bool { return len(v.Terms) > 0 }

func (c completer) relations() (items []Item) {
	for _, r := range c.model.Relations {
		if !r.Hidden {
			items = append(items, OfRelation(r))
		}
	}
	return items
}

// terms lists those of a variable, which may be nil, with the elements of a set.
func terms(v *plan.Variable) (items []Item) {
	if v == nil {
		return nil
	}
	for _, t := range v.Terms {
		items = append(items, OfTerm(t))
	}
	if v.Kind == plan.Set && len(v.Terms) > 0 && !slices.Contains(v.Elements, v.Terms[0].Name) {
		for _, element := range v.Elements {
			items = append(items, OfTerm(&plan.Term{Name: element, Variable: v}))
		}
	}
	return items
}
