package repl

import (
	"errors"
	"strings"

	"github.com/fzr-lang/fzr/internal/prove"
	"github.com/fzr-lang/fzr/lang"
)

func (s *Session) promises(string) error {
	if len(s.model.Promises) == 0 {
		return errors.New(`there are no promises; write one as: promise "title" { given x > 1 expect y <= 2 }`)
	}
	for result := range prove.All(s.ctx, s.model, prove.DefaultBoxes, prove.DefaultPatience) {
		s.say("%s: promise %q\n  %s", result.Verdict, result.Promise.Name, lang.Printable(result.Reason))
		records, _ := result.Records()
		for _, record := range records {
			s.say("    %s", lang.Printable(strings.Join(prove.Arguments(s.model, record), ", ")))
		}
	}
	return nil
}
