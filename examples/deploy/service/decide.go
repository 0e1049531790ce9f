package main

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"

	"example.com/service/loan"
)

const maxBody = 4 << 10

// An application is the body of a request. Pointers tell a number that was left out from 0.
type application struct {
	Income   *float64 `json:"income"`
	Payments *float64 `json:"payments"`
	Score    *float64 `json:"score"`
	Job      string   `json:"job"`
	Bankrupt string   `json:"bankrupt"`
}

type decision struct {
	Risk    float64 `json:"risk"`
	Verdict string  `json:"verdict"`
}

var (
	jobs      = map[string]loan.Job{"permanent": loan.JobPermanent, "temporary": loan.JobTemporary, "none": loan.JobNone}
	bankrupts = map[string]loan.Bankrupt{"no": loan.BankruptNo, "yes": loan.BankruptYes}
)

func decide(w http.ResponseWriter, r *http.Request) {
	a, err := readApplication(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if jobs[a.Job] == 0 || bankrupts[a.Bankrupt] == 0 {
		http.Error(w, "job must be permanent, temporary or none, and bankrupt no or yes", http.StatusUnprocessableEntity)
		return
	}
	out, err := loan.Eval(loan.Input{
		Income: orAbsent(a.Income), Payments: orAbsent(a.Payments), Score: orAbsent(a.Score),
		Job: jobs[a.Job], Bankrupt: bankrupts[a.Bankrupt],
	})
	if err != nil { // ErrNoValue too, since half a decision is none
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(decision{out.Risk, out.Verdict.String()}) // it fails only if the client has gone
}

func readApplication(body io.Reader) (a application, err error) {
	decoder := json.NewDecoder(body)
	decoder.DisallowUnknownFields() // or a misspelt score would pass as no score
	if err := decoder.Decode(&a); err != nil {
		return a, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return a, errors.New("the body holds more than one application")
	}
	return a, nil
}

func orAbsent(x *float64) float64 {
	if x == nil {
		return math.NaN()
	}
	return *x
}
