// Command scale times each feature through each interface, on seeded random inputs:
// a small one, a large one, and one of ten times that. It prints each whole process's
// seconds, and how its CPU time and memory grew with the last step.
//
//	cd bench && go run ./scale [-only 'rules: (check|fmt)'] [-skip 'go build']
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
	"slices"
	"strings"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

var (
	only   = flag.String("only", "", "a regular expression for the rows, as in `subject: job`")
	skip   = flag.String("skip", "^$", "one for the rows to leave out")
	limit  = flag.Duration("limit", time.Minute, "after which a job has failed")
	rounds = flag.Int("rounds", 1, "runs of each job, of which the median counts")
	seed   = flag.Uint64("seed", 1, "for the inputs")
	keep   = flag.String("keep", "", "copy the inputs to this new folder")
	door   = flag.Bool("door", false, "do one job as a Go program would, and exit")
)

func main() {
	flag.Parse()
	if *door {
		doors[flag.Arg(0)](flag.Args()[1:])
	} else {
		must(timing.InWorkshop(timeAll))
	}
}

// must ends the process after a failure.
func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func timeAll(w timing.Workshop) error {
	taken, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	skipped, err := regexp.Compile(*skip)
	if err != nil {
		return err
	}
	wanted := func(row string) bool { return taken.MatchString(row) && !skipped.MatchString(row) }
	fmt.Println("| job | small | large | ten times | its CPU seconds | their growth | its MB | their growth |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, s := range slices.Concat(subjects, decisions, shared, learning) {
		err = errors.Join(err, s.time(w, wanted))
	}
	if *keep != "" {
		err = errors.Join(err, os.CopyFS(*keep, os.DirFS(w.Dir)))
	}
	return err
}

func (s subject) time(w timing.Workshop, wanted func(row string) bool) (failures error) {
	jobs := slices.DeleteFunc(slices.Clone(s.jobs), func(j job) bool { return !wanted(s.name + ": " + j.name) })
	if len(jobs) == 0 {
		return nil
	}
	folders, err := s.prepare(w)
	if err != nil {
		return err
	}
	fmt.Printf("| **%s** | **%d** | **%d** | **%d** | | | | |\n", s.name, s.small, s.large, 10*s.large)
	for _, j := range jobs {
		failures = errors.Join(failures, j.time(w, folders))
	}
	return failures
}

func (j job) time(w timing.Workshop, folders []string) error {
	var costs []cost
	for _, folder := range folders {
		c, err := measure(w, folder, j.command, *rounds)
		if err != nil {
			return err
		}
		costs = append(costs, c)
	}
	small, large, tenfold := costs[0], costs[1], costs[2]
	fmt.Printf("| %s | %.3f | %.3f | %.3f | %.2f | %.1f× | %.0f | %.1f× |\n",
		j.name, small.seconds, large.seconds, tenfold.seconds, tenfold.cpu, tenfold.cpu/large.cpu, tenfold.megabytes, tenfold.megabytes/large.megabytes)
	return nil
}

// prepare returns a folder of inputs for each size.
func (s subject) prepare(w timing.Workshop) (folders []string, err error) {
	for _, size := range []int{s.small, s.large, 10 * s.large} {
		folder := fmt.Sprint(strings.ReplaceAll(s.name, " ", "_"), size)
		inputs := s.files(rand.New(rand.NewPCG(*seed, 9)), size)
		if model, ok := inputs["model.fzr"]; ok {
			inputs["editor.rpc"] = editing(model)
		}
		for name, text := range inputs {
			if err := w.Write(folder+"/"+name, strings.Replace(text, "generated/FOLDER", "generated/"+folder, 1)); err != nil {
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
		cmd := exec.Command("/usr/bin/time", "-f", "%M", "timeout", "--kill-after=1", fmt.Sprint(limit.Seconds()), "sh", "-c", strings.Replace(command, "door ", self+" -door ", 1))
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
