package repl

import (
	"errors"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
)

// train takes `FILE`, or `FILE for COLUMN`.
func (s *Session) train(argument string) error {
	if argument == "" || argument == "-" {
		return errors.New("name a data file, as in: train dinners.csv")
	}
	if s.Train == nil {
		return errors.New("this session cannot read data")
	}
	if _, err := compiler.Compile(s.file); err != nil { // the session's own model may have placeholders
		return err
	}
	path, column, _ := strings.Cut(argument, " for ")
	result, err := s.Train(s.ctx, s.model, unquoted(path), unquoted(column))
	if err != nil {
		return err
	}
	if len(result.Side) > 0 {
		return errors.New("the trained model needs a side file, which only fzr train writes")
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
