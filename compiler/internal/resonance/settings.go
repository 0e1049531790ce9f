package resonance

import (
	"math"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/resonance"
	"github.com/fzr-lang/fzr/lang"
)

// The limits of a block.
const (
	maxInputs     = 4096
	maxCategories = 10_000_000
	maxClusters   = 1000
	maxLevels     = 12
	maxWarmup     = 100_000
)

var settingNames = []string{
	"mode", "vigilance", "clusters", "usual", "learn", "warmup", "rate", "max_categories", "coding", "noise", "levels", "recognition",
	"learned_from", "learned_vigilance", "scale", "calibration", "reach", "memory",
}

func (b *block) readSettings() {
	s := &b.config
	s.Name = lang.Quote(b.Variable.Name)
	for _, arg := range b.syntax.Args {
		s.Inputs = append(s.Inputs, lang.Text(arg))
	}
	if n := len(s.Inputs); n == 0 || n > maxInputs {
		b.Faults.Errorf(b.syntax.Name, "declaration", "resonance reads from 1 to %d numbers", maxInputs).Hintf("write resonance(cpu, memory)")
	}
	modes := []string{"cosine", "flat", "tree"}
	s.Mode = resonance.Mode(slices.Index(modes, b.word("mode", modes...)))
	isCosine := s.Mode == resonance.Cosine
	if isCosine {
		s.Raw = b.word("coding", "complement", "raw") == "raw"
	} else {
		s.Raw = b.word("coding", "raw", "complement") == "raw"
	}
	b.Online = b.word("learn", "offline", "online") == "online"
	s.Greedy = b.word("recognition", "exact", "greedy") == "greedy" || b.Online && !isCosine
	s.Usual = b.fraction("usual", 0.1, 1)
	s.Rate = b.fraction("rate", 0, 1)
	s.Noise = b.fraction("noise", 0, 1/math.Sqrt(float64(len(s.Inputs))))
	s.Clusters = b.whole("clusters", 0, maxClusters)
	s.Warmup = b.whole("warmup", 500, maxWarmup)
	b.readVigilance()
	limit := 100_000
	if b.Online {
		limit = 10_000
	} else if s.Mode == resonance.Tree {
		limit = 1_000_000
	}
	s.Limit = b.whole("max_categories", limit, maxCategories)

	b.onlyWith("levels", s.Mode == resonance.Tree, "with mode: tree")
	b.onlyWith("recognition", !isCosine && !b.Online, "with mode: flat or tree, and not while learning online")
	b.onlyWith("rate", isCosine, "with mode: cosine")
	b.onlyWith("clusters", isCosine && b.settings["vigilance"] == nil && b.settings["max_categories"] == nil,
		"with mode: cosine, in place of vigilance and max_categories")
	b.onlyWith("noise", s.Raw, "with coding: raw")
	b.onlyWith("warmup", b.Online, "with learn: online")
}

// readVigilance gives a tree the paper's levels up to its vigilance, or the
// vigilance of its last level.
func (b *block) readVigilance() {
	const paperLevels = 5
	s := &b.config
	s.Vigilance, s.Levels = b.fraction("vigilance", 0.5, 1), b.whole("levels", paperLevels, maxLevels)
	setting := b.settings["vigilance"]
	switch {
	case setting != nil && s.Vigilance == 0:
		b.Faults.Errorf(setting.Value, "setting", "at vigilance 0 there is only one category")
	case setting != nil && b.settings["levels"] == nil:
		for s.Levels = 1; s.Levels < maxLevels && resonance.LevelVigilance(s.Levels) < s.Vigilance; {
			s.Levels++
		}
	case setting == nil && s.Mode == resonance.Cosine:
		s.Vigilance = 0
	case setting == nil:
		s.Vigilance = resonance.LevelVigilance(s.Levels)
	}
	if s.Mode != resonance.Tree {
		s.Levels = 0
	}
}

func (b *block) onlyWith(name string, applies bool, where string) {
	if setting := b.settings[name]; setting != nil && !applies {
		b.Faults.Errorf(setting.Name, "setting", "%s applies %s", name, where)
	}
}

// word returns the choice that a setting names, and otherwise the first.
func (b *block) word(name string, choices ...string) string {
	if setting := b.settings[name]; setting != nil {
		return b.Choice(setting, setting.Value, choices...)
	}
	return choices[0]
}

func (b *block) fraction(name string, fallback, above float64) float64 {
	setting := b.settings[name]
	if setting == nil {
		return fallback
	}
	if number, ok := setting.Value.(*lang.Number); ok && number.Value >= 0 && number.Value < above {
		return number.Value
	}
	b.Faults.Errorf(setting.Value, "setting", "%s is a number from 0 to below %.6g", name, above)
	return fallback
}

func (b *block) whole(name string, fallback, most int) int {
	if setting := b.settings[name]; setting != nil {
		return b.WholeNumber(name, setting.Value, 1, most)
	}
	return fallback
}
