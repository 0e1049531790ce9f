package main

import (
	"bufio"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// A contender is a command that prints a count.
type contender struct {
	name    string
	isPeer  bool
	command []string
	cores   int // 0 means one
	// listing, if set, is a command that prints the facts instead, on lines that
	// start with prefix. It is only for the check, and is not timed.
	listing []string
	prefix  string

	first float64 // the seconds of the check
	times []float64
	peak  int64 // resident bytes
}

var errTooSlow = errors.New("too slow")

func (c *contender) run(command []string, read func(io.Reader)) (seconds float64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), *patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", max(1, c.cores))), os.Stderr
	var out io.Reader
	if read != nil {
		if out, err = cmd.StdoutPipe(); err != nil {
			return 0, err
		}
	}
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	if read != nil {
		read(out)
	}
	err = cmd.Wait()
	seconds, c.peak = time.Since(start).Seconds(), timing.PeakBytes(cmd.ProcessState)
	if *cpu {
		seconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	}
	if ctx.Err() != nil {
		return seconds, errTooSlow
	} else if err != nil {
		return 0, fmt.Errorf("%s: %w", c.name, err)
	}
	return seconds, nil
}

func (c *contender) count() (count int, err error) {
	command := c.command
	if c.listing != nil {
		command = c.listing
	}
	c.first, err = c.run(command, func(out io.Reader) {
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if c.listing == nil {
				count, _ = strconv.Atoi(lines.Text()) // a wrong count is reported
			} else if strings.HasPrefix(lines.Text(), c.prefix) {
				count++
			}
		}
	})
	return count, err
}

// time adds a turn. To keep the whole short, a peer's check is its first turn where
// that is the same command, and one far behind the fastest is not run again.
func (c *contender) time(fastest float64) error {
	runs := 3
	if c.isPeer {
		runs = 1
	}
	if c.isPeer && (c.times == nil && c.listing == nil || c.first >= min(3*fastest, patience.Seconds())) {
		c.times = append(c.times, c.first)
		return nil
	}
	var times []float64
	for range runs {
		seconds, err := c.run(c.command, nil)
		if err != nil && !errors.Is(err, errTooSlow) {
			return err
		}
		times = append(times, seconds)
	}
	c.times = append(c.times, timing.Median(times))
	return nil
}

// ratio is the median of how many times faster c was than a peer, round by round.
func (c *contender) ratio(peer *contender) float64 {
	var ratios []float64
	for i, seconds := range c.times {
		ratios = append(ratios, peer.times[i]/seconds)
	}
	return timing.Median(ratios)
}

//go:embed programs driver.go.txt
var sources embed.FS

// A job is a program in its own folder, with its facts.
type job struct {
	*plan.Model
	dir  string
	goal *plan.Relation // that is counted
}

func (j job) path(name string) string { return filepath.Join(j.dir, name) }

// atom spells the goal, with a variable or _ in each column.
func (j job) atom(named bool) string {
	args := slices.Repeat([]string{"_"}, len(j.goal.Columns))
	for i := 0; named && i < len(args); i++ {
		args[i] = fmt.Sprint("X", i)
	}
	return j.goal.Spell(args)
}

// prepare writes a program for every contender, from its one source.
func (p program) prepare(w timing.Workshop) ([]*contender, error) {
	source, _ := sources.ReadFile("programs/" + p.name + ".fzr") // embedded
	file, err := parser.Parse(lang.NewSource(p.name, string(source)))
	if err != nil {
		return nil, err
	}
	j := job{dir: w.Path(p.name)}
	if j.Model, err = compiler.Compile(file); err != nil {
		return nil, err
	}
	if p.peers != nil {
		return p.prepareTotal(w, j, string(source))
	}
	j.goal = j.Outputs[0].Relations[0]
	fzr := w.Command()
	counting := strings.Replace(string(source), "output relation", "var relation", 1) + "output total = count { " + j.atom(false) + " }\n"
	err = errors.Join(
		os.Mkdir(j.dir, 0o777), p.writeFacts(j.dir),
		j.build(fzr, "counting", counting, "int(out.Total)"),
		j.build(fzr, "listing", string(source), "len(out."+exported(j.goal.Name)+")"),
		j.translate("swipl.pl", prolog), j.translate("gringo.lp", gringo), j.translate("mangle.mg", mangle),
		os.WriteFile(j.path("quiet.lp"), []byte("#show.\n"), 0o666),
	)
	return []*contender{
		{name: "fzr, generated", command: []string{j.path("counting/driver"), j.dir}},
		{name: "fzr, generated, as a sorted slice", command: []string{j.path("listing/driver"), j.dir}},
		{name: "fzr, interpreted", command: []string{fzr, "query", j.path("listing.fzr"), j.atom(true), "--facts", j.dir, "--count"}},
		{name: "swipl", isPeer: true, command: swipl(j.path("swipl.pl"))},
		{
			name: "gringo", isPeer: true, command: []string{"gringo", j.path("gringo.lp"), j.path("quiet.lp")},
			listing: []string{"gringo", "--text", j.path("gringo.lp")}, prefix: j.goal.Name + "(",
		},
		{name: "mangle", isPeer: true, command: []string{w.Path("mangle"), j.path("mangle.mg"), j.goal.Name}},
	}, err
}

