package conformance_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// sendToServer starts fzr serve, and posts each record to /v1/eval.
func sendToServer(t *testing.T, s *suite, records []*record) (answers []answer) {
	var stderr strings.Builder
	cmd := command(t, s.dir, s.args("serve", "--listen", "127.0.0.1:0")...)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		require.Error(t, cmd.Wait())
		return slices.Repeat([]answer{{refusal: stderr.String()}}, len(records))
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	for _, r := range records {
		response, err := http.Post(strings.TrimSpace(address)+"/v1/eval", "application/json", strings.NewReader(r.text))
		require.NoError(t, err)
		var object map[string]any
		require.NoError(t, json.NewDecoder(response.Body).Decode(&object))
		require.NoError(t, response.Body.Close())
		if delete(object, "id"); response.StatusCode == http.StatusOK {
			answers = append(answers, answer{exact: object})
		} else {
			answers = append(answers, answer{refusal: asText(object["error"])})
		}
	}
	return answers
}
