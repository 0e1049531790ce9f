// Package drive makes seeded facts and requests for examples/sharing/drive.fzr, and answers
// the requests naively. Tests and benchmarks share it.
package drive

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Relations has the columns of each input relation.
var Relations = map[string]string{
	"member": "user,group", "subgroup": "group,larger", "parent": "item,folder", "owner": "user,item", "viewer": "group,item", "blocked": "user",
}

// Fact is a row of a relation. B is "" for blocked.
type Fact struct{ Relation, A, B string }

// Args lists the fact's texts.
func (f Fact) Args() []any {
	if f.B == "" {
		return []any{f.A}
	}
	return []any{f.A, f.B}
}

// Request is a record.
type Request struct{ User, Action, Document string }

// World is a drive. Groups and folders nest eight to a level, and documents lie in any folder.
type World struct {
	Facts []Fact // distinct

	random                            *rand.Rand
	users, groups, folders, documents int
}

// New returns a world of so many facts, at least 100.
func New(seed uint64, facts int) *World {
	w := &World{random: rand.New(rand.NewPCG(seed, 0)), users: facts / 10, groups: max(facts/100, 6), folders: facts / 20, documents: facts / 2}
	seen := map[Fact]bool{}
	add := func(fact Fact) {
		if !seen[fact] {
			seen[fact], w.Facts = true, append(w.Facts, fact)
		}
	}
	for i := 1; i < w.groups; i++ {
		add(Fact{"subgroup", fmt.Sprint("g", i), fmt.Sprint("g", (i-1)/8)})
	}
	for i := 1; i < w.folders; i++ {
		add(Fact{"parent", fmt.Sprint("f", i), fmt.Sprint("f", (i-1)/8)})
	}
	for i := range w.documents {
		add(Fact{"parent", fmt.Sprint("d", i), w.any("f", w.folders)})
	}
	for range max(w.users/100, 1) {
		add(Fact{"blocked", w.any("u", w.users), ""})
	}
	for len(w.Facts) < facts {
		add(w.Right())
	}
	return w
}

func (w *World) any(kind string, count int) string { return fmt.Sprint(kind, w.random.IntN(count)) }

// Right returns a random fact of member, owner or viewer.
func (w *World) Right() Fact {
	item := w.any("d", w.documents)
	if w.random.IntN(3) == 0 {
		item = w.any("f", w.folders)
	}
	switch n := w.random.IntN(4); {
	case n < 2:
		return Fact{"member", w.any("u", w.users), w.any("g", w.groups)}
	case n < 3:
		return Fact{"owner", w.any("u", w.users), item}
	}
	return Fact{"viewer", w.any("g", w.groups), item}
}

// Requests returns random ones. Every other is by an owner or a viewer of the document or of a
// folder above it, if it has one, since few would be allowed otherwise.
func (w *World) Requests(count int) (requests []Request) {
	backward := map[[2]string][]string{}
	for _, f := range w.Facts {
		backward[[2]string{f.Relation, f.B}] = append(backward[[2]string{f.Relation, f.B}], f.A)
	}
	oracle := NewOracle(w.Facts)
	for i := range count {
		r := Request{w.any("u", w.users), []string{"read", "read", "read", "write"}[w.random.IntN(4)], w.any("d", w.documents)}
		if i%2 == 0 {
			items := oracle.closure("parent", r.Document)
			item := items[w.random.IntN(len(items))]
			users := slices.Clone(backward[[2]string{"owner", item}])
			for _, group := range backward[[2]string{"viewer", item}] {
				users = append(users, backward[[2]string{"member", group}]...)
			}
			if len(users) > 0 {
				r.User = users[w.random.IntN(len(users))]
			}
		}
		requests = append(requests, r)
	}
	return requests
}

// Write fills a folder for --facts.
func (w *World) Write(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for relation, columns := range Relations {
		text := []byte(columns + "\n")
		for _, f := range w.Facts {
			if f.Relation == relation {
				text = append(append(text, strings.TrimSuffix(f.A+","+f.B, ",")...), '\n')
			}
		}
		if err := os.WriteFile(filepath.Join(dir, relation+".csv"), text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Oracle has the second texts of some facts, by their relation and their first.
type Oracle map[[2]string][]string

// NewOracle returns that of some facts.
func NewOracle(facts []Fact) Oracle {
	o := Oracle{}
	for _, f := range facts {
		o[[2]string{f.Relation, f.A}] = append(o[[2]string{f.Relation, f.A}], f.B)
	}
	return o
}

// closure lists some texts, and all that a relation leads to from them.
func (o Oracle) closure(relation string, from ...string) []string {
	reached := slices.Clone(from)
	for i := 0; i < len(reached); i++ {
		for _, next := range o[[2]string{relation, reached[i]}] {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return reached
}

// Allows answers a request.
func (o Oracle) Allows(r Request) bool {
	items := o.closure("parent", r.Document)
	has := func(relation, holder string) bool {
		return slices.ContainsFunc(o[[2]string{relation, holder}], func(item string) bool { return slices.Contains(items, item) })
	}
	sees := slices.ContainsFunc(o.closure("subgroup", o[[2]string{"member", r.User}]...), func(group string) bool { return has("viewer", group) })
	return o[[2]string{"blocked", r.User}] == nil && (r.Action == "read" && sees || has("owner", r.User) && (r.Action == "read" || r.Action == "write"))
}
