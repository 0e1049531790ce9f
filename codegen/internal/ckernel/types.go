package ckernel

import (
	"fmt"
	"go/types"
	"strings"
)

func pointee(t types.Type) types.Type {
	if pointer, ok := t.(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// scalar returns the C for a type that needs no declaration, and otherwise "".
func scalar(t types.Type) string {
	switch under := t.Underlying().(type) {
	case *types.Basic:
		switch under.Kind() {
		case types.Float64, types.UntypedFloat, types.Int64:
			return "real"
		case types.Uint64:
			return "unsigned long long"
		}
		return "int"
	case *types.Interface:
		if under.Empty() {
			return "void *"
		} else if t.String() == "error" {
			return "int"
		}
	}
	return ""
}

// word spells a type as one identifier.
func word(t types.Type, start string) string {
	if name := scalar(t); name != "" {
		return start + strings.NewReplacer("unsigned long long", "bits", "void *", "any").Replace(name)
	}
	switch t := t.(type) {
	case *types.Named:
		return start + t.Obj().Name()
	case *types.Pointer:
		return word(t.Elem(), start)
	case *types.Slice:
		return word(t.Elem(), start) + "_slice"
	case *types.Array:
		return fmt.Sprint(word(t.Elem(), start), "_array", t.Len())
	case *types.Signature:
		return word(t.Params(), start) + "_to_" + word(t.Results(), "")
	case *types.Tuple:
		var words []string
		for v := range t.Variables() {
			words = append(words, word(v.Type(), ""))
		}
		return start + strings.Join(words, "_and_")
	}
	return ""
}

// isNorm reports whether a function is one of two degrees, which is never a closure.
func isNorm(t types.Type) bool { return word(t, "") == "real_and_real_to_real" }

// typeName declares a type, and returns its name.
func (k *Kernel) typeName(t types.Type) string {
	if name := scalar(t); name != "" {
		return name
	} else if pointer, ok := t.(*types.Pointer); ok {
		return strings.TrimSuffix(declare(k.typeName(pointer.Elem()), "*"), " ")
	}
	name := word(t, prefix)
	if !k.first(name) {
		return name
	}
	if isNorm(t) {
		k.forward = append(k.forward, "typedef real (*"+name+")(real, real);")
		return name
	}
	k.forward = append(k.forward, fmt.Sprintf("typedef struct %s %[1]s;", name))
	define := func(fields ...string) string { return Block("struct "+name, fields...) + ";" }
	// What holds only pointers goes before their targets, which may hold it in turn.
	ahead := func(fields func() []string) {
		at := len(k.types)
		k.types = append(k.types, "")
		text := define(fields()...)
		k.types[at] = text
	}
	var fields []string
	switch under := t.Underlying().(type) {
	case *types.Slice:
		ahead(func() []string { return []string{declare(k.typeName(under.Elem()), "*at;"), "int len;"} })
	case *types.Signature, *types.Interface:
		ahead(func() []string {
			return []string{k.head("(*call)", signatureOf(t), "void *self", nil) + ";", "void *self;"}
		})
	case *types.Array:
		fields = append(fields, declare(k.typeName(under.Elem()), fmt.Sprintf("at[%d];", under.Len())))
	case *types.Tuple:
		for i := range under.Len() {
			fields = append(fields, declare(k.typeName(under.At(i).Type()), resultNames[i]+";"))
		}
	case *types.Struct:
		for field := range under.Fields() {
			fields = append(fields, declare(k.typeName(field.Type()), field.Name()+";"))
		}
		if fields == nil {
			fields = []string{"char unused;"}
		}
	}
	if fields != nil {
		k.types = append(k.types, define(fields...))
	}
	return name
}

var resultNames = []string{"first", "second", "third"}

func declare(typeName, name string) string {
	if strings.HasSuffix(typeName, "*") {
		return typeName + name
	}
	return typeName + " " + name
}

// signatureOf takes a function, or an interface of one method.
func signatureOf(t types.Type) *types.Signature {
	if methods, ok := t.Underlying().(*types.Interface); ok {
		return methods.Method(0).Signature()
	}
	return t.Underlying().(*types.Signature)
}

func (k *Kernel) resultType(signature *types.Signature) string {
	switch results := signature.Results(); results.Len() {
	case 0:
		return "void"
	case 1:
		return k.typeName(results.At(0).Type())
	default:
		return k.typeName(results)
	}
}

// head starts a function. Its first parameter may be "", and without nameOf the others have no names.
func (k *Kernel) head(name string, signature *types.Signature, first string, nameOf func(*types.Var) string) string {
	var params []string
	if first != "" {
		params = append(params, first)
	}
	for param := range signature.Params().Variables() {
		if params = append(params, k.typeName(param.Type())); nameOf != nil {
			params[len(params)-1] = declare(params[len(params)-1], nameOf(param))
		}
	}
	return declare(k.resultType(signature), Call(name, params...))
}

// zero initialises a type in the way that no compiler warns of.
func zero(t types.Type) string {
	if scalar(t) != "" || is[*types.Pointer](t) || isNorm(t) {
		return "0"
	}
	switch under := t.Underlying().(type) {
	case *types.Array:
		return "{{" + zero(under.Elem()) + "}}"
	case *types.Struct:
		if under.NumFields() == 0 {
			return "{0}"
		}
		return "{." + under.Field(0).Name() + " = " + zero(under.Field(0).Type()) + "}"
	}
	return "{0, 0}"
}

// onSlice names one of the operations on a type of slice.
func (k *Kernel) onSlice(t types.Type, operation string) string {
	slice, item := k.typeName(t), k.typeName(t.Underlying().(*types.Slice).Elem())
	name := slice + "_" + operation
	if k.first(name) {
		parts := map[string][2]string{
			"from":   {"int i", "s.at += i, s.len -= i;"},
			"to":     {"int n", "s.len = n;"},
			"append": {declare(item, "item"), "s.at[s.len++] = item;"},
			"extend": {slice + " more", "for (int i = 0; i < more.len; i++) s.at[s.len++] = more.at[i];"},
		}[operation]
		k.code = append(k.code, Block(fmt.Sprintf("static inline %s %s(%[1]s s, %[3]s)", slice, name, parts[0]), parts[1], "return s;"))
	}
	return name
}

// bound names a function that calls a method on a pointer to void.
func (k *Kernel) bound(method *types.Func) string {
	name, signature := nameOf(method)+"_on", method.Signature()
	if k.first(name) {
		args := []string{"self"}
		if receiver := signature.Recv().Type(); !is[*types.Pointer](receiver) {
			args[0] = "*(" + k.typeName(receiver) + " *)self"
		}
		head := k.head(name, signature, "void *self", func(*types.Var) string {
			args = append(args, fmt.Sprint("arg", len(args)))
			return args[len(args)-1]
		})
		text := Block("static "+head, "return "+Call(k.need(nameOf(method)), args...)+";")
		k.code = append(k.code, text)
	}
	return name
}
