package state

// Lender is a Table that is made when it is first needed, for generated code.
type Lender struct{ Table *Table }

func (l *Lender) table(f *Format) *Table {
	if l.Table == nil {
		l.Table = f.NewTable()
	}
	return l.Table
}

// Of is the Table's, within a limit for which 0 is the default.
func (l *Lender) Of(f *Format, id string, limit int) (*Series, error) {
	t := l.table(f)
	if t.Limit = limit; limit == 0 {
		t.Limit = DefaultLimit
	}
	return t.Of(id)
}

// Len is the number of ids.
func (l *Lender) Len() int {
	if l.Table == nil {
		return 0
	}
	return l.Table.Len()
}

// Encode returns the stored form.
func (l *Lender) Encode(f *Format, learned [][]byte) []byte { return f.Encode(l.table(f), learned) }
