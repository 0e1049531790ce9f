// Command process measures process networks with their default settings: accuracy
// and training time on public series, speed beside nearest-neighbour DTW, and how
// training grows with the number of series. Run it in bench/, with FZR_DATA set.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	seeds  = flag.Int("seeds", 5, "networks to train on each set")
	rounds = flag.Int("rounds", 3, "of each race; 0 for none")
	most   = flag.Int("most", 100_000, "generated series to train on; 0 for none")
)

type workshop struct{ timing.Workshop }

func main() {
	flag.Parse()
	if err := timing.InWorkshop(run); err != nil {
		log.Fatal(err)
	}
}

func run(in timing.Workshop) error {
	w := workshop{in}
	if data := os.Getenv("FZR_DATA"); data == "" {
		fmt.Println("FZR_DATA is not set, so the public series are left out")
	} else if err := w.public(filepath.Join(data, "series")); err != nil {
		return err
	}
	return w.growth()
}
