package repl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/complete"
	"github.com/fzr-lang/fzr/cmd/fzr/internal/manual"
	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/lint"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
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
		{"step", "[INPUT = VALUE, …]", "evaluate a record, and remember it for previous; add: for N steps", (*Session).step},
		{"reset", "", "forget the records that were stepped", (*Session).reset},
		{"list", "[TEXT]", "the model's lines, or those that hold the text", (*Session).list},
		{"replace", "[LINE] STATEMENT", "change a line's statement, or a variable's declaration", (*Session).replace},
		{"remove", "LINE | VARIABLE", "take a statement out", (*Session).remove},
		{"undo", "", "take back the last change to the model", (*Session).undo},
		{"check", "", "find gaps, and rules that are suspect", (*Session).check},
		{"test", "", "run the model's tests", (*Session).test},
		{"prove", "", "decide the model's promises", (*Session).promises},
		{"diff", "[FILE]", "what the model does otherwise than a file, or than when it was saved", (*Session).diff},
		{"reach", "CONDITION [by INPUT, …]", "the smallest change to the inputs that meets a condition", (*Session).reach},
		{"train", "FILE [for COLUMN]", "fit the model to data; undo takes it back. Or: FILE to minimise VARIABLE for N steps", (*Session).train},
		{"induce", "FILE for COLUMN", "replace the model by one made from data; undo takes it back", (*Session).induce},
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

const introduction = `Type any of these:
  service = 2, food = 1	sets inputs, and shows the outputs
  {"service": 2, "food": 1}	does so with a whole record in JSON, facts included
  service is poor or tip > 10	evaluates a condition or any expression
  path(a, X)	answers a question about relations
  input food 0..10 { bad, good }	adds a declaration, a rule, a table or a test

Commands, with a colon before them if a variable has the same name:
`

func (s *Session) help(topic string) error {
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	if topic == "" {
		fmt.Fprint(table, introduction)
	}
	found := topic == ""
	for _, c := range commands() {
		if topic == "" || topic == c.name {
			fmt.Fprintf(table, "  %s %s\t%s\n", c.name, c.argument, c.doc)
			found = true
		}
	}
	if text := manual.Lookup(topic); text != "" {
		fmt.Fprint(table, text)
		found = true
	}
	if !found {
		return lang.Diagnostics{lang.Errorf(lang.Pos{}, "undefined", "there is no help on %s", topic).Suggest(topic, helpTopics())}
	}
	if topic == "" {
		fmt.Fprintf(table, "\nTopics: %s, or the name of a built-in or a standard module\n", strings.Join(sectionTitles(), ", "))
	}
	return table.Flush()
}

func sectionTitles() (titles []string) {
	for _, section := range stdlib.Sections() {
		titles = append(titles, strings.ToLower(section.Title))
	}
	return titles
}

func builtinNames() (list []string) {
	for _, section := range stdlib.Sections() {
		for _, entry := range section.Entries {
			list = append(list, entry.Name)
		}
	}
	return list
}

func helpTopics() []string {
	return append(manual.Topics(), commandNames()...)
}

// complete returns the word at the end of a text, and the words that it may begin.
func (s *Session) complete(text string) (begun string, candidates []string) {
	before, begun := complete.Split(text)
	candidates = slices.DeleteFunc(s.wordsAfter(before), func(word string) bool { return !strings.HasPrefix(word, begun) })
	slices.Sort(candidates)
	return begun, slices.Compact(candidates)
}

func (s *Session) wordsAfter(text string) (words []string) {
	switch command := strings.TrimSpace(text); {
	case command == ":":
		return commandNames()
	case command == "help" || command == ":help":
		return helpTopics()
	case command == "":
		words = slices.Concat(commandNames(), names(s.model.Variables), stdlib.Functions.Names())
	case slices.Contains(commandNames(), strings.TrimPrefix(command, ":")):
		text = "(" // what follows a command is read as an expression
	}
	if place, found := parser.CursorAfter(text); found {
		for _, item := range complete.At(place, compiler.Resolve(s.model.File)) {
			words = append(words, item.Word)
		}
	}
	return words
}

func (s *Session) train(argument string) error {
	if argument == "" || argument == "-" {
		return errors.New("name a data file, as in: train dinners.csv")
	}
	if _, err := compiler.Compile(s.file); err != nil { // the session's own model may have placeholders
		return err
	}
	lesson, err := lessonOf(argument)
	if err != nil {
		return err
	}
	return s.learn(s.model, lesson)
}

func (s *Session) induce(argument string) error {
	path, column, _ := strings.Cut(argument, " for ")
	if path == "-" || column == "" {
		return errors.New("name a data file and the column to predict, as in: induce dinners.csv for tip")
	}
	return s.learn(nil, Lesson{Path: unquoted(path), Column: unquoted(column)})
}

func (s *Session) learn(model *plan.Model, lesson Lesson) error {
	if s.Train == nil {
		return errors.New("this session cannot read data")
	}
	result, err := s.Train(s.ctx, model, lesson)
	if err != nil {
		return err
	}
	if len(result.Side) > 0 {
		return errors.New("the trained model needs a side file, which only the commands fzr train and fzr induce write")
	}
	if err := s.change(result.Model.File.Statements); err != nil {
		return err
	}
	for _, note := range result.Notes {
		s.say("%s", note)
	}
	s.afterChange()
	return nil
}
