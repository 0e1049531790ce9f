package lang

// Clone and Rewrite go by reflection, so a new kind of node needs no case for them.
// Inspect and MapOperands run far more often, and share the one switch of operands.

import (
	"cmp"
	"reflect"
	"slices"
)

// operands calls one on each place that holds an operand of e, and many on each list of them.
func operands(e Expr, one func(*Expr), many func(*[]Expr)) {
	switch e := e.(type) {
	case *Paren:
		one(&e.X)
	case *Unary:
		one(&e.X)
	case *Binary:
		one(&e.X)
		one(&e.Y)
	case *Is:
		one(&e.Subject)
	case *In:
		one(&e.X)
		many(&e.Items)
	case *With:
		one(&e.Fact)
		one(&e.Degree)
	case *List:
		many(&e.Items)
	case *Call:
		many(&e.Args)
	case *Engine:
		many(&e.Args)
	case *Aggregate:
		many(&e.Values)
		many(&e.Body)
	}
}

// Inspect calls visit on e and, while it returns true, on the expressions below.
func Inspect(e Expr, visit func(Expr) bool) {
	if e != nil && visit(e) {
		operands(e, func(x *Expr) { Inspect(*x, visit) }, func(list *[]Expr) {
			for _, x := range *list {
				Inspect(x, visit)
			}
		})
	}
}

// Substitute returns e with each name replaced for which value gives an
// expression. It leaves aggregates as they are, and e unchanged.
func Substitute(e Expr, value func(*Name) Expr) Expr {
	switch e := e.(type) {
	case *Name:
		return cmp.Or[Expr](value(e), e)
	case nil, *Number, *String, *Attribute, *Aggregate:
		return e
	}
	return MapOperands(e, func(x Expr) Expr { return Substitute(x, value) })
}

// MapOperands returns a copy of e in which each operand has gone through change.
func MapOperands(e Expr, change func(Expr) Expr) Expr {
	copied := shallowCopy(reflect.ValueOf(e).Elem()).Addr().Interface().(Expr)
	one := func(x *Expr) { *x = change(*x) }
	operands(copied, one, func(list *[]Expr) {
		*list = slices.Clone(*list)
		for i := range *list {
			one(&(*list)[i])
		}
	})
	return copied
}

// Rewrite calls change on every expression and name below a node, outermost first,
// and puts each result in its place. A place that holds only names keeps its own.
// Where nothing changes it writes nothing, so a finished tree can be shared.
func Rewrite(node any, change func(Expr) Expr) { rewrite(reflect.ValueOf(node), change) }

func rewrite(v reflect.Value, change func(Expr) Expr) {
	switch v.Kind() {
	case reflect.Interface:
		if e, ok := v.Interface().(Expr); ok {
			if changed := change(e); changed != e {
				v.Set(reflect.ValueOf(changed))
			}
			rewrite(v.Elem().Elem(), change)
		} else {
			rewrite(v.Elem(), change)
		}
	case reflect.Pointer:
		if v.IsNil() || isShared(v.Type()) {
			return
		}
		if e, ok := v.Interface().(Expr); ok {
			change(e)
		}
		rewrite(v.Elem(), change)
	case reflect.Slice:
		for i := 0; i < v.Len() && mayPoint(v.Type().Elem()); i++ {
			rewrite(v.Index(i), change)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			rewrite(v.Field(i), change)
		}
	default:
	}
}

// isShared reports whether a pointer leads out of the tree.
func isShared(pointer reflect.Type) bool {
	return pointer == reflect.TypeFor[*Source]() || pointer == reflect.TypeFor[*Used]()
}

// mayPoint lets a walk pass over long lists of numbers.
func mayPoint(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer || t.Kind() == reflect.Interface || t.Kind() == reflect.Struct
}

// Clone copies a part of a syntax tree, but not the source text that it points
// into or the models that it uses.
func Clone[T any](node *T) *T {
	detach(reflect.ValueOf(&node).Elem())
	return node
}

// detach replaces all that a value points to with copies.
func detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() && !isShared(v.Type()) {
			v.Set(detached(v.Elem()).Addr())
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(detached(v.Elem()))
		}
	case reflect.Slice:
		if !v.IsNil() {
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			for i := 0; i < v.Len() && mayPoint(v.Type().Elem()); i++ {
				detach(v.Index(i))
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Field(i).CanSet() {
				detach(v.Field(i))
			}
		}
	default:
	}
}

func detached(v reflect.Value) reflect.Value {
	copied := shallowCopy(v)
	detach(copied)
	return copied
}

func shallowCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
