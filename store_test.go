package fzr_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/drive"
)

func driveFacts(list []drive.Fact) (facts []fzr.Fact) {
	for _, f := range list {
		facts = append(facts, fzr.NewFact(f.Relation, f.Args()...))
	}
	return facts
}

func withStore(t *testing.T, model *fzr.Model, facts ...fzr.Fact) (*fzr.Model, *fzr.Store) {
	t.Helper()
	store, err := model.NewStore(facts...)
	require.NoError(t, err)
	live, err := model.With(fzr.Options{Store: store})
	require.NoError(t, err)
	return live, store
}

func storeModel(t *testing.T, source string) *fzr.Model {
	t.Helper()
	model, err := fzr.Parse("m.fzr", []byte(source))
	require.NoError(t, err)
	return model
}

// Each answer must be the oracle's for some version that stood while it was asked.
func TestStoreAnswersAsTheOracleWhileItChanges(t *testing.T) {
	const changes, size = 150, 200
	model, err := fzr.Load("examples/sharing/drive.fzr")
	require.NoError(t, err)
	world, random := drive.New(1, size), rand.New(rand.NewPCG(2, 0))
	requests, held := world.Requests(50), slices.Clone(world.Facts)
	live, store := withStore(t, model, driveFacts(held)...)
	readers, err := live.Query("readers")
	require.NoError(t, err)
	oracles, planned := []drive.Oracle{drive.NewOracle(held)}, []fzr.Change{}
	for i := range changes { // enough to compact the store, with cycles and new names
		random.Shuffle(len(held), func(a, b int) { held[a], held[b] = held[b], held[a] })
		gone, other := held[:20], drive.New(uint64(i), size).Facts
		added := []drive.Fact{{Relation: "parent", A: "f0", B: fmt.Sprint("f", i)}, {Relation: "subgroup", A: "g0", B: fmt.Sprint("g", i)}}
		for range 24 {
			added = append(added, other[random.IntN(size)])
		}
		planned = append(planned, fzr.Change{Remove: driveFacts(gone), Add: driveFacts(added)})
		held = append(slices.DeleteFunc(slices.Clone(held), func(f drive.Fact) bool { return slices.Contains(gone, f) }), added...)
		oracles = append(oracles, drive.NewOracle(held))
	}
	var version atomic.Int64
	var group sync.WaitGroup
	asked := make(chan bool)
	for reader := range 3 {
		group.Go(func() {
			for i := reader; i < reader+changes; i++ {
				r, first := requests[i%len(requests)], version.Load()
				in := fzr.Record{"user": r.User, "action": r.Action, "document": r.Document}
				var allowed bool
				var err error
				switch reader {
				case 0:
					var out fzr.Record
					out, err = live.Eval(in)
					allowed = out["allowed"] == 1.0
				case 1:
					r.Action = "read"
					var answers []fzr.Answer
					answers, err = readers.Answers(t.Context(), in)
					allowed = slices.ContainsFunc(answers, func(a fzr.Answer) bool { return a.Values["U"] == r.User })
				default:
					var why fzr.Explanation
					why, err = live.Explain(in)
					allowed = err == nil && why[len(why)-1].Proofs[0].Degree == 1
				}
				standing := oracles[first:min(version.Load()+2, changes+1)]
				assert.True(t, err == nil && slices.ContainsFunc(standing, func(o drive.Oracle) bool { return o.Allows(r) == allowed }), "reader %d, %v: %v", reader, r, err)
				asked <- true
			}
		})
	}
	for _, change := range planned {
		require.NoError(t, store.Apply(change))
		version.Add(1)
		_, _, _ = <-asked, <-asked, <-asked
	}
	group.Wait()
}

