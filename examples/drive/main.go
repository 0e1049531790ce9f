//go:build ignore

// Drive runs the trained car and pole in closed loop, through their generated packages.
// From this folder:
//
//	go generate main.go
//	go run main.go
package main

//go:generate go run ../simulate -o car.csv car
//go:generate fzr train ../car/car.fzr car.csv -o car.fzr
//go:generate fzr build car.fzr -o car --package car
//go:generate go run ../simulate -o pole.csv pole
//go:generate fzr train ../pole/pole.fzr pole.csv -o pole.fzr
//go:generate fzr build pole.fzr -o pole --package pole

import (
	"fmt"
	"log"
	"math"

	"github.com/fzr-lang/fzr/examples/drive/car"
	"github.com/fzr-lang/fzr/examples/drive/pole"
	"github.com/fzr-lang/fzr/examples/internal/world"
)

const tick, ticks = 0.01, 2000

func main() {
	c := world.Car{Position: 8, Speed: 1}
	p := world.Pole{Angle: 0.15, Speed: -0.5}
	for range ticks {
		parking, err := car.Eval(car.Input{Position: c.Position, Speed: c.Speed})
		if err != nil {
			log.Fatal(err)
		}
		balancing, err := pole.Eval(pole.Input{Angle: p.Angle, Spin: p.Spin, Speed: p.Speed})
		if err != nil {
			log.Fatal(err)
		}
		c.Step(world.Sign(parking.Push == car.PushRight), tick)
		p.Step(world.Sign(balancing.Push == pole.PushRight), tick)
	}
	fmt.Printf("car: %.2f m from the bottom, at %.2f m/s\n", math.Abs(c.Position), math.Abs(c.Speed))
	fmt.Printf("pole: %.3f rad from upright, at %.2f m/s\n", math.Abs(p.Angle), math.Abs(p.Speed))
}
