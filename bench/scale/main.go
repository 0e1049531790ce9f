// Command scale times each feature through each interface, on seeded random inputs:
// a small one, a large one, and one of ten times that. It prints each whole process's
// seconds, and how its CPU time and memory grew with the last step.
//
//	cd bench && go run ./scale [-only 'rules: (check|fmt)']
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	only   = flag.String("only", "", "a regular expression for the rows, as in `subject: job`")
	rounds = flag.Int("rounds", 1, "runs of each job, of which the median counts")
	seed   = flag.Uint64("seed", 1, "for the inputs")
	keep   = flag.String("keep", "", "copy the inputs to this new folder")
	door   = flag.Bool("door", false, "load a model through the Go API, and exit")
)

func main() {
	flag.Parse()
	run := func() error { return timing.InWorkshop(timeAll) }
	if *door {
		run = func() error { return frontDoor(flag.Arg(0)) }
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func timeAll(w timing.Workshop) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	fmt.Println("| job | small | large | ten times | CPU growth | MB at ten times | its growth |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, s := range subjects {
		err = errors.Join(err, s.time(w, wanted))
	}
	if *keep != "" {
		err = errors.Join(err, os.CopyFS(*keep, os.DirFS(w.Dir)))
	}
	return err
}

func (s subject) time(w timing.Workshop, wanted *regexp.Regexp) error {
	var folders []string
	for _, j := range s.jobs {
		if !wanted.MatchString(s.name + ": " + j.name) {
			continue
		}
		if folders == nil {
			var err error
			if folders, err = s.prepare(w); err != nil {
				return err
			}
			fmt.Printf("| **%s** | **%d** | **%d** | **%d** | | | |\n", s.name, s.small, s.large, 10*s.large)
		}
		var costs []cost
		for _, folder := range folders {
			c, err := measure(w, folder, j.command, *rounds)
			if err != nil {
				return err
			}
			costs = append(costs, c)
		}
		small, large, tenfold := costs[0], costs[1], costs[2]
		fmt.Printf("| %s | %.3f | %.3f | %.3f | %.1f× | %.0f | %.1f× |\n",
			j.name, small.seconds, large.seconds, tenfold.seconds, tenfold.cpu/large.cpu, tenfold.megabytes, tenfold.megabytes/large.megabytes)
	}
	return nil
}

// prepare returns a folder of inputs for each size.
func (s subject) prepare(w timing.Workshop) (folders []string, err error) {
	for _, size := range []int{s.small, s.large, 10 * s.large} {
		folder := fmt.Sprint(strings.Fields(s.name)[0], size)
		for name, text := range s.files(rand.New(rand.NewPCG(*seed, 9)), size) {
			if err := w.Write(folder+"/"+name, text); err != nil {
				return nil, err
			}
		}
		for _, command := range s.setUp {
			if _, err := measure(w, folder, command, 1); err != nil {
				return nil, err
			}
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

type cost struct{ seconds, cpu, megabytes float64 }

// measure runs a command line in a folder, where it finds fzr and this program as door.
// GNU time gives the memory: a child of this program would count this one's as its own.
func measure(w timing.Workshop, folder, command string, rounds int) (cost, error) {
	self, err := os.Executable()
	if err != nil {
		return cost{}, err
	}
	var seconds, cpu, megabytes []float64
	for range rounds {
		var stderr bytes.Buffer
		cmd := exec.Command("/usr/bin/time", "-f", "%M", "sh", "-c", strings.Replace(command, "door ", self+" -door ", 1))
		cmd.Dir, cmd.Stderr, cmd.Env = w.Path(folder), &stderr, append(os.Environ(), "PATH="+w.Dir+":"+os.Getenv("PATH"))
		start := time.Now()
		if err := cmd.Run(); err != nil {
			return cost{}, fmt.Errorf("%s in %s: %w\n%.2000s", command, folder, err, &stderr)
		}
		seconds, cpu = append(seconds, time.Since(start).Seconds()), append(cpu, (cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds())
		var kilobytes float64
		lines := strings.Fields(stderr.String())
		if _, err := fmt.Sscan(lines[len(lines)-1], &kilobytes); err != nil {
			return cost{}, err
		}
		megabytes = append(megabytes, kilobytes/1024)
	}
	return cost{timing.Median(seconds), timing.Median(cpu), timing.Median(megabytes)}, nil
}
