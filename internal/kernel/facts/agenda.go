package facts

import "container/heap"

// An agenda holds the facts that wait for their degree's turn.
type agenda struct {
	degrees  degreeHeap
	byDegree map[float64]*[]waiter
}

type waiter struct{ relation, row uint32 }

// degreeHeap has the highest degree first.
type degreeHeap struct{ list []float64 }

func (h *degreeHeap) Len() int           { return len(h.list) }
func (h *degreeHeap) Less(i, j int) bool { return h.list[i] > h.list[j] }
func (h *degreeHeap) Swap(i, j int)      { h.list[i], h.list[j] = h.list[j], h.list[i] }
func (h *degreeHeap) Push(x any)         { h.list = append(h.list, x.(float64)) }

func (h *degreeHeap) Pop() any {
	last := h.list[len(h.list)-1]
	h.list = h.list[:len(h.list)-1]
	return last
}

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
			a.byDegree = map[float64]*[]waiter{}
		}
		list = new([]waiter)
		a.byDegree[degree] = list
		heap.Push(&a.degrees, degree)
	}
	*list = append(*list, waiter{r.number, uint32(i)})
}

// descend lets in the waiting facts of the highest degree, if there are any.
func (db *Database) descend() bool {
	a := &db.agenda
	if a.degrees.Len() == 0 {
		return false
	}
	db.level = heap.Pop(&a.degrees).(float64)
	for _, w := range *a.byDegree[db.level] {
		if r := &db.Relations[w.relation]; r.promised[w.row] == db.level {
			db.room += r.waitingCharge() // it was charged when it began to wait
			r.Add(db.level, r.waiting.Row(int(w.row))...)
		}
	}
	delete(a.byDegree, db.level)
	return true
}
