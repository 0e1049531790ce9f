package dimacs

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fzr-lang/fzr/lang"
)

func read(path, text string) (*lang.Numbered, error) {
	file, err := parse(lang.NewSource(path, text), filepath.Ext(path) == ".wcnf")
	if err != nil {
		return nil, err
	}
	return file.Statements[0].(*lang.Variable).Value.(*lang.Engine).Body.Statements[0].(*lang.Numbered), nil
}

func summary(n *lang.Numbered) string {
	text := strconv.Itoa(n.Atoms)
	for i, literals := range n.Clauses() {
		if text += fmt.Sprint(" ", literals); n.Weight(i) != lang.HardWeight {
			text += fmt.Sprint(n.Weight(i))
		}
	}
	return text
}

var sound = []struct{ name, text, want string }{
	{"plain.cnf", "p cnf 3 2\n1 -2 0\n3 0\n", "3 [1 -2] [3]"},
	{"satlib.cnf", "c x\np cnf 2  1 \n 1 -2 0\n%\n0\n\n", "2 [1 -2]"},
	{"stray zero.cnf", "p cnf 2 1\n1 -2 0\n0\n", "2 [1 -2]"},
	{"spanning.cnf", "p cnf 9 2\n1\nc inside\n-2\t0 3\n0 c after", "9 [1 -2] [3]"},
	{"long comment.cnf", "c" + strings.Repeat("x", 1<<17) + "\np cnf 1 1\n1 0\n\x1a", "1 [1]"},
	{"no header.cnf", "1 -7 0\n", "7 [1 -7]"},
	{"empty clause.cnf", "p cnf 0 1\n0\n", "0 []"},
	{"nothing.cnf", "p cnf 0 0", "0"},
	{"misnamed.cnf", "p wcnf 1 1\n4 1 0\n", "1 [1]4"},
	{"top.wcnf", "p wcnf 2 3 10\n10 1 0\n11 2 0\n9 -1 0\n", "2 [1] [2] [-1]9"},
	{"no top.wcnf", "p wcnf 2 1\n10 1 2 0\n", "2 [1 2]10"},
	{"2022.wcnf", "c{\nh 1 2 0\n9223372036854775807 -3 0\n0 1 0\n", "3 [1 2] [-3]9223372036854775807 [1]0"},
	{"unweighted.wcnf", "p cnf 2 1\n2 1 0\n", "2 [2 1]1"},
}

func TestFilesAsTheyAreWritten(t *testing.T) {
	for _, c := range sound {
		n, err := read(c.name, c.text)
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, summary(n), c.name)
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"a.cnf", "\n", "2:1: error: the file has neither"},
		{"a.cnf", "p cnf 2 3\n1 0\n2 0\n", "1:1: error: the header declares 3 clauses, but the file has 2"},
		{"a.cnf", "p cnf 2 1\n1 0\n2 0\n", "3:1: error: the file goes on"},
		{"a.cnf", "p cnf 2 1\n1 2", "2:1: error: the last clause does not end in 0"},
		{"a.cnf", "p cnf 2 1\n1 -3 0", "2:3: error: variable 3 is beyond the 2"},
		{"a.cnf", "p cnf 2 1\n1 x 0", "2:3: error: expected a variable's number"},
		{"a.cnf", "p cnf 2 1\n-9223372036854775808 0", "2:1: error: expected a variable's number"},
		{"a.cnf", "p cnf 2\n1 0", "1:1: error: the header is"},
		{"a.cnf", "p cnf 2000000000 1\n1 0", "1:1: error: a DIMACS file is limited"},
		{"a.cnf", "2000000000 0", "1:1: error: a DIMACS file is limited"},
		{"a.wcnf", "1.5 1 0", "1:1: error: expected h, or a weight"},
		{"a.wcnf", "h 1 0\n-1 1 0", "2:1: error: expected h, or a weight"},
		{"a.wcnf", strings.Repeat("9223372036854775807 1 0\n", 3), "3:1: error: the soft weights must sum"},
	} {
		_, err := read(c[0], c[1])
		assert.ErrorContains(t, err, c[0]+":"+c[2])
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range sound {
		f.Add(c.text[:min(len(c.text), 200)], strings.HasSuffix(c.name, ".wcnf"))
	}
	f.Fuzz(func(t *testing.T, text string, maxSAT bool) {
		n, err := read(map[bool]string{false: "a.cnf", true: "a.wcnf"}[maxSAT], text)
		if err != nil {
			require.Contains(t, err.Error(), "error: ")
			return
		}
		count := 0
		for i, literals := range n.Clauses() {
			for _, literal := range literals {
				require.LessOrEqual(t, int(max(literal, -literal)), n.Atoms)
			}
			count = i + 1
		}
		require.Len(t, n.Starts, count)
	})
}
