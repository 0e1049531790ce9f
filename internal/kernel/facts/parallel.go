package facts

import (
	"errors"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A large join is cut into pieces of its outermost loop. Goroutines take a wave of those, each
// in a view of the database that only reads, and post the facts that the head lacks. These are
// then added in the order of the pieces. So the rows, their order and any error are those of one
// goroutine, and nothing is locked.

// Split describes a join that changes nothing but its head.
type Split struct {
	Head, Outer int  // relations
	Fresh       bool // the outermost loop reads only the fresh rows
	Probes      bool // it looks up whole facts of the head, and so could see those that it adds
	Reads       []Reading
}

// Reading is a relation that a join reads, and the columns of the indexes by which it does.
type Reading struct {
	Relation int
	Indexes  []uint64
}

// The sizes of work, in rows that are read. Waking a goroutine takes as long as some thousands do.
const (
	leastOuter   = 128
	leastShared  = 1 << 15
	pieceWork    = 1 << 13
	postingWork  = 2 // what going through an outbox adds to a narrow fact, which is quick to insert
	piecesPerJob = 32
	mostPosted   = 1 << 22 // cells; a piece with more is run alone
	restWaves    = 16      // after a wave that did not pay, a join does as much work alone as so many
)

// A piece is a part of the span that is read next, counted from its start.
type piece struct{ from, to int }

// An outbox holds the facts of one piece.
type outbox struct {
	piece
	cells   []Cell
	degrees []float64 // empty while all are 1
	count   int
	work    float64
	probes  bool // as in the Split
	failed  bool // the piece must be run alone

	owned [][]uint32 // by job, the pairs that it is to insert, and then those that were new
	isNew []uint64
	_     [64]byte // keeps two goroutines off one cache line
}

func (db *Database) jobs() int {
	if db.Jobs > 0 {
		return db.Jobs
	}
	return runtime.GOMAXPROCS(0)
}

// together runs some jobs at once.
func together(jobs int, work func(job int)) {
	var running sync.WaitGroup
	running.Add(jobs - 1)
	for job := 1; job < jobs; job++ {
		go func(job int) {
			defer running.Done()
			work(job)
		}(job)
	}
	work(0)
	running.Wait()
}

// Shares reports whether a join may be large enough to Share. Such a join first copies the store's rows where
// it will read about as many. That is quicker on one core too, and so the same on any number.
func (db *Database) Shares(s *Split) bool {
	r := &db.Relations[s.Outer]
	rows := r.Extent()
	if s.Fresh {
		rows = r.seen - r.fresh
	}
	if rows < leastOuter {
		return false
	}
	copied := true
	for _, read := range s.Reads {
		if r := &db.Relations[read.Relation]; r.partial && float64(r.Extent()) <= db.spent()+8*float64(rows) {
			r.fetchAll()
		} else if r.partial {
			copied = false
		}
	}
	return copied && db.jobs() > 1
}

func (db *Database) spent() float64 { return db.work + float64(patience-db.patience) }

// Share runs a join on all cores. The join works in the database that it is given, on a copy of the frame.
func (db *Database) Share(s *Split, frame []float64, join func(*Database, []float64)) {
	var views []*Database
	if db.whole = 0; db.rests == nil {
		db.rests = map[*Split]float64{}
	}
	db.runPiece(piece{0, leastOuter / 4}, frame, join)
	total, perRow := db.whole, db.pieceWork/(leastOuter/4)
	for done := leastOuter / 4; done < total; {
		before, from := db.spent(), done
		if left := perRow * float64(total-done); left < leastShared || db.rests[s] > 0 {
			done = min(total, 4*done)
			db.runPiece(piece{from, done}, frame, join)
			db.rests[s] -= db.pieceWork
		} else {
			if views == nil {
				views = db.views(s)
			}
			rows := max(1, min(int(pieceWork/perRow), (total-done)/(8*len(views))))
			done = db.wave(s, views, piece{done, total}, rows, frame, join)
		}
		perRow = max(1, (db.spent()-before)/float64(done-from))
	}
}

func (db *Database) runPiece(p piece, frame []float64, join func(*Database, []float64)) {
	before := db.spent()
	db.piece = p
	join(db, frame)
	db.piece, db.pieceWork = piece{}, db.spent()-before
}

// views returns a database for each job, with all that a join would make when it first needs it.
func (db *Database) views(s *Split) []*Database {
	for _, read := range s.Reads {
		r := &db.Relations[read.Relation]
		r.hashAll()
		for _, columns := range read.Indexes {
			if keys := &r.Index(columns).keys; keys.width != 1 {
				keys.catchUp()
			}
		}
	}
	views := make([]*Database, db.jobs())
	for i := range views {
		view := new(Database)
		*view = *db
		view.Relations, view.decimals = slices.Clone(db.Relations), slices.Clip(db.decimals)
		for _, read := range s.Reads {
			r := &view.Relations[read.Relation]
			r.db, r.indexes = view, slices.Clone(r.indexes)
			for j, index := range r.indexes {
				own := *index
				own.of, own.sieves, r.indexes[j] = r, nil, &own
			}
		}
		views[i] = view
	}
	return views
}

// hashAll lets the relation's rows be looked up without a change to it.
func (r *Relation) hashAll() {
	if r.Arity() != 1 && (r.Arity() != 2 || len(r.degrees) > 0) {
		r.rows.catchUp()
	}
}

// wave runs the first pieces of a span, and returns where it has got to.
func (db *Database) wave(s *Split, views []*Database, left piece, rows int, frame []float64, join func(*Database, []float64)) int {
	head := &db.Relations[s.Head]
	head.hashAll()
	count := min(piecesPerJob*len(views), (left.to-left.from+rows-1)/rows)
	for len(db.outboxes) < count {
		db.outboxes = append(db.outboxes, outbox{})
	}
	boxes := db.outboxes[:count]
	var taken atomic.Int32
	together(len(views), func(job int) {
		view := views[job]
		own := &view.Relations[s.Head]
		own.rows, own.pairs, own.degrees = head.rows, head.pairs, head.degrees
		for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
			box := &boxes[i]
			box.open(piece{left.from + i*rows, min(left.from+(i+1)*rows, left.to)}, len(views))
			own.outbox, box.probes = box, s.Probes
			box.failed = view.Try(func() { view.runPiece(box.piece, frame, join) }) != nil
			if box.work = view.pieceWork; box.failed || len(box.cells) > mostPosted/16 { // the wave ends with the pieces that are taken
				if last := int(taken.Swap(int32(count))); last < count {
					boxes[last].piece = piece{}
				}
			}
		}
	})
	end := slices.IndexFunc(boxes, func(box outbox) bool { return box.to == 0 || box.failed })
	if end < 0 {
		end = count
	}
	head.receive(boxes[:end], len(views))
	work, posted := 0.0, 0
	for i := range boxes[:end] {
		work, posted = work+boxes[i].work, posted+boxes[i].count
	}
	if db.work += work; head.Arity() <= 2 && float64(postingWork*posted*len(views)) > work*float64(len(views)-1) {
		db.rests[s] = restWaves * work
	}
	db.heed()
	if end < count && boxes[end].to > 0 {
		db.runPiece(boxes[end].piece, frame, join)
		db.rests[s] = restWaves * float64(pieceWork*len(views))
		end++
	}
	return boxes[end-1].to
}

