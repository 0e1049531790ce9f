package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/fzr-lang/fzr"
)

// doors are the jobs that take a Go program. Each ends the process if it fails.
var doors = map[string]func(args []string){
	"load": func(args []string) { sure(fzr.Load(args[0])) },
	"prove": func(args []string) {
		sure(sure(fzr.Load(args[0])).Prove(context.Background(), fzr.Budget{}))
	},
	"step": func(args []string) {
		model := sure(fzr.Load(args[0]))
		session := model.NewSession()
		for record, err := range model.ReadFile(context.Background(), args[1], fzr.Reading{}) {
			sure(session.Step(sure(record, err)))
		}
		must(model.NewSession().UnmarshalBinary(sure(session.MarshalBinary())))
	},
	"change": func(args []string) { change(args[0], args[1], linesOf(args[2]), linesOf(args[3])) },
	"serve":  func(args []string) { serve(args[0], linesOf(args[1]), args[2:]) },
}

func sure[T any](result T, err error) T {
	must(err)
	return result
}

func linesOf(path string) []string { return strings.Fields(string(sure(os.ReadFile(path)))) }

// change evaluates a record after each change to a store.
func change(path, facts string, changes, records []string) {
	model := sure(fzr.Load(path))
	store := sure(model.ReadStore(context.Background(), facts, fzr.Reading{}))
	model = sure(model.With(fzr.Options{Store: store}))
	for i, text := range changes {
		var change struct{ Add json.RawMessage }
		must(json.Unmarshal([]byte(text), &change))
		must(store.Apply(fzr.Change{Add: sure(store.ParseFacts(change.Add))}))
		sure(model.EvalJSON([]byte(records[i])))
	}
}

// serve starts fzr serve on a free port of this computer, posts some requests to it, and stops it.
func serve(route string, bodies, args []string) {
	const token = "a-token-that-serves-only-this-benchmark"
	must(os.WriteFile("token", []byte(token), 0o600))
	server := exec.Command("fzr", append([]string{"serve", "--listen", "127.0.0.1:0", "--token-file", "token"}, args...)...)
	server.Stderr = os.Stderr
	said := bufio.NewReader(sure(server.StdoutPipe()))
	must(server.Start())
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(sure(said.ReadString('\n')))
	var refusal error
	for i := 0; i < len(bodies) && refusal == nil; i++ {
		request := sure(http.NewRequest(http.MethodPost, address+"/v1/"+route, strings.NewReader(bodies[i])))
		request.Header.Set("Authorization", "Bearer "+token)
		response := sure(http.DefaultClient.Do(request))
		if answer := sure(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
			refusal = fmt.Errorf("%s: %s", response.Status, answer)
		}
		must(response.Body.Close())
	}
	must(server.Process.Signal(os.Interrupt))
	must(server.Wait())
	must(refusal)
}

// editing is what an editor sends to open a model, and to ask about the first name in it.
func editing(model string) string {
	type object = map[string]any
	var sent strings.Builder
	send := func(id any, method string, params object) {
		message := object{"jsonrpc": "2.0", "method": method, "params": params}
		if id != nil {
			message["id"] = id
		}
		body := sure(json.Marshal(message))
		fmt.Fprintf(&sent, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	document := object{"uri": "untitled:model"}
	name := object{"line": 0, "character": len(regexp.MustCompile(`^input (relation )?`).FindString(model))}
	send(0, "initialize", object{})
	send(nil, "textDocument/didOpen", object{"textDocument": object{"uri": document["uri"], "version": 1, "text": model}})
	for _, method := range []string{"completion", "hover", "definition", "references", "documentSymbol", "rename", "formatting"} {
		send(method, "textDocument/"+method, object{"textDocument": document, "position": name, "newName": "other"})
	}
	send(1, "shutdown", nil)
	send(nil, "exit", nil)
	return sent.String()
}
