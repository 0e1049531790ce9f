package parser

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

// A scope is the top level or one kind of braces. Scopes join into sets with |.
type scope uint

const (
	topLevel scope = 1 << iota
	variableBody
	engineBody
	groupBody
	tableBody
	decisionBody
	useBody
	testBody
	promiseBody
)

// A form is one kind of statement.
type form struct {
	in       scope
	keywords []string                 // it starts with one of these; nil allows any start
	when     func([]lexer.Token) bool // a further test, or nil; the tokens end in EOF
	parse    func(*reader, []lexer.Token) (parsed, *lang.Diagnostic)
	usage    string // the hint after a mistake, in which ROLE stands for the first word
}

var roles = []string{"input", "var", "output"}

// forms lists every statement of the language, and the first that fits is taken.
//
// A keyword is one only at the start of a statement. A new one takes notClause as its
// test, so that a model may still have a relation of that name.
var forms = []form{
	{variableBody | groupBody, nil, isSetting, parseSetting, settingUsage},
	{engineBody, nil, isEngineSetting, parseSetting, settingUsage},
	{variableBody, nil, nil, parse[termSyntax], termUsage},
	{engineBody, nil, secondIs("="), parse[termSyntax], termUsage},

	{topLevel | engineBody, nil, isFact, parse[factSyntax], clauseUsage},
	{topLevel | engineBody, nil, startsWithAtom, parse[clauseSyntax], clauseUsage},

	{topLevel, roles, declares("relation"), parse[relationsSyntax], "a relation reads: ROLE relation load(host, percent: number)"},
	{topLevel, roles, declares("signal"), parse[signalSyntax], variableUsage},
	{topLevel, roles, nil, parse[variableSyntax], variableUsage},
	{topLevel, []string{"param"}, notClause, parse[paramSyntax], "a param has a range and a value, as in: param gain 0.1..10 = 1"},

	{topLevel | groupBody, []string{"if", "override"}, nil, parse[ruleSyntax], "a rule reads: if x is low and y is high then z is small"},
	{topLevel | groupBody, []string{"else"}, startsElseIf, parse[ruleSyntax], "it reads: else if x is low then z is small"},
	{topLevel | groupBody, []string{"else"}, notClause, parse[elseSyntax], "it reads: else z is small, or: else z = 1"},
	{topLevel, []string{"rules"}, nil, parse[groupSyntax], "a group reads: rules name { … }"},
	{topLevel | groupBody, []string{"table"}, hasPolicy, parse[decisionSyntax], "a decision table reads: table first a, b -> c, d { … }"},
	{decisionBody, nil, nil, parse[decisionRowSyntax], `a row reads: "a", "b" | >= 4 | 1..5 | low | - -> deny | 0`},
	{topLevel | groupBody, []string{"table"}, nil, parse[tableSyntax], "a table reads: table a, b -> c { … }"},
	{tableBody, nil, nil, parse[rowSyntax], "a row holds terms, numbers and -, parted by spaces"},

	{topLevel, []string{"test"}, nil, parse[testSyntax], `a test reads: test "title" { … }`},
	{testBody, []string{"given"}, nil, parse[givenSyntax], "it reads: given x = 1, y = 2, or: given x = 1 for 400 steps"},
	{testBody, []string{"expect"}, nil, parse[expectSyntax], "it reads: expect z = 3 within 0.01"},
	{topLevel, []string{"promise"}, notClause, parse[testSyntax], `a promise reads: promise "title" { … }`},
	{promiseBody, []string{"given"}, nil, parse[givenSyntax], "it reads: given x > 1, y is low"},
	{promiseBody, []string{"expect"}, nil, parse[expectSyntax], "it reads: expect z <= 3, or: expect z rises with x within 0.01"},

	{topLevel, []string{"use"}, notClause, parse[useSyntax], `it reads: use "./brakes.fis" as brakes`},
	{topLevel, []string{"query"}, isQuery, parse[querySyntax], "a query reads: query readable(I) :- may(user, read, I)"},
	{useBody, nil, nil, parse[bindingSyntax], "between these braces the used model's inputs get their values, as in: speed = knots * 1.852"},

	{engineBody, []string{"choose"}, secondIsName, parse[chooseSyntax], "it reads: choose paint(N, C) :- node(N), colour(C)"},
	{engineBody, []string{"keep"}, keeps, parse[chooseSyntax], "it reads: keep on(T, M) :- was(T, M) cost 2"},
	{engineBody, []string{"exactly", "at most", "at least"}, hasSecond, parse[boundSyntax], "a count reads: exactly 1 { paint(N, _) } :- node(N)"},
	{engineBody, []string{"never"}, secondIsName, parse[constraintSyntax], clauseUsage},

	{topLevel | engineBody, nil, isConstraint, parse[constraintSyntax], clauseUsage},
	{topLevel | engineBody, nil, isClause, parse[clauseSyntax], clauseUsage},
	{engineBody, nil, secondIs("cost"), parse[clauseSyntax], clauseUsage},
}

