// Package ckernel translates the kernels fuzzy and value from Go to C99, as far as a
// model reaches them, and prints their tables. So a shape, a norm or a defuzzifier is
// written once. A kernel that leaves the subset below makes it panic, and fails its test.
//
// A name gets the prefix fzr_, and a method its type's name too. Beyond that:
//
//   - A slice is a pointer and a length. Its room is reserved beforehand (see Work), so
//     append never grows it, cap is len, and an if that only calls make is left out.
//   - An array is a struct, so that it is copied as in Go.
//   - A closure, or an interface of one method, is a function and a pointer to its data.
//     A closure cannot assign to what it captures.
//   - A string says only whether it is empty, and an error only whether there is one.
//   - An int64 is the bits of a degree, kept for their order. Here it is the degree itself.
//
// native/kernel.c stands in for what cannot be translated: tricks on bits, and the lists
// that have no bound. A declaration there takes the place of the one in Go.
package ckernel

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strings"
)

// Kernel is the declarations that one C file needs.
type Kernel struct {
	single  bool
	needed  map[string]bool
	forward []string // typedefs
	types   []string
	code    []string // constants and functions, each after those that it uses
}

// New returns an empty kernel, whose type real is float if single is set, and otherwise double.
func New(single bool) *Kernel { return &Kernel{single: single, needed: map[string]bool{}} }

// Take returns the declarations that have been used since the last call.
func (k *Kernel) Take() string {
	parts := append(append([]string{strings.Join(k.forward, "\n")}, k.types...), k.code...)
	k.forward, k.types, k.code = nil, nil, nil
	return strings.TrimSpace(strings.Join(parts, "\n\n")) + "\n"
}

// Use returns the C name of a declaration such as "Min", "Gauss.At", "fuzzy.Min" or "math.Sin".
func (k *Kernel) Use(name string) string {
	if function, ok := strings.CutPrefix(name, "math."); ok && libm[function] != "" {
		return k.ofPrecision(libm[function])
	}
	for _, pkg := range []string{"fuzzy.", "value.", "math."} {
		name = strings.TrimPrefix(name, pkg)
	}
	return k.need(prefix + strings.ReplaceAll(name, ".", "_"))
}

const prefix = "fzr_"

// first reports whether a name is needed for the first time.
func (k *Kernel) first(name string) bool {
	known := k.needed[name]
	k.needed[name] = true
	return !known
}

func (k *Kernel) need(name string) string {
	source := sources()
	if t, isType := source.objects[name].(*types.TypeName); isType {
		return k.typeName(t.Type())
	}
	if !k.first(name) {
		return name
	}
	var text string
	if native, ok := source.natives[name]; ok {
		text = k.native(native)
	} else {
		switch object := source.objects[name].(type) {
		case *types.Const:
			text = "#define " + name + " " + k.namedConstant(object)
		case *types.Var:
			value := source.decls[object].(*ast.ValueSpec).Values[0].(*ast.CompositeLit)
			text = fmt.Sprintf("static const %s %s = %s;", k.typeName(object.Type()), name, k.newFunction(name).braces(value))
		case *types.Func:
			text = k.newFunction(name).declared(source.decls[object].(*ast.FuncDecl))
		default:
			panic("codegen: no C for " + name)
		}
	}
	k.code = append(k.code, text)
	return name
}

var (
	kernelName = regexp.MustCompile(prefix + `\w+`)
	ofDoubles  = regexp.MustCompile(`\b(exp|log|sqrt|fabs|pow)\(`)
)

// native brings in what a handwritten declaration names.
func (k *Kernel) native(text string) string {
	for _, name := range kernelName.FindAllString(text, -1) {
		if source := sources(); source.natives[name] != "" || source.objects[name] != nil {
			k.need(name)
		} else {
			k.typeName(source.unnamed(name))
		}
	}
	return ofDoubles.ReplaceAllString(text, k.ofPrecision("${1}")+"(")
}

// ofPrecision gives a function of math.h, or a literal, its suffix.
func (k *Kernel) ofPrecision(text string) string {
	if k.single {
		return text + "f"
	}
	return text
}

// Block puts statements between braces.
func Block(head string, statements ...string) string {
	var text strings.Builder
	for _, statement := range statements {
		for line := range strings.Lines(statement + "\n") {
			if line != "\n" && line[0] != '#' {
				text.WriteString("    ")
			}
			text.WriteString(line)
		}
	}
	return strings.TrimPrefix(head+" {\n", " ") + text.String() + "}"
}

// Call spells a call.
func Call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}
