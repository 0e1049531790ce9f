package fzr

import "errors"

// Test runs the model's own tests, and fails if it has none, as fzr test does. The
// error of tests that fail is a Diagnostics.
func (m *Model) Test() error {
	tests := m.program.Model.Tests
	if len(tests) == 0 {
		return errors.New("the model has no tests")
	}
	var failures Diagnostics
	for _, test := range tests {
		failures = append(failures, m.program.Test(test)...)
	}
	return failures.Err()
}
