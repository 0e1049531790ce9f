package data

import "slices"

// Spellings settles on one spelling for the texts that stand for one element, as Yes
// and yes do, or 1 and 1.0: that of the model, or else the first that it meets.
type Spellings struct {
	declared []string
	settled  map[string]string
}

// NewSpellings starts from a model's elements, if it has any.
func NewSpellings(declared []string) Spellings {
	s := Spellings{settled: map[string]string{}}
	for _, element := range declared {
		s.Of(element)
	}
	s.declared = declared
	return s
}

// Of returns the spelling for a text.
func (s Spellings) Of(text string) string {
	if slices.Contains(s.declared, text) || len(text) > longestWords {
		return text
	}
	key := elementKey(text)
	if _, known := s.settled[key]; !known {
		s.settled[key] = text
	}
	return s.settled[key]
}

// Distinct keeps the first spelling of each element. It overwrites the texts.
func Distinct(texts []string) []string {
	spellings := NewSpellings(nil)
	return slices.DeleteFunc(texts, func(text string) bool { return spellings.Of(text) != text })
}
