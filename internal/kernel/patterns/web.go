package patterns

// A web is an object's facts as a Search reads them: each once, and listed by node.
type web struct {
	built   bool
	facts   []fact
	firsts  []int32 // by relation, its first fact
	starts  []int32 // by node, its first use
	uses    []use
	colours []int32 // by node
	typed   bool    // no element has two types
}

type fact struct {
	relation int32
	row      []Node
}

// Weave prepares the object for searches, after which they only read it. A Search
// does so by itself, unless the object is shared.
func (o *Object) Weave() {
	w := &o.web
	if w.built {
		return
	}
	w.built, w.typed, w.facts, w.firsts = true, true, w.facts[:0], append(w.firsts[:0], 0)
	w.starts, w.colours = zeroed(w.starts, len(o.Cells)+2), zeroed(w.colours, len(o.Cells))
	for i := range o.tables {
		r, t := &o.network.Relations[i], &o.tables[i]
		for j := 0; j < t.count; j++ {
			row := t.row(j)
			if !r.Symmetric || row[0] <= row[1] {
				w.facts = append(w.facts, fact{int32(i), row})
			}
			if r.IsType() {
				w.typed, w.colours[row[0]] = w.typed && w.colours[row[0]] == 0, int32(i+1)
			}
		}
		w.firsts = append(w.firsts, int32(len(w.facts)))
	}
	o.eachUse(func(node Node, _ use) { w.starts[node+2]++ })
	accumulate(w.starts)
	w.uses = zeroed(w.uses, int(w.starts[len(w.starts)-1]))
	o.eachUse(func(node Node, u use) {
		w.uses[w.starts[node+1]] = u
		w.starts[node+1]++
	})
}

func (o *Object) eachUse(visit func(Node, use)) {
	for i, f := range o.web.facts {
		for column, node := range f.row {
			if columns := columnsOf(f.row, column, o.network.Relations[f.relation].Symmetric); columns != 0 {
				visit(node, use{int32(i), columns})
			}
		}
	}
}

func (o *Object) rowOf(fact int32) []Node { return o.web.facts[fact].row }

func (w *web) usesOf(node Node) []use { return w.uses[w.starts[node]:w.starts[node+1]] }
