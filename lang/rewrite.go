package lang

import "reflect"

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
