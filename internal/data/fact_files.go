package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// Folder is the facts that all records share.
type Folder struct {
	Dir     string           // "" for none
	Store   *facts.Store     // the model's own facts, and then the files'
	Paths   []string         // that were read
	Skipped []string         // the files of facts that are for no input relation
	Lacking []*plan.Relation // that the model reads, and neither it nor a file supplies
}

// Unsupplied is the error of an input relation that nothing gives facts.
func (f *Folder) Unsupplied(r *plan.Relation) error {
	if f.Dir == "" {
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
func (f *Folder) Facts(model *plan.Model) (list []plan.Fact) {
	for _, r := range model.InputRelations() {
		if r.Stored == nil {
			continue
		}
		table := f.Store.Tables[r.Stored.Number]
		for row := len(model.Facts.Tables[r.Stored.Number].Degrees); row < len(table.Degrees); row++ {
			fact := plan.Fact{Relation: r, Degree: table.Degrees[row]}
			for _, cell := range table.Cells[row*table.Arity:][:table.Arity] {
				fact.Args = append(fact.Args, f.Store.Value(cell))
			}
			list = append(list, fact)
		}
	}
	return list
}

// relationOf returns the name of the relation that a file is for, or "".
func relationOf(file string) string {
	for _, ending := range []string{".facts", ".csv", ".facts.gz", ".csv.gz"} {
		if cut := len(file) - len(ending); cut > 0 && file[0] != '.' && strings.EqualFold(file[cut:], ending) {
			return file[:cut]
		}
	}
	return ""
}

// ReadFolder reads a file for each input relation that a model needs. With no
// folder, it only finds what is lacking.
func ReadFolder(ctx context.Context, dir string, model *plan.Model, options Options) (*Folder, error) {
	folder, paths := &Folder{Dir: dir, Store: model.Facts}, map[*plan.Relation]string{}
	if dir != "" {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			name, path := relationOf(entry.Name()), filepath.Join(dir, entry.Name())
			switch r := model.Relation(name); {
			case name == "":
			case r == nil || r.Role != lang.Input:
				folder.Skipped = append(folder.Skipped, entry.Name())
			case paths[r] != "":
				return nil, fmt.Errorf("%s and %s are both for %s; keep one", paths[r], path, lang.Quote(r.Name))
			default:
				paths[r] = path
			}
		}
	}
	if len(paths) > 0 {
		folder.Store = model.Facts.Extended()
	}
	for _, r := range model.InputRelations() {
		path := paths[r]
		if path == "" && model.AwaitsFacts(r) {
			folder.Lacking = append(folder.Lacking, r)
		}
		if path == "" || r.Stored == nil {
			continue
		}
		read, t := (*factTable).readCSV, &factTable{Relation: r, store: folder.Store, row: make([]facts.Cell, len(r.Columns))}
		if strings.Contains(strings.ToLower(filepath.Base(path)[len(r.Name):]), "facts") {
			read = (*factTable).readTabs
		}
		if err := read(t, ctx, path, options); err != nil {
			return nil, err
		}
		folder.Paths = append(folder.Paths, path)
	}
	return folder, nil
}

// A factTable takes one relation's rows into a store.
type factTable struct {
	*plan.Relation
	store *facts.Store
	row   []facts.Cell
}

// set reads one cell of the coming row. Its error is a sentence.
func (t *factTable) set(column int, field *Field) error {
	v, err := factValue(t.Relation, column, field)
	if err == nil {
		t.row[column] = t.store.Intern(v)
	}
	return err
}

func (t *factTable) add(degree float64) { t.store.Tables[t.Stored.Number].Add(degree, t.row...) }

func factValue(r *plan.Relation, column int, field *Field) (v facts.Value, err error) {
	if v.IsNumber = r.Columns[column].IsNumber; v.IsNumber {
		v.Number, err = field.Number()
	} else if v.Text = field.Text; !isASCII(v.Text) && garbled(v.Text) {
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
		rest, more := line.text, line.text != "()" || len(t.row) > 0
		for column := range t.row {
			if !more {
				return r.fault(line.line, column+1, t.misfit(line.text))
			}
			field.Text, rest, more = strings.Cut(rest, "\t")
			if err := t.set(column, &field); err != nil {
				return r.fault(line.line, column+1, err)
			}
		}
		if more && strings.Trim(rest, "\t") != "" {
			return r.fault(line.line, len(t.row)+1, t.misfit(line.text))
		}
		t.add(1)
	}
}

func (t *factTable) misfit(line string) error {
	cells, fix := strings.Count(line, "\t")+1, "separate them by tabs"
	if cells > len(t.row) {
		fix = "degrees need a .csv file, with a column degree"
	}
	return fmt.Errorf("%s has %d columns, and this line has %d; %s", t.Signature(), len(t.row), cells, fix)
}

// lines is the syntax of a record on each line that is not blank.
type lines struct{ nothing }

func (lines) cut(text string, last bool) (start, end, next int) {
	end, whole := lineEnd(text, 0)
	if next = end + 1; !whole && last {
		next = end
	} else if !whole {
		return 0, 0, 0
	}
	if trim(text[:end]) == "" {
		end = 0
	}
	return 0, end, next
}

func (t *factTable) readCSV(ctx context.Context, path string, options Options) error {
	for _, column := range t.Columns {
		options.Columns = append(options.Columns, Column{Name: column.Name, Variable: column.Name, Required: true, Numeric: column.IsNumber})
	}
	if !hasDegreeColumn(t.Relation) {
		options.Columns = append(options.Columns, Column{Name: "degree", Numeric: true})
	}
	r, err := Open(ctx, path, options)
	if errors.Is(err, ErrEmpty) {
		return nil
	} else if err != nil {
		return err
	}
	defer r.Close()
	lacksDegree, err := r.CheckColumns()
	if err != nil {
		return fmt.Errorf("%w\nits first line must name the columns of %s", err, t.Signature())
	}
	if i := slices.IndexFunc(r.Header, r.misspellsDegree); i >= 0 && lacksDegree != nil {
		return r.fault(r.headerLine, i+1, fmt.Errorf("%q may mean degree, without which every fact counts as 1; rename the column either way", r.Header[i]))
	}
	for record, err := range r.All() {
		if err == nil {
			err = t.take(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) misspellsDegree(heading string) bool {
	return len(r.columns.named(heading)) == 0 && levenshtein.ComputeDistance(nameKey(heading), "degree") <= 2
}

func (t *factTable) take(record *Record) (err error) {
	if record.Err != nil {
		return record.Err
	}
	for column := range t.row {
		field := record.Field(column)
		if field == nil || field.Empty() {
			return record.Fault(field, fmt.Errorf("%s of %s is missing", lang.Quote(t.Columns[column].Name), lang.Quote(t.Name)))
		}
		if err := t.set(column, field); err != nil {
			return record.Fault(field, err)
		}
	}
	degree := 1.0
	if len(record.reader.options.Columns) > len(t.row) {
		if field := record.Field(len(t.row)); field != nil && !field.Empty() {
			if degree, err = factDegree(field); err != nil {
				return record.Fault(field, err)
			}
		}
	}
	t.add(degree)
	return nil
}
