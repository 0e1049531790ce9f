package data

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// appendCell writes text as a cell of CSV that a spreadsheet will not run.
func appendCell(out []byte, text string) []byte {
	if isPlain(text) {
		return append(out, text...)
	}
	if isFormula(text) {
		text = "'" + text
	}
	// Some spreadsheets split at semicolons and tabs, whatever the file's separator.
	if !strings.ContainsAny(text, ",;\t\"\n\r") && text == trim(text) {
		return append(out, text...)
	}
	return append(append(append(out, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// isPlain reports the usual text, which no format needs to quote or escape.
func isPlain(text string) bool {
	for i := range len(text) {
		c := text[i]
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && c != '.' && c != '_' && (c != '-' || i == 0) {
			return false
		}
	}
	return true
}

func isFormula(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return len(text) > 1 && strings.IndexAny(text, "=+-@＝＋－＠") == 0 && !isNumber(text)
}

func appendJSONString(out []byte, text string) []byte {
	if isPlain(text) {
		return append(append(append(out, '"'), text...), '"')
	}
	return appendJSON(out, string(gjson.AppendJSONString(nil, text)))
}

// appendJSON puts valid JSON on one line, and escapes the control characters that
// JSON allows in a string.
func appendJSON(out []byte, text string) []byte {
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t': // these stand only between tokens
		case r < unicode.MaxASCII:
			out = append(out, byte(r))
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	return out
}
