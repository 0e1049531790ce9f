package op

import (
	"reflect"
	"slices"
)

// LastReserved is the last of the functions whose names mean them in arithmetic, even beside a relation of that name.
var LastReserved = spelled("math.Atanh")

// The typed operations that the compiler applies by itself.
var (
	Pick     = spelled("text.Pick")
	SameText = spelled("text.Equal")
	InTexts  = spelled("text.In")
	Place    = spelled("text.Place")
	Spelled  = spelled("text.OfNumber")
	Among    = spelled("value.Among")
	Local    = spelled("clock.Local")
)

func spelled(function string) Op {
	return Op(slices.IndexFunc(table[:], func(row Row) bool { return row.Go == function }))
}

// Twin returns the operation that stands for this one where its last argument is a constant.
func (o Op) Twin() (twin Op, ok bool) { return spelled(o.Row().Twin), o.Row().Twin != "" }

// Takes returns the type of a typed operation's argument: string, float64, or a pointer to a prepared constant.
func (o Op) Takes(arg int) reflect.Type {
	f := reflect.TypeOf(o.Row().Typed)
	if last := f.NumIn() - 1; f.IsVariadic() && arg >= last {
		return f.In(last).Elem()
	}
	return f.In(arg)
}

// GivesText reports whether the result is a text.
func (o Op) GivesText() bool {
	return o.Row().Typed != nil && reflect.TypeOf(o.Row().Typed).Out(0).Kind() == reflect.String
}

// MayFail reports whether the operation also returns an error.
func (o Op) MayFail() bool { return o.Row().Typed != nil && reflect.TypeOf(o.Row().Typed).NumOut() > 1 }
