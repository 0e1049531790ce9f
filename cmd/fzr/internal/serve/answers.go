package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/fzr-lang/fzr"
)

const (
	usualAnswers, maxAnswers = 1000, 100_000
	maxQuestion              = 4096 // bytes, since planning one cannot be cut short
)

func (s *Server) eval(ctx context.Context, c *call) (outputs []byte, err error) {
	if c.stateful {
		s.series.Lock() // until it is logged, so that a replay has the same order
		defer s.series.Unlock()
		if err := errors.Join(ctx.Err(), s.series.failure); err != nil {
			return nil, err
		}
		c.edition, s.series.unsaved = s.current.Load(), true
		outputs, err = s.series.session.StepJSON(ctx, c.body)
	} else {
		outputs, err = c.model.EvalJSONContext(ctx, c.body)
	}
	if errors.Is(err, fzr.ErrNoValue) {
		c.header.Set("Fzr-Incomplete", strconv.QuoteToASCII(err.Error()))
	} else if err != nil {
		return nil, err
	}
	return outputs, s.logDecision(c, outputs)
}

// In JSON, the ends of lines stand only between tokens.
var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

// logDecision writes the record with one more member, which fzr run passes over.
func (s *Server) logDecision(c *call, outputs []byte) error {
	if s.decisions == nil {
		return nil
	}
	line := []byte{'{'}
	gjson.ParseBytes(c.body[bytes.IndexByte(c.body, '{'):]).ForEach(func(name, value gjson.Result) bool {
		if name.Str != "fzr_decision" { // as in a line of the log that is asked again
			line = fmt.Appendf(line, "%s:%s,", name.Raw, oneLine.Replace(value.Raw))
		}
		return true
	})
	line = fmt.Appendf(line, `"fzr_decision":{"time":%q,"model":%q,"outputs":%s}}`+"\n", time.Now().UTC().Format(time.RFC3339Nano), c.digest, outputs)
	if _, err := s.decisions.Write(line); err != nil {
		return s.failed("the decision could not be logged", err)
	}
	return nil
}

func (s *Server) explain(ctx context.Context, c *call) ([]byte, error) {
	why, err := s.preview(ctx, c)
	if err != nil {
		return nil, err
	}
	return json.Marshal(map[string]any{"explanation": why, "text": why.String()})
}

// members takes a request apart. A member that is misspelt or stands twice would be lost, and so is an error.
func members(body []byte, into map[string]*json.RawMessage, shape string) (err error) {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); !json.Valid(body) || body[0] != '{' {
		return refusef(http.StatusBadRequest, "the request is one JSON object, such as %s", shape)
	}
	gjson.ParseBytes(body).ForEach(func(name, value gjson.Result) bool {
		if to := into[name.Str]; to == nil {
			err = refusef(http.StatusBadRequest, "%.60q is no member of a request such as %s", name.Str, shape)
		} else if *to != nil {
			err = refusef(http.StatusBadRequest, "%q stands twice", name.Str)
		} else if value.Type != gjson.Null {
			*to = json.RawMessage(value.Raw)
		}
		return err == nil
	})
	return err
}

func query(ctx context.Context, c *call) ([]byte, error) {
	const shape = `{"query": "readable", "record": {"user": "ann"}, "limit": 100}`
	var text, record, most json.RawMessage
	if err := members(c.body, map[string]*json.RawMessage{"query": &text, "record": &record, "limit": &most}, shape); err != nil {
		return nil, err
	}
	question, limit := "", usualAnswers
	if json.Unmarshal(text, &question) != nil || strings.TrimSpace(question) == "" || len(question) > maxQuestion {
		return nil, refusef(http.StatusBadRequest, `"query" is the name of a query, or a question of at most %d bytes, as in %s`, maxQuestion, shape)
	}
	if most != nil && (json.Unmarshal(most, &limit) != nil || limit < 1 || limit > maxAnswers) {
		return nil, refusef(http.StatusBadRequest, `"limit" is a whole number in 1..%d`, maxAnswers)
	}
	if record == nil {
		record = json.RawMessage("{}")
	}
	q, err := c.query(question)
	if err != nil {
		return nil, err
	}
	in, err := q.ParseJSON(record)
	if err != nil {
		return nil, err
	}
	answers, err := q.First(ctx, in, limit)
	more, incomplete := errors.Is(err, fzr.ErrMoreAnswers), errors.Is(err, fzr.ErrNoValue)
	if err != nil && !more && !incomplete {
		return nil, err
	}
	rows := make([]fzr.Record, len(answers))
	for i, a := range answers {
		a.Values["degree"], rows[i] = a.Degree, a.Values
	}
	return json.Marshal(map[string]any{"answers": rows, "more": more, "incomplete": incomplete})
}

func (s *Server) change(ctx context.Context, c *call) ([]byte, error) {
	var add, remove json.RawMessage
	err := members(c.body, map[string]*json.RawMessage{"add": &add, "remove": &remove}, `{"add": [["member", "ann", "payroll"]], "remove": []}`)
	if err != nil {
		return nil, err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	c.edition = s.current.Load()
	parse := func(name string, text json.RawMessage) (list []fzr.Fact, err error) {
		if text != nil {
			if list, err = c.store.ParseFacts(text); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		return list, nil
	}
	var change fzr.Change
	if change.Add, err = parse("add", add); err != nil {
		return nil, err
	}
	if change.Remove, err = parse("remove", remove); err != nil {
		return nil, err
	}
	if err := errors.Join(ctx.Err(), c.store.Check(change)); err != nil {
		return nil, err
	}
	if s.disk != nil {
		if err := s.disk.apply(change, c.store.CountsRows); err != nil {
			return nil, s.failed("the change could not be stored", err)
		}
	}
	if err := c.store.Apply(change); err != nil {
		return nil, err
	}
	return json.Marshal(map[string]int{"facts": c.store.Len()})
}
