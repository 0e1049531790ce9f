package lang

import (
	"iter"
	"slices"
	"strings"
)

// Node is any part of a syntax tree.
type Node interface{ Position() Pos }

// File is one model.
type File struct {
	Source     *Source
	Statements []Statement
	Warnings   Diagnostics       // where tools would read its text in different ways
	Side       map[string][]byte // files that training has made and not yet written beside it, by name
}

// AllWarnings lists the file's, and those of the models that it uses.
func (f *File) AllWarnings() Diagnostics {
	all := slices.Clone(f.Warnings)
	for use := range f.Uses() {
		if use.Model == nil {
			continue
		}
		for _, warning := range use.Model.AllWarnings() {
			if !slices.Contains(all, warning) {
				all = append(all, warning)
			}
		}
	}
	return all
}

// Statement is what takes a line of its own, or a place between braces.
type Statement interface {
	Node
	Layout() *Notes
}

// Notes is a statement's position and the layout around it. Comments keep
// their `//` or `/* */`.
type Notes struct {
	Pos
	Spaced   bool      // a blank line comes before
	Doc      []string  // the comments right above
	Inner    []Comment // the comments between its tokens
	Trailing string    // the comment that ends its last line
	Linked   bool      // it is the compiler's copy from a used model, and in no File
}

// Layout makes every struct that embeds Notes a Statement.
func (n *Notes) Layout() *Notes { return n }

// Comment is a comment in its place.
type Comment struct {
	Pos
	Text string
}

// Remark is a run of comments, held in Doc, that belongs to no statement.
type Remark struct{ Notes }

// Block is the statements between braces.
type Block struct {
	Statements []Statement
	Inline     bool   // written on one line
	Opening    string // the comment after the opening brace
}

// Items returns the statements, and none for a nil block.
func (b *Block) Items() []Statement {
	if b == nil {
		return nil
	}
	return b.Statements
}

// Setting returns the first of a name, or nil.
func (b *Block) Setting(name string) *Setting {
	for _, item := range b.Items() {
		if setting, ok := item.(*Setting); ok && setting.Name.Text == name {
			return setting
		}
	}
	return nil
}

// Role says who sees a variable.
type Role string

// The roles, spelled as their keywords.
const (
	Input    Role = "input"
	Internal Role = "var"
	Output   Role = "output"
)

// Variable declares one or more variables alike.
type Variable struct {
	Notes
	Role     Role
	Names    []*Name
	Type     *Name // after a colon, as in `account: name`
	Signal   bool  // a time series per record
	Range    *Range
	Over     []*Name // the elements of a discrete universe
	Optional bool
	Fuzzy    bool   // the input is itself a fuzzy set
	Param    bool   // a constant that training may move within its Range; its Role is Internal
	Bound    bool   // it was a used model's input: Value is what it is bound to, or nil
	Value    Expr   // nil unless computed, perhaps by an *Engine
	Body     *Block // terms and settings; nil without braces
}

// Braces returns the block after the declaration: its engine's if it has one. It may be nil.
func (v *Variable) Braces() *Block {
	if engine, ok := v.Value.(*Engine); ok {
		return engine.Body
	}
	return v.Body
}

// Keyword is the declaration's first word.
func (v *Variable) Keyword() string {
	if v.Param {
		return "param"
	}
	return string(v.Role)
}

// IsGiven reports whether the value comes from outside the variable's own model.
func (v *Variable) IsGiven() bool { return v.Role == Input || v.Bound }

// Range is `Low..High`.
type Range struct{ Low, High *Number }

// Term is `Name = Value`, or a bare name of an even partition.
type Term struct {
	Notes
	Name  *Name
	Value Expr
}

// Setting is `Name: Value`.
type Setting struct {
	Notes
	Name  *Name
	Value Expr
}

