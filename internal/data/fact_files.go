package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	notation "github.com/fzr-lang/fzr/internal/kernel/record"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Folder is the facts that all records share.
type Folder struct {
	Dir     string           // "" for none
	Store   *facts.Store     // may be nil without a Dir
	Paths   []string         // that were read
	Skipped []string         // the files of facts that are for no input relation
	Shared  bool             // a program has given Store some facts, in place of a folder
	Lacking []*plan.Relation // that the model reads, and neither it nor a file supplies
}

// Unsupplied is the error of an input relation that nothing gives facts.
func (f *Folder) Unsupplied(r *plan.Relation) error {
	if f.Shared {
		return Unsupplied(r)
	} else if f.Dir == "" {
		return fmt.Errorf(`nothing supplies the input relation %s; name a folder with --facts, or give each record a list %q or "facts"`, lang.Quote(r.Name), r.Name)
	}
	cure := "if it has no facts, leave that file empty"
	if len(f.Skipped) > 0 {
		cure += fmt.Sprintf(" (%.200s matched no input relation)", strings.Join(f.Skipped, ", "))
	}
	return fmt.Errorf("nothing supplies the input relation %s: %s has no %s.csv or %[3]s.facts; %s", lang.Quote(r.Name), f.Dir, r.Name, lang.Printable(cure))
}

// Notes names the files that were skipped.
func (f *Folder) Notes() (notes []string) {
	for _, file := range f.Skipped {
		notes = append(notes, file+" is for no input relation, and is skipped")
	}
	return notes
}

// Facts lists those that the files add to the model's own.
func (f *Folder) Facts(model *plan.Model) []plan.Fact {
	if f.Store == nil {
		return nil
	}
	return slices.Collect(StoredFacts(model, f.Store, f.Store.Snapshot()))
}

// splitFile parts a file's name into its stem and its ending, in small letters and less any ".gz".
func splitFile(file string) (stem, ending string) {
	if strings.EqualFold(filepath.Ext(file), ".gz") {
		file = file[:len(file)-len(".gz")]
	}
	ending = filepath.Ext(file)
	return strings.TrimSuffix(file, ending), strings.ToLower(ending)
}

var (
	factEndings  = []string{".facts", ".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx"}
	otherEndings = []string{".fzr", ".dl", ".go", ".py", ".sh", ".sql", ".md", ".png", ".svg"} // of files that hold no data
)

// relationNamed returns the model's relation of a name, or else the one input relation that it spells loosely.
func relationNamed(model *plan.Model, name string) *plan.Relation {
	if r := model.Relation(name); r != nil {
		return r
	}
	loose := slices.DeleteFunc(slices.Clone(model.InputRelations()), func(r *plan.Relation) bool { return !SameName(r.Name, name) })
	if len(loose) != 1 {
		return nil
	}
	return loose[0]
}

// find returns the file of each input relation. It refuses one that looks meant for a
// relation and would not be read, since `not suspended(U)` would then admit those in it.
func (f *Folder) find(model *plan.Model) (map[*plan.Relation]string, error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil {
		return nil, err
	}
	paths, others := map[*plan.Relation]string{}, []string{}
	for _, entry := range entries {
		stem, ending := splitFile(entry.Name())
		holdsFacts, path := slices.Contains(factEndings, ending), filepath.Join(f.Dir, entry.Name())
		switch r := relationNamed(model, stem); {
		case strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(stem, "~$") || slices.Contains(otherEndings, ending):
		case r == nil || r.Role == lang.Input && !holdsFacts:
			others = append(others, entry.Name())
		case r.Role != lang.Input:
			if holdsFacts {
				f.Skipped = append(f.Skipped, entry.Name())
			}
		case paths[r] != "":
			return nil, fmt.Errorf("%s and %s are both for %s; keep one", paths[r], path, lang.Quote(r.Name))
		default:
			paths[r] = path
		}
	}
	for _, file := range others {
		_, ending := splitFile(file)
		holdsFacts := slices.Contains(factEndings, ending)
		for _, r := range model.InputRelations() {
			if r.Stored != nil && (holdsFacts || paths[r] == "") && looksMeantFor(file, r.Name, paths[r] == "") {
				return nil, fmt.Errorf("%s looks meant for the input relation %s, which is read only from a file such as %s.csv; put its facts there, or move it out of the folder",
					lang.Printable(filepath.Join(f.Dir, file)), lang.Quote(r.Name), r.Name)
			}
		}
		if holdsFacts {
			f.Skipped = append(f.Skipped, file)
		}
	}
	return paths, nil
}

