// Package world is the physics and the statistics behind the training examples. It
// knows nothing of their rules. Each label follows from the true state, and each
// reading of that state has a sensor's noise.
package world

import (
	"math"
	"math/rand/v2"
)

const gravity = 9.81

// Sign is 1 or -1.
func Sign(positive bool) float64 {
	if positive {
		return 1
	}
	return -1
}

func side(x float64) string {
	if x > 0 {
		return "right"
	}
	return "left"
}

// Car rolls on a U-shaped track, with 0 at the bottom. Its motor pushes left or right.
type Car struct{ Position, Speed float64 }

// Step lets some seconds pass under a push of 1 or -1.
func (c *Car) Step(push, seconds float64) {
	const radius, motor = 100, 2
	c.Speed += seconds * (motor*push - gravity*c.Position/radius)
	c.Position += seconds * c.Speed
}

// CarRecord is labelled with the push that parks the car soonest: away from where it
// would stop if it braked now.
func CarRecord(r *rand.Rand) []any {
	car := Car{3 * r.NormFloat64(), 2 * r.NormFloat64()}
	braking := car
	for braking.Speed*car.Speed > 0 {
		braking.Step(-Sign(car.Speed > 0), 0.002)
	}
	return []any{car.Position + 0.2*r.NormFloat64(), car.Speed + 0.1*r.NormFloat64(), side(-braking.Position)}
}

// Pole stands on a cart that is pushed left or right.
type Pole struct{ Angle, Spin, Speed float64 }

const poleLength = 0.6 // as a simple pendulum

// Step lets some seconds pass under a push of 1 or -1.
func (p *Pole) Step(push, seconds float64) {
	const motor = 6
	p.Spin += seconds * (gravity*math.Sin(p.Angle) - motor*push*math.Cos(p.Angle)) / poleLength
	p.Angle += seconds * p.Spin
	p.Speed += seconds * motor * push
}

// PoleRecord is labelled with the side that the pole would fall to, measured from the
// lean that brings the cart to rest in two seconds.
func PoleRecord(r *rand.Rand) []any {
	p := Pole{0.08 * r.NormFloat64(), 0.3 * r.NormFloat64(), 0.6 * r.NormFloat64()}
	falling := p.Angle + p.Spin/math.Sqrt(gravity/poleLength)
	wanted := -p.Speed / 2 / gravity
	return []any{p.Angle + 0.005*r.NormFloat64(), p.Spin + 0.02*r.NormFloat64(), p.Speed + 0.05*r.NormFloat64(), side(falling - wanted)}
}

// TrialRecord sums up a trial with twelve patients in each arm, and is labelled with
// whether the treatment truly works.
func TrialRecord(r *rand.Rand) []any {
	const patients = 12
	spread, effect, efficacy := 1+4*r.Float64(), 0.0, "low"
	if r.IntN(2) == 1 {
		effect, efficacy = spread*(1+0.8*r.Float64()), "high"
	}
	var means [2]float64
	variance := 0.0
	for arm := range means {
		squares := 0.0
		for range patients {
			x := float64(arm)*effect + spread*r.NormFloat64()
			means[arm], squares = means[arm]+x/patients, squares+x*x
		}
		variance += (squares - patients*means[arm]*means[arm]) / (2 * (patients - 1))
	}
	return []any{means[1] - means[0], math.Sqrt(variance), efficacy}
}

// RotorRecord is a rotor on a torsion spring, whose sensors are not zeroed. It is labelled
// with the torque that opposes the rotor while the spring gains energy.
func RotorRecord(r *rand.Rand) []any {
	const stiffness, leastPower = 2, 0.02
	angle, rate := 0.4*r.NormFloat64(), r.NormFloat64()
	torque := "none"
	if stiffness*angle*rate > leastPower {
		torque = map[bool]string{true: "negative", false: "positive"}[rate > 0]
	}
	return []any{angle + 0.15 + 0.01*r.NormFloat64(), rate - 0.3 + 0.03*r.NormFloat64(), torque}
}

// CustomerRecord is a subscriber, labelled with whether they leave. The region has no
// bearing on that, and a fifth of the customers give no rating.
func CustomerRecord(r *rand.Rand) []any {
	months, bill, calls, mood := 1+r.IntN(72), 20+r.IntN(81), int(1.5*r.ExpFloat64()), 1+r.IntN(5)
	contract, region := r.IntN(3), []string{"north", "south", "east", "west"}[r.IntN(4)]
	logOdds := -2.5 + 3*math.Exp(-float64(months)/12) + 0.06*float64(max(0, bill-60)) +
		0.6*float64(min(calls, 5)) - 0.5*float64(mood-3) + []float64{1, -0.8, -2}[contract]
	var rating any = mood
	if r.IntN(5) == 0 {
		rating = ""
	}
	leaves := "no"
	if r.Float64() < 1/(1+math.Exp(-logOdds)) {
		leaves = "yes"
	}
	return []any{months, bill, calls, rating, []string{"monthly", "yearly", "two_years"}[contract], region, leaves}
}

// MackeyGlass returns a function that gives the next record of the series with delay 17:
// four past values, six steps apart, and the value six steps ahead.
func MackeyGlass(r *rand.Rand) func() []any {
	const perStep, delay, settling = 100, 17, 200
	series := make([]float64, delay*perStep+1)
	series[delay*perStep] = 1 + 0.4*r.Float64()
	at := func(step int) float64 {
		for len(series) <= step*perStep {
			x, delayed := series[len(series)-1], series[len(series)-1-delay*perStep]
			series = append(series, x+(0.2*delayed/(1+math.Pow(delayed, 10))-0.1*x)/perStep)
		}
		return series[step*perStep]
	}
	now := settling
	return func() []any {
		now++
		return []any{at(now - 18), at(now - 12), at(now - 6), at(now), at(now + 6)}
	}
}
