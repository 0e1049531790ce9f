package lab

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// How much of a large model is shown. The page says what is left out.
const (
	mostTerms   = 7
	fewRules    = 6 // are listed even when they do not fire
	mostRules   = 24
	mostFacts   = 500
	mostReasons = 30
)

type trial struct {
	Record   choice
	Pictures []pictureRequest
	Explain  bool
	Why      string // the one variable or named query to explain, or "" for all
}

type result struct {
	Edition     int       `json:"edition"`
	Draft       bool      `json:"draft"`
	Fault       string    `json:"fault,omitempty"` // of the record
	Notes       []string  `json:"notes,omitempty"`
	Outputs     []output  `json:"outputs,omitempty"`
	Rules       []firing  `json:"rules,omitempty"`
	Fired       int       `json:"fired"`
	Explanation []finding `json:"explanation,omitempty"`
	Pictures    []drawing `json:"pictures"`
}

type output struct {
	Name       string   `json:"name"`
	Value      string   `json:"value"` // "" for none
	Terms      []degree `json:"terms,omitempty"`
	MoreTerms  int      `json:"moreTerms,omitempty"`
	Facts      []string `json:"facts,omitempty"`
	MoreFacts  int      `json:"moreFacts,omitempty"`
	Attributes []degree `json:"attributes,omitempty"`
}

type degree struct {
	Name   string  `json:"name"`
	Degree float64 `json:"degree"`
}

type firing struct {
	Rule   string  `json:"rule"`
	File   string  `json:"file,omitempty"`
	Line   int     `json:"line"`
	Degree float64 `json:"degree"`
}

type finding struct {
	runtime.Finding
	Heading     string   `json:"heading"`            // that it stands under
	AreCosts    bool     `json:"areCosts,omitempty"` // the reasons' figures, and not degrees
	MoreReasons int      `json:"moreReasons,omitempty"`
	Proofs      []string `json:"proofs,omitempty"` // in the words of fzr explain
}

// evaluate answers with all that the page shows of a record. A bad record still
// has the model's pictures.
func (s *Server) evaluate(ctx context.Context, t trial) (r result, err error) {
	b, err := s.current()
	if err != nil {
		return r, err
	}
	r.Edition, r.Draft = b.edition, b.isDraft
	var explanation runtime.Explanation
	machine, state, err := b.prepare(ctx, t.Record)
	if err == nil {
		explanation, err = machine.Explain(state)
	}
	if err != nil {
		r.Fault, machine = errorText(err, answerTime), b.machine(ctx)
	} else {
		for _, v := range b.Model.Outputs {
			r.Outputs = append(r.Outputs, outputOf(machine, v))
		}
		r.Rules, r.Fired = b.firings(explanation)
		r.Notes = b.notes(machine)
	}
	if query := b.Model.Relation(t.Why); t.Explain && query != nil && query.IsQuery && r.Fault == "" {
		r.Explanation = []finding{s.answer(ctx, b, query, t.Record)}
	} else if t.Explain {
		r.Explanation = abridged(b.Model, explanation, t.Why)
	}
	r.Pictures, err = draw(ctx, machine, t.Pictures, r.Fault == "", nil)
	return r, err
}

func abridged(model *plan.Model, explanation runtime.Explanation, variable string) (findings []finding) {
	if variable != "" {
		explanation = explanation.Why(variable)
	}
	for _, whole := range explanation {
		f := finding{Finding: whole, MoreReasons: max(0, len(whole.Reasons)-mostReasons)}
		v, r := model.Named[whole.Variable], model.Relation(whole.Variable)
		switch f.AreCosts = v != nil && v.Engine == "hopfield"; {
		case whole.Ring > 0:
			f.Heading = fmt.Sprint("Ring ", whole.Ring)
		case slices.Contains(model.Inputs, v) || r != nil && r.Role == lang.Input:
			f.Heading = "Inputs"
		default:
			f.Heading = "Derived"
		}
		for _, proof := range whole.Proofs {
			f.Proofs = append(f.Proofs, proof.String())
		}
		f.Reasons = f.Reasons[:len(f.Reasons)-f.MoreReasons]
		findings = append(findings, f)
	}
	return findings
}

