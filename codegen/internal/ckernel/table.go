package ckernel

import (
	"fmt"
	"go/types"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel"
	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// Printer spells the kernels' tables as constants. Those with slices or pointers must stand outside functions.
type Printer struct {
	*Kernel
	Formula func(value any) string // names a function for a Shape or a Formula that is not the kernel's
	Rule    func(row int) string   // is the comment above a row of a rule base
}

// Table returns the type of a table, or of the one that it points to, and its initialiser.
func (p Printer) Table(table any) (typeName, initialiser string) {
	v := reflect.Indirect(reflect.ValueOf(table))
	t := typeOf(v.Type())
	return p.typeName(t), p.spell(v, t)
}

func typeOf(t reflect.Type) types.Type {
	switch {
	case t.Kind() == reflect.Slice:
		return types.NewSlice(typeOf(t.Elem()))
	case t.Kind() == reflect.Float64 && t.PkgPath() == "":
		return types.Typ[types.Float64]
	case path.Dir(t.PkgPath()) != kernel.Path:
		return nil
	}
	return sources().objects[prefix+t.Name()].Type()
}

func (p Printer) spell(v reflect.Value, t types.Type) string {
	if p.single && v.Kind() == reflect.Struct {
		v = reflect.ValueOf(ForSingle(v.Interface()))
	}
	switch v.Kind() {
	case reflect.Float64:
		return p.Number(v.Float())
	case reflect.Bool, reflect.String:
		return flag(!v.IsZero())
	case reflect.Uint64:
		return fmt.Sprintf("%#xULL", v.Uint())
	case reflect.Pointer:
		return p.address(v.Elem(), pointee(t))
	case reflect.Interface:
		return p.implementation(v, t)
	case reflect.Array:
		return "{" + list(p.items(v, t.Underlying().(*types.Array).Elem())) + "}"
	case reflect.Slice:
		item := t.Underlying().(*types.Slice).Elem()
		return p.slice(item, list(p.items(v, item)), v.Len())
	case reflect.Struct:
		return p.fields(v, t)
	}
	return fmt.Sprintf("%d", v.Interface())
}

// address casts const away, since the kernels have one type for tables and for scratch space.
func (p Printer) address(v reflect.Value, t types.Type) string {
	text := p.spell(v, t)
	if zero(t) == "0" {
		text = "{" + text + "}"
	}
	return fmt.Sprintf("(%s *)&(const %[1]s)%s", p.typeName(t), text)
}

func (p Printer) slice(item types.Type, items string, length int) string {
	if length == 0 {
		return "{0, 0}"
	}
	return fmt.Sprintf("{(%s *)(const %[1]s[])%s, %d}", p.typeName(item), items, length)
}

func (p Printer) implementation(v reflect.Value, of types.Type) string {
	if v.IsNil() {
		return zero(of)
	}
	value := reflect.Indirect(v.Elem())
	t := typeOf(value.Type())
	if t == nil {
		return "{" + p.Formula(v.Interface()) + ", 0}"
	}
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, of.Underlying().(*types.Interface).Method(0).Name())
	return "{" + p.bound(method.(*types.Func)) + ", " + p.address(value, t) + "}"
}

func (p Printer) items(v reflect.Value, t types.Type) (items []string) {
	for _, item := range v.Seq2() {
		items = append(items, p.spell(item, t))
	}
	return items
}

// onlyForGo are tables that C has no use for.
var onlyForGo = []reflect.Type{reflect.TypeFor[*fuzzy.Powers](), reflect.TypeFor[[]fuzzy.Step]()}

func (p Printer) fields(v reflect.Value, t types.Type) string {
	var items []string
	for field := range t.Underlying().(*types.Struct).Fields() {
		key, value := "."+field.Name()+" = ", v.FieldByName(field.Name())
		if rules, ok := v.Interface().(fuzzy.Rules); ok && field.Name() == "Rows" {
			items = append(items, key+p.rows(rules))
		} else if !value.IsZero() && !slices.Contains(onlyForGo, value.Type()) {
			items = append(items, key+p.spell(value, field.Type()))
		}
	}
	if items == nil {
		return zero(t)
	}
	return list(items)
}

