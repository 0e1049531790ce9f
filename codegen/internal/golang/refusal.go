package golang

import "github.com/dave/jennifer/jen"

// expectRefusal checks that a call fails, and for more than an output without a value.
func expectRefusal(call jen.Code) jen.Code {
	return jen.If(jen.List(jen.Id("_"), jen.Err()).Op(":=").Add(call), jen.Err().Op("==").Nil().Op("||").Qual("errors", "Is").Call(jen.Err(), jen.Id("ErrNoValue"))).
		Block(jen.Id("t").Dot("Error").Call(jen.Lit("expected refusal, but the record is answered")))
}
