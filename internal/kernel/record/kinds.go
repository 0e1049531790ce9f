package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Bounded is the JSON of a number whose range holds no whole number that a float rounds. NaN is no value.
func Bounded(x *float64) Codec {
	return Codec{func(source string) (err error) {
		if *x = math.NaN(); strings.TrimSpace(Text(source)) != "" {
			*x, _, err = nearest(Text(source))
		}
		return err
	}, func() any {
		if math.IsNaN(*x) {
			return nil
		}
		return *x + 0 // which is never -0
	}}
}

// Float is the JSON of any number. A whole one is exact, or refused.
func Float(x *float64) Codec {
	return Codec{func(source string) error {
		err := Bounded(x).Read(source)
		if math.Abs(*x) >= value.MaxWhole {
			*x, err = Number(Text(source))
		}
		return err
	}, func() any {
		if size := math.Abs(*x); value.MaxWhole < size && size < 1e21 { // package json would end it in zeros
			return json.Number(strconv.FormatFloat(*x, 'f', 0, 64))
		}
		return Bounded(x).Write()
	}}
}

// Degree is the JSON of a number on 0..1, which may be a word such as yes.
func Degree(x *float64) Codec {
	return Codec{func(source string) error {
		if degree, ok := Truth(Text(source)); ok {
			*x = degree
			return nil
		}
		return Float(x).Read(source)
	}, Float(x).Write}
}

// IfGiven is the JSON of a value that counts only where it is given.
func IfGiven(given *bool, of Codec) Codec {
	return Codec{func(source string) error {
		if *given = strings.TrimSpace(Text(source)) != ""; !*given {
			return nil
		}
		return of.Read(source)
	}, func() any {
		if !*given {
			return nil
		}
		return of.Write()
	}}
}

// Category is the JSON of an element, whose ordinal counts from 1. Zero is no value.
func Category(ordinal *int, elements []string) Codec {
	return Codec{func(source string) error { return SetOrdinal(ordinal, Text(source), elements) }, func() any {
		if *ordinal < 1 || *ordinal > len(elements) {
			return nil
		}
		return elements[*ordinal-1]
	}}
}

// SetOrdinal reads an element's name, or an empty text as 0.
func SetOrdinal(ordinal *int, text string, elements []string) (err error) {
	index := -1
	if text = strings.TrimSpace(text); text != "" {
		index, err = Element(text, elements)
	}
	if err == nil {
		*ordinal = index + 1
	}
	return err
}

// Name is the JSON of a constant. The empty one is no value.
func Name(name *string) Codec {
	return Codec{func(source string) (err error) {
		if *name, err = wholeText(source); strings.TrimSpace(*name) == "" {
			*name = ""
		}
		return err
	}, func() any {
		if *name == "" {
			return nil
		}
		return *name
	}}
}

// wholeText is Text, but refuses what decoding would replace, and so merge with other texts.
func wholeText(source string) (string, error) {
	text, replaced := Text(source), string(utf8.RuneError)
	if strings.Contains(text, replaced) && strings.Count(text, replaced) > strings.Count(source, replaced)+strings.Count(strings.ToLower(source), `\ufffd`) {
		return "", errors.New("is not UTF-8 text")
	}
	return text, nil
}

// Set is the JSON of the degrees of some elements. One element's name gives it degree 1.
func Set(cells []float64, elements []string) Codec {
	return inCells(cells, func(text string) error {
		index, err := Element(text, elements)
		if _, isList := items(text); err != nil && isList {
			return Curve(cells).Read(text)
		}
		clear(cells)
		cells[index] = 1
		return err
	})
}

// Curve is the JSON of a number for each cell.
func Curve(cells []float64) Codec {
	return inCells(cells, func(text string) error {
		list, err := numbers(text)
		if copy(cells, list); err == nil && len(list) != len(cells) {
			return fmt.Errorf("takes a list of %d numbers, not of %d", len(cells), len(list))
		}
		return err
	})
}

// FuzzyNumber is the JSON of a trapezoid's corners. It takes a number, a list of corners or a shape.
func FuzzyNumber(cells []float64) Codec {
	return inCells(cells, func(text string) error {
		shape, corners, isShape := strings.Cut(text, "(")
		if corners, closed := strings.CutSuffix(corners, ")"); closed {
			if shape, n := strings.TrimSpace(shape), 1+strings.Count(corners, ","); shape == "triangle" && n == 3 || shape == "trapezoid" && n == 4 {
				text, isShape = "["+corners+"]", false
			}
		}
		if isShape {
			return fmt.Errorf("is %.60q, and not a triangle or a trapezoid", text)
		}
		if text[0] != '[' {
			x, err := Number(text)
			SetCorners(cells, []float64{x})
			return err
		}
		list, err := numbers(text)
		if err == nil && !SetCorners(cells, list) {
			return fmt.Errorf("takes a list of 4 numbers, not of %d", len(list))
		}
		return err
	})
}

// SetCorners makes a trapezoid of a number, an interval, a triangle or a trapezoid, and reports whether it is one.
func SetCorners(cells, corners []float64) bool {
	n := len(corners)
	if n < 1 || n > 4 {
		return false
	}
	cells[0], cells[1], cells[2], cells[3] = corners[0], corners[(n-1)/2], corners[n/2], corners[n-1]
	return true
}

// inCells is the JSON of a kind with several cells, which are NaN for no value.
func inCells(cells []float64, read func(text string) error) Codec {
	return Codec{func(source string) error {
		if text := strings.TrimSpace(Text(source)); text != "" {
			return read(text)
		}
		for i := range cells {
			cells[i] = math.NaN()
		}
		return nil
	}, func() any {
		if math.IsNaN(cells[0]) {
			return nil
		}
		return writtenList(cells)
	}}
}

func writtenList(cells []float64) []any {
	list := make([]any, len(cells))
	for i := range cells {
		list[i] = Float(&cells[i]).Write()
	}
	return list
}

// items parts a list in brackets at its commas.
func items(text string) (list []string, isList bool) {
	text, opens := strings.CutPrefix(text, "[")
	text, closes := strings.CutSuffix(text, "]")
	if strings.TrimSpace(text) != "" {
		list = strings.Split(text, ",")
	}
	return list, opens && closes
}

func numbers(text string) (list []float64, err error) {
	texts, isList := items(text)
	if !isList {
		return nil, fmt.Errorf("is %.60q, which is not a list", text)
	}
	for _, item := range texts {
		x, _, err := ParseNumber(strings.TrimSpace(item))
		if list = append(list, x); err != nil || !value.IsFinite(x) {
			return nil, fmt.Errorf("lists %.60q, which is not a number", strings.TrimSpace(item))
		}
	}
	return list, nil
}

// Signal is the JSON of samples, with null for a gap. A clock's may be dates.
func Signal(samples *[]float64, clock bool) Codec {
	return Codec{func(source string) error {
		text := strings.TrimSpace(Text(source))
		texts, isList := items(text)
		if *samples = nil; text != "" && !isList {
			return fmt.Errorf("is a signal, which is a list such as [1, 2.5], and not %.60q", text)
		}
		for _, item := range texts {
			item = strings.Trim(strings.TrimSpace(item), `"`)
			x, err := Number(item)
			if errors.Is(err, ErrRounded) {
				err = nil
			} else if err != nil {
				x, err = Sample(item, clock, err)
			}
			if *samples = append(*samples, x); err != nil {
				return fmt.Errorf("has a sample that %w", err)
			}
		}
		return PassMidnight(*samples, clock)
	}, func() any {
		if len(*samples) == 0 {
			return nil
		}
		return writtenList(*samples)
	}}
}
