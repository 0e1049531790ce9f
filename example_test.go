package fzr_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/fzr-lang/fzr"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

const gate = `
input age 0..120 { column: "user.age" }
input relation holds(badge)
output may_enter = age >= 18 and holds(staff)
`

func Example() {
	model := must(fzr.Load("examples/tipper/tipper.fzr"))
	out := must(model.Eval(fzr.Record{"service": 2, "food": 1}))
	fmt.Printf("%.2f\n", out["tip"])
	// Output: 7.02
}

func ExampleModel_Eval_decoded() {
	model := must(fzr.Parse("gate.fzr", []byte(gate)))
	var in fzr.Record
	if err := json.Unmarshal([]byte(`{"user": {"age": 30}, "holds": ["staff"]}`), &in); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Eval(in))
	// Output: map[may_enter:1] <nil>
}

func ExampleModel_EvalJSON() {
	model := must(fzr.Parse("gate.fzr", []byte(gate)))
	fmt.Printf("%s\n", must(model.EvalJSON([]byte(`{"id": 7, "user": {"age": 30}, "holds": ["guest"]}`))))
	_, err := model.EvalJSON([]byte(`{"user": {"age": "old"}, "holds": []}`))
	fmt.Println(err)
	// Output:
	// {"id":7,"may_enter":0}
	// age is "old", which is not a number
}

func ExampleModel_ParseJSON() {
	model := must(fzr.Parse("total.fzr", []byte("input amount\noutput total = previous(total, 0) + amount")))
	session := model.NewSession()
	for _, line := range []string{`{"Amount": 2}`, `{"Amount": 3, "memo": "tea"}`} {
		fmt.Println(must(session.Step(must(model.ParseJSON([]byte(line))))))
	}
	// Output:
	// map[total:2]
	// map[total:5]
}

func ExampleModel_Inputs() {
	for _, v := range must(fzr.Parse("gate.fzr", []byte(gate))).Inputs() {
		fmt.Println(v.Name, v.Kind, v.Column, v.Relations)
	}
	// Output:
	// age number user.age []
	// holds facts holds [{holds [{badge name}]}]
}

func ExampleModel_ReadFile() {
	model := must(fzr.Load("examples/tipper/tipper.fzr"))
	for in, err := range model.ReadFile(context.Background(), "testdata/dinners.csv", fzr.Reading{}) {
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Printf("%s %.2f\n", in["id"], must(model.Eval(in))["tip"])
	}
	// Output:
	// monday 7.02
	// testdata/dinners.csv:3:2: service is "slow", which is not a number
	// friday 15.00
}

func ExampleModel_ReadFacts() {
	model := must(fzr.Parse("gate.fzr", []byte(gate)))
	facts := must(model.ReadFacts(context.Background(), "testdata/badges", fzr.Reading{}))
	fmt.Println(must(model.With(fzr.Options{Facts: facts})).Eval(fzr.Record{"age": 30}))
	// Output: map[may_enter:1] <nil>
}

func ExampleModel_Check() {
	for _, warning := range must(fzr.Parse("m.fzr", []byte("input x, spare\noutput y = 2 * x"))).Check() {
		fmt.Println(warning.Code, warning.Pos.Line(), warning.Pos.Column())
	}
	// Output: unused 1 10
}

func ExampleFormat() {
	fmt.Printf("%s", must(fzr.Format("m.fzr", []byte("input   x\noutput y=x+1"))))
	// Output:
	// input x
	// output y = x + 1
}

func ExampleModel_Convert() {
	text, _, err := must(fzr.Load("examples/tipper/tipper.fzr")).Convert("tipper.fll", fzr.ConvertOptions{})
	if err != nil {
		log.Fatal(err)
	}
	out := must(must(fzr.Parse("tipper.fll", text)).Eval(fzr.Record{"service": 2, "food": 1}))
	fmt.Printf("%.2f\n", out["tip"])
	// Output: 7.02
}

func ExampleModel_Generate() {
	model := must(fzr.Load("examples/tipper/tipper.fzr"))
	files := must(model.Generate(context.Background(), "tipper", "explain", "batch"))
	fmt.Println(files[0].Name)
	// Output: fzr_model.go
}

func ExampleModel_Solve() {
	model := must(fzr.Parse("party.fzr", []byte(`
output party = hopfield {
  choose comes(ann), comes(bob)
  exactly 1 { comes(_) }
  :- comes(ann) cost 1
  :- comes(bob) cost 3
}
`)))
	solution := must(model.Solve(context.Background(), fzr.Record{}, fzr.Solving{}))
	fmt.Println(solution.Solved, solution.Cost, solution.Facts[0].Args)
	// Output: true 1 [ann]
}

func ExampleModel_Explain() {
	model, _ := fzr.Parse("fan.fzr", []byte(`
		input heat 0..40 { cold, mild, hot }
		var load 0..1 { light, heavy }
		output fan 0..100 { off, full }
		output heater over (on)
		if heat is mild then load is light
		if heat is hot then load is heavy
		if load is heavy then fan is full
		if heat is cold and load is light then heater is on`))
	explanation, _ := model.Explain(fzr.Record{"heat": 35})
	fmt.Print(explanation)
	// Output:
	// heat = 35 (hot 0.75, mild 0.25)
	// ring 1
	//   load = 0.710526 (heavy 0.75, light 0.25)
	//     0.75   if heat is hot then load is heavy  (line 7)
	//     0.25   if heat is mild then load is light  (line 6)
	// ring 2
	//   fan = 100 (full 0.75)
	//     0.75   if load is heavy then fan is full  (line 8)
	//   heater has no value: no rule fired
	//     0      if heat is cold and load is light then heater is on  (line 9)
	//            "heat is cold" does not hold
}
