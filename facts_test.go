package fzr_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func parsed(t *testing.T, source string, options fzr.Options) *fzr.Model {
	t.Helper()
	model, err := fzr.Parse("m.fzr", []byte(source))
	require.NoError(t, err)
	model, err = model.With(options)
	require.NoError(t, err)
	return model
}

func TestFactsInAndOut(t *testing.T) {
	t.Parallel()
	model := parsed(t, `
		input who: name
		input relation owes(from, to, amount: number), waived(who)
		output relation debt(to, amount)
		debt(T, A) :- owes(who, T, A), not waived(T)`, fzr.Options{})
	out, err := model.Eval(fzr.Record{"who": "ann", "facts": []fzr.Fact{
		fzr.NewFact("owes", "ann", "cai", 10).With(0.25), {Relation: "owes", Args: []any{"ann", "bob", 2.5}}, fzr.NewFact("owes", "bob", "ann", 1),
		fzr.NewFact("owes", "ann", "dee", 1).With(0),
	}})
	require.NoError(t, err)
	assert.Equal(t, fzr.Record{"debt": []fzr.Fact{fzr.NewFact("debt", "bob", 2.5), fzr.NewFact("debt", "cai", 10.0).With(0.25)}}, out)

	for want, fact := range map[string]fzr.Fact{
		"did you mean owes?":             fzr.NewFact("owe", "a", "b", 1),
		`no input relation "debt"`:       fzr.NewFact("debt", "a", 1),
		"has 2 arguments":                fzr.NewFact("owes", "a", "b"),
		"has the string 1 for amount":    fzr.NewFact("owes", "a", "b", "1"),
		"has the int 7 for who":          fzr.NewFact("waived", 7),
		"has the float64 NaN for amount": fzr.NewFact("owes", "a", "b", math.NaN()),
		"has the <nil> <nil> for who":    fzr.NewFact("waived", nil),
		"degree outside 0..1":            fzr.NewFact("waived", "a").With(2),
	} {
		_, err := model.Eval(fzr.Record{"who": "ann", "facts": []fzr.Fact{fact}})
		require.ErrorContains(t, err, want)
	}
	_, err = model.Eval(fzr.Record{"who": "ann"})
	require.ErrorContains(t, err, "nothing supplies the input relation owes")
	_, err = model.Eval(fzr.Record{"who": "", "facts": []fzr.Fact{}})
	require.EqualError(t, err, "who is missing")
	require.ErrorContains(t, model.EvalFloats([]float64{1}, []float64{0}), "use a Record")
}

const closure = "input relation edge(from, to)\ninput start: name optional\npath(X, Y) :- edge(X, Y)\n"

func ring(nodes int) (edges []fzr.Fact) {
	for i := range nodes {
		edges = append(edges, fzr.NewFact("edge", fmt.Sprint("n", i), fmt.Sprint("n", (i+1)%nodes)))
	}
	return edges
}

func TestRecordsShareFactsAndLeaveNone(t *testing.T) {
	t.Parallel()
	model := parsed(t, closure+"path(X, Z) :- path(X, Y), edge(Y, Z)\noutput reached = count { path(start, _) }", fzr.Options{Facts: ring(20)})
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			for i := range 2500 {
				name := fmt.Sprint("visitor", i)
				in, want := fzr.Record{"start": name}, 0.0
				switch i % 100 {
				case 0:
					in["facts"], want = []fzr.Fact{fzr.NewFact("edge", "n3", name), fzr.NewFact("edge", name, "n0")}, 21
				case 1, 50:
					in["start"], want = "n0", 20
				}
				out, err := model.Eval(in)
				if !assert.Equal(t, fzr.Record{"reached": want}, out, err) {
					return
				}
			}
		})
	}
	group.Wait()
}

// The whole closure of the ring has 250,000 facts, far beyond the limit.
func TestQueriesDeduceOnlyWhatTheyNeed(t *testing.T) {
	t.Parallel()
	const nodes = 500
	for _, step := range []string{"path(X, Z) :- path(X, Y), edge(Y, Z)", "path(X, Z) :- edge(X, Y), path(Y, Z)"} {
		model := parsed(t, closure+step+`
			apart(X, Y) :- edge(X, _), edge(Y, _), not path(X, Y)
			reach(X, N) :- edge(X, _), N = count { path(X, _) }
			hub(Y) :- path(n7, Y)`, fzr.Options{Facts: ring(nodes), MaxFacts: 10 * nodes})
		for question, want := range map[string]int{"path(n1, X)": nodes, "path(X, n1).": nodes, "?- path(n1, n0)": 1, "hub(X)": nodes} {
			query, err := model.Query(question)
			require.NoError(t, err)
			answers, err := query.Answers(t.Context(), nil)
			require.NoError(t, err, "%s by %s", question, step)
			assert.Len(t, answers, want, question)
		}
		for question, want := range map[string]int{"path(start, X)": nodes, "apart(n1, X)": 0, "reach(n1, 500)": 1} {
			query, err := model.Query(question)
			require.NoError(t, err)
			answers, err := query.Answers(t.Context(), fzr.Record{"start": "n1"})
			require.NoError(t, err, "%s by %s", question, step)
			assert.Len(t, answers, want, question)
		}
		query, err := model.Query("path(X, Y)")
		require.NoError(t, err)
		_, err = query.Answers(t.Context(), nil)
		require.ErrorContains(t, err, "`"+step+"` (line 4) derives facts beyond the limit of 5000")
	}
}