const (
	settingUsage  = "a setting reads: name: value"
	termUsage     = "between these braces stand terms, as name = shape(…), and settings, as name: value"
	variableUsage = "a variable reads: ROLE name 0..10 { low, high }, or: ROLE name over (a, b)"
	clauseUsage   = "a clause reads: path(X, Z) :- path(X, Y), edge(Y, Z); each fact takes a line of its own"
)

// The grammars' leaves, besides lang.Expr. The functions in expression.go read them.
type (
	name      lang.Expr // a *lang.Name
	reference lang.Expr // a *lang.Name, which may be qualified
	label     lang.Expr // a *lang.Name, which may be spelled as a number or a string
	number    lang.Expr // a *lang.Number, with its sign
	title     lang.Expr // a *lang.String
	given     lang.Expr // any expression, or a *lang.With
	cell      lang.Expr // a *lang.Name, a *lang.Number, or nil for a dash
	literals  lang.Expr // a *lang.List of expressions that commas part, with no brackets
	counted   lang.Expr // a *lang.Aggregate, from its opening brace
)

// Variables.

type variableSyntax struct {
	Role string `parser:"@('input' | 'var' | 'output')"`
	declarationSyntax
}

func (s variableSyntax) build(r *reader) parsed {
	return s.declare(r, &lang.Variable{Role: lang.Role(s.Role)})
}

type signalSyntax struct {
	Role string `parser:"@('input' | 'var' | 'output') 'signal'"`
	declarationSyntax
}

func (s signalSyntax) build(r *reader) parsed {
	return s.declare(r, &lang.Variable{Role: lang.Role(s.Role), Signal: true})
}

type paramSyntax struct {
	Names []name `parser:"'param' @@ (',' @@)*"`
	Low   number `parser:"@@ '..'"`
	High  number `parser:"@@ '='"`
	Value number `parser:"@@"`
}

func (s paramSyntax) build(r *reader) parsed {
	return declarationSyntax{Names: s.Names, Low: s.Low, High: s.High, Value: s.Value}.declare(r, &lang.Variable{Role: lang.Internal, Param: true})
}

type declarationSyntax struct {
	Names     []name    `parser:"@@ (',' @@)*"`
	Type      name      `parser:"(':' @@)?"`
	Low       number    `parser:"( @@ '..'"`
	High      number    `parser:"  @@"`
	Over      []label   `parser:"| 'over' '(' @@ (',' @@?)* ')' )?"`
	Modifiers []string  `parser:"@('optional' | 'fuzzy')*"`
	Value     lang.Expr `parser:"('=' @@)?"`
}

func (s declarationSyntax) declare(r *reader, v *lang.Variable) parsed {
	v.Names, v.Type, v.Over, v.Value = each[*lang.Name](s.Names), as[*lang.Name](s.Type), each[*lang.Name](s.Over), s.Value
	v.Optional, v.Fuzzy = slices.Contains(s.Modifiers, "optional"), slices.Contains(s.Modifiers, "fuzzy")
	if s.Low != nil {
		v.Range = &lang.Range{Low: s.Low.(*lang.Number), High: s.High.(*lang.Number)}
	}
	if engine := r.engine(v.Value); engine != nil {
		v.Value = engine
		return parsed{statement: v, body: &engine.Body, scope: engineBody}
	}
	return parsed{statement: v, body: &v.Body, scope: variableBody}
}

