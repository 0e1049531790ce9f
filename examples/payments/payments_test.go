package payments_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/conformance/gentest"
)

type payment struct {
	id, email, ip, card, country string
	cents                        int
	at, opened                   time.Time
}

// screen is the model, written naively. It sees every payment that was answered.
func screen(p payment, answered []payment, paris *time.Location) string {
	burst, cents, cards := 1, p.cents, map[string]bool{p.card: true}
	for _, q := range answered {
		ago := p.at.Sub(q.at)
		if q.id == p.id && ago < -10*time.Minute {
			return "refused"
		} else if q.id != p.id || ago < 0 || ago >= 24*time.Hour {
			continue
		}
		if cents += q.cents; ago < time.Hour {
			cards[q.card] = true
		}
		if ago < 10*time.Minute {
			burst++
		}
	}
	country, verdict, fee := strings.ToUpper(p.country), "allow none", 100
	switch {
	case country == "KP":
		verdict = "deny sanctioned"
	case burst >= 4:
		verdict = "deny velocity"
	case len(cards) >= 3:
		verdict = "review many cards"
	case cents > 200000 && p.at.Sub(p.opened) <= 30*24*time.Hour:
		verdict = "review new and large"
	case cents >= 10000 && p.email != "a@shop.example":
		verdict = "review throwaway address"
	}
	switch day := p.at.In(paris).Weekday(); {
	case p.ip == "ten":
		return "refused"
	case p.ip == "10.2.3.4":
		fee = 0
	case country == "US" || country == "CA":
		fee = (29*p.cents+500)/1000 + 30
	case day == time.Saturday || day == time.Sunday:
		fee = 200
	}
	return fmt.Sprintf("%.2f %s %.2f", float64(cents)/100, verdict, float64(fee)/100)
}

func TestARandomStreamAgreesWithANaiveOracle(t *testing.T) {
	paris, err := time.LoadLocation("Europe/Paris")
	require.NoError(t, err)
	model, err := fzr.Load("payments.fzr")
	require.NoError(t, err)
	random, now, session := rand.New(rand.NewPCG(1, 1)), time.Date(2027, 3, 20, 0, 0, 0, 0, time.UTC), model.NewSession()
	oneOf := func(words ...string) string { return words[random.IntN(len(words))] }
	var answered []payment
	var records []fzr.Record
	var want strings.Builder
	for i := range 3000 {
		now = now.Add(time.Duration(random.IntN(1+i/100%3*12)) * time.Minute)
		p := payment{
			id: fmt.Sprint(i/200 + random.IntN(9)), cents: 1 + 2*random.IntN(15000), // odd, so that no fee is a tie
			at: now.Add(-time.Duration(random.IntN(2)*random.IntN(13)) * time.Minute), opened: now.AddDate(0, 0, -1-random.IntN(60)),
			email: oneOf("a@shop.example", "a@shop.example", "b@BURNER.example", "12345678@shop.example"),
			ip:    oneOf("10.2.3.4", "192.0.2.7", "192.0.2.8", "2001:db8::1", "11.0.0.1", "ten"),
			card:  oneOf("c1", "c1", "c1", "c2", "c3"), country: oneOf("FR", "de", "us", "CA", "GB", "kp"),
		}
		record := fzr.Record{
			"id": p.id, "amount": float64(p.cents) / 100, "at": p.at, "opened": p.opened, "email": p.email, "ip": p.ip, "card": p.card, "country": p.country,
		}
		answer, got := screen(p, answered, paris), "refused"
		if out, err := session.Step(record); err == nil {
			got, answered = fmt.Sprintf("%.2f %s %s %.2f", out["spent"], out["verdict"], out["reason"], out["fee"]), append(answered, p)
		}
		require.Equal(t, answer, got, "record %d", i)
		records = append(records, record)
		want.WriteString(answer + "\n")
	}
	for _, outcome := range []string{"refused", "sanctioned", "velocity", "many cards", "new and large", "throwaway", "none"} {
		require.Contains(t, want.String(), outcome)
	}

	dir := t.TempDir()
	files, err := model.Generate(t.Context(), "payments")
	require.NoError(t, err)
	for _, file := range files {
		gentest.Write(t, filepath.Join(dir, "payments", file.Name), file.Content)
	}
	text, err := json.Marshal(records)
	require.NoError(t, err)
	driver, err := os.ReadFile("testdata/driver.go.txt")
	require.NoError(t, err)
	gentest.Write(t, filepath.Join(dir, "records.json"), text)
	gentest.Write(t, filepath.Join(dir, "main.go"), driver)
	gentest.Write(t, filepath.Join(dir, "go.mod"), []byte("module generated\n\ngo 1.21\n"))
	require.Equal(t, want.String(), string(gentest.Go(t, dir, nil, "run", ".")))

	saved, err := os.ReadFile(filepath.Join(dir, "payments.state"))
	require.NoError(t, err)
	own, err := session.MarshalBinary()
	require.NoError(t, err)
	require.Equal(t, own, saved)
}
