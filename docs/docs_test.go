// The manual is tested: its models, its commands and its Go programs all run.
package docs_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/runtime"
)

var update = flag.Bool("update", false, "rewrite builtins.md, and the output in console fences")

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// pages lists every Markdown file of the project.
func pages(t *testing.T) (paths []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(".."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if filepath.Ext(path) == ".md" {
			paths = append(paths, filepath.Join("..", path))
		}
		return err
	}))
	return paths
}

type fence struct {
	place    string
	language string
	marks    []string // the words after its language
	text     string
}

var fencePattern = regexp.MustCompile("(?ms)^ *```(\\w*)([^\n]*)\n(.*?)^ *```$")

func fences(t *testing.T, path string, languages ...string) (list []fence) {
	t.Helper()
	page := read(t, path)
	for _, at := range fencePattern.FindAllStringSubmatchIndex(page, -1) {
		if language := page[at[2]:at[3]]; slices.Contains(languages, language) {
			place := fmt.Sprintf("%s:%d", filepath.Base(path), 1+strings.Count(page[:at[0]], "\n"))
			list = append(list, fence{place, language, strings.Fields(page[at[4]:at[5]]), page[at[6]:at[7]]})
		}
	}
	return list
}

// A model in an fzr fence compiles and passes its tests. One marked `fragment` is
// only parsed, and one marked `faulty CODE` earns that diagnostic.
func TestModels(t *testing.T) {
	for _, path := range pages(t) {
		for _, f := range fences(t, path, "fzr") {
			t.Run(f.place, func(t *testing.T) {
				file, err := parser.Parse(lang.NewSource("fence.fzr", f.text))
				switch {
				case len(f.marks) > 0 && f.marks[0] == "fragment":
					require.NoError(t, err)
				case len(f.marks) == 2 && f.marks[0] == "faulty":
					faults, warnings := diagnose(t, file, err)
					found := slices.Concat(faults, warnings)
					assert.True(t, slices.ContainsFunc(found, func(d *lang.Diagnostic) bool { return d.Code == f.marks[1] }), "found: %v", found)
				default:
					require.Empty(t, f.marks)
					faults, _ := diagnose(t, file, err)
					require.NoError(t, faults.Err())
				}
			})
		}
	}
}

// diagnose takes a parsed model as far as it goes.
func diagnose(t *testing.T, file *lang.File, err error) (faults, warnings lang.Diagnostics) {
	t.Helper()
	if err != nil {
		require.ErrorAs(t, err, &faults)
		return faults, nil
	}
	var model *plan.Model
	if err = parser.Resolve(file, parser.FromFS(os.DirFS(".."))); err == nil {
		model, err = compiler.Compile(file)
	}
	if err != nil {
		require.ErrorAs(t, err, &faults)
		return faults, nil
	}
	program := runtime.NewProgram(model)
	for _, test := range model.Tests {
		faults = append(faults, program.Test(test)...)
	}
	return faults, lint.Check(model)
}

// The commands in console fences print what is shown, and succeed unless they end in `# fails`.
// They read the files that the fences before them write: see edit.
// Then the Go programs run, beside the packages that those commands built.
func TestCommandsAndPrograms(t *testing.T) {
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	dir := t.TempDir()
	binary := gentest.Install(t, dir)
	require.NoError(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))

	t.Run("flags", func(t *testing.T) { checkFlagsAreDocumented(t, binary) })
	t.Run("repl", func(t *testing.T) { checkSessions(t, dir, binary) })

	written := map[string]string{}
	for _, path := range pages(t) {
		for _, f := range fences(t, path, "console", "fzr", "csv", "diff") {
			if f.language != "console" {
				if len(f.marks) == 2 && f.marks[0] == "fragment" {
					name := f.marks[1]
					written[name] = edit(t, written[name], f)
					gentest.Write(t, filepath.Join(dir, name), []byte(written[name]))
				}
				continue
			}
			var got strings.Builder
			for line := range strings.Lines(f.text) {
				if command, ok := strings.CutPrefix(strings.Replace(line, "$ go run ./cmd/fzr ", "$ fzr ", 1), "$ fzr "); ok {
					command, fails := strings.CutSuffix(command, "# fails\n")
					got.WriteString(line + execute(t, dir, fails, binary, words(command)...))
				} else if command, ok := strings.CutPrefix(line, "$ go run "); ok {
					args, program := words(command), filepath.Join(dir, "program.exe")
					run(t, root, "go", "build", "-buildvcs=false", "-o", program, args[0])
					got.WriteString(line + run(t, dir, program, args[1:]...))
				}
			}
			if *update {
				page := strings.Replace(read(t, path), "```console\n"+f.text+"```", "```console\n"+got.String()+"```", 1)
				require.NoError(t, os.WriteFile(path, []byte(page), 0o666))
			} else {
				assert.Equal(t, rounded(f.text), rounded(got.String()), "%s; run: go test ./docs -update", f.place)
			}
		}
	}

	gentest.Write(t, filepath.Join(dir, "go.mod"), []byte("module example\n\ngo 1.21\n"))
	var programs []fence
	for _, path := range pages(t) {
		programs = append(programs, fences(t, path, "go")...)
	}
	for _, f := range programs {
		_, want, isProgram := strings.Cut(f.text, "// prints: ")
		if !isProgram {
			continue
		}
		program, module := filepath.Join(dir, "main.go"), dir
		if strings.Contains(f.text, `"github.com/fzr-lang/fzr"`) {
			module = root
		}
		gentest.Write(t, program, []byte(f.text))
		assert.Equal(t, want[:1+strings.Index(want, "\n")], run(t, module, "go", "run", program), f.place)
	}
}

// edit applies a fence that is marked `fragment FILE` to the text of that file. A diff
// replaces its lines, and any other fence is added at the end.
func edit(t *testing.T, text string, f fence) string {
	t.Helper()
	if f.language != "diff" {
		return strings.TrimPrefix(text+"\n", "\n") + f.text
	}
	side := func(signs string) string {
		return strings.Join(matches(`(?m)^[`+signs+`](.*\n)`, f.text), "")
	}
	require.Equal(t, 1, strings.Count(text, side(" -")), "%s must match once", f.place)
	return strings.Replace(text, side(" -"), side(" +"), 1)
}

// words splits a command as a shell would, given only single quotes.
func words(command string) (list []string) {
	for _, word := range regexp.MustCompile(`'[^']*'|\S+`).FindAllString(command, -1) {
		list = append(list, strings.Trim(word, "'"))
	}
	return list
}

func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	return execute(t, dir, false, name, args...)
}

func execute(t *testing.T, dir string, fails bool, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if fails {
		require.EqualError(t, err, "exit status 1", "%v\n%s", args, out)
	} else {
		require.NoError(t, err, "%v\n%s", args, out)
	}
	return string(out)
}

// rounded cuts long numbers short, since their last digits may differ between machines.
func rounded(text string) string {
	return regexp.MustCompile(`\d+\.\d{9,}`).ReplaceAllStringFunc(filepath.ToSlash(text), func(number string) string {
		x, _ := strconv.ParseFloat(number, 64) // the pattern admits only numbers
		return strconv.FormatFloat(x, 'g', 8, 64)
	})
}
