// Simulate prints a seeded stream of made-up payments for payments.fzr, as CSV.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"time"
)

func main() {
	count := flag.Int("n", 40, "how many payments")
	accounts := flag.Int("accounts", 6, "how many accounts make them; 0 for a new one each time")
	gap := flag.Duration("gap", 4*time.Minute, "the mean time between payments")
	seed := flag.Uint64("seed", 1, "the seed")
	flag.Parse()

	random, out := rand.New(rand.NewPCG(*seed, 0)), bufio.NewWriter(os.Stdout)
	start := time.Date(2027, 1, 8, 21, 0, 0, 0, time.UTC)
	now, countries := start, []string{"FR", "US", "de", "CA", "GB", "us", "FR", "kp"}
	fmt.Fprintln(out, "id,at,amount,opened,email,ip,card,country")
	for i := range *count {
		account := i
		if *accounts > 0 {
			account = random.IntN(*accounts)
		}
		now = now.Add(time.Duration(random.ExpFloat64() * float64(*gap)))
		at := now.Add(-time.Duration(random.IntN(30)) * time.Second) // so some come late
		domain, network := "shop.example", "192.0.2"
		switch account % 5 {
		case 3:
			domain = "Burner.example"
		case 4:
			network = "10.0.0"
		}
		fmt.Fprintf(out, "a%d,%s,%.2f,%s,user%[1]d@%[5]s,%s.%d,c%d,%s\n", account, at.Format(time.RFC3339), math.Exp(4.5+1.3*random.NormFloat64()),
			start.AddDate(0, 0, -3-account%7*20).Format(time.DateOnly), domain, network, 1+account%250, random.IntN(1+account%3), countries[account%len(countries)])
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}