func outputOf(machine *runtime.Machine, v *plan.Variable) output {
	o := output{Name: v.Name}
	if text, hasValue := strings.CutPrefix(machine.Describe(v), lang.Quote(v.Name)+" = "); hasValue {
		o.Value = text
	}
	for _, term := range v.Terms {
		o.Terms = appendKnown(o.Terms, term.Name, machine.Degree(term))
	}
	if len(o.Terms) > mostTerms {
		slices.SortStableFunc(o.Terms, func(a, b degree) int { return cmp.Compare(b.Degree, a.Degree) })
		o.Terms, o.MoreTerms = o.Terms[:mostTerms], len(o.Terms)-mostTerms
	}
	if v.Kind == plan.Facts && !math.IsNaN(machine.Cells(v)[0]) { // the value of a partial list says that it is one
		o.Facts, o.MoreFacts = firstFacts(machine, v.Relations...)
	}
	for _, attribute := range v.Attributes {
		o.Attributes = appendKnown(o.Attributes, attribute.Name, machine.Frame()[attribute.Slot])
	}
	return o
}

func firstFacts(machine *runtime.Machine, relations ...*plan.Relation) (first []string, more int) {
	for fact := range machine.Facts(relations...) {
		if first = append(first, factText(fact)); len(first) == mostFacts {
			break
		}
	}
	for _, r := range relations {
		more += machine.Relation(r).Len()
	}
	return first, more - len(first)
}

func appendKnown(list []degree, name string, x float64) []degree {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return list
	}
	return append(list, degree{name, x})
}

// writtenRules cites each rule as an explanation does.
func writtenRules(model *plan.Model) (rules []firing) {
	for _, rule := range model.Rules {
		written := cmp.Or[lang.Statement](rule.Written, rule.Syntax)
		rules = append(rules, firing{Rule: lang.Text(written), File: model.FileOf(written.Position()), Line: written.Position().Line()})
	}
	return slices.Compact(rules) // a table's row may stand for several
}

// firings lists all of a few rules, so that each keeps its place as the inputs
// move. Of many it lists the strongest.
func (b *loadedModel) firings(explanation runtime.Explanation) (list []firing, fired int) {
	strengths := map[firing]float64{}
	for _, finding := range explanation {
		for _, reason := range finding.Reasons {
			key := firing{Rule: reason.Rule, File: reason.File, Line: reason.Line}
			strengths[key] = max(strengths[key], reason.Degree)
		}
	}
	few := len(b.rules) <= fewRules
	for _, next := range b.rules {
		if next.Degree = strengths[next]; next.Degree > 0 {
			fired++
		}
		if few || next.Degree > 0 {
			list = append(list, next)
		}
	}
	if !few {
		slices.SortStableFunc(list, func(a, b firing) int { return cmp.Compare(b.Degree, a.Degree) })
	}
	return list[:min(len(list), mostRules)], fired
}

func (b *loadedModel) notes(machine *runtime.Machine) (notes []string) {
	if machine.Clamped() {
		notes = append(notes, "An input lies outside its range, and terms see it clamped.")
	}
	return notes
}

const (
	maxPictures = 200 // in a request; the page asks for those in sight
	pictureTime = 3 * time.Second
)

// An offer is a picture that a model has.
type offer struct {
	picture.Picture
	Axes    []string `json:"axes,omitempty"`
	HasMap  bool     `json:"hasMap,omitempty"`  // of a surface
	Steps   int      `json:"steps,omitempty"`   // of a trace, unless the page asks for others
	Columns int      `json:"columns,omitempty"` // of a table
	IsGrid  bool     `json:"isGrid,omitempty"`
}

