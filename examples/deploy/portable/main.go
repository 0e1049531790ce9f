// Portable reads lines of two ratings, for service and food, and prints a tip for each.
// It builds for any system that Go does, with no C compiler.
package main

//go:generate fzr build ../../tipper/tipper.fzr -o tipper

import (
	"bufio"
	"fmt"
	"log"
	"os"

	"example.com/portable/tipper"
)

func main() {
	log.SetFlags(0)
	lines := bufio.NewScanner(os.Stdin)
	for n := 1; lines.Scan(); n++ {
		var in tipper.Input
		if _, err := fmt.Sscanln(lines.Text(), &in.Service, &in.Food); err != nil {
			log.Fatalf("line %d is not two numbers: %v", n, err)
		}
		out, err := tipper.Eval(in)
		if err != nil {
			log.Fatalf("line %d: %v", n, err)
		}
		if _, err := fmt.Println(out.Tip); err != nil {
			log.Fatal(err)
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