// engine reads a variable's value as an engine, or returns nil if it is none. A
// bare word is one only before braces, since a variable may have the same name.
func (r *reader) engine(value lang.Expr) *lang.Engine {
	switch value := value.(type) {
	case *lang.Call:
		if stdlib.IsEngine(value.Func.Text) {
			return &lang.Engine{Pos: value.Pos, Name: value.Func, Args: append([]lang.Expr{}, value.Args...)}
		}
	case *lang.Name:
		if r.next.Value == "{" && stdlib.IsEngine(r.source.Text[value.Start:value.End]) {
			return &lang.Engine{Pos: value.Pos, Name: value}
		}
	}
	return nil
}

type termSyntax struct {
	Name  label     `parser:"@@"`
	Value lang.Expr `parser:"('=' @@)?"`
}

func (s termSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Term{Name: s.Name.(*lang.Name), Value: s.Value}}
}

type settingSyntax struct {
	Name  name      `parser:"@@ ':'"`
	Value lang.Expr `parser:"@@"`
}

func (s settingSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Setting{Name: s.Name.(*lang.Name), Value: s.Value}}
}

// parseSetting first splits the :- of `default:-1`.
func parseSetting(r *reader, tokens []lexer.Token) (parsed, *lang.Diagnostic) {
	if colon, minus := tokens[1], tokens[1]; colon.Value == ":-" {
		colon.Value, minus.Value = ":", "-"
		minus.Pos.Offset++
		tokens = append([]lexer.Token{tokens[0], colon, minus}, tokens[2:]...)
	}
	return parse[settingSyntax](r, tokens)
}

// Rules.

type ruleSyntax struct {
	Override   bool      `parser:"( @'override'"`
	Else       bool      `parser:"| @'else' )?"`
	Condition  lang.Expr `parser:"('if' | 'IF') @@"`
	Conclusion lang.Expr `parser:"('then' | 'THEN') @@"`
	Weight     number    `parser:"(('with' | 'WITH') @@)?"`
}

func (s ruleSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Rule{
		Override: s.Override, Else: s.Else, Condition: s.Condition, Conclusions: lang.Operands(s.Conclusion, "and"), Weight: as[*lang.Number](s.Weight),
	}}
}

type elseSyntax struct {
	Conclusion lang.Expr `parser:"'else' @@"`
	Weight     number    `parser:"(('with' | 'WITH') @@)?"`
}

func (s elseSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Rule{Else: true, Conclusions: lang.Operands(s.Conclusion, "and"), Weight: as[*lang.Number](s.Weight)}}
}

func startsElseIf(tokens []lexer.Token) bool { return lang.Keyword(tokens[1].Value) == "if" }

type groupSyntax struct {
	Name name `parser:"'rules' @@?"`
}

func (s groupSyntax) build(*reader) parsed {
	group := &lang.RuleGroup{Name: as[*lang.Name](s.Name)}
	return parsed{statement: group, body: &group.Body, scope: groupBody, needsBody: true}
}

type tableSyntax struct {
	Down   reference `parser:"'table' @@ ','"`
	Across reference `parser:"@@ '->'"`
	Target name      `parser:"@@"`
}

func (s tableSyntax) build(*reader) parsed {
	table := &lang.Table{Down: s.Down.(*lang.Name), Across: s.Across.(*lang.Name), Target: s.Target.(*lang.Name)}
	return parsed{statement: table, body: &table.Body, scope: tableBody, needsBody: true}
}

type rowSyntax struct {
	Cells []cell `parser:"@@+"`
}

func (s rowSyntax) build(*reader) parsed {
	return parsed{statement: &lang.TableRow{Cells: each[lang.Expr](s.Cells)}}
}

// Relations and clauses.

type relationsSyntax struct {
	Role       string            `parser:"@('input' | 'var' | 'output') 'relation'"`
	Signatures []signatureSyntax `parser:"@@ (',' @@)*"`
	Modifiers  []string          `parser:"@('symmetric' | 'strict' | 'repeats' | 'distinct')* '.'?"`
}

type signatureSyntax struct {
	Name    name           `parser:"@@"`
	Columns []columnSyntax `parser:"('(' (@@ (',' @@)*)? ')')?"`
}

type columnSyntax struct {
	Name name `parser:"@@"`
	Type name `parser:"(':' @@)?"`
}

