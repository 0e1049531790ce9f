package codegen

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fzr-lang/fzr/codegen/internal/c"
	"github.com/fzr-lang/fzr/internal/plan"
)

// COptions are the --float and --table of fzr build --target c. The zero value gives double precision.
type COptions struct {
	Float32 bool
	Table   []int // how many points a lookup table has along each input
}

// Deviation is how far one output of a model's C strays from the model.
type Deviation = c.Deviation

// GenerateC returns NAME.h, NAME.c and NAME_test.c and, with any option, the deviation of each
// output. It gives the same bytes every time.
func GenerateC(model *plan.Model, name string, options COptions) ([]File, []Deviation, error) {
	if err := options.Check(name); err != nil {
		return nil, nil, err
	}
	text, deviations, err := c.Generate(model, c.Options{
		Name: name, Marker: markerStart + sourceName(model) + markerEnd, Single: options.Float32, Table: options.Table,
	})
	if err != nil {
		return nil, nil, err
	}
	return []File{{name + ".h", []byte(text.Header)}, {name + ".c", []byte(text.Source)}, {name + "_test.c", []byte(text.Test)}}, deviations, nil
}

// Check returns an error if no model can be built with these options under a name.
func (o COptions) Check(name string) error {
	if !c.IsName(name) {
		return fmt.Errorf("%q cannot name C files and functions; try %s", name, c.NameOf(name))
	} else if o.Float32 && o.Table != nil {
		return errors.New("a table has no floating point, so it cannot have a precision too")
	}
	return nil
}

// CName makes a name for GenerateC of the name of a model's file.
func CName(file string) string {
	stem, _, _ := strings.Cut(file, ".")
	return c.NameOf(stem)
}
