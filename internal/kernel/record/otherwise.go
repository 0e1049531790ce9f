package record

import (
	"slices"
	"strings"
)

// ElementOr is Element for a category in which one element stands for all texts that spell no other.
func ElementOr(text string, elements []string, otherwise string) (int, error) {
	index, err := Element(text, elements)
	if err != nil && !slices.ContainsFunc(elements, func(element string) bool { return ElementKey(element) == ElementKey(text) }) {
		return slices.Index(elements, otherwise), nil
	}
	return index, err
}

// SetOrdinalOr is SetOrdinal for such a category.
func SetOrdinalOr(ordinal *int, text string, elements []string, otherwise string) error {
	if text = strings.TrimSpace(text); text != "" {
		if index, err := ElementOr(text, elements, otherwise); err == nil {
			text = elements[index]
		}
	}
	return SetOrdinal(ordinal, text, elements)
}

// CategoryOr is its JSON.
func CategoryOr(ordinal *int, elements []string, otherwise string) Codec {
	return Codec{func(source string) error {
		text, err := wholeText(source)
		if err != nil {
			return err
		}
		return SetOrdinalOr(ordinal, text, elements, otherwise)
	}, Category(ordinal, elements).Write}
}
