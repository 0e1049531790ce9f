// Command lab times a slider's move in fzr lab, and a change to a corner, a cell and a param,
// from the event to the end of the frame that shows its result, in headless Chromium. It saves nothing.
//
//	go run ./lab MODEL [DATA]
package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

//go:embed moves.js
var moves string

//go:embed shapes.js
var shapes string

var views = flag.String("views", "overview,explanation,rings,structure,corner,cell,param", "what to time")

func main() { timing.Main(run) }

func run(w timing.Workshop) error {
	if flag.NArg() == 0 {
		return errors.New("usage: go run ./lab MODEL [DATA]")
	}
	lab := exec.Command(w.Command(), append([]string{"lab"}, flag.Args()...)...)
	lab.Stderr = os.Stderr
	out, err := lab.StdoutPipe()
	if err := errors.Join(err, lab.Start()); err != nil {
		return err
	}
	defer func() { _ = lab.Process.Kill() }()
	url, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return err
	}
	return measure(strings.TrimSpace(url))
}

func measure(url string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	ctx, release := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1440, 1000),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	defer release()
	ctx, quit := chromedp.NewContext(ctx)
	defer quit()
	if err := chromedp.Do(ctx, chromedp.Navigate(url), chromedp.WaitVisible(chromedp.CSS(".picture svg"))); err != nil {
		return err
	}
	fmt.Printf("%-12s %8s %8s %8s\n", "view", "median", "95%", "most")
	for view := range strings.SplitSeq(*views, ",") {
		script := moves
		if slices.Contains([]string{"corner", "cell", "param"}, view) {
			script = shapes
		}
		times, err := chromedp.Run(ctx, chromedp.Evaluate[[]float64](fmt.Sprintf("(%s)(%q)", script, view), chromedp.EvalAwaitPromise))
		if err != nil {
			return err
		} else if len(times) == 0 { // the model has no such part
			continue
		}
		slices.Sort(times)
		fmt.Printf("%-12s %5.1f ms %5.1f ms %5.1f ms\n", view, timing.Median(times), times[len(times)*95/100], slices.Max(times))
	}
	return nil
}
