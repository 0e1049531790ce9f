//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// TestServeLosesNoChange kills the server while clients change its facts. Each change moves
// a client's marker on by one and notes the step, so one that is lost or torn shows.
func TestServeLosesNoChange(t *testing.T) {
	t.Parallel()
	const clients = 4
	rounds := 4
	if os.Getenv("FZR_SLOW") != "" {
		rounds = 100
	}
	s := site{t, t.TempDir()}
	s.write(".", map[string]string{
		"token": "for-this-test",
		"m.fzr": `input client: name
input relation marker(client, step: number), done(client, step: number)
output markers = count { marker(client, _) }
output at = max { N : marker(client, N) }
output steps = count { done(client, _) }
`,
		"seed/marker.csv": "client,step\nc0,0\nc1,0\nc2,0\nc3,0\n", "seed/done.csv": "",
	})
	post := func(url, body string) (answer []byte, err error) {
		request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(body)) // the server has printed the address
		request.Header.Set("Authorization", "Bearer for-this-test")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if answer, err = io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
			t.Errorf("%s: %s", response.Status, answer)
		}
		return answer, err
	}
	var acknowledged [clients]int
	random := rand.New(rand.NewPCG(1, 1))
	for round := 0; ; round++ {
		cmd := exec.CommandContext(t.Context(), "fzr", strings.Fields("serve m.fzr --listen 127.0.0.1:0 --facts seed --store facts.db --token-file token")...)
		cmd.Dir, cmd.Stderr = s.dir, os.Stderr
		stdout, err := cmd.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, cmd.Start())
		url, err := bufio.NewReader(stdout).ReadString('\n')
		require.NoError(t, err)
		url = strings.TrimSpace(url)

		for client, last := range acknowledged {
			answer, err := post(url+"/v1/eval", fmt.Sprintf(`{"client": "c%d"}`, client))
			require.NoError(t, err)
			var held struct{ Markers, At, Steps int }
			require.NoError(t, json.Unmarshal(answer, &held))
			require.Contains(t, []int{last, last + 1}, held.At, "only the change under way may go either way")
			require.True(t, held.Markers == 1 && held.Steps == held.At, "%s", answer)
			acknowledged[client] = held.At
		}
		if round == rounds {
			require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
			require.NoError(t, cmd.Wait())
			t.Logf("%d kills, amid %v changes", rounds, acknowledged)
			return
		}
		var writing sync.WaitGroup
		started := make(chan struct{})
		begin := sync.OnceFunc(func() { close(started) })
		for client := range clients {
			writing.Go(func() {
				defer begin()
				for at := &acknowledged[client]; ; *at++ {
					change := fmt.Sprintf(`{"remove": [["marker", "c%d", %d]], "add": [["marker", "c%[1]d", %[3]d], ["done", "c%[1]d", %[3]d]]}`, client, *at, *at+1)
					if _, err := post(url+"/v1/facts", change); err != nil {
						return
					}
					begin()
				}
			})
		}
		<-started
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		writing.Wait()
	}
}

func TestServeReadsAWorkbook(t *testing.T) {
	t.Parallel()
	workbook, err := os.ReadFile("internal/tabular/testdata/plain.xlsx")
	require.NoError(t, err)
	s := site{t, t.TempDir()}
	s.write(".", map[string]string{"m.fzr": "input relation area(share: number)\noutput known = area(1.234)\n", "seed/area.xlsx": string(workbook)})
	cmd := exec.CommandContext(t.Context(), "fzr", strings.Fields("serve m.fzr --listen 127.0.0.1:0 --facts seed --sheet Sheet --seed 2")...)
	cmd.Dir, cmd.Stderr = s.dir, os.Stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	url, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	response, err := http.Post(strings.TrimSpace(url)+"/v1/eval", "", strings.NewReader("{}"))
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.JSONEq(t, `{"known": 1}`, string(answer))
}
