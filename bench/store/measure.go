package main

// This file is also copied beside the generated package, so it needs only the standard library.

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A subject is a store that has its facts. A request is a user, an action and a
// document, and a right is a relation and its two texts.
type subject struct {
	check  func(request []string) (bool, error)
	prove  func(request []string) error
	change func(right []string, add bool) error
}

func readRows(path string) (rows [][]string) {
	text, err := os.ReadFile(path)
	if err != nil {
		panic(err)
	}
	for _, line := range strings.Fields(string(text))[1:] {
		rows = append(rows, strings.Split(line, ","))
	}
	return rows
}

// each returns the time of one call, as the median over batches of rows.
func each(rows [][]string, batch int, call func([]string)) time.Duration {
	var times []time.Duration
	for ; len(rows) >= batch; rows = rows[batch:] {
		start := time.Now()
		for _, row := range rows[:batch] {
			call(row)
		}
		times = append(times, time.Since(start)/time.Duration(batch))
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse) / 1e6
}

// measure prints a row of the table. Each request ends in the oracle's answer.
func measure(name, dir string, load func() (subject, error)) error {
	requests, rights := readRows(dir+"/requests.csv"), readRows(dir+"/rights.csv")
	var wrong atomic.Int64
	before, start := heapMB(), time.Now()
	s, err := load()
	if err != nil {
		return err
	}
	check := func(request []string) {
		if allowed, err := s.check(request); err != nil || allowed != (request[3] == "1") {
			wrong.Add(1)
		}
	}
	for _, request := range requests[:100] { // the first checks build the indexes
		check(request)
	}
	loading := time.Since(start)
	checking := each(requests, 500, check)
	proving := each(requests[:2000], 20, func(request []string) { err = errors.Join(err, s.prove(request)) })

	var group sync.WaitGroup
	for i := 0; i < 64; i++ {
		group.Add(1)
		go func(part [][]string) {
			defer group.Done()
			for _, request := range part {
				check(request)
			}
		}(requests[i*len(requests)/64:][:len(requests)/64])
	}
	group.Wait()

	var done atomic.Bool
	latencies := make(chan []time.Duration)
	go func() {
		var times []time.Duration
		for i := 0; !done.Load(); i++ {
			start := time.Now()
			_, _ = s.check(requests[i%len(requests)]) // the oracle has no answer for these facts
			times = append(times, time.Since(start))
		}
		latencies <- times
	}()
	start = time.Now()
	for _, add := range []bool{true, false} {
		for _, right := range rights {
			err = errors.Join(err, s.change(right, add))
		}
	}
	rate := float64(2*len(rights)) / time.Since(start).Seconds()
	done.Store(true)
	times := <-latencies
	slices.Sort(times)
	tail := times[len(times)*99/100]
	each(requests, 500, check)
	memory := heapMB() - before
	runtime.KeepAlive([]any{s, requests, rights})
	if wrong.Load() > 0 {
		return fmt.Errorf("%s: %d answers differ from the oracle's", name, wrong.Load())
	}
	micro := func(d time.Duration) float64 { return float64(d) / 1e3 }
	fmt.Printf("| %s | %.2f s | %.1f µs | %.0f µs | %.0f | %.0f µs | %.0f MB |\n", name, loading.Seconds(), micro(checking), micro(proving), rate, micro(tail), memory)
	return err
}
