package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// A relation is a set, so equal rows are one fact. A sum or a count must not lose them
// unnoticed. The relations that one reads are Counted: they remember each given row.
//
// Where rows reach the aggregate through clauses, each relation on the way has a lineage:
// a hidden relation that has its facts, followed by the ids of the given rows behind them.

// Origin says where a given row comes from. Its zero value is a row of a record.
type Origin struct {
	File string
	Line int
	Rest uint64 // a digest of the columns that the relation leaves out
}

// Origin returns that of a row.
func (t *Table) Origin(row int) Origin {
	if row < len(t.Origins) {
		return t.Origins[row]
	}
	return Origin{}
}

// A ledger lists the rows that a Counted relation was given.
type ledger struct {
	rows    []givenRow
	facts   Tuples        // those that an aggregate sees
	first   []int32       // by fact, its first row
	further map[int][]int // by fact, the others
	lane    int           // among the database's lanes, if it has a lineage
}

type givenRow struct {
	rest uint64
	fact int32 // −1 if its degree is too low to count
}

func (l *ledger) reset(arity int) {
	l.facts.Reset(arity)
	l.rows, l.first, l.further = l.rows[:0], l.first[:0], nil
}

// enter notes that the newest row gives a fact.
func (l *ledger) enter(row []Cell) int {
	fact, isNew := l.facts.Intern(row)
	switch newest := len(l.rows) - 1; {
	case isNew:
		l.first = append(roomy(l.first), int32(newest))
	case l.further == nil:
		l.further = map[int][]int{fact: {newest}}
	default:
		l.further[fact] = append(l.further[fact], newest)
	}
	return fact
}

// GiveRow is Give for a row that may have had more columns, of which rest is a digest.
func (db *Database) GiveRow(rest uint64, relation int, degree float64, row ...Cell) {
	r, table := &db.Relations[relation], &db.schema.Tables[relation]
	if r.shelf != nil && !r.given {
		r.overlay()
		r.given = true
	}
	if db.add(r, degree, row); table.Symmetric {
		db.add(r, degree, []Cell{row[1], row[0]})
	}
	if !table.Counted {
		return
	}
	l, ordinal := &r.ledger, len(r.ledger.rows)
	r.given, l.rows = true, append(roomy(l.rows), givenRow{rest, -1})
	if !Holds(degree) {
		return
	}
	id := Cell(1 + ordinal*len(db.lanes) + l.lane)
	enter := func(row ...Cell) int {
		if table.Lineage != 0 {
			db.add(&db.Relations[table.Lineage], degree, append(append(db.entry[:0], row...), id))
		}
		return l.enter(row)
	}
	if table.Symmetric && row[0] != row[1] {
		enter(row[1], row[0])
	}
	l.rows[ordinal].fact = int32(enter(row...))
}

// Merging says which rows of one fact an aggregate would wrongly take as one.
type Merging uint8

// Rows that differ only in a column which their relation leaves out always are such.
const (
	EqualRows  Merging = 1 << iota // so are equal ones, as to a sum
	OtherFacts                     // and those of two facts, since a clause drops a column
	Amounts                        // and those of two relations, since each brings a number to a sum
	EachCounts                     // none is, since the model says `repeats` on the way
)

// Repeated returns how many rows give a fact of a relation whose equal rows each count, and otherwise 1.
func (r *Relation) Repeated(fact []Cell) int {
	if r.ledger.further == nil || !r.db.schema.Tables[r.number].Repeats {
		return 1
	}
	return 1 + len(r.ledger.further[r.ledger.facts.Find(fact)])
}

// A rowID is a given row.
type rowID struct{ relation, ordinal int }

// Times returns how often an aggregate takes a fact. It fails the task if rows would vanish.
// The relation is Counted, or else a lineage, whose rows start with the fact.
func (r *Relation) Times(merging Merging, fact ...Cell) int {
	var ways [][]rowID // each has the rows of one derivation
	switch l, db := &r.ledger, r.db; {
	case len(fact) < r.Arity():
		size := 1 + r.Arity() - len(fact)
		group := r.Index(1<<len(fact) - 1).Group(fact...)
		if len(group) <= size {
			return 1
		}
		for ; len(group) > 0; group = group[size:] {
			if Holds(r.Degree(int(group[0]))) {
				ways = append(ways, db.rowIDs(group[1:size]))
			}
		}
	case l.further == nil:
		return 1
	default:
		i := l.facts.Find(fact)
		if l.further[i] == nil || db.schema.Tables[r.number].Repeats {
			db.spend(len(l.further[i]))
			return 1 + len(l.further[i])
		}
		ways = append(ways, []rowID{{int(r.number), int(l.first[i])}})
		for _, ordinal := range l.further[i] {
			ways = append(ways, []rowID{{int(r.number), ordinal}})
		}
	}
	r.db.spend(len(ways))
	return r.times(merging, fact, ways)
}

