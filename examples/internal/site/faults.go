package site

import (
	"fmt"
	"slices"
)

// A fault begins at some minute, with a strength from 0.25 to 1, and lasts.
type fault struct {
	name   string
	curve  string                                               // what an engineer expects it to do to latency
	inject func(s *site, start int, strength float64) []*device // returns where it is
	cures  []string
}

var faults = []fault{
	{"leak", "sawtooth", (*site).leak, []string{"restart", "fail_over"}},
	{"bad_disk", "spikes", (*site).badDisk, []string{"swap_disk", "fail_over"}},
	{"runaway", "smooth", (*site).runaway, []string{"restart", "fail_over"}},
	{"crash", "smooth", (*site).crash, []string{"restart", "fail_over"}},
	{"bad_link", "bursts", (*site).badLink, []string{"reroute"}},
	{"loop", "smooth", (*site).loop, []string{"block_port"}},
	{"flood", "smooth", (*site).flood, []string{"rate_limit"}},
	{"worm", "smooth", (*site).worm, []string{"isolate"}},
}

// Faults lists what can be injected.
func Faults() (names []string) {
	for _, f := range faults {
		names = append(names, f.name)
	}
	return names
}

// leak fills a host's memory. Collections take ever longer, and each helps for a while.
func (s *site) leak(start int, strength float64) []*device {
	host, period := pick(s, s.upstream(s.hosts)), s.count(6, 12)
	for t := start; t < minutes; t++ {
		filled := float64(t-start) / float64(minutes-start)
		garbage := float64((t-start)%period) / float64(period)
		host.delay[t] += 4 * strength * (0.3 + filled) * garbage
		if host == s.watched {
			s.memory[t] += (1 - s.memory[t]) * filled * (0.6 + 0.4*strength)
			s.cpu[t] += 0.2 * strength * garbage
		}
	}
	return []*device{host}
}

// badDisk stalls a host now and then, while it reads a sector again.
func (s *site) badDisk(start int, strength float64) []*device {
	host := pick(s, s.upstream(s.hosts))
	for t := start; t < minutes; t++ {
		if s.chance(0.1 + 0.15*strength) {
			host.delay[t] += strength * s.between(3, 8)
		}
	}
	if host == s.watched {
		s.disk.add(start, minutes, 0.5*strength)
	}
	return []*device{host}
}

// runaway is a process that spins. Requests suffer only if they need the processor.
func (s *site) runaway(start int, strength float64) []*device {
	s.cpu.add(start, minutes, 0.15+0.5*strength)
	return []*device{s.watched}
}

// crash kills some or all of the workers of a host that the watched one calls.
func (s *site) crash(start int, strength float64) []*device {
	host := pick(s, slices.DeleteFunc(s.upstream(s.hosts), func(d *device) bool { return d == s.watched }))
	host.failed.add(start, minutes, 0.5*strength)
	host.delay.add(start, minutes, strength*s.between(0, 4)) // callers are refused at once, or time out
	return []*device{host}
}

// badLink makes a switch's uplink come and go, and lose packets while it is bad.
func (s *site) badLink(start int, strength float64) []*device {
	sw, bad := pick(s, s.upstream(s.switches)), true
	for t := start; t < minutes; t++ {
		if bad {
			sw.delay[t] += strength * s.between(2.5, 3.5)
			sw.failed[t] += 0.08 * strength
		}
		bad = bad != s.chance(0.25)
	}
	return []*device{sw}
}

// loop is a stray cable between two switches. Broadcasts circle, and reach every host.
func (s *site) loop(start int, strength float64) []*device {
	ring := s.closeRing()
	for _, sw := range s.switches {
		sw.delay.add(start, minutes, strength*s.between(0.3, 1))
		sw.failed.add(start, minutes, strength*s.between(0, 0.06))
	}
	s.traffic.add(start, minutes, 0.6*strength)
	s.cpu.add(start, minutes, 0.1*strength)
	return ring
}

// closeRing joins two switches that are not neighbours, and returns the ring that makes.
func (s *site) closeRing() []*device {
	for {
		ends := some(s, s.switches, 2)
		var ring []*device
		var fork *device // the last that both ends depend on
		for _, sw := range s.switches {
			if left, right := ends[0].reaches(sw), ends[1].reaches(sw); left && right {
				fork = sw
			} else if left || right {
				ring = append(ring, sw)
			}
		}
		if len(ring) > 1 {
			s.trunks = append(s.trunks, pair{ends[0].name, ends[1].name})
			return append(ring, fork)
		}
	}
}

// flood opens connections to the watched host from many addresses, and completes none.
func (s *site) flood(start int, strength float64) []*device {
	s.strangers(3 + int(9*strength))
	s.traffic.add(start, minutes, 0.5*strength)
	s.cpu.add(start, minutes, 0.25*strength)
	s.watched.failed.add(start, minutes, 0.1*strength)
	return []*device{s.watched}
}

func (s *site) strangers(n int) {
	for range n {
		s.halfOpen = append(s.halfOpen, pair{fmt.Sprint("203.0.113.", s.count(1, 254)), s.watched.name})
	}
}

// worm spreads by ssh from each host that it has taken, and tries to stay quiet.
func (s *site) worm(start int, strength float64) []*device {
	taken := some(s, s.hosts, 3+int(3*strength))
	for i, host := range taken[1:] {
		from := taken[max(0, i-s.count(0, 1))] // the newest are the busiest
		s.ssh = append(s.ssh, pair{from.name, host.name})
	}
	if slices.Contains(taken, s.watched) {
		s.cpu.add(start, minutes, 0.1*strength)
	}
	return taken
}
