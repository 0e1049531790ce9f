package codegen_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

func TestCategoriesAreNamesInJSON(t *testing.T) {
	t.Parallel()
	dir := gentest.Module(t, example(t, "loan"))
	gentest.Write(t, filepath.Join(dir, "main.go"), []byte(`package main

import (
	"encoding/json"
	"fmt"

	loan "generated/m0"
)

func main() {
	var in loan.Input
	err := json.Unmarshal([]byte("{\"income\":5000,\"score\":850,\"job\":\"permanent\",\"bankrupt\":\"no\"}"), &in)
	out, _ := loan.Eval(in)
	text, _ := json.Marshal(out.Verdict)
	fmt.Println(string(text), err)
	fmt.Println(in.Job.UnmarshalText([]byte("boss")), in.Job)
	fmt.Println(in.Job.UnmarshalText(nil), int(in.Job))
}
`))
	assert.Equal(t, "\"approve\" <nil>\njob cannot be \"boss\" permanent\n<nil> 0\n", string(gentest.Go(t, dir, nil, "run", ".")))
}
