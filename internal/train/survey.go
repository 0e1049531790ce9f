package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/train/dataset"
	"github.com/fzr-lang/fzr/lang"
)

// Draft surveys the records, and writes the untrained model that induction starts from.
// It returns that with the records as it reads them, both for Induce.
func (s Source) Draft(ctx context.Context, options Options) (*plan.Model, *dataset.Data, error) {
	if s.Records != nil {
		return s.draftRecords(ctx, options)
	}
	if s.isPipe() { // the records are read twice
		copied, err := safefile.Temporary(os.TempDir(), 0o600)
		if err != nil {
			return nil, nil, err
		}
		defer os.Remove(copied.Name())
		defer copied.Close()
		if s.name, err = spool(ctx, copied, s.Path); err != nil {
			return nil, nil, err
		}
		s.Path = copied.Name()
	}
	survey, err := s.survey(ctx, options.Engine)
	if err != nil {
		return nil, nil, err
	}
	draft, err := draftModel(&survey.Survey, options)
	if err != nil {
		return nil, nil, err
	}
	if survey.serial != "" && draft.Named[survey.serial] != nil {
		s.notef("%s counts the rows; if it is only a serial number, say --column %q, or rules may read it", survey.serial, "id="+survey.serial)
	}
	for _, v := range draft.Variables {
		for _, name := range append([]string{v.Name}, v.Elements...) {
			if err := checkSpellable(name); err != nil {
				return nil, nil, fmt.Errorf("a heading or a cell of %s %w", cmp.Or(s.name, s.Path), err)
			}
		}
	}
	set, err := s.Read(ctx, draft)
	return draft, set, err
}

// draftRecords is Draft for a Go program's records, whose types tell classes from numbers.
func (s Source) draftRecords(ctx context.Context, options Options) (*plan.Model, *dataset.Data, error) {
	v := surveyor{target: s.Targets[0], same: func(a, b string) bool { return a == b }, notef: s.notef, columns: map[string]*surveyed{}}
	v.column(v.target)
	records := make([]map[string]any, len(s.Records))
	for i, values := range s.Records {
		records[i] = data.Flatten(values)
		v.takeMap(records[i])
	}
	slices.SortFunc(v.Columns, func(a, b *dataset.Column) int { return strings.Compare(a.Name, b.Name) })
	if v.finish(); v.Target.Texts > 0 {
		options.TargetAs = AsClasses
	} else {
		options.TargetAs = AsNumbers
	}
	draft, err := draftModel(&v.Survey, options)
	if err != nil {
		return nil, nil, err
	}
	for _, values := range records {
		maps.DeleteFunc(values, func(name string, _ any) bool {
			return name != "id" && draft.Named[name] == nil && (name != data.FactsColumn.Name || draft.Relations == nil)
		})
	}
	s.Records, s.Targets = records, nil
	set, err := s.Read(ctx, draft)
	return draft, set, err
}

func (s Source) isPipe() bool {
	info, err := os.Stat(s.Path)
	return s.Path == "-" || err == nil && !info.Mode().IsRegular()
}

