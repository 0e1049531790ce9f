// Package parallel shares numbered pieces of work among threads.
package parallel

import (
	"sync"
	"sync/atomic"
)

// Each calls work for each number below n, on at most so many threads, and waits for
// all. It tells the thread, from 0, so that each can have scratch space of its own.
func Each(n, threads int, work func(thread, i int)) {
	var next atomic.Int64
	drain := func(thread int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(thread, i)
		}
	}
	var helpers sync.WaitGroup
	for thread := 1; thread < min(threads, n); thread++ {
		helpers.Go(func() { drain(thread) })
	}
	drain(0)
	helpers.Wait()
}
