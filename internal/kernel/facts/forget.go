package facts

// Forget makes a task run again for the next record, even if nothing that it reads has changed.
func (db *Database) Forget(t *Task) { db.runs[t.Number].at = 0 }
