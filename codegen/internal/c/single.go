package c

import (
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/codegen/internal/ckernel"
	"github.com/fzr-lang/fzr/internal/plan"
)

// singleFiles writes a model whose inputs and outputs are floats. Where floats alone would stray
// too far, it is mixed: each source holds it in double precision, and again for chips without that.
func singleFiles(model *plan.Model, options Options) (Files, []Deviation) {
	records := sample(model, sampleSize(model, 10_000), true)
	want := answers(model, records, false)
	alone := deviations(model, want, answers(model, records, true))
	narrow := newGenerator(model, options)
	if narrow.mixed = slices.ContainsFunc(alone, Deviation.isTooFar); !narrow.mixed {
		return narrow.files(), alone
	}
	options.Single = false
	wide := newGenerator(model, options)
	wide.mixed = true
	files, fallback := wide.files(), narrow.files()
	files.Source, files.Test = wide.either(files.Source, fallback.Source), wide.either(files.Test, fallback.Test)
	rounded := deviations(model, want, mapped(want, func(row []float64) []float64 {
		return mapped(row, func(y float64) float64 { return float64(float32(y)) })
	}))
	for i := range rounded {
		if alone[i].isTooFar() {
			rounded[i].FloatOnly = &alone[i]
		}
	}
	return files, rounded
}

// isTooFar leaves room for the rounding inside the kernels, which the estimate misses.
func (d Deviation) isTooFar() bool { return d.Differing > 0 || d.Share > singleTolerance/4 }

const eitherText = `// Floats alone are too short for this model. So it stands here twice: in double precision, and then
// in single, for a chip that has no other or a build that defines NAME_FLOAT_ONLY.
#if !defined(NAME_FLOAT_ONLY) && !(defined(__SIZEOF_DOUBLE__) && __SIZEOF_DOUBLE__ < 8)`

func (g *generator) either(wide, narrow string) string {
	return g.file(g.fill(eitherText), strings.TrimPrefix(wide, g.Marker), "#else // in single precision", strings.TrimPrefix(narrow, g.Marker), "#endif")
}

const decimalText = `// Takes a float for the short decimal that it stands for, so that 0.1f is not above 0.1.
static inline double fzr_decimal(float given) {
    double x = (double)given;
    for (double scale = 1; fabs(x * scale) < 1e7; scale *= 10) {
        double decimal = round(x * scale) / scale;
        if ((float)decimal == given) return decimal;
    }
    return x;
}`

// widens reports whether the fields of a record are floats, and the code computes in double precision.
func (g *generator) widens() bool { return g.mixed && !g.Single }

// cast converts between the precisions of a mixed model.
func (g *generator) cast(to, value string) string {
	if g.mixed {
		return "(" + to + ")" + value
	}
	return value
}

// given spells a number of a record.
func (g *generator) given(x float64) string {
	if g.mixed {
		return ckernel.New(true).Number(x)
	}
	return g.number(x)
}

// floating names the type of a precision.
func floating(single bool) string {
	if single {
		return "float"
	}
	return "double"
}
