package picture

import (
	"slices"
	"strconv"
)

var incidenceView = view{
	name: "incidence", about: "which places each transition reads and writes", draw: drawIncidence, table: tabulateIncidence,
	ofModel: func(n *net) bool { return len(n.model.Rules) > 0 },
}

// incidence is -1 for a place that a transition reads, and 1 for one that it writes.
func (t *transition) incidence(p *place) float64 {
	switch {
	case slices.Contains(t.writes, p):
		return 1
	case slices.Contains(t.reads, p):
		return -1
	}
	return 0
}

// joinedPlaces lists the places that some transitions read or write.
func (n *net) joinedPlaces(transitions []*transition) []*place {
	joined := map[*place]bool{}
	for _, t := range transitions {
		for _, p := range slices.Concat(t.reads, t.writes) {
			joined[p] = true
		}
	}
	places := filtered(n.places, func(p *place) bool { return joined[p] })
	slices.SortStableFunc(places, func(a, b *place) int { return a.ring - b.ring })
	return places
}

func transitionName(i int) string { return "t" + strconv.Itoa(i+1) }

func drawIncidence(s scene) (*page, error) {
	const narrowest = 14
	all := s.net.transitions
	p := newPage(s.Options, tallPage, "Incidence matrix of "+s.Model.Name, "A transition reads the places at −1, and writes those at +1")
	var rows []*transition
	var names []string
	next, most, mostPlaces := 0, p.rowsThatFit(130), int(p.free.Width()*0.8/narrowest)
	for next < len(all) && len(rows) < most && (next == 0 || len(s.net.joinedPlaces(append(rows, all[next]))) <= mostPlaces) {
		first := next
		alike := func(t *transition) bool {
			return slices.Equal(t.reads, all[first].reads) && slices.Equal(t.writes, all[first].writes)
		}
		for next++; len(all) > most && next < len(all) && alike(all[next]); {
			next++
		}
		rows, names = append(rows, all[first]), append(names, transitionName(first)+only(next > first+1, " to "+transitionName(next-1)))
	}
	places := s.net.joinedPlaces(rows)
	shown := places[:min(len(places), mostPlaces)]
	p.note(only(next > len(rows), "Neighbours that are alike share a row."),
		only(next < len(all), "Left out: the last "+counted(len(all)-next, "transition")+"."),
		only(len(shown) < len(places), "Left out: "+counted(len(places)-len(shown), "place")+" further in."))
	p.drawMatrix(matrix{rows: names, columns: mapped(shown, placeName), widest: 90, cell: func(i, j int) cell {
		switch rows[i].incidence(shown[j]) {
		case 1:
			return cell{words: "+1", fill: p.tint(p.hue(0), 0.5), tip: rows[i].text()}
		case -1:
			return cell{words: "−1", fill: p.tint(p.hue(1), 0.35)}
		}
		return cell{}
	}})
	return p.trimmed(s.Options), nil
}

func tabulateIncidence(s scene) (*Table, error) {
	places := s.net.joinedPlaces(s.net.transitions)
	return &Table{Columns: append([]string{"transition", "transition.line"}, mapped(places, placeName)...), Rows: func(yield func([]any) bool) {
		for i, t := range s.net.transitions {
			if !yield(append([]any{transitionName(i), float64(t.syntax().Position().Line())}, mapped(places, func(p *place) any { return t.incidence(p) })...)) {
				return
			}
		}
	}}, nil
}