func offers(model *plan.Model) []offer {
	list, pictures := []offer{}, picture.List(model)
	for _, p := range pictures {
		if v := model.Named[p.Variable]; p.View == "output" && v.Kind == plan.Category && v.Syntax.Role == lang.Output {
			continue // the page has its degrees beside its value
		}
		next := offer{Picture: p, HasMap: p.View == "surface" && slices.Contains(pictures, picture.Picture{View: "map", Variable: p.Variable})}
		switch p.View {
		case "surface":
			next.Axes = surfaceAxes(model, p.Variable)
		case "clusters":
			next.Axes = picture.Axes(model, p.Variable)
		case "trace":
			next.Steps = picture.TraceSteps(model)
		case "table":
			next.IsGrid = picture.TablesOf(model, p.Variable)[0].Policy == ""
			if next.Columns = ownColumns(model, p.Variable); next.Columns == 0 {
				continue
			}
		}
		list = append(list, next)
	}
	return list
}

// surfaceAxes puts a lone input last, since a controller's surface is over what it computes from that.
func surfaceAxes(model *plan.Model, variable string) []string {
	axes := picture.Axes(model, variable)
	isInput := func(name string) bool { return model.Named[name].Syntax.Role == lang.Input }
	if model.Stateful() && len(axes) > 2 && isInput(axes[0]) && !isInput(axes[1]) {
		return append(axes[1:], axes[0])
	}
	return axes
}

// ownColumns measures a variable's tables. It is 0 if each will be shown with an earlier output.
func ownColumns(model *plan.Model, variable string) (most int) {
	for _, table := range picture.TablesOf(model, variable) {
		if first := table.Rows()[0]; table.Concluded()[0].Text == variable {
			most = max(most, len(first.Conditions)+len(first.Cells))
		}
	}
	return most
}

// A frame is the room that the page has for a picture.
type frame struct {
	Width, Height int
	Dark          bool
}

func (f frame) options() picture.Options {
	return picture.Options{Width: f.Width, Height: f.Height, Dark: f.Dark}
}

// A pictureRequest is a picture that the page wants.
type pictureRequest struct {
	picture.Picture
	frame
	X, Y    string
	Step    int
	Steps   int `json:",string"`
	Handles bool
}

// A drawing is a picture, or why there is none.
type drawing struct {
	SVG     string   `json:"svg,omitempty"`
	Fault   string   `json:"fault,omitempty"`
	Handles *handles `json:"handles,omitempty"`
}

func (f frame) chart(c picture.Chart) drawing { return drawing{SVG: string(c.Draw(f.options()).SVG())} }

// draw gives each picture a time of its own, so that a slow one costs only itself.
func draw(ctx context.Context, machine *runtime.Machine, requests []pictureRequest, hasRecord bool, earlier *plan.Model) ([]drawing, error) {
	if len(requests) > maxPictures {
		return nil, fmt.Errorf("a request is limited to %d pictures", maxPictures)
	}
	drawings := make([]drawing, len(requests))
	for i, w := range requests {
		if err := ctx.Err(); err != nil {
			drawings[i].Fault = errorText(err, answerTime)
			continue
		}
		if !hasRecord && (w.View == "surface" || w.View == "map" || w.NeedsRecord()) { // it would hold the other inputs at values of its own
			drawings[i].Fault = "This picture waits for a valid record."
			continue
		}
		options := w.options()
		options.X, options.Y, options.Step, options.Record, options.Earlier = w.X, w.Y, w.Step, hasRecord, earlier
		options.Steps = min(max(w.Steps, 0), plan.MostSteps)
		var cancel context.CancelFunc
		machine.Options.Context, cancel = context.WithTimeout(ctx, pictureTime)
		if canvas, spots, err := picture.DrawWithSpots(machine, w.Picture, options); err != nil {
			drawings[i].Fault = errorText(err, pictureTime)
		} else if drawings[i].SVG = string(canvas.SVG()); w.Handles {
			drawings[i].Handles = handlesOf(machine.Model, w.Picture, canvas, spots)
		}
		cancel()
	}
	return drawings, nil
}
