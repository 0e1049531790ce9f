package system

import (
	"cmp"
	"strings"

	"github.com/fzr-lang/fzr/lang"
)

// Spellings pairs a format's words with fzr's. Of several for one thing, the
// first is written.
type Spellings [][2]string

// Native finds fzr's word for a format's, in any case.
func (list Spellings) Native(foreign string) (string, bool) {
	for _, pair := range list {
		if strings.EqualFold(pair[0], foreign) {
			return pair[1], true
		}
	}
	return "", false
}

// Foreign finds the format's word for fzr's.
func (list Spellings) Foreign(native string) (string, bool) {
	for _, pair := range list {
		if pair[1] == native {
			return pair[0], true
		}
	}
	return "", false
}

// Read is Native for a word that must be listed, as a kind of thing.
func (list Spellings) Read(word *lang.Name, kind string) string {
	native, ok := list.Native(word.Text)
	if !ok {
		var known []string
		for _, pair := range list {
			if pair[0] != "" {
				known = append(known, pair[0])
			}
		}
		panic(Unknown(word, kind, known...))
	}
	return native
}

// Unknown is the fault of a word that is not among the known ones of its kind.
func Unknown(word *lang.Name, kind string, known ...string) *lang.Diagnostic {
	return lang.Errorf(word, "undefined", "there is no %s %.40q", kind, word.Text).Suggest(word.Text, known)
}

// Respell gives every variable and term a name that a format can hold. A variable
// that has a column is named after it.
func (s *System) Respell(spell func(string) string) {
	variables, terms := Names{}, map[*lang.Term]string{}
	names := map[*Variable]string{}
	for _, v := range s.Variables {
		wanted := cmp.Or(v.column, v.Name.Text)
		if names[v] = variables.Unique(spell(wanted)); names[v] != wanted {
			s.Warnings.Add(lang.Warnf(v.Name, "unsupported", "this format cannot spell %s, so it is called %s", lang.Quote(wanted), names[v]))
		}
		taken := Names{"any": 1}
		for _, term := range v.Terms {
			terms[term] = taken.Unique(spell(term.Name.Text))
		}
	}
	for _, rule := range s.Rules {
		AllPhrases(rule, func(is *lang.Is) {
			v := s.Subject(is)
			is.Subject, is.Term = Name(is.Subject, names[v]), Name(is.Term, cmp.Or(terms[v.Term(is.Term.Text)], "any"))
		})
	}
	for _, v := range s.Variables {
		clear(v.termOf)
		for _, term := range v.Terms {
			term.Value = Substitute(term.Value, func(name *lang.Name) lang.Expr { return Name(name, names[s.Variable(name.Text)]) })
			term.Name, v.termOf[terms[term]] = Name(term.Name, terms[term]), term
		}
	}
	clear(s.named)
	for _, v := range s.Variables {
		v.Name, s.named[names[v]] = Name(v.Name, names[v]), v
	}
}
