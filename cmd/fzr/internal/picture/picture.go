// Package picture draws what a model holds, and what it made of a record.
//
// List names a model's pictures. Draw makes one, Tabulate gives the same as rows,
// and DOT gives those that are graphs to Graphviz. A picture computes no part of the
// model: its numbers are the runtime's. Where a model has more than fits, a drawing
// keeps what matters most and says at its foot what it left out. A table has it all.
package picture

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/kernel/spell"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// Picture is one view of a model, or of one of its variables.
type Picture struct {
	View     string `json:"view"`
	Variable string `json:"variable,omitempty"`
}

// Options are what to show, and how. Each zero value is the default.
type Options struct {
	// Record says that the machine has run and observed a valid record, to be shown.
	Record bool

	X, Y string // from among the picture's Axes; a surface with only X is a curve
	Step int    // of the rings, from 1 to Steps; the default is the last

	Steps int // for which a trace holds the record; the default is TraceSteps. Y may list its variables, with commas

	Earlier *plan.Model // whose terms are drawn faintly behind, as they were before training

	Order    int // the most atoms of a constraint whose weights are multiplied out
	Learning hopfield.Learning

	Width, Height int // in pixels; the default height suits the picture
	Dark          bool
}

// The bounds that a picture's width and height are kept within.
const (
	MinSize = 280
	MaxSize = 4000
)

// ErrOption matches the error of options that do not suit a picture.
var ErrOption = errors.New("unsuitable option")

type optionError struct{ error }

func (optionError) Is(target error) bool { return target == ErrOption }

func wrongOption(format string, args ...any) error { return optionError{fmt.Errorf(format, args...)} }

// Table is a picture as rows. A cell is a string, a float64, a list of strings or nil.
type Table struct {
	Columns []string
	Rows    iter.Seq[[]any]
	Prose   string // says it better to a person, unless empty
	Note    string // what is left out, if anything
}

// A scene is what a picture is made from.
type scene struct {
	*runtime.Machine
	Options
	net      *net
	variable *plan.Variable // nil in a view of the whole model
}

// A view is a kind of picture. Each has a drawing and a table.
type view struct {
	name, about string
	ofModel     func(*net) bool // one of these two says where it applies
	ofVariable  func(*net, *plan.Variable) bool
	needsRecord bool
	isMain      bool // of its engine
	draw        func(scene) (*page, error)
	table       func(scene) (*Table, error)
	graph       func(scene) (*graph, error) // may be nil
}

var views = []*view{
	&ringsView, &effectsView, &importanceView, &contributionsView, &termsView, &outputView, &surfaceView, &mapView, &rulesView, &tableView,
	&relationView, &incidenceView, &weightsView, &levelsView, &matchView, &cellsView, &clustersView, &treeView, &centresView, &traceView,
}

// List returns the pictures that a model has.
func List(model *plan.Model) (list []Picture) {
	n := netOf(model)
	for _, view := range views {
		if view.suits(n, nil) {
			list = append(list, Picture{View: view.name})
		}
		for _, v := range model.Variables {
			if view.suits(n, v) {
				list = append(list, Picture{view.name, v.Name})
			}
		}
	}
	return list
}

func (view *view) suits(n *net, v *plan.Variable) bool {
	if v == nil {
		return view.ofModel != nil && view.ofModel(n)
	}
	return view.ofVariable != nil && view.ofVariable(n, v)
}

func (p Picture) view() *view {
	if i := slices.IndexFunc(views, func(v *view) bool { return v.name == p.View }); i >= 0 {
		return views[i]
	}
	return &view{}
}

// About says in a few words what the picture shows.
func (p Picture) About() string { return p.view().about }

// IsGraph reports whether the picture can be had as DOT.
func (p Picture) IsGraph() bool { return p.view().graph != nil }

// NeedsRecord reports whether the picture is of a record, and has nothing to show without one.
func (p Picture) NeedsRecord() bool { return p.view().needsRecord }

// Main lists the pictures that together sum a model up: one for each engine's
// variable, and the rings if it has rules or no engine.
func Main(model *plan.Model) []Picture {
	main := filtered(List(model), func(p Picture) bool { return p.view().isMain })
	if len(main) == 0 || len(model.Rules) > 0 {
		main = append(main, Picture{View: ringsView.name})
	}
	return main
}

