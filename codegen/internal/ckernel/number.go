package ckernel

import (
	"go/constant"
	"go/types"
	"math"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// singleConstants has the values of those constants that depend on the precision.
var singleConstants = map[string]constant.Value{
	"Tie": constant.MakeFloat64(1e-6), "Underflow": constant.MakeFloat64(1e-40), "resolution": constant.MakeFloat64(1.6e-7),
	"SmallestNonzeroFloat64": constant.MakeFloat64(math.SmallestNonzeroFloat32),
	"oneBits":                constant.MakeFloat64(1), "MaxWhole": constant.MakeFloat64(1 << 24), "rescaleEvery": constant.MakeInt64(32),
}

func (k *Kernel) namedConstant(c *types.Const) string {
	value, t := c.Val(), c.Type()
	if narrow := singleConstants[c.Name()]; narrow != nil {
		if narrow.Kind() == constant.Float {
			t = types.Typ[types.Float64]
		}
		if k.single {
			value = narrow
		}
	}
	if c.Name() == "oneBits" {
		return k.Number(1)
	}
	return k.constant(value, t)
}

func (k *Kernel) constant(value constant.Value, t types.Type) string {
	switch {
	case value.Kind() == constant.Bool:
		return flag(constant.BoolVal(value))
	case value.Kind() == constant.String:
		return flag(constant.StringVal(value) != "")
	case scalar(t) == "real":
		x, _ := constant.Float64Val(value)
		return k.Number(x)
	case scalar(t) == "int":
		return value.ExactString()
	}
	return value.ExactString() + "ULL"
}

func flag(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

// Narrow rounds to single precision. A finite number stays finite.
func Narrow(x float64) float64 {
	if math.IsInf(x, 0) {
		return x
	}
	return float64(float32(min(max(x, -math.MaxFloat32), math.MaxFloat32)))
}

// Number spells a literal of the type real.
func (k *Kernel) Number(x float64) string {
	size := 64
	if k.single {
		x, size = Narrow(x), 32
	}
	switch {
	case math.IsNaN(x):
		return "(real)NAN"
	case math.IsInf(x, 1):
		return "(real)INFINITY"
	case math.IsInf(x, -1):
		return "(real)-INFINITY"
	}
	text := strconv.FormatFloat(x, 'g', -1, size)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return k.ofPrecision(text)
}

// ForSingle returns a table as single precision needs it, or the table itself.
func ForSingle(table any) any {
	switch table := table.(type) {
	case fuzzy.Ramp:
		return narrowRamp(table)
	case fuzzy.Spline:
		return fuzzy.Spline(narrowRamp(fuzzy.Ramp(table)))
	case fuzzy.Trapezoid:
		left, right := narrowRamp(fuzzy.Ramp{Foot: table.Left, Slope: table.Rise}), narrowRamp(fuzzy.Ramp{Foot: table.Right, Slope: -table.Fall})
		return fuzzy.Trapezoid{Left: left.Foot, Rise: left.Slope, Right: right.Foot, Fall: -right.Slope}
	case fuzzy.Profile:
		table.Tolerance = max(table.Tolerance, 1e-6)
		return table
	case fuzzy.Rules:
		table.Screens = nil // their edges are exact in double precision only
		return table
	}
	return table
}

// narrowRamp keeps a ramp exactly 1 at its top. An upright edge leans out by the least that a float allows.
func narrowRamp(r fuzzy.Ramp) fuzzy.Ramp {
	if r.Slope < 0 {
		mirrored := narrowRamp(fuzzy.Ramp{Foot: -r.Foot, Slope: -r.Slope})
		return fuzzy.Ramp{Foot: 0 - mirrored.Foot, Slope: -mirrored.Slope}
	}
	top := float32(Narrow(r.Foot + 1/r.Slope))
	foot := min(float32(Narrow(r.Foot)), math.Nextafter32(top, -math.MaxFloat32), top-1e-30)
	slope := 1 / (top - foot)
	for float32((top-foot)*slope) < 1 {
		slope = math.Nextafter32(slope, float32(math.Inf(1)))
	}
	return fuzzy.Ramp{Foot: float64(foot), Slope: float64(slope)}
}
