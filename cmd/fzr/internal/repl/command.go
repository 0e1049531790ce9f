package repl

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/lang"
)

type command struct {
	name, argument, doc string
	run                 func(s *Session, argument string) error
}

// commands lists them in the order of the help.
func commands() []command {
	return []command{
		{"show", "", "the inputs and the outputs", (*Session).show},
		{"explain", "[VARIABLE | ATOM]", "why each variable has its value, or an atom's proof", (*Session).explain},
		{"why", "VARIABLE | ATOM", "follow a variable back through all that it rests on", (*Session).why},
		{"unset", "[INPUT, …]", "make inputs absent, or all of them", (*Session).unset},
		{"step", "[INPUT = VALUE, …]", "evaluate a record, and remember it for previous", (*Session).step},
		{"reset", "", "forget the records that were stepped", (*Session).reset},
		{"list", "[TEXT]", "the model's lines, or those that hold the text", (*Session).list},
		{"replace", "[LINE] STATEMENT", "change a line's statement, or a variable's declaration", (*Session).replace},
		{"remove", "LINE | VARIABLE", "take a statement out", (*Session).remove},
		{"undo", "", "take back the last change to the model", (*Session).undo},
		{"check", "", "find gaps, and rules that are suspect", (*Session).check},
		{"test", "", "run the model's tests", (*Session).test},
		{"train", "FILE [for COLUMN]", "fit the model to data; undo takes it back", (*Session).train},
		{"load", "FILE", "change to another model", (*Session).reload},
		{"reload", "", "read the file again", (*Session).reload},
		{"save", "[FILE]", "write the model as .fzr text", (*Session).save},
		{"help", "[TOPIC]", "this text, or the built-ins", (*Session).help},
		{"quit", "", "leave, as exit and Ctrl-D do", (*Session).quit},
	}
}

func commandNames() (list []string) {
	for _, c := range commands() {
		list = append(list, c.name)
	}
	return list
}

// splitCommand recognises `:name argument`. The colon may be left out where the
// name could not be meant as a variable, a relation or a keyword.
func (s *Session) splitCommand(entry string) (name, argument string, ok bool) {
	entry, marked := strings.CutPrefix(strings.TrimSpace(entry), ":")
	name = firstWord(entry)
	argument = strings.TrimSpace(entry[len(name):])
	if marked {
		return name, argument, firstWord(entry) != "" || !strings.HasPrefix(entry, "-")
	}
	isStatement := strings.HasPrefix(argument, "(") || strings.HasPrefix(argument, ":-") || name == "test" && argument != ""
	known := name == "exit" || slices.Contains(commandNames(), name)
	return name, argument, known && !isStatement && s.model.Named[name] == nil
}

func (s *Session) command(name, argument string) error {
	if name == "exit" {
		name = "quit"
	}
	for _, c := range commands() {
		switch {
		case c.name != name:
		case c.argument == "" && argument != "", c.argument != "" && !strings.HasSuffix(c.argument, "]") && argument == "":
			return fmt.Errorf("it reads: %s", strings.TrimSpace(c.name+" "+c.argument))
		default:
			return c.run(s, argument)
		}
	}
	return lang.Diagnostics{lang.Errorf(lang.Pos{}, "undefined", "there is no command :%s", name).Suggest(name, commandNames())}
}

func (s *Session) check(string) error {
	model, err := compiler.Compile(s.file)
	if err != nil {
		return err
	}
	if warnings := lint.Check(model); len(warnings) > 0 {
		_, err = fmt.Fprintln(s.out, warnings)
		return err
	}
	s.say("nothing is suspect")
	return nil
}

func (s *Session) test(string) error {
	if len(s.model.Tests) == 0 {
		return errors.New(`there are no tests; write one as: test "title" { given x = 1 expect y = 2 }`)
	}
	var failures lang.Diagnostics
	passed := 0
	for _, test := range s.model.Tests {
		found := s.program.Test(test)
		if failures = append(failures, found...); len(found) == 0 {
			passed++
		}
	}
	s.say("%d passed, %d failed", passed, len(s.model.Tests)-passed)
	return failures.Err()
}

func (s *Session) quit(string) error {
	s.ended = true
	return nil
}
