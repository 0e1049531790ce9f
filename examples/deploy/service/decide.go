package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"example.com/service/loan"
)

const maxBody = 4 << 10

var names = []string{"income", "payments", "score", "job", "bankrupt"}

func decide(w http.ResponseWriter, r *http.Request) {
	body, err := readApplication(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var in loan.Input
	var out loan.Output
	if err = json.Unmarshal(body, &in); err == nil {
		out, err = loan.Eval(in)
	}
	if err != nil { // ErrNoValue too, since half a decision is none
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(out) // it fails only if the client has gone
}

// readApplication returns one JSON object that has only the model's names. An Input
// would pass over a member such as "rating", and the client would never learn of it.
func readApplication(from io.Reader) ([]byte, error) {
	body, err := io.ReadAll(from)
	if err != nil {
		return nil, err
	}
	var members map[string]any
	if err := json.Unmarshal(body, &members); err != nil {
		return nil, err
	}
	for name := range members {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("unknown field %q", name)
		}
	}
	return body, nil
}
