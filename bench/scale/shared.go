package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// shared are the subjects in which facts are stored, counted, or planned with.
var shared = []subject{
	{name: "documents", small: 50, large: 20_000, files: drive, setUp: []string{"door serve facts changes.jsonl model.fzr --facts facts --store saved"}, jobs: []job{
		{"run of 2,000", "fzr run model.fzr data.jsonl --facts facts"},
		{"explain those", "fzr explain model.fzr data.jsonl --facts facts"},
		{"test --cover", "fzr test --cover model.fzr data.jsonl --facts facts"},
		{"named query", "fzr query model.fzr readable --facts facts user=u1"},
		{"REPL, five queries", `for i in 1 2 3 4 5; do echo "?- may(u$i, I)"; done | fzr repl model.fzr --facts facts`},
		{"Go, 200 changes and checks", "door change model.fzr facts changes.jsonl data.jsonl"},
		{"the same under a count", "door change counting.fzr facts changes.jsonl data.jsonl"},
		{"serve those from a new store", "rm -f store; door serve facts changes.jsonl model.fzr --facts facts --store store"},
		{"serve 2,000 from the old", "door serve eval data.jsonl model.fzr --store saved"},
	}},
	{name: "named queries", small: 2, large: 10, files: queries, jobs: append(slices.Clip(modelJobs), job{"query", "fzr query model.fzr q1 one.jsonl"})},
	{name: "roads", small: 50, large: 20_000, files: roads, jobs: []job{
		{"shortest paths", "fzr run model.fzr --facts facts start=n0"},
		{"explain", "fzr explain model.fzr --facts facts start=n0"},
		{"query --explain", "fzr query model.fzr 'distance(n7, D)' --facts facts start=n0 --explain"},
		{"sums over repeats", "fzr run repeats.fzr --facts facts"},
		{"explain those", "fzr explain repeats.fzr --facts facts"},
	}},
	{name: "items to pack", small: 10, large: 500, files: knapsack, jobs: planJobs},
	{name: "tasks to keep in place", small: 10, large: 500, files: replanning, jobs: planJobs},
}

var planJobs = []job{
	{"run", "fzr run model.fzr --facts facts"},
	{"explain", "fzr explain model.fzr --facts facts"},
	{"show", "fzr show model.fzr --facts facts"},
}

func drive(random *rand.Rand, size int) files {
	const model = `input user, document: name
input relation member(user, group), viewer(group, item), parent(item, folder)
output allowed = may(user, document)
may(U, I) :- viewer(G, I), member(U, G)
may(U, I) :- parent(I, F), may(U, F)
query readable(I) :- may(user, I)
`
	users, groups := size/5, size/25
	return files{
		"model.fzr": model, "counting.fzr": model + "output groups = count { member(user, _) }\n",
		"facts/member.facts": lines(3*users, func(i int) string { return fmt.Sprintf("u%d\tg%d", i/3, (i/3+i%3*(i%7+1))%(groups+30)) }),
		"facts/viewer.facts": lines(size/10, func(int) string { return fmt.Sprintf("g%d\td%d", random.IntN(groups), size/50+random.IntN(size/10)) }),
		"facts/parent.facts": lines(size, func(i int) string { return fmt.Sprintf("d%d\td%d", i+1, i/8) }),
		"data.jsonl": lines(2_000, func(int) string {
			return fmt.Sprintf(`{"user":"u%d","document":"d%d"}`, random.IntN(users), random.IntN(size))
		}),
		"changes.jsonl": lines(200, func(i int) string {
			return fmt.Sprintf(`{"add":[["member","new%d","g%d"]]}`, i, random.IntN(groups))
		}),
	}
}

func queries(random *rand.Rand, size int) files {
	return files{
		"one.jsonl": `{"who":"a","facts":[["edge","a","b"],["edge","b","a"],["edge","b","c"]]}`,
		"model.fzr": "input who: name\ninput relation edge(a, b)\noutput y = r1(who, who)\nr0(X, Y) :- edge(X, Y)\n" + lines(size, func(i int) string {
			return fmt.Sprintf("r%d(X, Z) :- r%d(X, Y), edge(Y, Z)\nquery q%[1]d(Z) :- r%[1]d(who, Z)", i+1, random.IntN(i+1))
		}),
	}
}

func roads(random *rand.Rand, size int) files {
	return files{
		"facts/road.facts": lines(size, func(i int) string {
			return fmt.Sprintf("n%d\tn%d\t%d", i/4, (i/4+1+i%4*random.IntN(30))%(size/4), 1+random.IntN(99))
		}),
		"model.fzr": `input start: name
input relation road(from, to, km: number)
var relation distance(town, km: min)
output total = sum { D : distance(_, D) }
distance(start, 0)
distance(Y, D + K) :- distance(X, D), road(X, Y, K)
`,
		"repeats.fzr": `input relation road(from, to, km: number) repeats
output busy = count { leaving(_, _) }
leaving(X, S) :- road(X, _, _), S = sum { K : road(X, _, K) }, S > 200
`,
	}
}

func knapsack(random *rand.Rand, size int) files {
	return files{
		"facts/item.facts": lines(size, func(i int) string { return fmt.Sprintf("i%d\t%d\t%d", i, 1+random.IntN(99), 1+random.IntN(99)) }),
		"model.fzr": fmt.Sprintf(`input relation item(name, weight: number, value: number)
output bag = hopfield {
  choose take(I) :- item(I, _, _)
  at most %d { W : take(I), item(I, W, _) }
  take(I) :- item(I, _, V) cost V
}`, 20*size),
	}
}

func replanning(random *rand.Rand, size int) files {
	machines := size/10 + 3
	return files{
		"facts/offer.facts": lines(3*size, func(i int) string { return fmt.Sprintf("t%d\tm%d\t%d", i/3, (i/3+i%3)%machines, 1+random.IntN(9)) }),
		"facts/size.facts":  lines(size, func(i int) string { return fmt.Sprintf("t%d\t%d", i, 1+random.IntN(9)) }),
		"facts/was.facts":   lines(size, func(i int) string { return fmt.Sprintf("t%d\tm%d", i, i%machines) }),
		"model.fzr": `input relation offer(task, machine, price: number), size(task, load: number), was(task, machine)
machine(M) :- offer(_, M, _)
output plan = hopfield {
  choose on(T, M) :- offer(T, M, _)
  exactly 1 { on(T, _) } :- size(T, _)
  at most 70 { L : on(T, M), size(T, L) } :- machine(M)
  :- on(T, M), offer(T, M, P) cost P
  keep on(T, M) :- was(T, M) cost 2
}`,
	}
}
