// Package manual describes the built-ins, the standard modules and any model's
// inputs and outputs, for `fzr doc` and the REPL's help.
package manual

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
	"github.com/fzr-lang/fzr/stdlib"
)

// Topics lists all that Lookup knows.
func Topics() []string {
	topics := stdlib.Modules()
	for _, section := range stdlib.Sections() {
		topics = append(append(topics, strings.ToLower(section.Title)), names(section)...)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

func names(section stdlib.Section) (list []string) {
	for _, entry := range section.Entries {
		list = append(list, entry.Name)
	}
	return list
}

// Index lists the standard modules, and the built-ins by their kind.
func Index() string {
	const width = 100
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "modules")
	for _, path := range stdlib.Modules() {
		sentence, _, _ := strings.Cut(lang.CommentText(module(path).Statements[0].Layout().Doc[0]), ". ")
		fmt.Fprintf(table, "  %s\t%s.\n", path, strings.TrimSuffix(sentence, "."))
	}
	_ = table.Flush() // a builder cannot fail
	for _, section := range stdlib.Sections() {
		line := " "
		fmt.Fprintln(&out, strings.ToLower(section.Title))
		for _, name := range names(section) {
			if len(line)+len(name) >= width {
				fmt.Fprintln(&out, line)
				line = " "
			}
			line += " " + name
		}
		fmt.Fprintln(&out, line)
	}
	return out.String()
}

// module returns nil if there is none.
func module(path string) *lang.File {
	text, found := stdlib.Module(path)
	if !found {
		return nil
	}
	file, _ := parser.Parse(lang.NewSource(path, text)) // the modules are tested
	return file
}

// Lookup describes a standard module, a kind of built-in, or each built-in of a
// name. It returns "" if there is none.
func Lookup(topic string) string {
	if file := module(topic); file != nil {
		return Interface(file)
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, section := range stdlib.Sections() {
		whole := strings.EqualFold(topic, section.Title)
		if whole {
			fmt.Fprintln(table, section.Usage)
		}
		for _, entry := range section.Entries {
			if whole || topic == entry.Name {
				fmt.Fprintf(table, "  %s\t%s\n", entry.Signature(), entry.Doc)
			}
		}
	}
	_ = table.Flush() // a builder cannot fail
	return out.String()
}

// Interface prints what the user of a model needs: its opening comment, and its
// params, and its inputs and outputs without how they are computed.
func Interface(file *lang.File) string {
	var shown []lang.Statement
	for i, statement := range file.Statements {
		switch s := statement.(type) {
		case *lang.Remark:
			if i == 0 {
				shown = append(shown, s)
			}
		case *lang.Relations:
			if s.Role != lang.Internal {
				shown = append(shown, s)
			}
		case *lang.Variable:
			if s.Param {
				shown = append(shown, s)
			} else if s.Role != lang.Internal {
				shown = append(shown, outline(*s))
			}
		}
	}
	var out strings.Builder
	for line := range strings.Lines(string(lang.Format(&lang.File{Statements: shown}))) {
		fmt.Fprintln(&out, lang.Printable(strings.TrimSuffix(line, "\n")))
	}
	return out.String()
}

// outline keeps the names of a variable's terms, and its default.
func outline(v lang.Variable) *lang.Variable {
	var kept []lang.Statement
	for _, item := range v.Body.Items() {
		switch item := item.(type) {
		case *lang.Term:
			kept = append(kept, &lang.Term{Name: item.Name})
		case *lang.Setting:
			if item.Name.Text == "default" {
				kept = append(kept, &lang.Setting{Name: item.Name, Value: item.Value})
			}
		}
	}
	if v.Value, v.Body, v.Inner = nil, nil, nil; kept != nil {
		v.Body = &lang.Block{Statements: kept, Inline: true}
	}
	return &v
}
