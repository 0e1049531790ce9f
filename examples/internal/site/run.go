package site

import (
	"math"
	"math/rand/v2"
	"slices"
)

// None is the Fault of a healthy run.
const None = "none"

// Run is what a monitor saw of one host and its site, and what was really the matter.
type Run struct {
	ID   int    `json:"id"`
	Host string `json:"host"`

	// The labels, as from a closed ticket. Curve follows from Fault.
	Fault string   `json:"fault"`
	Curve string   `json:"curve"`
	Where []string `json:"where,omitempty"`

	// Percentages, over the last quarter of an hour.
	CPU      float64 `json:"cpu"`
	Memory   float64 `json:"memory"`
	IOWait   float64 `json:"iowait"`
	Traffic  float64 `json:"traffic"`
	Requests float64 `json:"requests"`
	Errors   float64 `json:"errors"`

	Budget  int        `json:"budget"`  // how many repairs the crew can make
	Latency []float64  `json:"latency"` // by the minute, in doublings of the usual time
	Facts   [][]string `json:"facts"`   // each is a relation and its arguments

	cures []string
}

// Runs simulates n sites. Half of them, on average, have a fault.
func Runs(seed uint64, n int) []Run {
	runs := make([]Run, n)
	for i := range runs {
		s := newSite(rand.New(rand.NewPCG(seed, uint64(i))))
		r := Run{ID: i + 1, Host: s.watched.name, Fault: None, Curve: "smooth", Budget: s.count(1, 4)}
		s.routine()
		if s.chance(0.5) {
			f := pick(s, faults)
			r.Fault, r.Curve, r.cures = f.name, f.curve, f.cures
			for _, d := range f.inject(s, s.count(5, 40), s.between(0.25, 1)) {
				r.Where = append(r.Where, d.name)
			}
		}
		s.queue()
		s.spread()
		s.measure(&r)
		s.survey(&r)
		runs[i] = r
	}
	return runs
}

// queue charges the watched host for its load. Requests wait longer as the processor fills.
func (s *site) queue() {
	cost, size := s.between(0.8, 1.2), s.between(0.4, 0.8) // of this host's requests
	usual := 1 / (1 - 0.8*cost*s.load[0])
	for t, load := range s.load {
		s.cpu[t] = min(1, s.cpu[t]+cost*load)
		s.traffic[t] += size * load
		s.watched.delay[t] += 1/(1-0.8*s.cpu[t])/usual - 1
	}
}

func (s *site) measure(r *Run) {
	percent := func(x *series, noise float64) float64 {
		return math.Round(1000*min(1, math.Abs(x.lately()+noise*s.random.NormFloat64()))) / 10
	}
	r.CPU, r.Memory, r.IOWait = percent(&s.cpu, 0.03), percent(&s.memory, 0.02), percent(&s.disk, 0.02)
	r.Traffic, r.Requests, r.Errors = percent(&s.traffic, 0.03), percent(&s.load, 0.02), percent(&s.watched.failed, 0.005)

	const timeout = 10
	jitter := s.between(0.04, 0.18)
	for _, delay := range s.watched.delay {
		latency := (1 + delay) * math.Exp(jitter*s.random.NormFloat64())
		if s.chance(0.01) { // a hiccup
			latency += s.between(0.5, 3)
		}
		r.Latency = append(r.Latency, math.Round(100*math.Log2(min(latency, timeout)))/100)
	}
}

// survey lists the facts. The inventory has gaps, health checks err both ways, and
// connections are sampled.
func (s *site) survey(r *Run) {
	note := func(chance float64, fact ...string) {
		if s.chance(chance) {
			r.Facts = append(r.Facts, fact)
		}
	}
	for _, d := range s.devices() {
		for _, n := range d.needs {
			note(0.97, "depends", d.name, n.on.name)
		}
		if d.standby {
			note(1, "standby", d.name)
		}
		if d.delay.lately() > s.between(0.3, 0.8) || d.failed.lately() > 0.03 {
			note(0.95, "alarm", d.name)
		} else {
			note(0.02, "alarm", d.name)
		}
	}
	for _, sw := range s.switches {
		note(1, "switch", sw.name)
	}
	for _, p := range s.trunks {
		note(0.98, "trunk", p.from, p.to)
	}
	for _, p := range s.ssh {
		note(0.9, "ssh", p.from, p.to)
	}
	for _, p := range s.halfOpen {
		note(0.9, "half_open", p.from, p.to)
	}
}

