package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// decisions are the subjects of a service's rules, and of proofs about them.
var decisions = []subject{
	{name: "outputs", small: 3, large: 200, files: outputs, jobs: append(slices.Clip(plainJobs), toC,
		job{"diff with an edit", failing("fzr diff model.fzr edited.fzr")},
		job{"explain --to", "fzr explain model.fzr one.jsonl --to 'y0 > 6'"},
		job{"convert --only", "fzr convert model.fzr --only y0 -o part.fll"},
		job{"convert --lossy", "fzr convert model.fzr --lossy -o most.fis"})},
	{name: "promises", small: 3, large: 200, files: promises, jobs: []job{
		{"check", "fzr check model.fzr"}, {"prove", "fzr prove model.fzr"}, {"prove from Go", "door prove model.fzr"},
	}},
	{name: "rows of a first table", small: 10, large: 1_000, files: table("first"), jobs: tableJobs},
	{name: "rows of a unique table", small: 10, large: 1_000, files: table("unique"), jobs: tableJobs},
	{name: "tables", small: 2, large: 100, files: tables, jobs: append(slices.Clip(plainJobs), toC)},
	{name: "else chains", small: 2, large: 100, files: func(random *rand.Rand, size int) files { return chains(random, size, 5) }, jobs: append(slices.Clip(plainJobs), toC)},
	{name: "branches of ten chains", small: 3, large: 19, files: func(random *rand.Rand, size int) files { return chains(random, 10, size) }, jobs: append(slices.Clip(plainJobs), toC)},
	{name: "texts and times", small: 2, large: 100, files: texts, jobs: plainJobs},
	{name: "windows", small: 6, large: 100, files: windows, jobs: append(slices.Clip(modelJobs),
		job{"run of 500, with --state", "rm -f state; fzr run model.fzr data.jsonl --state state"})},
	{name: "payments", small: 100, large: 10_000, files: payments(10), setUp: withState, jobs: streamJobs},
	{name: "payments of one id", small: 100, large: 10_000, files: payments(1e9), setUp: withState, jobs: streamJobs},
	{name: "requests", small: 10, large: 500, files: payments(10), jobs: []job{
		{"serve", "door serve eval data.jsonl model.fzr"},
		{"serve --state --log", "rm -f state log; door serve eval data.jsonl model.fzr --state state --log log"},
		{"serve explanations", "door serve explain data.jsonl model.fzr"},
	}},
}

var tableJobs = append(slices.Clip(plainJobs), toC,
	job{"run of 20,000", "fzr run model.fzr data.csv"},
	job{"test --cover on those", "fzr test --cover model.fzr data.csv"},
	job{"diff with an edit", failing("fzr diff model.fzr edited.fzr")},
	job{"that on the data", "fzr diff model.fzr edited.fzr data.csv || test $? = 1"},
	job{"prove", "fzr prove model.fzr"},
	job{"explain --to", "fzr explain model.fzr one.jsonl --to 'price > 90'"})

var withState = []string{"fzr run model.fzr data.jsonl --state saved", "fzr build model.fzr -o model", "go build -o generated ./steps"}

var streamJobs = []job{
	{"run", "fzr run model.fzr data.jsonl"},
	{"run, saving the state", "rm -f state; fzr run model.fzr data.jsonl --state state"},
	{"one more on that state", "cp saved state; fzr run model.fzr one.jsonl --state state"},
	{"explain", "fzr explain model.fzr data.jsonl"},
	{"diff", "fzr diff model.fzr model.fzr data.jsonl"},
	{"test --cover", "fzr test --cover model.fzr data.jsonl"},
	{"Session from Go", "door step model.fzr data.jsonl"},
	{"generated States", "./generated < data.jsonl"},
	{"serve 100 explanations on that state", "cp saved state; door serve explain more.jsonl model.fzr --state state"},
}

func outputs(random *rand.Rand, size int) files {
	model := "input a, b, c, d, e, f 0..10 { low, high }\n" + lines(size, func(i int) string {
		return fmt.Sprintf("output y%d 0..10 { low, high }\nif %c is low and %c is high then y%[1]d is low\nif %[2]c is high or %c is low then y%[1]d is high with 0.%[4]d",
			i, 'a'+random.IntN(3), 'd'+random.IntN(3), 500+random.IntN(500))
	})
	return files{"one.jsonl": sixInputs, "model.fzr": model, "edited.fzr": strings.Replace(model, "with 0.", "with 0.1", 1)}
}

func promises(random *rand.Rand, size int) files {
	return files{"model.fzr": outputs(random, size)["model.fzr"] + lines(size, func(i int) string {
		return fmt.Sprintf("promise \"y%d is bounded\" {\n  given a > %d\n  expect y%[1]d >= -1 or y%[1]d is missing\n}", i, random.IntN(9))
	})}
}

