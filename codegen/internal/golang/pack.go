package golang

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel"
	"github.com/fzr-lang/fzr/internal/kernel/packed"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
)

// declarePacked declares as text the table at a pointer, and returns the call that gives such a pointer.
func (g *generator) declarePacked(name, about string, table any) *jen.Statement {
	const lineLength = 120
	p, v := packer{generator: g, types: map[reflect.Type]int{}}, reflect.ValueOf(table).Elem()
	p.write(v)
	var text strings.Builder
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, p.bytes), lineLength) {
		text.WriteString("\n" + string(line))
	}
	list := jen.Index().Any()
	g.tables = append(g.tables, comment("%s %s", name, about).Line().
		Var().Id(name).Op("=&").Add(g.qualified(kernel.Path+"/packed", "Table")).Types(g.typeName(v.Type())).Custom(itemPerLine,
		jen.Id("Given").Op(":").Func().Params().Add(list).Block(jen.Return(jen.Add(list).Custom(itemPerLine, p.given...))),
		jen.Id("Text").Op(":").Op("`"+text.String()+"`")))
	return jen.Id(name).Dot("Get").Call()
}

// A packer writes what the kernel packed reads.
type packer struct {
	*generator
	bytes []byte
	given []jen.Code
	types map[reflect.Type]int // their places among those
}

func (p *packer) put(x uint64) { p.bytes = binary.AppendUvarint(p.bytes, x) }

func (p *packer) write(v reflect.Value) {
	switch v.Kind() {
	case reflect.Bool:
		p.put(uint64(value.Truth(v.Bool())))
	case reflect.Float64:
		p.put(bits.ReverseBytes64(math.Float64bits(v.Float())))
	case reflect.String:
		p.put(uint64(v.Len()))
		p.bytes = append(p.bytes, v.String()...)
	case reflect.Slice, reflect.Array:
		p.put(uint64(v.Len()))
		for i := range v.Len() {
			p.write(v.Index(i))
		}
	case reflect.Struct:
		var fields uint64
		for i := range v.NumField() {
			if !v.Field(i).IsZero() {
				fields |= 1 << i
			}
		}
		for p.put(fields); fields != 0; fields &= fields - 1 {
			if field := v.Field(bits.TrailingZeros64(fields)); field.Kind() == reflect.Func { // of a vector.Call
				p.give(p.spelled(v.FieldByName("Name").String()))
			} else {
				p.write(field)
			}
		}
	case reflect.Pointer, reflect.Interface:
		p.writeTagged(v)
	default:
		if v.CanInt() {
			p.bytes = binary.AppendVarint(p.bytes, v.Int())
		} else {
			p.put(v.Uint())
		}
	}
}

func (p *packer) writeTagged(v reflect.Value) {
	switch {
	case v.IsNil():
		p.put(packed.Nil)
	case p.needsCode(v):
		p.give(p.spell(v, true))
	case v.Kind() == reflect.Pointer:
		p.put(packed.Follows)
		p.write(v.Elem())
	default:
		held := v.Elem().Type()
		if _, known := p.types[held]; !known {
			p.types[held], p.given = len(p.given), append(p.given, jen.New(p.typeName(held)))
		}
		p.put(packed.Typed)
		p.put(uint64(p.types[held]))
		p.write(v.Elem())
	}
}

func (p *packer) give(code jen.Code) {
	p.put(packed.Given)
	p.put(uint64(len(p.given)))
	p.given = append(p.given, code)
}

// needsCode reports a formula, or a pointer that some variable holds already.
func (p *packer) needsCode(v reflect.Value) bool {
	switch v.Interface().(type) {
	case plan.ShapeExpr, plan.Expr, *regexp.Regexp:
		return true
	}
	return v.Kind() == reflect.Pointer && p.shared[v.Interface()] != ""
}
