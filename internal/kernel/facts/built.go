package facts

// Built returns the cell of a text that the model has worked out. A new one counts against
// the Limit by its size, since a recursion may build ever more of them.
func (db *Database) Built(text string) Cell {
	const bytesPerFact = 8
	before := db.Len()
	c := db.OfText(text)
	if db.task != 0 {
		db.Charge((db.Len() - before) * (numberCharge + len(text)/bytesPerFact))
	}
	return c
}