// looksMeantFor reports a file whose name misspells a relation's, or adds a number or "copy" to it.
// For a relation with no file of its own, the name may have any other words.
func looksMeantFor(file, relation string, lacksFile bool) bool {
	words := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return !unicode.IsLetter(r) })
	stem, _, _ := strings.Cut(file, ".")
	if lacksFile {
		for from := range words {
			for to := from + 1; to <= len(words); to++ {
				if SameName(strings.Join(words[from:to], ""), relation) {
					return true
				}
			}
		}
	}
	bare := strings.TrimRightFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) })
	return notation.Resembles(stem, relation) || SameName(bare, relation) || SameName(bare, relation+"copy") || SameName(bare, "copyof"+relation)
}

// ReadFolder reads a file for each input relation that a model needs. With no
// folder, it only finds what is lacking.
func ReadFolder(ctx context.Context, dir string, model *plan.Model, options Options) (*Folder, error) {
	options.Renames, options.NoHeader = nil, false // they are for the data file
	folder, paths := &Folder{Dir: dir}, map[*plan.Relation]string{}
	if dir != "" {
		var err error
		if paths, err = folder.find(model); err != nil {
			return nil, err
		}
		folder.Store = NewStore(model)
	}
	for _, r := range model.InputRelations() {
		path := paths[r]
		if path == "" && model.AwaitsFacts(r) {
			folder.Lacking = append(folder.Lacking, r)
		}
		if path == "" || r.Stored == nil {
			continue
		}
		read, t := (*factTable).readRecords, &factTable{Relation: r, shelf: folder.Store.Shelf(r.Name), row: make([]facts.Value, len(r.Columns))}
		if _, ending := splitFile(path); ending == ".facts" {
			read = (*factTable).readTabs
		}
		var err error
		folder.Store.Update(func(c *facts.Change) {
			c.Supply(t.shelf)
			t.change = c
			err = read(t, ctx, path, options)
		})
		if err != nil {
			return nil, err
		}
		folder.Paths = append(folder.Paths, path)
	}
	return folder, nil
}

// A factTable takes one relation's rows into a store.
type factTable struct {
	*plan.Relation
	change *facts.Change
	shelf  int
	row    []facts.Value
}

// set reads one cell of the coming row. Its error is a sentence.
func (t *factTable) set(column int, field *Field) (err error) {
	t.row[column], err = factValue(t.Relation, column, field)
	return err
}

func (t *factTable) add(degree float64, origin facts.Origin) {
	t.change.Add(t.shelf, degree, origin, t.row...)
}

// rest digests the fields of a row that are none of its reader's columns.
func (r *Record) rest() (digest uint64) {
	for i := range r.Fields {
		if !slices.Contains(r.places[:len(r.reader.options.Columns)], i) {
			digest += notation.Digest(r.Fields[i].Name, r.Fields[i].Text)
		}
	}
	return digest
}

func factValue(r *plan.Relation, column int, field *Field) (v facts.Value, err error) {
	if v.IsNumber = r.Columns[column].IsNumber; r.Columns[column].IsTime {
		v.Number, err = clock.Reading{}.Parse(field.Text)
	} else if v.IsNumber {
		v.Number, err = field.Number()
	} else if v.Text = field.Text; field.undecoded() {
		err = errEncoding
	}
	if err != nil {
		return v, fmt.Errorf("%s of %s %w", lang.Quote(r.Columns[column].Name), lang.Quote(r.Name), err)
	}
	return v, nil
}

func factDegree(field *Field) (float64, error) {
	degree, err := field.Number()
	if err == nil && (degree < 0 || degree > 1) {
		err = fmt.Errorf("is %s, outside 0..1", trim(field.Text))
	}
	if err != nil {
		return 0, fmt.Errorf("the degree %w", err)
	}
	return degree, nil
}

// readTabs reads Soufflé's form: no header, no quoting, and tabs between cells.
func (t *factTable) readTabs(ctx context.Context, path string, options Options) error {
	r, err := openFile(ctx, path, options)
	if err != nil {
		return err
	}
	defer r.Close()
	r.syntax = lines{}
	field := Field{decimal: decimal{mark: '.'}}
	if options.Decimal != 0 {
		field.decimal = r.decimal
	}
	for {
		line, err := r.peek(0)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r.early = r.early[:0]
		if line.line == 1 && (strings.HasSuffix(line.text, ",degree") || strings.HasSuffix(line.text, "\tdegree") && strings.Count(line.text, "\t") == len(t.row)) {
			return r.fault(1, 0, errors.New("this is a header, which a .facts file has none of; end the file's name in .csv"))
		}
		if trim(line.text) == "" && (len(t.row) != 1 || t.Columns[0].IsNumber || line.text[0] == '\t') {
			continue // no fact can be meant
		}
		rest, more := line.text, line.text != "()" || len(t.row) > 0
		for column := range t.row {
			if !more {
				return r.fault(line.line, column+1, t.misfit(line.text))
			}
			field.Text, rest, more = strings.Cut(rest, "\t")
			err := t.set(column, &field)
			if t.Columns[column].IsNumber && !t.Columns[column].IsTime && options.Decimal == 0 && strings.Trim(field.Text, "0123456789") != "" {
				if _, plain := strconv.ParseFloat(trim(field.Text), 64); plain != nil {
					err = fmt.Errorf("%s of %s is %s, and a .facts file holds plain numbers such as 1.5, unless --decimal names their mark",
						lang.Quote(t.Columns[column].Name), lang.Quote(t.Name), shown(field.Text))
				}
			}
			if err != nil {
				return r.fault(line.line, column+1, err)
			}
		}
		if more && strings.Trim(rest, "\t") != "" {
			return r.fault(line.line, len(t.row)+1, t.misfit(line.text))
		}
		t.add(1, facts.Origin{File: path, Line: line.line})
	}
}

