// Package packed reads the tables of a large generated package from text. As literals
// they would take Go many seconds to compile, and a string takes it none.
//
// The text is Base64 of unsigned varints, in the order of the value's fields:
//
//   - a number or a bool is one, with a signed number in zigzag form and a float as its bits reversed;
//   - a string is its length and its bytes, and a slice its length and its items;
//   - a struct is a bit for each field that is not zero, and then those fields;
//   - a pointer, an interface or a function is a tag: see Nil.
//
// The package holds both the text and this code, so the format is free to change.
package packed

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"sync"
)

// The tags.
const (
	Nil     = iota
	Follows // the value that a pointer points to
	Given   // an index into what is given, where the value is
	Typed   // an index to a pointer to an interface's type, and then the value
)

// Table is a value that is unpacked at its first use.
type Table[T any] struct {
	Text  string
	Given func() []any // what text cannot hold: code, types, and other variables

	once  sync.Once
	value T
}

// Get returns the value.
func (t *Table[T]) Get() *T {
	t.once.Do(t.unpack)
	return &t.value
}

func (t *Table[T]) unpack() {
	bytes, _ := base64.StdEncoding.DecodeString(t.Text) // the generator wrote it
	r := reader{bytes, t.Given()}
	r.read(reflect.ValueOf(&t.value).Elem())
}

type reader struct {
	rest  []byte
	given []any
}

func (r *reader) next() uint64 {
	x, size := binary.Uvarint(r.rest)
	r.rest = r.rest[size:]
	return x
}

func (r *reader) read(v reflect.Value) {
	switch x := r.next(); v.Kind() {
	case reflect.Bool:
		v.SetBool(x != 0)
	case reflect.Float64:
		v.SetFloat(math.Float64frombits(bits.ReverseBytes64(x)))
	case reflect.String:
		v.SetString(string(r.rest[:x]))
		r.rest = r.rest[x:]
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), int(x), int(x)))
		}
		for i := 0; i < int(x); i++ {
			r.read(v.Index(i))
		}
	case reflect.Struct:
		for ; x != 0; x &= x - 1 {
			r.read(v.Field(bits.TrailingZeros64(x)))
		}
	case reflect.Pointer, reflect.Interface, reflect.Func:
		r.readTagged(v, x)
	default:
		if v.CanInt() {
			v.SetInt(int64(x>>1) ^ -int64(x&1))
		} else {
			v.SetUint(x)
		}
	}
}

func (r *reader) readTagged(v reflect.Value, tag uint64) {
	switch tag {
	case Follows:
		v.Set(reflect.New(v.Type().Elem()))
		r.read(v.Elem())
	case Given:
		v.Set(reflect.ValueOf(r.given[r.next()]))
	case Typed:
		held := reflect.New(reflect.TypeOf(r.given[r.next()]).Elem()).Elem()
		r.read(held)
		v.Set(held)
	}
}
