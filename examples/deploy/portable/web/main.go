//go:build js

// Web offers a generated package to JavaScript, in a browser or in Node.
package main

import (
	"math"

	"example.com/portable/tipper"
)

// tip returns NaN for ratings that the model refuses.
//
//go:wasmexport tip
func tip(service, food float64) float64 {
	out, err := tipper.Eval(tipper.Input{Service: service, Food: food})
	if err != nil {
		return math.NaN()
	}
	return out.Tip
}

func main() {
	select {} // the export works only while the program runs
}
