package facts

// Wanting says why the first incomplete one of some relations is so, or returns "".
func (db *Database) Wanting(relations ...int) string {
	for _, i := range relations {
		if wanting := db.Relations[i].Wanting; wanting != "" {
			return wanting
		}
	}
	return ""
}

// Complete reports whether some relations have all of their facts.
func (db *Database) Complete(relations ...int) bool { return db.Wanting(relations...) == "" }

// Lack says why some relations that the running task derives may lack facts.
func (db *Database) Lack(wanting string, relations ...int) {
	for _, i := range relations {
		db.Relations[i].Wanting = wanting
	}
}

// A doubt unwinds the search for an undecided clause.
type doubt string

// Doubt ends the search for an undecided clause, if a binding may hold to some degree.
func (db *Database) Doubt(degree float64, wanting string) {
	if degree > 0 {
		panic(doubt(wanting))
	}
}

// firstDoubt returns what the first undecided clause wants, or "". The search leaves
// literals out, so an error in it is not the record's. It only leaves the clause undecided.
func (db *Database) firstDoubt(search func()) (wanting string) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case doubt:
			wanting = string(cause)
		case halt:
			if db.Context != nil && db.Context.Err() != nil {
				panic(cause)
			}
			wanting = db.Rule + " lacks a value"
		default:
			panic(cause)
		}
	}()
	search()
	return ""
}
