package fzr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr"
)

func TestOwnTests(t *testing.T) {
	test := func(tests string) error {
		model, err := fzr.Parse("twice.fzr", []byte("input x\noutput y = 2 * x\n"+tests))
		require.NoError(t, err)
		return model.Test()
	}
	const passing, failing = "test \"one\" {\ngiven x = 1\nexpect y = 2\n}\n", "test \"two\" {\ngiven x = 2\nexpect y = 5\n}\n"
	require.NoError(t, test(passing))
	require.ErrorContains(t, test(""), "no tests")
	var failures fzr.Diagnostics
	require.ErrorAs(t, test(failing+passing), &failures)
	assert.Len(t, failures, 1)
}
