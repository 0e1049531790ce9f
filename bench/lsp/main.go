// Command lsp times `fzr lsp` as an editor meets it: from a keystroke to the answer.
//
//	go run ./lsp [-rules 1000,15000]
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/textproto"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

const uri = "untitled:bench"

func main() {
	sizes := flag.String("rules", "1000,15000", "the sizes of the models")
	rounds := flag.Int("rounds", 9, "of which the median is shown")
	flag.Parse()
	check(timing.InWorkshop(func(w timing.Workshop) error {
		fmt.Println("median ms\n  rules  fzr check  syntax error  unknown term  lints  completion  after a burst  hover  rename")
		for size := range strings.SplitSeq(*sizes, ",") {
			rules, err := strconv.Atoi(size)
			if err != nil {
				return err
			}
			measure(w, rules, *rounds)
		}
		return nil
	}))
}

func measure(w timing.Workshop, rules, rounds int) {
	check(w.Write("model.fzr", model(rules)))
	e := start(w.Command(), model(rules))
	seconds, _, err := timing.Race(rounds, timing.Process(w.Dir, w.Command(), "check", "model.fzr"),
		timed(func() { e.retype("if x0 is "); e.awaitDiagnostics() }),
		timed(func() { e.retype("if x0 is tt then y is t0"); e.awaitDiagnostics() }),
		timed(func() { e.retype("if x0 is t1 then y is t0"); e.awaitDiagnostics() }),
		timed(func() { e.ask("completion") }),
		timed(func() { e.typeAndAsk("completion") }),
		timed(func() { e.retype("if x0 is t2 then y is t0"); e.ask("hover") }),
		timed(func() { e.ask("rename") }))
	check(err)
	fmt.Printf("%7d", rules)
	for i, width := range []int{10, 13, 13, 6, 11, 14, 6, 7} {
		fmt.Printf(" %*.0f", width, 1e3*seconds[i])
	}
	fmt.Println()
	check(e.in.Close())
	_ = e.server.Wait() // it exits with 1, since there was no shutdown
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func timed(work func()) timing.Contender {
	return func() (float64, error) {
		start := time.Now()
		work()
		return time.Since(start).Seconds(), nil
	}
}

// model is a grid of ten terms for each input. With 1,000 rules that is full, and
// leaves no gap for a lint to stop at. Its first line is the one that is edited.
func model(rules int) string {
	var text strings.Builder
	inputs, random := len(strconv.Itoa(rules-1)), rand.New(rand.NewPCG(1, 1))
	text.WriteString("\noutput y 0..1 { t0, t1, t2, t3, t4 }\n")
	for i := range inputs {
		fmt.Fprintf(&text, "input x%d 0..1 { t0", i)
		for term := 1; term < 10; term++ {
			fmt.Fprintf(&text, ", t%d", term)
		}
		text.WriteString(" }\n")
	}
	for rule := range rules {
		var conditions []string
		for i, digit := range fmt.Sprintf("%0*d", inputs, rule) {
			conditions = append(conditions, fmt.Sprintf("x%d is t%c", i, digit))
		}
		fmt.Fprintf(&text, "if %s then y is t%d\n", strings.Join(conditions, " and "), random.IntN(5))
	}
	return text.String()
}

type editor struct {
	server      *exec.Cmd
	in          io.WriteCloser
	out         *bufio.Reader
	version, id int
}

type object = map[string]any

func start(fzr, text string) *editor {
	e := &editor{server: exec.Command(fzr, "lsp"), version: 1}
	out, err := e.server.StdoutPipe()
	check(err)
	e.in, err = e.server.StdinPipe()
	check(err)
	e.out = bufio.NewReader(out)
	check(e.server.Start())
	e.send(object{"id": 0, "method": "initialize", "params": object{}})
	e.send(object{"method": "textDocument/didOpen", "params": object{"textDocument": object{"uri": uri, "version": 1, "text": text}}})
	e.awaitDiagnostics()
	return e
}

func (e *editor) send(message object) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	check(err)
	_, err = fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	check(err)
}

type answer struct {
	ID     int
	Error  any
	Params struct{ Version int }
}

func (e *editor) await(wanted func(answer) bool) {
	for {
		header, err := textproto.NewReader(e.out).ReadMIMEHeader()
		check(err)
		length, err := strconv.Atoi(header.Get("Content-Length"))
		check(err)
		body := make([]byte, length)
		_, err = io.ReadFull(e.out, body)
		check(err)
		var a answer
		if check(json.Unmarshal(body, &a)); a.Error != nil {
			log.Fatal(a.Error)
		}
		if wanted(a) {
			return
		}
	}
}

func (e *editor) awaitDiagnostics() {
	e.await(func(a answer) bool { return a.Params.Version == e.version })
}

func (e *editor) retype(line string) {
	e.version++
	firstLine := object{"start": object{"line": 0, "character": 0}, "end": object{"line": 0, "character": 99}}
	e.send(object{"method": "textDocument/didChange", "params": object{
		"textDocument": object{"uri": uri, "version": e.version}, "contentChanges": []object{{"range": firstLine, "text": line}},
	}})
}

// ask is about the term on the first line.
func (e *editor) ask(method string) {
	e.id++
	e.send(object{"id": e.id, "method": "textDocument/" + method, "params": object{
		"textDocument": object{"uri": uri}, "position": object{"line": 0, "character": 9}, "newName": "other",
	}})
	e.await(func(a answer) bool { return a.ID == e.id })
}

// typeAndAsk asks while the server is busy with a burst of keystrokes.
func (e *editor) typeAndAsk(method string) {
	const typed = "if x0 is "
	for i := range typed {
		e.retype(typed[:i+1])
	}
	e.ask(method)
}