func (s relationsSyntax) build(*reader) parsed {
	relations := &lang.Relations{
		Role: lang.Role(s.Role), Symmetric: slices.Contains(s.Modifiers, "symmetric"), Strict: slices.Contains(s.Modifiers, "strict"),
		Repeats: slices.Contains(s.Modifiers, "repeats"), Distinct: slices.Contains(s.Modifiers, "distinct"),
	}
	for _, one := range s.Signatures {
		signature := &lang.Signature{Pos: one.Name.Position(), Name: one.Name.(*lang.Name)}
		for _, column := range one.Columns {
			signature.Columns = append(signature.Columns, lang.Column{Name: column.Name.(*lang.Name), Type: as[*lang.Name](column.Type)})
		}
		relations.Signatures = append(relations.Signatures, signature)
	}
	return parsed{statement: relations}
}

// A fact is a clause with no tail. A model may hold a million, and each optional part
// of a grammar takes time, so it has a grammar of its own.
type factSyntax struct {
	Head lang.Expr `parser:"@@"`
}

func (s factSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Clause{Heads: lang.Operands(s.Head, "or")}}
}

type clauseSyntax struct {
	Head lang.Expr `parser:"@@"`
	tailSyntax
}

func (s clauseSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Clause{Heads: lang.Operands(s.Head, "or"), Tail: s.tail(s.Body)}}
}

type querySyntax struct {
	Head lang.Expr `parser:"'query' @@"`
	tailSyntax
}

func (s querySyntax) build(*reader) parsed {
	return parsed{statement: &lang.Clause{Query: true, Heads: lang.Operands(s.Head, "or"), Tail: s.tail(s.Body)}}
}

type constraintSyntax struct {
	Never bool     `parser:"(@'never' | ':-')"`
	Body  literals `parser:"@@"`
	endingSyntax
}

func (s constraintSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Clause{Never: s.Never, Tail: s.tail(s.Body)}}
}

type chooseSyntax struct {
	Keep  bool     `parser:"('choose' | @'keep')"`
	Atoms literals `parser:"@@"`
	tailSyntax
}

func (s chooseSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Choose{Keep: s.Keep, Atoms: s.Atoms.(*lang.List).Items, Tail: s.tail(s.Body)}}
}

type boundSyntax struct {
	Sense   []string  `parser:"@('exactly' | 'at' ('most' | 'least'))"`
	Limit   lang.Expr `parser:"@@"`
	Counted counted   `parser:"@@"`
	tailSyntax
}

func (s boundSyntax) build(*reader) parsed {
	sense := lang.Sense(strings.Join(s.Sense, " "))
	return parsed{statement: &lang.Bound{Sense: sense, Limit: s.Limit, Counted: s.Counted.(*lang.Aggregate), Tail: s.tail(s.Body)}}
}

type tailSyntax struct {
	Body literals `parser:"(':-' @@)?"`
	endingSyntax
}

type endingSyntax struct {
	Weight lang.Expr `parser:"(('with' | 'WITH') @@)?"`
	Cost   lang.Expr `parser:"('cost' @@)? '.'?"`
}

func (s endingSyntax) tail(body literals) lang.Tail {
	tail := lang.Tail{Weight: s.Weight, Cost: s.Cost}
	if body != nil {
		tail.Body = body.(*lang.List).Items
	}
	return tail
}

// Used models.

type useSyntax struct {
	Path  title `parser:"'use' @@"`
	Alias name  `parser:"'as' @@"`
}

func (s useSyntax) build(r *reader) parsed {
	use := &lang.Use{Path: s.Path.(*lang.String), Alias: s.Alias.(*lang.Name)}
	if !lang.IsAlias(use.Alias.Text) {
		r.faults.Errorf(use.Alias, "syntax", "a used model goes by a plain name that starts with a letter")
		return parsed{}
	}
	return parsed{statement: use, body: &use.Body, scope: useBody}
}

type bindingSyntax struct {
	Input name      `parser:"@@ '='"`
	Value lang.Expr `parser:"@@"`
}

func (s bindingSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Term{Name: s.Input.(*lang.Name), Value: s.Value}}
}

// Tests.

type testSyntax struct {
	Promise bool  `parser:"('test' | @'promise')"`
	Title   title `parser:"@@"`
}

func (s testSyntax) build(*reader) parsed {
	test := &lang.Test{Promise: s.Promise, Name: s.Title.(*lang.String).Value}
	if s.Promise {
		return parsed{statement: test, body: &test.Body, scope: promiseBody, needsBody: true}
	}
	return parsed{statement: test, body: &test.Body, scope: testBody, needsBody: true}
}

