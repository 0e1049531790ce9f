package stdlib

import "github.com/fzr-lang/fzr/internal/plan/op"

// Function is what an expression may call.
type Function struct {
	Builtin
	Op      op.Op
	Special bool // the compiler gives the meaning, and there is no Op
}

// Functions are three special forms, and the rows of package op that are documented.
var Functions = func() Table[Function] {
	table := Table[Function]{
		{Builtin: builtin("when(condition, yes, no)", "yes where the condition exceeds 0.5, otherwise no"), Special: true},
		{Builtin: builtin("previous(variable, first)", "the variable's latest value in earlier records of the same id, or first"), Special: true},
		{Builtin: builtin("firing()", "in a conclusion, the degree to which its rule fired"), Special: true},
	}
	for _, o := range op.All() {
		if row := o.Row(); row.Doc != "" {
			table = append(table, Function{Builtin: builtin(row.Name, row.Doc), Op: o})
		}
	}
	return table
}()
