package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/codegen"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
	"github.com/fzr-lang/fzr/lang"
)

// cFlags are those of build that only the target c has.
type cFlags struct {
	float int
	table string
}

func (c cFlags) options(cmd *cobra.Command) (options codegen.COptions, err error) {
	if c.float != 32 && c.float != 64 {
		return options, usagef("--float takes 32 or 64")
	}
	if options.Float32 = c.float == 32; !cmd.Flags().Changed("table") {
		return options, nil
	}
	for size := range strings.SplitSeq(strings.NewReplacer("X", "x", "×", "x").Replace(c.table), "x") {
		points, err := strconv.Atoi(strings.TrimSpace(size))
		if err != nil {
			return options, usagef("--table takes the number of points along each input, as in 33x33")
		}
		options.Table = append(options.Table, points)
	}
	return options, nil
}

func (c cFlags) build(cmd *cobra.Command, opts *options, path, name string, check bool) error {
	options, err := c.options(cmd)
	if err != nil {
		return err
	}
	name = cmp.Or(name, codegen.CName(filepath.Base(path)))
	if err := options.Check(name); err != nil {
		return usagef("%v", err)
	}
	model, err := opts.load(path)
	if err != nil {
		return err
	}
	files, deviations, err := codegen.GenerateC(model, name, options)
	if err != nil {
		return err
	}
	// Models with different names can share a folder, as they do in a sketch.
	dir, err := surveyFolder(opts.output, func(name string) bool {
		return slices.ContainsFunc(files, func(file codegen.File) bool { return file.Name == name })
	})
	if err != nil {
		return err
	}
	if err := dir.accepts(files); err != nil {
		return err
	}
	changed, _ := dir.compare(files)
	if check && changed != nil {
		return dir.stale()
	}
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	if changed != nil {
		if err := writeC(dir.path, files); err != nil {
			return err
		}
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), describeDeviations(deviations, options.Float32))
	return err
}

// writeC replaces the header first and last, so that a mixture of old and new files does not compile.
func writeC(dir string, files []codegen.File) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	marker, _, _ := bytes.Cut(files[0].Content, []byte("\n"))
	contents := []safefile.Content{{
		Path: filepath.Join(dir, files[0].Name), Bytes: fmt.Appendf(nil, "%s\n\n#error \"fzr build did not finish; run it again\"\n", marker),
	}}
	for _, file := range slices.Backward(files) {
		contents = append(contents, safefile.Content{Path: filepath.Join(dir, file.Name), Bytes: file.Content})
	}
	return safefile.WriteAll(contents)
}

func describeDeviations(list []codegen.Deviation, estimated bool) string {
	var text, floatOnly strings.Builder
	for _, d := range list {
		if fmt.Fprintln(&text, describeDeviation(d, estimated)); d.FloatOnly != nil {
			fmt.Fprintln(&floatOnly, " ", describeDeviation(*d.FloatOnly, estimated))
		}
	}
	if floatOnly.Len() > 0 {
		text.WriteString("the C computes in double precision where the chip has it, since floats alone give\n")
	}
	return text.String() + floatOnly.String()
}

func describeDeviation(d codegen.Deviation, estimated bool) string {
	text := fmt.Sprintf("%s: worst error %.2g (%.2g of its range) on %d records", lang.Quote(d.Output), d.Worst, d.Share, d.Records)
	if estimated {
		text += ", estimated"
	}
	if d.Differing > 0 {
		text += fmt.Sprintf("; in %d of them it gains or loses a value, or names another element", d.Differing)
	}
	return text
}
