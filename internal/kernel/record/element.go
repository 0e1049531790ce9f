package record

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// ElementKey is the same for texts that differ only in case or spacing.
func ElementKey(text string) string {
	var key strings.Builder
	words := Words(text)
	for i, word := range words {
		if i > 0 && unicode.IsDigit(rune(word[0])) && unicode.IsDigit(rune(words[i-1][len(words[i-1])-1])) {
			key.WriteByte(' ') // 1 2 is not 12
		}
		if len(word) >= 2 && len(word) <= 3 && word[0] == 'm' && 'A' <= word[1] && word[1] <= 'Z' {
			key.WriteByte('M') // milli is not mega
			word = word[1:]
		}
		key.WriteString(strings.ToLower(strings.ToUpper(word)))
	}
	return key.String()
}

// WordKey is the same for texts with the same words, in any case.
func WordKey(text string) string {
	return strings.ToLower(strings.ToUpper(strings.Join(Words(text), " ")))
}

// Words parts an element at its spacing. A hyphen is spacing only before a word's letter:
// in A-, -1, L-1 and 1-2 it is a sign. 1.0 is 1, as a column of floats has it.
func Words(text string) []string {
	if whole, ok := strings.CutSuffix(text, ".0"); ok && whole != "" && strings.Trim(strings.TrimPrefix(whole, "-"), "0123456789") == "" {
		text = whole
	}
	runes := []rune(strings.Map(narrow, strings.ReplaceAll(text, "−", "-")))
	for i, r := range runes {
		joins := r == '-' && i > 0 && i+1 < len(runes) && unicode.In(runes[i-1], unicode.L, unicode.M, unicode.N) && unicode.IsLetter(runes[i+1])
		if joins || r != '-' && IsSpacing(r) {
			runes[i] = ' '
		}
	}
	return strings.Fields(string(runes))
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
	err := fmt.Errorf("cannot be %.60q", text)
	for _, keyOf := range []func(string) string{ElementKey, WordKey} {
		key := keyOf(text)
		spells := func(element string) bool { return keyOf(element) == key }
		index := slices.IndexFunc(elements, spells)
		if index < 0 {
			break
		} else if !slices.ContainsFunc(elements[index+1:], spells) {
			return index, nil
		}
		err = fmt.Errorf("is %.60q, which could be more than one of its elements; spell it as the model does", text)
	}
	return 0, err
}
