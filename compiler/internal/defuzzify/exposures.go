package defuzzify

import (
	"fmt"
	"slices"

	"github.com/fzr-lang/fzr/internal/kernel/fuzzy"
)

// exposures plans the centroid of clipped smooth terms, or returns nil if that takes too many tables.
func exposures(tracks []*track, stacked []zone, axis fuzzy.Axis) *fuzzy.Exposures {
	const mostRivals, mostParts = 6, 64
	table := &fuzzy.Exposures{Axis: axis}
	var parts []*region
	index := map[string]uint8{}
	for _, t := range tracks {
		own := slices.DeleteFunc(slices.Clone(stacked), func(z zone) bool { return z.rankOf(t.option) < 0 })
		rivals := rivalsIn(own, t.option)
		if len(rivals) > mostRivals {
			return nil
		}
		earlier, _ := slices.BinarySearch(rivals, t.option)
		term := fuzzy.Exposure{Earlier: rivals[:earlier], Later: rivals[earlier:]}
		for stronger := range 1 << len(rivals) {
			part := t.exposed(own, func(f *flank) bool {
				i := slices.Index(rivals, f.option)
				return i >= 0 && stronger>>(len(rivals)-1-i)&1 == 1
			})
			key := part.key()
			if _, known := index[key]; !known {
				index[key], parts = uint8(len(parts)), append(parts, part)
			}
			term.Parts = append(term.Parts, index[key])
		}
		if table.Terms = append(table.Terms, term); len(parts) > mostParts {
			return nil
		}
	}
	for _, part := range parts {
		table.Parts = append(table.Parts, closed(part.curved(axis)))
	}
	return table
}

func (z zone) rankOf(option int32) int {
	return slices.IndexFunc(z.flanks, func(f *flank) bool { return f.option == option })
}

func rivalsIn(zones []zone, option int32) (rivals []int32) {
	for _, z := range zones {
		for _, f := range z.flanks {
			if f.option != option && !slices.Contains(rivals, f.option) {
				rivals = append(rivals, f.option)
			}
		}
	}
	slices.Sort(rivals)
	return rivals
}

// exposed is what lies under the term, and under no flank that hides it.
func (t *track) exposed(stacked []zone, hides func(*flank) bool) *region {
	r := &region{bottom: 1, under: []*track{t}}
	for _, z := range stacked {
		rank, hider := z.rankOf(t.option), slices.IndexFunc(z.flanks, hides)
		if hider >= 0 && hider < rank {
			continue
		}
		r.add(z.flanks[rank], z, 1)
		floor := 0.0
		if hider >= 0 {
			below := z.flanks[hider]
			r.add(below, z, -1)
			floor = min(below.At(z.from), below.At(z.to))
		}
		r.bottom = min(r.bottom, floor)
	}
	return r
}

// key is equal only for regions that are.
func (r *region) key() string {
	var key []byte
	for _, e := range r.edges {
		key = fmt.Appendf(key, "%d %x %x %t ", e.option, e.from, e.to, e.sign > 0)
	}
	return string(key)
}

// closed adds the layers in which a region is full and empty.
func closed(r fuzzy.Curved) fuzzy.Exposed {
	layers := slices.Insert(r.Layers.List, 0, fuzzy.Layer{From: r.Top})
	if r.Top > faintest {
		layers[0].Pair = fuzzy.Pair{{r.Area / r.Top}, {r.Moment / r.Top}}
	}
	if r.Bottom > 0 {
		layers[len(layers)-1].From = r.Bottom
		layers = append(layers, fuzzy.Layer{})
	}
	return fuzzy.Exposed{Top: r.Top, Layers: guided(layers)}
}
