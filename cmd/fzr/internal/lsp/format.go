package lsp

import (
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// formatting leaves a file with syntax errors alone, and keeps the editor's line
// ends and byte-order mark. Its one edit spares the lines at each end that stay.
func (q query) formatting() (any, error) {
	file, faults := q.parse() // the models that it uses do not matter
	if len(faults) > 0 {
		return nil, nil
	}
	laidOut := string(lang.Format(file))
	old := q.source().Text
	if strings.HasPrefix(q.text, byteOrderMark) {
		laidOut, old = byteOrderMark+laidOut, byteOrderMark+old[1:]
	}
	if old == laidOut {
		return []textEdit{}, nil
	}
	from, to := strings.SplitAfter(old, "\n"), strings.SplitAfter(laidOut, "\n")
	start, end := 0, len(old)
	for ; min(len(from), len(to)) > 1 && from[0] == to[0]; from, to = from[1:], to[1:] {
		start += len(from[0])
	}
	for ; min(len(from), len(to)) > 0 && from[len(from)-1] == to[len(to)-1]; from, to = from[:len(from)-1], to[:len(to)-1] {
		end -= len(from[len(from)-1])
	}
	replacement := strings.ReplaceAll(strings.Join(to, ""), "\n", lineEndOf(q.text))
	return []textEdit{{spanOf(lang.NewSource(q.path, old).At(start, end)), replacement}}, nil
}

func lineEndOf(text string) string {
	for _, end := range []string{"\r\n", "\r"} {
		if strings.Contains(text, end) {
			return end
		}
	}
	return "\n"
}
