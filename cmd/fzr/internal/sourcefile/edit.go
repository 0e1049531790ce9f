package sourcefile

import (
	"bytes"
	"errors"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/fzr-lang/fzr/lang"
)

// Edit puts a text in place of a stretch of source.
type Edit struct {
	lang.Pos
	Text string
}

// marks are the byte-order marks that the parser obeys.
var marks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// Edited makes edits, which do not overlap, in the bytes that their source was read from.
// All other bytes stay, and so do the encoding and the line ends.
func Edited(content []byte, enc encoding.Encoding, edits []Edit) ([]byte, error) {
	var mark string
	if enc == nil {
		enc = encoding.Nop
	}
	for candidate, marked := range marks {
		if bytes.HasPrefix(content, []byte(candidate)) {
			mark, enc = candidate, marked
		}
	}
	text, err := enc.NewDecoder().Bytes(content[len(mark):])
	if again, _ := enc.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, content[len(mark):]) {
		return nil, errors.New("some of its bytes are not valid in its encoding, and would be lost")
	}
	for _, edit := range slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return int(b.Start - a.Start) }) {
		text = slices.Concat(text[:offsetOf(text, edit.Start)], []byte(edit.Text), text[offsetOf(text, edit.End):])
	}
	if text, err = enc.NewEncoder().Bytes(text); err != nil {
		return nil, errors.New("its encoding lacks a letter of the new text")
	}
	return append([]byte(mark), text...), nil
}

// offsetOf finds a place of the parser's text, in which each line end is one byte.
func offsetOf(text []byte, place int32) (offset int) {
	for range place {
		if bytes.HasPrefix(text[offset:], []byte("\r\n")) {
			offset++
		}
		offset++
	}
	return offset
}