func (t *factTable) misfit(line string) error {
	cells, fix := strings.Count(line, "\t")+1, "separate them by tabs"
	if cells > len(t.row) {
		fix = "degrees need a .csv file, with a column degree"
	}
	return fmt.Errorf("%s has %d columns, and this line has %d; %s", t.Signature(), len(t.row), cells, fix)
}

// lines is the syntax of a record on each line that is not empty.
type lines struct{ nothing }

func (lines) cut(text string, last bool) (start, end, next int) {
	end, whole := lineEnd(text, 0)
	if next = end + 1; !whole && last {
		next = end
	} else if !whole {
		return 0, 0, 0
	}
	return 0, len(strings.TrimSuffix(text[:end], "\r")), next
}

// readRecords reads a table or JSON, with a fact in each record.
func (t *factTable) readRecords(ctx context.Context, path string, options Options) error {
	for i, key := range factKeys(t.Relation) {
		column := Column{Name: key, Variable: key, Numeric: key == "degree", Silent: true}
		if i < len(t.row) {
			column.Required, column.Numeric, column.Silent = true, t.Columns[i].IsNumber && !t.Columns[i].IsTime, false
		}
		options.Columns = append(options.Columns, column)
	}
	r, err := Open(ctx, path, options)
	if errors.Is(err, ErrEmpty) {
		return nil
	} else if err != nil {
		return err
	}
	defer r.Close()
	if _, err := r.CheckColumns(); err != nil {
		return fmt.Errorf("%w\nits first line must name the columns of %s", err, t.Signature())
	}
	suspect := map[string]bool{} // by name: some value of it could qualify a fact
	isSuspect := func(name string) bool {
		is, known := suspect[name]
		if !known {
			is = len(r.columns.named(name)) == 0 && cmp.Or(checkSpare(&Field{Name: name, Text: "1"}, t.Relation), checkSpare(&Field{Name: name, Text: "true"}, t.Relation)) != nil
			suspect[strings.Clone(name)] = is
		}
		return is
	}
	mayBeMisspelt := r.IsJSON() || slices.ContainsFunc(r.Header, isSuspect)
	for record, err := range r.All() {
		if err == nil {
			err = t.take(record)
		}
		for i := 0; err == nil && mayBeMisspelt && i < len(record.Fields); i++ {
			if field := &record.Fields[i]; isSuspect(field.Name) {
				if err = checkSpare(field, t.Relation); err != nil {
					err = record.Fault(field, err)
				}
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isText reports that a field holds a fact's text, though that may be blank. In a row
// that ends in a quote, "" may be how its program writes no value.
func (r *Record) isText(field *Field) bool {
	return strings.HasPrefix(field.JSON, `"`) || field.quoted && (field.Text != "" || !strings.HasSuffix(r.text, `"`))
}

func (t *factTable) take(record *Record) (err error) {
	if record.Err != nil {
		return record.Err
	}
	for column := range t.row {
		field := record.Field(column)
		if field == nil || field.isNested() || field.Empty() && !record.isText(field) {
			return record.Fault(field, fmt.Errorf("%s of %s is missing", lang.Quote(t.Columns[column].Name), lang.Quote(t.Name)))
		}
		if err := t.set(column, field); err != nil {
			return record.Fault(field, err)
		}
	}
	fact, columns := plan.Fact{Degree: 1}, record.reader.options.Columns
	for i := len(t.row); i < len(columns); i++ {
		if field := record.Field(i); field != nil && !field.Empty() {
			if err = qualifyBy(&fact, columns[i].Name, field); err == nil && fact.Denied {
				err = errors.New("only a record can deny a fact; leave this one out, or give it the degree 0")
			}
			if err != nil {
				return record.Fault(field, err)
			}
		}
	}
	// Even where the model counts no rows, a later query may.
	t.add(fact.Degree, facts.Origin{File: record.reader.Name, Line: record.Line, Rest: record.rest()})
	return nil
}