func swipl(path string) []string {
	return []string{"swipl", "--table-space=8g", "--stack-limit=4g", "-O", "-g", "main", "-t", "halt", path}
}

func exported(name string) (camel string) {
	for word := range strings.SplitSeq(name, "_") {
		camel += strings.ToUpper(word[:1]) + word[1:]
	}
	return camel
}

// build generates a model's package, and a command around it that prints a count.
func (j job) build(fzr, name, source, count string) error {
	var loads strings.Builder
	for _, r := range j.InputRelations() {
		var fields []string
		for i, column := range r.Columns {
			format := map[bool]string{false: "%s: row[%d]", true: "%s: number(row[%d])"}[column.IsNumber]
			fields = append(fields, fmt.Sprintf(format, exported(column.Name), i))
		}
		fmt.Fprintf(&loads, "\tin.%s = read(%q, func(row []string) model.%[1]s { return model.%[1]s{%[3]s} })\n", exported(r.Name), r.Name, strings.Join(fields, ", "))
	}
	driver, _ := sources.ReadFile("driver.go.txt") // embedded
	filled := strings.NewReplacer("NAME", filepath.Base(j.dir)+"/"+name, "LOADS", loads.String(), "COUNT", count).Replace(string(driver))
	if err := os.WriteFile(j.path(name+".fzr"), []byte(source), 0o666); err != nil {
		return err
	}
	if _, err := timing.Run(j.dir, fzr, "build", name+".fzr", "-o", name+"/model"); err != nil {
		return err
	}
	if err := os.WriteFile(j.path(name+"/main.go"), []byte(filled), 0o666); err != nil {
		return err
	}
	_, err := timing.Run(j.path(name), "go", "build", "-o", "driver", ".")
	return err
}

// A dialect is how a peer writes what the programs use.
type dialect struct {
	words   *strings.Replacer
	text    func(string) string
	prelude func(job) string
}

var (
	gringo = dialect{strings.NewReplacer(), strconv.Quote, func(job) string { return "" }}
	mangle = dialect{strings.NewReplacer("not ", "!"), strconv.Quote, gringo.prelude}
	// Prolog reads its facts from a file of their own, which is quicker than to consult them.
	prolog = dialect{strings.NewReplacer("not ", `\+ `, "!=", `\==`), func(text string) string { return "'" + text + "'" }, func(j job) (text string) {
		for _, r := range j.Relations {
			directive := "table"
			if r.Role == lang.Input {
				directive = "dynamic"
			}
			text += fmt.Sprintf(":- %s((%s)/%d).\n", directive, r.Name, len(r.Columns))
		}
		return text + j.prologMain("swipl.pl", "aggregate_all(count, "+j.atom(false)+", N)")
	}}
)

// prologMain reads the facts of a program, and prints the N of a goal.
func (j job) prologMain(name, goal string) string {
	return fmt.Sprintf(`main :- open(%q, read, In), repeat, read(In, Fact), (Fact == end_of_file -> ! ; assertz(Fact), fail),
  %s, writeln(N).
`, j.path(name+".facts.txt"), goal)
}

// translate writes the clauses and the facts for a peer. A cell of digits is a number there.
func (j job) translate(name string, d dialect) error {
	program := d.prelude(j)
	for _, statement := range j.File.Statements {
		if clause, ok := statement.(*lang.Clause); ok {
			program += d.words.Replace(lang.Text(clause)) + ".\n"
		}
	}
	if filepath.Ext(name) == ".pl" {
		if err := os.WriteFile(j.path(name), []byte(program), 0o666); err != nil {
			return err
		}
		name, program = name+".facts.txt", ""
	}
	return j.writeAtoms(name, program, d)
}

// writeAtoms writes a peer's program, and then the facts.
func (j job) writeAtoms(name, program string, d dialect) error {
	file, err := os.Create(j.path(name))
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprint(out, program)
	for _, r := range j.InputRelations() {
		text, err := os.ReadFile(j.path(r.Name + ".facts"))
		if err != nil {
			return err
		}
		for line := range strings.Lines(string(text)) {
			cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
			for i, cell := range cells {
				if strings.Trim(cell, "0123456789") != "" {
					cells[i] = d.text(cell)
				}
			}
			fmt.Fprintln(out, r.Spell(cells)+".")
		}
	}
	return out.Flush()
}
