package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fzr-lang/fzr/internal/kernel/safefile"
)

// After a signal, a command has a moment to stop by itself, and is then ended wherever it is.
// So a step that watches no context stops too. One that has work to keep gets longer.
const timeToStop, timeToWindUp = 250 * time.Millisecond, time.Minute

var windsUp atomic.Bool

// windUpOnSignal says that from now on the command has work to keep after a signal.
func windUpOnSignal() { windsUp.Store(true) }

// errCtrlC is the cause of a context that SIGINT has ended.
var errCtrlC = fmt.Errorf("%w by Ctrl-C", context.Canceled)

// watchSignals returns a context that the first signal ends. A later one ends the program.
func watchSignals() context.Context {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as nohup has it
		endings = append(endings, syscall.SIGHUP)
	}
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, endings...)
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		if <-caught == os.Interrupt {
			cancel(errCtrlC)
		}
		cancel(nil)
		time.Sleep(timeToStop) // and timeout(1) sends its signal twice
		if len(caught) > 0 {
			<-caught
		}
		if windsUp.Load() {
			select {
			case <-caught:
			case <-time.After(timeToWindUp):
			}
		}
		safefile.Abandon()
		fmt.Fprintln(os.Stderr, "fzr: interrupted")
		os.Exit(endInterrupted(ctx))
	}()
	return ctx
}

func byCtrlC(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errCtrlC) }

// endInterrupted raises Ctrl-C again, since a shell leaves a loop only if the signal has
// killed its command. It returns the exit code where that is not so, as on Windows.
func endInterrupted(ctx context.Context) int {
	if self, err := os.FindProcess(os.Getpid()); err == nil && byCtrlC(ctx) {
		if signal.Reset(os.Interrupt); self.Signal(os.Interrupt) == nil {
			time.Sleep(timeToStop) // it may arrive on another thread, or be ignored
		}
	}
	return int(errInterrupted)
}

// unlessInterrupted waits for work only until the context ends. The program must then end too.
func unlessInterrupted[T any](ctx context.Context, work func() (T, error)) (result T, err error) {
	var made T
	done := make(chan error, 1)
	go func() {
		var err error
		made, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return made, err
	case <-ctx.Done():
		return result, ctx.Err()
	}
}
