package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/fzr-lang/fzr/bench/internal/timing"
)

const connections = 16

// A service is a server of our own starting, on loopback.
type service struct {
	name, path, body, yes, no string
	command                   []string // which the address follows

	address string
	process *os.Process
	spent   []float64 // the processor's seconds for a request, in each round
}

func compareServers(w timing.Workshop, trials []trial) error {
	if _, err := timing.Run("serve", "go", "build", "-o", w.Path("opa-server"), "github.com/open-policy-agent/opa"); err != nil {
		return err
	}
	const record = `{"user":%q,"action":%q,"document":%q}`
	services := []*service{{
		name: "`opa run --server`", path: "/v1/data/drive/allowed", body: `{"input":` + record + "}", yes: `{"result":true}`, no: `{"result":false}`,
		command: []string{w.Path("opa-server"), "run", "--server", "--skip-version-check", "--log-level=error", "--optimize-store-for-read-speed", w.Path("opa"), "--addr"},
	}, {
		name: "`fzr serve`", path: "/v1/eval", body: record, yes: `{"allowed":1}`, no: `{"allowed":0}`,
		command: []string{w.Command(), "serve", modelPath, "--facts", w.Path("facts"), "--listen"},
	}}
	var contenders []timing.Contender
	for _, s := range services {
		stop, err := s.start()
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		defer stop()
		contenders = append(contenders, inRounds(trials, *requests, s.round))
	}
	times, ratios, err := timing.Race(*rounds, contenders...)
	if err != nil {
		return err
	}
	fmt.Println("\n| server | requests a second | ratio | its processor time for a request |\n|---|--:|--:|--:|")
	for i, s := range services {
		fmt.Printf("| %s | %.0f | %.1f× | %.0f µs |\n", s.name, 1/times[i], ratios[i], 1e6*timing.Median(s.spent[1:]))
	}
	return nil
}

func (s *service) start() (stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.address = free.Addr().String()
	free.Close()
	cmd := exec.Command(s.command[0], append(s.command[1:], s.address)...)
	cmd.Stderr = os.Stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.process, stop = cmd.Process, func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	for start := time.Now(); time.Since(start) < 2*time.Minute; time.Sleep(100 * time.Millisecond) {
		var conn net.Conn
		if conn, err = net.Dial("tcp", s.address); err == nil {
			return stop, conn.Close()
		}
	}
	stop()
	return nil, err
}

// round returns the seconds for a request, while each connection waits for one answer at a time.
func (s *service) round(trials []trial) (float64, error) {
	var clients sync.WaitGroup
	errs := make([]error, connections)
	before, start := s.processorTime(), time.Now()
	for i := range connections {
		clients.Go(func() { errs[i] = s.ask(trials[i*len(trials)/connections : (i+1)*len(trials)/connections]) })
	}
	clients.Wait()
	took, count := time.Since(start).Seconds(), float64(len(trials))
	s.spent = append(s.spent, (s.processorTime()-before)/count)
	return took / count, errors.Join(errs...)
}

// ask does without http.Client, which would cost as much as a server does.
func (s *service) ask(trials []trial) error {
	conn, err := net.Dial("tcp", s.address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(2 * time.Minute)); err != nil {
		return err
	}
	reader := bufio.NewReader(conn)
	for _, t := range trials {
		body := fmt.Sprintf(s.body, t.User, t.Action, t.Document)
		if _, err := fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", s.path, len(body), body); err != nil {
			return err
		}
		response, err := http.ReadResponse(reader, nil)
		if err != nil {
			return err
		}
		answer, err := io.ReadAll(response.Body)
		if answer = bytes.TrimSpace(answer); err != nil || t.allowed && string(answer) != s.yes || !t.allowed && string(answer) != s.no {
			return errors.Join(fmt.Errorf("%s answers %s to %v", s.name, answer, t), err)
		}
	}
	return nil
}

// processorTime is in seconds, and is measured only on Linux.
func (s *service) processorTime() (seconds float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Pid))
	if err != nil {
		return 0
	}
	for _, field := range strings.Fields(string(stat))[13:15] { // the user's and the system's hundredths
		ticks, _ := strconv.ParseFloat(field, 64)
		seconds += ticks / 100
	}
	return seconds
}