// Repair is something that the crew does to a device.
type Repair struct{ Action, Device string }

// MendedBy reports whether the repairs fit the budget and end the fault. A worm must be
// cured on every host that it took, and a loop at any of its switches.
func (r Run) MendedBy(repairs []Repair) bool {
	cured := 0
	for _, device := range r.Where {
		hasStandby := slices.ContainsFunc(r.Facts, func(f []string) bool { return slices.Equal(f, []string{"standby", device}) })
		if slices.ContainsFunc(repairs, func(repair Repair) bool {
			return repair.Device == device && slices.Contains(r.cures, repair.Action) && (repair.Action != "fail_over" || hasStandby)
		}) {
			cured++
		}
	}
	return len(repairs) <= r.Budget && cured > 0 && (r.Fault != "worm" || cured == len(r.Where))
}

// routine draws the harmless events of the hour. They happen with a fault or without.
func (s *site) routine() {
	for _, event := range []struct {
		chance float64
		happen func()
	}{
		{0.15, s.backup}, {0.12, s.rush}, {0.10, s.deploy}, {0.15, s.maintenance},
		{0.10, s.scan}, {0.50, s.administration}, {0.30, s.copyFiles}, {0.03, s.reconvergence},
	} {
		if s.chance(event.chance) {
			event.happen()
		}
	}
}

// backup works the disk as hard as a failing one, and fills memory with its cache.
func (s *site) backup() {
	start, effort := s.count(0, 45), s.between(0.5, 1)
	end := start + s.count(25, 60)
	s.disk.add(start, end, 0.45*effort)
	s.traffic.add(start, end, 0.4*effort)
	s.cpu.add(start, end, 0.12*effort)
	s.memory.add(start, minutes, 0.2*effort)
	for t := start; t < min(end, minutes); t++ {
		s.watched.delay[t] += 0.4 * effort * s.random.ExpFloat64()
	}
}

// rush is a crowd of real customers, a few of whom give up while connecting.
func (s *site) rush() {
	start, crowd := s.count(5, 40), s.between(0.2, 0.4)
	for t := start; t < minutes; t++ {
		s.load[t] += crowd * min(1, float64(t-start)/8)
	}
	s.strangers(s.count(0, 4))
}

// deploy restarts a host, which is then slow until its caches are warm.
func (s *site) deploy() {
	host, start, cold := pick(s, s.upstream(s.hosts)), s.count(5, 55), s.between(1, 3)
	host.failed[start] = s.between(0.1, 0.6)
	for t := start; t < minutes; t++ {
		host.delay[t] += cold * math.Exp(-float64(t-start)/4)
	}
}

// maintenance takes down a device that the watched host can do without.
func (s *site) maintenance() {
	if d := pick(s, s.devices()); !s.watched.reaches(d) {
		d.failed.add(s.count(0, 45), minutes, 1)
	}
}

// scan is the security team's, from one address to many hosts.
func (s *site) scan() {
	for _, host := range some(s, s.hosts, s.count(4, 10)) {
		s.halfOpen = append(s.halfOpen, pair{"scanner", host.name})
	}
}

// administration logs in through the bastion, and sometimes hops on from there.
func (s *site) administration() {
	for _, host := range some(s, s.hosts, s.count(1, 6)) {
		s.ssh = append(s.ssh, pair{"bastion", host.name})
		if next := pick(s, s.hosts); next != host && s.chance(0.1) {
			s.ssh = append(s.ssh, pair{host.name, next.name})
		}
	}
}

// copyFiles is rsync, from some hosts to one.
func (s *site) copyFiles() {
	hosts := some(s, s.hosts, s.count(2, 4))
	for _, host := range hosts[1:] {
		s.ssh = append(s.ssh, pair{host.name, hosts[0].name})
	}
}

// reconvergence moves the spanning tree, so a poll sees both the old trunk and the new.
func (s *site) reconvergence() {
	ring := s.closeRing()
	ring[0].delay[s.count(40, minutes-1)] += s.between(0.5, 2)
}
