package golang

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	goruntime "runtime"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/codegen/internal/bundle"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
	"github.com/fzr-lang/fzr/internal/plan"
)

// function names a top-level function of a kernel or of the standard library.
func (g *generator) function(f any) *jen.Statement {
	full := fullName(f)
	dot := strings.LastIndex(full, ".")
	return g.qualified(full[:dot], full[dot+1:])
}

func fullName(f any) string { return goruntime.FuncForPC(reflect.ValueOf(f).Pointer()).Name() }

func (g *generator) qualified(importPath, name string) *jen.Statement {
	if bundle.IsKernel(importPath) {
		return jen.Id(g.kernels.Use(importPath, name))
	}
	return jen.Qual(importPath, name)
}

// typeOf names the type T.
func typeOf[T any](g *generator) *jen.Statement { return g.typeName(reflect.TypeFor[T]()) }

func (g *generator) typeName(t reflect.Type) *jen.Statement {
	switch {
	case t.PkgPath() != "":
		return g.qualified(t.PkgPath(), t.Name())
	case t.Kind() == reflect.Slice:
		return jen.Index().Add(g.typeName(t.Elem()))
	case t.Kind() == reflect.Array:
		return jen.Index(jen.Lit(t.Len())).Add(g.typeName(t.Elem()))
	case t.Kind() == reflect.Pointer:
		return jen.Op("*").Add(g.typeName(t.Elem()))
	}
	return jen.Id(t.Name())
}

// table declares a package variable that holds a kernel's value, below any lines of comment.
func (g *generator) table(words string, value any, about ...jen.Code) *jen.Statement {
	if reflect.ValueOf(value).Comparable() {
		return g.tableFor(value, words, value, about...)
	}
	return g.tableFor(new(int), words, value, about...) // which no other can be for
}

// tableFor is table for a value that a key stands for. Explain takes the table that
// Eval has. Its own table is a function if a variable would need work at initialisation.
func (g *generator) tableFor(key any, words string, value any, about ...jen.Code) *jen.Statement {
	if name := g.shared[key]; name != "" && g.tracing() {
		return jen.Id(name)
	}
	name, literal := g.names.private(words), g.literal(value)
	if v := reflect.ValueOf(value); g.tracing() && !g.isStatic(v) {
		g.tables = append(g.tables, jen.Add(about...).Func().Id(name).Params().Add(g.typeName(v.Type())).Block(jen.Return(literal)))
		return jen.Id(name).Call()
	}
	g.shared[key], g.tables = name, append(g.tables, jen.Add(about...).Var().Id(name).Op("=").Add(literal))
	return jen.Id(name)
}

// isStatic reports whether a value is spelled without a call, a closure or a variable.
func (g *generator) isStatic(v reflect.Value) bool {
	switch v.Interface().(type) {
	case plan.ShapeExpr, plan.Expr, *regexp.Regexp:
		return false
	}
	switch v.Kind() {
	case reflect.Float64:
		return !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
	case reflect.Interface:
		return v.IsNil() || g.isStatic(v.Elem())
	case reflect.Pointer:
		return v.IsNil() || g.shared[v.Interface()] == "" && g.isStatic(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			if !field.IsZero() && !g.isStatic(field) {
				return false
			}
		}
	case reflect.Slice, reflect.Array:
		for _, item := range v.Seq2() {
			if !g.isStatic(item) {
				return false
			}
		}
	}
	return true
}

func (g *generator) tableFile() *jen.File {
	file := g.newFile()
	file.Add(g.slotConstants()).Line()
	for _, table := range g.tables {
		file.Add(table).Line()
	}
	return file
}

// literal spells a kernel's value in Go.
func (g *generator) literal(value any) *jen.Statement { return g.spell(reflect.ValueOf(value), true) }

func (g *generator) spell(v reflect.Value, typed bool) *jen.Statement {
	switch value := v.Interface().(type) {
	case *regexp.Regexp:
		return jen.Qual("regexp", "MustCompile").Call(jen.Lit(value.String()))
	case plan.ShapeExpr:
		return typeOf[fuzzy.ShapeFunc](g).Call(jen.Func().Params(jen.Id("x").Float64()).Float64().
			Block(g.terms.linesIn(value.Expr).Return(g.expr(value.Expr, jen.Id("x")))))
	case plan.Expr:
		return typeOf[fuzzy.FormulaFunc](g).Call(jen.Func().Params(jen.Id("f").Index().Float64(), jen.Id("firing").Float64()).Float64().
			Block(g.terms.linesIn(value).Return(g.expr(value, jen.Id("firing")))))
	}
	switch v.Kind() {
	case reflect.Interface:
		if v.IsNil() {
			return jen.Nil()
		}
		return g.spell(v.Elem(), true)
	case reflect.Pointer:
		if name := g.shared[v.Interface()]; name != "" {
			return jen.Id(name)
		}
		return jen.Op("&").Add(g.spell(v.Elem(), true))
	case reflect.Struct, reflect.Slice, reflect.Array:
		if typed {
			return g.typeName(v.Type()).Add(g.composite(v))
		}
		return g.composite(v)
	case reflect.Float64:
		return number(v.Float())
	case reflect.String:
		return jen.Lit(v.String())
	case reflect.Uint64:
		return jen.Op(fmt.Sprintf("%#x", v.Uint()))
	}
	if name := g.kernels.Constant(v); name != "" {
		return jen.Id(name)
	}
	return jen.Op(fmt.Sprint(v.Interface()))
}

var itemPerLine = jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}

func (g *generator) composite(v reflect.Value) *jen.Statement {
	var items []jen.Code
	tall := false
	if v.Kind() == reflect.Struct {
		for field, value := range v.Fields() {
			key := jen.Id(field.Name).Op(":")
			switch rules, isRules := v.Interface().(fuzzy.Rules); {
			case isRules && field.Name == "Rows":
				items = append(items, key.Add(g.ruleRows(rules)))
			case value.Kind() == reflect.Func && !value.IsNil(): // of a vector.Call
				items = append(items, key.Add(g.spelled(v.FieldByName("Name").String())))
			case field.Anonymous: // it is renamed with its type
				items = append(items, g.typeName(field.Type).Op(":").Add(g.spell(value, true)))
			case !value.IsZero():
				items = append(items, key.Add(g.spell(value, true)))
			}
			tall = tall || value.Kind() == reflect.Slice && !value.IsZero()
		}
	} else {
		kind := v.Type().Elem().Kind()
		tall = kind == reflect.Struct || kind == reflect.Slice || kind == reflect.Interface
		const perLine = 8
		for i := range v.Len() {
			item := g.spell(v.Index(i), false)
			if tall {
				item = g.terms.itemLine(v.Index(i)).Add(item)
			} else if i > 0 && i%perLine == 0 {
				item = jen.Line().Add(item)
			}
			items = append(items, item)
		}
	}
	if tall {
		return jen.Custom(itemPerLine, items...)
	}
	return jen.Values(items...)
}

func number(x float64) *jen.Statement {
	switch {
	case math.IsNaN(x):
		return jen.Qual("math", "NaN").Call()
	case math.IsInf(x, 0):
		return jen.Qual("math", "Inf").Call(jen.Lit(int(math.Copysign(1, x))))
	case x == math.MaxFloat64:
		return jen.Qual("math", "MaxFloat64")
	case x == -math.MaxFloat64:
		return jen.Op("-").Qual("math", "MaxFloat64")
	}
	return jen.Op(strconv.FormatFloat(x, 'g', -1, 64))
}
