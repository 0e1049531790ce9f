package lang

// The rules of spelling lie in a kernel, the one package of ours that lang imports.
// Generated code needs them too, to explain the names and numbers that records bring,
// and it can carry only kernels.

import (
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/spell"
)

// Keyword returns the word of a rule that text spells, in small or capital
// letters, or "" if it spells none.
func Keyword(text string) string { return spell.Keyword(text) }

// IsNameRune reports whether r may stand in an unquoted name.
func IsNameRune(r rune, first bool) bool { return spell.IsNameRune(r, first) }

// Quote spells a name for a message, in backquotes if it needs them. Plain names
// joined by dots stand as they are, since a used model's members are named so.
func Quote(name string) string {
	for part := range strings.SplitSeq(name, ".") {
		if !spell.IsPlain(part) {
			return Spell(name)
		}
	}
	return name
}

// Spell spells one name as source text.
func Spell(name string) string {
	if spell.IsPlain(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// FormatNumber spells x in the fewest digits that read back exactly.
func FormatNumber(x float64) string { return spell.Number(x) }

// IsAlias reports whether a used model can go by this name.
func IsAlias(name string) bool { return spell.IsPlain(name) && name[0] != '_' }

// spelling is the name as source text.
func (n *Name) spelling() string {
	if n.Dot == 0 {
		return Spell(n.Text)
	}
	return n.Module() + "." + Spell(n.Member())
}

// IsLogicVariable reports whether a name, as an atom's argument, is a variable:
// it is capitalised, or starts with `_`, and has no dot.
func IsLogicVariable(name string) bool { return spell.IsLogicVariable(name) }

// Printable blanks control characters, so that a user's text cannot break a
// line or drive a terminal.
func Printable(text string) string { return spell.Printable(text) }
