package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/hopfield"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A showing holds the flags of show.
type showing struct {
	*options
	wanted  picture.Picture
	look    picture.Options
	list    bool
	state   string
	decimal decimalFlag
}

func showCommand(opts *options) *cobra.Command {
	s := showing{options: opts}
	cmd := &cobra.Command{
		Use:   "show MODEL [DATA] [name=value…]",
		Short: "Print or draw what a model holds",
		Long: `Print or draw what a model holds: its rings, terms, surfaces, rule matrices,
weights, levels, clusters, trees, centre curves, and the trace of a simulation.

The extension of -o chooses the form: .svg, .png, .dot, or else a table. --list names
the views that a model has. Give one record, as to fzr run, to see it in the picture.`,
		Example: `  fzr show tipper.fzr --list
  fzr show tipper.fzr --view surface -o surface.png
  fzr show tipper.fzr --view terms --variable food service=2 food=1 -o food.svg
  fzr show tank.fzr --view trace target=1 --steps 400 -o run.svg`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.validate(cmd); err != nil {
				return err
			}
			model, err := opts.load(args[0])
			if err != nil {
				return err
			}
			if err = s.run(cmd.Context(), model, args[1:]); errors.Is(err, picture.ErrOption) {
				return usageError{err}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&s.list, "list", false, "name the views that the model has")
	flags.StringVar(&s.wanted.View, "view", "", "what to show, such as rings, terms or surface (default: the model's engines and rings)")
	flags.StringVar(&s.wanted.Variable, "variable", "", "the variable to show")
	flags.StringVar(&s.look.X, "x", "", "the first axis of a surface or of clusters; alone it gives a curve")
	flags.StringVar(&s.look.Y, "y", "", "the second axis, or the variables of a trace, with commas between")
	flags.IntVar(&s.look.Step, "step", 0, "how far the record's tokens have come in the rings (default: to the core)")
	flags.IntVar(&s.look.Order, "order", 0, fmt.Sprintf("multiply out the weights of constraints of at most so many atoms (default: up to %d)", runtime.UsualOrder))
	flags.Var(learningFlag(&s.look.Learning), "learning", "how the weights are found: abdullah or hebb")
	flags.IntVar(&s.look.Width, "width", 720, "of a picture, in pixels")
	flags.IntVar(&s.look.Height, "height", 0, "of a picture (default: what suits it)")
	flags.BoolVar(&s.look.Dark, "dark", false, "draw light on dark")
	flags.StringVar(&s.state, "state", "", "go on from the state in this `FILE`, which stays as it is")
	s.decimal.register(cmd)
	opts.registerFacts(cmd)
	opts.registerSteps(cmd)
	return cmd
}

func (s *showing) validate(cmd *cobra.Command) error {
	outside := func(side int) bool { return side < picture.MinSize || side > picture.MaxSize }
	switch form := formOf(s.output); {
	case outside(s.look.Width) || s.look.Height != 0 && outside(s.look.Height):
		return usagef("--width and --height lie in %d..%d", picture.MinSize, picture.MaxSize)
	case cmd.Flags().Changed("order") && s.look.Order < 1:
		return usagef("--order is at least 1")
	case slices.Contains([]string{"pdf", "jpg", "jpeg", "gif", "webp", "eps", "bmp", "tif", "tiff", "html"}, form):
		return usagef("show draws .svg, .png and .dot, and not .%s", form)
	case !s.asTable() && (s.format != "" || s.list):
		return usagef("--format and --list are for tables, and -o names a picture")
	}
	return nil
}

// formOf is a path's extension, without the dot or a last .gz.
func formOf(path string) string {
	return strings.TrimPrefix(filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")), ".")
}

func (s *showing) asTable() bool {
	return !slices.Contains([]string{"svg", "png", "dot"}, formOf(s.output))
}

// asText reports whether the result is for a person to read, and so may hold several tables.
func (s *showing) asText() bool { return s.asTable() && s.tableLayout().Format == data.Table }

func (s *showing) run(ctx context.Context, model *plan.Model, args []string) error {
	reading := []string{model.File.Source.Path}
	if s.list {
		return s.writeResults(ctx, reading, func(out io.Writer) error { return s.writeTable(out, listOfViews(model)) })
	}
	chosen, err := s.choose(model)
	if err != nil {
		return err
	}
	e := &evaluation{Program: runtime.NewProgram(model), reading: reading, stateful: model.Stateful()}
	if len(args) > 0 || s.facts != "" || s.look.Step > 0 || s.steps > 0 || len(chosen) == 1 && (chosen[0].NeedsRecord() || isWeights(chosen[0])) {
		if e, err = s.problemOf(ctx, model, args, s.decimal); err != nil {
			return err
		}
		defer e.reader.Close()
	}
	if err := e.resume(ctx, s.state); err != nil {
		return wrongCallIfAbsent(err)
	}
	worker := e.newEvaluator(ctx)
	if s.look.Steps = int(s.steps); s.state != "" && chosen[0].View == "trace" {
		return usagef("a trace starts from a fresh state, and so takes no --state")
	}
	if e.reader != nil {
		// A first record's weights need only its inputs, and relaxing a network can take long.
		s.look.Record = len(chosen) > 1 || !isWeights(chosen[0]) || s.state != "" || s.steps > 0 || !s.asTable() && (len(args) > 0 || s.facts != "")
		if err := e.only(worker, func(state runtime.State) error { return s.observe(worker.Machine, state) }); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return s.writeResults(ctx, e.reading, func(out io.Writer) error {
		if len(chosen) > 1 {
			return s.writeSeveral(out, worker.Machine, chosen, e.reader != nil)
		}
		return s.write(out, worker.Machine, chosen[0])
	})
}

func isWeights(p picture.Picture) bool { return p.View == "weights" }

func (s *showing) observe(m *runtime.Machine, state runtime.State) error {
	if !s.look.Record {
		return nil
	}
	if err := m.Run(state); err != nil {
		return err
	}
	m.Observe()
	return nil
}

// choose returns the pictures that the flags ask for. Only text takes more than one.
func (s *showing) choose(model *plan.Model) ([]picture.Picture, error) {
	view, variable := s.wanted.View, s.wanted.Variable
	if view == "" && (s.look.X != "" || s.look.Y != "") && model.ResonanceSteps() == nil {
		view = "surface"
	}
	all, chosen := picture.List(model), picture.Main(model)
	unwanted := func(p picture.Picture) bool {
		return view != "" && p.View != view || variable != "" && p.Variable != variable
	}
	if chosen = slices.DeleteFunc(chosen, unwanted); len(chosen) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(all), unwanted)
		if view == "" {
			chosen = chosen[:min(1, len(chosen))]
		}
	}
	switch {
	case len(chosen) == 0:
		return nil, noSuchView(model, all, view, variable)
	case len(chosen) == 1 || s.asText():
		return chosen, nil
	case formOf(s.output) == "dot" && slices.ContainsFunc(chosen, picture.Picture.IsGraph):
		chosen = slices.DeleteFunc(chosen, func(p picture.Picture) bool { return !p.IsGraph() })
	}
	isOutput := func(p picture.Picture) bool { return slices.Contains(model.Outputs, model.Named[p.Variable]) }
	first := chosen[max(0, slices.IndexFunc(chosen, isOutput))]
	notef("this is the %s; --view and --variable choose another, and --list names them", titleOf(first))
	return []picture.Picture{first}, nil
}

func noSuchView(model *plan.Model, all []picture.Picture, view, variable string) error {
	var views, variables []string
	for _, p := range all {
		if p.View == view && p.Variable != "" {
			variables = append(variables, lang.Quote(p.Variable))
		}
		views = append(views, p.View)
	}
	switch {
	case variables != nil:
		return usagef("the %s view is not of %q, but of %s", view, variable, strings.Join(variables, ", "))
	case slices.Contains(views, view):
		return usagef("the %s view is of the whole model, and takes no --variable", view)
	case view == "":
		return usagef("%s has no view of %q; --list names those it has", model.File.Source.Path, variable)
	}
	return usagef("%s has no view %q, but %s", model.File.Source.Path, view, strings.Join(slices.Compact(views), ", "))
}

func titleOf(p picture.Picture) string {
	if p.Variable == "" {
		return p.View + " of the model"
	}
	return p.View + " of " + lang.Printable(lang.Quote(p.Variable))
}

func (s *showing) write(out io.Writer, m *runtime.Machine, p picture.Picture) error {
	switch formOf(s.output) {
	case "svg", "png":
		drawing, err := picture.Draw(m, p, s.look)
		if err != nil {
			return err
		}
		return writeDrawing(out, s.output, drawing)
	case "dot":
		text, err := picture.DOT(m, p, s.look)
		if err == nil {
			_, err = io.WriteString(out, text)
		}
		return err
	}
	table, err := picture.Tabulate(m, p, s.look)
	if err != nil {
		return err
	}
	return s.writeTable(out, table)
}

// writeDrawing writes PNG or SVG, as a path's extension says.
func writeDrawing(out io.Writer, path string, drawing *canvas.Canvas) error {
	if formOf(path) != "png" {
		_, err := out.Write(drawing.SVG())
		return err
	}
	if letter, lacks := drawing.LacksLetter(); lacks {
		notef("the font of a PNG has no %q, which is drawn as a box; an SVG keeps every letter", letter)
	}
	return drawing.WritePNG(out)
}

func learningFlag(learning *hopfield.Learning) choiceFlag[hopfield.Learning] {
	return choiceFlag[hopfield.Learning]{learning, []string{hopfield.Abdullah: "abdullah", hopfield.Hebb: "hebb"}}
}

// tableLayout is for people, on a terminal or not, unless a format is chosen.
func (s *showing) tableLayout() data.Layout {
	layout := s.layout(nil)
	if _, chosen := s.chosenFormat(); !chosen {
		layout.Format = data.Table
	}
	return layout
}

func (s *showing) writeTable(out io.Writer, table *picture.Table) error {
	if table.Note != "" {
		notef("%s", lang.Printable(strings.ToLower(table.Note[:1])+strings.TrimSuffix(table.Note[1:], ".")))
	}
	layout := s.tableLayout()
	if table.Prose != "" && layout.Format == data.Table {
		_, err := io.WriteString(out, table.Prose)
		return err
	}
	layout.Columns = table.Columns
	return writeTable(out, layout, func(rows *data.Rows) error {
		for row := range table.Rows {
			for _, cell := range row {
				writeCell(rows, cell, layout.Format)
			}
			rows.End()
		}
		return nil
	})
}

func writeCell(rows *data.Rows, cell any, format data.Format) {
	switch cell := cell.(type) {
	case string:
		rows.Text(cell)
	case float64:
		rows.Number(cell)
	case []string:
		if format != data.JSONLines {
			rows.Text(strings.Join(cell, " "))
			return
		}
		list, _ := json.Marshal(cell) // texts always marshal
		rows.JSON(string(list))
	default:
		rows.Null()
	}
}

// writeSeveral prints tables under headings. In place of one that cannot be had, it says why.
func (s *showing) writeSeveral(out io.Writer, m *runtime.Machine, chosen []picture.Picture, hasRecord bool) error {
	for i, p := range chosen {
		heading := strings.Repeat("\n", min(i, 1)) + titleOf(p)
		table, err := s.tabulate(m, p, hasRecord)
		if err != nil {
			table = &picture.Table{Prose: lang.Printable(err.Error()) + "\n"}
		}
		if _, err := fmt.Fprintf(out, "%s:\n", heading); err != nil {
			return err
		}
		if err := s.writeTable(out, table); err != nil {
			return err
		}
	}
	return m.Options.Context.Err()
}

func (s *showing) tabulate(m *runtime.Machine, p picture.Picture, hasRecord bool) (*picture.Table, error) {
	if isWeights(p) && !hasRecord && (len(m.Model.Inputs) > 0 || slices.ContainsFunc(m.Model.Relations, m.Model.AwaitsFacts)) {
		return nil, errors.New("they depend on the inputs; give a record, as to fzr run")
	}
	return picture.Tabulate(m, p, s.look)
}

func listOfViews(model *plan.Model) *picture.Table {
	var rows [][]any
	for _, p := range picture.List(model) {
		forms := []string{"table", "svg", "png"}
		if p.IsGraph() {
			forms = append(forms, "dot")
		}
		rows = append(rows, []any{p.View, p.Variable, forms, p.About()})
	}
	return &picture.Table{Columns: []string{"view", "variable", "forms", "shows"}, Rows: slices.Values(rows)}
}