// rows lays a table out a rule to a line, under its own text.
func (p Printer) rows(rules fuzzy.Rules) string {
	var lines []string
	for row := range slices.Chunk(rules.Rows, rules.Width) {
		cells := strings.ReplaceAll(strings.Trim(fmt.Sprint(row), "[]"), " ", ", ")
		lines = append(lines, p.Rule(int(rules.FirstRow)+len(lines))+"\n"+cells+",")
	}
	return p.slice(types.Typ[types.Int32], Block("", lines...), len(rules.Rows))
}

// list puts items between braces, on as few lines as suits them.
func list(items []string) string {
	const width = 110
	if line := strings.Join(items, ", "); len(line) <= width && !strings.Contains(line, "\n") {
		return "{" + line + "}"
	}
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(item) < width && !strings.Contains(lines[last]+item, "{") {
			lines[last] += " " + item + ","
		} else {
			lines = append(lines, item+",")
		}
	}
	return Block("", lines...)
}

// Work declares a variable called work, with all the room that a rule base can need.
func (k *Kernel) Work(base *fuzzy.RuleBase) string {
	room := func(field, item string, n int) string {
		t := types.Type(types.Typ[types.Float64])
		if item == "int" {
			t = types.Typ[types.Int]
		} else if item != "real" {
			t = sources().objects[prefix+item].Type()
		}
		return fmt.Sprintf(".%s = {(%s[%d]){%s}, 0}", field, k.typeName(t), max(n, 1), zero(t))
	}
	tracer := func(profile *fuzzy.Profile, firings int) string {
		return "&(" + k.Use("tracer") + ")" + list([]string{
			room("head", "int", len(profile.Terms)), room("next", "int", firings), room("strands", "strand", firings), room("cuts", "real", 2*firings+1),
		})
	}
	rows, combinations := base.RowCount, 0
	merged, fields := rows, []string{room("Fired", "Firing", rows)}
	if base.Aggregate == fuzzy.ByMax {
		merged = int(base.Graded)
	}
	for _, rules := range slices.Concat(base.Overrides, base.Rules) {
		if rules.Grid != nil {
			combinations = max(combinations, rules.Grid.Room)
		}
	}
	if combinations > 0 {
		fields = append(fields, room("combinations", "combination", combinations))
	}
	switch d := base.Defuzzifier.(type) {
	case fuzzy.Leveller, fuzzy.Choice, *fuzzy.Weighted, fuzzy.Piler:
	case *fuzzy.Composition:
		fields = append(fields, room("merged", "Firing", int(base.Graded)))
	case fuzzy.Singletons:
		fields = append(fields, room("scratch", "real", int(base.Graded)))
	case *fuzzy.Profile:
		fields = append(fields, room("merged", "Firing", int(base.Graded)), ".tracers = {{"+tracer(d, merged)+"}}")
	case *fuzzy.Halves:
		fields = append(fields, room("scratch", "real", len(d.Panels)), room("merged", "Firing", merged), ".tracers = {{"+tracer(&d.Faint, merged)+"}}")
	case *fuzzy.Overlay:
		fields = append(fields, room("cuts", "cut", 2*rows), ".tracers = {{"+tracer(&d.Faint, rows)+"}}")
	case fuzzy.IntervalAverage:
		fields = append(fields, room("merged", "Firing", rows), room("scratch", "real", 2*rows))
	case *fuzzy.IntervalCentroid:
		fields = append(fields, room("merged", "Firing", rows), ".tracers = {{"+tracer(&d.Upper, rows)+", "+tracer(&d.Lower, rows)+"}}")
	default:
		panic(fmt.Sprintf("codegen: no room is known for %T", d))
	}
	return k.Use("Work") + " work = " + list(fields) + ";"
}