func (box *outbox) open(p piece, jobs int) {
	box.piece, box.cells, box.degrees, box.count = p, box.cells[:0], box.degrees[:0], 0
	box.owned = slices.Grow(box.owned[:0], jobs)[:jobs]
	for job := range box.owned {
		box.owned[job] = box.owned[job][:0]
	}
}

// owner spreads numbers over jobs, in runs so that neighbours in memory have the same.
func owner(number uint32, jobs int) int {
	return int(uint64(number>>4*0x9E3779B1) * uint64(jobs) >> 32)
}

// post is Add in a view.
func (r *Relation) post(degree float64, row []Cell) {
	if box := r.outbox; r.ownDegree(row) < degree {
		for (degree < 1 || len(box.degrees) > 0) && len(box.degrees) <= box.count {
			box.degrees = append(box.degrees, 1)
		}
		if degree < 1 {
			box.degrees[box.count] = degree
		}
		if len(row) == 2 {
			box.addPair(row[0], row[1])
		} else {
			box.cells = append(box.cells, row...)
			box.counted()
		}
	}
}

func (box *outbox) addPair(a, b Cell) {
	owned := &box.owned[owner(a, len(box.owned))]
	*owned, box.cells = append(*owned, uint32(box.count)), append(box.cells, a, b)
	box.counted()
}

