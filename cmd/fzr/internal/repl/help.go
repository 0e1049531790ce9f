package repl

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/manual"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/stdlib"
)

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
