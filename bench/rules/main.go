//go:build unix

// Rules times three decisions beside cel-go and expr, a table of 10,000 rows beside one of
// 100, and the memory of a long stream of new accounts. All must give the same verdicts.
//
//	cd bench && go run ./rules [-rounds 5] [-payments 10000000]
package main

import (
	_ "embed" // for the driver
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/bench/internal/timing"
)

//go:embed driver.go.txt
var driver string

var (
	rounds = flag.Int("rounds", 5, "how often each contender runs")
	stream = flag.Int("payments", 10_000_000, "the length of the stream; 0 leaves it out")
)

func main() { timing.Main(run) }

func run(w timing.Workshop) error {
	paris, err := time.LoadLocation("Europe/Paris")
	if err != nil {
		return err
	}
	fmt.Println("decision\tcel-go ns\texpr ns\tloaded ns\tgenerated ns\tloaded ×\tgenerated ×")
	for _, d := range decisions() {
		r := newRace(w, d, payments(paris))
		times, _, err := timing.Race(*rounds, r.cel(), r.expr(), r.loaded(), r.generated())
		if err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
		best := min(times[0], times[1])
		fmt.Printf("%s\t%.0f\t%.0f\t%.0f\t%.1f\t%.1f\t%.1f\n", d.name, times[0], times[1], times[2], times[3], best/times[2], best/times[3])
	}
	fmt.Println("rows\tloaded ns\tgenerated ns")
	for _, side := range []int{10, 100} {
		codes, list := make([]string, side), payments(paris)
		for i := range codes {
			codes[i] = fmt.Sprintf("%c%c", 'A'+i/10, 'A'+i%10)
		}
		for i := range list {
			list[i].Country = codes[int(list[i].At.Unix())%side]
		}
		r := newRace(w, tariff(fmt.Sprint("rows", side), codes, side), list)
		times, _, err := timing.Race(*rounds, r.loaded(), r.generated())
		if err != nil {
			return err
		}
		fmt.Printf("%d\t%.0f\t%.1f\n", side*side, times[0], times[1])
	}
	return longStream(w)
}

// A race is one decision on some payments.
type race struct {
	timing.Workshop
	decision
	payments []payment
	records  []fzr.Record
	verdicts []string // of the first contender
}

func newRace(w timing.Workshop, d decision, list []payment) *race {
	r := &race{Workshop: w, decision: d, payments: list}
	for _, p := range list {
		all, record := fzr.Record{"email": p.Email, "country": p.Country, "amount": p.Amount, "at": p.At, "opened": p.Opened}, fzr.Record{}
		for _, name := range d.reads {
			record[name] = all[name]
		}
		r.records = append(r.records, record)
	}
	return r
}

func (r *race) agree(verdicts []string) error {
	if r.verdicts == nil {
		r.verdicts = verdicts
	} else if !slices.Equal(r.verdicts, verdicts) {
		return errors.New("the verdicts differ")
	}
	return nil
}

// timed is a contender within this process, unless getting it ready has failed.
func (r *race) timed(failure error, decide func(i int) (any, error)) timing.Contender {
	return func() (float64, error) {
		if failure != nil {
			return 0, failure
		}
		verdicts, start, count := make([]string, len(r.records)), timing.Spent(), 0
		for ; timing.Spent()-start < 100*time.Millisecond; count += len(verdicts) {
			for i := range verdicts {
				verdict, err := decide(i)
				if err != nil {
					return 0, err
				}
				verdicts[i] = verdict.(string)
			}
		}
		return float64(timing.Spent()-start) / float64(count), r.agree(verdicts)
	}
}

func (r *race) cel() timing.Contender {
	env, err := cel.NewEnv(ext.Strings(), cel.ParserRecursionLimit(1000),
		cel.Variable("email", cel.StringType), cel.Variable("country", cel.StringType), cel.Variable("amount", cel.DoubleType),
		cel.Variable("at", cel.TimestampType), cel.Variable("opened", cel.TimestampType))
	if err != nil {
		return r.timed(err, nil)
	}
	tree, issues := env.Compile(r.decision.cel)
	if issues.Err() != nil {
		return r.timed(issues.Err(), nil)
	}
	program, err := env.Program(tree, cel.EvalOptions(cel.OptOptimize))
	return r.timed(err, func(i int) (any, error) {
		verdict, _, err := program.Eval(map[string]any(r.records[i]))
		if err != nil {
			return nil, err
		}
		return verdict.Value(), nil
	})
}

func (r *race) expr() timing.Contender {
	var machine vm.VM
	program, err := expr.Compile(r.decision.expr, expr.Env(&payment{}))
	return r.timed(err, func(i int) (any, error) { return machine.Run(program, &r.payments[i]) })
}

func (r *race) loaded() timing.Contender {
	if err := r.Write(r.name+".fzr", r.fzr); err != nil {
		return r.timed(err, nil)
	}
	model, err := fzr.Load(r.Path(r.name + ".fzr"))
	return r.timed(err, func(i int) (any, error) {
		out, err := model.Eval(r.records[i])
		return out["verdict"], err
	})
}

// generated follows loaded, which has written the model.
func (r *race) generated() timing.Contender {
	pkg := "of" + r.name
	text, err := json.Marshal(r.records)
	err = errors.Join(err, r.Write(r.name+".json", string(text)), r.Write(pkg+"/driver/main.go", strings.ReplaceAll(driver, "MODEL", pkg)))
	if err == nil {
		_, err = r.Fzr("build", r.name+".fzr", "-o", pkg, "--package", pkg, "--without", "explain,batch")
	}
	if err == nil {
		_, err = timing.Run(r.Dir, "go", "build", "-o", pkg+".exe", "./"+pkg+"/driver")
	}
	if err != nil {
		return r.timed(err, nil)
	}
	return func() (float64, error) {
		printed, err := timing.Run(r.Dir, r.Path(pkg+".exe"), r.name+".json")
		if err != nil {
			return 0, err
		}
		lines := strings.Fields(string(printed))
		each, err := strconv.ParseFloat(lines[0], 64)
		return each, errors.Join(err, r.agree(lines[1:]))
	}
}

// longStream pipes payments of ever new accounts through fzr run, 10 seconds apart.
func longStream(w timing.Workshop) error {
	if *stream == 0 {
		return nil
	}
	model, err := filepath.Abs("../examples/payments/payments.fzr")
	if err != nil {
		return err
	}
	if _, err := timing.Run("..", "go", "build", "-o", w.Path("simulate"), "./examples/payments/simulate"); err != nil {
		return err
	}
	fmt.Println("payments\tpeak MB\tseconds")
	for _, count := range []int{*stream / 10, *stream} {
		source, screen := exec.Command(w.Path("simulate"), "-n", strconv.Itoa(count), "-accounts", "0", "-gap", "10s"), exec.Command(w.Command(), "run", model, "-")
		if screen.Stdin, err = source.StdoutPipe(); err != nil {
			return err
		}
		timing.ForgetPeak()
		if err := errors.Join(source.Start(), screen.Run(), source.Wait()); err != nil {
			return err
		}
		done := screen.ProcessState
		fmt.Printf("%d\t%d\t%.1f\n", count, timing.PeakBytes(done)>>20, (done.UserTime() + done.SystemTime()).Seconds())
	}
	return nil
}