// rowIDs reads the ids of a lineage, as a set.
func (db *Database) rowIDs(cells []Cell) (ids []rowID) {
	cells = slices.Clone(cells)
	slices.Sort(cells)
	for _, cell := range slices.Compact(cells) {
		ids = append(ids, rowID{db.lanes[int(cell-1)%len(db.lanes)], int(cell-1) / len(db.lanes)})
	}
	return ids
}

// times groups the ways by their rows that may repeat. Each group counts once, so its ways must agree.
func (r *Relation) times(merging Merging, fact []Cell, ways [][]rowID) int {
	groups := map[string][]rowID{}
	var key []byte
	for _, way := range ways {
		key = key[:0]
		for _, id := range way {
			if merging&EachCounts != 0 || r.db.schema.Tables[id.relation].Repeats {
				key = fmt.Append(key, id)
			}
		}
		if first, known := groups[string(key)]; !known {
			groups[string(key)] = way
		} else if a, b, lost := r.db.clash(merging, first, way); lost {
			r.refuse(fact, a, b)
		}
	}
	return max(1, len(groups))
}

// clash finds a row in each of two ways, such that one of them would vanish.
func (db *Database) clash(merging Merging, first, second []rowID) (a, b rowID, found bool) {
	shared := false
	for _, a := range first {
		if slices.Contains(second, a) {
			shared = true
			continue
		}
		for _, b := range second {
			if a.relation != b.relation || slices.Contains(first, b) {
				continue
			}
			rows := db.Relations[a.relation].ledger.rows
			x, y := rows[a.ordinal], rows[b.ordinal]
			same := x.fact == y.fact || db.schema.Tables[a.relation].Symmetric && merging&OtherFacts == 0
			if same && (x.rest != y.rest || merging&EqualRows != 0) || !same && merging&(OtherFacts|Amounts) != 0 {
				return a, b, true
			}
		}
	}
	return first[0], second[0], !shared && merging&Amounts != 0
}

func (r *Relation) refuse(fact []Cell, a, b rowID) {
	db := r.db
	merged := db.atom(int(r.number), fact)
	describe := func(id rowID) string {
		l, table := &db.Relations[id.relation].ledger, &db.schema.Tables[id.relation]
		origin, shared := db.Relations[id.relation].sharedOrigin(id.ordinal - len(table.Degrees))
		if shared += len(table.Degrees); id.ordinal < len(table.Degrees) {
			origin = table.Origin(id.ordinal)
		}
		place := fmt.Sprintf("row %d of the record's %s", id.ordinal-shared+1, table.Name)
		if origin.Line > 0 {
			place = spell.Line(origin.File, origin.Line)
		} else if id.ordinal < shared {
			place = fmt.Sprintf("row %d of the shared %s", id.ordinal+1, table.Name)
		}
		if own := db.atom(id.relation, l.facts.Row(int(l.rows[id.ordinal].fact))); own != merged {
			return own + " at " + place
		}
		return place
	}
	names := slices.Compact([]string{db.schema.Tables[a.relation].Name, db.schema.Tables[b.relation].Name})
	db.Fail(fmt.Sprintf("would merge %s and %s into one %s; write `repeats` after the declaration of %s to count each row, "+
		"or `distinct` to count them once, or keep a column that tells them apart", describe(a), describe(b), merged, strings.Join(names, " and ")))
}

func (db *Database) atom(relation int, row []Cell) string {
	args := make([]string, len(row))
	for i, cell := range row {
		if cell == 0 {
			args[i] = "_"
		} else if v := db.Value(cell); v.IsNumber {
			args[i] = spell.Number(v.Number)
		} else {
			args[i] = fmt.Sprintf("%.60s", spell.Text(v.Text))
		}
	}
	return spell.Atom(db.schema.Tables[relation].Name, args)
}
