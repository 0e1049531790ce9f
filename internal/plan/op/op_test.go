package op

import (
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

func nameOf(function any) string {
	return path.Base(runtime.FuncForPC(reflect.ValueOf(function).Pointer()).Name())
}

// Generated code calls what a row spells, and the interpreter what it holds.
func TestRowsSpellTheirFunctions(t *testing.T) {
	for _, o := range All() {
		row := o.Row()
		if o < Add || o > Divide {
			assert.Equal(t, nameOf([]any{row.Func.Unary, row.Func.Binary, row.Func.Ternary}[o.Arity()-1]), row.Go)
		}
		if row.Doc != "" {
			assert.Equal(t, o.Arity(), 1+strings.Count(strings.Replace(row.Name, ", …", "", 1), ","), row.Name)
		}
	}
	for n := fuzzy.ByMin; n <= fuzzy.ByNilpotentMax; n++ {
		assert.Equal(t, nameOf(n.Func()), Norm(n).Row().Go)
	}
}
