// Command deduce times Horn clauses beside tabled SWI-Prolog, gringo and Mangle,
// and prints Markdown. Each figure is a whole process on one thread, which reads
// the facts as text and counts what it derives.
//
//	apt-get install swi-prolog-nox gringo
//	cd bench && FZR_DATA=path/to/data go run ./deduce
//
// Without FZR_DATA it has only the facts that it generates.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	rounds   = flag.Int("rounds", 1, "alternating turns of each contender")
	only     = flag.String("only", "", "a regular expression for the programs to time")
	peers    = flag.String("peers", "swipl,gringo,mangle", "the peers to run")
	patience = flag.Duration("patience", 8*time.Second, "how long one run may take")
	seed     = flag.Uint64("seed", 1, "for the generated facts")
)

func main() { timing.Main(run) }

func run(w timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	if _, err := timing.Run("deduce/mangle", "go", "build", "-o", w.Path("mangle"), "."); err != nil {
		return err
	}
	fmt.Println("| program | facts | contender | seconds | × swipl | × best peer | bytes per fact |\n|---|--:|---|--:|--:|--:|--:|")
	for _, p := range programs {
		if !wanted.MatchString(p.name) || p.generate == nil && os.Getenv("FZR_DATA") == "" {
			continue
		}
		contenders, err := p.prepare(w)
		if err != nil {
			return err
		}
		if err := race(p, contenders); err != nil {
			return err
		}
	}
	return nil
}

// race checks that all contenders count alike, and then times them in turn.
func race(p program, contenders []*contender) error {
	contenders = slices.DeleteFunc(contenders, func(c *contender) bool { return c.isPeer && !strings.Contains(*peers, c.name) })
	timing.ForgetPeak()
	facts, fastest := 0, patience.Seconds()
	for _, c := range contenders {
		count, err := c.count()
		switch {
		case errors.Is(err, errTooSlow):
		case err != nil:
			return err
		case c.name == "mangle" && count != facts: // it loses facts in some recursions
			c.name += fmt.Sprintf(" (finds only %d)", count)
		case facts != 0 && count != facts:
			return fmt.Errorf("%s: %s counts %d, and the others %d", p.name, c.name, count, facts)
		default:
			facts = count
		}
		if c.isPeer {
			fastest = min(fastest, c.first)
		}
	}
	for range *rounds {
		for _, c := range contenders {
			if err := c.time(fastest); err != nil {
				return err
			}
		}
	}
	for _, c := range contenders {
		bySwipl, byBest := "", ""
		least := patience.Seconds() * 1e6
		for _, peer := range contenders {
			if ratio := c.ratio(peer); peer.isPeer && ratio < least {
				least, byBest = ratio, fmt.Sprintf("%.1f", ratio)
			}
			if peer.name == "swipl" {
				bySwipl = fmt.Sprintf("%.1f", c.ratio(peer))
			}
		}
		seconds := fmt.Sprintf("%.3f", timing.Median(c.times))
		if c.first >= patience.Seconds() {
			seconds, bySwipl, byBest = fmt.Sprintf("over %.0f", c.first), "", ""
		}
		fmt.Printf("| %s | %d | %s | %s | %s | %s | %.0f |\n", p.name, facts, c.name, seconds, bySwipl, byBest, float64(c.peak)/float64(facts))
	}
	return nil
}
