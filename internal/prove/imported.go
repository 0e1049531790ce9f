package prove

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// A Part is a model whose promises another must keep: that model itself, or one that it uses.
type Part struct {
	Model *plan.Model
	Alias string // "" for the model itself, and a path such as "plant.pump" for one that is used in turn

	use *lang.Use // of the outermost model
}

// Parts lists a model and each used one that has params, with the values that they have here.
// What another used model promises does not depend on its user.
func Parts(model *plan.Model) []Part {
	list := []Part{{Model: model}}
	for use := range model.File.Uses() {
		used := asUsed(model, use)
		if used == nil {
			continue
		}
		for _, part := range Parts(used) {
			if part.Alias != "" {
				part.Alias = "." + part.Alias
			}
			list = append(list, Part{part.Model, use.Alias.Text + part.Alias, use})
		}
	}
	return list
}

// Title names one of the part's promises.
func (p Part) Title(promise *plan.Promise) string {
	if p.use == nil {
		return fmt.Sprintf("promise %q", promise.Name)
	}
	return fmt.Sprintf("promise %q of %s", promise.Name, p.Alias)
}

// Line is that of one of the part's promises in the outermost file: its own, or that of the use.
func (p Part) Line(promise *plan.Promise) int {
	if p.use == nil {
		return promise.Line()
	}
	return p.use.Line()
}

// setting starts the reason for a verdict on a used model, which holds for these values of its params.
func (p Part) setting() string {
	var values []string
	for _, v := range p.Model.Variables {
		if x, is := v.Constant.(plan.Const); is && p.use != nil && v.Syntax.Param && !v.Syntax.Linked {
			values = append(values, lang.Quote(v.Name)+" = "+lang.FormatNumber(float64(x)))
		}
	}
	if values == nil {
		return ""
	}
	return "with " + listed(values) + ", "
}

// asUsed returns a used model alone, with the values that its user gives its params. It returns nil if that has none.
func asUsed(user *plan.Model, use *lang.Use) *plan.Model {
	if use.Model.Standard || !slices.ContainsFunc(use.Model.Statements, isParam) {
		return nil
	}
	file := lang.Clone(use.Model.File)
	var statements []lang.Statement
	for _, statement := range file.Statements {
		if !isParam(statement) {
			statements = append(statements, statement)
			continue
		}
		shared := statement.(*lang.Variable)
		for _, name := range shared.Names {
			own := lang.Clone(shared)
			own.Names = []*lang.Name{name}
			if v := user.Named[use.Alias.Text+"."+name.Text]; v != nil {
				own.Value = &lang.Number{Value: float64(v.Constant.(plan.Const))}
			}
			statements = append(statements, own)
		}
	}
	file.Statements = statements
	model, err := compiler.Compile(file)
	if err != nil { // in a part that its user does not read
		model, err = compiler.Compile(lang.Clone(use.Model.File))
	}
	if err != nil {
		return nil
	}
	return model
}

func isParam(statement lang.Statement) bool {
	v, ok := statement.(*lang.Variable)
	return ok && v.Param
}
