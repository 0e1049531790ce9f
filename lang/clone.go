package lang

import "reflect"

// Clone copies a part of a syntax tree, but not the source text that it points
// into or the models that it uses. It goes by reflection, so that a new kind of node needs no case here.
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
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	detach(copied)
	return copied
}