type givenSyntax struct {
	Values []given `parser:"'given' (EOF | (?! 'for' ~('(' | '=' | ',' | 'with' | 'for') ('steps' | 'step') EOF) @@ (',' @@)*)?"`
	Steps  number  `parser:"('for' @@ ('steps' | 'step'))?"`
}

func (s givenSyntax) build(*reader) parsed {
	return parsed{statement: &lang.Given{Values: each[lang.Expr](s.Values), Steps: as[*lang.Number](s.Steps)}}
}

type expectSyntax struct {
	Claims []claimSyntax `parser:"'expect' @@ (',' @@)*"`
}

type claimSyntax struct {
	Fact   lang.Expr `parser:"@@"`
	Trend  string    `parser:"(@('rises' | 'falls') 'with'"`
	Along  reference `parser:" @@)?"`
	Within number    `parser:"('within' @@)?"`
}

func (s expectSyntax) build(*reader) parsed {
	expect := &lang.Expect{}
	for _, claim := range s.Claims {
		expect.Claims = append(expect.Claims, &lang.Claim{
			Fact: claim.Fact, Trend: claim.Trend, Along: as[*lang.Name](claim.Along), Within: as[*lang.Number](claim.Within),
		})
	}
	return parsed{statement: expect}
}

// listSyntax is what ParseList reads.
type listSyntax struct {
	Items []given `parser:"@@ (',' @@)*"`
}

// The tests that tell forms apart.

func hasSecond(tokens []lexer.Token) bool    { return !tokens[1].EOF() }
func secondIsName(tokens []lexer.Token) bool { return tokens[1].Type == nameToken }
func isConstraint(tokens []lexer.Token) bool { return tokens[0].Value == ":-" }
func notClause(tokens []lexer.Token) bool    { return !isClause(tokens) }

// keeps tests that `keep` is not itself an atom.
func keeps(tokens []lexer.Token) bool {
	return secondIsName(tokens) && !slices.Contains([]string{"or", "OR", "cost", "with", "WITH"}, tokens[1].Value)
}

func isQuery(tokens []lexer.Token) bool { return secondIsName(tokens) && notClause(tokens) }

func secondIs(word string) func([]lexer.Token) bool {
	return func(tokens []lexer.Token) bool { return tokens[1].Value == word }
}

// declares tests that the word after a role says what is declared, and is not itself
// the name of a variable.
func declares(kind string) func([]lexer.Token) bool {
	return func(tokens []lexer.Token) bool {
		return tokens[1].Value == kind && tokens[2].Type == nameToken &&
			!slices.Contains([]string{"over", "optional", "fuzzy"}, tokens[2].Value)
	}
}

func isSetting(tokens []lexer.Token) bool {
	return tokens[0].Type == nameToken && (tokens[1].Value == ":" || tokens[1].Value == ":-")
}

// isEngineSetting tells `low:-1` from `A:-B`. The tokens may still be coming.
func isEngineSetting(tokens []lexer.Token) bool {
	if len(tokens) < 2 || !isSetting(tokens) {
		return false
	}
	return tokens[1].Value == ":" || len(tokens) > 2 && tokens[2].Type == numberToken && (len(tokens) == 3 || tokens[3].EOF())
}

// startsWithAtom reports whether the first word is a relation's name, whatever
// else it could mean.
func startsWithAtom(tokens []lexer.Token) bool {
	first, second := tokens[0], tokens[1]
	return first.Type == nameToken && lang.Keyword(first.Value) != "if" && (second.Value == ":-" || second.Value == "(" && touch(first, second))
}

// isFact reports whether a statement is an atom with nothing after it.
func isFact(tokens []lexer.Token) bool {
	closing := slices.IndexFunc(tokens, func(token lexer.Token) bool { return token.Value == ")" })
	return closing == len(tokens)-2 && tokens[1].Value == "(" && startsWithAtom(tokens)
}

// isClause reports whether a statement that starts with no keyword reads as a clause.
func isClause(tokens []lexer.Token) bool {
	first, second := tokens[0], tokens[1]
	return first.Value == "not" ||
		first.Type == nameToken && (second.EOF() || slices.Contains([]string{"(", ".", "with", "or"}, second.Value))
}
