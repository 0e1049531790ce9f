package fzr

import "github.com/fzr-lang/fzr/codegen"

// COptions are the --float and --table of fzr build --target c.
type COptions = codegen.COptions

// Deviation is how far one output of a model's C strays from the model.
type Deviation = codegen.Deviation

// GenerateC returns the files that fzr build --target c would write, and the errors that it would report.
func (m *Model) GenerateC(name string, options COptions) ([]File, []Deviation, error) {
	return codegen.GenerateC(m.program.Model, name, options)
}