// spool copies a pipe, and returns its name.
func spool(ctx context.Context, to io.Writer, path string) (name string, err error) {
	pipe, name := os.Stdin, "stdin"
	if path != "-" {
		if pipe, err = os.Open(path); err != nil {
			return "", err
		}
		defer pipe.Close()
		name = path
	}
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(to, pipe)
		copied <- err
	}()
	select {
	case err := <-copied:
		return name, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// A surveyor looks at every cell, before a model is drafted.
type surveyor struct {
	dataset.Survey
	reading data.Options
	same    func(a, b string) bool // compares names
	notef   func(string, ...any)
	target  string
	columns map[string]*surveyed // by heading
	lastID  string
	serial  string // the heading of a column that counts the rows
}

// surveyed is a column, with the runs of rows in which its cell stays the same.
type surveyed struct {
	*dataset.Column
	hasSamples  bool // one of its lists, at least, is a signal
	last        string
	lastNumber  float64
	lastRow     int
	runs        int
	steps       int // cells that are 1 more than the one above
	lastTarget  string
	targetMoves bool // within some run
}

// survey passes over bad records, which the second reading names.
func (s Source) survey(ctx context.Context, engine string) (*surveyor, error) {
	v := surveyor{reading: s.Reading, same: data.SameName, notef: s.notef, columns: map[string]*surveyed{}}
	v.reading.Flatten = true
	for _, v.target = range s.Targets {
		v.require(v.target)
	}
	for _, rename := range s.Reading.Renames {
		v.require(rename.Name)
	}
	reader, _, err := s.open(ctx, v.reading)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for _, heading := range reader.Header {
		v.column(heading)
	}
	err = data.Process(ctx, reader, 1, func() func(data.Batch) data.Batch {
		return func(batch data.Batch) data.Batch { return batch }
	}, func(batch data.Batch) error {
		for record := range batch.Records() {
			v.takeRow(record)
		}
		if len(v.columns) > data.MaxFields {
			return fmt.Errorf("%s has more than %d columns", reader.Name, data.MaxFields)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	v.finish()
	if v.Target != nil && v.Runs == v.Rows {
		v.noteUnnamedID(reader.Header)
	}
	if v.Target != nil && !reader.IsJSON() {
		v.joinNumbered(reader.Header, engine)
	}
	return &v, nil
}

func (v *surveyor) require(name string) {
	if !slices.ContainsFunc(v.reading.Columns, func(c data.Column) bool { return data.SameName(c.Name, name) }) {
		v.reading.Columns = append(v.reading.Columns, data.Column{Name: name, Variable: name, Required: true})
	}
}

func (v *surveyor) column(heading string) *surveyed {
	if column := v.columns[heading]; column != nil {
		return column
	}
	heading = strings.Clone(heading)
	column := &surveyed{Column: &dataset.Column{Name: v.reading.NameOf(heading)}}
	switch v.columns[heading] = column; {
	case column.Name == "":
	case v.same(column.Name, v.target):
		v.Target = column.Column
	case v.same(column.Name, "id"):
		v.HasID = true
	default:
		v.Columns = append(v.Columns, column.Column)
	}
	return column
}

func (v *surveyor) takeRow(record *data.Record) {
	if id := record.ID(); id == nil || id.Empty() {
		v.Runs++
	} else if id.Text != v.lastID {
		v.Runs, v.lastID = v.Runs+1, id.Text
	}
	if v.Rows++; record.Err != nil {
		return
	}
	target := ""
	if field := record.Field(0); v.target != "" && field != nil {
		target = field.Text
	}
	for i := range record.Fields {
		v.take(&record.Fields[i], false, target)
	}
}

// takeMap counts each record as a run, since a signal is one value there.
func (v *surveyor) takeMap(values map[string]any) {
	v.Rows, v.Runs = v.Rows+1, v.Runs+1
	for name, given := range values {
		_, isText := given.(string)
		if facts, ok := given.([]data.Fact); ok {
			given = asLists(facts)
		}
		field := data.FieldOf(given)
		field.Name = name
		v.take(field, isText, "")
	}
}

// asLists gives a Go program's facts the shape that they have in a file.
func asLists(facts []data.Fact) (lists [][]any) {
	for _, fact := range facts {
		if !reflect.DeepEqual(fact, data.NoFacts(fact.Relation)) {
			lists = append(lists, append([]any{fact.Relation}, fact.Args...))
		}
	}
	return lists
}

// take counts one cell. One that is known to be text is no number, whatever it spells.
func (v *surveyor) take(field *data.Field, isText bool, target string) {
	column, text := v.column(field.Name), strings.TrimSpace(field.Text)
	if text == "" || column.lastRow == v.Rows { // a heading may stand twice
		return
	}
	column.lastRow = v.Rows
	number, err := field.LikelyNumber()
	if err != nil || isText {
		number = math.NaN()
	}
	column.Add(text, number)
	column.Follow(text, v.Runs)
	if isFactsColumn(column.Column) {
		if v.Objects == nil {
			v.Objects = dataset.Objects{}
		}
		v.Objects.Add(text)
	}
	column.follow(text, number, target)
	if column.Lists > 0 && !column.hasSamples {
		samples, _ := field.Samples(true)
		column.hasSamples = len(samples) > 0
	}
}

func (c *surveyed) follow(text string, number float64, target string) {
	if number == c.lastNumber+1 {
		c.steps++
	}
	if text != c.last {
		c.runs++
	} else if target != c.lastTarget {
		c.targetMoves = true
	}
	c.last, c.lastNumber, c.lastTarget = text, number, target
}

// finish merges the spellings of each value. It drops the columns of tags, objects and the
// like, which are neither signals nor facts.
func (v *surveyor) finish() {
	if t := v.Target; t != nil {
		t.Values = slices.DeleteFunc(t.Values, func(text string) bool {
			return dataset.IsGapMark(text) && (t.Texts == t.Lists || t.IsNumeric() || !dataset.IsWordMark(text)) && len(t.Values) <= dataset.MaxClasses
		})
		if i := slices.IndexFunc(t.Values, dataset.IsWordMark); i >= 0 && !t.IsNumeric() {
			v.notef("%s is a class of %s; where it means no value, leave the cell empty", t.Values[i], lang.Quote(t.Name))
		}
	}
	idle := map[*dataset.Column]bool{}
	for _, c := range v.columns {
		if len(c.Values) <= dataset.MaxClasses { // or it is not the whole list
			c.Values = data.Distinct(c.Values)
		}
		idle[c.Column] = c.Lists > 0 && c.Lists == c.Texts+c.Numbers && !c.hasSamples && !data.SameName(c.Name, data.FactsColumn.Name)
	}
	v.Columns = slices.DeleteFunc(v.Columns, func(c *dataset.Column) bool {
		if idle[c] {
			v.notef("the column %s holds lists that are no signals, and is left out", lang.Quote(c.Name))
		}
		return idle[c]
	})
}

// noteUnnamedID points out a column that may tell records apart. The rows of one trial would
// lie on both sides of each split and flatter the score, and so may a serial number.
func (v *surveyor) noteUnnamedID(headings []string) {
	const fewestRuns, shortestRun, fewestSerials = 5, 3, 50
	for _, heading := range headings {
		c := v.columns[heading]
		if c.Column == v.Target || c.Name == "" || data.SameName(c.Name, "id") || len(c.Values) != min(c.runs, dataset.MaxClasses+1) { // some value comes back
			continue
		}
		switch {
		case !c.targetMoves && c.runs >= fewestRuns && c.Numbers+c.Texts >= shortestRun*c.runs:
			v.notef("the rows come in %d runs of one %s, each with one target; if each run is a trial or a subject, say --column %q", c.runs, heading, "id="+heading)
			return
		case !v.HasID && c.steps >= v.Rows-1 && v.Rows >= fewestSerials:
			v.serial = heading
			return
		}
	}
}

// joinNumbered makes a signal of each run of numbered columns, for a process network.
func (v *surveyor) joinNumbered(headings []string, engine string) {
	const longRun = 16
	if headings = slices.Clone(headings); v.reading.NoHeader {
		headings = slices.DeleteFunc(headings, func(heading string) bool { return v.columns[heading].Column == v.Target })
	}
	for _, run := range data.FindNumbered(headings) {
		cells := map[*dataset.Column]bool{}
		for _, place := range run.Places {
			if column := v.columns[headings[place]].Column; column != v.Target && column.Texts <= column.Numbers {
				cells[column] = true
			}
		}
		switch first, last := headings[run.Places[0]], headings[run.Places[len(run.Places)-1]]; {
		case len(cells) < len(run.Places):
		case engine == "process":
			v.Columns = slices.DeleteFunc(v.Columns, func(c *dataset.Column) bool { return cells[c] })
			v.Columns = append(v.Columns, &dataset.Column{Name: cmp.Or(run.Stem, "samples"), Texts: v.Rows, Lists: v.Rows})
		case engine == "" && len(cells) >= longRun:
			v.notef("if the columns %s to %s are the samples of a signal, say --engine process", first, last)
		}
	}
}

// mostElements is the most values that a column of text may have to become an input.
const mostElements = 32

func isList(c *dataset.Column) bool { return c.Lists > 0 && c.Lists == c.Texts && c.Numbers == 0 }

func isClock(c *dataset.Column) bool {
	return slices.Contains([]string{"t", "time", "timestamp"}, strings.ToLower(c.Name))
}

// isLongForm reports rows that come in runs of one id.
func isLongForm(s *dataset.Survey) bool { return s.HasID && s.Runs < s.Rows }

// holdsSignals reports lists of numbers, or runs of timed rows with one target each.
func holdsSignals(s *dataset.Survey) bool {
	return s.Target != nil && (slices.ContainsFunc(s.Columns, isList) || isLongForm(s) && !s.Target.Varies && slices.ContainsFunc(s.Columns, isClock))
}

// holdsAmounts tells numbers from the codes of classes, each of which has several
// records. Many codes count up from 0 or 1, without a gap.
func holdsAmounts(target *dataset.Column, records int) bool {
	n := len(target.Values)
	areCodes := n <= dataset.FewValues || !slices.ContainsFunc(target.Values, func(text string) bool {
		code, _ := strconv.ParseFloat(text, 64) // a gap counts as 0
		return code < 0 || code > float64(n)
	})
	return target.IsNumeric() && (target.Fractions > 0 || n > max(2, records/3) || !areCodes)
}

// draftProcess takes the columns that change within a record as signals, and
// those that do not as plain inputs.
func draftProcess(s *dataset.Survey, options Options) (*lang.File, error) {
	if s.Target == nil {
		return nil, errors.New("a process network learns a target; name it with --target")
	}
	engine := &lang.Engine{Name: &lang.Name{Text: "process"}, Body: &lang.Block{}}
	set := func(name string, value lang.Expr) {
		engine.Body.Statements = append(engine.Body.Statements, newSetting(name, value))
	}
	long := isLongForm(s) && !slices.ContainsFunc(s.Columns, isList)
	signals := &lang.Variable{Role: lang.Input, Signal: true}
	file, timed := &lang.File{Statements: []lang.Statement{signals}}, false
	var unused []string
	for _, column := range s.Columns {
		names := []*lang.Name{{Text: column.Name}}
		input, numeric := &lang.Variable{Role: lang.Input, Names: names}, column.Numbers > column.Texts
		switch {
		case isClock(column) && !timed && (long || isList(column)):
			timed, input.Signal, input.Optional = true, true, true
			file.Statements = append(file.Statements, input)
			set("time", names[0])
			continue
		case isList(column), long && numeric && column.Varies:
			signals.Names = append(signals.Names, names[0])
		case column.Numbers+column.Texts < s.Rows, long && column.Varies, len(column.Values) < 2:
			unused = append(unused, lang.Quote(column.Name))
			continue
		case numeric:
			file.Statements = append(file.Statements, input)
		case len(column.Values) <= min(mostElements, s.Runs/4):
			for _, element := range column.Values {
				input.Over = append(input.Over, &lang.Name{Text: element})
			}
			file.Statements = append(file.Statements, input)
		default:
			unused = append(unused, lang.Quote(column.Name))
			continue
		}
		engine.Args = append(engine.Args, names[0])
	}
	if signals.Names == nil {
		return nil, errors.New("no column is a signal: a list of numbers, or numbers that change over the rows of one id")
	}
	if unused != nil {
		signals.Doc = []string{"// Left out, as constant, incomplete or free text: " + lang.Printable(strings.Join(unused, ", "))}
	}
	output := &lang.Variable{Notes: lang.Notes{Spaced: true}, Role: lang.Output, Names: []*lang.Name{{Text: s.Target.Name}}, Value: engine}
	switch {
	case isList(s.Target), long && s.Target.Varies:
		output.Signal = true
	case options.TargetAs == AsNumbers, options.TargetAs == "" && holdsAmounts(s.Target, s.Runs):
		output.Range = &lang.Range{Low: &lang.Number{Value: math.Inf(-1)}, High: &lang.Number{Value: math.Inf(1)}}
	}
	if options.Rules > 0 {
		set("rules", &lang.Number{Value: float64(options.Rules)})
	}
	file.Statements = append(file.Statements, output)
	return file, nil
}