// Rule is `if Condition then Conclusions with Weight`.
type Rule struct {
	Notes
	Else        bool // it goes on from the rule before it, and then may have no Condition
	Override    bool
	Condition   Expr
	Conclusions []Expr  // each an *Is, or a *Binary `name = value`
	Weight      *Number // nil means 1
}

// RuleGroup is `rules Name { … }`: settings, rules and tables.
type RuleGroup struct {
	Notes
	Name *Name // may be nil
	Body *Block
}

// Table is `table Down, Across -> Target { … }`. Its first row names the terms
// of Across, and each other row starts with a term of Down.
//
// With a Policy it is `table Policy Inputs -> Outputs { … }`, and each row is a rule.
type Table struct {
	Notes
	Down, Across, Target *Name
	Policy               string // First, Unique or ""
	Inputs               []Expr
	Outputs              []*Name
	Body                 *Block
}

// TableRow is one line of a Table.
type TableRow struct {
	Notes
	Conditions []Cell // before the arrow, in a table with a Policy
	Cells      []Expr // nil for `-`; in a grid, each a *Name or a *Number
}

// Test is `test "Name" { … }`, with Given and Expect statements. A promise is a test of all records.
type Test struct {
	Notes
	Promise bool
	Name    string
	Body    *Block
}

// Keyword is "test" or "promise".
func (t *Test) Keyword() string {
	if t.Promise {
		return "promise"
	}
	return "test"
}

// Given starts a record of a test, or lists the conditions of a promise.
type Given struct {
	Notes
	Values []Expr  // equations and facts, which may be a *With
	Steps  *Number // of `for 400 steps`, or nil
}

// Expect lists what must hold for the record given last.
type Expect struct {
	Notes
	Claims []*Claim
}

// Claim is one item of an Expect.
type Claim struct {
	Fact   Expr
	Trend  string  // "rises" or "falls", in `Fact rises with Along`; or ""
	Along  *Name   // nil without a Trend
	Within *Number // nil means the default tolerance
}

// CommentText is a comment's words, without its `//` or `/* */`.
func CommentText(comment string) string {
	if words, ok := strings.CutPrefix(comment, "/*"); ok {
		return strings.TrimSpace(strings.TrimSuffix(words, "*/"))
	}
	return strings.TrimSpace(strings.TrimPrefix(comment, "//"))
}

// Use is `use "Path" as Alias { input = value }`.
type Use struct {
	Notes
	Path  *String
	Alias *Name
	Body  *Block // a Term for each explicit binding; nil without braces
	Model *Used  // nil until a loader has read it
}

// Used is the model that a Use names. Nothing changes it, so clones share it.
type Used struct {
	*File
	Standard bool // it is a module of the standard library, and no file on disk
}

// Uses yields the file's own use statements.
func (f *File) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for _, statement := range f.Statements {
			if use, ok := statement.(*Use); ok && !yield(use) {
				return
			}
		}
	}
}

// Paths lists the file's path, and then those of the model files that it rests on.
func (f *File) Paths() (paths []string) {
	if f.Source != nil {
		paths = append(paths, f.Source.Path)
	}
	for use := range f.Uses() {
		if use.Model == nil || use.Model.Standard {
			continue
		}
		for _, path := range use.Model.Paths() {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Qualified returns `module.member` as one name.
func Qualified(module, member *Name) *Name {
	at := member.Pos
	if module.Source == at.Source && module.End <= at.Start {
		at = module.To(at)
	}
	return &Name{Pos: at, Text: module.Text + "." + member.Text, Dot: len(module.Text) + qualifierOf(member)}
}

func qualifierOf(member *Name) int {
	if member.Dot == 0 {
		return 0
	}
	return 1 + member.Dot
}

// Module is the part of a qualified name before its dot, and "" for a plain name.
func (n *Name) Module() string { return n.Text[:n.Dot] }

// Member is the name without its module.
func (n *Name) Member() string { return n.Text[qualifierOf(n):] }
