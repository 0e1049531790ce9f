package facts

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStoreForgetsWhatIsRemoved(t *testing.T) {
	schema := NewSchema(nil, []Table{{Input: "member", Arity: 2}})
	store := NewStore(schema)
	member := func(i int) []Value { return []Value{{Text: fmt.Sprint("user ", i)}, {Text: "staff"}} }
	store.Update(func(c *Change) { c.Add(0, 1, Origin{}, member(0)...) })
	first, old := NewDatabase(schema, 0, 0), NewDatabase(schema, 0, 0)
	first.Store, old.Store = store, store
	old.Begin()
	members := func(db *Database) (names []string) {
		for group := db.Relations[0].Index(0b10).Group(db.OfText("staff")); len(group) > 0; group = group[2:] {
			names = append(names, db.Text(group[1]))
		}
		return names
	}
	for i := range 20_000 {
		store.Update(func(c *Change) {
			c.Remove(0, member(i)...)
			c.Add(0, 1, Origin{}, member(i+1)...)
		})
		if i%97 == 0 {
			first.Begin()
			assert.Equal(t, []string{member(i + 1)[0].Text}, members(first))
		}
	}
	assert.Less(t, len(store.Snapshot().text), 20_000)
	assert.Equal(t, []string{"user 0"}, members(old), "a snapshot outlives all changes")
}