func TestStoreChanges(t *testing.T) {
	live, store := withStore(t, storeModel(t, `
input who: name
input relation banned(user), rank(user, level: number)
input relation knows(a, b) symmetric
input relation pays(user, amount: number) repeats
banned(eve)
output free = not banned(who)
output known = knows(who, _)
output paid = sum { X : pays(who, X) }
output top = rank(who, 2)`), fzr.NoFacts("rank"), fzr.NoFacts("knows"))
	expect := func(want fzr.Record, more ...fzr.Fact) {
		t.Helper()
		out, err := live.Eval(fzr.Record{"who": "ann", "facts": more})
		require.NoError(t, err)
		assert.Subset(t, out, want)
	}
	add := func(facts ...fzr.Fact) { require.NoError(t, store.Apply(fzr.Change{Add: facts})) }
	remove := func(facts ...fzr.Fact) { require.NoError(t, store.Apply(fzr.Change{Remove: facts})) }
	_, err := live.Eval(fzr.Record{"who": "ann"})
	require.ErrorContains(t, err, "nothing supplies the input relation pays")

	pays, banned := fzr.NewFact("pays", "ann", 5), fzr.NewFact("banned", "ann")
	add(pays, banned, fzr.NewFact("knows", "bob", "ann").With(0.5), fzr.NewFact("rank", "ann", 2))
	add(pays)
	expect(fzr.Record{"free": 0.0, "known": 0.5, "paid": 10.0, "top": 1.0})
	expect(fzr.Record{"known": 0.75, "paid": 15.0}, pays, fzr.NewFact("knows", "ann", "cy").With(0.75))
	add(banned.With(0.25))
	expect(fzr.Record{"free": 0.75, "known": 0.5, "paid": 10.0})
	remove(pays, banned, fzr.NewFact("knows", "ann", "bob"), fzr.NewFact("rank", "ann", 2), fzr.NewFact("banned", "nobody"))
	expect(fzr.Record{"free": 1.0, "known": 0.0, "paid": 0.0, "top": 0.0})

	require.ErrorContains(t, store.Apply(fzr.Change{Add: []fzr.Fact{banned, fzr.NewFact("rank", "ann", "high")}}), "fact 1 has the string high")
	require.ErrorContains(t, store.Apply(fzr.Change{Add: []fzr.Fact{banned}, Remove: []fzr.Fact{fzr.NewFact("banned", "eve")}}), "the model states it")
	assert.Zero(t, store.Len())
}

// Past some thousands of shared facts, a record's own lie over them without a copy.
func TestRecordAddsToALargeStore(t *testing.T) {
	facts := []fzr.Fact{fzr.NewFact("edge", "a", "b").With(0.5)}
	for i := range 11_000 {
		facts = append(facts, fzr.NewFact("edge", fmt.Sprint(i), "a"))
	}
	live, _ := withStore(t, storeModel(t, "input relation edge(from, to)\noutput next = count { X : edge(a, X) }\noutput all = count { X : edge(X, _) }"), facts...)
	for _, c := range []struct {
		own  []fzr.Fact
		next float64
	}{{[]fzr.Fact{fzr.NewFact("edge", "a", "b"), fzr.NewFact("edge", "a", "c")}, 2}, {nil, 0}, {[]fzr.Fact{fzr.NewFact("edge", "a", "c")}, 1}} {
		out, err := live.Eval(fzr.Record{"facts": c.own})
		require.NoError(t, err)
		assert.Equal(t, fzr.Record{"next": c.next, "all": 11_000 + min(c.next, 1)}, out)
	}
}

func TestAccessAnswersForManyStaffAndDocuments(t *testing.T) {
	model, err := fzr.Load("examples/access/access.fzr")
	require.NoError(t, err)
	facts := []fzr.Fact{fzr.NewFact("grant", "staff", "edit", "all"), fzr.NoFacts("part_of"), fzr.NoFacts("suspended")}
	for i := range 5000 {
		facts = append(facts, fzr.NewFact("member", fmt.Sprint("u", i), "staff"), fzr.NewFact("inside", fmt.Sprint("d", i), "all"))
	}
	model, err = model.With(fzr.Options{Facts: facts, MaxFacts: 1000})
	require.NoError(t, err)
	why, err := model.Explain(fzr.Record{"user": "u7", "action": "read", "document": "d9"})
	require.NoError(t, err)
	assert.Contains(t, why.String(), "verdict = allow")
	assert.Contains(t, why.String(), "by covers(T, read, I) :- covers(T, edit, I)")
}

func TestNamedQueryWithALimit(t *testing.T) {
	model := storeModel(t, "query(a)\nquery(b)\nquery all(X) :- query(X)")
	assert.Equal(t, []string{"all"}, model.Queries())
	query, err := model.Query("all")
	require.NoError(t, err)
	answers, err := query.First(t.Context(), nil, 1)
	require.ErrorIs(t, err, fzr.ErrMoreAnswers)
	assert.Equal(t, []fzr.Answer{{Values: fzr.Record{"X": "a"}, Degree: 1}}, answers)
	_, err = query.First(t.Context(), nil, 2)
	assert.NoError(t, err)
}
