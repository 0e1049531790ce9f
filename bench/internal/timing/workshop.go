package timing

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Workshop is a scratch folder with the fzr command in it. It is a Go module
// named generated, for the packages that fzr builds there.
type Workshop struct{ Dir string }

// Main reads the flags, runs a benchmark in a workshop, and exits if that fails.
func Main(benchmark func(Workshop) error) {
	flag.Parse()
	if err := InWorkshop(benchmark); err != nil {
		log.Fatal(err)
	}
}

// InWorkshop runs a benchmark in a new workshop, and then removes that. The current
// folder must be bench/.
func InWorkshop(benchmark func(Workshop) error) error {
	dir, err := os.MkdirTemp("", "fzr-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	w := Workshop{dir}
	if _, err := Run("..", "env", "CGO_ENABLED=0", "go", "build", "-o", w.Command(), "./cmd/fzr"); err != nil {
		return err
	}
	if err := w.Write("go.mod", "module generated\n\ngo 1.21\n"); err != nil {
		return err
	}
	return benchmark(w)
}

// Path is that of a file in the workshop.
func (w Workshop) Path(name string) string { return filepath.Join(w.Dir, name) }

// Command is the path of fzr.
func (w Workshop) Command() string { return w.Path("fzr") }

// Fzr runs fzr in the workshop, and returns what it prints.
func (w Workshop) Fzr(args ...string) ([]byte, error) { return Run(w.Dir, w.Command(), args...) }

// Write makes a file, with any folders above it.
func (w Workshop) Write(name, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(w.Path(name)), 0o777), os.WriteFile(w.Path(name), []byte(text), 0o666))
}

// Measure finds a figure in what fzr score --format csv prints.
func Measure(rows, name string) (float64, error) {
	_, rest, _ := strings.Cut(rows, ","+name+",")
	figure, _, _ := strings.Cut(rest, "\n")
	return strconv.ParseFloat(figure, 64)
}