// table is a tariff by zone, band of weight and class.
func table(policy string) func(*rand.Rand, int) files {
	return func(random *rand.Rand, size int) files {
		zones := size/10 + 1
		rows := lines(size, func(i int) string {
			return fmt.Sprintf("  %d | %d..%d.99 | %s -> %d", i/10, i%5*10, i%5*10+9, []string{"post", "courier"}[i/5%2], 99-i*37%90)
		})
		model := fmt.Sprintf("input zone 0..%d\ninput weight 0..50\ninput class over (post, courier)\noutput price { default: 0 }\n", zones) +
			"table " + policy + " zone, weight, class -> price {\n" + rows + "}\npromise \"no price is huge\" {\n  expect price < 100\n}\n"
		return files{
			"model.fzr": model, "edited.fzr": strings.Replace(model, "-> 99", "-> 98", 1), "one.jsonl": fmt.Sprintf(`{"zone":%d,"weight":45,"class":"courier"}`, zones-2),
			"data.csv": "zone,weight,class\n" + lines(20_000, func(int) string { return fmt.Sprintf("%d,%d,post", random.IntN(zones), random.IntN(50)) }),
		}
	}
}

func tables(random *rand.Rand, size int) files {
	return files{"one.jsonl": sixInputs, "model.fzr": "input a, b, c, d, e, f 0..10\n" + lines(size, func(i int) string {
		return fmt.Sprintf("output y%d\ntable first %c, %c -> y%[1]d {\n%[4]s  - | - -> 0\n}", i, 'a'+random.IntN(3), 'd'+random.IntN(3), lines(4, func(row int) string {
			return fmt.Sprintf("  < %.3f | > %.3f -> %d", float64(2*row)+random.Float64(), 9*random.Float64(), row+1)
		}))
	})}
}

func chains(random *rand.Rand, count, branches int) files {
	return files{"one.jsonl": sixInputs, "model.fzr": "input a, b, c, d, e, f 0..10\n" + lines(count, func(i int) string {
		return fmt.Sprintf("output y%d\n%sy%[1]d = 0", i, strings.ReplaceAll(lines(branches, func(branch int) string {
			return fmt.Sprintf("if a < %.3f and %c > %.3f then y%d = %d", 10*float64(branch+1)/float64(branches), 'b'+random.IntN(5), 9*random.Float64(), i, branch+1)
		}), "\n", "\nelse "))
	})}
}

func texts(random *rand.Rand, size int) files {
	zones := []string{"Europe/Paris", "America/New_York", "Asia/Tokyo", "Australia/Sydney"}
	return files{
		"one.jsonl": `{"email":"Ann@shop.example","ip":"10.1.2.3","at":"2027-01-04T10:00:00Z"}`,
		"model.fzr": "input email, ip: name\ninput at: time\noutput reason: name { default: \"none\" }\n" + lines(size, func(i int) string {
			return fmt.Sprintf(`if matches(lower(email), "^[a-z]+%d@") or email in ("a%[1]d", "b%[1]d") then reason = "address %[1]d"
if in_network(ip, "10.%d.%d.0/24") and hour(at, %q) < 6 then reason = concat("night %[1]d at ", ip)`, i, i/256, i%256, zones[random.IntN(len(zones))])
		}),
	}
}

var start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func moment(seconds int) string {
	return start.Add(time.Duration(seconds) * time.Second).Format(time.RFC3339)
}

func windows(random *rand.Rand, size int) files {
	record := func(i int) string {
		return fmt.Sprintf(`{"id":"u%d","at":%q,"x":%d}`, random.IntN(20), moment(i), random.IntN(100))
	}
	return files{"one.jsonl": record(0), "data.jsonl": lines(500, record), "model.fzr": "input at: time\ninput x\n" + lines(size, func(i int) string {
		return fmt.Sprintf("output y%d = %s_within(%ds, at, x)", i, []string{"sum", "mean", "min", "max", "distinct"}[i%5], 60+i)
	})}
}

// payments come each second, and one in ten is up to five minutes late. Their windows hold all of them.
func payments(perID int) func(*rand.Rand, int) files {
	return func(random *rand.Rand, size int) files {
		record := func(i int) string {
			if random.IntN(10) == 0 {
				i -= random.IntN(300)
			}
			return fmt.Sprintf(`{"id":"u%d","at":%q,"amount":%.2f,"card":"c%d","email":"Ann%d@shop.example"}`,
				random.IntN(size/perID+1), moment(i), 100*random.Float64(), random.IntN(size), i)
		}
		return files{
			"data.jsonl": lines(size, record), "one.jsonl": record(size), "more.jsonl": lines(100, func(i int) string { return record(size + i) }),
			"steps/main.go": stepper, "model.fzr": `input amount 0..inf
input at: time
input card, email: name
output spent = sum_within(30d, at, amount)
output most = max_within(30d, at, amount)
output cards = distinct_within(30d, at, card)
output verdict over (deny, review, allow)
table first count_within(10m, at), spent, matches(lower(email), "7@") -> verdict {
  >= 4 | -     | -    -> deny
  -    | > 300 | true -> review
  -    | -     | -    -> allow
}
`,
		}
	}
}

// stepper takes records through a generated package, and stores and loads their state.
const stepper = `package main

import (
	"bufio"
	"bytes"
	"log"
	"os"

	"generated/FOLDER/model"
)

func main() {
	var states, copied model.States
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var in model.Input
		id, _, _ := bytes.Cut(lines.Bytes(), []byte(","))
		if err := in.UnmarshalJSON(lines.Bytes()); err != nil {
			log.Fatal(err)
		} else if _, err := states.Step(string(id), in); err != nil {
			log.Fatal(err)
		}
	}
	if stored, err := states.MarshalBinary(); err != nil {
		log.Fatal(err)
	} else if err := copied.UnmarshalBinary(stored); err != nil {
		log.Fatal(err)
	}
}
`
