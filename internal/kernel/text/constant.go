package text

// The comparisons with constants change the case of a text as they read it, and so build none.

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/fzr-lang/fzr/internal/kernel/value"
)

// Case is a change of case. Its number is the first of the ASCII letters that it changes.
type Case uint8

// The changes.
const (
	AsItIs  Case = utf8.RuneSelf
	ToLower Case = 'A'
	ToUpper Case = 'a'
)

func (c Case) of(s string) string {
	switch c {
	case ToLower:
		return Lower(s)
	case ToUpper:
		return Upper(s)
	default:
		return s
	}
}

// ofASCII changes one byte below 128.
func (c Case) ofASCII(b byte) byte {
	if b-byte(c) < 26 {
		return b ^ ('a' - 'A')
	}
	return b
}

// Part is a constant that is sought in a text whose case is changed.
type Part struct {
	Case Case
	Text string
}

// StartsWithPart is StartsWith.
func StartsWithPart(s string, p *Part) float64 {
	for i := 0; i < len(p.Text); i++ {
		if i < len(s) && s[i] >= utf8.RuneSelf {
			return StartsWith(p.Case.of(s), p.Text)
		} else if i == len(s) || p.Case.ofASCII(s[i]) != p.Text[i] {
			return 0
		}
	}
	return 1
}

// EndsWithPart is EndsWith.
func EndsWithPart(s string, p *Part) float64 {
	for i, j := len(s)-1, len(p.Text)-1; j >= 0; i, j = i-1, j-1 {
		if i >= 0 && s[i] >= utf8.RuneSelf {
			return EndsWith(p.Case.of(s), p.Text)
		} else if i < 0 || p.Case.ofASCII(s[i]) != p.Text[j] {
			return 0
		}
	}
	return 1
}

// ContainsPart is Contains.
func ContainsPart(s string, p *Part) float64 {
	var changed [128]byte
	for i := 0; i < len(s); i++ {
		if i >= len(changed) || s[i] >= utf8.RuneSelf {
			return value.Truth(strings.Contains(p.Case.of(s), p.Text))
		}
		changed[i] = p.Case.ofASCII(s[i])
	}
	return value.Truth(bytes.Contains(changed[:len(s)], []byte(p.Text)))
}

// Set is some constants, in a hash table that is written out as data.
type Set struct {
	Case    Case
	Texts   []string
	Buckets []int32 // a power of two of them: 1 more than an index of Texts, or 0
	Longest int     // in bytes
}

// NewSet returns the set of some texts, for those that are changed to a case.
func NewSet(c Case, texts []string) *Set {
	set, size := &Set{Case: AsItIs, Texts: texts}, 4
	for size < 3*len(texts) {
		size *= 2
	}
	set.Buckets = make([]int32, size)
	for i, s := range texts {
		set.Longest = max(set.Longest, len(s))
		if bucket := set.bucket(s); *bucket == 0 {
			*bucket = int32(i + 1)
		}
	}
	set.Case = c
	return set
}

const hashStart, hashFactor = 2166136261, 16777619 // FNV-1a

// bucket finds the one that holds a text as it is, or else would.
func (set *Set) bucket(s string) *int32 {
	hash := uint32(hashStart)
	for i := 0; i < len(s); i++ {
		hash = (hash ^ uint32(s[i])) * hashFactor
	}
	for hash ^= hash >> 15; ; hash++ {
		if bucket := &set.Buckets[hash&uint32(len(set.Buckets)-1)]; *bucket == 0 || set.Texts[*bucket-1] == s {
			return bucket
		}
	}
}

// Index returns the first place of a text among the set's, or -1.
func (set *Set) Index(s string) int {
	hash := uint32(hashStart)
	for i := 0; i < len(s); i++ {
		if s[i] >= utf8.RuneSelf {
			return int(*set.bucket(set.Case.of(s))) - 1
		} else if i == set.Longest {
			return -1
		}
		hash = (hash ^ uint32(set.Case.ofASCII(s[i]))) * hashFactor
	}
	for hash ^= hash >> 15; ; hash++ {
		index := int(set.Buckets[hash&uint32(len(set.Buckets)-1)]) - 1
		if index < 0 || set.Case.spells(s, set.Texts[index]) {
			return index
		}
	}
}

func (c Case) spells(ascii, constant string) bool {
	if len(ascii) != len(constant) {
		return false
	}
	for i := 0; i < len(ascii); i++ {
		if c.ofASCII(ascii[i]) != constant[i] {
			return false
		}
	}
	return true
}

// In is 1 for a text of the set.
func In(s string, set *Set) float64 { return value.Truth(set.Index(s) >= 0) }

// Place is Index as a number.
func Place(s string, set *Set) float64 { return float64(set.Index(s)) }
