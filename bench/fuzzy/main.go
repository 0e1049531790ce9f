// Command fuzzy times fuzzy rule models beside fuzzylite 6, and prints Markdown.
//
//	apt-get install g++ fuzzylite libfuzzylite-dev
//	cd bench && FZR_DATA=path/to/data go run ./fuzzy
//
// Without FZR_DATA it has only the models that it generates.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rounds = flag.Int("rounds", 5, "alternating runs of each contender")
	parts  = flag.String("parts", "main,examples,random,command,start,large", "the tables to make")
	only   = flag.String("only", "", "a regular expression for the models to time")
	seed   = flag.Uint64("seed", 1, "for the random models and inputs")
)

func main() {
	flag.Parse()
	if err := timing.InWorkshop(run); err != nil {
		log.Fatal(err)
	}
}

func run(bare timing.Workshop) error {
	w, err := withPeer(bare)
	if err != nil {
		return err
	}
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	models := func(pattern string) []string {
		paths, _ := filepath.Glob(pattern) // the patterns are sound
		return slices.DeleteFunc(paths, func(path string) bool { return !wanted.MatchString(nameOf(path)) })
	}
	data, err := filepath.Abs(filepath.Join(os.Getenv("FZR_DATA"), "fuzzy"))
	if err != nil {
		return err
	}
	if err := writeRandomModels(w.Dir); err != nil {
		return err
	}
	tables := map[string]func() error{
		"main":     func() error { return w.raceLibraries(models(data + "/bench/*.fll")) },
		"examples": func() error { return w.raceLibraries(models(data + "/fuzzylite/fll/*.fll")) },
		"random":   func() error { return w.raceLibraries(models(w.Dir + "/random*.fll")) },
		"command":  func() error { return w.raceCommands(models(data + "/bench/*.fll")) },
		"start":    w.raceStarts,
		"large":    w.timeLarge,
	}
	for part := range strings.SplitSeq(*parts, ",") {
		if tables[part] == nil {
			return fmt.Errorf("there is no part %q", part)
		}
		fmt.Printf("\n## %s\n\n", part)
		if err := tables[part](); err != nil {
			return err
		}
	}
	return nil
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
