// Package site simulates a small data centre for an hour, perhaps with a fault in it.
// It knows nothing of the model. An event slows or breaks one device, that spreads to
// whatever depends on the device, and a monitor sees part of the result, with noise.
package site

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

const minutes = 60

// A series has a number for each minute.
type series [minutes]float64

// A device is a host or a switch.
type device struct {
	name    string
	needs   []need
	standby bool // another host can take over its work

	// What events do to the device itself.
	delay  series // in multiples of its usual response time
	failed series // the share of its requests
}

// A need passes on a share of another device's trouble.
type need struct {
	on    *device
	share float64
}

type pair struct{ from, to string }

type site struct {
	random          *rand.Rand
	switches, hosts []*device // each comes after all that it needs
	watched         *device

	// The watched host's resources, as shares of what it has.
	load, cpu, memory, disk, traffic series

	trunks, ssh, halfOpen []pair
}

// newSite draws a tree of switches, and three tiers of hosts that call the tier below.
func newSite(random *rand.Rand) *site {
	s := &site{random: random}
	for i := range s.count(3, 6) {
		sw := &device{name: fmt.Sprint("sw", i+1)}
		if i > 0 {
			uplink := pick(s, s.switches)
			sw.needs = []need{{uplink, s.between(0.6, 1)}}
			s.trunks = append(s.trunks, pair{uplink.name, sw.name})
		}
		s.switches = append(s.switches, sw)
	}
	stores := slices.Concat(s.tier("db", s.count(1, 3), nil), s.tier("cache", s.count(0, 2), nil), s.tier("files", 1, nil))
	apps := s.tier("app", s.count(2, 4), stores)
	webs := s.tier("web", s.count(1, 3), apps)
	s.watched = pick(s, slices.Concat(apps, webs))

	load, memory, disk := s.between(0.1, 0.5), s.between(0.25, 0.65), s.between(0.01, 0.08)
	drift := 0.0
	for t := range minutes {
		drift = 0.9*drift + 0.04*random.NormFloat64()
		s.load[t], s.memory[t], s.disk[t] = load*(1+drift), memory, disk
	}
	return s
}

func (s *site) tier(role string, size int, below []*device) (tier []*device) {
	for i := range size {
		host := &device{name: fmt.Sprint(role, i+1), standby: s.chance(0.4)}
		host.needs = []need{{pick(s, s.switches), 1}}
		for _, callee := range some(s, below, s.count(1, 2)) {
			host.needs = append(host.needs, need{callee, s.between(0.4, 1)})
		}
		tier = append(tier, host)
	}
	s.hosts = append(s.hosts, tier...)
	return tier
}

func (s *site) devices() []*device { return slices.Concat(s.switches, s.hosts) }

// reaches reports whether d is other, or depends on it through any chain.
func (d *device) reaches(other *device) bool {
	return d == other || slices.ContainsFunc(d.needs, func(n need) bool { return n.on.reaches(other) })
}

// upstream keeps the devices whose trouble would reach the watched host.
func (s *site) upstream(devices []*device) []*device {
	return slices.DeleteFunc(slices.Clone(devices), func(d *device) bool { return !s.watched.reaches(d) })
}

// spread adds to each device's trouble the worst of what it needs, since a request waits
// for its slowest call.
func (s *site) spread() {
	for _, d := range s.devices() {
		for t := range minutes {
			var delay, failed float64
			for _, n := range d.needs {
				delay, failed = max(delay, n.share*n.on.delay[t]), max(failed, n.share*n.on.failed[t])
			}
			d.delay[t] += delay
			d.failed[t] = 1 - (1-d.failed[t])*(1-failed)
		}
	}
}

func (s *site) chance(p float64) bool             { return s.random.Float64() < p }
func (s *site) between(low, high float64) float64 { return low + (high-low)*s.random.Float64() }
func (s *site) count(low, high int) int           { return low + s.random.IntN(high-low+1) }

func pick[T any](s *site, list []T) T { return list[s.random.IntN(len(list))] }

// some picks n different items, or all if there are fewer.
func some[T any](s *site, list []T, n int) (picked []T) {
	for _, i := range s.random.Perm(len(list))[:min(n, len(list))] {
		picked = append(picked, list[i])
	}
	return picked
}

// add raises the series from one minute up to another.
func (x *series) add(from, to int, amount float64) {
	for t := from; t < min(to, minutes); t++ {
		x[t] += amount
	}
}

// lately is the mean of the last quarter of an hour.
func (x *series) lately() (mean float64) {
	const quarter = minutes / 4
	for _, value := range x[minutes-quarter:] {
		mean += value / quarter
	}
	return mean
}
