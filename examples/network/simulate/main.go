// Command simulate prints seeded runs of a network with faults, as JSON Lines.
//
//	go run ./examples/network/simulate -o history.jsonl
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/fzr-lang/fzr/examples/internal/site"
)

func main() {
	runs, seed := flag.Uint("runs", 4000, "how many"), flag.Uint64("seed", 1, "for the draws")
	path := flag.String("o", "", "write this file, and not to stdout")
	flag.Parse()
	out := &bytes.Buffer{}
	for _, run := range site.Runs(*seed, int(*runs)) {
		if err := json.NewEncoder(out).Encode(run); err != nil {
			log.Fatal(err)
		}
	}
	if *path == "" {
		fmt.Print(out)
	} else if err := os.WriteFile(*path, out.Bytes(), 0o666); err != nil {
		log.Fatal(err)
	}
}
