package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"os"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/internal/conformance/drive"
)

//go:embed drive.rego
var policy string

// writeOPAData keys each relation by the end that the policy starts from.
func writeOPAData(w timing.Workshop, world *drive.World) error {
	data := map[string]map[string][]string{}
	for relation := range drive.Relations {
		data[relation] = map[string][]string{}
	}
	for _, f := range world.Facts {
		if f.Relation == "viewer" {
			f.A, f.B = f.B, f.A
		}
		data[f.Relation][f.A] = append(data[f.Relation][f.A], f.B)
	}
	data["parent"]["f0"], data["subgroup"]["g0"] = []string{}, []string{} // graph.reachable finds only keys
	text, err := json.Marshal(data)
	return errors.Join(err, w.Write("opa/data.json", string(text)), w.Write("opa/drive.rego", policy))
}

// openOPA prepares the query, and keeps the data and the input in OPA's own values, as its guide to performance advises.
func openOPA(w timing.Workshop, _ *drive.World) (checker, error) {
	text, err := os.ReadFile(w.Path("opa/data.json"))
	if err != nil {
		return nil, err
	}
	var data map[string]any
	if err := json.Unmarshal(text, &data); err != nil {
		return nil, err
	}
	ctx, store := context.Background(), inmem.NewFromObjectWithOpts(data, inmem.OptReturnASTValuesOnRead(true))
	query, err := rego.New(rego.Query("data.drive.allowed"), rego.Module("drive.rego", policy), rego.Store(store)).PrepareForEval(ctx)
	member := func(name, text string) [2]*ast.Term { return ast.Item(ast.StringTerm(name), ast.StringTerm(text)) }
	return func(r drive.Request) (bool, error) {
		input := ast.NewObject(member("user", r.User), member("action", r.Action), member("document", r.Document))
		results, err := query.Eval(ctx, rego.EvalParsedInput(input))
		return results.Allowed(), err
	}, err
}
