package serve

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// bounds are the upper ends of the histogram's buckets, in seconds.
var bounds = [...]float64{0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, math.Inf(1)}

type metrics struct {
	stale atomic.Bool // the files hold a model that was refused

	mutex sync.Mutex
	paths map[string]*tally
}

type tally struct {
	statuses map[int]uint64
	within   [len(bounds)]uint64
	spent    time.Duration
}

func (m *metrics) count(path string, status int, took time.Duration) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.paths == nil {
		m.paths = map[string]*tally{}
	}
	t := m.paths[path]
	if t == nil {
		t = &tally{statuses: map[int]uint64{}}
		m.paths[path] = t
	}
	bucket, _ := slices.BinarySearch(bounds[:], took.Seconds())
	t.statuses[status]++
	t.within[bucket]++
	t.spent += took
}

// report writes Prometheus' text format.
func (s *Server) report(_ context.Context, c *call) ([]byte, error) {
	var text []byte
	line := func(format string, args ...any) { text = fmt.Appendf(text, format+"\n", args...) }
	family := func(name, kind, help string) { line("# HELP %s %s\n# TYPE %[1]s %[3]s", name, help, kind) }
	gauge := func(name, labels, help string, value int) {
		family(name, "gauge", help)
		line("%s%s %d", name, labels, value)
	}
	m := &s.metrics
	gauge("fzr_model_info", fmt.Sprintf("{digest=%q}", c.digest), "The model that is served.", 1)
	gauge("fzr_model_stale", "", "1 while the files hold a model that was refused.", map[bool]int{true: 1}[m.stale.Load()])
	gauge("fzr_requests_in_flight", "", "Requests that are being read, wait or are at work.", len(s.admitted))
	if c.store != nil {
		gauge("fzr_facts", "", "Rows in the store.", c.store.Len())
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	paths := slices.Sorted(maps.Keys(m.paths))
	family("fzr_requests_total", "counter", "Requests, by path and status.")
	for _, path := range paths {
		for _, status := range slices.Sorted(maps.Keys(m.paths[path].statuses)) {
			line(`fzr_requests_total{path=%q,code="%d"} %d`, path, status, m.paths[path].statuses[status])
		}
	}
	family("fzr_request_duration_seconds", "histogram", "The time from a request's header to its answer.")
	for _, path := range paths {
		total := uint64(0)
		for i, n := range m.paths[path].within {
			total += n
			line(`fzr_request_duration_seconds_bucket{path=%q,le="%g"} %d`, path, bounds[i], total)
		}
		line("fzr_request_duration_seconds_sum{path=%q} %g", path, m.paths[path].spent.Seconds())
		line("fzr_request_duration_seconds_count{path=%q} %d", path, total)
	}
	c.header.Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	return bytes.TrimSpace(text), nil // every answer gets a line's end
}
