package parser

import (
	"runtime"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/fzr-lang/fzr/lang"
)

const (
	batchTokens = 4096 // about a millisecond of parsing
	maxBatches  = 16   // at work at once; cutting cannot feed more
)

// A batch is a run of statements that one goroutine parses.
type batch struct {
	jobs   []job
	tokens []lexer.Token // those of the jobs
	reader reader
	done   sync.WaitGroup
}

// newBatch makes room at once, since growing to it would touch five times the memory.
func newBatch(source *lang.Source) *batch {
	const bytesPerToken, tokensPerJob, lastJob = 3, 12, 64
	tokens := min(batchTokens+lastJob, len(source.Text)/bytesPerToken)
	return &batch{jobs: make([]job, 0, tokens/tokensPerJob), tokens: make([]lexer.Token, 0, tokens), reader: reader{source: source}}
}

func (b *batch) run() {
	for i := range b.jobs {
		if b.jobs[i].tokens != nil {
			b.reader.run(&b.jobs[i])
		}
	}
}

// A queue parses statements on all cores, and hands them on in the order of the
// source, so that nothing depends on timing. A text that fills no batch starts no goroutine.
type queue struct {
	filling *batch
	working []*batch // oldest first
	faults  lang.Diagnostics
}

// add copies the job and its tokens.
func (q *queue) add(j *job) {
	b := q.filling
	b.jobs = append(b.jobs, *j)
	if j.tokens != nil {
		b.tokens = append(b.tokens, j.tokens...)
		b.jobs[len(b.jobs)-1].tokens = b.tokens[len(b.tokens)-len(j.tokens):]
	}
	if len(b.tokens)+len(b.jobs) < batchTokens {
		return
	}
	b.done.Go(b.run)
	if q.working = append(q.working, b); len(q.working) < min(2*runtime.GOMAXPROCS(0), maxBatches) {
		q.filling = newBatch(b.reader.source)
		return
	}
	q.filling, q.working = q.working[0], q.working[1:]
	q.collect(q.filling)
}

// collect waits for a batch, and empties it into the tree.
func (q *queue) collect(b *batch) {
	b.done.Wait()
	for i := 0; i < len(b.jobs) && !q.faults.Full(); i++ {
		j := &b.jobs[i]
		for _, fault := range j.faults {
			q.faults.Add(fault)
		}
		if j.statement != nil {
			*j.into = append(*j.into, j.statement)
		}
	}
	b.jobs, b.tokens = b.jobs[:0], b.tokens[:0]
}

func (q *queue) finish() {
	q.filling.run()
	for _, b := range append(q.working, q.filling) {
		q.collect(b)
	}
}
