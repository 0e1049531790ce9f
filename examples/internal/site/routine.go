package site

import "math"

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
