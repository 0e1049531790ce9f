package data

import (
	"slices"
	"strings"
	"unicode"
)

// Spellings settles on one spelling for the texts that stand for one element, as Yes and yes
// do, or 1 and 1.0: that of the model, or else the first. Texts whose case tells them apart keep it.
func Spellings(declared, texts []string) map[string]string {
	groups := map[string][]string{}
	for _, text := range slices.Concat(declared, texts) {
		key := wordKey(text)
		groups[key] = append(groups[key], text)
	}
	settled := map[string]string{}
	for key, group := range groups {
		cased := slices.ContainsFunc(group, mixesCase) || isSymbol(key, len(groups))
		for _, text := range group {
			first := slices.IndexFunc(group, func(other string) bool { return !cased || slices.Equal(elementWords(other), elementWords(text)) })
			settled[text] = group[first]
		}
	}
	for _, element := range declared {
		settled[element] = element
	}
	return settled
}

// mixesCase reports a word such as mW or AaBb, which no habit of typing would give.
func mixesCase(text string) bool {
	return slices.ContainsFunc(elementWords(text), func(word string) bool {
		rest := string([]rune(word)[1:])
		return word != strings.ToUpper(word) && rest != strings.ToLower(rest)
	})
}

// isSymbol reports a label so short that its case may be its meaning, as in a and A, or Co and CO.
func isSymbol(key string, labels int) bool {
	letters := 0
	for _, r := range key {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	isWord := slices.Contains([]string{"no", "ok", "on", "up", "go", "ja", "si", "sí"}, key)
	isInitial := labels <= 3 && slices.Contains([]string{"y", "n", "t", "f", "m"}, key)
	return letters <= 2 && !isWord && !isInitial
}

// Distinct keeps the first spelling of each element. It overwrites the texts.
func Distinct(texts []string) []string {
	settled := Spellings(nil, texts)
	return slices.DeleteFunc(texts, func(text string) bool { return settled[text] != text })
}
