package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/sourcefile"
	"github.com/fzr-lang/fzr/internal/kernel/safefile"
)

type formatter struct {
	*options
	write, list, diff, check bool
}

func fmtCommand(opts *options) *cobra.Command {
	f := &formatter{options: opts}
	cmd := &cobra.Command{
		Use:   "fmt [PATH…]",
		Short: "Print models in the canonical layout",
		Long: `Fmt lays out the .fzr files in the files and folders, and keeps their comments.
Without a path it reads stdin or, if a flag is given and nothing is piped in, the
current folder.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			paths, err := f.paths(args)
			if err != nil {
				return err
			}
			// An incomplete layout must not replace the file that -o names.
			var stale bool
			err = opts.writeResults(cmd.Context(), paths, func(out io.Writer) error {
				faults := 0
				for _, path := range paths {
					if err := cmd.Context().Err(); err != nil {
						return err
					}
					changed, err := f.format(path, out)
					if stale = stale || changed; err != nil {
						faults++
						fmt.Fprintln(os.Stderr, diagnosticsOf(path, err))
					}
				}
				if faults > 0 {
					return fmt.Errorf("%s could not be formatted", counted(faults, "file"))
				}
				return nil
			})
			if err == nil && f.check && stale {
				return summarise(true, "fzr: the layout is not canonical; run fzr fmt -w")
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&f.write, "write", "w", false, "rewrite the files")
	flags.BoolVarP(&f.list, "list", "l", false, "name the files whose layout differs")
	flags.BoolVarP(&f.diff, "diff", "d", false, "show the differences")
	flags.BoolVar(&f.check, "check", false, "name the files whose layout differs, and fail if there are any")
	cmd.MarkFlagsMutuallyExclusive("write", "check")
	return cmd
}

func (f *formatter) printsLayout() bool { return !f.write && !f.list && !f.diff && !f.check }

func (f *formatter) paths(args []string) ([]string, error) {
	if len(args) == 0 {
		args = []string{"-"}
		if stdin, err := os.Stdin.Stat(); !f.printsLayout() && (err != nil || stdin.Mode()&os.ModeCharDevice != 0) {
			args = []string{"."}
		}
	}
	if slices.Equal(args, []string{"-"}) {
		if f.write {
			return nil, usagef("-w cannot rewrite stdin; name a file or a folder")
		}
		return args, nil
	}
	paths, err := modelPaths(args, func(path string) bool { return isModel(path) && !sourcefile.IsForeign(path) })
	if i := slices.IndexFunc(paths, sourcefile.IsForeign); i >= 0 {
		return nil, usagef("%s is not a .fzr file, and fmt lays out no other format; see fzr convert", paths[i])
	}
	return paths, err
}

// format does what the flags ask for one file, and reports whether its layout differs.
func (f *formatter) format(path string, out io.Writer) (changed bool, err error) {
	var source *sourcefile.File
	if path == "-" {
		path = "<stdin>"
		if source, err = sourcefile.Read(path, os.Stdin, f.encoding); err == nil && f.check && len(source.Content) == 0 {
			err = errors.New("there is nothing to check; name a file or a folder")
		}
	} else {
		source, err = sourcefile.Load(path, f.encoding)
	}
	if err != nil {
		return false, err
	}
	laidOut, err := sourcefile.Format(source.Syntax, f.encoding)
	if err != nil {
		return false, err
	}
	if f.printsLayout() {
		_, err = out.Write(laidOut)
		return false, err
	}
	if bytes.Equal(source.Content, laidOut) {
		return false, nil
	}
	var shown bytes.Buffer
	if f.list || f.check && !f.diff {
		fmt.Fprintln(&shown, path)
	}
	if f.diff {
		shown.Write(diff.Diff(path+".orig", source.Content, path, laidOut))
	}
	if f.write {
		err = safefile.Write(path, laidOut)
	}
	_, failed := shown.WriteTo(out)
	return true, cmp.Or(err, failed)
}