func TestDeductionHeedsItsContext(t *testing.T) {
	t.Parallel()
	model := parsed(t, closure+"input on\nnone(A) :- on > 0, edge(A, B), edge(C, D), edge(E, F), A = B or C = D or E = F\noutput some = none(_)", fzr.Options{Facts: ring(5000)})
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := model.EvalContext(ctx, fzr.Record{"on": 1})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	_, err = model.ExplainContext(ctx, fzr.Record{"on": 1})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	out, err := model.Eval(fzr.Record{"on": 0})
	require.NoError(t, err)
	assert.InDelta(t, 0, out["some"], 0)
}

func TestJSONAndDecodedMapsAgree(t *testing.T) {
	model := parse(t, `
		input who: name { column: "user.name" }
		input grade over (a, b) optional
		input relation owes(who, amount: number)
		output debt = sum { A : owes(who, A) }`)
	for object, fault := range map[string]string{
		`{"user": {"name": "ann", "age": 3}, "owes": [["ann", 5], {"who": "bob", "amount": 1}]}`: "",
		`{"id": 1, "user": {"name": 42}, "grade": "B", "facts": [["owes", 42, "5"]]}`:            "",
		`{"user": {"name": "ann"}}`:                                      "owes",
		`{"user": {"name": "ann"}, "grade": "c", "owes": []}`:            `grade cannot be "c"`,
		`{"user": {"name": "ann"}, "owes": [["ann"]]}`:                   "does not fit owes",
		`{"user": {"name": "ann"}, "owes": [["ann", 5, {"degree": 2}]]}`: "outside 0..1",
	} {
		var decoded fzr.Record
		require.NoError(t, json.Unmarshal([]byte(object), &decoded))
		out, err := model.Eval(decoded)
		text, jsonErr := model.EvalJSON([]byte(object))
		if fault != "" {
			require.ErrorContains(t, err, fault, object)
			require.ErrorContains(t, jsonErr, fault, object)
			continue
		}
		require.NoError(t, errors.Join(err, jsonErr), object)
		assert.Equal(t, fzr.Record{"debt": 5.0}, out)
		assert.Contains(t, string(text), `"debt":5}`)
	}
	for _, object := range []string{"", " ", "[]", "3", "{", `{"owes": []} {}`, `{"owes": []},`} {
		_, err := model.EvalJSON([]byte(object))
		assert.Error(t, err, object)
	}
}

func TestAnUnsuppliedRelationIsRefused(t *testing.T) {
	t.Parallel()
	const source = "input relation suspended(user), member(user)\noutput n = count { member(U), not suspended(U) }"
	bob, none := fzr.NewFact("member", "bob"), fzr.NoFacts("suspended")
	const refusal = "nothing supplies the input relation suspended"
	model := parsed(t, source, fzr.Options{Facts: []fzr.Fact{bob}})
	for _, in := range []fzr.Record{nil, {"facts": []fzr.Fact{}}, {"facts": []fzr.Fact{bob}}, {"member": []any{"ann"}}, {"suspended": nil}} {
		_, err := model.Eval(in)
		require.ErrorContains(t, err, refusal)
	}
	_, err := model.EvalJSON([]byte(`{"facts": []}`))
	require.ErrorContains(t, err, refusal)
	require.ErrorContains(t, model.EvalFloats(nil, []float64{0}), refusal)
	query, err := model.Query("not suspended(bob)")
	require.NoError(t, err)
	_, err = query.Answers(t.Context(), nil)
	require.ErrorContains(t, err, refusal)

	listed, err := model.ParseJSON([]byte(`{"suspended": []}`))
	require.NoError(t, err)
	for _, in := range []fzr.Record{{"facts": []fzr.Fact{none}}, {"suspended": []any{}}, {"facts": []fzr.Fact{fzr.NewFact("suspended", "cy")}}, listed} {
		out, err := model.Eval(in)
		assert.Equal(t, fzr.Record{"n": 1.0}, out, err)
	}
	out, err := parsed(t, source, fzr.Options{Facts: []fzr.Fact{bob, none}}).Eval(nil)
	assert.Equal(t, fzr.Record{"n": 1.0}, out, err)
}
