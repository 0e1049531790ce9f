package codegen_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

const heating = `input temp -20..40 optional { cold, warm }
input soil over (dry, wet) fuzzy { default: wet }
input size 0..10 fuzzy optional { small, large }
input größe optional { column: "room.größe" }
input marshalJSON optional
output heat { default: 0 }
output wet = soil is wet
output large = size is large
output area = größe
if temp is cold then heat = 100
`

const club = `input relation member(user), suspended(user)
output relation admit(user)
admit(U) :- member(U), not suspended(U)
`

// Each line prints a result, and its comment is what that must be.
const recordsByHand = `package main

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	loan "generated/m0"
	heating "generated/m1"
	club "generated/m2"
	groups "generated/m3"
)

func show(record any, err error) {
	text, failure := json.Marshal(record)
	fmt.Println(string(text), err, failure)
}

func read[T any](text string) (record T, err error) {
	err = json.Unmarshal([]byte(text), &record)
	return record, err
}

func refusal(_ any, err error) { fmt.Println(err) }

func main() {
	show(heating.Eval(heating.Input{})) // {"heat":0,"wet":1,"large":null,"area":null} large has no value <nil>
	full := heating.Input{Temp: heating.Some(-20), Soil: heating.SomeList([2]float64{}), Size: heating.SomeList([4]float64{}), Größe: heating.Some(0)}
	show(heating.Eval(full)) // {"heat":100,"wet":0,"large":0,"area":0} <nil> <nil>
	fmt.Println(testing.AllocsPerRun(10, func() { heating.Eval(full) })) // 0
	show(&full, json.Unmarshal([]byte("{\"ROOM\": {\"Gro\\u0308ße\": 2}}"), &full)) // {"temp":null,"soil":null,"size":null,"room.größe":2,"marshalJSON":null} <nil> <nil>
	refusal(read[heating.Input]("null")) // a record is a JSON object such as {"name": 1}
	refusal(read[heating.Input]("{\"temp\": 1, \"Temp\": 2}")) // "temp" and "Temp" both match temp

	refusal(read[heating.Input]("{\"tmep\": 1}")) // there is no column "temp", and "tmep" looks meant for it; rename that, or give "temp" as null
	refusal(read[loan.Input]("{\"income\": 3000, \"job\": \"permanent\", \"bankrupt\": \"no\"}")) // payments is missing
	show(loan.Eval(loan.Input{Income: 3000, Bankrupt: loan.BankruptNo})) // {"risk":null,"verdict":null} job is missing <nil>
	job := loan.JobNone
	fmt.Print(job.UnmarshalText([]byte("boss")), " ", job.String(), "\n") // job cannot be "boss" none

	ann := []club.Member{{User: "ann"}}
	show(club.Eval(club.Input{Member: ann})) // {"admit":null} suspended is not supplied; if it has no facts, give Input.Suspended or "facts" an empty list, or call Input.OrEmpty <nil>
	show(club.Eval(club.Input{Member: ann}.OrEmpty())) // {"admit":[["admit","ann"]]} <nil> <nil>
	show(club.Eval(club.Input{}.OrEmpty())) // {"admit":[]} <nil> <nil>
	reused := club.Input{Member: ann}
	show(&reused, json.Unmarshal([]byte("{\"suspended\": [\"bob\"]}"), &reused)) // {"suspended":[["bob"]]} <nil> <nil>
	refusal(read[club.Input]("{\"member\": [\"caf\xe9\"]}")) // user of member is not UTF-8 text

	unset := groups.GroupSearch{Classes: make([]groups.Group, 1)}
	fmt.Println(groups.MatchGroup(context.Background(), groups.Input{}.OrEmpty(), unset, nil)) // the search names a class that the block does not have
}
`

func TestRecordsByHand(t *testing.T) {
	t.Parallel()
	sources := t.TempDir()
	gentest.Write(t, filepath.Join(sources, "heating.fzr"), []byte(heating))
	gentest.Write(t, filepath.Join(sources, "club.fzr"), []byte(club))
	dir := gentest.Module(t, example(t, "loan"), load(t, filepath.Join(sources, "heating.fzr")), load(t, filepath.Join(sources, "club.fzr")), example(t, "groups"))
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte(recordsByHand))
	var want strings.Builder
	for line := range strings.Lines(recordsByHand) {
		_, printed, _ := strings.Cut(line, " // ")
		want.WriteString(printed)
	}
	assert.Equal(t, want.String(), string(gentest.Go(t, dir, nil, "run", ".")))
}