func render[T any](m *runtime.Machine, p Picture, o Options, as func(scene) (*T, error)) (*T, error) {
	s := scene{m, o, netOf(m.Model), m.Model.Named[p.Variable]}
	switch view := p.view(); {
	case !view.suits(s.net, s.variable) || s.variable == nil && p.Variable != "":
		return nil, wrongOption("%s has no view %q of %q", m.Model.Name, p.View, p.Variable)
	case view.needsRecord && !o.Record:
		return nil, wrongOption("the %s view needs a record", p.View)
	case as == nil:
		return nil, wrongOption("the %s view is no graph, so it has no DOT", p.View)
	}
	return as(s)
}

// Draw makes a picture of the machine's model, and leaves the machine's record as it is.
func Draw(m *runtime.Machine, p Picture, o Options) (*canvas.Canvas, error) {
	drawing, _, err := DrawWithSpots(m, p, o)
	return drawing, err
}

// Tabulate is Draw for rows.
func Tabulate(m *runtime.Machine, p Picture, o Options) (*Table, error) {
	return render(m, p, o, p.view().table)
}

// DOT is Draw for Graphviz.
func DOT(m *runtime.Machine, p Picture, o Options) (string, error) {
	g, err := render(m, p, o, p.view().graph)
	if err != nil {
		return "", err
	}
	return g.dot(p.View), nil
}

// value is a number as a cell.
func value(x float64) any {
	if !finite(x) {
		return nil
	}
	return x
}

// ofRecord is a cell that is empty without a record.
func (s scene) ofRecord(x float64) any {
	if !s.Record {
		return nil
	}
	return value(x)
}

// described is a variable's value in words, or nothing without a record.
func (s scene) described(v *plan.Variable) string {
	if !s.Record {
		return ""
	}
	return s.Describe(v)
}

// where cites a statement, with its file if that is another model's.
func (s scene) where(node lang.Node) string {
	return spell.Line(s.Model.FileOf(node.Position()), node.Position().Line())
}

func tableOf(rows [][]any, columns ...string) *Table {
	return &Table{Columns: columns, Rows: slices.Values(rows)}
}

// definedBy makes a view apply to the variables of one engine.
func definedBy(engine string) func(*net, *plan.Variable) bool {
	return func(_ *net, v *plan.Variable) bool { return v.Engine == engine }
}

// stepOf finds the step that defines a variable.
func stepOf[S plan.EngineStep](model *plan.Model, v *plan.Variable) S { return model.StepOf(v).(S) }

// untrained is the error of a view that has nothing to show yet.
func untrained(v *plan.Variable) error {
	return fmt.Errorf("%s %s", lang.Quote(v.Name), plan.Untrained)
}

var briefExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// rounded spells a number to so many significant digits, or to the units if that is more.
func rounded(x float64, digits int) string {
	if size := math.Abs(x); size >= math.Pow10(digits) && size < 1e9 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	if x == 0 {
		return "0" // and not -0
	}
	return briefExponent.Replace(strconv.FormatFloat(x, 'g', digits, 64))
}

// degree spells a degree briefly, and never a small one as 0.
func degree(x float64) string {
	if x < 0.01 {
		return rounded(x, 1)
	}
	return rounded(x, 2)
}

// whole spells a count, with its thousands apart.
func whole(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// counted spells a count of things: "1 rule", "2 categories".
func counted(n int, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
		return "1 " + noun
	case endsInY:
		return whole(n) + " " + stem + "ies"
	case strings.HasSuffix(noun, "s"):
		return whole(n) + " " + noun + "es"
	}
	return whole(n) + " " + noun + "s"
}

// only is the words if a condition holds, and otherwise nothing.
func only(holds bool, words string) string {
	if holds {
		return words
	}
	return ""
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// listed joins the first few of some names, and counts the rest.
func listed(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:most], ", ") + " and " + whole(len(names)-most) + " more"
}

// mapped applies a function to each item of a list.
func mapped[T, U any](list []T, f func(T) U) []U {
	results := make([]U, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

// filtered returns a new list of the items that are wanted.
func filtered[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// upTo lists the numbers from 0 up to n.
func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}
