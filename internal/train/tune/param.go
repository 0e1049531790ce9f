package tune

import (
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/upstream"
	"github.com/fzr-lang/fzr/lang"
)

func (s *space) addParam(v *plan.Variable) {
	p := &parameter{name: v.Name, node: v.Syntax.Value.(*lang.Number), role: param, variable: v.Name, least: v.Low, most: v.High, scale: v.High - v.Low}
	if p.isFactor() {
		p.scale = min(p.scale, 4*p.node.Value)
	}
	s.add(p)
}

func isParam(p *parameter) bool { return p.role == param }

// isFactor reports a param whose range spans a power of ten, so that it is searched by ratios.
func (p *parameter) isFactor() bool { return p.role == param && p.least > 0 && p.most >= 10*p.least }

// slid moves a param by a share of its range. At an end it turns back, so that every move gives a valid value.
func (p *parameter) slid(from, share float64) float64 {
	to, back := func(x float64) float64 { return x }, func(x float64) float64 { return x }
	if p.isFactor() {
		to, back = math.Log, math.Exp
	}
	low, span := to(p.least), to(p.most)-to(p.least)
	return back(low + span*math.Abs(math.Remainder((to(from)-low)/span+share, 2)))
}

// withUsedParams gives a model a param of its own for each that it leaves to a model that it uses, if
// some goals depend on it. Training writes one file, so that is where the values must stand.
func withUsedParams(model *plan.Model, goals, settled []string) *plan.Model {
	reached, kept := upstream.Of(model, goals...), upstream.Of(model, settled...)
	file, taken := lang.Clone(model.File), map[string]bool{}
	var statements []lang.Statement
	for _, statement := range file.Statements {
		use, _ := statement.(*lang.Use)
		var added []lang.Statement
		for _, name := range unsetParams(use) {
			v := model.Named[use.Alias.Text+"."+name]
			if v == nil || !reached.Has(v.Name) || kept.Has(v.Name) || setting(v, "fixed") != nil {
				continue
			}
			own := strings.Replace(v.Name, ".", "_", 1)
			for model.Named[own] != nil || model.Relation(own) != nil || taken[own] {
				own += "_"
			}
			taken[own] = true
			added = append(added, &lang.Variable{
				Role: lang.Internal, Param: true, Names: []*lang.Name{{Text: own}},
				Range: &lang.Range{Low: &lang.Number{Value: v.Low}, High: &lang.Number{Value: v.High}}, Value: &lang.Number{Value: v.Syntax.Value.(*lang.Number).Value},
			})
			if use.Body == nil {
				use.Body = &lang.Block{Inline: true}
			}
			use.Body.Statements = append(use.Body.Statements, &lang.Term{Name: &lang.Name{Text: name}, Value: &lang.Name{Text: own}})
		}
		statements = append(append(statements, statement), added...)
	}
	if file.Statements = statements; len(taken) == 0 {
		return model
	}
	return recompiled(file)
}

func paramsOf(use *lang.Use) (names []string) {
	for _, statement := range use.Model.Statements {
		if v, ok := statement.(*lang.Variable); ok && v.Param {
			for _, name := range v.Names {
				names = append(names, name.Text)
			}
		}
	}
	return names
}

// unsetParams names those of a used model that its braces leave alone. The use may be nil.
func unsetParams(use *lang.Use) []string {
	if use == nil {
		return nil
	}
	return slices.DeleteFunc(paramsOf(use), func(name string) bool {
		return slices.ContainsFunc(use.Body.Items(), func(item lang.Statement) bool {
			binding, ok := item.(*lang.Term)
			return ok && binding.Name.Text == name
		})
	})
}