func (box *outbox) counted() {
	if box.count++; len(box.cells) > mostPosted {
		panic(halt{errAlone})
	}
}

var errAlone = errors.New("a piece must be run alone")

// receive adds the facts that were posted.
func (r *Relation) receive(boxes []outbox, jobs int) {
	posted, certain := 0, len(r.degrees) == 0
	for i := range boxes {
		posted, certain = posted+boxes[i].count, certain && len(boxes[i].degrees) == 0
	}
	if certain && r.Arity() == 2 && posted > leastShared/8 {
		r.receivePairs(boxes, jobs)
		return
	}
	for i := range boxes {
		for box, j := &boxes[i], 0; j < box.count; j++ {
			degree := 1.0
			if j < len(box.degrees) {
				degree = box.degrees[j]
			}
			r.Add(degree, box.cells[j*r.Arity():][:r.Arity()]...)
		}
	}
}

// receivePairs lets each job fill the sets of its own first cells, and then lists the pairs that were new.
func (r *Relation) receivePairs(boxes []outbox, jobs int) {
	for i := range boxes {
		box := &boxes[i]
		box.isNew = append(box.isNew[:0], make([]uint64, box.count/64+1)...)
		for j := 0; j < box.count; j++ {
			if a := box.cells[2*j]; r.pairs.firsts.findCell(a) < 0 {
				r.pairs.open(a, box.cells[2*j+1])
				box.isNew[j/64] |= 1 << (j % 64)
			}
		}
	}
	together(jobs, func(job int) {
		sets := r.pairs
		sets.members = nil
		for i := range boxes {
			cells, owned := boxes[i].cells, boxes[i].owned[job]
			kept := owned[:0]
			for _, j := range owned {
				if sets.add(cells[2*j], cells[2*j+1]) {
					kept = append(kept, j)
				}
			}
			boxes[i].owned[job] = kept
		}
	})
	before := r.rows.count
	for i := range boxes {
		box := &boxes[i]
		for _, kept := range box.owned {
			for _, j := range kept {
				box.isNew[j/64] |= 1 << (j % 64)
			}
		}
		for k, word := range box.isNew {
			for ; word != 0; word &= word - 1 {
				j, chunk := 64*k+bits.TrailingZeros64(word), r.rows.next()
				*chunk = append(*chunk, box.cells[2*j], box.cells[2*j+1])
			}
		}
	}
	if added := r.rows.count - before; added > 0 {
		r.added(1)
		r.db.Charge((added - 1) * (1 + r.surcharge))
	}
}

// enterMany is catchUp for many rows. It numbers their keys, and then each job fills its own groups.
func (x *Index) enterMany(end, jobs int) {
	r, first := x.of, x.entered
	numbers := make([]uint32, end-first)
	var keyed, others []int
	for column := 0; column < r.Arity(); column++ {
		if x.columns>>column&1 != 0 {
			keyed = append(keyed, column)
		} else {
			others = append(others, column)
		}
	}
	key := r.db.key[:len(keyed)]
	for i := range numbers {
		row := r.Row(first + i)
		for j, column := range keyed {
			key[j] = row[column]
		}
		numbers[i] = uint32(x.groupOf(key))
	}
	together(jobs, func(job int) {
		var own [256]int
		for start := 0; start < len(numbers); start += len(own) {
			count := 0
			for i := start; i < min(start+len(own), len(numbers)); i++ { // apart, so that this needs no branch
				if own[count] = i; owner(numbers[i], jobs) == job {
					count++
				}
			}
			for _, i := range own[:count] {
				g, row := numbers[i], r.Row(first+i)
				group := x.groups[g]
				group = append(group, Cell(first+i))
				for _, column := range others {
					group = append(group, row[column])
				}
				x.groups[g], x.best[g] = group, max(x.best[g], r.Degree(first+i))
			}
		}
	})
	x.entered = end
}
