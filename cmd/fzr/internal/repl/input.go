package repl

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/reeflective/readline"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/parser"
)

// Converse reads entries from the terminal until the user leaves.
func (s *Session) Converse() error {
	shell := s.newShell()
	s.say("fzr: type help, or quit to leave")
	for warned := false; ; {
		entry, err := shell.Readline()
		switch {
		case errors.Is(err, readline.ErrInterrupt):
			continue
		case errors.Is(err, io.EOF):
			s.ended = true
		case err != nil:
			return err
		default:
			s.enterAll(entry)
		}
		if s.ended && (warned || !s.unsaved()) {
			return nil
		}
		if warned, s.ended = s.ended, false; warned {
			s.say("the model has unsaved changes: save them, or quit again")
		}
	}
}

// enterAll takes what the editor returned, which a paste may have made many entries.
func (s *Session) enterAll(text string) {
	_ = s.enterLines(strings.NewReader(text), func(entry string, _ int) { s.enter(entry, "") }) // a string cannot fail to be read
}

func (s *Session) newShell() *readline.Shell {
	shell := readline.NewShell()
	shell.Prompt.Primary(func() string { return "fzr> " })
	shell.Prompt.Secondary(func() string { return "...  " })
	shell.AcceptMultiline = func(line []rune) bool {
		// An empty line gives up on an entry, or two do where braces may hold one.
		entry := string(line)
		return strings.HasSuffix(entry, "\n") && !continues(entry, "") || strings.HasSuffix(entry, "\n\n") || !s.unfinished(entry)
	}
	shell.Completer = func(line []rune, cursor int) readline.Completions {
		begun, candidates := s.complete(string(line[:cursor]))
		completions := readline.CompleteValues(candidates...)
		completions.PREFIX = begun
		return completions
	}
	// Without a place for it, history lasts as long as the session.
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(cache, "fzr"), 0o700) == nil {
		shell.History.AddFromFile("history", filepath.Join(cache, "fzr", "history"))
	}
	return shell
}

// Script carries out the entries of a stream, and reports whether all of them
// succeeded. It goes on after one that fails.
func (s *Session) Script(r io.Reader) (ok bool, err error) {
	ok = true
	err = s.enterLines(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), func(entry string, line int) {
		ok = s.enter(entry, fmt.Sprintf("line %d: ", line)) && ok
	})
	return ok, err
}

// enterLines cuts a stream into entries, each as soon as it is complete.
func (s *Session) enterLines(r io.Reader, enter func(entry string, line int)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, lang.MaxSourceSize)
	var entry strings.Builder
	start := 0
	finish := func() {
		if entry.Len() > 0 {
			enter(entry.String(), start)
		}
		entry.Reset()
	}
	for number := 1; !s.ended && lines.Scan(); number++ {
		line := lines.Text()
		if entry.Len() > 0 && !continues(entry.String(), line) {
			finish()
		}
		if entry.Len() == 0 {
			start = number
		}
		if entry.WriteString(line + "\n"); entry.Len() > lang.MaxSourceSize {
			return errTooLong
		}
		// To read a long block again for each of its lines would take quadratic time.
		const long = 4096
		mayEnd := entry.Len() < long || number == start || strings.Contains(line, "}") || !strings.Contains(entry.String(), "{")
		if mayEnd && !s.unfinished(entry.String()) {
			finish()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errTooLong
	}
	finish()
	return lines.Err()
}

var errTooLong = fmt.Errorf("an entry is limited to %d MB", lang.MaxSourceSize>>20)

// unfinished reports whether an entry needs another line.
func (s *Session) unfinished(entry string) bool {
	name, argument, isCommand := s.splitCommand(entry)
	if isCommand {
		return (name == "replace" || name == "step") && parser.Unfinished(argument)
	}
	return parser.Unfinished(entry)
}

// continues reports whether a line can belong to an unfinished entry, so that a
// forgotten bracket or `then` does not swallow the rest of a script.
func continues(entry, line string) bool {
	line = strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(line, ":") && firstWord(line[1:]) != "":
		return false
	case strings.Contains(entry, "{") || strings.Contains(entry, "/*"):
		return true
	case line == "":
		return false
	case strings.HasSuffix(strings.TrimSpace(entry), ",") || strings.HasPrefix(line, "//"):
		return true
	}
	joined := entry + strings.TrimSuffix(line, "{")
	_, statementErr := parser.Parse(typed(joined))
	_, listErr := parser.ParseList(typed(joined))
	return failsOnlyAtEnd(statementErr) || failsOnlyAtEnd(listErr)
}

func failsOnlyAtEnd(err error) bool {
	faults, failed := errors.AsType[lang.Diagnostics](err)
	return !failed || faults[0].Pos.Start == faults[0].Pos.End && faults[0].Pos.Line() > 1
}
