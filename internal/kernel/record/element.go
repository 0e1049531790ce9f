package record

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// ElementKey is Key, except that it tells A- from A, -1 from 1 and 1-2 from 12,
// and that 1.0 is 1, as a column of floats has it.
func ElementKey(text string) string {
	if whole, ok := strings.CutSuffix(text, ".0"); ok && IsNumber(whole) {
		text = whole
	}
	var key strings.Builder
	words := strings.FieldsFunc(text, IsSpacing)
	for i, word := range words {
		if i > 0 && unicode.IsDigit(rune(word[0])) && unicode.IsDigit(rune(words[i-1][len(words[i-1])-1])) {
			key.WriteByte(' ')
		}
		key.WriteString(Key(word))
	}
	return fmt.Sprint(strings.HasPrefix(text, "-"), key.String(), strings.HasSuffix(text, "-"))
}

// IsNumber reports whether a text has digits, and reads as a number.
func IsNumber(text string) bool {
	if !strings.ContainsAny(text, "0123456789") {
		return false
	}
	text, _ = CutUnit(strings.TrimSpace(text))
	_, _, err := ParseNumber(text)
	return err == nil
}

// Element returns the index of the element that a text spells, exactly or else loosely.
func Element(text string, elements []string) (int, error) {
	if index := slices.Index(elements, text); index >= 0 {
		return index, nil
	}
	key := ElementKey(text)
	spells := func(element string) bool { return ElementKey(element) == key }
	index := slices.IndexFunc(elements, spells)
	if index < 0 {
		return 0, fmt.Errorf("cannot be %.60q", text)
	}
	if slices.ContainsFunc(elements[index+1:], spells) {
		return 0, fmt.Errorf("is %.60q, which could be more than one of its elements; spell it as the model does", text)
	}
	return index, nil
}
