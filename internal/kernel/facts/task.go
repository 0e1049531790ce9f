package facts

import "math"

// Task is a group of clauses that are deduced together, or a question about
// facts that fills a slot.
type Task struct {
	Number  int
	Reads   []int   // relations, which earlier tasks derive
	Slots   []int32 // of the frame
	Derives []int   // relations
	// Enough is the degree from which an atom's answer stands though its relation is
	// incomplete. It is 0 for a question that needs all of the facts.
	Enough float64
}

// lastRun is what a task read when it last ran.
type lastRun struct {
	at      uint64
	slots   []uint64
	derived int
}

// Deduce runs a task, unless all that it reads is as it was the last time. The work needs
// all of the facts: if a relation that it reads is incomplete, so are those that it derives.
func (db *Database) Deduce(t *Task, frame []float64, work func()) error {
	return db.run(t, frame, func() {
		if wanting := db.Wanting(t.Reads...); wanting != "" {
			db.Lack(wanting, t.Derives...)
		} else {
			work()
		}
	})
}

// Derive is Deduce for clauses, which find what they can in incomplete relations too. Start
// runs once. Round, if the task is recursive, joins the fresh rows, and runs until there
// are none. Doubts, if a clause can be undecided, then looks for a binding in which one is.
//
// Facts enter in order of falling degree, as in Dijkstra's algorithm. No clause
// raises a degree, so each fact enters once, with the degree that it keeps.
func (db *Database) Derive(t *Task, frame []float64, start, round, doubts func()) error {
	return db.run(t, frame, func() {
		if round == nil {
			start()
		} else {
			db.recur(t, start, round, nil)
		}
		if doubts != nil {
			db.Lack(db.firstDoubt(doubts), t.Derives...)
		}
	})
}

func (db *Database) run(t *Task, frame []float64, work func()) error {
	last := &db.runs[t.Number]
	if db.stands(t, last, frame) {
		db.derived += last.derived
		return nil
	}
	varies := db.varies(t)
	if f := db.fault; f.err != nil && !varies && f.task == t.Number && f.limit == db.Limit {
		last.at = 0
		return f.err
	}
	last.at = db.tick()
	for _, i := range t.Derives {
		r := &db.Relations[i]
		r.Clear()
		r.varies = varies
	}
	db.room = db.Limit - db.derived
	err := db.Try(work)
	last.derived = db.Limit - db.derived - db.room
	db.room, db.derived = math.MaxInt, db.derived+last.derived
	if err != nil && !varies && (db.Context == nil || db.Context.Err() == nil) {
		db.fault = lastingFault{err, t.Number, db.Limit}
	}
	return err
}

// Try runs joins, and returns the error that ends them, which may be the context's.
func (db *Database) Try(joins func()) (err error) {
	outer := db.task
	defer func() {
		if cause := recover(); cause != nil {
			stop, ok := cause.(halt)
			if !ok {
				panic(cause)
			}
			db.broken, err = true, stop.err
		}
		db.task = outer
	}()
	db.task, db.work, db.patience = db.tick(), 0, 0
	joins()
	return nil
}

// Ask runs a task that answers with a number, which it leaves in a slot.
func (db *Database) Ask(t *Task, frame []float64, slot int, answer func()) error {
	return db.run(t, frame, func() {
		complete := db.Complete(t.Reads...)
		if complete || t.Enough > 0 {
			answer()
		}
		if !complete && (t.Enough == 0 || frame[slot] < t.Enough) {
			frame[slot] = math.NaN()
		}
	})
}

// A lastingFault follows from the store alone. It is kept, or a runaway
// derivation would be repeated for every record.
type lastingFault struct {
	err         error
	task, limit int
}

// varies reports whether the record has a part in what a task reads.
func (db *Database) varies(t *Task) bool {
	for _, i := range t.Reads {
		if db.Relations[i].varies {
			return true
		}
	}
	return len(t.Slots) > 0
}

// stands reports whether a task's last result is still right, and notes the
// slots as they are now.
func (db *Database) stands(t *Task, last *lastRun, frame []float64) bool {
	same := last.at != 0
	if !same {
		last.slots = make([]uint64, len(t.Slots))
	}
	for i, slot := range t.Slots {
		now := math.Float64bits(frame[slot])
		same, last.slots[i] = same && last.slots[i] == now, now
	}
	for _, i := range t.Reads {
		same = same && db.Relations[i].changed < last.at
	}
	return same
}

// recur runs rounds while there are fresh rows. Advance, unless it is nil, may add one when there are none.
func (db *Database) recur(t *Task, start, round func(), advance func() bool) {
	for _, i := range t.Derives {
		db.Relations[i].growing = true
	}
	db.level = 1
	start()
	for {
		grew := false
		for _, i := range t.Derives {
			r := &db.Relations[i]
			r.fresh, r.seen = r.seen, r.Len()
			grew = grew || r.Grew()
		}
		if grew {
			round()
		} else if (advance == nil || !advance()) && !db.descend() {
			break
		}
	}
	db.level = 0
	for _, i := range t.Derives {
		r := &db.Relations[i]
		if r.growing = false; r.waiting.Len() > chunkRows {
			r.waiting, r.promised = Tuples{}, nil
		}
	}
}

// An agenda holds the facts that wait for their degree's turn.
type agenda struct {
	degrees  Heap[float64]
	byDegree map[float64]*[]waiter
}

type waiter struct{ relation, row uint32 }

func (r *Relation) waitingCharge() int { return 1 + degreeCharge + r.surcharge }

func (db *Database) postpone(r *Relation, degree float64, row []Cell) {
	i, isNew := r.waiting.Intern(row)
	if isNew {
		r.promised = append(r.promised, 0)
		db.Charge(r.waitingCharge())
	}
	if degree <= r.promised[i] {
		return
	}
	r.promised[i] = degree
	a := &db.agenda
	list := a.byDegree[degree]
	if list == nil {
		if a.byDegree == nil {
			a.byDegree, a.degrees.Before = map[float64]*[]waiter{}, func(a, b float64) bool { return a > b }
		}
		list = new([]waiter)
		a.byDegree[degree] = list
		a.degrees.Push(degree)
	}
	*list = append(*list, waiter{r.number, uint32(i)})
}

// descend lets in the waiting facts of the highest degree, if there are any.
func (db *Database) descend() bool {
	a := &db.agenda
	if a.degrees.Len() == 0 {
		return false
	}
	db.level = a.degrees.Pop()
	for _, w := range *a.byDegree[db.level] {
		if r := &db.Relations[w.relation]; r.promised[w.row] == db.level {
			db.room += r.waitingCharge() // it was charged when it began to wait
			r.Add(db.level, r.waiting.Row(int(w.row))...)
		}
	}
	delete(a.byDegree, db.level)
	return true
}
